"""A small model beside its forest and the other strategies, on test rows and on the clock."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_consistent_length

from ensprune._compat import take_rows
from ensprune._threads import one_thread
from ensprune._words import counted, in_bytes
from ensprune.runs.intervals import Difference, paired_difference
from ensprune.runs.measures import timed_predictions
from ensprune.scoring.target import Target
from ensprune.shrinking.frontier import Frontier, Point
from ensprune.shrinking.search import outputs_of
from ensprune.shrinking.strategies import STRATEGIES

BATCH_ROWS = 1_000


class Cost(NamedTuple):
    """What a model takes: bytes, and the seconds to predict one row and a batch on one thread."""

    n_bytes: int
    row_seconds: float
    batch_seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class ShrinkReport:
    """What shrinking saved, and what it cost. Printing it gives a short account.

    Attributes:
        strategy: What made the small model.
        small: Its bytes and times.
        whole: The forest's.
        selection_rows: How many rows compared the candidates.
        test_rows: How many judge.
        selection: The two models' scores on the rows that chose, with a paired interval.
        test: The same on the test rows.
        contenders: Each strategy's model for the same budget, by name: n_bytes, n_trees,
            n_splits, selection_score and test_score.
        verdict: Why this strategy was chosen, in a sentence or two.
    """

    strategy: str
    small: Cost
    whole: Cost
    selection_rows: int
    test_rows: int
    selection: Difference
    test: Difference
    contenders: pd.DataFrame
    verdict: str

    @property
    def batch_rows(self) -> int:
        """The size of the batch that was timed."""
        return min(self.test_rows, BATCH_ROWS)

    @property
    def sentence(self) -> str:
        """The saving and its price on the test rows."""
        metric, ratio = self.test.metric, self.whole.n_bytes / self.small.n_bytes
        saving = f" {ratio:,.{int(ratio < 10)}f} times smaller," * (ratio > 1.05)
        return (
            f"At {in_bytes(self.small.n_bytes)},{saving} the test "
            f"{metric.title} is {metric.format(self.test.score)} against the forest's "
            f"{metric.format(self.test.baseline)}. {self.test.sentence}"
        )

    def before_and_after(self) -> pd.DataFrame:
        """The forest's figures and the small model's, as text."""
        metric = self.test.metric
        rows = [
            [in_bytes(cost.n_bytes), *(f"{1000 * seconds:,.2f} ms" for seconds in cost[1:])]
            for cost in (self.whole, self.small)
        ]
        for difference in (self.selection, self.test):
            rows[0].append(metric.format(difference.baseline))
            rows[1].append(metric.format(difference.score))
        batch = counted(self.batch_rows, "row")
        columns = ["Size", "One row", batch, f"Selection {metric.title}", f"Test {metric.title}"]
        return pd.DataFrame(rows, ["Forest", "Small model"], columns)

    def strategies(self) -> pd.DataFrame:
        """The `contenders` as text."""
        table, metric = self.contenders, self.test.metric
        columns = {
            "Size": table.n_bytes.map(in_bytes),
            "Trees": table.n_trees.map("{:,}".format),
            "Splits": table.n_splits.map("{:,}".format),
            f"Selection {metric.title}": table.selection_score.map(metric.format),
            f"Test {metric.title}": table.test_score.map(metric.format),
        }
        return pd.DataFrame(columns).rename(STRATEGIES)

    def __repr__(self) -> str:
        tables = self.before_and_after().to_string(), self.strategies().to_string()
        return "\n\n".join([tables[0], self.sentence, tables[1], self.verdict])


def judged(frontier: Frontier, y: Any) -> Target:
    """Test labels or numbers, with the classes of the frontier's own."""
    own = frontier.target
    return replace(Target.of(y, classes=own.classes), positive=own.positive)


def report_on(frontier: Frontier, chosen: Point, budget: int, X: Any, y: Any) -> ShrinkReport:
    """Judge the point that was chosen for a budget on the test rows X and y."""
    check_consistent_length(X, y)
    metric, target, whole = frontier.metric, judged(frontier, y), frontier.whole
    rivals = frontier.contenders(budget)
    outputs = {p: outputs_of(p.model, X, target.classes is None) for p in {whole, *rivals.values()}}
    rows = {
        name: (p.n_bytes, p.n_trees, p.n_splits, p.score, metric.score(target, outputs[p]))
        for name in STRATEGIES
        if (p := rivals.get(name))
    }
    columns = ["n_bytes", "n_trees", "n_splits", "selection_score", "test_score"]
    tables = [take_rows(X, np.arange(min(n_rows, len(y)))) for n_rows in (1, BATCH_ROWS)]
    with one_thread():
        small, full = (
            Cost(p.n_bytes, *(timed_predictions(p.model, X)[1] for X in tables))
            for p in (chosen, whole)
        )
    return ShrinkReport(
        strategy=chosen.strategy,
        small=small,
        whole=full,
        selection_rows=len(frontier.target.y),
        test_rows=len(y),
        selection=frontier.difference(chosen, whole),
        test=paired_difference(metric, target, outputs[chosen], outputs[whole]),
        contenders=pd.DataFrame.from_dict(rows, orient="index", columns=columns),
        verdict=verdict(frontier, chosen, budget),
    )


def verdict(frontier: Frontier, chosen: Point, budget: int) -> str:
    """Why the choice fell as it did, and whether the forest was needed at all."""
    rivals, best = frontier.contenders(budget), frontier.choose(budget)
    title, afresh = STRATEGIES[best.strategy].lower(), rivals.get("retrain")
    if chosen is frontier.whole:
        return "The forest is kept whole."
    if len(rivals) == 1:
        return "No other strategy was tried, or has a model this small."
    if best is afresh:
        text = (
            "Training afresh wins, beyond noise on the selection rows. For a model of this size "
            "you do not need the forest: train a small boosted model."
        )
    elif best is not frontier.usual(rivals):
        text = f"The winner, beyond noise on the selection rows, is {title}."
    else:
        text = f"The default at this size is {title}, and no other strategy beats it beyond noise."
        if afresh and frontier.difference(afresh, best).within_noise:
            text += " Training afresh does as well, as far as the selection rows can tell."
    return "You named another strategy than would be chosen. " * (chosen is not best) + text
