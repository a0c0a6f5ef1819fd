"""Headers, separators and numbers that can be read in more than one way."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline

from ensprune.datasets import read_for_model, read_like, read_table
from ensprune.runs.rows import Rows
from ensprune.runs.trial import ask
from tests.datasets.saving import assert_holds, file, people, told, workbook


def test_a_header_one_name_short_leaves_the_first_column_unnamed():
    table = people().set_index("label")
    text = ";;; A comment\n\n" + table.to_csv(index_label=False)
    data = read_table(file(text), 1)
    assert_holds(data, people().rename(columns={"label": "column_1"}))
    assert "one name short" in told(data)
    assert read_table(file(text)).y.name == "city"


@pytest.mark.parametrize("codes", [["250.1", "250.10"], ["01", "1"], ["01", "001"]])
def test_codes_that_differ_only_in_zeros_are_two_classes(codes):
    table = people().assign(city=codes[::-1] * 20, label=codes * 20)
    data = read_table(file(table), kinds={"city": "category"})
    assert_holds(data, table)
    assert read_like(file(table), data).y.tolist() == codes * 20


@pytest.mark.parametrize(("other", "read"), [("0,5", 40519), ("1.234", 40.519), ("7", 40.519)])
def test_a_doubtful_number_between_tabs_is_told(other, read):
    data = read_table(file(f"a\tb\tlabel\n40.519\t{other}\tx\n900\t3\ty\n"))
    assert data.X["a"][0] == read
    assert f"'40.519' could be read two ways, and is taken as {read}" in told(data)


@pytest.mark.parametrize("names", [["age", "label"], ["score", "age", "label"]])
@pytest.mark.parametrize("index", [False, True])
def test_the_numbers_that_pandas_gives_unnamed_columns_are_a_header(names, index):
    table = people().assign(label=[0, 1] * 20)[names].set_axis(list("012")[: len(names)], axis=1)
    assert_holds(read_table(file(table.to_csv(index=index))), table)


def test_a_name_may_be_a_value_of_its_column():
    table = pd.DataFrame({"age": range(30, 90, 2), "smoker": ["smoker", "no"] * 15})
    table["sick"] = ["sick", "well", "well"] * 10
    assert_holds(read_table(file(table)), table)
    assert len(read_table(file(table.to_csv(index=False, header=False))).y) == 30


def test_lines_are_counted_past_breaks_in_cells_and_odd_rows():
    table = people(300).replace("New York", "New\nYork").astype({"age": object})
    table.loc[280, "age"] = "old"
    lines = table.to_csv(index=False).replace("\n4", "\n\n# remark\n4").splitlines()
    line = next(number for number, text in enumerate(lines, 1) if text.startswith("old"))
    data = read_table(file("\n".join(lines)))
    assert f"'old' on line {line}" in told(data) and data.y.tolist() == table["label"].tolist()


@pytest.mark.parametrize(
    "last", [{"id": np.arange(40) * 7}, {"n": range(40)}, {"patient_no": np.arange(40) // 4}]
)
def test_an_id_is_never_guessed_to_be_the_target(last):
    table = people()[["age", "income"]].assign(**last)
    assert read_table(file(table), regression=True).y.name == "income"
    assert read_table(file(table.assign(class_id=[1, 2] * 20))).y.name == "class_id"


def test_rows_that_equal_a_header_of_numbers_stay():
    assert len(read_table(file("2,1,0\n" + "2,1,0\n1,0,1\n" * 5), header=True).y) == 10


@pytest.mark.parametrize(
    "title",
    [
        "Survey,Survey,Survey,Survey,Survey",
        "Export,2024,5,12,final",
        "Our loans,May 2024,first draft,by me,do not copy",
    ],
)
def test_a_title_that_fills_the_first_row_is_skipped(title):
    table = people().rename(columns={"label": "bought"})
    data = read_table(file(f"{title}\n{table.to_csv(index=False)}"))
    assert_holds(data, table)
    assert "The header is taken from line 2" in told(data)


def test_the_headers_row_can_be_named():
    above = '"A; stray; quote\n' + "1,2,3,x,y\n" * 300
    data = read_table(file(above + people().to_csv(index=False)), header_row=302)
    assert_holds(data, people())
    assert data.options == {"header_row": 302}
    book = workbook(data=(people(), {"startrow": 3}))
    assert_holds(read_table(file(book), header_row=4), people())
    for options, message in [
        ({"header_row": 2}, "Line 2 .* cannot be the header"),
        ({"header_row": 0}, "at least 1"),
        ({"header_row": 4, "header": False}, "Leave one out"),
    ]:
        with pytest.raises(ValueError, match=message):
            read_table(file(book), **options)


@pytest.mark.parametrize("doubled", [[0], [7], range(0, 41, 2), range(41)])
def test_doubled_tabs_are_one(doubled):
    lines = people().to_csv(index=False, sep="\t").splitlines()
    for row in doubled:
        lines[row] = lines[row].replace("\t", "\t\t", 1 + row % 3)
    assert_holds(read_table(file("\n".join(lines))), people())


def test_an_empty_cell_between_tabs_is_still_a_gap():
    table = people().assign(score=[np.nan, 0.5, 2, 3] * 10)
    np.testing.assert_array_equal(
        read_table(file(table.to_csv(sep="\t"))).X["score"], table["score"]
    )


@pytest.mark.parametrize(
    "options",
    [{"quotechar": "'", "quoting": 2}, {"doublequote": False, "escapechar": "\\", "quoting": 2}],
)
def test_other_ways_to_quote(options):
    table = people().assign(city=["a, b", 'say "hi", now' if "escapechar" in options else "c"] * 20)
    assert_holds(read_table(file(table.to_csv(index=False, **options))), table)


@pytest.mark.parametrize("late", ["", "NA", "n/a", "oops", "Total"])
def test_a_remark_below_a_long_file_changes_nothing(late):
    table = people(400).assign(score=np.random.default_rng(0).normal(size=400).astype(object))
    table.loc[390, "score"] = late
    text = table.to_csv(index=False)
    quick, slow = (read_table(file(text + end)) for end in ("", "# a remark\n"))
    pd.testing.assert_frame_equal(quick.X, slow.X, check_exact=True)
    assert [column.note for column in quick.columns] == [column.note for column in slow.columns]
    assert quick.X["score"].isna().tolist() == [row == 390 for row in range(400)]


def test_a_model_that_reads_text_gets_the_column_of_text():
    texts = pd.Series([f"{word} number {n}" for n in range(20) for word in ("Buy now", "Hello")])
    table = pd.DataFrame(
        {"id": range(40), "lang": "en", "text": texts, "label": ["spam", "ham"] * 20}
    )
    model = make_pipeline(TfidfVectorizer(), RandomForestClassifier(3, random_state=0))
    model.fit(texts, table["label"])
    votes = ask(model, Rows.of(read_for_model(file(table), model)))
    assert votes.predict().tolist() == model.predict(texts).tolist()


def test_weights_groups_and_numeric_targets_follow_their_rows():
    table = people().assign(w=np.arange(40) / 2, shop=["a", "b"] * 20)
    table.loc[3, "score"] = np.nan
    data = read_table(file(table), "score", regression=True, sample_weight="W", groups="shop")
    kept = table.drop(3)
    for read in (data, read_like(file(table), data)):
        assert read.regression and list(read.X) == ["age", "income", "city", "label"]
        assert read.y.tolist() == kept["score"].tolist()
        assert read.sample_weight.tolist() == kept["w"].tolist()
        assert read.groups.tolist() == kept["shop"].tolist()
    assert read_like(file(table.drop(columns="shop")), data).groups is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_weight": "score"}, "'score' .* needs a weight of 0 or more on line"),
        ({"sample_weight": "city"}, "'city' .* needs a weight of 0 or more on line 2"),
        ({"groups": "shop"}, "'shop' .* needs a group on line 3"),
        ({"groups": "label"}, "'label' .* cannot also hold"),
        ({"regression": True}, r"'label' .* holds '\w+' on line 2, not numbers"),
    ],
)
def test_a_column_that_cannot_play_its_part_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        read_table(file(people().assign(shop=["a", ""] * 20)), "label", **options)


def test_a_very_long_row_is_split_by_its_own_separator():
    table = pd.DataFrame({f"part {n}": ["x" * 900, "y" * 900] * 3 for n in range(150)})
    assert read_table(file(table)).X.shape == (6, 149)


@pytest.mark.parametrize("title", ["", "Films seen\n"])
@pytest.mark.parametrize(("sep", "mark"), [(",", "|"), (",", ";"), (";", ","), ("\t", "|")])
def test_lists_of_one_length_stay_in_their_cells(sep, mark, title):
    genres = [mark.join(["War", "Crime", "Drama", last]) for last in ["Noir", "Epic"] * 20]
    table = pd.DataFrame({"genres": genres, "minutes": np.arange(40) % 7, "liked": [0, 1] * 20})
    data = read_table(file(title + table.to_csv(sep=sep, index=False)))
    assert data.X.join(data.y).to_dict("list") == table.to_dict("list")


def test_decimal_commas_between_spaces_separate_nothing():
    data = read_table(file("width height label\n" + "1,5 2,25 a\n3,5 4,75 b\n" * 10))
    assert data.X[:2].to_dict("list") == {"width": [1.5, 3.5], "height": [2.25, 4.75]}


def test_an_escape_character_is_text():
    assert set(read_table(file("a,label\n" + "1,\x1b[2J\n2,b\n" * 5)).y) == {"\x1b[2J", "b"}
