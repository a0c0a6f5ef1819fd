"""Delimited text, split by Arrow: into rows to find the header, and into columns below it."""

import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import dropwhile, groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from ensprune.datasets.readers import limits
from ensprune.datasets.readers.layout import HEAD, Grid, Row, stack, tabulate
from ensprune.datasets.readers.sheet import Options, Sheet

_SEPARATORS = ["\t", ";", ",", "|", "\t+", " +"]  # of those that fit equally well, the first
# Lines of plain numbers, of which one shows that the point is the decimal mark.
_MEASUREMENTS = re.compile(r"(?ms)(?=.*?^-?(0\.\d|\d+\.(\d\d?|\d{4,})$))[-+.e\d\n]*")
_WIDTH = attrgetter("actual_columns")
_NAME = re.compile(r"([^\d,;\t|][^,;\t|]*)?")
_WHOLE_CELL = re.compile(r"[^,;\t|]*|[^\w,;]*[\d.,]+(e[-+]?\d+)?[^\w,;]*", re.IGNORECASE)


class _Dialect(NamedTuple):
    separator: str  # with a "+" if a run of them is one
    quote: str = '"'
    escape: str = ""

    def pattern(self, template: str) -> re.Pattern[bytes]:
        """In the template, S is the separator, Q the quote, and C a whole cell in quotes."""
        cell = rf"Q(?:[^Q{self.escape * 2}]++|QQ" + r"|\\." * len(self.escape) + ")*+Q"
        marks = {ord("S"): re.escape(self.separator[0]), ord("Q"): self.quote}
        return re.compile(template.replace("C", cell).translate(marks).encode(), re.M | re.S)

    def plain(self, content: bytes) -> bytes:
        """With single separators, and no space before a cell's quote, as Arrow needs them."""
        if self.separator.endswith("+"):
            content = re.sub(rb"(?m)^[ \t]+|[ \t]+$", b"", content)
            content = re.sub(rb"[ \t]*\t[ \t]*", self.separator[0].encode(), content)
            return self.pattern(r"((?<![^S\n])C)|(S)S+").sub(rb"\1\2", content)
        if self.quote.encode() in content and f" {self.quote}".encode() in content:
            return self.pattern(r"(?<![^S\n]) *(C)").sub(rb"\1", content)
        return content


def read_delimited(name: str, content: bytes, options: Options, max_cells: int) -> Sheet:
    first = options.header_row or 1
    content = content[_start_of(content, first) :]
    dialect = _dialect(name, content)
    content = dialect.plain(content)
    # Arrow would let a stray quote swallow the lines after it.
    record = r"(?:[^Q\n]++|(?<![^S\n])C *(?![^S\n])|(?<=[^S\n])Q)*+(?:\n|\Z)"
    if has_quotes := dialect.quote.encode() in content:
        whole: Any = dialect.pattern(f"(?:{record})*+").match(content)
        if (end := whole.end()) < len(content):
            line = first + content.count(b"\n", 0, end)
            fix = "Put the whole value in quotes and double any quote inside it."
            raise ValueError(f"Line {line} of {name} has a stray quote. {fix}")
    filled = (m for m in dialect.pattern(record).finditer(content) if m[0].strip(b",;|\t \n"))
    end = max((match.end() for match in islice(filled, HEAD)), default=0)

    def read_rest(head: list[Row], width: int) -> Grid:
        line = head[0][0]
        rest = memoryview(content)[_start_of(content, line - first + 1) :]
        limits.check_shape(name, content.count(b"\n") + first - line - 1, width, max_cells)
        tops = () if options.kinds else zip(*(cells for _, cells in head), strict=False)
        floats = {j for j, top in enumerate(tops) if _are_measurements(top)}
        grid = _split(name, rest, dialect, width, floats, has_quotes)
        return grid._replace(lines=grid.lines + line)

    head = ((first + line, cells) for line, cells in _rows(name, content[:end], dialect))
    return tabulate(name, head, options, max_cells, dialect.separator[0], read_rest)


def _are_measurements(cells: Collection[str]) -> bool:
    return len(set(cells)) > 150 and bool(_MEASUREMENTS.fullmatch("\n".join(cells)))


def _start_of(content: bytes, line: int) -> int:
    return sum(map(len, islice(io.BytesIO(content), line - 1)))


