"""The players outside the dashboard: in a notebook, or saved as one file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ensprune._io import html_frame, write_atomically
from ensprune.players.assets import whole_page
from ensprune.players.lattice_trace import trace_lattice
from ensprune.players.swarm_trace import MAX_OPTIMUM_MEMBERS, NO_OPTIMUM, trace_swarm
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.base import PruneResult
from ensprune.pruners.exact import Exact
from ensprune.pruners.registry import build_pruner
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.scoring.votes import Votes, check_votes


class Player:
    """A recorded search, which a notebook shows when it is a cell's value.

    Attributes:
        result: What the search found.
    """

    def __init__(self, page: str, result: PruneResult) -> None:
        self._page, self.result = page, result

    def save(self, path: str | Path) -> None:
        """Write one HTML file to `path`. It plays with no server and no network."""
        write_atomically(Path(path), self._page.encode())

    def _repr_html_(self) -> str:
        return html_frame(self._page, "Player")


def swarm_player(votes: Votes, *, test: Votes | None = None, **parameters: Any) -> Player:
    """Run SBAFDEP, and play its fish swarm as the dashboard does.

    Args:
        votes: The selection rows.
        test: The same members' votes on test rows. They are shown, and never searched.
        **parameters: Those of `SBAFDEP`, such as `iterations` and `random_state`.

    Returns:
        The player. Show it in a notebook, or call its `save`.
    """
    pruner = _checked(SBAFDEP, parameters, votes, test)
    trace = trace_swarm(pruner, list(pruner.steps(votes)), votes, test)
    data: dict[str, Any] = {"trace": trace.to_json(), "optimum": None, "optimum_name": NO_OPTIMUM}
    if len(trace.survivors) <= MAX_OPTIMUM_MEMBERS:
        data["optimum"] = Exact().prune(votes.take(members=trace.survivors)).selection_accuracy
        data["optimum_name"] = f"Optimum of the {len(trace.survivors)}"
    return Player(whole_page("swarm", data), trace.result)


def lattice_player(votes: Votes, *, test: Votes | None = None, **parameters: Any) -> Player:
    """Run ADP, and play its climb as the dashboard does.

    Args:
        votes: The selection rows. Up to seven members, the whole lattice is drawn.
        test: The same members' votes on test rows. They are shown, and never searched.
        **parameters: Those of `ADP`, such as `measure` and `patience`.

    Returns:
        The player. Show it in a notebook, or call its `save`.
    """
    climb = Climb.of(list(_checked(ADP, parameters, votes, test).steps(votes)))
    exact = Exact(sizes="odd", keep=SBAFDEP.keep).prune(votes)
    data = {"trace": trace_lattice(climb, exact, votes, test)}
    return Player(whole_page("lattice", data), climb.result)


def _checked(cls: Any, parameters: dict[str, Any], votes: Votes, test: Votes | None) -> Any:
    check_votes(votes)
    if test is not None:
        check_votes(test)
        if test.member_names != votes.member_names:
            raise ValueError("test must hold the same members as votes, in the same order.")
    if parameters.get("metric") is not None or votes.sample_weight is not None:
        raise ValueError("A player counts rows right, so it takes no metric and no sample weights.")
    return build_pruner(cls, cls.title, parameters)
