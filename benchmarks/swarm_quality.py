"""How close SBAFSA comes to the exact optimum of its 25 members, beside random sampling.

    python benchmarks/swarm_quality.py

Exits with 1 unless the swarm's mean gap is below random sampling's by two standard errors.
"""

import argparse
import sys
from itertools import product

import numpy as np
import pandas as pd

from ensprune import Votes
from ensprune.datasets import load_dataset
from ensprune.pruners.exact import Exact
from ensprune.pruners.sbafdep import SBAFDEP
from ensprune.runs.trial import make_trial

# Bundled sets of the SBAFDEP paper, with two to seven classes.
DATASETS = (
    "heart", "bupa", "ionosphere", "australian", "tic-tac-toe", "german", "cmc", "car", "segment",
    "spambase",
)  # fmt: skip
POOL_KINDS = ("elm", "forest")
SWARM, RANDOM, LITERAL = "SBAFSA", "Random sampling", "SBAFSA, literal Eq. 6"


def sample_randomly(votes: Votes, n_evaluations: int, seed: int) -> np.ndarray:
    """The best of so many uniformly drawn subsets; of equals, the smallest, as for the swarm."""
    masks = np.random.default_rng([seed, 1]).random((n_evaluations, votes.n_members)) < 0.5
    return np.flatnonzero(masks[np.lexsort((masks.sum(axis=1), -votes.count_masks(masks)))[0]])


def measure(dataset: str, kind: str, seed: int) -> list[dict[str, object]]:
    """One record for each search of one pool. Random sampling gets the swarm's evaluations."""
    trial = make_trial(load_dataset(dataset), kind, 200, seed)
    votes = trial.selection
    swarm = SBAFDEP(random_state=seed).prune(votes)
    budget, survivors = swarm.n_evaluations, swarm.details["survivors"]
    exact = Exact(keep=25).prune(votes)
    literal = SBAFDEP(moves="sigmoid", random_state=seed).prune(votes)
    sampled = survivors[sample_randomly(votes.take(members=survivors), budget, seed)]
    searches = {
        SWARM: (swarm.members, budget),
        LITERAL: (literal.members, literal.n_evaluations),
        RANDOM: (sampled, budget),
        "Exact search": (exact.members, exact.n_evaluations),
    }
    return [
        {
            "pool": (dataset, kind, seed),
            "search": name,
            "gap": 100 * (exact.selection_accuracy - votes.accuracy(members)),
            "selection": 100 * votes.accuracy(members),
            "test": 100 * trial.test.accuracy(members),
            "whole_test": 100 * trial.test.accuracy(),
            "evaluations": evaluations,
        }
        for name, (members, evaluations) in searches.items()
    ]


def with_error(values: pd.Series, sign: str = "") -> str:
    return f"{values.mean():{sign}.2f} ± {values.sem():.2f}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5, help="pools per dataset and kind")
    pools = list(product(DATASETS, POOL_KINDS, range(parser.parse_args().seeds)))
    records = pd.DataFrame([record for pool in pools for record in measure(*pool)])

    print(f"{len(pools)} pools of 200. Points of accuracy, mean ± standard error.\n")
    print(
        "| Search | Gap to the optimum | Optimum found | Selection | Test | Test minus whole pool "
        "| Evaluations |\n|---|---|---|---|---|---|---|"
    )
    for name, runs in records.groupby("search", sort=False):
        print(
            f"| {name} | {with_error(runs.gap)} | {(runs.gap == 0).sum()} of {len(runs)} "
            f"| {runs.selection.mean():.2f} | {runs.test.mean():.2f} "
            f"| {with_error(runs.test - runs.whole_test, '+')} | {runs.evaluations.mean():,.0f} |"
        )

    def against_random(column: str, name: str) -> pd.Series:
        by_pool = records.pivot(index="pool", columns="search", values=column)
        return by_pool[name] - by_pool[RANDOM]

    print(f"\nWhole pool on the test rows: {records.whole_test.mean():.2f}")
    for name in SWARM, LITERAL:
        selection, test = (with_error(against_random(c, name), "+") for c in ("selection", "test"))
        print(f"{name} minus random sampling, paired: selection {selection}, test {test}")
    lead = against_random("selection", SWARM)
    return 0 if lead.mean() > 2 * lead.sem() else 1


if __name__ == "__main__":
    sys.exit(main())
