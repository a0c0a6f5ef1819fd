"""The web server: how it starts, and the frame that a browser shows until Streamlit has loaded."""

import json
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from string import Template
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from streamlit import cli_util, config, file_util, net_util
from streamlit.web import cli
from streamlit.web.server import server_util

from ensprune._paths import ROOT
from ensprune.dashboard.runtime.startup import load_libraries
from ensprune.dashboard.shell import BRAND, PAGES


def launch(pruner_paths: Sequence[str], streamlit_options: Sequence[str]) -> None:
    """Serve until interrupted. The server is this process, so it sees the pruners added here."""
    if pruner_paths:
        from ensprune.pruners.registry import load_pruner_class, register_pruner

        for path in pruner_paths:
            register_pruner(load_pruner_class(path))
    sys.modules.pop("app", None)  # a pruner's own: Streamlit imports ours under that name
    cli.main(["run", str(ROOT / "app.py"), *streamlit_options], prog_name="streamlit")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    threading.Thread(target=load_libraries, daemon=True).start()
    # When a browser's origin differs from `Host`, Streamlit asks an outside service for this
    # machine's public address, and it has no setting against that.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    if not config.get_option("server.headless"):  # Streamlit does not do this for an `st.App`
        cli_util.open_browser(server_util.get_url(config.get_option("browser.serverAddress")))
    yield


async def _add_frame(request: Request, answer: Any) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return await answer(request)
    request.scope["headers"] = [
        pair for pair in request.headers.raw if pair[0] != b"accept-encoding"
    ]
    response = await answer(request)
    headers = response.headers
    if "text/html" not in headers.get("content-type", "") or "content-disposition" in headers:
        return response
    page = b"".join([part async for part in response.body_iterator]).decode()
    del headers["content-length"], headers["etag"], headers["last-modified"]
    framed = page.replace("</body>", f"{_frame(Path(request.url.path).name)}</body>")
    return HTMLResponse(framed, response.status_code, headers)


def _frame(stem: str) -> str:
    menus = dict.fromkeys(page.menu or page.title for page in PAGES.values())
    static = Path(file_util.get_static_dir())
    scripts = [] if stem in PAGES else static.glob("static/js/PlotlyChart.*.js")
    parts = {
        "chart_scripts": json.dumps([f"./static/js/{script.name}" for script in scripts]),
        "logo": (BRAND / "logo.svg").read_text(encoding="utf-8"),
        "menus": "".join(f"<span>{menu}</span>" for menu in menus),
        "title": PAGES.get(stem, next(iter(PAGES.values()))).title,
    }
    template = Path(__file__).with_name("frame.html").read_text(encoding="utf-8")
    return Template(template).substitute(parts)


MIDDLEWARE = [Middleware(BaseHTTPMiddleware, dispatch=_add_frame)]
