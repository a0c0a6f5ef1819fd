"""Text files. Arrow splits a clean table, and Python's `csv` one that needs a look at each row."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from ensprune.datasets.readers import formats, limits
from ensprune.datasets.readers.layout import Body, Row, is_clean, tabulate
from ensprune.datasets.readers.sheet import Options, Sheet

_BLOCK = 2**17
# What spreadsheets write. Rarer encodings only make the guess worse.
_ENCODINGS = """ascii utf-8 utf-8-sig utf-16 utf-32 cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256
    cp1257 cp874 cp932 cp949 gb18030 big5 mac-roman"""
_SEPARATORS = ["\t", ";", ",", "|", "\t+", " +"]  # of those that fit equally well, the first
# Lines of plain numbers, of which one shows that the point is the decimal mark.
_MEASUREMENTS = re.compile(r"(?ms)(?=.*?^-?(0\.\d|\d+\.(\d\d?|\d{4,})$))[-+.e\d\nNA]*")
_GAPS = ["", "NA"]
_WHOLE_CELL = re.compile(r"[^,;\t|]*|[^\w,;]*[\d.,]+(e[-+]?\d+)?[^\w,;]*", re.IGNORECASE)
_NOT_A_TABLE = re.compile(rb'(?im)\s*(\[?\s*\{\s*("|$)|\[\s*(\[|$)|<(\?xml|!doctype|html|table))')
_JSON_LINES = re.compile(rb"\s*\{.*\}[ \t]*\n\s*\{")
_ARFF = re.compile(rb"(?i)(\s*+%.*+)*+\s*@relation")
_LIBSVM = re.compile(rb"(?m)(#.*+\s*+|[-+\d.]+ *\n)*+[-+\d.]+([ \t]+(qid|\d+):[-+.\deE]+)+\s*(#|$)")


def read_text(name: str, stream: IO[bytes], options: Options, max_cells: int) -> Sheet:
    sample, n_lines = _measure(name, stream)
    content, notes = _as_utf8(name, stream, sample, options.encoding)
    if _JSON_LINES.match(content):
        return formats.read_json_lines(name, _lines(name, content, 1), max_cells)
    if _NOT_A_TABLE.match(content):
        fix = "Save the table as CSV, Parquet or JSON lines."
        raise ValueError(f"{name} is JSON, XML or HTML. {fix}")
    if _LIBSVM.match(content):
        return formats.read_libsvm(name, content, max_cells)
    lines = partial(_lines, name, content, options.header_row or 1)
    separator, quoting = _dialect(lines())

    def read_clean(head: list[Row], titles: list[str]) -> Body | None:
        limits.check_shape(name, n_lines - head[0][0], len(titles), max_cells)
        if quoting or separator.endswith("+") or (b'"' in content and b' "' in content):
            return None
        return _read_clean(content, separator, head, titles, typed=not options.kinds)

    if _ARFF.match(content):
        sheet = formats.read_arff(name, _lines(name, content, 1), max_cells)
    else:
        rows = _split(name, lines(), separator, strict=True, **quoting)
        sheet = tabulate(name, rows, options, max_cells, separator[0], read_clean)
    return replace(sheet, notes=[*notes, *sheet.notes])


def _measure(name: str, stream: IO[bytes]) -> tuple[bytes, int]:
    """One pass that keeps nothing: the first block with any accent in it, and the line count."""
    sample, n_lines = b"", 0
    while block := stream.read(_BLOCK):
        if sample.isascii() and not (sample and block.isascii()):
            sample = block
        n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        limits.check_size(name, stream.tell())
        limits.check_shape(name, n_lines - 1)
        if not n_lines and b"\r" not in block:
            _check_line(name, stream.tell() // 4)
    stream.seek(0)
    return sample, n_lines


def _as_utf8(name: str, stream: IO[bytes], sample: bytes, given: str | None) -> tuple[bytes, list]:
    import chardet

    known, sample = _ENCODINGS.split(), sample.replace(b"\x1b", b"")  # an escape may be in a name
    encoding = given or chardet.detect(sample, include_encodings=known)["encoding"]
    if encoding is None:
        raise ValueError(
            f"{name} is not plain text: it holds NUL or other binary bytes. "
            "Give a CSV, Excel, ARFF or Parquet file."
        )
    content = stream.read()
    try:
        if given or encoding != "ascii":
            content = content.decode(encoding).replace("\ufeff", "").encode()
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"{name} is not {encoding} text. Save it as UTF-8.") from error
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    note = f"The text was read as {encoding}. If letters look wrong, save as UTF-8."
    is_sure = given or encoding.lower().startswith(("utf", "ascii"))
    return content.replace(b"\0", b""), [] if is_sure else [note]


def _check_line(name: str, length: int) -> None:
    unit, fix = "characters in a line", "Put each row on a line of its own."
    limits.check_limit(name, length, limits.MAX_LINE_LENGTH, unit, fix)


def _lines(name: str, content: bytes, first: int) -> Iterator[tuple[int, str]]:
    lines = map(bytes.decode, io.BytesIO(content))
    for number, line in islice(enumerate(lines, start=1), first - 1, None):
        _check_line(name, len(line))
        if not line.startswith(("```", "sep=")):
            yield number, line


def _read_clean(
    content: bytes, separator: str, head: list[Row], titles: list[str], typed: bool
) -> Body | None:
    """Arrow's reading of the lines from `head` on, if each is one row of data."""
    first, names = head[0][0], list(map(str, range(len(titles))))
    types = dict.fromkeys(names, pa.string())
    for name, *cells in zip(names, *(cells for _, cells in head), strict=False):
        if typed and len(set(cells)) > 150 and _MEASUREMENTS.fullmatch("\n".join(cells)):
            types[name] = pa.float64()
    block = max(2**21, 2**13 * len(names))
    end = len(content) - len(re.findall(rb"\n*\Z", content[-99:])[0])  # without empty last lines
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer(content)[:end],
            arrow_csv.ReadOptions(block_size=block, skip_rows=first - 1, column_names=names),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=types, null_values=_GAPS, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return _read_clean(content, separator, head, titles, False) if typed else None
    has_breaks = b'"' in content and len(table) != content.count(b"\n", 0, end) + 2 - first
    if has_breaks or not is_clean(table.columns, titles):
        return None
    return Body(table.columns, np.arange(len(table)) + first, [])


