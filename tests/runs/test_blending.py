"""The files that we write of predictions: a submission, and a table that reads back the same."""

import io

import numpy as np
import pandas as pd
import pytest

from ensprune import Votes, prune
from ensprune.datasets import read_like
from ensprune.datasets.readers.outputs import read_outputs
from ensprune.runs.blending import blend_table, predictions_table
from ensprune.runs.rows import Rows
from ensprune.runs.submission import submission_csv
from tests.datasets.readers.test_probabilities import BITS, MAIL, MEMBERS, PETS, made, npy, wide
from tests.datasets.saving import file, votes_table

IDS = [f"-{number:03}x" for number in range(60)]


def submit(classes, columns, needs=None, table=None, **options):
    """What is written into a sample that has these columns, and its rows in reverse."""
    table = (wide(classes) if table is None else table).assign(id=IDS)
    first = read_outputs(file(table), **options)
    new = read_like(file(table.drop(columns="truth")), first, labelled=False)
    blend = blend_table(new, first.member_names[:2], [3, 1])
    sample = file(pd.DataFrame({"Key": IDS[::-1], **columns}), "sample.csv")
    written = pd.read_csv(io.StringIO(submission_csv(sample, blend, new, first, needs)[0]))
    assert list(written) == ["Key", *columns] and written["Key"].tolist() == IDS[::-1]
    return written[::-1]


def blended(classes):
    return np.average(made(classes)[1], axis=1, weights=[3, 1])


@pytest.mark.parametrize("classes", [PETS, BITS])
@pytest.mark.parametrize("pattern", ["{}", "Class_{}_prob"])
def test_a_column_for_each_class_in_the_samples_order(classes, pattern):
    names = list(map(pattern.format, classes))
    written = submit(classes, dict.fromkeys([*names[::-1], pattern.format(7)], 0.25))
    np.testing.assert_allclose(written[names], blended(classes))
    assert not written[pattern.format(7)].any()


@pytest.mark.parametrize(
    ("classes", "name", "value", "options", "column"),
    [
        (BITS, "target", 0.5, {}, 1),
        (BITS, "target", 0, {"needs": "probabilities"}, 1),
        (BITS, "probability", 0, {}, 1),
        (MAIL, "target", 0.5, {"pos_label": "ham"}, 0),
        (MAIL, "is_spam", 0.5, {}, 1),
        (MAIL, "prob_ham", 0.5, {"pos_label": "spam"}, 0),
        (["no", "yes"], "no_show", 0.5, {"pos_label": "yes"}, 1),
        (["fraud", "not_fraud"], "prob_not_fraud", 0.5, {}, 1),
    ],
)
def test_one_probability(classes, name, value, options, column):
    written = submit(classes, {name: value}, **options)
    np.testing.assert_allclose(written[name], blended(classes)[:, column])


@pytest.mark.parametrize(
    ("classes", "value", "needs"),
    [
        (BITS, 0, "labels"),
        (BITS, [0, 1] * 30, None),
        ([False, True], False, None),
        (MAIL, "ham", "probabilities"),
        (PETS, "dog", None),
        ([1, 2, 10], 1, None),
    ],
)
def test_labels(classes, value, needs):
    written = submit(classes, {"answer": value}, needs)
    assert written["answer"].tolist() == np.array(classes)[blended(classes).argmax(1)].tolist()


def test_votes_and_numbers_go_into_the_column_that_is_named_like_the_truth():
    table = votes_table(60)
    written = submit(None, {"day": "Monday", "truth": "cat"}, table=table)
    assert written["truth"].tolist() == table["model_0"].tolist() and set(written["day"]) == {
        "Monday"
    }
    y = np.linspace(1, 9, 60)
    numbers = pd.DataFrame({"a": y + 0.1, "b": y - 0.1, "truth": y})
    written = submit(None, {"price": 0}, table=numbers, regression=True)
    np.testing.assert_allclose(written["price"], y + 0.05)


@pytest.mark.parametrize(
    ("classes", "columns", "options", "message"),
    [
        (BITS, {"y": 0}, {}, r"'y' of sample\.csv holds '0', which may stand for a label or"),
        (BITS, {"y": 0.5}, {"needs": "labels"}, "asks for a probability, but `metric` scores"),
        (MAIL, {"y": 0.5}, {}, "'y' .* does not say which of 'ham', 'spam'.*pos_label"),
        (MAIL, {"not_spam": 0.5}, {}, "does not say which of 'ham', 'spam'"),
        (PETS, {"y": 0.5}, {}, "asks for one probability"),
        (PETS, {"dog": 0.5, "emu": 0.5}, {}, "none for 'big_cat'"),
        (PETS, {"a": 0, "b": 0, "c": 1}, {}, "unclear what the columns 'a', 'b', 'c'"),
        (PETS, {"cat": 0, "dog": 0, "emu": 1}, {"table": votes_table(60)}, "members give labels"),
    ],
)
def test_an_ambiguous_sample_gets_a_message(classes, columns, options, message):
    with pytest.raises(ValueError, match=message):
        submit(classes, columns, **options)


