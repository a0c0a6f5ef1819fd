"""The answers about ADP, as Markdown, for a lattice that is small enough to list."""

from collections.abc import Sequence
from typing import Any

from ensprune._words import counted
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.pruners.adp.climb import MAX_WHOLE_LATTICE, Climb, Miss, Node
from ensprune.pruners.adp.method import ADP
from ensprune.runs.trial import Trial

# By the cause of a miss: what giving that shortcut up is called, and ADP's parameters for it.
_WITHOUT: dict[str, tuple[str, dict[str, Any]]] = {
    "cut": ("With no cut", {"subset_share": 1}),
    "no_pair": ("With every pair allowed", {"pair_share": 1}),
    "stop": ("With no stop rule", {"patience": MAX_WHOLE_LATTICE}),
}


def subsets_scored(trial: Trial, climb: Climb) -> str:
    nodes = climb.whole_lattice(trial.selection)
    best, answer = _best([node for node in nodes if len(node.members) % 2]), climb.path[-1]
    scored = [node for node in nodes if node.fate != "skipped"]
    n_even = sum(len(node.members) % 2 == 0 for node in nodes)
    n_unreached = len(nodes) - len(scored) - n_even
    levels = ", ".join(f"{level.n_candidates} of size {n}" for n, level in climb.levels.items())
    is_found = best.hits == _best(scored).hits
    text = (
        f"**ADP scores {len(scored):,} of the {len(nodes):,} and "
        f"{'finds' if is_found else 'here misses'} the best odd subset.** It scores {levels}. It "
        f"skips the {n_even:,} of even size, which can tie, and {n_unreached:,} that its climb "
        f"never reaches. It keeps {_scores(trial, answer)}; all "
        f"{trial.selection.n_members} together score {trial.selection.accuracy():.1%} and "
        f"{trial.test.accuracy():.1%}."
    )
    if not is_found:
        text += f" The best odd subset is {_scores(trial, best.members)}."
    if (even := _best(nodes)).hits > best.hits:
        text += (
            f" An even subset scores higher, with its ties going to the first class: "
            f"{_scores(trial, even.members)}."
        )
    return text


def price_of_the_optimum(trial: Trial, climb: Climb) -> str:
    votes, result = trial.selection, climb.result
    optimum = _best([node for node in climb.whole_lattice(votes) if len(node.members) % 2])
    n_ahead = optimum.hits - round(result.selection_accuracy * votes.n_rows)
    if not n_ahead:
        return (
            f"**Here there is nothing to gain:** no odd subset of these {votes.n_members} beats "
            f"ADP's, which is {_scores(trial, climb.path[-1])}. Restart goes back to a miss."
        )
    miss = climb.explain_miss(votes, optimum.members)
    remedy, parameters = _WITHOUT[miss.cause]
    again = ADP(**parameters).prune(votes)
    if again.selection_accuracy == votes.accuracy(optimum.members):
        outcome = "reaches the optimum's accuracy"
    else:
        outcome = "still falls short, as another shortcut is in the way too"

    test = trial.test
    gain = round((test.accuracy(optimum.members) - test.accuracy(result.members)) * test.n_rows)
    if gain:
        worth = f"gets {abs(gain):,} {'more' if gain > 0 else 'fewer'} right"
    else:
        worth = "is no better"
    return (
        f"{_blame(trial, miss)} ADP keeps {_scores(trial, climb.path[-1])}. The best odd subset of "
        f"these {votes.n_members} is {_scores(trial, optimum.members)}.\n\n"
        f"{remedy}, ADP scores {again.n_evaluations:,} subsets against {result.n_evaluations:,}, "
        f"and {outcome}. The optimum leads by {counted(n_ahead, 'selection row')}; **on "
        f"{test.n_rows:,} test rows it {worth}.** It is the optimum only of the rows that chose it."
    )


def _best(nodes: Sequence[Node]) -> Node:
    """The first of the most accurate, which is the smallest."""
    return max(nodes, key=lambda node: node.hits)


def _blame(trial: Trial, miss: Miss) -> str:
    last = name_members(trial.selection, miss.last.members)
    if miss.cause == "cut":
        return f"**The cut loses it:** the way led through {last}, in its level's weaker half."
    if miss.cause == "stop":
        return f"**The stop rule loses it:** level {miss.size} gained nothing, but {last} led on."
    return f"**The pair rule loses it:** from {last}, no diverse pair leads toward the optimum."


def _scores(trial: Trial, members: Sequence[int]) -> str:
    return (
        f"{name_members(trial.selection, members)} ({trial.selection.accuracy(members):.1%} on "
        f"the selection rows, {trial.test.accuracy(members):.1%} on the test rows)"
    )
