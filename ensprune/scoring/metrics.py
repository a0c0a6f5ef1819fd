"""The metrics by name, and a user's own function as one of them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ensprune._checks import check_choice
from ensprune._types import Floats
from ensprune.scoring import formulas
from ensprune.scoring.target import Target, lone_class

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
    def unit(self) -> str:
        """That of `shortfall`."""
        return "points" if self.bounded else "%"

    def score(self, target: Target, blend: ArrayLike) -> float:
        """Score (rows, classes) shares, or (rows,) numbers. NaN where the metric is undefined."""
        self.check(target)
        by_column = np.ascontiguousarray(np.asarray(blend).T, dtype=np.float64)
        by_column = by_column.reshape(1, max(1, target.n_classes), len(target.y))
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
        if target.classes is None or target.positive is not None:
            return
        two = target.n_classes == 2
        if self.formula is formulas.f1 or (self.formula is formulas.average_precision and two):
            raise ValueError(
                f"The metric {self.name} needs a positive class. Name one of "
                f"{target.classes.tolist()} with pos_label (--positive in the command)"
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


MetricLike = str | Metric | Callable[..., float]


def as_metric(metric: MetricLike, holds: Needs | None = None) -> Metric:
    """The metric of this name, or a user's function as one.

    Args:
        metric: A name, a `Metric`, or `f(y_true, y_pred)` with the attribute `greater_is_better`.
        holds: What to give a function that has no attribute `needs`.

    Returns:
        The metric.
    """
    if isinstance(metric, Metric):
        if metric.needs or not isinstance(metric.formula, _OwnFormula):
            return metric
        metric = metric.formula.function
    if not callable(metric):
        check_choice("metric", metric, METRICS)
        return METRICS[metric]
    name = getattr(metric, "__name__", type(metric).__name__)
    greater_is_better = getattr(metric, "greater_is_better", None)
    if not isinstance(greater_is_better, bool):
        raise ValueError(
            f"The metric {name} does not say which way is better. Give a name such as "
            '"roc_auc", or a function f(y_true, y_pred) with f.greater_is_better = True or False.'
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
                answers = target.classes[target.winners(blends)]
            elif target.n_classes == 2:
                answers = blends[:, lone_class(target.positive)]
            else:
                answers = blends.transpose(0, 2, 1)
        weights = {} if target.sample_weight is None else {"sample_weight": target.sample_weight}
        return np.array([float(self.function(y, answer, **weights)) for answer in answers])
