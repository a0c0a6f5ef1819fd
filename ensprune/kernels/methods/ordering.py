"""One pass over the votes for each step of an ordering. `codes` and `correct` are (members, rows).

Sums run in a fixed order and never through BLAS, so they are the same on every processor.
"""

import numpy as np

from ensprune.kernels._jit import kernel

_STRIPES = 64


@kernel
def cast_ballots(
    ballots: np.ndarray, truth: np.ndarray, tally: np.ndarray, vote: np.ndarray
) -> int:
    """Add one member's ballots to `tally`, update each row's `vote`, and count the rows right.

    The last column of `tally` is that of no answer, and stays 0.
    """
    hits = 0
    for row in range(len(ballots)):
        label, leader = ballots[row], vote[row]
        tally[row, label] += label < tally.shape[1] - 1
        wins = tally[row, label] + (label < leader) > tally[row, leader]
        vote[row] = label if wins else leader
        hits += vote[row] == truth[row]
    return hits


@kernel
def sum_where(correct: np.ndarray, wanted: bool, weights: np.ndarray) -> np.ndarray:
    """For each member, the weight of the rows on which `correct` is `wanted`."""
    n_members, n_rows = correct.shape
    sums, stripes = np.zeros(n_members), np.zeros(_STRIPES)
    for member in range(n_members):
        # Separate running sums let the compiler use vectors without reordering any addition.
        for start in range(0, n_rows, _STRIPES):
            for stripe in range(min(_STRIPES, n_rows - start)):
                row = np.uintp(start + stripe)
                stripes[stripe] += weights[row] * (correct[member, row] == wanted)
        for stripe in range(_STRIPES):
            sums[member] += stripes[stripe]
            stripes[stripe] = 0
    return sums


@kernel
def count_matches(codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """For each member, the rows on which it predicts `labels`."""
    matches = np.zeros(len(codes), dtype=np.int64)
    for member in range(len(codes)):
        count = np.int32(0)
        for row in range(len(labels)):
            count = np.int32(count + (codes[member, row] == labels[row]))
        matches[member] = count
    return matches


@kernel
def sum_over_cells(
    codes: np.ndarray, labels: np.ndarray, n_classes: int, values: np.ndarray
) -> np.ndarray:
    """For each member, `values[count]` summed over the cells of its cross-table with `labels`.

    `values[0]` must be 0. The time does not depend on the number of classes.
    """
    sums = np.zeros(len(codes), dtype=np.int64)
    table = np.zeros((n_classes, n_classes), dtype=np.uint32)
    for member in range(len(codes)):
        for row in range(len(labels)):
            table[labels[row], codes[member, row]] += 1
        total = 0
        for row in range(len(labels)):
            total += values[table[labels[row], codes[member, row]]]
            table[labels[row], codes[member, row]] = 0
        sums[member] = total
    return sums
