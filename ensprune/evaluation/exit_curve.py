"""Early exit as a curve: what each threshold asks, and what it then scores."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ensprune.evaluation.repeats import ROW_SETS
from ensprune.runs.panels.exit_policy import THRESHOLDS, ExitPolicy
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import as_metric

EXIT = "exit"
POINTS = {f"{EXIT}-{c:g}": float(c) for c in THRESHOLDS[:0:-6][::-1]}  # name: threshold
MAX_ROWS = 250  # of the test rows, that are shown one by one


@dataclass(frozen=True, eq=False)
class ExitCurve:
    """A policy at each threshold of `POINTS`.

    Attributes:
        placed: As `place` gives it, with the mean number of members asked for a size, and the
            share of the answers that have changed.
        asked: How many members each of the first test rows asks, with a column for each point
            that is worth drawing.
        wrong: Whether its answer is then wrong.
    """

    policy: ExitPolicy
    placed: pd.DataFrame
    asked: pd.DataFrame
    wrong: pd.DataFrame

    def at(self, point: str) -> ExitPolicy:
        return replace(self.policy, threshold=POINTS[point])

    @property
    def disputed_row(self) -> int:
        """A row that asks more members than most, though not all, and so has something to show."""
        order = np.argsort(self.asked.mean(axis=1).to_numpy(), kind="stable")
        return int(order[4 * len(order) // 5])


def has_exit(trial: Trial) -> bool:
    """An early vote gives only a label, which a metric of probabilities cannot score."""
    return trial.selection.n_members > 1 and as_metric(trial.metric or "accuracy").needs == "labels"


def exit_curve(trial: Trial, policy: ExitPolicy) -> Generator[None, None, ExitCurve]:
    policy = replace(policy, _members=None)  # it asks no model here, and so is light to keep
    score, parts = as_metric(trial.metric or "accuracy").name, []
    for rows in ROW_SETS:
        curve = policy.curve(getattr(trial, rows), trial.metric).set_index("threshold")
        curve = curve.loc[list(POINTS.values())].set_axis(list(POINTS))
        parts.append(curve.rename(columns={"asked": "size", "score": score}).add_prefix(f"{rows}_"))
        yield
    placed, first = pd.concat(parts, axis=1), trial.test.take(rows=slice(MAX_ROWS))
    # A threshold that mostly stops after one member is no vote at all.
    sizes = placed["selection_size"]
    asked, wrong = {}, {}
    for name in placed.index[(sizes > 1.5) | (sizes == sizes.max())]:
        labels, asked[name] = replace(policy, threshold=POINTS[name]).apply(first)
        wrong[name] = labels != first.votes.labels(first.truth)
        yield
    return ExitCurve(policy, placed, pd.DataFrame(asked), pd.DataFrame(wrong))
