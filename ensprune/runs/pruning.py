"""One pruning from start to finish: divide the rows, ask the members, choose, and judge."""

from __future__ import annotations

from collections.abc import Callable, Generator, Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator

from ensprune._checks import as_seed, check_choice, check_number
from ensprune._generators import completed, relayed
from ensprune._types import Indices, Seed
from ensprune.datasets.splits import Split
from ensprune.ensembles.adapters import members_of
from ensprune.pools.pool import Pool, make_pool
from ensprune.pruners.base import Pruner, PruneResult, check_size
from ensprune.runs.choosing import SIZING_SHARE, Chooser
from ensprune.runs.defaults import (
    DEFAULT_POOL,
    DEFAULT_POOL_SIZE,
    Mode,
    commonest_share,
    default_metric,
    make_pruner,
    mode_of,
)
from ensprune.runs.early_exit import JudgedExit
from ensprune.runs.exit_policy import ExitPolicy
from ensprune.runs.folds import N_FOLDS, Part, cross_validate
from ensprune.runs.prices import price_steps
from ensprune.runs.pruning_report import PruningReport, report_steps
from ensprune.runs.rows import HELD_BACK, NO_ROWS, Rows, Source, SplitKind
from ensprune.runs.training import Ensemble, calibrates
from ensprune.runs.trial import (
    Trial,
    ask,
    ask_trial,
    averages,
    check_limits,
    check_metric,
    trial_steps,
)
from ensprune.runs.unseen import check_unseen, new_rows
from ensprune.scoring.metrics import MetricLike, as_metric
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes


@dataclass(frozen=True, eq=False, repr=False)
class PruningRun:
    """What `prune` found. It prints, and shows in a notebook, as its report.

    Attributes:
        report: The verdict and its evidence.
    """

    report: PruningReport
    _unseen: Indices
    _test: Rows | None

    @property
    def result(self) -> PruneResult:
        """The members that are kept, and their weights."""
        return self.report.choice.result

    @cached_property
    def model(self) -> BaseEstimator | None:
        """The model that was judged, in scikit-learn's own classes; None for bare predictions."""
        trial, result = self.report.trial, self.result
        if trial.selection.source is None:
            return None
        return trial.committee(result.members, result.weights).to_sklearn()

    @property
    def policy(self) -> ExitPolicy | None:
        """When to stop asking the kept members, if `early_exit` was given."""
        return self.report.early_exit.policy if self.report.early_exit else None

    def unseen(self) -> list[tuple[Rows, Table]]:
        """All the rows that did not train the pool, with its members' outputs on them."""
        trial = self.report.trial
        parts = [trial.rows.take(self._unseen)] if len(self._unseen) else []
        parts += [self._test] if self._test else []
        return [(rows, trial.tested_on(rows).test) for rows in parts]

    def __repr__(self) -> str:
        return repr(self.report)

    def _repr_html_(self) -> str:
        return self.report._repr_html_()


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


