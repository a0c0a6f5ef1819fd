"""The subject in one picture: a pruned subset among others, by its diversity and its score."""

import streamlit as st

from ensprune.dashboard.runtime.methods import best_method, run_method
from ensprune.dashboard.shell import require_shell
from ensprune.dashboard.sidebar import current_settings, current_trial
from ensprune.dashboard.views.overview_details import show_blend, show_data, show_details
from ensprune.dashboard.widgets.charts import chart
from ensprune.dashboard.widgets.metric import judged
from ensprune.dashboard.widgets.parameters import pick_method
from ensprune.dashboard.widgets.remarks import note_example, warn_of_leaks
from ensprune.dashboard.widgets.repeats import pick_repeats, repeated
from ensprune.dashboard.widgets.text import escape, say
from ensprune.evaluation.landscape import subset_landscape
from ensprune.figures.overview import baselines_figure, landscape_figure

WAYS_ONWARD = {
    "lab": "Turn diversity up and down",
    "swarm": "Watch a swarm search",
    "your_data": "Prune your own data",
}

require_shell()
say(
    "Can a few classifiers **vote** as well as many? **Pruning** keeps the **members** of a "
    "**pool** that do best together."
)
trial = judged(current_trial())
with st.container():
    warn_of_leaks(trial.dataset.warnings)
with st.container(horizontal=True, vertical_alignment="bottom"):
    method = pick_method(best_method(trial), trial.selection.n_members)
    n_seeds = 1 if trial.pool is None else pick_repeats()  # predictions have their folds
choice = None if trial.pool is None else run_method(trial, method, budgeted=False)

over_seeds, first_screen = st.container(), st.container(gap="xsmall")
with repeated(over_seeds, trial, [method], n_seeds, budgeted=False):
    if choice is None:
        comparison = show_blend(trial, method).comparison
        figure, table = baselines_figure(comparison), None
        caption = "The dashed line is the whole pool. The bars span the random subsets."
    else:
        comparison = show_details(trial, choice)
        landscape = subset_landscape(trial, choice.result, current_settings().seed)
        figure, table = landscape_figure(landscape, comparison), landscape.copy
        caption = "Diversity here is disagreement: how often just one of two members is right."
    with first_screen:
        st.markdown(f"**{escape(comparison.headline)}**")
        note_example()
        chart(figure, key="landscape", caption=caption, table=table)
        with st.container(horizontal=True, key="onward"):
            for stem, words in WAYS_ONWARD.items():
                st.page_link(f"pages/{stem}.py", label=f"{words} →")
    show_data(trial)
