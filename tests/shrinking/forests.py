"""Small forests and their rows."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from ensprune._generators import completed
from ensprune.runs.rows import Rows
from ensprune.shrinking.search import frontier_steps

N_ROWS = 600
FOREST = RandomForestClassifier(20, random_state=0)
KINDS = ("two", "three", "gaps", "pipeline", "text", "numbers", "extra numbers")


class Case(NamedTuple):
    forest: Any
    train: tuple
    unseen: tuple
    test: tuple


def _rows(kind):
    rng = np.random.default_rng(0)
    if "numbers" in kind:
        X, y = make_friedman1(N_ROWS, 6, random_state=0)
        forest = ExtraTreesRegressor if "extra" in kind else RandomForestRegressor
        return forest(20, random_state=0), X, 1000 + 50 * y
    n_classes = 2 if kind in ("two", "gaps", "text") else 3
    X, y = make_classification(
        N_ROWS, 6, n_informative=4, n_classes=n_classes, class_sep=1.5, random_state=0
    )
    if kind == "two":
        return FOREST, X, y == 1
    if kind == "three":
        labels = np.array(["pear", "apple", "fig"])[y]
        frame = pd.DataFrame(X, columns=list("abcdef"))
        return ExtraTreesClassifier(20, random_state=0), frame, labels
    if kind == "gaps":  # the gap is the only thing that tells the classes apart
        X = rng.normal(size=(N_ROWS, 4))
        X[y == 1, 2] = np.nan
        return FOREST, X, np.where(rng.random(N_ROWS) < 0.05, 1 - y, y) * 4 + 3
    if kind == "text":
        texts = [" ".join(f"w{j}x{round(v)}".replace("-", "m") for j, v in enumerate(r)) for r in X]
        return make_pipeline(CountVectorizer(), FOREST), texts, y
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "c": X[:, 2]})
    frame["colour"] = np.array(["red", "green", "blue"])[(y + (rng.random(N_ROWS) < 0.2)) % 3]
    encoder = (OneHotEncoder(handle_unknown="ignore"), ["colour"])
    return (
        make_pipeline(make_column_transformer(encoder, remainder="passthrough"), FOREST),
        frame,
        y,
    )


@cache
def case(kind):
    forest, X, y = _rows(kind)
    parts = [(X[rows], y[rows]) for rows in (slice(300), slice(300, 450), slice(450, None))]
    return Case(clone(forest).fit(*parts[0]), *parts)


@cache
def frontier(kind):
    forest, train, unseen, _ = case(kind)
    return completed(
        frontier_steps(
            forest,
            *(Rows(*part, regression="numbers" in kind) for part in (unseen, train)),
            seed=0,
            assume_unseen=True,
        )
    )
