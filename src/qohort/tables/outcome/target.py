"""The outcome column as classes, and which of them is the positive one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from qohort.errors import InputError, suggestion
from qohort.outcomes.privacy import PatientOfRow, are_enough, patients_in
from qohort.tables.cells.categories import Levels, match_levels
from qohort.tables.cells.numbers import parse_number
from qohort.tables.cells.parsed import ParsedCells
from qohort.tables.cells.text import TICKS, YES_NO, Spellings, key
from qohort.tables.finding import Finding, option, unlabelled_rows
from qohort.tables.names import words
from qohort.tables.typed import TypedColumn
from qohort.words import count, listing

MAX_CLASSES = 20
BLANK = "(blank)"
RARE = "(rare values)"

_UNKNOWN = re.compile(
    r"\b(unknown|unk|missing|lost to|ltfu|withdr[ae]wn?|awaiting|un(reported|documented|recorded|specified)"
    r"|not (yet )?(known|determined|specified|available)|no (follow.?up|data|results?|info\w*)|cannot be)\b"
)
_NO_RESULT = re.compile(
    r"\b(invalid|indeterminate|inconclusive|equivocal|uncertain|undetermined|unclear|unsure|not sure"
    r"|(not |non.?|un|in)evaluable)\b|^(nd|ne|tbd)$"
)
_DEATH = re.compile(r"\b(died|dead|death|deceased|expired)\b")
_CENSORING = re.compile(r"censor.*|.*(cnsr|cens)")

_PAIRS = [("0", "1"), ("-1", "1"), ("b", "m"), ("n", "y"), ("f", "t"), ("-", "+"), ("low", "high")]
_PAIRS += [("non", "oui"), ("low risk", "high risk")]
_SURVIVAL = {"alive", "living", "live", "lived", "survived", "survivor", "survival", "censored", "recovered"}
_NEGATIVE = _SURVIVAL | {
    "no", "false", "negative", "neg", "benign", "healthy", "normal", "control", "controls", "absent",
    "absence", "none", "nein", "não", "nao", "gesund", "negativ", "negativo",
}  # fmt: skip
_NEGATIONS = "no", "not", "non", "without", "never"


@dataclass(frozen=True)
class Target:
    name: str
    codes: np.ndarray  # -1 for rows that have none
    classes: tuple[tuple[str, ...], ...]  # for each code, the file's values that it stands for
    event_is_positive: bool = False  # False where code 1 may stand for survival
    undecided: tuple[str, ...] = ()  # values such as "lost to follow-up", whose rows have no outcome
    measured: TypedColumn | None = None  # of a continuous outcome, which has no classes

    def where(self, rows: np.ndarray) -> "Target":
        measured = self.measured and replace(self.measured, values=self.measured.values[rows])
        return replace(self, codes=self.codes[rows], measured=measured)


def read_target(parsed: ParsedCells, positive: Sequence[object], codes: Mapping[str, str]) -> Target:
    """`codes` maps stored codes to value labels, so that either can name the positive class."""
    target = parsed.name
    levels, undecided = _decided(with_blank_as_no(parsed, positive), positive, codes)
    names = levels.names
    if undecided and len(names) < 2:
        raise InputError(
            f"In column {target!r}, {undecided[0]!r} is no outcome, and fewer than two classes are left. "
            "If it is a class, name it with --positive, or recode it in a study file."
        )
    _check_classes(target, levels, merging=bool(positive))
    evident, is_censoring = evident_event(names, codes), marks_censoring(target, names)
    if positive:
        chosen = positions(target, "positive", positive, names, codes)
        if len(chosen) == len(names):
            raise InputError(f"--positive names every value of column {target!r}. Leave at least one out.")
    elif len(names) > 2:
        return Target(target, levels.codes, tuple((name,) for name in names), undecided=undecided)
    elif evident is None or is_censoring:
        raise which_event(target, names)
    else:
        chosen = {evident}
    is_chosen = np.isin(np.arange(len(names)), list(chosen))
    classes = tuple(tuple(n for n, c in zip(names, is_chosen, strict=True) if c == side) for side in (False, True))
    sounds_good = sounds_like_survival(f"{target} {classes[1][0]}")
    harm = evident in (None, *chosen) and not (sounds_good or is_censoring)
    return Target(target, np.where(levels.codes < 0, -1, is_chosen[levels.codes]), classes, harm, undecided)


def without_rare_values(target: Target, parsed: ParsedCells, patients: PatientOfRow) -> Target:
    """Those that are merged into the side without the event. One could be a single patient's diagnosis."""
    if target.measured:
        return target
    others, levels = target.classes[0], parsed.levels
    sizes = patients_in(levels.codes, len(levels.names), patients)
    rare = {name for name, size in zip(levels.names, sizes, strict=True) if not are_enough(size)}
    if len(others) == 1 or rare.isdisjoint(others):
        return target
    return replace(target, classes=((*(name for name in others if name not in rare), RARE), *target.classes[1:]))


