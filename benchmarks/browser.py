"""What a visitor waits for, measured in Chromium: `python -m benchmarks.browser`."""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median
from typing import Any

from benchmarks.harness import Row, duration, print_table
from benchmarks.serving import open_chromium, serve, settle
from ensprune.evaluation.lab import N_TRIALS

NEW_DATASETS = ("heart", "german", "vehicle", "sonar", "wdbc")

_FRAMES_IN_THREE_SECONDS = """player => new Promise(done => {
    const start = performance.now(), first = +player.dataset.step;
    let frames = 0;
    const tick = now => now - start < 3000
        ? (frames++, requestAnimationFrame(tick))
        : done([frames / 3, (player.dataset.step - first) / 3]);
    requestAnimationFrame(tick);
})"""
# Timed inside the page: the driver's own round trips would be a large part of so short a wait.
_STEP_SECONDS = """player => new Promise(done => {
    const start = performance.now();
    player.querySelector("[data-action=forward]").click();
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
})"""
_DRAG_SECONDS = """(dial, value) => new Promise(done => {
    const start = performance.now();
    Object.assign(dial, { value }).dispatchEvent(new Event("input", { bubbles: true }));
    requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));
})"""
_CANCEL_SECONDS = """async () => {
    const says = words => document.body.innerText.includes(words);
    const until = async isSo => { while (!isSo()) await new Promise(requestAnimationFrame); };
    const cancel = () => document.querySelector("[class*=st-key-cancel] button");
    await until(() => says("ADP: level 5") && cancel());
    const start = performance.now();
    cancel().click();
    await until(() => says("Start again"));
    return (performance.now() - start) / 1000;
}"""
_RESULT_TABLE = "document.querySelector('table')?.innerText"


def waited(work: str, seconds: Sequence[float]) -> Row:
    measured = duration(median(seconds))
    if len(seconds) > 1:
        measured = f"median {measured}, longest {duration(max(seconds))}"
    return Row(work, measured)


def until_changed(page: Any, expression: str, act: Callable[[], None]) -> float:
    """The seconds from an action until that part of the page is new and the run is over."""
    before, start = page.evaluate(expression), time.perf_counter()
    act()
    page.wait_for_function(f"before => ![before, undefined].includes({expression})", arg=before)
    settle(page)
    return time.perf_counter() - start


def seconds_until(page: Any, start: float, *selectors: str) -> list[float]:
    """When each of these first matches, in this order."""
    moments = []
    for selector in selectors:
        page.locator(selector).first.wait_for(state="attached", timeout=120_000)
        moments.append(time.perf_counter() - start)
    return moments


def lab_sweeps(page: Any, address: str) -> Iterator[list[float]]:
    """From opening the lab to its first curves, and to its last trial."""
    for seed in range(1, 4):
        page.goto(f"{address}/lessons?{seed=}")
        link = settle(page).locator("a[href*='/lab']").first
        start = time.perf_counter()
        link.click()
        yield seconds_until(page, start, ".errors .curve", f'[data-trials="{N_TRIALS}"]')


def lab_drags(page: Any, address: str) -> Iterator[float]:
    """From a move of the dial until the frame is painted, with a grid and with regions."""
    for dataset in ("tic-tac-toe", "spirals"):
        page.goto(f"{address}/lab?dataset={dataset}")
        page.locator(f'[data-trials="{N_TRIALS}"]').wait_for()
        for place in range(7):
            time.sleep(0.5)
            yield settle(page).locator(".dial").evaluate(_DRAG_SECONDS, place)


def new_datasets(page: Any, address: str) -> Iterator[float]:
    page.goto(address)
    for name in NEW_DATASETS:
        settle(page).get_by_role("combobox", name="Dataset").fill(name)
        option = page.get_by_role("option", name=name, exact=True)
        option.wait_for()
        yield until_changed(page, _RESULT_TABLE, option.click)


def lattice_steps(page: Any, address: str) -> Iterator[float]:
    """From the click until the frame is painted, on the largest whole lattice and on two more."""
    for size in (7, 11, 25):
        page.goto(f"{address}/lattice?lattice_size={size}&level=1")
        settle(page).locator(".lattice .subset").first.wait_for()
        for _ in range(7):
            time.sleep(1)
            yield settle(page).locator(".player").evaluate(_STEP_SECONDS)


def cancels(page: Any, address: str) -> Iterator[float]:
    for seed in range(3):
        page.goto(f"{address}/lattice?dataset=landsat&pool_size=301&lattice_size=301&{seed=}")
        yield page.wait_for_function(_CANCEL_SECONDS).json_value()


def frame_rate(page: Any, address: str) -> Row:
    page.goto(f"{address}/swarm")
    settle(page).locator(".tank").scroll_into_view_if_needed()
    page.get_by_label("Speed").select_option("60")
    time.sleep(1)
    frames, iterations = page.locator(".player.playing").evaluate(_FRAMES_IN_THREE_SECONDS)
    measured = f"{frames:.0f} frames and {iterations:.0f} iterations a second"
    return Row("The swarm at full speed", measured)


def measure() -> Iterator[Row]:
    with open_chromium() as browser, serve() as server:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.set_default_timeout(120_000)
        yield waited("A new dataset", list(new_datasets(page, server.address)))
        pictures, sweeps = zip(*lab_sweeps(page, server.address), strict=True)
        yield waited("The lab's first picture", pictures)
        yield waited("The lab's ten trials", sweeps)
        yield waited("Dragging the lab's dial", list(lab_drags(page, server.address)))
        yield waited("A lattice step", list(lattice_steps(page, server.address)))
        yield waited("Cancelling a long ADP", list(cancels(page, server.address)))
        yield frame_rate(page, server.address)


if __name__ == "__main__":
    print_table(measure())
