"""A server's first seconds, which go on loading scikit-learn, pandas and numba."""

import gc
import importlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import streamlit as st
from threadpoolctl import threadpool_limits

_loading = threading.Lock()
_is_loaded, _has_served = threading.Event(), threading.Event()


def load_libraries() -> None:
    """Load what the pages need. The server begins while the first browser loads its own part."""
    with _loading:
        if _is_loaded.is_set():
            return
        with _keeping_everything():
            importlib.import_module("ensprune.dashboard.sidebar")
        # Visitors already run side by side; BLAS threads on top would only fight over the cores.
        threadpool_limits(1)
        _is_loaded.set()


@contextmanager
def first_page(*, is_quick: bool) -> Iterator[None]:
    """Around every page. The first one waits for the libraries, and then starts the workers.

    If its work is known to be quick, it does that itself: a worker would first load them again.
    """
    place = st.empty()
    if _has_served.is_set():
        yield
        return
    place.markdown(":shimmer[Starting]")
    load_libraries()
    place.empty()
    from ensprune.dashboard.runtime import jobs, workers

    token = jobs.without_workers.set(is_quick)
    try:
        with _keeping_everything() if is_quick else nullcontext():
            yield
    finally:
        jobs.without_workers.reset(token)
        _has_served.set()
        workers.start_workers(workers.N_WORKERS)


@contextmanager
def _keeping_everything() -> Iterator[None]:
    """Modules last as long as the server, so searching them for garbage only costs time."""
    gc.disable()
    try:
        yield
        gc.freeze()
    finally:
        gc.enable()
