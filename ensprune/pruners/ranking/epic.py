"""EPIC: ensemble pruning via individual contribution ordering."""

from collections.abc import Iterable

import numpy as np

from ensprune.pruners.criteria import sum_by_label, two_largest, votes_for_truth
from ensprune.pruners.ordering.base import DEFAULT_FIFTH, OrderingPruner, Prefix, rank
from ensprune.scoring.votes import Votes


class EPIC(OrderingPruner):
    """Reward being right against the majority most, and punish being wrong with it most."""

    title = "EPIC"
    authors = "Lu, Wu, Zhu and Bongard 2010"
    citation = (
        "Lu, Wu, Zhu and Bongard (2010). Ensemble pruning via individual contribution ordering. "
        "KDD, 871-880."
    )
    fidelity = "secondary source"
    departures = (DEFAULT_FIFTH,)

    def order(self, votes: Votes, prefix: Prefix) -> Iterable[int]:
        tally = np.pad(votes.tally(), ((0, 0), (0, 1)))  # no answer is wrong, and has no votes
        support, (first, second) = votes_for_truth(votes, tally), two_largest(tally)
        contribution = (support - first)[:, np.newaxis] - tally  # of each wrong label
        if_right = np.where(support < first, 2 * first - support, second)
        contribution[np.arange(votes.n_rows), votes.truth] = if_right
        return rank(votes, sum_by_label(votes, contribution))
