"""The Diversity page's views of the pool two members at a time."""

import numpy as np
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.runtime import work
from ensprune.dashboard.runtime.methods import run_method
from ensprune.dashboard.sidebar import current_settings
from ensprune.dashboard.widgets import measures
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import show_downloads
from ensprune.dashboard.widgets.equations import show_lines, show_pair_equation
from ensprune.dashboard.widgets.parameters import pick_method
from ensprune.dashboard.widgets.subset_panel import name_members
from ensprune.dashboard.widgets.text import say
from ensprune.diversity import PAIRWISE, pairwise
from ensprune.diversity.maps import kappa_error
from ensprune.diversity.pair_sets import PairSets, pair_sets_table, sample_pair_sets
from ensprune.figures import pairs as figures
from ensprune.figures.panels import with_names
from ensprune.runs.trial import Trial


def show_matrix(trial: Trial) -> None:
    votes = trial.selection
    say(
        "A **vote** can mend a mistake only if few **members** share it. Here is the "
        "**diversity** of every pair, on the **selection rows**."
    )
    left, right = st.columns([3, 2], gap="medium")
    with right:
        measure = measures.pick_measure(PAIRWISE, "q")
        st.markdown(measures.explain_measure(measure))
    first, second = np.triu_indices(votes.n_members, 1)
    values = pairwise(votes, measure)[first, second]
    most_diverse = values.argmax() if PAIRWISE[measure].higher_is_diverse else values.argmin()
    with left:
        chart(
            with_names(figures.pairwise_figure(votes, measure)),
            key="matrix",
            caption="Stronger colour is more alike, so a block on the diagonal is a group of near "
            f"copies. Pairs run from {values.min():.3f} to "
            f"{values.max():.3f}, and average {values.mean():.3f}.",
        )
    with right:
        st.markdown("The most diverse pair:")
        show_pair_equation(votes, measure, first[most_diverse], second[most_diverse])


def show_kappa_error(trial: Trial) -> None:
    votes = trial.selection
    say(
        "Each point is two **members**. The best pairs lie at the lower left, with a low "
        "**kappa** and few errors, but none can cross the **bound**.",
        {
            "kappa": measures.meaning_of("kappa"),
            "bound": "The least kappa that two members with this mean error can have "
            "(Kuncheva 2013): the fewer their errors, the less room they have to differ.",
        },
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        method = pick_method("sbafdep", votes.n_members, "Pick out the pairs kept by")
    choice = run_method(trial, method)
    everyone, kept = kappa_error(votes), kappa_error(votes, choice.members)
    caption = (
        f"On the selection rows, the average pair has a kappa of {everyone.kappa.mean():.3f} and "
        f"an error of {everyone.error.mean():.1%}."
    )
    if len(kept.kappa):
        caption += (
            f" The average kept pair has {kept.kappa.mean():.3f} and {kept.error.mean():.1%}."
        )
    else:
        caption += " One member was kept, so there is no kept pair."
    if len(everyone.kappa) > figures.MAX_PAIRS_DRAWN:
        caption += f" A random {figures.MAX_PAIRS_DRAWN:,} of the pool's pairs are drawn."
    if choice.result.stop_reason == "budget":
        caption += (
            f" The search stopped on a budget, after {choice.result.n_evaluations:,} subsets."
        )
    chart(figures.kappa_error_figure(votes, choice.members), key="kappa_error", caption=caption)
    names = name_members(votes, choice.members, choice.result.weights)
    st.markdown(f"{counted(choice.result.size, 'member')}, chosen from {choice.scope}: {names}.")
    show_comparison(trial, choice.members, choice.result.weights, name=choice.pruner.label)
    show_downloads(trial, choice.pruner, choice.result)


def show_pair_sets(trial: Trial) -> None:
    say(
        "**ADP** starts from the more accurate half of the **pool** and adds only **diverse "
        "pairs**. Do the dropped members get a second chance? Every pair in sets B and C gives one "
        "that chance (the ADP paper's Fig. 2).",
        {"diverse pair": measures.DIVERSE_PAIR},
    )
    draws = _pair_sets(trial, current_settings().seed)
    pools = [pool for same_size in draws.values() for pool in same_size]
    a, b, c = np.mean([pool.shares for pool in pools], axis=0)
    by_chance = np.mean([pool.chance_shares[2] for pool in pools])
    where = "this pool" if len(pools) == 1 else f"{len(pools)} small pools drawn from this one"
    chart(
        figures.pair_sets_figure(draws),
        key="pair_sets",
        table=lambda: pair_sets_table(draws),
        caption=f"In {where}, sets A, B and C hold {a:.0%}, {b:.0%} and {c:.0%} of the diverse "
        f"pairs. By chance alone, C would hold {by_chance:.0%}.",
    )
    size, (pool, *_) = next(iter(draws.items()))
    better, worse = (size + 1) // 2, size // 2
    st.markdown(f"The sets' sizes for {size} members, in halves of {better} and {worse} (Eq. 1):")
    show_lines(
        rf"|A| &= \tbinom{{{better}}}{{2}} = {pool.sizes[0]}",
        rf"|B| &= \tbinom{{{worse}}}{{2}} = {pool.sizes[1]}",
        rf"|C| &= {better} \cdot {worse} = {pool.sizes[2]}",
    )


@work.per_trial
def _pair_sets(trial: Trial, seed: int) -> dict[int, list[PairSets]]:
    return sample_pair_sets(trial.selection, seed)
