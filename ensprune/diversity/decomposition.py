"""Good and bad diversity (Brown and Kuncheva 2010), for any number of classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ensprune.scoring.votes import Votes, check_votes


@dataclass(frozen=True)
class GoodBad:
    """The terms of `error == mean_error - good + bad`, each a mean over all rows.

    Attributes:
        error: The vote's error rate.
        mean_error: The members' own error rates, averaged.
        good: The share of members that are wrong, counted where the vote is right.
        bad: The share of members that are right, counted where the vote is wrong.
    """

    error: float
    mean_error: float
    good: float
    bad: float


def good_bad(
    votes: Votes, members: ArrayLike | None = None, weights: ArrayLike | None = None
) -> GoodBad:
    """Split a subset's error into its members' mean error and two kinds of diversity.

    The ADP paper counts every dissenter as bad diversity, which adds up only for two classes;
    here it is those who voted for the true class. With weights, a share is of the total weight.
    The identity then holds for negative weights too, though a term may fall outside 0 to 1.

    Args:
        votes: The pool's votes.
        members: The subset, as indices or a mask; None is the whole pool.
        weights: The vote weight of each of `members`; None is equal weights.

    Returns:
        The vote's error and its three terms.
    """
    check_votes(votes)
    chosen, weighed = votes._weigh(members, weights)
    total = weighed.sum()
    if total <= 0:
        raise ValueError(
            "Good and bad diversity do not apply: they are shares of the total vote weight, "
            f"and these weights add up to {total:g}."
        )
    share_right = votes.tally(chosen, weighed)[np.arange(votes.n_rows), votes.truth] / total
    vote_is_right, mean = votes.vote(members, weights) == votes.truth, votes.target.mean
    return GoodBad(
        error=float(mean(~vote_is_right)),
        mean_error=float(mean(1 - share_right)),
        good=float(mean(vote_is_right * (1 - share_right))),
        bad=float(mean(~vote_is_right * share_right)),
    )
