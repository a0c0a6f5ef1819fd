import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

from ensprune import PrunedEnsembleClassifier, Pruner, Votes, get_pruner
from ensprune.datasets import load_dataset
from ensprune.pools import ELMClassifier, make_pool
from tests.estimator.models import RANDOM_DRAWS, Fixed

X, Y = make_classification(200, 8, n_informative=5, n_classes=3, random_state=0)


class Spy(Pruner):
    def select(self, votes, rng):
        type(self).seen = votes
        return [0]


class SpyOnTrainingRows(Spy):
    needs_holdout = False


@pytest.mark.parametrize(
    "model",
    [
        PrunedEnsembleClassifier(make_pool("elm", 5), pruner=get_pruner("sbafdep", iterations=2)),
        PrunedEnsembleClassifier(RandomForestClassifier(3), pruner="bagging", voting="soft"),
    ],
)
def test_passes_the_estimator_checks(model):
    check_estimator(model, expected_failed_checks=RANDOM_DRAWS, on_skip=None)


def test_the_defaults_prune_a_table_with_categories_and_gaps():
    data = load_dataset("credit-approval")
    model = PrunedEnsembleClassifier(random_state=0).fit(data.X[::2], data.y[::2])
    assert (model.pool_.kind, model.pool_.size) == ("forest", 200)
    assert model.selected_on_ == "training rows"  # as distill does
    assert 1 <= len(model.members_) <= 100
    assert model.score(data.X[1::2], data.y[1::2]) > 0.78
    assert model.feature_names_in_.tolist() == data.X.columns.tolist()


@pytest.mark.parametrize(
    ("pruner", "fraction", "n_training", "n_selection", "label"),
    [
        (Spy(), "auto", 150, 50, "selection rows"),
        (Spy(), 0.4, 120, 80, "selection rows"),
        (Spy(), 0, 200, 200, "training rows"),
        (SpyOnTrainingRows(), "auto", 200, 200, "training rows"),
        (SpyOnTrainingRows(), 0.25, 150, 50, "selection rows"),
    ],
)
def test_which_rows_train_and_which_select(pruner, fraction, n_training, n_selection, label):
    forest = RandomForestClassifier(5)
    model = PrunedEnsembleClassifier(forest, pruner=pruner, validation_fraction=fraction).fit(X, Y)
    votes = type(pruner).seen
    assert (model.pool_._n_samples, votes.n_rows) == (n_training, n_selection)
    assert model.selected_on_ == label
    assert votes.source.training_rows == (votes.source.in_bag is not None) == (n_selection == 200)
    assert not hasattr(forest, "estimators_")


def test_a_frozen_pool_is_not_trained_and_all_rows_select():
    forest = RandomForestClassifier(5, random_state=0).fit(X[:100], Y[:100])
    before = pickle.dumps(forest)
    model = clone(PrunedEnsembleClassifier(FrozenEstimator(forest), pruner=Spy()))
    model.fit(X[100:], Y[100:]).to_sklearn()
    assert Spy.seen.n_rows == 100
    assert not Spy.seen.source.training_rows
    assert pickle.dumps(forest) == before


def test_a_fitted_pool_that_is_not_frozen_is_trained_afresh_with_a_warning():
    forest = RandomForestClassifier(3).fit(X[:20], Y[:20])
    with pytest.warns(UserWarning, match="FrozenEstimator"):
        model = PrunedEnsembleClassifier(forest, pruner="bagging", validation_fraction=0).fit(X, Y)
    assert (model.pool_._n_samples, forest._n_samples) == (200, 20)


def test_a_list_is_trained_with_its_names_and_a_seed_for_each():
    pool = [(name, DecisionTreeClassifier(max_features=1)) for name in "ab"]
    pool.append(("linear", LogisticRegression()))
    model = PrunedEnsembleClassifier(pool, pruner="bagging", random_state=0).fit(X, Y)
    assert model.member_names_ == ["a", "b", "linear"]
    assert model.pool_[0][1].random_state != model.pool_[1][1].random_state


def test_fits_a_frame_twice():
    frame = pd.DataFrame(X, columns=list("abcdefgh"))
    model = PrunedEnsembleClassifier(make_pool("elm", 3), pruner="bagging").fit(frame, Y)
    assert model.fit(frame[["a", "b"]], Y).feature_names_in_.tolist() == ["a", "b"]


def test_the_seed_reaches_only_what_has_none():
    def fit(pool_seed, pruner_seed, seed):
        pruner = get_pruner("random", size=4, random_state=pruner_seed)
        pool = make_pool("elm", 30, pool_seed)
        return PrunedEnsembleClassifier(pool, pruner=pruner, random_state=seed).fit(X, Y)

    assert np.array_equal(fit(None, None, 1).predict_proba(X), fit(None, None, 1).predict_proba(X))
    assert fit(None, None, 1).members_.tolist() != fit(None, None, 2).members_.tolist()
    assert fit(None, 7, 1).members_.tolist() == fit(None, 7, 2).members_.tolist()
    assert fit(7, None, 1).pool_.random_state == 7


