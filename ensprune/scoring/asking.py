"""Asking fitted members for the table that matches how they decide."""

from __future__ import annotations

from collections.abc import Hashable

from numpy.typing import ArrayLike

from ensprune.ensembles.members import Members
from ensprune.scoring.outputs import Costs
from ensprune.scoring.predictions import Predictions
from ensprune.scoring.votes import Votes


def ask_members(
    members: Members,
    X: ArrayLike,
    y: ArrayLike,
    *,
    training_rows: bool = False,
    pos_label: Hashable = None,
    sample_weight: ArrayLike | None = None,
    costs: Costs | None = None,
) -> Votes | Predictions:
    """`Votes` from members that vote, and `Predictions` from members that are averaged."""
    table = Predictions if members.regression or members.voting == "soft" else Votes
    return table.from_pool(
        members,
        X,
        y,
        training_rows=training_rows,
        pos_label=pos_label,
        sample_weight=sample_weight,
        costs=costs,
    )
