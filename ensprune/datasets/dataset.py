"""The table that everything starts from."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from ensprune._pickles import Versioned

Kind = Literal["number", "category", "member", "target", "ignore"]
Holds = Literal["attributes", "labels", "probabilities", "numbers", "answers", "marks"]


@dataclass(frozen=True)
class Column:
    """How one column of a user's file was understood.

    Attributes:
        name: Its name in the header, or ``column_1`` and so on.
        kind: ``number``, ``category``, ``member`` (of a predictions table), ``target`` or
            ``ignore``.
        note: Why it is left out, or what was done to its values. Empty if nothing was.
        examples: Its first few different values, as the file has them.
        decimal: The decimal mark that its numbers were read with.
    """

    name: str
    kind: Kind
    note: str = ""
    examples: tuple[str, ...] = ()
    decimal: str = "."


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Versioned):
    """Rows to classify, with their labels.

    Attributes:
        X: One column per attribute. Categories, coded ones too, have the ``category`` dtype; the
            other columns are numeric. Missing values are NaN.
        y: The class of each row, or its number in a regression; never missing.
        name: The catalog's name, or the file's.
        description: What the rows are, in a sentence.
        notes: What a user should know: traps in the data, labels merged, rows left out.
        columns: For a user's file, how each of its columns was understood.
        options: The corrections that its reader was given, as keyword arguments.
        holds: What `X` holds: ``attributes``, or the members' ``labels``, ``probabilities``,
            ``numbers``, open ``answers``, or ``marks`` of right and wrong. The columns of
            probabilities are (member, class) pairs.
        warnings: Those of the notes that say why a score may be too good to be true.
        sample_weight, groups, ids: The columns that were set aside as such, if any.
        pos_label: The positive class, if one was named.
        files: The names of the files of an upload of predictions.
        costs: What one answer of each member costs, by name, if its file says.
        aside: The file's ids and dates, row for row, which say how the rows must be split. Of
            new rows, every column that is left out, by which answers can be filed.
    """

    X: pd.DataFrame
    y: pd.Series
    name: str
    description: str = ""
    notes: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    holds: Holds = "attributes"
    warnings: tuple[str, ...] = ()
    sample_weight: pd.Series | None = None
    groups: pd.Series | None = None
    ids: pd.Series | None = None
    pos_label: Any = None
    files: tuple[str, ...] = ()
    costs: pd.Series | None = None
    aside: pd.DataFrame | None = None

    @property
    def member_names(self) -> list[str]:
        """The members whose predictions `X` holds."""
        return self.X.columns.unique(0).tolist()

    @property
    def regression(self) -> bool:
        """Whether `y` holds numbers to predict, and not classes."""
        return bool(self.options.get("regression"))

    def __setstate__(self, state: dict[str, Any]) -> None:
        has_members = any(column.kind == "member" for column in state["columns"])
        super().__setstate__({"holds": "labels" if has_members else "attributes"} | state)

    def __repr__(self) -> str:
        shape = f"{len(self.X)} rows, {self.X.shape[1]} attributes"
        if self.y is not None and not self.regression:
            shape += f", {self.y.nunique()} classes"
        return f"Dataset({self.name!r}, {shape})"
