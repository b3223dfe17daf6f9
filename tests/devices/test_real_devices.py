"""What would go to a real device, against mocks and IBM's local mode."""

from types import SimpleNamespace

import numpy as np
import pytest
from qiskit.primitives import BaseEstimatorV2, StatevectorEstimator
from qiskit.primitives.containers.estimator_pub import EstimatorPub
from qiskit.providers import JobStatus
from qiskit.quantum_info import PauliLindbladMap
from qiskit_ibm_runtime import Estimator, NoiseLearnerV3Options
from qiskit_ibm_runtime.accounts import AccountNotFoundError
from qiskit_ibm_runtime.fake_provider import FakeManilaV2
from stored_models import made_up_patients

import qohort
from qohort import Device, InputError
from qohort.cli.terminal import device_with_progress
from qohort.devices.backends import ibm
from qohort.devices.jobs import JobsFailedError


class Remote(BaseEstimatorV2):
    """Exact, with a cap on a job's circuits. `fault` says what goes wrong with the job of each number."""

    def __init__(self, cap=10**6, fault=lambda number: None):
        self.cap, self.fault, self.sizes, self.shots, self.cancelled = cap, fault, [], 0, []

    def run(self, pubs, *, precision=None):
        number, size = len(self.sizes), sum(EstimatorPub.coerce(pub).parameter_values.size for pub in pubs)
        if size > self.cap:
            pytest.fail(f"a job of {size} circuits")
        self.sizes.append(size)
        self.shots += size * int(np.ceil(precision**-2))

        def result():
            results = StatevectorEstimator().run(pubs).result()
            if isinstance(fault := self.fault(number), BaseException):
                raise fault
            if fault == "nan":
                results[0].data.evs[0] = np.nan
            return results

        status = JobStatus.ERROR if isinstance(self.fault(number), OSError) else JobStatus.DONE
        return SimpleNamespace(result=result, status=lambda: status, cancel=lambda: self.cancelled.append(number))


@pytest.fixture
def chain(fitted):
    """Two members with two circuits each."""
    return fitted("multi-vqc")


def answering(monkeypatch, answer):
    def ask(prompt):
        if answer is None:
            raise EOFError
        return answer

    monkeypatch.setattr("builtins.input", ask)


def test_many_patients_go_in_one_job_for_each_circuit_of_a_chain(chain, rows):
    device = Device(remote := Remote(), shots=1000, yes=True)
    np.testing.assert_allclose(device.predict_proba(chain, rows[:30]), chain.predict_proba(rows[:30]), 0, 1e-9)
    cost = device.cost(chain, 30)
    assert remote.sizes == [60, 60] and (cost.jobs, cost.circuits, cost.shots) == (2, 120, remote.shots)


def test_work_is_cut_to_the_job_cap_and_put_back_in_order(fitted, name, rows):
    model, device = fitted(name), Device(remote := Remote(cap=5), job_size=5, yes=True)
    np.testing.assert_allclose(device.predict_proba(model, rows[:3]), model.predict_proba(rows[:3]), 0, 1e-9)
    cost = device.cost(model, 3)
    assert (cost.jobs, cost.circuits, cost.shots) == (len(remote.sizes), sum(remote.sizes), remote.shots)


def test_no_job_passes_ibms_ten_million_executions(chain, rows):
    Device(remote := Remote(), shots=10**6, max_shots=10**9, yes=True).predict_proba(chain, rows[:6])
    assert max(remote.sizes) < 10 and sum(remote.sizes) == 24


def test_only_the_failed_job_is_sent_again(chain, rows):
    remote = Remote(fault={1: OSError("a fault of the device")}.get)
    found = Device(remote, job_size=3, yes=True).predict_proba(chain, rows[:4])
    np.testing.assert_allclose(found, chain.predict_proba(rows[:4]), 0, 1e-9)
    assert remote.sizes == [3, 3, 2, 3, 3, 3, 2] and not remote.cancelled


def test_a_result_that_is_not_a_number_stops_the_run(chain, rows):
    with pytest.raises(JobsFailedError, match="not finite"):
        Device(remote := Remote(fault={0: "nan"}.get), yes=True).predict_proba(chain, rows[:1])
    assert len(remote.sizes) == 1


def test_seconds_are_refused_where_they_cannot_be_enforced(chain, rows):
    with pytest.raises(InputError, match="cannot limit the time of Remote"):
        Device(Remote(), max_seconds=10, yes=True).predict_proba(chain, rows[:1])


def test_a_run_that_gave_up_resumes_from_its_finished_jobs(studied, tmp_path):
    model, table, out = studied[0].models["chain"], made_up_patients(4, 1), tmp_path / "risks.csv"
    broken = Remote(fault=lambda number: OSError("offline") if number > 2 else None)
    with pytest.raises(JobsFailedError, match=r"1 of 2 jobs .* 3 times .*offline.* sends only the rest"):
        qohort.predict(model, table, device=Device(broken, job_size=4, yes=True), out=out)

    other = Device(unrelated := Remote(), job_size=4, yes=True)
    qohort.predict(model, made_up_patients(4, 2), device=other, out=out)
    found = qohort.predict(
        model, table, device=Device(mended := Remote(), job_size=4, yes=True), out=out, overwrite=True
    )
    assert len(unrelated.sizes) == 4 and mended.sizes == [4]
    np.testing.assert_allclose(found.risk, model.predict(table).risk, 0, 1e-9)
    assert list(tmp_path.iterdir()) == [out]


