"""The table that every pruner reads: what each member predicted on each row, and the truth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_weights
from ensprune._labels import Coded, as_array, as_labels, code_predictions, code_truth, unite
from ensprune._types import Floats, Indices
from ensprune.ensembles.shares import ballot_shares
from ensprune.kernels import blends, duels, scoring
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.outputs import (
    Costs,
    Outputs,
    VoteSource,
    as_masks,
    as_pandas,
    member_names,
    members_behind,
)
from ensprune.scoring.target import decisions

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from ensprune.ensembles.members import Members

MAX_REPEATED_ROWS = 10_000  # or twice the rows, if that is more

_MAX_TABLE_ROWS = 20_000  # beyond this, lookup tables cost more memory than they save time


class Votes(Outputs):
    """The labels that the members predicted, beside the true ones.

    Every vote is by plurality, and a tie goes to the first class in sorted order. Fitted members
    keep any vote weights and threshold of their model. Wherever `members` is asked for, give
    indices, names or a boolean mask; None is the whole pool. Treat the arrays as read-only.

    A missing prediction is an abstention. It casts no vote, and is wrong for the member's own
    accuracy and for diversity. A row on which every voter abstains is wrong, and has no label.

    Args:
        predictions: Labels, (n_samples, n_members). A DataFrame's columns name the members.
        y: The true labels.
        pos_label: The positive class, which F1 and average precision need unless it is 1 or True.
        sample_weight: How much each row counts in every score.
        costs: What each member costs, in order or by name, for a search with `max_cost`.

    Attributes:
        classes: Every label that was predicted or is true, sorted.
        truth: Each row's true class, as an index into `classes`.
        member_names: One name for each column.
        source: The fitted members and their input; None for bare predictions.
        holds: "labels"; "answers" for open answers; "marks" for a table of right and wrong.

    >>> votes = Votes([["a", "a", "b"], ["a", "b", "b"]], ["a", "b"])
    >>> votes.accuracy(), votes.accuracy([0])
    (1.0, 0.5)
    """

    _voting = "hard"
    holds: ClassVar[str] = "labels"

    classes: NDArray[Any]
    truth: NDArray[np.intp]

    def __init__(
        self,
        predictions: ArrayLike,
        y: ArrayLike,
        *,
        pos_label: Hashable = None,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> None:
        table = as_pandas(predictions)
        table = table if isinstance(table, pd.DataFrame) else as_array(table)
        _check_shape(table.shape)
        names, truth = member_names(table, table.shape[1]), code_truth(y, len(table))
        coded = unite(list(code_predictions(table)), truth)
        self._fill(*coded, names, None, pos_label, sample_weight, costs)

    @classmethod
    def from_pool(
        cls,
        fitted: BaseEstimator | Sequence[BaseEstimator] | Members,
        X: ArrayLike,
        y: ArrayLike,
        *,
        training_rows: bool = False,
        pos_label: Hashable = None,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> Votes:
        """Ask the members of a fitted model for their labels.

        They then vote, even if their model averages, as a forest does. `Predictions` average.

        Args:
            fitted: A forest, bagging or voting model, Pipeline or list of classifiers.
            X: The rows to ask about.
            y: Their true labels.
            training_rows: X is the model's own training table, in its order.
            pos_label: As for `Votes`.
            sample_weight: As for `Votes`.
            costs: As for `Votes`; by default each member's size in bytes.

        Returns:
            The votes, with the members as their `source`.
        """
        members = members_behind(fitted)
        if members.classes is None:
            raise ValueError("A regressor's members do not vote. Use Predictions.from_pool.")
        codes = members.predict_codes(X)
        _check_shape(codes.shape)
        predictions: Coded = codes.T, members.classes.tolist()
        source = VoteSource.of(members, X, len(codes), training_rows)
        coded = unite([predictions], code_truth(y, len(codes)))
        return cls.__new__(cls)._fill(
            *coded, members.names, source, pos_label, sample_weight, costs
        )

    @property
    def votes(self) -> Votes:
        """These votes themselves, as `Predictions` has its `votes`."""
        return self

    @property
    def codes(self) -> NDArray[Any]:
        """The predictions as indices into `classes`, (rows, members). `n_classes` is no answer."""
        return self._by_member.T

    @cached_property
    def abstains(self) -> bool:
        """Whether any member abstains on any row."""
        return int(self._by_member.max()) == self.n_classes

    def labels(self, codes: ArrayLike) -> NDArray[Any]:
        """Name the classes.

        Args:
            codes: As `codes` holds them, or as `vote` gives them.

        Returns:
            Their labels, with None for no answer.
        """
        return as_labels(codes, self.classes)

    @cached_property
    def correct(self) -> NDArray[np.bool_]:
        """Who is right where, (rows, members)."""
        return (self._by_member == self.truth.astype(self._by_member.dtype)).T

    @cached_property
    def member_hits(self) -> NDArray[np.int64]:
        """How many rows each member gets right."""
        return np.bitwise_count(self._correct_bits).sum(axis=1, dtype=np.int64)

    @property
    def member_accuracies(self) -> NDArray[np.float64]:
        """Each member's own accuracy."""
        if self.sample_weight is None:
            return self.member_hits / self.n_rows
        return np.array([self.target.mean(right) for right in self.correct.T])

    def tally(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> NDArray[Any]:
        """Count the votes for each class, without any weights of the members' own model.

        Args:
            members: Who votes. One listed twice votes twice.
            weights: The vote weight of each of `members`, which may be negative.

        Returns:
            (rows, classes): integers, unless there are `weights`.
        """
        chosen = self._indices(members)
        tally = np.zeros((self.n_rows, self.n_classes))
        self._add(chosen[None], as_weights(weights, len(chosen))[None], tally.T[None])
        return tally.astype(np.int64) if weights is None else tally

    def blend(self, members: ArrayLike | None = None, weights: ArrayLike | None = None) -> Floats:
        """Find each class's share of the vote.

        Args:
            members: Who votes. One listed twice votes twice.
            weights: The weight of each of `members`, times any that it has in its own model.

        Returns:
            (rows, classes), with rows that add up to 1, less the share that abstains.
        """
        chosen, weighed = self._weigh(members, weights)
        shares = np.zeros((self.n_rows, self.n_classes))
        shares[:, self._known] = ballot_shares(self.tally(chosen, weighed)[:, self._known], weighed)
        shares[self._silent_rows(chosen, weighed)] = 0
        return shares

    def vote(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> NDArray[np.intp]:
        """Find the class with the most votes. A tie goes to the first.

        Args:
            members: Who votes; None is the whole pool.
            weights: The vote weight of each of `members`.

        Returns:
            Each row's winner, as an index into `classes`; `n_classes` where all abstain.
        """
        if self._threshold:
            return decisions(self.blend(members, weights), self._threshold)
        return self._plurality(*self._weigh(members, weights))

    def predict(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> NDArray[Any]:
        """Predict by a subset's plurality vote.

        Args:
            members: Who votes; None is the whole pool.
            weights: The vote weight of each of `members`.

        Returns:
            Each row's winner, as a label; None where all abstain.
        """
        return self.labels(self.vote(members, weights))

    def accuracy(self, members: ArrayLike | None = None, weights: ArrayLike | None = None) -> float:
        """Score a subset's plurality vote.

        Args:
            members: Who votes; None is the whole pool.
            weights: The vote weight of each of `members`.

        Returns:
            The share of the rows that it gets right, counting their `sample_weight`.
        """
        right = self.vote(members, weights) == self.truth
        if self.sample_weight is None:
            return int(np.count_nonzero(right)) / self.n_rows
        return float(self.target.mean(right))

    def score(
        self,
        members: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        metric: MetricLike | None = None,
    ) -> float:
        """Score a subset as a pruner with this `metric` does.

        Args:
            members: As for `tally`.
            weights: As for `tally`.
            metric: A name or a function. None is `accuracy(members, weights)`.

        Returns:
            The score, in the metric's own units.
        """
        return self._metric(metric).score(self.target, self.blend(members, weights))

    def score_masks(self, masks: ArrayLike) -> NDArray[np.float64]:
        """Score many subsets at once.

        Args:
            masks: (n_subsets, n_members) booleans.

        Returns:
            The accuracy of each. An empty one scores 0.
        """
        if self._is_plain_vote:
            return self.count_masks(masks) / self.n_rows
        masks = as_masks(masks, self.n_members)
        return np.array([self.accuracy(mask) if mask.any() else 0.0 for mask in masks])

    def count_masks(self, masks: ArrayLike) -> NDArray[np.int64]:
        """Count the rows that each of many subsets gets right, by a vote without any weights.

        Args:
            masks: As for `score_masks`.

        Returns:
            One count for each subset.
        """
        masks = as_masks(masks, self.n_members)
        hits = np.zeros(len(masks), dtype=np.int64)
        most_duels = self.n_rows * min(self.n_classes - 1, self.n_members)
        if most_duels * self.n_members > duels.MAX_BYTES // 2:
            for index in np.flatnonzero(masks.any(axis=1)):
                chosen = np.flatnonzero(masks[index])
                hits[index] = (self._plurality(chosen, np.ones(len(chosen))) == self.truth).sum()
            return hits
        packed = self._duels
        count: Callable[..., None]
        if self.n_members <= duels.MAX_TABLE_MEMBERS and self.n_rows <= _MAX_TABLE_ROWS:
            count, sums = scoring.count_by_tables, packed.tables
        else:
            count, sums = scoring.count_by_sums, packed.margins
        count(masks, sums, packed.need, packed.closes, packed.n_sure, hits)
        return hits

    def _plurality(self, members: Indices, weights: Floats) -> Indices:
        winners = self.tally(members, weights).argmax(axis=1)
        winners[self._silent_rows(members, weights)] = self.n_classes
        return winners

    def _silent_rows(self, members: Indices, weights: Floats) -> Indices:
        """Those on which nobody votes for a class."""
        if not self.abstains:
            return np.arange(0)
        return np.flatnonzero((self._by_member[members[weights > 0]] == self.n_classes).all(axis=0))

    def _add(self, members: NDArray[np.intp], weights: NDArray[Any], totals: NDArray[Any]) -> None:
        blends.add_ballots(self._by_member, members, weights, totals)

    @property
    def _is_plain_vote(self) -> bool:
        return self._counts_all_alike

    def _plain(self) -> Votes:
        """For methods that count: one vote for each member, and each row as often as it weighs."""
        if self._is_plain_vote:
            return self
        source = self.source and replace(
            self.source, members=replace(self.source.members.with_voting("hard"), threshold=None)
        )
        plain = self._with(source=source, sample_weight=None)
        if self.sample_weight is None:
            return plain
        times, most = self.sample_weight, max(MAX_REPEATED_ROWS, 2 * self.n_rows)
        if (times % 1).any():
            times = times / times[times > 0].min()
        if times.sum() > most or not np.allclose(times, times.round()):
            times = times * (most / times.sum())
        rounded = np.diff(times.cumsum().round(), prepend=0).astype(np.intp)
        return plain.take(np.arange(self.n_rows).repeat(rounded))

    @cached_property
    def _duels(self) -> duels.Duels:
        return duels.Duels.pack(self._by_member, self.truth, self.n_classes)

    @cached_property
    def _correct_bits(self) -> NDArray[np.uint64]:
        """`correct` at one bit a row, (members, words)."""
        packed = np.zeros((self.n_members, 8 * -(-self.n_rows // 64)), dtype=np.uint8)
        packed[:, : -(-self.n_rows // 8)] = np.packbits(self.correct.T, axis=1)
        return packed.view(np.uint64)


def check_votes(votes: Any) -> None:
    if not isinstance(votes, Votes):
        raise ValueError(
            f"This reads Votes, not {type(votes).__name__}. "
            "Pass Votes(predictions, y) or Votes.from_pool(fitted, X, y)."
        )


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) != 2 or 0 in shape:
        raise ValueError(
            "Predictions must be a table of labels, (n_samples, n_members), with at least one of "
            f"each, but have shape {shape}."
        )
