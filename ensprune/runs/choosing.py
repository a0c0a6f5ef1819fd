"""Running a pruner on a trial's selection rows, within a limit on the loss or on the file."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from ensprune._types import Indices
from ensprune.ensembles.model_files import file_size
from ensprune.pruners.base import Pruner, PruneResult
from ensprune.runs.defaults import size_parameter
from ensprune.runs.sizing import Search, Sizing, smallest_within
from ensprune.runs.trial import Trial
from ensprune.scoring.objective import Objective

SIZING_SHARE = 0.75  # of the rows that neither train nor test: a bound needs more than a choice


class Choice(NamedTuple):
    """The members kept and, under `max_loss`, how their number was settled."""

    result: PruneResult
    sizing: Sizing | None = None


@dataclass(frozen=True, eq=False)
class Chooser:
    """A pruner, with the limits that it cannot keep to by itself.

    Attributes:
        max_loss: The most that may be lost against the whole pool.
        file_format: If the pruner's `max_cost` is in bytes, the format of the file that it bounds.
        pauses: Whether to yield after each step of a search, so that a page can cancel it.
    """

    pruner: Pruner
    max_loss: float | None = None
    file_format: str | None = None
    progress: Callable[[str], Any] = lambda message: None
    pauses: bool = False

    def choose(self, trial: Trial, sizing_rows: Indices) -> Generator[None, None, Choice]:
        if self.max_loss is None:
            return Choice((yield from self._within_file(trial)))
        sizing, everyone = trial.tested_on(trial.rows.take(sizing_rows)), trial.selection.n_members
        whole = PruneResult.of(trial.selection, np.arange(everyone))
        found = yield from smallest_within(
            self.max_loss,
            lambda size: self.search(trial, size),
            trial.scored(replace(whole, member_names=tuple(trial.selection.member_names))),
            Objective.of(sizing.test, trial.metric),
            sizing.blocks,
            len(trial.rows),
        )
        return Choice(*found)

    def search(self, trial: Trial, size: int | None = None, **changes: Any) -> Search:
        """Run the pruner, at another size if one is given."""
        pruner, table = self.pruner, trial.selection
        changes |= {} if size is None else {size_parameter(type(pruner)): size}
        pruner = clone(pruner).set_params(**changes) if changes else pruner
        size, most = map(pruner.get_params().get, ("size", "max_size"))
        goal = f" to {size:,}" if size else f" to at most {most}" if most else ""
        self.progress(f"Pruning with {pruner.label}{goal}")
        result = (yield from pruner._pruning(table)) if self.pauses else pruner.prune(table)
        if size is not None and result.size != size:
            raise ValueError(
                f"{pruner.label} kept {result.size:,} members, not the {size:,} asked for. "
                "Use another method or another size."
            )
        return trial.scored(result)

    def _within_file(self, trial: Trial) -> Search:
        """A file holds more than its members, so their budget shrinks until all of it fits."""
        result = yield from self.search(trial)
        if self.file_format is None:
            return result
        budget, costs = self.pruner.get_params()["max_cost"], trial.selection.costs
        while (n_bytes := self._file_bytes(trial, result)) > budget:
            allowed = costs[result.members].sum() * max(budget / n_bytes, 0.8) - 1
            least = np.sort(costs)[: self.pruner.get_params().get("size") or 1].sum()
            if costs[result.members].sum() <= least:
                raise ValueError(
                    f"No {self.file_format} file fits in {budget:,.0f} bytes. The smallest takes "
                    f"{n_bytes:,}, so raise `max_cost`."
                )
            result = yield from self.search(trial, max_cost=max(allowed, least))
        return replace(result, details=result.details | {"cost": float(n_bytes)})

    def _file_bytes(self, trial: Trial, result: PruneResult) -> int:
        model = trial.committee(result.members, result.weights).to_sklearn()
        return file_size(model, str(self.file_format), trial.selection.source.X)
