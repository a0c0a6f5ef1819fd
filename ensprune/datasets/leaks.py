"""The guard against leaks: ways in which the answer reaches a model, and flatters its score."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ensprune._errors import NeedsAnswer
from ensprune._types import Floats, Indices
from ensprune.datasets.readers.values import quote

# What pandas and R call a saved index. It may follow the label, if the rows were once sorted.
INDEX = re.compile(r"Unnamed: 0(\.\d+)*|__index_level_\d+__|\.\.\.1")
RESET_INDEX = re.compile(r"index|level_\d")
INDEX_NOTE = "it is a saved index or a row id, which can give the answer away"
ID = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key)|id[\W_].*|index|idx|row([\W_]?(id|no|number))?|#|n[or]\.?)"
    r"|.*[a-z](Id|ID)"
)
BOOKKEEPING = re.compile(
    r"(?i)((cv|k|outer|inner|test|val)[\W_]?)?(fold|split|seed|repeat|group)"
    r"([\W_]?(id|idx|index|no|nr|num|number))?|(sample_)?weight|(is_)?correct|confidence"
)

_SAMPLE = 1_000
_TELLING = 0.9  # the share of the doubt about the class that one attribute removes
_TELLING_CORRELATION = 0.99
_EXACT = 0.98
_EXACT_CORRELATION = 0.9999
_MOST_STATES = 20  # a category with more, such as a shop, may decide the class honestly


def check_leaks(
    X: Any, y: ArrayLike, regression: bool, confirmed: Collection[str] = (), *, fitted: bool = False
) -> None:
    """Raise NeedsAnswer if a named column restates the target, as a refund does a cancellation.

    An easy problem has a measurement that parts the classes. A restatement is more exact than
    that: it has one value for a class, or states that map to the classes, or the class's number.

    Args:
        X: The attributes. Only a frame's named columns are looked at, as only they have a meaning.
        y: The labels or numbers.
        regression: Whether `y` holds numbers.
        confirmed: The columns whose kind the user gave.
        fitted: Whether a model that is already trained reads X, so that it cannot lose a column.
    """
    if not isinstance(X, pd.DataFrame) or np.ndim(y) != 1:
        return
    columns = {name: column.array for name, column in X.items() if isinstance(name, str)}
    telling = _telling(columns, pd.Series(y), regression, confirmed)
    if not (names := [name for name, restates in telling.items() if restates]):
        return
    kept = {name: "number" if X[name].dtype.kind in "iufb" else "category" for name in names}
    raise stop_for(
        f"{subject('column', names)} gives the answer away: it alone tells the target on nearly "
        "every row. If it is known only once the answer is, every score would be too good",
        "It is known beforehand",
        kept,
        "Train the model again without it" * fitted,
    )


def stop_for(cause: str, honest: str, kept: dict[str, str], fix: str = "") -> NeedsAnswer:
    """The question whether to leave columns out. With a `fix`, they cannot be."""
    dropped = dict.fromkeys(kept, "ignore")
    leave, keep = (f"`kinds={json.dumps(kinds, ensure_ascii=False)}`" for kinds in (dropped, kept))
    answers = {} if fix else {f"Leave out {quote(kept)}": {"kinds": dropped}}
    fix = fix or f"You can leave it out with {leave}"
    return NeedsAnswer(
        f"{cause}. {fix}. If {honest.lower()}, confirm it with {keep}.",
        answers | {f"{honest}: keep it": {"kinds": kept}},
    )


def telling_attributes(
    X: Mapping[str, Any], y: pd.Series, regression: bool, confirmed: Collection[str]
) -> list[str]:
    """A warning of attributes that predict the target as well as in a leak, or an easy problem."""
    telling = _telling(X, y, regression, confirmed)
    names = [name for name, restates in telling.items() if not restates]
    remark = f"alone predicts {y.name!r} almost perfectly. Check that it is known beforehand."
    return [f"{subject('column', names)} {remark}"] if names else []


def _telling(
    X: Mapping[str, Any], y: pd.Series, regression: bool, confirmed: Collection[str]
) -> dict[str, bool]:
    """The columns that alone predict the target almost perfectly, and whether each restates it."""
    rows = np.random.default_rng(0).permutation(len(y))
    if regression:
        rows = rows[:_SAMPLE]
        truth = y.iloc[rows].rank().to_numpy()
    else:  # the classes evenly, so that a rare one counts
        truth = pd.factorize(y, use_na_sentinel=False)[0][rows]
        sizes, by_class = np.bincount(truth), np.argsort(truth.astype(np.int16), kind="stable")
        most = max(_SAMPLE // max(len(sizes), 1), 5)
        wanted = np.sort(np.concatenate([own[:most] for own in np.split(by_class, sizes.cumsum())]))
        rows, truth = rows[wanted], truth[wanted]
    found = {}
    for name in (name for name in X if name not in confirmed and len(rows)):
        column = X[name][rows]
        is_number = column.dtype.kind in "iufb"
        values = column if is_number else pd.factorize(pd.Series(column).astype(str))[0]
        values = np.asarray(values, np.float64)
        if regression:
            if is_number and (strength := _correlation(values, truth)) > _TELLING_CORRELATION:
                found[name] = strength > _EXACT_CORRELATION
        elif (strength := _separation(values, truth)) >= _TELLING:
            has_states = not is_number and strength >= _EXACT and values.max() < _MOST_STATES
            found[name] = has_states or _marks_a_class(values, truth) or _is_code(values, truth)
    return found


def _separation(values: Floats, classes: Indices) -> float:
    """From 0 for chance to 1 if, sorted by the values, a row's class is that of the next."""
    order = np.argsort(values, kind="stable")
    values, counts = np.nan_to_num(values[order], nan=np.inf), np.bincount(classes)
    # From one common value to the next, as between categories, the class is free to change.
    sizes = np.unique(values, return_counts=True)[1]
    common = np.repeat(sizes >= 5, sizes)
    between_levels = common[:-1] & common[1:] & (values[:-1] != values[1:])
    changes = np.count_nonzero((np.diff(classes[order]) != 0) & ~between_levels)
    needed = max(len(counts) - 1 - int(between_levels.sum()), 0)
    by_chance = (1 - ((counts / len(classes)) ** 2).sum()) * np.count_nonzero(~between_levels)
    return 0.0 if by_chance - needed < 10 else float(1 - (changes - needed) / (by_chance - needed))


