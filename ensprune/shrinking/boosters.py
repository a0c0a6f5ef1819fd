"""A sum of small trees, written as one of scikit-learn's histogram boosting models.

Of scikit-learn's containers, this one has the smallest nodes and the least to pay for each tree,
in bytes and in time. It sends missing values either way, and skl2onnx converts it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.pipeline import Pipeline

from ensprune._compat import BOOSTED_NODE, with_boosted_trees
from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Members
from ensprune.ensembles.model_files import model_bytes
from ensprune.ensembles.portable import portable_copy
from ensprune.shrinking.examples import Examples
from ensprune.shrinking.told import Told

Nodes = NDArray[np.void]  # one tree, as BOOSTED_NODE records

_PROBE_SPLITS, _PROBE_ROUNDS = 200, 12  # of the models that are saved to learn a format's prices
_SPLIT_MARGIN, _TREE_MARGIN = 1.01, 1.15  # a format's indices and names lengthen as a model grows


@dataclass(frozen=True, eq=False)
class Top:
    """What is kept of one tree.

    Attributes:
        tree: Its place in the forest.
        output: The class whose score it adds to; 0 for numbers.
        splits: The nodes of the whole tree that are still splits.
        nodes: The trimmed tree, with its new leaves.
    """

    tree: int
    output: int
    splits: Indices
    nodes: Nodes


@dataclass(frozen=True, eq=False)
class Candidate:
    """A small model of prepared rows and, if it is trimmed, where its trees come from."""

    model: Any
    n_trees: int
    n_splits: int
    tops: tuple[Top, ...] = ()


def top_of(tree: Any, opened: NDArray[np.bool_], values: Floats) -> Nodes:
    """The nodes of a forest's `tree_` that its opened splits reach, with new values."""
    left, right = tree.children_left, tree.children_right
    kept = np.sort(np.concatenate([[0], left[opened], right[opened]]))
    splits = opened[kept]
    nodes = np.zeros(len(kept), BOOSTED_NODE)
    nodes["is_leaf"], nodes["value"] = ~splits, np.where(splits, 0, values[kept])
    nodes["count"], nodes["depth"] = tree.n_node_samples[kept], tree.compute_node_depths()[kept] - 1
    nodes["left"][splits] = np.searchsorted(kept, left[opened])
    nodes["right"][splits] = np.searchsorted(kept, right[opened])
    nodes["feature_idx"][splits] = tree.feature[opened]
    nodes["missing_go_to_left"][splits] = tree.missing_go_to_left[opened]
    nodes["num_threshold"][splits] = unrounded(tree.threshold[opened])
    return nodes


def renumbered(nodes: Nodes, columns: Indices) -> Nodes:
    """A copy that reads `columns[c]` in place of each column c."""
    moved = nodes.copy()
    moved["feature_idx"] = columns[nodes["feature_idx"]]
    return moved


@np.errstate(under="ignore")  # the neighbours of 0
def unrounded(thresholds: Floats) -> Floats:
    """The thresholds that divide float64 values as these divide them once rounded to float32.

    A forest rounds its input and a boosting model does not. Rounded themselves, as ONNX stores
    them, the new thresholds still divide float32 values in the same way.
    """
    near = thresholds.astype(np.float32)
    below = np.where(near > thresholds, np.nextafter(near, -np.inf), near)
    halfway = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
    return np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)


