"""What the lattice's player says and counts at each step, and of each subset."""

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Any

from ensprune._words import counted
from ensprune.pruners.adp.climb import Climb, Subset
from ensprune.pruners.adp.levels import Level
from ensprune.scoring.votes import Votes

PHASES = ("children", "merged")  # of a level above the first, before its cut

Count = tuple[str, int, str]  # a bar's name, length and style


def subset_key(members: Iterable[int]) -> str:
    return " ".join(map(str, members))


def tell_steps(climb: Climb, votes: Votes) -> Iterator[dict[str, Any]]:
    first, n, n_pairs = climb.levels[1], votes.n_members, len(climb.pairs)
    yield _step(
        first,
        "Single members",
        f"ADP scores each member alone, and keeps the better {len(first.kept):,} of {n:,}. "
        "A member that is cut here can still return as half of a diverse pair.",
        [("Members", n, "built"), ("Kept", len(first.kept), "kept")],
    )
    yield _step(
        first,
        "Diverse pairs",
        "Subsets grow two members at a time, so that the vote stays odd. Of "
        f"{counted(math.comb(n, 2), 'pair')}, ADP uses only the {n_pairs:,} whose errors are "
        "least alike.",
        [("Pairs", math.comb(n, 2), "built"), ("Diverse", n_pairs, "kept")],
    ) | {"level": "pairs"}
    for size, level in climb.levels.items():
        if size > 1:
            yield from _tell_level(climb, level, votes.n_rows)
    result = climb.result
    yield _step(
        climb.last,
        "Result",
        f"ADP keeps {counted(result.size, 'member')}, with {result.selection_accuracy:.1%} on the "
        f"selection rows. It scored {result.n_evaluations:,} of {_large(2**n - 1)} subsets, and "
        f"stopped because {_why_stopped(climb)}.",
        [("All subsets", 2**n - 1, ""), ("Scored", result.n_evaluations, "kept")],
    ) | {"level": "result"}


def _tell_level(climb: Climb, level: Level, n_rows: int) -> Iterator[dict[str, Any]]:
    size, before = level.size, climb.levels[level.size - 2]
    made, distinct, kept = climb.count_children(size), level.n_candidates, len(level.kept)
    counts = [
        ("Parents kept", len(before.kept), "kept"),
        ("Children made", made, "built"),
        ("Once merged", distinct, "built"),
        ("Kept", kept, "kept"),
    ]
    merged = f"Merging {counted(made - distinct, 'duplicate')} leaves {distinct:,} to be scored."
    if made == distinct:
        merged = "Here none did, so every child is scored."
    elif level is climb.last and climb.result.stop_reason == "budget":
        merged = f"The budget allows {distinct:,} of the distinct ones to be scored."
    stories = (
        f"Each subset kept on level {size - 2} is joined with each diverse pair that shares no "
        f"member with it. That makes {made:,} {'child' if made == 1 else 'children'} of {size} "
        f"members from {counted(len(before.kept), 'parent')}.",
        f"Different parents can make the same child. {merged}",
    )
    for shown, (phase, story) in enumerate(zip(PHASES, stories, strict=True), 2):
        step = _step(before, f"Level {size}: {phase}", story, counts[:shown])
        yield step | {"level": str(size), "size": size, "phase": phase}

    cap = ", since the level's width is capped" if level.capped else ""
    yield _step(
        level,
        f"Level {size}: the cut",
        f"The cut at {level.cut_hits / n_rows:.1%} keeps the best {kept:,} of {distinct:,}{cap}. "
        f"The leader scores {level.leaders.hits[0] / n_rows:.1%}, which "
        f"{'beats' if level.improved else 'does not beat'} {before.best.selection_accuracy:.1%}. "
        f"The climb {'ends here' if level is climb.last else 'goes on'}.",
        counts,
    )


def _step(level: Level, title: str, story: str, counts: list[Count]) -> dict[str, Any]:
    return {
        "level": str(level.size),
        "phase": None,
        "size": level.size,
        "best": subset_key(level.best.members),
        "title": title,
        "story": story,
        "counts": [
            {"name": name, "count": min(count, 1e300), "text": _large(count), "style": style}
            for name, count, style in counts
        ],
    }


def _why_stopped(climb: Climb) -> str:
    return {
        "no_gain": f"level {climb.last.size} did no better",
        "completed": "no diverse pair was left to add",
        "budget": "its budget ran out",
    }[climb.result.stop_reason]


def tell_fate(climb: Climb, members: Subset, votes: Votes) -> str:
    """What became of a subset, in a sentence."""
    size, fate = len(members), climb.fate(members)
    if members in climb.path:
        return "This is ADP's answer." if members == climb.path[-1] else "The answer grew from it."
    if fate != "skipped":
        cut = climb.levels[size].cut_hits / votes.n_rows
        if votes.accuracy(members) == cut:
            return f"It ties with the cut at {cut:.1%}. Its members' order got it {fate}."
        return f"It scores {'above' if fate == 'kept' else 'below'} the cut at {cut:.1%}."
    if size % 2 == 0:
        return "ADP never built it: it builds only odd sizes."
    if size > climb.last.size:
        return f"ADP never built it: the climb ended at level {climb.last.size}."
    return f"ADP never built it: no diverse pair leads to it from a kept subset of {size - 2}."


def _large(count: int) -> str:
    if count < 10**9:
        return f"{count:,}"
    digits, power = f"{Decimal(count):.1e}".split("e+")
    return f"{digits} × 10{power.translate(str.maketrans('0123456789', '⁰¹²³⁴⁵⁶⁷⁸⁹'))}"
