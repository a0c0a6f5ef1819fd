"""A real dashboard on loopback and a real Chromium, for benchmarks and tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

DASHBOARD = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).parents[1] / "app.py"))

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


class Server(NamedTuple):
    address: str
    pid: int
    log: Path


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def open_chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)
        yield browser
        browser.close()


@contextmanager
def serve(
    command: Sequence[str] = DASHBOARD, environment: Mapping[str, str] | None = None
) -> Iterator[Server]:
    """Start the dashboard from an empty folder, with nothing downloaded, on a free port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as log:
        process = subprocess.Popen(
            [*command, f"--server.port={port}", "--server.headless=true"],
            cwd=folder,
            env={**os.environ, "ENSPRUNE_DATA_HOME": folder, **(environment or {})},
            stdout=log,
            stderr=log,
        )
        server = Server(f"http://127.0.0.1:{port}", process.pid, Path(log.name))
        try:
            while not _is_listening(port):
                if process.poll() is not None:
                    raise RuntimeError(f"The dashboard did not start:\n{server.log.read_text()}")
                time.sleep(0.02)
            yield server
        finally:
            process.kill()
            process.wait()


def settle(page: Any) -> Any:
    """Wait until a page has drawn its title and finished its run, without an exception."""
    page.locator("h1").wait_for()
    page.locator('[data-testid="stApp"][data-test-script-state="notRunning"]').wait_for()
    if shown := page.get_by_test_id("stException").all_inner_texts():
        raise RuntimeError(f"The page shows an exception: {shown}")
    return page


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
