"""A fitted model of scikit-learn's classes as an ONNX file."""

from __future__ import annotations

import copy
from functools import reduce, singledispatch
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from onnx import helper
from sklearn.base import is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    VotingClassifier,
)
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from ensprune._compat import boosted_trees
from ensprune._labels import label_codes
from ensprune.ensembles.adapters import members_of, threshold_of, unfreeze
from ensprune.ensembles.members import BAGGING, FORESTS, TREES, VOTING
from ensprune.ensembles.onnx_graph import (
    DOUBLE,
    INT64,
    Column,
    Columns,
    Graph,
    refusal,
)
from ensprune.ensembles.onnx_steps import transform
from ensprune.ensembles.onnx_trees import Nodes, leaf_values


def convert(model: Any, X: Any = None) -> bytes:
    """The file, unchecked, for rows like X. A ValueError names a part that has no ONNX form."""
    names = getattr(model, "feature_names_in_", None)
    if names is None:
        names = [f"x{place}" for place in range(_width(model) if X is None else np.shape(X)[-1])]
    graph = Graph(list(names))
    kinds = [getattr(X, "dtype", None)] * len(names)
    if isinstance(X, pd.DataFrame):
        kinds = list(X.dtypes[names] if set(names) <= set(X.columns) else X.dtypes)
    columns = [Column(None, place, kind == "float32") for place, kind in enumerate(kinds)]
    values, winners = _answer(model, columns, graph)
    if winners is None:
        return graph.finish({"value": (graph.op("Reshape", values, [-1]), DOUBLE, [])})
    classes = np.array(model.classes_.tolist())
    label = graph.op("Gather", classes, winners)
    kind = helper.np_dtype_to_tensor_dtype(classes.dtype)
    return graph.finish(
        {"label": (label, kind, []), "probabilities": (values, DOUBLE, [len(classes)])}
    )


def _width(model: Any) -> int:
    while not hasattr(model, "n_features_in_") and isinstance(model, Pipeline):
        model = model[1:] if len(model) > 1 else model[0]  # a function need not know
    return model.n_features_in_


class _Answer(NamedTuple):
    """Tensors: probabilities or (rows, 1) numbers, and each row's index into `classes_`."""

    values: str
    winners: str | None = None


def _decided(model: Any, values: str, graph: Graph) -> _Answer:
    winners = graph.op("ArgMax", values, axis=1, keepdims=0) if is_classifier(model) else None
    return _Answer(values, winners)


@singledispatch
def _answer(model: Any, columns: Columns, graph: Graph) -> _Answer:
    """Add a fitted predictor to the graph. What is not registered below is left to skl2onnx."""
    if isinstance(model, CalibratedClassifierCV):
        raise refusal(model)
    if (inner := unfreeze(getattr(model, "best_estimator_", model))) is not model:
        return _answer(inner, columns, graph)
    if not is_classifier(model):
        return _Answer(graph.op("Cast", graph.borrow(model, columns)[0], to=DOUBLE))
    numbered = copy.copy(model)
    vars(numbered)["classes_"] = np.arange(len(model.classes_))
    labels, scores = graph.borrow(numbered, columns)
    winners = graph.op("Reshape", graph.op("Cast", labels, to=INT64), [-1])
    if hasattr(model, "predict_proba"):
        return _Answer(graph.op("Cast", scores, to=DOUBLE), winners)
    return _Answer(graph.op("Gather", np.eye(len(model.classes_)), winners), winners)


@_answer.register
def _pipeline(model: Pipeline, columns: Columns, graph: Graph) -> _Answer:
    first = model.steps[0][1]
    if isinstance(first, VotingClassifier) and len(first.estimators_) == 1 < len(model):
        # An export looks a lone member's label up in the steps that follow.
        member = first.estimators_[0]
        table = model[1:].predict_proba(np.asarray(member.classes_)[:, None])
        return _decided(model, graph.op("Gather", table, _winners(member, columns, graph)), graph)
    return _answer(model.steps[-1][1], transform(Pipeline(model.steps[:-1]), columns, graph), graph)


