"""The sidebar's metric."""

import json

import pytest
from sklearn.metrics import f1_score, log_loss

from ensprune import Predictions, get_pruner
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.pruners import recommended_pruner
from tests.dashboard.driving import (
    address,
    charts,
    component_data,
    open_page,
    page_text,
    plain_text,
    plotted,
    run_lines,
    shown,
)

LINK = {"dataset": "bupa", "pool": "mixed", "pool_size": 8, "seed": 2}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("bupa", "mixed", 8, 2)


def rows(trial, part):
    return trial.dataset.X.iloc[part], trial.dataset.y.iloc[part]


def test_overview_and_its_script_optimise_and_show_the_mean_of_probabilities(trial):
    app = open_page("overview", **LINK, metric="log_loss", downloads=True)
    method = recommended_pruner("frozen", metric="log_loss", sized=False)
    selection, test = (Predictions.from_pool(trial.pool, *rows(trial, r)) for r in trial.split[1:])
    result = get_pruner(method, metric="log_loss", random_state=2).prune(selection)
    expected = log_loss(test.truth, test.blend(result.members, result.weights))
    assert (shown(app, "method"), address(app)["metric"]) == (method, "log_loss")
    assert plotted(app, "accuracies")["Pruned"]["y"] == pytest.approx([expected])
    assert charts(app)["accuracies"]["layout"]["yaxis"]["autorange"] == "reversed"
    assert f"**{result.selection_score:.3f}** | **{expected:.3f}**" in plain_text(app)

    script = run_lines(app.code[0])
    model = script["trial"].committee(script["members"], script["weights"]).to_sklearn()
    X, y = rows(trial, trial.split.test)
    assert script["test_log_loss"] == pytest.approx(expected)
    assert log_loss(y, model.predict_proba(X)) == pytest.approx(expected)


def test_the_explorer_follows_the_positive_class(trial):
    rare, common = trial.dataset.y.value_counts(ascending=True).index
    assert shown(open_page("overview", **LINK, metric="f1"), "positive") == str(rare)
    app = open_page("explorer", **LINK, metric="f1", positive=common, members=[0, 3, 5])
    y = rows(trial, trial.split.test)[1]
    expected = f1_score(y, trial.test.predict([0, 3, 5]), pos_label=common)
    by_hand = json.loads(component_data(app)["sizes"])["points"]["by-hand"]
    assert by_hand["places"][1][1] == pytest.approx(expected, abs=1e-6)


def test_a_page_about_votes_stays_on_votes_and_says_so():
    plain, other = open_page("good_bad", **LINK), open_page("good_bad", **LINK, metric="roc_auc")
    assert "This page is about votes" in page_text(other.sidebar)
    assert "This page is about votes" not in page_text(plain)
    assert str(charts(other)) == str(charts(plain))
