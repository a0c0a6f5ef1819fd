"""What `ensprune prune` prints."""

import math
from typing import Any

from ensprune.cli.outputs import paragraph, text_table
from ensprune.runs.comparison import Comparison, compare_to_baselines
from ensprune.runs.pruning import PruningRun, PruningTask
from ensprune.runs.pruning_report import ModelFigures, PruningReport
from ensprune.runs.tables import (
    TextTable,
    comparison_rows,
    kept_weights,
    report_remarks,
    report_rows,
    shortlist_size,
    stop_remark,
)
from ensprune.scoring.predictions import Predictions

_MOST_MEMBERS_NAMED = 60


def as_object(task: PruningTask, run: PruningRun, report: PruningReport) -> dict[str, Any]:
    """Scores are in their metric's units; the losses of `sizes` are in those of --max-loss."""
    outputs, result, comparison = run.trial.selection, run.result, report.comparison
    bare_rule = "soft" if isinstance(outputs, Predictions) else "hard"
    cost, full_pool_cost = _costs(task, run) or (None, None)
    sizes = [
        {
            "size": tried.size,
            "score": tried.difference.score,
            "accuracy": tried.accuracy,
            "loss": tried.difference.loss,
            "loss_interval": tried.difference.loss_interval,
        }
        for tried in run.sizes
    ]
    return {
        "mode": task.mode,
        "seed": task.seed,
        "metric": comparison.metric.name,
        "members": result.members.tolist(),
        "member_names": [outputs.member_names[index] for index in result.members],
        "weights": kept_weights(outputs, result),
        "voting": outputs.source.members.voting if outputs.source else bare_rule,
        "size": result.size,
        "pool_size": comparison.pool_size,
        "cost": cost,
        "full_pool_cost": full_pool_cost,
        "stop_reason": result.stop_reason,
        "n_evaluations": result.n_evaluations,
        "selected_on": comparison.selection_label,
        "training_rows": len(run.trial.split.train),
        "selection_rows": comparison.selection_rows,
        "sizing_rows": run.sizing.n_rows if run.sizing else 0,
        "test_rows": comparison.test_rows,
        **{f"{name}_score": score for name, score in _scores(comparison).items()},
        **{f"{name}_accuracy": score for name, score in _accuracies(task, run, report).items()},
        "random_subset_test_range": [comparison.random_test.low, comparison.random_test.high],
        "difference_interval": comparison.on_test.interval,
        "within_noise": comparison.on_test.within_noise,
        "before": _figures(report.before),
        "after": _figures(report.after),
        "predictions_changed": report.changed,
        "sizes": sizes,
        "warnings": run.warnings + report_remarks(report),
    }


def as_text(task: PruningTask, run: PruningRun, report: PruningReport) -> str:
    parts = [
        paragraph(_what_was_kept(task, run)),
        *_sizing(task, run),
        text_table(comparison_rows(report.comparison)),
        paragraph(report.comparison.sentence),
        text_table(report_rows(report)),
        *map(paragraph, report_remarks(report)),
    ]
    return "\n\n".join(parts)


def _scores(comparison: Comparison) -> dict[str, float]:
    return {
        "selection": comparison.selection_score,
        "test": comparison.test_score,
        "full_pool_selection": comparison.full_pool_selection_score,
        "full_pool_test": comparison.full_pool_test_score,
        "random_subset_selection": comparison.random_selection.mean,
        "random_subset_test": comparison.random_test.mean,
    }


def _accuracies(task: PruningTask, run: PruningRun, report: PruningReport) -> dict[str, Any]:
    """Whatever the metric, classes have their accuracies too."""
    scores = _scores(report.comparison)
    if report.comparison.metric.name == "accuracy":
        return scores
    if task.data.regression:
        return dict.fromkeys(scores)
    trial, result = run.trial, run.result
    comparison = compare_to_baselines(
        result.members, result.weights, trial.selection, trial.test, task.seed, metric="accuracy"
    )
    as_saved = {"test": report.after, "full_pool_test": report.before}
    return _scores(comparison) | {name: each.scores["accuracy"] for name, each in as_saved.items()}


def _figures(model: ModelFigures) -> dict[str, Any]:
    figures = dict(vars(model))
    scores = figures.pop("scores")
    return figures | {"auc" if name == "roc_auc" else name: scores[name] for name in scores}


def _costs(task: PruningTask, run: PruningRun) -> tuple[float, float] | None:
    """The kept members' cost and the whole pool's, if the user spoke of costs."""
    if task.costs is None and "cost" not in run.result.details:
        return None
    costs = run.trial.selection.costs
    return None if costs is None else (float(costs[run.result.members].sum()), float(costs.sum()))


def _what_was_kept(task: PruningTask, run: PruningRun) -> str:
    outputs, result = run.trial.selection, run.result
    names = [
        outputs.member_names[index] + ("" if weight == 1 else f" (weight {weight:g})")
        for index, weight in zip(result.members, kept_weights(outputs, result), strict=True)
    ]
    if len(names) > _MOST_MEMBERS_NAMED:
        names[_MOST_MEMBERS_NAMED:] = ["and more, which --json lists"]
    shortlist = shortlist_size(result, outputs.n_members)
    among = f", from a shortlist of {shortlist:,}" if shortlist < outputs.n_members else ""
    spent = ""
    if costs := _costs(task, run):
        unit = " bytes" * (task.costs is None)
        spent = f" The cost is {costs[0]:,.10g}{unit}, against the whole pool's {costs[1]:,.10g}."
    return (
        f"{task.pruner.label} kept {result.size:,} of {outputs.n_members:,} members{among}: "
        f"{', '.join(names)}.{stop_remark(result)}{spent}"
    )


def _sizing(task: PruningTask, run: PruningRun) -> list[str]:
    if run.sizing is None:
        return []
    metric = run.sizes[0].difference.metric
    rows: TextTable = [("Members", metric.heading, f"Loss, {metric.unit}", "95% interval", "")]
    for tried in run.sizes:
        low, high = tried.difference.loss_interval
        interval = "unknown" if math.isnan(low) else f"{low:+.1f} to {high:+.1f}"
        rows.append(
            (
                f"{tried.size:,}",
                metric.format(tried.difference.score),
                f"{tried.difference.loss:.2f}",
                "whole pool" if tried.size == run.sizing.n_members else interval,
                "kept" if tried.size == run.result.size else "",
            )
        )
    sentence = (
        f"That is the smallest size tried whose loss is at most {task.max_loss:g}"
        f"{'' if metric.bounded else '%'} on {run.sizing.n_rows:,} sizing rows, which neither "
        "choose members nor test."
    )
    return [paragraph(sentence), text_table(rows)]
