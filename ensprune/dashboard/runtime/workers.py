"""Generators that run in worker processes, one process for each core.

A generator stays in one worker, and advances by a slice each time that it is asked to. So jobs take
turns in the worker's queue, and a job that nobody asks after costs no time. Each worker has an
executor of its own, because loky fails all of an executor's jobs when one process dies.
"""

import contextlib
import gc
import itertools
import math
import os
import pickle
import sys
import threading
import time
import weakref
from collections.abc import Callable, Generator
from concurrent.futures import Future, wait
from multiprocessing import connection
from typing import Any, NamedTuple

import cloudpickle
from joblib.externals import loky

N_WORKERS = min(max(loky.cpu_count(), 2), 6)  # each takes about 300 MB
_SLICE_SECONDS = 0.2
_START_SECONDS = 3
_PATIENCE_SECONDS = 10  # for a step of a job that nobody wants any more
_MAX_CRASHES = 2
_NOBODY = -1
# The workers fill the cores, so BLAS threads on top would only fight over them.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

Work = Generator[Any, None, Any]
_Recipe = tuple[list[str], bytes]  # where its modules are, and the pickled start of a generator


class _Slice(NamedTuple):
    value: Any  # the latest yield or, at the end, what was returned
    is_last: bool
    seconds: float


class Job:
    """A generator under way, which any number of threads may follow. Dropping the job ends it.

    Attributes:
        latest: Its latest yield or, once it is `done`, what it returned.
        seconds: How long it has run, without the time spent in the queue.
        slice: The slice that is queued or running.
    """

    slice: Future
    _farewell: weakref.finalize
    _numbers = itertools.count()

    def __init__(self, start: Callable[[], Work]) -> None:
        self.latest: Any = None
        self.done = False
        self.seconds = 0.0
        self._recipe = list(sys.path), cloudpickle.dumps(start)
        self._crashes = 0
        self._lock = threading.Lock()
        self._begin()

    def advance(self) -> None:
        """If the slice is over, take it in and ask for the next. Raises what the generator did."""
        with self._lock:
            if self.done or not self.slice.done():
                return
            if _crashed(self.slice):
                self._begin_again()
                return
            self.latest, self.done, seconds = self.slice.result()
            self.seconds += seconds
            if self.done:
                self._farewell.detach()
            else:
                self.slice = self._worker.submit(self._number, _advance, _SLICE_SECONDS)

    def _begin(self) -> None:
        self._worker, self._number = _least_busy(), next(self._numbers)
        self.slice = self._worker.submit(self._number, _advance, _SLICE_SECONDS, self._recipe)
        # In a thread of its own: garbage may be collected while any lock is held.
        farewell = threading.Thread(target=self._worker.drop, args=(self._number,), daemon=True)
        self._farewell = weakref.finalize(self, farewell.start)
        self._farewell.atexit = False

    def _begin_again(self) -> None:
        # Not if it only stood by while another job ran.
        self._crashes += self._worker.current_job in (self._number, None)
        if self._crashes >= _MAX_CRASHES:
            raise ChildProcessError(
                "This work crashed its process twice. It may need more memory than there is."
            )
        self._farewell.detach()
        self._begin()


class _Worker:
    """One process, and the calls that it has yet to answer."""

    def __init__(self) -> None:
        lifeline, self._lifeline = connection.Pipe(duplex=False)
        self._executor = loky.ProcessPoolExecutor(
            1, initializer=_settle_in, initargs=(lifeline,), env=_ONE_THREAD
        )
        self._calls: list[tuple[int | None, Future]] = []
        self._lock = threading.RLock()
        self._last_heard = time.monotonic()
        self._ready = self.submit(None, _warm_up)

    def submit(self, job: int | None, function: Callable[..., Any], *args: Any) -> Future:
        with self._lock:
            if not self._unanswered():
                self._hear()
            try:
                future = self._executor.submit(function, job, *args)
            except loky.BrokenProcessPool as crash:
                job, future = _NOBODY, Future()  # it died while it was idle
                future.set_exception(crash)
            future.add_done_callback(self._hear)
            self._calls.append((job, future))
            return future

    def drop(self, job: int) -> None:
        """Close a job's generator. If it never lets go, end the process: the rest begin again."""
        with contextlib.suppress(RuntimeError):  # the server is shutting down
            closed = self.submit(job, _close)
            while wait([closed], _PATIENCE_SECONDS).not_done:
                if self.current_job == job and self._silence > _PATIENCE_SECONDS:
                    self._lifeline.close()

    @property
    def current_job(self) -> int | None:
        """The job that it is running, or was running when it died; None while it starts."""
        return next((job for job, _ in self._unanswered()), None)

    @property
    def is_dead(self) -> bool:
        return any(_crashed(future) for _, future in self._unanswered())

    @property
    def delay(self) -> float:
        """Roughly how long a new call would wait, in seconds."""
        n_calls = len(self._unanswered())
        start = 0 if self._ready.done() else _START_SECONDS
        return n_calls and start + n_calls * _SLICE_SECONDS + self._silence

    @property
    def _silence(self) -> float:
        return time.monotonic() - self._last_heard

    def _hear(self, _: object = None) -> None:
        self._last_heard = time.monotonic()

    def _unanswered(self) -> list[tuple[int | None, Future]]:
        with self._lock:
            self._calls = [(job, f) for job, f in self._calls if not f.done() or _crashed(f)]
            return self._calls


_workers: list[_Worker] = []
_roster = threading.Lock()


def start_workers(count: int) -> None:
    """Have at least `count` workers load their libraries, without waiting for them."""
    with _roster:
        _workers.extend(_Worker() for _ in range(count - len(_workers)))


def _least_busy() -> _Worker:
    start_workers(1)
    with _roster:
        _workers[:] = [_Worker() if worker.is_dead else worker for worker in _workers]
        return min(_workers, key=lambda worker: worker.delay)


def _crashed(future: Future) -> bool:
    return future.done() and isinstance(future.exception(), loky.BrokenProcessPool)


# The rest runs in the worker.

_generators: dict[int, Work] = {}


def _settle_in(lifeline: connection.Connection) -> None:
    def end_with_the_server() -> None:
        connection.wait([lifeline])
        os._exit(0)

    threading.Thread(target=end_with_the_server, daemon=True).start()
    # loky would take a search that has grown by 300 MB for a leak, and end it.
    loky.process_executor._MAX_MEMORY_LEAK_SIZE = math.inf


def _warm_up(_: None) -> None:
    gc.disable()  # modules last as long as the process, so searching them for garbage is wasted
    try:
        import ensprune.runs.trial  # noqa: F401
        from ensprune import Votes, get_pruner

        get_pruner("sbafdep", iterations=2).prune(Votes([[0, 1, 1, 0], [1, 1, 0, 0]], [0, 1]))
        gc.freeze()
    finally:
        gc.enable()


def _advance(job: int, seconds: float, recipe: _Recipe | None = None) -> _Slice:
    start = time.monotonic()
    work = _generators.pop(job) if recipe is None else _begun(*recipe)
    try:
        value = next(work)
        while time.monotonic() - start < seconds:
            value = next(work)
    except StopIteration as stop:
        return _Slice(stop.value, True, time.monotonic() - start)
    _generators[job] = work
    return _Slice(value, False, time.monotonic() - start)


def _begun(path: list[str], start: bytes) -> Work:
    sys.path += [folder for folder in path if folder not in sys.path]
    return pickle.loads(start)()


def _close(job: int) -> None:
    if work := _generators.pop(job, None):
        work.close()
