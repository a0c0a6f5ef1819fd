"""The table that everything starts from."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Rows to classify, with their labels.

    Attributes:
        X: One column per attribute. Categories, coded ones too, have the ``category`` dtype; the
            other columns are numeric. Missing values are NaN.
        y: The class of each row, never missing.
        name: The catalog's name, or the file's.
        description: What the rows are, in a sentence.
        notes: What a user should know: traps in the data, labels merged, rows left out.
    """

    X: pd.DataFrame
    y: pd.Series
    name: str
    description: str = ""
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        rows, attributes = self.X.shape
        shape = f"{rows} rows, {attributes} attributes, {self.y.nunique()} classes"
        return f"Dataset({self.name!r}, {shape})"
