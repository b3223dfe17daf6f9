from qohort.cli import options as o
from qohort.cli.study import run_and_show


def demo(models: o.Models = None, jobs: o.Jobs = None, out: o.OutFolder = None, overwrite: o.Overwrite = False) -> None:
    """Study the breast-cancer table that scikit-learn ships."""
    import qohort

    run_and_show(qohort.demo, "qohort-demo", out, models=o.split_names(models), jobs=jobs, overwrite=overwrite)
