"""A download is what the screen showed."""

import numpy as np
import pandas as pd
import pytest

from ensprune._words import in_bytes
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import Upload
from ensprune.dashboard.widgets.text import escape
from ensprune.datasets import read_outputs, read_table
from ensprune.ensembles.model_files import reload_model
from ensprune.scoring.metrics import METRICS
from tests.dashboard.driving import open_page, page_text, plain_text, run_lines
from tests.datasets.saving import people

POOL = {"pool_size": 9, "seed": 4, "downloads": True}


def scores_in(names):
    """The selection and test scores that a script arrives at, as the page's table has them."""
    if "run" in names:
        facts = names["run"].report.to_dict()
        scores, metric = (facts["selection_score"], facts["test_score"]), facts["metric"]
    else:
        scores, metric = (names["selection_accuracy"], names["test_accuracy"]), "accuracy"
    return " | ".join(f"**{METRICS[metric].format(score)}**" for score in scores)


def test_nothing_is_prepared_until_it_is_opened(download):
    app = open_page("overview", dataset="iris", pool_size=5, method="adp")
    assert not {"pruned.joblib", "report.html"} & download.names
    assert "File size" not in page_text(app)


@pytest.mark.parametrize(
    ("stem", "query"),
    [
        ("overview", {"dataset": "bupa", "method": "adp"}),
        ("swarm", {"dataset": "bupa", "iterations": 3}),
        ("lattice", {"dataset": "bupa", "lattice_size": 7, "level": "result"}),
        ("diversity", {"dataset": "bupa", "view": "kappa_error"}),
        ("regions", {"dataset": "moons", "method": "adp"}),
    ],
)
def test_the_script_and_the_model_give_the_score_on_screen(download, stem, query):
    app = open_page(stem, **POOL, **query)
    script, predicting = app.code
    assert download("reproduce.py").read_text().strip() == script.value
    assert scores_in(run_lines(script)) in plain_text(app)

    assert f" | {in_bytes(download('pruned.joblib').stat().st_size)} |" in plain_text(app)
    trial = shared_trial(query["dataset"], "elm", 9, 4)
    is_right = run_lines(predicting)["predictions"] == trial.dataset.y.to_numpy()
    assert f" | **{is_right[trial.split.test].mean():.1%}** |\n" in plain_text(app)


def test_every_file_of_a_blend_holds_the_result_on_screen(download):
    blend = {"pool": "mixed", "metric": "log_loss", "method": "caruana"}
    app = open_page("overview", **POOL, dataset="german", **blend)
    run = run_lines(app.code[0])["run"]
    assert scores_in({"run": run}) in plain_text(app)
    assert run.report.comparison.table()[1][-1] in download("report.html").read_text()

    members = pd.read_csv(download("members.csv"))
    assert members.weight.tolist() == pytest.approx(run.result.weights / run.result.weights.sum())
    assert members.weight.nunique() > 1
    for name, weight in zip(members.name, members.weight, strict=True):
        assert f"{name} ({weight:.1%})" in plain_text(app)

    X = run.report.trial.dataset.X
    for suffix in (".joblib", ".onnx"):
        model = reload_model(download(f"pruned{suffix}").read_bytes(), suffix)
        np.testing.assert_array_equal(model.predict(X), run.model.predict(X))


def test_the_lines_run_on_an_upload_with_a_corrected_column(download):
    table = people(80).assign(year=np.resize([2020, 2021, 2022], 80))
    table.assign(label=table.year == 2021).sample(frac=1, random_state=0).to_csv("mine.csv")
    upload = Upload("mine.csv", read_table("mine.csv", kinds={"year": "category"}))
    app = open_page("overview", state={"_upload": upload}, **POOL, method="adp")
    download("pruned.joblib")
    script, predicting = map(run_lines, app.code)
    assert scores_in(script) in plain_text(app)
    assert predicting["predictions"].tolist() == script["run"].model.predict(upload.rows.X).tolist()


def test_predictions_offer_no_model_and_their_labels_stay_text(download):
    y = np.array(["![x](y)", "a|b"] * 20)
    luck = np.random.default_rng(0)
    votes = {name: np.where(luck.random(40) < 0.3, y[::-1], y) for name in ("a", "b", "c")}
    pd.DataFrame(votes | {"truth": y}).to_csv("votes.csv", index=False)
    upload = Upload("votes.csv", read_outputs("votes.csv"))
    app = open_page("overview", state={"_upload": upload}, downloads=True, method="adp")
    assert "report.html" in download.names and "pruned.joblib" not in download.names
    assert escape("Recall of ![x](y) (20 rows)") in page_text(app)
    assert scores_in(run_lines(*app.code)) in plain_text(app)
