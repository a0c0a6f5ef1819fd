"""What every format is read into, and the options that correct a reading."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ensprune._checks import check_number
from ensprune.datasets.readers.values import as_texts, decimal_marks, quote, tidy

_TARGET_NAMES = """truth y_true ground_truth true_label true_class true actual y_test target label
    class outcome y"""


@dataclass(frozen=True)
class Options:
    """The readers' arguments, as `read_table` and `read_probabilities` describe them."""

    target: str | None = None
    kinds: Mapping[str, str] | None = None
    header: bool | None = None
    header_row: int | None = None
    decimal: str | None = None
    keep_case: bool = False
    sheet: str | None = None
    encoding: str | None = None
    regression: bool = False
    sample_weight: str | None = None
    groups: str | None = None
    id_column: str | None = None
    pos_label: Any = None
    truth_file: Any = None
    class_names: Mapping[Any, Any] | None = None
    labelled: bool = True  # whether the rows must have a truth

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None:
            check_number("header_row", self.header_row, 1)
            if self.header is False:
                raise ValueError("A header's row is named, and so is no header. Leave one out.")


@dataclass(frozen=True, eq=False, repr=False)
class Sheet:
    """A file's columns: text, or numbers where the format stores them."""

    name: str
    columns: dict[str, pa.ChunkedArray]
    lines: NDArray[np.integer]  # of each row, for messages; 0 if a part lacks it
    separator: str = ""  # none if a program wrote the numbers
    has_header: bool = True
    indexes: Collection[str] = ()  # the columns that hold a data frame's index
    declared: Mapping[str, str] = field(default_factory=dict)  # kinds, by the file's own word
    target: str | None = None  # likewise
    notes: Sequence[str] = ()
    sparse: bool = False  # then a column that it lacks holds zeros
    origins: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # part, and name there
    key: str | None = None  # the column that joined the parts

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    @cached_property
    def usual_decimal(self) -> str | None:
        """The decimal mark that the file's unambiguous numbers have, if any."""
        tops = [self.texts(name, 500) for name in self.names]
        points, commas, _ = decimal_marks(pa.concat_arrays(tops))
        return None if points == commas else "." if points > commas else ","

    def texts(self, name: str, n_rows: int | None = None) -> pa.Array:
        return as_texts(self.columns[name][:n_rows]).combine_chunks()

    def take(self, rows: NDArray[np.integer]) -> "Sheet":
        columns = {name: column.take(rows) for name, column in self.columns.items()}
        return replace(self, columns=columns, lines=self.lines[rows])

    def filter(self, kept: NDArray[np.bool_]) -> "Sheet":
        return self if kept.all() else self.take(np.flatnonzero(kept))

    def place(self, row: int | np.integer) -> str:
        if self.key is None:
            return f"on line {self.lines[row]}"
        return f"at {self.key} {quote([self.columns[self.key][row].as_py()])}"

    def find(self, name: object) -> str | None:
        """The column of that name; failing that, the one that differs only in case or spaces."""
        if name is None or name in self.columns:
            return None if name is None else str(name)
        if (wanted := tidy(str(name))) in self.columns:
            return wanted
        close = [known for known in self.names if known.casefold() == wanted.casefold()]
        return close[0] if len(close) == 1 else None

    def require(self, name: object) -> str:
        """Like `find`, but a number counts columns from 1, and no match is an error."""
        if (found := self.find(name)) is not None:
            return found
        if str(name).isdecimal() and 1 <= int(str(name)) <= len(self.names):
            return self.names[int(str(name)) - 1]
        close = difflib.get_close_matches(str(name), self.names, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It has {quote(self.names, 12)}."
        if not self.has_header:
            hint = f"It has no header: give a column's number, from 1 to {len(self.names)}."
        raise ValueError(f"{self.name} has no column {name!r}. {hint}")

    def guess_target(
        self, among: Sequence[str] | None = None, is_id: Callable[[str], bool] | None = None
    ) -> str:
        """The column declared so, or named like "label"; failing that, the last but an id."""
        names = among or self.names
        last = next(filterfalse(is_id or self.indexes.__contains__, reversed(names)), names[-1])
        return (self.target in names and self.target) or usual_target(names) or last


def usual_target(names: Sequence[str]) -> str | None:
    plain = {re.sub(r"[\s-]", "_", name.casefold()): name for name in names}
    usual = _TARGET_NAMES.split()[: -1 if "x" in plain else None]  # beside x, y is a coordinate
    return next((plain[name] for name in usual if name in plain), None)


def column_names(file: str, titles: Sequence[str]) -> list[str]:
    names = [tidy(title) or f"column_{number}" for number, title in enumerate(titles, start=1)]
    for name, times in Counter(names).most_common(1):
        if times > 1:
            raise ValueError(f"{file} has {times} columns named {name!r}. Give each its own name.")
    return names
