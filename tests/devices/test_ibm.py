"""What IBM would bill. Its own job class talks to a made-up service, which goes wrong as each test asks."""

import os
import re
from contextlib import nullcontext
from copy import copy
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from qiskit.primitives import StatevectorEstimator
from qiskit.providers import BackendV2
from qiskit.quantum_info import PauliLindbladMap
from qiskit_ibm_runtime import Estimator, IBMRuntimeError, NoiseLearnerV3Options, RuntimeJobNotFound, RuntimeJobV2
from qiskit_ibm_runtime.api.exceptions import RequestsApiError
from qiskit_ibm_runtime.executor_estimator.prepare import prepare
from qiskit_ibm_runtime.fake_provider import FakeManilaV2

from qohort import Device, InputError
from qohort.circuits import pauli
from qohort.devices.backends import billing, estimator, ibm
from qohort.devices.backends.finding import runner_for
from qohort.devices.jobs import JobsFailedError
from qohort.devices.keeping import keeping_paid_results
from qohort.devices.recipes import recipe_of, rounds_of

TARGET = FakeManilaV2().target
ENDS = {
    "fails": {"status": "Failed", "reason": "a fault of the device"},
    "cancelled": {"status": "Cancelled"},
    "too slow": {"status": "Cancelled", "reason": "ran too long", "reason_code": 1305},
    "queued": {"status": "Queued"},
    "running": {"status": "Running"},
}


class Backend(BackendV2):
    target, max_circuits, run = TARGET, None, None

    @classmethod
    def _default_options(cls):
        return None


class Cloud:
    """The account, its service and its API. `fates` has what becomes of the submission of each number."""

    def __init__(self):
        self.fates, self.sent, self.faults = {}, [], {}
        self.usage = lambda job: job.options.max_execution_time if self.fate(job) == "too slow" else 1
        self.has_private_jobs = True
        self.device = Backend(name="ibm_x")
        self.device.service = self

    def fate(self, job):
        return self.fates.get(job.number)

    def interfere(self, call):
        if (faults := self.faults.get(call)) and (fault := faults.pop(0)):
            raise fault

    def take(self, options, compute):
        self.interfere("request")
        if options.environment.private and not self.has_private_jobs:
            try:
                raise RequestsApiError("403 Client Error: this plan has no private jobs", 403)
            except RequestsApiError as error:
                raise IBMRuntimeError(f"Failed to run program: {error}") from None
        self.sent.append(SimpleNamespace(number=len(self.sent), options=options, compute=compute, is_read=False))
        self.interfere("reply")
        return self.job(str(len(self.sent) - 1))

    def backend(self, name):
        return self.device

    def job(self, job_id):
        job = self.sent[int(job_id)]
        if self.fate(job) == "deleted":
            raise RuntimeJobNotFound(job_id)
        decoder = SimpleNamespace(is_applicable=lambda raw: True, decode=lambda raw: job.compute())
        return RuntimeJobV2(self.device, self, job_id, "executor", self, result_decoder=decoder)

    def jobs(self, limit, job_tags):
        self.interfere("list")
        return [self.job(str(job.number)) for job in self.sent if job_tags[0] in job.options.environment.job_tags]

    def job_get(self, job_id):
        self.interfere("poll")
        return {"state": ENDS.get(self.fates.get(int(job_id)), {"status": "Completed"})}

    def job_results(self, job_id):
        self.interfere("download")
        job = self.sent[int(job_id)]
        if job.is_read:
            raise RequestsApiError("Not found", 404)
        job.is_read = self.fate(job) not in ENDS and job.options.environment.private
        self.interfere("end of download")
        return "results"

    def job_metadata(self, job_id):
        self.interfere("bill")
        used = self.usage(self.sent[int(job_id)])
        usage = {"status": "pending"} if used is None else {"status": "complete", "qpu_charge_time_seconds": used}
        return {"usage": usage, "timestamps": {"running": "earlier"}}

    def job_cancel(self, job_id):
        self.fates[int(job_id)] = "cancelled"

    @property
    def limits(self):
        return [job.options.max_execution_time for job in self.sent]


