"""The report of a pruning: what was kept, how it scores, and what that saved."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ensprune._words import counted
from ensprune.pruners.base import Pruner
from ensprune.runs.choosing import Choice
from ensprune.runs.comparison import Blends, Comparison, compare_to_baselines
from ensprune.runs.defaults import method_name, mode_of
from ensprune.runs.folds import Folds
from ensprune.runs.kept import as_shares, kept_weights, shortlist_size, stop_remark
from ensprune.runs.measures import Measures, ModelFigures, measure_steps
from ensprune.runs.panels.early_exit import JudgedExit
from ensprune.runs.panels.prices import Prices
from ensprune.runs.report import Report, Section, TextTable
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS, Metric
from ensprune.scoring.predictions import Predictions

_MOST_MEMBERS_NAMED, _MOST_WEIGHTS_SHOWN = 60, 15


def report_steps(
    trial: Trial,
    pruner: Pruner,
    choice: Choice,
    seed: int | None,
    *,
    folds: Folds | None = None,
    file_format: str = ".joblib",
    notes: Sequence[str] = (),
    early_exit: JudgedExit | None = None,
    prices: Prices | None = None,
) -> Generator[None, None, PruningReport]:
    """Judge a choice on the trial's test rows, pausing often enough to be cancelled."""
    blend = folds and folds.blends.kept
    measures = yield from measure_steps(trial, choice.result, file_format, blend)
    report = PruningReport(
        trial, pruner, choice, seed, folds, measures, tuple(notes), early_exit, prices
    )
    report.comparison  # noqa: B018  worked out now, as part of the work
    return report


