"""The lab's controls, its sweeps as they fill in, and the ways on from it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import Any

import pandas as pd
import streamlit as st

from ensprune._paths import ROOT
from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.sidebar import (
    MIN_POOL_SIZE,
    POOL_LABELS,
    current_settings,
    current_upload,
    trial_for,
)
from ensprune.dashboard.widgets.charts import csv_button
from ensprune.evaluation import lab
from ensprune.evaluation.dial_sweep import TITLES
from ensprune.evaluation.lab import DIAL_TITLES, LabSweep, Setup, kinds_with, usually_bootstraps
from ensprune.pools.dials import DIALS, dials_for
from ensprune.runs.trial import Trial

SIZES = (5, 11, 25, 51)


def pin_of(setup: Setup) -> str:
    """How the address names a setup."""
    return ".".join(map(str, setup[:4])).lower()


PINS = {
    pin_of(setup := Setup(dial, *pool)): setup
    for dial in DIAL_TITLES
    for pool in product(kinds_with(dial), SIZES, (True, False))
}


def lab_trial() -> Trial:
    """The sidebar's data and split, with the least pool that a trial can have."""
    upload = current_upload()
    if upload and not upload.has_pool:
        raise ValueError("The lab trains pools, so it needs a table of data, not of predictions.")
    return trial_for(current_settings()._replace(pool="trees", pool_size=MIN_POOL_SIZE, dials=()))


def pick_setup() -> Setup:
    """Draw the dial's choice here, and the pool's controls in the sidebar."""
    dial = url.choice("Dial", DIAL_TITLES, key="dial", width=190, label_visibility="collapsed")
    kinds = {kind: POOL_LABELS[kind] for kind in kinds_with(dial)}
    with st.sidebar:
        kind = url.choice("Pool", kinds, key="lab_pool")
        size = "25"
        if dial != "size":
            sizes = {str(size): str(size) for size in SIZES}
            row: dict[str, Any] = {"widget": st.segmented_control, "required": True}
            size = url.choice("Members", sizes, key="lab_size", default=size, **row)
        bootstrap = url.toggle(
            "Bootstrap",
            usually_bootstraps(dial),
            key="lab_bootstrap",
            help=f"{DIALS['bootstrap'].help} Without it, only the dial makes members differ.",
        )
        if dial in DIALS:
            st.caption(f"**{TITLES[dial]}.** {DIALS[dial].help}")
    return Setup(dial, kind, int(size), bootstrap)


def pinned_setup(trial: Trial) -> Setup | None:
    """A pin holds for the rows that its sweep ran on, and is dropped when those change."""
    was_pinned, settings, upload = url.slug("pinned", PINS), current_settings(), current_upload()
    url.belong_to((upload.name if upload else settings.dataset, settings.seed), "pinned")
    pin = url.slug("pinned", PINS)
    if was_pinned and not pin:
        st.toast("The pinned sweep was dropped, since it ran on other rows.", duration="long")
    return PINS[pin].on(trial) if pin else None


@contextmanager
def sweeps(
    trial: Trial, setup: Setup, pinned: Setup | None
) -> Iterator[tuple[LabSweep | None, LabSweep | None]]:
    """Each setup's sweep, once it has a trial in. The page starts over as more come."""
    setups, seed = dict.fromkeys([pinned or setup, setup]), current_settings().seed
    tasks = list(product(setups, range(lab.N_TRIALS)))
    with work.filling("Training", lab.run_trial, trial, tasks, seed) as done:

        def sweep_of(wanted: Setup | None) -> LabSweep | None:
            found = [one for (its, _), one in zip(tasks, done, strict=False) if its == wanted]
            if not (wanted and found):
                return None
            # Cached by the number of trials, which names them: the seed is the trial's own.
            sum_up = work.per_trial(lambda trial, setup, _: LabSweep.of(trial, setup, found))
            return sum_up(trial, wanted, len(found))

        st.session_state["_lab_sweep"] = sweep = sweep_of(setup)
        yield sweep, sweep_of(pinned)


def shown_sweep() -> LabSweep | None:
    """The sweep that this run has drawn."""
    return st.session_state["_lab_sweep"]


def offer_table(sweep: LabSweep | None, pinned: LabSweep | None, *, test: bool) -> None:
    def table() -> pd.DataFrame:
        tables = {str(each.setup): each.table(test=test) for each in (sweep, pinned) if each}
        return pd.concat(tables, names=["sweep", None]).reset_index(0)

    with st.container(width=64):  # there from the start, so that the buttons beside it stay put
        if sweep:
            csv_button("CSV", table, key="lab")


def offer_pin(sweep: LabSweep | None, pinned: Setup | None) -> None:
    pin = pin_of(sweep.setup) if sweep and sweep.n_trials == lab.N_TRIALS and not pinned else None
    st.button(
        "Unpin" if pinned else "Pin",
        key="pin",
        icon=":material/keep_off:" if pinned else ":material/keep:",
        help="Keep this sweep as a thin line, to compare it with the next.",
        disabled=not (pinned or pin),
        on_click=lambda: url.go(pinned=pin),
    )


def offer_pruning(setup: Setup, sweep: LabSweep | None, position: Mapping[str, Any]) -> None:
    """Link to Overview with the pool at the dial's value, or else at the best, in the sidebar."""
    values, settings = [str(value) for value in setup.values], current_settings()
    value = position["value"] or values[sweep.best if sweep else 0]
    pool = setup.at(setup.values[values.index(value)])
    query = {"dataset": settings.dataset, "seed": settings.seed, "pool": setup.kind}
    query["pool_size"] = pool["size"]
    # Every dial is named, or one that was turned earlier would be taken up again.
    query |= {dial.name: pool.get(dial.name, dial.default) for dial in dials_for(setup.kind)}
    is_prunable = pool["size"] >= MIN_POOL_SIZE
    # The key and the link's own address tell the player which position the link was made for.
    key = f"lab_onward_{position['loss']}_{position['measure']}"
    # Not a button: st.switch_page would add two entries to the browser's history.
    st.container(key=key, width="content").page_link(
        ROOT / "pages" / "overview.py",
        label=":primary[**Prune this pool →**]" if is_prunable else "Too few to prune",
        query_params={name: str(each).lower() for name, each in query.items()},
        disabled=not (sweep and is_prunable),
    )