@pytest.fixture
def cloud(monkeypatch):
    cloud = Cloud()

    def estimate(self, pubs, precision):
        return cloud.take(self.finalize_options(), lambda: StatevectorEstimator().run(pubs).result())

    def learner(batch):
        def run(layers):
            maps = [PauliLindbladMap.from_sparse_list([("X", [0], 1e-3)], len(layer.qubits)) for layer in layers]
            return cloud.take(options, lambda: SimpleNamespace(to_pauli_lindblad_maps=lambda: maps))

        options = NoiseLearnerV3Options()
        return SimpleNamespace(options=options, run=run)

    monkeypatch.setattr(ibm, "QiskitRuntimeService", lambda: cloud)
    monkeypatch.setattr(ibm, "NoiseLearnerV3", learner)
    monkeypatch.setattr(Estimator, "run", estimate)
    return cloud


@pytest.fixture
def run(fitted, rows, cloud):
    """Two jobs, by a new device each time and with no `out`. The risks must be right."""
    two_settings = copy(fitted("hamiltonian-search"))
    two_settings.cuts_ = (replace(two_settings.cuts_[0], hamiltonian=pauli("XX") + pauli("ZZ")),)

    def run(backend="ibm_x", name=None, **options):
        model = two_settings if name is None else fitted(name)
        device = Device(backend, **{"job_size": 2, "shots": 1000, "yes": True} | options)
        np.testing.assert_allclose(device.predict_proba(model, rows[:1]), model.predict_proba(rows[:1]), 0, 1e-6)

    return run


def offline(times=100):
    return [RequestsApiError("Connection aborted")] * times


def test_jobs_are_private_and_share_the_default_minute(run, cloud, cache_folder):
    run()
    assert cloud.limits == [30, 30] and all(job.options.environment.private for job in cloud.sent)
    assert not any(cache_folder.iterdir())


@pytest.mark.parametrize("call", ["reply", "poll", "download", "bill"])
def test_a_dropped_connection_sends_nothing_again(run, cloud, call):
    cloud.faults = {call: offline(5), "list": offline(2)}
    run()
    assert len(cloud.sent) == 2


@pytest.mark.parametrize(
    "faults", [["request"], ["reply", "list"], ["poll"], ["download"]], ids=lambda calls: " and ".join(calls)
)
def test_the_same_run_picks_its_jobs_up_after_an_outage(run, cloud, faults):
    cloud.faults, cloud.fates = {call: offline() for call in faults}, {1: "queued"}
    with pytest.raises(JobsFailedError, match=r"Connection aborted.*sends only the rest"):
        run()
    assert cloud.fates == {1: "queued"}
    cloud.faults, cloud.fates = {}, {}
    run()
    assert len(cloud.sent) == 2


@pytest.mark.parametrize("call", ["reply", "poll", "bill"])
@pytest.mark.parametrize("earlier_calls", [0, 1])
def test_the_same_run_picks_its_jobs_up_after_a_kill(run, cloud, monkeypatch, call, earlier_calls):
    """At "bill", a private result has just been read."""
    monkeypatch.setattr(ibm.IBMJob, "abandon", lambda job, is_offline: None)
    cloud.faults = {call: [None] * earlier_calls + [SystemExit()]}
    with pytest.raises(SystemExit):
        run()
    run()
    assert len(cloud.sent) == 2


def test_an_interruption_cancels_only_what_has_not_started(run, cloud):
    cloud.fates, cloud.faults = {0: "running", 1: "queued"}, {"poll": [KeyboardInterrupt()]}
    with pytest.raises(KeyboardInterrupt):
        run()
    assert cloud.fates == {0: "running", 1: "cancelled"}
    del cloud.fates[0]
    run()
    assert len(cloud.sent) == 3 and cloud.sent[0].is_read


def test_a_job_that_someone_cancels_stops_the_run(run, cloud):
    cloud.fates = {0: "cancelled"}
    with pytest.raises(JobsFailedError, match="was cancelled"):
        run()
    assert len(cloud.sent) == 2
    run()
    assert len(cloud.sent) == 3


