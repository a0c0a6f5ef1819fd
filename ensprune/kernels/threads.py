"""Running kernels on several threads without changing the answer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from joblib import cpu_count

from ensprune._checks import check_number

Chunk = TypeVar("Chunk")
Result = TypeVar("Result")

MAX_THREADS = 256


def count_threads(n_jobs: int | None) -> int:
    """As in scikit-learn: None is one thread, -1 one per core, -2 all but one."""
    if n_jobs is None:
        return 1
    check_number("n_jobs", n_jobs, -MAX_THREADS, MAX_THREADS)
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0. Give a number of threads, or -1 for one per core.")
    return n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs)


def map_in_order(
    work: Callable[[Chunk], Result], chunks: Iterable[Chunk], n_threads: int
) -> Iterator[Result]:
    """`map`, with a few chunks worked ahead. Closing the iterator drops those not yet begun."""
    if n_threads == 1:
        yield from map(work, chunks)
        return
    pool = ThreadPoolExecutor(n_threads)
    pending: deque[Future[Result]] = deque()
    try:
        for chunk in chunks:
            pending.append(pool.submit(work, chunk))
            if len(pending) > 2 * n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
