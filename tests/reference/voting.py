"""The plurality vote, ADP and the exact search, written as one would explain them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from math import ceil

import numpy as np


def plurality(labels, weights=None):
    tally = Counter()
    for label, weight in zip(labels, weights or [1] * len(labels), strict=True):
        if label is not None:
            tally[label] += weight
    return min(tally, key=lambda label: (-tally[label], label), default=None)


def hits(votes, members):
    one_hot = votes.codes[:, list(members), None] == np.arange(votes.n_classes)
    tally = one_hot.sum(axis=1)
    return int(((tally.argmax(axis=1) == votes.truth) & tally.any(axis=1)).sum())


def q_statistic(first, second):
    a, b = int((first & second).sum()), int((first & ~second).sum())
    c, d = int((~first & second).sum()), int((~first & ~second).sum())
    return Fraction(a * d - b * c, a * d + b * c) if a * d + b * c else int(b == c == 0)


def frontier(votes, odd_only=False):
    """The best (hits, members) of each size."""
    best = []
    for size in range(1, votes.n_members + 1, 1 + odd_only):
        members = max(combinations(range(votes.n_members), size), key=lambda s: hits(votes, s))
        best.append((hits(votes, members), members))
    return best


def adp(votes, max_width=None, patience=0, subset_share=0.5, pair_share=0.5):
    """The answer, and every level as a ranked list of (hits, members)."""
    right = votes.truth == votes.codes.T
    pairs = sorted(
        combinations(range(votes.n_members), 2), key=lambda p: q_statistic(right[p[0]], right[p[1]])
    )
    pairs = pairs[: ceil(len(pairs) * pair_share)]
    candidates = {(member,) for member in range(votes.n_members)}
    levels, best, misses = [], (-1, ()), 0
    while candidates and misses <= patience:
        level = sorted(((hits(votes, s), s) for s in candidates), key=lambda x: (-x[0], x[1]))
        levels.append(level)
        best, misses = (level[0], 0) if level[0][0] > best[0] else (best, misses + 1)
        kept = level[: ceil(len(level) * subset_share)][:max_width]
        candidates = {
            tuple(sorted(s + pair)) for _, s in kept for pair in pairs if not set(s) & set(pair)
        }
    return best[1], levels
