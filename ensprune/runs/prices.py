"""The best score at each price, beside the best single member at that price."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from ensprune._types import Floats
from ensprune.pruners.base import Pruner
from ensprune.pruners.budget import Budget
from ensprune.runs.folds import Part, held_out
from ensprune.runs.report import Section
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective, Table

N_PRICES = 6


class Offer(NamedTuple):
    """What one price buys. The names are those chosen on all the selection rows."""

    price: float
    member_names: tuple[str, ...]
    selection_score: float
    test_score: float
    best_member: str
    best_member_test_score: float


@dataclass(frozen=True)
class Prices:
    """The offers, from the cheapest member's price to that of a choice with no limit."""

    offers: list[Offer]
    metric: Metric

    def section(self) -> Section:
        show = self.metric.format
        table = [("Best single member", "Cost up to", "Alone", "Kept", "Together", "On selection")]
        table += [
            (
                offer.best_member,
                f"{offer.price:,.6g}",
                show(offer.best_member_test_score),
                f"{len(offer.member_names):,}",
                show(offer.test_score),
                show(offer.selection_score),
            )
            for offer in self.offers
        ]
        words = (
            f"At each cost, this is the {self.metric.title} on held-out rows of the best member "
            "that it pays for, alone, and of the members that `max_cost` would keep, together."
        )
        return Section("What each price buys", [words, table])


def price_steps(
    trial: Trial, parts: Sequence[Part], pruner: Pruner
) -> Generator[None, None, Prices]:
    """Prune within each price, on each part's selection rows. `pruner` must take a `max_cost`."""
    chooser, judge = (Objective.of(table, trial.metric) for table in (trial.selection, trial.test))
    costs, offers = trial.selection.costs, []
    unlimited = yield from clone(pruner).set_params(max_cost=None)._pruning(trial.selection)
    asked = [costs[chooser.ranking[0]], pruner.get_params()["max_cost"]]

    def alone(table: Table, price: float) -> np.ndarray:
        ranking = Objective.of(table, trial.metric).ranking
        return Budget(table, price).affordable([], ranking)[:1]

    for price in _ladder(costs, costs[unlimited.members].sum(), asked):
        within, together, single = clone(pruner).set_params(max_cost=price), [], []
        for part in parts:
            selection, test = part.selection, part.test
            result = yield from within._pruning(selection)
            together.append(test.blend(result.members, result.weights))
            single.append(test.blend(alone(selection, price)))
        if len(parts) > 1:
            result = yield from within._pruning(trial.selection)
        scores = [judge.metric.score(judge.target, held_out(parts, b)) for b in (together, single)]
        best = trial.selection.member_names[alone(trial.selection, price)[0]]
        on_selection = chooser.score(result.members, result.weights)
        offers.append(Offer(price, result.member_names, on_selection, scores[0], best, scores[1]))
    return Prices(offers, judge.metric)


def _ladder(costs: Floats, top: float, asked: Sequence[float | None]) -> list[float]:
    """Round prices in equal ratios, and in place of their nearest, those that are `asked` for."""
    exact = [costs.min(), top, *(price for price in asked if price is not None)]
    low = costs[costs > 0].min(initial=top)
    between = np.geomspace(low, top, N_PRICES)[1:-1] if top > low else []
    rounded = [float(f"{price:.2g}") for price in between]
    apart = [p for p in rounded if not np.isclose(p, exact, rtol=0.25, atol=0).any() and p > low]
    return sorted({float(price) for price in (*exact, *apart)})
