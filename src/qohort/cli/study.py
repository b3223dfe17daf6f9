from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from qohort.cli import options as o


def study(
    file: o.FileOrStudy,
    target: o.Target = None,
    positive: o.Positive = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    competing: o.Competing = None,
    predictors: o.Predictors = None,
    drop: o.Drop = None,
    keep: o.Keep = None,
    patient: o.Patient = None,
    site: o.Site = None,
    group: o.Group = None,
    categorical: o.Categorical = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    table: o.Table = None,
    models: o.Models = None,
    folds: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Folds of cross-validation.", show_default="5")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Repeats, each on new folds.", show_default="3")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Fixes every random choice.", show_default="0")
    ] = None,
    threshold: Annotated[
        str | None, typer.Option(metavar="RULE", help="balanced, cost=4, sensitivity=0.9, or a risk such as 0.2.")
    ] = None,
    subgroup: Annotated[
        list[str] | None, typer.Option(metavar="COL", help="Give figures for each value. Repeatable.")
    ] = None,
    baseline: Annotated[str | None, typer.Option(metavar="COL", help="An existing score to compare with.")] = None,
    holdout: Annotated[
        str | None, typer.Option(metavar="COL=VALUE", help="Set a site or year aside as a final test.")
    ] = None,
    prevalence: o.Prevalence = None,
    permutations: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Rerun everything on so many shuffles of the outcome.")
    ] = None,
    twins: Annotated[
        bool | None, typer.Option(help="Also run each quantum model without entanglement.", show_default="twins")
    ] = None,
    backend: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Also try the quantum models on aer or a fake device such as fake_manila."),
    ] = None,
    shots: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="With --backend, for each circuit.", show_default="4096")
    ] = None,
    mitigation: o.Mitigation = None,
    noise: o.Noise = None,
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    allow_unencrypted: o.AllowUnencrypted = False,
    out: o.OutFolder = None,
    overwrite: o.Overwrite = False,
    save_patient_rows: Annotated[
        bool, typer.Option("--save-patient-rows", help="Also save svm and kernel, which hold training rows.")
    ] = False,
) -> None:
    """Compare quantum and classical models, and write a report."""
    import qohort

    device = qohort.Device(backend, shots=shots, mitigation=mitigation, noise=noise, seed=seed or 0)
    run_and_show(
        qohort.study,
        "qohort-study",
        out,
        source=file,
        target=target,
        positive=positive,
        time=time,
        horizon=horizon,
        competing=competing,
        predictors=predictors,
        drop=drop,
        keep=keep,
        patient=patient,
        site=site,
        group=group,
        categorical=categorical,
        missing=o.missing_values(missing),
        sheet=sheet,
        encoding=encoding,
        table=table,
        models=o.split_names(models),
        folds=folds,
        repeats=repeats,
        seed=seed,
        threshold=threshold,
        subgroup=subgroup,
        baseline=baseline,
        holdout=None if holdout is None else o.split_pair(holdout, "--holdout"),
        prevalence=prevalence,
        permutations=permutations,
        twins=twins,
        device=None if device.is_exact else device,
        jobs=jobs,
        cluster=cluster,
        allow_unencrypted=allow_unencrypted,
        overwrite=overwrite,
        save_patient_rows=save_patient_rows,
    )


def run_and_show(run: Callable[..., Any], default_folder: str, out: Path | None, **options: Any) -> None:
    from qohort.cli.terminal import progress_bar, say, show_table
    from qohort.report.verdict import headline_table, introduction
    from qohort.runtime.outputs import unused

    folder = out or unused(default_folder)
    with progress_bar("Fitting") as progress:
        result = run(out=folder, progress=progress, **options)
    say("", *introduction(result.summary))
    show_table(*headline_table(result.summary))
    say(*result.verdict, "", *(f"{name} was not saved: {reason}." for name, reason in result.unsaved.items()))
    say(f"Report: {folder / 'report.html'}")
    if result.summary.best is None:
        raise typer.Exit(1)
