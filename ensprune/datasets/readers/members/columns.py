"""Which columns are members, and whether they hold labels, probabilities or numbers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ensprune._types import Floats
from ensprune.datasets.dataset import Dataset, Holds
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import code_side_by_side
from ensprune.datasets.readers.members import labels, names, panels, probabilities, shapes, truth
from ensprune.datasets.readers.members.collecting import collect
from ensprune.datasets.readers.members.joining import Joined
from ensprune.datasets.readers.members.probabilities import Member
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import quote


def understand_outputs(
    sheets: Sequence[Sheet], options: Options, holds: Holds | None = None, *, preview: bool = False
) -> Dataset:
    """The members' outputs in files that are already read. A preview may have no member left."""
    reading, holds = Joined(sheets, options), "numbers" if options.regression else holds
    may_vote = holds in (None, "labels")
    if reading.truth:
        code_side_by_side([c for c in reading.columns if c.column.type != "double"])
        if may_vote and panels.keep_open_answers(reading):
            holds = "answers"
        else:
            reading.set_classes(reading.read_target(reading.truth))
            _drop_copies(reading)
    elif options.labelled:
        if not (may_vote and panels.keep_marks(reading)):
            raise truth.which_column(
                f"No column of {reading.sheet.name} looks like the true labels. Add one, or name "
                "it with `target`. If the truth is a number, also give `regression=True`.",
                list(dict.fromkeys(n for own in reading.titles.values() for n in own[::-1]))[:4],
            )
        holds = "marks"
    members, holds = _members(reading, holds)
    if not members and may_vote and options.target is None and len(reading.parts) > 1:
        again = Joined(sheets, options, seek_truth=False)
        if any(map(names.MARK.fullmatch, sheets[-1].names)) and panels.keep_marks(again):
            reading, (members, holds) = again, _members(again, "marks")
    if not members and not preview:
        raise ValueError(labels.why_none(reading, holds))
    _check_explained(reading, members, holds)
    return collect(reading, _by_name(reading, members), holds)


def outputs_like(
    sheets: Sequence[Sheet], options: Options, first: Dataset, members: Sequence[str]
) -> Dataset:
    """The outputs of some of `first`'s members on more rows. What `first` settled, stays so."""
    target = options.target if any(sheet.find(options.target) for sheet in sheets) else None
    class_names = options.class_names or first.options.get("class_names")
    options = replace(options, target=target, class_names=class_names)
    if options.labelled and first.options.get("truth_file") and not options.truth_file:
        stems = list(map(names.stem, sheets))
        spare = set(stems) - set(names.same_members(first.member_names, stems).values())
        options = replace(options, truth_file=spare.pop() if len(spare) == 1 < len(stems) else None)
    seeks_truth = options.labelled and first.holds != "marks"
    before = {(column.name.split(": ")[-1], column.kind == "member") for column in first.columns}
    reading = Joined(sheets, options, seek_truth=seeks_truth, before=before)
    if seeks_truth and not reading.truth:
        sheets[0].require(first.y.name)
    if first.holds in ("labels", "probabilities"):
        classes = first.y.unique() if first.holds == "labels" else first.X.columns.unique(1)
        reading.set_classes(sorted(classes.tolist()))
    if first.holds == "marks":
        panels.keep_marks(reading)
    if first.holds in ("answers", "marks"):
        panels.read_truth(reading, first.holds)
    elif seeks_truth:
        reading.set_classes(reading.read_target(reading.truth, reading.classes))
    if reading.y is not None:
        reading.y.name = first.y.name
    found = _by_name(reading, _members(reading, first.holds)[0])

    same: dict[str, Member] = {}
    stem = names.stem(reading.sheet)  # a lone file may have lent its members its name
    lent = {f"{stem}: {name}" if len(found) > 1 else stem: found[name] for name in found}
    for later in [lent, found] if len(reading.parts) == 1 else [found]:
        pairs = names.same_members(first.member_names, list(later))
        same |= {name: later[new] for name, new in pairs.items()}
    if lacking := [name for name in members if name not in same]:
        raise ValueError(
            f"{reading.sheet.name} lacks {lacking[0]!r}, which the first predictions have. It "
            f"has {quote(found, 8) or 'no such predictions'}. Name each file or column as that "
            "member's was named."
        )
    if first.holds == "labels" and "member" not in first.options.get("kinds", {}).values():
        for name in members:
            labels.check_coding(same[name].cells, reading)
    for name in members if first.holds == "probabilities" else ():
        _check_still_shares(same[name], first.X[name].to_numpy(), reading)
    return collect(reading, {name: same[name] for name in members}, first.holds)


def _check_still_shares(member: Member, before: Floats, reading: Joined) -> None:
    """Refuse labels from a member that gave probabilities, unless it was often that sure."""
    is_sure = member.stacked(reading.classes).max(axis=0) == 1
    by_chance = max(np.mean(before.max(axis=1) == 1), 0.5) ** len(is_sure)
    if is_sure.all() and by_chance < 1e-6:
        raise ValueError(
            f"{member.cells.where} holds labels, but that member gave probabilities before. Give "
            "its probabilities on these rows too."
        )


