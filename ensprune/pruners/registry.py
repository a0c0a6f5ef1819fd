"""Every method by name. The dashboard, the command, the docs and the tests all read this."""

import importlib
import inspect
import re
from typing import Any

from ensprune._checks import check_choice
from ensprune._named_code import load_named
from ensprune.pruners.base import Pruner
from ensprune.pruners.parametrised import parameter_names
from ensprune.scoring.metrics import METRICS, MetricLike, as_metric

# Where each class lives in this package. They are imported on first use, to start quickly.
BUILT_IN = {
    "sbafdep": "sbafdep:SBAFDEP",
    "adp": "adp.method:ADP",
    "exact": "exact:Exact",
    "bagging": "baselines:Bagging",
    "random": "baselines:RandomSubset",
    "most_accurate": "baselines:MostAccurate",
    "kappa": "ordering.kappa:KappaPruning",
    "agob": "ordering.agob:AGOB",
    "pobe": "ranking.pobe:POBE",
    "drep": "ordering.drep:DREP",
    "df_d": "ranking.df_d:DFD",
    "gasen": "search.gasen:GASEN",
    "gsosen": "search.gsosen:GSOSEN",
    "moag": "ranking.moag:MOAG",
    "ep_fp": "ranking.ep_fp:EPFP",
    "rre": "ordering.rre:RRE",
    "divp": "clustering.divp:DivP",
    "scg_p": "ranking.scg_p:SCGP",
    "sdacc": "ordering.sdacc:SDAcc",
    "forward": "search.forward:ForwardSelection",
    "backward": "search.backward:BackwardElimination",
    "cdf": "search.cdf:CDF",
    "reduce_error": "ordering.reduce_error:ReduceError",
    "complementariness": "ordering.complementariness:Complementariness",
    "margin_distance": "ordering.margin_distance:MarginDistance",
    "boosting": "ordering.boosting:BoostingOrder",
    "epic": "ranking.epic:EPIC",
    "mdep": "ranking.mdep:MDEP",
    "cap": "ordering.cap:CAP",
    "cluster": "clustering.cluster:Clustering",
    "caruana": "search.caruana:Caruana",
    "weighted_vote": "search.weighted_vote:WeightedVote",
    "pep": "search.pep:PEP",
    "distill": "distill.method:Distill",
}

MODES = ("unfitted", "frozen", "predictions", "votes")

# The method with the best mean rank on unseen rows, or a quicker one that ties with it, with a size
# and without, by the mode and by what the metric reads, or None if it was not studied. See
# docs/choosing.md.
_RECOMMENDED: dict[tuple[str, str | None], tuple[str, str]] = {
    ("unfitted", "accuracy"): ("distill", "distill"),
    ("unfitted", "labels"): ("distill", "distill"),
    ("unfitted", "probabilities"): ("reduce_error", "distill"),
    ("unfitted", None): ("reduce_error", "distill"),
    ("frozen", "accuracy"): ("sdacc", "distill"),
    ("frozen", "labels"): ("most_accurate", "distill"),
    ("frozen", "probabilities"): ("most_accurate", "distill"),
    ("frozen", None): ("reduce_error", "distill"),
    ("predictions", "accuracy"): ("sdacc", "distill"),
    ("predictions", "labels"): ("reduce_error", "distill"),
}
_RECOMMENDED_OTHERWISE = ("reduce_error", "caruana")

_registered: dict[str, type[Pruner]] = {}


def list_pruners() -> list[str]:
    """List the built-in methods, and then any that were registered.

    Returns:
        The names that `get_pruner` takes.
    """
    return [*BUILT_IN, *_registered]


def pruner_class(name: str) -> type[Pruner]:
    check_choice("pruner", name, list_pruners())
    if name in _registered:
        return _registered[name]
    module, _, class_name = BUILT_IN[name].partition(":")
    return getattr(importlib.import_module(f"{__package__}.{module}"), class_name)


def get_pruner(name: str, **params: Any) -> Pruner:
    """Build a method by its name.

    Args:
        name: One of `list_pruners()`.
        **params: Its parameters. Their values are checked when it prunes.

    Returns:
        A new pruner.
    """
    return build_pruner(pruner_class(name), name, params)


def build_pruner(cls: type[Pruner], name: str, params: dict[str, Any]) -> Pruner:
    """`cls(**params)`, with a message in place of a TypeError for a wrong or missing name."""
    known = parameter_names(cls)
    for parameter in params:
        if parameter not in known:
            raise ValueError(
                f"The method {name} has no parameter {parameter!r}. It takes {', '.join(known)}."
            )
    try:
        inspect.signature(cls).bind(**params)
    except TypeError as error:
        raise ValueError(f"The method {name} is {error}. Set it, or give it a default.") from None
    return cls(**params)


def recommended_pruner(
    mode: str,
    *,
    metric: MetricLike | None = None,
    sized: bool = True,
    budget: bool = False,
    regression: bool = False,
) -> str:
    """Name the method that did best on unseen rows.

    Args:
        mode: "unfitted" or "frozen" for a pool, "votes" for a table of labels, or "predictions".
        metric: What is to be optimised; None is accuracy, or RMSE for a regression.
        sized: Whether the method must take a `size`.
        budget: Whether it must take a `max_cost`.
        regression: Whether the members predict numbers.

    Returns:
        A name for `get_pruner`.
    """
    check_choice("mode", mode, MODES)
    judge = as_metric(metric or ("rmse" if regression else "accuracy"))
    regression = regression or judge.needs == "numbers"
    if mode == "votes" and not regression:
        # A file of labels often holds unequal members, whose equal vote loses to the best of them.
        return "weighted_vote"
    reads = judge.needs if judge in METRICS.values() and judge.name != "qwk" else None  # studied
    studied = "numbers" if regression else "accuracy" if judge == METRICS["accuracy"] else reads
    with_size, without = _RECOMMENDED.get((mode, studied), _RECOMMENDED_OTHERWISE)
    name = with_size if sized else without
    if budget and "max_cost" not in parameter_names(pruner_class(name)):
        # Among votes, caruana often never leaves its first member.
        counts_votes = judge.needs == "labels" and mode != "predictions"
        return "reduce_error" if sized else "forward" if counts_votes else "caruana"
    return name


def register_pruner(cls: type[Pruner], name: str | None = None) -> str:
    """Add your own pruner to the registry, for this process.

    Args:
        cls: A subclass of `Pruner`.
        name: What to call it; by default `top_k` for TopK.

    Returns:
        The name.
    """
    if not (isinstance(cls, type) and issubclass(cls, Pruner)):
        raise ValueError(f"{cls!r} is not a subclass of ensprune.Pruner. Pass the class itself.")
    name = name or re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()
    if name in BUILT_IN:
        raise ValueError(f"The name {name!r} belongs to a built-in method. Rename your class.")
    _registered[name] = cls
    return name


def load_pruner_class(path: str) -> type[Pruner]:
    """The pruner that `load_named` finds."""
    cls, (place, _, class_name) = load_named(path), path.rpartition(":")
    if not (isinstance(cls, type) and issubclass(cls, Pruner)):
        raise ValueError(f"{place} has no subclass of ensprune.Pruner called {class_name!r}.")
    return cls
