import numpy as np
import pytest

from ensprune import Votes
from ensprune.datasets import read_predictions
from tests.datasets.saving import assert_holds, file, told, votes_table


def test_votes_from_the_table_score_as_the_columns_do():
    table = votes_table()
    data = read_predictions(file(table), "truth")
    votes = Votes(data.X, data.y)
    assert votes.member_names == list(table.columns[:-1])
    assert votes.member_hits.tolist() == [(table[name] == table["truth"]).sum() for name in data.X]
    assert {column.cat.codes.dtype.itemsize for _, column in data.X.items()} == {1}


@pytest.mark.parametrize(
    ("labels", "spellings"),
    [
        ((0, 1), {0: "0.0", 1: "1.0"}),
        ((0, 1), {0: "False", 1: "TRUE"}),
        ((0, 1), {0: "0,00", 1: "1.000000000000000000e+00"}),
        ((False, True), {False: "0", True: "1"}),
        (("no", "yes"), {"no": "NO ", "yes": " Yes"}),
        (("A", "B"), {"A": "(A)", "B": "b."}),
        (("NA", "None"), {"NA": "NA", "None": "none"}),
        (("0.5", "1.5"), {"0.5": "0.50", "1.5": "1.5"}),
    ],
)
def test_a_member_may_spell_the_labels_another_way(labels, spellings):
    table = votes_table(labels=labels)
    written = table.assign(model_1=table["model_1"].map(spellings))
    assert_holds(read_predictions(file(written)), table)


def test_ids_and_other_columns_that_are_not_members_are_left_out_and_told():
    table = votes_table(labels=(0, 1, 2))
    extras = {"n": range(40), "file": [f"{n}.png" for n in range(40)], "fold": [0, 1] * 20}
    extras |= {"part": "test", "age": np.arange(40) % 20, "blank": ""}
    data = read_predictions(file(table.assign(**extras)))
    assert_holds(data, table)
    for name in extras:
        assert repr(name) in told(data)
    assert "fold" in read_predictions(file(table.assign(**extras)), kinds={"fold": "member"}).X


@pytest.mark.parametrize(
    "scores", [[0.25, 1.0], [-3.2, 1e-7], ["0,731", "1"], ["[0.2 0.8]"], ["7%"]]
)
def test_probabilities_are_refused_with_the_reason(scores):
    table = votes_table(labels=(0, 1))
    written = table.assign(p=np.resize(scores, 40))
    with pytest.raises(ValueError, match=r"'p' holds probabilities.*predicted class"):
        read_predictions(file(written))
    assert_holds(read_predictions(file(written), kinds={"p": "ignore"}), table)


def test_members_that_never_match_the_truth_are_a_message_and_not_zero_accuracy():
    table = votes_table(labels=(0, 1))
    table["truth"] = table["truth"].map({0: "ham", 1: "spam"})
    with pytest.raises(ValueError, match=r"predicts the labels .*'ham', 'spam'.*'0', '1'"):
        read_predictions(file(table))


@pytest.mark.parametrize("recode", [lambda codes: codes + 1, lambda codes: 2 * codes - 1])
def test_a_member_with_another_coding_is_refused(recode):
    table = votes_table(labels=(0, 1))
    with pytest.raises(ValueError, match=r"'model_2' predicts .* but the true labels are '0', '1'"):
        read_predictions(file(table.assign(model_2=recode(table["model_2"]))))


def test_gaps_and_answers_that_are_no_class_are_abstentions_and_cost_no_row():
    table = votes_table()
    written = table.copy()
    written.loc[[2, 5], "model_0"] = ["", "yak"]
    written.loc[:30, "model_3"] = ""
    written.loc[7, written.columns[:-1]] = "I cannot say"
    written.loc[0, "truth"] = ""
    data = read_predictions(file(written))
    expected = written[1:].where(written.isin(["cat", "dog", "emu"]), "none")
    assert data.X.astype(object).fillna("none").values.tolist() == expected.values[:, :-1].tolist()
    assert data.y.tolist() == table["truth"][1:].tolist()
    assert "'model_0': on 2 rows it abstains with 'yak', 'I cannot say'" in told(data)


def test_many_classes_in_few_rows():
    table = votes_table(300, labels=range(200))
    assert_holds(read_predictions(file(table)), table)
