"""Heavy work, done once for each trial.

Work on a named dataset is shared by all visitors. Work on any other trial, an upload above all,
stays in the visitor's own session. Results are shared objects: never alter one.

Long work runs in another process. So its arguments, yields and result must be picklable, and it
cannot use Streamlit or other cached work.
"""

import functools
from collections.abc import Callable, Generator, Hashable, Iterable, Sequence
from contextlib import AbstractContextManager
from typing import Any, Concatenate, NamedTuple, ParamSpec, TypeVar

import streamlit as st

from ensprune.dashboard.runtime.jobs import finish, finish_each
from ensprune.dashboard.runtime.store import Store
from ensprune.datasets import Dataset, load_dataset
from ensprune.pruners.base import Pruner, PruneResult
from ensprune.runs.rows import Rows
from ensprune.runs.trial import Trial, make_trial, trial_steps

P = ParamSpec("P")
T = TypeVar("T")
Dials = tuple[tuple[str, Any], ...]

_SHARED = Store(max_bytes=768 * 2**20)
_PRIVATE_BYTES = 256 * 2**20


class _Origin(NamedTuple):
    """The settings that made a trial. Work on it is cached under them."""

    settings: Hashable
    is_shared: bool

    @property
    def store(self) -> Store:
        return _SHARED if self.is_shared else private_store()


def shared_trial(dataset: str, kind: str, size: int, seed: int, dials: Dials = ()) -> Trial:
    """The trial on a dataset of the catalog, trained once for all visitors, as long work."""
    origin = _Origin((dataset, kind, size, seed, dials), is_shared=True)
    return _trained(origin, shared_dataset(dataset), kind, size, seed, dials)


def private_trial(rows: Rows, kind: str, size: int, seed: int, dials: Dials = ()) -> Trial:
    """The trial on this visitor's upload, as long work."""
    origin = _Origin((kind, size, seed, dials), is_shared=False)
    return _trained(origin, rows, kind, size, seed, dials)


def uploaded_trial(predictions: Rows, seed: int) -> Trial:
    """The trial of the votes in this visitor's file of predictions."""
    origin = _Origin(seed, is_shared=False)
    make = functools.partial(make_trial, predictions, random_state=seed)
    trial = origin.store.get_or_make(seed, lambda: make().on_votes())
    return _marked(trial, origin)


def shared_dataset(name: str) -> Dataset:
    return _SHARED.get_or_make(name, lambda: load_dataset(name))


def first_members(trial: Trial, size: int) -> Trial:
    """`trial.first(size)`, made so that work on it is cached like work on the trial itself."""
    return made_from(trial, trial.first(size), size)


def made_from(trial: Trial, other: Trial, how: Hashable) -> Trial:
    """Let work on `other` be cached, under the settings of `trial` and `how` it was changed."""
    origin = _origin(trial)
    return _marked(other, origin._replace(settings=(origin.settings, how)))


def private_store() -> Store:
    """This visitor's own cache, which ends with the session."""
    return st.session_state.setdefault("_private_store", Store(_PRIVATE_BYTES))


def forget_private_work() -> None:
    for key in ("_private_store", "_jobs", "_cancelled"):
        st.session_state.pop(key, None)


def per_trial(
    function: Callable[Concatenate[Trial, P], T],
) -> Callable[Concatenate[Trial, P], T]:
    """Cache `function(trial, ...)`. Its other arguments must be hashable, its result picklable."""

    @functools.wraps(function)
    def cached(trial: Trial, /, *args: P.args, **kwargs: P.kwargs) -> T:
        store, key = _place(trial, _call(function, args, kwargs))
        return store.get_or_make(key, lambda: function(trial, *args, **kwargs))

    return cached


