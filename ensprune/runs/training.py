"""Fresh, seeded copies of a pool, fitted on rows with their weights and groups."""

from __future__ import annotations

import warnings
from collections.abc import Generator, Mapping, Sequence
from typing import Any, TypeAlias

from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ensprune._generators import completed
from ensprune.ensembles.adapters import is_fitted, is_list, named_models
from ensprune.ensembles.members import VOTING
from ensprune.pools.pool import Pool
from ensprune.runs.rows import Rows

Ensemble: TypeAlias = BaseEstimator | Sequence[Any] | Mapping[str, Any]  # or its members


def models_of(pool: Ensemble) -> list[Any]:
    """The estimators of a pool, which may be one ensemble or a list of members."""
    return [model for _, model in named_models(pool)] if is_list(pool) else [pool]


def is_frozen(pool: Ensemble) -> bool:
    """Whether there is nothing in it to train."""
    return all(isinstance(model, FrozenEstimator) for model in models_of(pool))


def calibrates(pool: Ensemble) -> bool:
    """Whether it holds a calibration, which only unseen rows can refit."""
    parts = pool.get_params().values() if isinstance(pool, BaseEstimator) else ()
    return any(isinstance(part, CalibratedClassifierCV) for part in (pool, *parts))


def train(pool: Ensemble, rows: Rows, seed: int | None = None) -> Any:
    """`train_steps`, run to its end."""
    return completed(train_steps(pool, rows, seed))


def train_steps(pool: Ensemble, rows: Rows, seed: int | None = None) -> Generator[float, None, Any]:
    """Fit a copy of the pool, yielding the share that is done. What is frozen stays as it is."""
    models = [
        _fresh_copy(model, None if seed is None else seed + position)
        for position, model in enumerate(models_of(pool))
    ]
    for done, model in enumerate(models):
        if isinstance(model, Pool):
            steps = model.set_params(regression=rows.regression).fit_steps(
                rows.X, rows.y, rows.weights
            )
            yield from ((done + share) / len(models) for share in steps)
        elif not isinstance(model, FrozenEstimator):
            _fit(model, rows)
            yield (done + 1) / len(models)
    if is_list(pool):
        return [(name, model) for (name, _), model in zip(named_models(pool), models, strict=True)]
    return models[0]


def seeded(model: Any, seed: int | None) -> Any:
    """Fill in every seed that is None. Parts get different ones, or alike parts would be twins."""
    if seed is None:
        return model
    params = model.get_params().items()
    unset = [
        key for key, value in params if key.split("__")[-1] == "random_state" and value is None
    ]
    unset.sort(key=lambda key: key.count("__"))
    return model.set_params(**{key: (seed + at) % 2**32 for at, key in enumerate(unset)})


def _fresh_copy(model: Any, seed: int | None) -> Any:
    if isinstance(model, type) or not hasattr(model, "get_params"):
        raise ValueError(
            f"The pool holds {model!r}, which is not an estimator that can be trained. Give an "
            'instance, such as make_pool("forest"), or wrap a fitted model in FrozenEstimator.'
        )
    if isinstance(model, FrozenEstimator):
        return model
    if is_fitted(model):
        warnings.warn(
            f"This {type(model).__name__} is already fitted, but a copy will be trained afresh. "
            "To prune it as it is, wrap it in sklearn.frozen.FrozenEstimator.",
            stacklevel=2,
        )
    return seeded(clone(model), seed)


def _fit(model: Any, rows: Rows) -> None:
    """A search is given the groups too, for its own folds."""
    given: dict[str, Any] = {} if rows.weights is None else {_weight_keyword(model): rows.weights}
    if rows.groups is not None and _is_search(model):
        given["groups"] = rows.groups
    with config_context(enable_metadata_routing=False):  # the keywords already name their steps
        model.fit(rows.X, rows.y, **given)


def _weight_keyword(model: Any) -> str:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return f"{name}__{_weight_keyword(last)}"
    if isinstance(model, TransformedTargetRegressor):
        return _weight_keyword(model.regressor)
    if _is_search(model):
        return _weight_keyword(model.estimator)
    # A voting model takes weights among its other keywords, and names a member that does not.
    if has_fit_parameter(model, "sample_weight") or isinstance(model, VOTING):
        return "sample_weight"
    raise ValueError(
        f"{type(model).__name__} cannot be trained with `sample_weight`. Replace it, or fit it "
        "yourself and wrap it in FrozenEstimator, so that the weights only select."
    )


def _is_search(model: Any) -> bool:
    return hasattr(model, "cv") and hasattr(model, "error_score")
