import pytest

from qohort.runtime.threads import thread_pools


@pytest.fixture(autouse=True)
def one_openmp_thread():
    """Boosting's threads would spin while they wait for a core that another test has."""
    with thread_pools().select(user_api="openmp").limit(limits=1):
        yield
