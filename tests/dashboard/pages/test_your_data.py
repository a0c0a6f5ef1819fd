"""Uploading, and what happens to an upload on the other pages."""

import csv
import io
import json
import pickle
from itertools import islice

import numpy as np
import pytest
import streamlit as st

from ensprune import get_pruner
from ensprune.dashboard.runtime import work
from ensprune.datasets import read_table
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import (
    FOLLOWERS,
    address,
    charts,
    healthy,
    navigate,
    open_page,
    plain_text,
    settle,
)
from tests.dashboard.uploading import (
    follow_main_link,
    kinds,
    labelled,
    trial_in_use,
    upload,
    visit_page,
)
from tests.datasets.saving import HOSTILE, file, people, votes_table

QUICK = {"iterations": "2", "population": "4", "race_seeds": "2", "methods": "most_accurate"}
VIEWS = {  # all but the first
    "swarm": ["race", "sweeps"],
    "good_bad": ["swarm"],
    "diversity": ["matrix", "kappa_error", "errors", "subsets", "ordering", "pair_sets"],
}


def test_a_table_is_previewed_and_its_link_leads_to_what_python_gives():
    table = people(80).assign(id=range(80))
    table.loc[0, "city"] = None
    app = healthy(upload(table))
    numbers = dict.fromkeys(["age", "income", "score"], "number")
    assert kinds(app) == {**numbers, "city": "category", "id": "ignore"}
    assert "is **a table**: 4 attributes, 80 rows and 2 classes" in app.success[0].value
    first_values = app.main.dataframe[0].value.set_index("Column")["First values"]
    assert first_values["city"].startswith("(empty), ")

    trial = make_trial(read_table(file(table)), "forest", 7, 0)
    kept = get_pruner("distill", random_state=0).prune(trial.selection)
    scores = (rows.accuracy(kept.members, kept.weights) for rows in (trial.selection, trial.test))
    assert "**{:.1%}** | **{:.1%}**".format(*scores) in plain_text(follow_main_link(app))


def test_the_box_says_which_kind_it_found_and_takes_a_correction():
    app = healthy(upload(votes_table(), "votes.csv", upload(people())))
    assert "holds **predictions**: the labels of 5 members" in app.success[0].value
    assert trial_in_use(app).pool is None and not app.file_uploader[0].value
    healthy(labelled(app.selectbox, "The file holds").select(False).run())
    assert "is **a table**: 5 attributes" in app.success[0].value
    assert trial_in_use(app).pool.size == 7


@pytest.mark.parametrize(("name", "has_pool"), [("table", True), ("predictions", False)])
def test_each_example_file_is_taken_for_what_it_is(download, name, has_pool):
    app = open_page("your_data")
    upload(download(f"example_{name}.csv").read_bytes(), app=app)
    assert healthy(app).session_state["_upload"].has_pool == has_pool


def test_an_address_made_for_an_upload_shows_no_other_dataset_in_its_place():
    link = address(visit_page(upload(people()), "diversity"))
    reloaded = open_page("diversity", **link)
    assert "no longer in use" in plain_text(reloaded) and not charts(reloaded)
    assert charts(reloaded.selectbox("dataset_picker").select("iris").run())


def test_going_back_using_again_and_forgetting():
    app = upload(people())
    labelled(app.sidebar.button, "Back to the datasets").click().run()
    assert app.session_state["_upload"] is None
    labelled(app.button, "Use it on every page").click().run()
    assert app.session_state["_upload"].name == "mine.csv"
    labelled(app.button, "Forget this file").click().run()
    assert app.session_state["_upload"] is None
    assert not app.main.dataframe and not app.file_uploader[0].value


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


@pytest.mark.parametrize("protocol", [0, 5])
def test_a_pickle_is_never_loaded(tmp_path, protocol):
    content = pickle.dumps(Trap(tmp_path / "loaded"), protocol)
    assert upload(content, "model.joblib").error
    assert not (tmp_path / "loaded").exists()
    pickle.loads(content)
    assert (tmp_path / "loaded").exists()


def everything_shown(app):
    return "\n".join(str(node.proto) for node in app._tree if getattr(node, "proto", None))


