from urllib.parse import parse_qs, urlsplit

import pytest

from ensprune.evaluation.lab import N_TRIALS
from tests.dashboard.driving import settle

pytestmark = pytest.mark.browser

LINK = {"dataset": "moons", "lab_size": 5}
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def filled(page):
    page.locator(f'.player[data-trials="{N_TRIALS}"]').wait_for()
    return settle(page)


def screen(page):
    pictures = page.locator("canvas").evaluate_all("all => all.map(each => each.toDataURL())")
    return page.locator(".sum").inner_text(), page.locator(".account").inner_text(), *pictures


def shows(page, text):
    page.locator(".dial-title", has_text=text).wait_for()
    return settle(page)


def test_dragging_redraws_in_the_browser_and_the_address_follows(visit):
    page = filled(visit("lab", **LINK, value="0.0"))
    lab, dial = (page.locator(part).bounding_box() for part in (".lab", ".dial"))
    assert lab["y"] + lab["height"] <= 720
    start, middle = screen(page), dial["y"] + dial["height"] / 2
    page.mouse.move(dial["x"] + 14, middle)
    page.mouse.down()
    page.mouse.move(dial["x"] + dial["width"] / 2, middle, steps=6)
    turned = screen(page)
    assert "value=0.0" in page.url  # so the server has not heard
    assert all(before != after for before, after in zip(start, turned, strict=True))
    page.mouse.up()
    page.wait_for_url("**value=0.2*")
    settle(page).go_back()
    assert screen(shows(page, "noise: 0%")) == start
    page.go_forward()
    shows(page, "noise: 20%").reload()
    assert screen(filled(page)) == turned

    page.get_by_label("Loss", exact=True).select_option("squared")
    page.wait_for_url("**loss=squared*")
    assert "%" not in screen(page)[1]
    settle(page).get_by_role("link", name="Prune this pool").click()
    page.get_by_text("Label noise 0.2").wait_for()
    page.wait_for_url(lambda address: "none" not in address and "pool_size=5" in address)
    assert parse_qs(urlsplit(settle(page).url).query)["label_noise"] == ["0.2"]
    page.go_back()
    assert "loss=squared" in shows(filled(page), "noise: 20%").url


def test_on_a_phone_a_tap_turns_the_dial_and_nothing_is_too_wide(visit):
    others = {"test": "true", "pinned": "max_depth.trees.5.false"}
    page = filled(visit("lab", **LINK, **others, browser_options=PHONE))
    chart, keys = page.locator(".errors"), page.locator(".others")
    assert "Test rows: members" in keys.inner_text() and "Pinned: Depth" in keys.inner_text()
    assert keys.bounding_box()["y"] + keys.bounding_box()["height"] <= chart.bounding_box()["y"]
    chart.tap(position={"x": chart.bounding_box()["width"] - 18, "y": 40})
    page.wait_for_url("**value=0.45*")
    assert page.locator(".lab").evaluate("lab => lab.scrollWidth <= lab.clientWidth + 2")


def test_a_swipe_that_starts_on_the_slider_scrolls_and_a_slide_turns_it(visit):
    page = filled(visit("lab", **LINK, value="0.0", browser_options=PHONE))
    touches = page.context.new_cdp_session(page)

    def swipe(across, up):
        page.locator(".dial").scroll_into_view_if_needed()
        dial = page.locator(".dial").bounding_box()
        x, y = dial["x"] + dial["width"] / 2, dial["y"] + dial["height"] / 2
        for step in range(11):
            point = {"x": x + across * step / 10, "y": y - up * step / 10}
            kind = "touchMove" if step else "touchStart"
            touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        page.wait_for_timeout(200)  # a finger at rest leaves no momentum
        touches.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return dial["y"] - page.locator(".dial").bounding_box()["y"]

    assert swipe(8, 120) > 60 and "noise: 0%" in page.locator(".dial-title").inner_text()
    swipe(150, 0)
    page.wait_for_url("**value=0.45*")


def test_the_link_onward_takes_the_value_that_was_dragged_to_a_moment_ago(visit):
    page = filled(visit("lab", **LINK, value="0.1"))
    page.locator(".dial").evaluate("""dial => {
      dial.value = 5;
      dial.dispatchEvent(new Event("input", { bubbles: true }));
      dial.dispatchEvent(new Event("change", { bubbles: true }));
      document.querySelector("[class*=st-key-lab_onward] a").click();
    }""")
    page.get_by_text("Label noise 0.4").wait_for()
    page.wait_for_url(lambda address: "label_noise=0.4" in address and "/lab" not in address)
    settle(page).go_back()
    shows(filled(page), "noise: 40%")
