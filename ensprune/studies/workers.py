"""Where a study's cells are computed: in this machine's processes, or on a Dask cluster."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import joblib

from ensprune._threads import one_thread
from ensprune.studies.cell import RunResult, run_cell
from ensprune.studies.plan import Cell

if TYPE_CHECKING:
    from distributed import Client

Computed = tuple[str, list[RunResult]]  # a cell's key, and its results

_CONNECT_SECONDS = 10
_RESUME = "Finished cells are kept: run the same command again"
_DIED = (
    "A worker died, most likely from lack of memory or a crash in a pruner. "
    f"{_RESUME}, with fewer jobs if memory is short."
)


@contextmanager
def workers(
    n_jobs: int, scheduler: str | None
) -> Iterator[Callable[[Sequence[Cell]], Iterator[Computed]]]:
    """A function that computes cells, and yields each as it finishes."""
    if scheduler is None:
        with warnings.catch_warnings():
            # joblib replaces a worker that has grown, between two cells, and nothing is lost.
            warnings.filterwarnings("ignore", "A worker stopped while some jobs")
            yield partial(_on_this_machine, n_jobs)
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise ValueError("A scheduler needs Dask: pip install 'ensprune[dask]'.") from error
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise OSError(f"No Dask scheduler answers at {scheduler}: {error}") from error
    with client:
        yield partial(_on_cluster, client)


def _compute(cell: Cell) -> Computed:
    with one_thread():
        return cell.key, list(run_cell(cell))


def _on_this_machine(n_jobs: int, cells: Sequence[Cell]) -> Iterator[Computed]:
    parallel = joblib.Parallel(
        n_jobs, max_nbytes=None, batch_size=1, return_as="generator_unordered"
    )
    try:
        yield from parallel(map(joblib.delayed(_compute), cells))
    except BrokenExecutor as error:
        raise OSError(_DIED) from error


def _on_cluster(client: Client, cells: Sequence[Cell]) -> Iterator[Computed]:
    """Not through joblib, which runs on the client if the cluster has one thread, and which waits
    for ever on a task that has killed its workers.
    """
    from distributed import Future, KilledWorker, wait

    waiting, running = list(reversed(cells)), set[Future]()
    while waiting or running:
        try:
            client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
        except TimeoutError as error:
            raise OSError(f"The cluster has no worker. {_RESUME} once it has.") from error
        # A cell carries its dataset, so the scheduler is given only a few at a time.
        room = 2 * sum(client.nthreads().values())
        while waiting and len(running) <= room:
            # In a partial, Dask leaves the cell whole and does not search it for tasks.
            running.add(client.submit(partial(_compute, waiting.pop()), pure=False))
        try:
            done, running = wait(running, _CONNECT_SECONDS, "FIRST_COMPLETED")
            yield from (future.result() for future in done)
        except TimeoutError:
            continue
        except KilledWorker as error:
            raise OSError(_DIED) from error
