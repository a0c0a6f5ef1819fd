"""Preprocessing as ONNX operators. What is not here is left to skl2onnx."""

from __future__ import annotations

import warnings
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SelectorMixin
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    Binarizer,
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    OneHotEncoder,
    OrdinalEncoder,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils import check_array
from sklearn.utils.extmath import safe_sparse_dot

from ensprune._compat import safe_indexing
from ensprune.ensembles.onnx_graph import (
    DOUBLE,
    FLOAT,
    Column,
    Columns,
    Graph,
    columns_of,
    is_single,
    refusal,
)


@singledispatch
def transform(step: Any, columns: Columns, graph: Graph) -> Columns:
    """Add a fitted step to the graph, and return the columns that it gives."""
    if step is None or isinstance(step, str) or hasattr(step, "fit_resample"):
        return [] if step == "drop" else columns
    output = graph.op("Cast", graph.borrow(step, columns)[0], to=DOUBLE)
    return columns_of(output, _run(step, np.ones((1, len(columns)))).shape[1])


@transform.register
def _frozen(step: FrozenEstimator, columns: Columns, graph: Graph) -> Columns:
    return transform(step.estimator, columns, graph)


@transform.register
def _chain(step: Pipeline, columns: Columns, graph: Graph) -> Columns:
    for name, part in step.steps:
        if name != "words":  # our pools' step for text among numbers, which a tensor cannot hold
            columns = transform(part, columns, graph)
    return columns


@transform.register
def _side_by_side(step: ColumnTransformer, columns: Columns, graph: Graph) -> Columns:
    if step.transformer_weights:
        raise refusal(step, " with transformer_weights")
    result: list[Column] = []
    for _, part, key in step.transformers_:
        if chosen := _pick(columns, key, getattr(step, "feature_names_in_", None)):
            result += transform(part, chosen, graph)
    return result


@transform.register
def _function(step: FunctionTransformer, columns: Columns, graph: Graph) -> Columns:
    if step.func is safe_indexing:
        names = graph.names if len(columns) == len(graph.names) else None
        return _pick(columns, step.kw_args["indices"], names)
    if step.func is safe_sparse_dot:
        matrix = step.kw_args["b"].toarray()
        return columns_of(graph.op("MatMul", graph.numbers(columns), matrix), matrix.shape[1])
    if step.func not in (None, check_array):
        raise refusal(step, f" of {getattr(step.func, '__name__', step.func)}")
    if (step.kw_args or {}).get("dtype") == "float64":
        return [column._replace(single=False) for column in columns]
    return columns


@transform.register
def _selector(step: SelectorMixin, columns: Columns, graph: Graph) -> Columns:
    return _pick(
        columns_of(graph.numbers(columns), len(columns), columns), step.get_support(), None
    )


@transform.register
def _binarizer(step: Binarizer, columns: Columns, graph: Graph) -> Columns:
    threshold = np.float32(step.threshold) if is_single(columns) else step.threshold
    graph.needs_doubles |= not is_single(columns)
    above = graph.op("Greater", graph.numbers(columns), float(threshold))
    return columns_of(graph.op("Cast", above, to=DOUBLE), len(columns), columns)


@transform.register
def _standard(step: StandardScaler, columns: Columns, graph: Graph) -> Columns:
    terms = step.mean_ if step.with_mean else None, step.scale_ if step.with_std else None
    mean, scale = (t.astype("f4") if t is not None and is_single(columns) else t for t in terms)
    return _arithmetic(columns, graph, Sub=mean, Div=scale)


@transform.register(RobustScaler)
@transform.register(MaxAbsScaler)
def _robust(step: Any, columns: Columns, graph: Graph) -> Columns:
    result = _arithmetic(columns, graph, Sub=getattr(step, "center_", None), Div=step.scale_)
    return _arithmetic(result, graph, Max=-1, Min=1) if getattr(step, "clip", False) else result


@transform.register
def _min_max(step: MinMaxScaler, columns: Columns, graph: Graph) -> Columns:
    low, high = step.feature_range if step.clip else (None, None)
    return _arithmetic(columns, graph, Mul=step.scale_, Add=step.min_, Max=low, Min=high)


def _arithmetic(columns: Columns, graph: Graph, **operands: Any) -> Columns:
    """Apply each operator in turn, unless its operand is None, and round as scikit-learn does."""
    graph.needs_doubles |= not is_single(columns)
    table = graph.numbers(columns)
    for operator, operand in operands.items():
        if operand is not None:
            table = graph.op(operator, table, np.asarray(operand, np.float64))
            if is_single(columns):
                table = graph.op("Cast", graph.op("Cast", table, to=FLOAT), to=DOUBLE)
    return columns_of(table, len(columns), columns)


