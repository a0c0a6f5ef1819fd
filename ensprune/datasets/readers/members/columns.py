"""Which columns are members, and whether they hold labels, probabilities or numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ensprune._errors import NeedsAnswer
from ensprune._words import counted
from ensprune.datasets import leaks
from ensprune.datasets.dataset import Dataset, Holds
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells, code_side_by_side
from ensprune.datasets.readers.members import labels, names, panels, probabilities, shapes
from ensprune.datasets.readers.members.joining import PREDICTION_KINDS as PREDICTION_KINDS
from ensprune.datasets.readers.members.joining import Joined, known_label
from ensprune.datasets.readers.members.probabilities import Member
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import quote


def understand_outputs(
    sheets: Sequence[Sheet], options: Options, holds: Holds | None = None, *, preview: bool = False
) -> Dataset:
    """The members' outputs in files that are already read. A preview may have no member left."""
    reading = Joined(sheets, options)
    if reading.truth is None and options.labelled:
        if holds in (None, "labels") and panels.keep_marks(reading):
            return _collect(reading, "marks")
        among = [name for own in reading.titles.values() for name in own[::-1]]
        raise NeedsAnswer(
            f"No column of {reading.sheet.name} looks like the true labels. Add one, or name it "
            "with `target`. If the truth is a number, use `regression`.",
            {f"The truth is {name}": {"target": name} for name in among[:4]},
        )
    _set_aside(reading)
    holds = "numbers" if options.regression else holds
    if holds in (None, "labels"):
        code_side_by_side([c for c in reading.columns.values() if c.column.type != "double"])
    if holds in (None, "labels") and panels.keep_open_answers(reading):
        return _collect(reading, "answers")
    if reading.truth:
        reading.set_classes(reading.read_target(reading.truth))
        _drop_copies(reading)
    before, holds = dict(reading.columns), holds or _holds(reading)
    if holds == "labels":
        _check_any_label(reading, preview)
    _sort_out(reading, holds, set(reading.chosen))
    if not reading.columns and not preview:
        notes = " ".join(reading.dataset({}).notes[:4])
        raise ValueError(f"No column of {reading.sheet.name} holds {holds}. {notes}")
    return _collect(reading, holds, before)


def outputs_like(
    sheets: Sequence[Sheet], options: Options, first: Dataset, members: Sequence[str]
) -> Dataset:
    """The outputs of some of `first`'s members on more rows. What `first` settled, stays so."""
    kinds = {column.name.split(": ")[-1]: column.kind for column in first.columns}
    used = {column.name.split(": ")[-1] for column in first.columns if column.kind == "member"}
    target = options.target if any(sheet.find(options.target) for sheet in sheets) else None
    class_names = options.class_names or first.options.get("class_names")
    options = replace(options, target=target, class_names=class_names, kinds=None)
    if options.labelled and first.options.get("truth_file") and not options.truth_file:
        stems = list(map(names.stem, sheets))
        spare = set(stems) - set(names.same_members(first.member_names, stems).values())
        options = replace(options, truth_file=spare.pop() if len(spare) == 1 < len(stems) else None)
    reading = Joined(sheets, options, seek_truth=options.labelled and first.holds != "marks")
    sure = {name for name, (_, title) in reading.origins.items() if title in used}
    reading.chosen = dict.fromkeys(sure, "member")
    _set_aside(reading)
    sizes = Counter(reading.origins[name][0] for name in reading.columns)
    for name in set(reading.columns) - sure:
        owner, title = reading.origins[name]
        if sizes[owner] > 1 and title in kinds:
            reading.leave_out(name, "")
    reading.set_classes(
        [] if first.regression else sorted(first.y.unique().tolist(), key=_in_order)
    )
    if first.holds == "probabilities":
        reading.set_classes(first.X.columns.unique(1).tolist())
    if options.labelled and first.holds != "marks" and not reading.truth:
        sheets[0].require(first.y.name)
    if first.holds in ("answers", "marks"):
        panels.read_truth(reading, first.holds)
    elif options.labelled:
        reading.set_classes(reading.read_target(reading.truth, reading.classes))
    if first.holds in ("probabilities", "numbers"):
        _sort_out(reading, first.holds, sure, judge=False)
    if reading.y is not None:
        reading.y.name = first.y.name
    reading.chosen = {}
    return _collect(reading, first.holds, wanted=members, among=first.member_names)


