"""Columns of probabilities: whose each is, and of which class."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ensprune._errors import NeedsAnswer
from ensprune._types import Floats
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import labels, names, shapes
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.values import label_key, quote, typed_labels

_FILLER_BEFORE = re.compile(rf"(?i)((^|[\W_]+)({names.FILLER}))*[\W_]*$")
_FILLER_AFTER = re.compile(rf"(?i)^([\W_]*({names.FILLER})(?![^\W_]))*[\W_]*")


class Member(NamedTuple):
    title: str  # its name within its part
    columns: list[Cells]
    shares: Mapping[Any, Floats] = {}  # by class; of two classes, one will do

    @property
    def cells(self) -> Cells:
        return self.columns[0]

    def stacked(self, classes: list[Any]) -> Floats:
        """The shares, with a row for each class."""
        first, *others = self.shares.values()
        rest = 0 * first if others else 1 - first
        return np.array([self.shares.get(label, rest) for label in classes])


def whole_members(reading: Joined, sure: bool) -> list[Member]:
    """The members that have a column for each class. Their names may add to the classes.

    Unless it is `sure` that there are probabilities, a few rows of 0 and 1 are no evidence.
    """
    is_enough = sure or len(reading.sheet.lines) >= 20
    whole = [
        _by_class(family, reading)
        for family in _families(reading)
        if is_enough or any(cells.is_score() for cells in family.columns.values())
    ]
    classes = sorted({*reading.classes, *(label for member in whole for label in member.shares)})
    positive = reading.options.pos_label or 0
    numbered = [0, 1] if label_key(positive) in "01" else sorted([f"not {positive}", str(positive)])
    reading.set_classes(classes or numbered)
    return whole


def _families(reading: Joined) -> Iterator[shapes.Family]:
    """Those that add up to 1; then those that are named as if they did, to be refused."""
    free, known = set(reading.columns), reading.known
    for family in shapes.distributions(reading.columns, known):
        free -= {*family.columns.values()}
        yield family
    scores = [cells for cells in reading.columns if cells in free and cells.is_score(known)]
    for family in shapes.families(scores, known):
        own = {*family.columns.values()}
        if sum(label_key(part) in known for part in family.columns) > 1 and own <= free:
            # Two classes move apart; two members, together.
            pair = np.nan_to_num([cells.numbers for cells in own][:2])
            is_pair = len(own) == 2 and pair.shape[1] > 1 and np.cov(pair)[0, 1] < 0
            if is_pair or len(reading.classes) > 2:
                free -= own
                yield family


def members(
    reading: Joined, whole: list[Member], scores: dict[Cells, Cells | None], voters: list[Cells]
) -> list[Member]:
    """The `whole` members, each lone score with any labels of its own, and the other `voters`."""
    found, said, classes = list(whole), _classes_in_names(scores, reading), reading.classes
    taken = {reading.whose(member.cells.owner, member.title) for member in whole}
    for cells, voter in scores.items():
        if cells.span[0] == cells.span[1] and reading.whose(cells.owner, cells.title) in taken:
            reading.record(cells, "ignore", "it is a constant of that member")
        elif voter and (shares := beside(voter, cells, reading)):
            found.append(Member(" ".join(names.core(cells.title)), [cells, voter], shares))
        else:
            found.append(_lone(cells, said.get(cells), reading))
    paired, soft = {cells for member in found for cells in member.columns}, list(found)
    taken = {reading.whose(member.cells.owner, member.title) for member in soft}
    for cells in (cells for cells in voters if cells not in paired):
        codes = labels.coded(cells, reading)[0]
        is_class = (codes >= 0) & (codes < len(classes))
        shares = {c: np.where(is_class, codes == i, np.nan) for i, c in enumerate(classes)}
        sure = Member(cells.title, [cells], shares)
        is_copy = names.PREDICTION.fullmatch(cells.name) and any(_agree(m, sure) for m in soft)
        if is_copy or reading.whose(cells.owner, cells.title) in taken:
            reading.record(cells, "ignore", "it holds labels, beside their own probabilities")
        elif len(classes) == 2 and cells.span == (0, 1) and not cells.is_boolean:
            found.append(_lone(cells, None, reading))  # a tree's probabilities
        else:
            found.append(sure)
    places = {cells: place for place, cells in enumerate(reading.cells)}
    return sorted(found, key=lambda member: min(map(places.__getitem__, member.columns)))


def beside(voter: Cells, score: Cells, reading: Joined) -> dict[Any, Floats] | None:
    """The probability that a score gives, if it is of the predicted label or decides the label."""
    codes, shares = labels.coded(voter, reading)[0], score.numbers
    rows = ~np.isnan(shares)
    is_share = score.span[0] >= 0 and score.span[1] <= 1
    if len(reading.classes) != 2 or not is_share or not np.isin(codes[rows], (0, 1)).all():
        return None
    if score.span[0] >= 0.5:
        return {reading.classes[1]: np.where(codes == 1, shares, 1 - shares)}
    for code, label in enumerate(reading.classes):
        high, low = shares[rows & (codes == code)], shares[rows & (codes != code)]
        if (high.min() if len(high) else 0.5) >= (low.max() if len(low) else 0.5):
            return {label: shares}
    return None


def table(name: str, member: Member, reading: Joined) -> dict[Any, Floats]:
    """A column for each class. A row of zeros is no prediction, and so a gap."""
    from ensprune.scoring.packing import why_not_probabilities  # loads scikit-learn

    for cells in member.columns:
        if cells.is_score() and not cells.is_numeric:
            fix = "Give each class its own column."
            raise ValueError(f"{cells.where} holds {cells.first_word()}. {fix}")
        reading.record(cells, "member", cells.as_numbers()[1] if cells.is_numeric else "")
    shares = member.stacked(reading.classes)
    shares[:, ~shares.any(axis=0)] = np.nan
    given = shares[[reading.classes.index(label) for label in member.shares]]
    if problem := why_not_probabilities(given.T, name, reading.sheet.place):
        problem = f"{reading.sheet.name}: {problem}"
        if member.columns[1:]:
            raise ValueError(problem)
        raise reading.unexplained(member.cells, problem)
    shares = shares.clip(0, 1)
    shares /= shares.sum(axis=0)
    return {(name, label): own for label, own in zip(reading.classes, shares, strict=True)}


def _title(family: shapes.Family) -> str:
    before = _FILLER_BEFORE.sub("", family.before).lstrip("_.: ")
    return "_".join(filter(None, [before, _FILLER_AFTER.sub("", family.after)]))


def _agree(member: Member, voter: Member) -> bool:
    """Whether every vote is for the member's likeliest class."""
    shares, votes = (side.stacked(list(voter.shares)) for side in (member, voter))
    return not ((shares * votes).sum(axis=0) < shares.max(axis=0)).any()


