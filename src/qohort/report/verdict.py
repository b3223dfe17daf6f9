"""What a study found, in plain sentences."""

from qohort.outcomes.outcome import Description
from qohort.report.audit import audit_sentences
from qohort.statistics.comparisons import Best, Comparison
from qohort.statistics.kinds import ASSESSMENTS
from qohort.studies.results import Results
from qohort.words import count, listing, number, p_value, span, with_span

MOST_FINDINGS_TOLD = 8
MOST_SITES_TOLD = 8
_INTRODUCED = {"group", "duplicates", "missing code", "identifier", "free text", "date", "elsewhere"}


def outcome_sentence(data: Description) -> str:
    return ASSESSMENTS[data.kind].sentences.outcome(data)


def patients_sentence(patients: int, rows: int) -> str:
    return f"The rows are of {count(patients, 'patient')}." if patients < rows else ""


def folds_sentence(results: Results) -> str:
    method, sites = results.method, results.data.sites
    if sites and sites.one_at_a_time:
        sentence = (
            f"Figures are from held-out rows, with each of {sites.count} sites ({sites.column}) left out in turn."
        )
        shared = f" Small sites were left out together, in {method.folds} folds in all."
        return sentence + shared if method.folds < sites.count else sentence
    repeats = count(method.repeats, "repeat")
    sentence = f"Figures are from held-out rows, in {method.folds}-fold cross-validation with {repeats}."
    cut = []
    if method.folds < method.folds_asked_for:
        cut.append(f"{method.folds_asked_for} folds")
    if method.repeats < method.repeats_asked_for:
        cut.append(f"{method.repeats_asked_for} repeats")
    return f"{sentence} There were too few events or groups for {listing(cut)}." if cut else sentence


def introduction(results: Results) -> list[str]:
    data = results.data
    told = [finding.message for finding in data.findings if finding.kind in _INTRODUCED]
    if len(told) > MOST_FINDINGS_TOLD:
        told = [*told[:MOST_FINDINGS_TOLD], f"…and {len(told) - MOST_FINDINGS_TOLD} more, in the report."]
    columns = f"Models use {count(len(data.features), 'column')}."
    opening = filter(None, (outcome_sentence(data), patients_sentence(data.patients, data.rows), columns))
    return [" ".join(opening), *told, folds_sentence(results)]


def headline_table(results: Results) -> tuple[list[str], list[list[str]]]:
    main, others = results.assessment.main, results.assessment.headline
    rows = []
    for name, model in results.models.items():
        if model.status == "failed":
            rows.append([name, model.kind, "failed", *("" for _ in others)])
            continue
        estimates = [number(model.figures[metric.name].estimate, metric.digits) for metric in others.values()]
        rows.append([name, model.kind, with_span(model.figures[main.name]), *estimates])
    return ["Model", "Kind", f"{main.title} (95% interval)", *others], rows


def verdict(results: Results) -> list[str]:
    failures = [f"{name} failed: {model.error}" for name, model in results.models.items() if model.error]
    if results.best is None:
        return ["No model finished.", *failures, *audit_sentences(results)]
    sentences = (
        _best(results, results.best),
        *audit_sentences(results),
        _sites(results, results.best),
        _permutation(results),
        _quantum(results),
        " ".join(filter(None, (_entanglement(results), _without_entanglement(results)))),
        _baseline(results),
        _holdout(results, results.best),
        _proportionality(results),
        _sample_size(results),
        _left_out(results),
        *(finding.message for finding in results.data.findings if finding.kind == "strong"),
    )
    return [sentence for sentence in sentences if sentence] + failures


def _best(results: Results, best: Best) -> str:
    own = results.main_figure(best.name)
    n_models = len(results.finished())
    figure = f"{results.assessment.main.title} {number(own.estimate)} (95% interval {span(own.low, own.high)})"
    fair = (
        f" Allowing for having picked the best of {n_models}, expect {with_span(best.metric)}." if n_models > 1 else ""
    )
    if not results.above_chance:
        return f"No model did clearly better than chance. The highest, {best.name}, had {figure}.{fair}"
    if n_models == 1:
        return f"{best.name} had {figure}, which is better than chance."
    if best.is_winner:
        how_surely = "It was clearly better than every other model."
    elif best.beats:
        how_surely = f"It was clearly better than {listing(best.beats)}, but cannot be told apart from the rest."
    else:
        how_surely = "It cannot be told apart from any other model, so the order may be luck."
    return f"{best.name} scored highest, with {figure}. {how_surely}{fair}"


def _sites(results: Results, best: Best) -> str | None:
    if (sites := results.data.sites) is None:
        return None
    metric = results.assessment.main
    every = (results.models[best.name].subgroups or {})[sites.column]
    figures = {name: own.figures[metric.name].estimate for name, own in every.items() if own.figures}
    if not figures:
        return None
    if len(figures) <= MOST_SITES_TOLD:
        each = listing(f"{number(figure)} at {name}" for name, figure in figures.items())
    else:
        each = f"from {number(min(figures.values()))} to {number(max(figures.values()))}"
    others = " The other sites have too few of an outcome for a figure." if len(figures) < len(every) else ""
    return f"At a site that it was not trained on, {best.name} had {metric.title} {each}.{others}"


