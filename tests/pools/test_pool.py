import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.estimator_checks import check_estimator

from ensprune.datasets import dataset_info, list_datasets, load_dataset
from ensprune.ensembles.adapters import members_of
from ensprune.pools import ELMClassifier, make_pool
from ensprune.pools.families import FAMILIES
from ensprune.pools.forests import FOREST_SETTINGS
from ensprune.pools.pool import POOL_KINDS
from ensprune.pools.preprocessing import ALWAYS_COUNTED
from tests.estimator.models import RANDOM_DRAWS

BUNDLED = [name for name in list_datasets() if dataset_info(name).download is None]
each_kind = pytest.mark.parametrize("kind", POOL_KINDS)


@pytest.mark.parametrize("kind", ["elm", "forest", "mixed"])  # "trees" is a forest's settings
def test_passes_the_estimator_checks(kind):
    check_estimator(make_pool(kind, 5, 0), expected_failed_checks=RANDOM_DRAWS, on_skip=None)


def test_a_pool_for_regression_passes_them_too():
    pool = make_pool("mixed", 4, 0, regression=True)
    check_estimator(pool, expected_failed_checks=RANDOM_DRAWS, on_skip=None)


@pytest.mark.parametrize("name", BUNDLED)
def test_learns_every_bundled_dataset_as_it_is(name):
    data = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(data.y))[:300]
    X, y = data.X.iloc[rows], data.y.iloc[rows]
    commonest = y.value_counts(normalize=True).iloc[0]
    for kind in ("forest", "mixed"):  # between them, every family of member
        assert make_pool(kind, 5, 0).fit(X, y).score(X, y) > commonest


@pytest.mark.parametrize("kind", FOREST_SETTINGS)
def test_forests_are_scikit_learns_own_tree_for_tree(kind):
    X, y = load_wine(return_X_y=True)
    ours = members_of(make_pool(kind, 6, 3).fit(X, y)).ensemble
    seed = np.random.RandomState(3).randint(2**31 - 1)
    theirs = RandomForestClassifier(6, random_state=seed, **FOREST_SETTINGS[kind]).fit(X, y)
    assert ours.get_params() == theirs.get_params()
    assert np.array_equal(ours.estimators_samples_, theirs.estimators_samples_)
    for one, other in zip(ours, theirs, strict=True):
        assert one.get_params() == other.get_params()
        assert np.array_equal(one.tree_.threshold, other.tree_.threshold)
        assert np.array_equal(one.tree_.value, other.tree_.value)


@each_kind
def test_a_smaller_pool_is_the_start_of_a_larger_one(kind):
    X, y = load_wine(return_X_y=True)
    small, large = (make_pool(kind, size, 1).fit(X[::2], y[::2]) for size in (6, 20))
    codes = members_of(large).predict_codes(X)
    assert np.array_equal(members_of(small).predict_codes(X), codes[:, :6])
    assert np.array_equal(large.first(6).predict_proba(X), small.predict_proba(X))
    assert len(np.unique(codes, axis=1).T) > 10


@each_kind
def test_fast_votes_equal_asking_each_member(kind):
    X, y = load_wine(return_X_y=True)
    pool = make_pool(kind, 18, 2).fit(X[::2], y[::2])
    members, inputs = members_of(pool), pool.preprocessing_.transform(X)
    codes, probabilities = members.predict_codes(X), members.probabilities(X)
    for index, member in enumerate(members.items):
        seen = inputs if member.columns is None else inputs[:, member.columns]
        assert np.array_equal(codes[:, index], member.estimator.predict(seen))
        assert np.allclose(probabilities[index], member.estimator.predict_proba(seen), atol=1e-6)


@pytest.mark.parametrize("kind", ["forest", "elm"])
def test_in_bag_marks_the_rows_that_a_member_learnt(kind):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(20, 30)), rng.integers(2, size=20)  # noise, which members memorise
    members = members_of(make_pool(kind, 10, 0).fit(X, y))
    right, in_bag = members.predict_codes(X) == y[:, None], members.in_bag(20)
    assert right[in_bag].all()
    assert right[~in_bag].mean() < 0.8
    assert members.in_bag(19) is None


@each_kind
def test_takes_gaps_and_unseen_categories(kind):
    X = pd.DataFrame(
        {
            "colour": pd.Categorical(["red", "blue", None, "blue"] * 10),
            "size": [1.0, np.nan, 3.0, 4.0] * 10,
            "count": pd.array([1, None, 3, 4] * 10, dtype="Int64"),
            "flag": pd.array([True, False, None, False] * 10, dtype="boolean"),
            "word": pd.array(["a", "b", None, "b"] * 10, dtype="string"),
            "empty": np.nan,
        }
    )
    y = ["x", "y", "x", "y"] * 10
    pool = make_pool(kind, 5, 0).fit(X, y)
    assert pool.predict(X).tolist() == y
    assert set(pool.predict(X.assign(colour="green"))) <= {"x", "y"}


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, "?", None, 2.0], r"mixes text, such as '\?', with numbers, such as 1\.5\."),
        (pd.Categorical(["A", 1, "B", 2]), "mixes text, such as 'A', with numbers, such as 1"),
        ([True, False, "unknown", True], "mixes text, such as 'unknown', with numbers"),
        (pd.cut([1, 2, 3, 4], 2), "holds Interval values"),
        (pd.to_timedelta([1, 2, 3, 4], "h"), "holds Timedelta values"),
    ],
)
def test_names_a_column_that_it_cannot_encode(cells, message):
    X = pd.DataFrame({"size": [1, 2, 3, 4], "grade": cells})
    with pytest.raises(ValueError, match=f"Column 'grade' {message}"):
        make_pool("forest", 2, 0).fit(X, [0, 1, 0, 1])


