"""How the columns and labels of a table are understood."""

import numpy as np
import pandas as pd
import pytest

from ensprune._io import spreadsheet_csv
from ensprune.datasets import read_table
from tests.datasets.saving import HOSTILE, assert_holds, file, people, told


def with_column(values, name="x", sep=",", **options):
    """Read a table of one such column, repeated to 40 rows, beside a plain one."""
    table = people()[["age", "label"]].assign(**{name: np.resize(np.array(values, object), 40)})
    data = read_table(file(table.to_csv(index=False, sep=sep)), "label", **options)
    return data, data.columns[-1]


def with_labels(labels, **options):
    table = people().assign(label=np.resize(np.array(labels, object), 40))
    return read_table(file(table), "label", **options)


def test_spellings_of_a_label_are_one_class_and_the_user_is_told():
    data = with_labels(["yes", "Yes ", "YES", "no", "yes"])
    assert data.y.tolist() == ["yes", "yes", "yes", "no", "yes"] * 8
    assert "'YES', 'Yes', 'yes' count as one" in told(data)


def test_keep_case_keeps_letters_apart():
    assert with_labels(["a", "A"], keep_case=True).y.tolist() == ["a", "A"] * 20


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["NA", "None", "EU", "-"], ["NA", "None", "EU", "-"]),
        (["NA", "1"], ["NA", "1"]),
        (["None", "1", "2", "2"], ["None", "1", "2", "2"]),
        (["1", "1.0", "-2", "1e0"], [1, 1, -2, 1]),
        (["TRUE", "false"], [True, False]),
        (["0.5", "1.5"], ["0.5", "1.5"]),  # scikit-learn takes fractions for a regression
        (["12345678901234567", "12345678901234568"], [12345678901234567, 12345678901234568]),
    ],
)
def test_labels_keep_their_meaning(written, read):
    labels = with_labels(written).y.tolist()
    assert labels == read * (40 // len(read))
    assert type(labels[0]) is type(read[0])


@pytest.mark.parametrize("gap", ["", " ", "?", "#N/A", "NA", "NaN"])
def test_rows_without_a_label_are_left_out_and_counted(gap):
    data = with_labels([0, 1, 1, gap])
    assert data.y.tolist() == [0, 1, 1] * 10
    assert data.X["age"].tolist() == people()["age"][np.arange(40) % 4 < 3].tolist()
    assert "'label': 10 rows without a label left out, the first on line 5" in told(data)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (np.linspace(0, 1, 40), "'label' .* is continuous"),
        ([f"{n},{n}1" for n in range(40)], "'label' .* is continuous"),
        (np.arange(40) * 1000, "'label' .* is continuous"),
        ([f"name {n}" for n in range(40)], "'label' .* 40 different values"),
        (["yes", "Yes"], "'label' .* only one class"),
        ([""], "'label' .* no label"),
    ],
)
def test_a_target_that_is_not_classes_is_refused_by_name(labels, message):
    with pytest.raises(ValueError, match=message):
        with_labels(labels)


def test_a_class_of_one_row_is_pointed_out():
    assert "only one row has the class 'yse'" in told(with_labels(["yse", *people()["label"][1:]]))


def test_target_is_found_by_name_case_or_number_and_a_guess_is_told():
    table = people()[["label", "age", "city"]]
    for target in ("label", " LABEL", "1", None):
        data = read_table(file(table), target)
        assert data.y.name == "label"
        assert ("is taken as the target" in told(data)) == (target is None)
    with pytest.raises(ValueError, match=r"no column 'lable'\. Did you mean 'label'"):
        read_table(file(table), "lable")


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("n", np.arange(40) + 100, "row id"),
        ("n", np.random.default_rng(0).permutation(40), "row id"),
        ("PassengerId", np.arange(40) ** 2, "row id"),
        ("customer_id", [f"C{n}" for n in range(40)], "row id"),
        ("x", [7], "constant"),
        ("x", ["same", "Same"], "constant"),
        ("x", ["", "?"], "empty"),
        ("x", [f"remark {n}" for n in range(40)], "free text"),
        ("x", ["2024-01-31", "2024-02-01 10:00"], "dates"),
        ("x", ["31.01.2024", "1/2/24", "3 Feb 2024"], "dates"),
    ],
)
def test_useless_column_is_left_out_and_the_user_is_told(name, values, reason):
    data, column = with_column(values, name)
    assert list(data.X) == ["age"]
    assert column.kind == "ignore" and reason in column.note
    assert f"Column {name!r} is left out" in told(data)


def test_over_a_thousand_categories_count_if_each_has_many_rows():
    table = pd.DataFrame({"shop": [f"s{n % 1200}" for n in range(12_000)], "label": [0, 1] * 6_000})
    assert read_table(file(table)).X["shop"].nunique() == 1_200