@pytest.mark.parametrize("kind", ["elm", "forest"])
@pytest.mark.parametrize("weights", [[1, 1, 1, 1], [3, 1, 1, 1], [2, 2, 1, -1]])
def test_a_hard_vote_is_the_pruners_own_vote(kind, weights):
    members = [0, 2, 3, 5]
    pruner = Fixed(members=members, weights=weights)
    model = PrunedEnsembleClassifier(make_pool(kind, 6), pruner=pruner, random_state=0).fit(X, Y)
    noise = np.random.default_rng(0).normal(0, 3, X.shape)  # rows on which members disagree
    votes = Votes.from_pool(model.pool_, noise, Y)
    assert np.array_equal(model.predict(noise), votes.predict(members, weights))
    tally = votes.tally(members, weights) + (min(weights) < 0)
    shares = tally / tally.sum(axis=1, keepdims=True)
    assert np.allclose(model.predict_proba(noise), 0.9 * shares + 0.1 / 3)


def test_a_soft_vote_averages_the_kept_members_probabilities():
    forest = RandomForestClassifier(6, max_depth=2)
    pruner = Fixed(members=[1, 4], weights=[3, 1])
    model = PrunedEnsembleClassifier(forest, pruner=pruner, voting="soft").fit(X, Y)
    expected = 0.75 * model.pool_[1].predict_proba(X) + 0.25 * model.pool_[4].predict_proba(X)
    assert np.allclose(model.predict_proba(X), expected)


def test_works_in_a_grid_search_over_the_pruners_parameters():
    model = PrunedEnsembleClassifier(make_pool("elm", 9), pruner=get_pruner("most_accurate"))
    search = GridSearchCV(model, {"pruner__size": [1, 5]}, cv=2).fit(X, Y)
    assert len(search.best_estimator_.members_) == search.best_params_["pruner__size"]


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"voting": "loud"}, "Unknown voting"),
        ({"pruner": "adpp"}, "Did you mean 'adp'"),
        ({"pruner": 3}, "an instance of a Pruner"),
        ({"validation_fraction": 1.0}, "validation_fraction must be"),
        ({"validation_fraction": "half"}, "validation_fraction must be"),
        ({"pool": "oak"}, "Unknown pool kind"),
        ({"pool": RandomForestClassifier}, "Give an instance"),
        ({"pool": []}, "holds no classifier"),
        ({"pool": LogisticRegression()}, "not an ensemble"),
    ],
)
def test_a_mistake_is_named(params, message):
    with pytest.raises(ValueError, match=message):
        PrunedEnsembleClassifier(**params).fit(X, Y)


def test_a_search_reaches_a_named_pruner_and_the_default_pool():
    grid = {"pruner": ["most_accurate", "kappa"], "pruner__size": [3], "pool__size": [7]}
    search = GridSearchCV(PrunedEnsembleClassifier(random_state=0), grid, cv=2, error_score="raise")
    best = search.fit(X, Y).best_estimator_
    assert (len(best.members_), best.pool_.size) == (3, 7)
    assert PrunedEnsembleClassifier().set_params(pruner__size=9).pruner.size == 9


def test_a_list_may_mix_frozen_members_with_ones_to_train():
    tree = DecisionTreeClassifier(max_depth=2).fit(X[:100], Y[:100])
    pool = [FrozenEstimator(tree), LogisticRegression()]
    model = PrunedEnsembleClassifier(pool, pruner="bagging", random_state=0).fit(X[100:], Y[100:])
    (_, frozen), (_, trained) = model.pool_
    assert frozen.estimator is tree
    assert tree.tree_.n_node_samples[0] == 100
    assert hasattr(trained, "coef_")


CLASSIFIERS = [
    ELMClassifier(),
    make_pool("elm", 3),
    PrunedEnsembleClassifier(RandomForestClassifier(3), pruner="bagging"),
]


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize(
    ("labels", "dtype"), [([2, 7], "Int64"), ([False, True], "boolean"), ([2, 7], object)]
)
def test_labels_keep_their_type(model, labels, dtype):
    y = pd.Series(np.array(labels)[Y % 2]).astype(dtype)
    assert repr(np.unique(clone(model).fit(X, y).predict(X)).tolist()) == repr(labels)


@pytest.mark.parametrize("model", CLASSIFIERS)
@pytest.mark.parametrize("dtype", ["string", "str", "category", object])
def test_missing_labels_are_counted(model, dtype):
    with pytest.raises(ValueError, match="y has 50 missing labels"):
        clone(model).fit(X, pd.Series(["a", "b", "b", None] * 50, dtype=dtype))


def test_an_export_is_quiet_when_transformers_return_frames():
    with config_context(transform_output="pandas"):
        model = PrunedEnsembleClassifier(make_pool("mixed", 5), pruner="bagging", random_state=0)
        model.fit(X, Y)
        assert (model.to_sklearn().predict(X) == model.predict(X)).all()
