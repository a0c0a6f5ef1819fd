"""However probabilities were laid out, each reaches its own member and class."""

import io

import numpy as np
import pandas as pd
import pytest

from ensprune.datasets import read_like, read_probabilities
from ensprune.datasets.readers.outputs import member_outputs, read_outputs
from tests.datasets.saving import file, votes_table

MEMBERS = ["rf", "svm"]
PETS, BITS, MAIL = ["big_cat", "dog", "emu"], [0, 1], ["ham", "spam"]


def made(classes):
    """The truth, and (rows, members, classes) probabilities that are better than chance."""
    rng = np.random.default_rng(0)
    truth = np.arange(60) % len(classes)
    scores = np.exp(
        rng.normal(size=(60, 2, len(classes))) + 1.5 * np.eye(len(classes))[truth, None]
    )
    return np.array(classes)[truth], scores / scores.sum(axis=2, keepdims=True)


def wide(classes, pattern="{member}_{label}"):
    y, shares = made(classes)
    columns = {
        pattern.format(member=member, label=label): shares[:, i, j]
        for j, label in reversed(list(enumerate(classes)))
        for i, member in enumerate(MEMBERS)
    }
    return pd.DataFrame({"id": range(100, 160), **columns, "truth": y})


def npy(array, name):
    np.save(saved := io.BytesIO(), array)
    return file(saved.getvalue(), name)


def assert_reads(predictions, classes, names=MEMBERS, rows=slice(None), atol=1e-12):
    y, shares = made(classes)
    assert (predictions.member_names, predictions.classes.tolist()) == (names, classes)
    for index in range(2):
        np.testing.assert_allclose(predictions.blend([index]), shares[rows, index], atol=atol)
    if predictions.truth is not None:
        assert predictions.classes[predictions.truth].tolist() == y[rows].tolist()


@pytest.mark.parametrize("classes", [PETS, BITS, MAIL, [False, True], [-1, 1], [1, 2, 10]])
@pytest.mark.parametrize(
    "pattern",
    [
        "{member}_{label}",
        "{member}.proba.{label}",
        "{label}_{member}",
        "{member} P({label})",
        ".pred_{label}_{member}",
    ],
)
def test_a_column_for_each_member_and_class(classes, pattern):
    assert_reads(read_probabilities(file(wide(classes, pattern))), classes)


@pytest.mark.parametrize("classes", [PETS, BITS])
@pytest.mark.parametrize("pattern", ["{}", "p_{}", "prob_class_{}"])
@pytest.mark.parametrize("truth_apart", [False, True])
def test_a_file_for_each_member_in_its_own_order(classes, pattern, truth_apart):
    y, shares = made(classes)
    rows, files = pd.DataFrame({"id": range(60), "label": y}), []
    for index, member in enumerate(MEMBERS):
        own = pd.DataFrame(shares[:, index], columns=map(pattern.format, classes))
        own = own.assign(id=range(60), pred=y[::-1], **{} if truth_apart else {"label": y})
        files.append(file(own.sample(frac=1, random_state=0) if index else own, f"{member}.csv"))
    assert_reads(read_probabilities(files + [file(rows[::-1], "y.csv")] * truth_apart), classes)


def test_names_may_be_written_as_words():
    table = wide(PETS).rename(columns=lambda name: name.replace("_", " ").title())
    assert_reads(read_probabilities(file(table)), PETS, ["Rf", "Svm"])


def test_long_form():
    table = wide(PETS, "{label}:{member}")
    long = pd.wide_to_long(table, PETS, "id", "model", sep=":", suffix=r"\w+").reset_index()
    assert_reads(read_probabilities(file(long)), PETS)


def test_one_column_for_each_member_needs_to_be_of_a_known_class():
    def table(classes, column, names=MEMBERS):
        y, shares = made(classes)
        return file(pd.DataFrame(shares[:, :, column], columns=names).assign(truth=y))

    assert_reads(read_probabilities(table(BITS, 1)), BITS)
    assert_reads(read_probabilities(table(BITS, 0), pos_label="0"), BITS)
    assert_reads(read_probabilities(table(MAIL, 0), pos_label="Ham"), MAIL)
    assert_reads(read_probabilities(table(MAIL, 0, ["rf_ham", "svm_ham"]), pos_label="spam"), MAIL)
    assert_reads(
        read_probabilities(table(BITS, 1, ["model_0", "model_1"])), BITS, ["model_0", "model_1"]
    )
    with pytest.raises(
        ValueError, match=r"'rf' does not say which of the classes 'ham', 'spam'.*pos_label"
    ):
        read_probabilities(table(MAIL, 1))
    with pytest.raises(ValueError, match="'eggs' is not among the classes"):
        read_probabilities(table(MAIL, 1), pos_label="eggs")
    with pytest.raises(ValueError, match=r"\('rf', 'svm'\) does far worse than chance"):
        read_probabilities(table(BITS, 0))


