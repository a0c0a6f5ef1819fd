"""Kept members joined into a model of scikit-learn's own classes."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier, VotingClassifier, VotingRegressor
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import LabelEncoder, OrdinalEncoder
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import Bunch

from ensprune._compat import forget_training_weights
from ensprune.ensembles.adapters import on_columns
from ensprune.ensembles.members import BAGGING, FORESTS, Member, Members, Voting
from ensprune.ensembles.shares import smoothed

Weights = NDArray[np.float64]

_GRID = 2.0**-38  # multiples of this add up exactly: ties stay ties, and no probability passes 1
# The last two are imbalanced-learn's, and hold the dropped trees too.
_STALE = ("oob_score_", "oob_decision_function_", "oob_prediction_", "samplers_", "pipelines_")


def join(members: Members, weights: Weights, voting: Voting) -> Any:
    """The members' vote or mean behind their preprocessing. It shares parts with the original."""
    steps = list(members.preprocessing)
    if members.regression and weights.sum() == 0:
        raise ValueError("The kept members' weights add up to 0, so they have no mean to export.")
    if isinstance(members.ensemble, FORESTS):
        model = _forest(members, weights, voting)
    else:
        model = _voting_model(members, weights, voting)
        if isinstance(members.ensemble, BAGGING):
            steps.append(("input", _input_check(members.ensemble)))
    if steps:
        model = Pipeline(_distinct_names([*steps, ("ensemble", model)]))
    if members.link is None:
        return model
    linked = copy.copy(members.link)
    linked.regressor = linked.regressor_ = model
    vars(linked).pop("feature_names_in_", None)
    return _reading_like(members.reader, linked, "feature_names_in_")


def with_threshold(model: Any, members: Members) -> Any:
    """The joined model under the members' threshold, if they have one."""
    if members.threshold is None:
        return model
    value, positive = members.threshold
    wrapped = FixedThresholdClassifier(model, threshold=value, response_method="predict_proba")
    wrapped.pos_label, wrapped.estimator_ = members.classes.tolist()[positive], model
    return _reading_like(members.reader, wrapped, "n_features_in_", "feature_names_in_")


def _forest(members: Members, weights: Weights, voting: Voting) -> Any:
    """A forest averages its leaves, so the vote and the weights are written into them."""
    forest = copy.copy(members.ensemble)
    forest.estimators_ = [member.estimator for member in members.items]
    forest.n_estimators, forest.oob_score = len(members), False
    for stale in _STALE:
        vars(forest).pop(stale, None)
    forget_training_weights(forest)
    if not members.regression:
        forest.classes_ = members.classes
    if voting == "soft" and (weights == 1).all():
        return forest

    forest.estimators_ = [copy.deepcopy(tree) for tree in forest.estimators_]
    if members.regression:
        for tree, weight in zip(forest.estimators_, weights / weights.mean(), strict=True):
            tree.tree_.value[:] *= weight
        return forest

    n_classes = len(members.classes)
    total = np.where(weights < 0, -weights * (n_classes - 1), weights).sum()
    if total == 0:
        raise ValueError("Every kept member has weight 0, so there is no vote to export.")
    doubt = members.doubt if voting == "hard" else 0.0
    # Whole weights keep their exact ratios, and so their ties, if the factor is on the grid too.
    scale = (1 - doubt) * len(weights) / total
    scaled = _on_grid(weights * (_on_grid(scale) if scale > 2**-12 else scale))
    for tree, weight in zip(forest.estimators_, scaled, strict=True):
        leaves = tree.tree_.value[:, 0]
        shares = leaves if voting == "soft" else np.eye(n_classes)[leaves.argmax(axis=1)]
        leaves[:] = weight * shares if weight >= 0 else -weight * (1 - shares)
        leaves += _on_grid(doubt / n_classes)
    return forest


def _on_grid(values: Any) -> Any:
    return np.trunc(values / _GRID) * _GRID


