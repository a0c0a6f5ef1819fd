"""An ensemble's loss as bias plus variance minus diversity (Wood et al. 2023)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax

from ensprune._checks import check_choice
from ensprune._types import Floats
from ensprune.kernels.log_loss import LEAST_PROBABILITY

LOSSES = ("zero_one", "squared", "cross_entropy")

_TRIALS, _MEMBERS = 0, 2  # the axes of the predictions; rows are 1, and classes 3


@dataclass(frozen=True)
class Decomposition:
    """The terms of `loss == bias + variance - diversity`, each a mean over trials and rows.

    A member's *centre* is its typical prediction over the trials. For the zero-one loss, variance
    and diversity are effects on the error, and can be negative.

    Attributes:
        loss: The ensemble's loss.
        bias: The loss of the members' centres, which includes the noise in the labels.
        variance: What the members lose by straying from their centres.
        diversity: What the ensemble wins back because its members differ.
    """

    loss: float
    bias: float
    variance: float
    diversity: float


def decompose(predictions: ArrayLike, y: ArrayLike, loss: str = "zero_one") -> Decomposition:
    """Split the loss of an ensemble that was trained several times over.

    Args:
        predictions: Labels or numbers, as (trials, rows, members). Probabilities have a last axis
            of classes, in sorted order.
        y: Each row's label or number. With probabilities, the labels must cover every class, or
            be the numbers of their columns.
        loss: "zero_one" judges the plurality vote, in which a tie goes to the first class.
            "squared" judges the mean, and is the Brier score for probabilities. "cross_entropy"
            judges the normalised geometric mean, the only one for which its terms add up.

    Returns:
        The loss and its three terms.
    """
    terms = terms_by_trial(predictions, y, loss)
    return Decomposition(*terms.mean(axis=1).tolist())


def terms_by_trial(
    predictions: ArrayLike, y: ArrayLike, loss: str, weights: Floats | None = None
) -> Floats:
    """Like `decompose`, before the mean over trials: (4 terms, trials). Rows may have weights."""
    check_choice("loss", loss, LOSSES)
    outputs, truth = np.asarray(predictions), np.asarray(y)
    if outputs.ndim not in (3, 4) or outputs.shape[1:2] != truth.shape or not outputs.size:
        raise ValueError(
            "predictions must be (trials, rows, members), with a last axis of classes for "
            f"probabilities, and y must be (rows,). They are {outputs.shape} and {truth.shape}."
        )
    if outputs.ndim == 4:
        terms = _of_probabilities(_finite(outputs), _columns(truth, outputs.shape[3]), loss)
    elif loss == "squared":
        terms = _squared(_finite(outputs)[..., None], _finite(truth)[:, None])
    elif loss == "zero_one":
        terms = _zero_one(*_codes(outputs, truth))
    else:
        raise ValueError("Cross-entropy needs probabilities: (trials, rows, members, classes).")
    means = (np.average(term.mean(axis=2), axis=1, weights=weights) for term in terms)
    return np.array(np.broadcast_arrays(*means))


def _of_probabilities(shares: Floats, truth: NDArray[np.intp], loss: str) -> list[Floats]:
    if shares.min() < 0 or not np.allclose(shares.sum(axis=3), 1, atol=0.01):
        raise ValueError("Each member's probabilities must be at least 0, and add up to 1.")
    n_classes = shares.shape[3]
    if loss == "zero_one":
        return _zero_one(shares.argmax(axis=3), truth)
    one_hot = np.eye(n_classes)[truth]
    if loss == "cross_entropy":
        return _cross_entropy(shares, one_hot)
    # scikit-learn halves the Brier score of two classes.
    return [term / (2 if n_classes == 2 else 1) for term in _squared(shares, one_hot)]


def _zero_one(codes: NDArray[np.intp], truth: NDArray[np.intp]) -> list[Floats]:
    def plurality(axis: int) -> NDArray[np.intp]:
        counts = [(codes == code).sum(axis, keepdims=True) for code in range(codes.max() + 1)]
        return np.argmax(counts, axis=0)

    def error(labels: NDArray[np.intp]) -> Floats:
        return (labels != truth[:, None]).astype(np.float64)

    members, centres, ensemble = error(codes), error(plurality(_TRIALS)), error(plurality(_MEMBERS))
    return [ensemble, centres, members - centres, members - ensemble]


def _squared(members: Floats, truth: Floats) -> list[Floats]:
    centres, ensemble = (members.mean(axis, keepdims=True) for axis in (_TRIALS, _MEMBERS))
    y = truth[:, None]
    gaps = ensemble - y, centres - y, members - centres, members - ensemble
    return [(gap**2).sum(axis=3) for gap in gaps]


def _cross_entropy(shares: Floats, one_hot: Floats) -> list[Floats]:
    """Members, centres and the ensemble are all logarithms of probabilities here."""
    members = log_softmax(np.log(np.maximum(shares, LEAST_PROBABILITY)), axis=3)
    centres, ensemble = (
        log_softmax(members.mean(axis, keepdims=True), axis=3) for axis in (_TRIALS, _MEMBERS)
    )

    def surprise(q: Floats) -> Floats:
        return -(one_hot[:, None] * q).sum(axis=3)

    def divergence(p: Floats) -> Floats:
        return (np.exp(p) * (p - members)).sum(axis=3)

    return [surprise(ensemble), surprise(centres), divergence(centres), divergence(ensemble)]


def _finite(values: NDArray[Any]) -> Floats:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ValueError("This loss needs numbers or probabilities, all of them finite.")
    return values.astype(np.float64)


def _codes(labels: NDArray[Any], truth: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    if isinstance(labels.flat[0], str) != isinstance(truth.flat[0], str):
        raise ValueError("The predictions and y must both be text, or both be numbers.")
    _, codes = np.unique(np.concatenate([truth, labels.ravel()]), return_inverse=True)
    return codes[len(truth) :].reshape(labels.shape), codes[: len(truth)]


def _columns(truth: NDArray[Any], n_classes: int) -> NDArray[np.intp]:
    classes, columns = np.unique(truth, return_inverse=True)
    if len(classes) == n_classes:
        return columns
    if set(classes.tolist()) <= set(range(n_classes)):
        return truth.astype(np.intp)
    raise ValueError(
        f"The probabilities have {n_classes} classes and y has {len(classes)}. "
        "Give y as the number of each row's column, from 0."
    )
