"""Opening what a user hands over: a path or an open file, in any format, compressed or not."""

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from ensprune.datasets.readers import formats, limits
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.text import read_text

PathOrFile = str | os.PathLike[str] | IO[bytes] | IO[str]
Sources = PathOrFile | Sequence[PathOrFile]

_READERS = {
    b"PAR1": formats.read_parquet,
    b"\x93NUMPY": formats.read_array,
    b"\xd0\xcf\x11\xe0": formats.read_workbook,
}
_DECOMPRESSORS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh": bz2, b"\xfd7zXZ": lzma}
_OFFICE_PARTS = {"xl/workbook.xml", "mimetype", "[Content_Types].xml", "Index/Document.iwa"}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


def read_sheet(source: PathOrFile, options: Options, max_cells: int) -> Sheet:
    """Read a file's columns. Its first bytes tell the format, since an extension may be wrong."""
    with ExitStack() as stack:
        stream: Any = source
        if isinstance(source, str | os.PathLike):
            stream = stack.enter_context(Path(source).expanduser().open("rb"))
        if not hasattr(stream, "read"):
            raise ValueError(f"Give a path or an open file, not a {type(source).__name__}.")
        name = Path(str(getattr(stream, "name", "The table"))).name
        if isinstance(stream.read(0), str):
            options = replace(options, encoding="utf-8")  # as it is copied
        try:
            sheet = _read(name, _rewindable(name, stream), options, max_cells, stack)
        except _DAMAGE as error:
            raise ValueError(f"{name} is damaged or cut off ({error}). Copy it again.") from error
    limits.check_shape(name, len(sheet.lines), len(sheet.names), max_cells)
    if not len(sheet.lines):
        raise ValueError(f"{name} has no rows of data. Check that it was saved in full.")
    return sheet


def read_sheets(sources: Sources, options: Options, max_cells: int) -> list[Sheet]:
    """Read one file or several. Files of one name are told apart by their folders."""
    files: Any = sources if isinstance(sources, list | tuple) else [sources]
    if not files:
        raise ValueError("No file is given.")
    sheets, n_cells = [], 0
    for file in files:
        sheets.append(sheet := read_sheet(file, options, max_cells))
        n_cells += len(sheet.lines) * len(sheet.names)
        whole, fix = f"{sheet.name}, with the files before it,", "Use fewer rows or files."
        limits.check_limit(whole, n_cells, max_cells, "cells", fix)
    if len({sheet.name for sheet in sheets}) == len(sheets):
        return sheets
    folders = (Path(file).parent.name if isinstance(file, str | Path) else "" for file in files)
    return [
        replace(s, name=f"{f}/{s.name}".lstrip("/")) for f, s in zip(folders, sheets, strict=True)
    ]


def _rewindable(name: str, stream: Any) -> IO[bytes]:
    if stream.seekable():
        stream.seek(0)
        if isinstance(stream.read(0), bytes):
            return stream
    copy = io.BytesIO()
    while block := stream.read(2**20):
        copy.write(block.encode() if isinstance(block, str) else block)
        limits.check_size(name, copy.tell())
    return copy


def _read(name: str, stream: Any, options: Options, max_cells: int, stack: ExitStack) -> Sheet:
    limits.check_size(name, stream.seek(0, os.SEEK_END))
    stream.seek(0)
    start = stream.read(8)
    stream.seek(0)
    if re.match(rb"\x80[\x02-\x05]", start):
        raise ValueError(
            f"{name} is a pickle, which runs code when opened, and not a table. For a saved model, "
            "`ensprune prune DATA --model FILE --save-predictions OUT.csv` writes a table."
        )
    for signature, read in _READERS.items():
        if start.startswith(signature):
            return read(name, stream, options, max_cells)
    for signature, module in _DECOMPRESSORS.items():
        if start.startswith(signature):
            stream = stack.enter_context(module.open(stream))
    if start.startswith(b"PK\x03\x04"):
        archive = stack.enter_context(zipfile.ZipFile(stream))
        if _OFFICE_PARTS & set(archive.namelist()):
            formats.check_workbook(name, archive)
            return formats.read_workbook(name, stream, options, max_cells)
        files = [path for path in archive.namelist() if re.search(r"(^|/)[^./][^/]*$", path)]
        if len(files) != 1:
            raise ValueError(f"{name} holds {len(files)} files. Unzip it and give the table alone.")
        try:
            stream = stack.enter_context(archive.open(files[0]))
        except RuntimeError as error:  # a password, or a method that zipfile lacks
            raise ValueError(f"{name} cannot be unpacked. Unzip it and give the table.") from error
    return read_text(name, stream, options, max_cells)
