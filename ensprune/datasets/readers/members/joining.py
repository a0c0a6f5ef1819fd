"""The parts as one wide sheet, in which the truth and what describes the rows stand once."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ensprune._errors import NeedsAnswer
from ensprune.datasets import leaks
from ensprune.datasets.dataset import Kind
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names, shapes, truth
from ensprune.datasets.readers.members.parts import aligned_parts, disagreement, merged
from ensprune.datasets.readers.reading import Reading
from ensprune.datasets.readers.sheet import Options, Sheet

PREDICTION_KINDS: tuple[Kind, ...] = ("member", "ignore")


class Joined(Reading):
    """A reading of all the parts. A member's columns are named "part: column".

    Args:
        before: For more rows of files that were read before, each column's name in its part, and
            whether it was a member's.

    Attributes:
        titles: By part, the columns that may be the truth or a member's.
        truth: The name of the truth's column, if it is sought and found.
        holders: The parts that have it; and `truth_file`, the one that has no member.
        cells: Every column but the truth.
        sure: Those that are members whatever their values.
        rejected: Those that were left out for their values.
        not_members: The names that were no member's before, such as the truth's.
        by_member: The kinds that name no column, and so must name a member.
        settled: The options that read these files, and later ones, in the same way again.
    """

    def __init__(
        self,
        sheets: Sequence[Sheet],
        options: Options,
        seek_truth: bool = True,
        before: Collection[tuple[str, bool]] = (),
    ) -> None:
        said = {n for s in sheets for n in s.names if n not in (options.kinds or ())}
        weights, groups = (n if n in said else None for n in (names.WEIGHTS, names.GROUPS))
        weights, groups = options.sample_weight or weights, options.groups or groups
        self.options = options = replace(options, sample_weight=weights, groups=groups)
        self.parts = aligned_parts(sheets, options)
        self.titles = {owner: self._titles(part) for owner, part in self.parts.items()}
        only = truth.truth_file(self.parts, self.titles, options.truth_file) if seek_truth else None
        among = {only: self.parts[only]} if only else self.parts
        self.holders = truth.holders(among, self.titles, options) if seek_truth else {}
        self.truth_file = only
        self.truth = next((cells.name for cells in self.holders.values()), None)
        sheet = self._joined(sheets) if len(self.parts) > 1 else sheets[0]
        kinds, self.by_member = dict[str, str](), dict[str, str]()
        for given, kind in (options.kinds or {}).items():
            own = [n for n, origin in sheet.origins.items() if given in origin[kind != "ignore" :]]
            is_place = str(given).isdecimal() and given not in self.parts
            if own or is_place or sheet.find(given) or kind not in PREDICTION_KINDS:
                kinds |= dict.fromkeys(own or [given], kind)
            else:
                self.by_member[given] = kind
        self.settled: dict[str, Any] = {"kinds": options.kinds} if options.kinds else {}
        super().__init__(sheet, replace(options, kinds=kinds or None), PREDICTION_KINDS)
        self.cells = [self[name] for name in self.unread if name != self.truth]
        self.sure, self.rejected = set[Cells](), list[Cells]()
        self.set_classes([])
        self.not_members = {title for title, is_member in before if not is_member}
        self._set_aside(before)

    @property
    def columns(self) -> list[Cells]:
        """Those that nothing has left out yet."""
        return [cells for cells in self.cells if cells.name not in self.found]

    @property
    def positive(self) -> Any:
        return names.known_label(self.options.pos_label, self.classes)

    @cached_property
    def alike(self) -> set[str]:
        """The parts that are laid out as another is, and so hold one member each."""
        layouts = {owner: frozenset(own) - {self.truth} for owner, own in self.titles.items()}
        times = Counter(layouts.values())
        return {o for o, own in layouts.items() if times[own] > 1 and "#1" not in "".join(own)}

    def set_classes(self, classes: list[Any]) -> None:
        """Set `classes`, the members' `other_names` for them, and all spellings as `known`."""
        self.classes = classes
        self.other_names = names.other_names(self.options.class_names, classes)
        self.known = names.spellings(classes, self.other_names)

    def whose(self, owner: str, title: str) -> tuple[str, ...]:
        """The same for all the columns of one member."""
        return (owner,) if owner in self.alike else (owner, *names.core(title))

    def reject(self, cells: Cells, reason: str) -> None:
        self.rejected.append(cells)
        if len(cells.texts) == len(cells.column):
            self.aside.setdefault("id_column", cells.name)
        self.record(cells, "ignore", reason)

    def unexplained(self, cells: Cells, problem: str, **more: dict[str, Any]) -> NeedsAnswer:
        owner, kinds = cells.owner, dict(self.options.kinds or {})
        title = cells.title if owner in self.alike else cells.name
        fix = f'If it is no member, leave it out with `kinds={{"{title}": "ignore"}}`.'
        answers = {f"Leave out {title}": {"kinds": kinds | {title: "ignore"}}, **more}
        if owner and list(self.holders) == [owner]:
            fix += f' If that file holds no member at all, say `truth_file="{owner}"`.'
            answers[f"Take only the truth from {owner}"] = {"truth_file": owner}
        return NeedsAnswer(f"{problem} {fix}", answers)

    def _titles(self, part: Sheet) -> list[str]:
        given, kinds = self.options, self.options.kinds or {}
        aside = [given.sample_weight, given.groups, given.id_column, part.key, *part.indexes]
        aside += [name for name in kinds if kinds[name] == "ignore"]
        taken, named = set(map(part.find, aside)), set(map(part.find, [given.target, *kinds]))
        columns = [Cells(part, name) for name in part.names if name not in taken]
        unsure = {c for c in columns if c.name not in named and self._is_about_rows(c)}
        if any(0 <= cells.span[0] < cells.span[1] <= 1 for cells in unsure):
            unsure -= shapes.in_distributions(columns)  # a class may be called "no" or "correct"
        return [cells.name for cells in columns if cells not in unsure]

    def _is_about_rows(self, cells: Cells) -> bool:
        """A lone file names its members, and one of those may be called "student"."""
        is_joined = len(self.parts) > 1
        return names.is_bookkeeping(cells.name) or (is_joined and shapes.is_id_or_time(cells))

    def _set_aside(self, before: Collection[tuple[str, bool]]) -> None:
        """Leave out the columns that are about the rows, or that are known to be no members."""
        for cells in self.cells:
            name, title, titles = cells.name, cells.title, self.titles.get(cells.owner, ())
            is_sure = self.chosen.get(name) == "member" or (title, True) in before
            if is_sure and cells.owner in self.parts:
                self.sure.add(cells)
            elif name in self.chosen:
                self.record(cells, "ignore")
            elif cells.is_index():
                self.record(cells, "ignore", leaks.INDEX_NOTE)
            elif name == self.sheet.key or (leaks.ID.fullmatch(title) and cells.is_id()):
                self.aside.setdefault("id_column", name)
                self.record(cells, "ignore", "it looks like a row id")
            elif title not in titles:
                self.record(cells, "ignore", "it is about the rows, and no member")
            elif title in self.not_members and len(titles) > 1:
                self.record(cells, "ignore")

    def _joined(self, sheets: Sequence[Sheet]) -> Sheet:
        members = {owner: part for owner, part in self.parts.items() if owner != self.truth_file}
        shared, first = self._shared(members), next(iter(self.parts.values()))
        once: dict[str, dict[str, Cells]] = {}
        columns, origins = {}, {}
        for owner, part in self.parts.items():
            for title in part.names:
                is_mark = names.MARK.fullmatch(title) and not self.truth
                is_own = title in self.titles[owner] or names.COST.fullmatch(title) or is_mark
                if owner in self.holders and self.holders[owner].name == title:
                    once[str(self.truth)] = self.holders
                elif owner in members and is_own and title not in shared:
                    origins[name := f"{owner}: {title}"] = owner, title
                    columns[name] = part.columns[title]
                elif title != self.truth:
                    once.setdefault(title, {})[owner] = Cells(part, title)
        for name, holders in once.items():
            is_id = first.key is None and leaks.ID.fullmatch(name)
            if is_id and (problem := disagreement(holders)):
                raise ValueError(f"{problem} Give every file that id, or the same order of rows.")
            columns[name] = merged(holders)
        parts = self.parts.values()
        notes = {f"{p.name}: " * (len(sheets) > 1) + note: 0 for p in parts for note in p.notes}
        by = repr(first.key) if first.key else "their order"
        sheet = replace(
            first,
            name=sheets[0].name + (f" and {len(sheets) - 1} more" if sheets[1:] else ""),
            columns=columns,
            indexes={name for sheet in sheets for name in sheet.indexes},
            notes=[*notes, f"The members' rows are matched by {by}."],
            origins=origins,
        )
        owners = {owner for owner, _ in origins.values()} or self.parts
        return sheet.filter(np.any([self.parts[owner].lines > 0 for owner in owners], axis=0))

    def _shared(self, members: dict[str, Sheet]) -> set[str]:
        """The columns that are the same for every member, while their predictions are not."""
        (owner, first), *others = members.items()
        columns = [Cells(first, t) for t in self.titles[owner] if t != first.find(self.truth)]
        same = {
            title
            for title in (cells.name for cells in {*columns} - shapes.in_distributions(columns))
            if others and all(title in part.columns for _, part in others)
            if not names.PREDICTION.fullmatch(title) and title not in (self.options.kinds or ())
            if not disagreement({o: Cells(part, title) for o, part in members.items()})
        }
        return same if len(same) < len(columns) else set()
