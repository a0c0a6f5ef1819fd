"""What a panel's files hold besides classes: open answers, marks of right and wrong, and costs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ensprune._words import counted
from ensprune.datasets.dataset import Holds
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.values import LABEL_GAPS, NUMBER_GAPS, label_key

_RIGHT = {"1", "right", "correct", "pass", "✓"}
_MARKS = _RIGHT | {"0", "wrong", "incorrect", "fail", "✗"}
_MOST_OPTIONS = 10  # so few different truths are classes, however few the rows
_LEAST_RIGHT = 0.1  # the share of rows that the best member matches; a regression matches none


def keep_marks(reading: Joined) -> bool:
    """If the members' columns hold only marks of right and wrong, leave out all the others."""
    said = [n for n, (o, title) in reading.origins.items() if o and names.MARK.fullmatch(title)]
    reading.columns |= {name: reading[name] for name in said if name not in reading.chosen}
    free = [name for name in reading.columns if name in said or not said]
    keys = {name: set(reading.columns[name].label_keys(20)) - NUMBER_GAPS for name in free}
    marks = [name for name in free if keys[name] and keys[name] <= _MARKS]
    others = [reading.columns[name] for name in free if name not in marks]
    if len(marks) < max(2, len(others)) or reading.options.regression:
        return False
    if any(
        cells.has_fractions or 0 < len(keys[cells.name] & _MARKS) < len(cells.texts) < 20
        for cells in others
    ):
        return False
    for name in set(reading.columns) - set(marks):
        reading.leave_out(name, "it holds no marks")
    reading.notes.append("No column is the truth, so the cells are read as marks: 1 is right.")
    read_truth(reading, "marks")
    return True


def keep_open_answers(reading: Joined) -> bool:
    """If the truth is no closed set of classes, leave out the columns that never match it.

    Were such answers read as classes, every wrong one that is true of no row would count as an
    abstention, and the truth would help the vote.
    """
    truth = reading[str(reading.truth)]
    if len(truth.texts) <= _MOST_OPTIONS or not reading.columns:
        return False
    keys = truth.spread_keys()
    sizes = pd.Series(keys).value_counts().drop([*LABEL_GAPS], errors="ignore")
    plain = {n: c for n, c in reading.columns.items() if not (c.has_fractions and c.span[1] <= 1)}
    labelled = ~pd.Series(keys).isin(LABEL_GAPS).to_numpy()
    right = {
        name: np.mean((cells.spread_keys() == keys)[labelled]) for name, cells in plain.items()
    }
    if len(sizes) <= _MOST_OPTIONS or max(right.values(), default=0) < _LEAST_RIGHT:
        return False
    members = {n for n in right if right[n] and not plain[n].is_id()} | reading.sure
    members |= {n for n in right if right[n] > _LEAST_RIGHT}
    given = {key for name in members & plain.keys() for key in plain[name].label_keys()}
    n_strangers = len(given - set(sizes.index) - NUMBER_GAPS)
    is_growing = (sizes == 1).sum() > sizes.sum() / 20  # a new row often brings a new truth
    is_open = n_strangers > (0 if is_growing else 10 if len(sizes) > 26 else np.inf)
    if not is_open and len(sizes) <= limits.MAX_CLASSES:
        return False
    titles = {reading.origins[n][1] for n in members & plain.keys() if reading.origins[n][0]}
    for name in set(reading.columns) - members:
        if reading.origins[name][1] not in titles:
            reading.leave_out(name, "it never matches the truth")
    reading.notes.append("The answers are open, so they are compared within each row.")
    read_truth(reading, "answers")
    return True


def read_truth(reading: Joined, holds: Holds) -> None:
    if holds == "marks":
        reading.y = pd.Series(
            np.ones(len(reading.sheet.lines), bool), name="right", dtype="category"
        )
    elif reading.truth:
        answers, note = (cells := reading[reading.truth]).as_labels(LABEL_GAPS)
        n_gaps = int(answers.isna().sum())
        gaps = f"{counted(n_gaps, 'row')} without a label left out" * bool(n_gaps)
        reading.record(cells, "target", note, gaps)
        reading.y, reading.classes = pd.Series(answers, name=cells.name), [*answers.categories]


def table(members: Mapping[str, Cells], reading: Joined, holds: Holds) -> dict[str, Any]:
    """Each member's marks, or its answers in one spelling for all."""
    codes, answers = {}, [False, True] if holds == "marks" else reading.classes
    for name, cells in members.items():
        reading.record(cells, "member")
        if holds == "marks":
            keys = map(label_key, cells.texts.to_pylist())
            codes[name] = cells.spread([key in _RIGHT if key in _MARKS else -1 for key in keys]) + 0
        else:
            codes[name], answers, _ = cells.like_labels(answers, LABEL_GAPS | {"n/a", "null"})
    dtype = pd.CategoricalDtype(answers)
    return {name: pd.Categorical.from_codes(own, dtype=dtype) for name, own in codes.items()}


def tell_abstentions(values: Mapping[str, pd.Categorical], reading: Joined) -> None:
    if n_gaps := sum(int(np.count_nonzero(column.codes < 0)) for column in values.values()):
        share = n_gaps / len(values) / len(reading.sheet.lines)
        reading.notes.append(
            f"The members abstain in {counted(n_gaps, 'cell')} ({share:.1%}). An abstention casts "
            "no vote, and counts as wrong for that member."
        )


def costs(members: Mapping[str, Cells], reading: Joined) -> pd.Series | None:
    """The mean of each member's column of costs, if its part has one."""
    bills = {o: n for n, (o, title) in reading.origins.items() if o and names.COST.fullmatch(title)}
    bills = {owner: name for owner, name in bills.items() if name not in reading.chosen}
    found = {}
    for member, cells in members.items() if bills else ():
        name = bills.get(reading.origins[cells.name][0])
        if name is None or not 0 <= (bill := reading[name]).span[0] <= bill.span[1] < np.inf:
            title = reading.origins[next(iter(bills.values()))][1]
            raise ValueError(
                f"Column {title!r} of {reading.sheet.name} needs costs of 0 or more for "
                f'{member!r}. Give them, or leave it out with `kinds={{"{title}": "ignore"}}`.'
            )
        found[member] = np.nanmean(bill.numbers)
        reading.record(bill, "ignore", "its mean is the member's cost")
    return pd.Series(found, name="cost") if found else None
