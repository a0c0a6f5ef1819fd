"""What Distill's parts add, on the development datasets: `python -m benchmarks.distill_parts`.

Pools of 200 are cut to 15 in the unfitted mode, with one part of the method changed at a time.
"""

import tomllib
from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd

from ensprune.datasets import load_dataset
from ensprune.datasets.splits import split_fold
from ensprune.diversity.orderings import random_orders
from ensprune.pruners.distill.method import Distill
from ensprune.runs.trial import make_trial
from ensprune.studies.config import FOLDER
from ensprune.studies.papers.reproduction import markdown_table

KINDS = ("forest", "elm", "mixed")
N_MEMBERS, SIZE, MAX_ROWS, N_FOLDS, N_SPLITS = 200, 15, 1000, 5, 10


def no_trust(*_: Any) -> float:
    return 0.0


def no_swaps(*_: Any) -> list[Any]:
    return []


NO_OPINION = {"teacher.trust": no_trust}
NO_SHARPENING = {"teacher.SHARPNESS": 1}
FEW_NEIGHBOURS = {"synthetic.N_NEIGHBOURS": 5}
VARIANTS: dict[str, dict[str, Any]] = {
    "Distill as it is": {},
    "No second opinion": NO_OPINION,
    "No sharpening": NO_SHARPENING,
    "5 neighbours, not 40": FEW_NEIGHBOURS,
    "All three: plain imitation, with labels": NO_OPINION | NO_SHARPENING | FEW_NEIGHBOURS,
    "No training labels": {"method.TRAINING_WEIGHT": 0},
    "Training labels alone": {"method.TRAINING_WEIGHT": 10**6},
    "No swaps": {"method.swaps": no_swaps},
}


def gains(name: str, kind: str, repeat: int) -> dict[str, float]:
    """Test accuracy over the mean random subset, in points."""
    data = load_dataset(name)
    rows = np.random.default_rng(0).permutation(len(data.y))[:MAX_ROWS]
    data = replace(data, X=data.X.iloc[rows], y=data.y.iloc[rows])
    split = split_fold(data.y, repeat % N_FOLDS, N_FOLDS, random_state=repeat // N_FOLDS)
    trial = make_trial(data, kind, N_MEMBERS, repeat, split=split, holdout=False)
    scores = {"Whole pool": trial.test.accuracy()}
    for variant, changes in VARIANTS.items():
        with ExitStack() as stack:
            for target, value in changes.items():
                stack.enter_context(patch(f"ensprune.pruners.distill.{target}", value))
            kept = Distill(size=SIZE, random_state=repeat).prune(trial.selection).members
        scores[variant] = trial.test.accuracy(kept)
    random = trial.test.score_masks(random_orders(N_MEMBERS, 200, repeat) < SIZE).mean()
    return {variant: 100 * (score - random) for variant, score in scores.items()}


def main() -> None:
    names = tomllib.loads((FOLDER / "distill-datasets.toml").read_text())["development"]
    cells = list(product(names, KINDS, range(N_SPLITS)))
    found = joblib.Parallel(-1)(joblib.delayed(gains)(*cell) for cell in cells)
    index = pd.MultiIndex.from_tuples(cells, names=["dataset", "pool", "repeat"])
    by_pool = pd.DataFrame(found, index).groupby(["pool", "dataset"]).mean().groupby("pool")
    cell = by_pool.mean().map("{:+.2f}".format) + by_pool.sem().map(" ± {:.2f}".format)
    print(markdown_table(cell.T[list(KINDS)].reset_index(names="Variant")))


if __name__ == "__main__":
    main()
