"""How many members does this pool need? One call that measures what the answer rests on."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ensprune._checks import as_seed
from ensprune._generators import completed
from ensprune._types import Seed
from ensprune.datasets.dataset import Dataset
from ensprune.diversity import good_bad, voices
from ensprune.runs.choosing import Chooser
from ensprune.runs.defaults import default_metric, make_pruner, method_name
from ensprune.runs.folds import N_FOLDS, cross_validate
from ensprune.runs.intervals import paired_difference
from ensprune.runs.panels.diagnosis_report import MAX_CHANGED, Diagnosis, Payoff
from ensprune.runs.panels.early_exit import early_exit
from ensprune.runs.rows import Rows, reading_notes
from ensprune.runs.training import is_frozen, train_steps
from ensprune.runs.trial import ask
from ensprune.runs.unseen import check_unseen
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.panels import Marks
from ensprune.scoring.votes import Votes

MAX_MEMBERS, FEWEST_ROWS = 2000, 10

_HELD_OUT = 0.4  # of a table on which a pool is trained, as in a pruning


def diagnose(
    table: Table | Dataset | Rows, metric: MetricLike | None = None, random_state: Seed = 0
) -> Diagnosis:
    """Say whether the vote pays, how many voices it has, who is redundant and what to do next.

    Args:
        table: The members' `Votes` or `Predictions` on rows that they did not train on, or what
            `read_predictions` read.
        metric: By default accuracy; balanced accuracy if one class dominates; RMSE for numbers.
        random_state: Seeds the folds and the random subsets.

    Returns:
        A report, which prints, shows in a notebook and saves as one HTML page.

    >>> twins = Votes([[label] * 3 for label in "abbaabbaab"], list("abbaabbaba"))
    >>> found = diagnose(twins)
    >>> found.effective_votes, found.one_is_enough
    (1.0, True)
    """
    return completed(diagnosis_steps(table, metric, random_state))


def diagnosis_steps(
    table: Table | Dataset | Rows, metric: MetricLike | None = None, random_state: Seed = 0
) -> Generator[None, None, Diagnosis]:
    """`diagnose`, pausing often enough to be cancelled."""
    rows, seed, why = _checked_rows(table), as_seed(random_state), ""
    outputs, is_numbers = rows.X, rows.regression
    if metric is None:
        metric, why = default_metric(rows if is_numbers else rows._with(X=outputs.votes))
    objective, names = Objective.of(outputs, metric), np.array(outputs.member_names, dtype=object)
    correlations = voices.error_correlations(outputs)
    others = np.where(np.eye(len(names), dtype=bool), -np.inf, correlations)
    members = pd.DataFrame({"name": names, "closest": names[others.argmax(axis=1)]})
    members["correlation"] = others.max(axis=1)
    if isinstance(outputs, Votes) and outputs.abstains:
        members["abstains"] = outputs.target.mean(np.equal(outputs.codes.T, outputs.n_classes))
    yield

    payoff, forecast = None, None
    if isinstance(outputs, Marks):
        scores, alone = outputs.member_accuracies, _best_mark(rows, seed)
        ranking = np.argsort(-scores, kind="stable")
    else:
        scores, ranking = objective.member_scores(), objective.ranking
        members["score_without"] = voices.scores_without_each(objective)
        forecast = voices.forecast(objective, seed)
        payoff = yield from _payoff(rows, objective, seed)
        alone = payoff.alone.score
    members.insert(1, "score", scores)
    least = voices.COPIES_OF_NUMBERS if is_numbers else voices.COPIES_OF_LABELS
    groups = voices.near_copies(correlations[np.ix_(ranking, ranking)], least)
    warnings = rows.dataset.warnings if rows.dataset else ()
    return Diagnosis(
        table=outputs,
        name=rows.name,
        metric=objective.metric,
        members=members.iloc[ranking],
        correlations=correlations,
        copies=[names[ranking[group]].tolist() for group in groups],
        best_held_out=alone,
        some_right=None if is_numbers else float(outputs.target.mean(outputs.votes.correct.any(1))),
        diversity=good_bad(outputs.votes) if payoff and not is_numbers else None,
        payoff=payoff,
        forecast=forecast,
        notes=tuple(filter(None, [*warnings, *reading_notes(rows), rows.note, why])),
    )


def ask_unseen(
    rows: Rows, pool: Any, metric: MetricLike | None, seed: int | None, assume_unseen: bool = False
) -> Rows:
    """The rows that do not train the pool, with its members' outputs in place of X."""
    if not is_frozen(pool):
        split = rows.divide(0, _HELD_OUT, seed)
        pool = completed(train_steps(pool, rows.take(split.train), seed))
        note = f"{len(split.train):,} rows trained the members, and the others diagnose them."
        rows = replace(rows.take(split.test), note=f"{rows.note} {note}".strip())
    elif not assume_unseen:
        check_unseen(ask(pool, rows), rows.name)
    return replace(rows, X=ask(pool, rows, metric))


def _checked_rows(table: Any) -> Rows:
    rows = Rows.of(table) if isinstance(table, Table | Dataset | Rows) else None
    if rows is None or not rows.holds_outputs:
        raise ValueError(
            "`diagnose` reads what the members predicted. Pass Votes(predictions, y), "
            "Votes.from_pool(fitted, X, y) or Predictions."
        )
    if not 2 <= rows.X.n_members <= MAX_MEMBERS or len(rows.counting) < FEWEST_ROWS:
        raise ValueError(
            f"A diagnosis needs from 2 to {MAX_MEMBERS:,} members and at least {FEWEST_ROWS} rows. "
            f"There are {rows.X.n_members:,} and {len(rows.counting):,}."
        )
    if rows.X.source and rows.X.source.training_rows:
        raise ValueError("Members look perfect on the rows that trained them. Give other rows.")
    return rows if len(rows.counting) == len(rows) else rows.take(np.sort(rows.counting))


def _payoff(rows: Rows, objective: Objective, seed: int | None) -> Generator[None, None, Payoff]:
    """The best member and a pruned pool, each judged on folds that did not choose it."""
    metric, outputs = objective.metric, objective.outputs
    mode: Any = "votes" if isinstance(outputs, Votes) or metric.needs == "labels" else "predictions"
    pruner = make_pruner(None, mode, metric, seed, regression=rows.regression)
    trial, (result, _), folds = yield from cross_validate(
        rows, Chooser(pruner, pauses=True), metric, N_FOLDS, seed
    )
    (kept, _, best), whole = folds.blends, trial.test.blend()
    assert kept is not None and best is not None
    pruned = paired_difference(metric, trial.test.target, kept, whole, trial.blocks)
    rival = kept if pruned.loss < 0 else whole
    alone = paired_difference(metric, trial.test.target, best, rival, trial.blocks)
    payoff = Payoff(method_name(type(pruner)), result, pruned, alone)
    with suppress(ValueError):  # where early exit does not apply
        asked = result if payoff.prunes else None
        n_asked = early_exit(outputs, asked, MAX_CHANGED).apply(outputs)[1]
        payoff = payoff._replace(mean_asked=float(outputs.target.mean(n_asked)))
    return payoff


def _best_mark(rows: Rows, seed: int | None) -> float:
    """The accuracy on each fold of the member that is best on the others."""
    splits = [rows.fold(fold, N_FOLDS, 1, seed) for fold in range(N_FOLDS)]
    right = [
        rows.X.correct[split.test, rows.X.take(split.selection).member_accuracies.argmax()]
        for split in splits
    ]
    tested = rows.X.target.take(np.concatenate([split.test for split in splits]))
    return float(tested.mean(np.concatenate(right)))
