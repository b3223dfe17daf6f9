import os
import signal
import socket

import followed
import patients
import pytest
from distributed import Client, LocalCluster

import qohort
from qohort import InputError

TABLE = patients.clinic(80)
STUDY = {"models": ["multi-vqc", "logistic"], "repeats": 2, "permutations": 2}
FOLLOWED, TIMED = followed.cohort(80).table, {"time": "years", "models": "cox-unpenalised", "repeats": 1}
SEARCH = {"size": 2, "resamples": 2}
LOOPBACK = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed():
    with LocalCluster(n_workers=2, **LOOPBACK) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())

        def kill_one_midway(done, total):
            if done == 8:
                os.kill(workers.pop(), signal.SIGKILL)

        spread = qohort.study(TABLE, "outcome", cluster=cluster.scheduler_address, progress=kill_one_midway, **STUDY)
        timed = qohort.study(FOLLOWED, "status", cluster=client, **TIMED)
        searched = qohort.select(TABLE, "outcome", cluster=client, **SEARCH)
    assert len(workers) == 1
    assert spread.results == qohort.study(TABLE, "outcome", jobs=1, **STUDY).results
    assert timed.results == qohort.study(FOLLOWED, "status", jobs=1, **TIMED).results
    assert searched.subsets == qohort.select(TABLE, "outcome", jobs=1, **SEARCH).subsets


def test_a_worker_with_other_code_is_refused(monkeypatch):
    monkeypatch.setattr("qohort.runtime.cluster.client.source_digest", lambda: "another")
    with LocalCluster(n_workers=1, **LOOPBACK) as cluster, pytest.raises(InputError, match="same version"):
        qohort.study(TABLE, "outcome", cluster=cluster.scheduler_address, **STUDY)


def test_an_address_where_no_scheduler_answers_is_named(monkeypatch):
    monkeypatch.setattr("qohort.runtime.cluster.client.CONNECT_SECONDS", 0.3)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            qohort.study(TABLE, "outcome", cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")
