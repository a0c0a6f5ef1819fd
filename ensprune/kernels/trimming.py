"""One tree's turn in a sum of trees: which splits to open, and what its leaves should hold.

A tree is given by scikit-learn's `left` and `right`, in which a child comes after its parent and
a leaf has -1. `ends` is the leaf of the whole tree that each row reaches. `values` holds, for every
node, the value of the trimmed tree's leaf that it lies under.
"""

import numpy as np

from ensprune.kernels._jit import inlined, kernel


@kernel
def fill_slopes(
    odds: np.ndarray, totals: np.ndarray, targets: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Write each row's gradient and curvature of the cross-entropy, for the score of one class."""
    for row in range(len(odds)):
        share = odds[row] / totals[row]
        out[row, 0] = weights[row] * (share - targets[row])
        out[row, 1] = weights[row] * share * (1 - share)


@kernel
def scale_odds(ends: np.ndarray, factors: np.ndarray, odds: np.ndarray, totals: np.ndarray) -> None:
    """In place, multiply one class's odds by a factor for each leaf, and keep the totals true."""
    for row in range(len(ends)):
        scaled = odds[row] * factors[ends[row]]
        totals[row] += scaled - odds[row]
        odds[row] = scaled


@inlined
def _merit(sums: np.ndarray, node: int, ridge: float) -> float:
    """Twice the loss that a leaf here saves, by Newton's approximation."""
    return sums[node, 0] ** 2 / (sums[node, 1] + ridge)


@kernel
def plan_splits(
    left: np.ndarray,
    right: np.ndarray,
    ends: np.ndarray,
    slopes: np.ndarray,
    values: np.ndarray,
    opened: np.ndarray,
    price: float,
    ridge: float,
) -> tuple[float, np.ndarray, np.ndarray]:
    """The most that opening further splits can gain, if each costs `price`.

    Returns that gain, the splits to have open if their parents are, and each node's sums of
    gradient and curvature as they would be without this tree.
    """
    sums = np.zeros((len(left), 2))
    for row in range(len(ends)):
        sums[ends[row], 0] += slopes[row, 0]
        sums[ends[row], 1] += slopes[row, 1]

    profit, wanted = np.zeros(len(left)), np.zeros(len(left), np.bool_)
    for node in range(len(left) - 1, -1, -1):
        a, b = left[node], right[node]
        if a < 0:
            sums[node, 0] -= sums[node, 1] * values[node]
            continue
        sums[node, 0] = sums[a, 0] + sums[b, 0]
        sums[node, 1] = sums[a, 1] + sums[b, 1]
        # What lies below counts too, or a useful split under a dull one would never be reached.
        gain = profit[a] + profit[b]
        if not opened[node]:
            gain += _merit(sums, a, ridge) + _merit(sums, b, ridge) - _merit(sums, node, ridge)
            gain -= price
        if opened[node] or gain > 0:
            profit[node], wanted[node] = gain, True
    return profit[0], wanted, sums


@kernel
def open_splits(
    left: np.ndarray, right: np.ndarray, wanted: np.ndarray, most: int, opened: np.ndarray
) -> None:
    """In place, open up to `most` of the wanted splits that can be reached, upper ones first."""
    queue, length = np.zeros(len(left), np.intp), 1
    for position in range(len(left)):
        if position == length:
            return
        node = queue[position]
        if most > 0 and wanted[node] and not opened[node]:
            opened[node] = True
            most -= 1
        if opened[node]:
            queue[length], queue[length + 1] = left[node], right[node]
            length += 2


@kernel
def refit_leaves(
    left: np.ndarray,
    right: np.ndarray,
    sums: np.ndarray,
    values: np.ndarray,
    opened: np.ndarray,
    ridge: float,
    longest_step: float,
) -> np.ndarray:
    """The values after one Newton step for every leaf of a tree whose root is open."""
    refitted = np.zeros(len(left))
    for node in range(len(left)):
        if left[node] < 0:
            continue
        for child in (left[node], right[node]):
            if opened[node]:
                step = -sums[child, 0] / (sums[child, 1] + ridge) - values[child]
                refitted[child] = values[child] + min(max(step, -longest_step), longest_step)
            else:
                refitted[child] = refitted[node]
    return refitted
