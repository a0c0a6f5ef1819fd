"""What every pruner is."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Generator, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, ClassVar, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ensprune._checks import as_seed, check_number
from ensprune._generators import completed
from ensprune._pickles import Versioned
from ensprune._types import Seed
from ensprune.pruners.parametrised import Parametrised
from ensprune.pruners.result import PruneResult, Step
from ensprune.scoring.metrics import MetricLike, as_metric
from ensprune.scoring.objective import Objective, Table, check_outputs
from ensprune.scoring.outputs import Outputs
from ensprune.scoring.votes import Votes

FIDELITIES = ("source opened", "secondary source", "reconstructed", "own")

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def parameters(cls: Class) -> Class:
    """Make a pruner's annotated attributes its keyword parameters, after those it inherits.

    Args:
        cls: A subclass of `Pruner`.

    Returns:
        The same class, with a constructor.
    """
    dataclass(kw_only=True, repr=False, eq=False)(cls)
    return cls


def _with_random_state(init: Callable[..., None]) -> Callable[..., None]:
    """The constructor, with `random_state` in the signature that `clone` and `set_params` read."""
    signature = inspect.signature(init)
    if "random_state" in signature.parameters:
        return init

    @wraps(init)
    def seeded_init(self: Pruner, *args: Any, random_state: Seed = None, **kwargs: Any) -> None:
        init(self, *args, **kwargs)
        if random_state is not None:
            self.random_state = random_state

    seed = inspect.Parameter("random_state", inspect.Parameter.KEYWORD_ONLY, default=None)
    extended = sorted([*signature.parameters.values(), seed], key=lambda each: each.kind)
    seeded_init.__signature__ = signature.replace(parameters=extended)  # type: ignore[attr-defined]
    return seeded_init


def _on_any_table(steps: Callable[[Any, Any], Iterator[Step]]) -> Any:
    """`steps`, handed the table in the form that its method reads."""

    @wraps(steps)
    def adapted(self: Pruner, votes: Table) -> Iterator[Step]:
        check_outputs(votes)
        if self._reads_any_table or (read := self._counted_votes(votes)) is votes:
            return steps(self, votes)
        return _rescored(steps(self, read), Objective.of(votes))

    return adapted


def _rescored(steps: Iterator[Step], objective: Objective) -> Iterator[Step]:
    scored = None
    for step in steps:
        if scored is None or not scored._keeps_same(step.best):
            scored = step.best.rescored(objective)
        yield replace(step, best=step.best._with_scores_of(scored))


@parameters
class Pruner(Versioned, Parametrised):
    """Chooses members from `Votes`. A subclass writes `select`, or overrides `steps`.

    As in scikit-learn, the constructor only stores its arguments. Every pruner takes
    `random_state`: it is added to a constructor that leaves it out.

    A subclass only ever sees unweighted `Votes`. Probabilities arrive as the labels that they
    imply, and weighted rows as repeated ones. Its result is then scored on the table as given.

    Args:
        random_state: Seeds the generator that `rng` returns: a number, a `Generator`, a
            `RandomState`, or None for a fresh draw.

    Attributes:
        title: The method's name in prose.
        authors: Who published it, and when.
        citation: Where.
        fidelity: How it is known: one of `FIDELITIES`.
        departures: Each way in which this differs from the source, or fills a gap in it.
        needs_holdout: False if it can choose on the rows that trained the members.
    """

    title: ClassVar[str] = ""
    authors: ClassVar[str] = ""
    citation: ClassVar[str] = ""
    fidelity: ClassVar[str] = "own"
    departures: ClassVar[tuple[str, ...]] = ()
    needs_holdout: ClassVar[bool] = True
    _reads_any_table: ClassVar[bool] = False

    random_state: Seed = None

    def __init_subclass__(cls, **kwargs: Any) -> None:
        if "__init__" in vars(cls):
            cls.__init__ = _with_random_state(cls.__init__)  # type: ignore[method-assign]
        if "steps" in vars(cls):
            cls.steps = _on_any_table(cls.steps)  # type: ignore[method-assign]
        super().__init_subclass__(**kwargs)

    @property
    def label(self) -> str:
        """The name to show. A reconstruction is only "after" its authors."""
        title = self.title or type(self).__name__
        return f"{title} (after {self.authors})" if self.fidelity == "reconstructed" else title

    def select(self, votes: Votes, rng: np.random.Generator) -> ArrayLike | PruneResult:
        """Choose the members in one go.

        Args:
            votes: The rows to choose on.
            rng: The source of any random numbers.

        Returns:
            The indices of the members to keep, or a whole result.
        """
        raise NotImplementedError(f"{type(self).__name__} must define `select` or `steps`.")

    @_on_any_table
    def steps(self, votes: Votes) -> Iterator[Step]:
        """Search, a bounded piece at a time.

        Args:
            votes: The rows to choose on.

        Yields:
            A `Step` after each piece. The last one's `best` is the result.
        """
        chosen = self.select(votes, self.rng())
        yield Step(0, chosen if isinstance(chosen, PruneResult) else PruneResult.of(votes, chosen))

    def prune(self, votes: Table) -> PruneResult:
        """Run the search to its end.

        Args:
            votes: The rows to choose on, as `Votes` or `Predictions`.

        Returns:
            The members to keep, and their weights.
        """
        return completed(self._pruning(votes))

    def _pruning(self, votes: Table) -> Generator[None, None, PruneResult]:
        last = None
        for last in self.steps(votes):  # noqa: B007
            yield
        if not isinstance(last, Step):
            raise ValueError(
                f"{type(self).__name__}.steps must yield at least one Step, "
                "such as Step(0, PruneResult.of(votes, members))."
            )
        best = last.best
        if not isinstance(best, PruneResult):
            return best  # for check_pruner to explain
        kept = set(np.ravel(best.members).tolist())
        names = [name for index, name in enumerate(votes.member_names) if index in kept]
        return replace(best, member_names=tuple(names))

    @property
    def _needs_votes(self) -> bool:
        """Whether any part of it counts right and wrong votes, even under another metric."""
        return not self._reads_any_table

    def _counted_votes(self, table: Table) -> Votes:
        """Return `table` as right and wrong votes, on rows that all count alike."""
        check_suits(self, regression=table.classes is None)
        return table.votes._plain()

    def rng(self) -> np.random.Generator:
        """Start the random numbers of one run.

        Returns:
            A generator that follows `random_state`.
        """
        return np.random.default_rng(as_seed(self.random_state))


@parameters
class MetricPruner(Pruner):
    """A method that maximises a score. It is handed `Votes` or `Predictions` as they are.

    Attributes:
        metric: What to optimise, such as "roc_auc". None is accuracy, or RMSE for numbers.
    """

    _reads_any_table: ClassVar[bool] = True

    metric: MetricLike | None = None

    def _objective(self, table: Table) -> Objective:
        objective = Objective.of(table, self.metric)
        if not (objective.counts_rows or np.isfinite(objective.member_merits).any()):
            raise ValueError(
                f"The metric {objective.metric.name} is undefined on these {table.n_rows:,} rows. "
                "ROC AUC needs at least 2 classes, and R² at least 2 rows."
            )
        return objective


@parameters
class GreedyPruner(MetricPruner):
    """A search that adds or removes members, and so can keep to a budget.

    Attributes:
        max_cost: The most that the kept members may cost together; `details["cost"]` is their cost.
    """

    max_cost: float | None = None


def with_metric(pruner: Pruner, metric: MetricLike | None) -> tuple[Pruner, MetricLike | None]:
    """The pruner with `metric` in place of its own None, and the metric that is then in force."""
    if not isinstance(pruner, MetricPruner):
        return pruner, metric
    if metric is None:
        return pruner, pruner.metric
    if pruner.metric is not None and as_metric(pruner.metric) != as_metric(metric):
        raise ValueError(
            f"The pruner's metric is {as_metric(pruner.metric)}, which conflicts with the metric "
            f"{as_metric(metric)}. Name it once."
        )
    return deepcopy(pruner).set_params(metric=metric), metric


def check_suits(pruner: Pruner, *, regression: bool) -> None:
    """Raise a ValueError if the method counts votes, and the members will give numbers."""
    if regression and pruner._needs_votes:
        raise ValueError(
            f"{pruner.label} reads right and wrong votes, and these members predict numbers. "
            "Use a method such as caruana, reduce_error, forward, backward or exact."
        )


def check_size(size: int, n_members: int) -> None:
    """Raise a ValueError unless the pool has `size` members to keep."""
    check_number("size", size, 1)
    if size > n_members:
        raise ValueError(
            f"size is {size:,}, but the pool has only {n_members:,} members. "
            f"Ask for at most {n_members:,}."
        )


def size_or_share(size: int | None, share: float, votes: Outputs) -> int:
    """The size asked for, checked, or else that share of the pool."""
    if size is None:
        return max(1, round(share * votes.n_members))
    check_size(size, votes.n_members)
    return int(size)


def by_accuracy(votes: Votes) -> NDArray[np.intp]:
    """The members, most accurate first. Ties: lower index."""
    return np.argsort(-votes.member_hits, kind="stable")
