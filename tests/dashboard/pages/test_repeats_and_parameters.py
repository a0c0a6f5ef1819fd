import numpy as np
import pytest

from ensprune import get_pruner
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.views.small_study import MAX_METHODS
from ensprune.datasets import load_dataset
from ensprune.diversity import ensemble_diversity
from ensprune.pruners.registry import BUILT_IN
from ensprune.runs.trial import make_trial
from ensprune.scoring.objective import Objective
from tests.dashboard.driving import (
    address,
    charts,
    healthy,
    open_page,
    page_text,
    plotted,
    start_page,
)

LINK = {"dataset": "vehicle", "pool_size": 12, "seed": 2}


def test_overview_opens_on_subsets_by_diversity_and_accuracy_with_a_verdict():
    trial, app = (
        shared_trial("vehicle", "elm", 12, 2),
        open_page("overview", **LINK, method="epic", size=5),
    )
    members = get_pruner("epic", size=5).prune(trial.selection).members
    traces = charts(app)["landscape"]["data"]
    for votes, (cloud, whole, pruned) in ((trial.selection, traces[:3]), (trial.test, traces[3:])):
        assert cloud["name"] == "Random subsets of 5" and len(cloud["x"]) > 100
        for point, subset in ((whole, None), (pruned, members)):
            expected = ensemble_diversity(votes, "disagreement", subset), votes.accuracy(subset)
            assert (*point["x"], *point["y"]) == pytest.approx(expected)
    assert f"5 of the 12 members score {trial.test.accuracy(members):.1%} and" in page_text(app)
    assert len(app.get("page_link")) == 3


@pytest.mark.parametrize("metric", [None, "log_loss"])
@pytest.mark.parametrize("stem", ["overview", "explorer"])
def test_repeats_are_the_packages_own_runs_at_the_next_seeds(stem, metric):
    query = {"method": "most_accurate", "size": 3}
    if stem == "explorer":
        query = {"methods": ["most_accurate", "bagging"], "most_accurate.size": 3}
    app = open_page(stem, **LINK, **query, repeats=3, metric=metric or "accuracy")
    gains = []
    for seed in (2, 3, 4):
        trial = make_trial(load_dataset("vehicle"), "elm", 12, seed, metric=metric)
        members = get_pruner("most_accurate", size=3, metric=metric).prune(trial.selection).members
        test = Objective.of(trial.test, metric)
        gains.append((-1 if metric else 100) * (test.score(members) - test.score()))
    assert plotted(app, "repeats_gains")["Test rows"]["x"] == pytest.approx(gains, abs=1e-6)
    assert f"**{(np.array(gains) > 1e-9).sum()} of 3**" in page_text(app)
    assert page_text(app).count("| Whole pool |") == 1


def test_a_typed_parameter_reaches_the_method_and_the_link():
    votes = shared_trial("vehicle", "elm", 12, 2).selection
    app = open_page("overview", **LINK, method="adp")
    healthy(app.text_input("adp.max_evaluations").set_value("12").run())
    assert address(app)["adp.max_evaluations"] == "12"
    best = votes.member_names[votes.member_hits.argmax()]
    assert plotted(app, "accuracies")["Kept"]["text"] == [best]
    assert "adp.max_evaluations" not in address(app.selectbox("method_picker").select("epic").run())


def test_a_parameter_that_takes_words_lists_them_and_the_choice_reaches_the_method():
    votes = shared_trial("vehicle", "elm", 12, 2).selection
    app = open_page("overview", **LINK, method="kappa", size=3)
    assert app.selectbox("kappa.rank_picker").options == ["pairs", "mean"]
    before = plotted(app, "accuracies")["Kept"]["text"]
    healthy(app.selectbox("kappa.rank_picker").select("mean").run())
    assert address(app)["kappa.rank"] == "mean"
    kept = get_pruner("kappa", size=3, rank="mean").prune(votes).member_names
    assert set(plotted(app, "accuracies")["Kept"]["text"]) == set(kept) != set(before)


def test_every_parameter_of_every_method_has_help():
    app = open_page("studies", study="run")
    names = list(BUILT_IN)
    for start in range(0, len(names), MAX_METHODS):
        app.multiselect("study_methods_picker").set_value(names[start : start + MAX_METHODS]).run()
        controls = [each for each in (*app.text_input, *app.selectbox) if "." in each.key]
        assert controls and not [each.key for each in controls if not each.help]


@pytest.mark.parametrize(
    ("stem", "query"),
    [("overview", {}), ("regions", {}), ("diversity", {"view": "kappa_error"})],
)
def test_a_wrong_value_is_named_and_its_box_stays(stem, query):
    app = start_page(stem, **LINK, **query, method="adp", **{"adp.patience": "soon"})
    assert not app.exception and "patience must be a whole number" in app.error[0].value
    healthy(app.text_input("adp.patience").set_value("").run())
