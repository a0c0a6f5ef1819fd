"""Turning one dial of a pool, and watching its members and their ensemble over many trials."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone, is_regressor

from ensprune._checks import as_seed, check_choice, check_number
from ensprune._types import Floats, Indices, Seed
from ensprune.diversity import MEASURES, ensemble_diversity
from ensprune.diversity.bias_variance import LOSSES, terms_by_trial
from ensprune.ensembles.adapters import members_of
from ensprune.pools.dials import DIALS
from ensprune.runs.rows import Rows, SplitKind
from ensprune.runs.training import train
from ensprune.scoring.votes import Votes

TRAINING_SHARE = 0.9  # of the training rows, drawn afresh for each trial
USUAL_VALUES = {name: dial.sweep for name, dial in DIALS.items()} | {
    "size": (1, 3, 5, 9, 15, 25, 51)
}
TITLES = {name: dial.title for name, dial in DIALS.items()} | {"size": "Number of members"}


def sweep_dial(
    pool: BaseEstimator,
    X: ArrayLike | pd.DataFrame,
    y: ArrayLike,
    dial: str,
    values: Sequence[Any] | None = None,
    trials: int = 10,
    random_state: Seed = None,
    *,
    loss: str | None = None,
    rows: str = "selection",
    sample_weight: ArrayLike | str | None = None,
    groups: ArrayLike | str | None = None,
    split: SplitKind = "auto",
    kinds: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Train a pool at each value of a dial, several times over, and decompose its loss.

    The rows are split once, as by `prune`. Each trial takes a fresh seed and a fresh 90% of the
    training rows, and keeps both along the whole dial.

    Args:
        pool: An unfitted pool from `make_pool`, or a scikit-learn forest or bagging ensemble.
        X: The attributes.
        y: The labels, or the numbers for a regression pool.
        dial: One of the pool's parameters, such as "label_noise" or "size".
        values: What to set it to. The dials of `make_pool` have seven usual values.
        trials: How many times to train the pool at each value.
        random_state: Decides the split and the trials.
        loss: As for `decompose`. The default is "zero_one", or "squared" for regression.
        rows: "selection" or "test". Choosing a value by the test rows spends them.
        sample_weight: How much each row counts, in training and in every term.
        groups: Rows that share one stay in one part of the split.
        split: As for `prune`.
        kinds: As for `prune`.

    Returns:
        A row for each value. The first column is the dial. Then come `loss`, `member_loss`,
        `diversity`, `bias` and `variance`; the standard deviations over trials `loss_sd`,
        `member_loss_sd` and `diversity_sd`; and, for classes, `accuracy` and each of `MEASURES`.
        Its `attrs["split"]` says how the rows were split.
    """
    regression = is_regressor(pool)
    loss = loss or ("squared" if regression else "zero_one")
    check_choice("loss", loss, ["squared"] if regression else LOSSES)
    check_choice("set of rows", rows, ("selection", "test"))
    check_choice("dial", dial, [name for name in pool.get_params() if name != "random_state"])
    check_number("trials", trials, 1)
    values = list(USUAL_VALUES.get(dial, ()) if values is None else values)
    if not values:
        raise ValueError(f"Give the values of {dial} to try.")

    data = Rows.of(
        (X, y),
        sample_weight=sample_weight,
        groups=groups,
        split=split,
        regression=regression,
        kinds=kinds,
    )
    seed = fixed_seed(random_state)
    parts = data.usual_split(seed, trains=True)
    scored = data.take(getattr(parts, rows))
    classes = None if regression else np.unique(data.y)
    truth = np.asarray(scored.y) if classes is None else np.searchsorted(classes, scored.y)
    table = []
    for value in values:
        outputs = []
        for number in range(trials):
            variant, some = draw_trial(pool, {dial: value}, parts.train, seed, number)
            outputs.append(raw_outputs(train(variant, data.take(some)), scored.X, classes))
        table.append(loss_terms(np.array(outputs), truth, loss, scored.weights))
        if not regression:
            table[-1] |= vote_measures(np.array(outputs), truth, scored.weights)
    frame = pd.DataFrame(table)
    frame.insert(0, dial, pd.Series(values, dtype=object if None in values else None))
    frame.attrs |= {"loss": loss, "split": data.kind}
    return frame


def fixed_seed(random_state: Seed) -> int:
    """A number even for None, since a trial must keep its draws along the whole dial."""
    seed = as_seed(random_state)
    return int(np.random.default_rng().integers(2**31)) if seed is None else seed


def draw_trial(
    pool: Any, settings: dict[str, Any], training: Indices, seed: int, number: int
) -> tuple[Any, Indices]:
    """The unfitted pool of one trial, and the rows that it should learn from."""
    rng = np.random.default_rng([seed, number])
    rows = rng.choice(training, round(TRAINING_SHARE * len(training)), replace=False)
    return clone(pool).set_params(**settings, random_state=int(rng.integers(2**31))), rows


def raw_outputs(fitted: Any, X: Any, classes: NDArray[Any] | None) -> NDArray[np.floating]:
    """Numbers as (rows, members), or probabilities of `classes` as (rows, members, classes)."""
    members = members_of(fitted)
    if classes is None:
        return np.column_stack(list(members.outputs(X, soft=True)))
    known = members.probabilities(X).swapaxes(0, 1)
    shares = np.zeros((*known.shape[:2], len(classes)), known.dtype)
    shares[..., np.searchsorted(classes, members.classes)] = known  # a trial may miss a rare class
    return shares


def loss_terms(
    outputs: NDArray[Any], truth: NDArray[Any], loss: str, weights: Floats | None
) -> dict[str, float]:
    """One value's means and spreads, from the outputs of all its trials."""
    ensemble, bias, variance, diversity = terms_by_trial(outputs, truth, loss, weights)
    banded = {"loss": ensemble, "member_loss": bias + variance, "diversity": diversity}
    means = banded | {"bias": bias, "variance": variance}
    ddof = min(len(outputs) - 1, 1)
    return {name: float(term.mean()) for name, term in means.items()} | {
        f"{name}_sd": float(term.std(ddof=ddof)) for name, term in banded.items()
    }


def vote_measures(
    outputs: NDArray[Any], truth: NDArray[Any], weights: Floats | None
) -> dict[str, float]:
    """The vote's accuracy and each measure of diversity, as means over the trials."""
    trials = [Votes(shares.argmax(axis=2), truth, sample_weight=weights) for shares in outputs]
    counted = [votes._plain() for votes in trials]  # the measures count rows
    return {"accuracy": float(np.mean([votes.accuracy() for votes in trials]))} | {
        measure: float(np.mean([ensemble_diversity(votes, measure) for votes in counted]))
        for measure in MEASURES
    }
