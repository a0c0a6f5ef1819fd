"""The metric and the method of a run that names none."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import clone

from ensprune.ensembles.members import VOTING
from ensprune.pruners import registry
from ensprune.pruners.base import Pruner, check_suits, with_metric
from ensprune.pruners.parametrised import parameter_names
from ensprune.runs.rows import Rows
from ensprune.runs.training import is_frozen, seeded
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.predictions import Predictions

Mode = Literal["unfitted", "frozen", "predictions"]

DEFAULT_POOL, DEFAULT_POOL_SIZE = "forest", 200

_DOMINANT_SHARE = 0.75  # of the rows, in the commonest class
_NEAR = 0.1  # in accuracy


def mode_of(pool: Any) -> Mode:
    """Whether the pool, as it was given, is ours to train."""
    return "predictions" if pool is None else "frozen" if is_frozen(pool) else "unfitted"


def commonest_share(rows: Rows) -> float:
    """The accuracy of always answering the commonest class, if that class dominates; else 0."""
    if rows.regression:
        return 0.0
    sizes = np.bincount(pd.factorize(np.asarray(rows.y))[0], rows.weights)
    share = sizes.max() / sizes.sum()
    return float(share) if _DOMINANT_SHARE <= share < 1 else 0.0


def default_metric(rows: Rows, unseen: Table | None = None) -> tuple[str, str]:
    """The metric, and a sentence on why if it is not the usual one.

    Args:
        rows: All the rows.
        unseen: The pool's outputs on rows that neither trained it nor test. Without them, a class
            that dominates is taken to come near the pool's accuracy.
    """
    if rows.regression:
        return "rmse", ""
    if isinstance(rows.X, Predictions):
        return "roc_auc" if rows.X.are_ranks else "log_loss", ""
    unseen = rows.X if rows.holds_outputs else unseen
    members = unseen and unseen.source and unseen.source.members
    if members and getattr(members.ensemble, "class_weight", None):
        return (
            "balanced_accuracy",
            "The model weighs its classes, so it is judged by balanced accuracy.",
        )
    share = commonest_share(rows)
    if not share or (unseen and Objective.of(unseen, "accuracy").score() > share + _NEAR):
        return "accuracy", ""
    is_voting_model = members and isinstance(members.ensemble, VOTING) and members.voting == "hard"
    only_votes = rows.holds_outputs or is_voting_model  # any other pool can be averaged
    name, title = (
        ("balanced_accuracy", "balanced accuracy") if only_votes else ("roc_auc", "ROC AUC")
    )
    return name, (
        f"Always answering the commonest class scores {share:.1%}, so accuracy would hide the "
        f"rarer rows. The metric is {title}."
    )


def make_pruner(
    method: str | Pruner | type[Pruner] | None,
    mode: Mode | Literal["votes"],
    metric: MetricLike | None,
    seed: int | None,
    limits: Mapping[str, float] = {},
    parameters: Mapping[str, Any] = {},
    *,
    regression: bool,
) -> Pruner:
    """The method, or the recommended one, set to the metric, the seed and the limits.

    `limits` may hold `size`, `max_loss` and `max_cost`.
    """
    wanted = {"sized": bool({"size", "max_loss"} & set(limits)), "budget": "max_cost" in limits}
    recommended = registry.recommended_pruner(mode, metric=metric, regression=regression, **wanted)
    if not isinstance(method := method or recommended, str | type | Pruner):
        raise ValueError(
            "The method must be a name from list_pruners() or an instance of a Pruner, such as "
            f'get_pruner("adp"), not {method!r}.'
        )
    given, cls = {}, method
    if isinstance(cls, Pruner):
        given, cls = cls.get_params(deep=False), type(cls)
    elif isinstance(cls, str):
        cls = registry.pruner_class(cls)
    name, known = method_name(cls), parameter_names(cls)
    for limit, value in limits.items():
        what = "max_cost" if limit == "max_cost" else size_parameter(cls)
        if what not in known or (limit == "size" and what != "size"):
            fault = "counts no costs" if limit == "max_cost" else "chooses its own size"
            raise ValueError(
                f"The method {name} {fault}, so it cannot honour `{limit}`. "
                f"Leave out `{limit}`, or use a method that can, such as {recommended}."
            )
        if what in parameters:
            raise ValueError(f"`{limit}` and the parameter {what} both set the size. Drop one.")
        given[what] = None if limit == "max_loss" else value
    pruner = clone(registry.build_pruner(cls, name, {**given, **parameters}))
    check_suits(pruner, regression=regression)
    return with_metric(seeded(pruner, seed), metric)[0]


def size_parameter(cls: type[Pruner]) -> str:
    return "size" if "size" in parameter_names(cls) else "max_size"


def method_name(cls: type[Pruner]) -> str:
    """Its name in the registry, or MODULE:CLASS."""
    place = f"{cls.__module__}:{cls.__name__}"
    built_in = (
        name
        for name, path in registry.BUILT_IN.items()
        if place == f"{registry.__package__}.{path}"
    )
    registered = (name for name, own in registry._registered.items() if own is cls)
    return next(chain(built_in, registered), place)
