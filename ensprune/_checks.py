"""Checks of a caller's arguments, with messages that name the fix."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._types import Seed

MAX_CLASSES = 1_000


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = True
) -> None:
    """Raise a ValueError unless `value` is a finite number from `low` to `high`."""
    is_number = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (is_number and low <= value <= high and abs(value) != math.inf):
        kind = "a whole number" if whole else "a number"
        limits = f"of at least {low}" if high == math.inf else f"from {low} to {high:,}"
        raise ValueError(f"{name} must be {kind} {limits}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    """Raise a ValueError unless `value` is one of `choices`."""
    choices = list(choices)
    if value not in choices:
        spelled = [str(choice) for choice in choices]
        close = get_close_matches(str(value).lower(), spelled, n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise ValueError(f"Unknown {name} {value!r}.{hint} Choose from {', '.join(spelled)}.")


def as_seed(random_state: Seed) -> int | None:
    """Any form of `random_state` as a number. None stays None, and means a fresh draw."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if random_state is None:
        return None
    check_number("`random_state`", random_state, 0, 2**32 - 1)
    return int(random_state)


def as_weights(weights: ArrayLike | None, count: int) -> NDArray[np.float64]:
    """One checked weight for each of `count` members; None is all ones."""
    if weights is None:
        return np.ones(count)
    checked = np.array(weights, dtype=np.float64)
    if checked.shape != (count,) or not np.isfinite(checked).all():
        raise ValueError(f"weights must be {count:,} finite numbers, one for each chosen member.")
    return checked


def as_amounts(name: str, values: ArrayLike, count: int, noun: str) -> NDArray[np.float64]:
    """One checked number, finite and not negative, for each of `count` rows or members."""
    try:
        amounts = np.array(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}.") from None
    if amounts.shape != (count,):
        raise ValueError(
            f"{name} must hold one number for each of the {count:,} {noun}s, "
            f"but has shape {amounts.shape}."
        )
    if (wrong := np.flatnonzero(~np.isfinite(amounts) | (amounts < 0))).size:
        raise ValueError(
            f"{name} must be finite and not negative, but is {amounts[wrong[0]]} for "
            f"{noun} {wrong[0]}."
        )
    return amounts


def as_sample_weight(sample_weight: ArrayLike | None, n_rows: int) -> NDArray[np.float64] | None:
    """One checked weight for each row; None stays None."""
    if sample_weight is None:
        return None
    weights = as_amounts("sample_weight", sample_weight, n_rows, "row")
    if not weights.any():
        raise ValueError("Every sample weight is zero. At least one row must count.")
    return weights