def long_work(
    label: str,
) -> Callable[
    [Callable[Concatenate[Trial, P], Generator[Any, None, T]]], Callable[Concatenate[Trial, P], T]
]:
    """Like `per_trial`, for a generator: calling it gives what the generator returns.

    It should yield several times a second: the share done (a float), a few words, or anything
    else just to let go. If it takes long, the page shows that beside `label` and a Cancel button.
    """

    def decorate(
        function: Callable[Concatenate[Trial, P], Generator[Any, None, T]],
    ) -> Callable[Concatenate[Trial, P], T]:
        @functools.wraps(function)
        def run(trial: Trial, /, *args: P.args, **kwargs: P.kwargs) -> T:
            place = _place(trial, _call(function, args, kwargs))
            return finish(label, lambda: function(trial, *args, **kwargs), *place)

        return run

    return decorate


def watch(
    label: str,
    function: Callable[..., Generator[Any, None, T]],
    trial: Trial,
    *args: Hashable,
    show: Callable[[Any], object],
) -> T:
    """`function(trial, *args)` as long work that is shown while it runs.

    If it takes long, `show` draws its latest yield, and the page starts over now and then to draw
    a later one. This returns only in a run that has not called `show`.
    """
    place = _place(trial, _call(function, args, {}))
    return finish(label, lambda: function(trial, *args), *place, on_wait=show, refresh=True)


def filling(
    label: str,
    function: Callable[..., Generator[Any, None, T]],
    trial: Trial,
    items: Iterable[Hashable],
    *args: Hashable,
) -> AbstractContextManager[list[T]]:
    """`function(trial, item, *args)` for each item, as long work that fills a page in.

    The `with` block gets the results of the first items that have finished, and should draw the
    rest of the page. The page then starts over as more come in, until the end or Cancel.
    """
    starts: dict[Hashable, Any] = {}
    for item in items:
        _, key = _place(trial, _call(function, (item, *args), {}))
        starts[key] = functools.partial(function, trial, item, *args)
    return finish_each(label, starts, _origin(trial).store)


def prune(
    trial: Trial,
    pruner: Pruner,
    members: Sequence[int] | None = None,
    *,
    on_wait: Callable[[], object] | None = None,
) -> PruneResult:
    """The pruner's result on the selection rows, as long work.

    Given `members`, it sees only those, and the result's indices count within them. `on_wait` is
    called once if the work turns out slow, before its progress appears.
    """
    chosen = None if members is None else tuple(map(int, members))
    selection = trial.selection

    def search() -> Generator[str, None, PruneResult]:
        votes = selection if chosen is None else selection.take(members=list(chosen))
        step = None
        for step in pruner.steps(votes):
            yield f"{step.n_evaluations:,} subsets scored"
        if step is None:
            raise ValueError(f"{type(pruner).__name__}.steps must yield at least one Step.")
        return step.best

    call: Any = (type(pruner), repr(pruner.get_params()), chosen)
    meanwhile = None if on_wait is None else lambda _: on_wait()
    return finish(pruner.label, search, *_place(trial, call), on_wait=meanwhile)


def _call(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Hashable:
    # Pages are run afresh each time, all as __main__, so the file tells their functions apart.
    return function.__code__.co_filename, function.__qualname__, args, frozenset(kwargs.items())


def _trained(
    origin: _Origin, rows: Dataset | Rows, kind: str, size: int, seed: int, dials: Dials
) -> Trial:
    start = functools.partial(trial_steps, rows, kind, size, seed, **dict(dials))
    return _marked(finish("Training the pool", start, origin.store, origin.settings), origin)


def _marked(trial: Trial, origin: _Origin) -> Trial:
    # Not a field, which `dataclasses.replace` would pass on to a trial that differs.
    vars(trial).setdefault("origin", origin)
    return trial


def _origin(trial: Trial) -> _Origin:
    if "origin" not in vars(trial):
        raise TypeError("Cached work needs a trial from this module. Pass it through `made_from`.")
    return vars(trial)["origin"]


def _place(trial: Trial, call: Hashable) -> tuple[Store, Hashable]:
    origin = _origin(trial)
    return origin.store, (origin.settings, call)
