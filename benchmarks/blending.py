"""Greedy blending beside AutoGluon's, which lives in an environment of its own.

    python -m venv peer && peer/bin/pip install autogluon.core
    python benchmarks/blending.py peer/bin/python

Name metrics after the interpreter, such as `roc_auc rmse`, to run only those.
`python benchmarks/blending.py --memory` measures 1,000 members on 100,000 rows instead.
"""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

N_ROWS, N_MEMBERS, ROUNDS = 10_000, 100, 50
CASES = {
    "Log loss, 2 classes": ("log_loss", 2),
    "Log loss, 10 classes": ("log_loss", 10),
    "ROC AUC": ("roc_auc", 2),
    "RMSE": ("rmse", 0),
}


def make_outputs(n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Members of uneven skill that share some of their noise, and the truth. 0 is regression."""
    rng = np.random.default_rng(0)
    shape = N_ROWS, N_MEMBERS, max(1, n_classes)
    noise = rng.normal(size=shape) * rng.uniform(0.5, 1.5, (N_MEMBERS, 1))
    noise += rng.normal(size=(N_ROWS, 1, shape[2]))
    if not n_classes:
        y = rng.normal(size=N_ROWS)
        return y[:, None] + noise[..., 0], y
    labels = rng.integers(n_classes, size=N_ROWS)
    noise[np.arange(N_ROWS), :, labels] += rng.uniform(0.5, 1.5, N_MEMBERS)
    shares = np.exp(noise) / np.exp(noise).sum(axis=2, keepdims=True)
    return shares[..., 1].copy() if n_classes == 2 else shares, labels


def fastest(work: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """The least CPU time of some runs, and the answer."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return min(seconds), result


def run_peer(case: str) -> None:
    from autogluon.core.metrics import get_metric
    from autogluon.core.models.greedy_ensemble.ensemble_selection import EnsembleSelection

    metric, n_classes = CASES[case]
    values, y = make_outputs(n_classes)
    members = list(np.ascontiguousarray(values.swapaxes(0, 1)))
    kind = {0: "regression", 2: "binary"}.get(n_classes, "multiclass")
    selection = EnsembleSelection(ROUNDS, kind, get_metric(metric, kind))
    seconds, fitted = fastest(lambda: selection.fit(members, y), 1 if n_classes else 5)
    print(json.dumps([seconds, fitted.weights_.tolist()]))


def blend(values: np.ndarray, y: np.ndarray, metric: str) -> tuple[Any, Any]:
    from ensprune import Predictions, get_pruner

    pack = Predictions.from_values if metric == "rmse" else Predictions.from_probabilities
    predictions = pack(values, y)
    return predictions, get_pruner("caruana", metric=metric, rounds=ROUNDS).prune(predictions)


def compare(peer_python: str, only: list[str]) -> None:
    print(
        "| Metric | AutoGluon | ensprune | Times faster | Its score | Ours |\n" + "|---" * 6 + "|"
    )
    for case, (metric, n_classes) in CASES.items():
        if only and metric not in only:
            continue
        command = [peer_python, __file__, "--peer", case]
        peer_seconds, weights = json.loads(subprocess.check_output(command))
        work = partial(blend, *make_outputs(n_classes), metric)
        seconds, (predictions, result) = fastest(work, 5)
        print(
            f"| {case} | {peer_seconds:.2f} s | {seconds:.3f} s | {peer_seconds / seconds:.0f} "
            f"| {predictions.score(None, weights, metric):.6f} | {result.selection_score:.6f} |"
        )


def measure_memory() -> None:
    rng = np.random.default_rng(0)
    values, y = rng.random((100_000, 1000)), rng.integers(2, size=100_000)
    for metric in ("log_loss", "brier"):
        seconds = fastest(partial(blend, values, y, metric), 1)[0]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
        print(f"{metric}: {seconds:.1f} s, peak {peak:.2f} GB with the input's 0.80 GB")


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--peer", case]:
            run_peer(case)
        case ["--memory"]:
            measure_memory()
        case [peer_python, *only]:
            compare(peer_python, only)
        case _:
            sys.exit(__doc__)
