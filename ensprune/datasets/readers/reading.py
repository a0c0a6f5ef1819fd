"""A sheet on its way to a dataset: its target, the columns set aside, and the record of each."""

from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from ensprune._words import counted
from ensprune.datasets import leaks
from ensprune.datasets.dataset import Column, Dataset, Holds, Kind
from ensprune.datasets.names import fewest_ids
from ensprune.datasets.readers import limits, values
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import LABEL_GAPS, quote
from ensprune.datasets.relations import repeats_as_an_id

_ASIDE = {"sample_weight": "weights", "groups": "groups", "id_column": "ids"}
_FIELDS = {"sample_weight": "sample_weight", "groups": "groups", "id_column": "ids"}
_NO_NUMBER = {"na", "n/a", "null"}  # how R and SQL write a missing number


class Reading:
    def __init__(self, sheet: Sheet, options: Options, allowed: Sequence[Kind] = ()) -> None:
        self.sheet, self.options, self.notes = sheet, options, list(sheet.notes)
        self.y: Any = None
        self.warnings: list[str] = []
        self.found: dict[str, Column] = {}
        self.chosen: dict[str, Any] = {
            sheet.require(n): k for n, k in (options.kinds or {}).items()
        }
        for name, kind in self.chosen.items():
            if kind not in allowed:
                raise ValueError(f"Column {name!r} cannot be a {kind!r}, only {quote(allowed)}.")
        given = {role: getattr(options, role) for role in _ASIDE}
        self.aside = {role: sheet.require(name) for role, name in given.items() if name is not None}
        for role, name in self.aside.items():
            self.record(self[name], "ignore", f"it holds the rows' {_ASIDE[role]}")

    def __getitem__(self, name: str) -> Cells:
        return Cells(self.sheet, self.sheet.require(name), self.options.decimal)

    @property
    def unread(self) -> list[str]:
        return [name for name in self.sheet.names if name not in self.found]

    def record(self, cells: Cells, kind: Kind, *notes: str) -> None:
        note = "; ".join(filter(None, notes))
        self.found[cells.name] = Column(
            cells.name, kind, note, cells.examples, cells.decimal or "."
        )

    def read_target(self, name: Any, known: Sequence[Any] = (), trains: bool = False) -> list[Any]:
        """Set `y`, with its gaps, and return its classes: any that are `known`, then the others.

        A table that `trains` a pool needs several rows of a class; one that only judges does not.
        """
        if len(self.sheet.names) < 2:
            fix = "Separate the values by commas, semicolons or tabs."
            raise ValueError(f"{self.sheet.name} has only one column. {fix}")
        cells = self[self.sheet.guess_target(self.unread, self._is_id) if name is None else name]
        where = f"The target column {cells.name!r} of {self.sheet.name}"
        if self.options.target is None:
            self.notes.append(f"Column {cells.name!r} is taken as the target.")
        if cells.name in self.aside.values():
            raise ValueError(f"{where} cannot also hold weights, groups or ids. Name another.")
        if not self.options.regression:
            y, notes = _classes(cells, where, known, self.options.keep_case, trains)
        elif cells.is_numeric and not cells.first_word():
            y, *notes = cells.as_numbers()
        else:
            raise ValueError(f"{where} holds {cells.first_word() or 'nothing'}, not numbers.")
        if (gaps := pd.isna(y)).any():
            n_rows, first = counted(int(gaps.sum()), "row"), self.sheet.place(gaps.argmax())
            notes.append(f"{n_rows} without a label left out, the first {first}")
        self.record(cells, "target", *notes)
        self.y = pd.Series(y, name=cells.name, dtype=float if self.options.regression else None)
        return [] if self.options.regression else y.categories.tolist()

    def _is_id(self, name: str) -> bool:
        cells = self[name]
        is_shared = (ids := cells.as_id_or_time()) is not None and repeats_as_an_id(ids)
        return cells.is_index() or cells.is_id() or cells.is_date or is_shared

    def keep_labelled(self, rows: Any = True) -> np.ndarray:
        """Keep those of the rows that have a label, and return which they are."""
        if self.y is None:
            return rows
        rows = self.y.notna().to_numpy() & rows
        y = self.y[rows].reset_index(drop=True)
        if not self.options.regression:  # `astype` would go through a Python object for each row
            y = pd.Series(y.cat.categories.take(y.cat.codes), name=y.name).infer_objects()
        self.y, self.sheet = y, self.sheet.filter(rows)
        return rows

    def dataset(self, X: Any, holds: Holds = "attributes", pos_label: Any = None) -> Dataset:
        sheet, options = self.sheet, replace(self.options, target=None, labelled=True)
        for name in self.unread:
            self.record(self[name], "ignore")
        columns = tuple(map(self.found.__getitem__, sheet.names))
        given = {item.name: (getattr(options, item.name), item.default) for item in fields(options)}
        given["kinds"] = (self.chosen if options.kinds else None), None
        by = (
            f", classified by {self.y.name!r}" if not (self.y is None or options.regression) else ""
        )
        return Dataset(
            pd.DataFrame(X, copy=False),
            self.y,
            sheet.name,
            f"The rows of {sheet.name}{by}.",
            (*self.notes, *_column_notes(columns), *self.warnings),
            columns,
            {name: value for name, (value, default) in given.items() if value != default},
            holds,
            tuple(self.warnings),
            pos_label=pos_label,
            aside=self._ids_and_times(),
            **{_FIELDS[role]: self._aside(role) for role in self.aside},
        )

    def _ids_and_times(self) -> pd.DataFrame:
        """An id that the user made an attribute is one whose values new rows will share."""
        if self.y is None:
            left = (name for name, column in self.found.items() if column.kind == "ignore")
            return pd.DataFrame({name: self.sheet.texts(name).to_pandas() for name in left})
        wanted = [
            name
            for name, column in self.found.items()
            if column.kind not in ("target", "member")
            and not (fewest_ids(name) and self.chosen.get(name, "ignore") != "ignore")
        ]
        found = {name: self[name].as_id_or_time() for name in wanted}
        columns = {name: column for name, column in found.items() if column is not None}
        return pd.DataFrame(columns, pd.RangeIndex(len(self.sheet.lines)))

    def _aside(self, role: str) -> pd.Series:
        cells = self[self.aside[role]]
        column = cells.spread([text.strip() for text in cells.texts.to_pylist()])
        bad, need = np.isin(column, ["", "?"]) & (role == "groups"), "a group"
        if role == "sample_weight":
            column, need = cells.numbers, "a weight of 0 or more"
            bad = ~(np.isfinite(column) & (column >= 0))
        if bad.any():
            raise ValueError(f"{cells.where} needs {need} {self.sheet.place(bad.argmax())}.")
        return pd.Series(column, name=cells.name)


