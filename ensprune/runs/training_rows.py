"""Noticing that a fitted model is being pruned on the rows that trained it."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune.ensembles.groves import Grove, groves
from ensprune.ensembles.members import TREES
from ensprune.runs.tree_traces import fills_leaves_too_evenly, holds_training_rows
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes

_FEWEST_TREES, _MOST_TREES = 10, 100  # that are read in each grove
_WALKS = 300_000  # of a row down a tree; with many rows, few trees are enough
_ENOUGH_DISPUTED = 40
_SURE = 4  # standard errors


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
        if holds_training_rows(grove):
            yield "they bear out what its trees record of their own rows, as new rows would not"
        if fills_leaves_too_evenly(grove):
            yield "they fill its trees' leaves more evenly than new rows would"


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


def _exact_answers(truth: NDArray[np.float64], errors: NDArray[np.float64]) -> str | None:
    """Numbers, in any order: a member can hit one that no other row has only from memory."""
    is_lone = ~pd.Series(truth).duplicated(keep=False).to_numpy()
    exact = errors[is_lone] <= 1e-9 * truth.std()
    # Members that all hit may have found an exact law, so some must miss.
    if is_lone.sum() >= _ENOUGH_DISPUTED and 0.25 < exact.mean() < 1:
        return f"members give the exact number {exact.mean():.0%} of the time"
    return None


def _never_outvoted(votes: Votes) -> str | None:
    """Many rows are disputed, and yet one member, or the vote, gets them all."""
    assert votes.source is not None
    if all(isinstance(member.estimator, TREES) for member in votes.source.members.items):
        return None  # data without noise look like this too, and trees leave surer traces
    if np.count_nonzero(votes.correct.mean(axis=1) < 0.8) < _ENOUGH_DISPUTED:
        return None
    if votes.member_hits.max() == votes.n_rows:
        return f"a member gets all {votes.n_rows:,} right"
    if votes.accuracy() == 1:
        return f"its members often err, yet their vote gets all {votes.n_rows:,} right"
    return None
