"""One pruning from start to finish: divide the rows, ask the members, choose a size, prune."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from ensprune._checks import check_number
from ensprune._types import Indices
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.leaks import shared_rows_warning
from ensprune.ensembles.adapters import is_fitted
from ensprune.ensembles.members import Members
from ensprune.pools.pool import Pool
from ensprune.pruners.base import Pruner, PruneResult, check_size, check_suits, with_metric
from ensprune.runs.pruning_report import PruningReport, make_report, own_objective
from ensprune.runs.rows import Divider, check_groups_apart
from ensprune.runs.sizing import SizeTry, smallest_within
from ensprune.runs.training_rows import training_rows_warning
from ensprune.runs.trial import Trial, check_metric, dataset_rows, dataset_votes, without_holdout
from ensprune.scoring.metrics import as_metric
from ensprune.scoring.objective import Table

Mode = Literal["unfitted", "frozen", "predictions"]

MAX_VOTES = 500_000_000  # rows times members
MAX_SHARES = 100_000_000  # rows times classes


@dataclass(frozen=True, eq=False)
class PruningRun:
    """What a `PruningTask` found.

    Attributes:
        sizing: The pool's outputs on the rows that chose the size, if any did.
        test_groups: Which test rows are not independent, if some are not.
    """

    trial: Trial
    result: PruneResult
    sizing: Table | None
    sizes: list[SizeTry]
    test_groups: NDArray[Any] | None
    warnings: list[str]

    @property
    def unseen(self) -> list[Table]:
        """The pool's outputs on every row that did not train it."""
        selection = None if self.trial.selects_on_training_rows else self.trial.selection
        return [table for table in (selection, self.sizing, self.trial.test) if table is not None]

    def report(self, seed: int, suffix: str = ".joblib") -> PruningReport:
        return make_report(self.trial, self.result, seed, groups=self.test_groups, suffix=suffix)


