"""What the text in a cell means: a gap, a number, a date, or one spelling of a label."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_SAMPLE = 200
_ERRORS = {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"}
# A label or a category may well be called "NA", "None" or "-". A number may not.
LABEL_GAPS = {"", "?", "nan", "<na>", "<null>", "\\n", *_ERRORS}
CATEGORY_GAPS = LABEL_GAPS | {"n/a", "null"}
NUMBER_GAPS = CATEGORY_GAPS | {"na", "n.a.", "none", "missing", "-", "--", "–", "—", "."}

_PLAIN = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_GROUPED = r"^[-+]?[1-9]\d{{0,2}}({0}\d{{2,3}})*{0}\d{{3}}({1}\d*)?$"
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(st|nd|rd|th)?"
_DATE = (
    r"(?i)^((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{4}[-/._年]\d\d?[-/._月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](\d\d|\d{4})|"
    r"(19|20)\d\d([-/][01]\d|-?[qmw]\d\d?|\d{4}[t_]\d{4,6})|[01]?\d/(19|20)\d\d|"
    rf"(({_DAY}|\d{{4}})[- /]?)?{_MONTH}[- /]?({_DAY},? )?\d{{2,4}})(,?[ T:]\d\d?:\d\d.*)?$"
)
_FRACTION = re.compile(r"-?\d*([.,]\d+(e-\d+)?|\de-\d+)|[\d.,]+ ?%|\[-?\d\.[-\d\s.,e]+]")
_SHORT_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d{0,2}|\d*\.\d+)(e[-+]?\d{1,2})?", re.ASCII)


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen, even in a spreadsheet."""
    text = " ".join(unicodedata.normalize("NFC", text).replace("\u200b", "").split())
    return text[1:] if text.startswith(("'=", "'+", "'-", "'@")) else text  # a guarded formula


@lru_cache(maxsize=4_096, typed=True)
def label_key(label: object) -> str:
    """The same for every spelling of a label: "Yes " and "yes", or 1, "1.0" and "TRUE"."""
    text = tidy(unicodedata.normalize("NFKC", str(label))).casefold().replace("−", "-")
    if _SHORT_NUMBER.fullmatch(text) and not re.fullmatch(r"[-+]?\d{16,}", text):
        return repr(float(text.replace(",", ".")) + 0.0).removesuffix(".0")
    return {"true": "1", "false": "0"}.get(text, text)


def is_code(text: str) -> bool:
    """Whether a number's zeros may matter, as in "01" or "250.10", and unlike in "1.0"."""
    return bool(re.fullmatch(r"0\d+|\d+[.,]\d*[1-9]0+", text))


def is_numeric_key(key: str) -> bool:
    return bool(_SHORT_NUMBER.fullmatch(key))


def is_fraction_key(key: str) -> bool:
    """A number that is not whole, or a list that starts with one, such as "[0.2 0.8]"."""
    return bool(_FRACTION.fullmatch(key))


def typed_labels(spellings: list[str]) -> pd.Index:
    """Labels as whole numbers or as true and false, where all are; else as the text they are."""
    keys = [label_key(spelling) for spelling in spellings]
    if len(set(keys)) == len(keys):
        if all(spelling.lower() in ("true", "false") for spelling in spellings):
            return pd.Index([key == "1" for key in keys], dtype=bool)
        if all(re.fullmatch(r"-?\d{1,18}", key) for key in keys):
            return pd.Index([int(key) for key in keys], dtype=np.int64)
    return pd.Index(spellings)


def as_texts(column: pa.Array | pa.ChunkedArray) -> Any:
    texts = column.cast(pa.string())
    return texts.fill_null("") if texts.null_count else texts


def is_among(texts: pa.Array, words: Iterable[str]) -> NDArray[np.bool_]:
    lowered = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    return np.array(pc.is_in(lowered, pa.array(list(words), pa.string())), dtype=bool)


def is_date(texts: pa.Array) -> NDArray[np.bool_]:
    return _matches(pc.utf8_trim_whitespace(texts), _DATE)


def parse_numbers(texts: pa.Array, decimal: str) -> NDArray[np.float64]:
    """Numbers as people write them, such as "(1,234.50)", "−5 €" or "12%"; else NaN."""
    thousands = "." if decimal == "," else ","
    percent, texts = _matches(texts, r"%\s*$"), _undressed(texts)
    grouped = _matches(texts, _GROUPED.format(re.escape(thousands), re.escape(decimal)))
    texts = pc.if_else(grouped, pc.replace_substring(texts, thousands, ""), texts)
    texts = pc.replace_substring(texts, ",", ".")
    numbers = _floats(pc.if_else(_matches(texts, _PLAIN), texts, None))
    return np.where(percent, numbers / 100, numbers)


def plain_numbers(texts: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """The same, much faster, if every text is a gap or a number as a program writes it."""
    top = texts[:_SAMPLE]
    try:
        for gap in {"", *{"?", "NA"}.intersection(top.to_pylist())}:
            top, texts = (pc.if_else(pc.equal(part, gap), None, part) for part in (top, texts))
        _floats(top)  # failing is slow, so on few
        return _floats(texts)
    except pa.ArrowInvalid:
        return None


def marked(texts: pa.Array) -> pa.Array:
    """Those with a point or a comma."""
    return texts.filter(pc.or_(pc.match_substring(texts, "."), pc.match_substring(texts, ",")))


def decimal_marks(texts: pa.Array) -> tuple[int, int, pa.Array]:
    """How many texts prove a decimal point, how many a comma, and those that could have either."""
    texts = _undressed(marked(texts))
    either = _matches(texts, r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
    point, comma = (
        _matches(texts, rf"(?i)^[-+]?\d*{mark}\d+(e[-+]?\d+)?$|{_GROUPED.format(other, mark)}")
        for mark, other in ((r"\.", ","), (",", r"\."))
    )
    return int((point & ~either).sum()), int((comma & ~either).sum()), texts.filter(either)


def has_grouping_points(texts: pa.Array) -> bool:
    return bool(_matches(texts, r"^\s*[-+]?[1-9]\d{0,2}\.\d{3}\s*$").any())


def quote(values: Iterable[Any], most: int = 4) -> str:
    """A few values for a message."""
    shown: list[str] = []
    for value in values:
        if len(shown) == most:
            return ", ".join([*shown, "…"])
        text = repr(value.item() if isinstance(value, np.generic) else value)
        shown.append(text if len(text) <= 60 else f"{text[:59]}…")
    return ", ".join(shown)


def _undressed(texts: pa.Array) -> pa.Array:
    """Without currency, percent signs and spaces, and with any minus in front."""
    dressed = _matches(texts, r"[^-+\d.,e]|-$")
    if not dressed.any():
        return texts
    bare = pc.utf8_trim_whitespace(pc.utf8_normalize(texts.filter(dressed), "NFKC"))
    for pattern, replacement in [
        (r"[−–]", "-"),
        (r" ?[\p{Sc}%] ?", ""),
        (r"^\((.+)\)$|^(.+)-$", r"-\1\2"),
        (r"[ '’](\d{3})", r"\1"),
    ]:
        bare = pc.replace_substring_regex(bare, pattern, replacement)
    return pc.replace_with_mask(texts, dressed, bare)


def _floats(texts: pa.Array) -> NDArray[np.float64]:
    return np.array(texts.cast(pa.float64()))


def _matches(texts: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return np.array(pc.match_substring_regex(texts, pattern), dtype=bool)
