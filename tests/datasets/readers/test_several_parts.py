"""Predictions in long form or in several files, numbers, new rows, and members' costs."""

import numpy as np
import pandas as pd
import pytest

from ensprune.datasets import read_like, read_predictions
from ensprune.datasets.readers.outputs import member_outputs, read_costs, read_outputs
from tests.datasets.saving import assert_holds, file, told, votes_table


def long_form(table):
    long = table.reset_index(names="row").melt(
        ["row", "truth"], var_name="model", value_name="prediction"
    )
    return long.assign(correct=(long["truth"] == long["prediction"]).astype(int))


@pytest.mark.parametrize("labels", [("cat", "dog", "emu"), (0, 1)])
@pytest.mark.parametrize(
    "change",
    [
        lambda long: long,
        lambda long: long.sort_values("row", kind="stable"),
        lambda long: pd.concat([long[:40], long[40:].sort_values(["model", "truth"])]),
        lambda long: long.drop(columns="row").assign(dataset="pets", fold=1),
    ],
)
def test_long_form_is_pivoted(labels, change):
    table = votes_table(labels=labels)
    data = read_predictions(file(change(long_form(table))))
    assert_holds(data, table)
    assert "long form" in told(data)
    assert_holds(read_like(file(change(long_form(table))), data), table)


def test_members_may_be_numbered_in_long_form_and_a_member_may_be_named_model():
    table = votes_table(labels=(0, 1, 2), n_members=3).set_axis(["0", "1", "2", "truth"], axis=1)
    assert_holds(read_predictions(file(long_form(table))), table)
    for labels in [(0, 1), ("a", "b")]:
        wide = votes_table(labels=labels).rename(columns={"model_0": "model"})
        assert_holds(read_predictions(file(wide.to_csv(index_label="row"))), wide)


def one_file_each(table, stage="oof"):
    """The first file is in the table's order, and the others are shuffled."""
    table = table.assign(image=[f"{n}.png" for n in table.index])
    shared = ["image", *table.columns.intersection(["truth"])]
    return [
        file(
            (table.sample(frac=1, random_state=seed) if seed else table)[[*shared, name]].rename(
                columns={name: "pred"}
            ),
            f"{stage}_{name}.csv",
        )
        for seed, name in enumerate(table.columns.drop(shared))
    ]


def test_files_are_joined_by_id_and_new_rows_follow_their_members():
    table = votes_table()
    data = read_predictions(one_file_each(table))
    assert_holds(data, table.add_prefix("oof_").rename(columns={"oof_truth": "truth"}))
    for files in (one_file_each(table.drop(columns="truth"), "test"), one_file_each(table, "test")):
        new = read_like(files, data, labelled=False, members=["oof_model_3", "oof_model_0"])
        assert new.y is None and new.ids.tolist() == [f"{n}.png" for n in range(40)]
        assert new.X.to_numpy().tolist() == table[["model_3", "model_0"]].to_numpy().tolist()
        alone = read_like(files[0], data, labelled=False, members=["oof_model_0"])
        assert alone.X["oof_model_0"].tolist() == table["model_0"].tolist()
    with pytest.raises(ValueError, match="lacks 'oof_model_4'"):
        read_like(files[:4], data, labelled=False)


def test_files_of_one_name_are_named_by_their_folders(tmp_path):
    table = votes_table(n_members=2)
    for name in table.columns[:2]:
        (tmp_path / name).mkdir()
        table[[name, "truth"]].to_csv(tmp_path / name / "oof.csv", index=False)
    data = read_predictions(sorted(tmp_path.glob("*/oof.csv")))
    assert data.member_names == ["model_0/oof", "model_1/oof"] and "their order" in told(data)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.assign(id=t["id"] + 40), "share too few of their values of 'id'"),
        (lambda t: pd.concat([t, t[:1]]), "'b' has several rows of id '0'"),
        (lambda t: t.assign(id=t["id"][::-1].to_numpy()), "disagree on 'truth' at id"),
        (lambda t: t[::-1].drop(columns="id"), r"disagree on 'truth' on line \d"),
        (lambda t: t[1:].drop(columns="id"), "'a' has 40, 'b' has 39"),
    ],
)
def test_files_that_are_not_of_the_same_rows_are_refused(change, message):
    table = votes_table(n_members=1).assign(id=range(40))
    with pytest.raises(ValueError, match=message):
        read_predictions([file(table, "a.csv"), file(change(table), "b.csv")])