def test_visitors_with_the_same_file_name_and_link_never_see_each_others_upload():
    def private(word):
        table = votes_table(labels=(f"{word}_yes", f"{word}_no"))
        app = upload(table.add_prefix(word).rename(columns={f"{word}truth": "truth"}))
        return visit_page(app, "lattice")  # its search is cached

    shared_before = set(work._SHARED._values)
    first, second = (visit_page(private(word), "diversity") for word in ("alpha", "omega"))
    assert "alpha" in json.dumps(charts(first), default=str)
    assert "omega" in json.dumps(charts(second), default=str)
    assert "alphamodel" not in everything_shown(second)
    assert "omegamodel" not in everything_shown(first.run())
    assert set(work._SHARED._values) <= shared_before

    link = {name: np.ravel(value)[0] for name, value in address(first).items()}
    assert not any(word in str(link) for word in ("alpha", "mine"))
    for stem in ("diversity", "your_data"):
        shown = everything_shown(open_page(stem, **link))
        assert "alphamodel" not in shown and "mine" not in shown.replace("determine", "")


def hostile_table():
    table = people(60).set_axis([*HOSTILE, "city", "<i>label"], axis=1)
    table.insert(0, "<b>![x](constant)", 1)  # left out, so that a note names it
    return table.assign(**{"<i>label": np.resize(HOSTILE, 60)})


def hostile_votes():
    return votes_table(60, labels=HOSTILE).set_axis([*HOSTILE, "a", "b", "truth"], axis=1)


def markup_in(app):
    """Where a hostile name stands unescaped in something that is drawn as Markdown or HTML."""
    found = []
    for node in app._tree:
        proto = getattr(node, "proto", None)
        fields = [getattr(proto, name, "") for name in ("body", "label", "help", "alt")]
        if node.type in ("radio", "button_group"):
            fields += map(str, proto.options)
        if node.type == "table":
            fields.append(node.value.to_csv())
        if node.type != "code":
            found += [text for text in fields if "![x](" in str(text) or "<b>" in str(text)]
    for key, chart in charts(app).items():
        text = json.dumps(chart, default=str)
        found += [key] * (text.count("<b>") > text.count("</b>"))
    return found


@pytest.fixture
def offered_cells(monkeypatch):
    """Every cell of every CSV that a page offers for download."""
    cells, draw = set(), st.download_button

    def spy(label, data, *, file_name, **options):
        if file_name.endswith(".csv") and not file_name.startswith("example"):
            text = data() if callable(data) else data
            cells.update(cell for row in csv.reader(io.StringIO(text)) for cell in row)
        return draw(label, data, file_name=file_name, **options)

    monkeypatch.setattr(st, "download_button", spy)
    return cells


def every_view(app, stem):
    """Show each view of a page, with its downloads opened."""
    yield visit_page(app, stem, downloads="true", **QUICK)
    for view in VIEWS.get(stem, ()):
        yield healthy(app.segmented_control("view_picker").set_value(view).run())


@pytest.mark.parametrize("are_votes", [False, True])
def test_an_upload_works_on_every_page_and_its_names_stay_text(
    are_votes, monkeypatch, offered_cells
):
    monkeypatch.setattr(
        "ensprune.dashboard.runtime.work.shared_trial", None
    )  # no page may ask for one
    content = hostile_votes() if are_votes else hostile_table()
    app = healthy(upload(content, "<b>![x](x).csv"))
    assert not markup_in(app)
    n_views = None if are_votes else 1  # only predictions name their members
    for stem in FOLLOWERS:
        for _ in islice(every_view(app, stem), n_views):
            assert charts(app) or app.get("bidi_component"), stem
            assert not markup_in(app), stem
    assert not [cell for cell in offered_cells if cell.startswith("=")]
    if are_votes:
        assert {"'=1+1", "<b>", HOSTILE[0]} <= offered_cells


@pytest.mark.browser
def test_in_a_browser_an_upload_reaches_the_player_as_text_and_not_a_second_visitor(visit):
    page = settle(visit("your_data", seed=1))
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.route("**/x", lambda route: route.abort())
    content = file(hostile_votes()).getvalue()
    files = {"name": "<b>.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_text("<b>.csv holds predictions").wait_for()
    # Streamlit's own export would write =1+1 as a formula.
    page.get_by_test_id("stDataFrame").first.hover()
    page.get_by_role("button", name="Search").first.wait_for()
    assert not page.get_by_role("button", name="Download as CSV").count()

    navigate(page, "Fish swarm")
    page.get_by_role("heading", name="Fish swarm").wait_for()
    settle(page).get_by_text("Your file: <b>.csv").wait_for()
    page.get_by_test_id("stBidiComponentIsolated").get_by_text(HOSTILE[0]).first.wait_for()
    assert not [url for url in requests if url.endswith("/x")]

    other = settle(visit("your_data"))
    assert "<b>.csv" not in other.inner_text("body")
