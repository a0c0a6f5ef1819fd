"""Where a pruned subset lies among others, by its diversity and its score."""

import numpy as np
import pandas as pd

from ensprune.diversity import pairwise
from ensprune.diversity.maps import sample_subsets
from ensprune.evaluation.repeats import ROW_SETS
from ensprune.pruners.base import PruneResult
from ensprune.runs.trial import Trial
from ensprune.scoring.objective import Objective

_N_SUBSETS = 200


def subset_landscape(trial: Trial, result: PruneResult, seed: int) -> pd.DataFrame:
    """Random subsets of the result's size, the whole pool and the result, on both sets of rows.

    Diversity is the share of rows on which just one of two members is right, averaged over pairs.
    """
    n_members = trial.selection.n_members
    drawn = sample_subsets(n_members, result.size, _N_SUBSETS, seed)
    masks = np.zeros((len(drawn) + 2, n_members), dtype=np.bool_)
    np.put_along_axis(masks[:-2], drawn, True, axis=1)
    masks[-2] = masks[-1, result.members] = True
    sizes = masks.sum(axis=1)
    kinds = [*["Random subsets"] * len(drawn), "Whole pool", "Pruned"]

    parts = []
    for rows in ROW_SETS:
        outputs = getattr(trial, rows)
        objective = Objective.of(outputs, trial.metric)
        scores = [
            *objective.score_masks(masks[:-1]),
            objective.score(result.members, result.weights),
        ]
        apart = ((masks @ pairwise(outputs.votes, "disagreement")) * masks).sum(axis=1)
        diversity = apart / np.maximum(sizes * (sizes - 1), 1)
        columns = {"subset": kinds, "members": sizes, "disagreement": diversity, "score": scores}
        parts.append(pd.DataFrame({"rows": rows, **columns}))
    return pd.concat(parts, ignore_index=True)
