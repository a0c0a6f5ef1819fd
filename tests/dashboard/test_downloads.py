import numpy as np
import pandas as pd

from ensprune import get_pruner
from ensprune.dashboard.sidebar import Upload
from ensprune.dashboard.widgets.text import escape
from ensprune.datasets import Dataset, load_dataset
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import open_page, page_text


def downloads(app):
    return [button.label for button in app.get("download_button") if button.label != "CSV"]


def test_nothing_is_prepared_until_it_is_opened():
    app = open_page("overview", dataset="iris", pool_size=5, method="adp")
    assert downloads(app) == []
    assert "File size" not in page_text(app)


def test_the_report_and_the_script_are_those_of_the_result_on_the_page():
    settings = {"dataset": "bupa", "pool_size": 9, "seed": 4, "method": "adp"}
    app = open_page("overview", downloads=True, **settings)
    trial = make_trial(load_dataset("bupa"), "elm", 9, 4)
    members = get_pruner("adp").prune(trial.selection).members
    before, after = (escape(f"{trial.test.accuracy(kept):.1%}") for kept in (None, members))
    assert f"| Accuracy | {before} | {after} |" in page_text(app)
    assert downloads(app) == ["Model", "ONNX", "Member list", "Script"]
    names = {}
    exec(app.code[0].value, names)
    assert names["members"].tolist() == members.tolist()


def test_predictions_offer_no_model_and_their_labels_stay_text():
    y = np.array(["![x](y)", "a|b"] * 10)
    table = Dataset(pd.DataFrame({"one": y, "two": y[::-1], "three": y}), pd.Series(y), "votes")
    upload = Upload("votes", table, False)
    app = open_page("overview", state={"_upload": upload}, downloads=True, method="adp")
    assert downloads(app) == ["Member list", "Script"]
    assert escape("Recall of ![x](y) (5 rows)") in page_text(app)
    assert r"a\|b" in page_text(app)
