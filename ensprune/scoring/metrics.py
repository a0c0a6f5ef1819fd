"""The metrics by name, and a user's own function or scorer as one of them."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ensprune._checks import check_choice
from ensprune._named_code import load_named
from ensprune._types import Floats
from ensprune.scoring import formulas
from ensprune.scoring.target import Target, lone_class, with_abstentions_spread

Needs = Literal["labels", "probabilities", "numbers"]


@dataclass(frozen=True, repr=False)
class Metric:
    """One way to score a blend against the truth.

    Attributes:
        name: As a user gives it.
        title: As it reads inside a sentence.
        formula: Scores a batch of blends; see `formulas.py`.
        needs: What it reads of a blend. A user's function that does not say has None, and is given
            what the table of outputs holds.
        greater_is_better: False for a loss.
        bounded: Whether the best score is 1, so that a difference is told in points.
    """

    name: str
    title: str
    formula: Callable[[Target, Floats], Floats]
    needs: Needs | None
    greater_is_better: bool = True
    bounded: bool = True

    def __repr__(self) -> str:
        return repr(self.name)

    @property
    def heading(self) -> str:
        """The title as it starts a line."""
        return self.title[0].upper() + self.title[1:]

    @property
    def is_share(self) -> bool:
        """Whether scores are shown in per cent."""
        return self.name in ("accuracy", "balanced_accuracy")

    @property
    def suits_ranks(self) -> bool:
        """Whether it reads only the order of the rows. A user's own function is trusted to."""
        if isinstance(self.formula, _OwnFormula):
            return self.needs != "labels"
        return self.name.startswith(("roc_auc", "average_precision")) and self.needs != "labels"

    @property
    def unit(self) -> str:
        """That of `shortfall`."""
        return "points" if self.bounded else "%"

    def score(self, target: Target, blend: ArrayLike) -> float:
        """Score (rows, classes) shares, or (rows,) numbers. NaN where the metric is undefined."""
        self.check(target)
        by_column = np.ascontiguousarray(np.asarray(blend).T, dtype=np.float64)
        by_column = by_column.reshape(1, max(1, target.n_classes), len(target.y))
        if self.needs == "probabilities":
            by_column = with_abstentions_spread(by_column)
        return float(self.formula(target, by_column)[0])

    def shortfall(self, score: float, whole: float) -> float:
        """How much worse `score` is than `whole`, in points or per cent: what `max_loss` bounds."""
        behind = 100 * (whole - score if self.greater_is_better else score - whole)
        if self.bounded or not behind:
            return behind
        return behind / abs(whole) if whole else math.copysign(math.inf, behind)

    def format(self, score: float) -> str:
        """The score as text: an accuracy in per cent, and any other to three figures or more."""
        if math.isnan(score):
            return "undefined"
        if self.is_share:
            return f"{score:.1%}"
        if abs(score) >= 100:
            return f"{score:,.1f}"
        return f"{score:,.3f}" if self.bounded or abs(score) >= 0.1 else f"{score:#.3g}"

    def check(self, target: Target) -> None:
        """Raise a ValueError unless this metric can judge that target."""
        for_numbers = target.classes is None
        if self.needs and (self.needs == "numbers") != for_numbers:
            suitable = [m.name for m in METRICS.values() if (m.needs == "numbers") == for_numbers]
            held, scored = ("numbers", "classes") if for_numbers else ("classes", "numbers")
            raise ValueError(
                f"The metric {self.name} scores {scored}, and these members predict {held}. "
                f"Choose from {', '.join(suitable)}."
            )
        if target.sample_weight is not None and not _takes_weights(self.formula):
            raise ValueError(
                f"The rows have weights, and the metric {self.name} takes no sample_weight. "
                "Choose a metric that does, or leave out `sample_weight`."
            )
        if target.classes is None:
            return
        if (
            self.formula is formulas.qwk
            and target.n_classes > 2
            and isinstance(target.classes[0], str)
        ):
            raise ValueError(
                f"The metric qwk needs to know the order of the classes {target.classes.tolist()}, "
                "and text has none. Number the classes in their order."
            )
        if target.positive is not None:
            return
        two = target.n_classes == 2
        if self.formula is formulas.f1 or (self.formula is formulas.average_precision and two):
            raise ValueError(
                f"The metric {self.name} needs a positive class. Name one of "
                f"{target.classes.tolist()} with `pos_label`"
                + ("." if two else ", or use f1_macro.")
            )


def _loss(name: str, title: str, formula: Any, needs: Needs) -> Metric:
    return Metric(name, title, formula, needs, greater_is_better=False, bounded=False)


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "accuracy", formulas.accuracy, "labels"),
        Metric("balanced_accuracy", "balanced accuracy", formulas.balanced_accuracy, "labels"),
        Metric("f1", "F1", formulas.f1, "labels"),
        Metric("f1_macro", "macro F1", formulas.f1_macro, "labels"),
        Metric("mcc", "MCC", formulas.mcc, "labels"),
        Metric("qwk", "quadratic weighted kappa", formulas.qwk, "labels"),
        Metric("roc_auc", "ROC AUC", formulas.roc_auc, "probabilities"),
        Metric(
            "average_precision", "average precision", formulas.average_precision, "probabilities"
        ),
        _loss("log_loss", "log loss", formulas.log_loss, "probabilities"),
        _loss("brier", "Brier score", formulas.squared_error, "probabilities"),
        _loss("rmse", "RMSE", formulas.rmse, "numbers"),
        _loss("mae", "MAE", formulas.mae, "numbers"),
        Metric("r2", "R²", formulas.r2, "numbers"),
    )
}


