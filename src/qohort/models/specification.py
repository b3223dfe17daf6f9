"""How a model is declared to a study."""

import re
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, get_args

from qohort.errors import InputError

ModelKind = Literal["quantum", "classical", "own"]
Line = Literal["solid", "dashed", "dotted", "dashdot"]


@dataclass(frozen=True, eq=False)
class ModelSpec:
    """A model for `qohort.study`, with all that the study needs to know of it.

    Parameters
    ----------
    name : in tables, and of its file. Letters, digits, spaces and dashes.
    estimator : any unfitted scikit-learn estimator.
    kind : "quantum" or "classical" puts it on that side of the verdict's comparison. "own" is on neither.
    title : a few words for the report. None is the name.
    twin : of a quantum model, the same estimator without entanglement. The report compares the two.
    colour : in pictures, such as "#0072b2". None takes a spare one.
    line : of its curves: "solid", "dashed", "dotted" or "dashdot".
    save : False keeps the fitted model out of the study's folder.
    """

    name: str
    estimator: Any
    kind: ModelKind = "own"
    _: KW_ONLY
    title: str | None = None
    twin: Any = None
    colour: str | None = None
    line: Line = "dashdot"
    save: bool = True

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch(r"\w[\w .+-]{0,59}", self.name)):
            raise InputError(f"{self.name!r} cannot name a model. Use letters, digits, spaces and dashes.")
        for name, allowed in (("kind", get_args(ModelKind)), ("line", get_args(Line))):
            if (value := getattr(self, name)) not in allowed:
                raise InputError(f"The {name} of {self.name} must be one of {allowed}, not {value!r}.")
        if self.twin is not None and self.kind != "quantum":
            raise InputError(f"Only a quantum model has a twin. Give {self.name} kind='quantum', or no twin.")
        if self.colour is not None and not re.fullmatch(r"#[0-9a-fA-F]{6}", str(self.colour)):
            raise InputError(f"The colour of {self.name} must be like '#0072b2', not {self.colour!r}.")
