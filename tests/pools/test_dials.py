import inspect

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.datasets import load_diabetes, load_wine

from ensprune.datasets import load_dataset
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.committee import Committee
from ensprune.pools import make_pool
from ensprune.pools.bag import Bag, Sample
from ensprune.pools.dials import DIALS, POOL_KINDS, dials_for
from ensprune.pools.pool import Pool
from ensprune.runs.trial import make_trial, trial_steps

X, Y = load_wine(return_X_y=True)
NEW = np.random.default_rng(0).permuted(X, axis=0)  # rows on which members disagree
each_kind = pytest.mark.parametrize("kind", POOL_KINDS)


def members(kind, size=5, **dials):
    return members_of(make_pool(kind, size, 0, **dials).fit(X, Y))


def test_the_table_has_the_signatures_defaults_and_valid_sweeps():
    for dial in DIALS.values():
        for function in (make_pool, Pool):
            assert inspect.signature(function).parameters[dial.name].default == dial.default
        for value in dial.sweep:
            pool = make_pool(dial.kinds[0], **{dial.name: value}, **dial.sweep_with)
            assert clone(pool).dials.get(dial.name, dial.default) == value


@each_kind
def test_every_dial_changes_the_pool_and_survives_export(kind):
    plain = members(kind).predict_codes(NEW)
    for dial in dials_for(kind):
        turned = members(kind, **{dial.name: dial.sweep[dial.type is float]})
        assert not np.array_equal(turned.predict_codes(NEW), plain), dial.name
        committee = Committee.of(turned, [0, 1, 4])
        assert np.array_equal(committee.to_sklearn().predict(NEW), committee.predict(NEW))


@pytest.mark.parametrize("kind", ["forest", "mixed"])
def test_a_smaller_pool_is_the_start_of_a_larger_one(kind):
    dials = {"label_noise": 0.2, "row_share": 0.5, "column_share": 0.5}
    small, large = (members(kind, size, **dials).predict_codes(NEW) for size in (5, 7))
    assert np.array_equal(small, large[:, :5])


def test_label_noise_is_the_chance_of_a_different_class_for_each_member_apart():
    table = Sample(np.zeros((30_000, 1)), np.arange(30_000) % 3, None, 3)
    bag = Bag(0, 2, 30_000, label_noise=0.3)
    one, other = ((bag.view(index, table)[0].y - table.y) % 3 for index in (0, 1))
    assert np.bincount(one) / 30_000 == pytest.approx([0.7, 0.15, 0.15], abs=0.01)
    assert np.mean((one > 0) & (other > 0)) == pytest.approx(0.09, abs=0.01)


def test_a_class_that_noise_takes_away_shifts_no_label():
    y = np.r_[0, np.arange(len(X) - 1) % 2 + 1]
    pool = make_pool("forest", 3, 0, label_noise=1.0, bootstrap=False).fit(X[:3], y[:3])
    assert members_of(pool).probabilities(X).shape == (3, len(X), 3)
    assert not (members_of(pool).predict_codes(X[:3]) == y[:3, None]).any()


def test_a_tree_reads_only_its_share_of_the_columns():
    pool = members("trees", column_share=0.25, split_columns=100)
    used = [set(m.estimator.tree_.feature) - {-2} for m in pool.items]
    assert max(map(len, used)) == 3 < len(set().union(*used))
    assert (pool.predict_codes(X) == Y[:, None]).mean(axis=0).min() > 0.7


@pytest.mark.parametrize("kind", ["forest", "elm"])
def test_without_the_bootstrap_a_member_gets_exactly_its_share_of_the_rows(kind):
    pool = members(kind, bootstrap=False, row_share=0.5)
    in_bag = pool.in_bag(len(X))
    assert in_bag.sum(axis=0).tolist() == [89] * 5
    assert kind == "elm" or (pool.predict_codes(X) == Y[:, None])[in_bag].all()


@each_kind
@pytest.mark.parametrize("bootstrap", [True, False])
def test_sample_weights_reach_every_member(kind, bootstrap):
    X, y = np.tile([[0.0], [1.0]], (100, 1)), np.tile([0, 1, 1, 0], 50)  # each row has both labels
    for favoured in ([9, 9, 1, 1], [0, 0, 1, 1]):
        pool = make_pool(kind, 5, 0, bootstrap=bootstrap).fit(X, y, np.tile(favoured, 50))
        assert (
            [not favoured[0], bool(favoured[0])] == members_of(pool).predict_codes(X[:2]).T
        ).all()


@each_kind
def test_a_pool_for_regression_averages_members_that_learnt(kind):
    X, y = load_diabetes(return_X_y=True)
    pool = make_pool(kind, 12, 0, regression=True, column_share=0.8).fit(X[::2], y[::2])
    assert pool.score(X[1::2], y[1::2]) > 0.25
    assert np.allclose(Committee.of(members_of(pool)).to_sklearn().predict(X), pool.predict(X))


@pytest.mark.parametrize(
    ("kind", "dials", "message"),
    [
        ("elm", {"max_depth": 3}, "The elm pool has no dial max_depth"),
        ("trees", {"hidden_units": 3}, "no dial hidden_units"),
        ("trees", {"label_noise": 0.1, "regression": True}, "for regression has no dial"),
        ("trees", {"label_noise": 20}, "label_noise must be a number from 0 to 1"),
        ("trees", {"row_share": 0}, "row_share must be"),
        ("trees", {"column_share": None}, "column_share must be"),
        ("trees", {"max_depth": 2.5}, "a whole number"),
        ("trees", {"bootstrap": "no"}, "Choose from True, False"),
    ],
)
def test_a_bad_setting_is_named(kind, dials, message):
    with pytest.raises(ValueError, match=message):
        make_pool(kind, **dials)


def test_a_trial_takes_dials_and_reports_its_progress():
    data = load_dataset("iris")
    assert make_trial(data, "trees", 3, 0, max_depth=1).pool.dials == {"max_depth": 1}
    shares = list(trial_steps(data, "elm", 250, 0))
    assert shares == sorted(shares) and shares[0] < shares[-1] == 1
