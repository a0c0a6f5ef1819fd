"""Columns of predicted labels. A gap, or an answer that is no class, is an abstention."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._words import counted
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.members.shapes import is_score
from ensprune.datasets.readers.values import LABEL_GAPS, NUMBER_GAPS, label_key, quote

RENAME = 'say which is which, as in `class_names={{"{}": "{}"}}`'


def coded(cells: Cells, reading: Joined) -> tuple[NDArray[np.integer], list[Any], str]:
    """As `Cells.like_labels`, under the members' names for the classes if those fit better."""
    classes, renamed = reading.classes, reading.other_names
    gaps = LABEL_GAPS if isinstance(next(iter(classes), ""), str) else NUMBER_GAPS
    ways = [[renamed.get(label, label) for label in classes]] * bool(renamed) + [classes]
    found = [cells.like_labels(way, gaps) for way in ways]
    return min(found, key=lambda way: np.count_nonzero(way[0] >= len(classes)))


def why_no_vote(cells: Cells, reading: Joined) -> str:
    """The evidence that a column is no member, if any. One that recodes the classes is refused."""
    classes, n_classes = reading.classes, len(reading.classes)
    keys = reading.known.keys()
    if not (used := set(cells.label_keys()) - (NUMBER_GAPS - keys)):
        return "it is empty"
    if used <= set(map(label_key, classes)):
        return ""
    if is_score(cells, keys):
        raise reading.unexplained(
            cells.name,
            f"Column {cells.name!r} holds probabilities or scores, such as "
            f"{quote(sorted(used - keys), 2)}, and a vote needs labels. Give every member's "
            "predicted class, or every member's probabilities.",
        )
    if not used & keys and len(used) > n_classes + 1:
        return f"none of its values ({quote(sorted(used), 3)}) is a label of the truth"
    codes, found, _ = coded(cells, reading)
    truth = reading.y.cat.codes.to_numpy()
    codes, truth = (side[(codes >= 0) & (truth >= 0)].astype(np.intp) for side in (codes, truth))
    answers, sizes = codes < n_classes, np.bincount(truth, minlength=n_classes).clip(1)
    if len(used) <= n_classes + 1 and np.sum(~answers) > len(codes) / 10:
        # Each class's recall, were every answer read as the class that it goes with most.
        table = np.zeros((len(found), n_classes))
        np.add.at(table, (codes, truth), 1 / sizes[truth])
        gain = (table.max(axis=1).sum() - max(np.trace(table), 1)) / n_classes
        in_numbers = cells.is_whole and answers.any() and len(used) > 1
        lacks_class = len(np.unique(codes[answers])) < n_classes
        if lacks_class and (in_numbers or gain > np.sqrt(np.mean(1 / sizes) / 2)):
            rename = RENAME.format(classes[table[-1].argmax()], found[-1])
            raise reading.unexplained(
                cells.name,
                f"Column {cells.name!r} predicts {quote(sorted(used))}, but the true labels are "
                f"{quote(map(str, classes))}. Write both the same way, or {rename}.",
            )
    if not answers.any():
        return f"none of its values ({quote(sorted(used), 3)}) is a label of the truth"
    hits, chance = np.sum(codes == truth), (sizes / len(truth))[codes[answers]].sum()
    if answers.mean() < 0.5 and len(used) > 2 * n_classes and hits < chance + 3 * chance**0.5:
        return "most of its values are not labels of the truth"
    return ""


def votes(cells: Cells, reading: Joined) -> pd.Categorical:
    codes, found, note = coded(cells, reading)
    if strangers := found[len(reading.classes) :]:
        is_stranger = codes >= len(reading.classes)
        n_rows, codes = counted(int(is_stranger.sum()), "row"), np.where(is_stranger, -1, codes)
        note = f"{note}; " * bool(note) + f"on {n_rows} it abstains with {quote(strangers, 3)}"
    reading.record(cells, "member", note)
    return pd.Categorical.from_codes(codes, reading.classes, validate=False)
