"""Faster ways to put subsets in order, for the metrics whose form allows one.

Each scores a batch of changes to a subset, as `Blending.merits_around` does. It gives NaN for one
that it cannot score quickly.
"""

import numpy as np
from numpy.typing import NDArray

from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.kernels import auc, blends, log_loss
from ensprune.scoring import formulas
from ensprune.scoring.metrics import Metric
from ensprune.scoring.packing import LARGE_TABLE
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.target import lone_class

_MAX_GRAM_MEMBERS = 2000
_CELLS_AT_ONCE = 2**17
_SQUARED = (formulas.squared_error, formulas.rmse, formulas.r2)


class TrueClass:
    """Log loss reads only the probability of the true class, so the other classes drop out."""

    def __init__(self, table: Predictions) -> None:
        values, target = table._by_member, table.target
        is_lone = table._n_columns < table.n_classes
        flipped = (target.y != lone_class(target.positive)).astype(np.float64)
        if is_lone and 2 * values.size > LARGE_TABLE:
            self._given, self._flipped = values[:, 0], flipped
            return
        # Single precision halves what each round must fetch from memory.
        self._given = np.empty((table.n_members, table.n_rows), dtype=np.float32)
        self._flipped = np.zeros(table.n_rows)
        if is_lone:
            np.subtract(values[:, 0], flipped, out=self._given)
            np.abs(self._given, out=self._given)
            return
        cells = target.y * table.n_rows + np.arange(table.n_rows)
        for member, given in enumerate(self._given):
            given[:] = table._values(member).take(cells)

    def __call__(self, base: Floats, members: NDArray[np.intp], weights: Floats) -> Floats:
        return log_loss.log_likelihoods(self._given, self._flipped, base, members, weights)

    def contenders(self, base: Floats, among: Indices, weights: Floats) -> Indices:
        return log_loss.contenders(self._given, self._flipped, base, among, weights)


class Gram:
    """A mean's squared error is a sum over its pairs of members, so the rows drop out."""

    def __init__(self, table: Predictions) -> None:
        per_row, target = table.n_members * table._n_columns, table.target
        self._products = np.zeros((table.n_members, table.n_members))
        step = max(500, _CELLS_AT_ONCE // per_row)
        with one_thread():
            for start in range(0, table.n_rows, step):
                rows = slice(start, start + step)
                part = target.take(rows)
                residuals = formulas.residuals(part, table._values(slice(None), rows))
                if part.sample_weight is not None:
                    residuals *= np.sqrt(part.sample_weight)
                flat = residuals.reshape(table.n_members, -1)
                self._products += flat @ flat.T

    def __call__(self, base: Floats, members: NDArray[np.intp], weights: Floats) -> Floats:
        return -blends.pair_means(self._products, base, members, weights)


class PairsWon:
    """The ROC AUC of two classes counts pairs of rows, which takes no full sort."""

    def __init__(self, table: Predictions) -> None:
        ((lone, sides),) = table.target.sides.items()
        self._is_lone_rare = len(sides[0]) <= len(sides[1])
        rare, common = sides if self._is_lone_rare else sides[::-1]
        self._n_rare, self._sizes = len(rare), [len(side) for side in sides]
        rows = np.concatenate([rare, common])
        self._values = np.array([table._column(m, lone)[rows] for m in range(table.n_members)])

    def __call__(self, base: Floats, members: NDArray[np.intp], weights: Floats) -> Floats:
        won = auc.pairs_won(self._values, self._n_rare, base, members, weights)
        n_own, n_others = self._sizes
        return 1 - (won if self._is_lone_rare else n_own * n_others - won) / n_own / n_others


Shortcut = TrueClass | Gram | PairsWon


def find_shortcut(table: Predictions, metric: Metric) -> Shortcut | None:
    if metric.formula is formulas.log_loss and table.sample_weight is None:
        return TrueClass(table)
    if metric.formula in _SQUARED and table.n_members <= _MAX_GRAM_MEMBERS:
        return Gram(table)
    is_binary = table.n_classes == 2 and table.target.class_weights.all()
    is_copied = table.sample_weight is None and table.n_members * table.n_rows <= LARGE_TABLE
    if metric.formula is formulas.roc_auc and is_binary and is_copied:
        return PairsWon(table)
    return None
