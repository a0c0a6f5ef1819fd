"""The rows on which members that are averaged have nothing to give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._types import Floats
from ensprune._words import counted
from ensprune.datasets.readers.members.joining import Joined


def incomplete_rows(values: Mapping[Any, Any], reading: Joined) -> NDArray[np.bool_]:
    """The labelled rows on which a member made no prediction. New rows may have no gap."""
    sheet, y = reading.sheet, reading.y
    labelled = np.ones(len(sheet.lines), bool) if y is None else y.notna().to_numpy()
    lost = np.zeros_like(labelled)
    if y is not None and reading.options.regression:
        lost = _never_predicted([*values.values()], (y != 0).to_numpy()) & labelled
    for label in reading.classes if y is not None and len(reading.classes) == 2 else ():
        columns = [column for key, column in values.items() if key[1] == label]
        lost |= _never_predicted(columns, (y == label).to_numpy()) & labelled
    most = 0 if y is None else max(labelled.sum() / 2, lost.sum())
    for key, column in values.items():
        lost |= (gaps := pd.isna(column)) & labelled
        if np.count_nonzero(lost) > most:
            member = key[0] if isinstance(key, tuple) else key
            raise ValueError(
                f"The member {member!r} of {sheet.name} has {counted(int(gaps.sum()), 'gap')}, the "
                f"first {sheet.place(gaps.argmax())}, which leaves too few rows with every "
                "member's prediction. Fill the gaps or leave it out."
            )
    if lost.any():
        n_rows, first = counted(int(lost.sum()), "row"), sheet.place(lost.argmax())
        reading.warnings.append(f"Left out for lack of a prediction: {n_rows}, the first {first}.")
    return lost


def _never_predicted(columns: list[Floats], wrong: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The rows that no fold predicted: every column is exactly 0, though that is often `wrong`."""
    zero = np.ones(len(wrong), bool)
    for column in columns:
        zero &= column == 0
    fewest = max(5, len(zero) / 50)
    if zero.sum() < fewest or not any((column % 1 > 0).any() for column in columns):
        return zero & False
    for rows in (np.logical_and.accumulate(zero), np.logical_and.accumulate(zero[::-1])[::-1]):
        if rows.sum() >= fewest and wrong[rows].mean() > wrong.mean() / 4:
            return rows
    return zero & (wrong[zero].mean() > 0.7 * wrong.mean())
