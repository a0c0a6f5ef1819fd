"""Finding how early a vote may stop, and judging that on rows that did not settle it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensprune._checks import check_number
from ensprune.pruners.result import PruneResult
from ensprune.runs.defaults import commonest_share
from ensprune.runs.folds import Part, held_out
from ensprune.runs.intervals import Difference, paired_difference
from ensprune.runs.panels.exit_policy import THRESHOLDS, ExitPolicy, as_blend, rule_of
from ensprune.runs.report import Section, TextTable
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective, Table, check_outputs

_MOST_NAMED = 12


def early_exit(
    votes: Table, result: PruneResult | None = None, max_changed: float = 0.01
) -> ExitPolicy:
    """Find how early a vote may stop, if a share of its answers may change.

    Members are asked in order of weight, or of weight for the price if costs were given. The
    truth plays no part.

    Args:
        votes: Votes or probabilities, on rows that the members did not train on.
        result: The members to ask, and their weights; by default the whole pool.
        max_changed: The share of the answers that may differ from those of the full vote. With
            fewer than 1 / `max_changed` rows to go by, none will.

    Returns:
        The policy.

    >>> from ensprune import Votes
    >>> votes = Votes([["a", "a", "b"], ["a", "b", "b"]], ["a", "b"])
    >>> early_exit(votes).apply(votes)[1].tolist()
    [2, 3]
    """
    check_outputs(votes)
    check_number("max_changed", max_changed, 0, 1, whole=False)
    _check_can_stop(votes)
    members = np.arange(votes.n_members) if result is None else votes._indices(result.members)
    weights = votes._own_weights[members] * (1 if result is None else result.weights)
    if (weights < 0).any() or not weights.any():
        raise ValueError("Early exit needs weights of 0 or more. Prune with another method.")
    members, weights = members[weights > 0], weights[weights > 0]
    prices = np.ones(len(members)) if votes._costs is None else votes._costs[members]
    order = np.lexsort((-weights, prices / weights))
    policy = ExitPolicy(
        names=tuple(votes.member_names[member] for member in members[order]),
        weights=tuple(weights[order].tolist()),
        threshold=1.0,
        classes=None if getattr(votes, "holds", "") == "answers" else tuple(votes.classes.tolist()),
        rule=rule_of(votes),
        _members=votes.source.members.take(members[order]) if votes.source else None,
    )
    spent = prices[order].cumsum()
    found = [_lowest(replace(policy, bend=bend), votes, max_changed) for bend in (0.0, 0.5)]
    return min(found, key=lambda pair: _mean(votes, spent[pair[1] - 1]))[0]


def _lowest(policy: ExitPolicy, votes: Table, max_changed: float) -> tuple[ExitPolicy, np.ndarray]:
    """The policy with its threshold lowered as far as is allowed, and whom each row then asks."""
    answers, asked = policy._replay(votes, THRESHOLDS)
    changed = np.array([_mean(votes, line != answers[-1]) for line in answers])
    # One more changed row than was seen makes the share hold on new rows too.
    too_many = (changed * votes.n_rows + 1) / (votes.n_rows + 1) > max_changed
    lowest = min(np.flatnonzero(too_many).max(initial=-1) + 1, len(THRESHOLDS) - 1)
    return replace(policy, threshold=float(THRESHOLDS[lowest])), asked[lowest]


def _mean(table: Table, by_row: np.ndarray) -> float:
    """As the table's `target` would take it, but with no need of the truth."""
    return float(np.average(by_row, weights=table.sample_weight))


def _check_can_stop(table: Table) -> None:
    if table.classes is None:
        raise ValueError("Early exit settles a vote among classes, and these members give numbers.")
    if getattr(table, "are_ranks", False):
        raise ValueError("Early exit settles a vote among classes, and ranks name no class.")
    if table.source is None:
        return
    if table.source.members.threshold or table.source.members.calibration:
        raise ValueError(
            "Early exit follows the leading class, and this model decides by a calibration or a "
            "threshold of its own. Give the ensemble inside it."
        )
    if table.source.training_rows:
        raise ValueError(
            "Members agree more on the rows that trained them, so early exit would stop too soon "
            "on new ones. Give it rows that they did not train on."
        )


