"""What each member of a pool trains on: its rows, its columns and its labels."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from ensprune._types import Floats, Indices
from ensprune.ensembles.members import Member
from ensprune.pools.elm import ELMClassifier, network_scores


class Sample(NamedTuple):
    """Rows to train on. `y` holds class indices, or numbers if `n_classes` is 0."""

    X: Floats
    y: NDArray[Any]
    weights: Floats | None
    n_classes: int

    def take(self, rows: Indices) -> Sample:
        weights = None if self.weights is None else self.weights[rows]
        return Sample(self.X.take(rows, axis=0), self.y[rows], weights, self.n_classes)


@dataclass(frozen=True, eq=False)
class Bag:
    """A pool's random draws, under the names that scikit-learn's ensembles use.

    Rows, columns and labels have a generator each, so turning one dial leaves the other draws be.
    """

    seed: int
    size: int
    _n_samples: int
    bootstrap: bool = True
    row_share: float = 1.0
    column_share: float = 1.0
    label_noise: float = 0.0
    usable: Indices | None = None  # the rows of a weight above 0, if there are weights
    like_forest: bool = False  # the rows are drawn as scikit-learn's forests draw them

    @property
    def is_plain(self) -> bool:
        """Whether each member gets an ordinary bootstrap sample of the table as it is."""
        whole = self.row_share == self.column_share == 1 and self.usable is None
        return whole and self.bootstrap and not self.label_noise

    def draw(self, index: int) -> tuple[Indices, np.random.Generator]:
        """A member's rows, in random order, and the generator for its own choices."""
        rng = np.random.default_rng([self.seed, index])
        n_rows = self._n_samples if self.usable is None else len(self.usable)
        count = max(1, round(self.row_share * n_rows))
        rows = rng.integers(n_rows, size=count) if self.bootstrap else rng.permutation(n_rows)
        return (rows if self.usable is None else self.usable[rows])[:count], rng

    def view(self, index: int, table: Sample) -> tuple[Sample, Indices | None]:
        """The table as a member sees it, and which columns those are; None is all."""
        columns = None
        if self.column_share < 1:
            order = np.random.default_rng([self.seed, index, 1]).permutation(table.X.shape[1])
            columns = np.sort(order[: max(1, round(self.column_share * len(order)))])
            table = table._replace(X=table.X.take(columns, axis=1))
        if self.label_noise and table.n_classes > 1:
            rng = np.random.default_rng([self.seed, index, 2])
            flips = rng.random(len(table.y)) < self.label_noise
            shifts = rng.integers(1, table.n_classes, len(table.y))
            table = table._replace(y=(table.y + flips * shifts) % table.n_classes)
        return table, columns

    def draw_for_trees(self) -> Iterator[tuple[int, Indices]]:
        """Each tree's seed and rows."""
        n_rows = self._n_samples if self.usable is None else len(self.usable)
        rng = np.random.RandomState(self.seed)  # reseeding it is far cheaper than making another
        for index, seed in enumerate(rng.randint(np.iinfo(np.int32).max, size=self.size).tolist()):
            if self.like_forest:
                rng.seed(seed)
                rows = rng.randint(0, n_rows, n_rows)
                yield seed, rows if self.usable is None else self.usable[rows]
            else:
                yield seed, self.draw(index)[0]

    @property
    def estimators_samples_(self) -> list[Indices]:
        return [rows for _, rows in self.draw_for_trees()]

    def batch_outputs(self, batch: Sequence[Member], X: Floats, *, soft: bool) -> list[Any]:
        """The probabilities or codes of the ELMs that read every column, and None for the rest."""
        elms = [m for m in batch if isinstance(m.estimator, ELMClassifier) and m.columns is None]
        if not elms:
            return [None] * len(batch)
        scores = network_scores([member.estimator for member in elms], X)
        outputs = softmax(scores, axis=2) if soft else scores.argmax(axis=2)
        by_member = dict(zip(elms, outputs, strict=True))
        return [by_member.get(member) for member in batch]
