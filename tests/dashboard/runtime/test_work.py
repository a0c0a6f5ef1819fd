import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ensprune.dashboard.runtime import work
from ensprune.dashboard.runtime.store import Store


def test_the_store_drops_the_least_recently_used_when_full():
    store = Store(max_bytes=25_000)
    store["a"], store["b"] = np.zeros(1000), np.zeros(1000)
    store["c"] = np.zeros(1000)
    assert len(store["a"]) == 1000
    store["d"] = np.zeros(1000)
    with pytest.raises(KeyError):
        store["b"]
    assert [len(store[key]) for key in "acd"] == [1000] * 3


def test_a_value_beyond_the_limit_stays_beside_what_is_made_from_it():
    store = Store(max_bytes=25_000)
    store["trial"], store["result"] = np.zeros(10_000), np.zeros(1000)
    assert (len(store["trial"]), len(store["result"])) == (10_000, 1000)


def test_a_value_that_many_ask_for_at_once_is_made_once():
    store, made, together = Store(1000), [], threading.Barrier(8)

    def make():
        made.append(1)
        threading.Event().wait(0.02)
        return "value"

    def ask(_):
        together.wait()
        return store.get_or_make("key", make)

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(ask, range(8))) == {"value"}
    assert made == [1]


def test_work_on_a_trial_is_cached_by_its_settings_and_arguments():
    calls = []

    @work.per_trial
    def size(trial, extra):
        calls.append(extra)
        return trial.selection.n_members + extra

    trial = work.shared_trial("iris", "elm", 6, 0)
    parts = [work.first_members(trial, n) for n in (4, 4, 5)]
    assert [size(part, 0) for part in (*parts, trial)] == [4, 4, 5, 6]
    assert size(trial, 1) == 7
    assert calls == [0, 0, 0, 1]
    with pytest.raises(TypeError, match="made_from"):
        size(trial.first(3), 0)
