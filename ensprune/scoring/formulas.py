"""Each metric's formula, for a batch of blends: (blends, columns, rows) in, a score for each out.

The columns are the classes, or the one predicted number. Of two classes, the formulas that are
named in `READ_ONE_COLUMN` also take the lone class's column by itself.
"""

import numpy as np

from ensprune._types import Floats
from ensprune.kernels.blends import count_classes, walk_rankings
from ensprune.kernels.log_loss import LEAST_PROBABILITY
from ensprune.scoring.target import Target, lone_class

_NOTHING = 1e-20  # what rounding leaves of a variance of 0


def accuracy(target: Target, blends: Floats) -> Floats:
    return target.mean(target.winners(blends) == target.y)


def balanced_accuracy(target: Target, blends: Floats) -> Floats:
    right, present = _confusion(target, blends)[0], target.class_weights > 0
    return (right[:, present] / target.class_weights[present]).mean(axis=1)


def f1(target: Target, blends: Floats) -> Floats:
    right, called, _ = _confusion(target, blends)
    return _ratio(2 * right, called + target.class_weights)[:, target.positive]


def f1_macro(target: Target, blends: Floats) -> Floats:
    right, called, seen = _confusion(target, blends)
    seen[:, target.y] = True
    return _ratio(2 * right, called + target.class_weights).sum(axis=1) / seen.sum(axis=1)


def mcc(target: Target, blends: Floats) -> Floats:
    right, called, _ = _confusion(target, blends, no_answer=True)
    true = np.append(target.class_weights, 0)
    covariance = right.sum(axis=1) * true.sum() - (called * true).sum(axis=1)
    return _ratio(covariance, np.sqrt(_unlike_pairs(called) * _unlike_pairs(true)))


def qwk(target: Target, blends: Floats) -> Floats:
    """Cohen's kappa with quadratic weights: two classes are as far apart as their places."""
    said, y = target.winners(blends).astype(np.float64), target.y
    farthest = np.where(2 * y < target.n_classes - 1, target.n_classes - 1, 0)
    said = np.where(said == target.n_classes, farthest, said)  # no answer is the worst one
    mean_said, mean_y = target.mean(said), target.mean(y)
    by_chance = target.mean(np.square(said - mean_said[:, np.newaxis]))
    by_chance += target.mean(np.square(y - mean_y)) + np.square(mean_said - mean_y)
    by_chance[by_chance < _NOTHING] = np.nan
    return 1 - target.mean(np.square(said - y)) / by_chance


def roc_auc(target: Target, blends: Floats) -> Floats:
    if np.count_nonzero(target.class_weights) < 2:
        return np.full(len(blends), np.nan)
    own = target.class_weights[list(target.sides)]
    return 1 - (_rankings(target, blends)[0] / own / (target.weights.sum() - own)).mean(axis=1)


def average_precision(target: Target, blends: Floats) -> Floats:
    own = target.class_weights[list(target.sides)]
    return _ratio(_rankings(target, blends)[1], own).mean(axis=1)


def log_loss(target: Target, blends: Floats) -> Floats:
    given = blends[:, target.y, np.arange(len(target.y))]
    return np.abs(target.mean(np.log(np.clip(given, LEAST_PROBABILITY, 1))))


def squared_error(target: Target, blends: Floats) -> Floats:
    """For probabilities this is the Brier score, in which two classes count as one column."""
    return target.mean(np.square(residuals(target, blends)).sum(axis=1))


def rmse(target: Target, blends: Floats) -> Floats:
    return np.sqrt(squared_error(target, blends))


def mae(target: Target, blends: Floats) -> Floats:
    return target.mean(np.abs(blends[:, 0] - target.y))


def r2(target: Target, blends: Floats) -> Floats:
    if len(target.y) < 2:
        return np.full(len(blends), np.nan)
    errors = squared_error(target, blends)
    variance = target.mean(np.square(target.y - target.mean(target.y)))
    return 1 - errors / variance if variance else (errors == 0).astype(np.float64)


READ_ONE_COLUMN = (roc_auc, average_precision, squared_error)


def residuals(target: Target, blends: Floats) -> Floats:
    """The blends less the truth, which for classes is 1 in the right column and 0 elsewhere."""
    if target.classes is None:
        return blends - target.y
    if target.n_classes == 2:
        lone = lone_class(target.positive)
        return np.subtract(_column(blends, lone), target.y == lone, dtype=np.float64)[:, None]
    return np.subtract(blends, np.arange(target.n_classes)[:, None] == target.y, dtype=np.float64)


def _column(blends: Floats, label: int) -> Floats:
    return blends[:, label if blends.shape[1] > 1 else 0]


def _confusion(target: Target, blends: Floats, no_answer: bool = False) -> list[np.ndarray]:
    """What `count_classes` finds. With `no_answer`, a last class holds the rows that got none."""
    counts = count_classes(target.winners(blends), target.y, target.weights, target.n_classes + 1)
    return [count[:, : target.n_classes + no_answer] for count in counts]


def _unlike_pairs(by_class: Floats) -> Floats:
    """The weight of the pairs of rows in different classes: exactly 0 if there is one class."""
    return (by_class * (by_class.sum(axis=-1, keepdims=True) - by_class)).sum(axis=-1)


def _rankings(target: Target, blends: Floats) -> Floats:
    """Both sums of `walk_rankings`, (2, blends, judged classes)."""

    def ascending(scores: Floats, rows: np.ndarray) -> tuple[Floats, Floats]:
        scores = scores.take(rows, axis=1)
        if target.sample_weight is None:  # sorting is several times faster than finding the order
            scores.sort()
            return scores, target.weights[np.newaxis]
        order = scores.argsort()
        return np.take_along_axis(scores, order, axis=1), target.sample_weight[rows][order]

    sums = []
    for label, (own, others) in target.sides.items():
        scores = _column(blends, label)
        sums.append(walk_rankings(*ascending(scores, own), *ascending(scores, others)))
    return np.stack(sums, axis=2)


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where it is undefined, as in scikit-learn."""
    return np.divide(above, below, out=np.zeros(above.shape), where=below > 0)