def _in_order(label: Any) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _set_aside(reading: Joined) -> None:
    """Leave out the columns that are about the rows, or that the user has left out."""
    for name, cells in list(reading.columns.items()):
        (owner, title), kind = reading.origins.get(name, ("", name)), reading.chosen.get(name)
        if kind == "member" and name in reading.origins:
            continue
        if kind == "ignore":
            reading.leave_out(name, "")
        elif cells.is_index():
            reading.leave_out(name, leaks.INDEX_NOTE)
        elif name == reading.sheet.key or (leaks.ID.fullmatch(title) and cells.is_id()):
            reading.aside.setdefault("id_column", name)
            reading.leave_out(name, "it looks like a row id")
        elif names.is_bookkeeping(title) and title not in reading.titles.get(owner, ()):
            reading.leave_out(name, "its name suggests bookkeeping, not a member")
        elif name not in reading.origins:
            reading.leave_out(name, "it describes the rows, and is no one member's")


def _drop_copies(reading: Joined) -> None:
    """Leave out the truth under a second name, perhaps with other codes for the classes."""
    rows = reading.y.notna().to_numpy()
    for name, cells in list(reading.columns.items()):
        if name not in reading.chosen and names.named_truth([reading.origins[name][1]]):
            if reading.options.regression:
                is_copy = np.allclose(cells.numbers[rows], reading.y[rows], rtol=1e-6)
            else:
                sides = cells.spread_keys()[rows], reading.y[rows]
                is_copy = np.array_equal(*(pd.factorize(side)[0] for side in sides))
            if is_copy:
                reading.leave_out(name, "it is a second copy of the truth")


def _holds(reading: Joined) -> Holds:
    """Probabilities, if some add up to 1, or if as many members give scores as give labels."""
    for _, family in probabilities.grouped(reading, sure=True):
        if len(reading.sheet.lines) >= 20 or any(map(shapes.is_score, family.values())):
            return "probabilities"
    scores, voters = _scores_and_voters(reading)
    n_scores = 0
    for cells in scores:
        voter = voters.get(key := reading.whose(cells.name))
        if voter is None or probabilities.beside(voter, cells, reading):
            n_scores, voters = n_scores + 1, {k: v for k, v in voters.items() if k != key}
    return "probabilities" if n_scores >= max(len(voters), 1) else "labels"


def _scores_and_voters(reading: Joined) -> tuple[list[Cells], dict[tuple[str, ...], Cells]]:
    scores = {name: c for name, c in reading.columns.items() if shapes.is_score(c, reading.known)}
    voters = [c for n, c in reading.columns.items() if n not in scores and _has_class(c, reading)]
    return [*scores.values()], {reading.whose(cells.name): cells for cells in voters}


def _has_class(cells: Cells, reading: Joined) -> bool:
    return not reading.known.keys().isdisjoint(cells.label_keys(200))


def _check_any_label(reading: Joined, preview: bool) -> None:
    scores, voters = _scores_and_voters(reading)
    if reading.columns and not (scores or voters or preview or reading.chosen):
        other = min(
            reading.columns.values(), key=lambda c: abs(len(c.texts) - len(reading.classes))
        )
        theirs = sorted(other.label_keys())
        raise ValueError(
            f"No column of {reading.sheet.name} predicts the labels of {reading.truth!r} "
            f"({quote(reading.classes)}): {other.name!r} holds {quote(theirs)}. If those are the "
            f"classes, {labels.RENAME.format(reading.classes[0], theirs[0])}."
        )
    others = {*scores, *(c for c in reading.columns.values() if not _has_class(c, reading))}
    for name in [cells.name for cells in others if cells.name not in reading.chosen]:
        if reading.whose(name) in voters:
            reading.leave_out(name, "it stands beside that member's labels")


