"""Whether files hold members' predictions, or a table to learn from."""

from collections.abc import Sequence

import numpy as np

from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names, shapes
from ensprune.datasets.readers.sheet import Sheet
from ensprune.datasets.readers.values import LABEL_GAPS, label_key

_SAMPLE = 1_000
_MOST_COLUMNS = 60


def holds_predictions(sheets: Sequence[Sheet]) -> bool:
    """True for several files, a log of named members, or columns that mostly predict the truth."""
    sheet, *others = sheets
    if others or sheet.name.endswith(".npy"):
        return True
    said = list(filter(names.PREDICTION.fullmatch, sheet.names))
    if (found := shapes.long_form(sheet, sheet.names)) and found[1]:
        return bool(said or names.MEMBER.fullmatch(found[0].name))
    rows = np.random.default_rng(0).permutation(len(sheet.lines))[:_SAMPLE]
    few = sheet.take(rows)
    free = [n for n in few.names if not names.is_bookkeeping(n) and n not in few.indexes]
    if len(free) < 3:  # one member's file, if its column says so
        return bool(said)
    truth = Cells(few, (names.named_truth(free) or free)[-1])
    columns = [Cells(few, name) for name in free if name != truth.name]
    classes = set(truth.label_keys()) - LABEL_GAPS
    for _, _, family in shapes.distributions(columns, classes):
        if any(map(Cells.is_score, family.values())) and classes <= set(map(label_key, family)):
            return True
    seen = columns[:_MOST_COLUMNS]
    if not names.named_truth(free) and all(c.is_whole and c.span == (0, 1) for c in [truth, *seen]):
        return _are_marks([truth, *seen])
    n_members = sum(cells.name in said or _predicts(cells, truth, classes) for cells in seen)
    return bool(n_members >= max(2, 0.6 * len(seen)))


def _are_marks(columns: list[Cells]) -> bool:
    """Members share their hard rows, so nearly every pair of their marks goes together."""
    together = np.corrcoef(np.nan_to_num([cells.numbers for cells in columns]))
    return bool(np.mean(np.asarray(together)[np.triu_indices(len(columns), 1)] > 0) > 0.9)


def _predicts(cells: Cells, truth: Cells, classes: set[str]) -> bool:
    """Whether a column, just as it stands, is nearer to the truth than a guess is."""
    keys = truth.spread_keys()
    if not cells.is_score(classes):
        own = cells.spread_keys()
        chance = np.mean(own == np.roll(keys, 1))  # which is high if a class is rare
        return bool(np.mean(own == keys) > chance + min(0.1, 0.2 * (1 - chance)))
    targets = [keys == label for label in classes] if len(classes) == 2 else [truth.numbers]
    errors = [
        np.nansum((cells.numbers - y) ** 2) - np.nansum((np.mean(y) - y) ** 2) for y in targets
    ]
    return min(errors) < 0
