"""What the classifier and the regressor share: train a pool or take one, and keep a few members."""

from __future__ import annotations

import copy
import warnings
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, check_consistent_length, get_tags
from sklearn.utils.validation import check_is_fitted

from ensprune._checks import as_sample_weight, check_number
from ensprune._compat import take_rows
from ensprune._labels import check_target, label_codes
from ensprune._pickles import Versioned
from ensprune.datasets.splits import split_rows
from ensprune.ensembles.adapters import is_list, named_models, unfreeze
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.members import Members, Voting
from ensprune.ensembles.model_files import saving_notes
from ensprune.estimator.training import calibrates, fresh_copy, seeded, train, whole_seed
from ensprune.pools.pool import Pool, make_pool
from ensprune.pruners.base import Pruner, PruneResult, check_suits, with_metric
from ensprune.pruners.registry import get_pruner
from ensprune.runs.pruning_report import own_objective
from ensprune.runs.rows import HELD_BACK
from ensprune.runs.training_rows import training_rows_warning
from ensprune.runs.trial import check_metric, committee_of, pool_outputs
from ensprune.scoring.metrics import METRICS, as_metric
from ensprune.scoring.objective import Objective


class PrunedEnsemble(Versioned, BaseEstimator):
    """The base of both estimators, which document its parameters and attributes."""

    _default_kind: ClassVar[str]

    pool: Any
    pruner: str | Pruner
    validation_fraction: float | str
    random_state: Any
    metric: Any = None
    shuffle: bool = True

    def set_params(self, **params: Any) -> Self:
        """Set parameters, as in scikit-learn.

        Args:
            **params: `pruner__` also reaches a named pruner, and `pool__` the default pool.

        Returns:
            This estimator.
        """
        nested = {key.partition("__")[0] for key in params if "__" in key}
        if "pruner" in nested and isinstance(name := params.get("pruner", self.pruner), str):
            params["pruner"] = get_pruner(name)
        if "pool" in nested and params.get("pool", self.pool) is None:
            params["pool"] = make_pool(self._default_kind)
        return super().set_params(**params)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Train the pool unless it is frozen, and choose its members.

        Args:
            X: The rows, in any form that the pool takes.
            y: Their labels or numbers.
            sample_weight: How much each row counts, in training and in selection.
            groups: The group of each row. None is split between training and selection.

        Returns:
            This estimator.
        """
        seed = whole_seed(self.random_state)
        pruner, metric = with_metric(self._make_pruner(seed), self.metric)
        held_back = self._held_back(pruner)
        self._check_task(metric)
        check_suits(pruner, regression=is_regressor(self))
        y, pos_label = check_target(self, y), getattr(self, "pos_label", None)
        sample_weight = as_sample_weight(sample_weight, len(y))

        frozen = all(isinstance(model, FrozenEstimator) for model in self._models())
        pool = self.pool
        if not frozen:
            check_metric(metric, y, pos_label, regression=is_regressor(self))
            pool, (X, y, sample_weight) = self._train(X, y, sample_weight, groups, held_back, seed)
        on_training_rows = not (frozen or held_back)
        voting = self._voting(Members.of(pool), metric, frozen)
        outputs = pool_outputs(
            pool,
            X,
            y,
            metric=metric,
            voting=None if metric is None else voting,  # with no metric, no rule moves the search
            training_rows=on_training_rows,
            pos_label=pos_label,
            sample_weight=sample_weight,
        )
        if frozen and (warning := training_rows_warning(outputs)):
            warnings.warn(warning, stacklevel=2)

        objective = own_objective(outputs, metric)
        result = pruner.prune(outputs)
        committee = committee_of(outputs, result.members, result.weights, voting)
        self.result_ = _as_saved(result, committee, objective)
        self.pool_, self._committee = pool, committee
        self.members_, self.member_names_ = result.members, committee.members.names
        self.selected_on_ = "training rows" if on_training_rows else "selection rows"
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict with the kept members.

        Args:
            X: Rows with the columns that `fit` was given.

        Returns:
            The label or the number for each row.
        """
        X = self._checked(X)
        return self._committee.predict(X)

    def to_sklearn(self) -> Any:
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

    def _voting(self, members: Members, metric: Any, frozen: bool) -> Voting | None:
        """The rule that replaces the pool's own, if any does."""
        return None

    def _checked(self, X: Any) -> Any:
        check_is_fitted(self, "result_")
        return self.pool_.check_table(X) if isinstance(self.pool_, Pool) else X

    def _models(self) -> list[Any]:
        """The pool's estimators. A recipe from `make_pool` serves for regression too."""
        pool = make_pool(self._default_kind) if self.pool is None else self.pool
        if isinstance(pool, Pool) and isinstance(self, RegressorMixin):
            pool = copy.copy(pool).set_params(regression=True)
        return [model for _, model in named_models(pool)] if is_list(pool) else [pool]

    def _check_task(self, metric: Any) -> None:
        """Refuse, before any training, a pool or a metric that is for the other estimator."""
        other = "classifier" if is_regressor(self) else "regressor"
        advice = f"Use PrunedEnsemble{other.title()}."
        for model in map(unfreeze, self._models()):
            if isinstance(model, BaseEstimator) and get_tags(model).estimator_type == other:
                raise ValueError(f"This {type(model).__name__} is a {other}. {advice}")
        needs = None if metric is None else as_metric(metric).needs
        if needs and (needs == "numbers") != is_regressor(self):
            raise ValueError(f"The metric {as_metric(metric)} is for a {other}. {advice}")

    def _make_pruner(self, seed: int | None) -> Pruner:
        if isinstance(self.pruner, str):
            return seeded(get_pruner(self.pruner), seed)
        if not isinstance(self.pruner, Pruner):
            raise ValueError(
                f"pruner must be a name from list_pruners() or an instance of a Pruner, such as "
                f'get_pruner("adp"), not {self.pruner!r}.'
            )
        return seeded(clone(self.pruner), seed)

    def _held_back(self, pruner: Pruner) -> float:
        fraction: Any = self.validation_fraction
        if fraction == "auto":
            return HELD_BACK if pruner.needs_holdout or calibrates(self.pool) else 0.0
        check_number("validation_fraction", fraction, 0, 0.99, whole=False)
        return fraction

    def _train(
        self, X: Any, y: Any, weights: Any, groups: Any, held_back: float, seed: int | None
    ) -> tuple[Any, list[Any]]:
        """A fresh copy of the pool, fitted, and the X, y and weights of the rows that select."""
        models = [
            fresh_copy(model, None if seed is None else seed + position)
            for position, model in enumerate(self._models())
        ]
        training = selection = [X, y, weights, groups]
        if held_back:
            if len(y) == 1:
                raise ValueError("Got 1 sample, which cannot both train and select. Add more rows.")
            X = X if hasattr(X, "__len__") or hasattr(X, "shape") else np.asarray(X)
            check_consistent_length(X, y)
            how = {"groups": groups, "shuffle": self.shuffle, "regression": is_regressor(self)}
            split = split_rows(y, selection=held_back, test=0, random_state=seed, **how)
            training, selection = (
                [
                    None if part is None else take_rows(part, rows)
                    for part in (X, y, weights, groups)
                ]
                for rows in split[:2]
            )
        for model in models:
            train(model, *training)
        if is_list(self.pool):
            names = [name for name, _ in named_models(self.pool)]
            return list(zip(names, models, strict=True)), selection[:3]
        return models[0], selection[:3]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        models = [unfreeze(model) for model in self._models()]
        inputs = [get_tags(m).input_tags for m in models if isinstance(m, BaseEstimator)]
        tags.input_tags.allow_nan = all(accepted.allow_nan for accepted in inputs)
        tags.input_tags.sparse = all(accepted.sparse for accepted in inputs)
        return tags


def _as_saved(result: PruneResult, committee: Committee, objective: Objective) -> PruneResult:
    """The result with the scores of the model's own answers, whatever the pruner looked at."""
    outputs, target = objective.outputs, objective.target
    assert outputs.source is not None
    blend, accuracy = committee.outputs(outputs.source.X), np.nan
    if outputs.classes is not None:
        shares, blend = blend, np.zeros((outputs.n_rows, outputs.n_classes))
        blend[:, label_codes(committee.members.classes, outputs.classes)] = shares
        accuracy = METRICS["accuracy"].score(target, blend)
    score, name = objective.metric.score(target, blend), objective.metric.name
    details = result.details | ({"calibration": committee.notes[0]} if committee.notes else {})
    return replace(result, selection_accuracy=accuracy, metric=name, _score=score, details=details)