def _sort_out(reading: Joined, holds: Holds, sure: set[str], judge: bool = True) -> None:
    """Leave out the columns whose values show that they predict nothing."""
    for name, cells in list(reading.columns.items()):
        if name in sure and (judge or cells.is_numeric or _has_class(cells, reading)):
            continue
        if holds == "labels":
            reason = labels.why_no_vote(cells, reading)
        elif cells.is_numeric or shapes.is_score(cells) or _has_class(cells, reading):
            is_distinct = holds != "numbers" and cells.is_whole and cells.counts.max() == 1
            is_id = (
                cells.is_id() or shapes.is_id_or_time(cells) or (is_distinct and cells.span[1] > 9)
            )
            is_id = is_id and not reading.known.keys() >= {*cells.label_keys(20)}
            reason = "it looks like an id or a time" if is_id else ""
        else:
            reason = f"it holds no {holds}"
        if reason:
            reading.leave_out(name, reason)
            if len(cells.texts) == len(cells.column):
                reading.aside.setdefault("id_column", name)
        elif holds == "numbers" and judge and reading.y.count() >= 20:
            low, high = reading.y.quantile([0.01, 0.99])
            if (
                not low - (high - low) / 100
                <= np.nanmedian(cells.numbers)
                <= high + (high - low) / 100
            ):
                raise reading.unexplained(
                    name,
                    f"{cells.where} is mostly near {np.nanmedian(cells.numbers):.3g}, but the "
                    f"truth runs from {low:.3g} to {high:.3g}. Give it on the truth's scale.",
                )


def _check_parts(reading: Joined, members: list[Member], before: dict[str, Cells]) -> None:
    """A part that is laid out for one member yields one, and every other part at least one."""
    for owner in dict.fromkeys(reading.origins[name][0] for name in before):
        own = [m.columns[0].name for m in members if reading.origins[m.columns[0].name][0] == owner]
        left = [n for n in before if reading.origins[n][0] == owner and n not in reading.columns]
        left = [name for name in left if not reading.found[name].note.startswith(_HARMLESS)]
        doubtful = [name for name in own if name not in reading.chosen]
        doubtful.sort(key=lambda name: bool(names.PREDICTION.fullmatch(reading.origins[name][1])))
        if owner in reading.alike and own[1:] and doubtful:
            problem = f"{owner!r} is one member, but any of {quote(own)} may be its prediction."
            raise reading.unexplained(doubtful[0], problem)
        if owner and left and bool(own) == (list(reading.holders) == [owner]):
            why = reading.found[left[0]].note
            raise reading.unexplained(left[0], f"Column {left[0]!r} is unexplained: {why}.")


_HARMLESS = ("it is", "it holds labels", "it looks like", "it stands")


def _collect(
    reading: Joined,
    holds: Holds,
    before: dict[str, Cells] | None = None,
    wanted: Sequence[str] = (),
    among: Sequence[str] = (),
) -> Dataset:
    sheet, pos_label = reading.sheet, known_label(reading.options.pos_label, reading.classes)
    if holds == "probabilities" and reading.columns:
        members = probabilities.members(reading, pos_label)
    else:
        members = [Member(name, [cells], {}) for name, cells in reading.columns.items()]
    limits.check_limit(sheet.name, len(members), limits.MAX_MEMBERS, "members", "Keep fewer.")
    _check_parts(reading, members, before or {})
    owners = [reading.origins[member.columns[0].name][0] for member in members]
    sizes, found = Counter(owners), {}
    for owner, member in zip(owners, members, strict=True):  # a part lends a lone member its name
        name = owner if owner and sizes[owner] == 1 else member.name or names.stem(sheet)
        found[member.columns[0].name if name in found else name] = member
    if wanted:
        found = _wanted(found, wanted, among, sheet)

    values: dict[Any, Any] = {}
    for name, member in found.items():
        if holds == "probabilities":
            values |= probabilities.table(name, member, reading)
        elif holds == "numbers":
            numbers, note = member.columns[0].as_numbers()
            values[name] = numbers.astype(np.float64, copy=False)
            reading.record(member.columns[0], "member", note)
        elif holds == "labels":
            values[name] = labels.votes(member.columns[0], reading)
    if holds in ("answers", "marks"):
        values = panels.table({name: m.columns[0] for name, m in found.items()}, reading, holds)
    costs = panels.costs({name: member.columns[0] for name, member in found.items()}, reading)
    is_blended = holds in ("probabilities", "numbers")
    lost = _incomplete_rows(values, reading) if is_blended else panels.count_gaps(values, reading)
    if (kept := reading.keep_labelled(~lost)) is not None:
        values = {member: column[kept] for member, column in values.items()}
    if reading.y is not None and holds != "marks":
        reading.warnings += leaks.member_warnings(values, reading.y)
    reading.options = replace(reading.options, **reading.settled)
    return replace(reading.dataset(values, holds, pos_label), costs=costs)


