"""Members that abstain, open answers and marks, against the vote as one would explain it."""

import pickle
from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from ensprune import Votes, get_pruner
from ensprune.diversity import good_bad, pairwise
from ensprune.ensembles.shares import smoothed
from ensprune.kernels.methods.weighted import WeightedScorer
from ensprune.scoring.objective import Objective
from ensprune.scoring.panels import Marks, OpenAnswers
from tests.helpers import random_votes
from tests.reference import voting

PANELS = [
    random_votes(seed, 70, 7, n_classes, gaps)
    for seed, (n_classes, gaps) in enumerate(product((2, 5), (0.15, 0.7)))
]
MASKS = np.array(list(product([False, True], repeat=7))[1:])

every_panel = pytest.mark.parametrize("votes", PANELS, ids=repr)


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_a_gap_casts_no_vote_and_a_silent_row_is_wrong(dtype):
    frame = pd.DataFrame({"x": ["b", None, None], "y": [np.nan, "a", None]}).astype(dtype)
    votes = Votes(frame, ["b", "b", "a"])
    assert votes.predict().tolist() == ["b", "a", None]
    assert votes.classes.tolist() == ["a", "b"]
    assert (votes.accuracy(), votes.member_accuracies.tolist()) == (1 / 3, [1 / 3, 0])


@every_panel
def test_every_subset_is_counted_as_by_hand(votes):
    expected = [voting.hits(votes, np.flatnonzero(mask)) for mask in MASKS]
    assert votes.count_masks(MASKS).tolist() == expected
    assert WeightedScorer(votes.codes, votes.truth, votes.n_classes)(MASKS).tolist() == expected
    wide = votes.take(members=np.tile(np.arange(7), 5))  # too many for the lookup tables
    assert wide.count_masks(np.pad(MASKS, ((0, 0), (0, 28)))).tolist() == expected


@every_panel
def test_the_searches_find_what_the_obvious_ones_do(votes):
    best = max(hits for hits, _ in voting.frontier(votes))
    assert get_pruner("exact").prune(votes).selection_accuracy == best / votes.n_rows
    assert tuple(get_pruner("adp").prune(votes).members) == voting.adp(votes)[0]


@every_panel
def test_metrics_of_labels_take_no_answer_as_a_wrong_one(votes):
    def own(y_true, y_pred):
        return metrics.accuracy_score(y_true, y_pred)

    own.greater_is_better, members, weights = True, [1, 4], [0.3, 0.5]
    said = [voting.plurality(row, weights) for row in votes.labels(votes.codes[:, members])]
    assert votes.predict(members, weights).tolist() == said
    y, said = votes.truth, [-1 if label is None else label for label in said]
    for metric, expected in {
        "accuracy": metrics.accuracy_score(y, said),
        own: metrics.accuracy_score(y, said),
        "balanced_accuracy": metrics.recall_score(y, said, labels=votes.classes, average="macro"),
        "f1_macro": metrics.f1_score(y, said, labels=votes.classes, average="macro"),
        "mcc": metrics.matthews_corrcoef(y, said),
    }.items():
        objective = Objective.of(votes, metric)
        assert objective.score(members, weights) == pytest.approx(expected)
        assert objective.score_masks(MASKS[:5]) == pytest.approx(
            [objective.score(mask) for mask in MASKS[:5]]
        )


@every_panel
def test_metrics_of_probabilities_spread_an_abstention_over_the_classes(votes):
    each = np.vstack([np.eye(votes.n_classes), np.full(votes.n_classes, 1 / votes.n_classes)])
    shares = smoothed(each[votes.codes[:, MASKS[2]]].mean(axis=1))
    objective = Objective.of(votes, "log_loss")
    found = objective.score(MASKS[2]), objective.score_masks(MASKS[2:3])[0]
    assert found == pytest.approx((metrics.log_loss(votes.truth, shares),) * 2)


def test_a_scorer_counts_a_row_on_which_all_abstain_as_wrong():
    votes = Votes([[0, 0], [None, None], [1, 1]], [0, 1, 1])
    assert votes.score(metric="recall_macro") == 0.75


@every_panel
def test_diversity_takes_no_answer_as_a_wrong_one(votes):
    terms = good_bad(votes)
    assert terms.error == pytest.approx(1 - votes.accuracy())
    assert terms.mean_error == pytest.approx(1 - votes.member_accuracies.mean())
    assert terms.error == pytest.approx(terms.mean_error - terms.good + terms.bad)
    kappa = metrics.cohen_kappa_score(votes.codes[:, 0], votes.codes[:, 1])
    assert pairwise(votes, "label_kappa")[0, 1] == pytest.approx(kappa)


def test_open_answers_are_compared_within_a_row_and_keep_their_spelling():
    said = [["Paris", " paris ", "Lyon"], ["1e3", "7", "1000.0"], [None, " ", None]]
    votes = pickle.loads(pickle.dumps(OpenAnswers(said, ["PARIS", 7, "x"])))
    assert votes.predict().tolist() == ["Paris", "1e3", None]
    assert votes.correct.tolist() == [[True, True, False], [False, True, False], [False] * 3]
    assert votes.take(rows=[1], members=[1]).predict().tolist() == ["7"]
    assert OpenAnswers(said).predict().tolist() == ["Paris", "1e3", None]


def test_neither_the_truth_nor_an_absent_member_settles_a_tie_of_open_answers():
    for other, truth in product("ab", "ab"):
        assert OpenAnswers([[other, "b", "a"]], [truth]).predict([1, 2]).tolist() == ["a"]


def test_marks_tell_who_is_right_but_cannot_vote():
    marks = Marks([[1, 0], [True, None], [0, 1]])
    assert marks.member_hits.tolist() == [2, 1]
    for method in ("weighted_vote", "reduce_error", "exact"):
        with pytest.raises(ValueError, match="cannot vote"):
            get_pruner(method).prune(marks)
    with pytest.raises(ValueError, match="not 2"):
        Marks([[1, 2]])
