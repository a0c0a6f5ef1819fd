"""What the first members of an order lose against the whole pool, under any metric."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensprune._types import Floats, Indices
from ensprune.pruners.distill.targets import Work
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Table
from ensprune.scoring.target import Target
from ensprune.scoring.votes import Votes

N_DRAWS = 20_000  # of labels in all, so that a class of one in a hundred gets hundreds

_GROWTH = 1.1  # from one size to the next

Case = tuple[Target, Indices | slice]  # labels, and the row that each is for


def ladder(n_members: int) -> Indices:
    """The sizes that are scored: every small one, and then fewer, up to the whole pool."""
    n_sizes = 1 + math.ceil(math.log(n_members, _GROWTH))
    return np.unique(np.geomspace(1, n_members, n_sizes).round().astype(np.intp))


def pool_shares(table: Table) -> Floats:
    """The whole pool's shares of the classes, without the doubt that is added to a hard vote's."""
    return table.tally(None, table._own_weights) if isinstance(table, Votes) else table.blend()


def drawn(target: Target, shares: Floats, rng: np.random.Generator) -> Case:
    """Each row several times, with labels that come in proportion to its `shares`."""
    times = math.ceil(N_DRAWS / len(shares))
    rows = np.arange(len(shares)).repeat(times)
    points = (rng.random((len(shares), 1)) + np.arange(times)) / times
    ends = (shares + 1e-12).cumsum(axis=1)  # where all abstain, any class is as likely
    labels = ((ends / ends[:, -1:])[rows] < points.reshape(-1, 1)).sum(axis=1)
    return replace(target.take(rows), y=labels), rows


def shortfalls(
    metric: Metric, parts: Sequence[tuple[Table, Indices]], cases: Sequence[Case]
) -> Work[Floats]:
    """(cases, sizes of the ladder), as shares from -1 to 1. A loss that is undefined is 1.

    Each part is some rows with their own order of the members. A case is on all of them, in turn.
    """
    scores = []
    for size in ladder(parts[0][0].n_members):
        blend = np.concatenate([_blend(table, order[:size]) for table, order in parts])
        scores.append([metric.score(target, blend[rows]) for target, rows in cases])
        yield
    behind = np.vectorize(metric.shortfall)(scores, scores[-1]).T / 100
    behind[:, -1] = 0
    return np.nan_to_num(behind, nan=1).clip(-1, 1)


def _blend(table: Table, members: Indices) -> Floats:
    return table.blend(np.sort(members))  # in one order, sums round alike and so ties stay ties
