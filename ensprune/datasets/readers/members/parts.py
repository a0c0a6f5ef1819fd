"""Predictions that come in parts, a file or a run of rows for each member, on the same rows."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensprune.datasets import leaks
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names, shapes
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import LABEL_GAPS, as_texts, is_among, label_key, quote


def aligned_parts(sheets: Sequence[Sheet], options: Options) -> dict[str, Sheet]:
    """Each part, with a row for every id, which is its `key`."""
    listed = [part for sheet in sheets for part in _split(sheet, options)]
    is_uneven = len({len(s.lines) for s in sheets}) == 1 < len({len(p.lines) for _, p in listed})
    is_amiss = sheets[1:] and (is_uneven or len(dict(listed)) < len(listed))
    if is_amiss and not any(names.MEMBER.fullmatch(n) for sheet in sheets for n in sheet.names):
        listed = [(names.stem(s), s) for s in sheets]  # each has a row for every shop and day, say
    ((owner, times),) = Counter(owner for owner, _ in listed).most_common(1)
    if times > 1:
        raise ValueError(f"{times} files or members are named {owner!r}. Rename them.")
    parts = dict(listed) if listed[1:] else {"": listed[0][1]}
    key = _key(list(parts.values()), options) if listed[1:] else None
    if key is None:
        _check_in_step(parts)
        return parts

    ids = {owner: _ids(part, str(_own_key(part, key))) for owner, part in listed}
    union = ids[listed[0][0]]
    in_step = all(own.equals(union) for own in ids.values())
    union = union if in_step else pa.chunked_array(ids.values()).unique()
    limits.check_shape(sheets[0].name, len(union), len(parts), limits.MAX_PREDICTION_CELLS)
    for owner, part in listed:
        columns = {n: c for n, c in part.columns.items() if n != _own_key(part, key)}
        lines = np.arange(len(union)) + 1
        if not in_step:
            values, times = ids[owner].value_counts().flatten()
            if twice := values.filter(pc.greater(times, 1))[:1].to_pylist():
                raise ValueError(
                    f"{owner!r} has several rows of {key.name} {quote(twice)}, so its rows cannot "
                    "be matched. Give each row its own id, or name another column as `id_column`."
                )
            places = pc.index_in(union, ids[owner])
            columns = {name: column.take(places) for name, column in columns.items()}
            lines[np.array(places.is_null())] = 0
        columns = {key.name: pa.chunked_array([union]), **columns}
        parts[owner] = replace(part, columns=columns, lines=lines, key=key.name)
    shared = sum(part.lines > 0 for part in parts.values()) > 1
    fewest = min(map(len, ids.values())) / 2 if len(parts) == len(sheets) else -1
    if strays := [o for o, part in parts.items() if np.count_nonzero(part.lines[shared]) <= fewest]:
        raise ValueError(
            f"{quote(strays)} and the other files share too few of their values of {key.name!r}. "
            "Give every member's predictions on the same rows."
        )
    return parts


def _check_in_step(parts: Mapping[str, Sheet]) -> None:
    """Refuse parts that cannot be matched by their order."""
    if len({len(part.lines) for part in parts.values()}) > 1:
        counts = ", ".join([f"{owner!r} has {len(p.lines):,}" for owner, p in parts.items()][:8])
        raise ValueError(
            f"The members' rows differ in number ({counts}), and share no id to match them by. "
            "Add an id column to each or, if a header was taken for a row, give `header=True`."
        )
    for part in parts.values() if len(parts) > 1 else ():
        for index in (Cells(part, name) for name in part.indexes):
            if index.is_id() and index.span[0] <= 1 and (np.diff(index.numbers) < 0).any():
                raise ValueError(
                    f"The index of {part.name} shows that its rows were shuffled, and not every "
                    "file has it. Save every file with that index, or all in one order without it."
                )
    first, *others = parts.values()
    for name in (n for n in first.names if others and all(n in part.columns for part in others)):
        columns = {owner: Cells(part, name) for owner, part in parts.items()}
        if _is_reordered(name, [*columns.values()]) and (problem := disagreement(columns)):
            raise ValueError(f"{problem} Give every file an id, or the same order of rows.")


def _is_reordered(name: str, columns: list[Cells]) -> bool:
    """Whether they hold the same values, as shops or days do, and members' labels hardly would."""
    first = columns[0]
    if not names.core(name) or len(first.column) < 20 or first.is_score():
        return False
    counts = [dict(zip(cells.texts.to_pylist(), cells.counts, strict=True)) for cells in columns]
    is_key = len(first.texts) >= 5 or np.ptp(first.counts) == 0
    return bool(is_key and all(own == counts[0] for own in counts))


