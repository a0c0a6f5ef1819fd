"""What the name of a column, a file or a member is evidence of."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ensprune.datasets import leaks
from ensprune.datasets.names import words_of
from ensprune.datasets.readers.sheet import Sheet, usual_target
from ensprune.datasets.readers.values import label_key, quote

FILLER = r"p|pr|probs?|probas?|probabilit(?:y|ies)|preds?|predict(?:ed|ions?)?|class|score"
PREDICTION = re.compile(r"(?i)(.*[\W_])?(pred(s|icted|ictions?)?|y_?hat|output)([\W_].*)?")
MEMBER = re.compile(
    r"(?i)(model|member|classifier|estimator|learner|algorithm|method|llm|judge|annotator|rater|"
    r"worker).?(name|id)?"
)
COST = re.compile(r"(?i)((total|api|call|usage)[\W_])?costs?([\W_]+(usd|eur|cents))?\W*")
MARK = re.compile(r"(?i)(is_)?(correct|right)|score|passed|exact_match")
# Under these names, a file says how its own rows are weighed, grouped and ordered.
WEIGHTS, GROUPS, ORDER = "sample_weight", "split_group", "date_rank"

_METER = re.compile(
    r"(?i)(.*[\W_])?(latency|tokens|seconds|date|datetime|timestamp|split_group)([\W_].*)?"
)
SURE = re.compile(r"truth|true|actual|gold|gt|observed")
_LIKELY = re.compile(
    r"labels?|targets?|class|y|outcome|obs|expected|correct|answers?|reference|ground"
)
_STAGE = re.compile(r"oof|cv|train|selection|val(id(ation)?)?|holdout|test|new|sub(mission)?")
_COMMON = re.compile(f"{_STAGE.pattern}|{FILLER}|target|label|y|response")


def core(name: str) -> tuple[str, ...]:
    """The words that tell members apart: "oof_rf", "rf_label" and "test_rf_prob" share theirs."""
    return tuple(word for word in words_of(name) if not _COMMON.fullmatch(word))


def stem(sheet: Sheet) -> str:
    return re.sub(r"(?i)(\.[a-z]\w*)?(\.(gz|bz2|xz|zip))?$", "", sheet.name, count=1)


def is_bookkeeping(name: str) -> bool:
    return any(form.fullmatch(name) for form in (leaks.BOOKKEEPING, leaks.ID, COST, _METER))


def spellings(classes: Sequence[Any], other_names: Mapping[Any, Any]) -> dict[str, Any]:
    """Each class, by the key of every way that a name or a cell may spell it."""
    pairs = [*zip(classes, classes, strict=True), *other_names.items()]
    known = {label_key(re.sub("[_ ]", mark, str(name))): c for mark in "_. " for c, name in pairs}
    return known | {label_key(name): label for label, name in pairs}


def other_names(class_names: Mapping[Any, Any] | None, classes: Sequence[Any]) -> dict[Any, Any]:
    """What the members call the classes, where the user has said so."""
    what = "In `class_names`, the truth's"
    return {known_label(label, classes, what): name for label, name in (class_names or {}).items()}


def known_label(label: Any, classes: Sequence[Any], what: str = "The positive class") -> Any:
    """A class as it was typed, in the spelling of `classes`."""
    if label is None or not classes:
        return label
    same = [c for c in classes if str(c) == str(label)]
    if not (same := same or [c for c in classes if label_key(c) == label_key(label)]):
        raise ValueError(f"{what} {label!r} is not among the classes {quote(classes)}.")
    return same[0]


def named_truth(names: Collection[str]) -> list[str]:
    """Those of the names that say most plainly that they are the truth."""
    of_false = {name.lower().replace("false", "true") for name in names if "false" in name.lower()}
    said = {
        n: words_of(n) for n in names if n.lower() not in of_false and not PREDICTION.fullmatch(n)
    }
    sure = [name for name in said if any(map(SURE.fullmatch, said[name]))]
    plain = [
        name
        for name in said
        if (rest := [word for word in said[name] if not _STAGE.fullmatch(word)])
        and all(_LIKELY.fullmatch(word) or SURE.fullmatch(word) for word in rest)
    ]
    if sure and set(sure).isdisjoint(plain):  # "true_skill" may be a member, and so may "label"
        return sure + plain
    best = [name for name in plain if name in sure or not sure]
    return [usual] if best and (usual := usual_target(best)) else best


def same_members(first: Sequence[str], later: Sequence[str]) -> dict[str, str]:
    """Each first name's later one: itself, or the one alike but for what either set alone says."""
    ours, theirs = ([set(core(name)) for name in names] or [set()] for names in (first, later))
    stage = set.intersection(*theirs).difference(*ours) if later[1:] or first[1:] else set()
    stage |= set.intersection(*ours).difference(*theirs) if first[1:] else set()
    same: dict[str, str] = {}
    for form in (str, str.casefold, lambda name: tuple(w for w in core(name) if w not in stage)):
        free: dict[object, list[str]] = {}
        for name in set(later).difference(same.values()):
            free.setdefault(form(name), []).append(name)
        found = {name: free.get(form(name), []) for name in first if name not in same}
        same |= {name: alike[0] for name, alike in found.items() if len(alike) == 1}
    return same
