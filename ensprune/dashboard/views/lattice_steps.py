"""What the lattice page says under its player, of the diverse pairs and of the result."""

import numpy as np
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.runtime import url
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.equations import show_pair_equation
from ensprune.dashboard.widgets.measures import DIVERSE_PAIR, meaning_of
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.dashboard.widgets.text import say
from ensprune.diversity import pairwise
from ensprune.figures.pairs import diverse_pairs_figure
from ensprune.pruners import PruneResult
from ensprune.pruners.adp.climb import Climb, Miss
from ensprune.scoring.votes import Votes

_TERMS = {
    "diverse pair": DIVERSE_PAIR,
    "q statistic": meaning_of("q"),
    "ancestor": "A smaller subset of the same members, from which ADP could have grown it.",
    "stop rule": "ADP ends at the first level whose best subset is no better than the best so far.",
}


def show_pairs(votes: Votes, climb: Climb) -> None:
    if not len(climb.pairs):
        st.markdown("A pool of one has no pairs.")
        return
    q = pairwise(votes, "q")
    is_other = np.triu(np.ones_like(q, dtype=bool), 1)
    is_other[*climb.pairs.T] = False
    diverse, others = q[*climb.pairs.T], q[is_other]
    n_tied = int((others == diverse.max()).sum())
    tied = f" That leaves out {counted(n_tied, 'pair')} with just the same Q." * (n_tied > 0)
    say(
        f"Subsets grow two members at a time, so that the vote stays odd. Only the "
        f"{len(diverse):,} **diverse pairs** of {len(diverse) + len(others):,} are used. They "
        f"have a **Q statistic** of at most {diverse.max():.3f}.{tied}",
        _TERMS,
    )
    caption = f"The most diverse pair, worked out below, is {name_members(votes, climb.pairs[0])}."
    chart(diverse_pairs_figure(diverse, others), key="pairs", caption=caption)
    show_pair_equation(votes, "q", *climb.pairs[0])


def show_result(votes: Votes, climb: Climb, exact: PruneResult) -> None:
    result, answer, optimum = climb.result, climb.path[-1], tuple(exact.members.tolist())
    n_searched = len(exact.details["candidates"])
    complete = n_searched == votes.n_members
    scope = f"these {n_searched}" if complete else f"the {n_searched} of least **double fault**"
    found = (
        f"The **exact optimum** among odd subsets of {scope} scores "
        f"{exact.selection_accuracy:.1%} with {counted(exact.size, 'member')}."
    )
    nodes = {"ADP's answer": answer, "The optimum" if complete else "That optimum": optimum}
    if (exact.selection_accuracy, -exact.size) > (result.selection_accuracy, -result.size):
        miss = climb.explain_miss(votes, optimum)
        tied = exact.selection_accuracy == result.selection_accuracy
        finding = "ADP matched its accuracy, but not its size." if tied else "ADP missed it."
        say(f"{found} **{finding}** {explain(miss, votes, climb)}", _TERMS)
        nodes["Its last ancestor"] = miss.last.members
    elif complete:
        say(f"{found} **ADP found {'it' if answer == optimum else 'one just as good'}.**")
    else:
        say(f"{found} ADP did at least as well. All {votes.n_members} are too many to try in full.")
    with st.container(horizontal=True, gap="xsmall"):
        for label, members in nodes.items():
            st.button(label, on_click=url.go, kwargs={"node": members})
    skipped = result.details["share_skipped"]
    capped = " A cap on each level's width cut more than the paper would."
    st.caption(
        f"It skipped {f'{skipped:.1%}' if skipped < 0.999 else 'over 99.9%'} of the lattice."
        f"{capped * result.details['capped']} {_count_weak(votes, climb)}"
    )


def _count_weak(votes: Votes, climb: Climb) -> str:
    n_weak = climb.result.details["n_weak_members"]
    return (
        f"ADP assumes that every member errs less than half the time; {n_weak or 'none'} of the "
        f"{votes.n_members} {'break' if n_weak > 1 else 'breaks'} that."
    )


def explain(miss: Miss, votes: Votes, climb: Climb) -> str:
    """Where the way to the optimum was lost, in a sentence."""
    last = f"{name_members(votes, miss.last.members)}, at {miss.last.hits / votes.n_rows:.1%}"
    if miss.cause == "stop":
        return (
            f"The **stop rule** ended the climb at level {miss.size}, with "
            f"{miss.n_kept[miss.size]:,} of its **ancestors** still kept (best: {last})."
        )
    if miss.cause == "cut":
        cut = climb.levels[miss.size].cut_hits / votes.n_rows
        return (
            f"All its **ancestors** built on level {miss.size} were lost to the cut at {cut:.1%} "
            f"(best: {last})."
        )
    return (
        f"Level {miss.size - 2} kept {miss.n_kept[miss.size - 2]:,} of its **ancestors** (best: "
        f"{last}), but in no case is there a **diverse pair** among the members still missing."
    )
