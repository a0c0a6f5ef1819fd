"""A vote counted row by row."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune.scoring.votes import Votes


class RowCounts(NamedTuple):
    """The rows where the members are unanimous, and where their vote overrules some of them."""

    all_right: int
    all_wrong: int
    wrong_overruled: int
    right_overruled: int


def count_rows(votes: Votes) -> RowCounts:
    """Sort the rows by what the whole pool's vote makes of them."""
    all_right, all_wrong = votes.correct.all(axis=1), ~votes.correct.any(axis=1)
    won = votes.vote() == votes.truth
    kinds = all_right, all_wrong, won & ~all_right, ~won & ~all_wrong
    return RowCounts(*(int(rows.sum()) for rows in kinds))


def rows_by_support(
    votes: Votes, members: ArrayLike | None = None, weights: ArrayLike | None = None
) -> pd.DataFrame:
    """For each number of votes that the true class got: the rows it won ("right") and lost."""
    tally = votes.tally(members, weights)
    values, place = np.unique(tally[np.arange(votes.n_rows), votes.truth], return_inverse=True)
    right = np.bincount(place, votes.vote(members, weights) == votes.truth).astype(int)
    return pd.DataFrame({"right": right, "wrong": np.bincount(place) - right}, index=values)


def answers_table(votes: Votes) -> pd.DataFrame:
    """A line for each row and member: the true class, the member's answer and the pool's."""
    rows, members = np.indices(votes.codes.shape).reshape(2, -1)
    table = {
        "row": rows,
        "member": np.array(votes.member_names)[members],
        "truth": votes.labels(votes.truth)[rows],
        "prediction": votes.labels(votes.codes).ravel(),
        "vote": votes.predict()[rows],
    }
    return pd.DataFrame(table)
