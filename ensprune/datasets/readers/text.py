"""Text files: their encoding, and which format they are."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from ensprune.datasets.readers import formats, limits
from ensprune.datasets.readers.delimited import read_delimited
from ensprune.datasets.readers.sheet import Options, Sheet

_BLOCK = 2**17
# What spreadsheets write. A few accents cannot tell Latin code pages apart, so there is one.
_WESTERN = "ascii utf-8 utf-8-sig utf-16 utf-32 cp1252"
_OTHER_SCRIPTS = " cp1251 cp1253 cp1255 cp1256 cp874 cp932 cp949 gb18030 big5"
_NOT_A_TABLE = re.compile(rb'(?im)\s*(\[?\s*\{\s*("|$)|\[\s*(\[|$)|<(\?xml|!doctype|html|table))')
_JSON_LINES = re.compile(rb"(\s*+(#|//|```).*+)*+\s*\{.*\}[ \t]*\n\s*\{")
_ARFF = re.compile(rb"(?i)(\s*+%.*+)*+\s*@relation")
_LIBSVM = re.compile(rb"(?m)(#.*+\s*+|[-+\d.]+ *\n)*+[-+\d.]+([ \t]+(qid|\d+):[-+.\deE]+)+\s*(#|$)")


def read_text(name: str, stream: IO[bytes], options: Options, max_cells: int) -> Sheet:
    content, notes = _as_utf8(name, stream, _measure(name, stream), options.encoding)
    if _JSON_LINES.match(content):
        return formats.read_json_lines(name, _lines(name, content), max_cells)
    if _NOT_A_TABLE.match(content):
        fix = "Save the table as CSV, Parquet or JSON lines."
        raise ValueError(f"{name} is JSON, XML or HTML. {fix}")
    if _LIBSVM.match(content):
        return formats.read_libsvm(name, content, max_cells)
    if _ARFF.match(content):
        sheet = formats.read_arff(name, _lines(name, content), max_cells)
    else:
        if (b"`" in content and b"```" in content) or b"sep=" in content[:_BLOCK]:
            content = re.sub(rb"(?m)^(```|sep=).*", b"", content)
        sheet = read_delimited(name, content, options, max_cells)
    return replace(sheet, notes=[*notes, *sheet.notes])


def _measure(name: str, stream: IO[bytes]) -> bytes:
    """One pass that keeps nothing: the limits, and the first block with any accent in it."""
    sample, n_lines = b"", 0
    while block := stream.read(_BLOCK):
        if sample.isascii() and not (sample and block.isascii()):
            sample = block
        n_lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        limits.check_size(name, stream.tell())
        limits.check_shape(name, n_lines - 1)
        if not n_lines and b"\r" not in block:
            limits.check_line(name, stream.tell() // 4)
    stream.seek(0)
    return sample


def _as_utf8(name: str, stream: IO[bytes], sample: bytes, given: str | None) -> tuple[bytes, list]:
    import chardet

    sample = sample.replace(b"\x1b", b"")  # an escape may be in a name
    # Other scripts have whole words beyond ASCII, where a Latin one has an accent here and there.
    known = (_WESTERN + _OTHER_SCRIPTS * bool(re.search(rb"[\x80-\xff]{3}", sample))).split()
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
    note = f"The text was read as {encoding}. If letters look wrong, name its `encoding`."
    is_sure = given or encoding.lower().startswith(("utf", "ascii"))
    return content.replace(b"\0", b""), [] if is_sure else [note]


def _lines(name: str, content: bytes) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(map(bytes.decode, io.BytesIO(content)), start=1):
        limits.check_line(name, len(line))
        yield number, line