@dataclass(frozen=True, eq=False)
class PruningTask:
    """The arguments of `prune`, once they are gathered. A page runs its `steps` in a worker."""

    rows: Rows
    pool: Ensemble | None
    method: str | Pruner | type[Pruner] | None
    metric: MetricLike | None
    seed: int | None
    limits: Mapping[str, Any] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)
    test: Rows | None = None
    n_folds: int = N_FOLDS
    costs: Any = None
    early_exit: float | None = None
    assume_unseen: bool = False
    file_format: str = ".joblib"
    progress: Callable[[str], Any] = lambda message: None

    @property
    def mode(self) -> Mode:
        return mode_of(self.pool)

    def steps(self, pauses: bool = True) -> Generator[None, None, PruningRun]:
        """Do the work, pausing often enough to be cancelled."""
        rows, seed = self.rows, self.seed
        metric, why = (self.metric, "") if self.metric else default_metric(rows)
        self._check(metric)
        if self.mode != "unfitted" and not self.assume_unseen:
            for given in filter(None, (rows, self.test)):
                check_unseen(ask(self.pool, given), given.name)

        is_folded = self.mode == "predictions" and self.test is None
        split, sizing_rows = (None, NO_ROWS) if is_folded else self._divide()
        trial = None
        if split and self.metric is None and (self.mode == "frozen" or commonest_share(rows)):
            trial = yield from self._trial(split, None, holdout=True)
            metric, why = default_metric(rows, trial.selection)
        pruner = self._pruner(metric)
        is_bytes = self.pool is not None and self.costs is None and "max_cost" in self.limits
        file_format = self.file_format if is_bytes else None
        chooser = Chooser(pruner, self.limits.get("max_loss"), file_format, self.progress, pauses)

        folds = None
        if split is None:
            trial, choice, folds = yield from cross_validate(
                rows, chooser, metric, self.n_folds, seed
            )
        else:
            holdout = self.mode != "unfitted" or pruner.needs_holdout or calibrates(self.pool)
            holdout |= self.early_exit is not None
            if trial is None or not holdout or averages(metric):
                trial = yield from self._trial(split, metric, holdout, trial)
            trial = replace(trial, metric=metric)
            trial = trial.tested_on(self.test) if self.test else trial
            choice = yield from chooser.choose(trial, sizing_rows)
        notes = [*reading_notes(rows, self.test), rows.note, self.test and self.test.note, why]
        parts = folds.parts if folds else [Part.of(trial, choice.result)]
        savings = yield from self._savings(trial, pruner, choice.result, parts)
        report = yield from report_steps(
            trial,
            pruner,
            choice,
            seed,
            folds=folds,
            file_format=self.file_format,
            notes=[note for note in notes if note],
            **savings,
        )
        unseen = [NO_ROWS if trial.selects_on_training_rows else trial.split.selection]
        unseen += [sizing_rows, NO_ROWS if folds else trial.split.test]
        return PruningRun(report, np.concatenate(unseen), self.test)

    def _savings(
        self, trial: Trial, pruner: Pruner, result: PruneResult, parts: list[Part]
    ) -> Generator[None, None, dict[str, Any]]:
        """What early exit saves, and what each price buys."""
        savings: dict[str, Any] = {}
        if self.early_exit is not None:
            savings["early_exit"] = JudgedExit.of(trial, result, parts, self.early_exit)
        if trial.selection._costs is not None:
            self.progress("Pruning again at other prices")
            if "max_cost" not in (given := pruner.get_params()) or given.get("size"):
                limits = {"max_cost": self.limits.get("max_cost")}
                pruner = replace(self, method=None, limits=limits, parameters={})._pruner(
                    trial.metric
                )
            savings["prices"] = yield from price_steps(trial, parts, pruner)
        return savings

    def _pruner(self, metric: MetricLike | None) -> Pruner:
        mode = "votes" if isinstance(self.rows.X, Votes) else self.mode
        given = self.method, mode, metric, self.seed, self.limits, self.parameters
        return make_pruner(*given, regression=self.rows.regression)

    def _check(self, metric: MetricLike) -> None:
        """Refuse before any training what could not be honoured after it."""
        rows = self.rows
        if self.mode == "unfitted":
            check_metric(metric, rows)
        pruner = self._pruner(metric)
        if self.early_exit is not None:
            check_number("`early_exit`", self.early_exit, 0, 1, whole=False)
            if rows.regression:
                raise ValueError("`early_exit` settles a vote among classes, and y holds numbers.")
        if "max_loss" in self.limits:
            most = 100 if as_metric(metric).bounded and not rows.regression else np.inf
            check_number("`max_loss`", self.limits["max_loss"], 0, most, whole=False)
        if self.mode == "unfitted":
            n_members = self.pool.size if isinstance(self.pool, Pool) else None
        else:
            n_members = rows.X.n_members if self.pool is None else len(members_of(self.pool))
        check_limits(rows, n_members or 1, len(rows) + len(self.test or ()))
        if n_members and (size := pruner.get_params().get("size")) is not None:
            check_size(size, n_members)

    def _divide(self) -> tuple[Split, Indices]:
        """The split and the sizing rows. Test rows are the same whether or not some rows size.

        In order of time, the parts are training, selection, sizing and test rows.
        """
        rows, seed, trains = self.rows, self.seed, self.mode == "unfitted"
        shares = ((0.2, 0.2), (HELD_BACK, 0)) if trains else ((0.5, 0.5), (1, 0))
        to_select, to_test = shares[self.test is not None]
        train, held, test = rows.divide(to_select, to_test, seed)
        sizing = NO_ROWS
        if "max_loss" in self.limits and trains:
            sizing, (train, held, _) = held, rows.divide(HELD_BACK, 0, seed, train)
        elif "max_loss" in self.limits:
            _, held, sizing = rows.divide(1 - SIZING_SHARE, SIZING_SHARE, seed, held)
        return Split(train, held, test), sizing

    def _trial(
        self, split: Split, metric: MetricLike | None, holdout: bool, trained: Trial | None = None
    ) -> Generator[None, None, Trial]:
        if trained and holdout:
            return ask_trial(self.rows, split, trained.pool, metric, costs=self.costs)
        if self.mode == "unfitted":
            n_rows = len(split.train) + len(split.selection) * (not holdout)
            self.progress(f"Training the pool on {n_rows:,} rows")
        how = {"split": split, "holdout": holdout, "metric": metric, "costs": self.costs}
        work = trial_steps(self.rows, self.pool, random_state=self.seed, **how)
        return (yield from relayed(work, lambda share: None))


def _ranked(rows: Rows) -> Rows:
    if not isinstance(rows.X, Predictions):
        raise ValueError('`average="ranks"` needs predictions that are probabilities.')
    return replace(rows, X=rows.X.ranks())


def reading_notes(*parts: Rows | None) -> list[str]:
    """How each file was read. Of several, each note names its own."""
    tables = [part.dataset for part in parts if part and part.dataset]
    notes = [(t.name, note) for t in tables for note in t.notes if note not in t.warnings]
    return [f"{name}: {note}" if len(tables) > 1 else note for name, note in notes]
