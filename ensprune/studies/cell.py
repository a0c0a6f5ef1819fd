"""The work of one cell: train its pool once, then make each run on the same votes."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensprune.datasets.splits import Split
from ensprune.diversity import ensemble_diversity
from ensprune.diversity.orderings import random_orders
from ensprune.pools.preprocessing import make_preprocessing
from ensprune.pruners.base import MetricPruner
from ensprune.runs.comparison import N_RANDOM_SUBSETS
from ensprune.runs.trial import (
    Trial,
    ask_trial,
    averages,
    make_trial,
    without_holdout,
)
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.predictions import Predictions
from ensprune.studies.config import STORED, Entry
from ensprune.studies.curves import CURVES
from ensprune.studies.plan import Cell, Method, View, versions
from ensprune.studies.user_code import Code

_DIVERSITIES = ("disagreement", "double_fault")

Record = dict[str, Any]  # a method's row, or a curve's columns as lists


class RunResult(NamedTuple):
    """What came of a run: a record, or else the reason for none."""

    key: str
    record: Record | None
    error: str = ""


class _Stage:
    """The members' outputs in one view, and the figures that all of its rows share."""

    def __init__(self, trial: Trial, cell: Cell, library: Table | None = None) -> None:
        self.trial, self.seed = trial, cell.seed
        # The first is what a search maximises.
        self.metrics = {name: code.load() for name, code in cell.metrics.items()}
        if not cell.rows.regression:
            self.metrics["accuracy"] = "accuracy"
        self.selection, self.test = (
            {name: Objective.of(table, metric) for name, metric in self.metrics.items()}
            for table in (trial.selection, trial.test)
        )
        self.shared = self._scores("full_pool_") | {
            "selection_rows": trial.selection.n_rows,
            "test_rows": trial.test.n_rows,
            "selects_on_training_rows": trial.selects_on_training_rows,
        }
        if library is not None and "accuracy" in self.metrics:
            whole = Objective.of(library, self.metrics["accuracy"])
            self.shared["library_accuracy"] = whole.score()
        self._orders = random_orders(trial.test.n_members, N_RANDOM_SUBSETS, [cell.seed, 1])
        self._random_means: dict[int, Record] = {}

    def run_method(self, method: Method, *, bare: bool) -> Record:
        pruner, name = method.build(self.seed), method.metric or next(iter(self.metrics))
        if isinstance(pruner, MetricPruner):
            pruner.set_params(metric=self.selection[name].metric)
        table = self.selection[name].outputs.bare() if bare else self.trial.selection
        start = time.thread_time()
        result = pruner.prune(table)
        seconds = time.thread_time() - start
        return {
            "size": int(result.size),
            "members": result.members.tolist(),
            "weights": result.weights.tolist(),
            "n_evaluations": int(result.n_evaluations),
            "seconds": float(f"{seconds:.3g}"),
            "stop_reason": result.stop_reason,
            **self._scores("", result.members, result.weights),
            **self._by_chance(result.size),
            **self._diversity(result.members),
            **self.shared,
        }

    def _scores(self, prefix: str, members: Any = None, weights: Any = None) -> Record:
        return {
            f"{prefix}{rows}_{name}": objective.score(members, weights)
            for rows, objectives in (("selection", self.selection), ("test", self.test))
            for name, objective in objectives.items()
        }

    def _by_chance(self, size: int) -> Record:
        def mean(objective: Objective) -> float:
            if size == objective.n_members:
                return objective.score()
            score = float(objective.score_masks(self._orders < size).mean())
            return round(score, 6) if objective.metric.bounded else score

        if size not in self._random_means:
            means = {f"random_subset_test_{name}": mean(o) for name, o in self.test.items()}
            self._random_means[size] = means
        return self._random_means[size]

    def _diversity(self, members: Any) -> Record:
        if self.trial.selection.classes is None:
            return {}
        kept = self.trial.selection.bare().take(members=members)
        votes = kept.votes if isinstance(kept, Predictions) else kept
        return {name: round(ensemble_diversity(votes, name), 5) for name in _DIVERSITIES}

    def run_curve(self, curve: Entry) -> Record:
        table = CURVES[curve.name].compute(self.trial, self.seed, **curve.parameters)
        return table.round(6).to_dict("list")


def _train(cell: Cell, holdout: bool) -> Trial:
    if cell.versions != versions():
        raise ValueError(
            f"This worker has ensprune, NumPy and scikit-learn {versions()}, but the study "
            f"was started with {cell.versions}. Install the same releases on both."
        )
    recipe, is_stored = cell.pool, cell.pool.kind == STORED
    fold, selection = cell.repeat % cell.folds, 1 if is_stored else cell.selection
    split = cell.rows.fold(fold, cell.folds, selection, cell.split_seed)
    if is_stored:
        return make_trial(cell.rows, split=split)
    # One rule joins the members for all the metrics: the mean, if any reads probabilities.
    metric = next(filter(averages, (code.load() for code in cell.metrics.values())), None)
    if cell.trainer is not None:
        return _own_trial(cell, cell.trainer, split, holdout, metric)
    size = recipe.library or max(run.view.size for run in cell.runs)
    options = {"standardize": recipe.standardize, **recipe.parameters}
    options |= {"split": split, "holdout": holdout, "metric": metric}
    return make_trial(cell.rows, recipe.kind, size, cell.seed, **options)


def _own_trial(cell: Cell, trainer: Code, split: Split, holdout: bool, metric: Any) -> Trial:
    """The user's function gets the numbers that a pool of this package would learn from."""
    rows, recipe, size = cell.rows, cell.pool, cell.pool.library or max(cell.pool.sizes)
    split = split if holdout else without_holdout(split)
    seen = rows.take(split.train)
    encode = make_preprocessing(seen.X, standardize=recipe.standardize).fit(seen.X).transform
    given = {"size": size, "random_state": cell.seed, **recipe.parameters}
    given |= {} if seen.weights is None else {"sample_weight": seen.weights}
    pool = trainer.load()(encode(seen.X), np.asarray(seen.y), **given)
    trial = ask_trial(replace(rows, X=pd.DataFrame(encode(rows.X))), split, pool, metric)
    test = trial.test
    if test.n_members != size:
        raise ValueError(
            f"The pool's function returned {test.n_members} members for size={size}. Let it follow "
            f"`size`, or write size = {test.n_members} in the pool's line."
        )
    return replace(trial, pool=None)


def run_cell(cell: Cell) -> Iterator[RunResult]:
    """A result for each distinct run. One that fails leaves the others standing."""
    trained, library = cache(partial(_train, cell)), cell.pool.library

    @cache
    def stage(view: View) -> _Stage:
        whole = trained(view.holdout)
        if library is None:
            is_all = whole.test.n_members == view.size
            return _Stage(whole if is_all else whole.first(view.size), cell)
        drawn = np.random.default_rng([cell.seed, 2, view.size]).integers(library, size=view.size)
        selection, test = whole.selection.take(members=drawn), whole.test.take(members=drawn)
        trial = replace(whole, pool=None, selection=selection, test=test)
        return _Stage(trial, cell, whole.selection)

    for run in {run.key: run for run in cell.runs}.values():
        try:
            here = stage(run.view._replace(bare=False))
            if isinstance(run.work, Method):
                result = RunResult(run.key, here.run_method(run.work, bare=run.view.bare))
            else:
                result = RunResult(run.key, here.run_curve(run.work))
        except (Exception, SystemExit) as error:
            result = RunResult(run.key, None, f"{type(error).__name__}: {error}")
        yield result
