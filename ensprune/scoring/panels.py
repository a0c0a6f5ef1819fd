"""Tables of panels whose members share no classes: open answers, and marks of right and wrong."""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Any, NoReturn, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ensprune._labels import as_array, check_length
from ensprune.scoring.metrics import Metric, MetricLike
from ensprune.scoring.outputs import Costs, as_indices, as_pandas
from ensprune.scoring.votes import Votes

_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


class OpenAnswers(Votes):
    """Numbers or short strings, which are compared within a row.

    Case and outer spaces make no difference, and 1,200 is 1200.0. A row's answers are numbered
    in sorted order, so a tie is settled neither by the truth nor by a member that was not asked.
    Those numbers are the `classes`, which mean nothing from one row to the next.

    Args:
        answers: (n_samples, n_members). A missing or blank one is an abstention.
        y: The true answers, or None for new rows.
        sample_weight: As for `Votes`.
        costs: As for `Votes`.

    >>> OpenAnswers([["Paris", " paris", "Lyon"], ["12.0", None, "7"]], ["PARIS", "7"]).accuracy()
    0.5
    """

    holds = "answers"
    _spellings: NDArray[np.object_]  # (rows, classes + 1): how each answer was first written

    def __init__(
        self,
        answers: ArrayLike,
        y: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> None:
        table = as_pandas(answers)
        if not isinstance(table, pd.DataFrame):
            table = pd.DataFrame(as_array(table)).add_prefix("member_")
        truth = np.full(len(table), "?") if y is None else as_array(y)
        check_length(truth, len(table), "answer")
        cells = np.column_stack([table.to_numpy(dtype=object), truth.astype(object)])
        codes, written = pd.factorize(cells.ravel())
        keys = pd.factorize(np.array([*map(answer_key, written), None]), sort=True)[0]
        keys = keys[codes].reshape(cells.shape)
        ranks = pd.DataFrame(np.where(keys < 0, np.nan, keys)).rank(axis=1, method="dense") - 1
        numbers = ranks.iloc[:, :-1].set_axis(table.columns, axis=1)
        super().__init__(numbers, ranks.iloc[:, -1], sample_weight=sample_weight, costs=costs)
        self._spellings = np.full((self.n_rows, self.n_classes + 1), None)
        for numbered, spelt in zip([self.truth, *self.codes.T[::-1]], cells.T[::-1], strict=True):
            self._spellings[np.arange(self.n_rows), numbered] = spelt
        self._spellings[:, -1] = None

    def labels(self, codes: ArrayLike) -> NDArray[Any]:
        """The answers as written, for codes that have the rows on their first axis."""
        return self._spellings[np.arange(self.n_rows), np.transpose(codes)].T

    def take(self, rows: ArrayLike | None = None, members: ArrayLike | None = None) -> Self:
        part = super().take(rows, members)
        if rows is not None:
            part._spellings = self._spellings[as_indices(rows, self.n_rows, "row")]
        return part

    def _metric(self, metric: MetricLike | None) -> Metric:
        if (judge := super()._metric(metric)).name != "accuracy":
            raise ValueError(
                f"Open answers have no classes, which {judge.name} needs. Use accuracy."
            )
        return judge

    def _with(self, **changes: Any) -> Self:
        copy = super()._with(**changes)
        copy._spellings = self._spellings
        return copy


class Marks(Votes):
    """Who was right on which row, without the answers. They can be diagnosed, but cannot vote.

    Args:
        marks: (n_samples, n_members): True or 1 for right, False or 0 for wrong. A gap is wrong.
        sample_weight: As for `Votes`.
        costs: As for `Votes`.
    """

    holds = "marks"

    def __init__(
        self,
        marks: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        costs: Costs | None = None,
    ) -> None:
        super().__init__(marks, np.ones(len(marks), int), sample_weight=sample_weight, costs=costs)  # type: ignore[arg-type]
        if strange := [mark for mark in self.classes.tolist() if mark not in (0, 1)]:
            raise ValueError(f"A mark is 1 or True, or 0 or False, and not {strange[0]!r}.")

    def _refuse(self, *_: Any) -> NoReturn:
        raise ValueError(
            "Marks of right and wrong cannot vote, since they do not say whether the wrong members "
            "agreed with each other. `diagnose` takes them; to prune, give each member's answers."
        )

    _add, _duels = _refuse, property(_refuse)  # type: ignore[assignment]


def answer_key(answer: object) -> str | None:
    """What two open answers share if they are the same, or None for no answer."""
    text = "" if pd.isna(answer) else str(answer).strip().casefold()
    text = text.replace(",", "") if _THOUSANDS.fullmatch(text) else text
    try:
        return str(Decimal(text).normalize() + 0) if len(text) < 25 else text
    except ArithmeticError:
        return text or None
