"""How many independent voices a pool has, who repeats whom, and what more members would add."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.cluster.hierarchy import fcluster, linkage

from ensprune._threads import one_thread
from ensprune._types import Floats, Indices
from ensprune.diversity.orderings import random_orders
from ensprune.ensembles.members import BAGGING, FORESTS
from ensprune.scoring.objective import Blending, Objective, Table
from ensprune.scoring.predictions import Predictions

# Errors as correlated as this make near copies. Residuals share all the noise of the target.
COPIES_OF_LABELS, COPIES_OF_NUMBERS = 0.8, 0.95

_ROWS_AT_ONCE = 10_000
_FEWEST_TO_FORECAST, _N_ORDERS = 10, 10


class Forecast(NamedTuple):
    """The score to expect from twice the members, and from very many."""

    doubled: float
    limit: float


def error_correlations(table: Table) -> Floats:
    """The correlation of every two members' errors: of being wrong, or of their residuals.

    An error that never varies has a correlation of 1 with the same error, and otherwise of 0.
    """
    shares = table.target.weights / table.target.weights.sum()
    means, products = np.zeros(table.n_members), np.zeros((table.n_members,) * 2)
    for start in range(0, table.n_rows, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        if isinstance(table, Predictions) and table.classes is None:
            errors = table._values(slice(None), rows)[:, 0] - table.truth[rows]
        else:
            errors = (~table.votes.correct[rows].T).astype(np.float64)
        with one_thread():
            means += errors @ shares[rows]
            errors *= np.sqrt(shares[rows])
            products += errors @ errors.T
    covariances = products - np.outer(means, means)
    varies = covariances.diagonal() > 1e-12 * products.diagonal()
    spreads = np.sqrt(np.where(varies, covariances.diagonal(), 1))
    same = np.outer(~varies, ~varies) & np.isclose(means[:, np.newaxis], means)
    correlations = np.where(
        np.outer(varies, varies), covariances / np.outer(spreads, spreads), same
    )
    return correlations.round(10).clip(-1, 1)


def mean_correlation(correlations: Floats) -> float:
    """Over the pairs. A lone member is its own copy."""
    pairs = correlations[np.triu_indices(len(correlations), 1)]
    return float(pairs.mean()) if len(pairs) else 1.0


def kish_size(n_members: int, correlation: float) -> float:
    """Kish's effective sample size, and at most the real one."""
    return n_members / (1 + (n_members - 1) * max(correlation, 0))


def effective_votes(table: Table, members: ArrayLike | None = None) -> float:
    """How many members with independent errors would average out as well as these do."""
    correlations = error_correlations(table if members is None else table.take(members=members))
    return kish_size(len(correlations), mean_correlation(correlations))


def near_copies(correlations: Floats, least: float) -> list[Indices]:
    """The groups of two members or more whose errors correlate by `least` on average."""
    if len(correlations) < 2:
        return []
    distances = 1 - correlations[np.triu_indices(len(correlations), 1)]
    group = fcluster(linkage(distances, "average"), 1 - least, "distance")
    groups = [np.flatnonzero(group == number) for number in dict.fromkeys(group)]
    return [members for members in groups if len(members) > 1]


def scores_without_each(objective: Objective) -> Floats:
    """The whole pool's score when each member in turn is left out."""
    own, each = objective.outputs._own_weights, np.arange(objective.n_members)[:, np.newaxis]
    return Blending(objective.outputs, objective.metric)._scores_around(own, each, -own[each])


def are_alike(objective: Objective) -> bool:
    """Whether the members could be draws of one recipe, as a forest's trees are.

    Without their model to say so, their scores must differ little beyond the luck of the rows,
    beside what combining them gains.
    """
    table = objective.outputs
    if table.source and isinstance(table.source.members.ensemble, FORESTS + BAGGING):
        return True
    halves = [table.take(rows=np.arange(start, table.n_rows, 2)) for start in (0, 1)]
    first, second = (Objective.of(half, objective.metric).member_scores() for half in halves)
    spread = np.sqrt(np.maximum(np.cov(first, second)[0, 1], 0))  # luck does not recur
    return bool(spread < abs(objective.score() - objective.member_scores().mean()) / 3)


def forecast(objective: Objective, seed: int | None) -> Forecast | None:
    """Fit score(k) = limit + c / k to random subsets. None for few members, or unlike ones."""
    n_members = objective.n_members
    if n_members < _FEWEST_TO_FORECAST or not are_alike(objective):
        return None
    sizes = np.unique(np.geomspace(max(3, n_members / 4), n_members - 2, 4).astype(int) | 1)
    places = random_orders(n_members, _N_ORDERS, seed)
    blending = Blending(objective.outputs, objective.metric)
    scores = [blending.score_masks(places < size).mean() for size in sizes]
    slope, _ = np.polyfit(1 / np.append(sizes, n_members), [*scores, objective.score()], 1)
    # From the pool's own score on, so that the luck of the fit is not taken for a gain.
    gains = -slope / n_members * np.array([0.5, 1])
    best = 1 if objective.metric.bounded else np.inf
    return Forecast(*np.minimum(objective.score() + gains, best).tolist())
