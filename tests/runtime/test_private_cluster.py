"""Every server here is the test's own, on loopback. Other machines are only names that nothing looks up."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import patients
import psutil
import pytest
from distributed import Client, Security

from qohort import InputError
from qohort.runtime.cluster import client as clients
from qohort.runtime.cluster.scheduler_file import read_contact, write_contact
from qohort.runtime.cluster.serving import run_scheduler
from qohort.runtime.workers import Workers

MANUAL = Path(__file__).parents[2] / "docs" / "clusters.md"
STAND_INS = {
    "hostname": "echo 127.0.0.1",
    "srun": 'shift; exec "$@"',
    # The study is kept short, and waits for the test's word.
    "qohort": f"""
if [ "$1" = study ]; then
    until [ -e go ]; do sleep 0.1; done
    set -- "$@" --models tree --folds 2 --repeats 1
fi
exec "{sys.executable}" -m qohort "$@"
""",
}


def run(cluster, **options):
    return list(Workers(cluster=cluster, **options).run(pow, 2, [3]))


@pytest.fixture
def job(tmp_path):
    """The manual's SLURM script, once its scheduler is up."""
    (programs := tmp_path / "bin").mkdir()
    for name, text in STAND_INS.items():
        (programs / name).write_text(f"#!/bin/bash\n{text}")
        (programs / name).chmod(0o755)
    patients.clinic(60).rename(columns={"outcome": "died"}).to_csv(tmp_path / "patients.csv", index=False)
    script = re.findall(r"^```bash\n(.*?)^```", MANUAL.read_text(), re.S | re.M)[0]
    variables = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    with subprocess.Popen(["bash", "-c", script], cwd=tmp_path, env=variables, start_new_session=True) as process:
        while not (files := list(tmp_path.glob("scheduler-*"))):
            assert process.poll() is None
            time.sleep(0.1)
        yield process, files[0]
        with suppress(ProcessLookupError):
            os.killpg(process.pid, 9)


def test_the_manuals_script_runs_a_study_and_admits_nobody_without_its_key(job, tmp_path, monkeypatch):
    process, file = job
    assert file.stat().st_mode & 0o077 == 0
    address, security = read_contact(file)
    with Client(address, security=security) as client:
        client.wait_for_workers(1, timeout=120)
        (worker_address, worker), *_ = client.scheduler_info()["workers"].items()
    servers = psutil.Process(process.pid).children(recursive=True)
    listening = set()
    for server in servers:
        with suppress(psutil.NoSuchProcess):  # such as a sleep
            listening |= {own.laddr for own in server.net_connections() if own.status == psutil.CONN_LISTEN}
    assert {f"tls://{host}:{port}" for host, port in listening} == {address, worker_address, worker["nanny"]}

    # The stranger trusts the scheduler, so any refusal is the scheduler's.
    stranger, certificate = Security.temporary(), json.loads(file.read_text())["certificate"]
    stranger.tls_ca_file = certificate
    for place, keys in (address, stranger), (address.replace("tls:", "tcp:"), None):
        with pytest.raises(OSError):
            Client(place, security=keys, timeout=0.5)
    monkeypatch.setattr(clients, "CONNECT_SECONDS", 0.3)
    with pytest.raises(InputError, match="needs another key"):
        run(address)

    (tmp_path / "go").touch()
    assert process.wait(timeout=120) == 0
    assert json.loads((tmp_path / "study" / "results.json").read_text())["models"]["tree"]["status"] == "finished"
    assert not file.exists()


@pytest.fixture
def connect(monkeypatch):
    """In place of Dask's client."""
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("a name was looked up"))
    monkeypatch.setattr(clients, "Client", stand_in := Mock(side_effect=OSError))
    return stand_in


@pytest.mark.parametrize("address", ["tcp://192.0.2.1:8786", "node.invalid:8786", "ws://localhost.invalid:1"])
def test_another_machine_without_tls_is_refused_before_any_connection(address, connect, tmp_path):
    (file := tmp_path / "scheduler.json").write_text(json.dumps({"address": address}))
    for cluster in address, file, str(file):
        with pytest.raises(InputError, match="--allow-unencrypted"):
            run(cluster)
    connect.assert_not_called()
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        run(address, allow_unencrypted=True)
    connect.assert_called_once()


class Sent(Exception):
    pass


def client_of(reached, scheduler, worker):
    identity = {"address": scheduler, "workers": {worker: {}}}
    submit = Mock(side_effect=Sent)
    return SimpleNamespace(scheduler=Mock(address=reached), scheduler_info=lambda n_workers: identity, submit=submit)


HERE, THERE, SEALED = "tcp://127.0.0.1:1", "tcp://192.0.2.1:1", "tls://192.0.2.1:1"


@pytest.mark.parametrize(
    "addresses", [(THERE, SEALED, SEALED), (HERE, THERE, HERE), (HERE, HERE, THERE), (SEALED, SEALED, THERE)]
)
def test_a_client_with_any_open_link_to_another_machine_gets_the_table_only_on_request(addresses):
    with pytest.raises(InputError, match=f"unencrypted to {THERE}"):
        run(client_of(*addresses))
    with pytest.raises(Sent):
        run(client_of(*addresses), allow_unencrypted=True)


@pytest.mark.parametrize(("address", "hosts"), [(HERE, ["127.0.0.1"]), (SEALED, None)])
def test_workers_that_join_later_from_elsewhere_get_the_table_only_over_tls(address, hosts):
    with pytest.raises(Sent):
        run(client := client_of(address, address, address))
    assert client.submit.call_args.kwargs["workers"] == hosts


def test_a_scheduler_file_that_is_absent_damaged_taken_or_open_to_others_is_refused(connect, tmp_path):
    file = tmp_path / "scheduler.json"
    for _ in "absent", "damaged":
        with pytest.raises(InputError, match="cannot be read as a scheduler file"):
            run(file)
        file.write_text("[]")
    with pytest.raises(InputError, match="already exists"):
        run_scheduler(file, "127.0.0.1")
    file.unlink()
    write_contact("tls://127.0.0.1:1", Security.temporary(), file)
    file.chmod(0o640)
    with pytest.raises(InputError, match="Other users can open"):
        run(file)
