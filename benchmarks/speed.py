"""The searches beside their baselines: `python -m benchmarks.speed [GROUP ...]`.

Each time includes packing the votes, and each baseline must give the same answer.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, pairwise, product
from statistics import median
from typing import Any

import numpy as np
from deslib.util import diversity_batch

from benchmarks import numpy_baselines as baselines
from benchmarks.harness import (
    Row,
    duration,
    peak_megabytes,
    print_table,
    require_same,
    timed,
    tree_votes,
)
from ensprune import PruneResult, Votes, diversity, get_pruner

BY_CLASSES = {2: "magic", 6: "landsat", 10: "yeast"}
ADP_SETS = ("credit-approval", "german", "spambase", "magic", "vehicle", "landsat", "yeast")

_FIRST_USE = """
import time, numpy as np, ensprune
rng = np.random.default_rng(0)
votes = ensprune.Votes(rng.integers(2, size=(300, 21)), rng.integers(2, size=300))
pruners = [ensprune.get_pruner(name) for name in ("adp", "exact", "reduce_error")]
start = time.perf_counter()
for pruner in [*pruners, ensprune.get_pruner("sbafdep", iterations=5)]:
    pruner.prune(votes)
print(time.perf_counter() - start)
"""


def prune(name: str, votes: Votes, **params: Any) -> PruneResult:
    return get_pruner(name, random_state=0, **params).prune(votes.bare())


def race(work: str, ours: Callable[[], Any], rivals: dict[str, Any]) -> Iterator[Row]:
    """A row for each baseline."""
    ours()  # compile
    seconds, answer = timed(ours)
    for name, rival in rivals.items():
        slower, expected = timed(rival)
        require_same(answer, expected)
        measured = f"{duration(seconds)}, {slower / seconds:.0f}×"
        yield Row(work, measured, f"{name}: {duration(slower)}")


def unrivalled(work: str, ours: Callable[[], Any]) -> Row:
    return Row(work, duration(timed(ours)[0]))


def plain(baseline: Callable[..., Any], votes: Votes, *args: Any) -> Callable[[], Any]:
    return partial(baseline, votes.codes, votes.truth, votes.n_classes, *args)


def scoring() -> Iterator[Row]:
    masks = np.random.default_rng(0).random((100_000, 25)) < 0.5
    for n_classes in (2, 10):
        votes = tree_votes(BY_CLASSES[n_classes], 25, 1000)
        yield from race(
            f"Score 100,000 subsets of 25, 1,000 rows, {n_classes} classes",
            partial(lambda v: Votes(v.codes, v.truth).count_masks(masks), votes),
            {"margin product": plain(baselines.margin_product, votes, masks)},
        )


def matrices() -> Iterator[Row]:
    votes = tree_votes("magic", 200, 1000)
    codes, upper = votes.codes, np.triu_indices(200, 1)

    def ours() -> list[Any]:
        fresh = votes.bare()
        return [diversity.pairwise(fresh, name)[upper] for name in ("q", "double_fault")]

    def deslib() -> list[Any]:
        return [
            np.concatenate(
                [measure(votes.truth, codes[:, i], codes[:, i + 1 :].T) for i in range(199)]
            )
            for measure in (diversity_batch.Q_statistic, diversity_batch.double_fault)
        ]

    yield from race("Q and double fault, 200 members, 1,000 rows", ours, {"DESlib": deslib})


def reduce_error() -> Iterator[Row]:
    for n_classes in (2, 10):
        votes = tree_votes(BY_CLASSES[n_classes], 200, 1000)
        yield from race(
            f"Reduce-error, 200 to 15, 1,000 rows, {n_classes} classes, from packed votes",
            partial(lambda v: get_pruner("reduce_error", size=15).prune(v).members, votes),
            {
                "running tally": plain(baselines.reduce_error_by_tally, votes, 15),
                "tally and matrix product": plain(baselines.reduce_error_by_product, votes, 15),
            },
        )


def sbafdep() -> Iterator[Row]:
    prune("sbafdep", tree_votes("magic", 200, 300))
    for n_classes, n_rows in ((2, 300), (2, 1000), (10, 1000)):
        votes = tree_votes(BY_CLASSES[n_classes], 200, n_rows)
        work = f"SBAFDEP, 200 members, 500 iterations, {n_rows:,} rows, {n_classes} classes"
        yield unrivalled(work, partial(prune, "sbafdep", votes))


def adp() -> Iterator[Row]:
    votes = tree_votes("magic", 21, 300)
    rivals = {"sorting": plain(baselines.adp_by_sorting, votes)}
    work = "ADP, 21 members, 300 rows, 2 classes"
    yield from race(work, lambda: prune("adp", votes).members, rivals)

    pools = [tree_votes(name, 25, 300, seed) for name in ADP_SETS for seed in range(6)]
    times, papers = zip(*(timed(partial(prune, "adp", pool), 0.01) for pool in pools), strict=True)
    measured = f"median {duration(median(times))}, longest {duration(max(times))}"
    work = f"ADP as in the paper, 25 members, 300 rows, {len(pools)} pools"
    yield Row(work, measured)

    both = [(p, prune("adp", v, max_width=2000)) for p, v in zip(papers, pools, strict=True)]
    changed = sum(a.members.tolist() != b.members.tolist() for a, b in both)
    losses = [a.selection_accuracy - b.selection_accuracy for a, b in both]
    worse = f"{sum(loss > 0 for loss in losses)} less accurate, by {100 * max(losses):.1f} points"
    yield Row("The same with the cap of 2,000", f"{changed} answers change; {worse} at most")


def capped_adp() -> Iterator[Row]:
    for n_members in (101, 501):
        for n_classes in (2, 10):
            search = partial(prune, "adp", tree_votes(BY_CLASSES[n_classes], n_members, 1000))
            megabytes, seconds = peak_megabytes(search), timed(search)[0]
            yield Row(
                f"ADP, automatic cap, {n_members} members, 1,000 rows, {n_classes} classes",
                f"{duration(seconds)}, {megabytes:.0f} MB",
            )


def exact() -> Iterator[Row]:
    def frontier(votes: Votes) -> list[int]:
        points = prune("exact", votes).details["frontier"]
        return [round(point.accuracy * votes.n_rows) for point in points]

    for n_classes in (2, 6):
        votes = tree_votes(BY_CLASSES[n_classes], 19, 300)
        rivals = {
            "margin product": plain(baselines.frontier_by_product, votes),
            "split halves": plain(baselines.frontier_by_halves, votes),
        }
        work = f"Exact, 19 members, 300 rows, {n_classes} classes"
        yield from race(work, partial(frontier, votes), rivals)
    for n_classes, name in BY_CLASSES.items():
        search = partial(prune, "exact", tree_votes(name, 25, 300))
        yield unrivalled(f"Exact, 25 members, 300 rows, {n_classes} classes", search)


def exact_31() -> Iterator[Row]:
    search = partial(prune, "exact", tree_votes("magic", 31, 5700), sizes="odd", n_jobs=2)
    yield unrivalled("Exact, 31 members, odd sizes, 5,700 rows, two threads", search)


def threads() -> Iterator[Row]:
    for (name, n_members), n_classes in product((("exact", 26), ("adp", 25), ("adp", 201)), (2, 6)):
        votes = tree_votes(BY_CLASSES[n_classes], n_members, 1000)
        search = partial(prune, name, votes)
        (one, alone), (two, shared) = (timed(partial(search, n_jobs=n), 3) for n in (1, 2))
        require_same([*alone.members, alone.n_evaluations], [*shared.members, shared.n_evaluations])
        work = f"Two threads: {name}, {n_members} members, 1,000 rows, {n_classes} classes"
        measured = f"{duration(two)}, {one / two:.2f}×"
        yield Row(work, measured, f"one: {duration(one)}")


def cancelling() -> Iterator[Row]:
    """Ctrl-C and the dashboard's Cancel both act between two steps."""
    for name, n_members, n_rows in (("exact", 31, 5700), ("adp", 25, 5700), ("adp", 501, 1000)):
        steps = islice(get_pruner(name).steps(tree_votes("magic", n_members, n_rows).bare()), 200)
        moments = [time.perf_counter(), *(time.perf_counter() for _ in steps)]
        wait = max(later - earlier for earlier, later in pairwise(moments))
        work = f"Longest wait to cancel: {name}, {n_members} members, {n_rows:,} rows"
        yield Row(work, duration(wait))


