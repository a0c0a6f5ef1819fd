"""Holding a large forest's probabilities in little memory.

A tree gives the same few answers over and over. So each distinct answer is held once, in a palette,
and the table holds only its number for each member and row.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._types import Floats, Indices

if TYPE_CHECKING:
    from ensprune.ensembles.members import Members

MAX_CELLS_IN_FULL = 2**23  # below this, blending faster is worth the memory


def suits(members: Members, n_rows: int) -> bool:
    """Whether these are classification trees, with too many probabilities to hold in full."""
    if members.regression or len(members) * n_rows * len(members.classes) <= MAX_CELLS_IN_FULL:
        return False
    return all(hasattr(member.estimator, "tree_") for member in members.items)


def pack(answers: Iterable[Floats], places: Indices, n_classes: int) -> tuple[NDArray[Any], Floats]:
    """The numbers, (members, rows), and the palette, (classes, entries).

    Each member's answer is (rows, columns), with the columns of the classes in `places`.
    """
    own_numbers, own_entries = zip(*map(_distinct, answers), strict=True)
    shared, entries = _distinct(np.concatenate(own_entries))
    numbers = np.empty((len(own_numbers), len(own_numbers[0])), shared.dtype)
    start = 0
    for member, own in enumerate(own_numbers):
        numbers[member] = shared[start:][own]
        start += len(own_entries[member])
    palette = np.zeros((n_classes, len(entries)))
    palette[places] = entries.T
    return numbers, palette


def _distinct(rows: Floats) -> tuple[NDArray[Any], Floats]:
    """Each row's number among the distinct rows, and those rows."""
    # Two random projections tell rows apart, in a fraction of the time that sorting them takes.
    keys = rows @ np.random.default_rng(0).random((rows.shape[1], 2))
    numbers, distinct = pd.factorize(keys.view(np.complex128).ravel())
    examples = np.empty(len(distinct), dtype=np.intp)
    examples[numbers] = np.arange(len(rows))
    return numbers.astype(np.min_scalar_type(len(distinct) - 1)), rows[examples]
