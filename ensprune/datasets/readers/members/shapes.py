"""What the values of columns are evidence of: scores, one member's classes, or long form."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensprune.datasets import leaks
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names
from ensprune.datasets.readers.sheet import Sheet
from ensprune.datasets.readers.values import label_key

_CUT = re.compile(r"(?<=[^\w#]|_)|(?=[\W_])|(?<=[^\W\d])(?=\d)|^|$")
_SAMPLE = 500
_MOST_PAIRED = 20  # columns that are tried as the id and the member of long form


class Family(NamedTuple):
    """Columns whose titles differ in one place, by what stands there."""

    before: str
    after: str
    columns: dict[str, Cells]


def is_id_or_time(cells: Cells) -> bool:
    """Whether it says whose a row is, or when it was."""
    return cells.as_id_or_time() is not None and len(cells.texts) > 5 and not cells.is_score()


def families(columns: Iterable[Cells], known: Collection[str] = ()) -> list[Family]:
    """Every family within a part. First come those that name most `known` classes."""
    found: dict[tuple[str, str, str], dict[str, Cells]] = {}
    for cells in columns:
        title, cuts = cells.title, [cut.start() for cut in _CUT.finditer(cells.title)]
        for start, end in combinations(sorted({*cuts[:12], *cuts[-12:]}), 2):
            found.setdefault((cells.owner, title[:start], title[end:]), {})[title[start:end]] = (
                cells
            )

    def rank(family: Family) -> tuple[int, int, int]:
        n_known = sum(label_key(part) in known for part in family.columns)
        return -n_known, -len(family.columns), -len(family.before + family.after)

    return sorted((Family(*rest[1:], own) for rest, own in found.items()), key=rank)


def distributions(columns: Iterable[Cells], known: Collection[str] = ()) -> Iterator[Family]:
    """The families that add up to 1, and so are one member's classes."""
    taken: set[Cells] = set()
    is_score = cache(Cells.is_score)
    for before, after, whole in families(columns, known):
        if len(whole) < 2 or taken.issuperset(whole.values()):
            continue
        # Other columns may be named alike, as "rf_label" is beside "rf_cat" and "rf_dog".
        scores = {part: cells for part, cells in whole.items() if is_score(cells)}
        classes = {part: cells for part, cells in whole.items() if label_key(part) in known}
        for own in (whole, scores, classes):
            if len(own) > 1 and taken.isdisjoint(own.values()) and _adds_up(own.values()):
                taken.update(own.values())
                yield Family(before, after, own)


def in_distributions(columns: Iterable[Cells]) -> set[Cells]:
    return {cells for family in distributions(columns) for cells in family.columns.values()}


def _adds_up(family: Collection[Cells]) -> bool:
    total: Any = 0
    for cells in family:
        total = total + cells.numbers[:: len(cells.column) // _SAMPLE + 1]
        if np.mean(total <= 1.05) < 0.9 * np.mean(total == total) or np.isnan(total).all():
            return False
    return np.sum(np.abs(total - 1) <= 0.05) > max(0.9 * np.sum(total > 0), np.sum(total == 0))


def long_form(sheet: Sheet, among: Collection[str]) -> tuple[Cells, str | None] | None:
    """The column that names members, and any id that occurs once for each of them."""
    order = sorted(among, key=lambda n: (not names.MEMBER.fullmatch(n), not leaks.ID.fullmatch(n)))
    plain = [Cells(sheet, n) for n in order[:_MOST_PAIRED] if not names.PREDICTION.fullmatch(n)]
    plain = [cells for cells in plain if not cells.is_score()]
    n_rows, truths = len(sheet.lines), names.named_truth(sheet.names)
    pairs = permutations((cells for cells in plain if cells.name not in truths), 2)
    for member, ids in sorted(pairs, key=lambda pair: pair[0].texts[0].as_py()[:1].isdigit()):
        n_members, n_ids = len(member.texts), len(ids.texts)
        is_named, n_pairs = bool(names.MEMBER.fullmatch(member.name)), n_members * n_ids
        is_full = n_pairs < 2 * n_rows and n_ids >= max(n_members, 5)
        if 1.5 * n_ids <= n_rows < 2 * n_pairs and (is_named or is_full):
            twice = _repeats(member, ids)  # such entries are refused later
            fits = twice <= n_rows / 50 * is_named or n_rows - twice == n_pairs
            if fits and (is_named or _is_one_member(member, ids)):
                return member, ids.name
    # With no id, it takes a name, and values that are not the labels of a member called "model".
    for member in (cells for cells in plain if names.MEMBER.fullmatch(cells.name)):
        labels = {key for cells in plain if cells is not member for key in cells.label_keys()}
        if 1 < len(member.texts) < n_rows and labels.isdisjoint(member.label_keys()):
            return member, None
    return None


def _repeats(one: Cells, other: Cells) -> int:
    """How many rows have a pair of values that an earlier row has."""
    pairs = one.coded[1].astype(np.int64) * len(other.texts) + other.coded[1]
    return len(pairs) - len(pd.unique(pairs))


def _is_one_member(member: Cells, ids: Cells) -> bool:
    """Whether an id's rows differ in one prediction. A patient's visits differ in every one."""
    few = ids.sheet.take(np.flatnonzero(ids.coded[1] < 100))
    titles = [name for name in few.names if not names.is_bookkeeping(name)]
    varying = [Cells(few, name) for name in titles if name not in few.indexes]
    for key in (Cells(few, ids.name), Cells(few, member.name)):  # what either settles does not
        varying = [cells for cells in varying if _repeats(cells, key) < _repeats(key, key)]
    groups = [family.columns.values() for family in distributions(varying)]
    scores = [cells.is_score() for cells in set(varying).difference(*groups)]
    has_one_truth = {cells.name for cells in varying}.isdisjoint(names.named_truth(titles))
    return has_one_truth and max(len(groups) + sum(scores), scores.count(False)) == 1
