import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def papers():
    """The folder of the papers' data sets, which are not ours to ship."""
    if "QOHORT_DATA" not in os.environ:
        pytest.skip("QOHORT_DATA does not name the folder of the papers' data sets")
    return Path(os.environ["QOHORT_DATA"])


@pytest.fixture(scope="session")
def wild(papers):
    """Clinical files as people publish them, in a folder beside the papers' data."""
    if not (folder := papers.parent / "wild").is_dir():
        pytest.skip("there is no folder named wild beside QOHORT_DATA")
    return folder


@pytest.fixture(scope="session")
def survival(papers):
    """The cohorts of two published validations, in a folder beside the papers' data."""
    if not (folder := papers.parent / "survival").is_dir():
        pytest.skip("there is no folder named survival beside QOHORT_DATA")
    return folder