@dataclass(frozen=True, eq=False)
class PruningTask:
    """Prune `pool` on `data`, whose weights and groups are honoured.

    Attributes:
        pool: An unfitted `Pool`, a fitted ensemble, or None if `data` holds predictions.
        test: Rows that test, in place of a part of `data`.
        max_loss: The pruner's size is then the smallest tried that loses no more than this on
            sizing rows, set aside for the purpose.
        metric: What is optimised and reported.
        costs: One for each member.
        shuffle: False keeps the order of the rows: the first train and the last test.
    """

    data: Dataset
    pool: Any
    pruner: Pruner
    test: Dataset | None = None
    max_loss: float | None = None
    seed: int = 0
    progress: Callable[[str], None] = field(default=lambda message: None)
    _: KW_ONLY
    metric: Any = None
    pos_label: Any = None
    costs: Any = None
    shuffle: bool = True

    @property
    def mode(self) -> Mode:
        return mode_of(self.pool)

    def run(self) -> PruningRun:
        pruner, metric = with_metric(self.pruner, self.metric)
        self._check(metric)
        divider = Divider(self.data, self.seed, self.shuffle)
        split, sizing_rows = divider.divide(
            trains=self.mode == "unfitted", sizes=self.max_loss is not None, tests=not self.test
        )
        if self.mode == "unfitted" and not pruner.needs_holdout:
            split = without_holdout(split)
        test = self.test or self.data
        test_rows = np.arange(len(test.y)) if self.test else split.test
        pool = self._train(split.train) if self.mode == "unfitted" else self.pool

        def ask(table: Dataset, rows: Indices) -> Table:
            options = {"metric": metric, "pos_label": self.pos_label, "costs": self.costs}
            return dataset_votes(table, pool, rows, training_rows=rows is split.train, **options)

        selection = ask(self.data, split.selection)
        trial = Trial(self.data, split, pool, selection, ask(test, test_rows), metric)
        seen = np.setdiff1d(np.arange(len(self.data.y)), split.test)
        warnings = self._leak_warnings() + shared_rows_warning(self.data, seen, test, test_rows)

        sizing, sizes = None, list[SizeTry]()
        if self.max_loss is None:
            result = self._prune(pruner, selection)
        else:
            sizing = ask(self.data, sizing_rows)
            result, sizes = smallest_within(
                self.max_loss,
                lambda size: self._prune(_sized(pruner, size), selection),
                PruneResult.of(selection, np.arange(selection.n_members)),
                own_objective(sizing, metric),
                divider.related(sizing_rows),
            )
            warnings += _coarse_sizing_warning(self.max_loss, sizing, metric)
        if "note" in result.details:
            warnings.append(result.details["note"])
        test_groups = divider._replace(data=test).related(test_rows)
        return PruningRun(trial, result, sizing, sizes, test_groups, warnings)

    def _check(self, metric: Any) -> None:
        """Refuse before any training what could not be honoured after it."""
        data, n_classes = self.data, 0 if self.data.regression else self.data.y.nunique()
        if self.max_loss is not None:
            most = 100 if as_metric(metric or "accuracy").bounded and n_classes else np.inf
            check_number("--max-loss", self.max_loss, 0, most, whole=False)
        if self.test:
            check_groups_apart(data, self.test)
        if self.mode == "unfitted":
            n_members = self.pool.size
            check_metric(metric, data.y, self.pos_label, regression=data.regression)
            check_suits(self.pruner, regression=data.regression)
        else:
            n_members = len(data.member_names if self.pool is None else Members.of(self.pool))
        n_rows = len(data.y) + (len(self.test.y) if self.test else 0)
        for count, noun, limit in (
            (n_members, "members", MAX_VOTES),
            (n_classes, "classes", MAX_SHARES),
        ):
            if count * n_rows > limit:
                raise ValueError(
                    f"{count:,} {noun} times {n_rows:,} rows is more than the limit of "
                    f"{limit:,}. Use at most {limit // count:,} rows."
                )
        if (size := self.pruner.get_params().get("size")) is not None:
            check_size(size, n_members)

    def _train(self, rows: Indices) -> Pool:
        self.progress(f"Training a pool of {self.pool.size:,} on {len(rows):,} rows")
        return clone(self.pool).fit(*dataset_rows(self.data, rows))

    def _leak_warnings(self) -> list[str]:
        warnings = []
        for table in filter(None, (self.data, self.test)):
            remembered = None
            if self.mode == "frozen":
                # In the file's order, which shows best whether it is the training table.
                outputs = dataset_votes(table, self.pool, np.arange(len(table.y)))
                remembered = training_rows_warning(outputs)
            warnings += [f"{table.name}: {text}" for text in (*table.warnings, remembered) if text]
        return warnings

    def _prune(self, pruner: Pruner, selection: Table) -> PruneResult:
        size, most = map(pruner.get_params().get, ("size", "max_size"))
        goal = f" to {size:,}" if size else f" to at most {most}" if most else ""
        self.progress(f"Pruning with {pruner.label}{goal}")
        result = pruner.prune(selection)
        if size is not None and result.size != size:
            raise ValueError(
                f"{pruner.label} kept {result.size:,} members, not the {size:,} asked for. "
                "Use another method or another size."
            )
        return result


def default_metric(data: Dataset) -> str | None:
    """None for classes, which vote, unless the user brought probabilities, which are blended."""
    if data.regression:
        return "rmse"
    return "log_loss" if data.holds == "probabilities" else None


def mode_of(pool: Any) -> Mode:
    if pool is None:
        return "predictions"
    return "unfitted" if isinstance(pool, Pool) and not is_fitted(pool) else "frozen"


def _sized(pruner: Pruner, size: int) -> Pruner:
    name = "size" if "size" in pruner.get_params() else "max_size"
    return clone(pruner).set_params(**{name: size})


def _coarse_sizing_warning(max_loss: float, sizing: Table, metric: Any) -> list[str]:
    counts_rows = own_objective(sizing, metric).metric.needs == "labels"
    if not (counts_rows and 0 < sizing.n_rows * max_loss < 100):
        return []
    return [
        f"Each sizing row is worth {100 / sizing.n_rows:.1f} points, more than the {max_loss:g} "
        "allowed, so chance may choose the size."
    ]
