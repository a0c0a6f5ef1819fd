"""One real server on loopback, for the tests marked `browser`."""

import re
from urllib.parse import urlencode

import pytest
import streamlit as st

from benchmarks.serving import follow_runs, serve
from ensprune.dashboard.runtime import workers

OTHER_HOSTS = re.compile(r"^https?://(?!127\.0\.0\.1:)")


@pytest.fixture(autouse=True)
def _modest_server(monkeypatch, tmp_path):
    """One worker, as each more would load the libraries again, and nothing in the user's cache."""
    monkeypatch.setattr(workers, "N_WORKERS", 1)
    monkeypatch.setenv("ENSPRUNE_DATA_HOME", str(tmp_path / "cache"))


@pytest.fixture
def download(monkeypatch, tmp_path):
    """`download("members.csv")` saves what that button gives into the working folder."""
    offered, draw = {}, st.download_button

    def spy(label, data, *, file_name, **options):
        offered[file_name] = data
        return draw(label, data, file_name=file_name, **options)

    def save(name):
        content = offered[name]() if callable(offered[name]) else offered[name]
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    monkeypatch.setattr(st, "download_button", spy)
    monkeypatch.chdir(tmp_path)
    save.names = offered.keys()
    return save


@pytest.fixture(scope="session")
def server(chromium):
    """The address of a running dashboard. It asks for Chromium so as not to start in vain."""
    with serve() as running:
        yield running.address


@pytest.fixture
def visit(chromium, server):
    """`visit("swarm", seed=3)` opens that link as a new visitor and gives Playwright's page.

    `browser_options` go to the browser's context. A script error, or a request to another host
    (which is blocked), fails the test.
    """
    contexts, problems = [], []

    def block(route):
        problems.append(f"request to {route.request.url}")
        route.abort()

    def open_link(stem="", *, browser_options=None, server=server, **query):
        options = {"viewport": {"width": 1280, "height": 720}, **(browser_options or {})}
        contexts.append(chromium.new_context(**options))
        contexts[-1].set_default_timeout(90_000)
        contexts[-1].route(OTHER_HOSTS, block)
        page = contexts[-1].new_page()
        follow_runs(page)
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.goto(f"{server}/{stem}?{urlencode(query, doseq=True)}")
        return page

    yield open_link
    for context in contexts:
        context.close()
    assert not problems
