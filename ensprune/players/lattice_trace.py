"""ADP's climb as plain numbers: what the lattice's player draws."""

import json
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from ensprune.players.lattice_story import subset_key, tell_fate, tell_steps
from ensprune.pruners.adp.climb import Climb, Subset
from ensprune.pruners.adp.levels import Level
from ensprune.pruners.base import PruneResult
from ensprune.scoring.votes import Votes

MAX_DRAWN_MEMBERS = 7  # of a lattice that is drawn whole

_SAMPLES_ACROSS = 30
_MOST_CHORDS = 300


def trace_lattice(climb: Climb, exact: PruneResult, selection: Votes, test: Votes | None) -> str:
    """The climb as JSON, with the best odd subset that `exact` found for comparison."""
    n_members, n_searched = selection.n_members, len(exact.details["candidates"])
    optimum = tuple(exact.members.tolist())
    if is_whole := n_members <= MAX_DRAWN_MEMBERS:
        everyone = range(n_members)
        shown = [subset for size in everyone for subset in combinations(everyone, size + 1)]
    else:
        shown = [*climb.path, optimum, *_samples(climb)]
    trace = {
        "members": list(selection.member_names),
        "selection_rows": selection.n_rows,
        "is_whole": is_whole,
        "whole_pool": [votes.accuracy() for votes in (selection, test) if votes is not None],
        "pairs": climb.pairs[:_MOST_CHORDS].tolist(),
        "n_pairs": len(climb.pairs),
        "levels": [_histogram(level) for level in climb.levels.values()],
        "nodes": with_ancestors(shown, climb, selection, test),
        "optimum": subset_key(optimum),
        "optimum_name": "optimum" if n_searched == n_members else f"optimum of {n_searched}",
        "steps": list(tell_steps(climb, selection)),
    }
    return json.dumps(trace, separators=(",", ":"))


def with_ancestors(
    subsets: Iterable[Subset], climb: Climb, selection: Votes, test: Votes | None
) -> list[dict[str, Any]]:
    """A record of each subset, and of its most accurate parent, down to a single member."""
    nodes: dict[Subset, dict[str, Any]] = {}
    waiting = list(subsets)
    for members in waiting:
        if members in nodes:
            continue
        parents = climb.parents(members)
        waiting += parents[:1]
        nodes[members] = {
            "key": subset_key(members),
            "members": members,
            "hits": round(selection.accuracy(members) * selection.n_rows),
            "fate": climb.fate(members),
            "parents": [subset_key(parent) for parent in parents],
            "about": tell_fate(climb, members, selection),
        }
        if test is not None:
            nodes[members]["test_accuracy"] = test.accuracy(members)
    return list(nodes.values())


def levels_table(climb: Climb) -> pd.DataFrame:
    """For each level and accuracy, how many subsets were kept and how many were cut."""
    table = pd.concat(pd.DataFrame(_histogram(level)) for level in climb.levels.values())
    table["hits"] /= len(climb.last.histogram) - 1
    return table.rename(columns={"size": "members", "hits": "selection_accuracy"})


def _samples(climb: Climb) -> Iterator[Subset]:
    """Of each level's leaders, the best and as many others as can be drawn side by side."""
    hits = np.flatnonzero(sum(level.histogram for level in climb.levels.values()))
    gap = max(1, np.ptp(hits) // _SAMPLES_ACROSS)
    for level in climb.levels.values():
        _, ranks = np.unique((level.leaders.hits[0] - level.leaders.hits) // gap, return_index=True)
        yield from map(level.leaders.members, ranks)


def _histogram(level: Level) -> dict[str, Any]:
    """The numbers of rows right that occur, and how many subsets with each were kept and cut."""
    hits = np.flatnonzero(level.histogram)
    counts = level.histogram[hits]
    better = level.n_candidates - np.cumsum(counts)
    kept = np.clip(len(level.kept) - better, 0, counts)
    columns = {"hits": hits, "kept": kept, "cut": counts - kept}
    return {"size": level.size, **{name: column.tolist() for name, column in columns.items()}}
