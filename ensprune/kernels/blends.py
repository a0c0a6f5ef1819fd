"""Adding up members' outputs for a batch of subsets, and scoring the sums.

A subset is a row of `members` with its row of `weights`; a weight of 0 leaves a member out.
Sums run in a fixed order, so they are the same on every processor.
"""

import math

import numpy as np

from ensprune.kernels._jit import inlined, kernel

_MERIT_BITS = 40  # subsets that differ by rounding alone are tied


@kernel
def add_values(
    values: np.ndarray, first: int, members: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    """Add `values`, (members, columns, rows), from column `first` on, to each subset's totals."""
    for subset in range(len(members)):
        for column in range(totals.shape[1]):
            for place in range(members.shape[1]):
                output = values[members[subset, place], first + column]
                add_scaled(totals[subset, column], weights[subset, place], output)


@kernel
def add_entries(
    numbers: np.ndarray,
    palette: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
) -> None:
    """The same for `numbers`, (members, rows), of the entries of a palette, (columns, entries)."""
    for subset in range(len(members)):
        for column in range(totals.shape[1]):
            total, entries = totals[subset, column], palette[column]
            for place in range(members.shape[1]):
                own, weight = numbers[members[subset, place]], weights[subset, place]
                for row in range(len(own) if weight else 0):
                    total[row] += weight * entries[own[row]]


@kernel
def add_ballots(
    codes: np.ndarray, members: np.ndarray, weights: np.ndarray, totals: np.ndarray
) -> None:
    """The same for labels, (members, rows): each adds its weight to any class that it names."""
    for subset in range(len(members)):
        for place in range(members.shape[1]):
            member, weight = members[subset, place], weights[subset, place]
            for row in range(codes.shape[1] if weight else 0):
                if codes[member, row] < totals.shape[1]:
                    totals[subset, codes[member, row], row] += weight


@kernel
def winners(blends: np.ndarray) -> np.ndarray:
    """The first largest class on each row of each blend, (blends, classes, rows).

    Where no class has a share, nobody answered, and it is the number after the last class.
    """
    n_blends, n_classes, n_rows = blends.shape
    won, most = np.full((n_blends, n_rows), n_classes, dtype=np.int64), np.empty(n_rows)
    for blend in range(n_blends):
        leader = won[blend]
        most[:] = 0
        for label in range(n_classes):
            shares = blends[blend, label]
            for row in range(n_rows):
                leader[row] = label if shares[row] > most[row] else leader[row]
                most[row] = max(most[row], shares[row])
    return won


@kernel
def count_classes(
    predicted: np.ndarray, truth: np.ndarray, weights: np.ndarray, n_classes: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each blend and class: the weight rightly called it, all called it, and if any row is."""
    right, called = np.zeros((len(predicted), n_classes)), np.zeros((len(predicted), n_classes))
    seen = np.zeros((len(predicted), n_classes), dtype=np.bool_)
    for blend in range(len(predicted)):
        for row in range(len(truth)):
            label = np.uintp(predicted[blend, row])
            right[blend, label] += weights[row] * (predicted[blend, row] == truth[row])
            called[blend, label] += weights[row]
            seen[blend, label] = True
    return right, called, seen


@kernel
def walk_rankings(
    positives: np.ndarray,
    positive_weights: np.ndarray,
    negatives: np.ndarray,
    negative_weights: np.ndarray,
) -> np.ndarray:
    """From each blend's ascending scores of each kind of row, two sums over the positives' weight.

    The first is of the negatives' weight that outranks each, with ties as half, and the second is
    of the precision at its score. The blends may share one line of weights.
    """
    sums = np.empty((2, len(positives)))
    for blend in range(len(positives)):
        line = blend % len(positive_weights)
        sums[0, blend], sums[1, blend] = _walk_ranking(
            positives[blend], positive_weights[line], negatives[blend], negative_weights[line]
        )
    return sums


@kernel
def _walk_ranking(
    positives: np.ndarray,
    positive_weights: np.ndarray,
    negatives: np.ndarray,
    negative_weights: np.ndarray,
) -> tuple[float, float]:
    outranking = precision = found = above = 0.0
    i, j = len(positives) - 1, len(negatives) - 1
    while i >= 0:
        score, group, tied = positives[i], positive_weights[i], 0.0
        i -= 1
        while i >= 0 and positives[np.uintp(i)] == score:
            group += positive_weights[np.uintp(i)]
            i -= 1
        while j >= 0 and negatives[np.uintp(j)] >= score:
            weight = negative_weights[np.uintp(j)]
            above += weight
            tied += weight * (negatives[np.uintp(j)] == score)
            j -= 1
        found += group
        outranking += group * (above - tied / 2)
        if group:
            precision += group * found / (found + above)
    return outranking, precision


@kernel
def pair_means(
    table: np.ndarray, base: np.ndarray, members: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """For each subset added to `base`, the weighted mean of `table` over its ordered pairs."""
    with_base, base_weight = weighted_total(table, base), base.sum()
    within_base = (with_base * base).sum()
    means, places = np.empty(len(members)), np.empty(members.shape[1] + 1, dtype=np.intp)
    for subset in range(len(members)):
        size, pairs, weight = 0, within_base, base_weight
        for place in range(members.shape[1]):
            places[size] = place
            size += weights[subset, place] != 0
        for i in places[:size]:
            line, total = table[members[subset, i]], 2 * with_base[members[subset, i]]
            for j in places[:size]:
                total += weights[subset, j] * line[members[subset, j]]
            pairs += weights[subset, i] * total
            weight += weights[subset, i]
        means[subset] = max(pairs, 0.0) / weight**2
    return means


@kernel
def comparable(merits: np.ndarray, base: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The merits rounded, and minus infinity for one that is NaN or of a subset with no weight."""
    rounded, base_weight = np.full(len(merits), -np.inf), base.sum()
    for subset, merit in enumerate(merits):
        if not np.isnan(merit) and base_weight + weights[subset].sum() > 0:
            fraction, exponent = math.frexp(merit)
            rounded[subset] = math.ldexp(np.rint(fraction * 2**_MERIT_BITS), exponent - _MERIT_BITS)
    return rounded


@kernel
def weighted_total(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of (members, rows), with a weight for each member."""
    total = np.zeros(values.shape[1])
    for member in range(len(weights)):
        add_scaled(total, weights[member], values[member])
    return total


@inlined
def add_scaled(total: np.ndarray, weight: float, output: np.ndarray) -> None:
    if weight != 0:
        for row in range(len(total)):
            total[row] += weight * output[row]
