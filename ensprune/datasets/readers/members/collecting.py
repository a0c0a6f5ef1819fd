"""From the members' columns to a dataset: their values, their gaps and their costs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._types import Floats
from ensprune._words import counted
from ensprune.datasets.dataset import Dataset, Holds
from ensprune.datasets.readers.members import labels, names, probabilities
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.members.probabilities import Member
from ensprune.datasets.readers.values import CATEGORY_GAPS


def collect(reading: Joined, members: Mapping[str, Member], holds: Holds) -> Dataset:
    values: dict[Any, Any] = {}
    for name, member in members.items():
        cells = member.cells
        if holds == "probabilities":
            values |= probabilities.table(name, member, reading)
        elif holds == "numbers":
            numbers, note = cells.as_numbers()
            values[name] = numbers.astype(np.float64, copy=False)
            reading.record(cells, "member", note)
        elif holds == "answers":  # each new answer is one more class
            values[name], reading.classes, _ = cells.like_labels(reading.classes, CATEGORY_GAPS)
            reading.record(cells, "member")
        else:
            values[name] = labels.votes(cells, reading)
    costs, rows = _costs(members, reading), np.ones(len(reading.sheet.lines), bool)
    if holds in ("probabilities", "numbers"):
        rows = ~_incomplete_rows(values, reading)
    else:
        if n_gaps := sum(int(np.count_nonzero(codes < 0)) for codes in values.values()):
            reading.notes.append(
                f"The members abstain in {counted(n_gaps, 'cell')} "
                f"({n_gaps / len(values) / len(rows):.1%}). An abstention casts no vote, and "
                "counts as wrong for that member."
            )
        dtype = pd.CategoricalDtype(reading.classes)
        values = {n: pd.Categorical.from_codes(codes, dtype=dtype) for n, codes in values.items()}
    if not (kept := reading.keep_labelled(rows)).all():
        values = {member: column[kept] for member, column in values.items()}
    data = reading.dataset(values, holds, reading.positive)
    return replace(data, costs=costs, options=data.options | reading.settled)


def _costs(members: Mapping[str, Member], reading: Joined) -> pd.Series | None:
    """The mean of each member's column of costs, if its part has one."""
    free = (cells for cells in reading.cells if cells.owner and cells.name not in reading.chosen)
    bills, found = {c.owner: c for c in free if names.COST.fullmatch(c.title)}, {}
    for name, member in members.items() if bills else ():
        bill = bills.get(member.cells.owner)
        if bill is None or not 0 <= bill.span[0] <= bill.span[1] < np.inf:
            title = next(iter(bills.values())).title
            raise ValueError(
                f"Column {title!r} of {reading.sheet.name} needs costs of 0 or more for "
                f'{name!r}. Give them, or leave it out with `kinds={{"{title}": "ignore"}}`.'
            )
        found[name] = np.nanmean(bill.numbers)
        reading.record(bill, "ignore", "its mean is the member's cost")
    return pd.Series(found, name="cost") if found else None


def _incomplete_rows(values: Mapping[Any, Any], reading: Joined) -> NDArray[np.bool_]:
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
