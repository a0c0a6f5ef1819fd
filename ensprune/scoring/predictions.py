"""Members' probabilities or numbers, which are combined by their weighted mean."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._labels import as_numbers, code_among, code_truth, label_codes, unite
from ensprune._types import Floats, Indices
from ensprune.ensembles.shares import vote_shares
from ensprune.kernels import blends
from ensprune.scoring import headers, packing, palette
from ensprune.scoring.metrics import Metric, MetricLike
from ensprune.scoring.outputs import Costs, Outputs, VoteSource, members_behind
from ensprune.scoring.target import both_columns, decisions, find_positive, lone_class
from ensprune.scoring.votes import Votes

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from ensprune.ensembles.members import Members


class Predictions(Outputs):
    """The probabilities or numbers that the members predicted, beside the truth.

    Build one with `from_probabilities`, `from_values` or `from_pool`. Wherever `members` is asked
    for, give indices, names or a boolean mask; None is the whole pool.

    Attributes:
        classes: The labels, sorted; None for numbers.
        truth: Each row's class as an index into `classes`, or its number; None without `y`.
        member_names: One name for each member.
        source: The fitted members and their input; None for bare predictions.
        are_ranks: Whether `ranks` made the table.

    >>> p = Predictions.from_probabilities({"a": [0.9, 0.4], "b": [0.7, 0.0]}, [1, 0])
    >>> p.blend()[:, 1].tolist(), p.score(metric="roc_auc")
    ([0.8, 0.2], 1.0)
    """

    _voting = "soft"

    are_ranks: bool = False
    _palette: Floats | None = None  # of a large forest, whose table holds numbers into it

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise TypeError("Use Predictions.from_probabilities, .from_values or .from_pool.")

    @classmethod
    def from_probabilities(
        cls,
        values: ArrayLike | Mapping[str, ArrayLike],
        y: ArrayLike | None = None,
        *,
        classes: ArrayLike | None = None,
        pos_label: Hashable = None,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> Predictions:
        """Take classifiers' probabilities. Rows that add up to nearly 1 are rescaled.

        Args:
            values: (n_samples, n_members, n_classes); or (n_samples, n_members) for the positive
                one of two classes; or a dictionary from each member's name to its array or
                frame. A frame's columns that are named for classes are matched by name.
            y: The true labels, or None for new rows.
            classes: The label of each column; by default those of `y`, sorted.
            pos_label: The positive class, unless it is 1 or True.
            sample_weight: How much each row counts in every score.
            costs: What each member costs, in order or by name, for a search with `max_cost`.

        Returns:
            The predictions, with their columns in the order of the sorted classes.
        """
        names, groups = packing.as_groups(values)
        n_rows, _, n_columns = groups[0].shape
        columns = headers.headers_of(values)
        first = next(filter(None, columns), None)
        given = packing.name_columns(classes, y, n_rows, n_columns, first)
        labels = np.sort(given)
        truth = None if y is None else code_among(y, labels, n_rows)
        positive, places = find_positive(labels, pos_label), label_codes(given, labels)
        if n_columns == 1:
            if positive is None:
                raise ValueError(
                    "One column for each member is the probability of the positive class. Name "
                    f"it, one of {labels.tolist()}, with `pos_label`."
                )
            places = np.array([positive])
        for member, header in enumerate(columns):
            if n_columns == 1:
                headers.check_lone(names[member], header, labels.tolist()[1 - places[0]])
            elif header:
                order = headers.class_order(names[member], header, first, given.tolist())
                groups[member] = groups[member][..., order]
        widest = max(groups, key=lambda group: group.itemsize)
        table = packing.pack_probabilities(groups, names, widest, places, len(labels), positive)
        return cls.__new__(cls)._fill(
            labels, table, truth, names, None, pos_label, sample_weight, costs
        )

    @classmethod
    def from_values(
        cls,
        values: ArrayLike | Mapping[str, ArrayLike],
        y: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> Predictions:
        """Take regressors' predictions.

        Args:
            values: (n_samples, n_members), or a dictionary from each member's name to its array.
            y: The true numbers, or None for new rows.
            sample_weight: As for `from_probabilities`.
            costs: As for `from_probabilities`.

        Returns:
            The predictions.
        """
        names, groups = packing.as_groups(values)
        n_rows, _, n_columns = groups[0].shape
        if n_columns > 1:
            raise ValueError(
                f"Each member must predict one number a row, not {n_columns}. "
                "For probabilities, use from_probabilities."
            )
        truth = None if y is None else as_numbers(y, n_rows)
        table = packing.pack_numbers(groups, names, n_rows)
        return cls.__new__(cls)._fill(None, table, truth, names, None, None, sample_weight, costs)

    @classmethod
    def from_pool(
        cls,
        fitted: BaseEstimator | Sequence[BaseEstimator] | Members,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        training_rows: bool = False,
        pos_label: Hashable = None,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> Predictions:
        """Ask the members of a fitted model. A classifier without probabilities gives 0 or 1.

        Args:
            fitted: A forest, bagging or voting model, Pipeline, or list of classifiers or of
                regressors.
            X: The rows to ask about.
            y: Their true labels or numbers, or None for new rows.
            training_rows: X is the model's own training table, in its order.
            pos_label: As for `from_probabilities`.
            sample_weight: As for `from_probabilities`.
            costs: As for `from_probabilities`; by default each member's size in bytes.

        Returns:
            The predictions, with the members as their `source`.
        """
        members = members_behind(fitted)
        rows: Any = X if hasattr(X, "__len__") or hasattr(X, "shape") else np.asarray(X)
        n_rows, classes = rows.shape[0] if hasattr(rows, "shape") else len(rows), members.classes
        truth: Any = None
        if y is not None and classes is None:
            truth = as_numbers(y, n_rows)
        elif y is not None:
            known = np.zeros(0, dtype=np.intp), classes.tolist()
            classes, _, truth = unite([known], code_truth(y, n_rows))
        answers, entries = members.outputs(rows, soft=True), None
        if palette.suits(members, n_rows):
            places = label_codes(members.classes, classes)
            table, entries = palette.pack(answers, places, len(classes))
        else:
            table = packing.pack_answers(
                answers, members.names, members.classes, classes, pos_label
            )
        source = VoteSource.of(members, rows, n_rows, training_rows)
        predictions = cls.__new__(cls)._fill(
            classes, table, truth, members.names, source, pos_label, sample_weight, costs
        )
        predictions._palette = entries
        return predictions

    def blend(self, members: ArrayLike | None = None, weights: ArrayLike | None = None) -> Floats:
        """Take the weighted mean of some members' predictions.

        Args:
            members: Whose. One listed twice counts twice.
            weights: The weight of each of `members`, times any that it has in its own model.

        Returns:
            Probabilities, (n_samples, n_classes), or numbers, (n_samples,).
        """
        chosen, weighed = self._weigh(members, weights)
        totals = np.zeros((1, self._n_columns, self.n_rows))
        self._add(chosen[np.newaxis], weighed[np.newaxis], totals)
        if self.classes is not None:
            shares = vote_shares(self._all_columns(totals, weighed.sum())[0].T, weighed)
            return np.minimum(shares, 1, out=shares)  # a sum of weights can round either way
        if not weighed.sum():
            raise ValueError("The weights add up to 0, so the members have no mean.")
        return totals[0, 0] / weighed.sum()

    def predict(
        self, members: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> NDArray[Any]:
        """Predict with the members' weighted mean.

        Args:
            members: Who is averaged; None is the whole pool.
            weights: The weight of each of `members`.

        Returns:
            Each row's number or label: the likeliest, unless the model has a threshold.
        """
        blend = self.blend(members, weights)
        return blend if self.classes is None else self.classes[decisions(blend, self._threshold)]

    def score(
        self,
        members: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        metric: MetricLike | None = None,
    ) -> float:
        """Score the weighted mean of some members' predictions.

        Args:
            members: As for `blend`.
            weights: As for `blend`.
            metric: A name or a function; by default "log_loss", "rmse" for numbers and "roc_auc"
                for ranks.

        Returns:
            The score, in the metric's own units.
        """
        if metric is None and self.classes is not None and not self.are_ranks:
            metric = "log_loss"
        return self._metric(metric).score(self.target, self.blend(members, weights))

    def ranks(self, among: Predictions | None = None) -> Predictions:
        """Put each probability's rank in its place, so that members of any scale count alike.

        The mean of ranks suits ROC AUC and average precision, which read only the order of the
        rows. It is no probability, so other metrics refuse it. No truth is read.

        Args:
            among: The same members' probabilities on the rows to rank against; by default these
                rows. Give it when new rows come a few at a time.

        Returns:
            A table without a `source`, with the share of the rows that a member puts below each
            row. Ties count as half.
        """
        scale = self if among is None else among
        if self.n_classes != 2:
            held = f"{self.n_classes} classes" if self.n_classes else "numbers"
            raise ValueError(
                f"Ranks are averaged for two classes, and these members predict {held}."
            )
        if scale.n_classes != 2 or scale.are_ranks != self.are_ranks:
            raise ValueError(
                "`among` must hold the members' probabilities of the same two classes."
            )
        is_same = scale.member_names == self.member_names
        theirs = range(self.n_members) if is_same else scale._indices(self.member_names)
        lone = lone_class(find_positive(self.classes, self.pos_label))
        table = np.empty((self.n_members, 1, self.n_rows))
        for member, other in enumerate(theirs):
            own, ladder = self._column(member, lone), np.sort(scale._column(other, lone))
            below = ladder.searchsorted(own, "left") + ladder.searchsorted(own, "right")
            table[member] = below / (2 * len(ladder))
        ranked = self._with(by_member=table, source=None, costs=self.costs)
        ranked.are_ranks, ranked._palette = True, None
        return ranked

    @cached_property
    def votes(self) -> Votes:
        """The labels that the probabilities imply: each member's likeliest class."""
        if self.target.classes is None:
            raise ValueError("These members predict numbers, which imply no votes.")
        codes = np.empty((self.n_members, self.n_rows), np.min_scalar_type(self.n_classes - 1))
        if self._palette is None:
            for labels, shares in zip(codes, self._by_member, strict=True):
                labels[:] = blends.winners(self._all_columns(shares[np.newaxis].astype(np.float64)))
        else:
            codes = self._palette.argmax(axis=0).astype(codes.dtype)[self._by_member]
        return Votes.__new__(Votes)._fill(**self._parts(by_member=codes))

    @cached_property
    def _is_plain_vote(self) -> bool:
        """Whether every probability is 0 or 1, so that their mean is a share of a plain vote."""
        values = self._by_member if self._palette is None else self._palette
        return self._counts_all_alike and all(((v == 0) | (v == 1)).all() for v in values)

    @property
    def _n_columns(self) -> int:
        """How many are stored: of two classes, perhaps only the lone one."""
        return self._by_member.shape[1] if self._palette is None else self.n_classes

    def _values(self, members: int | slice, rows: slice | Indices = slice(None)) -> NDArray[Any]:
        """The stored outputs, (members, columns, rows)."""
        if self._palette is None:
            return self._by_member[members, :, rows]
        return np.moveaxis(self._palette[:, self._by_member[members, rows]], 0, -2)

    def _column(self, member: int, label: int) -> NDArray[Any]:
        """A member's probabilities of one class."""
        return self._all_columns(self._values(member)[np.newaxis])[0, label]

    def _metric(self, metric: MetricLike | None) -> Metric:
        judge = super()._metric("roc_auc" if metric is None and self.are_ranks else metric)
        if self.are_ranks and not judge.suits_ranks:
            raise ValueError(
                f"A mean of ranks is no probability, so {judge.title} cannot judge it. Use roc_auc "
                "or average_precision, or average the probabilities."
            )
        return judge

    def _with(self, **changes: Any) -> Self:
        other = super()._with(**changes)
        other._palette, other.are_ranks = self._palette, self.are_ranks
        return other

    def _add(self, members: NDArray[np.intp], weights: Floats, totals: Floats) -> None:
        """Add each subset's outputs to its totals, which may be of the lone class only."""
        first = lone_class(self.target.positive) if totals.shape[1] < self._n_columns else 0
        if self._palette is None:
            blends.add_values(self._by_member, first, members, weights, totals)
        else:
            blends.add_entries(self._by_member, self._palette[first:], members, weights, totals)

    def _all_columns(self, stored: Floats, total: float | Floats = 1.0) -> Floats:
        if stored.shape[1] == 1 and self.n_classes == 2:
            return both_columns(stored, find_positive(self.classes, self.pos_label), total)
        return stored
