"""The model families of the `elm` and `mixed` pools. Each fits one member to one sample.

A member is returned with the columns that it reads, or None for all of them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Member
from ensprune.pools.bag import Bag, Sample
from ensprune.pools.elm import ELMClassifier, fit_regression_network

Fitted = tuple[Any, Indices | None]
Dials = Mapping[str, Any]

# By kind of pool, the families that its members take in turn. A change here changes its results.
FAMILIES_OF = {"elm": ("elm",), "mixed": ("tree", "elm", "bayes", "linear", "prototypes")}

# A search for the nearest prototype pays for every one, and every column, at each prediction.
_PROTOTYPE_ROWS = 1_000
_PROTOTYPE_COLUMNS = 8
_FEWEST_IN_PROTOTYPE = 4  # different rows, so that none can be read out of a saved model


def fit_members(families: list[str], table: Sample, bag: Bag, dials: Dials) -> Iterator[Member]:
    """Fit the members of a bag one by one, taking the families in turn."""
    for index in range(bag.size):
        family = families[index % len(families)]
        (rows, rng), (seen, columns) = bag.draw(index), bag.view(index, table)
        estimator, read = FAMILIES[family](seen.take(rows), rng, dials)
        if read is not None:
            columns = read if columns is None else columns[read]
        yield Member(f"{family}_{index}", estimator, index, columns=columns)


def _fit_elm(sample: Sample, rng: Generator, dials: Dials) -> Fitted:
    X, y, weights, n_classes = sample
    if not n_classes:
        return fit_regression_network(X, y, weights, dials["hidden_units"], rng), None
    elm = ELMClassifier(dials["hidden_units"], standardize=False)
    return elm._fit_codes(X, y, weights, np.arange(n_classes), rng), None


def _fit_tree(sample: Sample, rng: Generator, dials: Dials) -> Fitted:
    X, y, weights, n_classes = sample
    depth, seed = int(rng.integers(3, 13)), int(rng.integers(2**31))
    tree = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(
        max_depth=dials["max_depth"] or depth,
        max_features=min(dials["split_columns"] or 0.5, X.shape[1]),
        random_state=seed,
    )
    return tree.fit(X.astype(np.float32), y, weights, check_input=False), None


def _fit_bayes(sample: Sample, rng: Generator, dials: Dials) -> Fitted:
    X, y, weights, _ = sample
    columns = _some_columns(X, rng)
    if not len(columns):
        return _fit_tree(sample, rng, dials)
    # Smoothed, or an indicator that is constant within a class would overrule every other column.
    return GaussianNB(var_smoothing=0.01).fit(X[:, columns], y, weights), columns


def _fit_prototypes(sample: Sample, rng: Generator, dials: Dials) -> Fitted:
    """The nearest of a few means of similar rows decides. The rows themselves are not kept."""
    part = sample.take(np.arange(min(len(sample.y), _PROTOTYPE_ROWS)))  # they are in random order
    X, y, weights, n_classes = part
    columns = _some_columns(X, rng)[:_PROTOTYPE_COLUMNS]
    if not len(columns):
        return _fit_tree(sample, rng, dials)
    different = np.unique(X, axis=0, return_index=True)[1]
    X, cells = X[:, columns], np.zeros(len(y), np.intp)
    for label in np.unique(y) if n_classes else [None]:
        rows = y == label if n_classes else slice(None)
        cells[rows] = cells.max() + 1 + _cluster(X[rows])
    full = np.flatnonzero(np.bincount(cells[different]) >= _FEWEST_IN_PROTOTYPE)
    if len(full) < 2:
        return _fit_tree(sample, rng, dials)
    shares = (cells == full[:, None]) * (1.0 if weights is None else weights)
    shares /= shares.sum(axis=1, keepdims=True)
    # A nudge leaves no two equally near a row, where each runtime would choose in its own way.
    means = shares @ X + rng.normal(0, 0.01 * X.std(axis=0), (len(full), len(columns)))
    kind = KNeighborsClassifier if n_classes else KNeighborsRegressor
    model = kind(min(int(rng.choice([1, 3])), len(full) // 2), algorithm="kd_tree")
    return model.fit(means, y[shares.argmax(axis=1)] if n_classes else shares @ y), columns


def _cluster(X: Floats) -> Indices:
    """Each row's cluster after a few rounds of k-means, started from the first rows."""
    centres = X[: max(len(X) // (3 * _FEWEST_IN_PROTOTYPE), 1)]
    for _ in range(3):
        cells = np.unique(cdist(X, centres).argmin(axis=1), return_inverse=True)[1]
        centres = np.eye(cells.max() + 1)[cells].T @ X / np.bincount(cells)[:, None]
    return cells


def _fit_linear(sample: Sample, rng: Generator, dials: Dials) -> Fitted:
    X, y, weights, n_classes = sample
    columns = _some_columns(X, rng)
    if not len(columns) or (y == y[0]).all():
        return _fit_tree(sample, rng, dials)
    if n_classes:
        return _discriminant(X[:, columns], y, weights), columns
    return Ridge().fit(X[:, columns], y, weights), columns


def _discriminant(X: Floats, y: Indices, weights: Floats | None) -> LinearDiscriminantAnalysis:
    """Linear discriminant analysis, solved here with a ridge so that no sample is too thin."""
    classes, y = np.unique(y, return_inverse=True)
    weights = np.ones(len(y)) if weights is None else weights
    counts = np.bincount(y, weights)
    means = np.eye(len(classes))[y].T @ (X * weights[:, None]) / counts[:, None]
    residuals = (X - means[y]) * np.sqrt(weights)[:, None]
    covariance = residuals.T @ residuals / counts.sum() + 0.01 * np.eye(X.shape[1])
    slopes = np.linalg.solve(covariance, means.T).T
    intercepts = np.log(counts / counts.sum()) - 0.5 * (slopes * means).sum(axis=1)
    if len(classes) == 2:  # scikit-learn keeps only the difference
        slopes, intercepts = np.diff(slopes, axis=0), np.diff(intercepts)
    model = LinearDiscriminantAnalysis(solver="lsqr")
    model.classes_, model.n_features_in_ = classes, X.shape[1]
    model.coef_, model.intercept_ = slopes, intercepts
    return model


def _some_columns(X: Floats, rng: Generator) -> Indices:
    """Half or more of the columns that vary. On all of them, stable models would barely differ."""
    varying = rng.permutation(np.flatnonzero((X[0] != X).any(axis=0)))
    return varying[: rng.integers((len(varying) + 1) // 2, len(varying) + 1)]


FAMILIES: dict[str, Callable[[Sample, Generator, Dials], Fitted]] = {
    "tree": _fit_tree,
    "elm": _fit_elm,
    "bayes": _fit_bayes,
    "linear": _fit_linear,
    "prototypes": _fit_prototypes,
}
