import json
import re
import shutil
import tomllib
from dataclasses import replace
from functools import cache
from importlib.resources import files

import pandas as pd
import pytest
from typer.testing import CliRunner

import qohort
from qohort.cli import app
from qohort.papers.multi_vqc.tables import better_chain, published_cells
from qohort.papers.qhf_cs.runs import one_hot, table
from qohort.papers.sections import Measured


@pytest.fixture(scope="module")
def quick(papers):
    return cache(lambda paper: qohort.reproduce(paper, data=papers, quick=True, jobs=1))


@pytest.fixture(scope="module")
def only_prostate(papers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    shutil.copy(papers / "prostate_cancer.csv", folder)
    return folder


def rows(result, section, title):
    (tables,) = (s["tables"] for s in result.results["sections"] if s["title"] == section)
    return next(table["rows"] for table in tables if table["title"].startswith(title))


def prostate_records(result):
    return [record for record in result.results["experiments"] if record["settings"]["data"] == "prostate_cancer"]


@pytest.mark.parametrize("paper", ["multi-vqc", "qhf-cs", "inverse-vqe"])
def test_a_quick_run_is_labelled_and_has_every_section(quick, paper, tmp_path):
    out = quick(paper).save(tmp_path / "out")
    results, html = json.loads((out / "results.json").read_text("utf-8")), (out / "report.html").read_text("utf-8")
    assert results["reduced"] and "(reduced)" in html and "<svg" in html
    assert not results["missing"]
    judged = replace(quick(paper), quick=False)
    assert sum(judged.results["verdicts"]["published_protocol"].values()) == len(judged.claims)
    assert all(section["claims"] and section["tables"] for section in results["sections"])


def test_a_cell_sets_the_paper_beside_our_seeds_and_the_study(quick):
    result, settings = quick("multi-vqc"), {"data": "diabetes", "components": 2, "circuits": 3}
    cell = rows(result, "Diabetes", "Tables IV")["2 components, 3 circuits"]["Recall"]
    study, *seeds = (r["result"] for r in result.results["experiments"] if settings.items() <= r["settings"].items())
    assert cell["published"] == 0.61
    assert cell["published_protocol"]["estimate"] == pytest.approx(sum(s["sensitivity"] for s in seeds) / 2)
    assert cell["leak_free"] == study["sensitivity"]


def test_the_better_chain_by_test_f1_gives_the_papers_table_vi():
    recipe = tomllib.loads(files("qohort.papers.multi_vqc").joinpath("recipe.toml").read_text("utf-8"))
    cells = published_cells(recipe["published"]["diabetes"])
    chains = [better_chain(Measured(cells[k, 2], []), Measured(cells[k, 3], [])).published for k in range(2, 7)]
    assert [chain["sensitivity"] for chain in chains] == [0.61, 0.83, 0.81, 0.70, 0.83]


def test_time_and_duplicates_are_in_the_published_protocol_alone(quick):
    result = quick("qhf-cs")
    X, _ = table(result.bench, "heart_disease")
    assert one_hot(X, result.bench.plan["categories"]).shape == (1190, 18)
    assert len(table(result.bench, "heart_disease", cleaned=True)[0]) == 918
    forest = rows(result, "Heart failure: models", "The effect of time")["Random forest, all columns"]
    leaky = forest["AUROC"]["published_protocol"]["estimate"]
    assert leaky > max(forest["AUROC without time"]["estimate"], forest["AUROC"]["leak_free"]["estimate"])


def test_the_inverse_vqe_finds_the_known_values(quick):
    result = quick("inverse-vqe")
    exact = rows(result, "Drug resistance (GR_1)", "The search")["balanced, exact"]["Balanced accuracy"]
    assert exact["published_protocol"]["estimate"] == pytest.approx(0.8095, abs=1e-4)
    assert exact["leak_free"]["estimate"] < 0.8
    claims = replace(result, quick=False).claims
    verdicts = claims[claims["Claim"].str.contains("coefficient")]["Published protocol"].tolist()
    assert [verdict.partition(":")[0] for verdict in verdicts] == ["holds", "does not hold", "holds"]
    assert "str1_3 and GR_1" in verdicts[1]


@pytest.mark.parametrize("paper", ["multi-vqc", "qhf-cs", "inverse-vqe"])
def test_a_quick_run_passes_no_verdict(quick, paper):
    result = quick(paper)
    cells = pd.concat([result.claims["Published protocol"], result.claims["Leak-free"]])
    assert set(cells.str.partition(":")[0]) - {""} == {"not judged"}
    assert not any(sum(tally.values()) for tally in result.results["verdicts"].values())
    assert not re.search(r'\d held|class="(holds|does-not-hold|undecided)"', result.report.html)


def test_an_interrupted_command_resumes_and_says_how_to_get_missing_data(quick, only_prostate, tmp_path):
    def interrupt(done, total):
        counts.append(done)
        if done == 5:
            raise KeyboardInterrupt

    for first in (0, 5):
        counts = []
        with pytest.raises(KeyboardInterrupt):
            qohort.reproduce("multi-vqc", data=only_prostate, quick=True, jobs=1, out=tmp_path, progress=interrupt)
        assert counts[0] == first
    command = ["reproduce", "multi-vqc", "--data", str(only_prostate), "--quick", "--jobs", "1", "--out", str(tmp_path)]
    shown = CliRunner().invoke(app, command, catch_exceptions=False).output
    results = json.loads((tmp_path / "results.json").read_text("utf-8"))
    assert "diabetes.csv is not in" in shown and "Save a copy" in shown
    assert results["missing"] == ["heart_failure", "diabetes"]
    assert results["experiments"] == prostate_records(quick("multi-vqc"))
    assert sorted(path.name for path in tmp_path.iterdir()) == [".written.json", "report.html", "results.json"]


def test_a_cluster_gives_the_local_results_and_one_seed_decides_no_gain(quick, only_prostate):
    distributed = pytest.importorskip("distributed")
    local = {"processes": False, "n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.Client(**local, host="127.0.0.1", protocol="tcp") as client:
        result = qohort.reproduce("multi-vqc", data=only_prostate, quick=True, seeds=1, cluster=client)
    expected = [record for record in prostate_records(quick("multi-vqc")) if record["settings"].get("seed") != 1]
    assert result.results["experiments"] == expected
    assert replace(result, quick=False).claims["Published protocol"].eq("undecided: too few seeds").sum() == 3


@pytest.mark.parametrize(
    ("paper", "options", "message"),
    [
        ("multivqc", {}, "Did you mean 'multi-vqc'"),
        ("qhf-cs", {"seeds": 0}, "--seeds"),
        ("qhf-cs", {"seeds": 10**9}, "--seeds"),
        ("qhf-cs", {"data": "no such folder"}, "Check --data"),
        ("qhf-cs", {}, "heart_failure.csv is not in"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(paper, options, message, tmp_path):
    with pytest.raises(qohort.InputError, match=message):
        qohort.reproduce(paper, **{"data": tmp_path, "out": tmp_path / "out"} | options)
    assert not list(tmp_path.iterdir())
