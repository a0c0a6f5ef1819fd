"""The papers' figures that need more than a method's result. Each gives a table for one cell."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensprune._generators import completed
from ensprune.diversity import PAIRWISE, good_bad, rank_members
from ensprune.diversity.orderings import prefix_accuracies, random_orders
from ensprune.diversity.pair_sets import SET_NAMES, pair_sets
from ensprune.evaluation.race import race, sweep, sweep_values
from ensprune.optimizers import OPTIMIZERS
from ensprune.pruners.adp.levels import Level
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import Trial

SERIES_NAMES = {
    **{name: measure.title for name, measure in PAIRWISE.items()},
    **{name: optimizer.label for name, optimizer in OPTIMIZERS.items()},
    "random": "Random order",
}
GROWTH_READINGS = {"leaders": "each level's best subset", "path": "the answer's own ancestors"}

_MEASURES = ("double_fault", "q", "correlation", "kappa", "disagreement")
_RANDOM_ORDERS = 10
# Most of a search's gain comes early, so the points are evenly spaced on a logarithmic axis.
_ITERATIONS = np.unique(np.geomspace(1, SBAFDEP.iterations, 40).round().astype(int))
_EVALUATIONS = np.geomspace(100, 10_000, 25).round().astype(int)  # every optimiser gets this far


def orderings(trial: Trial, seed: int) -> pd.DataFrame:
    """SBAFDEP's Fig. 2: accuracy as members join by each pairwise measure, and at random."""
    n_members = trial.selection.n_members
    orders = {measure: [rank_members(trial.selection, measure)] for measure in _MEASURES}
    orders["random"] = list(random_orders(n_members, _RANDOM_ORDERS, seed))
    parts = []
    for name, several in orders.items():
        part = {"series": name, "size": np.arange(1, n_members + 1)}
        for rows, votes in (("selection", trial.selection), ("test", trial.test)):
            accuracies = [prefix_accuracies(votes, order) for order in several]
            part[f"{rows}_accuracy"] = np.mean(accuracies, axis=0)
        parts.append(pd.DataFrame(part))
    return pd.concat(parts)


def optimizer_race(trial: Trial, seed: int) -> pd.DataFrame:
    """SBAFDEP's Fig. 4: each optimiser's best so far, by iteration and at equal cost."""
    parts = []
    for name, (curve,) in completed(race(SBAFDEP(), trial.selection, trial.test, [seed])).items():
        by_iteration = curve.selection[_ITERATIONS], curve.test[_ITERATIONS]
        by_cost = curve.at_evaluations(_EVALUATIONS), curve.at_evaluations(_EVALUATIONS, "test")
        for axis, x, (selection, test) in (
            ("iterations", _ITERATIONS, by_iteration),
            ("evaluations", _EVALUATIONS, by_cost),
        ):
            accuracies = {"selection_accuracy": selection, "test_accuracy": test}
            parts.append(pd.DataFrame({"series": name, "axis": axis, "x": x, **accuracies}))
    return pd.concat(parts).dropna()


def sweeps(trial: Trial, seed: int) -> pd.DataFrame:
    """SBAFDEP's Fig. 5: the final accuracy under other visual scopes and populations."""
    pruner, rows = SBAFDEP(), []
    for parameter in ("visual", "population"):
        values = sweep_values(parameter, min(pruner.keep, trial.selection.n_members))
        runs = completed(sweep(pruner, trial.selection, trial.test, [seed], parameter, values))
        rows += [(parameter, value, c.selection[-1], c.test[-1]) for value, (c,) in runs.items()]
    return pd.DataFrame(rows, columns=["series", "value", "selection_accuracy", "test_accuracy"])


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


class Curve(NamedTuple):
    compute: Callable[..., pd.DataFrame]
    columns: tuple[str, ...]


_ACCURACIES = ("selection_accuracy", "test_accuracy")
_TERMS = ("selection_good", "selection_bad", "test_good", "test_bad")
CURVES = {
    "orderings": Curve(orderings, ("series", "size", *_ACCURACIES)),
    "race": Curve(optimizer_race, ("series", "axis", "x", *_ACCURACIES)),
    "sweeps": Curve(sweeps, ("series", "value", *_ACCURACIES)),
    "pair_shares": Curve(pair_shares, ("series", "share", "chance")),
    "growth": Curve(growth, ("series", "size", "answer_size", *_TERMS, "stop_reason")),
}
