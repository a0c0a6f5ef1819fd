"""What a panel's files hold besides classes: open answers, and marks of right and wrong."""

import numpy as np
import pandas as pd

from ensprune._words import counted
from ensprune.datasets.dataset import Holds
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.values import LABEL_GAPS, NUMBER_GAPS

_MARKS = dict.fromkeys(["1", "right", "correct", "pass", "✓"], True)
_MARKS |= dict.fromkeys(["0", "wrong", "incorrect", "fail", "✗"], False)
_MOST_OPTIONS = 10  # so few different truths are classes, however few the rows
_LEAST_RIGHT = 0.1  # the share of rows that the best member matches; a regression matches none


def keep_marks(reading: Joined) -> bool:
    """If the members' columns hold only marks of right and wrong, leave out all the others."""
    said = [cells for cells in reading.cells if cells.owner and names.MARK.fullmatch(cells.title)]
    free = [c for c in said if reading.chosen.get(c.name) != "ignore"] or reading.columns
    keys = {cells: set(cells.label_keys(20)) - NUMBER_GAPS for cells in free}
    marks = {cells for cells in free if keys[cells] and keys[cells] <= _MARKS.keys()}
    others = set(free) - marks
    if len(marks) < max(2, len(others)):
        return False
    if any(c.is_score() or 0 < len(keys[c] & _MARKS.keys()) < len(c.texts) < 20 for c in others):
        return False
    for cells in set(reading.columns) - marks:
        reading.record(cells, "ignore", "it holds no marks")
    for cells in marks:  # a column named "correct" was taken to be about the rows
        reading.found.pop(cells.name, None)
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
    keys = _answers(truth)
    labelled = ~pd.Series(truth.spread_keys()).isin(LABEL_GAPS).to_numpy()
    sizes = pd.Series(keys[labelled]).value_counts()
    plain = [cells for cells in reading.columns if not (cells.is_score() and cells.span[1] <= 1)]
    right = {cells: np.mean((_answers(cells) == keys)[labelled]) for cells in plain}
    if len(sizes) <= _MOST_OPTIONS or max(right.values(), default=0) < _LEAST_RIGHT:
        return False
    members = {c for c in plain if right[c] > (_LEAST_RIGHT if c.is_id() else 0)} | reading.sure
    given = {key for cells in members for key in _answers(cells)}
    n_strangers = len(given - {*sizes.index, *NUMBER_GAPS, None})
    is_growing = (sizes == 1).sum() > sizes.sum() / 20  # a new row often brings a new truth
    is_open = n_strangers > (0 if is_growing else 10 if len(sizes) > 26 else np.inf)
    if not is_open and len(sizes) <= limits.MAX_CLASSES:
        return False
    titles = {cells.title for cells in members}  # a part's column is a member if another's is
    for cells in reading.columns:
        if cells.title not in titles:
            reading.record(cells, "ignore", "it never matches the truth")
    reading.notes.append("The answers are open, so they are compared within each row.")
    read_truth(reading, "answers")
    return True


def _answers(cells: Cells) -> np.ndarray:
    from ensprune.scoring.panels import answer_key  # loads numba

    return cells.spread(np.array([*map(answer_key, cells.label_keys(len(cells.texts)))], object))


def read_truth(reading: Joined, holds: Holds) -> None:
    if holds == "marks":
        reading.y = pd.Series(True, range(len(reading.sheet.lines)), "category", "right")
        reading.classes, reading.known = [False, True], _MARKS
    elif reading.truth:
        answers, note = (cells := reading[reading.truth]).as_labels(LABEL_GAPS)
        n_gaps = int(answers.isna().sum())
        gaps = f"{counted(n_gaps, 'row')} without a label left out" * bool(n_gaps)
        reading.record(cells, "target", note, gaps)
        reading.y, reading.classes = pd.Series(answers, name=cells.name), [*answers.categories]
