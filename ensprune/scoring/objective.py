"""A table and a metric: subsets in, scores out. The table says how its members combine."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._types import Floats, Indices
from ensprune.ensembles.shares import smoothed
from ensprune.kernels.blends import comparable
from ensprune.scoring import formulas
from ensprune.scoring.metrics import METRICS, Metric, MetricLike
from ensprune.scoring.outputs import as_masks
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.shortcuts import Gram, Shortcut, TrueClass, find_shortcut
from ensprune.scoring.target import Target, with_abstentions_spread
from ensprune.scoring.votes import Votes

Table = Votes | Predictions

_CELLS_AT_ONCE = 2**17  # of blends: they stay in the processor's cache
_WORK_PER_STEP, _LEAST_WORK = 2**24, 256


@dataclass(frozen=True, eq=False, repr=False)
class Objective(ABC):
    """What a search maximises. Make one with `Objective.of`.

    A *score* is in the metric's own units, and is what gets reported. A *merit* only puts subsets
    in the same order, higher for better, by whatever way is fastest.

    Attributes:
        outputs: What the members predicted.
        metric: What judges a blend of them.
        counts_rows: Whether it is the papers' objective, whose merit is the number of rows right.
    """

    counts_rows: ClassVar[bool] = False

    outputs: Table
    metric: Metric

    @staticmethod
    def of(outputs: Table, metric: MetricLike | None = None) -> Objective:
        """With no `metric`, it is accuracy for classes and RMSE for numbers."""
        check_outputs(outputs)
        judge = outputs._metric(metric)
        is_count = judge.formula is formulas.accuracy and outputs._is_plain_vote
        return (Counting if is_count else Blending)(outputs, judge)

    @property
    def target(self) -> Target:
        return self.outputs.target

    @property
    def n_members(self) -> int:
        return self.outputs.n_members

    @property
    def work(self) -> int:
        """About how many numbers it takes to find one subset's merit."""
        return max(_LEAST_WORK, self.outputs.n_rows * max(1, self.outputs.n_classes))

    @property
    def subsets_per_step(self) -> int:
        """How many merits make a bounded piece of work."""
        return max(1, _WORK_PER_STEP // self.work)

    def take(self, members: ArrayLike) -> Objective:
        """The same objective on some of the members, with merits on the same scale."""
        return type(self)(self.outputs.take(members=members), self.metric)

    def blend(self, members: ArrayLike | None = None, weights: ArrayLike | None = None) -> Floats:
        """A subset's mean or vote shares, (rows, classes), or its numbers, (rows,)."""
        return self.outputs.blend(members, weights)

    def score(self, members: ArrayLike | None = None, weights: ArrayLike | None = None) -> float:
        return self.score_and_accuracy(members, weights)[0]

    @abstractmethod
    def score_and_accuracy(
        self, members: ArrayLike | None, weights: ArrayLike | None
    ) -> tuple[float, float]:
        """The accuracy is that of the same blend, and NaN for numbers."""

    @abstractmethod
    def score_masks(self, masks: ArrayLike) -> Floats:
        """The score of each subset, (n_subsets, n_members) booleans. An empty one has NaN."""

    @abstractmethod
    def member_scores(self) -> Floats:
        """The score of each member alone."""

    @abstractmethod
    def merits(self, masks: NDArray[np.bool_]) -> NDArray[Any]:
        """The merit of each subset, none of which is empty."""

    @property
    @abstractmethod
    def member_merits(self) -> NDArray[Any]:
        """The merit of each member alone."""

    @abstractmethod
    def fitness(self, masks: NDArray[np.bool_]) -> Floats:
        """Merits from 0 to 1, as a swarm expects."""

    @cached_property
    def ranking(self) -> Indices:
        """The members, best alone first. Ties: lower index."""
        return np.argsort(-self.member_merits, kind="stable")


class Counting(Objective):
    """The accuracy of a plain plurality vote, which the counting kernels find."""

    counts_rows = True

    @property
    def votes(self) -> Votes:
        return self.outputs.votes

    def score_and_accuracy(
        self, members: ArrayLike | None, weights: ArrayLike | None
    ) -> tuple[float, float]:
        return (self.votes.accuracy(members, weights),) * 2

    def score_masks(self, masks: ArrayLike) -> Floats:
        masks = as_masks(masks, self.n_members)
        return np.where(masks.any(axis=1), self.fitness(masks), np.nan)

    def member_scores(self) -> Floats:
        return self.votes.member_accuracies

    def merits(self, masks: NDArray[np.bool_]) -> NDArray[np.int64]:
        return self.votes.count_masks(masks)

    @property
    def member_merits(self) -> NDArray[np.int64]:
        return self.votes.member_hits

    def fitness(self, masks: NDArray[np.bool_]) -> Floats:
        return self.merits(masks) / self.outputs.n_rows


class Blending(Objective):
    """Any metric of the members' weighted mean, or of their shares of the vote."""

    @property
    def work(self) -> int:
        if isinstance(self._shortcut, Gram):
            return _LEAST_WORK
        if isinstance(self._shortcut, TrueClass):
            return max(_LEAST_WORK, self.outputs.n_rows)
        return super().work

    def score_and_accuracy(
        self, members: ArrayLike | None, weights: ArrayLike | None
    ) -> tuple[float, float]:
        blend = self.blend(members, weights)
        score = self.metric.score(self.target, blend)
        is_numbers = self.outputs.classes is None
        return score, np.nan if is_numbers else METRICS["accuracy"].score(self.target, blend)

    def score_masks(self, masks: ArrayLike) -> Floats:
        return self._scores_around(*self._as_changes(as_masks(masks, self.n_members)))

    def member_scores(self) -> Floats:
        nobody, each = np.zeros(self.n_members), np.arange(self.n_members)[:, np.newaxis]
        return self._scores_around(nobody, each, self.outputs._own_weights[each])

    def merits(self, masks: NDArray[np.bool_]) -> Floats:
        return self._merits(*self._as_changes(masks))

    @cached_property
    def member_merits(self) -> Floats:
        return self.merits_around(np.zeros(self.n_members), np.arange(self.n_members)[:, None], 1)

    def fitness(self, masks: NDArray[np.bool_]) -> Floats:
        """The whole pool is at 1/2."""
        ahead = (self.merits(masks) - self._whole_merit) / (abs(self._whole_merit) or 1)
        return 0.5 + np.arctan(ahead) / np.pi

    def merits_around(self, counts: Floats, members: Indices, change: ArrayLike) -> Floats:
        """The merits of many changes to one subset.

        Args:
            counts: How often each member of the pool is in the subset.
            members: (changes, k): the members that each change touches.
            change: What it adds to their counts; one number, or an array like `members`.

        Returns:
            A merit for each change: minus infinity if it leaves nobody.
        """
        own = self.outputs._own_weights
        weights = own[members] * np.asarray(change)
        return self._merits(counts * own, np.ascontiguousarray(members), weights)

    def contenders(self, counts: Floats, among: Indices) -> Indices:
        """`among`, less some members that cannot be the best one to add to `counts`."""
        own = self.outputs._own_weights
        if isinstance(self._shortcut, TrueClass) and counts @ own:
            return self._shortcut.contenders(counts * own, among, own[among])
        return among

    @cached_property
    def _whole_merit(self) -> float:
        whole = float(self.merits(np.ones((1, self.n_members), dtype=np.bool_))[0])
        return whole if np.isfinite(whole) else 0.0

    @cached_property
    def _shortcut(self) -> Shortcut | None:
        return None if isinstance(self.outputs, Votes) else find_shortcut(self.outputs, self.metric)

    def _as_changes(self, masks: NDArray[np.bool_]) -> tuple[Floats, Indices, Floats]:
        everyone = np.tile(np.arange(self.n_members), (len(masks), 1))
        return np.zeros(self.n_members), everyone, masks * self.outputs._own_weights

    def _merits(self, base: Floats, members: Indices, weights: Floats) -> Floats:
        shortcut = self._shortcut
        merits = shortcut(base, members, weights) if shortcut else np.full(len(members), np.nan)
        if len(left := np.flatnonzero(np.isnan(merits))):
            with np.errstate(invalid="ignore", divide="ignore"):
                scores = self._scores_around(base, members[left], weights[left])
            merits[left] = scores if self.metric.greater_is_better else -scores
        return comparable(merits, base, weights)

    def _scores_around(self, base: Floats, members: Indices, weights: Floats) -> Floats:
        table, formula = self.outputs, self.metric.formula
        n_columns, reads_one = table.n_classes, formula in formulas.READ_ONE_COLUMN
        if isinstance(table, Predictions):
            n_columns = 1 if reads_one and n_columns == 2 else table._n_columns
        start, kept = np.zeros((1, n_columns, table.n_rows)), np.flatnonzero(base)[np.newaxis]
        table._add(kept, base[kept], start)
        total_weights, scores = base.sum() + weights.sum(axis=1), np.full(len(members), np.nan)
        defined, step = np.flatnonzero(total_weights > 0), max(1, _CELLS_AT_ONCE // start.size)
        for first in range(0, len(defined), step):
            batch = defined[first : first + step]
            blends = start.repeat(len(batch), axis=0)
            table._add(members[batch], weights[batch], blends)
            if isinstance(table, Predictions) and not reads_one:
                blends = table._all_columns(blends, total_weights[batch, None, None])
            blends /= total_weights[batch, None, None]
            if isinstance(table, Votes) and (self.metric.needs != "labels" or table._threshold):
                by_row = blends.swapaxes(1, 2)
                by_row[..., table._known] = smoothed(by_row[..., table._known])
                blends = with_abstentions_spread(blends) if table.abstains else blends
            scores[batch] = formula(self.target, blends)
        return scores


def check_outputs(outputs: object) -> None:
    if not isinstance(outputs, Table):
        raise ValueError(
            f"This reads Votes or Predictions, not {type(outputs).__name__}. Pass "
            "Votes(predictions, y), Votes.from_pool(fitted, X, y) or "
            "Predictions.from_probabilities(values, y)."
        )
