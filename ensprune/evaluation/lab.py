"""The lab's sweeps: small enough to watch, and made a trial at a time."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensprune._generators import completed
from ensprune._types import Indices
from ensprune.datasets.splits import Split
from ensprune.diversity.bias_variance import LOSSES
from ensprune.evaluation.dial_sweep import (
    TITLES,
    USUAL_VALUES,
    draw_trial,
    loss_terms,
    raw_outputs,
    vote_measures,
)
from ensprune.evaluation.plane import Plane, predict_plane
from ensprune.pools.dials import DIALS, POOL_KINDS
from ensprune.pools.pool import make_pool
from ensprune.runs.training import train
from ensprune.runs.trial import Trial

N_TRIALS = 10
DIAL_TITLES = {name: title for name, title in TITLES.items() if name != "bootstrap"}

_MAX_TRAINING_ROWS = 1500
_MAX_SCORED_ROWS = 400
_MAX_SCORED_CELLS = 3000  # rows times classes, since every probability is kept


class Setup(NamedTuple):
    """The dial to turn, and the pool to turn it on. `n_columns` counts them once encoded."""

    dial: str
    kind: str
    size: int
    bootstrap: bool
    n_columns: int | None = None

    def on(self, trial: Trial) -> "Setup":
        """This setup for that trial's table."""
        one_row = trial.rows.take(trial.split.train[:1]).X
        setup = self._replace(n_columns=trial.pool.preprocessing_.transform(one_row).shape[1])
        if len(setup.values) == 1:
            raise ValueError(f"With one column, the dial {TITLES[self.dial]} has nothing to turn.")
        return setup

    @property
    def values(self) -> tuple[Any, ...]:
        """The usual values, less those that give the same pool on so few columns."""
        usual, n = USUAL_VALUES[self.dial], self.n_columns
        if n and self.dial == "split_columns":
            return tuple(dict.fromkeys(min(count, n) for count in usual))
        if n and self.dial == "column_share":
            counts = dict.fromkeys(max(1, round(share * n)) for share in usual)
            return usual if len(counts) == len(usual) else tuple(round(k / n, 2) for k in counts)
        return usual

    def at(self, value: float) -> dict[str, Any]:
        """The arguments of `make_pool` at one value of the dial."""
        return {"kind": self.kind, "size": self.size, "bootstrap": self.bootstrap, self.dial: value}

    def __str__(self) -> str:
        size = "" if self.dial == "size" else f" of {self.size}"
        return (
            f"{TITLES[self.dial]}, {self.kind} pool{size}{', no bootstrap' * (not self.bootstrap)}"
        )


def kinds_with(dial: str) -> tuple[str, ...]:
    """The kinds of pool that have the dial, the lab's own choice first."""
    kinds = DIALS[dial].kinds if dial in DIALS else POOL_KINDS
    return tuple(sorted(kinds, key=lambda kind: kind != "trees"))


def usually_bootstraps(dial: str) -> bool:
    return dial not in DIALS or DIALS[dial].sweep_with.get("bootstrap", True)


