"""The one cached sweep that the overfitting page and its lesson share."""

from collections.abc import Generator

from ensprune.dashboard import work
from ensprune.pools.trial import Trial
from ensprune.studies.overfitting import Sweep, sweep


@work.long_work("Scoring subsets")
def run_sweep(trial: Trial, size: int, seed: int) -> Generator[float, None, Sweep]:
    return sweep(trial.selection, trial.test, size, seed)