def _dialect(name: str, content: bytes) -> _Dialect:
    """The separator that cuts the first lines into most rows of one length, and whole cells."""
    text = ""
    lines = (line for line in io.BytesIO(content) if line.strip() and not line.startswith(b"#"))
    for count, line in enumerate(lines, start=1):
        limits.check_line(name, len(line))
        if len(text := text + line.decode()) > (20_000 if count >= 10 else 200_000):
            break
    is_single = '"' not in text and re.search(r"(?m)(^|[,;\t| ])'[^'\n]*'([,;\t| ]|$)", text)
    is_doubled = re.search(r'(?<!\\)""\w', text)
    is_escaped = re.search(r'\\"[^",;\t|\n]|\\""[,;\t|\n]', text) and not is_doubled
    quoting = "'" if is_single else '"', "\\" if is_escaped else ""

    def fit(dialect: _Dialect) -> tuple[bool, float]:
        rows = [cells for _, cells in _rows(name, dialect.plain(text.encode()), dialect)]
        width, times = Counter(map(len, rows)).most_common(1)[0]
        whole = [bool(_WHOLE_CELL.fullmatch(cell)) for cells in rows for cell in cells]
        # A header that fits every row below decides, as their cells may be lists, such as a|b|c.
        header, *body = dropwhile(lambda cells: len(cells) != width, rows)
        is_headed = len(body) < times and all(map(_NAME.fullmatch, header))
        is_sure = is_headed and min(width, times) > 1 and not dialect.separator.endswith("+")
        return is_sure, (width > 1) * times * (0.01 + sum(whole) / len(whole))

    dialects = [_Dialect(mark, *quoting) for mark in _SEPARATORS if mark[0] in text]
    return max(dialects, key=fit) if dialects[1:] else [*dialects, _Dialect(",", *quoting)][0]


def _rows(name: str, content: bytes, dialect: _Dialect) -> Iterator[Row]:
    likely = content.partition(b"\n")[0].count(dialect.separator[0].encode()) + 1
    table, widths, lines = _split(name, content or b"\n", dialect, likely)
    columns = (pc.ascii_ltrim(column, " ").to_numpy() for column in table.columns)
    for line, width, cells in zip(lines.tolist(), widths, zip(*columns, strict=True), strict=True):
        yield line, list(cells[:width])


def _split(
    name: str,
    content: bytes | memoryview,
    dialect: _Dialect,
    width: int,
    floats: Collection[int] = (),
    has_quotes: bool = True,
) -> Grid:
    """Every row, on lines counted from 0. It is fastest if all are `width` wide."""
    odd, escape = list[csv.InvalidRow](), dialect.escape or False

    def parse(content: Any, width: int, floats: Collection[int] = (), on_odd: Any = None) -> Any:
        types = {str(j): pa.float64() if j in floats else pa.string() for j in range(width)}
        # Small blocks are quicker, but only the first try, with floats, may fail on a long line.
        block = max(limits.MAX_LINE_LENGTH * (1 if floats else 4), 2**13 * width)
        marks = {"delimiter": dialect.separator[0], "quote_char": dialect.quote}
        rows = {"ignore_empty_lines": False, "newlines_in_values": has_quotes}
        return csv.read_csv(
            pa.py_buffer(content),  # only on one thread does it know an odd row's number
            csv.ReadOptions(use_threads=not on_odd, block_size=block, column_names=list(types)),
            csv.ParseOptions(**marks, **rows, escape_char=escape, invalid_row_handler=on_odd),
            csv.ConvertOptions(column_types=types, null_values=[""], check_utf8=False),
        )

    def set_aside(row: csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    try:
        table = parse(content, width, floats)
    except pa.ArrowInvalid:
        try:
            table = parse(content, width, on_odd=set_aside)
        except pa.ArrowInvalid as error:
            fix = "Put each row on a line of its own."
            raise ValueError(f"{name} has a row that is too long ({error}). {fix}") from error
    widths = np.full(len(table) + len(odd), width)
    if odd:
        widths[[row.number - 1 for row in odd]] = [row.actual_columns for row in odd]
        padding, fix = int((widths.max() - widths).sum()), "Shorten its longest row."
        limits.check_limit(name, padding, limits.MAX_CELLS, "missing cells", fix)
        parts = {width: table}
        for count, rows in groupby(sorted(odd, key=_WIDTH), _WIDTH):
            parts[count] = parse("".join(f"{row.text}\n" for row in rows).encode(), count)
        table = stack([parts[count] for count in sorted(parts)])
        table = table.take(np.argsort(np.argsort(widths, kind="stable")))
    heights = np.ones(len(table), np.intp)
    if has_quotes and (np.frombuffer(content, np.uint8)[:-1] == ord("\n")).sum() >= len(table):
        texts = (column for column in table.columns if column.type == pa.string())
        heights += sum(pc.count_substring(column, "\n").to_numpy() for column in texts)
    return Grid(table, widths, heights.cumsum() - heights)
