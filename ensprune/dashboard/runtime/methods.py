"""Running any registered method from a page, a user's own included."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ensprune.dashboard.runtime import work
from ensprune.dashboard.runtime.jobs import Cancelled
from ensprune.dashboard.sidebar import current_settings
from ensprune.pruners import Pruner, PruneResult, get_pruner, list_pruners, recommended_pruner
from ensprune.pruners.base import with_metric
from ensprune.pruners.exact import Exact
from ensprune.pruners.settings import parse_value
from ensprune.runs.kept import shortlist_size
from ensprune.runs.rows import Rows
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective
from ensprune.scoring.votes import Votes

N_SURVIVORS = 25  # what SBAFDEP's first stage keeps, and what the exact search does at once

_BUDGET_IN_ROWS = 2 * 10**10  # subsets times rows: a few seconds of the fastest searches
_BUDGET_IN_NUMBERS = 2**28  # in the blends of all subsets, under any other metric
_MOST_BLENDED = 15  # members of an exact search that has to blend each subset


class Method(NamedTuple):
    """A registered method, and the parameters that the visitor typed for it."""

    name: str
    typed: tuple[tuple[str, str], ...] = ()

    @property
    def parameters(self) -> dict[str, Any]:
        return {key: parse_value(text) for key, text in self.typed}

    def pruner(self, trial: Trial, seed: int, *, budgeted: bool) -> Pruner:
        """With the trial's metric, and bounded so that it suits a page."""
        pruner, _ = with_metric(get_pruner(self.name, **self.parameters), trial.metric)
        if isinstance(pruner, Exact):  # never on a budget: it would no longer be exact
            return pruner.set_params(keep=exact_scope(trial))
        if budgeted and pruner.get_params().get("max_evaluations", 0) is None:
            pruner.set_params(max_evaluations=page_budget(trial))
        return pruner.set_params(random_state=seed)


@dataclass(frozen=True, eq=False)
class Choice:
    """What a method chose. `among` is the part of the pool that it was given, if not all."""

    pruner: Pruner
    result: PruneResult
    among: tuple[int, ...] | None
    pool_size: int

    @property
    def members(self) -> NDArray[np.intp]:
        """The chosen members' places in the whole pool."""
        given = np.arange(self.pool_size) if self.among is None else np.array(self.among)
        return given[self.result.members]

    @property
    def scope(self) -> str:
        """The members that it could choose from, in words."""
        given = self.pool_size if self.among is None else len(self.among)
        searched = shortlist_size(self.result, given)
        if isinstance(self.pruner, Exact):
            return describe_scope(searched, self.pool_size)
        if searched < given:
            return f"{describe_scope(given, self.pool_size)}, which it first cut to {searched}"
        return describe_scope(given, self.pool_size)


def describe_scope(count: int, pool_size: int) -> str:
    return f"all {pool_size:,}" if count >= pool_size else f"the {count} of least double fault"


def method_labels() -> dict[str, str]:
    return {name: get_pruner(name).label for name in list_pruners()}


def best_method(trial: Trial) -> str:
    """The method that a page opens with: the paper's, or the one recommended for the metric."""
    is_the_papers_case = trial.pool is not None and trial.metric is None
    return "sbafdep" if is_the_papers_case else recommended_method(trial.rows, trial.metric)


def recommended_method(rows: Rows, metric: MetricLike | None) -> str:
    """A page's pool is trained before the method is chosen, so it counts as a frozen one."""
    mode = "predictions" if rows.holds_outputs else "frozen"
    mode = "votes" if isinstance(rows.X, Votes) else mode
    return recommended_pruner(mode, metric=metric, sized=False)


def exact_scope(trial: Trial) -> int:
    """The most members whose every subset a page scores."""
    if trial.metric is None:
        return N_SURVIVORS
    return min(_MOST_BLENDED, page_budget(trial).bit_length() - 1)


def page_budget(trial: Trial) -> int:
    """The most subsets that a search may score unasked, as a round number."""
    votes = trial.selection
    if trial.metric is None:
        budget = _BUDGET_IN_ROWS // (votes.n_rows * min(max(votes.n_classes - 1, 1), 3))
    else:
        budget = max(100, _BUDGET_IN_NUMBERS // Objective.of(votes, trial.metric).work)
    return round(budget, 1 - len(str(budget)))


def run_method(trial: Trial, method: Method, *, budgeted: bool = True) -> Choice:
    """Run a method with the trial's metric and the sidebar's seed. A failure is a ValueError."""
    pruner = method.pruner(trial, current_settings().seed, budgeted=budgeted)
    try:
        result = work.prune(trial, pruner)
    except (ValueError, Cancelled):
        raise
    except Exception as error:  # a user's own method may have any fault
        raise ValueError(f"{pruner.label} failed with {type(error).__name__}: {error}") from error
    return Choice(pruner, result, None, trial.selection.n_members)
