"""Awkward pools, through the estimator. The contract tests put each method through its own."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.frozen import FrozenEstimator

from ensprune import PrunedEnsembleClassifier, get_pruner
from ensprune.pools import make_pool
from ensprune.pruners.registry import recommended_pruner

X, Y = load_iris(return_X_y=True)
METHODS = {
    "sbafdep": {"iterations": 5},
    "adp": {"max_width": 20},
    "distill": {"size": 1},
    recommended_pruner("frozen"): {"size": 1},
}


class Column:
    """A member whose predictions are one column of X."""

    classes_ = np.array([0, 1, 2])

    def __init__(self, index):
        self.index = index

    def predict(self, X):
        return np.asarray(X)[:, self.index].astype(int)


def fit_columns(predictions, y, method, seed=0, **params):
    pool = [FrozenEstimator(Column(index)) for index in range(predictions.shape[1])]
    pruner = get_pruner(method, **{**METHODS.get(method, {}), **params})
    model = PrunedEnsembleClassifier(pool, pruner=pruner, assume_unseen=True, random_state=seed)
    return model.fit(predictions, y)


def noisy_columns(n_members, seed=0):
    rng = np.random.default_rng(seed)
    wrong = rng.random((len(Y), n_members)) < 0.4
    return np.where(wrong, rng.integers(3, size=wrong.shape), Y[:, None])


@pytest.mark.parametrize("method", METHODS)
def test_tied_members_are_chosen_the_same_way_twice(method):
    predictions = np.tile(noisy_columns(3), 10)
    first, second = (fit_columns(predictions, Y, method, seed=4) for _ in range(2))
    assert first.members_.tolist() == second.members_.tolist()


def test_the_best_step_is_returned_when_the_last_is_worse():
    good, bad = np.where(np.arange(150) < 140, Y, 0), (Y + 1) % 3
    predictions = np.column_stack([bad, good, bad, bad, bad])
    for method in ("adp", "forward", "caruana", "sbafdep"):
        model = fit_columns(predictions, Y, method)
        assert model.members_.tolist() == [1]
        assert model.score(predictions, Y) == 140 / 150


@pytest.fixture(scope="module")
def thousand():
    return make_pool("elm", 1000, 0).fit(X[::2], Y[::2])


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [1, 2, 64, 65, 1000])
def test_pools_of_any_size(thousand, size, method):
    pruner = get_pruner(method, **METHODS[method])
    model = PrunedEnsembleClassifier(FrozenEstimator(thousand.first(size)), pruner=pruner)
    model.fit(X[1::2], Y[1::2])
    assert model.members_.max() < size
    assert model.result_.selection_accuracy == model.score(X[1::2], Y[1::2]) > 0.85


@pytest.mark.parametrize("method", METHODS)
def test_identical_members_and_one_selection_row(method):
    same = np.tile(noisy_columns(1), 7)
    assert np.array_equal(fit_columns(same, Y, method).predict(same), same[:, 0])
    one_row = np.array([[1, 0, 1, 1]])
    assert fit_columns(one_row, [1], method).predict(one_row).tolist() == [1]


@pytest.mark.filterwarnings("ignore:These rows look like")
@pytest.mark.parametrize("method", METHODS)
def test_a_perfect_member_is_not_beaten(method):
    predictions = np.column_stack([noisy_columns(6), Y])
    assert fit_columns(predictions, Y, method).result_.selection_accuracy == 1


def test_a_size_above_the_pools_names_the_limit():
    with pytest.raises(ValueError, match="at most 5"):
        fit_columns(noisy_columns(5), Y, "most_accurate", size=6)
