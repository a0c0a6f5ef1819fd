"""From rows to the members' outputs: divide the rows, train the pool and ask it."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import config_context

from ensprune._checks import as_seed
from ensprune._generators import completed
from ensprune._labels import label_codes
from ensprune._types import Indices, Seed
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.splits import Split
from ensprune.ensembles.adapters import is_list, members_of, unfreeze
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.inputs import ModelInputs
from ensprune.ensembles.members import Voting
from ensprune.pools.pool import Pool, make_pool
from ensprune.pruners.result import PruneResult
from ensprune.runs.rows import Rows, Source
from ensprune.runs.training import is_frozen, train_steps
from ensprune.scoring.asking import ask_members
from ensprune.scoring.metrics import METRICS, MetricLike, as_metric
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.target import Target

MAX_VOTES = 500_000_000  # rows times members
MAX_SHARES = 100_000_000  # rows times classes


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """A pool's outputs on the rows that choose its members, and on those that judge the choice.

    Attributes:
        rows: All the rows.
        split: Which of them do which job.
        pool: The fitted pool; None for a table of predictions.
        selection: The members' `Votes`, or their `Predictions` if they are averaged.
        test: The same on the test rows; None if there are none.
        metric: What the members are to be judged by; None is accuracy, or for numbers RMSE.
        blocks: Which test rows are one piece of evidence together, if any are.
    """

    rows: Rows
    split: Split
    pool: Any
    selection: Any
    test: Any
    metric: MetricLike | None = None
    blocks: Indices | None = None

    @property
    def dataset(self) -> Dataset:
        assert self.rows.dataset is not None
        return self.rows.dataset

    @property
    def selects_on_training_rows(self) -> bool:
        """Whether the rows that choose the members also trained them."""
        source = self.selection.source
        return source is not None and source.training_rows

    def first(self, size: int) -> Trial:
        """The trial that a pool of `size` with the same seed would give, without training it."""
        members = np.arange(size)
        return replace(
            self,
            pool=None if self.pool is None else self.pool.first(size),
            selection=self.selection.take(members=members),
            test=self.test.take(members=members),
        )

    def on_votes(self) -> Trial:
        """The trial of the labels that the members' probabilities imply."""
        return replace(self, selection=self.selection.votes, test=self.test.votes, metric=None)

    def judged_by(self, metric: MetricLike | None, pos_label: Any = None) -> Trial:
        """The trial that the same pool would give under another metric, without training it."""
        return ask_trial(Rows.of(self.rows, pos_label=pos_label), self.split, self.pool, metric)

    def tested_on(self, rows: Rows) -> Trial:
        """The same pool and selection rows, with these rows to test."""
        source = self.selection.source
        test = ask(source and source.members, rows, costs=self.selection._costs)
        return replace(self, test=test, blocks=rows.blocks)

    def committee(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> Committee:
        """These members of the fitted pool as the model to save, with any calibration refitted."""
        table = self.selection
        committee = Committee.of(table.source.members, members, weights)
        if table.classes is None:
            return committee
        y = table.classes[table.truth]
        with config_context(enable_metadata_routing=False):
            return committee.calibrated(table.source.X, y, table.sample_weight)

    def scored(self, result: PruneResult) -> PruneResult:
        """The result in the trial's metric, as the model that is saved scores."""
        table, objective = self.selection, Objective.of(self.selection, self.metric)
        committee = table.source and self.committee(result.members, result.weights)
        if not committee or committee.is_plain_mean:
            return result.rescored(objective)
        blend, accuracy = committee.outputs(table.source.X), np.nan
        if table.classes is not None:
            shares, blend = blend, np.zeros((table.n_rows, table.n_classes))
            blend[:, label_codes(committee.members.classes, table.classes)] = shares
            accuracy = METRICS["accuracy"].score(table.target, blend)
        refitted = {"calibration": committee.notes[0]} if committee.notes else {}
        return replace(
            result,
            selection_accuracy=accuracy,
            metric=objective.metric.name,
            _score=objective.metric.score(table.target, blend),
            details=result.details | refitted,
        )


def make_trial(*args: Any, **kwargs: Any) -> Trial:
    """`trial_steps`, run to its end."""
    return completed(trial_steps(*args, **kwargs))


def trial_steps(
    data: Source,
    pool: Any = "elm",
    size: int = 200,
    random_state: Seed = None,
    *,
    split: Split | None = None,
    holdout: bool = True,
    metric: MetricLike | None = None,
    pos_label: Any = None,
    voting: Voting | None = None,
    costs: Any = None,
    **dials: Any,
) -> Generator[float, None, Trial]:
    """Train a pool on 60% of the rows, and ask it about 20% to select and 20% to test.

    With nothing to train, half of the rows select and half test.

    Args:
        data: The rows. If they hold the members' outputs, there is no pool.
        pool: A kind for `make_pool`, an unfitted ensemble, or a `FrozenEstimator`.
        size: For `make_pool`.
        random_state: Seeds the split and the pool.
        split: Another division of the rows.
        holdout: False is for a pruner that needs none: the pool trains on the selection rows too,
            and all its training rows select. The test rows stay the same.
        metric, voting, costs: As for `ask`.
        pos_label: The positive class.
        dials: The other keywords of `make_pool`.

    Yields:
        The share of the members that are trained.
    """
    rows, seed = Rows.of(data, pos_label=pos_label), as_seed(random_state)
    if rows.holds_outputs:
        pool = None
    elif isinstance(pool, str):
        pool = make_pool(pool, size, seed, regression=rows.regression, **dials)
    trains = pool is not None and not is_frozen(pool)
    split = split or rows.usual_split(seed, trains=trains)
    if trains:
        check_metric(metric, rows)
        split = split if holdout else without_holdout(split)
        pool = yield from train_steps(pool, rows.take(split.train), seed)
    return ask_trial(rows, split, pool, metric, voting=voting, costs=costs)


def ask_trial(
    rows: Rows, split: Split, pool: Any, metric: MetricLike | None = None, **asking: Any
) -> Trial:
    """The trial of a pool that is fitted already."""
    is_seen = np.array_equal(split.train, split.selection)
    selection = ask(pool, rows.take(split.selection), metric, training_rows=is_seen, **asking)
    trial = Trial(rows, split, pool, selection, None, metric)
    return trial.tested_on(rows.take(split.test)) if len(split.test) else trial


def without_holdout(split: Split) -> Split:
    """The split in which every row but the test rows both trains and selects."""
    rows = np.concatenate([split.train, split.selection])
    return Split(rows, rows, split.test)


def ask(
    pool: Any,
    rows: Rows,
    metric: MetricLike | None = None,
    *,
    voting: Voting | None = None,
    training_rows: bool = False,
    costs: Any = None,
) -> Table:
    """The members' outputs, in the table that matches how they decide.

    Args:
        pool: Any fitted model that has members; None if the rows hold the outputs.
        rows: What to ask about.
        metric: A list of models, or a pool of this package, has no rule of its own. Its members
            vote, unless this metric reads probabilities.
        voting: Replaces the model's rule and its weights.
        training_rows: The rows are the pool's own training rows, in their order.
        costs: One for each member.
    """
    if rows.holds_outputs:
        return rows.X
    members, model = members_of(pool), unfreeze(pool)
    if voting is None and averages(metric) and (is_list(model) or isinstance(model, Pool)):
        voting = "soft"
    return ask_members(
        members.with_voting(voting) if voting else members,
        ModelInputs(members).shaped(rows.X),
        rows.y,
        training_rows=training_rows,
        pos_label=rows.pos_label,
        sample_weight=rows.weights,
        costs=costs,
    )


def averages(metric: MetricLike | None) -> bool:
    """Whether the metric reads probabilities, which a few votes give only coarsely."""
    return metric is not None and as_metric(metric).needs == "probabilities"


def check_metric(metric: MetricLike | None, rows: Rows) -> None:
    """Raise a ValueError, before any training, if the metric or the positive class cannot serve."""
    classes = None if rows.regression else np.unique(rows.y)
    target = Target.of(rows.y, classes=classes, pos_label=rows.pos_label)
    if metric is not None:
        as_metric(metric).check(target)


def check_limits(rows: Rows, n_members: int, n_rows: int) -> None:
    """Raise a ValueError, before any work, if so many rows would not fit in memory."""
    n_classes = 0 if rows.regression else len(pd.unique(rows.y))
    for count, noun, limit in (
        (n_members, "members", MAX_VOTES),
        (n_classes, "classes", MAX_SHARES),
    ):
        if count * n_rows > limit:
            raise ValueError(
                f"{count:,} {noun} times {n_rows:,} rows is more than the limit of "
                f"{limit:,}. Use at most {limit // count:,} rows."
            )
