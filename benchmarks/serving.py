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
from weakref import WeakSet

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

DASHBOARD = (sys.executable, "-m", "streamlit", "run", str(Path(__file__).parents[1] / "app.py"))

_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
_PATIENCE_SECONDS = 120
_NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_IS_DRAWN = """!!document.querySelector("[data-test-script-state=notRunning] h1")
    && !document.querySelector("[data-testid=stSkeleton], [data-testid=stAppSkeleton]")"""
_WAITING: WeakSet[Any] = WeakSet()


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
    command: Sequence[str] = DASHBOARD, environment: Mapping[str, str] | None = None, port: int = 0
) -> Iterator[Server]:
    """Start the dashboard in an empty folder, with nothing downloaded. Port 0 is any free one."""
    with socket.create_server(("127.0.0.1", port)) as probe:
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


def follow_runs(page: Any) -> None:
    """Let `settle` know of a run that is asked for: until it begins, the page looks finished."""

    def sent(frame: bytes) -> None:
        if BackMsg.FromString(frame).HasField("rerun_script"):
            _WAITING.add(page)

    def received(frame: bytes) -> None:
        if ForwardMsg.FromString(frame).HasField("new_session"):
            _WAITING.discard(page)

    def follow(connection: Any) -> None:
        connection.on("framesent", sent)
        connection.on("framereceived", received)

    page.on("websocket", follow)


def settle(page: Any) -> Any:
    """Wait until a page has finished its run and drawn all of it, without an exception."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        page.wait_for_function(_IS_DRAWN)
        had_begun = page not in _WAITING
        is_still_drawn = page.evaluate(f"{_NEXT_FRAME}.then(() => {_IS_DRAWN})")
        if had_begun and is_still_drawn and page not in _WAITING:
            break
        if time.monotonic() > deadline:
            raise TimeoutError(f"{page.url} never came to rest.")
    if shown := page.get_by_test_id("stException").all_inner_texts():
        raise RuntimeError(f"The page shows an exception: {shown}")
    return page


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
