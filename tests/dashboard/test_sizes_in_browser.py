from urllib.parse import parse_qs, urlsplit

import pytest

from ensprune import early_exit
from ensprune.datasets import load_dataset
from ensprune.runs.trial import make_trial
from tests.dashboard.driving import settle

pytestmark = pytest.mark.browser

LINK = {"dataset": "vehicle", "pool_size": 12, "seed": 2}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
PLACE = """(chart, name) => {
  const { left, top } = chart.getBoundingClientRect();
  const [x, y] = chart.closest(".player").player.drawings.get(chart).at(name);
  return [left + x, top + y];
}"""


def filled(page):
    page.get_by_text("The exact frontier tries").wait_for()
    page.locator(".name", has_text="Exact frontier").first.wait_for()
    return settle(page)


def place(page, side, name):
    return page.locator(".charts svg").nth(side).evaluate(PLACE, name)


def kept(page):
    buttons = page.locator('.members [aria-pressed="true"]')
    return sorted(buttons.evaluate_all("all => all.map(each => Number(each.value))"))


def query(page):
    return parse_qs(urlsplit(page.url).query)


def test_a_click_shows_a_points_members_and_a_click_on_a_member_moves_the_point(visit):
    trial = make_trial(load_dataset("vehicle"), "elm", 12, 2)
    page = filled(visit("explorer", **LINK, methods=["adp", "kappa"]))
    player = page.locator(".player").bounding_box()
    assert player["y"] + player["height"] <= 720
    page.mouse.click(*place(page, 0, "kappa-3"))
    page.wait_for_url("**point=kappa-3*")
    page.get_by_role("heading", name="Kappa pruning").wait_for()
    start = kept(settle(page))
    assert len(start) == 3

    members = set(start)
    for member in range(12):  # read in the same turn as the click, so the server has had no say
        members ^= {member}
        shown = page.locator(f'.members [value="{member}"]').evaluate(
            "button => (button.click(), button.closest('.chosen').innerText)"
        )
        scores = (
            f"{votes.accuracy(sorted(members)):.1%}" for votes in (trial.selection, trial.test)
        )
        assert f"{next(scores)}\nselection" in shown and f"{next(scores)}\ntest" in shown
    page.get_by_text("9 members, chosen from all 12").wait_for()
    assert sorted(map(int, query(settle(page))["members"])) == kept(page) == sorted(members)
    numbers = page.locator(".numbers").inner_text()
    page.reload()
    assert filled(page).locator(".numbers").inner_text() == numbers

    page.locator(".name", has_text="ADP").last.click()
    page.get_by_role("heading", name="ADP").wait_for()
    page.mouse.move(0, 0)
    settle(page).go_back()
    page.locator('.player[data-point="by-hand"]').wait_for()
    settle(page).locator(".charts").press("ArrowDown")
    page.wait_for_url(lambda address: "by-hand" not in address)


def test_a_point_of_early_exit_shows_its_rows_and_one_rows_votes(visit):
    trial = make_trial(load_dataset("vehicle"), "elm", 12, 2)
    asked = early_exit(trial.selection, max_changed=0).apply(trial.test)[1]
    page = filled(visit("explorer", **LINK, methods=[""]))
    page.mouse.click(*place(page, 1, "exit-1"))
    rows = page.locator(".rows")
    rows.click(position={"x": rows.bounding_box()["width"] - 1, "y": 40})
    page.wait_for_url("**row=*")
    row = int(query(page)["row"][0])
    page.get_by_text(f"Test row {row + 1}", exact=True).wait_for()
    assert page.locator(".arrivals path.curve").count() == asked[row] == asked.max()


def test_on_a_phone_a_tap_chooses_and_no_name_covers_another(visit):
    page = filled(visit("explorer", **LINK, browser_options=PHONE))
    assert page.locator(".player").evaluate("all => all.scrollWidth <= all.clientWidth + 2")
    names = [name.bounding_box() for name in page.locator(".name").all()]
    for one in names:
        covering = [
            other
            for other in names
            if one["x"] <= other["x"] < one["x"] + one["width"] and abs(one["y"] - other["y"]) < 12
        ]
        assert covering == [one]
    page.locator(".name", has_text="ADP").first.tap()
    page.wait_for_url("**point=adp*")
