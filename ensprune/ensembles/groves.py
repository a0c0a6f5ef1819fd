"""The scikit-learn trees anywhere inside a fitted model, each with the rows as it sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import ensemble
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array

from ensprune._labels import label_codes
from ensprune.ensembles.adapters import members_of, unfreeze
from ensprune.ensembles.members import TREES, Members

_ON_RESIDUALS = (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor)
_ON_TARGET = (
    ensemble.AdaBoostClassifier,
    ensemble.AdaBoostRegressor,
    ensemble.StackingClassifier,
    ensemble.StackingRegressor,
)


@dataclass(frozen=True, eq=False)
class TreeOnRows:
    """A fitted tree and some rows. `y` is in its own terms, or None if it learnt residuals."""

    estimator: Any
    make_rows: Callable[[], Any]  # not kept, since every tree may have a wide table of its own
    y: NDArray[Any] | None

    @property
    def nodes(self) -> Any:
        return self.estimator.tree_

    def rows(self) -> Any:
        """The rows as `nodes` takes them."""
        rows = self.make_rows()
        return check_array(rows, accept_sparse="csr", dtype=np.float32, ensure_all_finite=False)

    @cached_property
    def leaves(self) -> NDArray[np.intp]:
        return self.nodes.apply(self.rows())

    @cached_property
    def codes(self) -> NDArray[np.intp] | None:
        """Each row's index among the tree's classes, or -1; None for a tree of numbers."""
        if self.y is None or not hasattr(self.estimator, "classes_"):
            return None
        return label_codes(self.y, self.estimator.classes_)


Grove = list[TreeOnRows]  # the trees of one ensemble, which learnt from one table


def groves(members: Members, X: Any, y: NDArray[Any], most: int) -> Iterator[Grove]:
    """The first `most` trees of each ensemble in the model, however deep it lies."""
    X = members.prepare(X)
    if members.link is not None:
        y = np.ravel(members.link.transformer_.transform(y[:, np.newaxis]))
    codes = y if members.regression else label_codes(y, members.classes)
    own: Grove = []
    for member in members.items:
        *steps, model = _chain(member.estimator)
        rows = partial(_transformed, X, member.columns, steps)
        target = codes if member.encoded else y
        if isinstance(model, TREES):
            own.append(TreeOnRows(model, rows, target))
        elif isinstance(model, _ON_RESIDUALS):
            yield [TreeOnRows(tree, rows, None) for tree in model.estimators_.ravel()[:most]]
        elif inner := _members_inside(model):
            if isinstance(model, ensemble.StackingClassifier):
                target = label_codes(target, model.classes_)
            yield from groves(inner, rows(), target, most)
    if own:
        yield own[:most]


def _members_inside(model: Any) -> Members | None:
    try:
        return members_of(model.estimators_ if isinstance(model, _ON_TARGET) else model)
    except ValueError:  # it is no ensemble, or not one that can be taken apart
        return None


def _chain(model: Any) -> list[Any]:
    """The steps that rows pass through, in any searches and pipelines, and then the last model."""
    model = unfreeze(model)
    if hasattr(model, "best_estimator_"):
        return _chain(model.best_estimator_)
    if not isinstance(model, Pipeline):
        return [model]
    *steps, last = (step for _, step in model.steps)
    return [step for step in steps if hasattr(step, "transform")] + _chain(last)


def _transformed(X: Any, columns: NDArray[np.intp] | None, steps: list[Any]) -> Any:
    if columns is not None:
        X = X[:, columns]
    for step in steps:
        X = step.transform(X)
    return X