def about_outcome(target: Target, unlabelled: int) -> list[Finding]:
    findings = unlabelled_rows(target.name, unlabelled, target.undecided)
    findings += target.measured.findings if target.measured else []
    if target.classes and BLANK in target.classes[0]:
        message = (
            f"The {count((target.codes == 0).sum(), 'row')} where {target.name!r} is blank count as having no event."
        )
        findings.append(Finding("blank outcome", target.name, message))
    return findings


def means_undecided(value: str) -> bool:
    return _means_unknown(value) or bool(_NO_RESULT.search(key(value)) and not speaks_of_death(value))


def _means_unknown(value: str) -> bool:
    """A death of unknown cause is still a death."""
    return bool(_UNKNOWN.search(key(value))) and not speaks_of_death(value)


def speaks_of_death(value: str) -> bool:
    return bool(_DEATH.search(" ".join(words(value)))) and not re.search(r"\b(if|whether|or|not)\b", key(value))


def with_blank_as_no(parsed: ParsedCells, positive: Sequence[object]) -> Levels:
    """A flag that is "Y" or blank. Naming its value says that blank is the other side. "Unknown" is not blank."""
    levels = parsed.levels
    if not (len(levels.names) == 1 and key(levels.names[0]) in TICKS and parsed.cells.null_count):
        return levels
    if not positive:
        raise InputError(
            f"Column {parsed.name!r} is {levels.names[0]!r} or blank. If blank means no, and never unknown, "
            f"add {option('positive', levels.names[0])}. Otherwise fill in those who had no event."
        )
    codes = np.where(parsed.cells.is_null().to_numpy(), 0, np.where(levels.codes < 0, -1, 1))
    return Levels([BLANK, *levels.names], codes, levels.respelled)


def _decided(levels: Levels, positive: Sequence[object], labels: Mapping[str, str]) -> tuple[Levels, tuple[str, ...]]:
    """Without the values that mean unknown. "Invalid" may be a class of its own, but is never merged into one."""
    if len(levels.names) > 10 * MAX_CLASSES:
        return levels, ()
    wanted = {key(labels.get(key(str(value)), str(value))) for value in positive}
    is_unknown = means_undecided if positive else _means_unknown
    undecided = tuple(name for name in levels.names if is_unknown(name) and key(name) not in wanted)
    kept = [name for name in levels.names if name not in undecided]
    places = np.array([*(kept.index(name) if name in kept else -1 for name in levels.names), -1])
    named = tuple(name if are_enough(levels.sizes[levels.names.index(name)]) else RARE for name in undecided)
    return Levels(kept, places[levels.codes], levels.respelled), tuple(dict.fromkeys(named))


