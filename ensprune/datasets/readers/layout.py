"""Finding the table among rows of text: its header, and what is not data above, below or beside."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress, islice, repeat, zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensprune._words import counted
from ensprune.datasets import leaks
from ensprune.datasets.readers import limits, values
from ensprune.datasets.readers.sheet import Options, Sheet, column_names, usual_target
from ensprune.datasets.readers.values import NUMBER_GAPS, is_among, label_key, quote, tidy

Row = tuple[int, list[str]]  # a line's number, and its cells

HEAD = 200  # rows, in which the header is looked for

_BATCH_CELLS = 1_000_000  # that are Python strings at once
_DEEPEST_HEADER = 40
_COLUMNS_SEEN = 40  # at each end of a wide table
_SURE_NAMES = ("truth", "y_true", "label", "class")
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|summe|gesamt|mean|average):?\s*", re.IGNORECASE)


class Grid(NamedTuple):
    """Rows of any length, padded with empty cells."""

    table: pa.Table
    widths: np.ndarray
    lines: np.ndarray


def tabulate(
    name: str,
    rows: Iterable[Row],
    options: Options,
    max_cells: int,
    separator: str = "",
    read_rest: Callable[[list[Row], int], Grid] | None = None,
) -> Sheet:
    """The rows as a sheet. `read_rest` gives all the data, from its first rows and its width."""
    first = options.header_row or 1
    rows = (row for row in rows if row[0] >= first and any(map(str.strip, row[1])))
    head = list(islice(rows, HEAD))
    if options.header_row and first not in dict(head):
        raise ValueError(f"Line {first} of {name} is empty, so it cannot be the header.")
    limits.check_shape(name, 0, max((len(cells) for _, cells in head), default=0))
    header, start = _find_header([cells for _, cells in head], options) if head[1:] else (0, 1)
    if start >= len(head):
        return Sheet(name, {}, np.arange(0))
    widths = Counter(len(cells) for _, cells in head[start:])
    width = widths.most_common(1)[0][0]
    titles, notes = [""] * width if header is None else head[header][1], []
    if skipped := [line for index, (line, _) in enumerate(head[:start]) if index != header]:
        used = "" if header is None else f" The header is taken from line {head[header][0]}."
        notes.append(f"Skipped as titles or units: {_name_lines(skipped)}.{used}")
    if header is None:
        notes.append("The first row looks like data, so the columns are named by their number.")
    if titles[0].startswith("# ") or (titles[0] == "#" and len(titles) > width):  # NumPy's way
        titles = titles[1:] if titles[0] == "#" else [titles[0][2:], *titles[1:]]
    if len(titles) == width - 1 and any(cells[-1].strip() for _, cells in head[start:]):  # R's way
        titles = ["", *titles]
        notes.append("The header is one name short, so the first column has none.")

    rest = chain(head[start:], rows)
    grid = read_rest(head[start:], width) if read_rest else grid_of(name, rest, max_cells)
    body, lines, remarks = read_body(name, grid, titles)
    columns: dict[str, pa.ChunkedArray] = {}
    indexes, apart = list[str](), False
    for title, final, column in zip(titles, column_names(name, titles), body, strict=True):
        nameless = header is not None and not title.strip()
        if apart or not title.strip():
            n_filled = np.count_nonzero(~_equals(column, ""))
            if n_filled <= len(column) / 10 * (apart or nameless):
                apart = bool(columns)
                if n_filled or title.strip():
                    notes.append(f"Column {final!r} is skipped as a remark beside the table.")
                continue
        if leaks.INDEX.fullmatch(final) or (nameless and len(columns) == len(indexes)):
            indexes.append(final)
        columns[final] = column
    return Sheet(
        name, columns, lines, separator, header is not None, indexes, notes=notes + remarks
    )


def grid_of(name: str, rows: Iterator[Row], max_cells: int) -> Grid:
    tables, widths, lines, widest = list[pa.Table](), list[int](), list[int](), 1
    while batch := list(islice(rows, max(_BATCH_CELLS // widest, 1) if tables else HEAD)):
        lines += [line for line, _ in batch]
        widths += [len(cells) for _, cells in batch]
        limits.check_shape(name, len(lines), widest := max(widths), max_cells)
        columns = zip_longest(*(cells for _, cells in batch), fillvalue="")
        tables.append(pa.table({str(j): column for j, column in enumerate(columns)}))
    return Grid(stack(tables or [pa.table({})]), np.array(widths), np.array(lines))


def stack(tables: list[pa.Table]) -> pa.Table:
    """Tables of text, one below another, as wide as the widest."""
    table = pa.concat_tables(tables, promote_options="default")
    return pa.table([column.fill_null("") for column in table.columns], table.column_names)


def read_body(name: str, grid: Grid, titles: list[str]) -> tuple[list, np.ndarray, list[str]]:
    """The columns under the titles, and their lines, without the rows that are not data."""
    (table, widths, lines), width = grid, len(titles)
    columns = table.columns
    columns += [pa.chunked_array([pa.repeat("", len(lines))]) for _ in range(len(columns), width)]

    def like(cells: list[str], start: int = 0) -> np.ndarray:
        """Which rows hold just these cells, from column `start` on."""
        rows = np.arange(len(lines))
        for column, cell in zip(columns[start:], chain(cells, repeat("")), strict=False):
            if len(rows):
                rows = rows[_equals(column.take(rows), cell)]
        return np.bincount(rows, minlength=len(lines)) > 0

    skipped = like([], 1) & ((width > 2) | (widths < width))
    lone = np.flatnonzero(skipped & (widths >= width))  # a number or a code is data, and no remark
    firsts = values.as_texts(columns[0].take(lone))
    skipped[lone] = ~np.array(pc.match_substring_regex(firsts, r"^[^\s#]*\d\S*$"), bool)
    short = np.flatnonzero(widths < width)
    skipped[short] |= np.array(pc.starts_with(values.as_texts(columns[0].take(short)), "#"), bool)
    # Joined files repeat their header, but a row of data may equal a header of numbers.
    if not all(map(values.is_numeric_key, titles)):
        skipped |= like(titles) | like(titles[not titles[0] :])
    is_blank = like([])
    data = np.flatnonzero(~skipped & ~is_blank)
    # Totals come last, and "average", say, is none if it is a value of the column.
    while len(data) and _TOTAL.fullmatch(word := str(columns[0][int(data[-1])])):
        if _equals(columns[0], word).sum() > 1:
            break
        skipped[data[-1]], data = True, data[:-1]
    for row in data[~like([], width)[data]][:1]:
        raise ValueError(
            f"Line {lines[row]} of {name} has {widths[row]} values, but the table has {width} "
            "columns. Put quotes round any value that holds the separator, and only one "
            "separator between two values."
        )
    named = max((j + 1 for j, title in enumerate(titles) if title), default=width)
    remarks = {
        "Skipped as remarks, totals or repeated headers": lines[skipped & ~is_blank].tolist(),
        "Too few values, so the last ones count as missing": lines[
            data[widths[data] < named]
        ].tolist(),
    }
    notes = [f"{remark}: {_name_lines(where)}." for remark, where in remarks.items() if where]
    kept = [column if len(data) == len(lines) else column.take(data) for column in columns[:width]]
    return kept, lines[data], notes


def _equals(column: pa.ChunkedArray, text: str) -> np.ndarray:
    if column.type == pa.string():
        return np.array(pc.equal(pc.ascii_trim_whitespace(column), text.strip()))
    return np.array(column.is_null()) & (text == "")


def _folded(text: str) -> str:
    return tidy(text).casefold()


def _name_lines(numbers: list[int]) -> str:
    if len(numbers) > 4:
        return f"{counted(len(numbers), 'line')}, the first being {min(numbers)}"
    return f"line{'s' if len(numbers) > 1 else ''} {quote(sorted(numbers))}"


def _find_header(rows: list[list[str]], options: Options) -> tuple[int | None, int]:
    """The positions of the header, if there is one, and of the first row of data."""
    filled = [len(row) - list(map(str.strip, row)).count("") for row in rows]
    usual = float(np.median(filled[len(rows) // 2 :]))
    width = Counter(map(len, rows[len(rows) // 2 :])).most_common(1)[0][0]
    full = (  # pandas gives an index no name
        index
        for index, row in enumerate(rows[:_DEEPEST_HEADER])
        if (filled[index] > max(usual / 2, usual > 1) or (len(row) == width == 2 and not row[0]))
        and not (row[0].startswith("#") and len(row) < width - 1)
    )
    start = 0 if options.header_row else next(full, 0)
    if options.header is False:
        return None, start
    opens, continues = _headings(rows, start)
    end, deepest = start + 1, min(len(rows) - 1, _DEEPEST_HEADER)
    while end < deepest and continues[end]:
        end += 1
    end = start + 1 if end == deepest else end  # all text, so nothing stands out
    if options.header_row:
        return 0, end
    wanted = _folded(str(options.target or ""))
    for index in reversed(range(end) if wanted and not wanted.isdigit() else ()):
        if filled[index] > min(usual - 1, 1) and wanted in map(_folded, rows[index]):
            return index, end
    if not opens and not (end > start + 1 and not NUMBER_GAPS & set(rows[start + 1])):
        unique = set(rows[start]).difference(*rows[start + 1 :])
        has_names = options.header or any(cell.lower() in _SURE_NAMES for cell in unique)
        return (start, start + 1) if has_names else (None, start)

    def likeness(index: int) -> tuple[int, bool, int]:
        """Titles, group names and units have gaps, repeats and phrases; names have fewest."""
        names = set(rows[index]) - {""}
        return len(names), bool(usual_target(list(names))), sum(map(str.isidentifier, names))

    headings = [index for index in range(start, end) if not rows[index][0].startswith("# ")]
    return max(headings or [end - 1], key=likeness), end


def _headings(rows: list[list[str]], start: int) -> tuple[bool, np.ndarray]:
    """Whether row `start` is out of place in the columns, and which could be headings below."""
    width = max(map(len, rows))
    seen = [j for j in range(width) if min(j, width - 1 - j) < _COLUMNS_SEEN]
    texts = [[row[j] if j < len(row) else "" for j in seen] for row in rows]
    flat = pa.array(list(chain(*texts))).dictionary_encode()
    distinct, places = flat.dictionary, flat.indices.to_numpy().reshape(len(rows), -1)
    numbers = values.parse_numbers(distinct, ".")
    is_word = np.isnan(numbers)
    is_word[is_word] = np.isnan(values.parse_numbers(distinct.filter(is_word), ","))
    numbers, is_number = numbers[places], ~is_word[places]
    present = ~is_among(distinct, NUMBER_GAPS)[places]
    body = slice(min(start + 1, len(rows) - 1), None)
    numeric = is_number[body].sum(axis=0) > present[body].sum(axis=0) / 2
    repeats = np.zeros_like(present)
    # Joined files repeat their header, which must not make its names look like values.
    counts = [index == start or row != rows[start] for index, row in enumerate(rows)]
    for j in np.flatnonzero(~numeric & present[body].any(axis=0)):
        key = {text: label_key(text) for text in {row[j] for row in texts}}
        times = Counter(key[row[j]] for row in compress(texts, counts))
        repeats[:, j] = [times[key[row[j]]] > 1 for row in texts]
    labelled = present & (repeats[body].mean(axis=0) > 0.8)
    words, figures = (present & numeric & ~is_number).sum(1), (numeric & is_number).sum(1)
    strangers, familiar = (labelled & ~repeats).sum(1), (labelled & repeats).sum(1)
    # It takes more to call a second row a heading, since that loses it.
    is_empty = ~present.any(axis=1) & ~repeats.all(axis=1)  # "None" may be a usual answer
    continues = (figures + familiar == 0) & (is_empty | (words > 0) | (strangers > 2))

    odd, fitting = (words + strangers)[start], (familiar + figures)[start]
    steps = np.diff(numbers[start, numeric & is_number[start]])
    counts_up = set(steps) == {1}  # columns may be named 0, 1, 2, or by years or wavelengths
    if [cell for cell in rows[start] if cell] == list(map(str, range(len(steps) + 1))):
        return len(steps) >= 3 or rows.count(rows[start]) == 1, continues
    if counts_up or (len(steps) >= 4 and steps.min() > 0):
        is_long_run = counts_up and len(steps) >= 3 and not familiar[start]
        return odd > familiar[start] or is_long_run, continues
    # A name may be a value of its own column, but a word that stands above numbers is a name.
    is_unique = (places[start] == places[counts]).sum(axis=0) == 1
    tops_numbers = numeric.any() and (present[start] & is_unique & ~is_number[start])[numeric].all()
    return odd > fitting or not fitting or tops_numbers, continues
