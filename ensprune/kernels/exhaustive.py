"""Scoring every subset, by split halves.

The margins of all subsets of the last few members (the *tail*) sit in a table that fits the
processor's cache. Each subset of the others (the *head*) leaves one need per duel, and every
table row is compared with that.
"""

import numpy as np

from ensprune.kernels._jit import kernel
from ensprune.kernels.lanes import add, leading_zeros, load, popcount, store
from ensprune.kernels.scoring import count_in, rows_won

MASK_BITS = 32


@kernel
def search_heads(
    start: int,
    stop: int,
    head: np.ndarray,
    tail_sums: np.ndarray,
    need: np.ndarray,
    closes: np.ndarray,
    odd_only: bool,
    best: np.ndarray,
) -> None:
    """Raise `best[size]` to the greatest `contested rows won << 32 | subset` under these heads.

    The lowest bit of a subset is the last member, so among equally accurate subsets the greatest
    is the one whose members come first. `need` is used up.
    """
    n_blocks, n_tails = len(closes), len(tail_sums)
    current = 0
    for step in range(start, stop):
        wanted = step ^ (step >> 1)  # Gray code: one member changes at a time
        while current != wanted:
            bit = 63 - leading_zeros(current ^ wanted)
            member = len(head) - 1 - bit
            current ^= 1 << bit
            if wanted >> bit & 1:
                count_in(need, head, member, need)
            else:
                for block in range(n_blocks):
                    margin = load(head, member * n_blocks + block)
                    store(need, block, add(load(need, block), margin))
        for step_in_tail in range(n_tails >> odd_only):
            subset = current * n_tails + (step_in_tail << odd_only)
            subset |= odd_only & ~popcount(subset)  # the last member makes the size odd
            key = rows_won(tail_sums, subset & (n_tails - 1), need, closes) << MASK_BITS | subset
            if key > best[popcount(subset)]:
                best[popcount(subset)] = key
