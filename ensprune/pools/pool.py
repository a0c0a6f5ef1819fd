"""The pool recipes."""

from __future__ import annotations

import copy
import warnings
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import RegressorTags, Tags, check_array, check_consistent_length
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, check_random_state, validate_data

from ensprune._checks import as_sample_weight, as_seed, check_number
from ensprune._generators import completed
from ensprune._labels import check_target
from ensprune._pickles import Versioned
from ensprune._threads import one_thread
from ensprune._types import Floats, Seed
from ensprune.ensembles.committee import Committee
from ensprune.ensembles.members import Member, Members
from ensprune.pools.bag import Bag, Sample
from ensprune.pools.dials import DIALS, check_dials
from ensprune.pools.dials import POOL_KINDS as POOL_KINDS
from ensprune.pools.families import FAMILIES_OF, fit_members
from ensprune.pools.forests import FOREST_SETTINGS, grow_trees, start_forest
from ensprune.pools.preprocessing import check_matrix, check_networks, make_preprocessing

MAX_POOL_SIZE = 10_000

_ROWS_A_STEP = 10_000  # summed over the members that one step fits
_Bag = Bag  # its name in pickles of format 1


def make_pool(
    kind: str = "elm",
    size: int = 200,
    random_state: Seed = None,
    *,
    standardize: bool = True,
    regression: bool = False,
    bootstrap: bool = True,
    row_share: float = 1.0,
    column_share: float = 1.0,
    label_noise: float = 0.0,
    split_columns: int | None = None,
    max_depth: int | None = None,
    hidden_units: int = 20,
) -> Pool:
    """A recipe for a pool that takes categories and missing values as they are.

    Args:
        kind: "elm", "trees" (bagged), "forest" or "mixed".
        size: The number of members. With one seed, a smaller pool is the start of a larger one.
        random_state: Seeds every member.
        standardize: False leaves numbers unscaled, which trees do not notice.
        regression: Predict numbers, by the members' mean, and not classes by their vote.
        bootstrap: Whether each member draws its rows with replacement.
        row_share: How many rows it draws, as a share of the training rows.
        column_share: The share of the encoded columns that it sees.
        label_noise: The chance, for each member apart, that a label becomes a different class.
        split_columns: How many columns a tree compares at each split. None is the kind's own.
        max_depth: The depth of a tree. None is the kind's own.
        hidden_units: The width of an ELM.

    Returns:
        An unfitted scikit-learn estimator.
    """
    pool = Pool(**locals())
    pool._check_recipe()
    return pool


