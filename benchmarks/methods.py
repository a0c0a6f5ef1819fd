"""Every method at 200 members and 1,000 rows: `python -m benchmarks.methods [NAME ...]`.

Methods run with their defaults, on one thread. A time is the median CPU time of up to five runs,
as many as start within a second. It includes packing the votes, but not compiling.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, duration, peak_megabytes, print_table, tree_votes
from ensprune import Pruner, PruneResult, Votes, get_pruner, list_pruners

N_MEMBERS, N_ROWS = 200, 1000
DATASETS = ("magic", "yeast")

SETTINGS = {"exact": {"keep": 25}}  # it refuses 200 members


def prune_afresh(pruner: Pruner, votes: Votes) -> PruneResult:
    return pruner.prune(votes.bare())


def measure(pruner: Pruner, votes: Votes) -> tuple[float, float]:
    """CPU seconds, and the most megabytes allocated at once."""
    pruner.prune(votes.take(rows=range(100), members=range(40)))  # compiles
    work = partial(prune_afresh, pruner, votes)
    megabytes = peak_megabytes(work)
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return median(times), megabytes


def rows(names: list[str]) -> Iterator[Row]:
    pools = [tree_votes(dataset, N_MEMBERS, N_ROWS) for dataset in DATASETS]
    for name in names:
        settings = SETTINGS.get(name, {})
        pruner = get_pruner(name, random_state=0, **settings)
        times, peaks = zip(*(measure(pruner, votes) for votes in pools), strict=True)
        yield Row(
            work=", ".join([f"`{name}`", *(f"{key}={value}" for key, value in settings.items())]),
            measured=f"{' and '.join(map(duration, times))}; {max(peaks):.1f} MB",
        )


def main() -> None:
    counts = [
        f"{name} ({tree_votes(name, N_MEMBERS, N_ROWS).n_classes} classes)" for name in DATASETS
    ]
    print(f"{N_MEMBERS} bagged trees, {N_ROWS:,} rows: CPU time on {' and '.join(counts)}.\n")
    with threadpool_limits(1):
        print_table(rows(sys.argv[1:] or list_pruners()))


if __name__ == "__main__":
    main()
