import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ensprune import ExitPolicy, Pruner, PruneResult, early_exit, get_pruner, list_pruners
from ensprune._generators import completed
from ensprune.dashboard.runtime import methods
from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import EXAMPLE
from ensprune.dashboard.views import size_runs
from ensprune.datasets import load_dataset
from ensprune.diversity import ensemble_diversity, good_bad, rank_members
from ensprune.diversity.tradeoff import pareto_front
from ensprune.evaluation.size_curves import curve_sizes
from ensprune.pruners import registry
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import (
    address,
    component_data,
    healthy,
    open_page,
    page_text,
    run_lines,
)
from tests.dashboard.tables import uploaded

LINK = {"dataset": "vehicle", "pool_size": 12, "seed": 2}


class LetTheBestDecide(Pruner):
    def select(self, votes, rng):
        weights = np.where(np.arange(3) == votes.member_hits.argmax(), 3, 1)
        return PruneResult.of(votes, [0, 1, 2], weights)


class Broken(Pruner):
    def select(self, votes, rng):
        return {}["oops"]


class Cancelling(Pruner):
    def select(self, votes, rng):
        return PruneResult.of(votes, [0, 1], [1, -1])


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 12, 2)


def picture(app):
    return json.loads(component_data(app)["sizes"])


def places(app, name):
    """Where a point is drawn: across and up, on the selection rows and then on the test rows."""
    return pytest.approx(np.array(picture(app)["points"][name]["places"])[:, :2], abs=1e-6)


def by_size(trial, members):
    return np.array([[len(members), v.accuracy(members)] for v in (trial.selection, trial.test)])


def test_every_point_is_the_packages_on_both_sets_of_rows(trial):
    app, votes = open_page("explorer", **LINK), trial.selection
    subsets = {"best-member": [votes.member_hits.argmax()]}
    for name in ("sbafdep", "adp", "random", "bagging", "exact", "most_accurate", "reduce_error"):
        subsets[name] = get_pruner(name, random_state=2).prune(votes).members
    for best in get_pruner("exact").prune(votes).details["frontier"]:
        subsets[f"frontier-{best.size}"] = best.members
        for name in ("most_accurate", "reduce_error"):
            subsets[f"{name}-{best.size}"] = get_pruner(name, size=best.size).prune(votes).members
    points = picture(app)["points"]
    assert {name: list(members) for name, members in subsets.items()} == {
        name: point["members"] for name, point in points.items() if "members" in point
    }
    assert all(by_size(trial, members) == places(app, name) for name, members in subsets.items())
    marked = {name for name, point in points.items() if point["marked"]}
    assert marked == {"sbafdep", "adp", "bagging", "best-member"}


def test_the_band_runs_from_single_members_to_the_whole_pool(trial):
    app = open_page("explorer", **LINK)
    for (first, *_, last), votes in zip(
        picture(app)["band"], (trial.selection, trial.test), strict=True
    ):
        alone = votes.member_accuracies.round(6)
        assert alone.min() <= first[1] < np.median(alone) < first[3] <= alone.max()
        assert last == pytest.approx([12, *[votes.accuracy()] * 3], abs=1e-6)


def test_early_exit_is_the_packages_policy_at_each_threshold(trial, download):
    app = open_page("explorer", **LINK, point="exit-0.55", row=7)
    policy = replace(early_exit(trial.selection), threshold=0.55)
    assert json.loads(download("policy.json").read_text()) == json.loads(policy.to_json())
    expected = []
    for votes in (trial.selection, trial.test):
        labels, asked = policy.apply(votes)
        wrong = labels != votes.classes[votes.truth]
        expected.append([asked.mean(), 1 - wrong.mean()])
    point = picture(app)["points"]["exit-0.55"]
    assert np.array(expected) == places(app, "exit-0.55") and 1 < asked.mean() < 12
    assert (point["asked"], point["wrong"]) == (asked.tolist(), wrong.tolist())
    *before, last = component_data(app)["arrivals"]["votes"][: asked[7]]
    assert all(
        vote["lead"] <= needed for vote, needed in zip(before, point["needed"], strict=False)
    )
    assert last["lead"] > point["needed"][asked[7] - 1] and last["leader"] == labels[7]
    table = pd.read_csv(download("sizes.csv"), index_col="point")
    assert table.at["exit-0.55", "test_mean_asked"] == pytest.approx(asked.mean())
    assert table["size"].dtype == int


