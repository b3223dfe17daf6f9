import hashlib

import pytest

import qohort
from qohort.papers.datasets import SOURCES, MissingDataError

CONTENT = b"age,ill\n50,0\n60,1\n"


@pytest.fixture
def toy(mirror, monkeypatch):
    """The file on the mirror of a made-up data set."""
    about = dict.fromkeys(("title", "origin", "licence", "caution"), "made up")
    shape = {"rows": 2, "target": "ill", "numbers": ["age"], "path": "far.csv"}
    monkeypatch.setitem(SOURCES, "toy", about | shape | {"sha256": hashlib.sha256(CONTENT).hexdigest()})
    monkeypatch.delenv("QOHORT_DATA", raising=False)
    (mirror.folder / "far.csv").write_bytes(CONTENT)
    return mirror.folder / "far.csv"


def test_a_table_is_downloaded_once_and_again_if_the_cache_is_damaged(toy, mirror, tmp_path):
    for _ in range(2):
        assert qohort.load_dataset("toy").frame["age"].tolist() == [50, 60]
    assert mirror.requests == ["/far.csv"]
    (tmp_path / "cache" / "toy.csv").write_text("age,ill\n50,0\n61,1\n")
    assert qohort.load_dataset("toy").frame["age"].tolist() == [50, 60]


def test_a_download_with_another_hash_is_not_kept(toy, tmp_path):
    toy.write_bytes(CONTENT.replace(b"60", b"61"))
    with pytest.raises(MissingDataError, match="right hash"):
        qohort.load_dataset("toy")
    assert not list((tmp_path / "cache").iterdir())


def test_a_failed_download_says_what_to_save_where(toy):
    toy.unlink()
    with pytest.raises(MissingDataError, match=r"download failed\. Save http\S+far\.csv as \S+toy\.csv"):
        qohort.load_dataset("toy")


@pytest.mark.parametrize("name", ["diabetes", "prostate_cancer"])
def test_a_table_without_a_licence_is_never_downloaded(toy, mirror, name):
    with pytest.raises(MissingDataError, match="Save a copy"):
        qohort.load_dataset(name)
    assert not mirror.requests


def test_a_named_folder_is_the_only_source(toy, mirror, tmp_path, monkeypatch):
    monkeypatch.setenv("QOHORT_DATA", str(tmp_path))
    with pytest.raises(MissingDataError, match="is not in"):
        qohort.load_dataset("toy")
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "toy.csv").write_text("age,ill\n1,0\n2,1\n")
    assert not qohort.load_dataset("toy", tmp_path / "mine").is_known_copy
    assert not mirror.requests


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "cannot be read"),
        ("age,ill\n50,0\n", "1 rows, not 2"),
        ("years,ill\n50,0\n60,1\n", "'age' with a number"),
        ("age,ill\n,0\n60,1\n", "'age' with a number"),
        ("age,ill\n50,1\n60,2\n", "'ill' of 0 and 1"),
    ],
)
def test_another_table_is_refused(toy, tmp_path, content, message):
    (tmp_path / "toy.csv").write_text(content)
    with pytest.raises(qohort.InputError, match=message):
        qohort.load_dataset("toy", tmp_path)


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("heart_failure", 96),
        ("heart_disease", 629),
        ("heart_disease_918", 508),
        ("diabetes", 268),
        ("prostate_cancer", 62),
        ("qphen", 8),
    ],
)
def test_the_published_tables_load(papers, name, events):
    dataset = qohort.load_dataset(name, papers)
    X, y = dataset.xy()
    assert dataset.is_known_copy
    assert y.sum() == events
    assert not {"id", dataset.target} & set(X)


@pytest.mark.parametrize("name", ["cd_3", "vl_3"])
def test_visits_load_without_an_outcome(papers, name):
    dataset = qohort.load_dataset(name, papers)
    assert dataset.is_known_copy
    with pytest.raises(qohort.InputError, match="no outcome"):
        dataset.xy()
