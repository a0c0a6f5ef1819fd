"""How weighted members make one prediction."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


def vote_shares(tally: NDArray[Any], weights: ArrayLike) -> NDArray[np.float64]:
    """Turn weighted tallies into rows that add up to 1, keeping the order of the classes.

    A member of negative weight counts as voting for every class but its own, which adds the same
    amount to each class of a row.
    """
    weights = np.asarray(weights, dtype=np.float64)
    against = -weights[weights < 0].sum()
    total = weights.sum() + against * tally.shape[1]
    if total <= 0:
        return np.full(tally.shape, 1 / tally.shape[1])
    return np.maximum(tally + against, 0.0) / total
