"""Keeping every member of a fitted model gives that model's own predictions, in its own labels."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestRegressor,
    StackingClassifier,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import RidgeClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.naive_bayes import GaussianNB

from ensprune import Votes
from tests.estimator.models import (
    RECIPES,
    X_NEW,
    X_TRAIN,
    Y_NEW,
    Y_TRAIN,
    bagging,
    fitted,
    forest,
    named,
    prune,
)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", RECIPES)
def test_all_members_reproduce_the_model(name):
    model = fitted(name)
    pruned = prune(model)
    assert pruned.predict(X_NEW).tolist() == model.predict(X_NEW).tolist()
    assert pruned.classes_.tolist() == model.classes_.tolist()
    assert pruned.result_.selection_accuracy == model.score(X_NEW, Y_NEW)
    if hasattr(model, "predict_proba"):
        assert np.allclose(pruned.predict_proba(X_NEW), model.predict_proba(X_NEW))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [["ham", "spam"], [1, 2], [-1, 1], [False, True], [0.0, 5.0]])
def test_votes_are_in_the_users_labels(labels):
    y = np.array(labels)[(X_TRAIN["a"] > 5).to_numpy(int)]
    truth = np.array(labels)[(X_NEW["a"] > 5).to_numpy(int)]
    model = forest(3).fit(X_TRAIN, y)
    votes = Votes.from_pool(model, X_NEW, truth)
    assert votes.predict().tolist() == model.predict(X_NEW).tolist()
    members = [FrozenEstimator(member.fit(X_TRAIN, y)) for _, member in named()]
    for pruned in (prune(model, y=truth), prune(members, y=truth)):
        assert pruned.predict(X_NEW).dtype == pruned.to_sklearn().predict(X_NEW).dtype == y.dtype
        assert np.array_equal(pruned.predict(X_NEW), pruned.to_sklearn().predict(X_NEW))


def test_a_list_votes_like_a_voting_classifier_and_both_keep_names():
    members = [(name, FrozenEstimator(member.fit(X_TRAIN, Y_TRAIN))) for name, member in named()]
    from_list, from_voting = prune(members), prune(fitted("hard voting"))
    assert from_list.member_names_ == from_voting.member_names_ == [name for name, _ in named()]
    assert np.array_equal(from_list.predict(X_NEW), fitted("hard voting").predict(X_NEW))
    assert list(prune(members, [1, 3]).to_sklearn().named_estimators_) == ["linear", "elm"]


def test_probabilities_stay_aligned_when_a_member_missed_a_class():
    model = fitted("members that miss a class")
    index = next(i for i, member in enumerate(model) if len(member.classes_) == 3)
    own = model[index].predict_proba(X_NEW.to_numpy()[:, model.estimators_features_[index]])
    pruned = prune(model, [index])
    for candidate in (pruned, pruned.to_sklearn()):
        assert candidate.classes_[0] == "a rare class"
        assert np.array_equal(candidate.predict_proba(X_NEW), np.c_[np.zeros(len(own)), own])


@pytest.mark.parametrize("voting", ["hard", "soft"])
def test_members_with_predict_only_give_vote_shares(voting):
    members = [RidgeClassifier(alpha).fit(X_TRAIN, Y_TRAIN) for alpha in (1, 1e3, 1e5)]
    pruned = prune([FrozenEstimator(member) for member in members], voting=voting)
    shares = np.mean([m.predict(X_NEW)[:, None] == pruned.classes_ for m in members], axis=0)
    assert np.allclose(
        pruned.predict_proba(X_NEW), 0.9 * shares + 0.025 if voting == "hard" else shares
    )
    assert np.array_equal(pruned.to_sklearn().predict(X_NEW), pruned.predict(X_NEW))


def test_a_shallow_forest_still_averages_probabilities():
    model, members = fitted("shallow forest"), [0, 3, 7]
    pruned = prune(model, members)
    mean = np.mean([model[i].predict_proba(X_NEW.to_numpy()) for i in members], axis=0)
    assert np.allclose(pruned.predict_proba(X_NEW), mean)
    assert pruned.result_.selection_accuracy == pruned.to_sklearn().score(X_NEW, Y_NEW)
    assert pruned.result_.selection_accuracy != Votes.from_pool(model, X_NEW, Y_NEW).accuracy(
        members
    )


@pytest.mark.parametrize("recipe", [forest, bagging])
@pytest.mark.parametrize("form", [csr_array, lambda X: X.mask(X > 9)], ids=["sparse", "gaps"])
def test_input_goes_to_the_model_as_it_is(recipe, form):
    model, X = recipe().fit(form(X_TRAIN), Y_TRAIN), form(X_NEW)
    pruned = prune(model, X=X)
    assert np.array_equal(pruned.predict(X), model.predict(X))
    assert np.array_equal(pruned.to_sklearn().predict(X), model.predict(X))


TWO_TARGETS = np.c_[Y_TRAIN == "ham", Y_TRAIN == "spam"]


@pytest.mark.parametrize(
    ("model", "y", "reason"),
    [
        (GradientBoostingClassifier(n_estimators=2), Y_TRAIN, "boosting"),
        (HistGradientBoostingClassifier(max_iter=2), Y_TRAIN, "boosting"),
        (AdaBoostClassifier(n_estimators=2), Y_TRAIN, "boosting"),
        (StackingClassifier([("bayes", GaussianNB())], cv=2), Y_TRAIN, "final estimator"),
        (RandomForestRegressor(2), X_TRAIN["a"], "regressor"),
        (forest(2), None, "not fitted"),
        (forest(2), TWO_TARGETS, "multi-output"),
        (MultiOutputClassifier(forest(2)), TWO_TARGETS, "multi-output"),
    ],
)
def test_what_is_not_a_vote_is_refused_with_the_reason(model, y, reason):
    with pytest.raises(ValueError, match=reason):
        prune(model if y is None else model.fit(X_TRAIN, y))


@pytest.mark.parametrize("name", ["shallow forest", "hard voting"])
def test_rows_of_an_unseen_class_count_as_wrong(name):
    model, y = fitted(name), Y_NEW.copy()
    assert "a rare class" not in y  # so they also lack a class that the pool knows
    y[:100] = "bacon"
    pruned = prune(model, y=y)
    assert pruned.result_.selection_accuracy == np.mean(model.predict(X_NEW) == y)
    assert pruned.classes_.tolist() == model.classes_.tolist()


def test_labels_that_can_never_match_are_named():
    model = forest(3).fit(X_TRAIN, (Y_TRAIN == "ham").astype(int))
    with pytest.raises(ValueError, match=r"text, such as '\d', with numbers"):
        prune(model, y=(Y_NEW == "ham").astype(int).astype(str))


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("forest", slice(None)),
        ("forest", slice(150, 0, -1)),
        ("pipeline", slice(None, None, -1)),
        ("half the columns", slice(None)),
        ("elm pool", slice(None)),
    ],
)
def test_the_models_own_training_rows_are_refused_unless_the_user_insists(name, rows):
    with pytest.raises(ValueError, match="seems to have been trained on"):
        prune(fitted(name), X=X_TRAIN[rows], y=Y_TRAIN[rows])
    insisted = prune(fitted(name), [0, 1], X=X_TRAIN[rows], y=Y_TRAIN[rows], assume_unseen=True)
    assert insisted.members_.tolist() == [0, 1]


def test_a_member_of_a_list_that_has_memorised_the_rows_is_noticed():
    members = [FrozenEstimator(m.fit(X_TRAIN, Y_TRAIN)) for m in (forest(40), GaussianNB())]
    with pytest.raises(ValueError, match="a member gets all 200 right"):
        prune(members, X=X_TRAIN, y=Y_TRAIN)


@pytest.mark.parametrize("name", RECIPES)
def test_as_many_unseen_rows_are_taken(name):
    assert prune(fitted(name), X=X_NEW[:200], y=Y_NEW[:200]).selected_on_ == "selection rows"