def test_a_files_early_exit_asks_the_members_of_its_weighted_vote(download):
    upload = uploaded(list("abcdefg"), gaps=0.2)
    open_page("explorer", state=upload, methods=[""], point="exit-1", seed=0)
    votes = make_trial(upload["_upload"].dataset, random_state=0).selection
    expected = early_exit(votes, get_pruner("weighted_vote").prune(votes))
    saved = ExitPolicy.load(download("policy.json"))
    assert (saved.names, saved.weights) == (expected.names, expected.weights)
    assert len(set(saved.weights)) > 1


def test_a_large_pool_has_every_small_size_and_few_others():
    sizes = curve_sizes(500)
    assert sizes[:25] == list(range(1, 26)) and sizes[-1] == 500 and len(sizes) < 50
    assert all(size % 2 for size in sizes[25:-1])


def test_the_sentence_chooses_on_the_selection_rows_and_tells_the_cost_on_the_test_rows():
    trial = shared_trial("vehicle", "trees", 12, 0)
    votes, pruners = trial.selection, [get_pruner("epic", size=size) for size in range(1, 13)]
    best = max((pruner.prune(votes) for pruner in pruners), key=lambda r: r.selection_accuracy)
    assert 1 < best.size < 12
    text = page_text(open_page("explorer", **LINK | {"pool": "trees", "seed": 0}, methods=["epic"]))
    score, whole = trial.test.accuracy(best.members), trial.test.accuracy()
    assert f"favour **{best.size} of 12 members** (EPIC), which score **{score:.1%}**" in text
    assert f"on the test rows, against {whole:.1%} for all." in text


def test_with_seeds_a_point_is_their_mean_and_spread():
    app = open_page("explorer", **LINK, methods=["most_accurate"], repeats=3)
    trials = [make_trial(load_dataset("vehicle"), "elm", 12, seed) for seed in (2, 3, 4)]
    pruner = get_pruner("most_accurate", size=5)
    scores = [each.test.accuracy(pruner.prune(each.selection).members) for each in trials]
    point = picture(app)["points"]["most_accurate-5"]
    expected = [5, np.mean(scores), 0, np.std(scores, ddof=1)]
    assert point["places"][1] == pytest.approx(expected, abs=1e-6)
    assert point["scores"][1] == f"{np.mean(scores):.1%}"
    rule = {"threshold": 0.55, "bend": early_exit(trials[0].selection).bend}
    asked = [replace(early_exit(t.selection), **rule).apply(t.test)[1].mean() for t in trials]
    assert picture(app)["points"]["exit-0.55"]["places"][1][0] == pytest.approx(np.mean(asked))


def test_on_other_axes_the_front_is_chosen_on_the_selection_rows(trial):
    app = open_page("explorer", **LINK, x="q", y="bad", members=["7", "1", "4"])
    by_hand = [
        (ensemble_diversity(votes, "q", [1, 4, 7]), good_bad(votes, [1, 4, 7]).bad)
        for votes in (trial.selection, trial.test)
    ]
    assert np.array(by_hand) == places(app, "by-hand")
    points = picture(app)["points"].values()
    selection, test = (
        pareto_front([point["places"][side][:2] for point in points], "q", "bad").tolist()
        for side in (0, 1)
    )
    assert [point["ringed"] for point in points] == selection != test


def test_the_csv_gives_each_score_again_from_its_members_and_weights(download):
    link = {"dataset": "heart", "pool": "mixed", "pool_size": 8, "seed": 0, "metric": "log_loss"}
    open_page("explorer", **link, methods=["caruana"])
    table = pd.read_csv(download("sizes.csv"), index_col="point")
    test = shared_trial("heart", "mixed", 8, 0).judged_by("log_loss").test
    for row in table.itertuples():
        weights = [float(weight) for weight in row.weights.split("; ")]
        assert sum(weights) == pytest.approx(1) and len(weights) == row.size
        score = test.score(row.members.split("; "), weights, "log_loss")
        assert score == pytest.approx(row.test_log_loss)
    assert len(set(table.at["caruana", "weights"].split("; "))) > 1
    assert (table["size"].dtype, table["on_pareto_front"].dtype) == (int, bool)
    assert table.at["frontier-1", "on_pareto_front"] and not table.at["bagging", "on_pareto_front"]


