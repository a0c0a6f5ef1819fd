"""A class on one dashboard, on loopback: `python -m benchmarks.classroom [SECONDS [STUDENTS]]`.

Each student is a WebSocket that speaks Streamlit's protocol; thirty browsers on the server's own
cores would measure the browsers. A wait runs from the request until the whole page has been sent.
"""

import asyncio
import hashlib
import itertools
import random
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import psutil
from streamlit.proto.Alert_pb2 import Alert
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import Row, duration, print_table
from benchmarks.serving import Server, serve

ARRIVAL_SECONDS = 20
READING_SECONDS = (8, 20)
PAGES_PER_SEED = 8
N_REPLAYED = 40
PAGES = ("", "lattice", "good_bad", "explorer", "diversity", "overfitting", "regions")
ENDLESS = "dataset=landsat&pool_size=301&lattice_size=301"
HEAVY = "dataset=magic&keep=28"  # the largest exact search that a page offers


class Visit(NamedTuple):
    page: str
    query: str
    wait: float
    errors: list[str]
    content: str  # a digest of the charts and of the swarm's trace


def open_tab(server: Server) -> connect:
    address = f"{server.address.replace('http', 'ws')}/_stcore/stream"
    patient: dict[str, Any] = {"max_size": None, "ping_interval": None, "open_timeout": 60}
    return connect(address, proxy=None, **patient)


async def ask(tab: ClientConnection, page: str, query: str, button: str | None = None) -> None:
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    if button:
        request.rerun_script.widget_states.widgets.add(id=button, trigger_value=True)
    await tab.send(request.SerializeToString())


async def next_button(tab: ClientConnection, *labels: str) -> Any:
    while True:
        button = ForwardMsg.FromString(await tab.recv(decode=False)).delta.new_element.button
        if button.label in labels:
            return button


async def visit(tab: ClientConnection, page: str, query: str) -> Visit:
    start, errors = time.perf_counter(), []
    drawn: dict[tuple[int, ...], str] = {}
    await ask(tab, page, query)
    while True:
        message = ForwardMsg.FromString(await tab.recv(decode=False))
        element = message.delta.new_element
        if message.HasField("new_session"):
            drawn.clear()
        elif message.HasField("page_not_found") or element.HasField("exception"):
            errors.append(element.exception.message or f"no page {page}")
        elif element.alert.format == Alert.ERROR:
            errors.append(element.alert.body)
        elif message.HasField("delta"):
            content = element.plotly_chart.spec or element.bidi_component.json.split('"cue"')[0]
            drawn[tuple(message.metadata.delta_path)] = content
        will_rerun = message.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        if message.HasField("script_finished") and not will_rerun:
            break
    content = "".join(drawn[place] for place in sorted(drawn))
    digest = hashlib.sha256(content.encode()).hexdigest()
    errors += [] if content else [f"nothing drawn on {page!r}"]
    return Visit(page, query, time.perf_counter() - start, errors, digest)


async def student(server: Server, number: int, n_students: int, visits: list[Visit]) -> None:
    """Every second student keeps going back to play the swarm, which takes twice as long."""
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    for seed in itertools.count(100 + number, n_students):
        async with open_tab(server) as tab:
            for turn in range(PAGES_PER_SEED):
                plays = number % 2 == 0 and turn % 2 == 0
                visits.append(await visit(tab, "swarm" if plays else rng.choice(PAGES), f"{seed=}"))
                await asyncio.sleep(rng.uniform(*READING_SECONDS) * (1 + plays))


async def greedy_visitor(server: Server) -> None:
    """Starts heavy exact searches; waits for one, and closes the tab in the middle of the next."""
    await asyncio.sleep(2 * ARRIVAL_SECONDS)
    for seed in itertools.count():
        async with open_tab(server) as tab:
            with suppress(TimeoutError):
                patience = 8 if seed % 2 else None
                await asyncio.wait_for(visit(tab, "swarm", f"{HEAVY}&{seed=}"), patience)
        await asyncio.sleep(READING_SECONDS[1])


async def doubter(server: Server, waits: list[float]) -> None:
    """Starts long work, and cancels it as soon as that is offered."""
    for seed in itertools.count():
        await asyncio.sleep(ARRIVAL_SECONDS)
        async with open_tab(server) as tab:
            await ask(tab, "lattice", query := f"{ENDLESS}&{seed=}")
            button, start = await next_button(tab, "Cancel"), time.perf_counter()
            while button.label == "Cancel":  # again, if training had just given way to the search
                await ask(tab, "lattice", query, clicked := button.id)
                while button.id == clicked:
                    button = await next_button(tab, "Cancel", "Start again")
            waits.append(time.perf_counter() - start)


def megabytes(server: Server) -> float:
    """Of the server and its workers. Libraries that they share are counted for each."""
    process, total = psutil.Process(server.pid), 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += member.memory_info().rss
    return total / 2**20


async def alone(server: Server, links: list[tuple[str, str]]) -> list[Visit]:
    visits = []
    for page, query in links:
        async with open_tab(server) as tab:
            visits.append(await visit(tab, page, query))
    return visits


async def lecture(
    server: Server, seconds: int, n_students: int
) -> tuple[list[Visit], list[float], list[float]]:
    """The students' visits, the waits for a cancel, and the memory in MB at each second."""
    await alone(server, [(page, "") for page in (*PAGES, "swarm")])  # as the lecturer would
    visits: list[Visit] = []
    cancels: list[float] = []
    memory = []
    async with asyncio.TaskGroup() as group:
        people = [student(server, n, n_students, visits) for n in range(n_students)]
        people += [greedy_visitor(server), doubter(server, cancels)]
        tasks = [group.create_task(person) for person in people]
        for _ in range(seconds):
            await asyncio.sleep(1)
            memory.append(megabytes(server))
        for task in tasks:
            task.cancel()
    return visits, cancels, memory


def measure(seconds: int = 300, n_students: int = 30) -> Iterator[Row]:
    with serve() as server:
        visits, cancels, memory = asyncio.run(lecture(server, seconds, n_students))
        errors = [error for seen in visits for error in seen.errors]
        errors += [line for line in server.log.read_text().splitlines() if "Traceback" in line]
    waits = [seen.wait for seen in visits]
    middle, slow = np.percentile(waits, [50, 95])
    measured = f"median {duration(middle)}, 95% {duration(slow)}, longest {duration(max(waits))}"
    work = f"{n_students} students: wait, over {len(visits)} pages"
    yield Row(work, measured)
    if cancels:
        measured = f"median {duration(np.median(cancels))}, longest {duration(max(cancels))}"
        yield Row(f"Cancel, {len(cancels)} times", measured)
    else:
        yield Row("Cancel", "none was completed")
    yield Row("Errors", "; ".join(set(errors)) or "none")
    fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5))
    yield Row("Memory, by fifths of the run", f"{fifths} MB")

    sample = random.Random(0).sample(visits, min(N_REPLAYED, len(visits)))
    with serve() as server:
        again = asyncio.run(alone(server, [(seen.page, seen.query) for seen in sample]))
    differ = sum(a.content != b.content for a, b in zip(sample, again, strict=True))
    measured = f"{differ} of {len(sample)} pages differ"
    yield Row("Crossed state", measured, "the same links, alone on a new server")


if __name__ == "__main__":
    print_table(measure(*map(int, sys.argv[1:])))