def _drop_copies(reading: Joined) -> None:
    """Leave out the truth under a second name, perhaps with other codes for the classes."""
    rows = reading.y.notna().to_numpy()
    for cells in reading.columns:
        if cells not in reading.sure and names.named_truth([cells.title]):
            if reading.options.regression:
                is_copy = np.allclose(cells.numbers[rows], reading.y[rows], rtol=1e-6)
            else:
                sides = cells.spread_keys()[rows], reading.y[rows]
                is_copy = np.array_equal(*(pd.factorize(side)[0] for side in sides))
            if is_copy:
                reading.record(cells, "ignore", "it is a second copy of the truth")


def _members(reading: Joined, holds: Holds | None) -> tuple[list[Member], Holds]:
    """The members and what they hold. Columns whose values predict nothing are left out."""
    if holds in ("numbers", "answers", "marks"):
        for cells in reading.columns if holds == "numbers" else ():
            is_id = cells.is_id() or shapes.is_id_or_time(cells)
            if cells not in reading.sure and (is_id or not cells.is_numeric):
                reading.reject(cells, "it holds no predicted numbers")
        return [Member(cells.title, [cells]) for cells in reading.columns], holds

    whole = [] if holds == "labels" else probabilities.whole_members(reading, sure=bool(holds))
    taken = {cells for member in whole for cells in member.columns}
    rest = [cells for cells in reading.columns if cells not in taken]
    scores = [cells for cells in rest if cells.is_score(reading.known)]
    voters = labels.voters([c for c in rest if c not in scores], reading, bool(whole or scores))
    voter_of = {reading.whose(cells.owner, cells.title): cells for cells in voters}
    pairs = {cells: voter_of.get(reading.whose(cells.owner, cells.title)) for cells in scores}
    giving = [s for s, v in pairs.items() if not v or probabilities.beside(v, s, reading)]
    n_voting = len(set(voters).difference(map(pairs.get, giving)))
    if holds == "probabilities" or (not holds and (whole or len(giving) >= max(n_voting, 1))):
        return probabilities.members(reading, whole, pairs, voters), "probabilities"
    for cells, voter in pairs.items():
        if voter is None:
            raise reading.unexplained(
                cells,
                f"Column {cells.name!r} holds probabilities or scores, such as "
                f"{quote(cells.examples, 2)}, and a vote needs labels. Give every member's "
                "predicted class, or every member's probabilities.",
            )
        reading.record(cells, "ignore", "it stands beside that member's labels")
    return [Member(cells.title, [cells]) for cells in voters], "labels"


def _check_explained(reading: Joined, members: list[Member], holds: Holds) -> None:
    """Stop at a column that may be a member gone wrong, or a member that may be something else."""
    sizes = Counter(member.cells.owner for member in members)
    for owner in (owner for owner in sizes if sizes[owner] > 1 and owner in reading.alike):
        own = {m.cells.name: m.cells for m in members if m.cells.owner == owner}
        if doubtful := [name for name, cells in own.items() if cells not in reading.sure]:
            name = min(doubtful, key=lambda name: (bool(names.PREDICTION.fullmatch(name)), name))
            problem = f"{owner!r} is one member, but any of {quote(own)} may be its prediction."
            raise reading.unexplained(own[name], problem)
    for cells in reading.rejected:
        owner = cells.owner
        # A member's file that gives no member, or a table of attributes that gives some.
        is_odd_file = owner and (owner in sizes) == (list(reading.holders) == [owner])
        is_odd_number = holds == "probabilities" and cells.is_numeric and owner not in reading.alike
        if is_odd_file or (
            is_odd_number and cells.counts.max() > 1 and not shapes.is_id_or_time(cells)
        ):
            why = reading.found[cells.name].note
            raise reading.unexplained(cells, f"{cells.where} is unexplained: {why}.")
    files = Counter(part.name for part in reading.parts.values())
    excused = {reading.truth_file, *(reading[name].owner for name in reading.chosen), *sizes}
    for owner, part in reading.parts.items() if members else ():
        if files[part.name] == 1 and owner not in excused and list(reading.holders) != [owner]:
            raise ValueError(
                f"{part.name} holds no member's predictions: its columns are "
                f"{quote(part.names, 8)}. Fill them in, or leave the file out."
            )
    if holds == "numbers" and reading.y is not None and reading.y.count() >= 20:
        low, high = reading.y.quantile([0.01, 0.99])
        for cells in (cells for cells in reading.columns if cells not in reading.sure):
            if abs((middle := np.nanmedian(cells.numbers)) - (low + high) / 2) > 0.51 * (
                high - low
            ):
                raise reading.unexplained(
                    cells,
                    f"{cells.where} is mostly near {middle:.3g}, but the truth runs from "
                    f"{low:.3g} to {high:.3g}. Give it on the truth's scale.",
                )


def _by_name(reading: Joined, members: list[Member]) -> dict[str, Member]:
    """A part lends its name to its only member, and puts it before those of several."""
    limits.check_members(reading.sheet.name, len(members))
    sizes, found = Counter(member.cells.owner for member in members), dict[str, Member]()
    for member in members:
        owner = member.cells.owner
        words = [owner] if owner and sizes[owner] == 1 else filter(None, [owner, member.title])
        name = ": ".join(words) or names.stem(reading.sheet)
        found[member.cells.name if name in found else name] = member
    for name, kind in reading.by_member.items():
        if name not in found:
            reading.sheet.require(name)
        if kind == "ignore":
            del found[name]
    return found
