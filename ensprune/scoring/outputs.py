"""What every table of members' outputs has, be they labels, probabilities or numbers."""

from __future__ import annotations

import pickle
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import narwhals.stable.v1 as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_amounts, as_sample_weight, as_weights, check_choice
from ensprune._labels import label_codes
from ensprune._pickles import Versioned
from ensprune._types import Floats
from ensprune.scoring.metrics import Metric, MetricLike, Needs, as_metric
from ensprune.scoring.target import Target, find_positive

if TYPE_CHECKING:
    from ensprune.ensembles.members import Members, Voting

MAX_MEMBERS = 10_000

Costs = ArrayLike | Mapping[str, float]  # in the members' order, or by their names


@dataclass(frozen=True, eq=False, repr=False)
class VoteSource:
    """The fitted members behind some votes, and the rows that they voted on."""

    members: Members
    X: Any
    training_rows: bool = False  # the members were trained on these rows
    in_bag: NDArray[np.bool_] | None = None  # (rows, members): who trained on which row

    @classmethod
    def of(cls, members: Members, X: Any, n_rows: int, training_rows: bool) -> VoteSource:
        return cls(members, X, training_rows, members.in_bag(n_rows) if training_rows else None)

    def probabilities(self) -> NDArray[np.float32]:
        """(members, rows, classes), with the classes of `members.classes`. Computed each time."""
        return self.members.probabilities(self.X)

    def _take(self, rows: NDArray[np.intp] | None, members: NDArray[np.intp] | None) -> VoteSource:
        from ensprune._compat import take_rows  # see `members_behind`

        source = self
        if rows is not None:
            X = take_rows(self.X, rows)
            source = replace(source, X=X, in_bag=None if self.in_bag is None else self.in_bag[rows])
        if members is not None:
            in_bag = None if source.in_bag is None else source.in_bag[:, members]
            source = replace(source, members=self.members.take(members), in_bag=in_bag)
        return source


