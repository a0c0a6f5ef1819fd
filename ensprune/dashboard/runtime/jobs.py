"""Waiting for long work on a page, with its progress and a way to cancel it.

The work runs in `workers`, for as long as some page waits for it. Streamlit stops a page at its
next progress update when a control changes or the tab closes.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, wait
from contextvars import ContextVar
from itertools import islice, takewhile
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ensprune._generators import completed
from ensprune.dashboard.runtime import workers
from ensprune.dashboard.runtime.store import Store
from ensprune.dashboard.runtime.workers import Job, Work
from ensprune.dashboard.widgets.text import escape
from ensprune.pruners.registry import BUILT_IN, list_pruners, pruner_class, register_pruner

_QUIET_SECONDS = 0.4  # work that ends sooner shows no progress
_POLL_SECONDS = 0.2
_FIRST_REDRAW_SECONDS = 1.0
_FILL_SECONDS = 0.7

# Visitors who ask for the same thing follow one job, which ends when the last of them lets go.
_RUNNING: WeakValueDictionary[tuple[Store, Hashable], Job] = WeakValueDictionary()
_STARTING = threading.Lock()
without_workers = ContextVar("without_workers", default=False)


class Cancelled(Exception):
    """The visitor cancelled the work. Unless a page catches this, the page ends there."""


class _Batch:
    """The results that a page waits for. Those missing from the store are made a few at a time."""

    def __init__(self, starts: Mapping[Hashable, Callable[[], Work]], store: Store) -> None:
        self.starts, self.store, self.name = starts, store, hash(tuple(starts))
        self.jobs: dict[Hashable, Job] = {}
        self.results: dict[Hashable, Any] = {}
        self._look_up()

    @property
    def done(self) -> bool:
        return len(self.results) == len(self.starts)

    @property
    def is_cancelled(self) -> bool:
        return not self.done and self.name in st.session_state.setdefault("_cancelled", set())

    @property
    def first_results(self) -> list[Any]:
        return [self.results[key] for key in takewhile(self.results.__contains__, self.starts)]

    @property
    def latest(self) -> Any:
        """The latest yield of a single job, or the share done of several."""
        yields = [job.latest for job in self.jobs.values()]
        if len(self.starts) == 1:
            return next(iter(yields), None)
        shares = [share for share in yields if isinstance(share, float)]
        return (len(self.results) + sum(shares)) / len(self.starts)

    @property
    def seconds(self) -> float:
        return sum(job.seconds for job in self.jobs.values())

    def advance(self, timeout: float) -> None:
        """Wait for one of the jobs to end a slice, and keep them going."""
        wait([job.slice for job in self.jobs.values()], timeout, FIRST_COMPLETED)
        self._collect()
        self.keep_going()

    def _look_up(self) -> None:
        for key in self.starts.keys() - self.results.keys():
            with contextlib.suppress(KeyError):
                self.results[key] = self.store[key]

    def keep_going(self) -> None:
        """Start or join the jobs for the first missing results."""
        if self.done:
            return
        self._look_up()  # another visitor may have got there first
        missing = (key for key in self.starts if key not in self.results)
        with _STARTING:
            self.jobs = {
                key: _RUNNING.get((self.store, key)) or Job(_with_own_pruners(self.starts[key]))
                for key in islice(missing, workers.N_WORKERS)
            }
            _RUNNING.update({(self.store, key): job for key, job in self.jobs.items()})
        st.session_state["_jobs"] = self.jobs  # so an unrelated click does not restart them

    def _collect(self) -> None:
        for key, job in list(self.jobs.items()):
            try:
                job.advance()
            except Exception:
                _RUNNING.pop((self.store, key), None)  # the next run tries afresh
                raise
            if job.done:
                self.results[key] = self.store[key] = self.jobs.pop(key).latest


def finish(
    label: str,
    start: Callable[[], Work],
    store: Store,
    key: Hashable,
    *,
    on_wait: Callable[[Any], object] | None = None,
    refresh: bool = False,
) -> Any:
    """What the generator returns: from `store` if it is there, and put there otherwise.

    If it takes long, `on_wait` gets its latest yield, to draw something meanwhile. With `refresh`
    that waits for a first yield, and the page starts over, at growing intervals and at the end.
    """
    if without_workers.get():
        store.get_or_make(key, lambda: completed(start()))
    batch = _Batch({key: start}, store)
    if batch.is_cancelled:
        _offer_restart(st.empty(), label, batch)
        raise Cancelled
    batch.keep_going()
    quiet_until = time.monotonic() + _QUIET_SECONDS
    while not batch.done and (left := quiet_until - time.monotonic()) > 0:
        batch.advance(left)
    if batch.done:
        st.empty()  # as after a wait: a control that changes places is drawn afresh, and closes
        return batch.results[key]

    is_drawn = on_wait is not None and (batch.seconds > 0 or not refresh)
    if on_wait and is_drawn:
        on_wait(batch.latest)
    # By work done, not by the clock: redrawing for jobs that only queue would deepen the queue.
    redraw_at = max(2 * batch.seconds, _FIRST_REDRAW_SECONDS) if is_drawn else 0
    place = st.empty()
    status = _offer_cancel(place, label, batch)
    _wait(status, label, batch, until=lambda: refresh and batch.seconds > redraw_at)
    place.empty()
    if refresh and (is_drawn or not batch.done):
        st.rerun()
    return batch.results[key]


@contextlib.contextmanager
def finish_each(
    label: str, starts: Mapping[Hashable, Callable[[], Work]], store: Store
) -> Iterator[list[Any]]:
    """Give the first results that are in; after the block, wait for more and rerun the page."""
    batch, place = _Batch(starts, store), st.container().empty()
    if batch.is_cancelled:
        _offer_restart(place, label, batch)
    if batch.is_cancelled or batch.done:
        yield batch.first_results
        return
    batch.keep_going()
    status, drawn = _offer_cancel(place, label, batch), batch.first_results
    yield drawn
    redraw_at = time.monotonic() + _FILL_SECONDS * bool(drawn)

    def has_news() -> bool:
        return len(batch.first_results) > len(drawn) and time.monotonic() >= redraw_at

    _wait(status, label, batch, until=has_news)
    st.rerun()


def _with_own_pruners(start: Callable[[], Work]) -> Callable[[], Work]:
    """Let the worker find by name the pruners that were registered in this process."""
    own = {name: pruner_class(name) for name in list_pruners() if name not in BUILT_IN}

    def register_and_start() -> Work:
        for name, cls in own.items():
            register_pruner(cls, name)
        return start()

    return register_and_start


def _wait(status: DeltaGenerator, label: str, batch: _Batch, until: Callable[[], bool]) -> None:
    while not batch.done and not until():
        batch.advance(_POLL_SECONDS)
        _show_progress(status, label, batch.latest)


def _show_progress(status: DeltaGenerator, label: str, latest: Any) -> None:
    if isinstance(latest, float):
        status.progress(min(latest, 1.0), escape(label))
    else:
        detail = f": {latest}" if isinstance(latest, str) else ""
        status.markdown(f":shimmer[{escape(label + detail)}]")


def _offer_cancel(place: DeltaGenerator, label: str, batch: _Batch) -> DeltaGenerator:
    """Draw the progress beside Cancel, and return the progress's place."""
    with place.container(horizontal=True, vertical_alignment="center"):
        status = st.empty()
        st.button("Cancel", f"cancel_{batch.name}", on_click=_cancel, args=(batch.name,))
    _show_progress(status, label, batch.latest)
    return status


def _offer_restart(place: DeltaGenerator, label: str, batch: _Batch) -> None:
    forget = st.session_state["_cancelled"].discard
    with place.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"{escape(label)}: cancelled.")
        st.button("Start again", f"restart_{batch.name}", on_click=forget, args=(batch.name,))


def _cancel(name: int) -> None:
    st.session_state["_cancelled"].add(name)
    st.session_state.pop("_jobs", None)
