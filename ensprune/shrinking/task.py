"""One shrinking from start to finish: divide the rows, get a forest, shrink it and judge it."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensprune._generators import relayed
from ensprune._types import Indices
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.leaks import shared_rows_warning
from ensprune.ensembles.committee import Committee
from ensprune.pools.pool import Pool, make_pool
from ensprune.runs.rows import Rows as AllRows
from ensprune.runs.trial import Trial, check_metric, model_input
from ensprune.scoring.target import Target
from ensprune.shrinking.frontier import Frontier
from ensprune.shrinking.report import ShrinkReport, judged
from ensprune.shrinking.result import ShrinkResult, shrink
from ensprune.shrinking.search import forest_members, frontier_steps, outputs_of

Rows = tuple[Any, pd.Series]


class ShrinkingRun(NamedTuple):
    """What a `ShrinkingTask` found."""

    result: ShrinkResult
    report: ShrinkReport
    warnings: list[str]


@dataclass(frozen=True, eq=False)
class ShrinkingTask:
    """Shrink `forest` or, if there is none, a forest of `n_trees` that is trained on `data`.

    Attributes:
        train: The rows that trained `forest`.
        test: Rows that test, in place of a part of `data`.
        options: The other keywords of `shrink`.
    """

    data: Dataset
    forest: Any = None
    train: Dataset | None = None
    test: Dataset | None = None
    n_trees: int = 200
    seed: int = 0
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, progress: Callable[[str, float], Any]) -> ShrinkingRun:
        """Do the work, telling `progress` what is being done and the share of it that is done."""
        data, forest = self.data, self.forest
        rows = AllRows.of(data, pos_label=self.options.get("pos_label"))
        shares = ((0.2, 0.2), (0.25, 0)) if forest is None else ((0.5, 0.5), (1, 0))
        split = rows.divide(*shares[bool(self.test)], self.seed)
        test, test_rows = (self.test, _all(self.test)) if self.test else (data, split.test)
        tables = filter(None, (data, self.train, self.test))
        warnings = [f"{table.name}: {text}" for table in tables for text in table.warnings]
        warnings += shared_rows_warning(data, np.setdiff1d(_all(data), split.test), test, test_rows)
        train = None
        if forest is None:
            check_metric(self.options.get("metric"), rows)
            pool = make_pool("forest", self.n_trees, self.seed, regression=data.regression)
            train = rows_of(data, split.train)
            for share in pool.fit_steps(*train):
                progress(f"Training {self.n_trees:,} trees on {len(split.train):,} rows", share)
            forest = plain_forest(pool)
        elif self.train:
            train = rows_of(self.train, _all(self.train), forest)
            warnings += shared_rows_warning(self.train, _all(self.train), test, test_rows)

        # A test label that the forest never met is refused now, and not after the work.
        Target.of(test.y.iloc[test_rows], classes=forest_members(forest).classes)
        unseen = rows_of(data, split.selection, forest)
        result = shrink(
            forest, *unseen, train=train, random_state=self.seed, progress=progress, **self.options
        )
        report = result.report(*rows_of(test, test_rows, forest))
        return ShrinkingRun(result, report, [*warnings, *result.notes])


def plain_forest(pool: Pool) -> Any:
    """A forest pool as scikit-learn's own, which averages its trees' probabilities."""
    return Committee.of(pool.to_members(), voting="soft").to_sklearn()


def rows_of(table: Dataset, rows: Indices, model: Any = None) -> Rows:
    X = table.X.iloc[rows]
    return X if model is None else model_input(model, X), table.y.iloc[rows]


def explore(trial: Trial, seed: int) -> Generator[float, None, tuple[Frontier, pd.DataFrame]]:
    """The frontier of a forest trial, and its table with each point's test score as well."""
    train, unseen, (X, y) = (rows_of(trial.dataset, rows) for rows in trial.split)
    judging = {"metric": trial.metric, "pos_label": trial.selection.pos_label}
    work = frontier_steps(
        plain_forest(trial.pool), *unseen, train=train, random_state=seed, **judging
    )
    frontier = yield from relayed(work, lambda step: 0.95 * step[1])
    target, scores = judged(frontier, y), []
    for point in (*frontier.points, frontier.whole):
        scores.append(
            frontier.metric.score(target, outputs_of(point.model, X, target.classes is None))
        )
        yield 0.95
    return frontier, frontier.table().assign(test_score=scores)


def _all(table: Dataset) -> Indices:
    return np.arange(len(table.y))
