"""Which class each column of a member's probabilities stands for, where the columns have names."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from ensprune.scoring.outputs import as_pandas


def headers_of(values: Any) -> list[list[Any] | None]:
    """The names of each member's columns, for a dictionary of members. Plain positions are None."""
    frames = map(as_pandas, values.values()) if isinstance(values, Mapping) else [None]
    return [
        frame.columns.tolist()
        if isinstance(frame, pd.DataFrame) and not isinstance(frame.columns, pd.RangeIndex)
        else None
        for frame in frames
    ]


def columns_of(labels: Sequence[Any], header: Sequence[Any]) -> list[int] | None:
    """The column of each class, if all are named alike: `yes` and `no`, or `p_yes` and `p_no`."""
    if set(header) == set(labels):
        return [header.index(label) for label in labels]
    names, words = [_spelt(name) for name in header], [_spelt(label) for label in labels]
    for word in words:
        for before, _, after in (names[0].partition(word), names[0].rpartition(word)):
            wanted = [before + each + after for each in words]
            if sorted(wanted) == sorted(set(names)):
                return [names.index(name) for name in wanted]
    return None


def class_order(
    member: str, header: list[Any] | None, first: list[Any] | None, labels: Sequence[Any]
) -> list[int] | slice:
    """Where a member has each class: by name, or else as in the `first` member that has names."""
    if header is None or first is None:
        return slice(None)
    if order := columns_of(labels, header):
        return order
    if set(map(_spelt, header)) & set(map(_spelt, labels)):
        raise ValueError(
            f"Member {member!r} has the columns {header}, which name only some of the classes "
            f"{list(labels)}. Name each column for its class, or give an array in that order."
        )
    return columns_of(first, header) or slice(None)


def check_lone(member: str, header: list[Any] | None, other: Any) -> None:
    """A member's only column is that of the positive class, so it must not name the `other`."""
    if header and _spelt(header[0]) == _spelt(other):
        raise ValueError(
            f"The one column of member {member!r} is named for the class {other!r}, which is not "
            "the positive class. Give the positive class's column, or change `pos_label`."
        )


def _spelt(label: Any) -> str:
    return str(label).lower().removesuffix(".0") or " "
