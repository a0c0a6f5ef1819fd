"""Trim and refit: keep only the tops of some of a forest's trees, and fit their leaves together.

The small model's score for a class is a constant plus the values at a row's leaves. Every split
has a price. As the price falls, each tree opens the splits that lower the loss by more than they
cost, so one run passes through every size.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune._types import Floats
from ensprune.ensembles.members import Members
from ensprune.kernels.trimming import (
    fill_slopes,
    open_splits,
    plan_splits,
    refit_leaves,
    scale_odds,
)
from ensprune.shrinking.boosters import Candidate, Nodes, Top, Writer, top_of
from ensprune.shrinking.examples import Examples

MAX_CANDIDATES = 200  # of the forest's trees
MAX_OFFERS = 3_000  # trees times classes: of many classes, each chooses among a share of the trees
RIDGE = 4.0
TREE_PRICE = 1.5  # of a new tree, in splits
PRICE_FALL = 0.75
LEAST_PRICE = 1e-3
MOST_LEAD = 3  # a class has at most so many times its even share of the trees
SWEEPS = 2  # of refitting, at each price


def trim(
    members: Members,
    examples: Examples,
    writer: Writer,
    budgets: Sequence[int],
    most_trees: int,
    *_: Any,
) -> Iterator[Candidate | None]:
    """A model for each of the rising `budgets` in turn, and None after each short piece of work.

    It ends early if no further split helps.
    """
    trees = []
    for member in members.items[:MAX_CANDIDATES]:
        trees.append(_Tree.of(member.estimator.tree_, examples.X))
        yield None
    total = _Sum(trees, _LOSSES.get(examples.loss, _Numbers)(examples))
    waiting, price, written = list(budgets), len(examples.targets) / 10, 0

    # Every class pays for every round in time, so none may run far ahead of the others.
    limits = most_trees, MOST_LEAD * most_trees // len(writer.outputs)

    def finished() -> Iterator[Candidate | None]:
        nonlocal written
        if total.size > written:
            yield from total.refit(SWEEPS + 1)
            yield total.candidate(writer, examples)
        written = total.size

    while waiting and price > LEAST_PRICE:
        offers = []
        for output in writer.outputs:
            offers += total.offers(output, price, new=total.has_room(output, *limits))
            yield None
        for _profit, tree, output in sorted(offers, reverse=True):
            is_new = (tree, output) not in total.kept
            if is_new and not total.has_room(output, *limits):
                continue
            shape = len(total.kept) + is_new, max(total.n_rounds, total.counts[output] + is_new)
            while waiting and (room := writer.splits_within(waiting[0], *shape) - total.size) < 1:
                yield from finished()
                del waiting[0]
            if waiting:
                total.grow(tree, output, price, room)
        yield from total.refit(SWEEPS if waiting else 0)
        price *= PRICE_FALL
    yield from finished()


@dataclass(frozen=True, eq=False)
class _Tree:
    """A whole tree, and the leaf that each example reaches in it."""

    whole: Any
    left: NDArray[np.int32]
    right: NDArray[np.int32]
    ends: NDArray[np.uint32]

    @classmethod
    def of(cls, whole: Any, X: Any) -> _Tree:
        left, right = whole.children_left.astype(np.int32), whole.children_right.astype(np.int32)
        return cls(whole, left, right, whole.apply(X).astype(np.uint32))


class _Classes:
    """Cross-entropy of the softmax of the scores. It keeps odds, to spare an exponential a row."""

    longest_step, unit = 2.0, 1.0  # where a row is all but certain, Newton's step overshoots

    def __init__(self, examples: Examples) -> None:
        self.targets = np.ascontiguousarray(examples.targets.T)
        self.weights = examples.weights
        self.baseline = np.log(np.average(self.targets, 1, self.weights) + 1e-6)
        self.odds = np.repeat(np.exp(self.baseline)[:, None], len(examples.targets), axis=1)
        self.totals = self.odds.sum(axis=0)
        self._slopes = np.empty((len(self.totals), 2))

    def slopes(self, output: int) -> Floats:
        fill_slopes(
            self.odds[output], self.totals, self.targets[output], self.weights, self._slopes
        )
        return self._slopes

    def add(self, output: int, ends: NDArray[np.uint32], change: Floats) -> None:
        scale_odds(ends, np.exp(change), self.odds[output], self.totals)


class _Numbers:
    """Squared error, in standard deviations of the target."""

    longest_step = np.inf

    def __init__(self, examples: Examples) -> None:
        self.baseline = np.average(examples.targets, 0, examples.weights)
        self.unit = float(examples.targets.std()) or 1.0
        errors = (self.baseline - examples.targets[:, 0]) / self.unit
        self._slopes = np.column_stack([errors * examples.weights, examples.weights])

    def slopes(self, output: int) -> Floats:
        return self._slopes

    def add(self, output: int, ends: NDArray[np.uint32], change: Floats) -> None:
        self._slopes[:, 0] += change[ends] * self._slopes[:, 1]


class _Counts:
    """Poisson's deviance, in means of the target. The score is the count's logarithm."""

    longest_step, unit = 2.0, 1.0

    def __init__(self, examples: Examples) -> None:
        mean = np.average(examples.targets, 0, examples.weights)
        self.baseline = np.log(mean)
        self._wanted = examples.weights * examples.targets[:, 0] / mean
        self._given = examples.weights.copy()

    def slopes(self, output: int) -> Floats:
        return np.column_stack([self._given - self._wanted, self._given])

    def add(self, output: int, ends: NDArray[np.uint32], change: Floats) -> None:
        self._given *= np.exp(change)[ends]


_Loss = _Classes | _Numbers | _Counts
_LOSSES: dict[str, type[_Loss]] = {"log_loss": _Classes, "poisson": _Counts}


class _Sum:
    """The trimmed trees so far, by (tree, output). A tree can serve each class with another top."""

    def __init__(self, trees: list[_Tree], loss: _Loss) -> None:
        self.trees, self.loss = trees, loss
        self.kept: dict[tuple[int, int], tuple[Floats, NDArray[np.bool_]]] = {}  # values, opened
        self.size = 0  # in splits
        self.counts: Counter[int] = Counter()  # of trees, by output
        self.n_rounds = 0  # the largest of them
        n_nodes = max(len(tree.left) for tree in trees)
        self._closed = np.zeros(n_nodes), np.zeros(n_nodes, dtype=bool)

    def has_room(self, output: int, most_trees: int, most_rounds: int) -> bool:
        return len(self.kept) < most_trees and self.counts[output] < most_rounds

    def offers(self, output: int, price: float, *, new: bool) -> list[tuple[float, int, int]]:
        """(profit, tree, output) for each kept tree, or `new` one, whose splits would pay."""
        slopes = self.loss.slopes(output)
        stride = min(-(-len(self.trees) * len(self.loss.baseline) // MAX_OFFERS), len(self.trees))
        own = range(output % stride, len(self.trees), stride)
        trees = [tree for tree in own if new or (tree, output) in self.kept]
        offers = ((self._plan(tree, output, slopes, price)[0], tree, output) for tree in trees)
        return [offer for offer in offers if offer[0] > 0]

    def grow(self, index: int, output: int, price: float, most: int) -> None:
        """Open up to `most` splits of a tree, if they still pay now that others have opened."""
        profit, wanted, sums = self._plan(index, output, self.loss.slopes(output), price)
        if profit > 0:
            tree = self.trees[index]
            self.counts[output] += (index, output) not in self.kept
            self.n_rounds = max(self.n_rounds, self.counts[output])
            closed = np.zeros(len(tree.left)), np.zeros(len(tree.left), dtype=bool)
            _, opened = self.kept.setdefault((index, output), closed)
            self.size -= int(opened.sum())
            open_splits(tree.left, tree.right, wanted, most, opened)
            self.size += int(opened.sum())
            self._step(index, output, sums)

    def refit(self, sweeps: int) -> Iterator[None]:
        """Fit each tree's leaves in turn to what the other trees leave over."""
        for _ in range(sweeps):
            for index, output in self.kept:
                *_, sums = self._plan(index, output, self.loss.slopes(output), np.inf)
                self._step(index, output, sums)
            yield None

    def candidate(self, writer: Writer, examples: Examples) -> Candidate:
        tops = []
        for (index, output), (values, opened) in self.kept.items():
            nodes = top_of(self.trees[index].whole, opened, self.loss.unit * values)
            tops.append(Top(index, output, np.flatnonzero(opened), nodes))
        by_output: list[list[Nodes]] = [[] for _ in self.loss.baseline]
        for top in tops:
            by_output[top.output].append(top.nodes)
        model = writer.pupil(examples, self.loss.baseline, by_output)
        return Candidate(model, len(tops), self.size, tuple(tops))

    def _plan(
        self, index: int, output: int, slopes: Floats, price: float
    ) -> tuple[float, NDArray[np.bool_], Floats]:
        tree, (values, opened) = self.trees[index], self.kept.get((index, output), self._closed)
        profit, wanted, sums = plan_splits(
            tree.left, tree.right, tree.ends, slopes, values, opened, price, RIDGE
        )
        return profit if opened[0] else profit - TREE_PRICE * price, wanted, sums

    def _step(self, index: int, output: int, sums: Floats) -> None:
        tree, (values, opened) = self.trees[index], self.kept[index, output]
        refitted = refit_leaves(
            tree.left, tree.right, sums, values, opened, RIDGE, self.loss.longest_step
        )
        self.loss.add(output, tree.ends, refitted - values)
        values[:] = refitted
