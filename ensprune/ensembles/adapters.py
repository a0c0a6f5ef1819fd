"""Finding the members of each kind of fitted model, or the reason why it has none."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from ensprune._compat import positive_label, safe_indexing
from ensprune.ensembles.members import BAGGING, FORESTS, VOTING, Member, Members, Threshold

_ACCEPTED = (
    "Give a random forest, extra trees, a bagging or voting model, a Pipeline ending in one, "
    "or a list of fitted models."
)


class NoMembersError(ValueError):
    """This kind of model has no members to choose from. Its one argument says why."""

    def __str__(self) -> str:
        return f"{self.args[0]} {_ACCEPTED}"


class BoostedModelError(NoMembersError):
    """Its members each correct those before."""


def members_of(model: Any) -> Members:
    """The members of a fitted model, with all that comes before and after them."""
    model = unfreeze(model)
    if isinstance(model, Members):
        return model
    if is_list(model):
        return _of_list(model)
    if isinstance(model, Pipeline):
        last = members_of(model.steps[-1][1])
        # Resamplers and "passthrough" have no transform: they do nothing when predicting.
        steps = tuple(step for step in model.steps[:-1] if hasattr(step[1], "transform"))
        return replace(last, preprocessing=steps + last.preprocessing)
    if isinstance(model, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return _of_thresholded(model)

    _check_model(model)
    if hasattr(model, "best_estimator_"):
        return members_of(model.best_estimator_)
    if hasattr(model, "to_members"):  # the pools of this package
        return model.to_members()
    if isinstance(model, CalibratedClassifierCV):
        return _of_calibrated(model)
    if isinstance(model, TransformedTargetRegressor):
        if (inner := members_of(model.regressor_)).link is not None:
            raise NoMembersError("This model transforms its target twice. Use one transformer.")
        return replace(inner, link=model)
    if isinstance(model, (*FORESTS, *BAGGING)):
        return _of_bagged(model)
    if isinstance(model, VOTING):
        return _of_voting(model)
    raise _refusal(model)


def unfreeze(model: Any) -> Any:
    """What a `FrozenEstimator` holds, or any other model as it is."""
    while isinstance(model, FrozenEstimator):
        model = model.estimator
    return model


def is_list(pool: Any) -> bool:
    """Whether the pool is separate models, as `named_models` takes them."""
    return isinstance(pool, list | tuple | Mapping)


def named_models(models: Sequence[Any] | Mapping[str, Any]) -> list[tuple[str, Any]]:
    """A list of models, a list of (name, model) or a dictionary, as the second."""
    entries = models.items() if isinstance(models, Mapping) else models
    return [
        entry if isinstance(entry, tuple) else (f"member_{index}", entry)
        for index, entry in enumerate(entries)
    ]


def is_fitted(model: Any) -> bool:
    """Whether a scikit-learn estimator has been fitted."""
    try:
        check_is_fitted(model)
    except NotFittedError:
        return False
    return True


def threshold_of(model: Any) -> Threshold:
    """The threshold of a fixed or tuned threshold classifier, which must be on a probability."""
    if model.response_method == "decision_function" or not hasattr(model, "predict_proba"):
        raise ValueError(
            f"This {type(model).__name__} has its threshold on a decision function, and members "
            'are joined by their probabilities. Set response_method="predict_proba".'
        )
    value = getattr(model, "best_threshold_", None)
    if value is None:
        value = 0.5 if model.threshold == "auto" else model.threshold
    label = positive_label(model)
    return Threshold(float(value), 1 if label is None else model.classes_.tolist().index(label))


def on_columns(estimator: Any, columns: Any) -> Pipeline:
    """The estimator behind a step that picks its columns, by position or by name."""
    pick = FunctionTransformer(safe_indexing, kw_args={"indices": columns, "axis": 1})
    return Pipeline([("columns", pick.set_output(transform="default")), ("member", estimator)])


def _check_model(model: Any) -> None:
    name = type(model).__name__
    if isinstance(model, BaseEstimator) and not is_fitted(model):
        raise ValueError(f"This {name} is not fitted. Call its `fit` first.")
    has_targets = _predicts_numbers(model) or isinstance(getattr(model, "classes_", None), list)
    if getattr(model, "n_outputs_", 1) > 1 and has_targets:
        raise ValueError(
            f"This {name} is multi-output: it predicts {model.n_outputs_} targets at once. "
            "Fit and prune one model for each target."
        )


def _predicts_numbers(model: Any) -> bool:
    return hasattr(model, "__sklearn_tags__") and is_regressor(model)


def _refusal(model: Any) -> NoMembersError:
    name = type(model).__name__
    settings = model.get_params() if "LGBM" in name else getattr(model, "params", {})
    modes = {str(settings.get(key)) for key in ("boosting", "boosting_type", "boost")}
    if "XGBRF" in name or modes & {"rf", "random_forest"}:
        return NoMembersError(
            f"This {name} is a random forest, but its trees are sealed in its library's own "
            "format, and cannot be taken out as members. Train it with fewer trees."
        )
    if any(sign in name for sign in ("Boost", "XGB", "LGBM")):
        return BoostedModelError(
            f"{name} is a boosting model: each member corrects those before it, "
            "so a subset of them is not a vote."
        )
    if hasattr(model, "final_estimator_"):
        return NoMembersError(
            f"{name} feeds its members to a final estimator, which needs them all."
        )
    if hasattr(model, "cv_results_"):
        return NoMembersError(f"This {name} kept no model. Search again with refit=True.")
    if "MultiOutput" in name or "Chain" in name:
        return NoMembersError(f"{name} is multi-output: its members predict different targets.")
    return NoMembersError(f"{name} is not an ensemble of members that vote or are averaged.")


def _of_bagged(model: Any) -> Members:
    columns = getattr(model, "estimators_features_", [None] * len(model.estimators_))
    stem = "tree" if isinstance(model, FORESTS) else "member"
    items = tuple(
        Member(f"{stem}_{index}", estimator, index, columns=columns[index])
        for index, estimator in enumerate(model.estimators_)
    )
    members = Members(items, getattr(model, "classes_", None), "soft", model)
    if not members.regression:
        _check_same_classes(members)
    return members


def _check_same_classes(members: Members) -> None:
    """Members know classes by position alone, which a warm start on other classes shifts."""
    model, n_classes = members.ensemble, len(members.classes)
    # Bagging shows every label to a member that takes weights; any other may miss some by chance.
    if not isinstance(model, FORESTS) and not (
        model.warm_start and has_fit_parameter(model.estimator_, "sample_weight")
    ):
        return
    known = {m.name: getattr(m.estimator, "classes_", members.classes) for m in members.items}
    odd = [name for name, classes in known.items() if len(classes) != n_classes]
    if odd:
        names = ", ".join(odd[:10]) + (f" and {len(odd) - 10:,} more" if len(odd) > 10 else "")
        raise ValueError(
            f"This {type(model).__name__} has {n_classes} classes, but {names} were grown on "
            "other classes, as by a warm start, so their votes cannot be matched to its labels. "
            "Fit it again, with every class in every call."
        )


def _of_voting(model: Any) -> Members:
    # Its parameters may have been set since it was fitted, so the fitted names lead.
    names = [name for name, fitted in model.named_estimators_.items() if fitted != "drop"]
    weights = dict.fromkeys(names, 1.0)
    if model.weights is not None:
        listed = zip(model.estimators, model.weights, strict=False)
        weights = {name: float(weight) for (name, part), weight in listed if part != "drop"}
    if list(weights) != names or len(names) != len(model.estimators_):
        raise ValueError(
            f"The members or weights of this {type(model).__name__} were changed after it was "
            f"fitted on {', '.join(names)}. Fit it again, or give a list of the fitted members."
        )
    classes = getattr(model, "classes_", None)
    codes = set(range(0 if classes is None else len(classes)))
    items = []
    for index, (name, fitted) in enumerate(zip(names, model.estimators_, strict=True)):
        # A frozen member was never refitted on the encoded labels, and may keep its own.
        encoded = set(getattr(fitted, "classes_", ())) <= codes
        items.append(Member(name, unfreeze(fitted), index, encoded, weight=weights[name]))
    return Members(tuple(items), classes, getattr(model, "voting", "soft"), model)


def _of_thresholded(model: Any) -> Members:
    if isinstance(model, TunedThresholdClassifierCV):
        _check_model(model)
    members = members_of(getattr(model, "estimator_", model.estimator))
    return replace(members, threshold=threshold_of(model))


def _of_calibrated(model: CalibratedClassifierCV) -> Members:
    """Each fold has a model. Bare forests are joined into one; otherwise the first serves."""
    folds = [unfreeze(pair.estimator) for pair in model.calibrated_classifiers_]
    inner = folds[0]
    if len(folds) > 1 and isinstance(inner, FORESTS):
        inner = copy.copy(inner)
        inner.estimators_ = [tree for fold in folds for tree in fold.estimators_]
        inner.n_estimators = len(inner.estimators_)
    return replace(members_of(inner), calibration=model.method, threshold=None)


def _of_list(models: Sequence[Any] | Mapping[str, Any]) -> Members:
    items = []
    for index, (name, model) in enumerate(named_models(models)):
        model = unfreeze(model)
        if not hasattr(model, "predict"):
            raise NoMembersError(f"Member {name!r} has no `predict`.")
        _check_model(model)
        items.append(Member(str(name), model, index, encoded=False))

    known = [np.asarray(m.estimator.classes_) for m in items if hasattr(m.estimator, "classes_")]
    regressors = [member.name for member in items if _predicts_numbers(member.estimator)]
    if known and regressors:
        raise ValueError(
            f"Member {regressors[0]!r} is a regressor, and others are classifiers. "
            "Give members of one kind."
        )
    if regressors:
        return _with_own_columns(Members(tuple(items), None, "soft"))
    if not known:
        raise NoMembersError("The list holds no classifier with `classes_`, and no regressor.")
    if len({isinstance(labels[0], str) for labels in known}) > 1:
        raise ValueError(
            "Some members were fitted on text labels and others on numbers, so their votes "
            "cannot be added up. Fit them all on the same labels."
        )
    return _with_own_columns(Members(tuple(items), np.unique(np.concatenate(known)), "hard"))


def column_names(model: Any) -> list[str]:
    """Those that it was fitted on. Some releases of LightGBM make up names for an array."""
    names = list(getattr(model, "feature_names_in_", ()))
    return [] if names[:1] == ["Column_0"] else names


def _with_own_columns(members: Members) -> Members:
    """If members were fitted on different columns of a frame, let each pick its own."""
    names = [column_names(member.estimator) for member in members.items]
    # LightGBM writes a space as an underscore.
    if len({tuple(name.replace(" ", "_") for name in own) for own in names if own}) < 2:
        return members
    items = tuple(
        replace(member, estimator=on_columns(member.estimator, list(map(str, own))))
        if own
        else member
        for member, own in zip(members.items, names, strict=True)
    )
    union = np.array(list(dict.fromkeys(name for own in names for name in own)), dtype=object)
    table = SimpleNamespace(feature_names_in_=union, n_features_in_=len(union))
    return replace(members, items=items, ensemble=table)
