"""What relates rows, so that a random split would test on rows that are not new."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ensprune._checks import check_choice
from ensprune._errors import NeedsAnswer
from ensprune._types import Indices
from ensprune.datasets.copies import LEAST_SHARE, find_copies, own_codes
from ensprune.datasets.names import fewest_ids
from ensprune.datasets.readers.values import quote
from ensprune.datasets.splits import group_codes
from ensprune.datasets.times import is_sorted, is_unread_date, refined, time_ranks

SPLITS = ("auto", "random", "groups", "time")


class Relation(NamedTuple):
    """How rows must be split.

    Attributes:
        groups: A code for each row. Rows that share one stay in one part.
        order: Each row's rank in time, equal for equal times, and for the rows of a group.
        note: One line that says what is done, or nothing.
        ids: The column that the groups came from, if one was found.
    """

    groups: Indices | None = None
    order: Indices | None = None
    note: str = ""
    ids: pd.Series | None = None


class _Found(NamedTuple):
    name: Any  # of the column, if there is one
    codes: Indices
    phrase: str


def find_relation(
    X: Any,
    y: ArrayLike,
    *,
    aside: pd.DataFrame | None = None,
    groups: ArrayLike | None = None,
    split: str = "auto",
) -> Relation:
    """Look for ids that repeat, for copies of rows, and for dates that the rows are sorted by.

    Args:
        X: A frame, an array, a sparse matrix or texts; None for bare predictions.
        y: The labels or numbers.
        aside: The ids and dates that a reader found. Without it, they are looked for in `X`.
        groups: The user's own, which hold under any `split`.
        split: "random" looks for nothing. "groups" and "time" insist.
    """
    check_choice("split", split, SPLITS)
    given = None
    if groups is not None:
        name = getattr(groups, "name", None)
        given = _ids(name, group_codes(groups, len(np.asarray(y)), 1))
    if split == "random" or len(np.asarray(y)) < 2:
        return _relation(given, None)

    columns = _columns(X) if aside is None else _columns(aside)
    repeating = [] if given else [found for c in columns if (found := _repeating(c))]
    time = None if split == "groups" else _time(columns, split == "time", not (given or repeating))
    if split == "time":
        time = time or _Found(None, np.arange(len(np.asarray(y))), "the rows keep their order")
        repeating = [found for found in repeating if _keeps_order(found, time)]
    ids = given or _coarsest(repeating)
    if ids and time and not _keeps_order(ids, time):
        if split == "time" or not given:
            raise _overlap(ids, time)
        time = None

    together = ids
    if X is not None and (copies := find_copies(X, y)) is not None:
        together = _with_copies(ids, copies)
        if time and not _keeps_order(together, time):  # then they recur, as they will in future
            together = ids
    if split == "groups" and together is None:
        raise ValueError(
            "No id repeats and no rows are copies, so there is nothing to group by. "
            "Name the column with `groups`."
        )
    column = next((c for c in columns if ids and not given and c.name == ids.name), None)
    return _relation(together, time)._replace(ids=column)


def repeats_as_an_id(column: pd.Series) -> bool:
    """Whether the column names what several rows belong to, such as a patient."""
    return _repeating(column) is not None


def _columns(table: Any) -> list[pd.Series]:
    """A frame's columns, and the levels of an index that is more than a count of rows."""
    if hasattr(table, "to_pandas"):
        table = table.to_pandas()
    if not isinstance(table, pd.DataFrame):
        return []
    levels = map(table.index.get_level_values, range(table.index.nlevels))
    index = [pd.Series(level, name=level.name or "index") for level in levels]
    return [*index, *(column for _, column in table.items())]


def _repeating(column: pd.Series) -> _Found | None:
    fewest = fewest_ids(column.name)
    if fewest is None or (column.dtype.kind == "f" and (column % 1 > 0).any()):
        return None
    codes, distinct = pd.factorize(column)
    n_repeats = np.count_nonzero(codes >= 0) - len(distinct)
    if len(distinct) < fewest or n_repeats < LEAST_SHARE * len(codes):
        return None
    sizes = np.bincount(codes + 1)[codes + 1]
    stands_for_none = sizes > len(codes) / 2  # as "guest" or 0 may
    return _ids(column.name, own_codes(codes, (codes < 0) | stands_for_none))


