"""Columns of dates, and whether a table is sorted by one."""

import re
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from ensprune._types import Floats, Indices
from ensprune.datasets.names import DATE_WORDS, TIME_WORDS, words_of
from ensprune.datasets.readers.values import is_date

_SAMPLE = 50
_FEWEST_ROWS = 20
_FEWEST_TIMES = 5
_EARLIEST = 1_900  # as a year, a count of days or seconds, or 20201231; less is a duration


def time_ranks(column: pd.Series) -> Indices | None:
    """Each row's rank in time, if these are dates. A gap takes the time of the row before it."""
    if not _holds_times(column):
        return None
    codes, distinct = pd.factorize(column)
    readings = [
        pd.Series(np.r_[times, np.nan][codes]) for times in _readings(pd.Index(distinct.to_numpy()))
    ]
    # Where 01/02 may be either month, the reading that leaves the table in order is the true one.
    times = max(readings, key=lambda times: (times.count(), _steadiness(times.dropna().to_numpy())))
    if times.count() < len(times) / 2:
        return None
    return np.unique(times.ffill().bfill(), return_inverse=True)[1]


def is_sorted(ranks: Indices, *, in_runs: bool = True) -> bool:
    """Whether times rise or fall but for slips; `in_runs`, also if anew for each shop or file."""
    counts = np.bincount(ranks)
    if len(ranks) < _FEWEST_ROWS or len(counts) < _FEWEST_TIMES or counts.max() > len(ranks) / 2:
        return False
    if in_runs and _steadiness(ranks) >= 0.9:
        return True
    orders = (np.argsort(sign * ranks, kind="stable") for sign in (1, -1))
    return any(np.corrcoef(order, np.arange(len(order)))[0, 1] > 0.98 for order in orders)


def _steadiness(times: Floats | Indices) -> float:
    """The share of the steps from row to row that go the usual way."""
    steps = np.sign(np.diff(times))
    return 0.5 + abs(steps.sum()) / max(2 * np.count_nonzero(steps), 1)


def _holds_times(column: pd.Series) -> bool:
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return True
    words = set(words_of(column.name))
    if column.dtype.kind in "iuf":
        is_late = bool(words & TIME_WORDS and (column.dropna() >= _EARLIEST).all())
        return is_late or bool(words & DATE_WORDS)
    sample = [str(value) for value in column.iloc[: 20 * _SAMPLE].dropna().iloc[:_SAMPLE]]
    is_packed = words & DATE_WORDS and all(re.fullmatch(r"\d{8}", text) for text in sample)
    return bool(sample and (is_packed or is_date(pa.array(sample)).mean() > 0.5))


def _readings(distinct: pd.Index) -> Iterator[Floats]:
    """The values' order in time under each format that they may have, NaN where it fails."""
    if distinct.dtype.kind in "iufM" or isinstance(distinct.dtype, pd.PeriodDtype):
        yield distinct.to_series().rank().to_numpy()
        return
    texts = distinct.astype(str).str.strip()
    example = texts[is_date(pa.array(texts[:_SAMPLE].tolist())).argmax()]
    with warnings.catch_warnings(action="ignore"):  # that the day is not where it was looked for
        for dayfirst in (False,) if re.match(r"\d{4}", example) else (False, True):
            for layout in (guess_datetime_format(example, dayfirst), "%b-%y", "ISO8601", "mixed"):
                how = {"format": layout or "ISO8601", "dayfirst": dayfirst, "utc": True}
                times = pd.to_datetime(texts, errors="coerce", **how)
                if times.notna().mean() > 0.9:
                    break  # "mixed" reads nearly anything, but one value at a time
            yield times.to_series().rank().to_numpy()
