"""The settings that all pages share, and the trial that they name."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import streamlit as st

from ensprune.dashboard.runtime import url, work
from ensprune.dashboard.widgets.dials import pick_dials
from ensprune.dashboard.widgets.metric import pick_metric
from ensprune.dashboard.widgets.text import define, escape
from ensprune.datasets import Dataset, dataset_info, is_present, list_datasets, load_dataset
from ensprune.pools.pool import POOL_KINDS
from ensprune.runs.rows import Rows, SplitKind
from ensprune.runs.trial import Trial

MIN_POOL_SIZE, MAX_POOL_SIZE = 3, 500
POOL_LABELS = {"elm": "ELMs", "trees": "Bagged trees", "forest": "Random forest", "mixed": "Mixed"}


class Settings(NamedTuple):
    """The sidebar's values. The names of the fields and the dials are the URL's parameters."""

    dataset: str
    pool: str
    pool_size: int
    seed: int
    dials: work.Dials = ()  # those off their default


# Chosen because both searches have much to show on it. Links omit defaults, so they must stay.
EXAMPLE = Settings(dataset="tic-tac-toe", pool="elm", pool_size=100, seed=1)


@dataclass(frozen=True, eq=False)
class Upload:
    """A visitor's own table, which takes the dataset's place on every page."""

    name: str
    dataset: Dataset
    split: SplitKind = "auto"

    @property
    def has_pool(self) -> bool:
        """A table of predictions has none to train."""
        return self.dataset.holds == "attributes"

    @cached_property
    def rows(self) -> Rows:
        return Rows.of(self.dataset, split=self.split)


def use_upload(upload: Upload | None) -> None:
    """Put an upload in place, for this visitor only, or go back to the named datasets."""
    work.forget_private_work()
    st.session_state["_upload"] = upload
    url.amend(upload=upload is not None)


def _leave_upload() -> None:
    use_upload(None)
    url.go()  # as an action, which Back undoes


def current_upload() -> Upload | None:
    return st.session_state.get("_upload")


def is_upload_lost() -> bool:
    """Whether the address was made for an upload that this session does not hold."""
    return url.shown("upload") and current_upload() is None


def current_settings() -> Settings:
    return st.session_state["_settings"]


def is_example() -> bool:
    """Whether the page shows the chosen example, which it should then say."""
    return current_upload() is None and current_settings() == EXAMPLE


def current_trial() -> Trial:
    """The trial that the sidebar names. If its dataset must be downloaded, the page ends here."""
    return trial_for(current_settings())


def trial_for(settings: Settings) -> Trial:
    """Like `current_trial`, with other settings. An upload still takes the dataset's place."""
    upload, seed = current_upload(), settings.seed
    if upload is None:
        if not is_present(settings.dataset):
            _offer_download(settings.dataset)
        trial = work.shared_trial(*settings)
    elif upload.has_pool:
        trial = work.private_trial(upload.rows, *settings[1:])
    else:
        trial = work.uploaded_trial(upload.rows, seed)
    if trial.rows.note:
        st.session_state["_split_note"].caption(escape(trial.rows.note))
    return trial


def draw_sidebar(*, visible: bool, shows_pool: bool) -> None:
    """Draw the controls. Those that do not apply are hidden, so that they keep their values."""
    upload = current_upload()
    trains = shows_pool and (upload is None or upload.has_pool)
    with url.shared(), st.sidebar.container() if visible else url.hidden("sidebar"):
        if upload is not None:
            url.amend(upload=True)
        url.switch("upload")
        with st.container() if upload is None else url.hidden("datasets"):
            names = {name: _dataset_label(name) for name in list_datasets()}
            dataset = url.choice(
                "Dataset", names, key="dataset", default=EXAMPLE.dataset, also={"upload": None}
            )
        if upload is not None:
            st.markdown(f"Your file: **{escape(upload.name)}**")
            st.caption("Reloading this tab forgets it.")
            st.button("Back to the datasets", on_click=_leave_upload)
        with st.container() if trains else url.hidden("pools"):
            kinds = "\n".join(f"- {POOL_LABELS[k]}: {text}" for k, text in POOL_KINDS.items())
            kind = url.choice(
                "Pool",
                POOL_LABELS,
                key="pool",
                default=EXAMPLE.pool,
                help=f"{define('Pool')}\n\n{kinds}",
            )
        with st.container(horizontal=True):
            with st.container() if trains else url.hidden("size"):
                size = url.number(
                    "Pool size",
                    MIN_POOL_SIZE,
                    MAX_POOL_SIZE,
                    EXAMPLE.pool_size,
                    key="pool_size",
                    help=f"How many members are trained: {MIN_POOL_SIZE} to {MAX_POOL_SIZE}.",
                )
            with st.container():
                about = "Decides the split of the rows, the pool and the searches."
                seed = url.number("Seed", 0, 999_999, EXAMPLE.seed, key="seed", help=about)
        pick_metric(upload.rows if upload else None, dataset)
        with st.container() if trains else url.hidden("dials"):
            dials = pick_dials(kind)
        st.session_state["_split_note"] = st.empty()
    st.session_state["_settings"] = Settings(dataset, kind, size, seed, dials)


def _dataset_label(name: str) -> str:
    if not is_present(name):
        return f"{name} (not downloaded)"
    return f"{name} (synthetic)" if dataset_info(name).synthetic else name


def _offer_download(name: str) -> None:
    info = dataset_info(name)
    st.info(
        f"{escape(info.title)} is not on this machine yet. "
        "Download it once, or pick another dataset.",
        icon=":material/cloud_download:",
    )
    if st.button(f"Download {name}", type="primary"):
        with st.spinner("Downloading"):
            load_dataset(name)
        st.rerun()
    st.stop()
