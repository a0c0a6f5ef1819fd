"""The report of a diagnosis: five questions about a pool, each answered from its own figures."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import pandas as pd

from ensprune._types import Floats
from ensprune._words import counted
from ensprune.diversity import GoodBad
from ensprune.diversity.voices import Forecast, kish_size, mean_correlation
from ensprune.pruners.result import PruneResult
from ensprune.runs.comparison import AS_GOOD
from ensprune.runs.intervals import Difference
from ensprune.runs.report import Report, Section, TextTable
from ensprune.scoring.metrics import METRICS, Metric
from ensprune.scoring.objective import Table
from ensprune.scoring.votes import Votes

MAX_CHANGED = 0.01  # of the answers, in the early exit that is suggested

_MOST_LISTED, _MOST_NAMED = 40, 12


class Payoff(NamedTuple):
    """What combining the members gains, on folds that did not choose them.

    Attributes:
        method: The name of the pruner that gave `result`, on all the rows.
        pruned: What it keeps, against the whole pool.
        alone: The best member, against the better of those two.
        mean_asked: How many members early exit would ask on a row, where it applies.
    """

    method: str
    result: PruneResult
    pruned: Difference
    alone: Difference
    mean_asked: float | None = None

    @property
    def prunes(self) -> bool:
        """Whether the pruned pool does about as well as the whole, or better."""
        return self.pruned.loss <= AS_GOOD[self.pruned.metric.unit] / 2


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Report):
    """Print it, show it in a notebook, or call `to_dict` or `save`.

    Attributes:
        members: A line for each, best first: its `name` and `score`; the `closest` other member and
            the `correlation` of their errors; the pool's `score_without` it; and the share of the
            rows on which it `abstains`, if any member does.
        correlations: Of every two members' errors, in the table's order.
        copies: The groups of near copies, by name, each with its best member first.
        best_held_out: The score on each fold of the member that is best on the other folds.
        some_right: The share of the rows on which any member is right; None for numbers.
        diversity: The good and bad diversity of the members' labels, if they can vote.
        payoff: None for marks of right and wrong, which cannot vote.
        forecast: None unless the members are many and alike.
        command: How the command line would prune the same rows; None in Python.
    """

    table: Table
    name: str
    metric: Metric
    members: pd.DataFrame
    correlations: Floats
    copies: list[list[str]]
    best_held_out: float
    some_right: float | None
    diversity: GoodBad | None
    payoff: Payoff | None
    forecast: Forecast | None
    notes: tuple[str, ...]
    command: str | None = None

    @property
    def correlation(self) -> float:
        """The mean correlation of two members' errors."""
        return mean_correlation(self.correlations)

    @property
    def effective_votes(self) -> float:
        """How many members with independent errors would average out as well as these do."""
        return kish_size(len(self.members), self.correlation)

    @property
    def best_member(self) -> str:
        """The name of the one that scores best alone."""
        return self.members["name"].iloc[0]

    @property
    def one_is_enough(self) -> bool:
        """Whether all are near copies, or the best is known to do about as well as an ensemble."""
        bound = self.payoff.alone.loss_bound if self.payoff else float("inf")
        return self._are_copies or bound <= AS_GOOD[self.metric.unit]

    @property
    def title(self) -> str:
        return f"A diagnosis of {len(self.members):,} members on {self.name}"

    @property
    def verdict(self) -> str:
        show, payoff, size = self.metric.format, self.payoff, len(self.members)
        voices = f"The {size:,} members amount to {self.effective_votes:.1f} independent voices"
        voices += ", since they are near copies." if self._are_copies else "."
        by = "" if self.metric.name == "accuracy" else f", by {self.metric.title}"
        scores = f"On held-out rows{by}, the best member scores {show(self.best_held_out)}"
        keep_one = f"One member is enough: keep {self.best_member}."
        if payoff is None:
            lead = keep_one if self.one_is_enough else "Marks cannot show whether a vote pays."
            return f"{lead} {voices} {scores}."
        pruned, kept = payoff.pruned, payoff.result.size
        whole = f"all {size:,} together {show(pruned.baseline)}"
        best_few = f", {whole}, and {kept:,} chosen and weighted ones {show(pruned.score)}"
        scores += best_few if kept > 1 else f", and {whole}"
        if self.one_is_enough:
            gains = not payoff.alone.within_noise and payoff.alone.loss > AS_GOOD[self.metric.unit]
            slips = f"Keep one member, {self.best_member}: the others only even out its slips."
            lead = slips if gains else keep_one
        elif payoff.alone.loss <= 0:
            lead = f"One member may be enough: {self.best_member}."
        elif payoff.alone.within_noise:
            lead = "Combining the members seems to pay, but the rows are too few to be sure."
        elif self.metric.shortfall(pruned.baseline, self.best_held_out) >= 0:
            lead = f"Combining all {size:,} does not pay, but weighing {kept:,} of them does."
        else:
            lead = "Combining the members pays."
        return f"{lead} {voices} {scores}."

    @property
    def advice(self) -> str:
        """What to do next."""
        payoff = self.payoff
        if self._keeps_one:
            return (
                f"Ask only {self.best_member}. To do better, add a member that is about as good "
                "and makes other mistakes."
            )
        if payoff is None:
            return "Save each member's answers in place of its marks, and diagnose those."
        result = payoff.result
        heaviest = [
            result.member_names[place] for place in (-result.weights).argsort(kind="stable")
        ]
        keep = f"Keep {counted(result.size, 'member')}, heaviest first: {_some(heaviest)}."
        keep = keep if payoff.prunes else "Keep them all, since a few chosen ones did worse."
        if payoff.mean_asked is None:
            return keep
        return (
            f"{keep} If {MAX_CHANGED:.0%} of the answers may change, early exit asks only "
            f"{payoff.mean_asked:.1f} of them on the average row."
        )

    @property
    def next_call(self) -> str | None:
        """The command, or the line of Python, that follows the advice."""
        if (payoff := self.payoff) is None or self._keeps_one:
            return None
        options: dict[str, Any] = {"method": payoff.method if payoff.prunes else "bagging"}
        is_usual = self.metric.name == "accuracy" and isinstance(self.table, Votes)
        if self.metric.name in METRICS and not is_usual and "--metric" not in (self.command or ""):
            options["metric"] = self.metric.name
        if payoff.mean_asked is not None:
            options["early_exit"] = MAX_CHANGED
        if self.command is None:
            return f"prune(table, {', '.join(f'{k}={v!r}' for k, v in options.items())})"
        flags = (f"--{key.replace('_', '-')} {value}" for key, value in options.items())
        return " ".join([self.command, *flags])

    def sections(self) -> list[Section]:
        errors, call = "residuals" if self.some_right is None else "errors", self.next_call
        how: list[TextTable] = [[("This does it:",), (call,)]] if call else []  # so never wrapped
        voices = (
            f"Two members' {errors} have a mean correlation of {self.correlation:.2f}, so the "
            f"{len(self.members):,} average out no better than {self.effective_votes:.1f} "
            "independent members would."
        )
        return [
            Section("What next?", [self.advice, *how]),
            Section("Does the vote pay?", self._scores()),
            Section("How many independent voices?", [voices]),
            Section("Who is redundant?", self._redundancy()),
            Section("Would more members help?", [self._more_members()] if self.payoff else []),
            Section("The rows", self.notes),
        ]

    def _facts(self) -> dict[str, Any]:
        payoff = self.payoff
        return {
            "metric": self.metric.name,
            "rows": self.table.n_rows,
            "pool_size": len(self.members),
            "one_is_enough": self.one_is_enough,
            "effective_votes": self.effective_votes,
            "correlation": self.correlation,
            "best_member": self.best_member,
            "best_member_test_score": self.best_held_out,
            "mean_member_score": self.members["score"].mean(),
            "full_pool_test_score": payoff and payoff.pruned.baseline,
            "some_member_right": self.some_right,
            "diversity": self.diversity and asdict(self.diversity),
            "pruned": payoff
            and {
                "method": payoff.method,
                "member_names": payoff.result.member_names,
                "weights": payoff.result.weights,
                "selection_score": payoff.result.selection_score,
                "test_score": payoff.pruned.score,
            },
            "mean_asked": payoff and payoff.mean_asked,
            "near_copies": self.copies,
            "forecast": self.forecast and self.forecast._asdict(),
            "members": self.members.to_dict("records"),
            "advice": self.advice,
            "next_call": self.next_call,
            "notes": self.notes,
        }

    @property
    def _are_copies(self) -> bool:
        return any(len(group) == len(self.members) for group in self.copies)

    @property
    def _keeps_one(self) -> bool:
        return self.one_is_enough or (self.payoff is not None and self.payoff.alone.loss <= 0)

    def _scores(self) -> list[str | TextTable]:
        show, payoff, scores = self.metric.format, self.payoff, self.members["score"]
        table: TextTable = [
            (self.metric.heading, f"All {self.table.n_rows:,} rows", "Held-out folds"),
            (f"Best member, {self.best_member}", show(scores.iloc[0]), show(self.best_held_out)),
            ("Average member", show(scores.mean()), ""),
        ]
        words = ["Whatever is chosen on some rows looks too good on them, so trust the folds."]
        if payoff:
            kept = f"The {payoff.result.size:,} that {payoff.method} keeps"
            table += [
                (
                    f"All {len(scores):,} together",
                    show(self.table.score(metric=self.metric)),
                    show(payoff.pruned.baseline),
                ),
                (kept, show(payoff.result.selection_score), show(payoff.pruned.score)),
            ]
            gain = payoff.alone.reversed()
            words += ["Compare the better ensemble with the best member.", gain.sentence]
        if self.some_right is not None:
            words.append(f"Some member is right on {self.some_right:.1%} of the rows.")
        if terms := self.diversity:
            words.append(
                f"Against the average member, an equal vote gains {100 * terms.good:.1f} points "
                f"by overruling wrong answers (good diversity), and loses {100 * terms.bad:.1f} by "
                "overruling right ones (bad diversity)."
            )
        return [table, " ".join(words)]

    def _redundancy(self) -> list[str | TextTable]:
        show, listed = self.metric.format, self.members[:_MOST_LISTED]
        groups = [
            f"{counted(len(group), 'member')} make nearly the same mistakes, and the first is the "
            f"best: {_some(group)}."
            for group in self.copies[:_MOST_NAMED]
        ]
        columns = {
            "Member": listed["name"],
            self.metric.heading: listed["score"].map(show),
            "Abstains": "abstains" in listed and listed["abstains"].map("{:.0%}".format),
            "Pool without it": "score_without" in listed and listed["score_without"].map(show),
            "Errs most like": listed["closest"] + listed["correlation"].map(" ({:.2f})".format),
        }
        columns = {title: cells for title, cells in columns.items() if cells is not False}
        table = [tuple(columns), *zip(*columns.values(), strict=True)]
        cut = [f"These are the best {_MOST_LISTED}."] * (len(self.members) > _MOST_LISTED)
        return [*(groups or ["No two members are near copies."]), table, *cut]

    def _more_members(self) -> str:
        if self.forecast is None:
            return "There is no forecast for more members: it needs ten or more of one kind."
        whole, (doubled, limit) = self.table.score(metric=self.metric), self.forecast
        if self.metric.shortfall(whole, limit) < AS_GOOD[self.metric.unit] / 4:
            return "More members of this kind would add next to nothing."
        return (
            "More members of this kind would help. By the trend of smaller subsets, twice as many "
            f"would score about {self.metric.format(doubled)}, and very many "
            f"{self.metric.format(limit)}."
        )


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more:,} more" * (more > 0)
