"""The same comparison on other splits, since one split is an anecdote."""

from collections.abc import Generator, Mapping

import pandas as pd

from ensprune.pruners.base import Pruner
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective

ROW_SETS = ("selection", "test")


def score_methods(
    trial: Trial, pruners: Mapping[str, Pruner]
) -> Generator[None, None, pd.DataFrame]:
    """A row for each pruner: its size, and its scores beside the whole pool's."""
    objectives = {rows: Objective.of(getattr(trial, rows), trial.metric) for rows in ROW_SETS}
    table = []
    for label, pruner in pruners.items():
        for step in pruner.steps(trial.selection):
            result = step.best
            yield
        row = {"method": label, "size": result.size}
        for rows, objective in objectives.items():
            row[rows] = objective.score(result.members, result.weights)
            row[f"whole_{rows}"] = objective.score()
        table.append(row)
    return pd.DataFrame(table)


def with_gains(runs: pd.DataFrame, metric: Metric) -> pd.DataFrame:
    """Adds what each run gained on the whole pool. A gain is positive whatever the metric."""
    sign = 1 if metric.greater_is_better else -1
    gains = {f"{rows}_gain": sign * (runs[rows] - runs[f"whole_{rows}"]) for rows in ROW_SETS}
    return runs.assign(**gains).round(12)


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """For each method of `with_gains`: means, deviations, and its record on the test rows."""
    outcomes = {"wins": runs["test_gain"] > 0, "ties": runs["test_gain"] == 0}
    outcomes["losses"] = runs["test_gain"] < 0
    by_method = runs.assign(**outcomes).groupby("method", sort=False)
    scores = [*ROW_SETS, *(f"whole_{rows}" for rows in ROW_SETS)]
    parts = by_method[["size", *scores]].mean(), by_method[scores].std().add_suffix("_deviation")
    return pd.concat([*parts, by_method[list(outcomes)].sum()], axis=1)
