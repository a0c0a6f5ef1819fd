"""How small can an ensemble go, and what does that cost? Any methods, and a subset by hand."""

import streamlit as st

from ensprune._words import counted
from ensprune.dashboard import shell, sidebar
from ensprune.dashboard.runtime import url
from ensprune.dashboard.runtime.methods import (
    Method,
    best_method,
    exact_scope,
    method_labels,
    page_budget,
)
from ensprune.dashboard.views import size_runs, size_view
from ensprune.dashboard.widgets.charts import csv_button
from ensprune.dashboard.widgets.measures import explain_measure
from ensprune.dashboard.widgets.metric import judged
from ensprune.dashboard.widgets.parameters import pick_parameters
from ensprune.dashboard.widgets.player import show_player
from ensprune.dashboard.widgets.remarks import note_example, show_nothing_to_find
from ensprune.dashboard.widgets.repeats import pick_repeats
from ensprune.dashboard.widgets.side_panel import side_panel
from ensprune.diversity import MEASURES
from ensprune.diversity.tradeoff import QUANTITIES, describe
from ensprune.evaluation.exit_curve import MAX_ROWS, POINTS, has_exit
from ensprune.evaluation.size_curves import over_seeds, unbeaten
from ensprune.players.sizes_data import (
    BEST_MEMBER,
    BY_HAND,
    WHOLE_POOL,
    arrivals,
    series_looks,
    sizes_json,
)
from ensprune.pruners.registry import BUILT_IN
from ensprune.scoring.metrics import as_metric
from ensprune.scoring.outputs import MAX_MEMBERS

DEFAULT_METHODS = ("sbafdep", "adp", "reduce_error", "most_accurate")

shell.require_shell()
headline, bar = st.empty(), st.container(horizontal=True, vertical_alignment="center")
body = st.container()
with body:
    trial = judged(sidebar.current_trial())
n_members, n_exact = trial.selection.n_members, exact_scope(trial)
metric, labels = as_metric(trial.metric or "accuracy"), method_labels()

with bar:
    with side_panel("Methods"):
        own = [name for name in labels if name not in BUILT_IN]
        default = list(dict.fromkeys([*DEFAULT_METHODS, best_method(trial), *own]))
        methods = url.choices("In the picture", labels, key="methods", default=default)
        budgeted = url.toggle(
            f"Stop a search after {page_budget(trial):,} subsets",
            True,
            key="budget",
            help="The exact search is never stopped.",
        )
        same_members = url.toggle(
            f"Give every method the same {n_exact} members",
            key="same_members",
            help="They are those of least double fault. Then only a method that weights its votes "
            "can beat the frontier on selection rows.",
            disabled=n_members <= n_exact,
        )
        wants_exit = url.toggle(
            "Early exit",
            True,
            key="early_exit",
            help="Ask one member at a time, and stop when the lead is safe. "
            "It needs a metric of labels, such as accuracy.",
            disabled=not has_exit(trial),
        )
    settings = pick_parameters(methods)
    with side_panel("Axes"):
        titles = {name: quantity.title for name, quantity in QUANTITIES.items()}
        titles["accuracy"] = describe(metric.name).title  # in a link, it stands for any metric
        x = url.choice("Across", titles, key="x", default="size")
        y = url.choice("Up", titles, key="y", default="accuracy")
        for measure in dict.fromkeys(name for name in (x, y) if name in MEASURES):
            st.caption(f"{explain_measure(measure)} A lone member counts as two copies of itself.")
    with st.container(key="label_beside", width="content"):
        n_seeds = pick_repeats()

axes = (metric.name if x == "accuracy" else x, metric.name if y == "accuracy" else y)
is_by_size = axes == ("size", metric.name)
quantities = tuple(dict.fromkeys(["size", metric.name, *axes]))
to_run = dict.fromkeys([*methods, *size_runs.ALWAYS_RUN])
plan = size_runs.Plan(
    tuple(settings.get(name, Method(name)) for name in to_run),
    budgeted,
    same_members and n_members > n_exact,
)

asked = [int(member) for member in url.slugs("members", set(map(str, range(MAX_MEMBERS))))]
url.amend(members=sorted(member for member in asked if member < n_members) or None)
picked = url.slugs("members", set(map(str, range(n_members))))
if n_dropped := len(asked) - len(picked):
    st.toast(f"This smaller pool lacks {counted(n_dropped, 'member')} that you had picked.")
exit_names = POINTS if wants_exit and is_by_size and has_exit(trial) else {}
names = [*plan.point_names(trial), *exit_names]
chosen = url.slug("point", names)
row = url.integer("row", 0, min(trial.test.n_rows, MAX_ROWS) - 1)

with bar, size_runs.found_so_far(trial, plan, n_seeds, quantities) as seeds, body:
    if picked:
        seeds[0] += size_runs.by_hand(trial, [int(member) for member in picked], quantities)
    found = seeds[0]
    exits = found.exits if exit_names else None
    if exits and chosen in POINTS and chosen not in exits.asked:
        url.amend(point=exits.asked.columns[0])
        chosen = url.slug("point", names)
    means = over_seeds([each.placed_with_exits if exits else each.placed for each in seeds])
    favourite = size_runs.favourite(found, means, methods, metric)
    chosen = chosen or favourite
    bands = [each.band for each in seeds if each.band is not None]
    marked = [WHOLE_POOL, BEST_MEMBER, BY_HAND]
    marked += [n for n in methods if not size_runs.has_curve(n) or "size" in settings[n].parameters]
    drawing = sizes_json(
        trial,
        found.table,
        means,
        over_seeds(bands) if bands and is_by_size else None,
        exits,
        axes,
        looks=series_looks(methods),
        marked=marked,
        ringed=() if is_by_size or means.empty else means.index[unbeaten(means, "selection", axes)],
        n_seeds=len(seeds),
    )
    votes = exits and arrivals(exits, trial.test, exits.disputed_row if row is None else row)
    position = {"point": chosen, "members": picked, "row": row}
    show_player("sizes", None, position, sizes=drawing, arrivals=votes)
    if WHOLE_POOL not in found.points:
        headline.markdown("How small can the ensemble go, and what does that cost?")
    else:
        if is_by_size:
            sentence = size_view.cost_sentence(found, means, favourite, metric, len(seeds))
        else:
            sentence = size_view.front_sentence(means, axes)
        headline.markdown(sentence, help=size_view.HOW_TO_READ)
        with st.container(horizontal=True, wrap=False):
            st.caption(size_view.frontier_caption(found, metric))
            csv_button(
                "CSV", lambda: size_view.csv_table(trial, seeds, axes, bool(exits)), key="sizes"
            )
        size_view.show_troubles(found, labels)
        if trial.metric is None:
            show_nothing_to_find(trial.selection.votes)
    if chosen in found.points:
        size_view.show_point(trial, found.points[chosen], found.seed if seeds[1:] else None)
    elif exits and chosen in exit_names:
        size_view.show_exit(exits, chosen, metric)
    if len(seeds) > 1:
        size_view.show_repeats(seeds, methods, metric)
    note_example()
