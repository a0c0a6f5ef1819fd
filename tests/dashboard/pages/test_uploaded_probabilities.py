from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.dashboard.driving import (
    address,
    healthy,
    open_page,
    page_text,
    plotted,
    settle,
    shown,
)
from tests.dashboard.uploading import PREDICTIONS, SMALL, kinds, labelled, upload, visit_page

RNG = np.random.default_rng(0)
TRUTH = pd.Series(RNG.choice(["ill", "well"], 120), name="truth").rename_axis("id")
ILL = pd.DataFrame({name: 0.25 * (TRUTH == "ill") + 0.75 * RNG.random(120) for name in "abcd"})


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for at, name in enumerate(ILL):
        table = pd.DataFrame({"well": 1 - ILL[name], "ill": ILL[name], "truth": TRUTH})
        table.sample(frac=1, random_state=at).to_csv(f"{name}.csv")
    return [Path(f"{name}.csv") for name in ILL]


def script_repeats(app, metric):
    names = {}
    exec(app.code[0].value, names)
    assert (
        f"**{names[f'selection_{metric}']:.3f}** | **{names[f'test_{metric}']:.3f}**"
        in page_text(app)
    )
    return names


def test_several_files_are_joined_and_blended_for_log_loss(files):
    app = open_page("your_data", **SMALL)
    app.file_uploader[PREDICTIONS].set_value([(f.name, f.read_bytes(), "text/csv") for f in files])
    assert "120 rows, 4 members' probabilities and 2 classes" in page_text(healthy(app.run()))
    assert kinds(app)["d: ill"] == "member"
    visit_page(app, "overview", downloads="true")
    assert shown(app, "metric") == "log_loss"
    names = script_repeats(app, "log_loss")
    assert plotted(app, "accuracies")["Pruned"]["y"] == pytest.approx([names["test_log_loss"]])
    assert "This page is about votes" in page_text(visit_page(app, "good_bad"))
    assert "| Log loss |" in page_text(visit_page(app, "explorer"))


def test_a_lone_column_waits_for_its_class_which_stays_out_of_the_link(files):
    table = ILL.assign(truth=TRUTH)
    table.to_csv("mine.csv", index=False)
    app = upload(Path("mine.csv").read_bytes(), PREDICTIONS)
    assert "does not say which of the classes" in app.error[0].value
    healthy(labelled(app.selectbox, "Probability of class").select("ill").run())
    visit_page(app, "overview", metric="f1", positive="1", downloads="true")
    assert address(app)["positive"] == "1"
    assert script_repeats(app, "f1")["on_test"].pos_label == "well"


@pytest.mark.browser
def test_files_chosen_at_once_arrive_together(files, visit):
    page = visit("your_data")
    settle(page)
    page.locator("input[type=file]").nth(PREDICTIONS).set_input_files(files)
    page.get_by_text("4 members' probabilities").wait_for()
    assert page.get_by_text("Go back to").count() == 0