@pytest.mark.parametrize(
    ("faults", "fates", "message"),
    [({"end of download": offline(1)}, {}, "its result is gone"), ({}, {0: "deleted"}, "no longer has job 0")],
)
def test_what_ibm_has_lost_is_paid_for_again_only_when_asked(run, cloud, faults, fates, message):
    cloud.faults = {"poll": [SystemExit()]}
    with pytest.raises(SystemExit):
        run()
    cloud.faults, cloud.fates = faults, fates
    with pytest.raises(JobsFailedError, match=message):
        run()
    assert len(cloud.sent) == 2
    run()
    assert len(cloud.sent) == 3


def test_a_failed_job_goes_again_with_the_seconds_that_are_left(run, cloud):
    cloud.fates, cloud.usage = {0: "fails"}, lambda job: 20
    cloud.faults = {"bill": offline(2)}
    run()
    assert cloud.limits == [30, 30, 20]


@pytest.mark.parametrize("bill", [29, None])
def test_failures_cannot_pass_the_budget_even_over_several_starts(run, cloud, bill):
    cloud.fates, cloud.usage = {0: "fails"}, lambda job: bill
    for _ in range(2):
        with pytest.raises(InputError, match="of its 60 seconds") as refusal:
            run()
    assert len(cloud.sent) == 2
    run(max_seconds=int(re.search(r"--max-seconds (\d+)", str(refusal.value))[1]))
    assert len(cloud.sent) == 3


def test_a_chain_keeps_seconds_for_its_later_rounds(run, cloud):
    cloud.usage = lambda job: job.options.max_execution_time
    run(name="multi-vqc", job_size=100, max_seconds=41)
    assert cloud.limits == [20, 21]


def test_a_job_that_ran_out_of_time_goes_again_only_with_twice_as_much(run, cloud):
    cloud.fates = {0: "too slow"}
    with pytest.raises(InputError, match=r"ran out of time.*30 s.*--max-seconds"):
        run()
    with pytest.raises(InputError, match="--max-seconds 91"):
        run()
    run(max_seconds=91)
    assert cloud.limits == [30, 30, 60]


def test_a_plan_without_private_jobs_is_told_of_once(run, cloud):
    cloud.has_private_jobs = False
    with pytest.warns(UserWarning, match="no private jobs") as warned:
        run()
    assert len(warned) == 1 and len(cloud.sent) == 2


@pytest.mark.parametrize(("text", "status"), [("private", -1), ("Bad Request for https://private.example", 400)])
def test_no_other_error_costs_a_job_its_privacy(run, cloud, text, status):
    error = IBMRuntimeError(text)
    error.__context__ = RequestsApiError(text, status)
    cloud.faults = {"request": [error]}
    with pytest.raises(JobsFailedError, match="did not take a job"):
        run()
    assert not cloud.sent


def test_what_is_kept_is_the_users_alone_and_unreadable_without_the_rows(run, cloud, cache_folder):
    cloud.faults = {"poll": [None, SystemExit()]}
    with pytest.raises(SystemExit):
        run()
    files = sorted((cache_folder / "jobs").iterdir())
    assert len(files) == 2 and not any(re.search(rb"\d\.\d", file.read_bytes()) for file in files)
    if os.name == "posix":
        assert {path.stat().st_mode & 0o077 for path in [cache_folder / "jobs", *files]} == {0}
    files[0].write_bytes(files[0].read_bytes()[:50])
    with pytest.raises(InputError, match="is damaged"):
        run()


def test_your_own_ibm_estimator_has_the_same_protection_and_keeps_its_options(run, cloud):
    own = Estimator(cloud.device, {"resilience_level": 2, "environment": {"job_tags": ["mine"]}})
    before, cloud.faults = repr(own.options), {"reply": offline(1), "poll": [SystemExit()]}
    with pytest.raises(SystemExit):
        run(own, job_size=3)
    run(own, job_size=3)
    assert cloud.limits == [30, 30] and repr(own.options) == before
    assert all(job.options.environment.private and "mine" in job.options.environment.job_tags for job in cloud.sent)


