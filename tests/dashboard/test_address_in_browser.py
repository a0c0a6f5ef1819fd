"""Real clicks, Back, reloads and swipes."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from benchmarks.serving import serve
from tests.dashboard.driving import settle
from tests.datasets.saving import file, people

pytestmark = pytest.mark.browser

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def arrive(page, stem, **query):
    """Wait until the address is just this, and the page has been drawn for it."""
    page.wait_for_function(
        """([path, query]) => {
            const sorted = (text) => String([...new URLSearchParams(text)].sort());
            return location.pathname === path && sorted(location.search) === sorted(query);
        }""",
        arg=[f"/{stem}", urlencode(query, doseq=True)],
    )
    return settle(page)


def type_in(page, label, value):
    box = page.get_by_role("spinbutton", name=label, exact=True)
    box.fill(str(value))
    box.press("Enter")


def holds(page, label, value):
    box = f"document.querySelector('input[aria-label=\"{label}\"]')"
    page.wait_for_function(f"{box}?.value === '{value}'")


def close_panel(page):
    page.locator("h1").click(position={"x": 500, "y": 5})
    page.get_by_test_id("stPopoverBody").wait_for(state="detached")


def n_entries(page):
    return page.evaluate("history.length")


def test_a_change_of_page_is_one_entry_and_back_finds_the_fish(visit):
    view = {"seed": 2, "iterations": 40, "fish": 0, "iteration": 29}
    page = settle(visit("swarm", **view))
    before = n_entries(page)
    page.get_by_role("link", name="Overview").click()
    arrive(page, "", seed=2).get_by_text("Can a few classifiers").wait_for()
    assert n_entries(page) == before + 1
    page.go_back()
    arrive(page, "swarm", **view).locator('.player[data-step="29"]').wait_for()
    page.get_by_text("The score of fish 0").wait_for()

    page.get_by_role("button", name="Step forward").click()
    arrive(page, "swarm", **view | {"iteration": 30}).go_back()
    arrive(page, "swarm", **view).locator('.player[data-step="29"]').wait_for()


def test_one_back_undoes_one_action_and_what_it_dropped(visit):
    page = visit("overfitting", pool_size=21, subset_size=19, nonsense=1)
    before = n_entries(arrive(page, "overfitting", pool_size=21, subset_size=19))
    type_in(page, "Pool size", 9)
    page.get_by_text("Members kept was reset").wait_for()
    holds(arrive(page, "overfitting", pool_size=9), "Members kept", 3)
    type_in(page, "Pool size", 21)
    holds(arrive(page, "overfitting", pool_size=21), "Members kept", 7)
    assert n_entries(page) == before + 2

    page.evaluate("history.back(), setTimeout(() => history.back(), 30)")  # sooner than the server
    holds(arrive(page, "overfitting", pool_size=21, subset_size=19), "Members kept", 19)
    page.go_forward()
    holds(arrive(page, "overfitting", pool_size=9), "Pool size", 9)
    page.reload()
    holds(arrive(page, "overfitting", pool_size=9), "Members kept", 3)


def test_a_panel_opened_after_an_action_shows_the_address_and_changes_one_value(visit):
    link = {"dataset": "iris", "method": "adp", "adp.measure": "kappa", "adp.patience": 1}
    page = settle(visit(**link, pool_size=5, hidden_units=9))
    type_in(page, "Seed", 2)
    link |= {"pool_size": 5, "hidden_units": 9, "seed": 2}
    arrive(page, "", **link).get_by_role("button", name="Dials").click()
    holds(page, "ELM units", 9)
    type_in(page, "Label noise", 0.2)
    close_panel(arrive(page, "", **link, label_noise=0.2))

    page.get_by_role("button", name="Parameters").click()
    holds(page, "patience", 1)
    close_panel(page)
    page.go_back()  # behind the closed panel
    arrive(page, "", **link).get_by_text("Label noise 0.2").wait_for(state="detached")
    type_in(page, "Pool size", 7)
    link["pool_size"] = 7
    arrive(page, "", **link).get_by_role("button", name="Dials").click()
    holds(page, "Label noise", 0)
    page.get_by_role("button", name="Back to the defaults").click()
    del link["hidden_units"]
    arrive(page, "", **link)


def test_the_swarms_parameters_change_one_at_a_time(visit):
    link = {"dataset": "iris", "pool_size": 9, "iterations": 5}
    page = settle(visit("swarm", **link))
    type_in(page, "Seed", 2)
    arrive(page, "swarm", **link, seed=2).get_by_role("button", name="Parameters").click()
    type_in(page, "Step", 2)
    page.wait_for_url("**step=2**")
    query = dict(parse_qsl(urlsplit(settle(page).url).query))
    query.pop("iteration", None)  # where the player came to rest
    assert query == {key: str(value) for key, value in (link | {"seed": 2, "step": 2}).items()}


def test_after_a_restart_of_the_server_the_first_step_counts(visit):
    view = {"dataset": "iris", "pool_size": 9, "iterations": 9}
    with serve() as first:
        page = settle(visit("swarm", **view, iteration=3, server=first.address))
    page.locator("[data-test-connection-state=CONNECTED]").wait_for(state="detached")
    with serve(port=urlsplit(first.address).port):
        page.locator("[data-test-connection-state=CONNECTED]").wait_for()
        settle(page).get_by_role("button", name="Step forward").click()
        arrive(page, "swarm", **view, iteration=4).locator('.player[data-step="4"]').wait_for()


def test_on_a_phone_a_swipe_on_a_chart_scrolls_the_page(visit):
    page = settle(visit(dataset="iris", pool_size=5, browser_options=PHONE))
    chart = page.locator(".js-plotly-plot").first
    chart.locator(".nsewdrag").first.scroll_into_view_if_needed()
    ranges = "chart => [chart._fullLayout.xaxis.range, chart._fullLayout.yaxis.range]"
    before, box = chart.evaluate(ranges), chart.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    screen = page.context.new_cdp_session(page)
    for kind, rise in [("Start", 0), *(("Move", rise) for rise in range(10, 130, 10))]:
        touch = {"type": f"touch{kind}", "touchPoints": [{"x": x, "y": y - rise}]}
        screen.send("Input.dispatchTouchEvent", touch)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    has_risen = "([chart, top]) => chart.getBoundingClientRect().y < top - 60"
    page.wait_for_function(has_risen, arg=[chart.element_handle(), box["y"]])
    assert chart.evaluate(ranges) == before


def test_a_wrong_file_and_a_second_one_leave_the_first_table(visit):
    def drop(name, content):
        dropped = {"name": name, "mimeType": "text/csv", "buffer": content}
        settle(page).locator("input[type=file]").first.set_input_files(dropped)

    page = visit("your_data")
    drop("first.csv", file(people()).getvalue())
    page.get_by_text("first.csv is a table").wait_for()
    drop("picture.csv", b"\x89PNG\r\n\x1a\n" + bytes(64))
    page.get_by_text("picture.csv is not in use").wait_for()
    assert settle(page).get_by_text("first.csv is a table").count() == 1
    drop("second.csv", file(people(60)).getvalue())
    page.get_by_text("second.csv is a table").wait_for()
    page.get_by_role("button", name="Go back to first.csv").click()
    page.get_by_text("Your file: first.csv").wait_for()
    arrive(page, "your_data", upload="true").get_by_role("link", name="Overview").click()
    arrive(page, "", upload="true").get_by_role("button", name="Back to the datasets").click()
    arrive(page, "").go_back()
    arrive(page, "", upload="true").get_by_role("button", name="Use first.csv again").click()
    page.get_by_text("Your file: first.csv").wait_for()
    arrive(page, "", upload="true").reload()
    page.get_by_text("no longer in use").wait_for()
    assert not settle(page).locator(".js-plotly-plot").count()
    page.get_by_role("button", name="Use the named datasets").click()
    arrive(page, "").locator(".js-plotly-plot").first.wait_for()
