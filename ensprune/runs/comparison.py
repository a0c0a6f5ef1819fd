"""A pruned score beside its baselines, with an interval and a verdict."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ensprune._checks import as_seed
from ensprune._types import Seed
from ensprune._words import counted
from ensprune.runs.intervals import Blend, Difference, paired_difference
from ensprune.runs.report import TextTable
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric, MetricLike
from ensprune.scoring.objective import Objective

N_RANDOM_SUBSETS = 200

AS_GOOD = {"points": 1.0, "%": 2.0}  # a member that surely loses no more is enough


class Spread(NamedTuple):
    """The scores of the random subsets."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, objective: Objective, size: int, seed: int | None) -> Spread:
        """One seed draws the same subsets on any rows."""
        masks = np.tile(np.arange(objective.n_members) < size, (N_RANDOM_SUBSETS, 1))
        scores = objective.score_masks(np.random.default_rng(seed).permuted(masks, axis=1))
        return cls(float(scores.mean()), float(scores.min()), float(scores.max()))


class Blends(NamedTuple):
    """Outputs on the test rows that the table cannot give: a saved model's, or many folds'."""

    kept: Blend | None = None
    whole: Blend | None = None
    best: Blend | None = None


@dataclass(frozen=True)
class Comparison:
    """What a subset scores, and what to compare that with, in the units of `metric`.

    Attributes:
        on_test: The subset against the whole pool, on the test rows.
        best_member: The name of the member that is best alone on the selection rows.
        best_on_test: That member against the better of the subset and the whole pool.
        folds: Into how many folds the test rows fall, if each was held out in turn.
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
    best_member: str
    best_selection_score: float
    best_on_test: Difference
    folds: int | None = None

    @property
    def selection_label(self) -> str:
        return "training rows" if self.selects_on_training_rows else "selection rows"

    @property
    def test_label(self) -> str:
        return f"rows, held out in {self.folds} folds" if self.folds else "test rows"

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
    def scores(self) -> dict[str, tuple[float, float]]:
        """The selection and test scores of the subset and its baselines, by their JSON prefix."""
        return {
            "": (self.selection_score, self.test_score),
            "full_pool_": (self.full_pool_selection_score, self.full_pool_test_score),
            "best_member_": (self.best_selection_score, self.best_on_test.score),
            "random_subset_": (self.random_selection.mean, self.random_test.mean),
        }

    @property
    def one_is_enough(self) -> bool:
        """Whether the best member is known to do about as well as either ensemble, or better."""
        return self.pool_size > 1 and self.best_on_test.loss_bound <= AS_GOOD[self.metric.unit]

    @property
    def headline(self) -> str:
        """The gist of `verdict`."""
        return self._verdict(Difference.meaning)

    @property
    def verdict(self) -> str:
        return self._verdict(lambda difference: difference.sentence)

    def _verdict(self, told: Callable[[Difference], str]) -> str:
        show, best = self.metric.format, self.best_on_test
        if np.isnan(self.test_score):
            return f"The {self.metric.title} is undefined on these test rows, which do not vary."
        by = "" if self.metric.name == "accuracy" else f" by {self.metric.title},"
        scores = (
            f"On {self.test_rows:,} {self.test_label},{by} {self.size:,} of the "
            f"{counted(self.pool_size, 'member')} score{'s' * (self.size == 1)} "
            f"{show(self.test_score)} and the whole pool {show(self.full_pool_test_score)}."
        )
        alone = f"{self.best_member} alone scores {show(best.score)}"
        if self.one_is_enough:
            return f"One member is enough: {alone}. {scores}"
        if self.pool_size > 1 and best.loss <= 0:
            return f"One member may be enough: {alone}. {scores} {told(self.on_test)}"
        if self.metric.shortfall(best.score, self.full_pool_test_score) < 0:
            # A gain over the whole pool would flatter: one member gives most of it.
            lead = told(best.reversed())
            rival = f"The best member alone scores {show(best.score)}."
            return f"{scores} {rival} Against it, {lead[0].lower()}{lead[1:]}"
        return f"{scores} {told(self.on_test)}"

    def table(self, name: str | None = None) -> TextTable:
        """The subset and its baselines on both sets of rows. `name` says who chose it."""
        show = self.metric.format

        def spread(scores: Spread) -> str:
            low, high = (show(end).removesuffix("%") for end in (scores.low, scores.high))
            return f"{show(scores.mean)} ({low} to {high})"

        kept = f"{name}: {self.size:,} of {self.pool_size:,}" if name else f"The {self.size:,} kept"
        titles = kept, f"Whole pool of {self.pool_size:,}", "Best single member"
        return [
            (
                self.metric.heading,
                f"{self.selection_rows:,} {self.selection_label}",
                f"{self.folds} held-out folds" if self.folds else f"{self.test_rows:,} test rows",
            ),
            *(
                (title, *map(show, pair))
                for title, pair in zip(titles, self.scores.values(), strict=False)
            ),
            (
                f"{N_RANDOM_SUBSETS} random subsets of {self.size:,}",
                spread(self.random_selection),
                spread(self.random_test),
            ),
        ]


def compare_to_baselines(
    trial: Trial,
    members: ArrayLike,
    weights: ArrayLike | None = None,
    random_state: Seed = None,
    *,
    metric: MetricLike | None = None,
    blends: Blends = Blends(),  # noqa: B008
) -> Comparison:
    """Score a subset against the whole pool, its best member and random subsets of its size.

    `metric` stands in for the trial's own.
    """
    members, selection = np.asarray(members, dtype=np.intp), trial.selection
    chooser = Objective.of(selection, metric or trial.metric)
    judge = Objective.of(trial.test, metric or trial.metric)
    seed = as_seed(np.random.default_rng() if random_state is None else random_state)

    def difference(blend: Blend, baseline: Blend) -> Difference:
        return paired_difference(judge.metric, judge.target, blend, baseline, trial.blocks)

    best = chooser.ranking[:1]
    kept = judge.blend(members, weights) if blends.kept is None else blends.kept
    whole = judge.blend() if blends.whole is None else blends.whole
    alone = judge.blend(best) if blends.best is None else blends.best
    on_test = difference(kept, whole)
    return Comparison(
        size=len(members),
        pool_size=selection.n_members,
        selection_rows=selection.n_rows,
        test_rows=trial.test.n_rows,
        selects_on_training_rows=trial.selects_on_training_rows,
        selection_score=chooser.score(members, weights),
        full_pool_selection_score=chooser.score(),
        random_selection=Spread.of(chooser, len(members), seed),
        random_test=Spread.of(judge, len(members), seed),
        on_test=on_test,
        best_member=selection.member_names[best[0]],
        best_selection_score=chooser.score(best),
        best_on_test=difference(alone, kept if on_test.loss < 0 else whole),
    )