def _wanted(
    found: dict[str, Member], wanted: Sequence[str], among: Sequence[str], sheet: Sheet
) -> dict[str, Member]:
    """The members by their first names. A lone file's members may have been named after it."""
    stem = names.stem(sheet)
    lent = {f"{stem}: {name}" if len(found) > 1 else stem: found[name] for name in found}
    same = {
        n: lent[new] for n, new in names.same_members(among, [*lent]).items() if not sheet.joined
    }
    same |= {name: found[new] for name, new in names.same_members(among, [*found]).items()}
    for name in wanted:
        if name not in same or sum(same[name] is other for other in same.values()) > 1:
            raise ValueError(
                f"{sheet.name} lacks {name!r}, which the first predictions have. Its members are "
                f"{quote(found, 8)}. Name each file or column as that member's was named."
            )
    return {name: same[name] for name in wanted}


def _incomplete_rows(values: dict[Any, Any], reading: Joined) -> np.ndarray:
    """The labelled rows on which a member made no prediction. New rows may have no gap."""
    sheet, y = reading.sheet, reading.y
    labelled = np.ones(len(sheet.lines), bool) if y is None else y.notna().to_numpy()
    lost, most = _never_predicted(reading) & labelled, 0 if y is None else labelled.sum() / 2
    most = max(most, lost.sum())
    for key, column in values.items():
        lost |= (gaps := pd.isna(column)) & labelled
        if np.count_nonzero(lost) > most:
            member = key[0] if isinstance(key, tuple) else key
            raise ValueError(
                f"The member {member!r} of {sheet.name} has {counted(int(gaps.sum()), 'gap')}, the "
                f"first {sheet.place(gaps.argmax())}, which leaves too few rows with every "
                "member's prediction. Fill the gaps or leave it out."
            )
    if lost.any():
        n_rows, first = counted(int(lost.sum()), "row"), sheet.place(lost.argmax())
        reading.warnings.append(f"Left out for lack of a prediction: {n_rows}, the first {first}.")
    return lost


def _never_predicted(reading: Joined) -> np.ndarray:
    """The rows that no fold predicted: there every member is exactly 0, whatever the truth."""
    zero = np.full(len(reading.sheet.lines), reading.y is not None)
    for cells in reading.columns.values():
        zero &= cells.numbers == 0
    if zero.sum() < max(5, len(zero) / 50) or all(c.is_whole for c in reading.columns.values()):
        return zero & False
    # Members that were sure of 0 would be right, so the truth there would all but never differ.
    y = reading.y if reading.options.regression else pd.Series(reading.y.cat.codes)
    usual = 0 if reading.options.regression else y[zero].mode()[0]
    differs = (y != usual).to_numpy()
    for rows in (np.logical_and.accumulate(zero), np.logical_and.accumulate(zero[::-1])[::-1]):
        if rows.sum() >= max(5, len(zero) / 50) and differs[rows].mean() > differs.mean() / 4:
            return rows
    return zero & (differs[zero].mean() > 0.7 * differs.mean())
