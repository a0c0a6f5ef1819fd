"""Judging a blend of predictions by cross-validation, so that every row can help to fit it."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensprune._types import Floats, Indices
from ensprune.datasets.splits import Split
from ensprune.pruners.result import PruneResult
from ensprune.runs.choosing import SIZING_SHARE, Choice, Chooser
from ensprune.runs.comparison import Blends
from ensprune.runs.kept import as_shares
from ensprune.runs.rows import NO_ROWS, Rows
from ensprune.runs.trial import Trial, ask_trial
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective, Table

N_FOLDS = 5


class Part(NamedTuple):
    """A result, with the rows of one table that chose it and those of another that judge it."""

    result: PruneResult
    choosing: tuple[Table, Indices]
    judging: tuple[Table, Indices]

    @classmethod
    def of(cls, trial: Trial, result: PruneResult) -> Part:
        return cls(result, *((t, np.arange(t.n_rows)) for t in (trial.selection, trial.test)))

    @property
    def selection(self) -> Table:
        return self.choosing[0].take(rows=self.choosing[1])

    @property
    def test(self) -> Table:
        return self.judging[0].take(rows=self.judging[1])


def held_out(parts: Sequence[Part], values: Iterable[NDArray[Any]]) -> NDArray[Any]:
    """Each part's values for its own test rows, joined in the order of the trial's."""
    places = np.concatenate([part.judging[1] for part in parts])
    return np.concatenate(list(values))[places.argsort()]


class Folds(NamedTuple):
    """What was chosen without each fold, and how it then did on that fold.

    Attributes:
        blends: The kept members' outputs and the best member's, on one fold after another.
        shares: (folds, members): each member's share of the weight.
    """

    blends: Blends
    shares: Floats
    parts: list[Part]


def cross_validate(
    rows: Rows, chooser: Chooser, metric: MetricLike | None, n_folds: int, seed: int | None
) -> Generator[None, None, tuple[Trial, Choice, Folds]]:
    """The trial in which every row selects, and whose test rows are the folds in turn."""
    parts, best, shares = [], [], np.zeros((n_folds, rows.X.n_members))
    quiet = replace(chooser, progress=lambda message: None)
    for fold in range(n_folds):
        chooser.progress(f"Holding out fold {fold + 1} of {n_folds}")
        split = rows.fold(fold, n_folds, 1, seed)
        trial, (result, _) = yield from _choose(rows, split.selection, quiet, metric, seed)
        parts.append(Part(result, (rows.X, split.selection), (rows.X, split.test)))
        best.append(parts[-1].test.blend(Objective.of(trial.selection, metric).ranking[:1]))
        shares[fold, result.members] = as_shares(result.weights)
    trial, choice = yield from _choose(rows, rows.counting, chooser, metric, seed)
    kept = (part.test.blend(part.result.members, part.result.weights) for part in parts)
    # Back in the rows' own order, one table serves as both the selection and the test rows.
    blends = Blends(held_out(parts, kept), None, held_out(parts, best))
    tested = held_out(parts, (part.judging[1] for part in parts))
    trial = replace(trial, split=trial.split._replace(test=tested))
    return trial.tested_on(rows.take(tested)), choice, Folds(blends, shares, parts)


def _choose(
    rows: Rows, among: Indices, chooser: Chooser, metric: MetricLike | None, seed: int | None
) -> Generator[None, None, tuple[Trial, Choice]]:
    """Under `max_loss`, a part of the rows settles the size, and all of them the members."""
    trial = ask_trial(rows, Split(NO_ROWS, among, NO_ROWS), None, metric)
    if chooser.max_loss is None:
        return trial, Choice((yield from chooser.search(trial)))
    split = rows.divide(1 - SIZING_SHARE, SIZING_SHARE, seed, among)
    part = ask_trial(rows, split._replace(test=NO_ROWS), None, metric)
    result, sizing = yield from chooser.choose(part, split.test)
    if result.size < rows.X.n_members:
        result = yield from chooser.search(trial, result.size)
    return trial, Choice(trial.scored(result), sizing)
