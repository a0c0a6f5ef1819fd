import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)

from ensprune import Predictions, Votes
from ensprune.runs.training_rows import sign_of_training
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN


@pytest.mark.parametrize(
    ("forest", "step"),
    [
        (ExtraTreesClassifier(10), 1),
        (ExtraTreesClassifier(10), 2),
        (ExtraTreesClassifier(10, max_depth=4), 1),
        (RandomForestClassifier(10, bootstrap=False), 1),
    ],
)
def test_trees_that_all_saw_every_row_know_those_rows(forest, step):
    forest.set_params(random_state=0).fit(X_TRAIN, Y_TRAIN)
    seen = Votes.from_pool(forest, X_TRAIN[::-step], Y_TRAIN[::-step])
    assert sign_of_training(seen)
    for n_rows in (5, seen.n_rows):
        unseen = Votes.from_pool(forest, X_NEW[:n_rows], Y_NEW[:n_rows])
        assert sign_of_training(unseen) is None


@pytest.mark.parametrize(
    ("forest", "step"),
    [
        (RandomForestRegressor(10), -2),
        (RandomForestRegressor(30, max_depth=4), 1),
        (ExtraTreesRegressor(10), -1),
    ],
)
def test_regressors_know_their_rows_too(forest, step):
    X, y = make_friedman1(400, noise=1, random_state=0)
    forest.set_params(random_state=0).fit(X[:200], y[:200])
    seen = Predictions.from_pool(forest, X[:200][::step], y[:200][::step])
    assert sign_of_training(seen)
    assert sign_of_training(Predictions.from_pool(forest, X[200:], y[200:])) is None
