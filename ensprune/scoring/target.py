"""What a metric holds predictions against: the truth, the rows' weights and the positive class."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_sample_weight
from ensprune._labels import as_numbers, code_among
from ensprune._types import Floats
from ensprune.kernels.blends import winners


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    """The true answer for each row.

    Attributes:
        y: Indices into `classes`, or numbers.
        classes: The sorted labels, or None for numbers.
        positive: The index of the positive class, if there is one.
        sample_weight: None if all rows count alike.
        threshold: For a model that has one, its value and the classes at or above it and below.
    """

    y: NDArray[Any]
    classes: NDArray[Any] | None = None
    positive: int | None = None
    sample_weight: Floats | None = None
    threshold: tuple[float, int, int] | None = None

    @classmethod
    def of(
        cls,
        y: Any,
        *,
        classes: ArrayLike | None = None,
        pos_label: Any = None,
        sample_weight: ArrayLike | None = None,
    ) -> Target:
        """Check true labels, which must all be among `classes`, or without those, true numbers."""
        weights = as_sample_weight(sample_weight, len(y))
        if classes is None:
            return cls(as_numbers(y, len(y)), sample_weight=weights)
        labels = np.asarray(classes)
        return cls(code_among(y, labels, len(y)), labels, find_positive(labels, pos_label), weights)

    def take(self, rows: ArrayLike | slice) -> Target:
        """The target on these rows, which may repeat."""
        rows = rows if isinstance(rows, slice) else np.asarray(rows)
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return replace(self, y=self.y[rows], sample_weight=weights)

    @property
    def n_classes(self) -> int:
        return 0 if self.classes is None else len(self.classes)

    @cached_property
    def weights(self) -> Floats:
        return np.ones(len(self.y)) if self.sample_weight is None else self.sample_weight

    @cached_property
    def class_weights(self) -> NDArray[Any]:
        """The weight of the rows of each class."""
        return np.bincount(self.y, self.weights, self.n_classes)

    @cached_property
    def sides(self) -> dict[int, tuple[NDArray[np.intp], NDArray[np.intp]]]:
        """For each class that a ranking is judged on, its rows and all the others."""
        two = self.n_classes == 2
        judged = [lone_class(self.positive)] if two else np.flatnonzero(self.class_weights).tolist()
        return {k: (np.flatnonzero(self.y == k), np.flatnonzero(self.y != k)) for k in judged}

    def winners(self, blends: Floats) -> NDArray[Any]:
        """The class that each of (blends, classes, rows) predicts on each row."""
        return winners(blends) if self.threshold is None else decisions(blends, self.threshold)

    def mean(self, by_row: NDArray[Any]) -> Floats:
        """The weighted mean over the last axis."""
        if self.sample_weight is None:
            return by_row.mean(axis=-1)
        return (by_row * self.sample_weight).sum(axis=-1) / self.sample_weight.sum()


def lone_class(positive: int | None) -> int:
    """Of two classes, the one that a single column of probabilities stands for."""
    return 1 if positive is None else positive


def both_columns(lone: Floats, positive: int | None, total: float | Floats = 1.0) -> Floats:
    """(..., 1, rows) shares of the lone class, as (..., 2, rows)."""
    columns = [total - lone, lone]
    return np.concatenate(columns if lone_class(positive) else columns[::-1], axis=-2)


def with_abstentions_spread(blends: Floats) -> Floats:
    """(blends, classes, rows) as probabilities: the share that abstains is spread evenly."""
    lacking = 1 - blends.sum(axis=1, keepdims=True)
    return blends + np.where(lacking > 1e-6, lacking / blends.shape[1], 0)


def find_positive(classes: NDArray[Any] | None, pos_label: Any) -> int | None:
    """The index of `pos_label` or, among labels such as 0 and 1, that of 1 or True."""
    labels = [] if classes is None else classes.tolist()
    if pos_label is None:
        return labels.index(1) if labels in ([0, 1], [-1, 1], [1]) else None
    if pos_label not in labels:
        raise ValueError(f"The positive class {pos_label!r} is not among the classes {labels}.")
    return labels.index(pos_label)


def decisions(blend: Floats, threshold: tuple[float, int, int] | None) -> NDArray[np.intp]:
    """The predicted classes, of those on the second axis: the likeliest, or by the threshold.

    Where no class has a share, nobody answered, and it is the number after the last class.
    """
    if threshold is None:
        return np.where(blend.any(axis=1), blend.argmax(axis=1), blend.shape[1])
    value, above, below = threshold
    return np.where(blend[:, above] >= value, above, below)
