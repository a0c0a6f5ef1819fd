"""The kept members in words and in a table, for a report and the dashboard alike."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune._types import Floats
from ensprune.ensembles.committee import Committee
from ensprune.pruners.base import PruneResult
from ensprune.scoring.objective import Objective, Table

_STOPS = {
    "no_gain": " It stopped when nothing more was gained.",
    "budget": " It stopped when its budget of evaluations ran out.",
}


def stop_remark(result: PruneResult) -> str:
    """A sentence to append, if the search stopped short of its end."""
    return _STOPS.get(result.stop_reason, "")


def shortlist_size(result: PruneResult, pool_size: int) -> int:
    """Among how many members the method searched."""
    shortlist = result.details.get("survivors", result.details.get("candidates"))
    return len(shortlist) if isinstance(shortlist, np.ndarray) else pool_size


def kept_weights(outputs: Table, result: PruneResult) -> list[float]:
    """The weights in the pruned model: the pruner's, times any that the model had."""
    if outputs.source is None:
        return result.weights.tolist()
    return Committee.of(outputs.source.members, result.members, result.weights).weights.tolist()


def as_shares(weights: ArrayLike) -> Floats:
    return np.asarray(weights) / np.abs(weights).sum()


def members_table(selection: Table, result: PruneResult, metric: Any = None) -> pd.DataFrame:
    """The kept members, each with its weight and its score alone."""
    objective = Objective.of(selection, metric)
    return pd.DataFrame(
        {
            "member": result.members,
            "name": [selection.member_names[index] for index in result.members],
            "weight": kept_weights(selection, result),
            f"selection_{objective.metric.name}": [objective.score([i]) for i in result.members],
        }
    )
