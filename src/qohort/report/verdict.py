"""What a study found, in plain sentences. Each is worked out from the summary."""

from typing import Any

from qohort.studies.comparisons import is_gain
from qohort.studies.statistics.intervals import LEVEL
from qohort.words import count, listing, number, p_value, span, with_span

Results = dict[str, Any]


def finished(results: Results, *kinds: str) -> list[str]:
    """Best first."""
    models = results["models"].items()
    return [name for name, m in models if m["status"] == "finished" and (not kinds or m["kind"] in kinds)]


def outcome_sentence(data: dict) -> str:
    if data["positive"] is None:
        sizes = listing(f"{label} ({size:,})" for label, size in data["classes"].items())
        return f"The outcome {data['target']} has {len(data['classes'])} classes, each set against the rest: {sizes}."
    return (
        f"The event is {data['target']} = {data['positive']}, "
        f"in {data['events']:,} of {count(data['rows'], 'row')} ({data['events'] / data['rows']:.0%})."
    )


def folds_sentence(method: dict) -> str:
    cut = [
        f"{method[f'{what}_asked_for']} {what}"
        for what in ("folds", "repeats")
        if method[what] < method[f"{what}_asked_for"]
    ]
    fewer = f" There were too few events or groups for {listing(cut)}." if cut else ""
    repeats = count(method["repeats"], "repeat")
    return f"Figures are from held-out rows, in {method['folds']}-fold cross-validation with {repeats}.{fewer}"


def introduction(results: Results) -> list[str]:
    data = results["data"]
    told = [f["message"] for f in data["findings"] if f["column"] in data["excluded"] or f["kind"] in _TOLD]
    more = [f"…and {len(told) - 8} more, in the report."] * (len(told) > 8)
    columns = f"Models use {count(len(data['features']), 'column')}."
    return [f"{outcome_sentence(data)} {columns}", *told[:8], *more, folds_sentence(results["method"])]


_TOLD = {"group", "duplicates", "unlabelled", "suspect", "kept"}


def headline_table(results: Results) -> tuple[list[str], list[list[str]]]:
    rows = [
        [name, model["kind"], with_span(model["auroc"])]
        + [number(model[figure]["estimate"], 2) for figure in ("sensitivity", "specificity")]
        if model["status"] == "finished"
        else [name, model["kind"], "failed", "", ""]
        for name, model in results["models"].items()
    ]
    return ["Model", "Kind", "AUROC (95% interval)", "Sens.", "Spec."], rows


def verdict(results: Results) -> list[str]:
    failures = [f"{name} failed: {m['error']}" for name, m in results["models"].items() if "error" in m]
    if "best" not in results:
        return ["No model finished.", *failures]
    parts = (_best, _permutation, _quantum, _entanglement, _baseline, _holdout, _sample_size)
    return [sentence for part in parts if (sentence := part(results))] + failures


def _best(results: Results) -> str:
    best, rivals = results["best"], finished(results)[1:]
    name, own = best["name"], results["models"][best["name"]]["auroc"]
    figure = f"AUROC {number(own['estimate'])} (95% interval {span(own)})"
    fair = f" Allowing for having picked the best of {len(rivals) + 1}, expect {with_span(best['auroc'])}."
    if not results["above_chance"]:
        return f"No model did clearly better than chance. The highest, {name}, had {figure}.{fair * bool(rivals)}"
    if not rivals:
        return f"{name} had {figure}, which is better than chance."
    if best["is_winner"]:
        how_surely = "It was clearly better than every other model."
    elif best["beats"]:
        how_surely = f"It was clearly better than {listing(best['beats'])}, but cannot be told apart from the rest."
    else:
        how_surely = "It cannot be told apart from any other model, so the order may be luck."
    return f"{name} scored highest, with {figure}. {how_surely}{fair}"


def _difference(test: dict) -> str:
    return f"{with_span(test['difference'], sign='+')}, adjusted p {p_value(test['p_adjusted'])}"


def _quantum(results: Results) -> str | None:
    quantum, classical = finished(results, "quantum"), finished(results, "classical", "own")
    if not (quantum and classical):
        return None
    if not results["above_chance"]:
        return "No quantum model beat the best classical one, since none of either kind beat chance."
    against = [test for test in results["comparisons"] if classical[0] in (test["first"], test["second"])]
    if wins := [
        test for test in against if test["first"] in set(quantum) & set(results["above_chance"]) and is_gain(test)
    ]:
        return (
            f"{listing(test['first'] for test in wins)} beat the best classical model, {classical[0]}: the lead "
            f"in AUROC was {_difference(wins[0])}. These circuits were simulated on an ordinary computer, so "
            "this is not a quantum advantage."
        )
    test = next(test for test in against if quantum[0] in (test["first"], test["second"]))
    reading = (
        "a clear difference" if is_gain(test) and test["first"] in results["above_chance"] else "which may be luck"
    )
    return (
        f"No quantum model clearly beat the best classical one. {test['first']} led {test['second']} by "
        f"{_difference(test)}, {reading}."
    )


def _entanglement(results: Results) -> str | None:
    if not (tests := results["entanglement"]):
        return None
    clear = [test for test in tests if test["p_adjusted"] < LEVEL]
    if not clear:
        changes = sorted(test["difference"]["estimate"] for test in tests)
        extent = " to ".join(dict.fromkeys(number(change, sign="+") for change in (changes[0], changes[-1])))
        return f"Entanglement made no clear difference: against the same models without it, AUROC changed by {extent}."
    effects = (
        f"{'helped' if is_gain(test) else 'harmed'} {test['first']} by {number(abs(test['difference']['estimate']))}"
        for test in clear
    )
    elsewhere = ", and made no clear difference to the others" * (len(clear) < len(tests))
    return f"Against the same model without it, entanglement {listing(effects)}{elsewhere}."


def _baseline(results: Results) -> str | None:
    if "baseline" not in results:
        return None
    score, column = results["baseline"], results["method"]["baseline"]
    if "error" in score:
        return f"The existing score {column} could not be compared: {score['error']}"
    better = [test["first"] for test in score["comparisons"] if is_gain(test)]
    return (
        f"The existing score {column} had AUROC {with_span(score['auroc'])} in the {score['rows']:,} rows with one. "
        f"{listing(better) if better else 'No model'} did clearly better."
    )


def _holdout(results: Results) -> str | None:
    if not (held := results["data"]["holdout"]):
        return None
    name = results["best"]["name"]
    auroc = with_span(results["models"][name]["holdout"]["auroc"])
    return f"On the final test, the {count(held['rows'], 'row')} where {held['rule']}, {name} had AUROC {auroc}."


def _permutation(results: Results) -> str | None:
    if not (test := results.get("permutation_test")):
        return None
    shuffles = count(test["permutations"], "shuffle")
    return f"Against the whole study rerun on {shuffles} of the outcome, the best model has p {p_value(test['best'])}."


def _sample_size(results: Results) -> str:
    size = results["sample_size"]
    facts = (
        f"Riley's criteria ask for {size['needed']:,} for {count(size['parameters'], 'parameter')}, "
        f"and there were {size['available']:,}"
    )
    if size["enough"]:
        return f"There were enough patients for a regression model: {facts}. Flexible models may need more."
    return f"There were too few patients for a dependable model: {facts}."
