"""The one path from data to votes, for the dashboard, the command and the studies."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune._generators import completed
from ensprune._types import Indices
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.readers.outputs import member_outputs
from ensprune.datasets.splits import Split, split_rows
from ensprune.ensembles.adapters import is_list, unfreeze
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.members import Members, Voting
from ensprune.pools.pool import Pool, make_pool
from ensprune.scoring.metrics import as_metric
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.target import Target
from ensprune.scoring.votes import Votes


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """A pool's outputs on the rows that choose its members, and on those that judge the choice.

    Attributes:
        dataset: The whole table.
        split: Which of its rows do which job.
        pool: The fitted pool; None for a table of predictions.
        selection: The members' `Votes`, or their `Predictions` if there are no votes to count.
        test: The same on the test rows.
        metric: What the members are to be judged by; None is the accuracy of their plurality.
    """

    dataset: Dataset
    split: Split
    pool: Any
    selection: Any
    test: Any
    metric: Any = None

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

    def judged_by(self, metric: Any, pos_label: Any = None) -> Trial:
        """The trial that the same pool would give under another metric, without training it."""
        ask = partial(dataset_votes, self.dataset, self.pool, metric=metric, pos_label=pos_label)
        selection = ask(self.split.selection, training_rows=self.selects_on_training_rows)
        return replace(self, selection=selection, test=ask(self.split.test), metric=metric)

    def committee(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> Committee:
        """These members of the fitted pool, as the model to save."""
        return committee_of(self.selection, members, weights)


def make_trial(*args: Any, **kwargs: Any) -> Trial:
    """`trial_steps`, run to its end."""
    return completed(trial_steps(*args, **kwargs))


def trial_steps(
    dataset: Dataset,
    kind: str = "elm",
    size: int = 200,
    random_state: int | None = None,
    *,
    split: Split | None = None,
    holdout: bool = True,
    metric: Any = None,
    pos_label: Any = None,
    shuffle: bool = True,
    **pool_options: Any,
) -> Generator[float, None, Trial]:
    """Train a pool on 60% of the rows, and collect its outputs on 20% to select and 20% to test.

    Args:
        dataset: The table. Its weights, its groups and whether it is a regression are honoured.
        kind: As in `make_pool`.
        size: As in `make_pool`.
        random_state: Seeds the split and the pool.
        split: Another division of the rows.
        holdout: False is for a pruner that needs none: the pool trains on the selection rows too,
            and all its training rows select. The test rows stay the same.
        metric: Under a metric of probabilities, the members are averaged.
        pos_label: The positive class.
        shuffle: False keeps the rows in order.
        pool_options: The dials, and the other keywords of `make_pool`.

    Yields:
        The share of the members that are trained.

    Returns:
        The trial.
    """
    pool = make_pool(kind, size, random_state, **{"regression": dataset.regression} | pool_options)
    if split is None:
        split = split_dataset(dataset, random_state=random_state, shuffle=shuffle)
    split = split if holdout else without_holdout(split)
    yield from pool.fit_steps(*dataset_rows(dataset, split.train))
    judged = {"metric": metric, "pos_label": pos_label}
    selection = dataset_votes(dataset, pool, split.selection, training_rows=not holdout, **judged)
    test = dataset_votes(dataset, pool, split.test, **judged)
    return Trial(dataset, split, pool, selection, test, metric)


def predictions_trial(
    table: Dataset,
    random_state: int | None = None,
    *,
    split: Split | None = None,
    metric: Any = None,
    pos_label: Any = None,
    shuffle: bool = True,
) -> Trial:
    """A trial from a table whose columns are the members' predictions: half select, half test."""
    if split is None:
        halves = {"selection": 0.5, "test": 0.5}
        split = split_dataset(table, **halves, random_state=random_state, shuffle=shuffle)
    selection, test = (dataset_votes(table, None, rows, pos_label=pos_label) for rows in split[1:])
    return Trial(table, split, None, selection, test, metric)


def check_metric(metric: Any, y: Any, pos_label: Any, *, regression: bool) -> None:
    """Raise a ValueError, before any training, if the metric or the positive class cannot serve."""
    target = Target.of(y, classes=None if regression else np.unique(y), pos_label=pos_label)
    if metric is not None:
        as_metric(metric).check(target)


