"""The best score at each price, beside the best single member at that price."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from ensprune._types import Floats
from ensprune.pruners.base import Pruner
from ensprune.pruners.budget import Budget
from ensprune.runs.folds import Part, held_out
from ensprune.runs.report import Section, TextTable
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
        titles = "Best single member", "Cost up to", "Alone", "Kept", "Together", "On selection"
        offers: TextTable = [
            (
                offer.best_member,
                f"{offer.price:,.10g}",
                show(offer.best_member_test_score),
                f"{len(offer.member_names):,}",
                show(offer.test_score),
                show(offer.selection_score),
            )
            for offer in self.offers
        ]
        words = (
            "Each cost pays for one member alone, or for several together. This is their "
            f"{self.metric.title} on held-out rows."
        )
        return Section("What each price buys", [words, [titles, *offers]])


def price_steps(
    trial: Trial, parts: Sequence[Part], pruner: Pruner
) -> Generator[None, None, Prices]:
    """Prune within each price, on each part's selection rows. `pruner` must take a `max_cost`."""
    chooser, judge = (Objective.of(table, trial.metric) for table in (trial.selection, trial.test))
    costs, offers = trial.selection.costs, []
    unlimited = yield from clone(pruner).set_params(max_cost=None)._pruning(trial.selection)
    top, limit = costs[unlimited.members].sum(), pruner.get_params()["max_cost"]

    def alone(table: Table, price: float) -> np.ndarray:
        ranking = Objective.of(table, trial.metric).ranking
        return Budget(table, price).affordable([], ranking)[:1]

    for price in _ladder(costs, top, costs[chooser.ranking[0]], limit):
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


def _ladder(costs: Floats, top: float, best: float, limit: float | None) -> list[float]:
    """The cheapest member's price, the best one's, the `top` and any `limit`, and some between."""
    fixed = [_rounded_up(price, 3) for price in (costs.min(), best, top)]
    fixed += [] if limit is None else [float(limit)]
    low = costs[costs > 0].min(initial=top)
    between = [_rounded_up(p, 2) for p in np.geomspace(low, top, N_PRICES)[1:-1]] if low else []
    return sorted({*fixed, *(p for p in between if not np.isclose(p, fixed, 0.25, 0).any())})


def _rounded_up(price: float, figures: int) -> float:
    """So that it can be typed, and still pays for the same members."""
    return float(Context(figures, ROUND_CEILING).create_decimal(f"{price:.13g}"))
