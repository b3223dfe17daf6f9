"""The library leaves the process as it found it, also where threads overlap."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import matplotlib
import patients
import pytest
from threadpoolctl import threadpool_info

import qohort
from qohort.report.style import new_figure, svg
from qohort.runtime.quiet import quietly


def test_warnings_are_hidden_in_one_thread_and_of_one_category_only():
    inside, finish = Event(), Event()

    def hiding():
        with quietly(UserWarning):
            warnings.warn("hidden", stacklevel=1)
            warnings.warn("of another category", RuntimeWarning, stacklevel=1)
            inside.set()
            finish.wait(10)

    with warnings.catch_warnings(record=True, action="always") as told, ThreadPoolExecutor(1) as pool:
        before = list(warnings.filters)
        future = pool.submit(hiding)
        inside.wait(10)
        warnings.warn("from another thread", stacklevel=1)
        finish.set()
        future.result()
        assert warnings.filters == before
    assert [str(warning.message) for warning in told] == ["of another category", "from another thread"]


def test_fits_and_pictures_in_threads_change_no_setting():
    table = patients.clinic()
    model = qohort.study(table, "outcome", models="hamiltonian", repeats=1, jobs=1).models["hamiltonian"]

    def settings():
        threads = [pool["num_threads"] for pool in threadpool_info()]
        return threads, matplotlib.rcParams["svg.fonttype"], matplotlib.rcParams["svg.hashsalt"]

    def work(number):
        qohort.ClassicalClassifier().fit(table[["age", "marker"]], table.outcome)
        return svg(new_figure())

    before = settings()
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(work, range(9)))) == 1
    assert settings() == before
    with warnings.catch_warnings(record=True) as told:  # unlike pytest.warns, this keeps the filters that are there
        model.predict(table.assign(age=table.age * 365))
    assert ["Check its unit" in str(warning.message) for warning in told] == [True]
    assert told[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_setting_that_does_not_converge_warns_nobody():
    X, y = patients.interacting(100)
    assert qohort.ClassicalClassifier("mlp", random_state=0).fit(X, y).best_params_
