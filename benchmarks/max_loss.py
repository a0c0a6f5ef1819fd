"""How often `max_loss=1` is broken on later rows, and how much of a forest of 100 it keeps.

python -m benchmarks.max_loss [SEEDS]
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

from ensprune import prune
from ensprune.datasets import load_dataset

N_TREES, TRAINING_ROWS, MAX_LOSS, LEAST_LATER_ROWS = 100, 1_000, 1, 1_500


def problems() -> Iterator[tuple[str, Any, Any]]:
    for name in ("magic", "landsat", "spambase"):
        data = load_dataset(name)
        rows = ~data.X.duplicated()  # a later row must be a new one
        yield name, data.X[rows].to_numpy(), data.y[rows].to_numpy()
    for n_classes in (2, 5):
        X, y = make_classification(20_000, n_informative=10, n_classes=n_classes, random_state=0)
        yield f"synthetic, {n_classes} classes", X, y


def runs(n_seeds: int) -> Iterator[dict[str, Any]]:
    for name, X, y in problems():
        for seed in range(n_seeds):
            train, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [TRAINING_ROWS])
            forest = RandomForestClassifier(N_TREES, random_state=seed).fit(X[train], y[train])
            for n_given in (500, 2_000, 8_000):
                given, later = np.split(rest, [n_given])
                if len(later) < LEAST_LATER_ROWS:
                    continue
                run = prune((X[given], y[given]), forest, max_loss=MAX_LOSS, random_state=seed)
                assert run.model is not None
                whole, kept = (model.score(X[later], y[later]) for model in (forest, run.model))
                loss = round(100 * (whole - kept), 9)
                yield {"problem": name, "given": n_given, "kept": run.result.size, "loss": loss}


if __name__ == "__main__":
    table = pd.DataFrame(runs(int(sys.argv[1]) if sys.argv[1:] else 12))
    for keys in (["given", "problem"], ["given"]):
        summary = table.assign(broken=table.loss > MAX_LOSS).groupby(keys)
        figures = {"runs": ("loss", "size"), "broken": ("broken", "sum")}
        figures |= {"median_kept": ("kept", "median"), "mean_loss": ("loss", "mean")}
        print(summary.agg(**figures).round(2), end="\n\n")
