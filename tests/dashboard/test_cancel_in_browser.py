import pytest

from benchmarks.serving import serve
from tests.dashboard.driving import settle
from tests.dashboard.held_server import COMMAND, TRIALS_THAT_END

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def server(chromium):
    with serve(COMMAND) as running:
        yield running.address


def cancel(page):
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Start again").wait_for()
    return settle(page)


def test_a_slow_search_is_played_below_its_cancel(visit):
    page = visit("swarm", dataset="iris", pool_size=9, iterations=5)
    page.locator(".tank .fish").first.wait_for()
    # In one call, since the page starts over as the search goes on.
    top = page.wait_for_function(
        "document.querySelector('[class*=st-key-cancel_] button')?.getBoundingClientRect().y"
    )
    assert top.json_value() < 200
    cancel(page)


def test_a_sweep_fills_in_and_a_cancel_keeps_what_is_in(visit):
    page = visit("lab", dataset="moons", lab_size=5)
    so_far = page.locator(f'.player[data-trials="{TRIALS_THAT_END}"]')
    so_far.wait_for()
    cancel(page)
    assert so_far.count() == 1 and "%" in page.locator(".sum").inner_text()