def test_thousands_of_texts_are_left_out_even_if_each_recurs():
    table = people(6000).assign(city=[f"street {n % 2000}" for n in range(6000)])
    assert "'city' is left out: it is free text, with 2,000" in told(read_table(file(table)))


@pytest.mark.parametrize(
    ("name", "values"), [("paid", np.arange(40) ** 2), ("shop_id", [1, 2, 5]), ("x", [1, ""])]
)
def test_a_column_that_only_resembles_a_useless_one_is_kept(name, values):
    assert name in with_column(values, name)[0].X


@pytest.mark.parametrize(
    ("sep", "written", "read"),
    [
        (",", ["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (",", ["1,234", "999", "12,34,567"], [1234, 999, 1234567]),
        (",", ["1.234", "999"], [1.234, 999]),
        (";", ["1.234,5", "12", "1.000"], [1234.5, 12, 1000]),
        (";", ["1\u00a0234,5", "0,125", "1,5E-2"], [1234.5, 0.125, 0.015]),
        (";", ["1'234.5", "2"], [1234.5, 2]),
        (",", ["−1.5", "(2.5)", "3-", "+4", " 5 ", "６"], [-1.5, -2.5, -3, 4, 5, 6]),
        (",", ["$1,200.50", "-$3", "4 €"], [1200.5, -3, 4]),
        (",", ["50%", "12.5 %"], [0.5, 0.125]),
        (",", ["TRUE", "false", ""], [1, 0, np.nan]),
        (",", ["1", "2", "?", "NA", "n/a", "-", "#DIV/0!", "inf"], [1, 2] + [np.nan] * 6),
        (",", ["0.1234567890123456", "1e-300"], [0.1234567890123456, 1e-300]),
    ],
)
def test_numbers_as_people_write_them(sep, written, read):
    data, column = with_column(written, sep=sep)
    assert column.kind == "number"
    np.testing.assert_array_equal(data.X["x"][: len(read)], read)


def test_an_ambiguous_number_follows_the_file_or_the_option_and_else_is_told():
    assert read_table(file("a;b;label\n1.234;0,5;x\n900;1,5;y\n")).X["a"].tolist() == [1234, 900]
    assert read_table(file("a;b;label\n1.234;0.5;x\n900;1.5;y\n")).X["a"].tolist() == [1.234, 900]
    data, column = with_column(["1.234", "900"], sep=";")
    assert "'1.234' could be read two ways, and is taken as 1.234" in column.note
    data, column = with_column(["1.234", "900"], sep=";", decimal=",")
    assert data.X["x"][0] == 1234 and not column.note


def test_a_word_among_numbers_is_a_gap_with_its_line():
    data, column = with_column([*(np.arange(39) / 2), "about 3"])
    assert data.X["x"].isna().tolist() == [False] * 39 + [True]
    assert "'about 3' on line 41" in column.note


def test_serial_dates_are_numbers_and_the_user_is_told():
    data, column = with_column([45_300, 45_410, 45_322])
    assert data.X["x"][0] == 45_300 and "may be a spreadsheet's dates" in column.note


def test_grades_with_a_word_stay_categories():
    data, _ = with_column(["2", "3", "4", "5more"])
    assert data.X["x"].tolist() == ["2", "3", "4", "5more"] * 10


def test_kinds_correct_a_guess_and_options_repeat_the_reading():
    table = people().assign(row=range(40), zip=[1010, 8001] * 20)
    kinds = {"row": "number", "ZIP": "category", "city": "ignore"}
    data = read_table(file(table), "label", kinds=kinds, header=True)
    assert {column.name: column.kind for column in data.columns} == {
        **dict.fromkeys(["age", "income", "score", "row"], "number"),
        **{"city": "ignore", "label": "target", "zip": "category"},
    }
    assert data.X["zip"].cat.categories.tolist() == [1010, 8001]
    assert data.columns[-1].examples == ("1010", "8001")
    assert read_table(file(table), data.y.name, **data.options).X.equals(data.X)
    with pytest.raises(ValueError, match="cannot be a 'text'"):
        read_table(file(table), kinds={"zip": "text"})
    with pytest.raises(ValueError, match="no column 'town'"):
        read_table(file(table), kinds={"town": "ignore"})


def test_a_table_with_nothing_to_learn_from_says_why():
    with pytest.raises(ValueError, match=r"no column to learn from.*'id' is left out"):
        read_table(file(pd.DataFrame({"id": range(40), "label": people()["label"]})))


@pytest.mark.parametrize("save", [lambda table: table.to_csv(index=False), spreadsheet_csv])
def test_names_that_look_like_markup_or_formulas_are_just_names(save):
    table = people().set_axis([*HOSTILE, "city", "label"], axis=1)
    table["label"] = np.resize(HOSTILE, 40)
    assert_holds(read_table(file(save(table))), table)