@_answer.register(FixedThresholdClassifier)
@_answer.register(TunedThresholdClassifierCV)
def _threshold(model: Any, columns: Columns, graph: Graph) -> _Answer:
    values = _answer(getattr(model, "estimator_", model.estimator), columns, graph).values
    value, positive = threshold_of(model)
    passes = graph.op("GreaterOrEqual", graph.op("Gather", values, positive, axis=1), value)
    return _Answer(values, graph.op("Where", passes, positive, 1 - positive))


def _vote(model: Any, columns: Columns, graph: Graph) -> _Answer:
    """A bagging or voting model: the weighted mean of its members, added in their order."""
    members, terms = members_of(model), []
    for member in members.items:
        own = columns if member.columns is None else [columns[place] for place in member.columns]
        if members.regression:
            values = _answer(member.estimator, own, graph).values
        else:
            known = member.estimator.classes_
            codes = known.astype(np.intp) if member.encoded else label_codes(known, members.classes)
            aligning = np.eye(len(members.classes))[codes]
            if members.voting == "hard":
                values = graph.op("Gather", aligning, _winners(member.estimator, own, graph))
            else:
                values = graph.op("MatMul", _answer(member.estimator, own, graph).values, aligning)
        terms.append(graph.op("Mul", values, member.weight))
    total = _add_in_order(terms, graph)
    if members.voting == "soft":
        return _decided(model, graph.op("Div", total, members.weights.sum()), graph)
    against = -members.weights[members.weights < 0].sum()  # as in `vote_shares`
    whole = members.weights.sum() + against * len(members.classes)
    shares = graph.op("Mul", graph.op("Add", total, against), (1 - members.doubt) / whole)
    shares = graph.op("Add", shares, members.doubt / len(members.classes))
    return _Answer(shares, _decided(model, total, graph).winners)


def _forest(model: Any, columns: Columns, graph: Graph) -> _Answer:
    trees = [Nodes.of_tree(tree.tree_) for tree in getattr(model, "estimators_", [model])]
    total = _add_in_order(leaf_values(trees, columns, graph), graph)
    return _decided(model, graph.op("Div", total, float(len(trees))), graph)


@_answer.register(HistGradientBoostingClassifier)
@_answer.register(HistGradientBoostingRegressor)
def _booster(model: Any, columns: Columns, graph: Graph) -> _Answer:
    if model.is_categorical_ is not None:
        raise refusal(model, " with categories")
    baseline, rounds = boosted_trees(model)
    trees = [Nodes.of_records(nodes) for grown in rounds for nodes in grown]
    terms = leaf_values(trees, columns, graph, rounds=False)
    sums = [
        _add_in_order([start, *terms[output :: len(baseline)]], graph)
        for output, start in enumerate(baseline)
    ]
    scores = graph.op("Concat", *sums, axis=1)
    if is_classifier(model):
        return _softmax(model, scores, graph)
    return _Answer(graph.op("Exp", scores) if model.loss in ("poisson", "gamma") else scores)


@_answer.register
def _discriminant(model: LinearDiscriminantAnalysis, columns: Columns, graph: Graph) -> _Answer:
    graph.needs_doubles = True  # skl2onnx's own conversion doubles the logit of two classes
    products = graph.op("MatMul", graph.numbers(columns), model.coef_.T.astype(np.float64))
    return _softmax(model, graph.op("Add", products, model.intercept_.astype(np.float64)), graph)


def _softmax(model: Any, scores: str, graph: Graph) -> _Answer:
    if len(model.classes_) == 2:  # only the second has a score, and the first has 0
        scores = graph.op("Mul", scores, [0.0, 1.0])
    return _Answer(graph.op("Softmax", scores, axis=1), _decided(model, scores, graph).winners)


def _winners(model: Any, columns: Columns, graph: Graph) -> str:
    winners = _answer(model, columns, graph).winners
    if winners is None:
        raise refusal(model)
    return winners


def _add_in_order(terms: list[str], graph: Graph) -> str:
    return reduce(lambda total, term: graph.op("Add", total, term), terms)


for _kind in (*BAGGING, *VOTING):
    _answer.register(_kind, _vote)
for _kind in (*FORESTS, *TREES):
    _answer.register(_kind, _forest)