class Pool(Versioned, ClassifierMixin, BaseEstimator):
    """Preprocessing, then members that decide by plurality or by their mean. See `make_pool`."""

    def __init__(
        self,
        kind: str = "elm",
        size: int = 200,
        *,
        standardize: bool = True,
        random_state: Seed = None,
        regression: bool = False,
        bootstrap: bool = True,
        row_share: float = 1.0,
        column_share: float = 1.0,
        label_noise: float = 0.0,
        split_columns: int | None = None,
        max_depth: int | None = None,
        hidden_units: int = 20,
    ) -> None:
        self.kind = kind
        self.size = size
        self.standardize = standardize
        self.random_state = random_state
        self.regression = regression
        self.bootstrap = bootstrap
        self.row_share = row_share
        self.column_share = column_share
        self.label_noise = label_noise
        self.split_columns = split_columns
        self.max_depth = max_depth
        self.hidden_units = hidden_units

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(vars(Pool()) | state)  # format 1 has no dials

    @property
    def dials(self) -> dict[str, Any]:
        """The dials that are not at their defaults, with their values."""
        values = {name: getattr(self, name) for name in DIALS}
        return {name: value for name, value in values.items() if value != DIALS[name].default}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Pool:
        """Train every member.

        Args:
            X: A frame or an array, which may hold categories and gaps.
            y: Its labels, or for regression its numbers.
            sample_weight: How much each row counts. Weight 0 is the same as leaving it out.

        Returns:
            This pool.
        """
        return completed(self.fit_steps(X, y, sample_weight))

    def fit_steps(self, X: Any, y: Any, sample_weight: Any = None) -> Generator[float, None, Pool]:
        """`fit`, yielding the share of the members that are done after every few."""
        self._check_recipe()
        y = check_target(self, y)
        X = self.check_table(X, reset=True)
        check_consistent_length(X, y)
        weights = as_sample_weight(sample_weight, len(y))
        table, classes = self._encode(X, y, weights)
        seed = int(check_random_state(as_seed(self.random_state)).randint(2**31 - 1))
        usable = None if table.weights is None else np.arange(len(table.y))
        draws = self.bootstrap, self.row_share, self.column_share, self.label_noise
        bag = Bag(seed, self.size, len(table.y), *draws, usable)
        if self.kind in FOREST_SETTINGS:
            bag = replace(bag, like_forest=bag.is_plain)
            with _quietly(assume_finite=False):
                ensemble = start_forest(self.kind, table, bag, vars(self))
            fitting = grow_trees(ensemble, table, bag)
        else:
            families = [f for f in FAMILIES_OF[self.kind] if f != "bayes" or not self.regression]
            check_networks(self.size // len(families), self.hidden_units, *table.X.shape)
            ensemble, fitting = bag, fit_members(families, table, bag, vars(self))

        items: list[Member] = []
        while len(items) < self.size:
            with _quietly(assume_finite=True):
                items += islice(fitting, max(1, _ROWS_A_STEP // len(table.y)))
            yield len(items) / self.size
        if weights is not None and not weights.all():  # it must name rows as the caller counts them
            bag = replace(bag, _n_samples=len(y), usable=np.flatnonzero(weights))
        steps = (("preprocessing", self.preprocessing_),)
        voting: Any = "soft" if self.regression else "hard"
        self._members = Members(
            tuple(items), classes, voting, ensemble, steps, None if bag.is_plain else bag
        )
        return self

    def _check_recipe(self) -> None:
        check_dials(self.kind, {name: getattr(self, name) for name in DIALS}, self.regression)
        check_number("The pool's size", self.size, 1, MAX_POOL_SIZE)

    def _encode(self, X: Any, y: NDArray[Any], weights: Floats | None) -> tuple[Sample, Any]:
        """Fit the preprocessing. Returns the rows that count, as numbers, and any classes."""
        classes = None
        if weights is not None:
            rows = np.flatnonzero(weights)
            X, y, weights = X.take(rows, axis=0), y[rows], weights[rows]
            # Relative to their mean, or their scale would act on a ridge.
            weights = weights / weights.mean() if np.ptp(weights) else None
        if not self.regression:
            classes, y = np.unique(y, return_inverse=True)
            self.classes_ = classes
            check_matrix(len(y), len(classes), "classes")
        standardize = self.standardize and self.kind not in FOREST_SETTINGS
        self.preprocessing_ = make_preprocessing(X, standardize=standardize)
        X = np.ascontiguousarray(self.preprocessing_.fit_transform(X))
        return Sample(X, y, weights, 0 if classes is None else len(classes)), classes

    def check_table(self, X: Any, *, reset: bool = False) -> Any:
        """X as a frame or an array, checked against the training table unless `reset`."""
        if issparse(X):
            raise ValueError("These pools do not take sparse data. Pass `X.toarray()`.")
        table = X
        if not isinstance(X, pd.DataFrame) or X.empty:
            # NumPy would turn the numbers in a list of mixed rows into text.
            dtype = object if isinstance(X, list) else None
            table = check_array(X, dtype=dtype, ensure_all_finite=False)
        validate_data(self, X, reset=reset, skip_check_array=True)
        return table

    def to_members(self) -> Members:
        """The fitted members, behind the preprocessing."""
        check_is_fitted(self, "_members")
        return self._members

    def first(self, size: int) -> Pool:
        """The fitted pool that a smaller `size` would have given."""
        if not 1 <= size <= self.size:
            raise ValueError(f"A pool of {self.size} has no first {size} members.")
        smaller = copy.copy(self)
        smaller.size, smaller._members = size, self.to_members().take(np.arange(size))
        return smaller

    @available_if(lambda pool: not pool.regression)
    def predict_proba(self, X: Any) -> Floats:
        """The smoothed share of the members that vote for each class, (rows, classes)."""
        return self._mean(X)

    def predict(self, X: Any) -> NDArray[Any]:
        """Each row's winning label, or the mean of the members' numbers."""
        mean = self._mean(X)
        return mean if self.regression else self.classes_[mean.argmax(axis=1)]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy on these rows, or for regression R²."""
        task = RegressorMixin if self.regression else ClassifierMixin
        return task.score(self, X, y, sample_weight)

    def _mean(self, X: Any) -> Floats:
        return Committee.of(self.to_members()).outputs(self.check_table(X))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        if self.regression:
            tags.estimator_type, tags.classifier_tags = "regressor", None
            tags.regressor_tags = RegressorTags()
        return tags


@contextmanager
def _quietly(*, assume_finite: bool) -> Iterator[None]:
    """Skip what the pool has checked once for all its members."""
    with (
        warnings.catch_warnings(),
        config_context(skip_parameter_validation=True, assume_finite=assume_finite),
        one_thread(),
    ):
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield
