"""GASEN: evolve a weight for every member, and keep the heavy ones."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ensprune._checks import check_number
from ensprune.kernels.methods.weighted import WeightedScorer
from ensprune.optimizers.genetic import evolve_genes
from ensprune.pruners.base import MetricPruner, parameters
from ensprune.pruners.bit_search import stop_reason
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.objective import Blending, Objective, Table


@parameters
class GASEN(MetricPruner):
    """Evolve the weights of a weighted vote; members above a threshold then vote as equals.

    Attributes:
        threshold: A share of the total weight. None is an equal share, which about half exceed.
    """

    title = "GASEN"
    authors = "Zhou et al. 2002"
    citation = (
        "Zhou, Wu and Tang (2002). Ensembling neural networks: many could be better than all. "
        "Artificial Intelligence 137."
    )
    fidelity = "reconstructed"
    departures = (
        "Built from the SBAFDEP paper's outline: random weights, a genetic algorithm, a threshold.",
        "Fitness is the accuracy of the weighted vote on the selection rows.",
        "The genetic operators, their rates, the population and the generations are ours.",
    )

    threshold: float | None = None
    population: int = 50
    generations: int = 100
    max_evaluations: int | None = None

    def steps(self, votes: Table) -> Iterator[Step]:
        threshold = 1 / votes.n_members if self.threshold is None else self.threshold
        check_number("threshold", threshold, 0, 1, whole=False)
        objective = self._objective(votes)
        search = evolve_genes(
            _merits(objective), votes.n_members, self.population, self.generations, self.rng(),
            self.max_evaluations,
        )  # fmt: skip
        record = -np.inf
        for index, elite in enumerate(search):
            if elite.fitness > record:
                record, shares = elite.fitness, elite.genes / elite.genes.sum()
                best = PruneResult.of(objective, heavy(shares, threshold), evolved_weights=shares)
            reason = stop_reason(elite.out_of_budget)
            yield Step(index, replace(best, n_evaluations=elite.n_evaluations, stop_reason=reason))


def _merits(objective: Objective) -> Callable[[np.ndarray], np.ndarray]:
    """What scores a batch of weightings, (weightings, members)."""
    if not isinstance(objective, Blending):
        votes = objective.outputs.votes
        return WeightedScorer(votes.codes, votes.truth, votes.n_classes)
    everyone, nobody = np.arange(objective.n_members), np.zeros(objective.n_members)
    return lambda genes: objective.merits_around(nobody, np.tile(everyone, (len(genes), 1)), genes)


def heavy(shares: np.ndarray, threshold: float) -> np.ndarray:
    """The members above the threshold, or the heaviest if there are none."""
    above = np.flatnonzero(shares > threshold)
    return above if len(above) else shares.argmax(axis=0, keepdims=True)
