"""Finding the rows whose vote is settled, after one more member has been asked."""

import numpy as np

from ensprune.kernels._jit import kernel


@kernel
def add_and_settle(
    shares: np.ndarray,
    weight: float,
    bars: np.ndarray,
    n_asked: int,
    rows: np.ndarray,
    tally: np.ndarray,
    passed: np.ndarray,
    answers: np.ndarray,
    asked: np.ndarray,
) -> np.ndarray:
    """Add a member's `shares` of the open `rows` to `tally`, and return those still open.

    `bars` are the leads that several policies need, ascending, and `passed` counts those that a
    row has met. As it meets one, that policy's line of `answers` and `asked` is written.
    """
    n_classes, still_open, n_open = tally.shape[1], np.empty(len(rows), dtype=np.intp), 0
    for place in range(len(rows)):
        row = np.uintp(rows[place])
        leader, first, second = n_classes, 0.0, 0.0
        for label in range(n_classes):
            total = tally[row, label] + weight * shares[place, label]
            tally[row, label] = total
            leader = label if total > first else leader
            first, second = max(first, total), max(second, min(first, total))
        while passed[row] < len(bars) and first - second > bars[passed[row]]:
            answers[passed[row], row], asked[passed[row], row] = leader, n_asked
            passed[row] += 1
        still_open[n_open] = row
        n_open += passed[row] < len(bars)
    return still_open[:n_open]
