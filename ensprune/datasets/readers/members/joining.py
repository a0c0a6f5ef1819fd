"""The parts as one wide sheet, in which the truth and what describes the rows stand once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, reduce
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensprune._errors import NeedsAnswer
from ensprune.datasets import leaks
from ensprune.datasets.dataset import Kind
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names, shapes
from ensprune.datasets.readers.members.parts import aligned_parts
from ensprune.datasets.readers.reading import Reading
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import LABEL_GAPS, as_texts, is_among, label_key, quote

PREDICTION_KINDS: tuple[Kind, ...] = ("member", "ignore")


class Joined(Reading):
    """A reading of all the parts. A member's columns are named "part: column".

    Attributes:
        truth: The name of the truth's column, if it is sought and found.
        holders: The parts that have it, and their name for it.
        origins: For each column that may be a member's, its part and its name there.
        columns: Those of them that nothing has explained yet.
    """

    def __init__(self, sheets: Sequence[Sheet], options: Options, seek_truth: bool = True) -> None:
        for role, name in (("sample_weight", names.WEIGHTS), ("groups", names.GROUPS)):
            is_free = getattr(options, role) is None and name not in (options.kinds or ())
            if is_free and any(name in sheet.columns for sheet in sheets):
                options = replace(options, **{role: name})
        self.options = options
        self.set_classes([])
        self.settled: dict[str, Any] = {}  # options that later files must be read with too
        self.parts, present = aligned_parts(sheets, options)
        self.titles = {owner: self._titles(part) for owner, part in self.parts.items()}
        self.truth_file = self._truth_file() if seek_truth else None
        self.holders = self._holders() if seek_truth else {}
        self.truth = next(iter(self.holders.values()), None)
        sheet = sheets[0]
        self.origins = {name: ("", name) for name in sheet.names if name != self.truth}
        if len(self.parts) > 1:
            sheet = self._joined(sheets)
            owners = {owner for owner, _ in self.origins.values()} or self.parts
            if not (rows := np.any([present[owner] for owner in owners], axis=0)).all():
                sheet = shapes.rows_of(sheet, np.flatnonzero(rows))
        else:
            self.titles = {"": next(iter(self.titles.values()))}
        kinds = {}
        for title, kind in (options.kinds or {}).items():
            own = [name for name, origin in self.origins.items() if origin[1] == title]
            kinds |= dict.fromkeys(own or [title], kind)
        super().__init__(sheet, replace(options, kinds=kinds or None), PREDICTION_KINDS)
        self.columns = {name: self[name] for name in self.unread if name != self.truth}

    @cached_property
    def alike(self) -> set[str]:
        """The parts that are laid out as another is, and so hold one member each."""
        layouts = {owner: frozenset(own) - {self.truth} for owner, own in self.titles.items()}
        times = Counter(layouts.values())
        return {o for o, own in layouts.items() if times[own] > 1 and "#1" not in "".join(own)}

    def set_classes(self, classes: list[Any]) -> None:
        """Set `classes`, the members' `other_names` for them, and all spellings as `known`."""
        given, what = self.options.class_names or {}, "In `class_names`, the truth's"
        self.classes = classes
        self.other_names = {known_label(label, classes, what): n for label, n in given.items()}
        pairs = [*zip(classes, classes, strict=True), *self.other_names.items()]
        self.known = {label_key(re.sub("[_ ]", m, str(n))): c for m in "_. " for c, n in pairs}
        self.known |= {label_key(name): label for label, name in pairs}

    def whose(self, name: str, title: str | None = None) -> tuple[str, ...]:
        """The same for all the columns of one member."""
        owner, own_title = self.origins[name]
        return (owner,) if owner in self.alike else (owner, *names.core(title or own_title))

    def leave_out(self, name: str, reason: str) -> None:
        self.record(self.columns.pop(name), "ignore", reason)

    def unexplained(self, name: str, problem: str, **more: dict[str, Any]) -> NeedsAnswer:
        owner, title = self.origins[name]
        title, kinds = title if owner in self.alike else name, dict(self.options.kinds or {})
        fix = f'If it is no member, leave it out with `kinds={{"{title}": "ignore"}}`.'
        answers = {f"Leave out {title}": {"kinds": kinds | {title: "ignore"}}, **more}
        if list(self.holders) == [owner]:
            fix += f' If that file holds no member at all, say `truth_file="{owner}"`.'
            answers[f"Take only the truth from {owner}"] = {"truth_file": owner}
        return NeedsAnswer(f"{problem} {fix}", answers)

    def _titles(self, part: Sheet) -> list[str]:
        """The columns that may be the truth or a member's."""
        given, kinds = self.options, self.options.kinds or {}
        aside = [given.sample_weight, given.groups, given.id_column, part.key, *part.indexes]
        aside += [name for name in kinds if kinds[name] == "ignore"]
        unsure = set(filter(names.is_bookkeeping, part.names))
        unsure -= {*map(part.find, [given.target, *kinds])}
        columns = {name: Cells(part, name) for name in part.names}
        if len(self.parts) > 1:
            plain = (c for c in columns.values() if c.name != part.find(given.target))
            unsure |= {c.name for c in plain if shapes.is_id_or_time(c)} - kinds.keys()
        if any(0 <= columns[name].span[0] < columns[name].span[1] <= 1 for name in unsure):
            # A class may be called "no" or "correct".
            unsure -= {c.name for _, own in shapes.distributions(columns) for c in own.values()}
        return [name for name in part.names if name not in unsure | {*map(part.find, aside)}]

    def _truth_file(self) -> str | None:
        """The part that holds the truth and no member, by the user's word or by its name."""
        if (given := self.options.truth_file) is None:
            named = names.named_truth([o for o in self.parts if len(self.titles[o]) == 1])
            named = named or [owner for owner in self.parts if owner == "train"]
            return named[0] if len(named) == 1 < len(self.parts) else None
        path = Path(getattr(given, "name", given) if hasattr(given, "read") else given)
        spellings = {str(given), path.name, f"{path.parent.name}/{path.name}"}
        same = [o for o, part in self.parts.items() if {o, part.name} & spellings]
        if len(same) != 1 or len(self.parts) == 1:
            among = f"one of several parts, but they are {quote(self.parts, 8)}"
            raise ValueError(f"`truth_file` is {str(given)!r}, and must be {among}.")
        return same[0]

    def _holders(self) -> dict[str, str]:
        options = self.options
        parts = {o: part for o, part in self.parts.items() if self.truth_file in (None, o)}
        titles = list(dict.fromkeys(title for owner in parts for title in self.titles[owner]))

        def holding(title: str, any_values: bool = options.regression) -> dict[str, str]:
            found = {owner: part.find(title) for owner, part in parts.items() if part.find(title)}
            return {o: n for o, n in found.items() if any_values or _has_labels(Cells(parts[o], n))}

        def agreed(title: str) -> bool:
            return not self._disagreement(holding(title))

        if options.target is not None:
            holder = next((p for p in parts.values() if p.find(options.target)), None)
            found = [(holder or next(iter(parts.values()))).require(options.target)]
        else:
            said = [title for title in titles if names.named_truth([title])]
            said = [title for title in said if options.labelled or holding(title)]
            found = names.named_truth([t for t in said if holding(t) and agreed(t)])
            found = found or names.named_truth(said)
            if not found and self.truth_file:  # members' files may name their column after it
                times = Counter(title for own in self.titles.values() for title in own)
                found = [title for title in titles if times[title] > 1] or titles
            found = found or self._unnamed_truth([t for t in titles if holding(t) and agreed(t)])
        if len(found) > 1:
            problem = f"Any of {quote(found, 8)} may be the truth. Name it with `target`."
            raise NeedsAnswer(problem, {f"The truth is {n}": {"target": n} for n in found[:8]})
        title = found[0] if found else titles[0] if len(titles) == 1 < len(parts) else None
        holders = title and (holding(title) or holding(title, options.labelled))
        if not holders or not (problem := self._disagreement(holders)):
            return holders if holders and found else {}
        if any(len(self.titles[owner]) > 1 for owner in holders):
            raise ValueError(f"{problem} They must describe the same rows: give each row an id.")
        files = list(dict.fromkeys(part.name for part in parts.values()))
        if not options.labelled or (len(parts) > len(files) and not found):
            return {}
        ways = {f"{owner} is the truth": {"truth_file": owner} for owner in holders}
        example = (files if files[1:] else [*parts])[-1]
        raise NeedsAnswer(
            f"Each of {quote(holders, 8)} has only the column {title!r}, and nothing says which is "
            f'the truth. Name its file, as in `truth_file="{example}"`.',
            ways,
        )

    def _unnamed_truth(self, labels: list[str]) -> list[str]:
        """The one column of labels among scores, or in every part, or after numbered members."""
        titles = list(dict.fromkeys(title for own in self.titles.values() for title in own))
        first, *others = self.parts.values()
        free = [title for title in labels if not names.PREDICTION.fullmatch(title)]
        free = [t for t in free if not (first.find(t) and Cells(first, t).is_id())]
        everywhere = [t for t in free if others and all(part.find(t) for part in (first, *others))]
        marked = any(map(names.MARK.fullmatch, first.names))
        if len(free) == 1 < len(titles) and not marked:
            return free
        if len(everywhere) == 1 < len(titles) and not marked:
            return everywhere
        forms = [re.sub(r"\d+", "", title) for title in titles]
        in_series = len(forms) > 3 and len(set(forms[:-1])) == 1 and forms[-1] != forms[0]
        return titles[-1:] if not others and (in_series or not first.has_header) else []

    def _disagreement(self, holders: dict[str, str]) -> str:
        """Where the parts' columns differ by more than spelling, rounding or a gap, if anywhere."""
        cells = [Cells(self.parts[owner], title) for owner, title in holders.items()]
        known = cells[0].column if cells else None
        for owner, other in list(zip(holders, cells, strict=True))[1:]:
            ours, theirs = as_texts(known), as_texts(other.column)
            differ = np.array(pc.not_equal(ours, theirs)) & ~is_among(ours, LABEL_GAPS)
            if differ.any() and other.has_fractions:
                differ &= ~np.isclose(cells[0].numbers, other.numbers, rtol=1e-6, atol=1e-12)
            for row in np.flatnonzero(differ & ~is_among(theirs, LABEL_GAPS)):
                if label_key(one := ours[row].as_py()) != label_key(two := theirs[row].as_py()):
                    where = f"{other.name!r} {other.sheet.place(row)}"
                    return f"The members disagree on {where}: {owner!r} has {two!r}, not {one!r}."
            known = _filled(known, other.column)
        return ""

    def _joined(self, sheets: Sequence[Sheet]) -> Sheet:
        members = {o: part for o, part in self.parts.items() if o != self.truth_file}
        shared, first = self._shared(members), next(iter(self.parts.values()))
        once: dict[str, dict[str, str]] = {}
        columns, self.origins = {}, {}
        for owner, part in self.parts.items():
            for title in part.names:
                is_own = title in self.titles[owner] or names.COST.fullmatch(title)
                is_own = is_own or (names.MARK.fullmatch(title) and not self.truth)
                if self.holders.get(owner) == title:
                    once.setdefault(str(self.truth), {})[owner] = title
                elif owner in members and is_own and title not in shared:
                    self.origins[name := f"{owner}: {title}"] = owner, title
                    columns[name] = part.columns[title]
                elif title != self.truth:
                    once.setdefault(title, {})[owner] = title
        for name, holders in once.items():
            is_id = first.key is None and leaks.ID.fullmatch(name)
            if is_id and (problem := self._disagreement(holders)):
                raise ValueError(f"{problem} Give every file that id, or the same order of rows.")
            columns[name] = reduce(_filled, (self.parts[o].columns[n] for o, n in holders.items()))
        parts = self.parts.values()
        notes = {f"{p.name}: " * (len(sheets) > 1) + note: 0 for p in parts for note in p.notes}
        by = repr(first.key) if first.key else "their order"
        return replace(
            first,
            name=sheets[0].name + (f" and {len(sheets) - 1} more" if sheets[1:] else ""),
            columns=columns,
            indexes={name for sheet in sheets for name in sheet.indexes},
            notes=[*notes, f"The members' rows are matched by {by}."],
            joined=True,
        )

    def _shared(self, members: dict[str, Sheet]) -> set[str]:
        """The columns that are the same for every member, while their predictions are not."""
        (owner, first), *others = members.items()
        columns = {t: Cells(first, t) for t in self.titles[owner] if t != self.holders.get(owner)}
        grouped = {c.name for _, family in shapes.distributions(columns) for c in family.values()}
        same = {
            title
            for title in columns.keys() - grouped - {*(self.options.kinds or ())}
            if others and all(title in part.columns for _, part in others)
            if not names.PREDICTION.fullmatch(title) and len(columns) > 1
            if not self._disagreement(dict.fromkeys(members, title))
        }
        return same if same < columns.keys() else set()


def known_label(label: Any, classes: list[Any], what: str = "The positive class") -> Any:
    """A class as it was typed, in the spelling of `classes`."""
    if label is None or not classes:
        return label
    same = [c for c in classes if str(c) == str(label)]
    if not (same := same or [c for c in classes if label_key(c) == label_key(label)]):
        raise ValueError(f"{what} {label!r} is not among the classes {quote(classes)}.")
    return same[0]


def _has_labels(cells: Cells) -> bool:
    """Whether it is not one of scores. A few fractions that recur may be classes."""
    return not shapes.is_score(cells) or len(cells.texts) <= min(len(cells.column) / 4, 20)


def _filled(column: pa.ChunkedArray, other: pa.ChunkedArray) -> pa.ChunkedArray:
    """The column, with the other's values where it has no row, or an empty cell."""
    gaps = pc.equal(as_texts(column), "")
    return pc.if_else(gaps, as_texts(other), as_texts(column)) if pc.any(gaps).as_py() else column
