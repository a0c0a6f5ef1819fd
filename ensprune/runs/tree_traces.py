"""The traces that training rows leave in trees, whatever their order.

A tree records how many rows reached each leaf, their labels, and the midpoints of their values.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ensprune.ensembles.groves import Grove, TreeOnRows

_DRAWS = 41  # of random weights, which show what chance does
_GLANCE = 8  # trees, which are enough to clear most new rows
_MIDPOINT_TREES, _MIDPOINT_WALKS = 20, 50_000  # at most, since these are the dearest facts
_BEYOND_CHANCE = 10  # times fewer facts unmet than by chance; new rows reached 6 on bundled data
_SAME_LABELS = 5  # the same ratio for labels alone, below which they are taken to be new
_TOO_EVEN = 3.5  # standard errors
# New rows that follow a schedule are even too, but mostly in large leaves, and with other labels.
_SMALL_LEAF, _MOSTLY_RIGHT = 4, 2 / 3


class Facts(NamedTuple):
    """Row `rows[i]` is a witness of fact `facts[i]`, and fact j needs `needs[j]` witnesses."""

    facts: NDArray[np.intp]
    rows: NDArray[np.intp]
    needs: NDArray[Any]


def holds_training_rows(grove: Grove) -> bool:
    """Whether nearly all of its training rows are among these, since they bear out its records.

    New rows bear out some facts too, and all of them if the data are coarse enough. But then a
    resample of the rows does about as well, whereas it loses a third of any training rows.
    """
    is_repeated = _repeats(grove[0].rows())
    weights = _weights(np.random.default_rng(0).poisson(1, (len(is_repeated), _DRAWS)))
    weights[is_repeated] = 1  # they would turn up in any sample
    for trees in (grove[:_GLANCE], grove):
        labels = _unmet((_labels(tree) for tree in trees if tree.y is not None), weights)
        if labels[0] * _SAME_LABELS > np.median(labels[1:]):
            return False
    most = min(_MIDPOINT_TREES, 1 + _MIDPOINT_WALKS // len(weights))
    exact = [tree for tree in grove[:most] if tree.estimator.splitter == "best"]
    midpoints, sizes = _unmet(map(_midpoints, exact), weights), _unmet(map(_sizes, grove), weights)
    # Rounding spoils midpoints, and a row given twice spoils sizes, so either may stand if perfect.
    perfect = [unmet for unmet in (labels + midpoints, labels + sizes) if unmet[0] == 0]
    return any(map(_is_beyond_chance, [labels + midpoints + sizes, *perfect]))


def fills_leaves_too_evenly(grove: Grove) -> bool:
    """Whether most of these rows are training rows, though they may be only a part of them.

    However likely each leaf is, new rows share one at least as often as if they fell in proportion
    to its size. Training rows do so less, because a leaf has only so many of them.
    """
    return _is_too_even(grove[:_GLANCE], 0) and _is_too_even(grove, _TOO_EVEN)


def _is_too_even(grove: Grove, standard_errors: float) -> bool:
    shape = len(grove[0].leaves), _DRAWS
    signs = _weights(np.random.default_rng(0).choice([-1, 1], shape))
    excess, least_variance, visits, hits = np.zeros(1 + _DRAWS), 0.0, 0, 0
    for tree in (tree for tree in grove if tree.y is not None):
        sizes, is_plain = tree.nodes.n_node_samples, _small_and_pure(tree)
        rows = np.flatnonzero(is_plain[tree.leaves] & _is_right(tree))
        visits, hits = visits + is_plain[tree.leaves].sum(), hits + len(rows)
        if len(rows) > 1:
            counts = _sums(Facts(tree.leaves[rows], rows, sizes), signs)
            pairs, places = counts**2 - counts[:, :1], sizes[is_plain].sum()
            excess += (1 / sizes) @ pairs - (counts.sum(axis=0) ** 2 - len(rows)) / places
            least_variance += 2 * is_plain.sum() * len(rows) * (len(rows) - 1) / places**2
    # Random signs allow for trees that are alike, but say too little if few rows share a leaf.
    error = np.sqrt(max(float(np.mean(excess[1:] ** 2)), least_variance))
    return bool(excess[0] < -standard_errors * error and hits > _MOSTLY_RIGHT * visits)


def _small_and_pure(tree: TreeOnRows) -> NDArray[np.bool_]:
    """The leaves that were grown for a few rows, all with one label."""
    nodes = tree.nodes
    is_pure = nodes.impurity <= 1e-9 * nodes.impurity[0]
    return (nodes.children_left < 0) & (nodes.n_node_samples <= _SMALL_LEAF) & is_pure


def _is_right(tree: TreeOnRows) -> NDArray[np.bool_]:
    assert tree.y is not None
    values = tree.nodes.value[:, 0]
    if tree.codes is None:
        return np.abs(tree.y - values[tree.leaves, 0]) <= _rounding(tree.y)
    return values.argmax(axis=1)[tree.leaves] == tree.codes


def _is_beyond_chance(unmet: NDArray[np.intp]) -> bool:
    given, resampled = unmet[0], unmet[1:]
    # Every resample must do worse, or it all rests on a few rows that many trees share.
    return bool(np.median(resampled) >= _BEYOND_CHANCE * (given + 1) and resampled.min() > given)


def _unmet(of_trees: Iterable[Facts], weights: NDArray[np.float32]) -> NDArray[np.intp]:
    """How many facts lack witnesses, when the rows are weighted by each column in turn."""
    unmet = np.zeros(weights.shape[1], dtype=np.intp)
    for facts in of_trees:
        unmet += (_sums(facts, weights) < facts.needs[:, np.newaxis]).sum(axis=0)
    return unmet


def _sums(of_tree: Facts, weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The total weight of each fact's witnesses, (facts, columns of weights)."""
    facts, rows, needs = of_tree
    ones = np.ones(len(rows), np.float32)
    return sparse.coo_array((ones, (facts, rows)), (len(needs), len(weights))) @ weights