def _marks_a_class(values: Floats, classes: Indices) -> bool:
    """Whether one value, or a gap, stands on the rows of one class and hardly anywhere else."""
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    for label in np.argsort(np.bincount(classes))[-2:]:
        own = classes == label
        marked = codes == np.bincount(codes[own]).argmax()
        if np.count_nonzero(marked != own) <= (1 - _TELLING) * own.sum():
            return True
    return False


def _is_code(values: Floats, classes: Indices) -> bool:
    """Whether they lie round 0 for one class and 1 for the other, as a model's outputs do."""
    middles = pd.Series(values).groupby(classes).median().sort_values()
    is_near = np.abs(values - (classes == middles.index[-1])) < 0.5
    return len(middles) == 2 and np.allclose(middles, [0, 1], atol=0.1) and is_near.mean() > _EXACT


def _correlation(values: Floats, ranks: Floats) -> float:
    pair = pd.DataFrame({"values": values, "ranks": ranks})
    return abs(pair.corr("spearman", min_periods=max(len(pair) // 2, 20)).iloc[0, 1])


def subject(noun: str, names: list[str]) -> str:
    """The start of a sentence about one thing, or about each of several."""
    if len(names) == 1:
        return f"{noun.capitalize()} {names[0]!r}"
    return f"Each of {len(names):,} {noun}s ({quote(names, 8)})"
