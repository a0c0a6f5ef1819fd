import numpy as np
import pytest
from scipy.special import logsumexp

from ensprune import Votes, get_pruner
from ensprune.pruners.search.weighted_vote import Logit
from tests.helpers import random_votes


def obvious_loss(votes, weights):
    scores = votes.tally(None, weights)
    true = scores[np.arange(votes.n_rows), votes.truth]
    return (logsumexp(scores, axis=1) - true).sum() + weights @ weights


@pytest.mark.parametrize(("seed", "n_classes", "gaps"), [(0, 2, 0), (1, 4, 0.3), (2, 2, 0.6)])
def test_no_small_change_improves_the_weights(seed, n_classes, gaps):
    votes, weights = random_votes(seed, 150, 8, n_classes, gaps), np.zeros(8)
    fit = Logit(votes, 1.0).fit(np.arange(8), np.zeros(8))
    weights[fit.members] = fit.weights
    assert fit.loss == pytest.approx(obvious_loss(votes, weights))
    for change in np.vstack([np.eye(8), -np.eye(8)]) / 50:
        assert obvious_loss(votes, np.maximum(weights + change, 0)) > fit.loss - 1e-3


@pytest.mark.parametrize("seed", range(6))
def test_a_budget_is_kept_and_never_does_worse_than_the_best_member_that_it_affords(seed):
    costs = np.random.default_rng(seed).integers(0, 9, 10).astype(float)
    votes = random_votes(seed, 200, 10, 3, gaps=0.2, costs=costs)
    for max_cost in (costs.min(), 6, 15):
        result = get_pruner("weighted_vote", max_cost=max_cost, max_size=4).prune(votes)
        assert (
            result.size <= 4 and result.details["cost"] == costs[result.members].sum() <= max_cost
        )
        assert result.selection_accuracy >= votes.member_accuracies[costs <= max_cost].max()
    tight = np.sort(costs)[:4].sum() + 1
    result = get_pruner("weighted_vote", max_cost=tight, size=4).prune(votes)
    assert result.size == 4 and result.details["cost"] <= tight


def panel(accuracies, n_rows=1500, **options):
    """Members whose errors are independent."""
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=(n_rows, 1))
    wrong = (y + rng.integers(1, 4, size=(n_rows, len(accuracies)))) % 4
    return Votes(np.where(rng.random(wrong.shape) < accuracies, y, wrong), y, **options)


def test_several_cheap_members_are_bought_where_they_beat_a_dear_one():
    votes = panel([0.8, *[0.7] * 5], costs=[5, 1, 1, 1, 1, 1])
    assert get_pruner("weighted_vote", max_cost=5).prune(votes).members.tolist() == [1, 2, 3, 4, 5]


def test_guessers_and_twins_are_dropped():
    votes = panel([0.8, 0.7, 0.7, 0.15]).take(members=[0, 1, 2, 3, 1])
    result = get_pruner("weighted_vote").prune(votes)
    assert result.members.tolist() == [0, 1, 2] and result.weights.argmax() == 0


def test_one_member_is_kept_where_the_vote_adds_nothing():
    assert get_pruner("weighted_vote").prune(panel([0.4, 0.95, 0.4])).members.tolist() == [1]


def flags(recalls, false_alarms, rare, n_rows=1500):
    """Members that flag a class of one in ten, which is 0 or 1."""
    rng = np.random.default_rng(0)
    is_rare = rng.random((n_rows, 1)) < 0.1
    flagged = rng.random((n_rows, len(recalls))) < np.where(is_rare, recalls, false_alarms)
    return Votes(np.where(flagged, rare, 1 - rare), np.where(is_rare, rare, 1 - rare))


def test_under_balanced_accuracy_the_members_that_find_the_rare_class_get_the_weight():
    votes = flags([0.3] * 5 + [0.8, 0.7, 0.7, 0.7, 0.7], [0.002] * 5 + [0.15] * 5, rare=1)
    found = get_pruner("weighted_vote", metric="balanced_accuracy").prune(votes)
    for rival in get_pruner("weighted_vote"), get_pruner("caruana", metric="balanced_accuracy"):
        kept = rival.prune(votes)
        assert found.selection_score > votes.score(kept.members, kept.weights, found.metric) + 0.02


def test_a_tie_that_favours_the_rare_class_is_found():
    votes = flags([0.7, 0.5], [0.01, 0.05], rare=0)
    result = get_pruner("weighted_vote", metric="balanced_accuracy").prune(votes)
    assert result.weights.tolist() == [1, 1] and result.selection_score > 0.87
