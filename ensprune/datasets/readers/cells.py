"""One column of a sheet, seen as numbers and as labels."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ensprune._words import counted
from ensprune.datasets import leaks
from ensprune.datasets.names import fewest_ids, is_named_like_time
from ensprune.datasets.readers import values
from ensprune.datasets.readers.sheet import Sheet
from ensprune.datasets.readers.values import NUMBER_GAPS, as_texts, is_among, label_key, quote, tidy
from ensprune.datasets.spellings import Spellings
from ensprune.kernels.threads import map_in_order

_SAMPLE = 200
_LARGEST = float(np.finfo(np.float32).max)  # trees work in single precision
_SERIAL_DAYS = (36_526, 51_136)  # the years 2000 to 2039


class Cells:
    """`decimal` is the mark that the user gave, and `expected` the one that a first table had."""

    def __init__(
        self, sheet: Sheet, name: str, decimal: str | None = None, expected: str | None = None
    ) -> None:
        self.sheet, self.name, self.column = sheet, name, sheet.columns[name]
        self.owner, self.title = sheet.origins.get(name, ("", name))
        self.where = f"Column {name!r} of {sheet.name}"
        self.is_nominal = sheet.declared.get(name) == "category"
        self.decimal, self._expected, self._doubt = decimal, expected, ""

    @cached_property
    def coded(self) -> tuple[pa.Array, NDArray[np.integer]]:
        """Each different text once, and which of them every row has."""
        return _code(self.column)

    @property
    def texts(self) -> pa.Array:
        return self.coded[0]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.coded[1], minlength=len(self.texts))

    def label_keys(self, most: int = 2_000) -> list[str]:
        return list(map(label_key, self.texts[:most].to_pylist()))

    @property
    def examples(self) -> tuple[str, ...]:
        is_coded = "coded" in vars(self)
        texts = self.texts[:4] if is_coded else as_texts(self.column[:_SAMPLE].unique()[:4])
        return tuple(text[:60] for text in texts.to_pylist())

    def spread_keys(self) -> NDArray[Any]:
        return self.spread(np.array(self.label_keys(len(self.texts)), dtype=object))

    def spread(self, by_text: Any) -> NDArray[Any]:
        """From a value for each of `texts` to one for each row."""
        return np.asarray(by_text).take(self.coded[1])

    @cached_property
    def is_boolean(self) -> bool:
        flags = is_among(self.texts[:_SAMPLE], ("true", "false"))
        return bool(flags.any() and (flags | is_among(self.texts[:_SAMPLE], NUMBER_GAPS)).all())

    @cached_property
    def _parsed(self) -> tuple[NDArray[np.float64], NDArray[np.bool_] | None]:
        """Each row's number, and which of `texts` are words, if any may be."""
        if pa.types.is_integer(self.column.type) or pa.types.is_floating(self.column.type):
            return np.require(self.column.to_numpy(), np.float64, "W"), None
        self.decimal = self.decimal or self._guess_decimal()
        is_plain = self.decimal == "." and self.column.type == pa.string()
        if is_plain and (numbers := values.plain_numbers(self.column)) is not None:
            return numbers, None
        gaps = is_among(self.texts, NUMBER_GAPS)
        numbers = values.parse_numbers(self.texts, self.decimal)
        if self.is_boolean:
            numbers = np.where(gaps, np.nan, is_among(self.texts, ["true"]))
        return self.spread(numbers), np.isnan(numbers) & ~gaps

    @property
    def numbers(self) -> NDArray[np.float64]:
        return self._parsed[0]

    @cached_property
    def span(self) -> tuple[float, float]:
        return np.fmin.reduce(self.numbers), np.fmax.reduce(self.numbers)

    def _guess_decimal(self) -> str:
        if pa.types.is_dictionary(self.column.type) and not len(values.marked(self.texts)):
            return "."  # with no need to write out every row
        points, commas, either = values.decimal_marks(self.sheet.texts(self.name, _SAMPLE))
        if points == commas or (points and commas):
            points, commas, either = values.decimal_marks(self.sheet.texts(self.name))
        if points != commas or not len(either):
            return "," if commas > points else "."
        example, separator = either[0].as_py(), self.sheet.separator
        known = self.sheet.usual_decimal if separator else None
        known = known or (self._expected if separator in (";", "\t") else None)
        decimal = known or ("," if separator == ";" and "," in example else ".")
        if "," in example or decimal == "," or (not known and separator not in ("", ",", " ")):
            number = values.parse_numbers(pa.array([example]), decimal)[0]
            self._doubt = f"{example!r} could be read two ways, and is taken as {number:.10g}"
        return decimal

    @cached_property
    def is_numeric(self) -> bool:
        """Whether it holds numbers, perhaps with a slip or a word for "unknown" among them."""
        numbers, words = self._parsed
        is_number = ~np.isnan(numbers)
        declared = self.sheet.declared.get(self.name) == "number"
        if words is None or not words.any() or not is_number.any() or declared:
            return bool(is_number.any())
        n_numbers, n_words = len(np.unique(self.coded[1][is_number])), words.sum()
        if n_numbers > 10 and n_words <= max(n_numbers / 10, min(n_numbers / 4, 5)):
            return True
        return bool(n_words == self.counts[words].sum() <= is_number.sum() / 20)

    @cached_property
    def is_whole(self) -> bool:
        parts = (self.numbers[:_SAMPLE], self.numbers)
        return self.is_numeric and not any((np.floor(part) < part).any() for part in parts)

    def is_score(self, classes: Collection[str] = ()) -> bool:
        """Whether it holds fractions that are no classes, and not just the odd one."""
        if pa.types.is_floating(self.column.type) and not self.is_whole and self.span[1] <= 1:
            return True
        keys = self.label_keys(20)
        odd = [values.is_fraction_key(key) and key not in classes for key in keys]
        if not any(odd):
            return False
        rest = set(np.compress(np.logical_not(odd), keys)) - NUMBER_GAPS
        return bool(rest <= {"0", "1"} or np.average(odd, weights=self.counts[:20]) > 0.2)

    def first_word(self, but: Iterable[str] = ()) -> str | None:
        """The first value that is not a number, and where it stands."""
        if (words := self._parsed[1]) is None:
            return None
        if not (words := words & ~is_among(self.texts, map(label_key, but))).any():
            return None
        row = self.spread(words).argmax()
        return f"{quote([self.texts[self.coded[1][row]].as_py()])} {self.sheet.place(row)}"

    def is_index(self) -> bool:
        """Whether it is a data frame's index, perhaps one that `reset_index` made a column."""
        was_reset = leaks.RESET_INDEX.fullmatch(self.name) and len(self.texts) > 10
        return self.name in self.sheet.indexes or bool(was_reset and self.is_whole)

    def is_id(self) -> bool:
        n_rows = len(self.column)
        if leaks.ID.fullmatch(self.name):
            return len(self.texts) >= 0.9 * n_rows and (self.is_whole or not self.is_numeric)
        if not self.is_whole or n_rows < 10:
            return False
        most = (np.ptp(self.sheet.lines) + 1) * 1.05  # rows may have been left out
        return bool(n_rows - 1 <= np.ptp(self.span) + 1 <= most and len(self.texts) == n_rows)

    @cached_property
    def is_date(self) -> bool:
        if pa.types.is_floating(self.column.type):
            return False
        texts = self.sheet.texts(self.name, _SAMPLE)
        return bool(values.is_date(texts).sum() > 0.9 * (~is_among(texts, NUMBER_GAPS)).sum())

    def as_id_or_time(self) -> pd.Series | None:
        """Its values, if they may say what a row belongs to, or when it was."""
        is_id = fewest_ids(self.name) and (self.is_whole or not self.is_numeric)
        if (is_time := is_named_like_time(self.name)) and not is_id and self.is_numeric:
            return pd.Series(self.numbers, name=self.name)
        if not (is_id or is_time or self.is_date):
            return None
        texts = pc.utf8_trim_whitespace(pc.utf8_lower(self.texts) if is_id else self.texts)
        texts = pc.if_else(is_among(texts, NUMBER_GAPS), None, texts)
        return texts.take(self.coded[1]).to_pandas().rename(self.name)

    def as_numbers(self) -> tuple[NDArray[Any], str]:
        numbers, words = self._parsed
        changes = [self._doubt] if self._doubt else []
        if first := self.first_word():
            n_words = counted(int(self.counts[words].sum()), "value")
            changes.append(f"{n_words} without a number taken as missing, first {first}")
        low, high = self.span
        if max(-low, high) > _LARGEST:
            huge = np.abs(numbers) > _LARGEST
            numbers = np.where(huge, np.nan, numbers)
            changes.append(f"{counted(int(huge.sum()), 'infinite value')} taken as missing")
        elif self.is_whole and max(-low, high) < 2**53 and not np.isnan(numbers).any():
            numbers = numbers.astype(np.int64)
            if _SERIAL_DAYS[0] <= low < high <= _SERIAL_DAYS[1]:
                changes.append("it is read as numbers, but they may be a spreadsheet's dates")
        return numbers, "; ".join(changes)

    def as_labels(self, gaps: Collection, keep_case: bool = False) -> tuple[pd.Categorical, str]:
        """One label for all the spellings of it, named by the commonest; and what was merged."""
        if self.is_nominal:
            gaps, keep_case = ("", "?", "<null>"), True
        texts = [tidy(text) for text in self.texts.to_pylist()]
        keys = [text if keep_case or values.is_code(text) else label_key(text) for text in texts]
        groups: dict[str, Counter[str]] = {}
        for text, key, times in zip(texts, keys, self.counts.tolist(), strict=True):
            if key.casefold() not in gaps:
                groups.setdefault(key, Counter())[text] += times
        names = [max(sorted(spellings), key=spellings.__getitem__) for spellings in groups.values()]
        classes, order = values.typed_labels(names).sort_values(return_indexer=True)
        places = dict(zip(groups, np.argsort(order), strict=True))
        codes = np.array([places.get(key, -1) for key in keys], np.min_scalar_type(-len(keys) - 1))
        merged = [f"{quote(sorted(g))} count as one" for g in groups.values() if len(g) > 1]
        return pd.Categorical.from_codes(self.spread(codes), classes), _few(merged)

    def spellings(self, read: Any) -> Spellings:
        """The texts behind the numbers or the labels that were made of this column."""
        if isinstance(read, pd.Categorical):
            codes = np.empty(len(self.texts), np.intp)
            codes[self.coded[1]] = read.codes
            labels: dict[str, list[str]] = {str(label): [] for label in read.categories}
            lists = [*labels.values(), gaps := list[str]()]
            for text, code in zip(self.texts.to_pylist(), codes.tolist(), strict=True):
                lists[code].append(text)
            return Spellings(gaps, labels)
        if self.column.type != pa.string() and not pa.types.is_dictionary(self.column.type):
            return Spellings([], {})
        gaps = as_texts(self.column.filter(np.isnan(self.numbers))).unique().to_pylist()
        by_points = self.decimal == "," and values.has_grouping_points(self.texts)
        return Spellings(gaps[:_SAMPLE], {}, by_points)

    def like_labels(self, known: Iterable[Any], gaps: Collection[str]) -> tuple[NDArray, list, str]:
        """Codes (-1 for a gap), their classes (`known`, then others), and what was respelled."""
        classes = list(known)
        exact = {str(label): code for code, label in enumerate(classes)}
        exact = {tidy(text): code for text, code in exact.items()} | exact
        by_key = {label_key(label): code for code, label in enumerate(classes)}
        is_text = isinstance(next(iter(classes), ""), str)
        codes, respelled = [], []
        for text in self.texts.to_pylist():
            key, code = label_key(text), exact.get(text, exact.get(tidy(text)))
            if code is None and key not in gaps:
                code = by_key.setdefault(key, len(classes))
                if code == len(classes):
                    as_number = not is_text and values.is_numeric_key(key)
                    classes.append(pd.to_numeric(key) if as_number else tidy(text))
                elif is_text:
                    respelled.append(f"{tidy(text)!r} is read as {str(classes[code])!r}")
            codes.append(-1 if code is None else code)
        small = np.array(codes, np.min_scalar_type(-len(classes) - 1))
        return self.spread(small), classes, _few(respelled)


def code_side_by_side(columns: Collection[Cells]) -> None:
    """Fill in `coded` on every core: for many columns of labels, it is most of the work."""
    codes = map_in_order(_code, (cells.column for cells in columns), pa.cpu_count())
    for cells, coded in zip(columns, codes, strict=True):
        cells.coded = coded


def _code(column: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.integer]]:
    if pa.types.is_dictionary(column.type):  # whose entries may be unused
        whole = column.combine_chunks()
        used = whole.indices.dictionary_encode("encode")
        texts = whole.dictionary.take(used.dictionary)
    else:
        used = column.dictionary_encode("encode").combine_chunks()
        texts = used.dictionary
    return as_texts(texts), used.indices.to_numpy().astype(np.min_scalar_type(len(texts)))


def _few(changes: list[str]) -> str:
    return "; ".join(changes[:3] + ["and so on"] * (len(changes) > 3))