@dataclass(frozen=True, eq=False, repr=False)
class PruningReport(Report):
    """The kept members beside the whole pool, its best member and random subsets.

    Attributes:
        notes: How the rows were read and split, and why the metric was chosen.
    """

    trial: Trial
    pruner: Pruner
    choice: Choice
    seed: int | None
    folds: Folds | None
    measures: Measures
    notes: tuple[str, ...]
    early_exit: JudgedExit | None = None
    prices: Prices | None = None

    @property
    def title(self) -> str:
        return f"Pruning {counted(self.comparison.pool_size, 'member')} on {self.trial.rows.name}"

    @property
    def verdict(self) -> str:
        sizing = self.choice.sizing
        keeps_all = sizing and sizing.size == self.comparison.pool_size
        verdict = sizing.sentence if sizing and keeps_all else self.comparison.verdict
        if self.early_exit and self.choice.result.size > 1:
            return f"{verdict} {self.early_exit.sentence}"
        return verdict

    @cached_property
    def comparison(self) -> Comparison:
        return self._compared_by(self.measures.metric)

    @property
    def warnings(self) -> list[str]:
        data, details = self.trial.rows.dataset, self.choice.result.details
        read = [f"{data.name}: {text}" for text in data.warnings] if data else []
        return [*read, *filter(None, [details.get("note")]), *self.measures.remarks]

    def sections(self) -> list[Section]:
        sizing, is_whole = self.choice.sizing, self.choice.result.size == self.comparison.pool_size
        size: list[str | TextTable] = [sizing.sentence, sizing.table()] if sizing else []
        return [
            Section("Scores", [self.comparison.table(), self._best_member()]),
            Section("What was kept", [self._what_was_kept(), *self._steadiness()]),
            Section("The size", size[is_whole:]),  # the verdict has said why all are kept
            *(saving.section() for saving in (self.early_exit, self.prices) if saving),
            Section("Before and after", [self.measures.table(), *self.warnings]),
            Section("The rows", [self._rows(), *self.notes]),
        ]

    def _facts(self) -> dict[str, Any]:
        trial, (result, sizing), comparison = self.trial, self.choice, self.comparison
        outputs, on_test = trial.selection, comparison.on_test
        cost, full_pool_cost = self._costs() or (None, None)
        scores = accuracies = _scores(comparison)
        if comparison.metric.name != "accuracy":  # classes have their accuracies too
            by_class = "accuracy" in self.measures.after.scores and self._compared_by(
                METRICS["accuracy"]
            )
            accuracies = _scores(by_class) if by_class else dict.fromkeys(scores)
        sizes = [
            {"size": size, "accuracy": accuracy}
            | {n: getattr(tried, n) for n in ("score", "loss", "loss_interval", "loss_bound")}
            for size, accuracy, tried in (sizing.tries if sizing else ())
        ]
        return {
            "method": method_name(type(self.pruner)),
            "mode": mode_of(trial.pool),
            "seed": self.seed,
            "metric": comparison.metric.name,
            "members": result.members,
            "member_names": [outputs.member_names[index] for index in result.members],
            "weights": kept_weights(outputs, result),
            "voting": "soft" if isinstance(outputs, Predictions) else "hard",
            "size": result.size,
            "pool_size": comparison.pool_size,
            "cost": cost,
            "full_pool_cost": full_pool_cost,
            "stop_reason": result.stop_reason,
            "n_evaluations": result.n_evaluations,
            "split": trial.rows.kind,
            "folds": comparison.folds,
            "fold_weights": self.folds and self.folds.shares[:, result.members],
            "selected_on": comparison.selection_label,
            "training_rows": len(trial.split.train),
            "selection_rows": comparison.selection_rows,
            "sizing_rows": sizing.n_rows if sizing else 0,
            "test_rows": comparison.test_rows,
            **{f"{name}_score": score for name, score in scores.items()},
            **{f"{name}_accuracy": score for name, score in accuracies.items()},
            "best_member": comparison.best_member,
            "random_subset_test_range": comparison.random_test[1:],
            "difference_interval": on_test.interval,
            "within_noise": None if np.isnan(on_test.interval).any() else on_test.within_noise,
            "before": _figures(self.measures.before),
            "after": _figures(self.measures.after),
            "predictions_changed": self.measures.changed,
            "sizes": sizes,
            "early_exit": self.early_exit and self.early_exit.facts(),
            "prices": [offer._asdict() for offer in self.prices.offers] if self.prices else [],
            "warnings": self.warnings,
            "notes": self.notes,
        }

    def _compared_by(self, metric: Metric) -> Comparison:
        trial, result, measures = self.trial, self.choice.result, self.measures
        whole, kept = (answers.read_by(metric) for answers in measures.answers)
        blends = Blends(kept, whole, self.folds and self.folds.blends.best)
        found = compare_to_baselines(
            trial, result.members, result.weights, self.seed, metric=metric, blends=blends
        )
        if measures.whole_selection:  # the members' mean is then neither model's output
            whole = measures.whole_selection.read_by(metric)
            is_own = metric.name == result.metric
            found = replace(
                found,
                selection_score=result.selection_score if is_own else result.selection_accuracy,
                full_pool_selection_score=metric.score(trial.selection.target, whole),
            )
        return replace(found, folds=self.folds and len(self.folds.shares))

    def _costs(self) -> tuple[float, float] | None:
        """The kept members' cost and the whole pool's, if the user spoke of costs."""
        result, given = self.choice.result, self.trial.selection._costs
        if given is not None:
            return float(given[result.members].sum()), float(given.sum())
        if "cost" not in result.details:
            return None
        whole = self.measures.before.file_bytes or self.trial.selection.costs.sum()
        return result.details["cost"], float(whole)

    def _best_member(self) -> str:
        name = self.comparison.best_member
        if self.folds:
            rule = "mean" if isinstance(self.trial.selection, Predictions) else "vote"
            return (
                f"The whole pool is the plain {rule} of all members, and the best single member is "
                f"{name}. Each fold is scored with what was chosen without it."
            )
        return f"The best single member on the {self.comparison.selection_label} is {name}."

    def _what_was_kept(self) -> str:
        outputs, result = self.trial.selection, self.choice.result
        shares = as_shares(kept_weights(outputs, result))
        is_weighted = len(set(shares)) > 1
        names = [
            outputs.member_names[index] + f" ({share:.1%})" * is_weighted
            for index, share in zip(result.members, shares, strict=True)
        ]
        if len(names) > _MOST_MEMBERS_NAMED:
            names[_MOST_MEMBERS_NAMED:] = ["and more, which the JSON lists"]
        shortlist = shortlist_size(result, outputs.n_members)
        among = f", from a shortlist of {shortlist:,}" if shortlist < outputs.n_members else ""
        is_tabled = self.folds and result.size <= _MOST_WEIGHTS_SHOWN
        listed, spent = "" if is_tabled else f": {', '.join(names)}", ""
        if costs := self._costs():
            unit = " bytes" * (outputs._costs is None)
            spent = (
                f" The cost is {costs[0]:,.10g}{unit}, against the whole pool's {costs[1]:,.10g}."
            )
        return (
            f"{self.pruner.label} kept {result.size:,} of {outputs.n_members:,} members{among}"
            f"{listed}.{stop_remark(result)}{spent}"
        )

    def steadiness(self) -> TextTable:
        """The heaviest members' shares of the weight, on all the rows and from fold to fold."""
        assert self.folds is not None
        result, by_fold = self.choice.result, self.folds.shares
        final = np.zeros(by_fold.shape[1])
        final[result.members] = as_shares(result.weights)
        ever = np.flatnonzero(final.astype(bool) | by_fold.any(axis=0))
        heaviest = ever[np.lexsort((-by_fold.mean(axis=0)[ever], -final[ever]))]
        return [("Member", "Weight", "From fold to fold", "Kept in")] + [
            (
                self.trial.selection.member_names[member],
                f"{final[member]:.1%}",
                f"{by_fold[:, member].min():.0%} to {by_fold[:, member].max():.0%}",
                f"{np.count_nonzero(by_fold[:, member])} of {len(by_fold)}",
            )
            for member in heaviest[:_MOST_WEIGHTS_SHOWN]
        ]

    def _steadiness(self) -> list[TextTable]:
        return [self.steadiness()] if self.folds else []

    def _rows(self) -> str:
        comparison, n_training = self.comparison, len(self.trial.split.train)
        if self.folds:
            how = {"time": ", forward in time", "groups": " of whole groups"}
            return (
                f"The members and their weights are fitted on all {comparison.selection_rows:,} "
                f"rows, and judged by {comparison.folds} folds{how.get(self.trial.rows.kind, '')}."
            )
        jobs = [f"{n_training:,} rows train the members"] * bool(n_training)
        same = (
            "the same" if comparison.selects_on_training_rows else f"{comparison.selection_rows:,}"
        )
        jobs.append(f"{same} rows choose among them")
        jobs += [f"{sizing.n_rows:,} settle the size" for sizing in [self.choice.sizing] if sizing]
        return f"{', '.join(jobs)}, and {comparison.test_rows:,} test."


def _scores(comparison: Comparison) -> dict[str, Any]:
    return {
        prefix + rows: score
        for prefix, pair in comparison.scores.items()
        for rows, score in zip(("selection", "test"), pair, strict=True)
    }


def _figures(model: ModelFigures) -> dict[str, Any]:
    figures = dict(vars(model))
    scores = figures.pop("scores")
    return figures | {"auc" if name == "roc_auc" else name: scores[name] for name in scores}