def test_arrays_follow_the_samples_order_and_other_rows_are_refused():
    y, shares = made(BITS)
    arrays = [npy(shares[:, index], f"{name}.npy") for index, name in enumerate(MEMBERS)]
    first = read_outputs([*arrays, npy(y, "y.npy")])

    def written(new, text):
        return submission_csv(file(text), blend_table(new, ["svm"], [1]), new, first, None)[0]

    text = "id;p\n" + "".join(f"{number:04};0.5\n" for number in range(60))
    lines = written(read_like(arrays, first, labelled=False), text).splitlines()
    assert lines == ["id;p", *(f"{row:04};{p}" for row, p in enumerate(first.X["svm"][1]))]
    with pytest.raises(ValueError, match=r"has 59 rows and .* has 60"):
        written(first, text[: text.index("0059")])
    with pytest.raises(ValueError, match=r"'id' of table\.csv has 60 ids that .* lacks"):
        written(read_outputs(file(wide(BITS))), text)


@pytest.mark.parametrize("renamed", [["user_id", "item_id"], ["USER_ID", "film"]])
@pytest.mark.parametrize("in_parts", [False, True])
def test_rows_are_matched_by_all_the_columns_that_name_them(in_parts, renamed):
    y, shares = made(BITS)
    keys = pd.DataFrame({"user_id": np.arange(60) // 5, "item_id": np.arange(60) % 5})
    table = keys.assign(rf=shares[:, 0, 1], svm=shares[:, 1, 1])
    first, mixed = read_outputs(file(table.assign(truth=y))), table.sample(frac=1, random_state=0)
    parts = [file(mixed[[*keys, n]].rename(columns={n: "p"}), f"{n}.csv") for n in MEMBERS]
    new = read_like(parts if in_parts else file(mixed), first, labelled=False)
    keys.columns = renamed
    blend, sample = blend_table(new, MEMBERS, [3, 1]), file(keys.assign(bought=0.5))
    written = pd.read_csv(io.StringIO(submission_csv(sample, blend, new, first, None)[0]))
    pd.testing.assert_frame_equal(written, keys.assign(bought=blended(BITS)[:, 1]))


@pytest.mark.parametrize("pattern", ["{user_id}_{date}", "{date}|{item_id}|{user_id}"])
def test_rows_are_matched_by_an_id_that_joins_their_columns(pattern):
    y, shares = made(BITS)
    days = np.tile(pd.date_range("2021-01-01", periods=5).astype(str), 12)
    keys = pd.DataFrame({"user_id": np.arange(60) // 5, "item_id": np.arange(60) % 3, "date": days})
    table = keys.assign(rf=shares[:, 0, 1], svm=shares[:, 1, 1])
    first = read_outputs(file(table.assign(truth=y)))
    new = read_like(file(table.sample(frac=1, random_state=0)), first, labelled=False)
    sample = pd.DataFrame({"ID": [pattern.format(**row) for row in keys.to_dict("records")]})
    blend = blend_table(new, MEMBERS, [3, 1])
    text, _ = submission_csv(file(sample.assign(bought=0.5)), blend, new, first, None)
    expected = sample.assign(bought=blended(BITS)[:, 1])
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text)), expected)


@pytest.mark.parametrize(
    ("classes", "truth", "title"),
    [(["no", "yes"], "no_show", "no_show"), (["fraud", "not_fraud"], "truth", "p_not_fraud")],
)
def test_new_rows_are_of_the_same_class_and_still_probabilities(classes, truth, title):
    y, shares = made(classes)
    table = pd.DataFrame({"rf": shares[:, 0, 1], "svm": shares[:, 1, 1]})
    first = read_outputs(file(table.assign(**{truth: y})), truth, pos_label=classes[1])

    def read(table):
        files = [file(table[name].rename(title).to_frame(), f"{name}.csv") for name in MEMBERS]
        return read_like(files, first, labelled=False)

    np.testing.assert_allclose(read(table).X["svm"][classes[1]], table["svm"])
    with pytest.raises(ValueError, match="holds labels, but that member gave probabilities"):
        read(table.map(lambda share: classes[round(share)]))


def test_members_that_were_chosen_by_ranks_are_blended_by_ranks():
    data = read_outputs(file(wide(BITS)))
    ranks = (pd.DataFrame(made(BITS)[1][:, :, 1]).rank() - 0.5) / 60
    table = blend_table(data, MEMBERS, [1, 1], ranked_on=data)
    np.testing.assert_allclose(table["probability_1"], ranks.mean(axis=1))


@pytest.mark.parametrize("table", [votes_table(60), wide([f"class_{n}" for n in range(1, 5)])])
@pytest.mark.parametrize("shuffle", [True, False])
def test_saved_predictions_keep_their_groups_weights_and_order(table, shuffle):
    data, weights = read_outputs(file(table)), np.arange(60) % 4 + 0.5
    how = {"groups": np.arange(60) // 2, "sample_weight": weights, "shuffle": shuffle}
    run = prune(data, method="forward", folds=2, **how)
    ((rows, outputs),) = run.unseen()
    again = Rows.of(read_outputs(file(predictions_table(run.unseen()))))
    assert (again.kind, again.X.member_names) == (rows.kind, data.member_names)
    assert again.groups.tolist() == pd.factorize(rows.groups)[0].tolist()
    assert again.weights.tolist() == rows.weights.tolist() and len(again) == 60
    assert again.X.score() == pytest.approx(outputs.score())


def test_abstentions_are_saved_as_gaps_and_each_parts_groups_stay_its_own():
    votes = Votes(pd.DataFrame({"fold": [1, None], "b": [1, 0]}), [1, 0])
    table = predictions_table([(Rows.of(votes, groups=[5, 6]), votes)] * 2)
    assert table.to_csv(index=False).split() == [
        "split_group,fold_member,b,truth",
        *["0,1,1,1", "1,,0,0", "2,1,1,1", "3,,0,0"],
    ]
