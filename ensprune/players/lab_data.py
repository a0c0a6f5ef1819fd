"""What the lab's page is sent: a sweep's numbers, its words and its pictures."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ensprune._words import counted
from ensprune.diversity import MEASURES
from ensprune.evaluation.dial_sweep import TITLES
from ensprune.evaluation.lab import LabSweep, Setup, lab_split
from ensprune.figures import theme
from ensprune.figures.sweeps import LOOKS
from ensprune.players.assets import as_lines
from ensprune.runs.trial import Trial

_N_MAPS = 3  # of single members
_MAX_POINTS = 150
_CLEAR = (0, 0, 0, 0)


def lab_json(
    trial: Trial, setup: Setup, sweep: LabSweep | None, pinned: LabSweep | None, *, test: bool
) -> str:
    """Everything that the lab draws. `sweep` is None until the first trial is in."""
    data: dict[str, Any] = {
        "title": TITLES[setup.dial],
        "parameter": "pool_size" if setup.dial == "size" else setup.dial,  # in a page's address
        "values": [str(value) for value in setup.values],
        "ticks": [value_words(value) for value in setup.values],
        "colors": {name: look.color for name, look in (LOOKS | {"test": theme.TEST}).items()},
        "measures": {name: measure._asdict() for name, measure in MEASURES.items()},
        "legend": "",
    }
    if sweep:
        places = range(len(setup.values))
        trials = counted(sweep.n_trials, "trial")
        data["legend"] = f"{trials}, ± SD · {len(sweep.truth)} selection rows"
        data["sweep"] = {loss: _columns(table) for loss, table in sweep.tables.items()} | {
            "n_trials": sweep.n_trials,
            "best": sweep.best,
            "words": {loss: term_words(sweep, loss) for loss in sweep.tables},
            "stories": [story(sweep, place) for place in places],
        }
        data["test"] = _columns(sweep.test) if test else None
        data["pictures"] = _regions(trial, sweep) if sweep.first[0].plane else _mistakes(sweep)
    if pinned:
        data["pinned"] = {
            "name": f"Pinned: {pinned.setup}",
            "zero_one": _columns(pinned.errors),
            "shares_dial": pinned.setup.dial == setup.dial,
        }
    return json.dumps(data)


def value_words(value: float) -> str:
    """A value of a dial. Those that are not counts are all shares."""
    return f"{value:.0%}" if isinstance(value, float) else str(value)


def term_words(sweep: LabSweep, loss: str) -> dict[str, list[str]]:
    """Each term at each value. Variance and diversity are differences, so that the sums hold."""
    shown = sweep.tables[loss][["loss", "member_loss", "bias"]].round(3)
    shown["variance"] = shown["member_loss"] - shown["bias"]
    shown["diversity"] = shown["member_loss"] - shown["loss"]
    pattern = "z.1%" if loss == "zero_one" else "z.3f"
    return {term: [format(x, pattern).replace("-", "−") for x in shown[term]] for term in shown}


def story(sweep: LabSweep, place: int) -> str:
    """How one value of the dial compares with the reference."""
    if place == sweep.reference:
        if sweep.setup.dial == "size":
            return "A lone member has nobody to differ from. Drag the dial to add more."
        return "The members are at their best here. Drag the dial to make them worse."
    start = value_words(sweep.setup.values[sweep.reference])
    members, vote = (change_words(sweep, term, place) for term in ("member_loss", "loss"))
    link = "yet" if members.endswith("points worse") and vote.endswith("points better") else "and"
    return f"Members are {members} than at {start}, {link} their vote is {vote}."


def change_words(sweep: LabSweep, term: str, place: int) -> str:
    gap, is_clear = sweep.change(term, place)
    extent = f"{100 * abs(gap):.1f} points" if is_clear else "not clearly" if gap else "no"
    return f"{extent} {'better' if gap < 0 else 'worse'}"


def _columns(table: pd.DataFrame) -> dict[str, list[float]]:
    return table.round(6).to_dict("list")


def _mistakes(sweep: LabSweep) -> dict[str, Any]:
    grids = [sweep.mistakes(place) for place in range(len(sweep.first))]
    hardest_first = np.argsort(-sum(members.sum(axis=1) for members, _ in grids), kind="stable")
    return {
        "kind": "mistakes",
        "title": "Who errs on which row",
        "note": "first trial, hardest rows first",
        "names": ["Members", "Vote"],
        "palette": [_CLEAR, _rgba(LOOKS["member_loss"]), _rgba(LOOKS["loss"])],
        "frames": [
            [as_lines(members[hardest_first].T), as_lines(2 * vote[None, hardest_first])]
            for members, vote in grids
        ],
    }


def _regions(trial: Trial, sweep: LabSweep) -> dict[str, Any]:
    planes = [reading.plane for reading in sweep.first if reading.plane]
    frames = []
    for plane in planes:
        alone = [plane.winners([i]) for i in range(min(_N_MAPS, plane.votes.n_members))]
        alone += [np.full((1, 1), len(plane.classes))] * (_N_MAPS - len(alone))
        frames.append([as_lines(grid[::-1]) for grid in (*alone, plane.winners(None))])

    plane, rows = planes[0], trial.rows.take(lab_split(trial).selection[:_MAX_POINTS])
    x, y = rows.X.to_numpy(float).T
    left = np.interp(x, plane.x_edges[[0, -1]], (0, 1))
    top = np.interp(y, plane.y_edges[[0, -1]], (1, 0))
    codes = np.searchsorted(plane.classes, rows.y)
    points = np.column_stack([left, top, codes]).round(3)
    return {
        "kind": "regions",
        "title": "Decision regions",
        "note": "first trial",
        "names": [*(f"Member {number + 1}" for number in range(_N_MAPS)), "Vote"],
        "palette": [*(_rgba(theme.series(i), 0.55) for i in range(len(plane.classes))), _CLEAR],
        "frames": frames,
        "points": points[np.isfinite(points).all(axis=1)].tolist(),
    }


def _rgba(look: theme.Look, opacity: float = 1) -> tuple[int, ...]:
    return (*bytes.fromhex(look.color[1:]), round(255 * opacity))
