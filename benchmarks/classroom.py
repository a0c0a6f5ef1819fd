"""A class of 30 on one dashboard, on loopback: `python -m benchmarks.classroom [SECONDS]`.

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

N_STUDENTS = 30
ARRIVAL_SECONDS = 20
READING_SECONDS = (8, 20)
PAGES_PER_SEED = 8
N_REPLAYED = 40
PAGES = ("", "lattice", "good_bad", "explorer", "diversity", "overfitting", "regions")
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


async def visit(tab: ClientConnection, page: str, query: str) -> Visit:
    request = BackMsg()
    request.rerun_script.page_name, request.rerun_script.query_string = page, query
    start, errors = time.perf_counter(), []
    drawn: dict[tuple[int, ...], str] = {}
    await tab.send(request.SerializeToString())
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


async def student(server: Server, number: int, visits: list[Visit]) -> None:
    """Every second student keeps going back to play the swarm, which takes twice as long."""
    rng = random.Random(number)
    await asyncio.sleep(rng.uniform(0, ARRIVAL_SECONDS))
    for seed in itertools.count(100 + number, N_STUDENTS):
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


async def alone(server: Server, links: list[tuple[str, str]]) -> list[Visit]:
    visits = []
    for page, query in links:
        async with open_tab(server) as tab:
            visits.append(await visit(tab, page, query))
    return visits


async def lecture(server: Server, seconds: int) -> tuple[list[Visit], list[float]]:
    """The students' visits, and the server's memory in MB at each second."""
    await alone(server, [(page, "") for page in (*PAGES, "swarm")])  # as the lecturer would
    visits: list[Visit] = []
    memory = []
    async with asyncio.TaskGroup() as group:
        tasks = [group.create_task(student(server, n, visits)) for n in range(N_STUDENTS)]
        tasks.append(group.create_task(greedy_visitor(server)))
        for _ in range(seconds):
            await asyncio.sleep(1)
            memory.append(psutil.Process(server.pid).memory_info().rss / 2**20)
        for task in tasks:
            task.cancel()
    return visits, memory


def measure(seconds: int) -> Iterator[Row]:
    with serve() as server:
        visits, memory = asyncio.run(lecture(server, seconds))
        errors = [error for seen in visits for error in seen.errors]
        errors += [line for line in server.log.read_text().splitlines() if "Traceback" in line]
    waits = [seen.wait for seen in visits]
    middle, slow = np.percentile(waits, [50, 95])
    measured = f"median {duration(middle)}, 95% {duration(slow)}, longest {duration(max(waits))}"
    yield Row(f"Wait, over {len(visits)} pages", measured, "", "95% under 5 s", slow < 5)
    yield Row("Errors", "; ".join(set(errors)) or "none", "", "none", not errors)
    fifths = ", ".join(f"{part.max():.0f}" for part in np.array_split(memory, 5))
    yield Row("Memory, by fifths of the run", f"{fifths} MB", "", "4 GB", max(memory) < 4096)

    sample = random.Random(0).sample(visits, min(N_REPLAYED, len(visits)))
    with serve() as server:
        again = asyncio.run(alone(server, [(seen.page, seen.query) for seen in sample]))
    differ = sum(a.content != b.content for a, b in zip(sample, again, strict=True))
    measured = f"{differ} of {len(sample)} pages differ"
    yield Row("Crossed state", measured, "the same links, alone on a new server", "0", not differ)


if __name__ == "__main__":
    print_table(measure(int(sys.argv[1]) if len(sys.argv) > 1 else 300))
