import json

import numpy as np
import pytest

from ensprune.dashboard.runtime.work import shared_trial
from ensprune.dashboard.views.lattice_steps import explain
from ensprune.players.lattice_story import tell_fate
from ensprune.pruners.adp.climb import Climb
from ensprune.pruners.adp.levels import Level
from ensprune.pruners.adp.method import ADP
from ensprune.pruners.exact import Exact
from tests.dashboard.driving import (
    address,
    component_data,
    healthy,
    open_page,
    page_text,
    plotted,
    settle,
)
from tests.dashboard.test_address_in_browser import arrive, holds, type_in
from tests.reference.voting import adp

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2}


def first(size, seed=2):
    return shared_trial("vehicle", "elm", 30, seed).first(size)


def trace_of(app):
    return json.loads(component_data(app)["trace"])


def shows_subsets(page, count):
    page.locator(".lattice .subset").nth(count - 1).wait_for()
    assert page.locator(".lattice .subset").count() == count


def key(members):
    return " ".join(map(str, members))


def test_the_page_plays_the_obvious_search_and_says_what_it_skipped():
    votes = first(9).selection
    answer, levels = adp(votes)
    app = open_page("lattice", **LINK, lattice_size=9)
    trace = trace_of(app)
    assert trace["steps"][-1]["best"] == key(answer)
    assert trace["optimum"] == key(Exact(sizes="odd").prune(votes).members)
    for shown, level in zip(trace["levels"], levels, strict=True):
        kept = np.repeat(shown["hits"], shown["kept"]).tolist()
        assert kept == sorted(hits for hits, _ in level[: (len(level) + 1) // 2])
    assert f"skipped {1 - sum(map(len, levels)) / (2**9 - 1):.1%}" in page_text(app)
    assert f"{(votes.member_accuracies <= 0.5).sum() or 'none'} of the 9 break" in page_text(app)
    app = open_page("lattice", **LINK, lattice_size=9, level="pairs")
    assert [sum(bars["y"]) for bars in plotted(app, "pairs").values()] == [18, 18]


def test_a_large_lattice_shows_each_levels_leader():
    levels = [step for step in ADP().steps(first(30).selection) if isinstance(step, Level)]
    app = open_page("lattice", **LINK, lattice_size=30)
    shown = {node["key"]: node["hits"] for node in trace_of(app)["nodes"]}
    assert all(shown[key(level.leaders.members(0))] == level.leaders.hits[0] for level in levels)
    assert "odd subsets of the 25 of least" in page_text(app)


def test_a_link_to_any_subset_shows_it_and_its_score_until_the_lattice_changes():
    trial, members = first(11), [0, 4, 7, 10]
    app = open_page("lattice", **LINK, node=members)
    (linked,) = component_data(app)["linked"]
    assert linked["members"] == members and "builds only odd" in linked["about"]
    right = sum(plotted(app, "support")["Vote right"]["y"])
    assert right / trial.selection.n_rows == trial.selection.accuracy(members)
    assert f"| **{trial.test.accuracy(members):.1%}** |" in page_text(app)
    healthy(app.number_input("lattice_size").set_value(13).run())
    assert "node" not in address(app) and not component_data(app)["linked"]


@pytest.mark.parametrize(
    ("seed", "size", "reason"), [(9, 7, "The **stop rule**"), (5, 5, "Level 3 kept")]
)
def test_a_miss_is_explained(seed, size, reason):
    votes = first(size, seed).selection
    optimum = Exact(sizes="odd").prune(votes).selection_accuracy
    assert ADP().prune(votes).selection_accuracy < optimum
    text = page_text(open_page("lattice", **LINK | {"seed": seed}, lattice_size=size))
    assert f"scores {optimum:.1%}" in text
    assert f"**ADP missed it.** {reason}" in text


def test_a_miss_at_the_cut_names_the_cut_and_the_best_ancestor():
    votes = first(7).selection
    climb = Climb.of(list(ADP().steps(votes)))
    ranked = np.argsort(-votes.member_hits, kind="stable")
    text = explain(climb.explain_miss(votes, tuple(sorted(ranked[4:]))), votes, climb)
    cut, best = votes.member_accuracies[ranked[3:5]]
    assert (
        f"level 1 were lost to the cut at {cut:.1%} (best: elm\\_{ranked[4]}, at {best:.1%})"
        in text
    )


@pytest.mark.browser
def test_a_visitor_steps_picks_a_subset_reloads_and_goes_back(visit):
    link, votes = {"lattice_size": 5}, shared_trial("tic-tac-toe", "elm", 100, 1).first(5).selection
    page = settle(visit("lattice", **link))
    shows_subsets(page, 31)
    page.get_by_role("button", name="Rewind").click()
    arrive(page, "lattice", **link, level=1).get_by_text("ADP scores each").wait_for()
    for _ in range(2):
        page.keyboard.press("ArrowRight")
    arrive(page, "lattice", **link, level=3, phase="children")
    built = page.locator(".subset.built")
    places = "dots => new Set(dots.map((dot) => dot.style.transform)).size"
    made = built.evaluate_all(places)
    page.keyboard.press("ArrowRight")
    arrive(page, "lattice", **link, level=3, phase="merged")
    assert made > built.evaluate_all(places) == len(adp(votes)[1][1])
    page.keyboard.press("ArrowRight")
    arrive(page, "lattice", **link, level=3)

    members = adp(votes)[1][1][0][1]
    page.locator(f'[data-pick="{key(members)}"]').click()
    picked = link | {"level": 3, "node": members}
    arrive(page, "lattice", **picked).reload()
    score = votes.accuracy(members)
    page.get_by_role("row", name=f"The chosen subset: 3 of 5 {score:.1%}").wait_for()
    ancestry = page.locator("[data-slot=ancestry]:not(:empty)").inner_text()
    assert ancestry.count("→") == 1 and all(f"elm_{member}" in ancestry for member in members)

    page.locator(".player").press("End")
    arrive(page, "lattice", **link).go_back()
    arrive(page, "lattice", **picked).get_by_text(ancestry).wait_for()


@pytest.mark.browser
def test_in_a_large_lattice_the_ring_builds_any_subset_and_a_new_size_drops_it(visit):
    page = settle(visit("lattice", **LINK, node=[0, 4]))
    page.locator('[data-member="7"]').click()
    arrive(page, "lattice", **LINK, node=[0, 4, 7])
    page.get_by_text(f"3 members: {first(11).selection.accuracy([0, 4, 7]):.1%}").wait_for()
    about_bars = page.get_by_text("Bars count subsets; dots are a sample.")
    about_bars.wait_for()
    type_in(page, "Lattice size", 7)
    holds(arrive(page, "lattice", **LINK, lattice_size=7), "Lattice size", 7)
    page.get_by_text("The whole lattice").wait_for()
    shows_subsets(page, 127)
    assert about_bars.count() == 0


def test_a_subset_that_equals_the_cut_is_not_said_to_be_above_it():
    votes = first(5).selection
    climb = Climb.of(list(ADP().steps(votes)))
    last_kept = int(np.argsort(-votes.member_hits, kind="stable")[2])
    assert "ties with the cut" in tell_fate(climb, (last_kept,), votes)
