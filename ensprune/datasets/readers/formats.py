"""The formats that say more than a CSV does: workbooks, Parquet, arrays, JSON, LIBSVM and ARFF."""

import io
import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.lib import format as npy

from ensprune.datasets import leaks
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.layout import Row, grid_of, read_body, tabulate
from ensprune.datasets.readers.sheet import Options, Sheet, column_names
from ensprune.datasets.readers.values import quote, tidy

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{|numeric|real|integer)?")
_CELL = re.compile(rf"\s*+({_QUOTED}|[^,%]*+)\s*+(,|%.*|$)")
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d+)"[^>]*(?<!/)>')
_WORD = re.compile(rf"%.*|({_QUOTED}|[^\s,%]+)")


def read_workbook(name: str, stream: IO[bytes], options: Options, max_cells: int) -> Sheet:
    import python_calamine as calamine

    stream.seek(0)
    try:
        book = calamine.load_workbook(stream)
        titles = [
            about.name
            for about in book.sheets_metadata
            if about.typ == calamine.SheetTypeEnum.WorkSheet
            and (options.sheet or about.visible == calamine.SheetVisibleEnum.Visible)
        ]
        wanted = [title for title in titles if options.sheet in (None, title)]
        pages = [book.get_sheet_by_name(title, load_merged_cells=False) for title in wanted]
    except calamine.CalamineError as error:
        raise ValueError(
            f"{name} is a damaged workbook, an old or a protected Excel file, or in an office "
            f"format that cannot be read ({error}). Save it as CSV, or as .xlsx with no password."
        ) from error
    if not pages:
        raise ValueError(f"{name} has no sheet {options.sheet!r}. It has {quote(titles, 12)}.")
    # A cover or a codebook is much smaller than the data.
    sizes = [page.height * page.width * (min(page.height, page.width) > 1) for page in pages]
    page = next(page for page, size in zip(pages, sizes, strict=True) if 5 * size >= max(sizes))
    limits.check_shape(name, page.total_height, page.width, max_cells)
    cells = page.to_python(skip_empty_area=False)
    sheet = tabulate(name, enumerate(map(_as_texts, cells), start=1), options, max_cells)
    others = quote(title for title in wanted if title != page.name)
    notes = [f"The sheet {page.name!r} was read. Name another to read it: {others}."]
    return replace(sheet, notes=[*notes * bool(others), *sheet.notes])


def check_workbook(name: str, archive: ZipFile) -> None:
    """Refuse what would fill the memory. A sheet is held as a rectangle, however empty it is."""
    size = sum(entry.file_size for entry in archive.infolist()) / limits.MB
    unit = "MB for an unpacked workbook"
    limits.check_limit(name, size, limits.MAX_WORKBOOK_MB, unit, "Save the sheet as CSV.")
    for path in filter(re.compile(r"xl/worksheets/[^/]+xml").fullmatch, archive.namelist()):
        xml, column, row = archive.read(path), b"", 0
        for cell in _FILLED_CELL.finditer(xml):
            column, row = max(column, cell[1].rjust(3)), max(row, int(cell[2]))
        width = sum(26**place * (letter - 64) for place, letter in enumerate(column.strip()[::-1]))
        if width * row > max(len(xml), 1_000_000):  # a filled cell takes some 30 bytes
            raise ValueError(
                f"A sheet of {name} is nearly empty, but reaches to cell {column.decode().strip()}"
                f"{row}. Delete the stray cells far from the table, or save it as CSV."
            )


def _as_texts(cells: list[Any]) -> list[str]:
    return [str(c).removesuffix(".0") if isinstance(c, float) else str(c) for c in cells]


def read_parquet(name: str, stream: IO[bytes], options: Options, max_cells: int) -> Sheet:
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(stream)
        limits.check_shape(name, about.num_rows, about.num_columns, max_cells)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_size(name, sum(group.total_byte_size for group in groups))
        schema = about.schema.to_arrow_schema()
        flat = [item.name for item in schema if not pa.types.is_nested(item.type)]
        table = pq.ParquetFile(stream, metadata=about, read_dictionary=flat).read()
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{name} is damaged Parquet ({error}). Save it again.") from error
    names = column_names(name, schema.names)
    for title, column in zip(names, table.columns, strict=True):
        try:
            column[:100].dictionary_encode().cast(pa.string())
        except pa.ArrowException as error:
            held = f"{column.type}, not numbers or text"
            raise ValueError(f"Column {title!r} of {name} holds {held}. Leave it out.") from error
    saved = schema.pandas_metadata or {}
    coded = {c["name"] for c in saved.get("columns", ()) if c["pandas_type"] == "categorical"}
    coded |= {item.name for item in schema if pa.types.is_dictionary(item.type)}
    return Sheet(
        name,
        dict(zip(names, table.columns, strict=True)),
        np.arange(len(table)) + 1,
        indexes=[
            n for n in names if n in saved.get("index_columns", ()) or leaks.INDEX.fullmatch(n)
        ],
        declared=dict.fromkeys(map(tidy, coded), "category"),
    )


