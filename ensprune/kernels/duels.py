"""Votes packed as duels, the form in which every search scores them.

A subset is right on a row if the true class beats each rival class that got a vote there. In such
a duel a member's *margin* is +1 (true class), -1 (that rival) or 0, and the subset wins if its
margins add up to the duel's *need*: 1 if a tie would go to the rival, else 0. So two classes and
many share the same kernels. Rows that no choice of members can change are left out.

A member that abstains has a margin of 0. A subset that is silent would then win a row on which
every tie goes to the true class, so such a row has one more duel, against nobody, with a need of 1.

Rows are taken 64 at a time, those with the most rivals first. Such a group has one *block* of 64
duels for each rival, so its rows won are the AND of its blocks' outcomes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels._jit import kernel
from ensprune.kernels.lanes import ALL, LANES, aligned_zeros

MAX_BYTES = 2**30
N_TABLES = 4
MAX_TABLE_MEMBERS = 32

# Needs that no two further members can change. Lanes without a duel have them.
WON, LOST = -2, 3


@dataclass(frozen=True, eq=False)
class Duels:
    margins: NDArray[np.int8]  # (members, duels)
    need: NDArray[np.int8]  # (duels,)
    closes: NDArray[np.uint64]  # per block: all ones if it is the last of its group, else 0
    n_sure: int  # rows that every member gets right

    @classmethod
    def pack(cls, codes: NDArray[Any], truth: NDArray[np.intp], n_classes: int) -> Duels:
        """`codes` is (members, rows), with `n_classes` for an abstention."""
        voted = np.zeros((len(truth), n_classes + 1), dtype=np.bool_)
        _mark_votes(codes, voted)
        every_row = np.arange(len(truth))
        winnable = voted[every_row, truth]
        voted[every_row, truth] = False
        voted[:, n_classes] &= voted.argmax(axis=1) > truth
        n_rivals = voted.sum(axis=1) * winnable
        rows = np.argsort(-n_rivals, kind="stable")[: np.count_nonzero(n_rivals)]

        blocks_of_group = n_rivals[rows[::LANES]]
        group_ends = np.cumsum(blocks_of_group)
        n_blocks = int(blocks_of_group.sum())
        _check_size(len(codes), n_blocks)
        place, rival = np.nonzero(voted[rows])
        rank = np.arange(len(place)) - (np.cumsum(n_rivals[rows]) - n_rivals[rows])[place]
        duel = ((group_ends - blocks_of_group)[place // LANES] + rank) * LANES + place % LANES

        # A lane without a duel has margin 0. It is won, unless it has no row either.
        sides = np.full((2, n_blocks * LANES), -1, dtype=np.int32)
        sides[0, duel], sides[1, duel] = truth[rows][place], np.where(rival < n_classes, rival, -1)
        need = aligned_zeros(n_blocks * LANES)
        need[:] = np.where(sides[0] < 0, WON, sides[1] < sides[0])
        need[len(need) - (-len(rows) % LANES) :] = LOST
        closes = np.zeros(n_blocks, dtype=np.uint64)
        closes[group_ends - 1] = ALL
        margins = aligned_zeros(len(codes), len(need))
        _fill_margins(codes, rows, sides, closes, margins)
        return cls(margins, need, closes, int(winnable.sum()) - len(rows))

    @cached_property
    def tables(self) -> NDArray[np.int8]:
        """For up to 32 members: the margin of every subset of each quarter of them."""
        width = -(-len(self.margins) // N_TABLES)
        tables = aligned_zeros(N_TABLES, 2**width, len(self.need))
        padded = np.zeros((N_TABLES * width, len(self.need)), dtype=np.int8)
        padded[: len(self.margins)] = self.margins
        for table, quarter in zip(tables, np.split(padded, N_TABLES), strict=True):
            fill_subset_sums(quarter, table)
        return tables


def fill_subset_sums(margins: NDArray[np.int8], sums: NDArray[np.int8]) -> None:
    """Row s of `sums` becomes the margin of subset s, whose lowest bit is the last member."""
    for bit, margin in enumerate(margins[::-1]):
        np.add(sums[: 2**bit], margin, out=sums[2**bit : 2 ** (bit + 1)])


def _check_size(n_members: int, n_blocks: int) -> None:
    if n_members * n_blocks * LANES > MAX_BYTES:
        raise ValueError(
            f"Searching {n_members:,} members on these rows and classes would take more than the "
            f"limit of {MAX_BYTES // 2**30} GB. Use fewer selection rows or fewer members."
        )


@kernel
def _mark_votes(codes: np.ndarray, voted: np.ndarray) -> None:
    for member in range(codes.shape[0]):
        for row in range(codes.shape[1]):
            voted[row, codes[member, row]] = True


@kernel
def _fill_margins(
    codes: np.ndarray, rows: np.ndarray, sides: np.ndarray, closes: np.ndarray, margins: np.ndarray
) -> None:
    ballots = np.zeros(len(rows) + LANES, dtype=np.int32)
    for member in range(len(codes)):
        for place in range(len(rows)):
            ballots[place] = codes[member, np.uintp(rows[place])]
        first = 0
        for block in range(len(closes)):
            for lane in range(LANES):
                duel = np.uintp(block * LANES + lane)  # unsigned, so no check for negative indices
                ballot = ballots[np.uintp(first + lane)]
                margins[member, duel] = (ballot == sides[0, duel]) - (ballot == sides[1, duel])
            if closes[block]:
                first += LANES
