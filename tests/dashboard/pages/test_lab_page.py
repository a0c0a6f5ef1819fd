import json
import re
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from ensprune.dashboard.runtime.work import shared_trial
from ensprune.datasets import load_dataset
from ensprune.evaluation import lab, sweep_dial
from ensprune.pools import make_pool
from tests.dashboard.driving import (
    address,
    component_data,
    healthy,
    open_page,
    page_text,
    start_page,
)
from tests.dashboard.tables import uploaded

LINK = {"dataset": "iris", "seed": 3, "lab_size": 5}


@pytest.fixture(autouse=True)
def _two_trials(monkeypatch):
    monkeypatch.setattr(lab, "N_TRIALS", 2)


def drawn(app):
    return json.loads(component_data(app)["lab"])


def number(text):
    return float(text.replace("−", "-").removesuffix("%"))


def test_the_curves_are_those_of_sweep_dial_and_test_rows_come_on_request():
    iris, pool = load_dataset("iris"), make_pool("trees", 5, bootstrap=False)
    selection, test = (
        sweep_dial(pool, iris.X, iris.y, "label_noise", trials=2, random_state=3, rows=rows)
        for rows in ("selection", "test")
    )
    app = open_page("lab", **LINK)
    data = drawn(app)
    for column in ("loss", "member_loss", "loss_sd", "bias", "q"):
        np.testing.assert_allclose(data["sweep"]["zero_one"][column], selection[column], atol=1e-6)
    assert data["test"] is None and "Test" not in str(data["sweep"]["stories"])
    data = drawn(healthy(app.toggle("test").set_value(True).run()))
    np.testing.assert_allclose(data["test"]["loss"], test["loss"], atol=1e-6)


def test_the_sums_on_screen_add_up_and_the_grid_shows_a_plurality():
    data = drawn(open_page("lab", **LINK))
    for words in data["sweep"]["words"].values():
        terms = {name: np.array([*map(number, texts)]) for name, texts in words.items()}
        assert terms["member_loss"] - terms["diversity"] == pytest.approx(terms["loss"])
        assert terms["bias"] + terms["variance"] == pytest.approx(terms["member_loss"])
    for members, (vote,) in data["pictures"]["frames"]:
        wrong = np.array([list(line) for line in members]).astype(int).sum(axis=0)
        errs = np.array(list(vote)) != "0"
        assert len(members) == 5 and not errs[wrong <= 2].any() and errs[wrong == 5].all()


@pytest.mark.parametrize("dial", [dial for dial in lab.DIAL_TITLES if dial != "label_noise"])
def test_every_dial_sweeps_and_its_words_match_its_numbers(dial):
    sweep = drawn(open_page("lab", **LINK, dial=dial))["sweep"]
    errors = sweep["zero_one"]["loss"]
    start = next(i for i, text in enumerate(sweep["stories"]) if "Drag" in text)
    for error, text in zip(errors, sweep["stories"], strict=True):
        if said := re.search(r"vote is (\S+) points (\w+)", text):
            gap = float(said[1]) * {"worse": 1, "better": -1}[said[2]]
            assert gap == pytest.approx(100 * (error - errors[start]), abs=0.11)
    assert errors[sweep["best"]] == min(errors)


def test_two_attributes_give_regions_that_change_with_the_dial():
    pictures = drawn(open_page("lab", dataset="moons", lab_size=5))["pictures"]
    assert pictures["kind"] == "regions" and len(pictures["frames"]) == 7
    clean, noisy = pictures["frames"][0], pictures["frames"][-1]
    assert clean[0] != noisy[0] and noisy[0] != noisy[1]
    vote = clean[-1]
    agree = [vote[int(96 * y)][int(96 * x)] == str(int(code)) for x, y, code in pictures["points"]]
    assert np.mean(agree) > 0.75


@pytest.mark.parametrize(
    ("dial", "ticks"), [("column_share", ["50%", "100%"]), ("split_columns", ["1", "2"])]
)
def test_on_two_columns_a_dial_of_columns_stops_only_at_pools_that_differ(dial, ticks):
    assert drawn(open_page("lab", dataset="moons", lab_size=5, dial=dial))["ticks"] == ticks


def test_a_pin_is_in_the_csv_and_is_dropped_with_its_rows(download):
    app = open_page("lab", **LINK, pinned="max_depth.trees.5.true")
    table = pd.read_csv(download("lab.csv")).query("loss_name == 'zero_one'")
    pinned = table[table["sweep"] == "Depth, trees pool of 5"]["loss"]
    assert pinned.tolist() == pytest.approx(drawn(app)["pinned"]["zero_one"]["loss"], abs=1e-6)
    healthy(app.selectbox("dataset_picker").select("moons").run())
    assert "pinned" not in drawn(app) and "pinned" not in address(app)


def test_one_member_is_not_sent_on_as_a_pool_of_three():
    (link,) = open_page("lab", **LINK, dial="size", value=1).get("page_link")
    assert link.proto.disabled and link.proto.label == "Too few to prune"


def test_a_pinned_sweep_stays_beside_the_next_and_is_in_the_link():
    app = open_page("lab", **LINK)
    first = drawn(app)["sweep"]["zero_one"]
    healthy(app.button("pin").click().run().toggle("lab_bootstrap").set_value(True).run())
    for data in (drawn(app), drawn(open_page("lab", **address(app)))):
        assert data["pinned"]["zero_one"] == first != data["sweep"]["zero_one"]
    assert "pinned" not in drawn(app.button("pin").click().run())


def test_prune_this_pool_takes_the_setting_to_the_sidebar_and_the_link():
    (link,) = open_page("lab", **LINK, value=0.2, max_depth=2).get("page_link")
    app = open_page("overview", **dict(parse_qsl(link.proto.query_string)))
    dials = {"label_noise": 0.2, "bootstrap": False}
    assert app.session_state["_settings"] == ("iris", "trees", 5, 3, tuple(dials.items()))
    assert shared_trial(*app.session_state["_settings"]).pool.dials == dials
    assert "Label noise 0.2" in page_text(app)
    again = open_page("overview", **address(app))
    assert again.session_state["_settings"] == app.session_state["_settings"]


def test_predictions_have_no_pool_to_turn():
    assert "not of predictions" in start_page("lab", state=uploaded(["a", "b", "c"])).error[0].value
