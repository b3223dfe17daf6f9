"""What the verdict says of the columns and rows that were set aside."""

from qohort.studies.results import Data, Results, Suspect, Suspects
from qohort.tables.finding import Finding, option
from qohort.words import count, is_known, listing, number

MANY_BLANK = 0.1  # of the outcomes
_ABOUT_ROWS = {"horizon", "unlabelled", "blank outcome", "join"}


def audit_sentences(results: Results) -> list[str]:
    kept = [finding.message for finding in results.data.findings if finding.kind == "kept"]
    kept += [
        own.message for own in results.data.findings if (own.kind, own.column) == ("outliers", results.data.target)
    ]
    suspects = _suspects(results.suspects, results.assessment.main.title) if results.suspects else []
    return [*kept, *suspects, *about_rows(results.data.findings), *_no_horizon(results.data), *_withheld(results.data)]


def about_rows(findings: list[Finding]) -> list[str]:
    return [finding.message for finding in findings if finding.kind in _ABOUT_ROWS]


def _suspects(suspects: Suspects, metric: str) -> list[str]:
    tried = [suspect for suspect in suspects.columns if is_known(suspect.gain)]
    sentences = [_suspect(suspect, metric) for suspect in sorted(tried, key=lambda suspect: -suspect.gain)]
    if others := [suspect.column for suspect in suspects.columns if not is_known(suspect.gain)]:
        names = listing(map(repr, others), 20)
        sentences.append(f"Left out as likely to give the outcome away: {names}. --keep COL keeps one.")
    if len(suspects.columns) > 1 and is_known(suspects.metric_with_all - suspects.metric_without):
        sentences.append(
            f"With those {len(suspects.columns)} columns, a plain regression would have had {metric} "
            f"{number(suspects.metric_with_all)} instead of {number(suspects.metric_without)}."
        )
    return sentences


def _suspect(suspect: Suspect, metric: str) -> str:
    gain = f"added {number(suspect.gain)}" if suspect.gain >= 0.0005 else "added nothing"
    return (
        f"{suspect.column!r} was left out: {suspect.reason}. It would have {gain} to the {metric} of a plain "
        f"regression. If it is known at the time of prediction, add {option('keep', suspect.column)}."
    )


def _no_horizon(data: Data) -> list[str]:
    """Classes say whether the event was seen, which depends on how long a patient was followed."""
    are_many_blank = data.rows_without_outcome >= MANY_BLANK * data.rows_read
    if data.kind != "classes" or not (data.follow_up or are_many_blank):
        return []
    event = option("positive", data.positive) if data.positive and " or " not in data.positive else "--positive VALUE"
    time = option("time", data.follow_up[0]) if data.follow_up else "--time COL"
    competing = "" if data.positive else " --competing VALUE"
    command = f"qohort study FILE {option('target', data.target)} {event}{competing} {time}"
    if data.follow_up:
        why = f"Follow-up differs between patients ({listing(data.follow_up, 4)}), so these risks have no horizon"
        why += ": they are of an event at any time while a patient happened to be followed."
    else:
        why = "Many outcomes are blank. If that is for want of follow-up, these risks have no horizon and are too high."
    blanks = " mark the blank outcomes as censored and" if are_many_blank else ""
    return [f"{why} For risks by a fixed time,{blanks} run: {command}"]


def _withheld(data: Data) -> list[str]:
    sentences = []
    if rows := data.rows_related_to_holdout:
        sentences.append(f"Left out {count(rows, 'row')} for sharing a patient or group with the final test.")
    if data.sites and (rows := data.sites.rows_of_shared_patients):
        sentences.append(
            f"Patients seen at several sites have {count(rows, 'row')}, which were not trained on while another of "
            "their sites was held out."
        )
    return sentences