def test_a_member_abstains_on_the_rows_that_its_file_lacks():
    table = votes_table(n_members=1).assign(id=range(40))
    data = read_predictions([file(table[1:], "a.csv"), file(table[:-2], "b.csv")])
    assert data.ids.tolist() == list(map(str, [*range(1, 40), 0]))
    assert data.y.tolist() == np.roll(table["truth"], -1).tolist()
    assert np.argwhere(data.X.isna()).tolist() == [[37, 1], [38, 1], [39, 0]]


@pytest.mark.parametrize("spell", [int, "breed {}".format])
def test_correct_predictions_of_hundreds_of_classes_are_no_ids(spell):
    truth = np.random.default_rng(0).permutation(400)[:390]
    good = np.where(np.arange(390) < 10, np.resize(np.setdiff1d(range(400), truth), 390), truth)
    table = pd.DataFrame(
        {"good": good, "fair": np.r_[truth[:200], good[:190]], "truth": truth}
    ).map(spell)
    assert_holds(read_predictions(file(table.assign(n=range(1000, 1390)))), table)


def test_numbers_are_read_for_a_regression():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(50, 9, (40, 3)), columns=["price", "y_rf", "svr"])
    written = table.assign(id=range(40), actual_price=table["price"], part="test", w=2)
    data = read_outputs(file(written), "price", regression=True, sample_weight="w")
    assert data.holds == "numbers" and data.X.equals(table[["y_rf", "svr"]])
    errors = table[["y_rf", "svr"]].mean(axis=1) - table["price"]
    assert member_outputs(data).score(metric="mae") == pytest.approx(errors.abs().mean())
    assert read_like(file(written.iloc[:, ::-1]), data).X.equals(data.X)
    with pytest.raises(ValueError, match=r"continuous.*`regression=True`"):
        read_outputs(file(written), "price")


@pytest.mark.parametrize(
    "text",
    [
        "name,cost\nsvm,2\nrf,1.5\nother,9\n",
        "svm;2\nrf;1,5\n",
        "svm,rf\n2,1.5\n",
        "cost,model,unit\n2,svm,ms\n1.5,rf,ms\n",
    ],
)
def test_costs_come_in_the_members_order(text):
    assert read_costs(file(text), ["rf", "svm"]).tolist() == [1.5, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,cost\nrf,1\nnet,2\n", "no cost of 0 or more for 'svm'"),
        ("name,cost\nrf,1\nsvm,-2\n", "no cost of 0 or more for 'svm'"),
        ("name,cost\nrf,1\nsvm,\n", "no cost of 0 or more for 'svm'"),
        ("name,cost\nrf,1\nsvm,2\nrf,3\n", "each member once"),
    ],
)
def test_costs_that_do_not_cover_the_members_are_refused(text, message):
    with pytest.raises(ValueError, match=message):
        read_costs(file(text), ["rf", "svm"])


def test_shuffled_rows_are_matched_by_their_index_or_refused():
    table = votes_table()
    shuffled = table.sample(frac=1, random_state=0)
    parts = [
        file(shuffled[name].rename("pred").to_csv(), f"{name}.csv") for name in table.iloc[:, :2]
    ]
    data = read_outputs([*parts, file(table["truth"].to_csv(), "truth.csv")])
    assert data.y.tolist() == shuffled["truth"].tolist()
    with pytest.raises(ValueError, match="shows that its rows were shuffled"):
        read_outputs([*parts, file(table[["truth"]], "truth.csv")])


@pytest.mark.parametrize("ascending", [[False, True], [True, False]])
def test_files_with_their_shops_or_days_in_another_order_are_refused(ascending):
    days, y = pd.date_range("2020-01-01", periods=10).astype(str), np.linspace(1, 9, 30)
    rows = pd.DataFrame({"shop": np.repeat([*"ABC"], 10), "date": np.tile(days, 3), "p": y + 0.1})
    first = file(rows.assign(truth=y), "a.csv")
    assert len(read_outputs([first, file(rows.assign(p=y), "b.csv")], regression=True).y) == 30
    other = file(rows.sort_values(["shop", "date"], ascending=ascending), "b.csv")
    with pytest.raises(ValueError, match=r"disagree on .* the same order of rows"):
        read_outputs([first, other], regression=True)
