"""Checking members' probabilities or numbers, and laying them out as (members, columns, rows)."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._labels import as_array, code_truth, label_codes
from ensprune.kernels.layout import ROUNDING, lay_out, lay_out_numbers
from ensprune.scoring.headers import columns_of
from ensprune.scoring.outputs import as_pandas, member_names
from ensprune.scoring.target import find_positive, lone_class

MAX_CELLS = 250_000_000  # 2 GB in double precision
LARGE_TABLE = 2**25  # cells, beyond which memory counts for more than speed

_DECIMALS = 0.005  # what writing two decimals can do to a probability

Group = NDArray[Any]  # the outputs of one or more members, (rows, members, columns)


def as_groups(values: Any) -> tuple[list[str], list[Group]]:
    """The members' names, and their outputs, which are not copied if they are numbers."""
    if isinstance(values := as_pandas(values), Mapping):
        names = member_names(values, len(values))
        arrays = [_as_floats(output, f"Member {name!r}") for name, output in values.items()]
        for name, array in zip(names, arrays, strict=True):
            if array.ndim not in (1, 2) or array.shape != arrays[0].shape:
                raise ValueError(
                    "All members must have one shape, (n_samples,) or (n_samples, n_classes), "
                    f"but {names[0]!r} has {arrays[0].shape} and {name!r} has {array.shape}."
                )
        groups = [array[:, np.newaxis] for array in arrays]
    else:
        groups = [_as_floats(values, "The table of predictions")]
        if groups[0].ndim not in (2, 3):
            raise ValueError(
                "Predictions must have shape (n_samples, n_members), or (n_samples, n_members, "
                f"n_classes) for probabilities, not {groups[0].shape}."
            )
        names = member_names(values, groups[0].shape[1])
    if not groups or not groups[0].size:
        raise ValueError("Predictions need at least one row and one member.")
    return names, [np.atleast_3d(group) for group in groups]


def name_columns(
    classes: ArrayLike | None, y: Any, n_rows: int, n_columns: int, header: list[Any] | None
) -> NDArray[Any]:
    """The class of each column of probabilities. A single column is one of two classes.

    A `header` names the classes if `y` lacks some of them, or if there is no `y`.
    """
    n_classes, numbered = max(2, n_columns), list(range(max(2, n_columns)))
    named = header if header and n_columns > 1 else []
    if classes is not None:
        labels = as_array(classes).tolist()
    elif y is None:
        labels = named if named and not columns_of(numbered, named) else numbered
    elif set(code_truth(y, n_rows)[1] if named else ()) < set(named):
        labels = named
    else:
        labels = code_truth(y, n_rows)[1]
        if len({isinstance(label, str) for label in labels}) == 1:
            labels = sorted(labels)
        # Absent classes can be inferred only among labels that plainly count from 0.
        counts_from_0 = set(labels) <= set(numbered) and (0 in labels or n_classes == 2)
        if len(labels) < n_classes and counts_from_0:
            labels = [False, True] if n_classes == 2 and labels[0] is bool(labels[0]) else numbered
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError(f"The classes {labels} mix text with numbers. Convert them to one type.")
    if len(labels) != n_classes or len(set(labels)) != n_classes:
        raise ValueError(
            f"The probabilities are of {n_classes:,} classes, but "
            f"{'y' if classes is None else 'classes'} has {len(set(labels)):,} different labels. "
            "Give (n_samples, n_members, n_classes), and name each column once in `classes`."
        )
    return np.array(labels, dtype=object if isinstance(labels[0], str) else None)


def pack_answers(
    answers: Iterator[NDArray[Any]],
    names: list[str],
    known: NDArray[Any],
    classes: NDArray[Any] | None,
    pos_label: Hashable,
) -> NDArray[Any]:
    """Fitted members' answers, in full. `classes` may hold more than the `known` ones."""
    groups = (np.ascontiguousarray(a, dtype=np.float64).reshape(len(a), 1, -1) for a in answers)
    first = next(groups)
    outputs = chain([first], groups)
    if classes is None:
        return pack_numbers(outputs, names, len(first))
    places, positive = label_codes(known, classes), find_positive(classes, pos_label)
    return pack_probabilities(outputs, names, first, places, len(classes), positive)


