import pickle

import numpy as np
import pytest
from sklearn.ensemble import (
    BaggingRegressor,
    ExtraTreesRegressor,
    GradientBoostingRegressor,
    RandomForestRegressor,
    VotingRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import Ridge
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_estimator

from ensprune import Predictions, PrunedEnsembleRegressor, get_pruner
from ensprune.ensembles.adapters import members_of
from ensprune.pools import make_pool
from tests.estimator.models import RANDOM_DRAWS, X_NEW, X_TRAIN, fitted

Y_TRAIN, Y_NEW = (X["a"] * 3 + np.sin(X["b"]) * X["c"] for X in (X_TRAIN, X_NEW))


def named():
    return [(f"tree {n}", DecisionTreeRegressor(max_depth=n)) for n in (2, 5)] + [
        ("ridge", Ridge())
    ]


MODELS = {
    "forest": lambda: RandomForestRegressor(30, oob_score=True, random_state=0),
    "extra trees": lambda: make_pipeline(StandardScaler(), ExtraTreesRegressor(5)),
    "bagging": lambda: BaggingRegressor(n_estimators=5, max_features=0.5),
    "weighted voting": lambda: VotingRegressor([("gone", "drop"), *named()], weights=[9, 1, 2, 4]),
    "pool": lambda: make_pool("mixed", 5, 0, regression=True),
}


def prune(model, pruner, **params):
    frozen = [*map(FrozenEstimator, model)] if isinstance(model, list) else FrozenEstimator(model)
    return PrunedEnsembleRegressor(frozen, pruner=pruner, **params).fit(X_NEW, Y_NEW)


def test_passes_the_estimator_checks():
    model = PrunedEnsembleRegressor(make_pool("forest", 4))
    check_estimator(model, expected_failed_checks=RANDOM_DRAWS, on_skip=None)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MODELS)
def test_the_score_found_is_that_of_the_export(name):
    model = MODELS[name]().fit(X_TRAIN, Y_TRAIN)
    before = model.predict(X_NEW)
    whole = prune(model, get_pruner("most_accurate", size=len(members_of(model))))
    assert np.allclose(whole.predict(X_NEW), before)
    scorers = {None: "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}
    for metric, scorer in scorers.items():
        pruned = prune(model, "caruana", metric=metric)
        exported = pruned.to_sklearn()
        assert b"ensprune" not in pickle.dumps(exported)
        assert np.allclose(exported.predict(X_NEW), pruned.predict(X_NEW))
        found = get_pruner("caruana", metric=metric).prune(
            Predictions.from_pool(model, X_NEW, Y_NEW)
        )
        saved = abs(get_scorer(scorer)(exported, X_NEW, Y_NEW))
        assert [found.selection_score, pruned.result_.selection_score] == pytest.approx([saved] * 2)
    assert np.array_equal(model.predict(X_NEW), before)


def test_a_forest_stays_a_forest_of_the_kept_trees():
    pruned = prune(MODELS["forest"]().fit(X_TRAIN, Y_TRAIN), "caruana")
    exported = pruned.to_sklearn()
    assert type(exported) is RandomForestRegressor
    assert len(exported.estimators_) == len(pruned.members_) < 30
    assert not hasattr(exported, "oob_prediction_")


def test_the_members_of_a_list_read_their_own_columns():
    models = [Ridge().fit(X_TRAIN[list(own)], Y_TRAIN) for own in ("ab", "ca")]
    pruned = prune(models, get_pruner("most_accurate", size=2))
    mean = np.mean([model.predict(X_NEW[model.feature_names_in_]) for model in models], axis=0)
    assert np.allclose(pruned.predict(X_NEW), mean)
    assert np.allclose(pruned.to_sklearn().predict(X_NEW), mean)


@pytest.mark.parametrize("pool", [make_pool("trees", 8), named()])
def test_trains_a_recipe_or_a_list(pool):
    model = PrunedEnsembleRegressor(pool, random_state=0).fit(X_TRAIN, Y_TRAIN.round().astype(int))
    assert model.score(X_NEW, Y_NEW) > 0.3
    assert not getattr(pool, "regression", False)


def test_what_does_not_suit_numbers_is_named():
    forest = RandomForestRegressor(2).fit(X_TRAIN, Y_TRAIN)
    two_targets = np.c_[Y_TRAIN, Y_TRAIN]
    for model, pruner, params, message in [
        (fitted("forest"), "caruana", {}, "is a classifier. Use PrunedEnsembleClassifier"),
        (forest, "caruana", {"metric": "roc_auc"}, "'roc_auc' is for a classifier"),
        (forest, "kappa", {}, "numbers"),
        (
            GradientBoostingRegressor(n_estimators=2).fit(X_TRAIN, Y_TRAIN),
            "caruana",
            {},
            "boosting",
        ),
        (RandomForestRegressor(2).fit(X_TRAIN, two_targets), "caruana", {}, "multi-output"),
        ([Ridge().fit(X_TRAIN, two_targets)], "caruana", {}, "multi-output"),
    ]:
        with pytest.raises(ValueError, match=message):
            prune(model, pruner, **params)