def _difference(test: Comparison) -> str:
    return f"{with_span(test.difference, sign='+')}, adjusted p {p_value(test.p_adjusted)}"


def _quantum(results: Results) -> str | None:
    """A model that declares no kind is on neither side."""
    quantum, classical = list(results.finished("quantum")), list(results.finished("classical"))
    if not (quantum and classical):
        return None
    if not results.above_chance:
        return "No quantum model beat the best classical one, since none of either kind beat chance."

    test = next(test for test in results.comparisons if {test.first, test.second} == {quantum[0], classical[0]})
    is_clear_lead = test.is_gain and test.first in results.above_chance
    if is_clear_lead and test.first == quantum[0]:
        return (
            f"{test.first} beat the best classical model, {test.second}: the lead in "
            f"{results.assessment.main.title} was {_difference(test)}. These circuits were simulated on an "
            "ordinary computer, so this is not a quantum advantage."
        )
    reading = "a clear difference" if is_clear_lead else "which may be luck"
    return (
        f"No quantum model clearly beat the best classical one. {test.first} led {test.second} by "
        f"{_difference(test)}, {reading}."
    )


def _without_entanglement(results: Results) -> str:
    """Of the models that may choose to join no qubits."""
    n_folds = results.method.folds * results.method.repeats
    sentences = []
    for name, model in results.finished("quantum").items():
        if model.entangled_folds == 0:
            sentences.append(f"{name} used no entanglement in any fold, so it says nothing of whether that helps.")
        elif model.entangled_folds is not None and model.entangled_folds < n_folds:
            sentences.append(f"{name} used entanglement in only {model.entangled_folds} of {n_folds} folds.")
    return " ".join(sentences)


def _entanglement(results: Results) -> str | None:
    if not (tests := results.entanglement):
        return None
    clear = [test for test in tests if test.is_clear]
    if not clear:
        changes = [test.difference.estimate for test in tests]
        extent = " to ".join(dict.fromkeys(number(change, sign="+") for change in (min(changes), max(changes))))
        return (
            "Entanglement made no clear difference: against the same models without it, "
            f"{results.assessment.main.title} changed by {extent}."
        )
    effects = (
        f"{'helped' if test.is_gain else 'harmed'} {test.first} by {number(abs(test.difference.estimate))}"
        for test in clear
    )
    elsewhere = ", and made no clear difference to the others" if len(clear) < len(tests) else ""
    return f"Against the same model without it, entanglement {listing(effects)}{elsewhere}."


def _baseline(results: Results) -> str | None:
    score, column, metric = results.baseline, results.method.baseline, results.assessment.main
    if score is None:
        return None
    if score.error:
        return f"The existing score {column} could not be compared: {score.error}"
    better = [test.first for test in score.comparisons if test.is_gain]
    ranking = (
        f"The existing score {column} had {metric.title} {with_span(score.figures[metric.name])} "
        f"in the {score.rows:,} rows with one. {listing(better) if better else 'No model'} did clearly better."
    )
    if worse := [test.first for test in score.comparisons if test.is_clear and not test.is_gain]:
        ranking += f" {listing(worse)} did clearly worse."
    if results.data.distribution:
        return ranking
    if score.outcome is None or score.mean_risks is None:
        return (
            f"{ranking} It is not evidently a risk, so its calibration was not judged. "
            'For a risk in percent, put "risk" and "%" in its heading.'
        )
    by = " by the horizon" if results.data.censoring else ""
    advice = "If it is no probability, give it a unit in the study file."
    calibration = results.assessment.sentences.validation(score.outcome, score.figures, score.mean_risks)
    return " ".join([ranking, f"It was judged as supplied, as a {score.reading}{by}.", *calibration, advice])


def _holdout(results: Results, best: Best) -> str | None:
    held, figures, metric = results.data.holdout, results.models[best.name].holdout, results.assessment.main
    if held is None or figures is None:
        return None
    figure = f"{metric.title} {with_span(figures[metric.name])}"
    return f"On the final test, the {count(held.rows, 'row')} where {held.rule}, {best.name} had {figure}."


def _permutation(results: Results) -> str | None:
    if (test := results.permutation_test) is None:
        return None
    shuffles = count(test.permutations, "shuffle")
    return f"Against the whole study rerun on {shuffles} of the outcome, the best model has p {p_value(test.best)}."


def _proportionality(results: Results) -> str | None:
    if (test := results.proportional_hazards) is None or not test.is_doubtful:
        return None
    what = f"the effect of {listing(test.drifting, 5)} changes" if test.drifting else "effects change"
    return f"Hazards are not proportional, as the built-in models assume: {what} over time. Check the calibration."


def _left_out(results: Results) -> str | None:
    if not (names := results.method.left_out):
        return None
    return f"Left out for having no form for this kind of outcome: {listing(names)}."


def _sample_size(results: Results) -> str | None:
    if (size := results.sample_size) is None:
        return None
    facts = (
        f"Riley's criteria ask for {size.needed:,} for {count(size.parameters, 'parameter')}, "
        f"and there were {size.available:,}"
    )
    if size.enough:
        return f"There were enough patients for a regression model: {facts}. Flexible models may need more."
    return f"There were too few patients for a dependable model: {facts}."
