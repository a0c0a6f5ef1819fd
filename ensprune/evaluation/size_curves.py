"""Subsets of every size, placed on the selection rows and on the test rows."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import clone

from ensprune.diversity.tradeoff import describe, pareto_front, quantity
from ensprune.evaluation.repeats import ROW_SETS
from ensprune.pruners.base import Pruner, PruneResult
from ensprune.runs.trial import Trial
from ensprune.scoring.objective import Objective, Table

N_DRAWS = 100  # random subsets of each size
BAND = (0.05, 0.95)

_EVERY_SIZE_UP_TO = 25


def curve_sizes(pool_size: int) -> list[int]:
    """Every small size, then odd ones about a fifth apart, and last the whole pool."""
    sizes = [1]
    while (last := sizes[-1]) < pool_size:
        sizes.append(min(last + (1 if last < _EVERY_SIZE_UP_TO else 2 * (last // 10)), pool_size))
    return sizes


def results_by_size(
    pruner: Pruner, outputs: Table
) -> Generator[None, None, dict[int, PruneResult]]:
    """The pruner's result when asked for each of `curve_sizes`, less those that it refuses.

    Each size is a run of its own, since few methods' answers are prefixes of one order.
    """
    results = {}
    for size in curve_sizes(outputs.n_members):
        with suppress(ValueError):
            for step in clone(pruner).set_params(size=size).steps(outputs):
                best = step.best
                yield
            results[size] = best
    return results


def random_band(trial: Trial, seed: int) -> Generator[None, None, pd.DataFrame]:
    """By size, the `low` and `high` scores of random subsets on each set of rows, and the mean."""
    n_members, table = trial.selection.n_members, {}
    places = np.tile(np.arange(n_members), (N_DRAWS, 1))
    places = np.random.default_rng(seed).permuted(places, axis=1)
    objectives = {rows: Objective.of(getattr(trial, rows), trial.metric) for rows in ROW_SETS}
    for size in curve_sizes(n_members):
        table[size] = row = dict[str, float]()
        for rows, objective in objectives.items():
            scores = objective.score_masks(places < size)
            row[f"{rows}_low"], row[f"{rows}_high"] = np.quantile(scores, BAND)
            row[f"{rows}_mean"] = scores.mean()
            yield
    return pd.DataFrame.from_dict(table, orient="index")


def place(
    trial: Trial, subsets: Mapping[str, tuple[ArrayLike, ArrayLike]], quantities: Sequence[str]
) -> pd.DataFrame:
    """A row for each named pair of members and weights, with columns such as `test_size`."""
    columns = {
        f"{rows}_{name}": [quantity(getattr(trial, rows), name, *each) for each in subsets.values()]
        for name in quantities
        for rows in ROW_SETS
    }
    return pd.DataFrame(columns, index=list(subsets), dtype=float)


def over_seeds(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The mean of each row of the first table, and beside each column its `_sd`."""
    by_row = pd.concat(tables).groupby(level=0)
    return by_row.mean().join(by_row.std().fillna(0).add_suffix("_sd")).loc[tables[0].index]


def unbeaten(placed: pd.DataFrame, rows: str, axes: tuple[str, str]) -> pd.Series:
    """Which rows of `place` are on the Pareto front of those two quantities."""
    front = pareto_front(placed[[f"{rows}_{name}" for name in axes]], *axes)
    return pd.Series(front, placed.index)


def best_on_selection(placed: pd.DataFrame, score: str) -> str:
    """The row of `place` with the best selection score; of several, the smallest."""
    sign = -1 if describe(score).higher_is_better else 1
    ranked = placed.assign(rank=(sign * placed[f"selection_{score}"]).round(12))
    return str(ranked.sort_values(["rank", "selection_size"], kind="stable").index[0])
