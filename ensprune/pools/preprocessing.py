"""From a table of numbers, categories and gaps to a matrix, with scikit-learn's classes alone."""

from __future__ import annotations

from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.utils import check_array

from ensprune.datasets.spellings import spellings_of
from ensprune.pools.as_written import category_steps, number_steps

ALWAYS_COUNTED = 30  # a column's commonest values get an indicator each, however few their rows
ENOUGH_ROWS = 3  # and so does any other value that has this many
MAX_NUMBERS = 250_000_000  # in one matrix: 2 GB

_DATES = {"date", "datetime", "datetime64", "period"}
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


def make_preprocessing(X: Any, *, standardize: bool) -> ColumnTransformer:
    """An unfitted transformer for the kinds of column in X, a frame or a 2-D array.

    A missing number becomes its column's median. A missing, rare or unseen category sets none
    of its column's indicators. Dates are left out, since new rows have new ones. If a reader made
    X, its file's own spellings are understood too.
    """
    frame, spellings = pd.DataFrame(X, copy=False), spellings_of(X)
    numeric, categories = [], {}
    for position, (name, column) in enumerate(frame.items()):
        is_spelt = name in spellings and spellings[name].labels and column.dtype == "category"
        holds = pd.api.types.infer_dtype(column)
        if holds in _NUMERIC or (column.isna().all() and not is_spelt and holds not in _DATES):
            numeric.append(position)
        elif holds not in _DATES:
            categories[position] = column, _commonest(column), spellings.get(name)

    counted = [labels for _, labels, _ in categories.values()]
    widest = max(categories.values(), key=lambda category: len(category[1]), default=None)
    fix = f", or leave out {widest[0].name!r}, which has most categories" if widest else ""
    check_matrix(len(X), len(numeric) + sum(map(len, counted)), "encoded columns", fix)

    numbers = make_pipeline(
        _as_array("float64", finite="allow-nan"),
        SimpleImputer(strategy="median", keep_empty_features=True),
        *([StandardScaler()] if standardize else []),
    )
    if reading := number_steps(spellings[n] for n in frame.columns[numeric] if n in spellings):
        numbers.steps.insert(0, ("words", make_pipeline(_as_array("object"), *reading)))
    encoding = [OneHotEncoder(categories=counted, handle_unknown="ignore", sparse_output=False)]
    if any(own for _, _, own in categories.values()):
        encoding = category_steps(list(categories.values()))
    indicators = make_pipeline(_as_array("object"), *encoding)
    return ColumnTransformer(
        [("numbers", numbers, numeric), ("categories", indicators, list(categories))]
    ).set_output(transform="default")


def check_matrix(n_rows: int, width: int, unit: str, fix: str = "") -> None:
    """Raise a ValueError if a matrix with `width` columns of this `unit` is past the limit."""
    if n_rows * width > MAX_NUMBERS:
        raise ValueError(
            f"{n_rows:,} rows by {width:,} {unit} is more than the limit of {MAX_NUMBERS:,} "
            f"numbers. Train on at most {MAX_NUMBERS // width:,} rows{fix}."
        )


def check_networks(count: int, units: int, n_rows: int, width: int) -> None:
    """Raise a ValueError unless `count` ELMs, and one hidden layer, fit within the limit."""
    check_matrix(n_rows, units, "hidden units")
    if count * units * width > MAX_NUMBERS:
        raise ValueError(
            f"{count:,} ELMs of {units:,} units on {width:,} encoded columns is more than the "
            f"limit of {MAX_NUMBERS:,} weights. Use at most {MAX_NUMBERS // (units * width):,}."
        )


def _as_array(dtype: str, *, finite: bool | str = False) -> FunctionTransformer:
    """Drops the column names, so that what was fitted on a frame also takes arrays, and back."""
    return FunctionTransformer(check_array, kw_args={"dtype": dtype, "ensure_all_finite": finite})


def _check_cells(values: pd.Series) -> None:
    """Categories must all be text, or all be numbers."""
    examples: dict[bool, Any] = {}
    for kind, value in {type(value): value for value in values[::-1]}.items():
        if not issubclass(kind, str | Number | np.bool_):
            raise _CellError(
                f"Column {values.name!r} holds {kind.__name__} values, but each cell of the "
                "argument must be a string or a number. Convert the column or leave it out."
            )
        examples[issubclass(kind, str)] = value
    if len(examples) > 1:
        raise _CellError(
            f"Column {values.name!r} mixes text, such as '{examples[True]}', with numbers, such as "
            f"{examples[False]}. Make it categories with astype(str), or numbers with "
            'pandas.to_numeric(..., errors="coerce").'
        )


def _commonest(column: pd.Series) -> np.ndarray:
    _check_cells(values := column.dropna().astype(object))
    counts = values.value_counts()
    ranked = sorted(counts.items(), key=lambda item: (-item[1], str(item[0])))
    n_counted = max(ALWAYS_COUNTED, (counts >= ENOUGH_ROWS).sum())
    return np.array(sorted((value for value, _ in ranked[:n_counted]), key=str), dtype=object)


class _CellError(TypeError, ValueError):
    """Bad input is a ValueError in this package; scikit-learn expects a TypeError for this kind."""
