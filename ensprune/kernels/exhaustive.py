"""Scoring every subset, 512 at a time.

The last few members are the *tail*, and the others the *head*. A subset of the head leaves one need
in each duel, and a table holds, for each duel and need, 512 bits that say which subsets of the tail
meet it. Adding those bits up over the rows, as binary digits, scores all 512 subsets at once.

A subset is a number whose lowest bit is the last member, so among equally accurate subsets the
greatest is the one whose members come first.
"""

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels._jit import kernel
from ensprune.kernels.duels import Duels, fill_subset_sums
from ensprune.kernels.lanes import (
    LANES,
    aligned_zeros,
    at_least,
    both,
    differ,
    either,
    load,
    popcount,
    store,
    zeros,
)

MASK_BITS = 32
TAILS_AT_ONCE = 512

_REACH = 10  # no tail's margin is further from 0
_N_NEEDS = 2 * _REACH + 2


class SplitSearch:
    """All subsets, or those of odd size, with `n_tail` members in the tail."""

    def __init__(self, duels: Duels, n_tail: int, odd_only: bool) -> None:
        # Unpadded: every row's first duel, then the second of those that have one, and so on.
        block = np.arange(len(duels.closes))
        opens_group = np.roll(duels.closes, 1) > 0
        layer = np.repeat(block - np.maximum.accumulate(block * opens_group), LANES)
        real = np.flatnonzero(duels.margins.any(axis=0))
        real = real[np.argsort(layer[real], kind="stable")]
        margins = duels.margins.take(real, axis=1)
        self.n_duels = len(real)
        self._layer_sizes = np.bincount(layer[real], minlength=1)
        self._head, tail = np.split(margins, [len(margins) - n_tail])
        self._need = duels.need[real]

        # With odd sizes, the head's parity decides which tails may follow. Short lists repeat.
        tails = np.arange(2**n_tail)
        is_odd = np.bitwise_count(tails) % 2 == 1
        lists = [tails[is_odd], tails[~is_odd]] if odd_only else [tails]
        self._tails = np.array([np.resize(tails, TAILS_AT_ONCE) for tails in lists])
        of_size = np.bitwise_count(self._tails)[:, None] == np.arange(n_tail + 1)[:, None]
        self._of_size = np.packbits(of_size, axis=2, bitorder="little").view(np.int8)

        # Duels in which the tail votes alike share their part of the table.
        pattern = 3 ** np.arange(n_tail) @ tail
        _, first, kind = np.unique(pattern, return_index=True, return_inverse=True)
        sums = np.zeros((2**n_tail, len(first)), dtype=np.int8)
        fill_subset_sums(tail[:, first], sums)
        needs = np.arange(-_REACH, _REACH + 2, dtype=np.int8).repeat(LANES)
        self._meets = aligned_zeros(len(lists), len(first), _N_NEEDS, LANES)
        for tails, meets in zip(self._tails, self._meets, strict=True):
            _tabulate(np.ascontiguousarray(sums[tails].T), needs, meets.view(np.uint64))
        self._entry = (kind * _N_NEEDS + _REACH).astype(np.int32)

    def best_by_size(self, heads: range) -> NDArray[np.int64]:
        """For each size, the greatest `contested rows won << 32 | subset`, or -1. Heads descend."""
        best = np.full(MASK_BITS + 1, -1)
        n_rows = int(self._layer_sizes[0])
        won, digits = aligned_zeros(n_rows + 1, LANES), aligned_zeros(n_rows.bit_length(), LANES)
        fixed = self._head, self._layer_sizes, self._entry, self._meets, self._tails, self._of_size
        _search(heads.start, heads.stop, self._need.copy(), *fixed, won, digits, best)
        return best


@kernel
def _tabulate(sums: np.ndarray, needs: np.ndarray, meets: np.ndarray) -> None:
    for kind in range(len(sums)):
        for need in range(_N_NEEDS):
            for word in range(8):
                meets[kind, need, word] = at_least(load(sums, 8 * kind + word), load(needs, need))


@kernel
def _add_up(won: np.ndarray, digits: np.ndarray) -> None:
    """Count each bit position over the rows of `won`: each pass halves them into carries."""
    n_rows = len(won) - 1
    for place in range(len(digits)):
        digit = load(won, n_rows - 1) if n_rows & 1 else zeros()
        n_rows >>= 1
        for pair in range(n_rows):
            left, right = load(won, 2 * pair), load(won, 2 * pair + 1)
            one = differ(left, right)
            store(won, pair, either(both(left, right), both(one, digit)))
            digit = differ(digit, one)
        store(digits, place, digit)


@kernel
def _search(
    start: int,
    stop: int,
    need: np.ndarray,
    head: np.ndarray,
    layer_sizes: np.ndarray,
    entry: np.ndarray,
    meets: np.ndarray,
    tails: np.ndarray,
    of_size: np.ndarray,
    won: np.ndarray,
    digits: np.ndarray,
    best: np.ndarray,
) -> None:
    n_tail, lookup, previous = of_size.shape[1] - 1, np.empty_like(entry), 0
    for subset in range(start, stop, -1):
        for bit in range(len(head)):
            if (subset ^ previous) >> bit & 1:
                margin, joins = head[len(head) - 1 - bit], subset >> bit & 1
                for duel in range(len(need)):
                    need[duel] += -margin[duel] if joins else margin[duel]
        previous, parity = subset, popcount(subset) % len(tails)

        for duel in range(len(need)):
            lookup[duel] = entry[duel] + min(max(need[duel], -_REACH), _REACH + 1)
        table, first = meets[parity], layer_sizes[0]
        for row in range(first):
            store(won, row, load(table, lookup[row]))
        for layer in range(1, len(layer_sizes)):
            for row in range(layer_sizes[layer]):
                store(won, row, both(load(won, row), load(table, lookup[np.uintp(first + row)])))
            first += layer_sizes[layer]
        _add_up(won, digits)

        for tail_size in range(n_tail + 1):
            # Earlier heads win ties, so only a tail with more rows than the record is looked at.
            size = popcount(subset) + tail_size
            record, ahead = best[size] >> MASK_BITS, load(of_size[parity], tail_size)
            if record >= 0:
                above = zeros()
                for place in range(len(digits)):
                    digit = load(digits, place)
                    above = both(above, digit) if record >> place & 1 else either(above, digit)
                ahead = both(ahead, above)
            if popcount(at_least(ahead, zeros()) & at_least(zeros(), ahead)) == LANES:
                continue
            store(won, 0, ahead)
            for index in range(TAILS_AT_ONCE):
                if won[0, index >> 3] >> (index & 7) & 1:
                    hits = 0
                    for place in range(len(digits)):
                        hits |= (digits[place, index >> 3] >> (index & 7) & 1) << place
                    key = hits << MASK_BITS | subset << n_tail | tails[parity, index]
                    best[size] = max(best[size], key)