def without_holdout(split: Split) -> Split:
    """The split in which every row but the test rows both trains and selects."""
    rows = np.concatenate([split.train, split.selection])
    return Split(rows, rows, split.test)


def split_dataset(dataset: Dataset, **options: Any) -> Split:
    """`split_rows`, with the dataset's own groups and kind of target."""
    return split_rows(dataset.y, groups=dataset.groups, regression=dataset.regression, **options)


def dataset_rows(dataset: Dataset, rows: Indices) -> tuple[pd.DataFrame, pd.Series, Any]:
    """The attributes, the truth and the weights, or None, of some rows."""
    weights = None if dataset.sample_weight is None else np.asarray(dataset.sample_weight)[rows]
    return dataset.X.iloc[rows], dataset.y.iloc[rows], weights


def for_model(dataset: Dataset, model: Any) -> Dataset:
    """The dataset with just the columns that the model knows by name, in the model's order."""
    names = list(getattr(Members.of(model).reader, "feature_names_in_", dataset.X.columns))
    if missing := [name for name in names if name not in dataset.X.columns]:
        raise ValueError(f"{dataset.name} has no column {missing[0]!r}, which the model needs.")
    return replace(dataset, X=dataset.X[names])


def model_input(model: Any, X: pd.DataFrame) -> Any:
    """X as the model was fitted: a frame if it knows column names, else an array or texts."""
    members = Members.of(model)
    if members.preprocessing and hasattr(members.preprocessing[0][1], "build_analyzer"):
        return X.iloc[:, 0]
    reader = members.reader
    fitted_on_array = hasattr(reader, "n_features_in_") and not hasattr(reader, "feature_names_in_")
    return X.to_numpy() if fitted_on_array else X


def dataset_votes(
    dataset: Dataset,
    pool: Any,
    rows: Indices,
    *,
    pos_label: Any = None,
    costs: Any = None,
    **options: Any,
) -> Any:
    """`pool_outputs` on some rows of a dataset. With no pool, its columns are the outputs."""
    given = {"pos_label": dataset.pos_label if pos_label is None else pos_label, "costs": costs}
    if pool is None:
        return member_outputs(dataset, rows, **given)
    X, y, weights = dataset_rows(dataset, rows)
    return pool_outputs(pool, model_input(pool, X), y, sample_weight=weights, **given, **options)


def pool_outputs(
    fitted: Any, X: Any, y: Any, *, metric: Any = None, voting: Voting | None = None, **options: Any
) -> Votes | Predictions:
    """Ask a fitted pool's members, and settle the rule by which a search and its model join them.

    Args:
        fitted: Any model that has members.
        X: The rows to ask about.
        y: Their truth.
        metric: What the members will be judged by.
        voting: Replaces the model's rule and weights. None keeps them, but averages a list, or a
            pool of this package, under a metric of probabilities.
        options: The keywords of `Votes.from_pool`.

    Returns:
        The votes, or for regression the predictions. Their source's members carry the rule.
    """
    members, model = Members.of(fitted), unfreeze(fitted)
    if members.regression:
        return Predictions.from_pool(members, X, y, **options)
    if voting is None and averages(metric) and (is_list(model) or isinstance(model, Pool)):
        voting = "soft"
    return Votes.from_pool(members.with_voting(voting) if voting else members, X, y, **options)


def averages(metric: Any) -> bool:
    """Whether the metric reads probabilities, which a few votes give only coarsely."""
    return metric is not None and as_metric(metric).needs == "probabilities"


def committee_of(
    outputs: Votes | Predictions,
    members: ArrayLike | None,
    weights: ArrayLike | None,
    voting: Voting | None = None,
) -> Committee:
    """Some of the fitted members behind these outputs, with any calibration refitted on them."""
    assert outputs.source is not None
    committee = Committee.of(outputs.source.members, members, weights, voting)
    if outputs.classes is None:
        return committee
    y = outputs.classes[outputs.truth]
    return committee.calibrated(outputs.source.X, y, outputs.sample_weight)
