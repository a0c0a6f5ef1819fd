"""SCG-P: pruning as a simple coalitional game."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune.kernels.methods import coalitions
from ensprune.pruners.base import Pruner, by_accuracy
from ensprune.pruners.criteria import check_paired_members, sum_by_label
from ensprune.pruners.ordering.base import rank
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.votes import Votes

LOWER_PERCENTS = (1, 2, 5, 10, 20, 30)
UPPER_PERCENTS = (40, 60, 80, 100)

_DIGITS_A_STEP = 10**8


class SCGP(Pruner):
    """Rank the members by Banzhaf power in a voting game, and keep the first winning coalition.

    A member's weight in the game is its rank by disagreement with the others. A coalition wins if
    its weight lies between two quotas. Of 24 pairs of quotas, the most accurate is kept.
    """

    title = "SCG-P"
    authors = "Ykhlef and Bouchaffra 2017"
    citation = (
        "Ykhlef and Bouchaffra (2017). An efficient ensemble pruning approach based on simple "
        "coalitional games. Information Fusion 34, 28-42."
    )
    fidelity = "reconstructed"
    departures = (
        "The abstract gives the game, the Banzhaf ranking and the minimal winning coalition. The "
        "rank weights and the two quotas were not checked against the source.",
        "The quotas tried are ours: 1, 2, 5, 10, 20 or 30% of the total weight, up to 40, 60, 80 "
        "or 100%. If no coalition wins, the most accurate member is kept.",
    )

    def steps(self, votes: Votes) -> Iterator[Step]:
        check_paired_members(self.title, votes)
        tally = votes.tally()
        unlike = np.column_stack([votes.n_members - tally, tally.sum(axis=1)])
        disagreement = sum_by_label(votes, unlike)
        weights = np.searchsorted(np.sort(disagreement), disagreement, side="right")
        total = int(weights.sum())
        lowers = [-(-total * percent // 100) for percent in LOWER_PERCENTS]
        uppers = [total * percent // 100 for percent in UPPER_PERCENTS]

        best, index = PruneResult.of(votes, by_accuracy(votes)[:1]), 0
        game = Game(weights, [lower - 1 for lower in lowers] + uppers)
        for _ in game.count():
            yield Step(index, best)
            index += 1

        winners: dict[tuple[int, ...], tuple[int, int]] = {}
        for lower, upper in product(lowers, uppers):
            order = rank(votes, game.swings[lower - 1] - game.swings[upper])
            reached = np.cumsum(weights[order])
            last = np.searchsorted(reached, lower)
            if reached[last] <= upper:
                winners.setdefault(tuple(sorted(order[: last + 1].tolist())), (lower, upper))
        if winners:
            kept = min(winners, key=lambda subset: (-votes.accuracy(subset), len(subset), subset))
            best = PruneResult.of(votes, kept, n_evaluations=len(winners), quotas=winners[kept])
        yield Step(index, best)


class Game:
    """A weighted voting game.

    Attributes:
        swings: For each limit, once `count` has ended: how many coalitions each player takes from
            at most that weight to more. A Banzhaf score is the swings in less the swings out.
    """

    def __init__(self, weights: NDArray[np.intp], limits: list[int]) -> None:
        self.swings: dict[int, NDArray[Any]] = {}
        self._weights, self._limits, self._total = weights, set(limits), int(weights.sum())

    def count(self) -> Iterator[None]:
        """Fill `swings`, pausing after each bounded piece of work."""
        players, total = np.sort(self._weights), self._total
        counts = coalitions.empty_game(len(players), max(min(q, total - q) for q in self._limits))
        chunk = max(1, _DIGITS_A_STEP // counts.size)
        for start in range(0, len(players), chunk):
            coalitions.add_players(counts, players, start, min(start + chunk, len(players)))
            yield
        coalitions.accumulate(counts)
        distinct, place = np.unique(self._weights, return_inverse=True)
        for limit in self._limits:
            # A coalition swings at a high limit if its complement swings at the mirrored one.
            tops = np.full(len(distinct), min(limit, total - limit - 1))
            within = coalitions.count_without(counts, distinct, tops)
            still_within = coalitions.count_without(counts, distinct, tops - distinct)
            self.swings[limit] = coalitions.as_integers(within - still_within)[place]
