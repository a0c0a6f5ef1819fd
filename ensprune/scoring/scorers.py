"""scikit-learn's scorers, taken apart so that they can judge a blend where they expect a model."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal

import numpy as np
from sklearn import metrics

from ensprune._compat import scorer_parts
from ensprune._types import Floats
from ensprune.scoring.target import Target

_WITHOUT_BEST = ("mutual_info_score", "positive_likelihood_ratio")  # the other scores end at 1


@dataclass(frozen=True)
class Scorer:
    """A scorer as a formula. It gives a loss as the function does, without the scorer's minus.

    Attributes:
        settings: The `keywords` that differ from the function's defaults, as text.
    """

    function: Callable[..., float]
    greater_is_better: bool
    reads_probabilities: bool
    settings: str
    keywords: dict[str, Any] = field(compare=False)

    @classmethod
    def of(cls, scorer: object) -> Scorer | None:
        """None for anything that `make_scorer` did not make."""
        if (parts := scorer_parts(scorer)) is None:
            return None
        function, sign, given, methods = parts
        usable = [method for method in np.ravel(methods) if method != "decision_function"]
        if not usable:
            raise ValueError(
                f"The scorer {scorer} reads a decision function, and a blend has none. Make it "
                'with response_method="predict_proba" or "predict".'
            )
        defaults = {name: each.default for name, each in _parameters(function).items()}
        keywords = {
            name: value
            for name, value in sorted(given.items())
            if name != "pos_label" or value is not None
        }
        settings = ", ".join(
            f"{name}={value!r}"
            for name, value in keywords.items()
            if name == "pos_label" or repr(value) != repr(defaults.get(name, ...))
        )
        return cls(function, sign > 0, usable[0] == "predict_proba", settings, keywords)

    @property
    def name(self) -> str:
        """scikit-learn's name for it, less any "neg_", or else that of its function."""
        names = (name for name, scorer in named_scorers().items() if scorer == self)
        return next(names, getattr(self.function, "__name__", "score"))

    @property
    def title(self) -> str:
        is_named = self in named_scorers().values()
        return self.name if is_named or not self.settings else f"{self.name}({self.settings})"

    @property
    def needs(self) -> Literal["labels", "probabilities", "numbers"] | None:
        """None for a user's function of `predict`, which may be of labels or of numbers."""
        if self.reads_probabilities:
            return "probabilities"
        if not self._is_scikit_learns:
            return None
        return "numbers" if self.function.__module__.endswith("regression") else "labels"

    @property
    def bounded(self) -> bool:
        ends_at_1 = self._is_scikit_learns and self.function.__name__ not in _WITHOUT_BEST
        return bool(getattr(self.function, "bounded", ends_at_1 and self.greater_is_better))

    @property
    def _is_scikit_learns(self) -> bool:
        return self.function.__module__.startswith("sklearn.")

    def __call__(self, target: Target, blends: Floats) -> Floats:
        keywords, takes = dict(self.keywords), _parameters(self.function)
        if target.sample_weight is not None:
            keywords["sample_weight"] = target.sample_weight
        y, answers = target.y, blends[:, 0]
        if (classes := target.classes) is not None:
            y, positive = classes[target.y], self._positive(target)
            if positive is not None:
                keywords["pos_label"] = classes[positive]
            if not self.reads_probabilities:
                codes = target.winners(blends)  # a scorer needs a label even where all abstain
                wrong = (target.y + 1) % len(classes)
                answers = classes[np.where(codes < len(classes), codes, wrong)]
            elif len(classes) == 2:
                answers = blends[:, 1 if positive is None else positive].clip(0, 1)
            else:
                answers = blends.transpose(0, 2, 1).clip(0, 1)
            if self.reads_probabilities and "labels" in takes:
                keywords.setdefault("labels", classes)  # these rows may lack some
        return np.array([float(self.function(y, answer, **keywords)) for answer in answers])

    def _positive(self, target: Target) -> int | None:
        """The scorer's own positive class, or else the table's, if the function asks for one."""
        assert target.classes is not None
        takes, labels = _parameters(self.function), target.classes.tolist()
        if "pos_label" not in takes or len(labels) != 2:
            return None
        if self.keywords.get("average", "binary") != "binary" and not self.reads_probabilities:
            return None
        if "pos_label" not in self.keywords and target.positive is not None:
            return target.positive
        label = self.keywords.get("pos_label", takes["pos_label"].default)
        if label is None:
            return 1
        if label not in labels:
            raise ValueError(
                f"The metric {self.name} needs a positive class. Name one of {labels} with "
                "`pos_label`."
            )
        return labels.index(label)


@cache
def named_scorers() -> dict[str, Scorer]:
    """The scorers that have a name, without the "neg_" of a loss."""
    scorers = {name: metrics.get_scorer(name) for name in metrics.get_scorer_names()}
    scorers["qwk"] = metrics.make_scorer(metrics.cohen_kappa_score, weights="quadratic")
    found = {name.removeprefix("neg_"): Scorer.of(scorer) for name, scorer in scorers.items()}
    return {name: scorer for name, scorer in found.items() if scorer}


def _parameters(function: Callable[..., float]) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(function).parameters)