def pack_numbers(groups: Iterable[Group], names: list[str], n_rows: int) -> NDArray[Any]:
    table, done = _empty(len(names), 1, n_rows, np.float64), 0
    is_finite = True
    for group in groups:
        is_finite &= lay_out_numbers(np.asarray(group[..., 0], np.float64), table[done:])
        done += group.shape[1]
    if not is_finite:
        member, _, row = np.unravel_index(np.isfinite(table).argmin(), table.shape)
        raise ValueError(
            f"Member {names[member]!r} has {table[member, 0, row]} on row {row}. Fill or drop the "
            "rows on which a member has no finite prediction."
        )
    return table


def pack_probabilities(
    groups: Iterable[Group],
    names: list[str],
    like: Group,
    places: NDArray[np.intp],
    n_classes: int,
    positive: int | None,
) -> NDArray[Any]:
    """`groups` have the rows and type of `like`, and the columns of the classes in `places`.

    Of two classes only the lone one is stored, if no other is given or the table is large.
    """
    n_rows, is_lone, n_columns = len(like), places == lone_class(positive), n_classes
    is_large = len(names) * n_rows * n_classes > LARGE_TABLE
    if n_classes == 2 and is_lone.any() and (is_large or len(places) == 1):
        n_columns, places = 1, np.where(is_lone, 0, -1)
    dtype = np.float32 if like.dtype in (np.float16, np.float32) else np.float64
    table, done = _empty(len(names), n_columns, n_rows, dtype), 0
    for group in groups:  # converted only now that the size has passed
        group = group if group.dtype in (np.float32, np.float64) else group.astype(dtype)
        if (wrong := lay_out(group, places, _slack(len(places)), table[done:])) >= 0:
            shares, name = group[:, wrong], names[done + wrong]
            gap = f"has no prediction on row {np.isnan(shares).any(axis=1).argmax()}"
            fault = why_not_probabilities(shares, name)
            raise ValueError(fault or f"Member {name!r} {gap}. Fill or drop that row.")
        done += group.shape[1]
    return table


def _slack(n_columns: int) -> float:
    return min(_DECIMALS * n_columns, 0.05) + ROUNDING


def why_not_probabilities(
    shares: NDArray[Any], name: str, place: Callable[[Any], str] = "on row {}".format
) -> str:
    """What keeps a member's (rows, columns) from being probabilities, gaps apart, if anything."""
    if (outside := (shares < -ROUNDING) | (shares > 1 + ROUNDING)).any():
        row, column = np.unravel_index(outside.argmax(), shares.shape)
        fix = (
            "percentages, divide by 100"
            if np.nanmin(shares) >= 0 and np.nanmax(shares) <= 100
            else "logits, apply a sigmoid or softmax"
        )
        return (
            f"Member {name!r} has {shares[row, column]:g} {place(row)}, and a probability runs "
            f"from 0 to 1. If these are {fix}."
        )
    totals, n_columns = shares.sum(axis=1, dtype=np.float64), shares.shape[1]
    if n_columns > 1 and (off := np.abs(totals - 1) > _slack(n_columns)).any():
        return (
            f"The probabilities of member {name!r} add up to {totals[off.argmax()]:g} "
            f"{place(off.argmax())}, not 1. Give every class, and drop the rows on which a member "
            "made no prediction."
        )
    return ""


def _as_floats(values: Any, owner: str) -> NDArray[Any]:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{owner} must hold only numbers, and have no gaps: {error}. For labels, use Votes."
        ) from None


def _empty(n_members: int, n_columns: int, n_rows: int, dtype: Any) -> NDArray[Any]:
    if n_members * n_columns * n_rows > MAX_CELLS:
        raise ValueError(
            f"{n_members:,} members on {n_rows:,} rows make {n_members * n_columns * n_rows:,} "
            f"numbers, and the limit is {MAX_CELLS:,}. Use at most "
            f"{MAX_CELLS // (n_members * n_columns):,} rows, or fewer members."
        )
    return np.zeros((n_members, n_columns, n_rows), dtype)
