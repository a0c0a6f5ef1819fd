"""The papers' figures that need more than a method's result. Each gives a table for one cell."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from ensprune.diversity import PAIRWISE, good_bad, rank_members
from ensprune.diversity.orderings import prefix_accuracies, random_orders
from ensprune.diversity.pair_sets import SET_NAMES, pair_sets
from ensprune.pools.trial import Trial
from ensprune.pruners.adp import ADP, Level

_RANDOM_ORDERS = 10


def orderings(trial: Trial, seed: int) -> pd.DataFrame:
    """SBAFDEP's Fig. 2: accuracy as members join by each pairwise measure, and at random."""
    n_members = trial.selection.n_members
    orders = {measure: [rank_members(trial.selection, measure)] for measure in PAIRWISE}
    orders["random"] = list(random_orders(n_members, _RANDOM_ORDERS, seed))
    parts = []
    for name, several in orders.items():
        part = {"series": name, "size": np.arange(1, n_members + 1)}
        for rows, votes in (("selection", trial.selection), ("test", trial.test)):
            accuracies = [prefix_accuracies(votes, order) for order in several]
            part[f"{rows}_accuracy"] = np.mean(accuracies, axis=0)
        parts.append(pd.DataFrame(part))
    return pd.concat(parts)


def pair_shares(trial: Trial, seed: int) -> pd.DataFrame:
    """ADP's Fig. 2: the share of the diverse pairs in sets A, B and C, and of all pairs."""
    sets = pair_sets(trial.selection)
    return pd.DataFrame({"series": SET_NAMES, "share": sets.shares, "chance": sets.chance_shares})


def growth(trial: Trial, seed: int, max_evaluations: int | None = None) -> pd.DataFrame:
    """ADP's Fig. 6: good and bad diversity on the way to its answer, and one level beyond.

    The paper can be read two ways. "leaders" follows the best subset of each level. "path"
    follows the answer's own ancestors, and ends with the answer's most accurate child.
    """
    votes, leaders = trial.selection, []
    for step in ADP(max_width=None, max_evaluations=max_evaluations).steps(votes):
        if isinstance(step, Level):
            leaders.append(step.leaders.members(0))
            pairs = step.pairs
    result = step.best
    children = [
        (*result.members, *pair) for pair in pairs if not np.isin(pair, result.members).any()
    ]
    path = result.details["path"] + ([max(children, key=votes.accuracy)] if children else [])

    table = []
    for series, subsets in (("leaders", leaders), ("path", path)):
        for members in subsets:
            row = {"series": series, "size": len(members), "answer_size": result.size}
            for rows, judged in (("selection", votes), ("test", trial.test)):
                terms = good_bad(judged, members)
                row |= {f"{rows}_good": terms.good, f"{rows}_bad": terms.bad}
            table.append(row | {"stop_reason": result.stop_reason})
    return pd.DataFrame(table)


CURVES: dict[str, Callable[..., pd.DataFrame]] = {
    "orderings": orderings,
    "pair_shares": pair_shares,
    "growth": growth,
}