def test_files_may_name_their_probabilities_after_the_target():
    y, shares = made(BITS)
    columns = {"rf": shares[:, 0, 1], "svm": shares[:, 1, 1], "train": y}
    files = [
        file(pd.DataFrame({"id": range(60), "target": c}), f"{n}.csv") for n, c in columns.items()
    ]
    assert_reads(read_probabilities(files), BITS)
    assert_reads(read_probabilities(files[::-1], "target").take(members=[1, 0]), BITS)
    assert_reads(read_probabilities(files[:2]), BITS)


@pytest.mark.parametrize("classes", [PETS, BITS])
def test_arrays(classes):
    y, shares = made(classes)
    numbered = ["member_0", "member_1"]
    assert_reads(
        read_probabilities([npy(shares, "oof.npy"), npy(y, "y.npy")]),
        classes,
        ["oof: member_0", "oof: member_1"],
    )
    each = [npy(shares[:, index], f"{name}.npy") for index, name in enumerate(MEMBERS)]
    assert_reads(read_probabilities([*each, file(pd.DataFrame({"label": y}))]), classes)
    assert_reads(read_probabilities(npy(shares, "new.npy")), list(range(len(classes))), numbered)
    if classes == BITS:
        each = [npy(shares[:, index, 1], f"{name}.npy") for index, name in enumerate(MEMBERS)]
        assert_reads(read_probabilities([npy(y, "answers.npy"), *each]), classes)
        side_by_side = read_probabilities([npy(shares[:, :, 1], "all.npy"), npy(y, "y.npy")])
        assert_reads(side_by_side, classes, ["all: #1", "all: #2"])


def test_an_array_of_objects_is_never_unpickled():
    with pytest.raises(ValueError, match="not an array of numbers or text"):
        read_probabilities(npy(np.array([{}, {}]), "p.npy"))


@pytest.mark.parametrize("classes", [PETS, BITS, MAIL])
def test_new_rows_have_no_truth(classes):
    table = wide(classes)
    new = read_probabilities(file(table.drop(columns="truth")))
    assert new.truth is None
    assert_reads(new, classes)
    first = read_outputs(file(table))
    data = read_like(file(table.iloc[:7, -2::-1]), first, labelled=False)
    assert data.ids.tolist() == list(map(str, range(100, 107)))
    assert_reads(member_outputs(data), classes, rows=slice(7))


def test_a_class_that_is_never_true_keeps_its_column():
    table = wide(PETS)
    rows = (table["truth"] != "emu").to_numpy()
    assert_reads(read_probabilities(file(table[rows])), PETS, rows=rows)


def test_rounded_rows_are_rescaled_and_certainty_is_allowed():
    assert_reads(read_probabilities(file(wide(PETS).round(3))), PETS, atol=2e-3)
    certain = read_probabilities(file("rf,svm,y\n1,0.5,1\n0,0.25,0\n1,0,0\n"))
    assert certain.blend()[:, 1].tolist() == [0.75, 0.125, 0.5]


def test_rows_without_a_prediction_are_left_out_unless_they_are_new():
    table = wide(PETS)
    table.loc[2, "rf_dog"], table.loc[5, table.filter(like="svm").columns] = np.nan, 0
    with pytest.warns(UserWarning, match="2 rows, the first on line 4"):
        assert_reads(read_probabilities(file(table)), PETS, rows=np.delete(range(60), [2, 5]))
    with pytest.raises(ValueError, match=r"'rf' .* 1 gap, the first on line 4"):
        read_probabilities(file(table.drop(columns="truth")))


def scaled(classes, change):
    table = wide(classes)
    return table.assign(**{name: change(table[name]) for name in table.columns[1:-1]})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (scaled(PETS, lambda p: 100 * p), "percentages, divide by 100"),
        (
            scaled(BITS, np.log),
            "on line 2, and a probability runs from 0 to 1. If these are logits",
        ),
        (scaled(PETS, np.sqrt), r"'rf' add up to 1\.\d+ on line 2, not 1"),
        (scaled(BITS, np.sqrt), r"'rf' add up to 1\.\d+ on line 2"),
        (wide(PETS).drop(columns="rf_emu"), "'rf_dog', 'rf_big_cat' .* do not match the classes"),
        (wide([0, 1, 2]).assign(truth=PETS * 20), "do not match the classes 'big_cat'"),
        (wide(PETS)[["rf_dog", "truth"]], "a column for each class"),
        (wide(BITS).assign(net="[0.2 0.8]"), "'net' .* Give each class its own column"),
    ],
)
def test_what_is_ambiguous_or_no_probability_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        read_probabilities(file(table))


def test_one_entry_tells_labels_from_probabilities():
    assert read_outputs(file(wide(PETS))).holds == "probabilities"
    for labels in [(0, 1), ("a", "b"), ("0.5", "1.5")]:
        assert read_outputs(file(votes_table(labels=labels))).holds == "labels"
    with pytest.raises(ValueError, match="'p' holds probabilities"):
        read_outputs(file(votes_table().assign(p=np.linspace(0, 1, 40))))
    with pytest.raises(ValueError, match="looks like the true labels"):
        read_outputs(file(wide(PETS).drop(columns="truth")))
