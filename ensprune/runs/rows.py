"""Rows with all that belongs to them, and the one place where they are divided."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_consistent_length

from ensprune._checks import as_sample_weight, check_choice
from ensprune._compat import take_rows
from ensprune._labels import as_array
from ensprune._types import Floats, Indices
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.leaks import check_leaks
from ensprune.datasets.member_leaks import check_members
from ensprune.datasets.readers.outputs import member_outputs
from ensprune.datasets.relations import find_relation
from ensprune.datasets.splits import Split, is_continuous, split_fold, split_rows
from ensprune.runs.intervals import MIN_BLOCKS, N_BLOCKS
from ensprune.scoring.objective import Table
from ensprune.scoring.panels import OpenAnswers

SplitKind = Literal["auto", "random", "groups", "time"]

HELD_BACK = 0.25  # of the rows that could train, to select on
NO_ROWS = np.array([], dtype=np.intp)


@dataclass(frozen=True, eq=False, repr=False)
class Rows:
    """Make them with `Rows.of`.

    Attributes:
        X: The attributes, in any form that a model takes; or the members' outputs, as a table.
        y: The labels or numbers.
        weights: How much each row counts. A row of weight 0 lies in no part of a split.
        groups: A number for each row. Rows that share one stay in one part.
        order: Each row's rank in time. Earlier rows train, and later ones test.
        note: What was found about the groups or the order, in one line.
        ids: The column that the groups came from, if they came from one.
        dataset: Where they came from, if that has a name.
    """

    X: Any
    y: Any
    weights: Floats | None = None
    groups: Indices | None = None
    order: Indices | None = None
    regression: bool = False
    pos_label: Any = None
    note: str = ""
    ids: pd.Series | None = None
    dataset: Dataset | None = None

    @classmethod
    def of(
        cls,
        data: Source,
        *,
        sample_weight: ArrayLike | str | None = None,
        groups: ArrayLike | str | None = None,
        split: SplitKind = "auto",
        shuffle: bool = True,
        regression: bool | None = None,
        pos_label: Any = None,
        costs: Any = None,
        kinds: Mapping[str, str] | None = None,
        fitted: bool = False,
        only_test: bool = False,
    ) -> Rows:
        """Gather the rows, stop at a leak, and find what relates them.

        `fitted` says that a trained model will read them, and `only_test` that they will not be
        split, and that any question was settled on other rows. `prune` explains the rest.
        """
        if isinstance(data, Rows):
            return data if pos_label is None else data._with(pos_label=pos_label)
        rows, aside = _unpack(data, regression), getattr(data, "aside", None)
        roles = {"sample_weight": sample_weight, "groups": groups}
        X, (sample_weight, groups) = _take_columns(rows.X, aside, roles)
        X, kinds = without_ignored(X, kinds), {**(kinds or {}), **_kinds_read(data)}
        if rows.holds_outputs and X.source is None and not only_test:
            check_members(X, kinds)
        elif not only_test:
            check_leaks(X, rows.y, rows.regression, kinds, fitted=fitted)
        groups = getattr(data, "groups", None) if groups is None else groups
        given = {"weights": as_sample_weight(sample_weight, len(rows)), "pos_label": pos_label}
        rows = replace(rows, X=X)._with(costs, **{k: v for k, v in given.items() if v is not None})
        attributes = None if rows.holds_outputs else X
        relate = partial(find_relation, attributes, rows.y, aside=aside, groups=groups)
        try:
            found = relate(split=split if shuffle else "random")
        except ValueError:
            if not only_test:
                raise
            found = relate(split="random")
        if not shuffle:
            found = found._replace(order=np.arange(len(rows)), note="")
        return replace(
            rows,
            groups=found.groups,
            order=found.order,
            note=found.note,
            ids=groups if isinstance(groups, pd.Series) else found.ids,
        )

    def _with(self, costs: Any = None, **changes: Any) -> Rows:
        """A table of outputs keeps its own copy of the weights and the positive class."""
        rows = replace(self, **changes)
        if not rows.holds_outputs:
            return rows
        own = {"sample_weight": rows.weights, "pos_label": rows.pos_label}
        return replace(rows, X=rows.X._with(**own | ({} if costs is None else {"costs": costs})))

    def __len__(self) -> int:
        return len(self.y)

    @property
    def name(self) -> str:
        return "the given rows" if self.dataset is None else self.dataset.name

    @property
    def holds_outputs(self) -> bool:
        """Whether X is the members' predictions, so that there is no pool to ask."""
        return isinstance(self.X, Table)

    @property
    def kind(self) -> SplitKind:
        """How they are split."""
        return "time" if self.order is not None else "random" if self.groups is None else "groups"

    @cached_property
    def counting(self) -> Indices:
        """The positions of the rows that weigh anything, from the earliest if they have times."""
        rows = np.arange(len(self)) if self.order is None else np.argsort(self.order, kind="stable")
        return rows if self.weights is None else rows[self.weights[rows] > 0]

    @property
    def blocks(self) -> Indices | None:
        """Which rows are one piece of evidence together: a group's, or a stretch of time's."""
        if self.groups is not None or self.order is None:
            return self.groups
        earlier = np.searchsorted(np.sort(self.order), self.order)
        if len(np.unique(earlier)) < MIN_BLOCKS:  # a few dates, each of many rows
            earlier = np.argsort(np.argsort(self.order, kind="stable"))
        return earlier * N_BLOCKS // len(self)

    def take(self, positions: Indices) -> Rows:
        def part(values: Any) -> Any:
            if isinstance(values, Table):
                return values.take(rows=positions)
            return None if values is None else take_rows(values, positions)

        names = ("X", "y", "weights", "groups", "order", "ids")
        return replace(self, **{name: part(getattr(self, name)) for name in names})

    def divide(
        self, selection: float, test: float, seed: int | None, among: Indices | None = None
    ) -> Split:
        """Give these shares of the rows, or of those `among`, to select and to test."""
        rows = self.counting if among is None else among
        n_parts = (selection > 0) + (test > 0) + (selection + test < 1)
        if n_parts == 1:
            return Split(
                *(rows if s == 1 else NO_ROWS for s in (1 - selection - test, selection, test))
            )
        shares: dict[str, Any] = {"selection": selection, "test": test}
        split = split_rows(**self._splitting(rows, n_parts), **shares, random_state=seed)
        return Split(*(rows[part] for part in split))

    def usual_split(self, seed: int | None, *, trains: bool, tests: bool = True) -> Split:
        """The shares of every job, by whether some rows must train a pool and some must test."""
        if not tests:
            return self.divide(HELD_BACK if trains else 1, 0, seed)
        share = 0.2 if trains else 0.5
        return self.divide(share, share, seed)

    def fold(self, fold: int, n_folds: int, selection: float, seed: int | None) -> Split:
        """One fold tests, and that share of the others selects. In time, only earlier rows do."""
        rows, how = self.counting, self._splitting(self.counting, n_folds + 1)
        split = split_fold(
            **how, fold=fold, n_folds=n_folds, selection=selection, random_state=seed
        )
        return Split(*(rows[part] for part in split))

    def _splitting(self, rows: Indices, n_parts: int) -> dict[str, Any]:
        groups = None if self.groups is None else self.groups[rows]
        if groups is None and self.order is not None:
            moments = self.order[rows]  # rows of one moment stay together, where that can be done
            groups = moments if len(np.unique(moments)) >= 2 * n_parts else None
        how = {"groups": groups, "shuffle": self.order is None, "regression": self.regression}
        return {"y": np.asarray(self.y)[rows], **how}


