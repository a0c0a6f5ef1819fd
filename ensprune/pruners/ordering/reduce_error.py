"""Reduce-error pruning: greedy on the score of the subset."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ensprune._checks import check_choice
from ensprune.pruners.base import GreedyPruner, parameters, size_or_share
from ensprune.pruners.budget import Budget
from ensprune.pruners.ordering.base import DEFAULT_FIFTH, OrderingPruner, Prefix
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.running import RunningBlend, RunningVote, start_from
from ensprune.scoring.votes import Votes

MAX_SWAPS = 100


@parameters
class ReduceError(GreedyPruner, OrderingPruner):
    """Keep adding the member that gives the best score.

    With `max_cost` and no `size`, it adds members while it can pay, and keeps the best prefix.

    Attributes:
        backfit: After each addition, swap chosen members for unused ones while that helps.
    """

    title = "Reduce-error"
    authors = "Margineantu and Dietterich 1997"
    citation = (
        "Margineantu and Dietterich (1997). Pruning adaptive boosting. ICML, 211-218. As an "
        "ordering: Martínez-Muñoz, Hernández-Lobato and Suárez (2009). An analysis of ensemble "
        "pruning techniques based on ordered aggregation. IEEE TPAMI 31(2), 245-259."
    )
    fidelity = "secondary source"
    departures = (
        DEFAULT_FIFTH,
        "Backfitting is off by default. Its rule, the best improving swap up to 100 times after "
        "each addition, was not checked against the 1997 paper.",
    )

    backfit: bool = False

    def order(self, votes: Votes, prefix: Prefix) -> Iterator[int]:
        vote, everyone = RunningVote(votes), np.arange(votes.n_members)
        while True:
            member = prefix.highest(vote.if_changed(everyone, 1))
            vote.add(member)
            yield member

    def steps(self, votes: Table) -> Iterator[Step]:
        check_choice("backfit", self.backfit, (False, True))
        objective, size = self._objective(votes), size_or_share(self.size, self.share, votes)
        budget = Budget(votes, self.max_cost, self.size or 1)
        if objective.counts_rows and not (self.backfit or budget.is_set):
            yield from super().steps(votes.votes)
            return
        any_size = budget.is_set and self.size is None
        best, record = None, -np.inf
        growth = _grow(objective, budget, None if any_size else size, self.backfit)
        for index, (running, n_evaluations) in enumerate(growth):
            if best is None or not any_size or running.merit > record:
                best, record = PruneResult.of(objective, running.members), running.merit
                order = {} if self.backfit else {"order": np.array(running.members)}
                best.details.update(order | budget.details(running.members))
            yield Step(index, replace(best, n_evaluations=n_evaluations))


def _grow(
    objective: Objective, budget: Budget, size: int | None, backfit: bool
) -> Iterator[tuple[RunningBlend, int]]:
    """The subset, and the evaluations so far, up to `size` or else to the end of the budget."""
    running, n_evaluations, pool = start_from(objective), 0, objective.ranking
    for count in range(1, (size or len(pool)) + 1):
        to_come = size - count if size else 0
        options = budget.affordable(running.members, pool[~np.isin(pool, running.members)], to_come)
        if not len(options):
            return
        running.add_best(options)
        n_evaluations += len(options)
        if not backfit:
            yield running, n_evaluations
        for _ in range(MAX_SWAPS if backfit else 0):
            swap = _best_swap(running, budget, np.arange(len(pool)), to_come)
            n_evaluations += count * (len(pool) - count)
            if swap:
                running.remove(swap[0])
                running.add(swap[1])
            yield running, n_evaluations
            if not swap:
                break


def _best_swap(
    running: RunningBlend, budget: Budget, pool: NDArray[np.intp], to_come: int
) -> tuple[int, int] | None:
    """Who should leave and who join, if that gains. Ties: the subset whose members come first."""
    merit_now, gains = running.merit, []
    for leaver in sorted(running.members):
        running.remove(leaver)
        options = budget.affordable(running.members, np.delete(pool, running.members), to_come)
        merits = np.where(options == leaver, -np.inf, running.if_changed(options, 1))
        if merits.max() > merit_now:
            joiner = int(options[merits.argmax()])
            gains.append((-merits.max(), sorted([*running.members, joiner]), (leaver, joiner)))
        running.add(leaver)
    return min(gains)[-1] if gains else None
