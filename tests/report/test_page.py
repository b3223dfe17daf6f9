import json
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import patients
import pytest
from playwright.sync_api import sync_playwright

import qohort
from qohort.report.study import study_report
from qohort.studies.results import Results

NASTY = "<img src=x onerror=alert(1)> $\\frac{$ & " + "long" * 12
TABLE = (
    patients.clinic()
    .rename(columns={"marker": NASTY})
    .assign(
        outcome=lambda table: table.outcome.map({"yes": "</td><script>alert(2)</script>", "no": "=1+1"}),
        **{NASTY: lambda table: (table[NASTY] + 0.000013).round(6)},  # no figure has six decimals by chance
        follow_up_days=np.random.default_rng(0).integers(10, 900, 120),
    )
)
CLIPPED = """[...document.querySelectorAll("svg text")].filter(text => {
    const inner = text.getBoundingClientRect(), outer = text.ownerSVGElement.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2 || inner.bottom > outer.bottom + 2;
}).map(text => text.textContent)"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    models = ["multi-vqc", "hamiltonian", "hamiltonian-search", "logistic"]
    options = {"positive": TABLE.outcome.min(), "subgroup": "sex", "repeats": 1, "jobs": 1}
    out = tmp_path_factory.mktemp("report")
    return qohort.study(TABLE, "outcome", models=models, out=out, **options), out


@pytest.mark.parametrize("width", [375, 1280])
def test_in_a_browser_it_needs_no_network_runs_no_script_and_fits(study, width):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    address, requests, complaints = (study[1] / "report.html").as_uri(), [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]).new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        text = page.inner_text("body")
        assert page.locator("script, img").count() == 0
        assert page.locator("svg").count() == len(study[0].report.figures)
        assert page.evaluate("document.documentElement.scrollWidth") == width
        assert page.evaluate(CLIPPED) == []
        assert page.pdf().startswith(b"%PDF")
    assert (requests, complaints) == ([address], [])
    for expected in (
        NASTY,
        "<script>alert(2)</script>",
        *study[0].verdict,
        "risks have no horizon",
        "not for the care",
    ):
        assert expected in text


def identifiers_in(text):
    return {patient for patient in TABLE.patient_id if patient in text}


def markers_in(text):
    """Patients' exact values, in any spelling. Numbers that only place a picture's strokes say nothing."""
    shown = re.sub(r'\s(d|x|y|transform)="[^"]*"', "", text)
    numbers = {float(number) for number in re.findall(r"\d+\.\d+(?:e-?\d+)?", shown)}
    return numbers & set(TABLE[NASTY])


@pytest.mark.parametrize(
    "dump", [TABLE.to_csv(), TABLE.to_html(), json.dumps(TABLE.to_dict("list"), indent=2)], ids=len
)
def test_a_dump_of_the_table_would_be_noticed(dump):
    assert identifiers_in(dump) == set(TABLE.patient_id)
    assert markers_in(dump) == set(TABLE[NASTY])


def test_neither_report_nor_results_hold_a_patient(study):
    cells = next(line["cells"] for line in study[0].results["cohort"] if line["column"] == NASTY)
    quartiles = {value for cell in cells for value in cell.values()}  # one can fall on a patient's value
    for name in ("report.html", "results.json"):
        text = (study[1] / name).read_text()
        assert not identifiers_in(text)
        assert markers_in(text) <= quartiles


def test_the_report_is_made_from_results_json_alone(study):
    content = json.loads((study[1] / "results.json").read_text())
    results = Results.parse(content)
    assert results.serialised() == content
    assert study_report(results).html == (study[1] / "report.html").read_text()


def test_figures_are_svg_files_with_one_colour_for_a_model(study):
    figures = {path.stem: path.read_text() for path in (study[1] / "figures").iterdir()}
    assert all(ElementTree.fromstring(text).tag.endswith("svg") for text in figures.values())
    for name in (
        "leaderboard",
        "roc",
        "precision-recall",
        "decision-curves",
        "calibration-hamiltonian",
        "risk-curve-1",
    ):
        assert "#d55e00" in figures[name]
    assert "#d55e00" not in figures["calibration-logistic"]


def test_in_a_notebook_it_shows_itself_and_gives_dataframes(study):
    result = study[0]
    assert result._repr_html_().startswith("<iframe")
    assert "<script>" not in result._repr_html_()
    assert result.verdict[0] in repr(result)
    assert result.leaderboard.auroc.is_monotonic_decreasing
    assert len(result.comparisons) == 3
    assert (result.leaderboard.brier_low < result.leaderboard.brier_high).all()
