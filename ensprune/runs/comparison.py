"""A pruned score beside its baselines, with an interval and a sentence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ensprune._words import counted
from ensprune.runs.intervals import Blend, Difference, paired_difference
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective, Table

N_RANDOM_SUBSETS = 200


@dataclass(frozen=True)
class Spread:
    """The scores of the random subsets."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    """What a subset scores, and what to compare that with, in the units of `metric`.

    Attributes:
        on_test: The subset against the whole pool, on the test rows.
        best_member: The selection and test scores of the member that is best alone on the selection
            rows. It is a blend's usual rival, and is None for a metric of labels.
    """

    size: int
    pool_size: int
    selection_rows: int
    test_rows: int
    selects_on_training_rows: bool
    selection_score: float
    full_pool_selection_score: float
    random_selection: Spread
    random_test: Spread
    on_test: Difference
    best_member: tuple[float, float] | None

    @property
    def selection_label(self) -> str:
        return "training rows" if self.selects_on_training_rows else "selection rows"

    @property
    def metric(self) -> Metric:
        return self.on_test.metric

    @property
    def test_score(self) -> float:
        return self.on_test.score

    @property
    def full_pool_test_score(self) -> float:
        return self.on_test.baseline

    @property
    def verdict(self) -> str:
        """The gist of `sentence`."""
        if np.isnan(self.test_score):
            return self.sentence
        show, score = self.metric.format, "scores" if self.size == 1 else "score"
        return (
            f"On the test rows, {self.size:,} of the {self.pool_size:,} members {score} "
            f"{show(self.test_score)} and the whole pool {show(self.full_pool_test_score)}, "
            f"which is {self.on_test.meaning}."
        )

    @property
    def sentence(self) -> str:
        show = self.metric.format
        by = "" if self.metric.name == "accuracy" else f" by {self.metric.title},"
        kept = "the 1 kept member scores" if self.size == 1 else f"the {self.size:,} kept score"
        if np.isnan(self.test_score):
            return f"The {self.metric.title} is undefined on these test rows, which do not vary."
        return (
            f"On {counted(self.test_rows, 'test row')},{by} {kept} {show(self.test_score)} and the "
            f"whole pool of {self.pool_size:,} scores {show(self.full_pool_test_score)}. "
            f"The difference, {self.on_test.words}. "
            f"Random subsets of {self.size:,} average {show(self.random_test.mean)}."
        )


def compare_to_baselines(
    members: ArrayLike,
    weights: ArrayLike | None,
    selection: Table,
    test: Table,
    random_state: Any = None,
    *,
    metric: Any = None,
    groups: ArrayLike | None = None,
    blends: tuple[Blend, Blend] | None = None,
) -> Comparison:
    """Score a subset against the whole pool and against random subsets of its size.

    Args:
        members: The subset.
        weights: Its members' weights.
        selection: The pool's outputs on the rows that chose it.
        test: Those on the rows that judge it.
        random_state: Seeds the random subsets.
        metric: As in `Objective.of`.
        groups: Each test row's group, for the interval.
        blends: The subset's and the whole pool's test outputs, if saved models gave them.

    Returns:
        The comparison.
    """
    members = np.asarray(members, dtype=np.intp)
    chooser, judge = Objective.of(selection, metric), Objective.of(test, metric)
    masks = np.tile(np.arange(selection.n_members) < len(members), (N_RANDOM_SUBSETS, 1))
    masks = np.random.default_rng(random_state).permuted(masks, axis=1)

    def spread(objective: Objective) -> Spread:
        scores = objective.score_masks(masks)
        return Spread(float(scores.mean()), float(scores.min()), float(scores.max()))

    best_member = None
    if judge.metric.needs != "labels":
        best_member = chooser.score(chooser.ranking[:1]), judge.score(chooser.ranking[:1])
    pruned, whole = blends or (judge.blend(members, weights), judge.blend())
    return Comparison(
        size=len(members),
        pool_size=selection.n_members,
        selection_rows=selection.n_rows,
        test_rows=test.n_rows,
        selects_on_training_rows=selection.source is not None and selection.source.training_rows,
        selection_score=chooser.score(members, weights),
        full_pool_selection_score=chooser.score(),
        random_selection=spread(chooser),
        random_test=spread(judge),
        on_test=paired_difference(judge.metric, judge.target, pruned, whole, groups),
        best_member=best_member,
    )
