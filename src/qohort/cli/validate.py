from typing import Annotated

import typer

from qohort.cli import options as o


def validate(
    model: o.Model,
    file: o.File,
    target: Annotated[
        str | None,
        typer.Option(metavar="COL", help="The column that holds the outcome.", show_default="as in training"),
    ] = None,
    time: o.Time = None,
    horizon: o.Horizon = None,
    patient: o.Patient = None,
    group: Annotated[
        str | None, typer.Option(metavar="COL", help="Rows with the same value here are not independent.")
    ] = None,
    prevalence: o.Prevalence = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
    encoding: o.Encoding = None,
    shots: o.Shots = None,
    backend: o.Backend = None,
    mitigation: o.Mitigation = None,
    noise: o.Noise = None,
    max_shots: o.MaxShots = None,
    max_seconds: o.MaxSeconds = None,
    yes: o.Yes = False,
    seed: o.Seed = 0,
    out: o.OutFolder = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Test a saved model on another cohort, and write a report."""
    import qohort
    from qohort.cli.terminal import device_with_progress, say, show_table
    from qohort.report.validation import headline_table, introduction
    from qohort.runtime.outputs import unused

    folder = out or unused("qohort-validation")
    with device_with_progress(
        backend,
        shots=shots,
        mitigation=mitigation,
        noise=noise,
        max_shots=max_shots,
        max_seconds=max_seconds,
        yes=yes,
        seed=seed,
    ) as device:
        result = qohort.validate(
            model,
            file,
            target=target,
            time=time,
            horizon=horizon,
            patient=patient,
            group=group,
            prevalence=prevalence,
            missing=o.missing_values(missing),
            sheet=sheet,
            encoding=encoding,
            device=device,
            out=folder,
            overwrite=overwrite,
        )
    say(*introduction(result.summary))
    show_table(*headline_table(result.summary))
    say(*result.verdict, "", f"Report: {folder / 'report.html'}")
