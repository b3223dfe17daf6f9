from qohort.cli import options as o


def check(
    file: o.File,
    target: o.Target,
    positive: o.Positive = None,
    drop: o.Drop = None,
    keep: o.Keep = None,
    group: o.Group = None,
    categorical: o.Categorical = None,
    missing: o.Missing = None,
    sheet: o.Sheet = None,
) -> None:
    """Show what a study would read, and what looks wrong."""
    import qohort
    from qohort.cli.terminal import say, show_table

    result = qohort.check(
        file,
        target,
        positive=positive,
        drop=drop,
        keep=keep,
        group=group,
        categorical=categorical,
        missing=o.missing_values(missing),
        sheet=sheet,
    )
    say(*result.introduction)
    columns = result.columns
    show_table([name.capitalize() for name in columns], columns.itertuples(index=False))
    say(*result.conclusion)
