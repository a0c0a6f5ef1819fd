"""Turning outputs from rows first to members first, and checking them on the way."""

import numpy as np

from ensprune.kernels._jit import kernel

ROUNDING = 1e-5  # what single precision can do to a probability, or to a row's sum

_BLOCK = 256  # rows: what is read of them stays in the processor's cache


@kernel
def lay_out_numbers(numbers: np.ndarray, table: np.ndarray) -> bool:
    """Copy (rows, members) to `table`, (members, 1, rows), and tell whether all are finite."""
    n_rows, n_members = numbers.shape
    n_wrong = 0
    for start in range(0, n_rows, _BLOCK):
        block = numbers[start : start + _BLOCK]
        for member in range(n_members):
            line = table[member, 0, start:]
            for row in range(len(block)):
                line[row] = block[row, member]
                n_wrong += not abs(block[row, member]) < np.inf
    return n_wrong == 0


@kernel
def lay_out(shares: np.ndarray, places: np.ndarray, slack: float, table: np.ndarray) -> int:
    """Copy (rows, members, columns) to `table`, (members, places, rows); a place of -1 is dropped.

    Several columns that add up to within `slack` of 1 are rescaled. Returns a member that does
    not hold probabilities, or -1 if all do.
    """
    n_rows, n_members, n_columns = shares.shape
    block, totals = np.empty((n_columns, _BLOCK)), np.empty(_BLOCK)
    for start in range(0, n_rows, _BLOCK):
        size, first = min(_BLOCK, n_rows - start), np.uintp(start)
        for member in range(n_members):
            n_wrong = 0
            for row in range(size):
                totals[row] = n_columns == 1
            for column in range(n_columns):
                for row in range(size):
                    block[column, row] = shares[first + np.uintp(row), member, column]
                for row in range(size):
                    n_wrong += not abs(block[column, row] - 0.5) <= 0.5 + ROUNDING
                    totals[row] += block[column, row] if n_columns > 1 else 0.0
            n_rounded = 0
            for row in range(size):
                n_wrong += abs(totals[row] - 1) > slack
                n_rounded += abs(totals[row] - 1) > ROUNDING
            if n_wrong:
                return member
            for column in range(n_columns):
                for row in range(size if n_rounded else 0):
                    block[column, row] /= totals[row] if abs(totals[row] - 1) > ROUNDING else 1.0
                place = np.uintp(max(0, places[column]))
                for row in range(size if places[column] >= 0 else 0):
                    share = block[column, row]
                    share = 0.0 if share < 0 else 1.0 if share > 1 else share
                    table[member, place, first + np.uintp(row)] = share
    return -1
