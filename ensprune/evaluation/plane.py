"""What a pool predicts all over the plane of its two attributes."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune.ensembles.adapters import members_of
from ensprune.runs.trial import Trial
from ensprune.scoring.votes import Votes

N_CELLS = 96  # along each side

_LINES_AT_ONCE = 12
_MARGIN = 0.05


@dataclass(frozen=True, eq=False)
class Plane:
    """A pool's votes at the centre of every cell of a grid.

    Attributes:
        x_edges: The cells' borders, left to right.
        y_edges: The cells' borders, bottom to top.
        votes: A row for each cell, line by line. Its labels index `classes`; its truth is a dummy.
        classes: The pool's labels.
        attributes: The names of both axes.
    """

    x_edges: NDArray[np.float64]
    y_edges: NDArray[np.float64]
    votes: Votes
    classes: NDArray[Any]
    attributes: tuple[str, ...]

    def winners(self, members: ArrayLike | None, weights: ArrayLike | None = None) -> NDArray[Any]:
        """Each cell's class, as an index into `classes`: (lines, columns)."""
        return self.votes.vote(members, weights).reshape(N_CELLS, N_CELLS)

    def table(self, winners: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
        """A line for each cell and each named map of `winners`."""
        x, y = np.meshgrid(
            *((edges[:-1] + edges[1:]) / 2 for edges in (self.x_edges, self.y_edges))
        )
        cells = pd.DataFrame(dict(zip(self.attributes, (x.ravel(), y.ravel()), strict=True)))
        return pd.concat(
            cells.assign(voter=name, prediction=self.classes[classes.ravel()])
            for name, classes in winners.items()
        )


def predict_plane(trial: Trial) -> Generator[float, None, Plane]:
    """Ask the pool about a grid over its two attributes. Yields the share done."""
    X, members = trial.rows.X, members_of(trial.pool)
    if X.shape[1] != 2:
        raise ValueError(f"Regions need a dataset with two attributes, not {X.shape[1]}.")
    margin = _MARGIN * (X.max() - X.min())
    edges = np.linspace(X.min() - margin, X.max() + margin, N_CELLS + 1)
    xs, ys = ((edges[:-1] + edges[1:]) / 2).T
    codes = []
    for start in range(0, N_CELLS, _LINES_AT_ONCE):
        cells = np.stack(np.meshgrid(xs, ys[start : start + _LINES_AT_ONCE]), axis=2)
        codes.append(members.predict_codes(pd.DataFrame(cells.reshape(-1, 2), columns=X.columns)))
        yield len(codes) * _LINES_AT_ONCE / N_CELLS
    every_class = np.arange(N_CELLS**2) % len(members.classes)
    votes = Votes(np.concatenate(codes), every_class)
    return Plane(edges[:, 0], edges[:, 1], votes, members.classes, tuple(X.columns))