def read_array(name: str, stream: IO[bytes], options: Options, max_cells: int) -> Sheet:
    """NumPy's format. The last axis is named "#1", "#2" and so on, and a middle one by member."""
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape = read_header(stream)[0]
    except ValueError as error:
        raise ValueError(f"{name} is a damaged array ({error}). Save it again.") from error
    limits.check_shape(name, math.prod(shape[:1]), math.prod(shape[1:]), max_cells)
    stream.seek(0)
    try:
        array = np.load(stream, allow_pickle=False)
        rows = array.reshape(len(array), -1)
    except (ValueError, TypeError, MemoryError) as error:
        raise ValueError(f"{name} is not an array of numbers or text ({error}).") from error
    if array.ndim > 3 or array.dtype.kind not in "biufU":
        raise ValueError(f"{name} must hold numbers or text, by row, member and class at most.")
    rows = rows.astype(np.float32) if rows.dtype == np.float16 else rows  # Arrow cannot code these
    names = [
        " ".join([*(f"member_{member}" for member in place[:-1]), f"#{place[-1] + 1}"])
        for place in np.ndindex(array.shape[1:])
        if rows.shape[1] > 1
    ]
    names = names or [name.removesuffix(".npy")]
    declared = dict.fromkeys(names, "text") if rows.dtype.kind == "U" else {}
    return _from_matrix(name, names, rows.T, declared=declared)


def read_json_lines(name: str, lines: Iterable[tuple[int, str]], max_cells: int) -> Sheet:
    """An object on each line. The keys of an object inside it are named like "usage.cost"."""
    records, keys = {}, set[str]()
    for number, line in lines:
        if line.strip() and not line.startswith(("#", "//", "```")):
            try:
                records[number] = json.loads(line, parse_int=str, parse_float=str)
                keys.update(records[number].keys())
            except (ValueError, AttributeError, RecursionError) as error:
                fix = "Put one whole object on each line."
                raise ValueError(f"Line {number} of {name} is no JSON object. {fix}") from error
            limits.check_shape(name, len(records), len(keys), max_cells)
    table = pd.json_normalize(list(records.values())).astype("string").fillna("")
    columns = [pa.chunked_array([cells.tolist()], pa.string()) for _, cells in table.items()]
    names = column_names(name, table.columns.tolist())
    return Sheet(name, dict(zip(names, columns, strict=True)), np.array(list(records)))


def read_libsvm(name: str, content: bytes, max_cells: int) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    try:
        X, y = load_svmlight_file(io.BytesIO(content), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} starts as LIBSVM, but cannot be read as it ({error}).") from error
    first = int(0 not in X.indices)
    limits.check_shape(name, len(y), X.shape[1] - first + 1, max_cells)
    names = ["label", *(f"feature_{number}" for number in range(first, X.shape[1]))]
    return _from_matrix(name, names, [y, *X.T.toarray()[first:]], sparse=True)


def _from_matrix(name: str, names: list[str], columns: Any, **more: Any) -> Sheet:
    arrays = [pa.chunked_array([pa.array(column)]) for column in columns]
    return Sheet(
        name, dict(zip(names, arrays, strict=True)), np.arange(len(columns[0])) + 1, **more
    )


def read_arff(name: str, lines: Iterator[tuple[int, str]], max_cells: int) -> Sheet:
    """Weka's format, and KEEL's dialect of it. SciPy's reader refuses ordinary files of both."""
    titles, kinds, target = [], [], None
    for _, line in lines:
        if re.match(r"(?i)\s*@data", line):
            break
        if attribute := _ATTRIBUTE.match(line.strip()):
            titles.append(_unquoted(attribute[1]))
            kinds.append(attribute[2] and ("category" if attribute[2] == "{" else "number"))
        elif output := re.match(r"(?i)\s*@outputs?\s+(.+)", line):
            target = tidy(_unquoted(output[1]))
    else:
        titles = []
    if not titles:
        raise ValueError(f"{name} starts as ARFF but has no @attribute or no @data. Copy it again.")
    names = column_names(name, titles)
    grid = grid_of(name, _arff_rows(name, lines, len(names)), max_cells)
    body, numbers, notes = read_body(name, grid, names)
    columns = dict(zip(names, body, strict=True))
    declared = dict(zip(names, kinds, strict=True))
    return Sheet(name, columns, numbers, declared=declared, target=target, notes=notes)


def _arff_rows(name: str, lines: Iterable[tuple[int, str]], width: int) -> Iterator[Row]:
    for number, line in lines:
        if line.lstrip().startswith("{"):
            raise ValueError(f"{name} is a sparse ARFF file. Save it as dense ARFF or as CSV.")
        cells = [cell for cell, end in _CELL.findall(line.strip()) if cell or end == ","]
        if len(cells) != width and len(words := list(filter(None, _WORD.findall(line)))) == width:
            cells = words  # Weka also separates by spaces
        if cells:
            yield number, list(map(_unquoted, cells))


def _unquoted(text: str) -> str:
    text = text.strip()
    if len(text) < 2 or not text[0] == text[-1] in "'\"":
        return text
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], text[1:-1])
