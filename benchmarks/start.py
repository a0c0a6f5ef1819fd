"""From the command to the first live chart, beside a bare import: `python -m benchmarks.start`."""

import subprocess
import sys
import time
from collections.abc import Iterator
from statistics import median
from typing import Any

from benchmarks.harness import Row, duration, print_table
from benchmarks.serving import open_chromium, serve

N_STARTS = 3
COMMAND = (sys.executable, "-m", "ensprune", "app")
BARE_IMPORT = "import streamlit, pandas, sklearn, numba, plotly.graph_objects"
MOMENTS = {
    "The frame and a sign of progress": "#frame, h1",
    "Menus that work": "h1",
    "The first live chart": ".js-plotly-plot .point",
    "The whole page": "[data-test-script-state=notRunning] table",
}


def one_start(browser: Any) -> list[float]:
    """The seconds until each moment, for a visitor whose browser has nothing cached."""
    with browser.new_context() as context:
        page, start, seconds = context.new_page(), time.perf_counter(), []
        with serve(COMMAND) as server:
            page.goto(server.address, wait_until="commit")
            for selector in MOMENTS.values():
                page.wait_for_function(f"document.querySelector({selector!r})", timeout=120_000)
                seconds.append(time.perf_counter() - start)
    return seconds


def one_import() -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", BARE_IMPORT], check=True)
    return time.perf_counter() - start


def measure() -> Iterator[Row]:
    with open_chromium() as browser:
        one_start(browser)  # compiles the kernels, if this is the first start ever
        runs = [(one_import(), *one_start(browser)) for _ in range(N_STARTS)]
    bare, *moments = map(median, zip(*runs, strict=True))
    for name, seconds in zip(MOMENTS, moments, strict=True):
        yield Row(
            name, duration(seconds), f"{seconds / bare:.2f} × a bare import, {duration(bare)}"
        )


if __name__ == "__main__":
    print_table(measure())
