"""Rows that are copies of each other, as against rows that agree by chance."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from ensprune._types import Indices
from ensprune.datasets.leaks import ID

LEAST_SHARE = 0.02  # of rows; fewer cannot move a score by much

_LARGEST_SHARE = 0.05  # a row that is commoner is a usual case, which new rows will have too
_SPARSE_PARTS = 32

Keys = NDArray[np.uint64]
Mask = NDArray[np.bool_]


def find_copies(X: Any, y: ArrayLike) -> Indices | None:
    """A code for each row, which its copies share; None unless they are more than chance gives."""
    least = max(LEAST_SHARE * np.shape(y)[0], 10)
    keys = _keys_beyond_chance(_as_frame(X), y, lambda keys: _is_copy(keys).sum(), least, 10)
    return None if keys is None else own_codes(pd.factorize(keys)[0], ~_is_copy(keys))


def shared_rows(X: Any, y: ArrayLike, X_test: Any, y_test: ArrayLike) -> Mask:
    """Which test rows are copies of the other rows; none, if chance explains them."""
    first, second = _as_frame(X), _as_frame(X_test)
    if set(first.columns) < set(second.columns):
        second = second[first.columns]
    elif set(first.columns) != set(second.columns):
        first, second = (part.set_axis(range(part.shape[1]), axis=1) for part in (first, second))
    both = pd.concat([first, second], ignore_index=True)
    labels = pd.concat([pd.Series(np.ravel(part)) for part in (y, y_test)])

    def shared(keys: Keys) -> Mask:
        return pd.Index(keys[len(first) :]).isin(keys[: len(first)])

    least = max(LEAST_SHARE * len(second), 3)
    keys = _keys_beyond_chance(both, labels, lambda keys: shared(keys).sum(), least, 3)
    return np.zeros(len(second), bool) if keys is None else shared(keys)


def own_codes(codes: Indices, alone: Mask) -> Indices:
    """The codes renumbered as they appear, with a new one for each row that is `alone`."""
    return pd.factorize(np.where(alone, -1 - np.arange(len(codes)), codes))[0]


def _is_copy(keys: Keys) -> Mask:
    codes = pd.factorize(keys)[0]
    sizes = np.bincount(codes)[codes]
    return (sizes > 1) & (sizes <= max(_LARGEST_SHARE * len(keys), 3))


def _keys_beyond_chance(
    table: pd.DataFrame, y: ArrayLike, count: Callable[[Keys], int], least: float, margin: int
) -> Keys | None:
    """A hash of each row, if `count` of them is well above what mixed halves of rows give."""
    classes = pd.factorize(np.reshape(np.asarray(y), (len(table), -1))[:, 0])[0]
    halves, variety = np.zeros((2, len(table)), np.uint64), np.zeros(2)
    labels = pd.util.hash_array(pd.util.hash_array(classes))
    for done, codes in enumerate(_coded_columns(table), start=1):
        poorer = variety.argmin()
        halves[poorer] = pd.util.hash_array(halves[poorer] + (codes + 2).astype(np.uint64))
        variety[poorer] += np.log(codes.max() + 2)
        if done.bit_count() == 1 and 2 * _repeats(labels + 3 * halves[0] + halves[1]) < least:
            return None  # measurements tell the rows apart after a column or two
    fixed, moving = labels + 3 * halves[0], halves[1]
    if (found := count(keys := fixed + moving)) < least:
        return None
    # Rows of one class are alike without being copies, so halves are mixed within a class.
    if classes.max() > len(classes) / 20:
        classes = np.zeros_like(classes)
    draws = np.random.default_rng(0).random(len(classes))
    mixed = fixed.copy()
    mixed[np.argsort(classes, kind="stable")] += moving[np.argsort(classes + draws)]
    # Chance may pile rows up into usual cases, which `count` need not see.
    by_chance = max(count(mixed), found * _repeats(mixed) / _repeats(keys))
    return keys if found >= 2 * by_chance + margin else None


def _repeats(keys: Keys) -> int:
    return len(keys) - len(pd.unique(keys))


def _coded_columns(table: pd.DataFrame) -> Iterator[Indices]:
    for name, column in table.items():
        if not (ID.fullmatch(str(name)) and column.is_unique):  # a copy may have an id of its own
            plain = column.astype(str) if column.dtype == object else column
            yield pd.factorize(plain)[0]


def _as_frame(X: Any) -> pd.DataFrame:
    """Any rows as columns that are equal where the rows are."""
    if isinstance(X, pd.DataFrame):
        return X
    if sparse.issparse(X):
        columns = np.arange(X.shape[1])
        weights = np.random.default_rng(0).random(len(columns))
        sums = sparse.csr_array((weights, (columns, columns % _SPARSE_PARTS)))
        return pd.DataFrame((sparse.csr_array(X).sorted_indices() @ sums).toarray())
    rows = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
    if rows.ndim > 1:
        return pd.DataFrame(rows.reshape(len(rows), -1), copy=False)
    # Texts. The halves of a long one meet again by chance far less than those of a short one.
    return pd.DataFrame([(t[: len(t) // 2], t[len(t) // 2 :]) for t in map(str, rows)])
