"""The outcome column as the way in which follow-up ended: by censoring, the event, or one that competes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from qohort.errors import InputError
from qohort.outcomes.privacy import are_enough
from qohort.outcomes.survival import CENSORED
from qohort.tables.cells.categories import Levels
from qohort.tables.cells.parsed import ParsedCells
from qohort.tables.cells.text import YES_NO, key
from qohort.tables.finding import option
from qohort.tables.names import words
from qohort.tables.outcome import target as classes
from qohort.tables.outcome.target import BLANK, MAX_CLASSES, RARE, Target
from qohort.words import count, listing

MOST_WITHOUT_STATUS = 0.05  # of the rows
OWN_HAZARD = 10  # rows. A rarer competing event shares the hazard of the commonest.

# Whole values only: "graft lost" and "transferred to intensive care" are events.
_CENSORED = re.compile(r"((right|admin\w*) )?cens(or(ed|ing)?)?( .*)?|ltfu|(lost|loss) (to|of) (follow ?up|fu)")
_LEFT = re.compile(
    r"lost|(consent )?withdr[ae]wn?( consent| from study)?|drop(ped)? ?out|moved( away)?|emigrated|no follow ?up"
    r"|end of (study|follow ?up)"
)
_NOTHING = re.compile(r"0|n|no|none|false|no event|event free|ongoing|completed")
_OF_NO_EVENT = {"free", "no", "not", "without", "surv"}


def _plain(value: str) -> str:
    return " ".join(words(value))


def means_no_event(value: str) -> bool:
    """Someone who was lost to follow-up has no class, but does have a time without the event."""
    is_denied = classes.speaks_of_death(value) or not {"not", "non"}.isdisjoint(words(value))
    is_named = any(pattern.fullmatch(_plain(value)) for pattern in (_CENSORED, _LEFT, _NOTHING))
    return value == BLANK or ((is_named or classes.sounds_like_survival(value)) and not is_denied)


def _has_left(value: str) -> bool:
    return bool(_CENSORED.fullmatch(_plain(value)) or _LEFT.fullmatch(_plain(value)))


def read_status(
    parsed: ParsedCells, positive: Sequence[object], competing: Sequence[object], codes: Mapping[str, str]
) -> Target:
    """Its classes are the causes: the censored values, those of the event, and those of each competitor."""
    target, levels = parsed.name, parsed.levels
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
    unknown = [name for name in rest if classes.means_undecided(name) and not _has_left(name)]
    rest = [name for name in rest if name not in unknown]
    if not positive and len(rest) == 1:
        classes.with_blank_as_no(parsed, positive)  # it asks, if this is a flag or blank
    events = events or [_evident_event(target, rest, codes)]
    censored = [name for name in rest if name not in events]
    is_blank = parsed.cells.is_null().to_numpy()
    blank_is_censored = bool(positive) and is_blank.any() and not any(map(means_no_event, censored))
    if blank_is_censored and (not censored or any(map(classes.speaks_of_death, censored))):
        censored.insert(0, BLANK)
    _require_censored(target, censored)

    causes = (tuple(censored), tuple(events), *_competitors(rivals, levels))
    cause_of = {name: cause for cause, values in enumerate(causes) for name in values}
    by_level = np.array([*(cause_of.get(name, -1) for name in names), -1])
    undecided = dict.fromkeys(name if are_enough(levels.sizes[names.index(name)]) else RARE for name in unknown)
    of_rows = np.where(is_blank & (BLANK in censored), CENSORED, by_level[levels.codes])
    return Target(target, of_rows, causes, event_is_positive=True, undecided=tuple(undecided))


def _evident_event(target: str, names: list[str], codes: Mapping[str, str]) -> str:
    stayed = [name for name in names if not _has_left(name)]
    if len(stayed) > 2:
        raise InputError(
            f"Column {target!r} holds {listing(map(repr, names))}. Name the event with --positive, and with "
            "--competing each value that rules it out, such as death from another cause."
        )
    if not names:
        raise InputError(f"Column {target!r} holds no events. Check --target and --competing.")
    evident = classes.evident_event(stayed, codes)
    if len(stayed) == 1 and any(_CENSORED.fullmatch(_plain(name)) for name in names):
        evident = 0
    # A 1 under "alive" or "relapse free" is no event, whatever a 1 is elsewhere.
    is_of_no_event = classes.sounds_like_survival(target) or not _OF_NO_EVENT.isdisjoint(words(target))
    is_reversed = (is_of_no_event or classes.is_named_as_censoring(target)) and all(key(n) in YES_NO for n in stayed)
    if evident is None or is_reversed or means_no_event(stayed[evident]):
        raise classes.which_event(target, stayed if len(stayed) == 2 else names)
    return stayed[evident]


def _require_censored(target: str, values: list[str]) -> None:
    """To censor a competing event would overstate every risk. A column of reasons for censoring has none."""
    unexplained = [value for value in values if not means_no_event(value)]
    is_doubtful = len(values) > 1 or any(map(classes.speaks_of_death, values))
    if is_doubtful and unexplained and not classes.is_named_as_censoring(target):
        raise InputError(
            f"Beside the event, column {target!r} holds {listing(map(repr, values))}. If one of them rules the event "
            f"out, as death from another cause does, name it as in {option('competing', unexplained[-1])}. If it is "
            'the event too, repeat --positive. If it only ends follow-up, recode it to "censored" in a study file.'
        )


def require_statuses(target: str, causes: np.ndarray, time: ParsedCells) -> None:
    """Those who were followed to an unknown end are mostly censored, so leaving many out would raise every risk."""
    has_time = time.cells.is_valid().to_numpy()
    if (without := (has_time & (causes < 0)).sum()) > MOST_WITHOUT_STATUS * has_time.sum():
        raise InputError(
            f"{count(without, 'row')} with a {time.name!r} have a blank or unknown {target!r}. To leave out so many "
            'would bias the risks. Write "censored" for those who had no event by that time, and remove any others.'
        )


def _competitors(values: list[str], levels: Levels) -> list[tuple[str, ...]]:
    sizes = dict(zip(levels.names, levels.sizes, strict=True))
    commonest = max(values, key=sizes.__getitem__, default=None)
    shared = tuple(value for value in values if value == commonest or sizes[value] < OWN_HAZARD)
    return [shared, *((value,) for value in values if value not in shared)] if values else []
