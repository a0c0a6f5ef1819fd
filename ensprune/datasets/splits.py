"""Dividing rows into those that train a pool, those that select members and those that test."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._types import Indices, Seed

_GROUP_DRAWS = 20


class Split(NamedTuple):
    """Three disjoint arrays of row positions that together hold every row."""

    train: Indices
    selection: Indices
    test: Indices


def split_rows(
    y: ArrayLike,
    *,
    selection: float = 0.2,
    test: float = 0.2,
    random_state: Seed = None,
    groups: ArrayLike | None = None,
    shuffle: bool = True,
    regression: bool | None = None,
) -> Split:
    """Split rows at random, keeping the class proportions as far as small classes allow.

    Args:
        y: The label of each row, or its number.
        selection: The share of the rows that select members.
        test: The share that test. A part with a share above 0 is never empty.
        random_state: Seeds the split.
        groups: The group of each row, such as its patient. A group stays in one part, so the
            shares and proportions are only as near as whole groups allow.
        shuffle: False keeps the order: the first rows train, the next select and the last test.
        regression: Whether `y` holds numbers, which have no proportions to keep. None takes it
            for numbers if it has fractions and most of its values differ.

    Returns:
        The positions of the `train`, `selection` and `test` rows. The training rows are the rest.
        Shuffled without groups, they hold a row of every class, unless the shares add up to 1.
    """
    if not (selection >= 0 and test >= 0 and selection + test <= 1 + 1e-9):
        raise ValueError(
            f"The shares selection={selection} and test={test} must be 0 or more "
            "and add up to at most 1."
        )
    rng = np.random.default_rng(random_state)
    codes = _class_codes(y)
    if is_continuous(y) if regression is None else regression:
        codes = np.zeros_like(codes)
    rows, trains = np.arange(len(codes)), _trains(selection, test)
    if groups is not None:
        groups = group_codes(groups, len(rows), (selection > 0) + (test > 0) + trains)
    if not shuffle:
        n_test, n_selection = _part_sizes(len(rows), len(rows) - trains, test, selection, trains)
        sizes = np.array([len(rows) - n_selection - n_test, n_selection, n_test])
        return Split(*_cut(rows if groups is None else groups, sizes))
    if groups is None:
        return _divide(rows, codes, selection, test, rng)
    return _divide_groups(groups, codes, selection, test, rng)


def split_fold(
    y: ArrayLike,
    fold: int,
    n_folds: int = 5,
    *,
    selection: float = 0.25,
    random_state: Seed,
    groups: ArrayLike | None = None,
    shuffle: bool = True,
    regression: bool = False,
) -> Split:
    """Use one of ``n_folds`` stratified folds (from 0) to test, and a share of the rest to select.

    With one integer seed the folds are the same in every call, so each row is tested once.
    A class of a single row has no training row in the fold that tests it. Without `shuffle`, the
    rows make one more stretch than folds, and only those before the tested stretch are used.
    """
    codes = _class_codes(y) * (not regression)
    units = np.arange(len(codes)) if groups is None else group_codes(groups, len(codes), 1)
    most, noun = units.max() + shuffle, "rows" if groups is None else "groups"
    if not 2 <= n_folds <= most:
        raise ValueError(f"These {noun} allow 2 to {most:,} `folds`, not {n_folds}.")
    if not 0 <= fold < n_folds:
        raise ValueError(f"fold must be from 0 to {n_folds - 1}, not {fold}.")
    if not 0 <= selection <= 1:
        raise ValueError(f"The share selection={selection} must be from 0 to 1.")
    rng = np.random.default_rng(random_state)
    if shuffle:
        order = _shuffle_within_classes(np.arange(units.max() + 1), _strata(units, codes), rng)
        is_test = np.arange(len(order)) % n_folds == fold
        fold_rng = np.random.default_rng(rng.integers(2**63, size=n_folds)[fold])
        if groups is None:
            rest = _divide(order[~is_test], codes, selection, 0, fold_rng)
            return rest._replace(test=rng.permutation(order[is_test]))
        others, test = (np.flatnonzero(np.isin(units, order[part])) for part in (~is_test, is_test))
    else:
        stretches = _cut(units, np.full(n_folds + 1, len(units) / (n_folds + 1)))
        others, test, fold_rng = np.concatenate(stretches[: fold + 1]), stretches[fold + 1], rng
    how: dict[str, Any] = {"shuffle": shuffle, "random_state": fold_rng, "regression": regression}
    is_divisible = len(np.unique(units[others])) > 1
    how["groups"] = units[others] if is_divisible else None
    rest = split_rows(codes[others], selection=selection, test=0, **how)
    return Split(others[rest.train], others[rest.selection], test)


def _class_codes(y: ArrayLike) -> Indices:
    """Number the classes as they first appear, so that their spelling cannot change a split."""
    labels = np.asarray(y)
    if labels.ndim != 1:
        raise ValueError(f"y must hold one label per row, but has shape {labels.shape}.")
    return pd.factorize(labels, use_na_sentinel=False)[0]


def is_continuous(y: ArrayLike) -> bool:
    """Whether it has fractions, and most of its values differ."""
    y = np.asarray(y)
    return y.dtype.kind == "f" and bool((y % 1 > 0).any() and len(np.unique(y)) > len(y) / 2)


def _trains(selection: float, test: float) -> bool:
    return bool(selection + test < 1 - 1e-9)


def group_codes(groups: ArrayLike, n_rows: int, n_parts: int) -> Indices:
    """Number the groups as they first appear."""
    names = np.asarray(groups)
    if names.shape != (n_rows,):
        raise ValueError(
            f"groups must name one group for each of the {n_rows:,} rows, "
            f"but has shape {names.shape}."
        )
    codes, distinct = pd.factorize(names)
    if n_missing := np.count_nonzero(codes < 0):
        raise ValueError(f"{n_missing:,} rows have no group. Give each one, or drop those rows.")
    if len(distinct) < n_parts:
        raise ValueError(
            f"The rows need at least {n_parts} groups, one for each part of the split, "
            f'and have {len(distinct)}. Give finer `groups`, or `split="random"` without any.'
        )
    return codes


def _cut(groups: Indices, sizes: NDArray) -> list[Indices]:
    """Cut the rows in their order, at the places nearest the sizes that no group straddles."""
    n_rows = len(groups)
    # Groups are numbered as they appear, so a place is free if all later numbers are higher.
    earlier, later = np.maximum.accumulate(groups), np.minimum.accumulate(groups[::-1])[::-1]
    places = np.r_[np.flatnonzero(earlier[:-1] < later[1:]) + 1, n_rows]
    if len(places) < np.count_nonzero(sizes):
        raise ValueError(
            "The groups overlap in time, so no split keeps both the order and the groups whole. "
            'Keep only the groups with `split="groups"`, or leave them out.'
        )
    ends = [0]
    for part, wanted in enumerate(np.cumsum(sizes)):
        usable = places[: len(places) - np.count_nonzero(sizes[part + 1 :])]
        usable = usable[usable > ends[-1]]
        ends.append(usable[np.abs(usable - wanted).argmin()] if sizes[part] else ends[-1])
    return np.split(np.arange(n_rows), ends[1:-1])


def _strata(groups: Indices, codes: Indices) -> Indices:
    """A group counts as its rarest class."""
    by_rarity = np.lexsort((codes, np.bincount(codes)[codes], groups))
    return codes[by_rarity[np.searchsorted(groups[by_rarity], np.arange(groups.max() + 1))]]


def _divide_groups(
    groups: Indices, codes: Indices, selection: float, test: float, rng: np.random.Generator
) -> Split:
    """Divide groups as if they were rows. Of a few draws, keep the one nearest the shares."""
    counts, n_groups, strata = np.bincount(codes), groups.max() + 1, _strata(groups, codes)
    if n_groups - len(np.unique(strata)) < (selection + test) * n_groups + 1:
        strata = np.zeros_like(strata)  # or too few groups could be held back
    shares = np.array([1 - selection - test, selection, test])

    def draw() -> Indices:
        parts = np.zeros(n_groups, dtype=np.intp)
        for part, chosen in enumerate(_divide(np.arange(n_groups), strata, selection, test, rng)):
            parts[chosen] = part
        return parts[groups]

    def fault(parts: Indices) -> tuple[int, float]:
        found = np.bincount(3 * codes + parts, minlength=3 * len(counts)).reshape(-1, 3)
        return int((found[:, 0] == 0).sum()), np.abs(found - np.outer(counts, shares)).sum()

    parts = min((draw() for _ in range(_GROUP_DRAWS)), key=fault)
    return Split(*(rng.permutation(np.flatnonzero(parts == part)) for part in range(3)))


def _shuffle_within_classes(rows: Indices, codes: Indices, rng: np.random.Generator) -> Indices:
    rows = rng.permutation(rows)
    return rows[np.argsort(codes[rows], kind="stable")]


def _divide(
    rows: Indices, codes: Indices, selection: float, test: float, rng: np.random.Generator
) -> Split:
    order = _shuffle_within_classes(rows, codes, rng)
    counts = np.unique(codes[rows], return_counts=True)[1]
    trains = _trains(selection, test)
    spare = counts - 1 if trains else counts
    n_test, n_selection = _part_sizes(len(rows), int(spare.sum()), test, selection, trains)
    in_test = _apportion(counts * test, spare, n_test, rng)
    in_selection = _apportion(
        counts * (test + selection) - in_test, spare - in_test, n_selection, rng
    )
    rank = np.arange(len(order)) - np.repeat(np.cumsum(counts) - counts, counts)
    is_test = rank < np.repeat(in_test, counts)
    is_held = rank < np.repeat(in_test + in_selection, counts)
    return Split(*(rng.permutation(order[part]) for part in (~is_held, is_held ^ is_test, is_test)))


def _part_sizes(
    n_rows: int, n_spare: int, test: float, selection: float, trains: bool
) -> tuple[int, int]:
    """How many rows test and how many select, when at most ``n_spare`` can be held back."""
    least_test, least_selection = int(test > 0), int(selection > 0)
    if n_spare < least_test + least_selection:
        reason = " and train on a row of each class" if trains else ""
        raise ValueError(f"{n_rows} rows are too few to hold some back{reason}. Add more rows.")
    if test + selection == 0:
        return 0, 0
    held = min(max(round(n_rows * (test + selection)), least_test + least_selection), n_spare)
    n_test = min(max(round(held * test / (test + selection)), least_test), held - least_selection)
    return n_test, held - n_test


def _apportion(ideal: NDArray, most: Indices, total: int, rng: np.random.Generator) -> Indices:
    """Whole numbers near ``ideal``, none above ``most``, that add up to ``total``."""
    given = np.clip(np.floor(ideal).astype(np.intp), 0, most)
    ideal = ideal + rng.random(len(ideal)) * 1e-6  # equal claims are settled by lot
    while short := total - int(given.sum()):
        step = 1 if short > 0 else -1
        movable = np.flatnonzero(given < most if short > 0 else given > 0)
        neediest = movable[np.argsort(step * (given - ideal)[movable])]
        given[neediest[: abs(short)]] += step
    return given