def _by_class(family: shapes.Family, reading: Joined) -> Member:
    """A family by typed labels. It may know a class that is never true, or lack a rare one."""
    parts, columns = list(family.columns), list(family.columns.values())
    classes, known = reading.classes, reading.known
    if all(re.fullmatch(r"#\d+", part) for part in parts) and "#1" not in known:
        order = _positions(columns, reading)
    else:
        new = [part for part in parts if label_key(part) not in known]
        typed = dict(zip(new, typed_labels(new).tolist(), strict=True))
        order = [known.get(label_key(part), typed.get(part)) for part in parts]
    lacking, is_text = set(classes) - set(order), {isinstance(c, str) for c in [*order, *classes]}
    total = np.nanmedian(np.sum([cells.numbers for cells in columns], axis=0))
    is_common = reading.y is None or reading.y.isin(lacking).mean() > 0.02  # so perhaps misspelt
    is_short = lacking and ((is_common and set(order) - set(classes)) or abs(total - 1) > 0.05)
    if is_short or len(is_text) > 1 or len(set(order)) != len(columns):
        ways = dict(zip(map(str, classes), sorted(parts), strict=False))
        said = ", ".join(f"{label} is {part}" for label, part in ways.items())
        raise NeedsAnswer(
            f"The columns {quote(cells.name for cells in columns)} of {reading.sheet.name} look "
            f"like one member's probabilities, but do not match the classes {quote(classes, 8)}. "
            f"Give it a column for each, or {labels.RENAME.format(*next(iter(ways.items())))}.",
            {said: {"class_names": ways}} if len(parts) == len(classes) else {},
        )
    shares = {label: cells.numbers for label, cells in zip(order, columns, strict=True)}
    return Member(_title(family), columns, shares)


