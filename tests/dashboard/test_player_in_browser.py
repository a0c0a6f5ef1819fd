import re

import pytest

from ensprune.dashboard.runtime.work import shared_trial
from ensprune.pruners import SBAFDEP
from tests.dashboard.driving import navigate, settle

pytestmark = pytest.mark.browser

LINK = {"dataset": "vehicle", "pool_size": 30, "seed": 2, "keep": 12, "iterations": 40}


@pytest.fixture(scope="module")
def trial():
    return shared_trial("vehicle", "elm", 30, 2)


@pytest.fixture(scope="module")
def steps(trial):
    return list(SBAFDEP(keep=12, iterations=40, random_state=2).steps(trial.selection))


def reach(page, iteration):
    page.locator(f'.player:not(.playing)[data-step="{iteration}"]').wait_for()


def url_has(page, **query):
    page.wait_for_function(
        """wanted => Object.entries(wanted).every(
            ([name, value]) => new URLSearchParams(location.search).get(name) === String(value)
        )""",
        arg=query,
    )


def slot(page, name):
    return page.locator(f"[data-slot={name}]:not(:empty)").text_content()


def test_the_swarm_plays_unasked_and_obeys_buttons_and_keys(visit, trial, steps):
    page = settle(visit("swarm", **LINK))  # the first visitor of a server may come by any link
    page.get_by_test_id("stSidebar").get_by_text("Pool size").wait_for()
    page.locator(".tank").scroll_into_view_if_needed()
    page.get_by_label("Speed").select_option("60")
    reach(page, 40)
    url_has(page, iteration=40)
    best = steps[-1].best
    readings = [page.locator(f"[data-slot={name}]").inner_text() for name in ("best", "test")]
    assert readings == [f"{v.accuracy(best.members):.1%}" for v in (trial.selection, trial.test)]

    scores = [step.best.selection_accuracy for step in steps]
    rises = [t for t in range(1, 41) if scores[t] > scores[t - 1]]
    birth = next(step.index for step in steps if step.swarm.births)
    for button, iteration in (
        ("Rewind", 0),
        ("Next birth", birth),
        ("Step forward", birth + 1),
        ("Step back", birth),
    ):
        page.get_by_role("button", name=button).click()
        reach(page, iteration)
    assert page.locator(".tank .fish").count() == len(steps[birth].swarm.fate)

    page.locator(".player").focus()
    for key, iteration in (("End", 40), ("ArrowLeft", 39), ("Home", 0), ("i", rises[0])):
        page.keyboard.press(key)
        reach(page, iteration)
    page.get_by_label("Speed").select_option("1")
    page.locator(".player").press(" ")
    page.locator(".playing").wait_for()
    page.keyboard.press(" ")
    page.get_by_role("button", name="Play", exact=True).wait_for()
    page.keyboard.press("Home")
    page.keyboard.press("ArrowDown")
    url_has(page, iteration=0, fish=0)


def test_a_clicked_fish_is_explained_followed_and_reopened_by_its_link(visit, trial, steps):
    step = next(step for step in steps if step.swarm.births)
    parent = step.swarm.births[0][1]
    row = list(step.swarm.fish.ids).index(parent)
    page = settle(visit("swarm", **LINK, iteration=step.index))
    page.locator(f'.school [data-pick="{parent}"]').click()
    url_has(page, iteration=step.index, fish=parent)
    page.get_by_text(f"The score of fish {parent} at").wait_for()

    names = [trial.selection.member_names[i] for i in step.survivors[step.swarm.fish.bits[row]]]
    assert slot(page, "members") == ", ".join(names)
    assert f"= {step.swarm.fish.fitness[row]:.1%}" in slot(page, "fitness")
    assert slot(page, "nutrition").startswith("5 + 1 = 6")
    brood = sum(of == parent for _, of in step.swarm.births)
    low, extra, own, worst, best, _, shown = map(
        float, re.findall(r"[\d.]+", slot(page, "children"))
    )
    assert shown == brood == int(low + extra * (own - worst) / (best - worst))
    assert slot(page, "spread").endswith(f"× 6 = {step.swarm.spread:.1f}")

    before = page.locator(".player").text_content()
    page.reload()
    reach(settle(page), step.index)
    page.locator(".life .meal").first.wait_for()
    assert page.locator(".player").text_content() == before

    page.get_by_label("Speed").select_option("60")
    page.get_by_role("button", name="Play", exact=True).click()
    reach(page, max(step.index for step in steps if parent in step.swarm.fish.ids))


def test_a_leap_and_a_brood_are_told_as_the_search_recorded_them(visit, steps):
    page = settle(visit("swarm", iteration=15, fish=14))
    assert " = 3, as Y" in slot(page, "nutrition")
    page.get_by_role("button", name="Step forward").click()
    reach(page, 16)
    assert re.match(r"3 − 1 = 2, as Y (fell|stayed).* The leap came after", slot(page, "nutrition"))

    step, parent = next(
        (step, parent)
        for step in steps
        for _, parent in step.swarm.births
        if parent in steps[step.index + 1].swarm.fish.ids
    )
    page = settle(visit("swarm", **LINK, iteration=step.index + 1, fish=parent))
    assert re.match(r"4 . 1 = .* Breeding had put it back from 6 to 4", slot(page, "nutrition"))
    assert slot(page, "children").startswith(
        f"{sum(of == parent for _, of in step.swarm.births)} so far"
    )


def test_a_dark_phone_with_reduced_motion_gets_a_still_player_that_fits(visit):
    phone = {
        "viewport": {"width": 360, "height": 740},
        "reduced_motion": "reduce",
        "color_scheme": "dark",
    }
    page = settle(visit("swarm", **LINK, browser_options=phone))
    page.locator(".tank").scroll_into_view_if_needed()
    page.wait_for_timeout(1000)
    reach(page, 0)
    fish = page.locator(".tank .fish").first
    assert fish.evaluate("fish => getComputedStyle(fish).transitionDuration") == "0s"
    assert page.locator(".player").evaluate("player => player.scrollWidth <= player.clientWidth")


def test_the_sidebar_follows_a_visitor_and_a_chart_can_be_downloaded(visit, trial):
    page = settle(visit(dataset="vehicle", pool_size=30, seed=2, method="bagging"))
    with page.expect_download() as download:
        page.locator(".st-key-accuracies_csv button").first.click()
    lines = download.value.path().read_text().splitlines()
    assert f"Whole pool,,{trial.selection.accuracy()},{trial.test.accuracy()}" in lines

    navigate(page, "Fish swarm")
    page.get_by_text("ranks the 30").wait_for()
    url_has(page, dataset="vehicle", pool_size=30, seed=2)


def test_a_smaller_lattice_keeps_its_labels_on_top_and_one_best_so_far(visit):
    page = settle(visit("lattice", level="1"))
    page.locator(".lattice [data-pick]").first.wait_for()
    assert page.get_by_text("Best so far:").count() == 1 and not page.locator("table").count()
    page.get_by_label("Lattice size", exact=True).fill("5")
    page.keyboard.press("Enter")
    page.get_by_text("The whole lattice").wait_for()
    assert page.locator(".lattice").evaluate("""svg => [...svg.painted.values()]
        .reverse().every(({ node }, place) => svg.children[place] === node)""")
