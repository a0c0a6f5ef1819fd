"""`prune`, which gathers a caller's arguments into a task."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any, Literal

from numpy.typing import ArrayLike
from sklearn.frozen import FrozenEstimator

from ensprune._checks import as_seed, check_choice
from ensprune._generators import completed
from ensprune._types import Seed
from ensprune.ensembles.adapters import members_of
from ensprune.pools.pool import make_pool
from ensprune.pruners.base import Pruner
from ensprune.runs.defaults import (
    DEFAULT_POOL,
    DEFAULT_POOL_SIZE,
)
from ensprune.runs.folds import N_FOLDS
from ensprune.runs.rows import Rows, Source, SplitKind
from ensprune.runs.task import PruningRun, PruningTask
from ensprune.runs.training import Ensemble
from ensprune.runs.unseen import new_rows
from ensprune.scoring.metrics import MetricLike, as_metric
from ensprune.scoring.predictions import Predictions


def prune(
    data: Source,
    model: Ensemble | None = None,
    pool: Ensemble | str | None = None,
    method: str | Pruner | type[Pruner] | None = None,
    metric: MetricLike | None = None,
    size: int | None = None,
    max_loss: float | None = None,
    max_cost: float | None = None,
    test: Source | None = None,
    random_state: Seed = 0,
    *,
    pool_size: int = DEFAULT_POOL_SIZE,
    parameters: Mapping[str, Any] | None = None,
    sample_weight: ArrayLike | str | None = None,
    groups: ArrayLike | str | None = None,
    split: SplitKind = "auto",
    shuffle: bool = True,
    folds: int | None = None,
    costs: ArrayLike | Mapping[str, float] | None = None,
    early_exit: float | None = None,
    average: Literal["mean", "ranks"] = "mean",
    kinds: Mapping[str, str] | None = None,
    regression: bool | None = None,
    pos_label: Hashable = None,
    assume_unseen: bool = False,
    file_format: str = ".joblib",
    progress: Callable[[str], Any] = lambda message: None,
) -> PruningRun:
    """Keep a few members of an ensemble, and judge them on rows that did not choose them.

    Args:
        data: A `Dataset`, a pair (X, y), `Votes` or `Predictions`.
        model: A fitted ensemble, or a list of fitted models, that has not seen `data`.
        pool: In place of a model, what to train: a kind for `make_pool`, or an unfitted ensemble.
            By default a forest.
        method: A name from `list_pruners`, or a `Pruner`. By default the recommended one.
        metric: What is optimised and reported. By default accuracy; log loss for probabilities;
            RMSE for numbers; and one that sees the rare classes where accuracy would not.
        size: Keep exactly so many members.
        max_loss: Keep the fewest members that can be shown to lose at most so many points of a
            score, or per cent of a loss.
        max_cost: The most that the kept members may cost: by `costs`, or else the bytes of the
            model's file.
        test: Rows that test, in place of a part of `data`.
        random_state: Seeds the split, the pool and the method.
        pool_size: How many members to train, if `pool` is a kind.
        parameters: The method's parameters.
        sample_weight: How much each row counts, or the name of that column.
        groups: Each row's group, or the name of that column. A group stays in one part.
        split: "auto" keeps the rows of one id together, and copies too, and tests a table that is
            sorted by a date on its latest rows. "random" looks for none of these. "groups" and
            "time" insist.
        shuffle: False splits in the given order: the first rows train, and the last test.
        folds: Predictions with no `test` are blended on all their rows, and judged by so many
            held-out folds; five by default.
        costs: What each member costs, in order or by name. The report then shows what each price
            buys.
        early_exit: Also find a `policy` that asks the kept members one at a time and stops early,
            changing at most this share of their answers.
        average: "ranks" blends the ranks of two classes' probabilities, which suits ROC AUC.
        kinds: For a column of X that seems to give the answer away: "ignore" to leave it out, or
            "number" or "category" to confirm it.
        regression: Whether y holds numbers. By default the model, the metric or y tells.
        pos_label: The positive class, unless it is 1 or True.
        assume_unseen: Go on even if the model seems to have been trained on these rows.
        file_format: In which the model is measured: ".joblib", ".pkl", ".skops" or ".onnx".
        progress: Is told what is being done.

    Returns:
        The `result`, the `model` and the `report`.

    >>> from sklearn.datasets import load_wine
    >>> run = prune(load_wine(return_X_y=True), pool_size=20, method="reduce_error", size=5)
    >>> len(run.model[-1].estimators_), run.report.to_dict()["test_rows"]
    (5, 36)
    """
    if model is not None and pool is not None:
        raise ValueError("`model` and `pool` cannot go together: one is fitted, the other is not.")
    if max_loss is not None and (size, max_cost) != (None, None):
        raise ValueError("`max_loss` cannot go with `size` or `max_cost`: each sets the size.")
    seed, parameters = as_seed(random_state), parameters or {}
    own = method.get_params() if isinstance(method, Pruner) else parameters
    metric = own.get("metric") if metric is None else metric
    if model is not None:
        regression = members_of(model).regression
    elif regression is None and metric is not None and as_metric(metric).needs:
        regression = as_metric(metric).needs == "numbers"
    how: dict[str, Any] = {"split": split, "shuffle": shuffle, "regression": regression}
    how |= {"pos_label": pos_label, "costs": costs, "kinds": kinds, "fitted": model is not None}
    rows = Rows.of(data, sample_weight=sample_weight, groups=groups, **how)
    if rows.holds_outputs and (model is not None or pool is not None):
        raise ValueError("The data are the members' predictions, so give no `model` or `pool`.")
    if folds is not None and (test is not None or not rows.holds_outputs):
        raise ValueError("`folds` judge predictions that have no `test`. Leave it out.")
    if model is not None:
        pool = FrozenEstimator(model)
    elif not rows.holds_outputs and isinstance(pool, str | None):
        pool = make_pool(pool or DEFAULT_POOL, pool_size, seed, regression=rows.regression)
    limits = {"size": size, "max_loss": max_loss, "max_cost": max_cost}
    if test is not None:
        columns = {"sample_weight": sample_weight, "groups": groups}
        how |= {role: name for role, name in columns.items() if isinstance(name, str)}
        test = new_rows(Rows.of(test, **how, only_test=True), rows)
    check_choice("average", average, ("mean", "ranks"))
    if average == "ranks":
        rows, test = _ranked(rows), test and _ranked(test)
    task = PruningTask(
        rows,
        pool,
        method,
        metric,
        seed,
        limits={name: limit for name, limit in limits.items() if limit is not None},
        parameters=parameters,
        test=test,
        n_folds=N_FOLDS if folds is None else folds,
        costs=costs,
        early_exit=early_exit,
        assume_unseen=assume_unseen,
        file_format=file_format,
        progress=progress,
    )
    return completed(task.steps(pauses=False))


def _ranked(rows: Rows) -> Rows:
    if not isinstance(rows.X, Predictions):
        raise ValueError('`average="ranks"` needs predictions that are probabilities.')
    return replace(rows, X=rows.X.ranks())