def _dialect(lines: Iterable[tuple[int, str]]) -> tuple[str, dict[str, str]]:
    """The separator that cuts the first lines into most rows of one length, and whole cells."""
    head, text = [], ""
    for number, line in lines:
        if line.strip() and not line.startswith("#"):
            head.append((number, line))
            text += line
        if len(text) > (20_000 if len(head) >= 10 else 200_000):
            break
    quoting = {}
    if '"' not in text and re.search(r"(?m)(^|[,;\t| ])'[^'\n]*'([,;\t| ]|$)", text):
        quoting["quotechar"] = "'"
    if re.search(r'\\"[^",;\t|\n]|\\""[,;\t|\n]', text) and not re.search(r'(?<!\\)""\w', text):
        quoting["escapechar"] = "\\"

    def fit(separator: str) -> float:
        try:
            rows = [cells for _, cells in _split("", head, separator, **quoting)]
        except ValueError:  # it leaves a wide row as one overlong cell
            return 0
        width, times = Counter(map(len, rows)).most_common(1)[0]
        whole = [bool(_WHOLE_CELL.fullmatch(cell)) for cells in rows for cell in cells]
        return (width > 1) * times * (0.01 + sum(whole) / len(whole))

    return max([mark for mark in _SEPARATORS if mark[0] in text], key=fit, default=","), quoting


def _split(
    name: str, lines: Iterable[tuple[int, str]], separator: str, **dialect: Any
) -> Iterator[Row]:
    numbers: list[int] = []  # of the lines that the current row spans

    def feed() -> Iterator[str]:
        for number, line in lines:
            numbers.append(number)
            if separator.endswith("+"):
                line = re.sub(r"[ \t]*\t[ \t]*", separator[0], line.strip())
            yield line

    try:
        for cells in csv.reader(feed(), delimiter=separator[0], skipinitialspace=True, **dialect):
            yield numbers[0], cells
            numbers.clear()
    except csv.Error as error:
        raise ValueError(
            f"Line {numbers[0]} of {name} has a stray quote or an overlong value ({error}). "
            "Put the whole value in quotes and double any quote inside it."
        ) from error
