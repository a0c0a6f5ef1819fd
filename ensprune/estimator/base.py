"""What the classifier and the regressor share: train a pool or take one, and keep a few members."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from ensprune._checks import as_seed, check_number
from ensprune._generators import completed
from ensprune._labels import check_target
from ensprune._pickles import Versioned
from ensprune._types import Seed
from ensprune.ensembles.adapters import unfreeze
from ensprune.ensembles.members import Voting
from ensprune.ensembles.model_files import saving_notes
from ensprune.pools.pool import Pool, make_pool
from ensprune.pruners.base import Pruner
from ensprune.pruners.registry import get_pruner, recommended_pruner
from ensprune.runs.choosing import Chooser
from ensprune.runs.defaults import DEFAULT_POOL, make_pruner, mode_of
from ensprune.runs.rows import HELD_BACK, Rows, SplitKind, without_ignored
from ensprune.runs.training import Ensemble, calibrates, is_frozen, models_of
from ensprune.runs.trial import make_trial
from ensprune.runs.unseen import check_unseen
from ensprune.scoring.metrics import MetricLike, as_metric


class PrunedEnsemble(Versioned, BaseEstimator):
    """The base of both estimators, which document its parameters and attributes."""

    pool: Ensemble | None
    pruner: str | Pruner
    validation_fraction: float | str
    random_state: Seed
    metric: MetricLike | None = None
    split: SplitKind = "auto"
    shuffle: bool = True
    assume_unseen: bool = False
    kinds: Mapping[str, str] | None = None

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn. `pruner__` also reaches a named pruner, and `pool__` the default."""
        nested = {key.partition("__")[0] for key in params if "__" in key}
        pool, pruner = params.get("pool", self.pool), params.get("pruner", self.pruner)
        if "pool" in nested and pool is None:
            params["pool"] = make_pool(DEFAULT_POOL)
        if "pruner" in nested and isinstance(pruner, str):
            if pruner == "auto":
                task = {
                    "metric": params.get("metric", self.metric),
                    "regression": is_regressor(self),
                }
                pruner = recommended_pruner(mode_of(DEFAULT_POOL if pool is None else pool), **task)
            params["pruner"] = get_pruner(pruner)
        return super().set_params(**params)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Train the pool unless it is frozen, and choose its members.

        Args:
            X: The rows, in any form that the pool takes.
            y: Their labels or numbers.
            sample_weight: How much each row counts, in training and in selection.
            groups: The group of each row. None is split between training and selection.
        """
        seed, regression = as_seed(self.random_state), is_regressor(self)
        pool = make_pool(DEFAULT_POOL) if self.pool is None else self.pool
        mode, method = mode_of(pool), None if self.pruner == "auto" else self.pruner
        metric = self.metric or getattr(method, "metric", None)
        self._check_task(metric)
        metric = metric or ("rmse" if regression else "accuracy")
        pruner = make_pruner(method, mode, metric, seed, regression=regression)
        held_back = 1 if mode == "frozen" else self._held_back(pruner)
        y = check_target(self, y)
        if 0 < held_back < 1 == len(y):
            raise ValueError("Got 1 sample, which cannot both train and select. Add more rows.")
        rows = Rows.of(
            (X, y),
            sample_weight=sample_weight,
            groups=groups,
            split="random" if mode == "frozen" else self.split,
            shuffle=self.shuffle,
            regression=regression,
            kinds=self.kinds,
            fitted=mode == "frozen",
            pos_label=getattr(self, "pos_label", None),
        )
        how = {"split": rows.divide(held_back, 0, seed), "holdout": bool(held_back)}
        trial = make_trial(rows, pool, random_state=seed, metric=metric, voting=self._rule, **how)
        if mode == "frozen" and not self.assume_unseen:
            check_unseen(trial.selection)
        self.result_ = result = completed(Chooser(pruner).search(trial))
        self.pool_, self._committee = trial.pool, trial.committee(result.members, result.weights)
        self.members_, self.member_names_ = result.members, self._committee.members.names
        self.selected_on_ = "training rows" if trial.selects_on_training_rows else "selection rows"
        self.split_ = rows.kind
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict with the kept members.

        Args:
            X: Rows with the columns that `fit` was given.

        Returns:
            The label or the number for each row.
        """
        X = self._checked(X)
        return self._committee.predict(X)

    def to_sklearn(self) -> BaseEstimator:
        """Export the preprocessing and the kept members, as copies that load without this package.

        A part that cannot be exported raises a ValueError that names it. A warning names any
        package beyond scikit-learn that loading needs.

        Returns:
            A forest for a forest, and for any other pool a voting model.
        """
        check_is_fitted(self, "result_")
        model = self._committee.to_sklearn()
        for note in saving_notes(model):
            warnings.warn(note, stacklevel=2)
        return model

    @property
    def n_features_in_(self) -> int:
        """How many columns it reads."""
        check_is_fitted(self, "result_")
        return self._committee.members.reader.n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        """Their names, if the pool was fitted on a frame."""
        check_is_fitted(self, "result_")
        return self._committee.members.reader.feature_names_in_

    @property
    def _rule(self) -> Voting | None:
        """The rule that replaces the pool's own, if any does."""
        return None

    def _checked(self, X: ArrayLike) -> Any:
        check_is_fitted(self, "result_")
        X = without_ignored(X, self.kinds)
        return self.pool_.check_table(X) if isinstance(self.pool_, Pool) else X

    def _models(self) -> list[Any]:
        return list(map(unfreeze, models_of(make_pool() if self.pool is None else self.pool)))

    def _check_task(self, metric: MetricLike | None) -> None:
        """Refuse, before any training, a pool or a metric that is for the other estimator."""
        other = "classifier" if is_regressor(self) else "regressor"
        advice = f"Use PrunedEnsemble{other.title()}."
        for model in self._models():
            # A recipe from `make_pool` serves for regression too.
            is_set = isinstance(model, BaseEstimator) and not (
                isinstance(model, Pool) and is_regressor(self) and not is_frozen(self.pool)
            )
            if is_set and get_tags(model).estimator_type == other:
                raise ValueError(f"This {type(model).__name__} is a {other}. {advice}")
        judge = None if metric is None else as_metric(metric)
        if judge and judge.needs and (judge.needs == "numbers") != is_regressor(self):
            raise ValueError(f"The metric {judge} is for a {other}. {advice}")

    def _held_back(self, pruner: Pruner) -> float:
        fraction: Any = self.validation_fraction
        if fraction == "auto":
            return HELD_BACK if pruner.needs_holdout or calibrates(self.pool) else 0.0
        check_number("validation_fraction", fraction, 0, 0.99, whole=False)
        return fraction

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = [get_tags(m).input_tags for m in self._models() if isinstance(m, BaseEstimator)]
        tags.input_tags.allow_nan = all(accepted.allow_nan for accepted in inputs)
        tags.input_tags.sparse = all(accepted.sparse for accepted in inputs)
        return tags
