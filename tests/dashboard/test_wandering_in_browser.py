"""A seeded walk through the pages: the screen, the address and the run must be one state."""

import os
import random
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.dashboard.driving import navigate, settle

pytestmark = pytest.mark.browser

SEED = int(os.environ.get("ENSPRUNE_WALK", "0"))
START = {"dataset": "heart", "pool_size": 9, "hidden_units": 7, "keep": 6, "iterations": 5}
START |= {"method": "adp", "adp.patience": 1}
ROUTE = {"": "Overview", "good_bad": "Good and bad diversity", "diversity": "Diversity"}
# By a control's parameter, values that every setting of the others allows.
NUMBERS = {
    "seed": [2, 3],
    "pool_size": [11, 13],
    "label_noise": [0.1, 0.2],
    "row_share": [0.5, 0.8],
    "adp.patience": [2, 3],
    "step": [1, 3],
    "population": [4, 6],
}
STILL = {"reduced_motion": "reduce"}

_CONTROLS = """() => Object.fromEntries([...document.querySelectorAll("input[aria-label]")].map(
    box => [box.ariaLabel, box.type === "checkbox" ? box.checked : box.value]
))"""
_RESULTS = """() => [
    ...[...document.querySelectorAll("[data-testid=stMain] :is(p, td)")].map(e => e.innerText),
    ...[...document.querySelectorAll(".js-plotly-plot")].map(
        chart => JSON.stringify(chart.data.map(({ x, y }) => [x, y]))
    ),
]"""


def query_of(page):
    return parse_qs(urlsplit(settle(page).url).query)


def panels(page):
    """Open each panel in turn, and leave all closed."""
    for button in page.get_by_test_id("stPopoverButton").filter(visible=True).all():
        button.click()
        body = page.get_by_test_id("stPopoverBody")
        body.locator("input").first.wait_for()
        settle(page)
        yield body
        page.keyboard.press("Escape")
        body.wait_for(state="detached")


def screen(page):
    """Every control, with those in the panels, and every sentence, table and chart."""
    page.wait_for_function(
        """[...document.querySelectorAll("[data-testid=stPlotlyChart]")].every(
            chart => chart.querySelector(".js-plotly-plot")?.data
        )"""
    )
    controls = page.evaluate(_CONTROLS)
    for _ in panels(page):
        controls |= page.evaluate(_CONTROLS)
    return controls, page.evaluate(_RESULTS)


def boxes_in(place):
    """The parameters of the boxes there, with each box."""
    found = {}
    for key in NUMBERS:
        name = "st-key-" + key.replace(".", "-")
        box = place.locator(f":is(.{name}, [class*='{name}_']) input")
        if box.count():
            found[key] = box
    return found


def change_one(page, place, luck):
    before = query_of(page)
    key, box = luck.choice(sorted(boxes_in(place).items()))
    value = luck.choice([str(v) for v in NUMBERS[key] if str(v) != box.input_value()])
    box.fill(value)
    box.press("Enter")
    page.wait_for_url(lambda address: parse_qs(urlsplit(address).query) != before)
    assert query_of(page) == before | {key: [value]}


def in_the_sidebar(page, luck):
    change_one(page, page.get_by_test_id("stSidebar"), luck)


def in_a_panel(page, luck):
    chosen = luck.randrange(page.get_by_test_id("stPopoverButton").filter(visible=True).count())
    for place, body in enumerate(panels(page)):
        if place == chosen:
            change_one(page, body, luck)


def there_and_back(page, luck):
    before = query_of(page)
    luck.choice([in_the_sidebar, in_a_panel])(page, luck)
    page.go_back()
    assert query_of(page) == before


def test_each_step_changes_one_setting_and_its_address_gives_the_same_view(visit):
    luck = random.Random(SEED)
    page = settle(visit(**START, browser_options=STILL))
    afresh = settle(visit("lessons", browser_options=STILL))
    for stem, title in ROUTE.items():
        if stem:
            navigate(page, title)
            page.wait_for_url(f"**/{stem}?*")
        if stem == "good_bad":
            settle(page).get_by_role("radio", name="swarm").click()
            page.wait_for_url("**view=swarm**")
        # An action comes first, while the page's panels have never been open.
        for step in [in_the_sidebar, *luck.sample([in_a_panel, there_and_back], 2)]:
            step(page, luck)
            afresh.goto(page.url)
            assert query_of(afresh) == query_of(page)
            assert screen(afresh) == screen(page), f"after {step.__name__} at {page.url}"
