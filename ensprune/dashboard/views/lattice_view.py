"""ADP at work: its climb in the player, and under that the details of the step on show."""

from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.runtime.adp_run import run_adp
from ensprune.dashboard.runtime.methods import N_SURVIVORS
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.views import lattice_steps
from ensprune.dashboard.widgets.charts import csv_button
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import show_downloads
from ensprune.dashboard.widgets.player import show_player
from ensprune.dashboard.widgets.remarks import show_nothing_to_find
from ensprune.dashboard.widgets.subset_panel import show_arithmetic
from ensprune.players.lattice_story import PHASES
from ensprune.players.lattice_trace import levels_table, trace_lattice, with_ancestors
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.base import PruneResult
from ensprune.pruners.exact import Exact
from ensprune.runs.trial import Trial


def show_climb(trial: Trial) -> None:
    climb = run_adp(trial)
    exact = work.prune(trial, Exact(sizes="odd", keep=N_SURVIVORS))

    @work.per_trial
    def trace(trial: Trial) -> str:
        return trace_lattice(climb, exact, trial.selection, trial.test)

    _player_and_details(trial, climb, exact, trace(trial))


@url.fragment
def _player_and_details(trial: Trial, climb: Climb, exact: PruneResult, trace: str) -> None:
    votes = trial.selection
    search = (trial.dataset.name, current_settings(), votes.n_members)
    url.belong_to(search, "phase", "node")
    level = url.slug("level", [*map(str, climb.levels), "pairs", "result"], "result")
    phase = url.slug("phase", PHASES if level.isdigit() and level != "1" else ())
    picked = sorted(url.slugs("node", [*map(str, range(votes.n_members))]), key=int)
    node = tuple(map(int, picked))

    linked = with_ancestors([node] if node else [], climb, votes, trial.test)
    position = {"level": level, "phase": phase, "node": picked or None}
    show_player("lattice", search, position, trace=trace, linked=linked)
    csv_button("Levels as CSV", lambda: levels_table(climb), key="levels")
    show_nothing_to_find(votes)

    if node:
        show_comparison(trial, node, name="The chosen subset")
        show_arithmetic(votes, node)
    elif level == "result":
        lattice_steps.show_result(votes, climb, exact)
        show_comparison(trial, climb.result.members, name=ADP().label)
        show_downloads(trial, ADP(), climb.result)
    elif level == "pairs":
        lattice_steps.show_pairs(votes, climb)
