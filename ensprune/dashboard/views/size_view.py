"""What Size against accuracy says around its picture, and the subset that is chosen in it."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from ensprune._words import counted
from ensprune.dashboard.views.size_runs import Found, Point
from ensprune.dashboard.widgets.comparison_panel import show_comparison
from ensprune.dashboard.widgets.downloads import offer, show_downloads, show_subset_downloads
from ensprune.dashboard.widgets.repeats import show_gains
from ensprune.dashboard.widgets.subset_panel import name_members, show_arithmetic
from ensprune.dashboard.widgets.text import escape
from ensprune.diversity.tradeoff import describe
from ensprune.evaluation.exit_curve import ExitCurve
from ensprune.evaluation.repeats import ROW_SETS
from ensprune.evaluation.size_curves import unbeaten
from ensprune.players.sizes_data import BEST_MEMBER, FRONTIER, WHOLE_POOL
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import METRICS, Metric

HOW_TO_READ = """\
The sentence names the best subset that a method found on the selection rows.

**Curves**: methods that take a size. **Markers**: methods that choose their own.

**Band**: nine in ten random subsets of each size.

**Exact frontier**: the best subset of each size on the selection rows, found by trying them all.

**Early exit**: members are asked one at a time, until the lead is safe. Its size is the mean \
number asked. It asks the whole pool or, in a file of predictions, their best blend.

**Faint dots**: even sizes, whose vote can tie. The lines pass them by.

**Seeds**: with several, each point is a mean, give or take one standard deviation.

**Pareto front**: the subsets that no other beats on one axis without losing on the other."""


def cost_sentence(
    found: Found, means: pd.DataFrame, name: str, metric: Metric, n_seeds: int
) -> str:
    """How many members the favourite keeps, and what that costs on the test rows."""
    size, n_members = (round(means.at[each, "selection_size"]) for each in (name, WHOLE_POOL))
    score, whole = (
        metric.format(means.at[each, f"test_{metric.name}"]) for each in (name, WHOLE_POOL)
    )
    start = "The selection rows" if n_seeds == 1 else f"Over {n_seeds} seeds, the selection rows"
    if name == WHOLE_POOL:
        scoring = f"It scores **{whole}** on the test rows."
        return f"{start} favour **the whole pool** over the methods. {scoring}"
    who = "" if name == BEST_MEMBER else f" ({escape(found.points[name].label)})"
    return (
        f"{start} favour **{size:,} of {n_members:,} members**{who}, which "
        f"score{'s' * (size == 1)} **{score}** on the test rows, against {whole} for all."
    )


def front_sentence(means: pd.DataFrame, axes: tuple[str, str]) -> str:
    selection, test = (unbeaten(means, rows, axes) for rows in ROW_SETS)
    wanted = " and ".join(map(_better, dict.fromkeys(axes)))
    return (
        f"Rings mark the **Pareto front** for {wanted}. On the test rows it keeps "
        f"**{(selection & test).sum()} of its {counted(sum(selection), 'subset')}**."
    )


def frontier_caption(found: Found, metric: Metric) -> str:
    """Whom the frontier tried, and who scores better than it and why."""
    merits = (1 if metric.greater_is_better else -1) * found.placed[f"selection_{metric.name}"]
    merits = merits.round(12)
    frontier = {name: point for name, point in found.points.items() if point.series == FRONTIER}
    if not frontier:
        return ""
    best = {len(point.members): merits[name] for name, point in frontier.items()}
    largest = [*frontier.values()][-1]
    ways: dict[str, dict[str, None]] = {}
    for name, point in found.points.items():
        if merits[name] > best.get(len(point.members), np.inf):
            within = np.isin(point.members, largest.members).all()
            way = "unequal votes" if within else "other members"
            ways.setdefault(way, {})[escape(point.label)] = None
    beaten = "; and ".join(f"with {way} by {', '.join(labels)}" for way, labels in ways.items())
    tried = f"The exact frontier tries every subset of {largest.scope}."
    return f"{tried} It is beaten {beaten}." if ways else tried


def csv_table(
    trial: Trial, seeds: Sequence[Found], axes: tuple[str, str], with_exit: bool
) -> pd.DataFrame:
    """Every point of every seed. Its weights are in the order of its members, and add up to 1."""
    names = np.array(trial.selection.member_names)

    def of_seed(found: Found) -> pd.DataFrame:
        table = found.table
        columns = {
            "seed": found.seed,
            "point": table.index,
            "subset": table["label"],
            "size": table["members"].map(len),
            **found.placed.drop(columns=[f"{rows}_size" for rows in ROW_SETS]),
            "on_pareto_front": unbeaten(found.placed, "selection", axes),
            "members": ["; ".join(names[members]) for members in table["members"]],
            "weights": ["; ".join(map(str, w / (abs(w.sum()) or 1))) for w in table["weights"]],
        }
        if not (with_exit and found.exits):
            return pd.DataFrame(columns)
        exits = found.exits.placed.loc[found.exits.asked.columns]
        exits.columns = exits.columns.str.replace("_size", "_mean_asked")
        about = {"seed": found.seed, "point": exits.index, "subset": "Early exit"}
        return pd.concat(
            [pd.DataFrame(columns), exits.assign(**about, size=len(found.exits.policy.names))]
        )

    return pd.concat(map(of_seed, seeds))


def show_repeats(seeds: Sequence[Found], methods: Sequence[str], metric: Metric) -> None:
    """How often each method's own answer beats the whole pool."""
    runs = [
        {"method": found.points[name].label, "size": len(found.points[name].members)}
        | {rows: found.placed.at[name, f"{rows}_{metric.name}"] for rows in ROW_SETS}
        | {f"whole_{r}": found.placed.at[WHOLE_POOL, f"{r}_{metric.name}"] for r in ROW_SETS}
        | {"seed": found.seed}
        for found in seeds
        for name in methods
        if name in found.points and name != WHOLE_POOL
    ]
    if runs:
        st.subheader(f"Over {len(seeds)} seeds", anchor=False)
        show_gains(pd.DataFrame(runs), metric)


