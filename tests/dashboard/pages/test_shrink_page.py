import io
import pickle

import numpy as np
import pandas as pd
import pytest
import streamlit as st

from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import Upload
from ensprune.datasets import read_predictions
from ensprune.ensembles.model_files import reload_model
from tests.dashboard.driving import (
    address,
    charts,
    click_point,
    open_page,
    page_text,
    plotted,
    settle,
)

LINK = {"dataset": "german", "trees": 10, "seed": 2}


def test_the_downloads_are_the_chosen_point(monkeypatch):
    makers = {}
    monkeypatch.setattr(
        st, "download_button", lambda _, make, **how: makers.update({how["file_name"]: make})
    )
    app = open_page("shrink", **LINK, times=10, strategy="trim")
    table = pd.read_csv(io.StringIO(makers["frontier.csv"]()))
    chosen = plotted(app, "frontier")["Chosen"]  # the last trace of that name: on the test rows
    budget = table.n_bytes.max() // 10
    assert chosen["x"] == [table.query("strategy == 'trim'").n_bytes[table.n_bytes <= budget].max()]

    trial = shared_trial("german", "forest", 10, 2)
    X, y = trial.dataset.X.iloc[trial.split.test], trial.dataset.y.iloc[trial.split.test]
    saved = pickle.loads(makers["small.joblib"]())
    assert saved.score(X, y) == pytest.approx(chosen["y"][0])
    assert f"{saved.score(X, y):.1%}" in page_text(app).replace("\\", "")
    converted = reload_model(makers["small.onnx"](), ".onnx")
    np.testing.assert_array_equal(converted.predict(X), saved.predict(X))


def test_a_click_moves_the_budget_to_that_point():
    app = open_page("shrink", **LINK)
    point = plotted(app, "frontier")["Trained afresh"]["customdata"][-1]
    app = click_point(app, "frontier", point)
    assert address(app)["strategy"] == "retrain"
    assert plotted(app, "frontier")["Chosen"]["x"] == [point[1]]


def test_the_trimmed_tree_is_the_kept_part_of_the_whole_one():
    app = open_page("shrink", **LINK, times=5, tree=2)
    before, after = (plotted(app, key) for key in ("whole_tree", "trimmed_tree"))
    np.testing.assert_array_equal(before["Kept"]["y"], after["Kept"]["y"])
    n_leaves = len(after["Raises the score"]["x"]) + len(after["Lowers the score"]["x"])
    assert n_leaves == len(after["Kept"]["y"]) // 4 + 1
    assert len(before["Cut away"]["x"]) > 0


def test_the_frontier_follows_the_sidebars_metric():
    app = open_page("shrink", **LINK, metric="log_loss")
    assert charts(app)["frontier"]["layout"]["yaxis"]["title"]["text"] == "Log loss"
    assert "test log loss" in page_text(app)


def test_predictions_hold_no_forest():
    rows = "a,b,c,truth\n" + "x,y,x,x\ny,y,x,y\n" * 10
    upload = Upload("votes.csv", read_predictions(io.StringIO(rows), "truth"))
    app = open_page("shrink", state={"_upload": upload})
    assert "holds no forest" in page_text(app) and not charts(app)


@pytest.mark.browser
def test_the_budget_and_the_frontier_are_above_the_fold(visit):
    page = visit("shrink", **LINK)
    page.locator(".js-plotly-plot").first.wait_for()
    box = settle(page).locator(".js-plotly-plot").first.bounding_box()
    assert box["y"] + box["height"] <= 720
    page.get_by_role("slider").press("ArrowRight")
    page.wait_for_url("**times=20**")