def _check_classes(target: str, levels: Levels, merging: bool) -> None:
    names, sizes = levels.names, levels.sizes
    if len(names) < 2:
        held = f"only the value {names[0]!r}" if names else "no values"
        raise InputError(f"Column {target!r} holds {held}, but an outcome needs two classes. Check --target.")
    numbers = [number.value for number in map(parse_number, names[:200]) if number and not number.suffix]
    fractions = len(numbers) > 5 and any(value % 1 for value in numbers)
    if len(names) > MAX_CLASSES or (not merging and (fractions or len(names) > max(5, sizes.sum() / 3))):
        measured = 2 * len(numbers) > len(names[:200])
        problem = "looks like a continuous measurement" if measured else "looks like text or an identifier"
        advice = "Give --target another column, or add one that holds them."
        if measured:
            advice = "To predict it as a number, leave out --positive and --categorical."
        raise InputError(
            f"Column {target!r} has {len(names):,} different values and {problem}. "
            f"An outcome can have at most {MAX_CLASSES} classes. {advice}"
        )
    if len(names) > 2 and not merging and sizes.min() == 1:
        rare = names[int(sizes.argmin())]
        raise InputError(
            f"Only one row has {rare!r} in column {target!r}. Correct it if it is a slip, leave it out with "
            f"{option('missing', f'{target}={rare}')}, or merge classes by repeating --positive."
        )


def positions(target: str, flag: str, values: Sequence[object], names: list[str], codes: Mapping[str, str]) -> set[int]:
    """Among the names, of the values that an option gives."""
    wanted = [str(value) for value in values]
    found, _ = match_levels(Spellings(wanted, np.arange(len(wanted))), names, codes)
    if found.min(initial=0) < 0:
        value = wanted[int(found.argmin())]
        raise InputError(f"Column {target!r} has no value {value!r} for --{flag}. {suggestion(value, names)}")
    return set(found.tolist())


def evident_event(names: list[str], codes: Mapping[str, str]) -> int | None:
    """Which of two values it is, by their words or by the codes under them."""
    if len(names) != 2:
        return None
    stored = {label: code for code, label in codes.items()}
    by_words = _evident_positive(names)
    return _evident_positive([stored.get(name, name) for name in names]) if by_words is None else by_words


def is_named_as_censoring(target: str) -> bool:
    return any(map(_CENSORING.fullmatch, words(target)))


def marks_censoring(target: str, names: list[str]) -> bool:
    return is_named_as_censoring(target) and all(key(name) in YES_NO for name in names)


def which_event(target: str, names: list[str]) -> InputError:
    hint = " Such a column is often 1 for those without the event." if marks_censoring(target, names) else ""
    return InputError(
        f"Column {target!r} holds {listing(map(repr, names))}, and it is not evident which is the "
        f"event to predict.{hint} Add {' or '.join(option('positive', name) for name in names)}."
    )


def sounds_like_survival(name: str) -> bool:
    return not _SURVIVAL.isdisjoint(words(name))


def _evident_positive(names: list[str]) -> int | None:
    keys = [key(name) for name in names]
    for negative, positive in _PAIRS:
        if {negative, positive} == set(keys):
            return keys.index(positive)

    parts = [words(name) for name in names]
    joined = ["".join(own) for own in parts]
    for index in (0, 1):
        if any(joined[index] == prefix + joined[1 - index] for prefix in _NEGATIONS):
            # "notckd" is the negative class, but "non-survivor" is the positive one.
            return index if joined[1 - index] in _NEGATIVE else 1 - index
    negative_sides = [_sounds_negative(own, other) for own, other in (parts, parts[::-1])]
    if sum(negative_sides) == 1:
        return negative_sides.index(False)
    numbered = [re.match(r"\d+(?= ?[=:)-] ?\D)", k) for k in keys]  # "0=Donor" and "1=Hepatitis"
    return _evident_positive([found[0] for found in numbered if found]) if all(numbered) else None


def _sounds_negative(own: list[str], other: list[str]) -> bool:
    telling = set(own) - set(other)
    is_negated = not telling.isdisjoint({"not", "non"})
    return bool(telling & _NEGATIVE) and not is_negated
