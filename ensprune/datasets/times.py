"""Columns of dates, and whether a table is sorted by one."""

import re
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.tseries.api import guess_datetime_format

from ensprune._types import Floats, Indices
from ensprune.datasets.names import DATE_WORDS, FINER_TIMES, is_named_like_time, words_of
from ensprune.datasets.readers.values import is_date

_SAMPLE = 50
_FEWEST_ROWS = 20
_FEWEST_TIMES = 5
_PACKED = {8: ("%Y%m%d", "%d%m%Y", "%m%d%Y"), 6: ("%y%m%d", "%d%m%y", "%m%d%y", "%Y%m", "%m%Y")}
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


def refined(ranks: Indices, columns: Sequence[pd.Series]) -> Indices:
    """The ranks of a year or a date, with ties settled by columns such as `month` or `time`."""
    for column in (c for unit in FINER_TIMES for c in columns if words_of(c.name) == [unit]):
        finer = column.rank().to_numpy() if column.dtype.kind in "iuf" else _by_numbers(column)
        if np.isnan(finer).all():
            break  # days are in no order without their months
        ranks = np.unique(ranks * 2 * len(ranks) + np.nan_to_num(finer), return_inverse=True)[1]
    return ranks


def is_unread_date(column: pd.Series) -> bool:
    """Whether its name promises dates, and its many values are in no format that is known."""
    if DATE_WORDS.isdisjoint(words_of(column.name)[-1:]) or column.dtype.kind in "iuf":
        return False
    distinct = column.dropna().drop_duplicates()  # "never" may outnumber the dates
    return len(distinct) >= _FEWEST_ROWS and not _holds_times(distinct)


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
        is_late = (column.dropna() >= _EARLIEST).all()
        return is_named_like_time(column.name) and bool(is_late or words & DATE_WORDS)
    sample = [str(value) for value in column.iloc[: 20 * _SAMPLE].dropna().iloc[:_SAMPLE]]
    is_packed = words & DATE_WORDS and all(re.fullmatch(r"\d{6}|\d{8}", text) for text in sample)
    return bool(sample and (is_packed or is_date(pa.array(sample)).mean() > 0.5))


def _readings(distinct: pd.Index) -> Iterator[Floats]:
    """The values' order in time under each format that they may have, NaN where it fails."""
    if distinct.dtype.kind in "iufM" or isinstance(distinct.dtype, pd.PeriodDtype):
        yield distinct.to_series().rank().to_numpy()
        if distinct.dtype.kind not in "iuf" or distinct.max() >= 10**8:
            return
    texts = distinct.astype(str).str.strip().str.removesuffix(".0")
    if texts.str.fullmatch(r"\d{5,8}").all():  # a number loses its leading zero
        width = 8 if texts.str.len().max() > 6 else 6
        for layout in _PACKED[width]:
            times = pd.to_datetime(texts.str.zfill(width), errors="coerce", format=layout)
            yield times.to_series().rank().to_numpy()
    elif distinct.dtype.kind not in "iuf":
        yield from _text_readings(texts.str.replace(r"(\d{4}):", r"\1 ", regex=True))


def _text_readings(texts: pd.Index) -> Iterator[Floats]:
    example = texts[is_date(pa.array(texts[:_SAMPLE].tolist())).argmax()]
    is_year_first = re.match(r"\d{4}", example)
    with warnings.catch_warnings(action="ignore"):  # that the day is not where it was looked for
        for dayfirst in (False,) if is_year_first else (False, True):
            for layout in (guess_datetime_format(example, dayfirst), "%b-%y", "ISO8601", "mixed"):
                how = {"format": layout or "ISO8601", "dayfirst": dayfirst, "utc": True}
                times = pd.to_datetime(texts, errors="coerce", **how)
                if times.notna().mean() > 0.9:
                    break  # "mixed" reads nearly anything, but one value at a time
            is_read = times.notna().mean() > 0.9 or not is_year_first
            yield times.to_series().rank().to_numpy() if is_read else _by_numbers(texts)


def _by_numbers(texts: pd.Index | pd.Series) -> Floats:
    """Their order by the numbers in them, as in "2019-W6" or "9:30", or else as months."""
    codes, distinct = pd.factorize(texts.astype(str), use_na_sentinel=False)
    keys = pd.Series([tuple(map(int, re.findall(r"\d+", str(text)))) or None for text in distinct])
    if keys.isna().all():
        keys = pd.to_datetime(distinct.str[:3], errors="coerce", format="%b").to_series()
    return keys.rank().to_numpy()[codes]
