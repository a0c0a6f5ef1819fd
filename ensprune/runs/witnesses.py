"""Whether some rows hold all that a grove's trees record of their training rows.

A tree records facts that only its training rows are sure to bear out: how many reached each leaf,
their labels, and two values either side of each threshold. A row that bears one out is a witness.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ensprune.ensembles.groves import Grove, TreeOnRows

_RESAMPLES = 21
_MIDPOINT_TREES = 20  # their facts are the dearest to check
_BEYOND_CHANCE = 10  # times fewer facts unmet than by chance; new rows reached 6 on real data
_SAME_LABELS = 5  # the same ratio for labels alone, below which they are taken to be new


class Facts(NamedTuple):
    """Row `rows[i]` is a witness of fact `facts[i]`. Fact j needs `needs[j]` of them."""

    facts: NDArray[np.intp]
    rows: NDArray[np.intp]
    needs: NDArray[Any]


def holds_training_rows(grove: Grove) -> bool:
    """Whether all, or nearly all, of its training rows are among these, in any order.

    New rows bear out some facts too, and all of them if the data are coarse enough. But then a
    resample of the rows does about as well, whereas it loses a third of any training rows.
    """
    weights = _weights(grove[0].rows())
    labels = _unmet((_labels(tree) for tree in grove if tree.y is not None), weights)
    if labels[0] * _SAME_LABELS > np.median(labels[1:]):
        return False
    exact = [tree for tree in grove[:_MIDPOINT_TREES] if tree.estimator.splitter == "best"]
    unmet = labels + _unmet(map(_midpoints, exact), weights)
    # Sizes mislead if a tree was given a row twice, so a perfect record stands without them.
    if unmet[0] == 0 and _is_beyond_chance(unmet):
        return True
    return _is_beyond_chance(unmet + _unmet(map(_sizes, grove), weights))


def _is_beyond_chance(unmet: NDArray[np.intp]) -> bool:
    return bool(np.median(unmet[1:]) >= _BEYOND_CHANCE * (unmet[0] + 1))


def _unmet(of_trees: Iterable[Facts], weights: NDArray[np.float32]) -> NDArray[np.intp]:
    """How many facts lack witnesses, when the rows are weighted by each column in turn."""
    unmet = np.zeros(weights.shape[1], dtype=np.intp)
    for facts, rows, needs in of_trees:
        shape = len(needs), len(weights)
        witnesses = sparse.coo_array((np.ones(len(rows), np.float32), (facts, rows)), shape)
        unmet += (witnesses @ weights < needs[:, np.newaxis]).sum(axis=0)
    return unmet


def _weights(X: Any) -> NDArray[np.float32]:
    """A column of ones for the rows as given, then a column for each resample."""
    rng = np.random.default_rng(0)
    weights = rng.poisson(1, (X.shape[0], 1 + _RESAMPLES)).astype(np.float32)
    weights[:, 0] = 1
    # Rows that repeat would turn up in any sample, so their presence is no luck.
    mix = rng.random(X.shape[1])
    keys = X @ mix if sparse.issparse(X) else np.einsum("ij,j", np.nan_to_num(X, nan=np.pi), mix)
    weights[pd.Series(keys).duplicated(keep=False)] = 1
    return weights


def _sizes(tree: TreeOnRows) -> Facts:
    """A leaf was grown on so many rows."""
    needs = tree.nodes.n_node_samples * (tree.nodes.children_left < 0)
    return Facts(tree.leaves, np.arange(len(tree.leaves)), needs)


def _labels(tree: TreeOnRows) -> Facts:
    """A leaf had a row of each class that it lists, or a number on each side of its mean."""
    assert tree.y is not None
    values, is_leaf = tree.nodes.value[:, 0], tree.nodes.children_left < 0
    if tree.codes is None:
        excess = tree.y - values[tree.leaves, 0]
        rounding = 1e-9 * np.abs(tree.y).max()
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
