"""The rows on which members that are averaged have nothing to give."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._words import counted
from ensprune.datasets.readers.members.joining import Joined


def incomplete_rows(values: Mapping[Any, Any], reading: Joined) -> NDArray[np.bool_]:
    """The labelled rows on which a member made no prediction. New rows may have no gap."""
    sheet, y = reading.sheet, reading.y
    labelled = np.ones(len(sheet.lines), bool) if y is None else y.notna().to_numpy()
    lost, most = _never_predicted(reading) & labelled, 0 if y is None else labelled.sum() / 2
    most = max(most, lost.sum())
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


def _never_predicted(reading: Joined) -> NDArray[np.bool_]:
    """The rows that no fold predicted: there every member is exactly 0, whatever the truth."""
    zero = np.full(len(reading.sheet.lines), reading.y is not None)
    for cells in reading.columns.values():
        zero &= cells.numbers == 0
    if zero.sum() < max(5, len(zero) / 50) or all(c.is_whole for c in reading.columns.values()):
        return zero & False
    # Members that were sure of 0 would be right, so the truth there would all but never differ.
    y = reading.y if reading.options.regression else pd.Series(reading.y.cat.codes)
    usual = 0 if reading.options.regression else y[zero].mode()[0]
    differs = (y != usual).to_numpy()
    for rows in (np.logical_and.accumulate(zero), np.logical_and.accumulate(zero[::-1])[::-1]):
        if rows.sum() >= max(5, len(zero) / 50) and differs[rows].mean() > differs.mean() / 4:
            return rows
    return zero & (differs[zero].mean() > 0.7 * differs.mean())