Source = Dataset | tuple[Any, ArrayLike] | Table | Rows


def reading_notes(*parts: Rows | None) -> list[str]:
    """How each file was read. Of several, each note names its own."""
    tables = [part.dataset for part in parts if part and part.dataset]
    notes = [(t.name, note) for t in tables for note in t.notes if note not in t.warnings]
    return [f"{name}: {note}" if len(tables) > 1 else note for name, note in notes]


def without_ignored(X: Any, kinds: Mapping[str, str] | None) -> Any:
    """X without the columns, or the members, that `kinds` says to ignore."""
    ignored = [name for name, kind in (kinds or {}).items() if kind == "ignore"]
    if ignored and isinstance(X, Table):
        return X.take(members=~np.isin(X.member_names, ignored))
    is_cut = ignored and isinstance(X, pd.DataFrame)
    return X.drop(columns=ignored, errors="ignore") if is_cut else X


def _kinds_read(data: Source) -> Mapping[str, str]:
    return data.options.get("kinds", {}) if isinstance(data, Dataset) else {}


def _unpack(data: Source, regression: bool | None) -> Rows:
    if isinstance(data, Dataset):
        if data.y is None:
            raise ValueError(f"{data.name} has no truth, so nothing can be judged on it.")
        X = data.X if data.holds == "attributes" else member_outputs(data)
        weights = as_sample_weight(data.sample_weight, len(data.y))
        how = {"regression": bool(data.regression or regression), "pos_label": data.pos_label}
        return Rows(X, _strata(X, data.y), weights, **how, dataset=data)
    if isinstance(data, Table):
        truth, classes = data.target.y, data.classes
        y = truth if classes is None else classes[truth]
        how = {"regression": classes is None, "pos_label": data.pos_label}
        return Rows(data, _strata(data, y), data.sample_weight, **how)
    if not (isinstance(data, tuple | list) and len(data) == 2):
        raise ValueError(
            f"The rows must be a Dataset, a pair (X, y), Votes or Predictions, not "
            f"{type(data).__name__}. Read a file with ensprune.datasets.read_table."
        )
    X, y = data
    X = X if hasattr(X, "__len__") or hasattr(X, "shape") else np.asarray(X)
    y = y if isinstance(y, pd.Series) else as_array(y)
    check_consistent_length(X, y)
    return Rows(X, y, regression=is_continuous(y) if regression is None else regression)


def _strata(X: Any, y: Any) -> Any:
    """Open answers have no classes to share out among the parts, and none that is rare."""
    return np.zeros(len(y), dtype=np.intp) if isinstance(X, OpenAnswers) else y


def _take_columns(
    X: Any, aside: pd.DataFrame | None, roles: dict[str, Any]
) -> tuple[Any, Collection[NDArray[Any] | None]]:
    """Each role's values, which may be given as a column's name; and X without such columns."""
    values = dict(roles)
    for role, name in roles.items():
        if not isinstance(name, str):
            continue
        frames = [frame for frame in (X, aside) if isinstance(frame, pd.DataFrame)]
        check_choice(f"column for `{role}`", name, [column for frame in frames for column in frame])
        values[role] = next(frame[name] for frame in frames if name in frame)
        X = X.drop(columns=name, errors="ignore") if isinstance(X, pd.DataFrame) else X
    return X, values.values()
