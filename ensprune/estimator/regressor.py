"""A pruned ensemble that predicts numbers."""

from __future__ import annotations

from collections.abc import Mapping

from sklearn.base import RegressorMixin

from ensprune._types import Seed
from ensprune.estimator.base import PrunedEnsemble
from ensprune.pruners.base import Pruner
from ensprune.runs.rows import SplitKind
from ensprune.runs.training import Ensemble
from ensprune.scoring.metrics import MetricLike


class PrunedEnsembleRegressor(RegressorMixin, PrunedEnsemble):
    """The weighted mean of the members that a pruner chooses from an ensemble of regressors.

    Args:
        pool: A forest, bagging or voting regressor, a Pipeline or search ending in one, a pool
            from `make_pool` (by default a forest) or a list of regressors. It is cloned and
            trained, unless it is a `FrozenEstimator` or a list of them; then every row selects.
        pruner: A name from `list_pruners`, or a `Pruner`, that takes a `metric`. "auto" is the
            recommended one.
        metric: "rmse", "mae", "r2" or a function. None is the pruner's own, or else "rmse".
        validation_fraction: The share of the rows held back from training, to select on. "auto"
            is 0.25; at 0, the training rows select.
        split: As for `prune`: "auto" keeps related rows together, and "random" looks for none.
        shuffle: False keeps the rows in order, so that the last ones select.
        assume_unseen: Go on even if a frozen pool seems to have been trained on the rows.
        kinds: As for `prune`: ignores or confirms a column that seems to give the answer away.
        random_state: Seeds the split, and any pool or pruner whose own seed is None.

    Attributes:
        members_: The kept members, as sorted indices into the pool.
        member_names_: Their names.
        result_: The pruner's `PruneResult`. Its selection score is this model's.
        selected_on_: Which rows that was measured on: "selection rows" or "training rows".
        split_: How the rows were divided: "random", "groups" or "time".
        pool_: The whole fitted pool. `to_sklearn` leaves it behind.
    """

    def __init__(
        self,
        pool: Ensemble | None = None,
        *,
        pruner: str | Pruner = "auto",
        metric: MetricLike | None = None,
        validation_fraction: float | str = "auto",
        split: SplitKind = "auto",
        shuffle: bool = True,
        assume_unseen: bool = False,
        kinds: Mapping[str, str] | None = None,
        random_state: Seed = None,
    ) -> None:
        self.pool = pool
        self.pruner = pruner
        self.metric = metric
        self.validation_fraction = validation_fraction
        self.split = split
        self.shuffle = shuffle
        self.assume_unseen = assume_unseen
        self.kinds = kinds
        self.random_state = random_state
