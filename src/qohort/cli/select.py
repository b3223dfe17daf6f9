from typing import Annotated

import typer

from qohort.cli import options as o


def select(
    file: o.FileOrStudy,
    target: o.Target = None,
    method: Annotated[str, typer.Option(metavar="NAME", help="cuckoo, abc, pso, aco or exhaustive.")] = "cuckoo",
    size: Annotated[int, typer.Option(min=0, metavar="N", help="Features to choose; 0 is any number.")] = 4,
    resamples: Annotated[int, typer.Option(min=0, metavar="N", help="Repeats on four fifths of the rows.")] = 10,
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
    seed: o.Seed = 0,
    jobs: o.Jobs = None,
    cluster: o.Cluster = None,
    allow_unencrypted: o.AllowUnencrypted = False,
    out: o.OutFolder = None,
    overwrite: o.Overwrite = False,
) -> None:
    """Search for the few features that predict best."""
    import qohort
    from qohort.cli.terminal import progress_bar, say, show_table
    from qohort.report.verdict import outcome_sentence
    from qohort.runtime.outputs import unused
    from qohort.words import number

    folder = out or unused("qohort-selection")
    with progress_bar("Searching") as progress:
        result = qohort.select(
            file,
            target,
            method=method,
            size=size,
            resamples=resamples,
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
            seed=seed,
            jobs=jobs,
            cluster=cluster,
            allow_unencrypted=allow_unencrypted,
            out=folder,
            overwrite=overwrite,
            progress=progress,
        )
    say("", outcome_sentence(result.cohort.description))
    say(*(f"Left out {name!r}: {reason}." for name, reason in list(result.cohort.excluded.items())[:8]))
    say("", f"Chosen: {', '.join(result.chosen)}")
    ranking = enumerate(result.subsets[:6], 1)
    show_table(["Rank", "Best subsets", "Fitness"], ([n, ", ".join(names), number(f)] for n, (names, f) in ranking))
    if result.frequency:
        shares = ([name, f"{share:.0%}"] for name, share in list(result.frequency.items())[:15])
        show_table(["Feature", f"Chosen in {len(result.resampled)} resamples"], shares)
    say(
        "Fitness is minus the cross-validated loss. The best of many flatters; qohort study does not.",
        f"Convergence plot: {folder / 'convergence.png'}",
    )