def _voting_model(members: Members, weights: Weights, voting: Voting) -> Any:
    classes = members.classes
    if members.regression:
        parts = [_reading_all(member) for member in members.items]
    elif weights.sum() <= 0 or (voting == "soft" and (weights < 0).any()):
        raise ValueError(
            f"A VotingClassifier cannot express these negative weights in a {voting} vote. "
            "Use a method that gives none, or a hard vote whose weights add up to more than 0."
        )
    else:
        adapt = _soft_member if voting == "soft" else _hard_member
        parts = [adapt(member, classes) for member in members.items]
        if voting == "hard" and (members.calibration or members.threshold):
            # What follows reads shares, which scikit-learn gives only for a soft vote.
            parts = [_labels_to_codes(part, np.arange(len(classes)), classes) for part in parts]
            for part in parts:
                part[-1].tree_.value[:] = smoothed(part[-1].tree_.value, members.doubt)
            voting = "soft"
        if voting == "soft" and weights.cumsum()[-1] > weights.sum():
            weights = _on_grid(weights / weights.max())  # scikit-learn adds them in both ways
    named = _distinct_names(list(zip(members.names, parts, strict=True)))
    model = _fitted_vote(named, classes, voting)
    model.weights = None if (weights == 1).all() else weights.tolist()
    if isinstance(members.ensemble, BAGGING):
        return model
    original = members.items[0].estimator if members.ensemble is None else members.ensemble
    return _reading_like(original, model, "feature_names_in_")


def _fitted_vote(named: list[tuple[str, Any]], classes: Any, voting: Voting) -> Any:
    model = VotingRegressor(named) if classes is None else VotingClassifier(named, voting=voting)
    model.estimators_ = [estimator for _, estimator in named]
    model.named_estimators_ = Bunch(**dict(named))
    if classes is not None:
        model.le_ = LabelEncoder()
        model.classes_ = model.le_.classes_ = classes
    return model


def _reading_all(member: Member) -> Any:
    estimator, columns = member.estimator, member.columns
    return estimator if columns is None else on_columns(estimator, columns)


def _hard_member(member: Member, classes: NDArray[Any]) -> Any:
    """An estimator that reads every column and predicts the index of a class."""
    are_indices = classes.dtype.kind == "i" and np.array_equal(classes, np.arange(len(classes)))
    if not (member.encoded or are_indices):
        return _labels_to_codes(member.estimator, classes, classes)
    return _reading_all(member)


def _soft_member(member: Member, classes: NDArray[Any]) -> Any:
    """An estimator that reads every column and gives a probability for every class."""
    estimator = member.estimator
    has_probabilities = hasattr(estimator, "predict_proba")
    knows_all = len(getattr(estimator, "classes_", classes)) == len(classes)
    if member.columns is None and not has_probabilities:
        labels = np.arange(len(classes)) if member.encoded else classes
        return _labels_to_codes(estimator, labels, classes)
    if member.columns is None and knows_all:
        return estimator
    if not member.encoded:
        raise ValueError(
            f"Member {member.name!r} was fitted without some of the classes, so a VotingClassifier "
            'cannot average its probabilities. Use voting="hard".'
        )
    # A bag of one picks the member's columns and lines its probabilities up with the classes.
    bag = BaggingClassifier(n_estimators=1)
    columns = np.arange(estimator.n_features_in_) if member.columns is None else member.columns
    bag.estimator_, bag.estimators_, bag.estimators_features_ = estimator, [estimator], [columns]
    bag.classes_, bag.n_classes_ = np.arange(len(classes)), len(classes)
    return bag


def _labels_to_codes(estimator: Any, labels: NDArray[Any], classes: NDArray[Any]) -> Pipeline:
    """Whatever the member is, its predicted label looked up in a tree: an index, or one-hot."""
    predictions = _fitted_vote([("member", estimator)], labels, "hard")  # its transform gives them
    lookup = make_pipeline(OrdinalEncoder(), DecisionTreeClassifier(random_state=0))
    # Each label twice, or scikit-learn takes so many distinct values for a regression target.
    lookup.fit(np.tile(labels, 2)[:, None], np.tile(np.arange(len(classes)), 2))
    return Pipeline([("member", predictions), *lookup.steps]).set_output(transform="default")


def _input_check(model: Any) -> VarianceThreshold:
    """A selector that keeps every column: like bagging, it checks names and makes an array."""
    check = VarianceThreshold().set_output(transform="default")
    check.variances_ = np.ones(model.n_features_in_)
    return _reading_like(model, check, "n_features_in_", "feature_names_in_")


def _reading_like(original: Any, model: Any, *names: str) -> Any:
    vars(model).update({name: getattr(original, name) for name in names if hasattr(original, name)})
    return model


def _distinct_names(named: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    distinct: dict[str, Any] = {}
    for name, part in named:
        distinct[f"{name}_{len(distinct)}" if name in distinct else name] = part
    return list(distinct.items())
