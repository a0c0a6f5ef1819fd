"""How a file spells its values, kept with the rows so that a model can read that file again."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

_KEY = "ensprune.spellings"


class Spellings(NamedTuple):
    """Of one column.

    Attributes:
        gaps: The texts that stand for a missing value.
        labels: By the name of each category, the texts that stand for it.
        groups_by_points: Whether its numbers are written like 1.234 for 1234.
    """

    gaps: list[str]
    labels: dict[str, list[str]]
    groups_by_points: bool = False


def attach_spellings(X: pd.DataFrame, spellings: Mapping[str, Spellings]) -> None:
    """Put them in the frame's `attrs`, which pandas hands on to any rows that are taken from it."""
    if telling := {name: own for name, own in spellings.items() if any(own)}:
        X.attrs[_KEY] = json.dumps(telling)  # as text, since pandas copies them at every step


def spellings_of(X: Any) -> dict[str, Spellings]:
    """Those of a table that a reader made; none for any other."""
    stored = X.attrs.get(_KEY, "{}") if isinstance(X, pd.DataFrame) else "{}"
    return {name: Spellings(*own) for name, own in json.loads(stored).items()}
