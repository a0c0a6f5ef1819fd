"""What Size against accuracy is sent: its curves, its points and the members to click."""

import itertools
import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ensprune.diversity.tradeoff import describe
from ensprune.evaluation.exit_curve import EXIT, ExitCurve
from ensprune.evaluation.repeats import ROW_SETS
from ensprune.figures import theme
from ensprune.figures.theme import Look
from ensprune.players.assets import as_lines
from ensprune.runs.trial import Trial
from ensprune.scoring.objective import Objective, Table

WHOLE_POOL, BEST_MEMBER, FRONTIER, BY_HAND = "bagging", "best-member", "frontier", "by-hand"

_MOST_BALLOTS = 300_000  # beyond so many, the server scores a subset picked by hand
_FIXED_LOOKS = {
    "exact": theme.OPTIMUM,
    FRONTIER: theme.OPTIMUM,
    WHOLE_POOL: theme.WHOLE_POOL,
    BEST_MEMBER: Look(theme.WHOLE_POOL.color, "dot", "circle"),
    "random": Look(theme.RANDOM.color, "dot", "x"),
    BY_HAND: Look("var(--ink)", "solid", "hexagon"),
    EXIT: Look(theme.TEST.color, "solid", "circle"),
}


def series_looks(names: Iterable[str]) -> dict[str, Look]:
    """A look for each name. The baselines keep the colours that they have on every page."""
    taken = {look.color for look in _FIXED_LOOKS.values()}
    free = [look for look in map(theme.series, range(8)) if look.color not in taken]
    # Once the colours run out, they come again nearer to the ink, with another symbol.
    free += [Look(f"color-mix(in srgb, {x.color} 50%, var(--ink))", x.dash, "cross") for x in free]
    peers = [name for name in names if name not in _FIXED_LOOKS]
    return dict(zip(peers, itertools.cycle(free))) | _FIXED_LOOKS


def sizes_json(
    trial: Trial,
    table: pd.DataFrame,
    means: pd.DataFrame,
    band: pd.DataFrame | None,
    exits: ExitCurve | None,
    axes: tuple[str, str],
    *,
    looks: Mapping[str, Look],
    marked: Collection[str],
    ringed: Collection[str],
    n_seeds: int,
) -> str:
    """Everything that the picture draws.

    Args:
        trial: The sidebar's, whose members are shown.
        table: Its points, with their series, labels, members, weights and places.
        means: Where they are drawn: `over_seeds`.
        band: The random subsets, if these axes can show them.
        exits: Early exit, likewise.
        axes: The quantities across and up.
        looks: By series.
        marked: The points that get a marker and a label.
        ringed: Those that get a ring.
        n_seeds: How many the means are of.
    """
    objective = Objective.of(trial.selection, trial.metric)
    metric, votes = objective.metric, trial.selection.votes
    points = {
        name: {
            **point[["series", "label"]],
            "members": point["members"].tolist(),
            "weights": (point["weights"] / abs(point["weights"]).max()).round(2).tolist(),
            "first_scores": [metric.format(point[f"{rows}_{metric.name}"]) for rows in ROW_SETS],
        }
        for name, point in table.iterrows()
    }
    points |= {name: _exit_point(exits, name) for name in exits.asked} if exits else {}
    for name, point in points.items():
        mean = means.loc[name]
        point["size"] = round(mean["test_size"], 1)
        point["scores"] = [metric.format(mean[f"{rows}_{metric.name}"]) for rows in ROW_SETS]
        point["places"] = [_place(mean, rows, axes) for rows in ROW_SETS]
        point |= {"marked": name in marked, "ringed": name in ringed}
    series = {
        name: vars(look)
        | {"curve": _curve(points, name), "level": name in (WHOLE_POOL, BEST_MEMBER)}
        for name, look in looks.items()
    }
    counts = objective.counts_rows and set(axes) <= {"size", "accuracy"}
    data = {
        "axes": [{"name": name, **describe(name)._asdict()} for name in axes],
        "rows": [getattr(trial, rows).n_rows for rows in ROW_SETS],
        "series": series,
        "points": points,
        "band": None if band is None else [_band(band, rows) for rows in ROW_SETS],
        "can_tie": metric.needs == "labels" and trial.selection is votes,
        "n_seeds": n_seeds,
        "members": {
            "names": votes.member_names,
            "short": _without_common_start(votes.member_names),
            "ranking": objective.ranking.tolist(),
            "scores": [metric.format(score) for score in objective.member_scores()],
        },
        "ballots": _ballots(trial) if counts else None,
    }
    return json.dumps(data)


def arrivals(exits: ExitCurve, test: Table, row: int) -> dict[str, Any]:
    """One test row's votes, as far as the highest threshold asks. The others stop on the way."""
    votes = exits.at(exits.asked.columns[-1]).arrivals(test, row)
    (truth,) = test.votes.labels(test.truth[[row]])
    words = votes[["member", "answer", "leader"]].map(
        lambda text: "" if pd.isna(text) else str(text)
    )
    numbers = votes[["lead"]].assign(right=votes["answer"] == truth)
    return {"row": row, "truth": str(truth), "votes": words.join(numbers).to_dict("records")}


def _exit_point(exits: ExitCurve, name: str) -> dict[str, Any]:
    rows = {"asked": exits.asked[name].tolist(), "wrong": exits.wrong[name].tolist()}
    return {
        "series": EXIT,
        "label": "Early exit",
        "needed": exits.at(name).needed.clip(0).round(3).tolist(),
        **rows,
    }


def _place(means: pd.Series, rows: str, axes: tuple[str, str]) -> list[float] | None:
    """Across and up, then the deviation of each."""
    place = means[[f"{rows}_{name}{end}" for end in ("", "_sd") for name in axes]]
    return place.round(6).tolist() if np.isfinite(place).all() else None


def _curve(points: Mapping[str, Any], series: str) -> list[str]:
    return [name for name, point in points.items() if point["series"] == series != name]


def _band(band: pd.DataFrame, rows: str) -> list[list[float]]:
    edges = band[[f"{rows}_{edge}" for edge in ("low", "mean", "high")]]
    return edges.dropna().round(6).reset_index().to_numpy().tolist()


def _without_common_start(names: Sequence[str]) -> list[str]:
    """Members called tree_0 and tree_1 need only their numbers."""
    start = names[0].rstrip("0123456789")
    rests = [name.removeprefix(start) for name in names]
    return rests if all(rest.isdigit() for rest in rests) else list(names)


def _ballots(trial: Trial) -> list[dict[str, Any]] | None:
    """The votes themselves, so that the browser can count a subset without asking."""
    parts = [getattr(trial, rows).votes for rows in ROW_SETS]
    if sum(votes.codes.size for votes in parts) > _MOST_BALLOTS:
        return None
    return [
        {"votes": as_lines(v.codes.T), "truth": v.truth.tolist(), "n_classes": v.n_classes}
        for v in parts
    ]
