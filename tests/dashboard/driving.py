"""Opening pages, with or without a browser, and reading what they show."""

import base64
import json

import numpy as np
from streamlit.testing.v1 import AppTest

from benchmarks.serving import settle as settle
from ensprune._paths import ROOT
from ensprune.dashboard.runtime import jobs, workers
from ensprune.dashboard.shell import PAGES

# The pages that show the sidebar's pool.
FOLLOWERS = [
    stem
    for stem in sorted(PAGES)
    if "current_trial()" in (ROOT / "pages" / f"{stem}.py").read_text(encoding="utf-8")
]


def open_page(stem, *, state=None, **query):
    """Run a page as a link with these parameters would, and insist that it shows no error.

    `state` is put into the session first. Use `start_page` where a message is expected.
    """
    return healthy(start_page(stem, state=state, **query))


def start_page(stem, *, state=None, **query):
    app = AppTest.from_file(ROOT / "app.py", default_timeout=180)
    app.query_params.update({name: _as_text(value) for name, value in query.items()})
    for key, value in (state or {}).items():
        app.session_state[key] = value
    if stem != "overview":
        app.switch_page(f"pages/{stem}.py")
    return app.run()


def address(app):
    """The query that the address bar holds. A parameter with one value is that text."""
    query = app.session_state["_address"].written
    return {name: values[0] if len(values) == 1 else values for name, values in query.items()}


def shown(app, key):
    """A parameter's value on the page, even if it is the default."""
    return app.session_state["_address"].shown[key]


def click_point(app, key, customdata):
    """Send what the browser sends when a chart's point is clicked."""
    (chart,) = [c for c in app.get("plotly_chart") if c.proto.id.endswith(f"-{key}")]
    states, event = app._tree.get_widget_states(), {"points": [{"customdata": customdata}]}
    states.widgets.add(id=chart.proto.id, string_value=json.dumps({"selection": event}))
    return healthy(app._run(states))


def make_all_work_long(monkeypatch):
    """Work then takes one step at a time, and shows its progress however quick it is."""
    monkeypatch.setattr(jobs, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(workers, "_SLICE_SECONDS", 0)


def healthy(app):
    assert not app.exception, [(error.value, error.stack_trace) for error in app.exception]
    assert not app.error, [error.value for error in app.error]
    return app


def navigate(page, title):
    """In a browser, go to a page by its menu."""
    (menu,) = [each.menu for each in PAGES.values() if each.title == title]
    settle(page).get_by_role("button", name=menu).click()
    page.get_by_test_id("stTopNavPopover").get_by_text(title, exact=True).click()


def charts(app):
    """Every chart of the page by its key: Plotly's dictionary, with its arrays decoded."""
    return {
        chart.proto.id.split("-", 2)[-1]: json.loads(chart.proto.spec, object_hook=_decode_array)
        for chart in app.get("plotly_chart")
    }


def plotted(app, key):
    """One chart's traces by name: `plotted(app, "ranking")["Kept"]["y"]`."""
    return {trace.get("name", ""): trace for trace in charts(app)[key]["data"]}


def component_data(app):
    """What the page sent to its first custom component."""
    return json.loads(app.get("bidi_component")[0].proto.json)


def page_text(app):
    """All the page's prose and messages, as Markdown."""
    kinds = (app.markdown, app.caption, app.info, app.success, app.warning, app.error)
    return "\n".join(element.value for kind in kinds for element in kind)


def plain_text(app):
    """`page_text` as it reads, without the escapes of Markdown."""
    return page_text(app).replace("\\", "").replace("\u2060", "")


def run_lines(code):
    """Run a page's block of code, and give the names that it defines."""
    exec(code.value, names := {})
    return names


def _as_text(value):
    return [str(item) for item in value] if isinstance(value, list) else str(value)


def _decode_array(item):
    if "bdata" not in item:
        return item
    values = np.frombuffer(base64.b64decode(item["bdata"]), dtype=item["dtype"])
    return values.reshape([int(n) for n in item.get("shape", "-1").split(",")])
