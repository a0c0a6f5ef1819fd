"""How often `shrink` breaks `max_loss=1` on later rows, and how much of a forest of 100 it keeps.

python -m benchmarks.shrink_max_loss [SEEDS]

Odd seeds are given the training rows too. Ten seeds take about five minutes, and one half a minute.
"""

import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from benchmarks.max_loss import LEAST_LATER_ROWS, MAX_LOSS, N_TREES, TRAINING_ROWS, problems
from ensprune import shrink

DEVELOPED_ON = ("magic",)


def runs(n_seeds: int) -> Iterator[dict[str, Any]]:
    for name, X, y in (problem for problem in problems() if problem[0] not in DEVELOPED_ON):
        for seed in range(n_seeds):
            train, rest = np.split(np.random.default_rng(seed).permutation(len(y)), [TRAINING_ROWS])
            forest = RandomForestClassifier(N_TREES, random_state=seed).fit(X[train], y[train])
            how: dict[str, Any] = {"train": (X[train], y[train]) if seed % 2 else None}
            for n_given in (500, 2_000):
                given, later = np.split(rest, [n_given])
                if len(later) < LEAST_LATER_ROWS:
                    continue
                small = shrink(forest, X[given], y[given], None, MAX_LOSS, random_state=seed, **how)
                whole, kept = (model.score(X[later], y[later]) for model in (forest, small.model))
                yield {
                    "problem": name,
                    "given": n_given,
                    "with_train": bool(seed % 2),
                    "kept": small.n_bytes / small.full_n_bytes,
                    "loss": round(100 * (whole - kept), 9),
                }


if __name__ == "__main__":
    table = pd.DataFrame(runs(int(sys.argv[1]) if sys.argv[1:] else 10))
    table = table.assign(broken=table.loss > MAX_LOSS, whole=table.kept == 1)
    figures = {"runs": ("loss", "size"), "broken": ("broken", "sum"), "whole": ("whole", "sum")}
    figures |= {"median_share_of_bytes": ("kept", "median"), "mean_loss": ("loss", "mean")}
    for keys in (["given", "problem"], ["given", "with_train"], ["given"]):
        print(table.groupby(keys).agg(**figures).round(3).to_string(), end="\n\n")
