"""The guards that keep rows which are not new out of a test."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from ensprune._errors import NeedsAnswer
from ensprune.datasets.copies import shared_rows
from ensprune.runs.rows import Rows
from ensprune.runs.training_rows import sign_of_training
from ensprune.scoring.objective import Table


def check_unseen(outputs: Table, name: str = "the given rows") -> None:
    """Stop if the members behave as they do on their own training rows.

    It goes by signs of memory, so a model that cannot memorise may give none.
    """
    if sign := sign_of_training(outputs):
        raise NeedsAnswer(
            f"The model seems to have been trained on {name}: {sign}. Any score on them would be "
            "too good. Give rows that it has not seen or, if these are new, add "
            "`assume_unseen=True`.",
            {"These rows are new": {"assume_unseen": True}},
        )


def new_rows(test: Rows, seen: Rows) -> Rows:
    """The test rows, less any that are copies of rows that were seen; its note says how many."""
    new = test.name if test.dataset else "the new data"
    old = seen.name if seen.dataset else "the earlier data"
    ids = None if seen.ids is None else _column(test, seen.ids.name)
    if ids is not None and (known := _plain(ids).isin(_plain(seen.ids).dropna())).any():
        shared = ids[known].unique().tolist()
        raise ValueError(
            f"{len(shared):,} of the groups in column {ids.name!r}, such as {shared[0]!r}, are in "
            f"both {old} and {new}. Keep each group in one. If future rows will share "
            'them too, run again with `split="random"` and no `groups`.'
        )
    if test.holds_outputs:  # members' labels agree without being copies
        return replace(test, note="")
    is_copy = shared_rows(seen.X, seen.y, test.X, test.y)
    if is_copy.all():
        raise ValueError(f"Every row of {new} is also in {old}. Test on other rows.")
    note = (
        f"{is_copy.sum():,} of the {len(test):,} rows of {new} are copies of rows of "
        f"{old}, and are left out of the test."
    )
    return replace(test.take(np.flatnonzero(~is_copy)), note=note * bool(is_copy.any()))


def _column(rows: Rows, name: Hashable) -> pd.Series | None:
    """Ids that need not repeat, and so may not have been taken for groups."""
    if rows.ids is not None and rows.ids.name == name:
        return rows.ids
    frames = (getattr(rows.dataset, "aside", None), rows.X)
    return next((f[name] for f in frames if isinstance(f, pd.DataFrame) and name in f), None)


def _plain(ids: pd.Series) -> pd.Series:
    return ids.astype("string").str.lower().str.removesuffix(".0")
