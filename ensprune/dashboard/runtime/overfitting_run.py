"""The one cached sweep that the overfitting page and its lesson share."""

from collections.abc import Generator

from ensprune.dashboard.runtime import work
from ensprune.evaluation.overfitting import Sweep, sweep
from ensprune.runs.trial import Trial


@work.long_work("Scoring subsets")
def run_sweep(trial: Trial, size: int, seed: int) -> Generator[float, None, Sweep]:
    return sweep(trial.selection, trial.test, size, seed)
