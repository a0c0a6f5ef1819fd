"""Sums over rows from which the methods build their criteria, one value for each member.

They are whole numbers wherever possible, so that members who tie on paper tie here too, on any
machine. None makes a table of rows by members.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels.methods.ordering import sum_where
from ensprune.scoring.outputs import Outputs
from ensprune.scoring.votes import Votes

Counts = NDArray[np.int64]

MAX_PAIRED_MEMBERS = 2000

_LOG_UNIT = 2**30


def hits_among(votes: Votes, rows: NDArray[np.bool_]) -> Counts:
    """How many of the marked rows each member gets right."""
    right, marked = votes._correct_bits, np.packbits(rows)
    words = np.zeros(right.shape[1], dtype=np.uint64)
    words.view(np.uint8)[: len(marked)] = marked
    return np.bitwise_count(right & words).sum(axis=1, dtype=np.int64)


def weigh_hits(votes: Votes, weights: NDArray[Any]) -> Counts:
    """The total whole-number weight of the rows that each member gets right."""
    return sum_where(votes.correct.T, True, weights.astype(np.float64)).astype(np.int64)


def weigh_errors(votes: Votes, weights: NDArray[Any]) -> NDArray[np.float64]:
    """The total weight of the rows that each member gets wrong."""
    return sum_where(votes.correct.T, False, weights.astype(np.float64))


def sum_by_label(votes: Votes, table: Counts) -> Counts:
    """For each member, `table[row, its label]` summed over the rows. The last is no answer."""
    starts = np.arange(votes.n_rows) * (votes.n_classes + 1)
    return np.array([table.take(starts + labels).sum() for labels in votes.codes.T])


def votes_for_truth(votes: Votes, tally: Counts) -> Counts:
    return tally[np.arange(votes.n_rows), votes.truth]


def two_largest(tally: Counts) -> tuple[Counts, Counts]:
    """Each row's highest and second highest number of votes."""
    ascending = np.sort(np.pad(tally, ((0, 0), (1, 0))), axis=1)  # there may be only one class
    return ascending[:, -1], ascending[:, -2]


@lru_cache(maxsize=4)
def whole_logs(limit: int) -> Counts:
    """The logarithms of 0 to `limit` in a small whole unit, with 0 for that of 0.

    Only those of primes are rounded, so log 2 + log 3 is exactly log 6.
    """
    logs = np.zeros(limit + 1, dtype=np.int64)
    for number in range(2, limit + 1):
        if not logs[number]:
            power, log = number, round(math.log(number) * _LOG_UNIT)
            while power <= limit:
                logs[power::power] += log
                power *= number
    logs.flags.writeable = False
    return logs


def at_least_share(share: float, count: int) -> int:
    """That share of `count` rounded up, and 1 or more. In floats, 0.28 * 25 is above 7."""
    return max(1, math.ceil(round(share * count, 9)))


def check_paired_members(title: str, votes: Outputs, limit: int = MAX_PAIRED_MEMBERS) -> None:
    """Refuse a pool too large for a method whose work grows with its pairs, or faster."""
    if votes.n_members > limit:
        raise ValueError(
            f"{title} has a limit of {limit:,} members, and this pool has "
            f"{votes.n_members:,}. Use a smaller pool, or a method such as reduce_error."
        )
