import subprocess
import sys
import threading

import pytest

from ensprune.dashboard.runtime import jobs, startup, work
from ensprune.dashboard.runtime.store import Store
from tests.dashboard.driving import charts, open_page


@pytest.mark.parametrize(("query", "is_quick"), [({}, True), ({"dataset": "iris"}, False)])
def test_only_the_opening_example_is_computed_without_a_worker(monkeypatch, query, is_quick):
    monkeypatch.setattr(startup, "_has_served", threading.Event())
    monkeypatch.setattr(work, "_SHARED", Store(2**28))
    started, job = [], jobs.Job
    monkeypatch.setattr(jobs, "Job", lambda start: started.append(start) or job(start))
    assert charts(open_page("overview", **query))
    assert (not started) == is_quick


def test_the_frame_is_drawn_without_the_slow_libraries():
    script = "import sys, ensprune.dashboard.shell; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "pandas", "numba", "scipy", "joblib"} & set(loaded)