# The scorers that have a fast formula here, under another name.
_SAME_AS = {
    "matthews_corrcoef": METRICS["mcc"],
    "roc_auc_ovr": METRICS["roc_auc"],
    "brier_score": METRICS["brier"],
    "root_mean_squared_error": METRICS["rmse"],
    "mean_absolute_error": METRICS["mae"],
    "mean_squared_error": _loss("mean_squared_error", "MSE", formulas.squared_error, "numbers"),
}

MetricLike = str | Metric | Callable[..., float]


def as_metric(metric: MetricLike, holds: Needs | None = None) -> Metric:
    """The metric of this name, or a user's scorer or function as one.

    A loss keeps its own units: "neg_log_loss" is the log loss, of which less is better.

    Args:
        metric: A name of ours or of scikit-learn's, a scorer, a `Metric`, or `f(y_true, y_pred)`
            with the attribute `greater_is_better`.
        holds: What the table holds, for a function that does not say what it `needs`.
    """
    if isinstance(metric, str) and metric in METRICS:
        return METRICS[metric]
    if isinstance(metric, Metric):
        if metric.needs or not holds:
            return metric
        if isinstance(metric.formula, _OwnFormula):
            return _of_function(metric.formula.function, holds)
        return replace(metric, needs="numbers" if holds == "numbers" else "labels")
    if callable(metric) and hasattr(metric, "greater_is_better"):
        return _of_function(metric, holds)
    return as_metric(_of_scorer(metric), holds)


def load_metric(text: str) -> MetricLike:
    """The metric that a command's user names, perhaps as MODULE:FUNCTION, for any `metric=`.

    Never pass a visitor's text: it runs. `as_metric` runs nothing.
    """
    if ":" not in text:
        return as_metric(text).name
    if not callable(function := load_named(text)):
        place, _, name = text.rpartition(":")
        raise ValueError(f"{place} has no function or scorer called {name!r}.")
    as_metric(function)
    return function


def _of_scorer(metric: Any) -> Metric:
    from ensprune.scoring.scorers import Scorer, named_scorers  # which load scikit-learn

    named = named_scorers()
    if not callable(metric):
        name = metric.removeprefix("neg_") if isinstance(metric, str) else metric
        if name not in list(named):
            close = get_close_matches(str(name).lower(), [*METRICS, *named], n=1)
            raise ValueError(
                f"Unknown metric {metric!r}.{f' Did you mean {close[0]!r}?' if close else ''} "
                f"Choose from {', '.join(METRICS)}, or name one of scikit-learn's scorers."
            )
        scorer = named[name]
    elif found := Scorer.of(metric):
        scorer = found
    else:
        return _of_function(metric, None)
    if scorer in named.values() and (ours := (METRICS | _SAME_AS).get(scorer.name)):
        return ours
    return Metric(
        scorer.name, scorer.title, scorer, scorer.needs, scorer.greater_is_better, scorer.bounded
    )


def _takes_weights(formula: object) -> bool:
    if (function := getattr(formula, "function", None)) is None:
        return True
    takes = inspect.signature(function).parameters.values()
    return any(each.name == "sample_weight" or each.kind is each.VAR_KEYWORD for each in takes)


def _of_function(metric: Callable[..., float], holds: Needs | None) -> Metric:
    name = getattr(metric, "__name__", type(metric).__name__)
    greater_is_better = getattr(metric, "greater_is_better", None)
    if not isinstance(greater_is_better, bool):
        raise ValueError(
            f"The metric {name} does not say which way is better. Give a name such as "
            '"roc_auc", a scorer from sklearn.metrics.make_scorer, or a function '
            "f(y_true, y_pred) with f.greater_is_better = True or False."
        )
    needs = getattr(metric, "needs", holds)
    check_choice("needs", needs, ("labels", "probabilities", "numbers", None))
    bounded = bool(getattr(metric, "bounded", False))
    return Metric(name, name, _OwnFormula(metric, needs), needs, greater_is_better, bounded)


@dataclass(frozen=True)
class _OwnFormula:
    """Calls a user's function with what scikit-learn's scorers would give it."""

    function: Callable[..., float]
    needs: Needs | None

    def __call__(self, target: Target, blends: Floats) -> Floats:
        y, answers = target.y, blends[:, 0]
        if target.classes is not None:
            y, blends = target.classes[target.y], blends.clip(0, 1)  # sums round
            if self.needs == "labels":
                answers = _or_stranger(target.winners(blends), target.classes)
            elif target.n_classes == 2:
                answers = blends[:, lone_class(target.positive)]
            else:
                answers = blends.transpose(0, 2, 1)
        weights = {} if target.sample_weight is None else {"sample_weight": target.sample_weight}
        return np.array([float(self.function(y, answer, **weights)) for answer in answers])


def _or_stranger(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The labels, with one that is no class for no answer, since None would not sort among them."""
    if codes.max() < len(classes):
        return classes[codes]
    return np.append(classes, "" if isinstance(classes[0], str) else int(classes[0]) - 1)[codes]
