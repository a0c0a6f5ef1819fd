"""The `trees` and `forest` pools: scikit-learn's random forest, grown without its overhead."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from ensprune.pools.elm import Floats
from ensprune.pools.families import Indices

MAX_FOREST_GB = 4

_NODE_BYTES = 64

FOREST_SETTINGS: dict[str, dict[str, Any]] = {
    "trees": {"criterion": "entropy", "min_samples_leaf": 2, "max_features": None},
    "forest": {},
}


def grow_forest(kind: str, size: int, X: Floats, y: Indices, seed: int) -> RandomForestClassifier:
    """What `RandomForestClassifier(size, random_state=seed).fit(X, y)` gives, tree for tree.

    On a few hundred rows that call spends longer cloning and seeding trees than growing them.
    So it grows only the first here, which also checks the input.
    """
    forest = RandomForestClassifier(1, random_state=seed, **FOREST_SETTINGS[kind]).fit(X, y)
    first = forest.estimators_[0].tree_
    tree_gb = (first.node_count * _NODE_BYTES + first.value.nbytes) / 1e9
    if size * tree_gb > MAX_FOREST_GB:
        raise ValueError(
            f"{size:,} trees on this table would take about {size * tree_gb:,.1f} GB, and the "
            f"limit is {MAX_FOREST_GB} GB. Use at most {int(MAX_FOREST_GB / tree_gb):,} trees, "
            "or fewer rows."
        )
    blank = DecisionTreeClassifier(**forest.estimators_[0].get_params())
    inputs, targets = X.astype(np.float32), y.astype(np.float64)
    rng = np.random.RandomState(seed)  # reseeding it is far cheaper than making another
    for tree_seed in rng.randint(np.iinfo(np.int32).max, size=size).tolist()[1:]:
        rng.seed(tree_seed)
        draws = np.bincount(rng.randint(0, len(X), len(X)), minlength=len(X))
        rng.seed(tree_seed)
        tree = copy.copy(blank)
        tree.random_state = rng
        tree.fit(inputs, targets, sample_weight=draws, check_input=False)
        tree.random_state = tree_seed
        forest.estimators_.append(tree)
    forest.n_estimators = size
    return forest
