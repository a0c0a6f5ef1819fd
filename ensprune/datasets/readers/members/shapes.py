"""What the values of columns are evidence of: scores, one member's classes, or long form."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import combinations, permutations
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ensprune.datasets import leaks
from ensprune.datasets.names import fewest_ids, is_named_like_time
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names
from ensprune.datasets.readers.sheet import Sheet
from ensprune.datasets.readers.values import NUMBER_GAPS, is_fraction_key, label_key

Family = dict[str, Cells]  # columns whose names differ in one place, by what stands there

_CUT = re.compile(r"(?<=[^\w#]|_)|(?=[\W_])|(?<=[^\W\d])(?=\d)|^|$")
_SAMPLE = 500
_MOST_PAIRED = 20  # columns that are tried as the id and the member of long form


def rows_of(sheet: Sheet, rows: Any) -> Sheet:
    columns = {name: column.take(rows) for name, column in sheet.columns.items()}
    return replace(sheet, columns=columns, lines=sheet.lines[rows])


def is_score(cells: Cells, classes: Collection[str] = ()) -> bool:
    """Whether a column holds fractions that are no classes, and not just the odd one."""
    if pa.types.is_floating(cells.column.type) and not cells.is_whole and cells.span[1] <= 1:
        return True
    keys = cells.label_keys(20)
    odd = np.array([is_fraction_key(key) and key not in classes for key in keys])
    rest = set(np.compress(~odd, keys)) - NUMBER_GAPS
    share = np.average(odd, weights=cells.counts[:20])
    return bool(share > (0 if rest <= {"0", "1"} else 0.2))


def is_id_or_time(cells: Cells, unnamed: bool = False) -> bool:
    """Whether it says whose a row is, or when it was. An `unnamed` id differs on every row."""
    if pa.types.is_floating(cells.column.type) or len(cells.texts) <= 5:
        return False
    is_named = fewest_ids(cells.name) or is_named_like_time(cells.name)
    is_id = is_named or (unnamed and cells.counts.max() == 1)
    return cells.is_date or bool(is_id and not cells.has_fractions)


def families(
    columns: Mapping[str, Cells], known: Collection[str] = ()
) -> list[tuple[tuple[str, str], Family]]:
    """Every family, with the rest of its name. First come those that name most `known` classes."""
    found: dict[tuple[str, str], Family] = {}
    for title, cells in columns.items():
        cuts = [cut.start() for cut in _CUT.finditer(title)]
        for start, end in combinations(sorted({*cuts[:12], *cuts[-12:]}), 2):
            found.setdefault((title[:start], title[end:]), {})[title[start:end]] = cells

    def rank(item: tuple[tuple[str, str], Family]) -> tuple[int, int, int]:
        n_known = sum(label_key(part) in known for part in item[1]) if known else 0
        return -n_known, -len(item[1]), -len("".join(item[0]))

    return sorted(found.items(), key=rank)


def distributions(
    columns: Mapping[str, Cells], known: Collection[str] = ()
) -> Iterator[tuple[tuple[str, str], Family]]:
    """The families that add up to 1, and so are one member's classes."""
    taken: set[Cells] = set()
    tried = set()
    scores = cache(is_score)
    for rest, whole in families(columns, known):
        if len(whole) < 2 or taken.issuperset(whole.values()):
            continue
        # Other columns may be named alike, as "rf_label" is beside "rf_cat" and "rf_dog".
        for keeps in (lambda *_: True, lambda _, c: scores(c), lambda n, _: label_key(n) in known):
            family = {part: cells for part, cells in whole.items() if keeps(part, cells)}
            if len(own := frozenset(family.values())) > 1 and own not in tried and not own & taken:
                tried.add(own)
                if _adds_up(own):
                    taken |= own
                    yield rest, family
                    break


def _adds_up(family: Collection[Cells]) -> bool:
    total: Any = 0
    for cells in family:
        total = total + cells.numbers[:: len(cells.column) // _SAMPLE + 1]
        if np.mean(total <= 1.05) < 0.9 * np.mean(total == total) or np.isnan(total).all():
            return False
    return np.sum(np.abs(total - 1) <= 0.05) > max(0.9 * np.sum(total > 0), np.sum(total == 0))


def long_form(sheet: Sheet, among: Collection[str]) -> tuple[Cells, str | None] | None:
    """The column that names members, and any id that occurs at most once for each of them."""
    order = sorted(among, key=lambda n: (not names.MEMBER.fullmatch(n), not leaks.ID.fullmatch(n)))
    plain = [Cells(sheet, n) for n in order[:_MOST_PAIRED] if not names.PREDICTION.fullmatch(n)]
    plain = [cells for cells in plain if not is_score(cells)]
    n_rows, truths = len(sheet.lines), names.named_truth(sheet.names)
    pairs = permutations((cells for cells in plain if cells.name not in truths), 2)
    for member, ids in sorted(pairs, key=lambda pair: pair[0].texts[0].as_py()[:1].isdigit()):
        n_members, n_ids = len(member.texts), len(ids.texts)
        is_named = names.MEMBER.fullmatch(member.name)
        is_full = n_members * n_ids < 2 * n_rows and n_ids >= max(n_members, 5)
        spare = n_rows / 50 * bool(is_named)  # a log's few double entries are refused later
        fits = 1.5 * n_ids <= n_rows <= n_members * n_ids + spare and (is_named or is_full)
        if fits and _repeats(member, ids) <= spare and (is_named or _is_one_member(member, ids)):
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
    few = rows_of(ids.sheet, np.flatnonzero(ids.coded[1] < 100))
    columns = {n: Cells(few, n) for n in few.names if not names.is_bookkeeping(n)}
    varying = {name: cells for name, cells in columns.items() if name not in few.indexes}
    for key in (Cells(few, ids.name), Cells(few, member.name)):  # what either settles does not
        varying = {n: c for n, c in varying.items() if _repeats(c, key) < _repeats(key, key)}
    groups = [family.values() for _, family in distributions(varying)]
    scores = [is_score(cells) for cells in set(varying.values()).difference(*groups)]
    has_one_truth = not varying.keys() & names.named_truth(columns)
    return has_one_truth and max(len(groups) + sum(scores), scores.count(False)) == 1
