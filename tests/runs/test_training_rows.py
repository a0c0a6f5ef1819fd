import numpy as np
import pytest
from scipy import sparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import make_friedman1
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from ensprune import Predictions, Votes, shrink
from ensprune._errors import NeedsAnswer
from ensprune.runs.training_rows import sign_of_training
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN
from tests.estimator.models import forest as plain

X_ALL, Y_ALL = np.concatenate([X_TRAIN, X_NEW[:90]]), np.concatenate([Y_TRAIN, Y_NEW[:90]])
TRAINING, WHOLE, NEW = slice(199, None, -1), slice(None), slice(200, None)


def stops(model, X, y, *parts, table=Votes):
    model.fit(X[:200], y[:200])
    return [bool(sign_of_training(table.from_pool(model, X[rows], y[rows]))) for rows in parts]


def in_a_vote(model):
    return VotingClassifier([("bayes", GaussianNB()), ("trees", model)])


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


@pytest.mark.parametrize(
    "model",
    [
        plain(min_samples_leaf=2),
        plain(min_samples_leaf=10),
        plain(max_depth=3),
        ExtraTreesClassifier(30, min_samples_leaf=3, random_state=0),
        BaggingClassifier(
            make_pipeline(StandardScaler(), DecisionTreeClassifier(max_depth=4)),
            max_features=0.5,
            random_state=0,
        ),
        in_a_vote(make_pipeline(StandardScaler(), plain(min_samples_leaf=3))),
        in_a_vote(DecisionTreeClassifier(max_depth=6, random_state=0)),
        in_a_vote(GradientBoostingClassifier(n_estimators=4, random_state=0)),
        in_a_vote(AdaBoostClassifier(plain(3, max_depth=6), n_estimators=1, random_state=0)),
        in_a_vote(StackingClassifier([("forest", plain(4, min_samples_leaf=3))], cv=2)),
    ],
)
def test_any_tree_in_the_model_knows_its_rows_in_any_order_and_among_others(model):
    assert stops(model, X_ALL, Y_ALL, TRAINING, WHOLE, NEW) == [True, True, False]


@pytest.mark.parametrize(
    "X",
    [
        np.where(X_ALL % 1 < 0.1, np.nan, X_ALL),
        sparse.csr_matrix(X_ALL * (X_ALL > 5)),
        (X_ALL // 4).clip(0, 2),
    ],
    ids=["gaps", "sparse", "discrete"],
)
def test_the_kind_of_table_does_not_matter(X):
    all_but_two = np.r_[:198, 200:290]
    assert stops(plain(30, min_samples_leaf=2), X, Y_ALL, all_but_two, NEW) == [True, False]


def test_a_file_that_rounded_the_rows_is_known():
    model = plain(30, min_samples_leaf=3).fit(X_ALL[:200], Y_ALL[:200])
    assert sign_of_training(Votes.from_pool(model, X_ALL.round(5), Y_ALL))


def test_numbers_are_known_in_large_leaves_and_behind_a_link():
    X, y = make_friedman1(290, noise=1, random_state=0)
    trees = RandomForestRegressor(10, min_samples_leaf=5, random_state=0)
    model = TransformedTargetRegressor(trees, transformer=StandardScaler())
    assert stops(model, X, y, TRAINING, WHOLE, NEW, table=Predictions) == [True, True, False]


@pytest.mark.parametrize("leaf", [1, 2])
def test_a_part_of_the_training_rows_is_known(leaf):
    assert stops(plain(60, min_samples_leaf=leaf), X_ALL, Y_ALL, slice(150)) == [True]


def test_shrink_looks_at_all_the_rows_and_not_only_at_those_that_compare():
    model = plain(min_samples_leaf=10).fit(X_ALL[:200], Y_ALL[:200])
    with pytest.raises(NeedsAnswer, match="seems to have been trained on"):
        shrink(model, X_ALL, Y_ALL, max_bytes=9000)


@pytest.mark.parametrize(("n_columns", "n_values"), [(2, 10), (2, 4), (4, 3), (6, 2)])
def test_many_new_rows_that_are_coarse_and_easy_pass(n_columns, n_values):
    X = np.random.default_rng(0).integers(n_values, size=(3200, n_columns))
    y = X[:, :3].sum(axis=1) > np.median(X[:, :3].sum(axis=1))
    for model in (plain(), BaggingClassifier(random_state=0)):
        assert stops(model, X, y, NEW, slice(200, 220)) == [False, False]


@pytest.mark.parametrize("leaf", [1, 3])
def test_the_same_inputs_with_new_labels_pass(leaf):
    X = np.concatenate([X_TRAIN, X_TRAIN[::-1]])
    y = X[:, 0] + np.random.default_rng(0).normal(scale=3, size=400) > 5
    assert stops(plain(30, min_samples_leaf=leaf), X, y, NEW) == [False]