def growth() -> Iterator[Row]:
    votes = tree_votes("magic", 500, 10_000)
    masks = np.random.default_rng(0).random((2000, 500)) < 0.5
    methods: dict[str, tuple[Callable[[Votes], Any], int]] = {  # the work, and its members
        "Scoring": (lambda v: v.bare().count_masks(masks[:, : v.n_members]), 50),
        "Double fault": (lambda v: diversity.pairwise(v.bare(), "double_fault"), 50),
        "Reduce-error": (partial(prune, "reduce_error", size=15), 50),
        "SBAFDEP": (partial(prune, "sbafdep"), 50),
        "ADP, a million subsets": (partial(prune, "adp", max_evaluations=10**6), 50),
        "Exact": (partial(prune, "exact"), 20),
    }
    for name, (work, n_members) in methods.items():
        sizes = [(1000, n_members), (10_000, n_members), (1000, 10 * n_members)]
        runs = [partial(work, votes.take(np.arange(r), np.arange(m))) for r, m in sizes]
        runs[0]()
        seconds, megabytes = timed(runs[0])[0], peak_megabytes(runs[0])
        for run, what in ((runs[1], "rows"), (runs[2], "members")):
            if (name, what) != ("Exact", "members"):  # each member doubles its time
                slower, larger = timed(run)[0] / seconds, peak_megabytes(run) / megabytes
                yield Row(
                    f"{name}: ten times the {what}",
                    f"time {slower:.1f}×, memory {larger:.1f}×",
                    f"{n_members} members, 1,000 rows: {duration(seconds)}",
                )


def compiling() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", _FIRST_USE]
        cold, warm = (float(subprocess.check_output(command, env=environment)) for _ in range(2))
    measured = f"{duration(cold)} once; {duration(warm)} in later processes"
    yield Row("Compiling ADP, exact, reduce-error and SBAFDEP", measured)


GROUPS = {
    group.__name__: group
    for group in (
        *(scoring, matrices, reduce_error, sbafdep, adp, capped_adp, exact, exact_31),
        *(threads, cancelling, growth, compiling),
    )
}

if __name__ == "__main__":
    print_table(chain.from_iterable(GROUPS[name]() for name in sys.argv[1:] or GROUPS))
