"""From tallies to probabilities, for a table of outputs and for a model alike."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

DOUBT = 0.1  # of a hard vote's probability, spread evenly: even members that agree can be wrong


def smoothed(shares: NDArray[np.float64], doubt: float = DOUBT) -> NDArray[np.float64]:
    """A hard vote's shares, (..., classes), as probabilities. It keeps the classes' order."""
    return (1 - doubt) * shares + doubt / shares.shape[-1]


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
    return np.clip((tally + against) / total, 0.0, 1.0)


def ballot_shares(
    tally: NDArray[Any], weights: ArrayLike, doubt: float = DOUBT
) -> NDArray[np.float64]:
    """What a hard vote gives as its probabilities, in which the larger tally always wins."""
    shares, winners = smoothed(vote_shares(tally, weights), doubt), tally.argmax(axis=1)
    rows = np.flatnonzero(shares.argmax(axis=1) != winners)  # two tallies rounded to one share
    shares[rows, winners[rows]] = np.nextafter(shares[rows, winners[rows]], 1)
    return shares
