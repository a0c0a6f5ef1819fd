"""The work behind Size against accuracy: each method's subsets, seed by seed."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone

from ensprune._types import Floats, Indices
from ensprune.dashboard.runtime import work
from ensprune.dashboard.runtime.methods import (
    Choice,
    Method,
    best_method,
    describe_scope,
    exact_scope,
)
from ensprune.dashboard.sidebar import Settings, current_settings
from ensprune.dashboard.widgets.repeats import trial_at
from ensprune.diversity import rank_members
from ensprune.evaluation.exit_curve import ExitCurve, exit_curve, has_exit
from ensprune.evaluation.size_curves import (
    best_on_selection,
    curve_sizes,
    place,
    random_band,
    results_by_size,
)
from ensprune.players.sizes_data import BEST_MEMBER, BY_HAND, FRONTIER, WHOLE_POOL
from ensprune.pruners import get_pruner
from ensprune.runs.panels.early_exit import early_exit
from ensprune.runs.panels.exit_policy import ExitPolicy
from ensprune.runs.trial import Trial
from ensprune.scoring.metrics import Metric
from ensprune.scoring.objective import Objective

ALWAYS_RUN = (WHOLE_POOL, "random", "exact")  # they bring the baselines


@dataclass(frozen=True, eq=False)
class Point:
    """A subset in the picture. `scope` names the members that it could be chosen from."""

    series: str
    label: str
    members: Indices
    weights: Floats
    scope: str
    choice: Choice | None = None

    @classmethod
    def of(cls, series: str, choice: Choice) -> "Point":
        label, weights = choice.pruner.label, choice.result.weights
        return cls(series, label, choice.members, weights, choice.scope, choice)

    @classmethod
    def listed(cls, series: str, label: str, members: Sequence[int], scope: str) -> "Point":
        return cls(series, label, np.sort(members), np.ones(len(members)), scope)


@dataclass(frozen=True, eq=False)
class Found:
    """What one or several methods found at one seed. `placed` has a row for each point."""

    seed: int
    points: dict[str, Point] = field(default_factory=dict)
    band: pd.DataFrame | None = None
    exits: ExitCurve | None = None
    refusals: dict[str, str] = field(default_factory=dict)
    placed: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __add__(self, other: "Found") -> "Found":
        return Found(
            self.seed,
            self.points | other.points,
            self.band if other.band is None else other.band,
            self.exits or other.exits,
            self.refusals | other.refusals,
            pd.concat([self.placed, other.placed]),
        )

    def placed_by(self, trial: Trial, quantities: Sequence[str]) -> "Found":
        subsets = {name: (point.members, point.weights) for name, point in self.points.items()}
        return replace(self, placed=place(trial, subsets, quantities))

    @property
    def placed_with_exits(self) -> pd.DataFrame:
        return pd.concat([self.placed, self.exits and self.exits.placed])

    @property
    def table(self) -> pd.DataFrame:
        """`placed`, after each point's series, label, members and weights."""
        columns = ["series", "label", "members", "weights"]
        about = [[getattr(point, name) for name in columns] for point in self.points.values()]
        return pd.DataFrame(about, list(self.points), columns).join(self.placed)


class Plan(NamedTuple):
    """What the page asks for. With `same_members`, a method gets only the exact search's."""

    methods: tuple[Method, ...]
    budgeted: bool
    same_members: bool

    def point_names(self, trial: Trial) -> list[str]:
        """Every point that there will be, so that a link keeps its own while the work goes on."""
        n_members = trial.selection.n_members
        n_exact = min(n_members, exact_scope(trial))
        sizes = curve_sizes(n_exact if self.same_members else n_members)
        names = [method.name for method in self.methods]
        curves = [f"{name}-{size}" for name in names if has_curve(name) for size in sizes]
        frontier = [f"{FRONTIER}-{size}" for size in range(1, n_exact + 1)]
        return [*names, *curves, *frontier, BEST_MEMBER, BY_HAND]


Task = tuple[int, Plan, tuple[str, ...]]  # a seed, what to run, and the quantities to place it by


def has_curve(name: str) -> bool:
    """Whether the method takes a size. The random subsets have their band instead."""
    return name != "random" and "size" in get_pruner(name).get_params()


