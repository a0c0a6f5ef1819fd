"""Members' outputs and their blend, as tables to save."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune._labels import label_codes
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.readers.outputs import member_outputs
from ensprune.runs.trial import averages
from ensprune.scoring.objective import Table
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes


def blend_table(new: Dataset, names: Sequence[str], weights: ArrayLike) -> pd.DataFrame:
    """Each row's id, the named members' prediction, and their mean probability of each class."""
    # Votes need a truth, which plays no part in what they predict.
    outputs = member_outputs(replace(new, y=new.X.iloc[:, 0]) if new.holds == "labels" else new)
    columns = [pd.Series(outputs.predict(names, weights), name="prediction")]
    if new.ids is not None:
        columns.insert(0, new.ids.reset_index(drop=True))
    if new.holds == "probabilities":
        assert isinstance(outputs, Predictions)
        titles = [f"probability_{label}" for label in outputs.classes]
        columns.append(pd.DataFrame(outputs.blend(names, weights), columns=titles))
    return pd.concat(columns, axis=1)


def predictions_table(parts: Sequence[Table], metric: Any = None) -> pd.DataFrame:
    """One pool's outputs on several sets of rows: the members' columns, then the truth.

    Classifiers give their labels, unless `metric` needs their probabilities.
    """
    if averages(metric):
        parts = [_with_probabilities(part) for part in parts]
    names = [f"{name}_member" if name == "truth" else name for name in parts[0].member_names]
    if votes := [part for part in parts if isinstance(part, Votes)]:
        return _labels(votes).set_axis([*names, "truth"], axis=1)
    tables = [_values(part, names) for part in parts if isinstance(part, Predictions)]
    table = pd.concat(tables, ignore_index=True).fillna(0.0)  # a class that one part lacks
    return table[[*table.columns.drop("truth"), "truth"]]


def _with_probabilities(outputs: Table) -> Table:
    """The fitted members' probabilities in place of their votes."""
    if outputs.source is None or isinstance(outputs, Predictions):
        return outputs
    members, X = outputs.source.members, outputs.source.X
    return Predictions.from_pool(members, X, outputs.classes[outputs.truth])


def _labels(parts: Sequence[Votes]) -> pd.DataFrame:
    classes = np.array(sorted({c for votes in parts for c in votes.classes.tolist()}), dtype=object)
    dtype = np.min_scalar_type(len(classes))
    codes = np.concatenate(
        [
            label_codes(votes.classes, classes).astype(dtype)[
                np.column_stack([votes.codes, votes.truth.astype(votes.codes.dtype)])
            ]
            for votes in parts
        ]
    )
    labels = pd.CategoricalDtype(classes.tolist())
    columns = [pd.Categorical.from_codes(column, dtype=labels) for column in codes.T]
    return pd.DataFrame(dict(enumerate(columns)))


def _values(outputs: Predictions, names: list[str]) -> pd.DataFrame:
    bare = outputs.bare()  # a member with no weight in its own model still has outputs
    values = np.column_stack([bare.blend([member]) for member in range(len(names))])
    if outputs.classes is None:
        return pd.DataFrame(values, columns=names).assign(truth=outputs.truth)
    titles = [f"{name}_{label}" for name in names for label in outputs.classes]
    return pd.DataFrame(values, columns=titles).assign(truth=outputs.classes[outputs.truth])
