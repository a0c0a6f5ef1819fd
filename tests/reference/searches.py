"""The subset searches and their kernels, one plain loop at a time."""

import math
from itertools import combinations

import numpy as np

from tests.reference.voting import hits, plurality, q_statistic


def weighted_hits(votes, weights):
    return sum(
        plurality(row, list(weights)) == truth
        for row, truth in zip(votes.codes.tolist(), votes.truth.tolist(), strict=True)
    )


def colour_classes(matrices, weights, threshold):
    """DivP's classes, in order of colour. `matrices` are scaled similarities."""
    n = len(matrices[0])
    mix = np.average(matrices, axis=0, weights=weights)
    neighbours = [{j for j in range(n) if j != i and mix[i, j] > threshold} for i in range(n)]
    colour = {}
    for i in sorted(range(n), key=lambda i: (-len(neighbours[i]), i)):
        colour[i] = min(set(range(n)) - {colour.get(j) for j in neighbours[i]})
    return [[i for i in range(n) if colour[i] == c] for c in range(max(colour.values()) + 1)]


def compound_function(votes, q_mode):
    """Eq. 2 of the ADP paper as printed, in products, as a function of a subset."""
    right = votes.truth == votes.codes.T
    error = [max(1 - row.mean(), 1e-6) for row in right]
    q = [[float(q_statistic(a, b)) for b in right] for a in right]
    d = [[max(abs(x) if q_mode == "abs" else (1 + x) / 2, 1e-6) for x in row] for row in q]

    def value(subset):
        p = len(subset)
        errors = math.prod(error[i] ** (1 / p) for i in subset)
        power = 1 / (p * (p - 1))
        likeness = math.prod(d[i][j] ** power for i in subset for j in subset if i != j)
        return p / (p - 1) * errors * likeness

    return value


def cdf(votes, q_mode, odd_only):
    value, n = compound_function(votes, q_mode), votes.n_members
    sizes = range(3, n + 1, 2) if odd_only else range(2, n + 1)
    values = {s: value(s) for size in sizes for s in combinations(range(n), size)}
    least = min(values.values())
    return next(list(s) for s in values if values[s] <= least * (1 + 1e-12))


def offer(archive, subset, score):
    """PEP's archive, a dictionary from subset to hits, after an offer."""
    size = len(subset)
    if any(
        len(s) <= size and h >= score and (len(s), h) != (size, score) for s, h in archive.items()
    ):
        return archive
    return {s: h for s, h in archive.items() if len(s) < size or h > score} | {subset: score}


def depth_path(votes, subset):
    """The subsets that PEP's variable-depth search visits."""
    path, unflipped = [], list(range(votes.n_members))
    while options := [i for i in unflipped if subset ^ {i}]:
        best = max(options, key=lambda i: hits(votes, subset ^ {i}))
        subset = subset ^ {best}
        unflipped.remove(best)
        path.append(subset)
    return path
