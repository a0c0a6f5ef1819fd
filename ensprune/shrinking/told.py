"""What a forest was told when it was trained, which its small model must heed too."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ensprune._compat import training_weights
from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Members
from ensprune.scoring.target import Target

_METRICS = {"absolute_error": "mae", "poisson": "mean_poisson_deviance"}
_SHIFT = 1.5  # weights that change a class's share by this factor are weights of classes
_ENOUGH_ROWS = 10  # of a class, to know its share


@dataclass(frozen=True, eq=False)
class Told:
    """A forest's weights and criterion.

    Attributes:
        weighs_classes: Whether it has a `class_weight`.
        weighs_rows: Whether it was fitted with `sample_weight`.
        loss: "squared_error", "absolute_error" or "poisson"; for classes, "log_loss".
        prior: The classes' shares among its training rows, as it weighed them.
    """

    weighs_classes: bool
    weighs_rows: bool
    loss: str
    prior: Floats

    @classmethod
    def of(cls, members: Members) -> Told:
        forest, weights = members.ensemble, training_weights(members.ensemble)
        weighs_classes = bool(getattr(forest, "class_weight", None))
        n_explained = len(members.classes) if weighs_classes else 1
        weighs_rows = weights is not None and len(np.unique(weights)) > n_explained
        loss = forest.criterion if forest.criterion in _METRICS else "squared_error"
        prior = np.mean([member.estimator.tree_.value[0, 0] for member in members.items], axis=0)
        return cls(weighs_classes, weighs_rows, loss if members.regression else "log_loss", prior)

    @property
    def is_plain(self) -> bool:
        """Whether the truth alone teaches what the forest learnt."""
        return not (self.weighs_classes or self.weighs_rows or self.loss in _METRICS)

    def weights(self, target: Target) -> Floats | None:
        """The rows' own weights, times those that give each class its share of the forest's."""
        if self.is_plain or target.classes is None:
            return target.sample_weight
        return target.weights * self.prior[target.y] / target.class_weights[target.y]

    def favoured(self, target: Target) -> Indices:
        """The classes whose share of the forest's weight is well above that of these rows."""
        if self.is_plain or target.classes is None:
            return np.zeros(0, np.intp)
        return np.flatnonzero(self.prior > _SHIFT * target.class_weights / target.weights.sum())

    def metric(self, target: Target) -> tuple[str, str] | None:
        """The metric that judges what it was told to care for, and why; None for the usual one.

        A `class_weight` is heeded by the default metric of every run.
        """
        if self.loss in _METRICS:
            name = _METRICS[self.loss]
            return name, f"The forest's criterion is {self.loss}, so the metric is {name}."
        if self.weighs_rows and target.n_classes == len(self.prior):
            counts = np.bincount(target.y, minlength=target.n_classes)
            if (counts[self.favoured(target)] >= _ENOUGH_ROWS).any():
                why = "The forest's row weights favour a class, so the metric is balanced accuracy."
                return "balanced_accuracy", why
        return None
