"""Faster ways to put subsets in order, for the losses whose form allows one.

Each scores a batch of changes to a subset, as `Objective.merits_around` does.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.kernels import blends, log_loss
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
        for rows in gen_batches(table.n_rows, max(500, _CELLS_AT_ONCE // per_row)):
            part = target.take(np.arange(rows.start, rows.stop))
            residuals = formulas.residuals(part, table._values(slice(None), rows))
            if part.sample_weight is not None:
                residuals *= np.sqrt(part.sample_weight)
            flat = residuals.reshape(table.n_members, -1)
            with one_thread():
                self._products += flat @ flat.T

    def __call__(self, base: Floats, members: NDArray[np.intp], weights: Floats) -> Floats:
        kept = np.flatnonzero(base)
        with_base = (self._products[kept] * base[kept, np.newaxis]).sum(axis=0)
        sums = (with_base * base).sum() + 2 * (with_base[members] * weights).sum(axis=1)
        sums += blends.pair_sums(self._products, members, weights)
        return -np.maximum(sums, 0) / np.square(base.sum() + weights.sum(axis=1))


def find_shortcut(table: Predictions, metric: Metric) -> TrueClass | Gram | None:
    if metric.formula is formulas.log_loss and table.sample_weight is None:
        return TrueClass(table)
    if metric.formula in _SQUARED and table.n_members <= _MAX_GRAM_MEMBERS:
        return Gram(table)
    return None
