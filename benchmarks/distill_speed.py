"""Distill on 200 members and 5,000 rows in each mode, and on a very large table of predictions.

python -m benchmarks.distill_speed
"""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import Row, duration, peak_megabytes, print_table
from ensprune import Votes, get_pruner
from ensprune.datasets import load_dataset
from ensprune.pools import make_pool

N_ROWS = 5_000


def cpu_seconds(name: str, votes: Votes) -> float:
    start = time.process_time()
    get_pruner(name, size=15, random_state=0).prune(votes)
    return time.process_time() - start


def rows() -> Iterator[Row]:
    data, rng = load_dataset("magic"), np.random.default_rng(0)
    parts = rng.permutation(len(data.y))[: 2 * N_ROWS].reshape(2, -1)
    training, held_out = ((data.X.iloc[part], data.y.iloc[part]) for part in parts)
    for kind in ("forest", "elm", "mixed"):
        start = time.process_time()
        pool = make_pool(kind, 200, 0).fit(*training)
        baseline = f"training the pool: {duration(time.process_time() - start)}"
        frozen = Votes.from_pool(pool, *held_out)
        frozen.accuracy()  # compiles
        modes = {
            "unfitted": Votes.from_pool(pool, *training, training_rows=True),
            "frozen": frozen,
            "predictions": frozen.bare(),
        }
        for mode, votes in modes.items():
            seconds = cpu_seconds("distill", votes)
            yield Row(f"{kind}, {mode}", duration(seconds), baseline)

    table = rng.integers(10, size=(100_000, 1_001), dtype=np.uint8)
    large = Votes(table[:, 1:], table[:, 0])
    seconds = cpu_seconds("distill", large)
    memory = peak_megabytes(lambda: cpu_seconds("distill", large))
    yield Row(
        "100,000 rows of random predictions, 1,000 members, 10 classes",
        f"{duration(seconds)}, {memory:.0f} MB",
        f"`reduce_error`: {duration(cpu_seconds('reduce_error', large))}",
    )


if __name__ == "__main__":
    print_table(rows())
