"""Small models by their bytes and their scores, and the choice among them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from ensprune._types import Floats, Indices
from ensprune.runs.comparison import Spread
from ensprune.runs.intervals import Difference, loss_words, paired_difference
from ensprune.runs.sizing import more_rows_sentence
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
        n_bytes: The length of its file.
        n_trees: How many trees it has.
        n_splits: How many splits they have in all.
        outputs: Its probabilities or numbers on the selection rows.
        score: Its score there.
        tops: If it is trimmed, where its trees come from.
        content: The pickle that was measured, if it is small. Another process may make one that
            is a few bytes longer.
    """

    strategy: str
    model: Any
    n_bytes: int
    n_trees: int
    n_splits: int
    outputs: Floats
    score: float
    tops: tuple[Top, ...] = ()
    content: bytes | None = None


@dataclass(frozen=True)
class WholeTrees:
    """What the forest's own trees score on the selection rows.

    Attributes:
        best: The place of the one that is best alone.
        random: For each budget, how many trees take about that many bytes, and random such subsets.
    """

    best: int = 0
    best_score: float = np.nan
    random: dict[int, tuple[int, Spread]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False)
class Frontier:
    """What each strategy made for each of a ladder of budgets.

    Attributes:
        points: The small models.
        whole: The forest itself.
        budgets: The ladder, rising, in bytes. Some model fits in each.
        metric: What the scores measure.
        target: The truth on the selection rows, which no model here trained on.
        notes: How the rows were read and split, and what the forest ruled out or called for.
        blocks: Which selection rows are one piece of evidence together, if any are.
        split: How the rows were divided: "random", "groups" or "time".
        n_given: How many rows the user gave, of which the selection rows are a part.
        file_format: In which the bytes are counted.
    """

    points: tuple[Point, ...]
    whole: Point
    budgets: tuple[int, ...]
    metric: Metric
    target: Target
    notes: tuple[str, ...] = ()
    blocks: Indices | None = None
    trees: WholeTrees = WholeTrees()
    split: str = "random"
    n_given: int = 0
    seed: int | None = None
    file_format: str = ".joblib"

    def table(self) -> pd.DataFrame:
        """A row for each point, by strategy and size; the last is the whole forest."""
        points = (*self.points, self.whole)
        names = ("strategy", "n_bytes", "n_trees", "n_splits")
        columns = {name: [getattr(point, name) for point in points] for name in names}
        return pd.DataFrame({**columns, "selection_score": [point.score for point in points]})

    def difference(self, point: Point, baseline: Point) -> Difference:
        """One point beside another, on the selection rows."""
        outputs = point.outputs, baseline.outputs
        return paired_difference(self.metric, self.target, *outputs, self.blocks)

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
            raise too_small(max_bytes, self._least(strategy), strategy, self.file_format)
        usual = self.usual(fitting)
        for rival in sorted(fitting.values(), key=self._loss):
            if self._loss(rival) >= self._loss(usual):
                break
            if not self.difference(rival, usual).within_noise:
                return rival
        return usual

    def budget_for(self, max_loss: float, strategy: str = "auto") -> int:
        """The first budget up the ladder whose choice surely loses at most `max_loss`."""
        ladder = self._ladder(strategy)
        losses = np.array([difference.loss for difference in ladder.values()])
        bounds = np.array([difference.loss_bound for difference in ladder.values()])
        # Smoothed, or the first lucky dip of a noisy curve would decide.
        luck = np.maximum(isotonic_regression(losses, increasing=False).x - losses, 0)
        if (within := bounds + luck <= max_loss).any():
            return list(ladder)[within.argmax()]
        if strategy in ("auto", "members"):
            return self.whole.n_bytes
        raise ValueError(
            f"No model of the strategy {strategy!r} {self.shortfall(max_loss, strategy)} "
            "Or leave out `strategy`."
        )

    def shortfall(self, max_loss: float, strategy: str = "auto") -> str:
        """What no small model could be shown to do, and what would let one."""
        tried = [each for each in self._ladder(strategy).values() if each.loss_bound > max_loss]
        why = more_rows_sentence(tried, max_loss, self.n_given)
        return f"surely loses at most {loss_words(self.metric, max_loss)}. {why}"

    def _ladder(self, strategy: str) -> dict[int, Difference]:
        """The least budget that gives each small model, and how that compares with the forest."""
        least, first = self._least(strategy), dict[Point, int]()
        for budget in (size for size in self.budgets if size >= least):
            first.setdefault(self.choose(budget, strategy), budget)
        first.pop(self.whole, None)
        return {budget: self.difference(point, self.whole) for point, budget in first.items()}

    def _least(self, strategy: str) -> int:
        sizes = [p.n_bytes for p in (*self.points, self.whole) if strategy in ("auto", p.strategy)]
        if not sizes:
            raise ValueError(f"The strategy {strategy!r} found no model smaller than the forest.")
        return min(sizes)

    def _loss(self, point: Point) -> float:
        return self.metric.shortfall(point.score, self.whole.score)


def too_small(max_bytes: int, least: int, strategy: str, file_format: str) -> ValueError:
    """The refusal of a budget that cannot be met, which names the least that can."""
    by = "" if strategy == "auto" else f" of the strategy {strategy!r}"
    return ValueError(
        f"No model{by} fits in {max_bytes:,} bytes. The smallest takes {least:,} bytes as "
        f"{file_format}, with its labels and any preprocessing."
    )
