"""The players outside the dashboard: in a notebook, or saved as one file."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, TypeVar

import pandas as pd
from numpy.typing import ArrayLike

from ensprune._checks import check_choice, check_number
from ensprune._generators import completed
from ensprune._io import html_frame, write_atomically
from ensprune._types import Seed
from ensprune.datasets.dataset import Dataset
from ensprune.evaluation import lab
from ensprune.evaluation.dial_sweep import fixed_seed
from ensprune.players.assets import whole_page
from ensprune.players.lab_data import lab_json
from ensprune.players.lattice_trace import trace_lattice
from ensprune.players.swarm_trace import MAX_OPTIMUM_MEMBERS, NO_OPTIMUM, trace_swarm
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.base import PruneResult
from ensprune.pruners.exact import Exact
from ensprune.pruners.registry import build_pruner
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.rows import Rows, SplitKind
from ensprune.runs.trial import make_trial
from ensprune.scoring.votes import Votes, check_votes

Result = TypeVar("Result")


class Player(Generic[Result]):
    """A recorded search or sweep, which a notebook shows when it is a cell's value.

    Attributes:
        result: What the search found, or the sweep's table.
    """

    def __init__(self, page: str, result: Result) -> None:
        self._page, self.result = page, result

    def save(self, path: str | Path) -> None:
        """Write one HTML file to `path`. It plays with no server and no network."""
        write_atomically(Path(path), self._page.encode())

    def _repr_html_(self) -> str:
        return html_frame(self._page, "Player")


def swarm_player(
    votes: Votes, *, test: Votes | None = None, **parameters: Any
) -> Player[PruneResult]:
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


def lattice_player(
    votes: Votes, *, test: Votes | None = None, **parameters: Any
) -> Player[PruneResult]:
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


def lab_player(
    data: Dataset | tuple[ArrayLike | pd.DataFrame, ArrayLike],
    dial: str = "label_noise",
    *,
    pool: str | None = None,
    size: int = 25,
    bootstrap: bool | None = None,
    trials: int = lab.N_TRIALS,
    test: bool = False,
    sample_weight: ArrayLike | str | None = None,
    groups: ArrayLike | str | None = None,
    split: SplitKind = "auto",
    kinds: Mapping[str, str] | None = None,
    random_state: Seed = 0,
) -> Player[pd.DataFrame]:
    """Sweep one dial of a pool, and let the reader turn it as in the dashboard's lab.

    Like the lab, it trains on at most 1,500 rows and scores at most 400.

    Args:
        data: A table of classes, as a `Dataset` or a pair (X, y).
        dial: "size", or a dial of `make_pool` other than "bootstrap".
        pool: A kind of `make_pool`; by default bagged trees, or ELMs for their own dial.
        size: How many members it has.
        bootstrap: By default off for label noise and the share of columns, and otherwise on.
        trials: How many times to train the pool at each value.
        test: Also draw the errors on the test rows. Choosing a value by them spends them.
        sample_weight: As for `prune`.
        groups: As for `prune`.
        split: As for `prune`.
        kinds: As for `prune`.
        random_state: Decides the split and the trials.

    Returns:
        The player, whose `result` is the table that `sweep_dial` gives. Show it in a notebook, or
        call its `save`.
    """
    check_choice("dial", dial, lab.DIAL_TITLES)
    pool = pool or lab.kinds_with(dial)[0]
    check_choice(f"`pool` with the dial {dial}", pool, lab.kinds_with(dial))
    check_number("`trials`", trials, 1)
    rows = Rows.of(data, sample_weight=sample_weight, groups=groups, split=split, kinds=kinds)
    if rows.holds_outputs or rows.regression:
        raise ValueError(
            "The lab trains pools that vote, so it needs attributes and classes. "
            "For numbers, use `sweep_dial`."
        )
    seed = fixed_seed(random_state)
    trial = make_trial(replace(rows, X=pd.DataFrame(rows.X)), "trees", 1, seed)
    bootstrap = lab.usually_bootstraps(dial) if bootstrap is None else bootstrap
    setup = lab.Setup(dial, pool, size, bootstrap).on(trial)
    readings = [completed(lab.run_trial(trial, (setup, number), seed)) for number in range(trials)]
    sweep = lab.LabSweep.of(trial, setup, readings)
    drawing = {"lab": lab_json(trial, setup, sweep, None, test=test)}
    heading = f"{rows.name}: {setup}" if rows.dataset else str(setup)
    page = whole_page("lab", drawing, heading, loss="zero_one", measure="disagreement")
    return Player(page, sweep.errors)


def _checked(cls: Any, parameters: dict[str, Any], votes: Votes, test: Votes | None) -> Any:
    check_votes(votes)
    if test is not None:
        check_votes(test)
        if test.member_names != votes.member_names:
            raise ValueError("test must hold the same members as votes, in the same order.")
    if parameters.get("metric") is not None or votes.sample_weight is not None:
        raise ValueError("A player counts rows right, so it takes no metric and no sample weights.")
    return build_pruner(cls, cls.title, parameters)
