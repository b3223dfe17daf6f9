"""`predict` marks the patients of whom a model knows nothing."""

import numpy as np
import pandas as pd
import pytest

import qohort


def cohort(n_rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(40, 71, n_rows), "crp": rng.lognormal(3, 1.1, n_rows).round(1)})
    table["dose"] = rng.lognormal(2, 1, n_rows) * (rng.random(n_rows) < 0.4)
    return table.assign(died=1 * (rng.logistic(size=n_rows) < (table.age - 55) / 8))


@pytest.fixture(scope="module")
def model():
    return qohort.study(cohort(1500, 0), "died", models="hamiltonian", repeats=1, jobs=1).models["hamiltonian"]


def test_ages_past_the_training_range_are_marked(model):
    with pytest.warns(UserWarning, match="'age' is outside the training range in 3 rows"):
        table = model.predict(pd.DataFrame({"age": [30, 40, 70, 78, 85], "crp": 20, "dose": 0}))
    assert table.out_of_range.tolist() == ["age", "", "", "age", "age"]


@pytest.mark.parametrize(("column", "factor", "n_rows"), [("crp", 0.1, 30), ("crp", 10, 30), ("dose", 0.1, 100)])
def test_another_unit_is_noticed(model, column, factor, n_rows):
    new = cohort(n_rows, 1)
    new[column] *= factor
    with pytest.warns(UserWarning, match=f"'{column}' is .* times as {'small' if factor < 1 else 'large'}"):
        assert (model.predict(new).out_of_range == column).all()
    assert qohort.validate(model, new).verdict[0].startswith(f"Check the unit of {column}")


@pytest.mark.filterwarnings("ignore:.*outside the training range", "error:.*times as")
def test_like_patients_are_seldom_marked_and_never_taken_for_another_unit(model):
    tables = [model.predict(cohort(n_rows, seed)) for n_rows in (1, 8, 40, 300) for seed in range(1, 6)]
    assert (pd.concat(tables).out_of_range != "").mean() < 0.003