@contextmanager
def found_so_far(
    trial: Trial, plan: Plan, n_seeds: int, quantities: tuple[str, ...]
) -> Iterator[list[Found]]:
    """What each seed has found, the sidebar's first. The page starts over as more comes in."""
    settings = current_settings()
    # The first seed comes a method at a time, quickest first, and outlasts a change of the axes.
    in_turn = sorted(
        plan.methods,
        key=lambda each: (each.name != WHOLE_POOL, not has_curve(each.name), each.name == "exact"),
    )
    tasks: list[Task] = [(settings.seed, plan._replace(methods=(each,)), ()) for each in in_turn]
    others = range(settings.seed + 1, settings.seed + n_seeds)
    tasks += [(seed, plan, quantities) for seed in others]
    with work.filling("Pruning", _run, trial, tasks, settings) as done:
        first = Found(settings.seed)
        for task, found in zip(tasks[: len(in_turn)], done, strict=False):
            placing = work.per_trial(lambda trial, _, names, of=found: of.placed_by(trial, names))
            first += placing(trial, task, quantities)
        yield [first, *done[len(in_turn) :]]


def favourite(found: Found, means: pd.DataFrame, methods: Sequence[str], metric: Metric) -> str:
    """The best point so far on the selection rows, of the methods and the simple alternatives."""
    entered = dict.fromkeys([BEST_MEMBER, WHOLE_POOL, *methods])
    rivals = [name for each in entered for name, at in found.points.items() if at.series == each]
    return best_on_selection(means.loc[rivals], metric.name) if rivals else WHOLE_POOL


def by_hand(trial: Trial, members: Sequence[int], quantities: Sequence[str]) -> Found:
    point = Point.listed(BY_HAND, "By hand", members, _everyone(trial))
    return Found(current_settings().seed, {BY_HAND: point}).placed_by(trial, quantities)


def _run(first: Trial, task: Task, settings: Settings) -> Generator[Any, None, Found]:
    seed, plan, quantities = task
    trial = first if seed == settings.seed else (yield from trial_at(first, seed, settings))
    found = Found(seed)
    for method in plan.methods:
        try:
            found += Found(seed, (yield from _points(trial, method, plan, seed)))
        except ValueError as refusal:
            found.refusals[method.name] = str(refusal)
        except Exception as error:  # a user's own method may have any fault
            found.refusals[method.name] = f"It failed with {type(error).__name__}: {error}"
        if method.name == "random":  # what is no method comes with it
            found += Found(seed, band=(yield from random_band(trial, seed)))
            if has_exit(trial):
                policy = _policy(trial, seed)
                if trial is not first:  # a threshold means the same only under one shape of rule
                    policy = replace(policy, bend=_policy(first, settings.seed).bend)
                found += Found(seed, exits=(yield from exit_curve(trial, policy)))
    return found.placed_by(trial, quantities)


def _points(
    trial: Trial, method: Method, plan: Plan, seed: int
) -> Generator[Any, None, dict[str, Point]]:
    name, offered, among = method.name, trial.selection, None
    pruner, n_members = method.pruner(trial, seed, budgeted=plan.budgeted), offered.n_members
    if plan.same_members and name not in ("exact", WHOLE_POOL):
        among = tuple(sorted(rank_members(offered.votes)[: exact_scope(trial)].tolist()))
        offered = offered.take(members=list(among))
    step = None
    for step in pruner.steps(offered):  # noqa: B007
        yield
    if step is None:
        raise ValueError(f"{type(pruner).__name__}.steps must yield at least one Step.")
    own = Point.of(name, Choice(pruner, step.best, among, n_members))
    points = {name: own}
    if has_curve(name):
        for size, result in (yield from results_by_size(pruner, offered)).items():
            sized = clone(pruner).set_params(size=size)
            points[f"{name}-{size}"] = Point.of(name, Choice(sized, result, among, n_members))
    if name == "exact":
        for best in step.best.details["frontier"]:
            point = Point.listed(FRONTIER, "Exact frontier", best.members, own.scope)
            points[f"{FRONTIER}-{best.size}"] = point
    if name == WHOLE_POOL:
        best = Objective.of(offered, trial.metric).ranking[:1].tolist()
        points[BEST_MEMBER] = Point.listed(BEST_MEMBER, "Best member", best, _everyone(trial))
    return points


def _policy(trial: Trial, seed: int) -> ExitPolicy:
    """It asks the whole pool. A file's members are unlike, so there it asks their best blend."""
    if trial.pool is not None:
        return early_exit(trial.selection)
    pruner = Method(best_method(trial)).pruner(trial, seed, budgeted=True)
    return early_exit(trial.selection, pruner.prune(trial.selection))


def _everyone(trial: Trial) -> str:
    return describe_scope(trial.selection.n_members, trial.selection.n_members)
