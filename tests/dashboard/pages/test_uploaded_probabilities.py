from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ensprune import prune
from ensprune.datasets import read_outputs
from tests.dashboard.driving import address, healthy, plain_text, run_lines, settle, shown
from tests.dashboard.uploading import follow_main_link, labelled, upload, visit_page
from tests.datasets.saving import people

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


def one_by_one(files, app=None):
    for path in files:
        app = upload(path.read_bytes(), path.name, app)
    return healthy(app)


def test_files_add_up_and_the_main_link_leads_to_the_blend_that_prune_gives(files):
    alone = one_by_one(files[:1])
    assert "of 1 member," in plain_text(alone) and not alone.get("page_link")
    app = one_by_one(files)
    assert "the probabilities of 4 members, 120 rows and 2 classes" in plain_text(app)
    healthy(labelled(app.multiselect, "Files").unselect("b.csv").run())
    assert app.session_state["_upload"].dataset.member_names == ["a", "c", "d"]

    facts = prune(read_outputs(["a.csv", "c.csv", "d.csv"]), random_state=0).report.to_dict()
    assert facts["test_score"] < facts["best_member_test_score"]
    assert shown(follow_main_link(app), "metric") == "log_loss"
    assert f"**{facts['selection_score']:.3f}** | **{facts['test_score']:.3f}**" in plain_text(app)
    run = run_lines(visit_page(app, "overview", seed="0", downloads="true").code[0])["run"]
    assert run.report.to_dict()["test_score"] == facts["test_score"]
    assert "This page is about votes" in plain_text(visit_page(app, "good_bad"))


def test_one_column_named_as_a_prediction_is_no_table():
    app = upload(pd.DataFrame({"target": TRUTH == "ill", "pred": ILL.a}))
    assert "the probabilities of 1 member," in plain_text(healthy(app))


@pytest.mark.parametrize("after_a_table", [False, True])
def test_members_may_come_before_the_truth(files, after_a_table):
    for name in ILL:
        ILL[name].rename("p_ill").to_csv(f"{name}.csv")
    TRUTH.to_csv("truth.csv")
    app = one_by_one([*files, Path("truth.csv")], upload(people()) if after_a_table else None)
    assert app.session_state["_upload"].dataset.member_names == list(ILL)


def test_the_truth_alone_gets_one_message():
    (message,) = upload(TRUTH.reset_index()).error
    assert "add the predictions" in message.value


def test_a_lone_column_waits_for_its_class_which_stays_out_of_the_link(files):
    ILL.assign(truth=TRUTH).to_csv("mine.csv", index=False)
    app = upload(Path("mine.csv").read_bytes())
    assert "_upload" not in app.session_state and "pos_label" not in plain_text(app)
    healthy(labelled(app.selectbox, "Probability of class").select("ill").run())
    visit_page(app, "overview", metric="f1", positive="1", downloads="true")
    assert address(app)["positive"] == "1"
    report = run_lines(app.code[0])["run"].report
    assert report.trial.test.pos_label == "well"
    assert f"**{report.comparison.test_score:.3f}** |\n" in plain_text(app)


@pytest.mark.browser
def test_files_chosen_at_once_arrive_together(files, visit):
    page = visit("your_data")
    settle(page)
    page.locator("input[type=file]").set_input_files(files)
    page.get_by_text("the probabilities of 4 members").wait_for()
    assert page.get_by_text("Go back to").count() == 0


def test_a_member_that_copies_the_truth_is_left_out_with_one_click(files):
    pd.DataFrame({"well": TRUTH == "well", "ill": TRUTH == "ill"}).mul(0.98).add(0.01).assign(
        truth=TRUTH
    ).to_csv("cheat.csv")
    app = one_by_one([*files[:2], Path("cheat.csv")])
    assert "right on all" in app.warning[0].value
    healthy(next(b for b in app.button if b.label.startswith("Leave out")).click().run())
    assert app.session_state["_upload"].dataset.member_names == ["a", "b"]
