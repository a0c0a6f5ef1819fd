"""The lab's controls, its sweeps as they fill in, and the ways on from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any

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
from ensprune.evaluation.lab import LabSweep, Setup
from ensprune.pools.dials import DIALS, POOL_KINDS, dials_for
from ensprune.runs.trial import Trial

SIZES = (5, 11, 25, 51)
DIAL_TITLES = {name: title for name, title in TITLES.items() if name != "bootstrap"}


def kinds_with(dial: str) -> tuple[str, ...]:
    return DIALS[dial].kinds if dial in DIALS else tuple(POOL_KINDS)


def pin_of(setup: Setup) -> str:
    """How the address names a setup."""
    return ".".join(map(str, setup)).lower()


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
    usual = DIALS[dial].sweep_with if dial in DIALS else {}
    with st.sidebar:
        default = "trees" if "trees" in kinds else None
        kind = url.choice("Pool", kinds, key="lab_pool", default=default)
        size = "25"
        if dial != "size":
            sizes = {str(size): str(size) for size in SIZES}
            row: dict[str, Any] = {"widget": st.segmented_control, "required": True}
            size = url.choice("Members", sizes, key="lab_size", default=size, **row)
        bootstrap = url.toggle(
            "Bootstrap",
            usual.get("bootstrap", True),
            key="lab_bootstrap",
            help=f"{DIALS['bootstrap'].help} Without it, only the dial makes members differ.",
        )
        if dial in DIALS:
            st.caption(f"**{TITLES[dial]}.** {DIALS[dial].help}")
    return Setup(dial, kind, int(size), bootstrap)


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


def offer_table(sweep: LabSweep | None, *, test: bool) -> None:
    with st.container(width=64):  # there from the start, so that the buttons beside it stay put
        if sweep:
            csv_button("CSV", lambda: sweep.table(test=test), key="lab")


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


def offer_pruning(setup: Setup, sweep: LabSweep | None, value: float | None) -> None:
    """Link to Overview with the pool at this value, or else at the best, in the sidebar."""
    pool = setup.at(setup.values[sweep.best if sweep else 0] if value is None else value)
    settings = current_settings()
    query = {"dataset": settings.dataset, "seed": settings.seed, "pool": setup.kind}
    query["pool_size"] = max(pool["size"], MIN_POOL_SIZE)
    # Every dial is named, or one that was turned earlier would be taken up again.
    query |= {dial.name: pool.get(dial.name, dial.default) for dial in dials_for(setup.kind)}
    # Not a button: st.switch_page would add two entries to the browser's history.
    st.page_link(
        ROOT / "pages" / "overview.py",
        label=":primary[**Prune this pool →**]",
        query_params={key: str(value).lower() for key, value in query.items()},
        disabled=not sweep,
    )