class Outputs(Versioned):
    """The base of `Votes` and `Predictions`, which document its attributes."""

    _voting: ClassVar[Voting]

    _by_member: NDArray[Any]  # members on the first axis, and rows on the last
    classes: Any
    truth: Any
    member_names: list[str]
    source: VoteSource | None
    n_members: int
    n_rows: int
    n_classes: int
    pos_label: Any = None
    sample_weight: Floats | None = None
    _costs: Floats | None = None

    def _fill(
        self,
        classes: NDArray[Any] | None,
        by_member: NDArray[Any],
        truth: NDArray[Any] | None,
        names: list[str],
        source: VoteSource | None,
        pos_label: Hashable = None,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> Self:
        self.classes, self.truth, self.member_names = classes, truth, names
        # The table is the rule, so a model that is made of its members decides as it does.
        self.source = source and replace(
            source, members=replace(source.members, voting=self._voting)
        )
        self._by_member = np.ascontiguousarray(by_member)
        self.n_members, self.n_rows = len(by_member), by_member.shape[-1]
        self.n_classes = 0 if classes is None else len(classes)
        find_positive(classes, pos_label)
        self.pos_label, self._costs = pos_label, _as_costs(costs, names)
        self.sample_weight = as_sample_weight(sample_weight, self.n_rows)
        return self

    def _parts(self, **changes: Any) -> dict[str, Any]:
        """The arguments of `_fill` that would make this table again, but for `changes`."""
        return {
            "classes": self.classes,
            "by_member": self._by_member,
            "truth": self.truth,
            "names": self.member_names,
            "source": self.source,
            "pos_label": self.pos_label,
            "sample_weight": self.sample_weight,
            "costs": self._costs,
        } | changes

    def _with(self, **changes: Any) -> Self:
        return object.__new__(type(self))._fill(**self._parts(**changes))

    def __getstate__(self) -> dict[str, Any]:
        return Versioned.__getstate__(self._with())  # a fresh copy has no caches

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.__dict__ = vars(self._with())

    def __repr__(self) -> str:
        held = "numbers" if self.classes is None else f"{self.n_classes} classes"
        return f"{type(self).__name__}({self.n_rows} rows, {self.n_members} members, {held})"

    @cached_property
    def target(self) -> Target:
        """The truth, as a metric reads it."""
        if self.truth is None:
            raise ValueError("These predictions have no y, so they can be blended but not scored.")
        positive = find_positive(self.classes, self.pos_label)
        return Target(self.truth, self.classes, positive, self.sample_weight, self._threshold)

    @cached_property
    def _known(self) -> NDArray[np.intp]:
        """The places of the classes that the members' model knows, which the truth may add to."""
        if self.source is None:
            return np.arange(self.n_classes)
        return label_codes(self.source.members.classes, self.classes)

    @property
    def _threshold(self) -> tuple[float, int, int] | None:
        if self.source is None or not (own := self.source.members.threshold):
            return None
        return own.value, self._known[own.positive], self._known[1 - own.positive]

    @cached_property
    def costs(self) -> Floats | None:
        """Each member's cost as given, or else the bytes of its pickle; None without either."""
        if self._costs is not None or self.source is None:
            return self._costs
        sizes = [len(pickle.dumps(member.estimator)) for member in self.source.members.items]
        return np.array(sizes, dtype=np.float64)

    def take(self, rows: ArrayLike | None = None, members: ArrayLike | None = None) -> Self:
        """Cut out a part of the table.

        Args:
            rows: Indices or a mask; None is all.
            members: The same for the members.

        Returns:
            Their outputs, in the order given. The classes stay the same.
        """
        parts, which_members, which_rows = self._parts(), None, None

        def cut(names: tuple[str, ...], indices: NDArray[np.intp], axis: int) -> None:
            parts.update({n: parts[n].take(indices, axis) for n in names if parts[n] is not None})

        if members is not None:
            which_members = self._indices(members)
            parts["names"] = [self.member_names[index] for index in which_members]
            cut(("by_member", "costs"), which_members, 0)
        if rows is not None:
            which_rows = as_indices(rows, self.n_rows, "row")
            cut(("by_member", "truth", "sample_weight"), which_rows, -1)
        parts["source"] = self.source and self.source._take(which_rows, which_members)
        return self._with(**parts)

    def bare(self) -> Self:
        """Drop the source, as if the outputs had come from a table.

        Returns:
            A copy with no `source`.
        """
        return self._with(source=None)

    def _indices(self, members: Any) -> NDArray[np.intp]:
        """Members given by index, by mask or by name, as checked indices."""
        if np.ndim(members) == 1 and isinstance(next(iter(members), None), str):
            for name in members:
                check_choice("member", name, self.member_names)
                if self.member_names.count(name) > 1:
                    raise ValueError(f"Several members are called {name!r}. Choose by index.")
            members = [self.member_names.index(name) for name in members]
        return as_indices(members, self.n_members, "member")

    @cached_property
    def _own_weights(self) -> Floats:
        """The vote weights that the members have in their own model."""
        return np.ones(self.n_members) if self.source is None else self.source.members.weights

    def _weigh(self, members: Any, weights: ArrayLike | None) -> tuple[NDArray[np.intp], Floats]:
        """The members' indices, and their `weights` times their own."""
        chosen = self._indices(members)
        return chosen, as_weights(weights, len(chosen)) * self._own_weights[chosen]

    @cached_property
    def _counts_all_alike(self) -> bool:
        """Whether no row or member has a weight, and no threshold favours a class."""
        return self.sample_weight is None and not self._threshold and all(self._own_weights == 1)

    def _metric(self, metric: MetricLike | None) -> Metric:
        """`metric`, checked against this table. None is accuracy, or RMSE for numbers."""
        holds: Needs = "labels" if self._voting == "hard" else "probabilities"
        default, holds = ("rmse", "numbers") if self.classes is None else ("accuracy", holds)
        judge = as_metric(default if metric is None else metric, holds)
        judge.check(self.target)
        return judge


def members_behind(fitted: object) -> Members:
    # scikit-learn takes a second to import, and a table of bare predictions never needs it.
    from ensprune.ensembles.adapters import members_of

    members = members_of(fitted)
    check_member_count(len(members))
    return members


def check_member_count(n_members: int) -> None:
    if n_members > MAX_MEMBERS:
        raise ValueError(
            f"There are {n_members:,} members, and the limit is {MAX_MEMBERS:,}. "
            "Rows are samples, and columns are members."
        )


def as_pandas(table: Any) -> Any:
    """Another library's frame, such as polars', as one of pandas. Anything else stays as it is."""
    if isinstance(table, pd.DataFrame):
        return table
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    return frame.to_pandas() if isinstance(frame, nw.DataFrame) else table


def member_names(table: Any, n_members: int) -> list[str]:
    """The keys of a dictionary or the columns of a DataFrame; for an array, numbered names."""
    check_member_count(n_members)
    if isinstance(table, Mapping | pd.DataFrame):
        return [str(name) for name in table]
    return [f"member_{index}" for index in range(n_members)]


def as_indices(chosen: ArrayLike | None, count: int, noun: str) -> NDArray[np.intp]:
    """Indices, a slice, a mask or None for all, as checked indices."""
    if chosen is None or isinstance(chosen, slice):
        chosen = np.arange(count)[chosen or slice(None)]
    indices = np.asarray(sorted(chosen) if isinstance(chosen, set | frozenset) else chosen)
    if indices.dtype == np.bool_ and indices.shape == (count,):
        indices = np.flatnonzero(indices)
    if indices.size == 0:
        raise ValueError(f"No {noun} is chosen. Choose at least one.")
    if indices.ndim != 1 or indices.dtype.kind not in "iu":
        raise ValueError(
            f"Choose {noun}s by a list of whole numbers or by {count:,} booleans, "
            f"not by {indices.dtype} values of shape {indices.shape}."
        )
    if indices.min() < 0 or indices.max() >= count:
        outside = indices[(indices < 0) | (indices >= count)][0]
        raise ValueError(f"There is no {noun} {outside}: they run from 0 to {count - 1}.")
    return np.ascontiguousarray(indices, dtype=np.intp)


def as_masks(masks: ArrayLike, n_members: int) -> NDArray[np.bool_]:
    array = np.asarray(masks)
    if array.ndim != 2 or array.shape[1] != n_members:
        raise ValueError(f"masks must have shape (n_subsets, {n_members}), not {array.shape}.")
    if array.dtype != np.bool_ and not np.isin(array, (0, 1)).all():
        raise ValueError("masks must hold booleans. To score a list of indices, use `accuracy`.")
    return np.ascontiguousarray(array, dtype=np.bool_)


def _as_costs(costs: Any, names: list[str]) -> Floats | None:
    if costs is None:
        return None
    is_named_series = isinstance(costs, pd.Series) and not isinstance(costs.index, pd.RangeIndex)
    if isinstance(costs, Mapping) or is_named_series:
        by_name = {str(name): cost for name, cost in costs.items()}
        if missing := [name for name in names if name not in by_name]:
            raise ValueError(
                f"costs has no entry for the member {missing[0]!r}. Give one for each."
            )
        costs = [by_name[name] for name in names]
    return as_amounts("costs", costs, len(names), "member")
