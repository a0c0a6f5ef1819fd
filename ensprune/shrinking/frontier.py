"""Small models by their bytes and their scores, and the choice among them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from ensprune._types import Floats
from ensprune.runs.intervals import Difference, paired_difference
from ensprune.scoring.metrics import Metric
from ensprune.scoring.target import Target
from ensprune.shrinking.boosters import Top

ENOUGH_MEMBERS = 30  # so many whole trees lose next to nothing


@dataclass(frozen=True, eq=False, repr=False)
class Point:
    """One model on the frontier.

    Attributes:
        strategy: How it was made.
        model: It reads what the forest reads.
        n_bytes: The length of its pickle.
        n_trees: How many trees it has.
        n_splits: How many splits they have in all.
        outputs: Its probabilities or numbers on the selection rows.
        score: Its score there.
        tops: If it is trimmed, where its trees come from.
    """

    strategy: str
    model: Any
    n_bytes: int
    n_trees: int
    n_splits: int
    outputs: Floats
    score: float
    tops: tuple[Top, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Frontier:
    """What each strategy made for each of a ladder of budgets.

    Attributes:
        points: The small models.
        whole: The forest itself.
        budgets: The ladder, rising, in bytes.
        metric: What the scores measure.
        target: The truth on the selection rows, which no model here trained on.
        notes: What the user should know about the rows or the forest.
    """

    points: tuple[Point, ...]
    whole: Point
    budgets: tuple[int, ...]
    metric: Metric
    target: Target
    notes: tuple[str, ...] = ()

    def table(self) -> pd.DataFrame:
        """A row for each point, by strategy and size; the last is the whole forest."""
        points = (*self.points, self.whole)
        names = ("strategy", "n_bytes", "n_trees", "n_splits")
        columns = {name: [getattr(point, name) for point in points] for name in names}
        return pd.DataFrame({**columns, "selection_score": [point.score for point in points]})

    def difference(self, point: Point, baseline: Point) -> Difference:
        """One point beside another, on the selection rows."""
        return paired_difference(self.metric, self.target, point.outputs, baseline.outputs)

    def contenders(self, max_bytes: int) -> dict[str, Point]:
        """The largest model of each strategy that is within the budget."""
        points = sorted((*self.points, self.whole), key=lambda point: point.n_bytes)
        return {point.strategy: point for point in points if point.n_bytes <= max_bytes}

    def usual(self, contenders: dict[str, Point]) -> Point:
        """The default: enough whole members if they fit, else a trimmed model."""
        members = contenders.get("members")
        if members and members.n_trees >= min(ENOUGH_MEMBERS, self.whole.n_trees):
            return members
        return contenders.get("trim") or min(contenders.values(), key=self._loss)

    def choose(self, max_bytes: int, strategy: str = "auto") -> Point:
        """The model of the usual strategy, unless another is better beyond noise."""
        fitting = self.contenders(max_bytes)
        if strategy != "auto":
            fitting = {name: point for name, point in fitting.items() if name == strategy}
        if not fitting:
            raise too_small(max_bytes, self._least(strategy), strategy)
        usual = self.usual(fitting)
        for rival in sorted(fitting.values(), key=self._loss):
            if self._loss(rival) >= self._loss(usual):
                break
            if not self.difference(rival, usual).within_noise:
                return rival
        return usual

    def budget_for(self, max_loss: float, strategy: str = "auto") -> int:
        """The first budget up the ladder whose choice loses at most `max_loss` to the forest."""
        least = self._least(strategy)
        ladder = {self.choose(size, strategy): size for size in self.budgets[::-1] if size >= least}
        losses = np.array([self._loss(point) for point in ladder])[::-1]
        # Smoothed, or the first lucky dip of a noisy curve would decide.
        estimates = np.maximum(losses, isotonic_regression(losses, increasing=False).x)
        if (within := estimates <= max_loss + 1e-9).any():
            return sorted(ladder.values())[within.argmax()]
        if strategy in ("auto", "members"):
            return self.whole.n_bytes
        raise ValueError(
            f"No model of the strategy {strategy!r} stays within a loss of {max_loss:g}: the best "
            f"loses {estimates.min():.3g} {self.metric.unit}. Allow more, or any strategy."
        )

    def _least(self, strategy: str) -> int:
        sizes = [p.n_bytes for p in (*self.points, self.whole) if strategy in ("auto", p.strategy)]
        if not sizes:
            raise ValueError(f"The strategy {strategy!r} found no model smaller than the forest.")
        return min(sizes)

    def _loss(self, point: Point) -> float:
        return self.metric.shortfall(point.score, self.whole.score)


def too_small(max_bytes: int, least: int, strategy: str) -> ValueError:
    """The refusal of a budget that cannot be met, which names the least that can."""
    by = "" if strategy == "auto" else f" of the strategy {strategy!r}"
    return ValueError(
        f"No model{by} fits in {max_bytes:,} bytes. The smallest takes {least:,} bytes, "
        "with its labels and any preprocessing."
    )
