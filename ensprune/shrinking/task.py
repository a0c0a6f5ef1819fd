"""Shrinking from one table: divide its rows, train a forest if none is given, and judge."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

import pandas as pd

from ensprune._generators import completed, relayed
from ensprune.ensembles.committee import Committee
from ensprune.pools.pool import Pool, make_pool
from ensprune.runs.rows import Rows, reading_notes
from ensprune.runs.training import train_steps
from ensprune.runs.trial import Trial, ask, check_limits, check_metric
from ensprune.runs.unseen import check_unseen, new_rows
from ensprune.scoring.objective import Objective
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.frontier import Frontier
from ensprune.shrinking.judging import report_on
from ensprune.shrinking.report import ShrinkReport
from ensprune.shrinking.result import Limit, Teller
from ensprune.shrinking.search import forest_members, frontier_steps


def shrink_table(
    rows: Rows,
    forest: Any,
    limit: Limit,
    *,
    train: Rows | None = None,
    test: Rows | None = None,
    strategy: str = "auto",
    seed: int = 0,
    assume_unseen: bool = False,
    progress: Teller = lambda stage, share: None,
    **options: Any,
) -> ShrinkReport:
    """`shrink` on one part of the rows, and its report on another, or on `test`.

    `forest` is a fitted one, which `train` may have trained, or else the number of trees to train.
    """
    trains = isinstance(forest, int)
    n_trees = forest if trains else len(forest_members(forest))
    check_limits(rows, n_trees, sum(len(part or ()) for part in (rows, train, test)))
    notes = reading_notes(rows, train, test)
    if not (trains or assume_unseen):
        for given in filter(None, (rows, test)):
            check_unseen(ask(forest_members(forest), given), given.name)
    split = rows.usual_split(seed, trains=trains, tests=test is None)
    if test is not None:
        notes.append((test := new_rows(test, rows)).note)
    unseen, test = rows.take(split.selection), test or rows.take(split.test)
    if train is not None and not assume_unseen:
        unseen, test = new_rows(unseen, train), new_rows(test, train)
        notes.append(test.note)
    if trains:
        check_metric(options.get("metric"), rows)
        train, pool = rows.take(split.train), make_pool("forest", n_trees, seed)
        stage = f"Training {n_trees:,} trees on {len(train):,} rows"
        work = relayed(train_steps(pool, train), lambda share: progress(stage, share))
        forest = plain_forest(completed(work))
    options |= {"seed": seed, "given": rows, "assume_unseen": True}
    result = limit.shrink(forest, unseen, train, strategy, progress, **options)
    return report_on(result._shrunk, test, notes=notes)


def plain_forest(pool: Pool) -> Any:
    """A forest pool as scikit-learn's own, which averages its trees' probabilities."""
    return Committee.of(pool.to_members(), voting="soft").to_sklearn()


def explore(
    trial: Trial, seed: int, file_format: str = ".joblib"
) -> Generator[float, None, tuple[Frontier, pd.DataFrame]]:
    """The frontier of a forest trial, and its table with each point's test score as well."""
    train, unseen, test = map(trial.rows.take, trial.split)
    work = frontier_steps(
        plain_forest(trial.pool),
        unseen,
        train,
        metric=Objective.of(trial.selection, trial.metric).metric,
        seed=seed,
        assume_unseen=True,
        file_format=file_format,
        given=trial.rows,
    )
    frontier = yield from relayed(work, lambda step: 0.95 * step[1])
    return frontier, report_on(
        Shrunk(frontier, frontier.whole, frontier.budgets[-1]), test
    ).frontier
