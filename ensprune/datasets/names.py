"""What the name of a column says about it."""

import re

DATE_WORDS = {"date", "datetime", "timestamp", "datum", "fecha"}
FINER_TIMES = ("month", "week", "day", "hour", "minute", "time")  # than a year or a date

_TIME_WORDS = {*DATE_WORDS, *FINER_TIMES, "year", "period", "when", "at", "created"}
_TIME_WORDS |= {"ts", "dt", "epoch", "unix"}
_OF_AMOUNTS = {"per", "since", "to", "until", "at"}

_MARK = "id|uuid|guid|identifier|key|no|nr|nbr|num|number|code|ref|name|#"
_SOMEONE = """patient pat subject subj participant person individual user customer cust client
    speaker student employee member donor respondent player author household family animal"""
_SOMETHING = "account case session device order claim policy loan sample specimen recording trial"
# New rows belong to the same shops and kinds as old ones, so such an id is an attribute.
_A_KIND = """category cat type class kind status state source channel level grade code method reason
    store shop branch site location region country city zone area department dept product item sku
    brand model plan campaign genre language currency job role payment"""


def _any_of(words: str) -> str:
    return f"({'|'.join(words.split())})"


_ID_OF_SOMEONE = re.compile(
    rf"(\w+ )?{_any_of(_SOMEONE)} ?({_MARK})|((id|no|nr) ?)?{_any_of(_SOMEONE)}|mrn|ssn|usubjid"
)
_ID_OF_SOMETHING = re.compile(
    rf"(.* )?(id|uuid|guid|identifier|key)|id .*|{_any_of(_SOMETHING)} ?({_MARK})?|[pus]id"
)
_ID_OF_A_KIND = re.compile(rf"(.* )?(sub)?{_any_of(_A_KIND)} ?(id|key)|id {_any_of(_A_KIND)}")


def words_of(name: object) -> list[str]:
    """The words of `patientID`, `Patient-Id` or `patient_id`, in small letters."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).lower())


def is_named_like_time(name: object) -> bool:
    """As `created_at` is, but not an amount such as `steps_per_day` or `sales_to_date`."""
    words = words_of(name)
    is_amount = not _OF_AMOUNTS.isdisjoint(words[1:-1])
    return not is_amount and any(word in _TIME_WORDS or word.endswith("date") for word in words)


def names_a_kind(name: object) -> bool:
    """Whether it is the id of a category, such as `store_id`."""
    return bool(_ID_OF_A_KIND.fullmatch(" ".join(words_of(name))))


def fewest_ids(name: object) -> int | None:
    """How many values make such a column the id of what its rows belong to; None if none do."""
    words = " ".join(words_of(name))
    if _ID_OF_SOMEONE.fullmatch(words):
        return 6
    return 20 if _ID_OF_SOMETHING.fullmatch(words) and not names_a_kind(name) else None