def _weights(draws: NDArray[Any]) -> NDArray[np.float32]:
    """The draws, after a column of ones for the rows as they were given."""
    return np.insert(draws.astype(np.float32), 0, 1, axis=1)


def _repeats(X: Any) -> NDArray[np.bool_]:
    """Which rows have the same values as another."""
    mix = np.random.default_rng(0).random(X.shape[1])
    keys = X @ mix if sparse.issparse(X) else np.einsum("ij,j", np.nan_to_num(X, nan=np.pi), mix)
    return pd.Series(keys).duplicated(keep=False).to_numpy()


def _rounding(y: NDArray[np.float64]) -> float:
    return 1e-9 * np.abs(y).max()


def _sizes(tree: TreeOnRows) -> Facts:
    """A leaf was grown on so many rows."""
    needs = tree.nodes.n_node_samples * (tree.nodes.children_left < 0)
    return Facts(tree.leaves, np.arange(len(tree.leaves)), needs)


def _labels(tree: TreeOnRows) -> Facts:
    """A leaf had a row of each class that it lists, or a number on each side of its mean."""
    assert tree.y is not None
    values, is_leaf = tree.nodes.value[:, 0], tree.nodes.children_left < 0
    if tree.codes is None:
        excess, rounding = tree.y - values[tree.leaves, 0], _rounding(tree.y)
        rows, kinds = np.nonzero(np.column_stack([excess <= rounding, excess >= -rounding]))
        needs = np.column_stack([is_leaf, is_leaf])
    else:
        rows = np.flatnonzero(tree.codes >= 0)
        kinds, needs = tree.codes[rows], (values > 0) & is_leaf[:, np.newaxis]
    return Facts(tree.leaves[rows] * needs.shape[1] + kinds, rows, needs.ravel())


def _midpoints(tree: TreeOnRows) -> Facts:
    """A threshold is exactly halfway between two rows that reached it."""
    nodes, X = tree.nodes, tree.rows()
    is_split = (nodes.children_left >= 0) & np.isfinite(nodes.threshold)
    rows, splits = nodes.decision_path(X).nonzero()
    rows, splits = rows[is_split[splits]], splits[is_split[splits]]
    offsets = np.ravel(X[rows, nodes.feature[splits]]) - nodes.threshold[splits]
    places = splits + 1j * offsets  # as complex numbers, a mirror image is the conjugate
    is_mirrored = pd.Index(places).isin(places.conj()) & (np.abs(offsets) > 0)
    sides = 2 * splits + (offsets > 0)
    return Facts(sides[is_mirrored], rows[is_mirrored], np.repeat(is_split, 2))