def test_every_shop_of_200_counts():
    rng = np.random.default_rng(0)
    shops = rng.integers(200, size=2400)
    X, y = pd.DataFrame({"shop": [f"s{shop}" for shop in shops]}), shops % 2
    assert make_pool("forest", 5, 0).fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 0.97


@pytest.mark.parametrize("regression", [False, True])
def test_a_saved_pool_holds_no_training_row(regression):
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = X.sum(axis=1) if regression else X.sum(axis=1) > 0
    pool = make_pool("mixed", 10, 0, standardize=False, regression=regression).fit(X, y)
    saved = pickle.dumps(pool)
    assert not any(value.tobytes() in saved for value in X[:, 1])
    prototypes = pool.to_members().items[3 if regression else 4]
    assert prototypes.estimator.n_samples_fit_ <= len(X) / 8
    assert prototypes.estimator.score(X[:, prototypes.columns], y) > (0.4 if regression else 0.7)


@each_kind
@pytest.mark.parametrize("uneven", [False, True])
def test_rows_of_weight_zero_might_as_well_be_left_out(kind, uneven):
    X, y = load_wine(return_X_y=True, as_frame=True)
    counts = np.arange(len(y)) % 3 > 0
    X, y = X.assign(place=np.where(counts, "here", "there")), y.where(counts, 7)
    weights = counts * (1.0 + uneven * (np.arange(len(y)) % 2))
    weighted = make_pool(kind, 5, 0).fit(X, y, weights)
    without = make_pool(kind, 5, 0).fit(X[counts], y[counts], weights[counts] if uneven else None)
    assert np.array_equal(weighted.predict_proba(X), without.predict_proba(X))
    in_bag = members_of(weighted).in_bag(len(y))
    assert np.array_equal(in_bag[counts], members_of(without).in_bag(counts.sum()))
    assert not in_bag[~counts].any()


@pytest.mark.parametrize("make", [int, np.random.RandomState, np.random.default_rng])
@pytest.mark.parametrize("model", [make_pool("elm", 3), ELMClassifier()])
def test_takes_every_kind_of_seed(model, make):
    X, y = load_wine(return_X_y=True)
    one, same, other = (
        model.set_params(random_state=make(seed)).fit(X[::9], y[::9]).predict_proba(X)
        for seed in (1, 1, 2)
    )
    assert np.array_equal(one, same) and not np.array_equal(one, other)


def test_a_column_of_many_values_gets_few_indicators():
    X = pd.DataFrame({"word": [f"w{index}" for index in range(500)]})
    pool = make_pool("elm", 1, 0).fit(X, np.arange(500) % 2)
    assert pool.preprocessing_.transform(X).shape == (500, ALWAYS_COUNTED)


@pytest.mark.parametrize(
    ("kind", "size", "message"),
    [("oak", 5, "Choose from elm"), ("elm", 0, "from 1 to"), ("elm", 10**6, "10,000")],
)
def test_refuses_a_bad_recipe(kind, size, message):
    with pytest.raises(ValueError, match=message):
        make_pool(kind, size)


def test_refuses_what_would_not_fit_in_memory():
    rng = np.random.default_rng(0)
    labels = np.arange(300_000) % 1000
    with pytest.raises(ValueError, match="300,000 rows by 1,000 classes"):
        make_pool().fit(np.zeros((len(labels), 1)), labels)
    with pytest.raises(ValueError, match=r"limit is 4 GB\. Use at most \d+ trees"):
        make_pool("forest", 1000).fit(rng.random((2000, 1)), labels[:2000])


def test_refuses_networks_that_would_not_fit_in_memory():
    with pytest.raises(ValueError, match="10,000 ELMs of 20 units on 2,000 encoded columns"):
        make_pool("elm", 10_000).fit(np.eye(40, 2000), np.arange(40) % 2)


def test_counts_categories_as_they_are_encoded(monkeypatch):
    monkeypatch.setattr("ensprune.pools.preprocessing.MAX_NUMBERS", 1000)
    X = pd.DataFrame({"word": [f"w{index % 20}" for index in range(100)], "number": 1.0})
    with pytest.raises(ValueError, match="100 rows by 21 encoded columns"):
        make_pool().fit(X, np.arange(100) % 2)


def test_a_new_family_leaves_the_mixed_pool_as_it_is(monkeypatch):
    monkeypatch.setitem(FAMILIES, "new", FAMILIES["tree"])
    pool = make_pool("mixed", 6, 0).fit(np.arange(40.0).reshape(20, 2), [0, 1] * 10)
    names = ["tree_0", "elm_1", "bayes_2", "linear_3", "prototypes_4", "tree_5"]
    assert pool.to_members().names == names