def _positions(columns: list[Cells], reading: Joined) -> list[Any]:
    """An array's classes, sorted as they were for the model: as text, if the truth is text."""
    classes, counting = reading.classes, list(range(len(columns)))
    if not classes or (len(classes) < len(columns) and 0 in classes and {*classes} <= {*counting}):
        return counting
    orders = [classes, sorted(classes, key=str)]
    if orders[0] != orders[1] and len(classes) == len(columns) and reading.y is not None:
        is_text = any(c.sheet.declared.get(c.name) == "text" for c in reading.holders.values())
        orders = orders[::-1] if is_text else orders
        # A CSV does not say whether "10" was text, but the probabilities show it.
        is_true = {label: (reading.y == label).to_numpy() for label in classes}
        fits = [
            np.nansum([c.numbers * is_true[k] for k, c in zip(order, columns, strict=True)], axis=0)
            for order in orders
        ]
        gain = fits[1] - fits[0]
        orders = orders[::-1] if gain.mean() > 3 * gain.std() / len(gain) ** 0.5 else orders
        reading.settled["class_names"] = {c: f"#{i + 1}" for i, c in enumerate(orders[0])}
    if (note := f"An array's columns are the classes {quote(orders[0], 8)}.") not in reading.notes:
        reading.notes.append(note)
    return orders[0]


def _classes_in_names(lone: Collection[Cells], reading: Joined) -> dict[Cells, tuple[str, Any]]:
    """The member and the longest class in each title. In "model_1" the number is the member's."""
    known, said, at_end = reading.known, dict[Cells, Any](), dict[Cells, Any]()
    named = [cells for cells in lone if cells.title not in reading.not_members]
    for family in sorted(shapes.families(named, known), key=lambda f: len(f.before + f.after)):
        parts = [part for part in family.columns if label_key(part) in known]
        says_class = re.search(r"(?i)(\(|class.?)$", family.before)
        if len(parts) == 1 and (says_class or not parts[0][-1].isdigit()):
            cells = family.columns[parts[0]]
            said.setdefault(cells, (_title(family), known[label_key(parts[0])]))
            if not any(map(str.isalnum, family.after)):
                at_end[cells] = said[cells]
    return said if len(said) == len(lone) else at_end


def _lone(cells: Cells, said: tuple[str, Any] | None, reading: Joined) -> Member:
    """One column for two classes."""
    classes, positive = reading.classes, reading.positive
    if positive is None and sorted(map(label_key, classes)) in (["0", "1"], ["-1", "1"]):
        positive = classes[1]
    title, label = said or (cells.title, positive)
    if len(classes) != 2 or label is None:
        ways = {f"They are of {c}": {"pos_label": c} for c in classes if len(classes) == 2}
        fix = "Name that positive class with `pos_label`, or give" if ways else "Give"
        if classes[2:] and reading[str(reading.truth or cells.name)].is_numeric:
            fix = "If the truth is a number, give `regression=True`. If not, give"
        raise reading.unexplained(
            cells,
            f"Column {cells.name!r} does not say which of the classes {quote(classes)} it is the "
            f"probability of. {fix} each member a column for each class, "
            f"named like 'forest_{classes[0]}'.",
            **ways,
        )
    is_confident = cells.span[0] >= 0.5 and 0.9 < cells.span[1] <= 1 and len(cells.column) >= 20
    if is_confident and reading.y is not None and (reading.y == label).mean() < 0.7:
        raise reading.unexplained(
            cells,
            f"Column {cells.name!r} is never below 0.5, so it may be the probability of whichever "
            f"label was predicted. Give those labels beside it, or the probability of {label!r}.",
        )
    return Member(title, [cells], {label: cells.numbers})
