"""Putting a chosen model, its rivals and its forest to the test rows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ensprune._compat import take_rows
from ensprune._threads import one_thread
from ensprune.ensembles.inputs import ModelInputs
from ensprune.ensembles.model_files import saving_notes
from ensprune.runs.comparison import Comparison, Spread
from ensprune.runs.intervals import Difference, paired_difference
from ensprune.runs.measures import Answers, measured, timed_predictions
from ensprune.runs.rows import Rows
from ensprune.runs.trial import ask
from ensprune.runs.unseen import check_unseen
from ensprune.scoring.objective import Objective
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.frontier import Point
from ensprune.shrinking.report import BATCH_ROWS, Cost, ShrinkReport
from ensprune.shrinking.search import forest_members, outputs_of
from ensprune.shrinking.strategies import STRATEGIES


def report_on(
    shrunk: Shrunk, test: Rows, *, assume_unseen: bool = True, notes: Sequence[str] = ()
) -> ShrinkReport:
    """Judge and time the chosen model on the test rows."""
    frontier, chosen, budget, _ = shrunk
    metric, whole, own = frontier.metric, frontier.whole, frontier.target
    positive = None if own.classes is None or own.positive is None else own.classes[own.positive]
    test = Rows.of(test.take(np.sort(test.counting)), pos_label=positive)
    members = forest_members(whole.model)
    table, X = ask(members, test), ModelInputs(members).shaped(test.X)
    if not assume_unseen:
        check_unseen(table, test.name)
    trees, rivals = Objective.of(table, metric), frontier.contenders(budget)
    target = trees.target
    outputs = {p: outputs_of(p.model, X, target) for p in {whole, *rivals.values()}}
    rows = {
        name: (p.n_bytes, p.n_trees, p.n_splits, p.score, metric.score(target, outputs[p]))
        for name in STRATEGIES
        if (p := rivals.get(name))
    }
    columns = ["n_bytes", "n_trees", "n_splits", "selection_score", "test_score"]

    def difference(blend: Any, baseline: Point) -> Difference:
        return paired_difference(metric, target, blend, outputs[baseline], test.blocks)

    on_test, best = difference(outputs[chosen], whole), frontier.trees.best
    unknown = 1, Spread(np.nan, np.nan, np.nan)
    size, random_selection = frontier.trees.random.get(min(budget, whole.n_bytes), unknown)
    comparison = Comparison(
        size=size,
        pool_size=whole.n_trees,
        selection_rows=len(own.y),
        test_rows=len(test),
        selects_on_training_rows=False,
        selection_score=chosen.score,
        full_pool_selection_score=whole.score,
        random_selection=random_selection,
        random_test=Spread.of(trees, size, frontier.seed or 0),
        on_test=on_test,
        best_member=members.names[best],
        best_selection_score=frontier.trees.best_score,
        best_on_test=difference(trees.blend([best]), chosen if on_test.loss < 0 else whole),
    )
    before, after = (
        Answers(outputs[p], None if members.regression else outputs[p].argmax(axis=1), p.n_bytes)
        for p in (whole, chosen)
    )
    loading = tuple(saving_notes(members.preprocessing, frontier.file_format))
    costs = {point: _cost(point, X, len(test)) for point in {chosen, whole}}
    return ShrinkReport(
        shrunk,
        costs[chosen],
        costs[whole],
        frontier.difference(chosen, whole),
        pd.DataFrame.from_dict(rows, orient="index", columns=columns),
        comparison,
        measured(before, after, trees, (whole.n_trees, chosen.n_trees), notes=loading),
        (*filter(None, notes), *frontier.notes),
        test,
        X,
        target,
    )


def _cost(point: Point, X: Any, n_rows: int) -> Cost:
    tables = (take_rows(X, np.arange(min(most, n_rows))) for most in (1, BATCH_ROWS))
    with one_thread():
        return Cost(point.n_bytes, *(timed_predictions(point.model, rows)[1] for rows in tables))
