"""Metrics, weights, groups and order, on the classifier and in a trial."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.ensemble import VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensprune import PrunedEnsembleClassifier, get_pruner
from ensprune.datasets import Dataset
from ensprune.pools import make_pool
from ensprune.pruners.search.forward import ForwardSelection
from ensprune.runs.rows import Rows
from ensprune.runs.trial import make_trial
from tests.estimator.models import RECIPES, X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, forest, named

TRAIN, NEW = (np.where(y == "ham", "ham", "other") for y in (Y_TRAIN, Y_NEW))
WEIGHTS = np.random.default_rng(0).integers(0, 4, len(NEW))
SCORERS = {
    "accuracy": lambda model, **w: accuracy_score(NEW, model.predict(X_NEW), **w),
    "f1": lambda model, **w: f1_score(NEW, model.predict(X_NEW), pos_label="ham", **w),
    "roc_auc": lambda model, **w: roc_auc_score(NEW, model.predict_proba(X_NEW)[:, 1], **w),
    "log_loss": lambda model, **w: log_loss(NEW, model.predict_proba(X_NEW), **w),
}


class Witness(ForwardSelection):
    def prune(self, votes):
        Witness.rows, Witness.weights = votes.source.X.index, votes.sample_weight
        Witness.found = super().prune(votes)
        return Witness.found


@pytest.mark.parametrize(
    ("recipe", "metrics", "voting"),
    [
        (lambda: forest(max_depth=3), SCORERS, "auto"),
        (lambda: forest(max_depth=3), ["f1", "roc_auc"], "hard"),
        (RECIPES["weighted voting"], ["accuracy", "f1"], "auto"),
        (RECIPES["elm pool"], SCORERS, "auto"),
        (lambda: FixedThresholdClassifier(forest(max_depth=3), threshold=0.8), SCORERS, "auto"),
        (
            lambda: FixedThresholdClassifier(make_pool("elm", 9, 0), threshold=0.8),
            ["accuracy"],
            "auto",
        ),
    ],
)
def test_the_score_that_a_search_found_is_the_saved_models(recipe, metrics, voting):
    pool = FrozenEstimator(recipe().fit(X_TRAIN, TRAIN))
    for metric in metrics:
        model = PrunedEnsembleClassifier(
            pool, pruner=Witness(), metric=metric, pos_label="ham", voting=voting
        ).fit(X_NEW, NEW, WEIGHTS)
        saved = SCORERS[metric](model.to_sklearn(), sample_weight=WEIGHTS)
        assert model.result_.metric == metric
        assert model.result_.selection_score == pytest.approx(saved)
        assert Witness.found.selection_score == pytest.approx(saved)


@pytest.mark.parametrize(
    ("metric", "own", "rule"),
    [(None, None, "hard"), ("mcc", None, "hard"), ("brier", None, "soft"), (None, "brier", "soft")],
)
def test_a_metric_of_probabilities_makes_a_pool_of_ours_soft(metric, own, rule):
    pruner, pool = (
        get_pruner("most_accurate", size=1, metric=own),
        make_pool("forest", 5, max_depth=2),
    )
    model = PrunedEnsembleClassifier(pool, pruner=pruner, metric=metric)
    shares = model.fit(X_TRAIN, TRAIN).predict_proba(X_NEW)
    assert np.isin(shares.round(9), (0.05, 0.95)).all() == (rule == "hard")
    assert model.result_.metric == (metric or own or "accuracy")
    assert pruner.metric == own


@pytest.mark.parametrize("method", ["reduce_error", "caruana", "sbafdep", "sdacc", "auto"])
def test_no_metric_is_accuracy_and_its_score_the_saved_models(method):
    pool = FrozenEstimator(forest(max_depth=3).fit(X_TRAIN, TRAIN))
    plain, spelt = (
        PrunedEnsembleClassifier(pool, pruner=method, metric=metric, random_state=0).fit(X_NEW, NEW)
        for metric in (None, "accuracy")
    )
    assert plain.members_.tolist() == spelt.members_.tolist()
    assert plain.result_.selection_score == plain.to_sklearn().score(X_NEW, NEW)


def test_an_unfitted_voting_model_keeps_its_rule_and_its_weights():
    pool = VotingClassifier(named()[:3], voting="soft", weights=[1, 1, 6])
    model = PrunedEnsembleClassifier(pool, pruner="bagging", validation_fraction=0)
    expected = clone(pool).fit(X_TRAIN, TRAIN).predict_proba(X_NEW)
    assert model.fit(X_TRAIN, TRAIN).predict_proba(X_NEW) == pytest.approx(expected)


def test_rows_of_weight_0_are_as_good_as_absent():
    model = PrunedEnsembleClassifier(make_pool("elm", 9), pruner="forward", random_state=0)
    counts = WEIGHTS > 0
    expected = clone(model).fit(X_NEW[counts], NEW[counts], WEIGHTS[counts]).predict_proba(X_TRAIN)
    assert model.fit(X_NEW, NEW, WEIGHTS).predict_proba(X_TRAIN) == pytest.approx(expected)


def test_weights_are_routed_to_it_and_reach_its_pipeline():
    pool, weights = make_pipeline(StandardScaler(), forest(3)), 1.0 + 9 * (NEW == "ham")
    model = PrunedEnsembleClassifier(pool, pruner="bagging", random_state=0)
    expected = clone(model).fit(X_NEW, NEW, weights).predict_proba(X_TRAIN)
    with config_context(enable_metadata_routing=True):
        outer = make_pipeline(model.set_fit_request(sample_weight=True))
        found = outer.fit(X_NEW, NEW, sample_weight=weights).predict_proba(X_TRAIN)
    assert np.array_equal(found, expected)


def test_an_id_in_the_frame_keeps_its_rows_together_unless_the_split_is_random():
    X = X_NEW.assign(patient_id=np.arange(len(NEW)) // 5)
    for split, is_apart in (("auto", True), ("random", False)):
        model = PrunedEnsembleClassifier(forest(2), pruner=Witness(), split=split).fit(X, NEW)
        ids = X.patient_id
        assert set(ids[Witness.rows]).isdisjoint(ids.drop(Witness.rows)) == is_apart
        assert model.split_ == ("groups" if is_apart else "random")


def test_a_column_that_gives_the_answer_away_is_ignored_or_confirmed():
    X = X_NEW.assign(refund=np.where(NEW == "ham", 0, X_NEW["a"].abs() + 1))
    model = PrunedEnsembleClassifier(make_pool("trees", 3), pruner="bagging", random_state=0)
    with pytest.raises(ValueError, match="'refund' gives the answer away"):
        model.fit(X, NEW)
    expected = clone(model).fit(X_NEW, NEW).predict(X_NEW)
    assert (model.set_params(kinds={"refund": "ignore"}).fit(X, NEW).predict(X) == expected).all()
    assert model.set_params(kinds={"refund": "number"}).fit(X, NEW).score(X, NEW) == 1


def test_a_method_on_votes_is_reported_in_the_metric():
    pool = FrozenEstimator(forest(max_depth=3).fit(X_TRAIN, TRAIN))
    model = PrunedEnsembleClassifier(pool, pruner="kappa", metric="log_loss").fit(X_NEW, NEW)
    assert model.result_.selection_score == pytest.approx(SCORERS["log_loss"](model))
    assert model.result_.selection_accuracy == model.score(X_NEW, NEW)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"metric": "mcc", "pruner": get_pruner("forward", metric="brier")}, "conflicts"),
        ({"metric": "f1"}, "pos_label"),
        ({"metric": "f1", "pos_label": "eggs"}, "not among the classes"),
        ({"metric": "rmse"}, "Use PrunedEnsembleRegressor"),
        ({"metric": "auc"}, "Did you mean 'roc_auc'"),
    ],
)
def test_a_mistake_about_the_metric_is_named(params, message):
    with pytest.raises(ValueError, match=message):
        PrunedEnsembleClassifier(forest(2), **params).fit(X_TRAIN, TRAIN)


def test_selecting_with_weights_equals_selecting_on_repeated_rows():
    pool = FrozenEstimator(forest(30).fit(X_TRAIN, TRAIN))
    rows = np.repeat(np.arange(len(NEW)), WEIGHTS)
    model = PrunedEnsembleClassifier(pool, pruner=get_pruner("reduce_error", size=5))
    repeated = model.fit(X_NEW.iloc[rows], NEW[rows]).members_.tolist()
    assert model.fit(X_NEW, NEW, WEIGHTS).members_.tolist() == repeated
    assert model.fit(X_NEW, NEW).members_.tolist() != repeated


@pytest.mark.parametrize(
    "pool",
    [
        make_pool("elm", 2),
        [make_pipeline(StandardScaler(), forest(2))],
        GridSearchCV(forest(2), {"max_depth": [2]}, cv=GroupKFold(2)),
    ],
)
def test_weights_reach_training_and_groups_stay_whole(pool):
    groups, weights = pd.Series(np.arange(len(NEW)) // 7, X_NEW.index), 1e-9 + (NEW == "ham")
    model = PrunedEnsembleClassifier(pool, pruner=Witness()).fit(X_NEW, NEW, weights, groups)
    assert np.mean(model.predict(X_TRAIN) == "ham") > 0.9
    assert np.array_equal(Witness.weights, pd.Series(weights, X_NEW.index)[Witness.rows])
    assert set(groups[Witness.rows]).isdisjoint(groups.drop(Witness.rows))


def test_a_member_that_takes_no_weights_is_named():
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot be trained with `sample_w"):
        PrunedEnsembleClassifier([KNeighborsClassifier()]).fit(X_NEW, NEW, WEIGHTS)


def test_without_shuffling_the_last_rows_select():
    PrunedEnsembleClassifier(forest(2), pruner=Witness(), shuffle=False).fit(X_TRAIN, TRAIN)
    assert Witness.rows.tolist() == list(range(150, 200))


def test_a_trial_honours_its_dataset_and_its_metric():
    groups = pd.Series(np.arange(len(NEW)) // 7)
    data = Dataset(X_NEW, pd.Series(NEW), "new", sample_weight=pd.Series(WEIGHTS), groups=groups)
    trial = make_trial(
        Rows.of(data, shuffle=False), "elm", 5, 0, metric="log_loss", pos_label="ham"
    )
    assert np.concatenate(trial.split).tolist() == np.flatnonzero(WEIGHTS).tolist()
    assert np.array_equal(trial.test.sample_weight, WEIGHTS[trial.split.test])
    assert (trial.committee([0, 1]).voting, trial.test.pos_label) == ("soft", "ham")

    numbers = replace(data, y=X_NEW["a"].round(), options={"regression": True})
    trial = make_trial(numbers, "forest", 3, 0)
    assert np.allclose(trial.test.blend(), trial.pool.predict(X_NEW.iloc[trial.split.test]))
