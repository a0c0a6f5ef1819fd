"""Members' outputs and their blend, as tables to save."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune.datasets.dataset import Dataset
from ensprune.datasets.readers.members.names import GROUPS, ORDER, WEIGHTS, is_bookkeeping
from ensprune.datasets.readers.outputs import member_outputs
from ensprune.runs.rows import Rows
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes

_FEWEST_RANKED = 100  # fewer new rows are ranked among the rows that chose the members


def blend_table(
    new: Dataset, names: Sequence[str], weights: ArrayLike, ranked_on: Dataset | None = None
) -> pd.DataFrame:
    """Each row's id, the named members' prediction, and their mean probability of each class.

    If the members were chosen by their ranks, on the rows of `ranked_on`, ranks are averaged.
    """
    outputs = member_outputs(new)
    if ranked_on is not None and isinstance(outputs, Predictions):
        among: Any = member_outputs(ranked_on) if outputs.n_rows < _FEWEST_RANKED else None
        outputs = outputs.ranks(among)
    columns = [pd.Series(outputs.predict(names, weights), name="prediction")]
    if new.ids is not None:
        columns.insert(0, new.ids.reset_index(drop=True))
    if new.holds == "probabilities":
        titles = [f"probability_{label}" for label in outputs.classes]
        columns.append(pd.DataFrame(outputs.blend(names, weights), columns=titles))
    return pd.concat(columns, axis=1)


def predictions_table(parts: Sequence[tuple[Rows, Table]]) -> pd.DataFrame:
    """One pool's outputs on sets of rows, earlier ones first: the members' columns, then the truth.

    The rows' weights, groups and order stand before them, under names that the readers know.
    """
    tables = [outputs for _, outputs in parts]
    names = [
        f"{n}_member" if n == "truth" or is_bookkeeping(n) else n for n in tables[0].member_names
    ]
    if votes := [part for part in tables if isinstance(part, Votes)]:
        table = _labels(votes).set_axis([*names, "truth"], axis=1)
    else:
        values = [_values(part, names) for part in tables if isinstance(part, Predictions)]
        table = pd.concat(values, ignore_index=True).fillna(0.0)  # a class that one part lacks
        table = table[[*table.columns.drop("truth"), "truth"]]
    about = pd.DataFrame(_about([rows for rows, _ in parts]), table.index)
    table = pd.concat([about, table], axis=1)
    return table.sort_values(ORDER, kind="stable") if ORDER in about else table


def _about(parts: Sequence[Rows]) -> dict[str, Any]:
    about = {}
    for name, role in ((GROUPS, "groups"), (ORDER, "order")):
        if getattr(parts[0], role) is not None:
            numbers = [np.array([-1])]
            for rows in parts:  # each counts from 0
                own = np.arange(len(rows)) if getattr(rows, role) is None else getattr(rows, role)
                numbers.append(own + numbers[-1].max() + 1)
            about[name] = np.concatenate(numbers[1:])
    if any(rows.weights is not None for rows in parts):
        weights = [np.ones(len(rows)) if rows.weights is None else rows.weights for rows in parts]
        about[WEIGHTS] = np.concatenate(weights)
    return about


def _labels(parts: Sequence[Votes]) -> pd.DataFrame:
    by_part = [map(votes.labels, [*votes.codes.T, votes.truth]) for votes in parts]
    columns = (pd.Categorical(np.concatenate(own)) for own in zip(*by_part, strict=True))
    return pd.DataFrame(dict(enumerate(columns)))


def _values(outputs: Predictions, names: list[str]) -> pd.DataFrame:
    bare = outputs.bare()  # a member with no weight in its own model still has outputs
    values = np.column_stack([bare.blend([member]) for member in range(len(names))])
    if outputs.classes is None:
        return pd.DataFrame(values, columns=names).assign(truth=outputs.truth)
    titles = [f"{name}_{label}" for name in names for label in outputs.classes]
    return pd.DataFrame(values, columns=titles).assign(truth=outputs.classes[outputs.truth])
