"""The contract that every pruner keeps, as checks that need no test framework."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from numbers import Integral
from typing import Any, get_args

import numpy as np
from sklearn.base import clone

from ensprune.pruners.base import Pruner, with_metric
from ensprune.pruners.contract_pools import identical_pool, ordinary_pool, perfect_pool
from ensprune.pruners.parametrised import parameter_names
from ensprune.pruners.result import PruneResult, Step, StopReason
from ensprune.scoring.metrics import MetricLike
from ensprune.scoring.objective import Objective
from ensprune.scoring.votes import Votes

TWO, THREE = (0, 1), (0, 1, 2)
RENAMED = (("ash", "birch", "cedar"), (-7, 2, 40))

_NAMES_A_LIMIT = re.compile(r"(at least|at most|limit\D*|must be .* from) \d")
_NAMES_SIZE = re.compile(r"(?<!zero-)\bsize\b")  # NumPy's "zero-size array" is a crash


class Breach(AssertionError):
    """One way in which a pruner breaks the contract."""


def check_pruner(pruner: Pruner | type[Pruner]) -> None:
    """Try a pruner on small pools.

    The pruner itself is not changed: copies run, with a fixed seed and with `size` lowered to fit
    each pool. It may refuse a tiny pool with a ValueError that states its limit ("at least 3
    members"), and bare predictions with any ValueError.

    Args:
        pruner: A `Pruner`, or its class.

    Raises:
        AssertionError: It lists what the pruner gets wrong.

    >>> from ensprune.pruners import ReduceError
    >>> check_pruner(ReduceError(size=5))
    """
    if isinstance(pruner, type) and issubclass(pruner, Pruner):
        pruner = pruner()
    if not isinstance(pruner, Pruner):
        raise ValueError(
            f"check_pruner takes an ensprune.Pruner or a subclass, not {pruner!r}. "
            "For a method's name, pass get_pruner(name)."
        )
    breaches: dict[str, Breach] = {}
    for name, check in CHECKS.items():
        try:
            check(pruner)
        except Breach as breach:
            breaches[name] = breach
            if check is _valid_members:  # the other checks would only repeat it
                break
    if breaches:
        lines = "".join(f"\n- {name}: {breach}" for name, breach in breaches.items())
        cause = next((breach.__cause__ for breach in breaches.values() if breach.__cause__), None)
        raise AssertionError(f"{type(pruner).__name__} breaks the contract.{lines}") from cause


def check_result(result: Any, votes: Votes, metric: MetricLike | None = None) -> None:
    """Raise unless `result` is well formed and reports its true accuracy."""
    _check_form(result, votes)
    actual = Objective.of(votes, metric).score_and_accuracy(result.members, result.weights)[1]
    _require(
        abs(result.selection_accuracy - actual) < 1e-12,
        f"selection_accuracy is {result.selection_accuracy}, but the members' vote scores "
        f"{actual}. PruneResult.of computes it.",
    )


def _valid_members(pruner: Pruner) -> None:
    for votes in (ordinary_pool(TWO), ordinary_pool(THREE)):
        with _trying(votes):
            _check_form(_copy(pruner, votes).prune(votes), votes)


def _true_accuracy(pruner: Pruner) -> None:
    for votes in (ordinary_pool(TWO), ordinary_pool(THREE)):
        with _trying(votes):
            _check_run(pruner, votes)


def _same_seed(pruner: Pruner) -> None:
    votes = ordinary_pool(THREE)
    with _trying(votes):
        reused = _copy(pruner, votes)
        first = reused.prune(votes)
        for again in (reused, reused, _copy(pruner, votes)):
            fix = "Draw only from `rng` or `self.rng()`, and keep nothing between runs."
            _require_same(first, again.prune(ordinary_pool(THREE)), "a second run", fix)


def _steps_agree(pruner: Pruner) -> None:
    votes = ordinary_pool(THREE)
    with _trying(votes):
        steps = list(_copy(pruner, votes).steps(votes))
        _require(steps and all(isinstance(s, Step) for s in steps), "steps must yield Steps.")
        fix = "Write `select` or `steps`, and leave `prune` alone."
        _require_same(_copy(pruner, votes).prune(votes), steps[-1].best, "the last step", fix)
        # Checked after the run, when a step that shares its arrays with later ones has gone stale.
        for step in steps[:: 1 + len(steps) // 50]:
            try:
                check_result(step.best, votes, _metric(pruner))
            except Breach as breach:
                raise Breach(f"in step {step.index}, {breach}") from None


def _renamed_labels(pruner: Pruner) -> None:
    votes = ordinary_pool(THREE)
    with _trying(votes):
        expected = _copy(pruner, votes).prune(votes)
    for labels in RENAMED:
        renamed = ordinary_pool(labels)
        with _trying(renamed, f"the labels {labels}"):
            result = _copy(pruner, renamed).prune(renamed)
            _require_same(expected, result, "renaming", "Use `votes.codes` and `votes.truth`.")


def _tiny_pools(pruner: Pruner) -> None:
    tiny = [ordinary_pool(THREE, n_members=n_members) for n_members in (1, 2, 3)]
    for votes in (*tiny, ordinary_pool(TWO, n_members=5, n_rows=1)):
        with _trying(votes, refusal=_NAMES_A_LIMIT):
            _check_run(pruner, votes)


def _bare_predictions(pruner: Pruner) -> None:
    votes = ordinary_pool(THREE).bare()
    with _trying(votes, "votes whose source is None", refusal=re.compile("")):
        _check_run(pruner, votes)


def _size_honoured(pruner: Pruner) -> None:
    if "size" not in parameter_names(pruner):
        return
    votes = ordinary_pool(THREE)
    for size in (1, 4):
        with _trying(votes, refusal=_NAMES_SIZE):
            kept = _copy(pruner, votes).set_params(size=size).prune(votes).size
            _require(kept == size, f"size={size} keeps {kept} members.")


def _nothing_changed(pruner: Pruner) -> None:
    votes, untouched = ordinary_pool(THREE), ordinary_pool(THREE)
    with _trying(votes):
        copy = clone(_copy(pruner, votes))
        before = repr(copy.get_params())
        copy.prune(votes)
        _require(repr(copy.get_params()) == before, "pruning changes the pruner's parameters.")
        for name in ("codes", "truth", "correct", "member_hits"):
            _require(
                np.array_equal(getattr(votes, name), getattr(untouched, name)),
                f"pruning changes votes.{name}, which other pruners share. Work on a copy.",
            )


CHECKS = {
    "valid members": _valid_members,
    "true accuracy": _true_accuracy,
    "same seed, same result": _same_seed,
    "steps agree with prune": _steps_agree,
    "renamed labels": _renamed_labels,
    "tiny pools": _tiny_pools,
    "identical members": lambda pruner: _check_unanimous(pruner, identical_pool(THREE)),
    "perfect members": lambda pruner: _check_unanimous(pruner, perfect_pool(THREE)),
    "bare predictions": _bare_predictions,
    "size honoured": _size_honoured,
    "nothing changed": _nothing_changed,
}


def _check_form(result: Any, votes: Votes) -> None:
    _require(isinstance(result, PruneResult), f"the result is {result!r}, not a PruneResult.")
    members, weights = result.members, result.weights
    fix = "PruneResult.of(votes, members, weights) builds a valid result."
    _require(
        isinstance(members, np.ndarray) and members.ndim == 1 and members.dtype.kind in "iu",
        f"members must be an array of whole numbers, not {members!r}. {fix}",
    )
    _require(
        members.size
        and members.tolist() == sorted({*members.tolist()} & {*range(votes.n_members)}),
        f"members must be one or more distinct indices into the pool, sorted, not {members}. {fix}",
    )
    _require(
        np.shape(weights) == members.shape and np.isfinite(weights).all(),
        f"weights must be one finite number for each member, not {weights}. {fix}",
    )
    _require(
        result.stop_reason in get_args(StopReason),
        f"stop_reason must be one of {get_args(StopReason)}, not {result.stop_reason!r}.",
    )


def _check_unanimous(pruner: Pruner, votes: Votes) -> None:
    with _trying(votes):
        result = _copy(pruner, votes).prune(votes)
        check_result(result, votes, _metric(pruner))
        _require(
            np.array_equal(votes.vote(result.members, result.weights), votes.codes[:, 0]),
            f"all members agree, yet the weights {result.weights} overturn their vote.",
        )


def _check_run(pruner: Pruner, votes: Votes) -> None:
    check_result(_copy(pruner, votes).prune(votes), votes, _metric(pruner))


def _metric(pruner: Pruner) -> MetricLike | None:
    return with_metric(pruner, None)[1]


def _copy(pruner: Pruner, votes: Votes) -> Pruner:
    copy: Any = deepcopy(pruner)
    copy.random_state = 0
    if isinstance(getattr(copy, "size", None), Integral):
        copy.size = min(copy.size, votes.n_members)
    return copy


@contextmanager
def _trying(votes: Votes, what: str = "", refusal: re.Pattern[str] | None = None) -> Iterator[None]:
    """Say where a breach happened. Any error is one, unless a ValueError matching `refusal`."""
    where = f"on {what or votes}"
    try:
        yield
    except Breach as breach:
        raise Breach(f"{where}, {breach}") from None
    except Exception as error:
        if not (refusal and isinstance(error, ValueError) and refusal.search(str(error))):
            raise Breach(f"{where}, it raises {type(error).__name__}: {error}") from error


def _require(condition: Any, message: str) -> None:
    if not condition:
        raise Breach(message)


def _require_same(expected: PruneResult, result: PruneResult, what: str, fix: str) -> None:
    for name in ("members", "weights"):
        old, new = getattr(expected, name), getattr(result, name)
        _require(np.array_equal(old, new), f"{what} gives the {name} {new} instead of {old}. {fix}")