@pytest.mark.parametrize(("has_moved", "submissions"), [(False, 3), (True, 4)])
def test_noise_is_learned_within_the_budget_and_again_only_on_other_qubits(
    run, cloud, monkeypatch, has_moved, submissions
):
    compiled, cloud.usage = estimator.compiled, lambda job: 100
    cloud.faults = {"request": [None, SystemExit()]}
    for layout, outcome in ([0, 1], pytest.raises(SystemExit)), ([3, 4] if has_moved else [0, 1], nullcontext()):
        placed = Device("ibm_x", layout=layout)
        monkeypatch.setattr(
            estimator, "compiled", lambda circuit, backend, _, at=placed: compiled(circuit, backend, at)
        )
        with outcome:
            run(mitigation="pec", max_seconds=600)
    assert len(cloud.sent) == submissions and sum(cloud.limits[-2:]) == 600 - 100 * (submissions - 2)
    assert cloud.sent[-1].options.resilience.layer_noise_model[0][1].rates.tolist() == [1e-3]


def test_circuits_without_two_qubit_gates_are_not_extrapolated(run, cloud, fitted):
    run(name="hamiltonian", job_size=1000)
    assert sorted(job.options.resilience.zne_mitigation for job in cloud.sent) == [False, True]
    assert all(job.options.resilience.measure_mitigation for job in cloud.sent)
    for backend in "ibm_x", "aer":  # four features in two settings, and the pair
        plain, extrapolated = (
            Device(backend, mitigation=way).cost(fitted("hamiltonian"), 1) for way in ("none", "zne")
        )
        assert extrapolated.circuits - 8 == 2 * (plain.circuits - 8)


@pytest.mark.parametrize(("mitigation", "shots"), [("none", 100), ("readout", 100), ("zne", 4097), ("pec", 4096)])
def test_the_estimate_covers_the_program_that_ibms_library_builds(fitted, cloud, mitigation, shots):
    model, device = fitted("hamiltonian-search"), Device("ibm_x", mitigation=mitigation, shots=shots)
    runner = runner_for(device)
    runner.backend = cloud.device
    (job,) = runner.jobs_for(rounds_of(recipe_of(model))[0], lambda run: np.ones((3, run.circuit.n_inputs)))
    theirs, pubs = Estimator(cloud.device, ibm._OPTIONS[mitigation]), runner.pubs(job)
    if mitigation == "pec":  # so noisy that it needs all the overhead that it may have
        noise = PauliLindbladMap.from_sparse_list([("X", [0], 1.0)], 2)
        theirs.options.resilience.layer_noise_model = [(layer, noise) for layer in theirs.find_unique_layers(pubs)]
    program, _ = prepare(pubs, theirs.options, (shots - 0.5) ** -0.5)
    circuits = sum(item.size() for item in program.items)
    assert billing.executions(job, shots, runner.copies(mitigation)) == (circuits, program.shots)
    assert device.cost(model, 3).seconds >= 2 + 0.00035 * circuits * program.shots


def test_a_refusal_names_the_most_shots_and_rows_that_fit(fitted, rows):
    model = fitted("multi-vqc")
    with pytest.raises(InputError, match=r"seconds of billed time, and the budget is 60 seconds") as refusal:
        Device("ibm_x", yes=True).predict_proba(model, rows[:20])
    shots, n_rows = map(int, re.search(r"--shots (\d+), or with (\d+) rows", str(refusal.value)).groups())
    assert Device("ibm_x", shots=shots).cost(model, 20).seconds <= 60
    assert Device("ibm_x", shots=shots + 1).cost(model, 20).seconds > 60
    assert Device("ibm_x").cost(model, n_rows).seconds <= 60 < Device("ibm_x").cost(model, n_rows + 1).seconds


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf"), "60"])
def test_a_budget_must_be_a_number_of_seconds(seconds):
    with pytest.raises(InputError, match="max_seconds takes"):
        Device("ibm_x", max_seconds=seconds)


def test_results_that_are_paid_for_outlast_a_failed_write(run, cloud, cache_folder):
    with pytest.raises(PermissionError), keeping_paid_results():
        run()
        raise PermissionError("the file is open in a spreadsheet")
    with keeping_paid_results():
        run()
    assert len(cloud.sent) == 2
    assert not list(cache_folder.rglob("*.job"))