@transform.register
def _imputer(step: SimpleImputer, columns: Columns, graph: Graph) -> Columns:
    if not pd.isna(step.missing_values) or (
        step.add_indicator and step.statistics_.dtype == object
    ):
        raise refusal(step, " with its own missing_values, or with indicators for text,")
    flags: Columns = []
    if step.add_indicator and (flagged := _pick(columns, step.indicator_.features_, None)):
        gaps = graph.op("Cast", graph.op("IsNaN", graph.numbers(flagged)), to=DOUBLE)
        flags = columns_of(gaps, len(flagged))
    known = ~pd.isna(step.statistics_)  # it drops a column that was empty in training
    columns, fills = _pick(columns, known, None), step.statistics_[known]

    def fill_numbers(columns: Columns, fills: Any) -> Columns:
        table = graph.numbers(columns)
        fills = np.asarray(fills, "f4" if is_single(columns) else "f8").astype(np.float64)
        filled = graph.op("Where", graph.op("IsNaN", table), fills, table)
        return columns_of(filled, len(columns), columns)

    def fill_one(column: Column, fill: Any) -> Column:
        if not isinstance(fill, str):
            return fill_numbers([column], [fill])[0]
        text = graph.text(column)
        return Column(graph.op("Where", graph.op("Equal", text, [""]), [fill], text), 0)

    if fills.dtype == object:
        return list(map(fill_one, columns, fills))
    return [*fill_numbers(columns, fills), *flags]


@transform.register(OneHotEncoder)
@transform.register(OrdinalEncoder)
def _encoder(step: Any, columns: Columns, graph: Graph) -> Columns:
    """Ask the encoder what it makes of each category, and of an unknown one, and look that up."""
    result: list[Column] = []
    usual = np.array([categories[0] for categories in step.categories_], dtype=object)
    for place, (column, categories) in enumerate(zip(columns, step.categories_, strict=True)):
        is_text = isinstance(categories[0], str)  # an encoder of ours knows a code in both forms
        rows = np.tile(usual, (len(categories) + 1, 1))
        rows[:-1, place] = categories
        if step.handle_unknown != "error":
            rows[-1, place] = "\x01unknown" if is_text else np.pi * 1e30
        width = _encoded_width(step, place)
        table = _run(step, rows)[:, len(result) : len(result) + width].astype(np.float64)
        if step.handle_unknown == "error":
            table = table[:-1]  # so that looking an unknown one up fails, as the encoder does
        found = (_find_text if is_text else _find_number)(graph, column, categories)
        result += columns_of(graph.op("Gather", table, found), width)
    return result


def _encoded_width(step: Any, place: int) -> int:
    if isinstance(step, OrdinalEncoder):
        return 1
    rare = getattr(step, "infrequent_categories_", [None] * (place + 1))[place]
    is_dropped = step.drop_idx_ is not None and step.drop_idx_[place] is not None
    return len(step.categories_[place]) - (0 if rare is None else len(rare) - 1) - is_dropped


def _find_text(graph: Graph, column: Column, categories: Any) -> str:
    names = ("" if pd.isna(name) else name for name in categories)
    places = {name: place for place, name in enumerate(names) if isinstance(name, str)}
    lookup = {"keys_strings": list(places), "values_int64s": list(places.values())}
    text = graph.op("Reshape", graph.text(column), [-1])
    return graph.op("LabelEncoder", text, default_int64=len(categories), **lookup)


def _find_number(graph: Graph, column: Column, categories: Any) -> str:
    numbers = (np.inf if isinstance(value, str) else value for value in categories)
    values = np.array([np.nan if pd.isna(value) else value for value in numbers], np.float64)
    graph.needs_doubles |= not np.array_equal(values, values.astype(np.float32), equal_nan=True)
    number = graph.numbers([column])
    is_gap = graph.op("And", graph.op("IsNaN", number), np.r_[np.isnan(values), False])
    matches = graph.op("Or", graph.op("Equal", number, np.r_[values, np.nan]), is_gap)
    # The last place, which stands for an unknown value, wins if nothing matches.
    claims = graph.op(
        "Add", graph.op("Cast", matches, to=DOUBLE), np.r_[np.zeros(len(values)), 0.5]
    )
    return graph.op("ArgMax", claims, axis=1, keepdims=0)


def _pick(columns: Columns, key: Any, names: Any) -> Columns:
    """The columns under any key that scikit-learn takes: names, positions, a slice or a mask."""
    places = pd.DataFrame([range(len(columns))], columns=names)
    return [columns[place] for place in np.ravel(safe_indexing(places, key, axis=1))]


def _run(step: Any, rows: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of missing names, and of unknown categories
        result = step.transform(rows)
    return result.toarray() if issparse(result) else np.asarray(result)
