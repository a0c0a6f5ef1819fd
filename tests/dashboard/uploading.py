"""Uploading a file without a browser, and correcting how it is read."""

import json
from urllib.parse import parse_qsl

from ensprune.runs.trial import make_trial
from tests.dashboard.driving import healthy, open_page
from tests.datasets.saving import file

SMALL = {"pool_size": 7, "seed": 0}


def upload(content, name="mine.csv", app=None):
    app = app or open_page("your_data", **SMALL)
    app.file_uploader[0].upload(name, file(content).getvalue()).run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def visit_page(app, stem, **query):
    app.query_params = {"iterations": "10", **query}
    return healthy(app.switch_page(f"pages/{stem}.py").run())


def labelled(elements, label):
    return next(element for element in elements if element.label == label)


def kinds(app):
    table = app.main.dataframe[0].value
    return dict(zip(table["Column"], table["Read as"], strict=True))


def correct(app, row, kind):
    """Send what the browser sends when a cell of the editor changes."""
    states = app._tree.get_widget_states()
    edit = {"edited_rows": {row: {"Read as": kind}}, "added_rows": [], "deleted_rows": []}
    states.widgets.add(id=app.main.dataframe[0].proto.id, string_value=json.dumps(edit))
    return app._run(states)


def trial_in_use(app):
    return make_trial(app.session_state["_upload"].rows, "elm", 7, 0)


def follow_main_link(app):
    (link,) = app.get("page_link")
    return visit_page(app, "overview", **dict(parse_qsl(link.proto.query_string)))
