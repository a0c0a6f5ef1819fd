"""How long shrinking takes, and how fast its models are: `python -m benchmarks.shrink_speed`.

Give `--large` for a forest of 500 trees on 100,000 rows, which takes minutes to train. Times are
processor seconds, on one thread.
"""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from benchmarks.harness import Row, duration, print_table
from ensprune import shrink
from ensprune._generators import completed
from ensprune._words import in_bytes
from ensprune.datasets import load_dataset
from ensprune.runs.rows import Rows
from ensprune.shrinking.search import frontier_steps

SPEED_DATASETS = ("landsat", "segment", "spambase", "yeast")
BATCH_ROWS = 10_000


def processor_time(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    answer = work()
    return time.process_time() - start, answer


def usual_rows(name: str) -> Iterator[Row]:
    """The whole frontier, then the least speed-up of any model from a thirtieth down."""
    data = load_dataset(name)
    X, y, rng = data.X.to_numpy(float), data.y.to_numpy(), np.random.default_rng(0)
    train, unseen = np.split(rng.permutation(len(y)), [min(5_000, int(0.8 * len(y)))])
    forest = RandomForestClassifier(200, random_state=0)
    training, _ = processor_time(lambda: forest.fit(X[train], y[train]))
    work = frontier_steps(forest, Rows(X[unseen], y[unseen]), Rows(X[train], y[train]), seed=0)
    seconds, frontier = processor_time(lambda: completed(work))
    title = f"The frontier: {name}, {len(train):,} rows, {forest.n_classes_} classes"
    yield Row(title, duration(seconds), f"training: {duration(training)}")

    small = [p.model for p in frontier.points if p.n_bytes <= frontier.whole.n_bytes // 30]
    for n_rows in (1, BATCH_ROWS):
        table = X[rng.choice(len(y), n_rows)]
        whole, *others = (
            min(processor_time(partial(model.predict, table))[0] for _ in range(3))
            for model in (forest, *small)
        )
        slowest = max(others)
        measured = f"{duration(slowest)}, {whole / slowest:.1f} times as fast"
        title = f"Predicting {n_rows:,}, the slowest of {len(small)} models"
        yield Row(title, measured, f"forest: {duration(whole)}")


def large_rows() -> Iterator[Row]:
    X, y = make_classification(140_000, 10, n_informative=7, n_classes=3, random_state=0)
    train, unseen, test = zip(*(np.split(part, [100_000, 120_000]) for part in (X, y)), strict=True)
    forest = RandomForestClassifier(500, random_state=0)
    training, _ = processor_time(lambda: forest.fit(*train))
    seconds, small = processor_time(
        lambda: shrink(forest, unseen[0], unseen[1], max_bytes="5MB", train=train, random_state=0)
    )
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    title = "The frontier: 500 trees, 100,000 rows"
    yield Row(title, duration(seconds), f"training: {duration(training)}")
    own = f"forest: {in_bytes(small.full_n_bytes)}"
    yield Row("The peak memory of that process", in_bytes(peak), own)
    after, before = (f"{model.score(*test):.1%}" for model in (small.model, forest))
    yield Row(f"Test accuracy at {in_bytes(small.n_bytes)}", after, f"forest: {before}")


def main() -> None:
    with threadpool_limits(1):
        if sys.argv[1:] == ["--large"]:
            print_table(large_rows())
        else:
            print_table(row for name in SPEED_DATASETS for row in usual_rows(name))


if __name__ == "__main__":
    main()