def lab_split(trial: Trial) -> Split:
    """The part of a trial's split that the lab uses."""

    def at_most(count: int, rows: Indices) -> Indices:
        rng = np.random.default_rng(0)
        return rows if len(rows) <= count else rng.choice(rows, count, replace=False)

    scored = min(_MAX_SCORED_ROWS, max(_MAX_SCORED_CELLS // trial.selection.n_classes, 10))
    return Split(*map(at_most, (_MAX_TRAINING_ROWS, scored, scored), trial.split))


class Reading(NamedTuple):
    """One trial at one value of the dial.

    Attributes:
        selection: The probabilities, as (rows, members, classes).
        test: The same for the test rows.
        measures: The accuracy and the diversity on the selection rows.
        plane: In the first trial on two numeric attributes, the votes all over their plane.
    """

    selection: NDArray[np.floating]
    test: NDArray[np.floating]
    measures: dict[str, float]
    plane: Plane | None


@dataclass(frozen=True, eq=False)
class LabSweep:
    """The trials of one setup so far.

    Attributes:
        tables: For each loss, what `sweep_dial` gives on the selection rows.
        test: The same for the zero-one loss on the test rows, without the measures.
        first: The first trial's reading at each value.
        truth: The classes of the selection rows.
    """

    setup: Setup
    n_trials: int
    tables: dict[str, pd.DataFrame]
    test: pd.DataFrame
    first: Sequence[Reading]
    truth: NDArray[np.intp]

    @classmethod
    def of(cls, trial: Trial, setup: Setup, trials: Sequence[Sequence[Reading]]) -> "LabSweep":
        """Sum up the results of `run_trial`."""
        split, (_, truth) = lab_split(trial), _classes(trial)
        by_value = list(zip(*trials, strict=True))

        def table(name: str, loss: str) -> pd.DataFrame:
            outputs = (np.array([getattr(r, name) for r in readings]) for readings in by_value)
            rows = getattr(split, name)
            weights = trial.rows.take(rows).weights
            terms = [loss_terms(shares, truth[rows], loss, weights) for shares in outputs]
            return pd.DataFrame({setup.dial: setup.values}).join(pd.DataFrame(terms))

        measures = pd.DataFrame(
            pd.DataFrame(reading.measures for reading in readings).mean() for readings in by_value
        )
        tables = {loss: table("selection", loss).join(measures) for loss in LOSSES}
        test = table("test", "zero_one")
        return cls(setup, len(trials), tables, test, trials[0], truth[split.selection])

    @property
    def errors(self) -> pd.DataFrame:
        return self.tables["zero_one"]

    @property
    def best(self) -> int:
        """The place on the dial where the vote errs least."""
        return int(self.errors["loss"].round(12).argmin())

    @property
    def reference(self) -> int:
        """The place that the others are compared with: the best members, or else the fewest."""
        return 0 if self.setup.dial == "size" else int(self.errors["member_loss"].argmin())

    def table(self, *, test: bool) -> pd.DataFrame:
        """All the numbers, with a row for each set of rows, loss and value."""
        parts = {("selection", loss): table for loss, table in self.tables.items()}
        parts |= {("test", "zero_one"): self.test} if test else {}
        return pd.concat(parts, names=["rows", "loss_name", None]).reset_index([0, 1])

    def change(self, term: str, place: int) -> tuple[float, bool]:
        """How far an error is above the reference's, and whether by over two standard errors."""
        pair = self.errors.iloc[[self.reference, place]]
        gap = float(pair[term].round(3).diff().iloc[1])
        noise = 2 * np.sqrt((pair[f"{term}_sd"] ** 2).sum() / self.n_trials)
        return gap, bool(self.n_trials > 1 and abs(gap) > noise)

    def mistakes(self, place: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """Where the first trial errs: its members as (rows, members), and its vote."""
        shares = self.first[place].selection
        labels = shares.argmax(axis=2)
        vote = np.eye(shares.shape[2])[labels].sum(axis=1).argmax(axis=1)
        return labels != self.truth[:, None], vote != self.truth


def run_trial(
    trial: Trial, task: tuple[Setup, int], seed: int
) -> Generator[float, None, list[Reading]]:
    """One numbered trial along the whole dial, on this trial's data. Yields the share done."""
    (setup, number), rows, split = task, trial.rows, lab_split(trial)
    classes, truth = _classes(trial)
    scored = rows.take(np.concatenate([split.selection, split.test])).X
    weights = rows.take(split.selection).weights
    is_mapped = number == 0 and rows.X.shape[1] == rows.X.select_dtypes("number").shape[1] == 2
    readings: list[Reading] = []
    for value in setup.values:
        recipe, some = draw_trial(make_pool(**setup.at(value)), {}, split.train, seed, number)
        pool = train(recipe, rows.take(some))  # on so few rows, it is one short step
        yield len(readings) / len(setup.values)
        selection, test = np.split(raw_outputs(pool, scored, classes), [len(split.selection)])
        plane = completed(predict_plane(replace(trial, pool=pool))) if is_mapped else None
        measures = vote_measures(selection[None], truth[split.selection], weights)
        readings.append(Reading(selection, test, measures, plane))
    return readings


def _classes(trial: Trial) -> tuple[NDArray[Any], NDArray[np.intp]]:
    return np.unique(trial.rows.y, return_inverse=True)
