"""A report and a result as tables and remarks, for the command and the dashboard alike."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ensprune._words import counted, in_bytes
from ensprune.ensembles.committee import Committee
from ensprune.pruners.base import PruneResult
from ensprune.runs.comparison import N_RANDOM_SUBSETS, Comparison, Spread
from ensprune.runs.pruning_report import PruningReport, own_objective
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Table

MOST_CLASSES_SHOWN = 12

_IMBALANCE = 2  # the commonest class's rows over the rarest's
_AUC_FALL, _RECALL_FALL, _ROWS_LOST = 0.03, 0.05, 3  # what counts as much
_STOPS = {
    "no_gain": " It stopped when nothing more was gained.",
    "budget": " It stopped when its budget of evaluations ran out.",
}

TextTable = list[tuple[str, ...]]  # the first row holds the headings


def comparison_rows(comparison: Comparison) -> TextTable:
    show = comparison.metric.format

    def spread(scores: Spread) -> str:
        low, high = (show(end).removesuffix("%") for end in (scores.low, scores.high))
        return f"{show(scores.mean)} ({low} to {high})"

    best = comparison.best_member
    return [
        (
            comparison.metric.heading,
            f"{comparison.selection_rows:,} {comparison.selection_label}",
            f"{comparison.test_rows:,} test rows",
        ),
        (
            f"The {comparison.size:,} kept",
            show(comparison.selection_score),
            show(comparison.test_score),
        ),
        (
            f"Whole pool of {comparison.pool_size:,}",
            show(comparison.full_pool_selection_score),
            show(comparison.full_pool_test_score),
        ),
        *([("Best single member", *map(show, best))] if best else []),
        (
            f"{N_RANDOM_SUBSETS} random subsets of {comparison.size:,}",
            spread(comparison.random_selection),
            spread(comparison.random_test),
        ),
    ]


def report_rows(report: PruningReport) -> TextTable:
    """Before and after. Of many classes, those whose recall fell most are shown."""
    before, after = report.before, report.after
    rows: TextTable = [(f"On {report.comparison.test_rows:,} test rows", "Before", "After")]

    def add(title: str, values: Sequence[Any], show: Callable[[Any], str]) -> None:
        if any(value is not None for value in values):
            rows.append((title, *("none" if value is None else show(value) for value in values)))

    percent = "{:.1%}".format
    add("Members", (before.members, after.members), "{:,}".format)
    add("File size", (before.file_bytes, after.file_bytes), in_bytes)
    times = before.predict_seconds, after.predict_seconds
    add("Prediction time", times, lambda seconds: f"{1000 * seconds:,.1f} ms")
    for name, score in before.scores.items():
        metric = METRICS.get(name, report.comparison.metric)
        add(metric.heading, (score, after.scores[name]), metric.format)
    by_change = sorted(before.recall, key=lambda name: after.recall[name] - before.recall[name])
    for name, n_rows in report.class_rows.items():
        if name in by_change[:MOST_CLASSES_SHOWN]:
            title = f"Recall of {name} ({counted(n_rows, 'row')})"
            add(title, (before.recall[name], after.recall[name]), percent)
    if len(by_change) > MOST_CLASSES_SHOWN:
        rest = by_change[MOST_CLASSES_SHOWN:]
        means = [np.mean([model.recall[name] for name in rest]) for model in (before, after)]
        add(f"Mean recall of the {len(rest):,} that fell least", means, percent)
    if report.changed is not None:
        rows.append(("Predictions changed", "", percent(report.changed)))
    return rows


def report_remarks(report: PruningReport) -> list[str]:
    remarks = [report.refusal, _lost_classes(report), _hidden_cost(report), *report.notes]
    return [remark for remark in remarks if remark]


def _lost_classes(report: PruningReport) -> str | None:
    before = report.before.recall
    lost = [name for name, recall in report.after.recall.items() if recall == 0 < before[name]]
    if not lost:
        return None
    names = ", ".join(map(repr, lost[:MOST_CLASSES_SHOWN]))
    more = " and more" if len(lost) > MOST_CLASSES_SHOWN else ""
    return (
        f"The kept members get no test row of {names}{more} right, and the whole pool did. "
        "Keep more members if that matters."
    )


def _hidden_cost(report: PruningReport) -> str | None:
    """What plain accuracy overlooks where some classes are rare."""
    before, after, n_rows = report.before, report.after, report.class_rows
    if report.comparison.metric.name != "accuracy":
        return None
    if max(n_rows.values()) < _IMBALANCE * min(n_rows.values()):
        return None
    falls, remedies = [], []
    if (was := before.scores["roc_auc"]) - (now := after.scores["roc_auc"]) >= _AUC_FALL:
        falls.append(f"AUC falls from {was:.3f} to {now:.3f}")
        remedies.append("roc_auc")
    fell = {name: before.recall[name] - after.recall[name] for name in n_rows}
    much = [n for n in fell if fell[n] >= _RECALL_FALL and round(fell[n] * n_rows[n]) >= _ROWS_LOST]
    if much:
        name = max(much, key=fell.__getitem__)
        was, now = before.recall[name], after.recall[name]
        falls.append(f"the recall of {name!r} falls from {was:.0%} to {now:.0%}")
        remedies.append("balanced_accuracy")
    if not falls:
        return None
    return (
        f"The classes are imbalanced, and accuracy hides a cost: {', and '.join(falls)}. "
        f"If that matters, prune for the metric {' or '.join(remedies)}."
    )


def stop_remark(result: PruneResult) -> str:
    """A sentence to append, if the search stopped short of its end."""
    return _STOPS.get(result.stop_reason, "")


def shortlist_size(result: PruneResult, pool_size: int) -> int:
    """Among how many members the method searched."""
    shortlist = result.details.get("survivors", result.details.get("candidates"))
    return len(shortlist) if isinstance(shortlist, np.ndarray) else pool_size


def kept_weights(outputs: Table, result: PruneResult) -> list[float]:
    """The weights in the pruned model: the pruner's, times any that the model had."""
    if outputs.source is None:
        return result.weights.tolist()
    return Committee.of(outputs.source.members, result.members, result.weights).weights.tolist()


def members_table(selection: Table, result: PruneResult, metric: Any = None) -> pd.DataFrame:
    """The kept members, each with its weight and its score alone."""
    objective = own_objective(selection, metric)
    return pd.DataFrame(
        {
            "member": result.members,
            "name": [selection.member_names[index] for index in result.members],
            "weight": kept_weights(selection, result),
            f"selection_{objective.metric.name}": [objective.score([i]) for i in result.members],
        }
    )