def _classes(
    cells: Cells, where: str, known: Sequence[Any], keep_case: bool, trains: bool
) -> tuple[pd.Categorical, list[str]]:
    gaps, keys = LABEL_GAPS, set(cells.label_keys(20 * limits.MAX_CLASSES)) - LABEL_GAPS
    if len(rest := keys - _NO_NUMBER) > 1 and all(map(values.is_numeric_key, rest)):
        gaps, keys = gaps | _NO_NUMBER, rest
    fix = "Name the column that holds the classes, or group its values into classes."
    mostly_different = trains and len(keys) > max((n_rows := len(cells.column)) / 2, 10)
    fractions = sorted(filter(values.is_fraction_key, () if cells.is_nominal else keys))
    if len(fractions) > 20 or (mostly_different and all(map(values.is_numeric_key, keys))):
        raise ValueError(
            f"{where} is continuous or an id: it holds {quote(fractions or sorted(keys), 3)}. "
            f"{fix} To predict a number, give `regression=True`."
        )
    limits.check_limit(where, len(keys), limits.MAX_CLASSES, "classes", fix)
    if mostly_different:
        raise ValueError(f"{where} has {len(keys)} different values in {n_rows} rows. {fix}")

    if known:
        codes, classes, note = cells.like_labels(known, gaps)
        unseen, types = quote(classes[len(known) :]), {isinstance(c, str) for c in classes}
        if len(types) > 1 or not ((codes >= 0) & (codes < len(known))).any():
            raise ValueError(
                f"{where} holds {unseen or 'no label'}, but the classes are {quote(known)}. "
                "Write its labels the same way, or name another column."
            )
        lost = unseen and f"no member predicts {unseen}, so those rows count as wrong"
        return pd.Categorical.from_codes(codes, classes), [note, lost]

    y, note = cells.as_labels(gaps, keep_case)
    if len(names := y.categories) < 2:
        held = f"only one class, {quote(names)}" if len(names) else "no label"
        raise ValueError(f"{where} has {held}. Name a column with two classes or more.")
    lone = quote(names[y.value_counts().to_numpy() == 1])
    blanks = quote(name for name in names if values.label_key(name) in _NO_NUMBER)
    many = len(names) > 30 and names.dtype.kind == "i"
    return y, [
        note,
        lone and f"only one row has the class {lone}",
        blanks and f"{blanks} is a class (empty its cells if it means no label)",
        f"its {len(names)} numbers are taken as classes, not as a quantity" * many,
    ]


def _column_notes(columns: Sequence[Column]) -> list[str]:
    """A sentence for each remark, naming together the columns that share it."""
    groups: dict[str, list[str]] = {}
    for column in sorted(columns, key=lambda column: column.kind != "target"):
        if column.note:
            remark = f"{' is left out' * (column.kind == 'ignore')}: {column.note}."
            groups.setdefault(remark, []).append(column.name)
    notes = [leaks.subject("column", names) + remark for remark, names in groups.items()]
    return notes if len(notes) <= 25 else [*notes[:24], f"{len(notes) - 24:,} more such remarks."]
