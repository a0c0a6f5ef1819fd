"""Models that were grown in stages, wrapped, fitted on different columns, or made elsewhere."""

import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor, VotingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensprune import PrunedEnsembleClassifier, get_pruner
from ensprune.ensembles.adapters import members_of
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.model_files import load_model, model_bytes
from tests.estimator.models import X_NEW, X_TRAIN, Y_NEW, Y_TRAIN, bagging, forest, named, prune

TRAIN, NEW = (np.where(y == "ham", "ham", "other") for y in (Y_TRAIN, Y_NEW))


def assert_saved_alike(pruned, expected):
    assert np.array_equal(pruned.predict(X_NEW), expected)
    assert np.array_equal(pickle.loads(pickle.dumps(pruned.to_sklearn())).predict(X_NEW), expected)


@pytest.mark.parametrize("recipe", [forest, bagging])
def test_members_grown_on_other_classes_are_named(recipe):
    some = Y_TRAIN != "eggs"
    model = recipe(warm_start=True).set_params(n_estimators=2).fit(X_TRAIN[some], Y_TRAIN[some])
    model.set_params(n_estimators=4).fit(X_TRAIN, Y_TRAIN)
    with pytest.raises(ValueError, match=r"but \w+_0, \w+_1 were grown on other classes"):
        prune(model)


@pytest.mark.parametrize("recipe", [forest, bagging])
def test_a_warm_start_on_the_same_classes_is_pruned(recipe):
    model = recipe(warm_start=True).fit(X_TRAIN, Y_TRAIN)
    model.set_params(n_estimators=15).fit(X_TRAIN, Y_TRAIN)
    as_many = {"X": X_NEW[:200], "y": Y_NEW[:200]}  # so that the samples are looked up
    assert_saved_alike(prune(model, **as_many), model.predict(X_NEW))


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_each_member_of_a_list_gets_its_own_columns(voting):
    models = [GaussianNB().fit(X_TRAIN[list(own)], TRAIN) for own in ("abc", "cde", "adf")]
    shares = np.array([model.predict_proba(X_NEW[model.feature_names_in_]) for model in models])
    winners = (shares if voting == "soft" else shares.round()).mean(axis=0).argmax(axis=1)
    pruned = prune([FrozenEstimator(model) for model in models], y=NEW, voting=voting)
    assert_saved_alike(pruned, pruned.classes_[winners])
    assert pruned.feature_names_in_.tolist() == list("abcdef")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(forest(10), threshold=0.3, pos_label="ham"),
        make_pipeline(StandardScaler(), FixedThresholdClassifier(bagging(), threshold=0.75)),
        TunedThresholdClassifierCV(forest(), scoring=make_scorer(f1_score, pos_label="ham"), cv=2),
    ],
)
def test_a_threshold_is_kept(model):
    expected = model.fit(X_TRAIN, TRAIN).predict(X_NEW)
    assert not np.array_equal(expected, model.classes_[model.predict_proba(X_NEW).argmax(axis=1)])
    pruned = prune(model, y=NEW)
    assert_saved_alike(pruned, expected)
    assert pruned.result_.selection_accuracy == np.mean(expected == NEW)
    assert len(members_of(prune(model, [0, 1], y=NEW).to_sklearn())) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("model", "n_members"),
    [
        (CalibratedClassifierCV(forest(4), cv=3), 12),
        (CalibratedClassifierCV(forest(4), method="isotonic", ensemble=False, cv=2), 4),
        (CalibratedClassifierCV(make_pipeline(StandardScaler(), forest(4)), cv=2), 4),
    ],
)
def test_a_calibration_is_refitted_on_the_selection_rows(model, n_members, tmp_path):
    assert len(members_of(model.fit(X_TRAIN, TRAIN))) == n_members
    pruned = prune(model, [0, 3], y=NEW)
    assert "refitted on the selection rows" in pruned.result_.details["calibration"]
    (tmp_path / "m.skops").write_bytes(model_bytes(pruned.to_sklearn(), ".skops"))
    exported = load_model(tmp_path / "m.skops")
    assert len(members_of(exported)) == 2
    afresh = CalibratedClassifierCV(exported.estimator, method=model.method).fit(X_NEW, NEW)
    for candidate in (pruned, exported):
        assert np.allclose(candidate.predict_proba(X_NEW), afresh.predict_proba(X_NEW))
    assert pruned.result_.selection_accuracy == exported.score(X_NEW, NEW)


