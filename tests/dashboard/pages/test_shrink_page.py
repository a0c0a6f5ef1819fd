import re

import numpy as np
import pandas as pd
import pytest

from ensprune._words import in_bytes
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import Upload
from ensprune.datasets import read_table
from ensprune.shrinking.strategies import STRATEGIES
from tests.dashboard.driving import (
    address,
    charts,
    click_point,
    healthy,
    open_page,
    page_text,
    plain_text,
    plotted,
    run_lines,
    settle,
    shown,
)
from tests.dashboard.tables import uploaded
from tests.dashboard.test_address_in_browser import type_in

LINK = {"dataset": "german", "trees": 10, "seed": 2}


def saved_and_run(app, download, suffix):
    """The downloaded model's bytes, and what the page's lines predict with it."""
    n_bytes = download(f"small.{suffix}").stat().st_size
    assert app.get("download_button")[0].label == f"Model, {in_bytes(n_bytes)}"
    assert plotted(app, "frontier")["Chosen"]["x"] == [n_bytes]
    whole = pd.read_csv(download("frontier.csv")).n_bytes.max()
    assert n_bytes <= whole / (int(shown(app, "times")) - 0.5)
    return run_lines(*app.code)["predictions"]


def assert_scores_as_shown(app, is_right):
    assert is_right.mean() == pytest.approx(plotted(app, "frontier")["Chosen"]["y"][0])
    assert re.search(rf"\| Small model \| \S+ \| {is_right.mean():.1%} \|", plain_text(app))


def test_the_downloads_are_the_chosen_point(download):
    app = open_page("shrink", **LINK, times=10, strategy="trim")
    trial = shared_trial("german", "forest", 10, 2)
    is_right = saved_and_run(app, download, "joblib") == trial.dataset.y.to_numpy()
    assert_scores_as_shown(app, is_right[trial.split.test])
    assert f"{is_right[trial.split.test].mean():.1%}" in download("report.html").read_text()


@pytest.mark.parametrize("suffix", ["joblib", "onnx"])
def test_every_strategys_file_fits_and_reads_an_upload_of_categories(download, suffix):
    luck = np.random.default_rng(0)
    table = pd.DataFrame({name: luck.choice(list("abcdefgh"), 300) for name in ("shop", "size")})
    is_odd = (table.shop < table["size"]) ^ (luck.random(300) < 0.2)
    table.assign(label=np.where(is_odd, "yes", "no")).to_csv("mine.csv", index=False)
    upload = Upload("mine.csv", read_table("mine.csv"))
    app = open_page("shrink", state={"_upload": upload}, trees=10, format=suffix)
    healthy(app.select_slider("times_picker").set_value("2").run())
    test, n_run = upload.rows.divide(0.2, 0.2, 1).test, 0
    for strategy, label in STRATEGIES.items():
        if label in app.selectbox("strategy_picker").options:
            healthy(app.selectbox("strategy_picker").select(strategy).run())
            is_right = saved_and_run(app, download, suffix) == upload.dataset.y.to_numpy()
            assert_scores_as_shown(app, is_right[test])
            n_run += 1
    assert n_run >= 3


def test_a_strategy_that_no_longer_fits_is_dropped_with_a_word():
    app = open_page("shrink", **LINK, times=5, strategy="members")
    assert shown(app, "strategy") == "members" and not app.toast
    healthy(app.select_slider("times_picker").set_value("20").run())
    assert shown(app, "strategy") == "auto" and "Strategy" in app.toast[0].value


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
    app = open_page("shrink", state=uploaded(["a", "b", "c"]))
    assert "holds no forest" in page_text(app) and not charts(app)


@pytest.mark.browser
def test_the_budget_and_the_frontier_are_above_the_fold(visit):
    page = visit("shrink", **LINK)
    page.locator(".js-plotly-plot").first.wait_for()
    box = settle(page).locator(".js-plotly-plot").first.bounding_box()
    assert box["y"] + box["height"] <= 720
    page.get_by_role("slider").press("ArrowRight")
    page.wait_for_url("**times=20**")


@pytest.mark.browser
def test_the_budget_keeps_its_place_when_its_labels_change(visit):
    page = settle(visit("shrink", **LINK, times=5))
    slider = page.get_by_role("slider")
    for seed in (7, 8):
        type_in(page, "Seed", seed)
        page.wait_for_url(f"**seed={seed}**")
        assert "times=5" in settle(page).url and slider.input_value() != "0"