def _split(sheet: Sheet, options: Options) -> Iterator[tuple[str, Sheet]]:
    """The sheet itself or, if it has a row for each member and id, each member's rows."""
    given = set(map(sheet.find, [options.target, options.groups, *(options.kinds or ())]))
    if not (found := shapes.long_form(sheet, [n for n in sheet.names if n not in given])):
        yield names.stem(sheet), sheet
        return
    cells, key = found
    limits.check_members(sheet.name, len(cells.texts))
    rest = {name: column for name, column in sheet.columns.items() if name != cells.name}
    rest = dict(zip(rest, pa.table(rest).combine_chunks().columns, strict=True))
    notes = [*sheet.notes, f"The rows are in long form: each value of {cells.name!r} is a member."]
    runs = np.split(np.argsort(cells.coded[1], kind="stable"), np.cumsum(cells.counts)[:-1])
    for member, rows in zip(cells.texts.to_pylist(), runs, strict=True):
        yield member.strip(), replace(sheet, columns=rest, notes=notes, key=key).take(rows)


def _key(parts: list[Sheet], options: Options) -> Cells | None:
    """The column that matches rows. An index may have been reset, so it is the last choice."""
    first = parts[0]
    if given := options.id_column or first.key:
        names_in_parts = [part.require(given) for part in parts]
        return Cells(first, names_in_parts[0])
    keys, truths = [], [first.find(options.target), *names.named_truth(first.names)]
    for cells in (Cells(first, name) for name in first.names if name not in truths):
        if not names.PREDICTION.fullmatch(cells.name) and all(_own_key(p, cells) for p in parts):
            is_named = bool(leaks.ID.fullmatch(cells.name))
            is_distinct = len(cells.texts) == len(cells.column) and not cells.is_score()
            if cells.is_id() or (is_distinct and (cells.is_index() or _all_in(parts[-1], cells))):
                keys.append((cells.is_index(), not is_named, cells.name))
    return Cells(first, min(keys)[-1]) if keys else None


def _own_key(part: Sheet, key: Cells) -> str | None:
    """The part's column of that name, or else its id under another name."""
    ids = filter(leaks.ID.fullmatch, part.names if leaks.ID.fullmatch(key.name) else ())
    return part.find(key.name) or next((n for n in ids if _all_in(part, key, n)), None)


def _all_in(part: Sheet, key: Cells, name: str | None = None) -> bool:
    """Whether the ids of one are all among the other's; under one name, most will do."""
    sides = sorted([_ids(key.sheet, key.name), _ids(part, part.require(name or key.name))], key=len)
    return bool(np.mean(pc.is_in(*sides)) >= (1 if name else 0.8))


def _ids(sheet: Sheet, name: str) -> pa.Array:
    return id_texts(sheet.texts(name))


def id_texts(texts: pa.Array | list[str]) -> pa.Array:
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), r"\.0$", "")


def disagreement(columns: Mapping[str, Cells]) -> str:
    """Where the parts' columns differ by more than spelling, rounding or a gap, if anywhere."""
    known = None
    for owner, cells in columns.items():
        known = known or Cells(replace(cells.sheet, columns={"": merged(columns)}), "")
        if cells.column.equals(known.column):
            continue
        ours, theirs = as_texts(known.column), as_texts(cells.column)
        differ = np.array(pc.not_equal(ours, theirs)) & ~is_among(ours, LABEL_GAPS)
        if not cells.is_whole:
            differ &= ~np.isclose(known.numbers, cells.numbers, rtol=1e-6, atol=1e-12)
        for row in np.flatnonzero(differ & ~is_among(theirs, LABEL_GAPS)):
            if label_key(one := ours[row].as_py()) != label_key(two := theirs[row].as_py()):
                where = f"{cells.name!r} {cells.sheet.place(row)}"
                return f"The members disagree on {where}: {owner!r} has {two!r}, not {one!r}."
    return ""


def merged(columns: Mapping[str, Cells]) -> pa.ChunkedArray:
    """The first column, with the others' values where it has no row, or an empty cell."""
    column, *others = (cells.column for cells in columns.values())
    while others and pc.any(gaps := pc.equal(as_texts(column), "")).as_py():
        column = pc.if_else(gaps, as_texts(others.pop(0)), as_texts(column))
    return column
