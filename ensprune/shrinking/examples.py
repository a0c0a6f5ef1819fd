"""What a small model learns from: real rows, and synthetic ones that the forest answers."""

from __future__ import annotations

import warnings
from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import issparse, vstack

from ensprune._compat import take_rows
from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Members
from ensprune.pruners.distill.synthetic import synthesise
from ensprune.pruners.distill.teacher import sharpen
from ensprune.scoring.target import Target
from ensprune.shrinking.told import Told

MAX_REAL_ROWS = 100_000
MIN_SYNTHETIC_ROWS, MAX_SYNTHETIC_ROWS = 8_000, 50_000  # between them, two for each real row
N_NEIGHBOURS = 10
PARENT_SHARE = 0.2  # of a synthetic row's shares: the class of the real row that it began as

_MAX_NUMBERS = 100_000_000  # in the real rows or their targets, and again in the synthetic ones
_LIFT_ROWS = 5_000
_BLOCK = 2_000  # neighbours are sought among so many rows at a time


@dataclass(frozen=True, eq=False, repr=False)
class Examples:
    """Rows as the forest's trees read them, and what a small model should answer.

    Attributes:
        X: The real rows, then the synthetic ones: float32, dense or sparse.
        targets: (rows, classes) shares, or (rows, 1) numbers.
        weights: How much each counts; 1 on average.
        truth: That of the real rows, weighed as the forest weighed it.
        loss: What the forest minimised, by boosting's name for it.
        favoured: The classes that the forest was told to weigh above their share.
    """

    X: Any
    targets: Floats
    weights: Floats
    truth: Target
    loss: str
    favoured: Indices

    def lift(self, model: Any) -> Floats:
        """What to add to a small model's scores, so that it finds a favoured class as often.

        Few splits blur a rare class into its surroundings, where it seldom wins.
        """
        rows = slice(None, None, -(-len(self.targets) // _LIFT_ROWS))
        with warnings.catch_warnings(action="ignore"), one_thread():  # the columns have no names
            scores = np.log(model.predict_proba(self.X[rows]).clip(1e-300))
        weights, wanted = self.weights[rows], self.targets[rows].argmax(axis=1)
        lift, top = np.zeros(scores.shape[1]), scores.max(axis=1)
        for k in self.favoured:
            share = np.average(wanted == k, weights=weights)
            behind = np.quantile(top - scores[:, k], share, method="inverted_cdf", weights=weights)
            lift[k] = behind * (1 - 1e-6)  # rows that tie there may be all the rest
        return lift


def make_examples(
    members: Members, X: Any, target: Target, rng: np.random.Generator
) -> Generator[float, None, Examples]:
    """Make a forest's examples from labelled rows, yielding the share done.

    A forest that was told more than the truth teaches by its own answers alone, which hold that.
    """
    told, first = Told.of(members), members.prepare(take_rows(X, np.arange(1)))
    width = max(1 if issparse(first) else first.shape[1], 2 * target.n_classes)
    most = min(MAX_REAL_ROWS, _MAX_NUMBERS // width)
    rows = rng.permutation(len(target.y))[:most]
    X, target = take_rows(X, rows), target.take(rows)
    real = members.prepare(X)
    if not told.is_plain:
        labels = _answers(members, X)
    else:
        labels = target.y[:, None] if members.regression else np.eye(target.n_classes)[target.y]
    n_synthetic = min(np.clip(2 * len(rows), MIN_SYNTHETIC_ROWS, MAX_SYNTHETIC_ROWS), most)

    # In the order of a tree's leaves, rows that are alike fall into the same block.
    order = np.argsort(members.items[0].estimator.tree_.apply(real), kind="stable")
    blocks = np.array_split(order, -(-len(rows) // _BLOCK))
    tables, targets, parents = [real], [labels], [np.arange(len(rows))]
    for done, block in enumerate(blocks):
        yield done / len(blocks)
        made = synthesise(
            members, take_rows(X, block), n_synthetic // len(blocks), rng, N_NEIGHBOURS
        )
        answers = _answers(made.members, made.X)
        tables.append(made.members.prepare(made.X))
        parents.append(block[made.parents])
        if told.is_plain and not members.regression:
            answers = (1 - PARENT_SHARE) * sharpen(answers) + PARENT_SHARE * labels[parents[-1]]
        targets.append(answers)
    table = vstack(tables, format="csr") if issparse(real) else np.vstack(tables)
    truth = replace(target, sample_weight=told.weights(target))
    weights = truth.weights[np.concatenate(parents)]
    weights /= weights.mean()
    return Examples(table, np.vstack(targets), weights, truth, told.loss, told.favoured(target))


def _answers(members: Members, X: Any) -> Floats:
    mean = members.tally(X, members.weights, members.voting) / len(members)
    return mean.reshape(len(mean), -1)
