"""One pruning from start to finish: divide the rows, ask the members, choose, and judge."""

from __future__ import annotations

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from ensprune._checks import check_number
from ensprune._generators import relayed
from ensprune._types import Indices
from ensprune.datasets.splits import Split
from ensprune.ensembles.adapters import members_of
from ensprune.pools.pool import Pool
from ensprune.pruners.base import Pruner, PruneResult, check_size
from ensprune.runs.choosing import SIZING_SHARE, Chooser
from ensprune.runs.defaults import (
    Mode,
    commonest_share,
    default_metric,
    make_pruner,
    mode_of,
)
from ensprune.runs.folds import N_FOLDS, Part, cross_validate
from ensprune.runs.panels.early_exit import JudgedExit
from ensprune.runs.panels.exit_policy import ExitPolicy
from ensprune.runs.panels.prices import price_steps
from ensprune.runs.pruning_report import PruningReport, report_steps
from ensprune.runs.rows import HELD_BACK, NO_ROWS, Rows, reading_notes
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
from ensprune.runs.unseen import check_unseen
from ensprune.scoring.metrics import MetricLike, as_metric
from ensprune.scoring.objective import Table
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
        train, held, test = rows.usual_split(seed, trains=trains, tests=self.test is None)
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