def show_troubles(found: Found, labels: Mapping[str, str]) -> None:
    """Say which methods are missing from the picture, or were cut short."""
    for name, refusal in found.refusals.items():
        st.warning(f"{escape(labels[name])} is not in the picture. {escape(refusal)}")
    for name, point in found.points.items():
        if name in labels and point.choice and point.choice.result.stop_reason == "budget":
            spent = point.choice.result.n_evaluations
            st.caption(f"{escape(point.label)} stopped on a budget, after {spent:,} subsets.")
    undefined = found.placed.index[found.placed.isna().any(axis=1)]
    if left_out := dict.fromkeys(escape(found.points[name].label) for name in undefined):
        st.caption(f"Undefined on these axes, and so not drawn: {', '.join(left_out)}.")


def show_point(trial: Trial, point: Point, seed: int | None) -> None:
    """One subset's members, its scores, and where its method comes from. `seed` is one of many."""
    members, weights = point.members, point.weights
    st.subheader(escape(point.label) + f", at seed {seed} alone" * (seed is not None), anchor=False)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        names = name_members(trial.selection, members, weights)
        st.markdown(f"{counted(len(members), 'member')}, chosen from {point.scope}: {names}.")
        show_comparison(trial, members, weights, name=point.label)
    if trial.metric is None:
        with right:
            show_arithmetic(trial.selection, members, weights)
    if point.choice:
        pruner, result = point.choice.pruner, point.choice.result
        show_downloads(trial, pruner, result, among=point.choice.among)
    else:
        show_subset_downloads(trial, members.tolist())


def show_exit(exits: ExitCurve, point: str, metric: Metric) -> None:
    policy, found = exits.at(point), exits.placed.loc[point]
    st.subheader("Early exit", anchor=False)
    st.markdown(
        "The vote stops once its lead passes the dashed line. "
        f"A test row then asks **{found['test_size']:.1f} of the {len(policy.names):,}** "
        f"members on average, {found['test_changed']:.1%} of the answers change, and the "
        f"{metric.title} is {metric.format(found[f'test_{metric.name}'])}. This saves calls, and "
        "no memory, since a disputed row may ask everyone."
    )
    offer("Policy", policy.to_json(), "policy.json", help="`ExitPolicy.load` reads it.")


def _better(name: str) -> str:
    if name == "size":
        return "fewer members"
    title, higher_is_better, is_share = describe(name)
    words = METRICS[name].title if name in METRICS else title.lower() if is_share else title
    return f"{'higher' if higher_is_better else 'lower'} {words}"