def _ids(name: Any, codes: Indices) -> _Found:
    which = "group" if name is None else repr(name)
    return _Found(name, codes, f"the rows of each {which} ({codes.max() + 1:,} in all)")


def _coarsest(candidates: list[_Found]) -> _Found | None:
    """The id that keeps the rows of every other together too, as a patient does those of visits."""
    if not candidates:
        return None
    coarsest = min(candidates, key=lambda found: found.codes.max())
    if all(_joined(coarsest.codes, f.codes).max() == coarsest.codes.max() for f in candidates):
        return coarsest
    names = [found.name for found in candidates]
    raise NeedsAnswer(
        f"The ids in columns {quote(names)} each repeat, and no split keeps the rows of them all "
        f'together. Name the one that will be new in future rows, such as `groups="{names[0]}"`, '
        'or give `split="random"` if none will.',
        {f"Test on new values of {name!r}": {"groups": name} for name in names}
        | {"Split at random": {"split": "random"}},
    )


def _joined(first: Indices, second: Indices) -> Indices:
    """The finest groups that divide no group of either."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, offset + second)), shape=(size, size))
    return connected_components(links, directed=False)[1][first].astype(np.intp)


def _with_copies(ids: _Found | None, copies: Indices) -> _Found:
    phrase = f"the copies of a row ({len(copies) - copies.max() - 1:,} rows repeat another)"
    if ids is None:
        return _Found(None, copies, phrase)
    joined = _joined(ids.codes, copies)
    # Equal rows that chain many ids together are usual cases, and not copies.
    chained = np.bincount(joined).max() > max(len(joined) / 10, 2 * np.bincount(ids.codes).max())
    if chained or joined.max() == ids.codes.max():
        return ids
    return _Found(ids.name, joined, f"{ids.phrase} and {phrase}")


def _time(columns: list[pd.Series], insist: bool, in_runs: bool) -> _Found | None:
    """The first dates that the table is sorted by; or failing that, if `insist`, the first."""
    dated = [(c.name, ranks) for c in columns if (ranks := time_ranks(c)) is not None]
    for name, ranks in dated:
        times = ranks if is_sorted(ranks, in_runs=in_runs) else refined(ranks, columns)
        if is_sorted(times, in_runs=in_runs):
            return _Found(name, times, f"the table is sorted by {name!r}")
    if insist and dated:
        return _Found(*dated[0], f"the rows are put in the order of {dated[0][0]!r}")
    for column in filter(is_unread_date, () if insist else columns):
        raise NeedsAnswer(
            f"Column {column.name!r} holds {quote(column.dropna(), 1)}, which cannot be read as "
            'dates. Write them like 2020-12-31. Or give `split="time"` if the rows run from the '
            'earliest to the latest, and `split="random"` if their time does not matter.',
            {"The rows are in order of time": {"split": "time"}}
            | {"Split at random": {"split": "random"}},
        )
    return None


def _group_times(groups: Indices, ranks: Indices) -> Indices:
    middles = pd.Series(ranks).groupby(groups).transform("median")
    return np.unique(middles, return_inverse=True)[1]


def _keeps_order(groups: _Found, time: _Found) -> bool:
    """Whether each group lies in so short a time that it can be kept whole, and in its place."""
    moved = _group_times(groups.codes, time.codes)
    before, after = (pd.Series(ranks).rank(method="first") for ranks in (time.codes, moved))
    return bool(((before - after).abs() > len(moved) / 20).mean() <= 0.05)


def _overlap(ids: _Found, time: _Found) -> NeedsAnswer:
    which = "groups" if ids.name is None else f"values of {ids.name!r}"
    return NeedsAnswer(
        f"The {which} overlap in time, and {time.phrase}. No split keeps both the order and the "
        f'groups whole. Give `split="groups"` to test on new {which}, or `split="time"`, without '
        "`groups`, to test on the later rows of known ones.",
        {
            f"Test on new {which}": {"split": "groups"},
            "Test on later rows": {"split": "time", "groups": None},
        },
    )


def _relation(together: _Found | None, time: _Found | None) -> Relation:
    groups, order, said = None, None, []
    if time:
        order = _group_times(together.codes, time.codes) if together else time.codes
        said.append(f"{time.phrase}, so earlier rows train and later ones test")
    if together:
        groups = together.codes
        said.append(f"{together.phrase} stay in one part of the split")
    note = "; ".join(said)
    return Relation(groups, order, note and f"{note[0].upper()}{note[1:]}.")
