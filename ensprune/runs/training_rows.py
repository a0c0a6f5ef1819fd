"""Noticing that a fitted model is being pruned on the rows that trained it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import binom

from ensprune.ensembles.groves import Grove, groves
from ensprune.runs.witnesses import holds_training_rows
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes

_MOST_ROWS = 2000
_FEWEST_TREES, _MOST_TREES = 10, 100  # that are read in each grove
_WALKS = 300_000  # of a row down a tree; with many rows, few trees are enough
_ENOUGH_DISPUTED = 40
_OVERFLOWS_A_TREE, _OVERFLOWS_IN_ALL = 1, 20  # expected by chance, before none is a sign
_SURE, _LIKELY = 4, 2.5  # standard errors
_MOST_BY_CHANCE = 2 / 3  # near the most that such leaves score on unseen rows of real data


def sign_of_training(outputs: Table) -> str | None:
    """How the members behave as they do on their own training rows, if they do."""
    return next(filter(None, _signs(outputs)), None) if outputs.source else None


def _signs(outputs: Table) -> Iterator[str | None]:
    if isinstance(outputs, Predictions) and outputs.classes is None:
        values = np.column_stack([outputs.bare().blend([i]) for i in range(outputs.n_members)])
        errors = np.abs(values - outputs.truth[:, np.newaxis])
        yield _in_bag_advantage(outputs, errors < errors.mean(axis=1, keepdims=True))
        yield _exact_answers(outputs.truth, errors)
    else:
        votes = outputs.votes
        yield _in_bag_advantage(votes, votes.correct)
        yield _never_outvoted(votes)
    for grove in _groves(outputs):
        yield _remembered_leaves(grove)
        yield _leaves_never_overflow(grove)
        if holds_training_rows(grove):
            yield "they bear out what its trees record of their own rows, as new rows would not"


def _groves(outputs: Table) -> Iterator[Grove]:
    assert outputs.source is not None
    y = outputs.truth if outputs.classes is None else outputs.classes[outputs.truth]
    most = int(np.clip(_WALKS // outputs.n_rows, _FEWEST_TREES, _MOST_TREES))
    return groves(outputs.source.members, outputs.source.X, y, most)


def _in_bag_advantage(votes: Table, correct: NDArray[np.bool_]) -> str | None:
    """The training table itself, in its order."""
    assert votes.source is not None
    in_bag = votes.source.members.in_bag(votes.n_rows)
    if in_bag is None:
        return None
    # Compared within each row, because members share their hard rows.
    drawn = in_bag.sum(axis=1)
    accuracy, share = correct.mean(axis=1), drawn / votes.n_members
    excess = ((correct & in_bag).sum(axis=1) - drawn * accuracy).sum()
    variance = (votes.n_members * accuracy * (1 - accuracy) * share * (1 - share)).sum()
    if excess > _SURE * np.sqrt(variance) > 0:
        return "members do better on the rows that their bootstrap samples drew"
    return None


def _remembered_leaves(grove: Grove) -> str | None:
    """Some of the training rows, in any order, even among others.

    A leaf grown for a single row is little better than a guess on any other, and right on that one.
    """
    if any(tree.codes is None for tree in grove):
        return None
    step = -(-len(grove[0].leaves) // _MOST_ROWS)
    alone = np.array([tree.nodes.n_node_samples[tree.leaves] == 1 for tree in grove]).T[::step]
    correct = np.array(
        [tree.nodes.value[:, 0].argmax(axis=1)[tree.leaves] == tree.codes for tree in grove]
    ).T[::step]
    visits, hits = alone.sum(axis=1), (alone & correct).sum(axis=1)
    rate = hits.sum() / max(visits.sum(), 1)
    excess = hits - visits / 2  # by row, because a row's visits are not independent
    # On an easy problem any leaf is right, so the sign must also show on the disputed rows.
    if (
        rate > _MOST_BY_CHANCE
        and _exceeds_zero(excess, _SURE)
        and _exceeds_zero(excess[_disputed(correct)], _LIKELY)
    ):
        return f"leaves that were grown for a single row are right {rate:.0%} of the time"
    return None


def _exact_answers(truth: NDArray[np.float64], errors: NDArray[np.float64]) -> str | None:
    """Numbers, in any order: a member can hit one that no other row has only from memory."""
    is_lone = ~pd.Series(truth).duplicated(keep=False).to_numpy()
    exact = errors[is_lone] <= 1e-9 * truth.std()
    # Members that all hit may have found an exact law, so some must miss.
    if is_lone.sum() >= _ENOUGH_DISPUTED and 0.25 < exact.mean() < 1:
        return f"members give the exact number {exact.mean():.0%} of the time"
    return None


def _leaves_never_overflow(grove: Grove) -> str | None:
    """Trees that all learnt from every row: no leaf gets more of those rows than it was grown on.

    Other rows fall into the leaves by chance, and overfill several in every tree.
    """
    if grove[0].y is None:
        return None  # boosting repeats its leaves, so one piece of luck would count many times
    expected = []
    for tree in grove:
        grown_on = tree.nodes.n_node_samples
        if (np.bincount(tree.leaves, minlength=len(grown_on)) > grown_on).any():
            return None
        in_leaves = grown_on[tree.nodes.children_left < 0]
        expected.append(binom.sf(in_leaves, len(tree.leaves), in_leaves / grown_on[0]).sum())
    if np.mean(expected) < _OVERFLOWS_A_TREE or sum(expected) < _OVERFLOWS_IN_ALL:
        return None
    return "no leaf gets more of them than it was grown on"


def _never_outvoted(votes: Votes) -> str | None:
    """Any model: many rows are disputed, and yet one member, or the vote, gets them all."""
    if np.count_nonzero(_disputed(votes.correct)) < _ENOUGH_DISPUTED:
        return None
    if votes.member_hits.max() == votes.n_rows:
        return f"a member gets all {votes.n_rows:,} right"
    if votes.accuracy() == 1:
        return f"its members often err, yet their vote gets all {votes.n_rows:,} right"
    return None


def _disputed(correct: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return correct.mean(axis=1) < 0.8


def _exceeds_zero(terms: NDArray[np.float64], standard_errors: float) -> bool:
    return bool(terms.sum() > standard_errors * np.sqrt((terms**2).sum()))