@dataclass(frozen=True)
class JudgedExit:
    """A policy, and how those made in the same way did on the held-out rows.

    Attributes:
        asked: The mean number of members that a row asks.
        cost: What they cost on average, if costs were given.
        changed: The share of the answers that differ from those of all the kept members.
        difference: Its score beside theirs.
        fixed: The size and the score of the same order's first members, asked on every row.
    """

    policy: ExitPolicy
    max_changed: float
    asked: float
    cost: float | None
    changed: float
    difference: Difference
    fixed: tuple[int, float]

    @classmethod
    def of(
        cls, trial: Trial, result: PruneResult, parts: Sequence[Part], max_changed: float
    ) -> JudgedExit:
        """A metric of probabilities gives way to one of labels."""
        test, metric = trial.test, Objective.of(trial.test, trial.metric).metric
        if metric.needs != "labels":
            metric = METRICS["balanced_accuracy" if commonest_share(trial.rows) else "accuracy"]
        policies = [early_exit(part.selection, part.result, max_changed) for part in parts]

        def replayed(policy: ExitPolicy, part: Part) -> np.ndarray:
            answers, asked = policy._replay(part.test, [policy.threshold, 1])
            prices = np.zeros(test.n_members) if test._costs is None else test._costs
            spent = prices[test._indices(policy.names)].cumsum()[asked[0] - 1]
            return np.column_stack([*answers, asked[0], spent])

        early, full, asked, spent = held_out(parts, map(replayed, policies, parts)).T
        mean, size = test.target.mean, round(float(test.target.mean(asked)))
        first = (replace(p, names=p.names[:size], weights=p.weights[:size]) for p in policies)
        fixed = held_out(
            parts, (p._replay(t.test, [1])[0][0] for p, t in zip(first, parts, strict=True))
        )
        blends = [
            as_blend(answers.astype(np.intp), test.n_classes) for answers in (early, full, fixed)
        ]
        return cls(
            early_exit(trial.selection, result, max_changed),
            max_changed,
            float(mean(asked)),
            None if test._costs is None else float(mean(spent)),
            float(mean(early != full)),
            paired_difference(metric, test.target, blends[0], blends[1], trial.blocks),
            (size, metric.score(test.target, blends[2])),
        )

    @property
    def sentence(self) -> str:
        metric, cost = self.difference.metric, self.cost
        return (
            f"With early exit, a held-out row asks {self.asked:.1f} of the kept members on average"
            + ("" if cost is None else f", at a cost of {cost:,.3g}")
            + f", and the {metric.title} is {metric.format(self.difference.score)}."
        )

    def section(self) -> Section:
        policy, found, (size, fixed) = self.policy, self.difference, self.fixed
        show = found.metric.format
        table: TextTable = [
            ("On the held-out rows", "Members asked", "Answers changed", found.metric.heading),
            ("All the kept members", f"{len(policy.names):,}", "", show(found.baseline)),
            ("Early exit", f"{self.asked:.1f}", f"{self.changed:.1%}", show(found.score)),
            (f"Always the first {size:,}", f"{size:,}", "", show(fixed)),
        ]
        rule = (
            "Ask the members in this order, and add each one's weight to its answer. Stop as soon "
            "as one answer leads by more than is listed. Lower leads would change more than "
            f"{100 * self.max_changed:g}% of the answers on the rows that settled them."
        )
        steps = zip(policy.names[:_MOST_NAMED], policy.weights, policy.needed, strict=False)
        order: TextTable = [("Ask", "Weight", "Stop at a lead above")]
        order += [(name, f"{weight:.4g}", f"{lead:.4g}") for name, weight, lead in steps]
        if len(policy.names) > _MOST_NAMED:
            order.append(("and so on, as the policy's file has it", "", ""))
        return Section("Early exit", [table, rule, order])

    def facts(self) -> dict[str, Any]:
        found = self.difference
        return {
            "max_changed": self.max_changed,
            "order": self.policy.names,
            "threshold": self.policy.threshold,
            "bend": self.policy.bend,
            "mean_asked": self.asked,
            "mean_cost": self.cost,
            "changed": self.changed,
            "metric": found.metric.name,
            "test_score": found.score,
            "difference_interval": found.interval,
            "fixed_subset_size": self.fixed[0],
            "fixed_subset_test_score": self.fixed[1],
        }
