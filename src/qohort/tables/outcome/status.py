"""The outcome column as the way in which follow-up ended: by censoring, the event, or one that competes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.privacy import are_enough
from qohort.tables.cells.categories import Levels
from qohort.tables.cells.parsed import ParsedCells
from qohort.tables.cells.text import key
from qohort.tables.finding import option
from qohort.tables.outcome import target as classes
from qohort.tables.outcome.target import BLANK, MAX_CLASSES, RARE, Target
from qohort.words import listing

OWN_HAZARD = 10  # rows. A rarer competing event shares the hazard of the commonest.

_LEFT = re.compile(
    r"\b(cens(or(ed|ing)?)?|lost|ltfu|withdr[ae]wn?|drop(ped)?.?out|moved|emigrated|transferred|no follow.?up"
    r"|end of (study|follow.?up))\b"
)
_NOTHING = re.compile(r"0|n|no|none|false|no event|event.?free|ongoing|completed")


def means_censored(value: str) -> bool:
    """Someone who was lost to follow-up has no class, but does have a time without the event."""
    return bool(_LEFT.search(key(value).replace("_", " "))) and not re.match(r"(not|un)", key(value))


def read_status(
    parsed: ParsedCells, positive: Sequence[object], competing: Sequence[object], codes: Mapping[str, str]
) -> Target:
    """Its classes are the causes: the censored values, those of the event, and those of each competitor."""
    target, levels = parsed.name, classes.with_blank_as_no(parsed, positive)
    names = levels.names
    if not 0 < len(names) <= MAX_CLASSES:
        raise InputError(
            f"Column {target!r} has {len(names):,} different values. With --time, --target names the column that says "
            "whether the event happened."
        )
    events = [names[place] for place in sorted(classes.positions(target, "positive", positive, names, codes))]
    rivals = [names[place] for place in sorted(classes.positions(target, "competing", competing, names, codes))]
    if both := set(events) & set(rivals):
        raise InputError(f"Both --positive and --competing name {min(both)!r}. Leave one of them out.")
    rest = [name for name in names if name not in events + rivals]
    unknown = [name for name in rest if classes.means_undecided(name) and not means_censored(name)]
    rest = [name for name in rest if name not in unknown]
    events = events or [_evident_event(target, rest, codes)]
    censored = [name for name in rest if name not in events]
    _require_censored(target, censored)

    causes = (tuple(censored), tuple(events), *_competitors(rivals, levels))
    cause_of = {name: cause for cause, values in enumerate(causes) for name in values}
    by_level = np.array([*(cause_of.get(name, -1) for name in names), -1])
    undecided = dict.fromkeys(name if are_enough(levels.sizes[names.index(name)]) else RARE for name in unknown)
    return Target(target, by_level[levels.codes], causes, event_is_positive=True, undecided=tuple(undecided))


def _evident_event(target: str, names: list[str], codes: Mapping[str, str]) -> str:
    stayed = [name for name in names if not means_censored(name)]
    if len(stayed) > 2:
        raise InputError(
            f"Column {target!r} holds {listing(map(repr, names))}. Name the event with --positive, and with "
            "--competing each value that rules it out, such as death from another cause."
        )
    if len(stayed) == 1 < len(names) and not _means_no_event(stayed[0]):
        return stayed[0]
    if not stayed:
        raise InputError(f"Column {target!r} holds no events. Check --target and --competing.")
    evident = classes.evident_event(stayed, codes)
    # A 1 under "alive" or "survived" is no event, whatever a 1 is elsewhere.
    is_reversed = classes.sounds_like_survival(target) and not classes.sounds_like_survival(" ".join(stayed))
    if evident is None or classes.marks_censoring(target, stayed) or is_reversed:
        raise classes.which_event(target, stayed)
    return stayed[evident]


def _means_no_event(value: str) -> bool:
    return value == BLANK or bool(_NOTHING.fullmatch(key(value))) or classes.sounds_like_survival(value)


def _require_censored(target: str, values: list[str]) -> None:
    """To censor a competing event would overstate every risk. A column of reasons for censoring has none."""
    unexplained = [value for value in values if not (means_censored(value) or _means_no_event(value))]
    if len(values) > 1 and unexplained and not classes.is_named_as_censoring(target):
        raise InputError(
            f"Beside the event, column {target!r} holds {listing(map(repr, values))}. If one of them rules the event "
            f"out, as death from another cause does, name it as in {option('competing', unexplained[-1])}. If it is "
            'the event too, repeat --positive. If it only ends follow-up, recode it to "censored" in a study file.'
        )


def _competitors(values: list[str], levels: Levels) -> list[tuple[str, ...]]:
    sizes = dict(zip(levels.names, levels.sizes, strict=True))
    commonest = max(values, key=sizes.__getitem__, default=None)
    shared = tuple(value for value in values if value == commonest or sizes[value] < OWN_HAZARD)
    return [shared, *((value,) for value in values if value not in shared)] if values else []
