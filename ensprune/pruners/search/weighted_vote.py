"""A vote whose weights are learned: a conditional logit, with no weight below zero."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from ensprune._checks import check_number
from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.pruners.base import MetricPruner, by_accuracy, check_size, parameters
from ensprune.pruners.budget import Budget
from ensprune.pruners.ordering.reduce_error import ReduceError
from ensprune.pruners.result import PruneResult, Step
from ensprune.pruners.search.caruana import Caruana
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.votes import Votes

_LEAST_GAIN = 1.0  # of log-likelihood, which is Akaike's price for one more weight
_CRUMBS = 0.02  # of all the weight
_DECIMALS = 4  # of a weight, so that it can be typed, and is the same on every processor


@parameters
class WeightedVote(MetricPruner):
    """Learn a weight of 0 or more for each member, and keep those above 0.

    An option's score on a row is the weight of the members that chose it, and its probability is
    the softmax of the scores. The weights make the true options as likely as they can. A member
    that only repeats better ones earns none.

    That likelihood stands for accuracy. Under another `metric`, the weights are also learned with
    every class counting alike, a greedy search on the metric itself is run, and the best of the
    three is kept.

    Attributes:
        size: Keep exactly so many. Any that earn no weight get the least, which settles ties.
        max_size: The most members to keep.
        max_cost: The most that the kept members may cost together; `details["cost"]` is their cost.
        penalty: The price of the squared weights, against the log-likelihood of all the rows.
    """

    title = "Weighted vote"
    authors = "McFadden 1974"
    citation = (
        "McFadden (1974). Conditional logit analysis of qualitative choice behavior. Frontiers in "
        "Econometrics, 105-142."
    )
    fidelity = "secondary source"
    departures = (
        "The model is the source's. Its use for pruning, the floor of 0 and the penalty are ours.",
        "The lightest members, which together hold 2% of the weight or less, are dropped.",
        "Under a limit, members join one by one, by their gain or by their gain for the price, "
        "whichever ends better.",
        "The best member is kept alone unless the vote beats it by more than one standard error.",
    )
    _needs_votes = True

    size: int | None = None
    max_size: int | None = None
    max_cost: float | None = None
    penalty: float = 1.0

    def steps(self, votes: Table) -> Iterator[Step]:
        check_number("penalty", self.penalty, 0, whole=False)
        if self.max_size is not None:
            check_number("max_size", self.max_size, 1)
        if self.size is not None:
            check_size(self.size, min(votes.n_members, self.max_size or votes.n_members))
        counted, objective = self._counted_votes(votes), self._objective(votes)
        searches = [self._learn(counted, objective)]
        if objective.metric != METRICS["accuracy"]:
            searches += [self._learn(_balanced(counted), objective), self._climb(objective)]
        finished: list[PruneResult] = []
        index, spent = count(), 0
        sign = 1 if objective.metric.greater_is_better else -1
        for search in searches:
            for found in search:
                best = max([*finished, found], key=lambda result: sign * result.selection_score)
                yield Step(next(index), replace(best, n_evaluations=spent + found.n_evaluations))
            spent, finished = spent + found.n_evaluations, [best]

    def _climb(self, objective: Objective) -> Iterator[PruneResult]:
        """Its whole weights often tie, and a rare class gains by that if the ties go to it."""
        search = ReduceError(size=self.size) if self.size else Caruana(max_size=self.max_size)
        search.set_params(metric=objective.metric, max_cost=self.max_cost)
        return (step.best for step in search.steps(objective.outputs))

    def _learn(self, votes: Votes, objective: Objective) -> Iterator[PruneResult]:
        """The best so far on these rows, after each fit."""
        budget, ranking = Budget(votes, self.max_cost, self.size or 1), by_accuracy(votes)

        def result(members: Indices, weights: Floats) -> PruneResult:
            while len(members) < (self.size or 0):
                spare = self._options(budget, members, ranking)[0]
                members, weights = np.append(members, spare), np.append(weights, 10.0**-_DECIMALS)
            kept = PruneResult.of(objective, members, weights)
            return replace(kept, details=budget.details(members))

        pool = self._options(budget, ranking[:0], ranking)
        best = alone = result(pool[:1], np.ones(1))
        yield alone
        logit, least_loss = Logit(votes, self.penalty), np.inf
        for fit in self._fits(logit, _without_twins(votes, pool), budget):
            if len(fit.members) and fit.loss < least_loss:
                least_loss, found = fit.loss, result(fit.members, fit.weights)
                best = found if _beats(votes, found, alone) else alone
            yield replace(best, n_evaluations=logit.n_evaluations)

    def _fits(self, logit: Logit, pool: Indices, budget: Budget) -> Iterator[Fit]:
        """Fits within the limits: that of the whole pool if it is, or else those on the way up."""
        if self.size is None:
            free = _without_crumbs(logit.fit(pool, np.zeros(len(pool))))
            if len(free.members) <= (self.max_size or len(pool)) and budget.left(free.members) >= 0:
                yield free
                return
        yield from self._grow(logit, pool, budget, np.ones(len(budget.costs)))
        if np.ptp(budget.costs):
            prices = budget.costs / budget.costs[budget.costs > 0].min()
            yield from self._grow(logit, pool, budget, np.maximum(prices, 0.001))

    def _grow(self, logit: Logit, pool: Indices, budget: Budget, prices: Floats) -> Iterator[Fit]:
        """Add the member with the most gain for its price, and refit, while there is room."""
        everyone = np.arange(len(prices))
        fit, untried = Fit(pool[:0], np.zeros(0), np.inf), np.isin(everyone, pool)
        while len(fit.members) < (self.size or self.max_size or len(pool)):
            gains, options = logit.gains(fit), self._options(budget, fit.members, everyone)
            options = options[untried[options] & (gains[options] >= _LEAST_GAIN)]
            if not len(options):
                return
            member = options[np.round(gains / prices, 9)[options].argmax()]
            fit = logit.fit(np.append(fit.members, member), np.append(fit.weights, 0))
            untried[member] = False
            yield fit

    def _options(self, budget: Budget, members: Indices, among: Indices) -> Indices:
        """Those of `among` that can join, and leave enough of the budget for the rest of `size`."""
        then = max((self.size or 0) - len(members) - 1, 0)
        return budget.affordable(members.tolist(), among[~np.isin(among, members)], then)


class Fit(NamedTuple):
    members: Indices
    weights: Floats
    loss: float


class Logit:
    """The penalised negative log-likelihood of the truth, as a function of the weights."""

    def __init__(self, votes: Votes, penalty: float) -> None:
        cast = np.less(votes.codes.T, votes.n_classes)
        cells = votes.codes.T.astype(np.intp) * votes.n_rows + np.arange(votes.n_rows)
        starts = np.append(0, cast.sum(axis=1).cumsum())
        # A line for each member, with a 1 in the cell of each option and row that it voted for.
        self._ballots = csr_array(
            (np.ones(starts[-1]), cells[cast], starts),
            shape=(votes.n_members, votes.n_classes * votes.n_rows),
        )
        self._hits, self._n_rows, self._penalty = votes.member_hits, votes.n_rows, penalty
        self.n_evaluations = 0

    def fit(self, members: Indices, start: Floats) -> Fit:
        """The best weights for these members, and without those that get none."""
        ballots, hits = self._ballots[members], self._hits[members]

        def loss(weights: Floats) -> tuple[float, Floats]:
            self.n_evaluations += 1
            chances, log_totals = self._softmax(weights @ ballots)
            value = log_totals - weights @ hits + self._penalty * weights @ weights
            slope = ballots @ chances.ravel() - hits + 2 * self._penalty * weights
            return float(value) / self._n_rows, slope / self._n_rows

        with one_thread():
            found = minimize(
                loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)
            )
        weights = found.x.round(_DECIMALS)
        return Fit(members[weights > 0], weights[weights > 0], found.fun * self._n_rows)

    def gains(self, fit: Fit) -> Floats:
        """What each member would add to the log-likelihood, by one step of Newton's method.

        The step also rescales the present weights, which a newcomer mostly takes its own from.
        """
        scores = (fit.weights @ self._ballots[fit.members]).reshape(-1, self._n_rows)
        chances = self._softmax(scores)[0]
        spread = chances * (scores - (chances * scores).sum(axis=0))
        rise = np.maximum(self._hits - self._ballots @ chances.ravel(), 0)
        bend = self._ballots @ (chances * (1 - chances)).ravel() + 2 * self._penalty
        if (along := (spread * scores).sum()) > 0:
            bend -= (self._ballots @ spread.ravel()) ** 2 / along
        return rise**2 / (2 * np.maximum(bend, 1e-9))

    def _softmax(self, scores: Floats) -> tuple[Floats, float]:
        """The options' probabilities, (options, rows), and the sum of the rows' log totals."""
        scores = scores.reshape(-1, self._n_rows)
        highest = scores.max(axis=0)
        chances = np.exp(scores - highest)
        totals = chances.sum(axis=0)
        return chances / totals, float((highest + np.log(totals)).sum())


def _balanced(votes: Votes) -> Votes:
    """The rows, repeated so that every class has as many."""
    return votes._with(sample_weight=1 / votes.target.class_weights[votes.truth])._plain()


def _without_twins(votes: Votes, pool: Indices) -> Indices:
    """Members that always agree would split one weight, so only the cheapest of them stays."""
    if votes._costs is not None:
        pool = pool[np.argsort(votes._costs[pool], kind="stable")]
    first = {votes.codes[:, member].tobytes(): member for member in pool[::-1]}
    return pool[np.isin(pool, list(first.values()))]


def _without_crumbs(fit: Fit) -> Fit:
    """Each member costs a call, and the lightest hardly ever turn a vote."""
    lightest = np.argsort(fit.weights, kind="stable")
    kept = np.sort(lightest[fit.weights[lightest].cumsum() > _CRUMBS * fit.weights.sum()])
    return Fit(fit.members[kept], fit.weights[kept], fit.loss)


def _beats(votes: Votes, result: PruneResult, rival: PruneResult) -> bool:
    """Whether it gets more rows right, by more than one standard error."""
    ours, theirs = (votes.vote(r.members, r.weights) == votes.truth for r in (result, rival))
    gained, lost = np.count_nonzero(ours & ~theirs), np.count_nonzero(theirs & ~ours)
    return bool(gained - lost > (gained + lost) ** 0.5)
