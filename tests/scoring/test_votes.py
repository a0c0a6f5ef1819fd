import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier

from ensprune import Votes
from ensprune.kernels import duels
from tests.helpers import random_votes
from tests.reference import voting

WORD_EDGES = [1, 2, 63, 64, 65, 127, 128, 129, 300]


@given(
    seed=st.integers(0, 10**6),
    n_rows=st.sampled_from(WORD_EDGES),
    n_members=st.sampled_from([3, 4, 5, 25, 31, 32, 33, *WORD_EDGES]),
    n_classes=st.integers(2, 10),
)
def test_score_masks_equals_counting_votes(seed, n_rows, n_members, n_classes):
    votes = random_votes(seed, n_rows, n_members, n_classes)
    masks = np.random.default_rng(seed).random((8, n_members)) < np.linspace(0, 1, 8)[:, None]
    expected = [voting.hits(votes, np.flatnonzero(m)) if m.any() else 0 for m in masks]
    assert votes.count_masks(masks).tolist() == expected
    assert votes.score_masks(masks).tolist() == [hits / n_rows for hits in expected]


def test_a_margin_above_127_does_not_overflow():
    predictions = np.array([[1] * 299 + [0], [0] * 299 + [1]])
    assert Votes(predictions, [1, 1]).score_masks(np.ones((1, 300), bool)).tolist() == [0.5]


def test_more_than_256_classes():
    votes = random_votes(0, 400, 7, 300)
    masks = np.tri(7, dtype=bool)
    assert votes.count_masks(masks).tolist() == [voting.hits(votes, range(n + 1)) for n in range(7)]


def test_votes_too_large_to_pack_are_still_scored(monkeypatch):
    masks = np.tri(9, k=-1, dtype=bool)
    expected = random_votes(0, 200, 9, 4).count_masks(masks)
    monkeypatch.setattr(duels, "MAX_BYTES", 100)
    assert random_votes(0, 200, 9, 4).count_masks(masks).tolist() == expected.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_predict_is_the_weighted_plurality_in_the_users_labels(seed):
    rng = np.random.default_rng(seed)
    table = rng.choice(["pear", "apple", "fig"], size=(40, 6))
    votes = Votes(table, table[:, 0])
    expected = [voting.plurality(list(row[[4, 1, 2]]), [1, 2, 1]) for row in table]
    assert votes.predict([4, 1, 2], [1, 2, 1]).tolist() == expected
    assert votes.predict([4, 1, 1, 2]).tolist() == expected


def test_a_tie_goes_to_the_first_class_whatever_the_truth():
    votes = Votes([["b", "a"], ["b", "a"]], ["a", "b"])
    assert votes.predict().tolist() == ["a", "a"]
    assert votes.score_masks([[True, True]]).tolist() == [0.5]


def test_a_negative_weight_votes_against():
    votes = Votes([[0, 1, 0]], [1])
    assert (votes.accuracy([0, 1]), votes.accuracy([0, 1, 2], [1, 1, -1])) == (0, 1)


def test_a_frame_names_members_and_may_mix_numeric_types():
    frame = pd.DataFrame({"svm": [1.0, 2.0], "net": pd.Categorical([2, 2]), "knn": [1, 10]})
    votes = Votes(frame, pd.Series([1, 2], index=[7, 3]))
    assert votes.member_names == ["svm", "net", "knn"]
    assert votes.classes.tolist() == [1, 2, 10]
    assert votes.member_accuracies.tolist() == [1, 0.5, 0.5]


def test_slices_keep_their_source():
    X, y = load_iris(return_X_y=True)
    forest = RandomForestClassifier(6, random_state=0).fit(X, y)
    votes = Votes.from_pool(forest, X, y, training_rows=True)
    part = votes.take(rows=[140, 3, 70], members=[5, 2])
    assert part.member_names == ["tree_5", "tree_2"]
    assert part.source.members.predict_codes(part.source.X).tolist() == part.codes.tolist()
    assert part.source.probabilities().argmax(axis=2).T.tolist() == part.codes.tolist()
    assert part.source.in_bag[:, 0].tolist() == [
        row in forest.estimators_samples_[5] for row in (140, 3, 70)
    ]
    assert Votes(votes.codes, y).take(rows=[0]).source is None


@pytest.mark.parametrize(
    ("predictions", "y", "message"),
    [
        ([[1, 0], [0, 0]], ["1", "0"], "mix text, such as '1', with numbers, such as 1"),
        ([["yes"], ["no"]] * 5, ["Yes", "No"] * 5, "No prediction can match.*'Yes'.*'yes'"),
        ([[0.2, 0.9], [0.4, 1.0]], [0, 1], "look like probabilities"),
        ([["a"], ["b"]], ["a", None], "y has 1 missing"),
        ([[0, 1, 1]], [0, 1, 1], "Rows are samples"),
        ([0, 1], [0, 1], r"shape \(2,\)"),
        (np.zeros((0, 3)), [], "at least one"),
        (np.arange(1001)[:, None], np.arange(1001), "limit is 1,000"),
    ],
)
def test_bad_tables_are_refused_with_the_cause(predictions, y, message):
    with pytest.raises(ValueError, match=message):
        Votes(predictions, y)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda votes: votes.accuracy([]), "No member"),
        (lambda votes: votes.accuracy([3]), "no member 3"),
        (lambda votes: votes.accuracy([-1]), "no member -1"),
        (lambda votes: votes.accuracy([0.5]), "whole numbers"),
        (lambda votes: votes.accuracy([True, False]), "3 booleans"),
        (lambda votes: votes.accuracy([0, 1], [1]), "2 finite numbers"),
        (lambda votes: votes.score_masks([True] * 3), r"\(n_subsets, 3\)"),
        (lambda votes: votes.score_masks([[0, 1, 2]]), "booleans"),
    ],
)
def test_bad_choices_are_refused_with_the_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call(random_votes(0, 10, 3))
