"""The guard against members whose predictions are too good, or too bad, to be what they seem."""

from collections.abc import Collection
from itertools import compress

import numpy as np

from ensprune.datasets.leaks import stop_for, subject
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions

_SAMPLE = 2_000
_FEWEST_MISTAKES, _LEAST_ERROR = 10, 0.01  # of the next best, before a perfect member stands out
_SURE, _LEAST_DEFICIT = 4, 0.02  # in standard errors, and in probability


def check_members(outputs: Table, confirmed: Collection[str] = ()) -> None:
    """Raise NeedsAnswer for a member that restates the truth, or whose classes look swapped."""
    perfect = (
        f"is right on all {outputs.n_rows:,} rows, where every other makes many mistakes. It may "
        "copy the truth, or have been trained on these rows"
    )
    swapped = (
        "does far worse than chance, so its probabilities may be those of another class. Say "
        "which with `pos_label` or in the columns' names"
    )
    for test, cause in ((_too_good, perfect), (_too_bad, swapped)):
        suspects = compress(outputs.member_names, test(outputs))
        if kept := {name: "member" for name in suspects if name not in confirmed}:
            raise stop_for(f"{subject('member', list(kept))} {cause}", "It is what it seems", kept)


def _too_good(outputs: Table) -> np.ndarray:
    if outputs.classes is not None:
        mistakes = outputs.n_rows - outputs.votes.member_hits
    else:
        each = (outputs.blend([member]) for member in range(outputs.n_members))
        mistakes = np.array([np.sum(~np.isclose(own, outputs.truth, 1e-6, 0)) for own in each])
    many = max(_FEWEST_MISTAKES, _LEAST_ERROR * outputs.n_rows)
    return (mistakes == 0) & (mistakes.any() and mistakes[mistakes > 0].min() >= many)


def _too_bad(outputs: Table) -> np.ndarray:
    """Whether each gives a class less on its own rows than on the average row."""
    found = np.zeros(outputs.n_members, bool)
    if isinstance(outputs, Predictions) and outputs.classes is not None:
        rows = np.random.default_rng(0).permutation(outputs.n_rows)[:_SAMPLE]
        part = outputs.take(rows=rows)
        truth, counts = part.target.y, np.bincount(part.target.y)
        weights = 1 / counts[truth] / np.count_nonzero(counts)  # so that a rare class counts
        for member in range(len(found)):
            shares = part.blend([member])
            lift = shares[np.arange(len(rows)), truth] - shares.mean(axis=0)[truth]
            mean = weights @ lift
            error = np.sqrt(weights**2 @ shares.var(axis=0)[truth])  # if it were guessing
            found[member] = mean < -max(_SURE * error, _LEAST_DEFICIT)
    return found
