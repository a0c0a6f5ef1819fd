"""The other ways to a small model: whole members, a student of the forest, and training afresh.

Like `trim`, each yields its candidates from small to large, and None after a piece of work.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ensprune._compat import boosted_trees
from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.ensembles.export import join
from ensprune.ensembles.members import Members
from ensprune.pruners.distill.search import greedy_order
from ensprune.shrinking.boosters import Candidate, Nodes, Writer, renumbered, unrounded
from ensprune.shrinking.examples import Examples

BOOSTING = ((6, 0.4), (24, 0.3))  # leaves a tree, and the learning rate
MAX_COLUMNS = 200  # for boosting: those that the forest relies on most
MAX_MEMBERS = 1_000  # that are put in order; any others follow as they stand

_MEMBER_NUMBERS = 20_000  # rows times classes, on which members are put in order
_LEAST_SHARE = 0.05  # a student meets a row once for each class that has at least this share
_ABSENT = -20.0  # the score of a class that no row has


def whole_members(
    members: Members, examples: Examples, writer: Writer, budgets: Sequence[int], *_: Any
) -> Iterator[Candidate | None]:
    """Whole trees, in Distill's greedy order toward the examples' targets."""
    order = yield from _distill_order(members, examples)
    bare = replace(members, preprocessing=())

    def forest(size: int) -> Any:
        return join(bare.take(np.sort(order[:size])), np.ones(size), members.voting)

    trees = [members.items[index].estimator.tree_ for index in order]
    nodes = np.cumsum([tree.node_count for tree in trees])
    # Bytes are so nearly linear in nodes that a few trials around the estimate settle it.
    one, two = writer.size(forest(1)), writer.size(forest(min(2, len(order))))
    estimates = one + (nodes - nodes[0]) * (two - one) / trees[:2][-1].node_count
    size = 0
    for budget in sorted([one, *budgets]):  # with the least that it can do, to name in a refusal
        guess = bisect_right(estimates, budget)
        while guess > size and writer.size(forest(guess)) > budget:
            guess -= 1 + guess // 50
        if guess > size:
            size = guess
            yield Candidate(forest(size), size, int(nodes[size - 1] - size) // 2)


def _distill_order(members: Members, examples: Examples) -> Any:
    step = -(-examples.targets.size // _MEMBER_NUMBERS)
    X, targets = examples.X[::step], examples.targets[::step]
    errors, scale = [], np.sqrt(examples.weights[::step, None])
    for member in members.items[:MAX_MEMBERS]:
        tree = member.estimator.tree_
        errors.append((scale * (tree.value[tree.apply(X), 0] - targets)).ravel())
        yield None
    table = np.array(errors)
    order = greedy_order(table @ table.T, np.ones(len(table)), len(table))
    return np.concatenate([order, np.arange(len(table), len(members))])


def _boosted(
    members: Members,
    examples: Examples,
    writer: Writer,
    budgets: Sequence[int],
    most_trees: int,
    merit: Callable[[Candidate], float],
    *,
    synthetic: bool,
) -> Iterator[Candidate | None]:
    """Gradient boosting on the real examples and, if `synthetic`, on the others too.

    Each budget takes the shape of tree with the most `merit`, unless a smaller model had more.
    """
    rows = _Rows.of(members, examples, synthetic=synthetic)
    fitted = []
    for leaves, rate in BOOSTING:
        most_splits = max(0, writer.splits_within(budgets[-1], 1, 1))
        n_rounds = min(most_trees, 2 * most_splits // leaves + len(writer.outputs))
        n_rounds //= len(writer.outputs)
        if np.ptp(rows.y):
            fitted.append(rows.boost(leaves, rate, n_rounds))
        yield None
    if not fitted:
        return
    write = partial(writer.pupil, examples) if synthetic else writer.write
    best = _start(write, *fitted[0], 1)  # the least that it can do, to name in a refusal
    most = merit(best)
    yield best
    for budget in budgets:
        former = best
        for baseline, trees in fitted:
            if n_rounds := _rounds_within(writer, trees, budget):
                start = _start(write, baseline, trees, n_rounds)
                if (score := merit(start)) > most:
                    best, most = start, score
        yield None if best is former else best


student, retrained = partial(_boosted, synthetic=True), partial(_boosted, synthetic=False)


def _start(
    write: Callable[..., Any], baseline: Floats, trees: list[list[Nodes]], n_rounds: int
) -> Candidate:
    kept = [own[:n_rounds] for own in trees]
    splits = [len(nodes) // 2 for own in kept for nodes in own]
    return Candidate(write(baseline, kept), len(splits), sum(splits))


def _rounds_within(writer: Writer, trees: list[list[Nodes]], budget: int) -> int:
    grown = [own for own in trees if own]
    splits = np.cumsum(
        [sum(len(nodes) // 2 for nodes in each) for each in zip(*grown, strict=True)]
    )
    room = [writer.splits_within(budget, n * len(grown), n) for n in range(1, len(splits) + 1)]
    return int((splits <= room).sum())


@dataclass(frozen=True, eq=False)
class _Rows:
    """A dense table for boosting, which takes one label a row, and a weight in place of shares."""

    X: Any
    y: Any
    weights: Floats | None
    columns: Indices
    n_classes: int
    loss: str

    @classmethod
    def of(cls, members: Members, examples: Examples, *, synthetic: bool) -> _Rows:
        """Every example with its target if `synthetic`, or else the real rows with their truth."""
        truth = examples.truth
        columns = np.arange(examples.X.shape[1])
        if len(columns) > MAX_COLUMNS:
            importances = members.ensemble.feature_importances_
            columns = np.argsort(-importances, kind="stable")[:MAX_COLUMNS]
        X, targets = examples.X[: None if synthetic else len(truth.y), columns], examples.targets
        X = X.toarray() if issparse(X) else X
        filled = ~np.isnan(X).all(axis=0)  # boosting cannot bin an empty column
        X, columns = X[:, filled], columns[filled]
        y: Any = targets[:, 0]
        weights = examples.weights
        if not synthetic:
            y, weights = truth.y, truth.weights / truth.weights.mean()
        elif truth.classes is not None:
            least = np.minimum(_LEAST_SHARE, targets.max(axis=1, keepdims=True))
            rows, y = np.nonzero(targets >= least)
            X, weights = X[rows], weights[rows] * targets[rows, y]
        uneven = None if (weights == 1).all() else weights
        return cls(X, y, uneven, columns, truth.n_classes, examples.loss)

    def boost(self, leaves: int, rate: float, n_rounds: int) -> tuple[Floats, list[list[Nodes]]]:
        """The first scores, and the trees of each column of scores."""
        kind = HistGradientBoostingClassifier if self.n_classes else HistGradientBoostingRegressor
        model = kind(
            self.loss,
            learning_rate=rate,
            max_iter=n_rounds,
            max_leaf_nodes=leaves,
            min_samples_leaf=5,
            l2_regularization=1.0,
            max_bins=63,
            early_stopping=False,
            random_state=0,
        )
        with one_thread():
            model.fit(self.X, self.y, self.weights)
        start, rounds = boosted_trees(model)

        present = model.classes_ if self.n_classes else np.arange(1)
        outputs = present[-len(start) :]
        baseline = np.full(max(self.n_classes, 1), _ABSENT)
        baseline[present], baseline[outputs] = 0, start
        trees: list[list[Nodes]] = [[] for _ in baseline]
        for grown in rounds:
            for output, nodes in zip(outputs, grown, strict=True):
                nodes["num_threshold"] = unrounded(nodes["num_threshold"])
                trees[output].append(renumbered(nodes, self.columns))
        return baseline, trees
