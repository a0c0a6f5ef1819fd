"""Caruana's ensemble selection, with replacement."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ensprune._checks import check_number
from ensprune.pruners.base import GreedyPruner, parameters
from ensprune.pruners.budget import Budget
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.running import start_from

MAX_ROUNDS = 100_000
MAX_BAGS = 1000


@parameters
class Caruana(GreedyPruner):
    """Keep adding the member, chosen already or not, that gives the best score.

    A member's weight is the number of times that it was picked. With bags, it is its mean share
    of a bag's picks.

    Attributes:
        rounds: How many picks to make.
        n_init: Start with this many of the best members, before the first round.
        max_size: The most distinct members. Once there are so many, only they are picked again.
        n_bags: Above 1, select this often, each time from a random half of the pool, and average.
    """

    title = "Caruana selection"
    authors = "Caruana et al. 2004"
    citation = (
        "Rich Caruana, Alexandru Niculescu-Mizil, Geoff Crew and Alex Ksikes (2004). Ensemble "
        "selection from libraries of models. ICML. doi:10.1145/1015330.1015432"
    )
    fidelity = "secondary source"
    departures = (
        "The source averages predicted scores. On `Votes` we count votes.",
        "The result is the shortest best run of picks, not all of them, and ties are settled by "
        "rule, not by lot.",
        "`max_size` and `max_cost` are ours. Each bag keeps to them, and so does the average, by "
        "dropping its lightest members.",
        "With labels, a member picked twice outvotes any newcomer, so the search often never "
        "leaves the most accurate member. An `n_init` of 3 or more avoids that start.",
    )

    rounds: int = 50
    n_init: int = 0
    max_size: int | None = None
    n_bags: int = 1

    def steps(self, votes: Table) -> Iterator[Step]:
        check_number("rounds", self.rounds, 1, MAX_ROUNDS)
        check_number("n_bags", self.n_bags, 1, MAX_BAGS)
        if self.max_size is not None:
            check_number("max_size", self.max_size, 1)
        check_number("n_init", self.n_init, 0, min(votes.n_members, self.max_size or math.inf))
        objective, budget = self._objective(votes), Budget(votes, self.max_cost)
        pool = budget.affordable([], objective.ranking)
        search = self._select if self.n_bags == 1 else self._select_in_bags
        for index, best in enumerate(search(objective, budget, pool)):
            yield Step(index, best)

    def _select(
        self, objective: Objective, budget: Budget, pool: NDArray[np.intp]
    ) -> Iterator[PruneResult]:
        """One selection from `pool`, which is in the order that settles ties."""
        running = start_from(objective, budget.front(pool, self.n_init))
        record, n_best = running.merit, len(running.members)
        best, n_reported, n_evaluations = None, 0, 0
        # Scoring a result can cost more than a round, so quick rounds share a step.
        per_step = 1 if objective.counts_rows else max(1, objective.subsets_per_step // len(pool))
        for done in range(1, self.rounds + 1):
            options = budget.affordable(running.members, pool)
            if self.max_size and len(set(running.members)) == self.max_size:
                options = pool[np.isin(pool, running.members)]
            merit = running.add_best(options)
            n_evaluations += len(options)
            if merit > record or not n_best:
                record, n_best = merit, len(running.members)
            if done % per_step and done < self.rounds:
                continue
            if best is None or n_best > n_reported:
                picks, n_reported = np.array(running.members[:n_best]), n_best
                best = PruneResult.of(objective, *np.unique(picks, return_counts=True))
                best.details.update(order=picks, **budget.details(picks))
            yield replace(best, n_evaluations=n_evaluations)

    def _select_in_bags(
        self, objective: Objective, budget: Budget, pool: NDArray[np.intp]
    ) -> Iterator[PruneResult]:
        rng, shares, spent = self.rng(), np.zeros(objective.n_members), 0
        best = None
        for n_done in range(1, self.n_bags + 1):
            bag = pool[np.sort(rng.permutation(len(pool))[: math.ceil(len(pool) / 2)])]
            for found in self._select(objective, budget, bag):
                yield replace(best or found, n_evaluations=spent + found.n_evaluations)
            shares[found.members] += found.weights / found.weights.sum()
            spent += found.n_evaluations
            heaviest = pool[np.argsort(-shares[pool], kind="stable")][: np.count_nonzero(shares)]
            kept = budget.front(heaviest, self.max_size or len(pool))
            best = PruneResult.of(objective, kept, shares[kept] / n_done, n_evaluations=spent)
            best.details.update(budget.details(kept))
            yield best
