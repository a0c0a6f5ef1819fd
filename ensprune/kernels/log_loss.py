"""The log loss of many subsets, with few logarithms.

`given` is (members, rows): the probability of the true class or, where `flipped` is 1, of the
other. `base` is each member's weight in the subset that is being changed.
"""

import math

import numpy as np

from ensprune.kernels._jit import inlined, kernel
from ensprune.kernels.blends import add_scaled, weighted_total

LEAST_PROBABILITY = 1e-15  # a vote can give the true class nothing

_WIDTH, _DEPTH = 32, 8  # products kept side by side, and the factors that each takes at a time
_FRACTION_BITS, _BIAS = 52, 1023  # of a double
_SINGLE_ROUNDING, _TIE = 2.0**-24, 1e-9


@kernel
def log_likelihoods(
    given: np.ndarray,
    flipped: np.ndarray,
    base: np.ndarray,
    members: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:
    """For each subset added to `base`, the mean logarithm of its mean probability."""
    n_rows, last = len(flipped), members.shape[1] - 1
    start, rest = weighted_total(given, base), np.empty(n_rows)
    means, base_weight, scale_before = np.empty(len(members)), base.sum(), 0.0
    for subset in range(len(members)):
        scale = 1 / (base_weight + weights[subset].sum())
        if last or scale != scale_before:  # single changes mostly share all but their last term
            for row in range(n_rows):
                rest[row] = start[row] * scale - flipped[row]
            for place in range(last):
                add_scaled(rest, weights[subset, place] * scale, given[members[subset, place]])
        output, scale_before = given[members[subset, last]], scale
        means[subset] = _mean_log(rest, weights[subset, last] * scale, output)
    return means


@kernel
def contenders(
    given: np.ndarray, flipped: np.ndarray, base: np.ndarray, among: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """Those of `among` that may do best when added to `base`, each with its weight.

    The logarithm lies below its tangent at today's blend, so one dot product gives each member a
    ceiling. Those whose ceiling is below what one member really reaches are out.
    """
    n_rows, base_weight = len(flipped), base.sum()
    blend, slopes = weighted_total(given, base), np.empty(n_rows, given.dtype)
    scale, inverses = 1 / base_weight, np.empty(n_rows)
    for row in range(n_rows):
        # Lifted so that the tangent also clears the floor under the probabilities.
        blend[row] = abs(blend[row] * scale - flipped[row]) + math.e * LEAST_PROBABILITY
        inverses[row] = 1 / blend[row]
        slopes[row] = (1 - 2 * flipped[row]) * inverses[row]
    shared = np.dot(flipped + (n_rows + 2) * _SINGLE_ROUNDING, inverses)
    gains = np.array([np.dot(given[member], slopes) + shared for member in among]) / n_rows - 1
    ceilings = _mean_log(blend, 0.0, given[0]) + gains * weights / (base_weight + weights)
    top = ceilings.argmax()
    leader, weight = np.full((1, 1), among[top]), np.full((1, 1), weights[top])
    return among[ceilings + _TIE >= log_likelihoods(given, flipped, base, leader, weight)[0]]


@kernel
def _mean_log(rest: np.ndarray, weight: float, output: np.ndarray) -> float:
    """Logarithms are slow, so rows are multiplied, and exponents set aside before an underflow."""
    products, exponent, block = np.ones(_WIDTH), 0, _WIDTH * _DEPTH
    n_blocked = len(rest) // block * block
    for row in range(n_blocked, len(rest)):
        products[row % _WIDTH] *= _probability(rest[row] + weight * output[row])
    for first in range(0, n_blocked, block):
        rests, outputs = rest[first:], output[first:]
        for lane in range(_WIDTH):
            product = products[lane]
            for depth in range(_DEPTH):
                row = depth * _WIDTH + lane
                product *= _probability(rests[row] + weight * outputs[row])
            bits = np.float64(product).view(np.int64)
            power = (bits >> _FRACTION_BITS) - _BIAS
            products[lane] = np.int64(bits - (power << _FRACTION_BITS)).view(np.float64)
            exponent += int(power)
    return (np.log(products).sum() + exponent * math.log(2)) / len(rest)


@inlined
def _probability(signed: float) -> float:
    return abs(signed) if abs(signed) > LEAST_PROBABILITY else LEAST_PROBABILITY
