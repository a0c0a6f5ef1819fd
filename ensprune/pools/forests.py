"""The `trees` and `forest` pools: scikit-learn's random forest, grown without its overhead."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from ensprune._types import Indices
from ensprune.ensembles.members import Member
from ensprune.pools.bag import Bag, Sample
from ensprune.pools.families import Dials

MAX_FOREST_GB = 4

_NODE_BYTES = 64

FOREST_SETTINGS: dict[str, dict[str, Any]] = {
    "trees": {"criterion": "entropy", "min_samples_leaf": 2, "max_features": None},
    "forest": {},
}


def start_forest(kind: str, table: Sample, bag: Bag, dials: Dials) -> Any:
    """A forest of one tree, which has checked the table. `grow_trees` fills it."""
    settings = FOREST_SETTINGS[kind] | {"random_state": bag.seed, "max_depth": dials["max_depth"]}
    if dials["split_columns"]:
        settings["max_features"] = min(dials["split_columns"], table.X.shape[1])
    if table.n_classes:
        return RandomForestClassifier(1, **settings).fit(table.X, table.y)
    settings["criterion"] = "squared_error"
    return RandomForestRegressor(1, **settings).fit(table.X, table.y)


def grow_trees(forest: Any, table: Sample, bag: Bag) -> Iterator[Member]:
    """Grow the forest's trees one by one. From a plain bag they are scikit-learn's, tree for tree.

    On a few hundred rows its own `fit` spends longer cloning and seeding trees than growing them.
    """
    first, forest.estimators_, forest.n_estimators = forest.estimators_[0], [], bag.size
    blank = clone(first)
    table = table._replace(X=table.X.astype(np.float32))
    rng = np.random.RandomState(bag.seed)
    for index, (seed, rows) in enumerate(bag.draw_for_trees()):
        tree = first
        if index or not bag.is_plain:
            rng.seed(seed)
            tree = copy.copy(blank)
            tree.random_state = rng
            _fit_tree(tree, *bag.view(index, table), rows, table.X.shape[1])
            tree.random_state = seed
        if not index:
            _check_memory(tree.tree_, bag.size)
        forest.estimators_.append(tree)
        yield Member(f"tree_{index}", tree, index)


def _fit_tree(tree: Any, seen: Sample, columns: Indices | None, rows: Indices, width: int) -> None:
    """Fit a tree that knows every class and reads the whole table, as a forest's trees must."""
    X, y, weights, n_classes = seen
    draws = np.bincount(rows, minlength=len(y)) * (1.0 if weights is None else weights)
    if n_classes and not np.bincount(y, minlength=n_classes).all():
        # Noise took a class's last label. Rows of no weight bring it back, and change no split.
        X, y = np.r_[X, X[[0] * n_classes]], np.r_[y, :n_classes]
        draws = np.pad(draws, (0, n_classes))
    if isinstance(tree.max_features, int):
        tree.max_features = min(tree.max_features, X.shape[1])
    tree.fit(X, y.astype(np.float64), sample_weight=draws, check_input=False)
    if columns is not None:
        features = tree.tree_.feature  # a view of the nodes; negative at a leaf
        features[features >= 0] = columns[features[features >= 0]]
        tree.n_features_in_ = tree.tree_.n_features = width


def _check_memory(first: Any, size: int) -> None:
    tree_gb = (first.node_count * _NODE_BYTES + first.value.nbytes) / 1e9
    if size * tree_gb > MAX_FOREST_GB:
        raise ValueError(
            f"{size:,} trees on this table would take about {size * tree_gb:,.1f} GB, and the "
            f"limit is {MAX_FOREST_GB} GB. Use at most {int(MAX_FOREST_GB / tree_gb):,} trees, "
            "or fewer rows."
        )