def test_an_interruption_cancels_jobs_that_could_not_be_found_again(chain, rows):
    remote = Remote(fault={1: KeyboardInterrupt()}.get)
    with pytest.raises(KeyboardInterrupt):
        Device(remote, job_size=3, yes=True).predict_proba(chain, rows[:4])
    assert sorted(remote.cancelled) == [1, 2]


@pytest.mark.parametrize("answer", ["", "n", "yesterday", None])
def test_nothing_is_sent_without_a_yes(chain, rows, monkeypatch, capsys, answer):
    answering(monkeypatch, answer)
    for backend in "ibm_fez", (remote := Remote()):
        with (
            pytest.raises(InputError, match="Nothing was sent"),
            device_with_progress(backend, shots=100, yes=False) as device,
        ):
            device.predict_proba(chain, rows[:5])
    told = capsys.readouterr().err
    assert not remote.sizes and told.count("will leave this machine") == 2
    assert "2 jobs, 40 circuits, 4,000 shots" in told and "2 jobs, 20 circuits, 2,000 shots" in told


def test_a_yes_sends_and_a_fidelity_kernel_owns_up_to_its_landmarks(fitted, rows, monkeypatch, capsys):
    answering(monkeypatch, "Y")
    with device_with_progress(remote := Remote(), yes=False) as device:
        device.predict_proba(fitted("fidelity kernel"), rows[:1])
    assert remote.sizes and "training patients" in capsys.readouterr().err


def test_the_library_never_asks_and_sends_only_with_consent(chain, rows, monkeypatch, capsys):
    answering(monkeypatch, "yes")
    remote, notices = Remote(), []
    with pytest.raises(InputError, match=r"(?s)20 circuits.*will leave this machine.*Nothing was sent.*yes=True"):
        Device(remote).predict_proba(chain, rows[:5])
    with pytest.raises(InputError, match="Nothing was sent"):
        Device(remote, consent=notices.append).predict_proba(chain, rows[:5])
    assert not remote.sizes and "20 circuits" in notices[0]
    Device(remote, consent=lambda notice: True).predict_proba(chain, rows[:5])
    assert remote.sizes and capsys.readouterr() == ("", "")


def test_a_run_above_the_budget_is_refused_even_with_a_yes(chain, rows):
    with pytest.raises(InputError, match=r"1,600 circuits, 16,000,000 shots.*budget is 10,000,000"):
        Device("ibm_fez", shots=10_000, max_seconds=10**4, yes=True).predict_proba(chain, rows)


def test_a_study_never_uses_a_real_device():
    for backend in "ibm_fez", (remote := Remote()):
        with pytest.raises(InputError, match="only simulated devices"):
            qohort.study(made_up_patients(60, 0), "status", device=Device(backend, yes=True))
    assert not remote.sizes


def test_a_missing_account_is_named(chain, rows, monkeypatch):
    def service():
        raise AccountNotFoundError("no account")

    monkeypatch.setattr(ibm, "QiskitRuntimeService", service)
    with pytest.raises(InputError, match=r"no account.*save_account"):
        Device("ibm_fez", yes=True).predict_proba(chain, rows[:1])


@pytest.mark.filterwarnings("ignore:No noise found for tag")
@pytest.mark.parametrize("mitigation", ["none", "readout", "zne", "pec"])
def test_ibms_estimator_takes_the_batches_and_options(fitted, rows, monkeypatch, mitigation):
    """The account gives a fake device, and the noise learner, which has no local mode, a made-up answer."""
    used, learning = [], NoiseLearnerV3Options()

    class Seeded(Estimator):
        def run(self, pubs, **options):
            self.options.simulator.seed_simulator, self.options.twirling.num_randomizations = 1, 8
            used.append((type(self.mode).__name__, self.finalize_options().resilience))
            return super().run(pubs, **options)

    def learn(layers):
        maps = [PauliLindbladMap.from_sparse_list([("X", [0], 1e-3)], len(layer.qubits)) for layer in layers]
        return SimpleNamespace(result=lambda: SimpleNamespace(to_pauli_lindblad_maps=lambda: maps), job_id=lambda: "1")

    monkeypatch.setattr(ibm, "QiskitRuntimeService", lambda: SimpleNamespace(backend={"ibm_x": FakeManilaV2()}.get))
    monkeypatch.setattr(ibm, "NoiseLearnerV3", lambda batch: SimpleNamespace(run=learn, options=learning))
    monkeypatch.setattr(ibm, "Estimator", Seeded)
    model = fitted("hamiltonian-search")
    found = Device("ibm_x", mitigation=mitigation, max_seconds=600, yes=True).predict_proba(model, rows[:2])
    np.testing.assert_allclose(found, model.predict_proba(rows[:2]), 0, 0.06)
    ((mode, options),) = used
    assert (mode, options.measure_mitigation) == ("Batch", mitigation != "none")
    assert (options.zne_mitigation, options.pec_mitigation) == (mitigation == "zne", mitigation == "pec")
    assert learning.environment.private == bool(learning.max_execution_time) == (mitigation == "pec")
