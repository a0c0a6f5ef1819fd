"""Columns of predicted labels. A gap, or an answer that is no class, is an abstention."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ensprune._types import Indices
from ensprune._words import counted
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.values import LABEL_GAPS, NUMBER_GAPS, label_key, quote

RENAME = 'say which is which, as in `class_names={{"{}": "{}"}}`'


def coded(cells: Cells, reading: Joined) -> tuple[NDArray[np.integer], list[Any], str]:
    """As `Cells.like_labels`, under the members' names for the classes if those fit better."""
    classes, renamed = reading.classes, reading.other_names
    gaps = LABEL_GAPS if isinstance(next(iter(classes), ""), str) else NUMBER_GAPS
    ways = [[renamed.get(label, label) for label in classes]] * bool(renamed) + [classes]
    tries = [cells.like_labels(way, gaps) for way in ways]
    codes, found, note = min(tries, key=lambda way: np.count_nonzero(way[0] >= len(classes)))
    # "B." and "(B)" are answers too. The last place is that of a gap.
    bare = (label_key(str(label).strip(" .()[]*'\"")) for label in found[len(classes) :])
    places = [classes.index(reading.known[k]) if k in reading.known else None for k in bare]
    if any(place is not None for place in places):
        own = [code if place is None else place for code, place in enumerate(places, len(classes))]
        codes = np.array([*range(len(classes)), *own, -1], codes.dtype)[codes]
    return codes, found, note


def voters(columns: list[Cells], reading: Joined, among_scores: bool) -> list[Cells]:
    """The columns of labels, or of a tree's 0 and 1 `among_scores`. The others are left out."""
    known = {*reading.known, *"01" * among_scores}
    whose = {cells: reading.whose(cells.owner, cells.title) for cells in columns}
    voting = {whose[cells] for cells in columns if not known.isdisjoint(cells.label_keys(200))}
    for cells in columns:
        used = set(cells.label_keys()) - (NUMBER_GAPS - known)
        is_plain = used <= reading.known.keys() or (among_scores and used <= {"0", "1"})
        if cells in reading.sure or (used and is_plain):
            continue
        if not used:
            reading.record(cells, "ignore", "it is empty")
        elif known.isdisjoint(used) and whose[cells] in voting:
            reading.record(cells, "ignore", "it stands beside that member's labels")
        else:
            if voting:
                check_coding(cells, reading)
            if reason := _why_no_vote(cells, used, reading):
                reading.reject(cells, reason)
    return [cells for cells in columns if cells.name not in reading.found]


def _why_no_vote(cells: Cells, used: set[str], reading: Joined) -> str:
    if cells.counts.max() == 1 and used.isdisjoint(reading.known):
        return "it differs on every row, as an id does"
    codes, truth, sizes = _against_truth(cells, reading)
    if not len(answers := codes[codes < len(sizes)]):
        return f"none of its values ({quote(sorted(used), 3)}) is a label of the truth"
    hits, chance = np.sum(codes == truth), sizes[answers].sum() / sizes.sum()
    is_stray = len(answers) < len(codes) / 2 and len(used) > 2 * len(sizes)
    is_blind = hits < chance + 3 * chance**0.5  # a member that often refuses still beats chance
    return "most of its values are not labels of the truth" if is_stray and is_blind else ""


def check_coding(cells: Cells, reading: Joined) -> None:
    """Refuse a column that has another word or number in place of a class."""
    used, classes = set(cells.label_keys()) - (NUMBER_GAPS - reading.known.keys()), reading.classes
    if len(used) > len(classes) + 1:
        return
    codes, truth, sizes = _against_truth(cells, reading)
    answers = codes[codes < len(classes)]
    if len(answers) >= 0.9 * len(codes) or len(np.unique(answers)) == len(classes):
        return
    # Each class's recall, were every answer read as the class that it goes with most.
    table = np.zeros((codes.max() + 1, len(classes) + 1))
    np.add.at(table, (codes, truth), np.append(1 / sizes, 0)[truth])
    gain = (table.max(axis=1).sum() - max(np.trace(table), 1)) / len(classes)
    # Numbers that overlap the classes are shifted. With no truth to compare, so are any others.
    is_shifted = cells.is_whole if len(answers) else reading.y is None
    if (is_shifted and len(used) > 1) or gain > np.sqrt(np.mean(1 / sizes) / 2):
        word = coded(cells, reading)[1][-1]
        raise reading.unexplained(
            cells,
            f"Column {cells.name!r} predicts {quote(sorted(used))}, but the true labels are "
            f"{quote(map(str, classes))}. Write both the same way, or "
            f"{RENAME.format(classes[table[-1].argmax()] if table.any() else 'CLASS', word)}.",
        )


def _against_truth(cells: Cells, reading: Joined) -> tuple[Indices, Indices, Indices]:
    """The codes of a column's answers, the truth's there (or -1), and the classes' sizes."""
    codes = coded(cells, reading)[0].astype(np.intp)
    truth = np.full(len(codes), -1) if reading.y is None else reading.y.cat.codes.to_numpy(np.intp)
    codes, truth = codes[codes >= 0], truth[codes >= 0]
    return codes, truth, np.bincount(truth + 1, minlength=len(reading.classes) + 1)[1:].clip(1)


def why_none(reading: Joined, holds: str) -> str:
    what = f"the labels of {reading.truth!r} ({quote(reading.classes)})"
    message = f"No column of {reading.sheet.name} predicts {what if reading.classes else holds}."
    for cells in reading.rejected:
        if len(theirs := sorted(cells.label_keys())) == len(reading.classes):
            rename = RENAME.format(reading.classes[0], theirs[0])
            return f"{message} If the {quote(theirs)} of {cells.name!r} are the classes, {rename}."
    return " ".join([message, *reading.dataset({}).notes[:4]])


def votes(cells: Cells, reading: Joined) -> NDArray[np.integer]:
    """The code of each row's class, or -1."""
    codes, found, note = coded(cells, reading)
    if (is_stranger := codes >= len(reading.classes)).any():
        strangers = [found[code] for code in np.unique(codes[is_stranger])]
        n_rows, codes = counted(int(is_stranger.sum()), "row"), np.where(is_stranger, -1, codes)
        note = f"{note}; " * bool(note) + f"on {n_rows} it abstains with {quote(strangers, 3)}"
    reading.record(cells, "member", note)
    return codes
