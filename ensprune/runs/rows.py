"""Which rows train, select, choose the size and test."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensprune._types import Indices
from ensprune._words import counted
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.splits import Split, split_rows
from ensprune.runs.intervals import N_BLOCKS

HELD_BACK = 0.25

_NO_ROWS = np.array([], dtype=np.intp)


class Divider(NamedTuple):
    """Divides a table, keeping each group in one part and, without `shuffle`, the rows' order."""

    data: Dataset
    seed: int
    shuffle: bool = True

    def divide(self, *, trains: bool, sizes: bool, tests: bool) -> tuple[Split, Indices]:
        """The split and the sizing rows. Test rows are the same whether or not some rows size.

        In the table's order, the parts are training, selection, sizing and test rows.
        """
        train, held, test, sizing = _NO_ROWS, np.arange(len(self.data.y)), _NO_ROWS, _NO_ROWS
        if tests:
            share = 0.2 if trains else 0.5
            train, held, test = self._split(held, share, share)
        elif trains:
            train, held, _ = self._split(held, HELD_BACK, 0)
        if sizes and trains:
            sizing, (train, held, _) = held, self._split(train, HELD_BACK, 0)
        elif sizes:
            _, held, sizing = self._split(held, 0.5, 0.5)
        return Split(train, held, test), sizing

    def related(self, rows: Indices) -> NDArray[Any] | None:
        """Which of these rows are not independent: a group's or, in time order, a stretch's."""
        if self.data.groups is not None:
            return self.data.groups.to_numpy()[rows]
        return None if self.shuffle else np.arange(len(rows)) * N_BLOCKS // len(rows)

    def _split(self, rows: Indices, selection: float, test: float) -> list[Indices]:
        data = self.data
        if data.groups is not None and data.groups.iloc[rows].nunique() < 2:
            raise ValueError(
                f"Column {data.groups.name!r} has {counted(data.groups.nunique(), 'group')}, too "
                "few to give each part of the split rows of its own. Use finer groups."
            )
        split = split_rows(
            data.y.iloc[rows],
            selection=selection,
            test=test,
            random_state=self.seed,
            groups=None if data.groups is None else data.groups.iloc[rows],
            shuffle=self.shuffle,
            regression=data.regression,
        )
        return [rows[positions] for positions in split]


def check_groups_apart(data: Dataset, test: Dataset) -> None:
    """Raise a ValueError if a file of test rows shares a group with the other rows."""
    if data.groups is None or test.groups is None:
        return
    shared = test.groups[test.groups.astype(str).isin(data.groups.astype(str))].unique().tolist()
    if shared:
        raise ValueError(
            f"{len(shared):,} of the groups in column {data.groups.name!r}, such as {shared[0]!r}, "
            f"are in both {data.name} and {test.name}. Keep each group in one file."
        )