def test_a_calibration_is_never_refitted_on_training_rows_by_default():
    pool = make_pipeline(StandardScaler(), CalibratedClassifierCV(forest(3), cv=2))
    model = PrunedEnsembleClassifier(pool, pruner=get_pruner("distill", size=2))
    assert model.fit(X_TRAIN, TRAIN).selected_on_ == "selection rows"


def test_a_threshold_stays_outside_a_refitted_calibration():
    calibrated = CalibratedClassifierCV(forest(3), cv=2)
    model = FixedThresholdClassifier(calibrated, threshold=0.3, pos_label="ham")
    pruned = prune(model.fit(X_TRAIN, TRAIN), y=NEW)
    assert_saved_alike(pruned, np.where(pruned.predict_proba(X_NEW)[:, 0] >= 0.3, "ham", "other"))
    with pytest.raises(ValueError, match="none has the class 'ham'"):
        prune(model, X=X_NEW[NEW != "ham"], y=NEW[NEW != "ham"])


def test_a_member_that_is_dropped_after_the_fit_keeps_every_name_in_place():
    model = VotingClassifier(named()).fit(X_TRAIN, TRAIN).set_params(tree="drop")
    assert {m.name: m.estimator for m in members_of(model).items} == model.named_estimators_
    with pytest.raises(ValueError, match="were changed after it was fitted on tree, linear"):
        members_of(model.set_params(weights=[1, 2, 3, 4]))


@pytest.mark.filterwarnings("error")
def test_a_transformed_target_is_turned_back_after_the_mean():
    inner = RandomForestRegressor(6, random_state=0)
    linked = TransformedTargetRegressor(inner, func=np.log, inverse_func=np.exp)
    model = make_pipeline(StandardScaler(), linked).fit(X_TRAIN, np.exp(X_TRAIN["a"]))
    members = members_of(model)
    assert np.allclose(Committee.of(members).predict(X_NEW), model.predict(X_NEW))
    first, second = list(members.outputs(X_NEW, soft=True))[:2]
    kept = Committee.of(members, [0, 1], [3, 1])
    for pruned in (kept, kept.to_sklearn()):
        assert np.allclose(pruned.predict(X_NEW), first**0.75 * second**0.25)
    assert len(members_of(kept.to_sklearn())) == 2


def test_a_balanced_forest_is_saved_without_its_dropped_trees():
    ensemble = pytest.importorskip("imblearn.ensemble")
    model = ensemble.BalancedRandomForestClassifier(10, random_state=0).fit(X_TRAIN, TRAIN)
    with pytest.warns(UserWarning, match="needs imbalanced-learn as well as scikit-learn"):
        assert_saved_alike(prune(model, X=X_NEW[:200], y=NEW[:200]), model.predict(X_NEW))
        assert (
            len(pickle.dumps(prune(model, [0], y=NEW).to_sklearn())) < len(pickle.dumps(model)) / 5
        )


def test_a_vote_of_boosted_models_is_saved_and_their_forests_get_the_true_reason():
    xgboost, lightgbm = pytest.importorskip("xgboost"), pytest.importorskip("lightgbm")
    small = {"n_estimators": 3, "n_jobs": 1}
    members = [
        ("x", xgboost.XGBClassifier(**small)),
        ("l", lightgbm.LGBMClassifier(verbose=-1, **small)),
    ]
    for voting in ("hard", "soft"):
        model = VotingClassifier(members, voting=voting).fit(X_TRAIN, TRAIN)
        with pytest.warns(UserWarning, match=r"needs lightgbm, xgboost\S* as well"):
            assert_saved_alike(prune(model, y=NEW), model.predict(X_NEW))

    flags = [FrozenEstimator(clone(member).fit(X_TRAIN, TRAIN == "ham")) for _, member in members]
    with pytest.warns(UserWarning, match="needs lightgbm"):  # one knows 0 and 1, the other booleans
        assert_saved_alike(prune(flags, [1], y=NEW == "ham"), flags[1].predict(X_NEW))

    bagged = {"boosting_type": "rf", "subsample": 0.5, "subsample_freq": 1, "verbose": -1}
    for model in (xgboost.XGBRFClassifier(**small), lightgbm.LGBMClassifier(**bagged, **small)):
        with pytest.raises(ValueError, match="is a random forest, but its trees are sealed"):
            prune(model.fit(X_TRAIN, TRAIN == "ham"))
    with pytest.raises(ValueError, match="is a boosting model"):
        prune(members[1][1].fit(X_TRAIN, TRAIN))
