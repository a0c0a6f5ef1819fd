"""Synthetic rows: a real row, with about half of its values taken from rows near it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Members
from ensprune.pools.preprocessing import make_preprocessing

N_NEIGHBOURS = 40

_SPARSE_COLUMNS = 500  # the fullest ones, which stand for the rest when distances are measured
_GRID = 32  # points to a standard deviation. On a grid, distances are exact, and so are their ties
_PATTERNS = 64  # ways to share out sparse columns: a way for each row would not fit in memory


@dataclass(frozen=True, eq=False)
class SyntheticRows:
    """Synthetic rows, the members that can read them, and where they lie among the real rows."""

    X: Any
    members: Members
    real_places: Floats
    places: Floats
    parents: Indices  # the real row that each began as


def synthesise(
    members: Members, X: Any, n_rows: int, rng: np.random.Generator, n_near: int = N_NEIGHBOURS
) -> SyntheticRows:
    """Rows like those of X. If X is not a table, like the table that a Pipeline turns it into.

    Raises a ValueError if there is no such table.
    """
    try:
        return _synthesise(members, _as_table(X), n_rows, rng, n_near)
    except ValueError:
        if not members.preprocessing:
            raise
    (_, first), *rest = members.preprocessing
    inner = replace(members, preprocessing=tuple(rest))
    return synthesise(inner, first.transform(X), n_rows, rng, n_near)


def squared_distances(these: Floats, those: Floats) -> Floats:
    distances = these @ (-2 * those.T)
    distances += (these**2).sum(axis=1, keepdims=True)
    distances += (those**2).sum(axis=1)
    return distances


def cross(X: Any, families: Indices, rng: np.random.Generator) -> Any:
    """A row for each line of `families`: each value from its first row or, as often, another.

    No value is new, so categories and gaps stay valid.
    """
    n_rows, n_donors = families.shape
    shape = (_PATTERNS if issparse(X) else n_rows, X.shape[1])
    donors = rng.integers(1, n_donors, shape, np.uint8) * rng.integers(2, size=shape, dtype=bool)
    if issparse(X):
        made = 0
        for donor in range(n_donors):
            part = X[families[:, donor]]
            rows = np.repeat(np.arange(n_rows), np.diff(part.indptr))
            part.data[donors[rows % _PATTERNS, part.indices] != donor] = 0
            made = part + made
        return made
    rows = np.take_along_axis(families, donors, axis=1)
    if not isinstance(X, pd.DataFrame):
        return np.take_along_axis(X, rows, axis=0)
    columns = [
        column.iloc[taken].reset_index(drop=True)
        for taken, (_, column) in zip(rows.T, X.items(), strict=True)
    ]
    return pd.concat(columns, axis=1).set_axis(X.columns, axis=1)


def _synthesise(
    members: Members, X: Any, n_rows: int, rng: np.random.Generator, n_near: int
) -> SyntheticRows:
    columns = None
    if issparse(X):
        fullness = np.bincount(X.indices, minlength=X.shape[1])
        columns = np.argsort(-fullness, kind="stable")[:_SPARSE_COLUMNS]

    def dense(table: Any) -> Any:
        return table if columns is None else table[:, columns].toarray().astype(np.float64)

    encoder = make_preprocessing(dense(X), standardize=True)
    real_places = np.rint(_GRID * encoder.fit_transform(dense(X)))
    neighbours = _nearest(real_places)[:, :n_near]
    first = np.resize(rng.permutation(len(neighbours)), n_rows)
    made = cross(X, np.column_stack([first, neighbours[first]]), rng)
    places = np.rint(_GRID * encoder.transform(dense(made)))
    return SyntheticRows(made, members, real_places, places, first)


def _nearest(places: Floats) -> Indices:
    """Each row's nearest other rows, in order. Ties: lower index. A lone row has only itself."""
    n_rows = len(places)
    keys = squared_distances(places, places).astype(np.int64) * n_rows + np.arange(n_rows)
    np.fill_diagonal(keys, np.iinfo(np.int64).max)
    keys.sort(axis=1)
    return keys[:, : np.clip(n_rows - 1, 1, N_NEIGHBOURS)] % n_rows


def _as_table(X: Any) -> Any:
    if issparse(X):
        return X.tocsr()
    if isinstance(X, pd.DataFrame):
        return X
    if hasattr(X, "to_pandas"):  # another library's frame, whose names the model may know
        return X.to_pandas()
    # As objects, because NumPy would turn the numbers in a list of mixed rows into text.
    table = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if table.ndim != 2:
        raise ValueError("the pool's input is not a table of rows and columns")
    return table
