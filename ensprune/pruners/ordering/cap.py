"""CAP: collective agreement-based pruning."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ensprune._checks import check_choice
from ensprune.diversity.pairs import label_counts
from ensprune.kernels.methods.ordering import count_matches, sum_over_cells
from ensprune.pruners.base import Pruner, parameters
from ensprune.pruners.criteria import whole_logs
from ensprune.pruners.ordering.base import Prefix
from ensprune.pruners.result import Step, StopReason
from ensprune.scoring.votes import Votes

PATIENCE = 5

Agreement = Callable[[NDArray[Any]], NDArray[np.float64]]  # of every member with some labels


@parameters
class CAP(Pruner):
    """Keep adding the member that agrees most with the truth and least with those chosen.

    A subset's merit is its members' total agreement with the truth, over the square root of its
    size plus the agreement of all its ordered pairs.

    Attributes:
        agreement: "symmetric_uncertainty" of the labels, or their "kappa" floored at 0.
    """

    title = "CAP"
    authors = "Rokach 2009"
    citation = (
        "Rokach (2009). Collective-agreement-based pruning of ensembles. Computational Statistics "
        "and Data Analysis 53(4), 1015-1026."
    )
    fidelity = "reconstructed"
    departures = (
        "The SBAFDEP paper gives the idea. The merit formula was not checked against the source.",
        "The search is greedy, not best-first, and ends after five additions with no new best.",
    )

    agreement: Literal["symmetric_uncertainty", "kappa"] = "symmetric_uncertainty"

    def steps(self, votes: Votes) -> Iterator[Step]:
        check_choice("agreement", self.agreement, AGREEMENTS)
        agreement_with = AGREEMENTS[self.agreement](votes)
        with_truth = agreement_with(votes.truth.astype(votes.codes.dtype))
        with_chosen = np.zeros(votes.n_members)
        prefix, relevance, redundancy, record = Prefix(votes), 0.0, 0.0, -1.0
        for index in range(votes.n_members):
            redundancies = redundancy + 1 + 2 * with_chosen
            merits = np.round((relevance + with_truth) / np.sqrt(redundancies), 12)
            member = prefix.highest(merits)
            prefix.add(member)
            relevance, redundancy = relevance + with_truth[member], redundancies[member]
            if merits[member] > record:
                best, record = prefix.result(), merits[member]
                best.details["merit"] = float(record)
            stalled = len(prefix) - best.size == PATIENCE
            reason: StopReason = "no_gain" if stalled else "completed"
            yield Step(index, replace(best, n_evaluations=prefix.n_evaluations, stop_reason=reason))
            if stalled:
                return
            with_chosen += agreement_with(votes.codes[:, member])


def _symmetric_uncertainty(votes: Votes) -> Agreement:
    """2 I(A; B) / (H(A) + H(B)), or 0 if both are constant."""
    n_log_n = np.arange(votes.n_rows + 1) * whole_logs(votes.n_rows)
    own = n_log_n[-1] - n_log_n[label_counts(votes)].sum(axis=1)  # entropy, times the rows

    def agreement_with(labels: NDArray[Any]) -> NDArray[np.float64]:
        apart = own + n_log_n[-1] - n_log_n[np.bincount(labels)].sum()
        joint = n_log_n[-1] - sum_over_cells(votes.codes.T, labels, votes.n_classes + 1, n_log_n)
        return 2 * np.maximum(apart - joint, 0) / np.maximum(apart, 1)

    return agreement_with


def _kappa(votes: Votes) -> Agreement:
    """Cohen's kappa floored at 0, or 1 if both always give the same single label."""
    counts, n = label_counts(votes), votes.n_rows

    def agreement_with(labels: NDArray[Any]) -> NDArray[np.float64]:
        by_chance = counts @ np.bincount(labels, minlength=votes.n_classes + 1)
        beyond = np.maximum(n * count_matches(votes.codes.T, labels) - by_chance, 0)
        return np.divide(beyond, n**2 - by_chance, out=np.ones(len(counts)), where=by_chance < n**2)

    return agreement_with


AGREEMENTS = {"symmetric_uncertainty": _symmetric_uncertainty, "kappa": _kappa}
