"""However a table was saved, it reads as the clean CSV does."""

import bz2
import csv
import gzip
import io
import lzma
import pickle
import unicodedata
import zipfile
from itertools import cycle

import pandas as pd
import pytest

from ensprune.datasets import load_dataset, read_predictions, read_table
from tests.datasets.saving import assert_holds, file, people, told, votes_table, workbook


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def with_line(frame, position, line):
    lines = text(frame).splitlines()
    lines.insert(position, line)
    return "\n".join(lines)


def zipped(**files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def arff(frame):
    lines = ["% A comment, with a comma", "", "@RELATION people"]
    for name, column in frame.items():
        kind = (
            "numeric" if column.dtype.kind in "if" else "{" + str(sorted(set(column)))[1:-1] + "}"
        )
        lines.append(f"@attribute '{name}' {kind}")
    rows = text(frame, header=False, quotechar="'", quoting=csv.QUOTE_NONNUMERIC)
    return "\n".join([*lines, "@data", "% rows", rows, "%"])


def from_r(frame):
    numbered = frame.set_axis([str(row + 1) for row in range(len(frame))])
    return text(numbered, sep=" ", index=True, index_label=False, quoting=csv.QUOTE_NONNUMERIC)


def commas(frame):
    return "," * (frame.shape[1] - 1)


WAYS = {
    "JSON lines": lambda t: t.to_json(orient="records", lines=True, force_ascii=False),
    "clean": text,
    "semicolons and decimal commas": lambda t: text(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: text(t, decimal=","),
    "tabs": lambda t: text(t, sep="\t"),
    "bars": lambda t: text(t, sep="|"),
    "space after separator": lambda t: text(t, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "byte-order mark": lambda t: text(t).encode("utf-8-sig"),
    "utf-16": lambda t: text(t, sep="\t").encode("utf-16"),
    "windows": lambda t: text(t, sep=";", lineterminator="\r\n").encode("cp1252"),
    "old mac line ends": lambda t: text(t, lineterminator="\r"),
    "separate accents": lambda t: unicodedata.normalize("NFD", text(t)),
    "title": lambda t: "Survey of 2024\n" + text(t),
    "title with a comma": lambda t: "Survey, second wave\n\n" + text(t, sep=";"),
    "padded title": lambda t: f"Survey{commas(t)}\n{commas(t)}\n" + text(t),
    "export details": lambda t: "Exported,2024-01-05\nRows,40\n# by hand\n" + text(t),
    "comment as wide as the table": lambda t: (
        "# a,b,c,d,e,f"[: 2 * t.shape[1] + 1] + "\n" + text(t)
    ),
    "numpy header": lambda t: "# " + text(t),
    "numpy header with spaces": lambda t: "# " + text(t, sep=" "),
    "group names": lambda t: f"Inputs,Inputs{commas(t)[1:]}\n" + text(t),
    "separator line": lambda t: "sep=;\n" + text(t, sep=";"),
    "code fence": lambda t: f"```csv\n{text(t)}```\n",
    "empty rows": lambda t: with_line(t, 5, f"\n  \n{commas(t)}") + f"\n{commas(t)}\n\n",
    "trailing separator": lambda t: text(t).replace("\n", ",\n"),
    "trailing separator below the header": lambda t: (
        text(t).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "repeated header": lambda t: with_line(t, 20, ",".join(t.columns)),
    "totals": lambda t: text(t) + "Total" + ",40" * (t.shape[1] - 1),
    "footer": lambda t: text(t) + "(40 rows)\n",
    "pandas index": lambda t: text(t, index=True),
    "r row names": from_r,
    "excel": lambda t: workbook(data=t),
    "excel, offset, after a cover": lambda t: workbook(
        cover=pd.DataFrame({"Read me": ["Hello"]}), data=(t, {"startrow": 3, "startcol": 2})
    ),
    "arff": arff,
    "parquet": lambda t: t.to_parquet(),
    "parquet with index and categories": lambda t: t.astype({t.columns[-2]: "category"}).to_parquet(
        index=True, row_group_size=7
    ),
    "gzip": lambda t: gzip.compress(text(t).encode()),
    "bzip2": lambda t: bz2.compress(text(t).encode()),
    "xz": lambda t: lzma.compress(text(t).encode()),
    "zip from a mac": lambda t: zipped(**{"t.csv": text(t), "__MACOSX/._t.csv": "\0"}),
}


@pytest.mark.parametrize("way", WAYS)
def test_table_reads_as_the_clean_csv(way):
    data = read_table(file(WAYS[way](people())), "label")
    assert_holds(data, people())
    assert list(map(str, data.X.dtypes)) == ["int64", "float64", "float64", "category"]


@pytest.mark.parametrize(("way", "labels"), [*zip(WAYS, cycle([(0, 1), ("cat", "dog", "emu")]))])
def test_predictions_read_as_the_clean_csv(way, labels):
    table = votes_table(labels=labels)
    assert_holds(read_predictions(file(WAYS[way](table))), table)


def test_units_below_the_header_are_skipped_and_told():
    data = read_table(file(with_line(people(), 1, "years,EUR,-,,")))
    assert_holds(data, people())
    assert "line 2" in told(data)


def test_a_path_and_open_files_of_both_kinds(tmp_path):
    path = tmp_path / "my rows (2).CSV"
    path.write_text(text(people()), encoding="utf-8")
    with path.open("rb") as binary, path.open(encoding="utf-8") as opened:
        for source in (path, str(path), binary, binary, opened):
            data = read_table(source)
            assert_holds(data, people())
            assert data.name == path.name
        assert not binary.closed


def test_uci_style_has_no_header_and_question_marks():
    rows = "".join(f" {n * 1.5:6}   {'?' if n == 0 else n % 4}  {'ab'[n % 2]}\n" for n in range(12))
    data = read_table(file(rows), "3")
    assert data.X["column_1"].tolist() == [n * 1.5 for n in range(12)]
    assert data.X["column_2"].isna().tolist() == [True] + [False] * 11
    assert data.y.tolist() == ["a", "b"] * 6
    assert "first row looks like data" in told(data)


@pytest.mark.parametrize(
    "name", ["car", "tic-tac-toe", "balance", "ecoli", "credit-approval", "breast-cancer", "heart"]
)
@pytest.mark.parametrize("header", [True, False])
def test_header_is_told_from_data_in_real_tables(name, header):
    data = load_dataset(name)
    table = data.X.assign(y=data.y).sample(200, random_state=0)
    read = read_table(file(text(table, header=header, na_rep="?")))
    assert read.y.tolist() == table["y"].tolist()
    assert (read.y.name == "y") == header


@pytest.mark.parametrize(
    "names",
    [
        [0, 1, 2, 3, 4],
        [2019, 2020, 2021, "city", "label"],
        [7, 3, 5, "Köln", "label"],
        ["[a]", "% b", "#", "c", "d"],
    ],
)
def test_odd_column_names_are_still_names(names):
    table = people().set_axis(list(map(str, names)), axis=1)
    assert_holds(read_table(file(table)), table)


def test_header_option_settles_it():
    rows = "7,3,5\n" + "1,2,0\n2,5,1\n" * 5
    assert len(read_table(file(rows)).y) == 11
    assert list(read_table(file(rows), header=True).X) == ["7", "3"]
    assert len(read_table(file(rows.replace("7,3,5", "a,b,1")), header=False).y) == 11


def test_quoted_separators_quotes_and_line_breaks_stay_in_their_cell():
    table = people().assign(city=['5" nail, steel', "O'Brien's", "a;b", "c:\\d\\"] * 10)
    assert_holds(read_table(file(table)), table)
    broken = people().replace("New York", "New\nYork")
    assert_holds(read_table(file(broken)), people())


def test_an_accent_far_into_a_large_file_decides_the_encoding():
    rows = "note,x,label\n" + f"{'.' * 5000},1,a\n{'.' * 5000},2,b\n" * 120 + "-,3,café\n"
    assert read_table(file(rows)).y.iloc[-1] == "café"


@pytest.mark.parametrize(
    "word", ["très", "año", "Genève", "Köln", "São Paulo", "naïve", "Ærø", "5 €"]
)
@pytest.mark.parametrize("n_rows", [8, 200])
def test_a_windows_file_with_one_accented_word_is_read_right(word, n_rows):
    table = people(n_rows).assign(city=[word, "Paris"] * (n_rows // 2))
    assert_holds(read_table(file(text(table).encode("cp1252"))), table)


@pytest.mark.parametrize(("word", "encoding"), [("Москва", "cp1251"), ("北京市 上海市", "gb18030")])
def test_other_scripts_are_still_recognised(word, encoding):
    table = people().assign(city=[word, "Paris"] * 20)
    assert_holds(read_table(file(text(table).encode(encoding))), table)


def test_encoding_and_sheet_can_be_named():
    table = people().assign(city=["東京", "大阪"] * 20)
    assert_holds(read_table(file(text(table).encode("euc_jp")), encoding="euc_jp"), table)
    book = workbook(first=people(), second=table)
    assert "'first' was read" in told(read_table(file(book)))
    assert_holds(read_table(file(book), sheet="second"), table)
    with pytest.raises(ValueError, match="no sheet 'third'"):
        read_table(file(book), sheet="third")
    with pytest.raises(ValueError, match="is not utf-8 text"):
        read_table(file(text(table).encode("euc_jp")), encoding="utf-8")


def test_a_last_row_is_no_total_if_its_word_is_a_value_of_the_column():
    table = people().assign(age=["good", "average"] * 20)
    assert_holds(read_table(file(table)), table)


def test_rows_stored_in_many_chunks_join_up(monkeypatch):
    monkeypatch.setattr("ensprune.datasets.readers.layout._BATCH_CELLS", 100)
    assert_holds(read_table(file(arff(people(300)))), people(300))


def test_a_short_row_is_told():
    data = read_table(file(with_line(people()[["label", "age", "score"]], 3, "yes,30")), "label")
    assert data.X["score"].isna().sum() == 1
    assert "Too few values" in told(data) and "line 4" in told(data)


REFUSALS = {
    "no rows of data": lambda: "",
    "has no rows": lambda: "a,b,label\n",
    "only one column": lambda: "label\n" + "a\nb\n" * 5,
    "Line 6 .* has 6 values": lambda: with_line(people(), 5, "30,1,5,0.2,Köln,yes"),
    "Line 6 .* stray quote": lambda: with_line(people(), 5, '30,1,0.2,"Köln,yes'),
    "2 columns named 'age'": lambda: text(people()).replace("score", "age"),
    "damaged or cut off": lambda: gzip.compress(text(people()).encode())[:-30],
    "is damaged or": lambda: workbook(data=people())[:-30],
    "damaged workbook": lambda: zipped(**{"xl/workbook.xml": "<"}),
    "damaged Parquet": lambda: people().to_parquet()[:-30],
    "Column 'v' .* holds list": lambda: people().assign(v=[[1]] * 40).to_parquet(),
    "Column 'b' .* not numbers or text": lambda: people().assign(b=b"\xff").to_parquet(),
    "holds 2 files": lambda: zipped(a="1", b="2"),
    "office format": lambda: zipped(mimetype="spreadsheet", content="x"),
    "old or a protected Excel": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "is a pickle": lambda: pickle.dumps(people()),
    "not plain text": lambda: b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "no @attribute or no @data": lambda: "@relation r\n@data\n1,2\n",
    "sparse ARFF": lambda: "@relation r\n@attribute a real\n@attribute b {x,y}\n@data\n{0 1,1 x}",
    "JSON": lambda: people().to_json(orient="records"),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_what_cannot_be_read_is_refused_with_the_cause(message):
    with pytest.raises(ValueError, match=message):
        read_table(file(REFUSALS[message]()))
