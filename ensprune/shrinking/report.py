"""A small model beside its forest, whole trees and the other strategies, on test rows."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ensprune._words import counted, in_bytes
from ensprune.ensembles.model_files import model_bytes
from ensprune.runs.comparison import N_RANDOM_SUBSETS, Comparison
from ensprune.runs.intervals import Difference
from ensprune.runs.measures import Measures
from ensprune.runs.report import Report, Section, TextTable
from ensprune.runs.rows import Rows
from ensprune.scoring.target import Target
from ensprune.shrinking.choice import Shrunk
from ensprune.shrinking.search import outputs_of
from ensprune.shrinking.strategies import STRATEGIES

BATCH_ROWS = 1_000

_SLOWER = 1.25  # a smaller ratio of times may be the clock's noise


class Cost(NamedTuple):
    """What a model takes: bytes, and the seconds to predict one row and a batch on one thread."""

    n_bytes: int
    row_seconds: float
    batch_seconds: float


@dataclass(frozen=True, eq=False, repr=False)
class ShrinkReport(Report):
    """What shrinking saved, and what it cost.

    Attributes:
        small: The small model's bytes and times.
        whole: The forest's.
        selection: The two models' scores on the rows that chose, with a paired interval.
        test: The same on the test rows.
        contenders: Each strategy's model for the same budget, by name: n_bytes, n_trees,
            n_splits, selection_score and test_score.
        comparison: Both models beside the best single tree, and random trees of the same bytes.
        notes: How the rows were read and split, and why the metric was chosen.
    """

    shrunk: Shrunk
    small: Cost
    whole: Cost
    selection: Difference
    contenders: pd.DataFrame
    comparison: Comparison
    measures: Measures
    notes: tuple[str, ...]
    _rows: Rows
    _X: Any
    _target: Target

    @property
    def strategy(self) -> str:
        return self.shrunk.point.strategy

    @property
    def test(self) -> Difference:
        return self.comparison.on_test

    @property
    def selection_rows(self) -> int:
        return self.comparison.selection_rows

    @property
    def test_rows(self) -> int:
        return self.comparison.test_rows

    @property
    def batch_rows(self) -> int:
        """The size of the batch that was timed."""
        return min(self.test_rows, BATCH_ROWS)

    @property
    def title(self) -> str:
        return f"Shrinking a forest of {self.comparison.pool_size:,} on {self._rows.name}"

    @property
    def sentence(self) -> str:
        """The saving, and its price on the test rows and on the clock."""
        metric, size = self.test.metric, in_bytes(self.small.n_bytes)
        score = f"the test {metric.title} is {metric.format(self.test.score)}"
        if self.shrunk.point is self.shrunk.frontier.whole:
            return f"At {size}, {score}."
        ratio, slower = self.whole.n_bytes / self.small.n_bytes, ""
        saving = f" {ratio:,.{int(ratio < 10)}f} times smaller," * (ratio > 1.05)
        for place, n_rows in ((1, 1), (2, self.batch_rows)):
            if (times := self.small[place] / self.whole[place]) > _SLOWER:
                slower = (
                    f" It is slower than the forest: {times:,.1f} times on "
                    f"{counted(n_rows, 'row')}."
                )
        return (
            f"At {size},{saving} {score} against the forest's "
            f"{metric.format(self.test.baseline)}. {self.test.sentence}{slower}"
        )

    @property
    def verdict(self) -> str:
        alone = self.test.metric.format(self.comparison.best_on_test.score)
        enough = f"One whole tree is enough: the best alone scores {alone}. "
        return f"{enough * self.comparison.one_is_enough}{self.sentence} {self.shrunk.reason}"

    @property
    def warnings(self) -> list[str]:
        data = self._rows.dataset
        read = [f"{data.name}: {text}" for text in data.warnings] if data else []
        return [*read, *self.measures.remarks]

    @cached_property
    def frontier(self) -> pd.DataFrame:
        """Every candidate's figures, with its `test_score`."""
        frontier, target = self.shrunk.frontier, self._target
        outputs = (outputs_of(p.model, self._X, target) for p in (*frontier.points, frontier.whole))
        return frontier.table().assign(
            test_score=[frontier.metric.score(target, o) for o in outputs]
        )

    def model_file(self) -> bytes:
        """The small model in the format that was measured. ONNX is checked on the test rows."""
        point, file_format = self.shrunk.point, self.shrunk.frontier.file_format
        return point.content or model_bytes(point.model, file_format, self._X)

    def sections(self) -> list[Section]:
        is_small = self.shrunk.point is not self.shrunk.frontier.whole
        rows = f"{self.selection_rows:,} rows compare the candidates, and {self.test_rows:,} test."
        return [
            Section("Scores", [self.scores()]),
            Section("The size", [self.shrunk.sizing] * bool(is_small and self.shrunk.sizing)),
            Section("The strategies at this size", [self.strategies()]),
            Section("Before and after", [self.before_and_after(), *self.warnings]),
            Section("The rows", [rows, *self.notes]),
        ]

    def scores(self) -> TextTable:
        """The small model and its baselines on both sets of rows."""
        n_trees, size = self.comparison.pool_size, counted(self.comparison.size, "whole tree")
        titles = ["Small model", f"Forest of {n_trees:,}", "Best single tree"]
        titles.append(f"{N_RANDOM_SUBSETS} random draws of {size}")
        head, *rows = self.comparison.table()
        # A result that an earlier release stored does not know its baselines.
        known = 4 if self.shrunk.frontier.trees.random else 2
        return [head, *[(title, *row[1:]) for title, row in zip(titles, rows, strict=True)][:known]]

    def strategies(self) -> TextTable:
        """The `contenders` as text."""
        metric = self.test.metric
        head = ("Strategy", "Size", "Trees", "Splits", "Selection", f"Test {metric.title}")
        return [head] + [
            (
                STRATEGIES[name],
                in_bytes(size),
                f"{trees:,}",
                f"{splits:,}",
                *map(metric.format, scores),
            )
            for name, size, trees, splits, *scores in self.contenders.itertuples()
        ]

    def before_and_after(self) -> TextTable:
        """The forest's figures and the small model's."""
        head, trees, size, *scores = self.measures.table()
        times = [
            (f"Time for {counted(n_rows, 'row')}", *(f"{1000 * s:,.2f} ms" for s in seconds))
            for n_rows, *seconds in zip(
                (1, self.batch_rows), self.whole[1:], self.small[1:], strict=True
            )
        ]
        return [head, ("Trees", *trees[1:]), size, *times, *scores]

    def _facts(self) -> dict[str, Any]:
        frontier, measures, comparison = self.shrunk.frontier, self.measures, self.comparison
        return {
            "strategy": self.strategy,
            "n_bytes": self.small.n_bytes,
            "full_n_bytes": self.whole.n_bytes,
            "file_format": frontier.file_format,
            "seed": frontier.seed,
            "metric": self.test.metric.name,
            "split": frontier.split,
            **{
                f"{prefix}{rows}_score": score
                for prefix, pair in comparison.scores.items()
                for rows, score in zip(("selection", "test"), pair, strict=True)
            },
            "best_member": comparison.best_member,
            "random_subset_size": comparison.size,
            "difference_interval": self.test.interval,
            "within_noise": None if np.isnan(self.test.interval).any() else self.test.within_noise,
            "selection_rows": self.selection_rows,
            "test_rows": self.test_rows,
            "batch_rows": self.batch_rows,
            "before": self.whole._asdict() | {"recall": measures.before.recall},
            "after": self.small._asdict() | {"recall": measures.after.recall},
            "contenders": self.contenders.to_dict("index"),
            "frontier": frontier.table().to_dict("records"),
            "warnings": self.warnings,
            "notes": self.notes,
        }
