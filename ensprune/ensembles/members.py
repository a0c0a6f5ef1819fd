"""One view of any fitted ensemble: its members, their columns and the user's labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn import ensemble, tree
from sklearn.utils.validation import validate_data

from ensprune._compat import forest_input, n_training_rows
from ensprune._labels import label_codes
from ensprune.ensembles.shares import DOUBT

Voting = Literal["hard", "soft"]

FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.ExtraTreesClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesRegressor,
)
BAGGING = (ensemble.BaggingClassifier, ensemble.BaggingRegressor)
VOTING = (ensemble.VotingClassifier, ensemble.VotingRegressor)
TREES = (
    tree.DecisionTreeClassifier,
    tree.ExtraTreeClassifier,
    tree.DecisionTreeRegressor,
    tree.ExtraTreeRegressor,
)
_BATCH = 16  # members that share one matrix product; more would fall out of the processor's cache


@dataclass(frozen=True, eq=False)
class Member:
    """One fitted model, and how it sits in its ensemble."""

    name: str
    estimator: Any
    position: int  # in the whole ensemble
    encoded: bool = True  # it predicts indices into the ensemble's classes, not labels
    columns: NDArray[np.intp] | None = None
    weight: float = 1.0


class Threshold(NamedTuple):
    """Of two classes, the one at index `positive` wins if its probability is at least `value`."""

    value: float
    positive: int


@dataclass(frozen=True, eq=False, repr=False)
class Members:
    """A read-only view of a fitted ensemble. Make one with `members_of`.

    Attributes:
        items: The members.
        classes: The labels that it can predict; None for regression.
        voting: "hard" for a plurality vote, "soft" for the mean of probabilities or of numbers.
        ensemble: What the members came from, if not a plain list.
        preprocessing: The named steps that come before it.
        bag: What knows each member's training rows, if the ensemble does not.
        calibration: The method of a calibration that comes after it.
        threshold: A decision threshold that comes last.
        link: A `TransformedTargetRegressor` round them, which turns their mean into the target.
        doubt: How much a hard vote's shares are smoothed.
    """

    items: tuple[Member, ...]
    classes: Any
    voting: Voting
    ensemble: Any = None
    preprocessing: tuple[tuple[str, Any], ...] = ()
    bag: Any = None
    calibration: str | None = None
    threshold: Threshold | None = None
    link: Any = None
    doubt: float = DOUBT

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"doubt": 0.0} | state)  # what was stored without it answers as it did

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        task = (
            "regression" if self.regression else f"{len(self.classes)} classes, {self.voting} vote"
        )
        return f"Members({len(self)} members, {task})"

    @property
    def regression(self) -> bool:
        """Whether the members predict numbers."""
        return self.classes is None

    @property
    def names(self) -> list[str]:
        """Each member's name."""
        return [member.name for member in self.items]

    @property
    def weights(self) -> NDArray[np.float64]:
        """The model's own weights: ones, except in a weighted voting model."""
        return np.array([member.weight for member in self.items])

    @property
    def reader(self) -> Any:
        """The first estimator to see X, which knows its width and its column names."""
        if self.preprocessing:
            return self.preprocessing[0][1]
        return self.items[0].estimator if self.ensemble is None else self.ensemble

    def take(self, indices: ArrayLike) -> Members:
        """The members at these indices, or under this mask."""
        chosen = np.arange(len(self))[np.asarray(indices)]
        return replace(self, items=tuple(self.items[index] for index in chosen))

    def with_voting(self, voting: Voting) -> Members:
        """The same members under this rule, without their model's own weights."""
        items = tuple(replace(member, weight=1.0) for member in self.items)
        return replace(self, items=items, voting=voting)

    def in_bag(self, n_rows: int) -> NDArray[np.bool_] | None:
        """Who trained on which row, (rows, members); None unless the model had `n_rows` rows."""
        bag = self.ensemble if self.bag is None else self.bag
        if n_training_rows(bag) != n_rows or hasattr(bag, "sampling_strategy"):
            return None  # imbalanced-learn's members draw from rows of their own
        samples = bag.estimators_samples_
        if len(samples) != len(getattr(bag, "estimators_", samples)):
            return None  # after a warm start, bagging knows only the last call's samples
        mask = np.zeros((len(self), n_rows), dtype=bool)
        for row, member in zip(mask, self.items, strict=True):
            row[samples[member.position]] = True
        return mask.T

    def predict_codes(self, X: Any) -> NDArray[np.integer]:
        """Each member's prediction as an index into `classes`, (rows, members)."""
        dtype = np.min_scalar_type(len(self.classes) - 1)
        return np.array([codes.astype(dtype) for codes in self.outputs(X, soft=False)]).T

    def probabilities(self, X: Any) -> NDArray[np.float32]:
        """(members, rows, classes); one-hot for a member that has only `predict`."""
        return np.array([shares.astype(np.float32) for shares in self.outputs(X, soft=True)])

    def tally(self, X: Any, weights: ArrayLike, voting: Voting) -> NDArray[np.float64]:
        """The weighted sum of the members' votes or probabilities, (rows, classes), or numbers."""
        soft = voting == "soft"
        one_hot: Any = None if soft else np.eye(len(self.classes))
        total: Any = 0.0
        for weight, output in zip(np.asarray(weights), self.outputs(X, soft=soft), strict=True):
            total += weight * (output if soft else one_hot[output])
        return total

    def prepare(self, X: Any) -> Any:
        """Do to X, once, what the whole model does before it asks its members."""
        for _, step in self.preprocessing:
            X = step.transform(X)
        if isinstance(self.ensemble, FORESTS):
            return forest_input(self.ensemble, X)
        if isinstance(self.ensemble, BAGGING):
            checks = {"accept_sparse": ["csr", "csc"], "dtype": None, "ensure_all_finite": False}
            return validate_data(self.ensemble, X, reset=False, **checks)
        return X

    def outputs(self, X: Any, *, soft: bool) -> Iterator[NDArray[Any]]:
        """Each member's aligned probabilities, or its numbers, if `soft`; else its codes."""
        if self.link is not None:
            yield from map(self.linked, replace(self, link=None).outputs(X, soft=soft))
            return
        X = self.prepare(X)
        if hasattr(self.ensemble, "batch_outputs"):
            for start in range(0, len(self), _BATCH):
                batch = self.items[start : start + _BATCH]
                outputs = self.ensemble.batch_outputs(batch, X, soft=soft)
                for member, output in zip(batch, outputs, strict=True):
                    yield self._ask(member, X, soft) if output is None else output
        else:
            yield from (self._ask(member, X, soft) for member in self.items)

    def linked(self, numbers: NDArray[np.float64]) -> NDArray[np.float64]:
        """What the members learnt to predict, in the units of the target."""
        return np.ravel(self.link.transformer_.inverse_transform(numbers[:, np.newaxis]))

    def _ask(self, member: Member, X: Any, soft: bool) -> NDArray[Any]:
        estimator = member.estimator
        if member.columns is not None:
            X = X[:, member.columns]
        if isinstance(self.ensemble, FORESTS) and type(estimator) in TREES:
            # X is already checked, and checking it again costs more than walking the tree.
            leaves, values = estimator.tree_.apply(X), estimator.tree_.value[:, 0]
            if self.regression:
                return values[leaves, 0]
            return (values if soft else values.argmax(axis=1)).take(leaves, axis=0)
        if self.regression:
            return _numbers(member, estimator.predict(X))
        if soft and hasattr(estimator, "predict_proba"):
            shares = np.asarray(estimator.predict_proba(X))
            aligned = np.zeros((len(shares), len(self.classes)))
            aligned[:, self._codes(member, getattr(estimator, "classes_", self.classes))] = shares
            return aligned
        codes = self._codes(member, estimator.predict(X))
        return np.eye(len(self.classes))[codes] if soft else codes

    def _codes(self, member: Member, labels: ArrayLike) -> NDArray[np.intp]:
        labels = np.ravel(labels)
        if member.encoded:
            return labels.astype(np.intp)
        codes = label_codes(labels, self.classes)
        if (codes < 0).any():
            raise ValueError(
                f"Member {member.name!r} predicted {labels[codes < 0].tolist()[0]!r}, which is not "
                f"among the classes {self.classes.tolist()}. List its labels in its `classes_`."
            )
        return codes


def _numbers(member: Member, predicted: ArrayLike) -> NDArray[np.float64]:
    numbers = np.asarray(predicted, dtype=np.float64)
    if numbers.size != len(numbers):
        raise ValueError(
            f"Member {member.name!r} is multi-output: it predicts {numbers.shape[1]} targets at "
            "once. Fit and prune one model for each target."
        )
    return numbers.ravel()