class Writer:
    """Makes models that read what a forest reads, and answer with its labels.

    Attributes:
        steps: A copy of the forest's preprocessing.
        outputs: The columns of scores that have trees: of two classes, only the second.
        suffix: The format in which bytes are counted.
        least: The bytes of a model with one split.
    """

    def __init__(self, members: Members, X: Any, suffix: str = ".joblib") -> None:
        """`X` holds a few rows as the user gives them."""
        self.steps, self.suffix, self._X = portable_copy(members.preprocessing), suffix, X
        prepared = members.prepare(X)
        self._sparse = prepared[:2] if issparse(prepared) else None
        self._blank = _blank_model(members)
        self._n_scores = 1 if members.regression else len(members.classes)
        self.outputs = [1] if self._n_scores == 2 else list(range(self._n_scores))
        self.least = self._probe(1, [1])

    def write(self, baseline: Floats, trees: Sequence[Sequence[Nodes]]) -> Any:
        """The model of prepared rows whose scores are `baseline` plus each column's own trees."""
        if self._sparse is None:
            return self._booster(baseline, trees, self._blank.n_features_in_)
        # Boosting reads no sparse matrix, so a first step makes the columns in use dense.
        used = np.unique(np.concatenate([nodes["feature_idx"] for own in trees for nodes in own]))
        places = np.searchsorted(used, np.arange(used[-1] + 1))
        moved = [[renumbered(nodes, places) for nodes in own] for own in trees]
        booster = self._booster(baseline, moved, len(used))
        columns = ColumnTransformer([("used", "passthrough", used.tolist())], sparse_threshold=0)
        columns.set_output(transform="default").fit(self._sparse)
        return Pipeline([("used_columns", columns), ("small_model", booster)])

    def pupil(self, examples: Examples, baseline: Floats, trees: Sequence[Sequence[Nodes]]) -> Any:
        """`write`, for a model that learnt from the forest."""
        model = self.write(baseline, trees)
        return (
            self.write(baseline + examples.lift(model), trees) if len(examples.favoured) else model
        )

    def behind_steps(self, model: Any) -> Any:
        """A model of prepared rows, behind the forest's preprocessing."""
        own = model.steps if isinstance(model, Pipeline) else [("small_model", model)]
        return Pipeline([*self.steps, *own]) if self.steps else model

    def size(self, model: Any) -> int:
        """The bytes of a model of prepared rows, with the preprocessing."""
        return len(self.content(self.behind_steps(model)))

    def content(self, model: Any) -> bytes:
        """The file of a model of the user's rows."""
        return model_bytes(model, self.suffix, self._X, check=False)

    def splits_within(self, budget: int, n_trees: int, n_rounds: int) -> int:
        """How many splits fit in `budget` bytes, in so many trees and rounds of trees."""
        split, tree, each_round = self._prices
        spare = budget - self.least - (n_trees - 1) * tree - (n_rounds - 1) * each_round
        return 1 + int(spare // split)

    @cached_property
    def _prices(self) -> tuple[float, float, float]:
        """What the format spends on a split, on a tree beside that, and on a round beside those."""
        split = (self._probe(_PROBE_SPLITS, [1]) - self.least) / (_PROBE_SPLITS - 1)
        narrow = self._probe(1, [_PROBE_ROUNDS])
        tree = with_round = (narrow - self.least) / (_PROBE_ROUNDS - 1) - split
        if len(self.outputs) > 1:
            tree = (self._probe(1, [_PROBE_ROUNDS] * 2) - narrow) / _PROBE_ROUNDS - split
        each_round = max(with_round - tree, 0)
        return _SPLIT_MARGIN * split, _TREE_MARGIN * max(tree, 0), _TREE_MARGIN * each_round

    def _probe(self, n_splits: int, counts: list[int]) -> int:
        """The bytes of a model whose last outputs have so many trees, each a chain of splits."""
        nodes, splits = np.zeros(2 * n_splits + 1, BOOSTED_NODE), 2 * np.arange(n_splits)
        nodes["is_leaf"] = True
        nodes["is_leaf"][splits], nodes["num_threshold"][splits] = False, unrounded(np.ones(1))
        nodes["left"][splits], nodes["right"][splits] = splits + 1, splits + 2
        nodes["feature_idx"][splits] = (-1 - np.arange(n_splits)) % self._blank.n_features_in_
        counts = [0] * (self._n_scores - len(counts)) + counts
        trees = [[nodes.copy() for _ in range(count)] for count in counts]
        return self.size(self.write(np.zeros(self._n_scores), trees))

    def _booster(self, baseline: Floats, trees: Sequence[Sequence[Nodes]], width: int) -> Any:
        idle = np.zeros(1, BOOSTED_NODE)  # every round needs a tree for every class
        idle["is_leaf"] = True
        rounds = list(zip_longest(*(trees[output] for output in self.outputs), fillvalue=idle))
        start = np.diff(baseline) if len(baseline) == 2 else baseline
        return with_boosted_trees(self._blank, start, rounds, width)


def _blank_model(members: Members) -> Any:
    """Fitted on nothing, so that it has whatever this version of scikit-learn expects."""
    forest = members.ensemble
    kind = HistGradientBoostingRegressor if members.regression else HistGradientBoostingClassifier
    y = np.repeat(np.arange(2 if members.regression else len(members.classes)), 2)
    blank = kind(Told.of(members).loss, max_iter=1, early_stopping=False, random_state=0)
    blank.fit(np.zeros((len(y), 1)), y)
    blank.n_features_in_ = forest.n_features_in_
    if not members.regression:
        blank.classes_ = members.classes.copy()
    if hasattr(forest, "feature_names_in_"):
        blank.feature_names_in_ = forest.feature_names_in_.copy()
    return blank
