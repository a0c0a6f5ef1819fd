"""Which column, and of which parts, is the truth."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

from ensprune._errors import NeedsAnswer
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.members import names
from ensprune.datasets.readers.members.parts import disagreement
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import quote

Titles = dict[str, list[str]]  # by part, the columns that may be the truth or a member's


def which_column(problem: str, among: list[str]) -> NeedsAnswer:
    return NeedsAnswer(problem, {f"The truth is {name}": {"target": name} for name in among})


def truth_file(parts: dict[str, Sheet], titles: Titles, given: Any) -> str | None:
    """The part that holds the truth and no member, by the user's word or by its name."""
    if given is None:
        named = names.named_truth([owner for owner in parts if len(titles[owner]) == 1])
        named = named or [owner for owner in parts if owner == "train"]
        return named[0] if len(named) == 1 < len(parts) else None
    path = Path(getattr(given, "name", "") if hasattr(given, "read") else given)
    spellings = {str(given), path.name, f"{path.parent.name}/{path.name}"}
    same = [owner for owner, part in parts.items() if {owner, part.name} & spellings]
    if len(same) != 1 or len(parts) == 1:
        among = f"one of several files, but there are only {quote(parts, 8)}"
        raise ValueError(f"`truth_file` is {str(given)!r}, and must be {among}.")
    return same[0]


def holders(parts: dict[str, Sheet], titles: Titles, options: Options) -> dict[str, Cells]:
    """The truth in each of the parts that have it. `titles` may be of more parts."""
    own = list(dict.fromkeys(title for owner in parts for title in titles[owner]))

    @cache
    def holding(title: str, any_values: bool = options.regression) -> dict[str, Cells]:
        found = {
            o: Cells(part, part.require(title)) for o, part in parts.items() if part.find(title)
        }
        return {o: cells for o, cells in found.items() if any_values or _has_labels(cells)}

    def agreed(among: list[str]) -> list[str]:
        return [title for title in among if (found := holding(title)) and not disagreement(found)]

    if options.target is not None:
        holder = max(parts.values(), key=lambda part: bool(part.find(options.target)))
        found = [holder.require(options.target)]
    else:
        said = [t for t in own if names.named_truth([t]) and (options.labelled or holding(t))]
        found = names.named_truth(agreed(said)) or names.named_truth(said)
        if len(parts) < len(titles):  # the members' files may name their column after the truth
            times = Counter(title for others in titles.values() for title in others)
            found = found or [title for title in own if times[title] > 1] or own
        found = found or _unnamed([*parts.values()], own, agreed(own))
    if found[1:]:
        problem = f"Any of {quote(found, 8)} may be the truth. Name it with `target`."
        raise which_column(problem, found[:8])
    files = list(dict.fromkeys(part.name for part in parts.values()))
    if not found and not (len(own) == 1 < len(files) and options.labelled):
        return {}
    columns = holding(title := (found or own)[0]) or holding(title, options.labelled)
    if found and not (problem := disagreement(columns)):
        return columns
    is_marked = any(names.MARK.fullmatch(n) for part in parts.values() for n in part.names)
    if is_marked and options.target is None and not names.SURE.search(title.lower()):
        return {}  # each member's answers, and its marks
    if any(len(titles[owner]) > 1 for owner in columns):
        raise ValueError(
            f"{problem} If that is the truth, give each row an id. If not, add the truth, or name "
            "it with `target`."
        )
    if options.labelled:
        raise NeedsAnswer(
            f"Each of {quote(columns, 8)} has only the column {title!r}, and nothing says which is "
            f'the truth. Name it, as in `truth_file="{(files if files[1:] else [*parts])[-1]}"`.',
            {f"{owner} is the truth": {"truth_file": owner} for owner in columns},
        )
    return {}


def _unnamed(parts: list[Sheet], titles: list[str], labels: list[str]) -> list[str]:
    """The one column of labels among scores, or in every part, or after numbered members."""
    first = parts[0]
    free = [title for title in labels if not names.PREDICTION.fullmatch(title)]
    free = [title for title in free if not (first.find(title) and Cells(first, title).is_id())]
    for found in (free, [title for title in free if all(part.find(title) for part in parts)]):
        if len(found) == 1 < len(titles):
            return found
    forms = [re.sub(r"\d+", "", title) for title in titles]
    in_series = len(forms) > 3 and len(set(forms[:-1])) == 1 and forms[-1] != forms[0]
    return titles[-1:] if not parts[1:] and (in_series or not first.has_header) else []


def _has_labels(cells: Cells) -> bool:
    """Whether it is not one of scores. A few fractions that recur may be classes."""
    return not cells.is_score() or len(cells.texts) <= min(len(cells.column) / 4, 20)
