"""The part of the pool that ADP climbs, shared by the pages that show it."""

from collections.abc import Generator

from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.sidebar import MAX_POOL_SIZE
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.levels import Level
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.base import Step
from ensprune.runs.trial import Trial

MIN_LATTICE_SIZE, DEFAULT_LATTICE_SIZE = 5, 11


def pick_lattice(trial: Trial) -> Trial:
    """Draw the control for the lattice's size, and give the trial of that many first members."""
    most = min(trial.selection.n_members, MAX_POOL_SIZE)
    with url.shared():
        size = url.number(
            "Lattice size",
            min(MIN_LATTICE_SIZE, most),
            most,
            min(DEFAULT_LATTICE_SIZE, most),
            step=2,
            key="lattice_size",
            help="ADP gets this many members, the first of the pool. Each one doubles the lattice.",
            width=150,
        )
    return work.first_members(trial, size)


@work.long_work("ADP")
def run_adp(trial: Trial) -> Generator[str, None, Climb]:
    levels: list[Step] = []
    for step in ADP().steps(trial.selection):
        if isinstance(step, Level):
            levels.append(step)
        yield f"level {2 * len(levels) + 1}, {step.n_evaluations:,} subsets scored"
    return Climb.of([*levels, step])
