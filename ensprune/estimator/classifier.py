"""A pruned ensemble that predicts classes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from ensprune._checks import check_choice
from ensprune._types import Seed
from ensprune.estimator.base import PrunedEnsemble
from ensprune.pruners.base import Pruner
from ensprune.runs.rows import SplitKind
from ensprune.runs.training import Ensemble
from ensprune.scoring.metrics import MetricLike


class PrunedEnsembleClassifier(ClassifierMixin, PrunedEnsemble):
    """An ensemble cut down to the members that a pruner chooses.

    Args:
        pool: A forest, bagging or voting classifier, a Pipeline or search ending in one, a pool
            from `make_pool` (by default a forest) or a list of classifiers. It is cloned and
            trained, unless it is a `FrozenEstimator` or a list of them; then every row selects.
        pruner: A name from `list_pruners`, or a `Pruner`. "auto" is the recommended one.
        voting: "hard" is the weighted plurality vote, "soft" the mean of the probabilities.
            "auto" follows a model's own rule and vote weights. A list, or a pool from
            `make_pool`, is hard, or soft under a metric of probabilities.
        metric: What the pruner maximises, for the model's own way of voting: a name such as
            "roc_auc", or a function. None is the pruner's own, or else accuracy.
        pos_label: The positive class, which "f1" needs unless it is 1 or True.
        validation_fraction: The share of the rows held back from training, to select on. "auto"
            is 0.25, or 0 for a pruner that needs no hold-out; at 0, the training rows select.
        split: As for `prune`: "auto" keeps related rows together, and "random" looks for none.
        shuffle: False keeps the rows in order, so that the last ones select.
        assume_unseen: Go on even if a frozen pool seems to have been trained on the rows.
        kinds: As for `prune`: ignores or confirms a column that seems to give the answer away.
        random_state: Seeds the split, and any pool or pruner whose own seed is None.

    Attributes:
        members_: The kept members, as sorted indices into the pool.
        member_names_: Their names.
        result_: The pruner's `PruneResult`. Its selection scores are this model's.
        selected_on_: Which rows that was measured on: "selection rows" or "training rows".
        split_: How the rows were divided: "random", "groups" or "time".
        pool_: The whole fitted pool. `to_sklearn` leaves it behind.

    >>> from sklearn.datasets import load_iris
    >>> from ensprune import get_pruner
    >>> from ensprune.pools import make_pool
    >>> pruner = get_pruner("most_accurate", size=5)
    >>> model = PrunedEnsembleClassifier(make_pool(size=20), pruner=pruner, random_state=0)
    >>> len(model.fit(*load_iris(return_X_y=True)).members_)
    5
    """

    pos_label: Hashable = None

    def __init__(
        self,
        pool: Ensemble | None = None,
        *,
        pruner: str | Pruner = "auto",
        voting: str = "auto",
        metric: MetricLike | None = None,
        pos_label: Hashable = None,
        validation_fraction: float | str = "auto",
        split: SplitKind = "auto",
        shuffle: bool = True,
        assume_unseen: bool = False,
        kinds: Mapping[str, str] | None = None,
        random_state: Seed = None,
    ) -> None:
        self.pool = pool
        self.pruner = pruner
        self.voting = voting
        self.metric = metric
        self.pos_label = pos_label
        self.validation_fraction = validation_fraction
        self.split = split
        self.shuffle = shuffle
        self.assume_unseen = assume_unseen
        self.kinds = kinds
        self.random_state = random_state

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels that the pool can predict."""
        check_is_fitted(self, "result_")
        return self._committee.members.classes

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """Estimate the probability of each class with the kept members.

        Args:
            X: Rows with the columns that `fit` was given.

        Returns:
            (rows, classes): the weighted vote shares, or a soft vote's mean probabilities.
        """
        X = self._checked(X)
        return self._committee.outputs(X)

    def _check_task(self, metric: MetricLike | None) -> None:
        check_choice("voting", self.voting, ("auto", "hard", "soft"))
        super()._check_task(metric)

    @property
    def _rule(self) -> Any:
        return None if self.voting == "auto" else self.voting
