"""How far two models' scores on the same rows lie apart, and whether chance could explain it."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

from ensprune.scoring.metrics import Metric
from ensprune.scoring.target import Target, decisions

N_BLOCKS, MIN_BLOCKS = 40, 10

_Z_95, _Z_ONE_SIDED_90 = 1.959964, 1.281552
_SLIGHT_LOSS = {"points": 2.0, "%": 5.0}  # an interval must rule out more, to speak of noise

Blend = NDArray[Any]  # (rows, classes) shares, or (rows,) numbers


@dataclass(frozen=True)
class Difference:
    """A model's score beside a baseline's.

    Attributes:
        metric: What was scored.
        score: The model's.
        baseline: The baseline's, on the same rows.
        interval: A paired 95% interval for `score - baseline`. NaN if the rows, or the groups,
            are too few.
    """

    metric: Metric
    score: float
    baseline: float
    interval: tuple[float, float]

    def reversed(self) -> Difference:
        """The baseline's score beside the model's."""
        low, high = self.interval
        return Difference(self.metric, self.baseline, self.score, (-high, -low))

    @property
    def within_noise(self) -> bool:
        low, high = self.interval
        return not (low > 0 or high < 0)

    @property
    def loss(self) -> float:
        """How much worse the model is, in the units of `max_loss`."""
        # Rounded, so that one row of a hundred is a loss of 1 and no more.
        return round(self.metric.shortfall(self.score, self.baseline), 9)

    @property
    def loss_interval(self) -> tuple[float, float]:
        ends = [self.metric.shortfall(self.baseline + end, self.baseline) for end in self.interval]
        return min(ends), max(ends)

    @property
    def loss_bound(self) -> float:
        """A one-sided 90% bound on the loss on new rows. Without an interval, there is no bound."""
        low, high = self.loss_interval
        bound = (low + high) / 2 + (high - low) / 2 * _Z_ONE_SIDED_90 / _Z_95
        return float(np.nan_to_num(bound, nan=np.inf, posinf=np.inf))

    def rows_to_show(self, max_loss: float, n_rows: int) -> float:
        """About how many rows, in place of `n_rows`, would bring `loss_bound` to `max_loss`."""
        room = max_loss - max(self.loss, 0)
        return n_rows * ((self.loss_bound - self.loss) / room) ** 2 if room > 0 else np.inf

    @property
    def is_slight(self) -> bool:
        """Whether a loss that matters is ruled out."""
        return self.loss_interval[1] <= _SLIGHT_LOSS[self.metric.unit]

    def meaning(self, subject: str = "The difference") -> str:
        """What it comes to, as a sentence."""
        if np.isnan(self.interval).any():
            return f"Too few rows or groups to tell: an interval needs at least {MIN_BLOCKS}."
        if not self.within_noise:
            is_gain = (self.interval[0] > 0) == self.metric.greater_is_better
            return f"{subject} is a {'gain' if is_gain else 'loss'} beyond noise."
        if self.is_slight:
            return f"{subject} is within noise."
        worst = loss_words(self.metric, self.loss_interval[1])
        return f"Too few rows to tell: a loss of {worst} cannot be ruled out."

    @property
    def sentence(self) -> str:
        """The difference with its interval, and then its `meaning`."""
        scale, style, unit = 100, "+z.1f", " points"
        if not self.metric.bounded:  # as many decimals as give the interval's width two figures
            width = np.nan_to_num(np.ptp(self.interval)) or abs(self.score - self.baseline) or 1
            scale, style, unit = 1, f"+z,.{np.clip(1 - np.floor(np.log10(width)), 0, 12):.0f}f", ""
        value, low, high = (
            format(scale * number, style) for number in (self.score - self.baseline, *self.interval)
        )
        interval = "" if np.isnan(self.interval).any() else f" (95% interval {low} to {high})"
        return f"The difference is {value}{unit}{interval}. {self.meaning('That')}"


def loss_words(metric: Metric, loss: float) -> str:
    """Such as "1 point", "2.5 points" or "4%"."""
    number = f"{loss:.2g}" if abs(loss) < 10 else f"{loss:,.0f}"
    return f"{number} point{'s' * (number != '1')}" if metric.bounded else f"{number}%"


def paired_difference(
    metric: Metric, target: Target, blend: Blend, baseline: Blend, groups: ArrayLike | None = None
) -> Difference:
    """Compare two models' outputs on the rows of `target`.

    Rows that share one of `groups` are not independent, and count together as evidence.
    """
    scores = metric.score(target, blend), metric.score(target, baseline)
    blocks = _blocks(np.arange(len(blend)) if groups is None else groups)
    if len(np.unique(blocks[target.weights > 0])) < MIN_BLOCKS:
        return Difference(metric, *scores, (np.nan, np.nan))
    if metric.name == "accuracy" and target.sample_weight is None and groups is None:
        right, was_right = (decisions(b, target.threshold) == target.y for b in (blend, baseline))
        gained, lost = int((right & ~was_right).sum()), int((was_right & ~right).sum())
        return Difference(metric, *scores, paired_interval(gained, lost, len(right)))
    if metric.needs == "labels" and blend.shape[1] > 1:
        target, blend, baseline = _with_two_disagreements(target, blend, baseline)
        blocks = np.append(blocks, [0, blocks.max()])
    return Difference(metric, *scores, _jackknife(metric, target, blend, baseline, blocks))


def paired_interval(gained: int, lost: int, n_rows: int) -> tuple[float, float]:
    """Bonett and Price's adjusted Wald interval for a difference of paired proportions.

    It adds one row to each kind of disagreement, so that a few disagreements, or none, do not
    pass for certainty.
    """
    up, down = (gained + 1) / (n_rows + 2), (lost + 1) / (n_rows + 2)
    margin = _Z_95 * ((up + down - (up - down) ** 2) / (n_rows + 2)) ** 0.5
    return max(up - down - margin, -1.0), min(up - down + margin, 1.0)


def _blocks(groups: ArrayLike) -> NDArray[np.intp]:
    """Whole groups dealt into blocks: shuffled, as a file may be sorted, but always alike."""
    codes, distinct = pd.factorize(np.asarray(groups), use_na_sentinel=False)
    return np.random.default_rng(0).permutation(len(distinct))[codes] % N_BLOCKS


def _with_two_disagreements(
    target: Target, blend: Blend, baseline: Blend
) -> tuple[Target, Blend, Blend]:
    """Bonett and Price's two extra rows, in the rarest class, where a row can matter most."""
    n_rows, n_classes = blend.shape
    rows = np.flatnonzero(target.weights)
    row = rows[target.class_weights[target.y[rows]].argmin()]
    right_and_wrong = np.zeros((2, n_classes))
    right_and_wrong[[0, 1], [target.y[row], target.y[row] - 1]] = 1
    return (
        target.take(np.append(np.arange(n_rows), [row, row])),
        np.vstack([blend, right_and_wrong]),
        np.vstack([baseline, right_and_wrong[::-1]]),
    )


def _jackknife(
    metric: Metric, target: Target, blend: Blend, baseline: Blend, blocks: NDArray[np.intp]
) -> tuple[float, float]:
    """Student's interval, from how the difference moves as each block of rows is left out."""

    def difference(rows: NDArray[np.intp]) -> float:
        part = target.take(rows)
        return metric.score(part, blend[rows]) - metric.score(part, baseline[rows])

    n_blocks = int(blocks.max()) + 1
    without = [difference(np.flatnonzero(blocks != block)) for block in range(n_blocks)]
    margin = float(stdtrit(n_blocks - 1, 0.975) * np.sqrt((n_blocks - 1) * np.var(without)))
    centre = difference(np.arange(len(blocks)))
    return centre - margin, centre + margin