@pytest.mark.parametrize("point", ["frontier-5", "reduce_error-7"])
def test_a_point_of_a_curve_can_be_downloaded_and_its_script_repeats_it(point):
    app = open_page("explorer", **LINK, point=point, downloads=True)
    found = run_lines(app.code[0])
    members = found["run"].result.members if "run" in found else found["members"]
    assert list(members) == picture(app)["points"][point]["members"]
    assert len(members) == int(point[-1])


def test_picked_members_that_a_smaller_pool_lacks_are_dropped_with_a_word():
    app = open_page("explorer", **LINK, methods=[""], members=[11, 2, 9], point="by-hand")
    assert not app.toast
    healthy(app.number_input("pool_size").set_value(9).run())
    assert address(app)["members"] == "2" and "2 members" in app.toast[0].value


def test_given_the_same_members_no_equal_vote_beats_the_frontier():
    link = {"dataset": "vehicle", "pool_size": 60, "seed": 0, "methods": ["adp", "most_accurate"]}
    assert "beaten with other members by ADP" in page_text(open_page("explorer", **link))
    app = open_page("explorer", **link, same_members="true")
    assert "It is beaten" not in page_text(app)
    points = picture(app)["points"]
    best = rank_members(shared_trial("vehicle", "elm", 60, 0).selection)[:25]
    assert set(points["adp"]["members"]) < set(points["most_accurate-25"]["members"]) == set(best)
    assert len(points["bagging"]["members"]) == 60


def test_every_method_has_its_point():
    points = picture(open_page("explorer", dataset="iris", pool_size=3, methods=list_pruners()))
    assert set(list_pruners()) < set(points["points"])


def test_a_users_weighted_vote_may_beat_the_frontier_and_the_page_says_why(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {"dictator": LetTheBestDecide})
    votes = shared_trial("vehicle", "elm", 3, 2).selection
    assert votes.member_accuracies.max() > votes.accuracy()
    text = page_text(open_page("explorer", dataset="vehicle", pool_size=3, seed=2))
    assert "with unequal votes by LetTheBestDecide." in text


def test_a_method_that_fails_or_has_no_decomposition_is_named_and_the_rest_stay(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {"broken": Broken, "cancelling": Cancelling})
    app = open_page("explorer", **LINK, y="good")
    assert "Broken is not in the picture. It failed with KeyError" in app.warning[0].value
    assert "not drawn: Cancelling." in page_text(app)
    assert "adp" in picture(app)["points"]


def test_a_budget_is_reported_and_can_be_lifted(monkeypatch, trial):
    app = open_page("explorer", **LINK, methods=["adp"], **{"adp.max_evaluations": 20})
    assert "ADP stopped on a budget, after" in page_text(app)
    monkeypatch.setattr(methods, "page_budget", lambda trial: 20)
    for budgeted in (True, False):
        plan = size_runs.Plan((methods.Method("adp"),), budgeted, same_members=False)
        found = completed(size_runs._run(trial, (1, plan, ()), EXAMPLE))
        assert (found.points["adp"].choice.result.stop_reason == "budget") == budgeted


def test_the_point_that_is_chosen_at_first_is_the_one_that_the_sentence_names(trial):
    app = open_page("explorer", **LINK, methods=["random", "adp"])
    assert "(ADP)" in page_text(app) and "point" not in address(app)
    assert component_data(app)["cue"]["position"]["point"] == "adp"
    assert [each.value for each in app.subheader] == ["ADP"]

    app = open_page("explorer", **LINK, methods=["adp"], point="adp", repeats=2)
    whole = picture(app)["points"]["bagging"]
    assert whole["first_scores"] == [f"{v.accuracy():.1%}" for v in (trial.selection, trial.test)]
    assert whole["scores"] != whole["first_scores"]
    assert app.subheader[0].value == "ADP, at seed 2 alone"
