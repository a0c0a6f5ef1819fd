"""Metrics, weights, groups and order, on the classifier and in a trial."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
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
from ensprune.runs.trial import make_trial
from tests.estimator.models import RECIPES, X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, forest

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
def test_a_metric_of_probabilities_makes_a_trained_pool_soft(metric, own, rule):
    pruner = get_pruner("most_accurate", size=1, metric=own)
    model = PrunedEnsembleClassifier(forest(max_depth=2), pruner=pruner, metric=metric)
    shares = model.fit(X_TRAIN, TRAIN).predict_proba(X_NEW)
    assert np.isin(shares, (0, 1)).all() == (rule == "hard")
    assert model.result_.metric == (metric or own or "accuracy")
    assert pruner.metric == own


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
        make_pool("trees", 2),
        [make_pipeline(StandardScaler(), forest(2))],
        GridSearchCV(forest(2), {"max_depth": [2]}, cv=GroupKFold(2)),
    ],
)
def test_weights_reach_training_and_groups_stay_whole(pool):
    groups, weights = pd.Series(np.arange(len(NEW)) // 7, X_NEW.index), 1.0 * (NEW == "ham")
    model = PrunedEnsembleClassifier(pool, pruner=Witness()).fit(X_NEW, NEW, weights, groups)
    assert set(model.predict(X_TRAIN)) == {"ham"}
    assert np.array_equal(Witness.weights, pd.Series(weights, X_NEW.index)[Witness.rows])
    assert set(groups[Witness.rows]).isdisjoint(groups.drop(Witness.rows))


def test_a_member_that_takes_no_weights_is_named():
    with pytest.raises(ValueError, match="KNeighborsClassifier cannot be trained with sample_w"):
        PrunedEnsembleClassifier([KNeighborsClassifier()]).fit(X_NEW, NEW, WEIGHTS)


def test_without_shuffling_the_last_rows_select():
    PrunedEnsembleClassifier(forest(2), pruner=Witness(), shuffle=False).fit(X_TRAIN, TRAIN)
    assert Witness.rows.tolist() == list(range(150, 200))


def test_a_trial_honours_its_dataset_and_its_metric():
    groups = pd.Series(np.arange(len(NEW)) // 7)
    data = Dataset(X_NEW, pd.Series(NEW), "new", sample_weight=pd.Series(WEIGHTS), groups=groups)
    trial = make_trial(data, "elm", 5, 0, metric="log_loss", pos_label="ham", shuffle=False)
    assert [part[-1] + 1 for part in trial.split] == [182, 238, 300]
    assert np.array_equal(trial.test.sample_weight, WEIGHTS[238:])
    assert (trial.committee([0, 1]).voting, trial.test.pos_label) == ("soft", "ham")

    numbers = replace(data, y=X_NEW["a"].round(), options={"regression": True})
    trial = make_trial(numbers, "forest", 3, 0)
    assert np.allclose(trial.test.blend(), trial.pool.predict(X_NEW.iloc[trial.split.test]))
