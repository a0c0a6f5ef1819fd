"""One real server on loopback and one Chromium, for the tests marked `browser`."""

import os
import shutil
import socket
import subprocess
import sys
import time
from urllib.parse import urlencode, urlsplit

import pytest

from ensprune._paths import ROOT

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def no_browser(reason):
    if os.environ.get("ENSPRUNE_REQUIRE_BROWSER") == "1":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        no_browser("Chromium is not on the PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        no_browser("Playwright is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=QUIET_CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    """The address of a running dashboard. It asks for Chromium so as not to start in vain."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    folder = tmp_path_factory.mktemp("server")
    command = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py"]
    command += [f"--server.port={port}", "--server.headless=true"]
    environment = {**os.environ, "ENSPRUNE_DATA_HOME": str(folder)}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        while not is_listening(port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
    finally:
        process.kill()
        process.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def visit(chromium, server):
    """`visit("swarm", seed=3)` opens that link as a new visitor and gives Playwright's page.

    `browser_options` go to the browser's context. A script error, or a request to another host
    (which Chromium refuses), fails the test.
    """
    contexts, problems = [], []

    def check_host(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            problems.append(f"request to {request.url}")

    def open_link(stem="", *, browser_options=None, **query):
        options = {"viewport": {"width": 1280, "height": 720}, **(browser_options or {})}
        contexts.append(chromium.new_context(**options))
        contexts[-1].set_default_timeout(90_000)
        contexts[-1].on("request", check_host)
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(f"{server}/{stem}?{urlencode(query)}")
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems
