import json

import numpy as np
import pytest

from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.sidebar import EXAMPLE
from ensprune.dashboard.widgets.swarm_controls import CONTROLS
from ensprune.pruners import ADP, SBAFDEP, Exact
from tests.dashboard.driving import (
    charts,
    component_data,
    healthy,
    make_all_work_long,
    open_page,
    page_text,
    plotted,
    start_page,
)
from tests.dashboard.tables import uploaded

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2, "keep": 12, "iterations": 20}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 30, 2)


@pytest.fixture(scope="module")
def steps(trial):
    return list(SBAFDEP(keep=12, iterations=20, random_state=2).steps(trial.selection))


@pytest.fixture(scope="module")
def app():
    return open_page("swarm", **LINK, iteration=1, fish=3)


def trace_of(app):
    return json.loads(component_data(app)["trace"])


def members_of(mask, survivors):
    return [member for bit, member in enumerate(survivors) if mask >> bit & 1]


def test_the_example_gives_both_searches_much_to_show():
    trial = shared_trial(*EXAMPLE)
    steps = list(SBAFDEP(random_state=EXAMPLE.seed).steps(trial.selection))
    rises = np.flatnonzero(np.diff([step.best.selection_accuracy for step in steps])) + 1
    assert len(rises) >= 5
    assert rises[-1] > 20
    assert any(step.swarm.births for step in steps[:6])
    assert ADP().prune(trial.first(11).selection).size >= 5


def test_the_ranking_is_the_mean_double_fault_cut_where_the_pruner_cuts(app, trial, steps):
    wrong = (~trial.selection.correct).astype(float)
    both = wrong.T @ wrong / len(wrong)
    means = (both.sum(axis=1) - both.diagonal()) / 29
    kept, dropped = (plotted(app, "ranking")[name] for name in ("Kept", "Dropped"))
    assert [*kept["y"], *dropped["y"]] == pytest.approx(sorted(means))
    assert kept["text"] == [trial.selection.member_names[i] for i in steps[0].survivors]


def test_the_curves_are_the_pruners_own(app, trial, steps):
    trace = trace_of(app)
    assert trace["best"] == [trial.selection.accuracy(step.best.members) for step in steps]
    assert trace["test"] == [trial.test.accuracy(step.best.members) for step in steps]
    assert trace["mean"] == [step.mean_accuracy for step in steps]
    optimum = Exact(keep=12).prune(trial.selection).selection_accuracy
    assert component_data(app)["optimum"] == optimum
    assert f"optimum** of those 12, {optimum:.1%}" in page_text(app)


def test_every_fish_has_its_own_members_scores_and_nutrition(app, trial, steps):
    trace, survivors = trace_of(app), steps[0].survivors
    fish = trace["fish"]
    assert fish["id"] == [i for step in steps for i in step.swarm.fish.ids]
    assert fish["nutrition"] == [n for step in steps for n in step.swarm.fish.nutrition]
    assert {trace["fates"][fate] for fate in fish["fate"]} == {"alive", "starved", "culled"}
    for mask, hits, test_hits in zip(fish["mask"], fish["hits"], fish["test_hits"], strict=True):
        members = members_of(mask, survivors)
        assert hits / trace["selection_rows"] == trial.selection.accuracy(members)
        assert test_hits / trace["test_rows"] == trial.test.accuracy(members)


def test_a_link_to_a_fish_shows_the_arithmetic_of_its_score(app, trial, steps):
    cue = component_data(app)["cue"]["position"]
    assert (cue["iteration"], cue["fish"]) == (1, 3)
    fish = steps[1].swarm.fish
    members = steps[1].survivors[fish.bits[3]]
    right, wrong = (plotted(app, "support")[name]["y"] for name in ("Vote right", "Vote wrong"))
    assert right.sum() / trial.selection.n_rows == fish.fitness[3]
    support = trial.selection.correct[:, members].sum(axis=1)
    assert list(right + wrong) == list(np.unique(support, return_counts=True)[1])


def test_a_link_to_a_fish_that_never_lived_still_plays():
    assert list(charts(open_page("swarm", **LINK, iteration=9999, fish=99999))) == ["ranking"]


def test_every_control_reaches_the_search(trial):
    settings = {
        "keep": 9, "population": 7, "iterations": 12, "visual": 3, "step": 2, "crowding": 0.5,
        "nutrition_starve": 2, "nutrition_start": 3, "nutrition_breed": 3, "min_children": 2,
        "max_children": 3, "spread": 0.5, "tries": 2, "patience": 4, "moves": "sigmoid",
    }  # fmt: skip
    assert set(settings) == {*CONTROLS, "moves"}
    trace = trace_of(open_page("swarm", **LINK | settings))
    steps = SBAFDEP(**settings, random_state=2).steps(trial.selection)
    assert trace["mean"] == [step.mean_accuracy for step in steps]
    assert settings.items() <= trace["parameters"].items()


def test_parameters_that_clash_are_explained_and_can_be_reset():
    app = start_page("swarm", **LINK, min_children=9)
    assert not app.exception
    assert "Lower the first" in app.error[0].value
    app.number_input("min_children").set_value(1).run()
    assert trace_of(healthy(app))["parameters"]["min_children"] == 1


def test_a_new_search_starts_from_its_beginning_but_a_preset_keeps_its_place():
    app = open_page("swarm", **LINK, iteration=5, fish=3)
    cue = component_data(app.number_input("population").set_value(5).run())["cue"]["position"]
    assert (cue["iteration"], cue["fish"]) == (None, None)
    app.query_params.update({"population": "6", "iteration": "4", "fish": "1"})
    cue = component_data(app.run())["cue"]["position"]
    assert (cue["iteration"], cue["fish"]) == (4, 1)


def test_a_slow_search_is_played_before_it_ends(monkeypatch):
    from ensprune.dashboard.views import swarm_view

    shown, player = [], swarm_view.show_player

    def spy(*arguments, **data):
        shown.append((len(json.loads(data["trace"])["best"]), data["optimum"]))
        player(*arguments, **data)

    monkeypatch.setattr(swarm_view, "show_player", spy)
    make_all_work_long(monkeypatch)
    open_page("swarm", **LINK | {"keep": 24})
    assert shown[0] == (1, None)
    assert (21, None) in shown
    assert shown[-1][0] == 21
    assert shown[-1][1] > 0


def test_with_too_many_members_no_optimum_is_ever_promised(monkeypatch):
    from ensprune.dashboard.views import swarm_view

    shown = []
    monkeypatch.setattr(swarm_view, "show_player", lambda *_, **data: shown.append(data))
    make_all_work_long(monkeypatch)
    open_page("swarm", **LINK | {"keep": 30, "iterations": 3})
    assert len(shown) > 1
    assert all(data["optimum"] is None and "Too many" in data["optimum_name"] for data in shown)


def test_members_that_never_fail_together_get_no_negative_axis():
    app = open_page("swarm", state=uploaded(["a", "b", "c"], wrong=0), iterations=1)
    assert charts(app)["ranking"]["layout"]["yaxis"]["rangemode"] == "nonnegative"


def test_a_flat_curve_is_explained(app):
    assert "little to find" not in page_text(app)
    tiny = open_page("swarm", **LINK | {"pool_size": 3})
    assert "the most that any of the 7 subsets can" in tiny.info[0].value
