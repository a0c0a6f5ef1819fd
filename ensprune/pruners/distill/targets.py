"""Rows with a target for the members' mean output, and what each pair of members loses there."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ensprune._labels import label_codes
from ensprune._types import Floats, Indices
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions

Result = TypeVar("Result")
Work = Generator[None, None, Result]  # yields after each bounded piece

_CELLS_AT_ONCE = 2**22
_ROWS_AT_ONCE = 2_000  # some members take long over each row
_LEVELS = 256


@dataclass(frozen=True, eq=False)
class Targets:
    """`outputs(rows)` is what the members say there, (members, rows, classes)."""

    outputs: Callable[[Indices], NDArray[Any]]
    n_members: int
    target: Floats
    rows: Indices
    row_weights: Floats | None = None  # with a mean of 1

    @classmethod
    def of_votes(cls, codes: NDArray[Any], target: Floats) -> Targets:
        by_member = np.ascontiguousarray(codes.T)
        one_hot = np.eye(target.shape[1] + 1, target.shape[1], dtype=np.float32)

        def outputs(rows: Indices) -> NDArray[np.float32]:
            return one_hot.take(by_member.take(rows, axis=1), axis=0)

        return cls(outputs, len(by_member), target, np.arange(len(target)))

    @classmethod
    def of_probabilities(cls, table: Table, target: Floats) -> Targets:
        """Members that vote are asked for theirs, a few rows at a time."""

        def outputs(rows: Indices) -> Floats:
            if isinstance(table, Predictions):
                shares = table._all_columns(table._values(slice(None), rows))
                return _rounded(np.ascontiguousarray(shares.swapaxes(1, 2), np.float64))
            source = table.take(rows=rows).source
            assert source is not None
            aligned = np.zeros((table.n_members, len(rows), table.n_classes))
            places = label_codes(source.members.classes, table.classes)
            aligned[:, :, places] = _rounded(source.probabilities())
            return aligned

        return cls(outputs, table.n_members, target, np.arange(len(target)))

    def on(self, rows: Indices) -> Targets:
        return replace(self, rows=rows)

    def weighted(self, row_weights: Floats | None) -> Targets:
        if row_weights is None:
            return self
        return replace(self, row_weights=row_weights / row_weights.mean())

    def pair_losses(self) -> Work[Floats]:
        """The sum over the rows of (output i − target) · (output j − target), for all i and j.

        Its mean over a subset's pairs is the squared distance from their mean to the target.
        """
        products, toward, constant = np.zeros((self.n_members,) * 2), np.zeros(self.n_members), 0.0
        for outputs, target, row_weights in self._pieces():
            target = _rounded(target)
            if self.row_weights is not None:
                roots = np.sqrt(row_weights)[:, None]
                outputs, target = outputs * roots, target * roots
            flat, aim = outputs.reshape(self.n_members, -1), target.ravel()
            products += flat @ flat.T
            toward += flat @ aim.astype(flat.dtype)
            constant += float(aim @ aim)
            yield
        products -= toward
        products -= toward[:, None] - constant
        return products

    def shortfalls(self, order: Indices, weights: Floats) -> Work[Floats]:
        """How far each prefix of `order` falls behind the whole pool, summed over the rows.

        A class earns its share of the target in the first line, and of the pool in the second.
        """
        behind = np.zeros((2, len(order)))
        for outputs, target, row_weights in self._pieces():
            tallies = outputs[order] * weights[order, None, None]
            winners = np.cumsum(tallies, axis=0, out=tallies).argmax(axis=2)
            answered = np.take_along_axis(tallies, winners[..., None], axis=2)[..., 0] > 0
            for line, worth in zip(behind, (target, tallies[-1] / weights.sum()), strict=True):
                worth = _rounded(worth) * row_weights[:, None]
                earned = (worth[np.arange(len(worth)), winners] * answered).sum(axis=1)
                line += earned[-1] - earned
            yield
        return behind

    def _pieces(self) -> Iterator[tuple[NDArray[Any], Floats, Floats]]:
        step = np.clip(_CELLS_AT_ONCE // (self.n_members * self.target.shape[1]), 1, _ROWS_AT_ONCE)
        for start in range(0, len(self.rows), step):
            rows = self.rows[start : start + step]
            row_weights = np.ones(len(rows)) if self.row_weights is None else self.row_weights[rows]
            yield self.outputs(rows), self.target[rows], row_weights


def _rounded(shares: NDArray[Any]) -> NDArray[Any]:
    """To 256ths. Their products then add up exactly, in whatever order threads take them."""
    return np.rint(shares * _LEVELS) / _LEVELS
