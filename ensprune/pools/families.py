"""The model families of the `elm` and `mixed` pools. Each fits one member to one bootstrap sample.

A member is returned with the columns that it reads, or None for all of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from ensprune.pools.elm import ELMClassifier, Floats

Indices = NDArray[np.intp]
Fitted = tuple[Any, Indices | None]

# A neighbour search pays for every stored row and column at each prediction.
_NEIGHBOUR_ROWS = 500
_NEIGHBOUR_COLUMNS = 8


def fit_elm(X: Floats, y: Indices, n_classes: int, rng: Generator) -> Fitted:
    return ELMClassifier(standardize=False)._fit_codes(X, y, np.arange(n_classes), rng), None


def fit_tree(X: Floats, y: Indices, n_classes: int, rng: Generator) -> Fitted:
    tree = DecisionTreeClassifier(
        max_depth=int(rng.integers(3, 13)), max_features=0.5, random_state=int(rng.integers(2**31))
    )
    return tree.fit(X.astype(np.float32), y, check_input=False), None


def fit_bayes(X: Floats, y: Indices, n_classes: int, rng: Generator) -> Fitted:
    columns = _some_columns(X, rng)
    if not len(columns):
        return fit_tree(X, y, n_classes, rng)
    # Smoothed, or an indicator that is constant within a class would overrule every other column.
    return GaussianNB(var_smoothing=0.01).fit(X[:, columns], y), columns


def fit_neighbours(X: Floats, y: Indices, n_classes: int, rng: Generator) -> Fitted:
    X, y = X[:_NEIGHBOUR_ROWS], y[:_NEIGHBOUR_ROWS]  # a bootstrap sample is in random order
    columns = _some_columns(X, rng)[:_NEIGHBOUR_COLUMNS]
    if not len(columns):
        return fit_tree(X, y, n_classes, rng)
    # Unlike the brute-force search, the k-d tree breaks ties the same way on any number of threads.
    model = KNeighborsClassifier(min(int(rng.choice([3, 5, 7, 9])), len(X)), algorithm="kd_tree")
    return model.fit(X[:, columns], y), columns


def fit_discriminant(X: Floats, y: Indices, n_classes: int, rng: Generator) -> Fitted:
    """Linear discriminant analysis, solved here with a ridge so that no sample is too thin."""
    columns = _some_columns(X, rng)
    classes, y, counts = np.unique(y, return_inverse=True, return_counts=True)
    if not len(columns) or len(classes) < 2:
        return fit_tree(X, classes[y], n_classes, rng)
    X = X[:, columns]
    means = np.eye(len(classes))[y].T @ X / counts[:, None]
    residuals = X - means[y]
    covariance = residuals.T @ residuals / len(X) + 0.01 * np.eye(len(columns))
    slopes = np.linalg.solve(covariance, means.T).T
    intercepts = np.log(counts / len(X)) - 0.5 * (slopes * means).sum(axis=1)
    if len(classes) == 2:  # scikit-learn keeps only the difference
        slopes, intercepts = np.diff(slopes, axis=0), np.diff(intercepts)
    model = LinearDiscriminantAnalysis(solver="lsqr")
    model.classes_, model.n_features_in_ = classes, len(columns)
    model.coef_, model.intercept_ = slopes, intercepts
    return model, columns


def _some_columns(X: Floats, rng: Generator) -> Indices:
    """Half or more of the columns that vary. On all of them, stable models would barely differ."""
    varying = rng.permutation(np.flatnonzero((X[0] != X).any(axis=0)))
    return varying[: rng.integers((len(varying) + 1) // 2, len(varying) + 1)]


FAMILIES: dict[str, Callable[[Floats, Indices, int, Generator], Fitted]] = {
    "tree": fit_tree,
    "elm": fit_elm,
    "bayes": fit_bayes,
    "linear": fit_discriminant,
    "neighbours": fit_neighbours,
}
