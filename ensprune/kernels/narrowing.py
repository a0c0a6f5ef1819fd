"""Cutting a subset's duels down to the few that two more members can still decide."""

import numpy as np

from ensprune.kernels._jit import kernel
from ensprune.kernels.duels import LOST, WON
from ensprune.kernels.lanes import ALL, LANES


@kernel
def open_duels(
    margins: np.ndarray, need: np.ndarray, closes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """New margins, needs and closes for the undecided rows, and how many rows are already won."""
    listed = np.empty(len(need) + 1, np.int64)
    starts, counts = np.empty_like(listed), np.empty_like(listed)
    n_listed = n_rows = n_won = first = most = 0
    for last in range(len(closes)):
        for lane in range(LANES if closes[last] else 0):
            count, is_lost = 0, False
            for block in range(first, last + 1):
                duel = block * LANES + lane
                listed[np.uintp(n_listed + count)] = duel
                count += need[np.uintp(duel)] > WON
                is_lost |= need[np.uintp(duel)] >= LOST
            n_won += count == 0
            count *= not is_lost
            starts[np.uintp(n_rows)], counts[np.uintp(n_rows)] = n_listed, count
            n_listed, n_rows, most = n_listed + count, n_rows + (count > 0), max(most, count)
        if closes[last]:
            first = last + 1

    # As in `Duels`: rows with the most duels first, and a block for each duel of a group's first.
    source, new_need = np.empty(len(need), np.uintp), np.empty(len(need), np.int8)
    new_closes = np.empty_like(closes)
    n_blocks = n_placed = 0
    for count in range(most, 0, -1):
        for row in range(n_rows):
            if counts[row] != count:
                continue
            if n_placed % LANES == 0:
                first, n_blocks = n_blocks, n_blocks + count
                for duel in range(first * LANES, n_blocks * LANES):
                    source[duel], new_need[duel], new_closes[duel // LANES] = 0, WON, 0
                for lane in range(n_rows - n_placed, LANES):
                    new_need[first * LANES + lane] = LOST
                new_closes[n_blocks - 1] = ALL
            for rank in range(count):
                duel = (first + rank) * LANES + n_placed % LANES
                source[duel] = listed[starts[row] + rank]
                new_need[duel] = need[source[duel]]
            n_placed += 1

    new_margins = np.empty((len(margins), n_blocks * LANES), np.int8)
    for member in range(len(margins)):
        for duel in range(n_blocks * LANES):
            new_margins[member, duel] = margins[member, source[duel]]
    return new_margins, new_need[: n_blocks * LANES], new_closes[:n_blocks], n_won
