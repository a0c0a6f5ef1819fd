"""Past a limit comes a refusal, before the memory is spent."""

import gzip
import json
import subprocess
import sys
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ensprune._paths import ROOT
from ensprune.datasets import read_predictions, read_table
from ensprune.datasets.readers import limits
from tests.datasets.saving import file, people, votes_table, workbook

# Reads each file with 400 MB to spare, and prints the messages.
CAPPED = """
import json, resource, sys, psutil
import chardet, python_calamine, pyarrow.parquet
from ensprune.datasets import read_table
from ensprune.datasets.readers import limits
limits.MAX_FILE_MB = 450  # still past the cap, and sooner reached
cap = psutil.Process().memory_info().data + 400 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
messages = []
for path in sys.argv[1:]:
    try:
        messages.append(repr(read_table(path)))
    except ValueError as refusal:
        messages.append(str(refusal))
print(json.dumps(messages))
"""


def repeated(block, times):
    """A gzip file may hold many parts, so one compressed block can be repeated for free."""
    return gzip.compress(block) * times


def oversized_files(folder):
    """By the words that must refuse it: a small file that unpacks far past a limit."""
    wide_row = b"1," * 9_000 + b"1\n"
    contents = {
        "2,000,000 rows": repeated(b"1,a\n" * 250_000, 5_000),
        "50,000,000 cells": repeated(wide_row * 100, 60),
        "10,000 columns": repeated(b"1," * 20_000 + b"1\n", 100),
        "1,000,000 characters in a line": repeated(b"1" * 10**6, 5_000),
        "450 MB when unpacked": repeated(b"1," + b"a" * 10**5 + b"\n", 30_000),
    }
    paths = {message: folder / f"{index}.gz" for index, message in enumerate(contents)}
    for message, content in contents.items():
        paths[message].write_bytes(content)

    paths["limit of 450 MB"] = plain = folder / "plain.csv"
    with plain.open("wb") as sparse:
        sparse.truncate(3 * 10**9)
    paths["300 MB for an unpacked workbook"] = book = folder / "book.xlsx"
    book.write_bytes(workbook(data=people()))
    with zipfile.ZipFile(book, "a") as archive:
        archive.writestr("xl/worksheets/sheet2.xml", "")
        archive.getinfo("xl/worksheets/sheet2.xml").file_size = 10**9
    paths["reaches to cell BH1048576"] = stray = folder / "stray.xlsx"
    sparse_book = openpyxl.load_workbook(file(workbook(data=people())))
    sparse_book["data"]["BH1048576"] = "x"
    sparse_book.save(stray)
    paths["limit of 2,000,000 rows"] = parquet = folder / "long.parquet"
    pq.write_table(pa.table({"a": pa.nulls(3_000_000, pa.int8())}), parquet)
    return paths


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_oversized_files_are_refused_under_a_memory_cap(tmp_path):
    paths = oversized_files(tmp_path)
    output = subprocess.check_output([sys.executable, "-c", CAPPED, *paths.values()])
    for expected, message in zip(paths, json.loads(output), strict=True):
        assert expected in message


SAVERS = {
    "csv": file,
    "excel": lambda t: file(workbook(a=t)),
    "parquet": lambda t: file(t.to_parquet()),
}


@pytest.mark.parametrize("save", SAVERS.values(), ids=SAVERS)
@pytest.mark.parametrize(
    ("limit", "enough", "unit"),
    [
        ("MAX_ROWS", 40, "rows"),
        ("MAX_COLUMNS", 6, "columns"),
        ("MAX_PREDICTION_CELLS", 240, "cells"),
        ("MAX_MEMBERS", 5, "members"),
        ("MAX_CLASSES", 3, "classes"),
    ],
)
def test_a_limit_admits_itself_and_no_more(monkeypatch, save, limit, enough, unit):
    monkeypatch.setattr(limits, limit, enough)
    assert read_predictions(save(votes_table())).X.shape == (40, 5)
    monkeypatch.setattr(limits, limit, enough - 1)
    with pytest.raises(ValueError, match=f"limit of {enough - 1} {unit}"):
        read_predictions(save(votes_table()))


def test_too_many_classes_names_the_column():
    table = pd.DataFrame({"x": 1, "word": [f"w{n % 1001}" for n in range(3000)]})
    with pytest.raises(ValueError, match=r"'word' .* limit of 1,000 classes"):
        read_table(file(table))


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs" / "tables.md").read_text(encoding="utf-8")
    for name, value in vars(limits).items():
        if name.startswith("MAX_"):
            assert f"| {value:,}{' MB' if name.endswith('MB') else ''} |" in manual, name
