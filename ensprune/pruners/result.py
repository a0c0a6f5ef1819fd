"""What every pruner yields and returns."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_weights
from ensprune._io import html_facts
from ensprune._pickles import Versioned
from ensprune._words import counted
from ensprune.scoring.metrics import METRICS
from ensprune.scoring.objective import Objective, Table
from ensprune.scoring.outputs import as_indices

StopReason = Literal["completed", "no_gain", "budget"]

_SHOWN = 20  # members named in a notebook


@dataclass(frozen=True, eq=False)
class PruneResult(Versioned):
    """The members that a pruner keeps.

    Attributes:
        members: Distinct indices into the pool, sorted.
        weights: The vote weight of each of `members`.
        selection_accuracy: On the rows that chose the members, so it flatters them. It is NaN for
            numbers.
        n_evaluations: How many subsets were scored.
        stop_reason: "completed", "no_gain" or "budget".
        details: The method's extras.
        metric: The name of the metric of `selection_score`.
        member_names: The name of each of `members`; `prune` fills them in.
    """

    members: NDArray[np.intp]
    weights: NDArray[np.float64]
    selection_accuracy: float
    n_evaluations: int = 0
    stop_reason: StopReason = "completed"
    details: dict[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    metric: str = "accuracy"
    member_names: tuple[str, ...] = ()
    _score: float | None = None  # None: the accuracy

    @classmethod
    def of(
        cls,
        votes: Table | Objective,
        members: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        n_evaluations: int = 0,
        stop_reason: StopReason = "completed",
        **details: Any,
    ) -> PruneResult:
        """Check, sort and score a choice of members.

        Args:
            votes: The rows that chose them, or a search's objective on those rows.
            members: Distinct indices, or a mask.
            weights: The vote weight of each; by default 1.
            n_evaluations: How many subsets were scored.
            stop_reason: Why the search ended.
            **details: The method's extras.

        Returns:
            The result.
        """
        if members is None:
            raise ValueError("A pruner must return the indices of the members to keep, not None.")
        chosen = as_indices(members, votes.n_members, "member")
        order = np.argsort(chosen)
        chosen, weighed = chosen[order], as_weights(weights, len(chosen))[order]
        if (repeated := chosen[1:][chosen[1:] == chosen[:-1]]).size:
            raise ValueError(
                f"Member {repeated[0]} is chosen twice. List each once; to give one more votes, "
                "return PruneResult.of(votes, members, weights). A mask must hold booleans."
            )
        objective = votes if isinstance(votes, Objective) else Objective.of(votes)
        score, accuracy = objective.score_and_accuracy(chosen, weighed)
        return cls(
            chosen, weighed, accuracy, int(n_evaluations), stop_reason, details,
            metric=objective.metric.name, _score=None if score == accuracy else score,
        )  # fmt: skip

    def rescored(self, objective: Objective) -> PruneResult:
        """Score the same members and weights again.

        Args:
            objective: The rows and the metric to score them by.

        Returns:
            A copy with that metric and its scores.
        """
        return self._with_scores_of(PruneResult.of(objective, self.members, self.weights))

    def _keeps_same(self, other: PruneResult) -> bool:
        is_same = np.array_equal(self.members, other.members)
        return is_same and np.array_equal(self.weights, other.weights)

    def _with_scores_of(self, scored: PruneResult) -> PruneResult:
        return replace(
            self,
            selection_accuracy=scored.selection_accuracy,
            metric=scored.metric,
            _score=scored._score,
        )

    def __repr__(self) -> str:
        shown = ("members", "weights", "metric", "selection_score", "n_evaluations", "stop_reason")
        return f"PruneResult({', '.join(f'{name}={getattr(self, name)!r}' for name in shown)})"

    @property
    def selection_score(self) -> float:
        """The metric on the rows that chose the members, in its own units."""
        return self.selection_accuracy if self._score is None else self._score

    @property
    def size(self) -> int:
        """How many members are kept."""
        return len(self.members)

    def _repr_html_(self) -> str:
        names = self.member_names or self.members
        if (self.weights != 1).any():
            names = tuple(f"{n} (weight {w:.3g})" for n, w in zip(names, self.weights, strict=True))
        more = f" and {self.size - _SHOWN:,} more" * (self.size > _SHOWN)
        metric, score = METRICS.get(self.metric), self.selection_score
        facts = {
            f"Keeps {counted(self.size, 'member')}": ", ".join(map(str, names[:_SHOWN])) + more,
            f"Selection {metric.title if metric else self.metric}": (
                f"{metric.format(score) if metric else format(score, '.4g')}, on the rows that "
                "chose the members. Expect worse on new rows."
            ),
            "Search": f"{counted(self.n_evaluations, 'subset')} scored; {self.stop_reason}",
        }
        return html_facts(facts)


@dataclass(frozen=True, eq=False)
class Step:
    """A moment of a search.

    Attributes:
        index: Its number, from 0.
        best: The result if the search ended here.
    """

    index: int
    best: PruneResult

    @property
    def n_evaluations(self) -> int:
        """How many subsets have been scored so far."""
        return self.best.n_evaluations
