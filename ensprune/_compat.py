"""Every private scikit-learn name that this package touches, so that an upgrade breaks one file."""

import copy
from typing import Any

import pandas as pd
from scipy.sparse import issparse
from sklearn.ensemble._hist_gradient_boosting.common import PREDICTOR_RECORD_DTYPE
from sklearn.preprocessing import LabelBinarizer
from sklearn.utils import _safe_indexing

BOOSTED_NODE = PREDICTOR_RECORD_DTYPE  # a node of a histogram boosting model
safe_indexing = _safe_indexing  # an export holds this function itself, which loads without us


def take_rows(X: Any, rows: Any) -> Any:
    """These rows of a frame, an array, a list or a sparse matrix."""
    return _safe_indexing(X.tocsr() if issparse(X) else X, rows)


def n_training_rows(ensemble: Any) -> int | None:
    """How many rows a forest or a bagging model was fitted on; None for any other model."""
    return getattr(ensemble, "_n_samples", None)


def training_weights(forest: Any) -> Any:
    """The weight of each row that trained a forest, times that of its class, if any."""
    return getattr(forest, "_sample_weight", None)


def forget_training_weights(forest: Any) -> None:
    """Drop the number that a forest keeps for each training row, which predicting never reads."""
    forest._sample_weight = None


def forest_input(forest: Any, X: Any) -> Any:
    """X checked and converted as the forest does before it walks its trees."""
    return forest._validate_X_predict(X)


def set_network_classes(network: Any, classes: Any) -> None:
    """Tell an `MLPClassifier` that was never fitted which labels it predicts."""
    network.classes_, network._label_binarizer = classes, LabelBinarizer().fit(classes)


def with_listed_columns(step: Any) -> Any:
    """A copy of a `ColumnTransformer` with a list for each pandas Index; None if it has none."""

    def listed(columns: Any) -> Any:
        return columns.tolist() if isinstance(columns, pd.Index) else columns

    if not any(isinstance(columns, pd.Index) for columns in getattr(step, "_columns", [])):
        return None
    plain = copy.copy(step)
    plain._columns = [listed(columns) for columns in step._columns]
    for name in ("transformers", "transformers_"):
        setattr(plain, name, [(*head, listed(columns)) for *head, columns in getattr(step, name)])
    return plain


def boosted_trees(booster: Any) -> tuple[Any, list[list[Any]]]:
    """A histogram boosting model's first scores, and its trees' nodes by round and output."""
    rounds = [[tree.nodes for tree in trees] for trees in booster._predictors]
    return booster._baseline_prediction.ravel(), rounds


def positive_label(thresholded: Any) -> Any:
    """The class that a fixed or tuned threshold is on; None for the second of the two."""
    if hasattr(thresholded, "pos_label"):
        return thresholded.pos_label
    return thresholded._curve_scorer._get_pos_label()


def with_boosted_trees(booster: Any, baseline: Any, rounds: Any, width: int) -> Any:
    """The inverse of `boosted_trees`, on a copy that keeps only what predicting needs."""
    model, made = copy.copy(booster), {}
    for nodes in (nodes for trees in rounds for nodes in trees):
        made[id(nodes)] = copy.copy(booster._predictors[0][0])  # a repeated tree is stored once
        made[id(nodes)].nodes = nodes
    model._predictors = [[made[id(nodes)] for nodes in trees] for trees in rounds]
    model._baseline_prediction, model.max_iter = baseline.reshape(1, -1).copy(), len(rounds)
    model._n_features = model.n_features_in_ = width
    for name in ("_feature_subsample_rng", "_label_encoder", "_random_seed"):
        vars(model).pop(name, None)
    return model


def scorer_parts(scorer: Any) -> tuple[Any, int, dict[str, Any], Any] | None:
    """The function, sign, keywords and response methods of a scorer; None for anything else."""
    if not hasattr(scorer, "_score_func"):
        return None
    return scorer._score_func, scorer._sign, scorer._kwargs, scorer._response_method
