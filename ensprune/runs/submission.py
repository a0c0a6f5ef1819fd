"""A blend of new rows, in the layout of a sample submission."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ensprune._types import Indices
from ensprune.datasets.dataset import Dataset
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import PathOrFile, read_sheet
from ensprune.datasets.readers.members import names, shapes
from ensprune.datasets.readers.members.parts import id_texts
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import NUMBER_GAPS, label_key, quote
from ensprune.scoring.metrics import Needs
from ensprune.scoring.target import find_positive

_MOST_KEYS = 12  # of the new rows' other columns, to try as parts of one id


def submission_csv(
    sample: PathOrFile, blend: pd.DataFrame, new: Dataset, first: Dataset, needs: Needs | None
) -> tuple[str, str]:
    """The sample with the blend in place of its made-up answers; and what it now holds, in words.

    A program reads a submission, so ids and labels are written exactly, with no guard of formulas.

    Args:
        sample: Gives the ids and their order, the columns' names and the separator.
        blend: The `blend_table` of `new`.
        new: The members' outputs on the new rows.
        first: Their outputs on the rows that chose them.
        needs: What the metric reads, if the user named one.
    """
    sheet = read_sheet(sample, Options(header=True), limits.MAX_CELLS)
    keys = _keys(sheet, new)
    rows = _rows(sheet, new, {name: own for name, own in keys.items() if own is not None})
    free = {n: Cells(sheet, n) for n in sheet.names if n not in (*keys, *sheet.indexes)}
    if not free:
        raise ValueError(f"{sheet.name} has no column for the predictions. Add one beside its ids.")
    answers, what = _answers(free, blend.iloc[rows], first, needs)
    what += ", matched to the rows by their order," * all(own is None for own in keys.values())
    table = pd.DataFrame({name: sheet.texts(name).to_pylist() for name in sheet.names} | answers)
    header = ["" if n in sheet.indexes and n.startswith("column_") else n for n in sheet.names]
    return table.to_csv(index=False, header=header, sep=sheet.separator or ","), what


def _keys(sheet: Sheet, new: Dataset) -> dict[str, pd.Series | None]:
    """The sample's columns that say which row is which, each with the new rows' own, if any."""
    if new.ids is not None and (named := sheet.find(new.ids.name)):
        return {named: new.ids}
    columns = [Cells(sheet, name) for name in sheet.names]
    about = new.aside if new.y is None and new.aside is not None else pd.DataFrame()
    pairs = ((own, _partner(own, columns)) for _, own in about.items())
    if shared := {cells.name: own for own, cells in pairs if cells}:
        return shared  # such as a shop and a date
    distinct = [cells.name for cells in columns if cells.is_id()]
    distinct += [c.name for c in columns[:-1] if c.counts.max() == 1 and not c.is_score()]
    return {name: next(_joined_ids(about, Cells(sheet, name)), new.ids) for name in distinct[:1]}


def _joined_ids(about: pd.DataFrame, cells: Cells) -> Iterator[pd.Series]:
    """Two or three columns joined to make the sample's ids, as in "north_2021-01-01"."""
    ids, top = set(cells.texts.to_pylist()), about.iloc[:1, :_MOST_KEYS].to_dict("list")
    for titles, mark in product([*permutations(top, 2), *permutations(top, 3)], "_-|:/ "):
        if mark.join(str(top[title][0]) for title in titles) in ids:
            first, *others = (about[title] for title in titles)
            if set(joined := first.str.cat(others, mark)) == ids:
                yield joined


def _partner(own: pd.Series, columns: list[Cells]) -> Cells | None:
    """The sample's column of that name, or else the only one with the same values."""
    varied = [cells for cells in columns if len(cells.texts) > 1]
    same = [cells for cells in varied if cells.name == cells.sheet.find(own.name)]
    same = same or [cells for cells in varied if set(cells.texts.to_pylist()) == set(own)]
    return same[0] if len(same) == 1 else None


def _rows(sheet: Sheet, new: Dataset, keys: dict[str, pd.Series]) -> Indices:
    """The new row for each of the sample's."""
    if keys:
        ours = _as_ids(own.tolist() for own in keys.values())
        theirs, own_names = _as_ids(map(sheet.texts, keys)), [own.name for own in keys.values()]
        if ours.equals(theirs):
            return np.arange(len(ours))
        if not ours.is_unique:
            twice = f"{quote(own_names)} {ours[ours.duplicated()][0]!r}"
            raise ValueError(f"{new.name} has several rows of {twice}. Give each row its own id.")
        if (rows := ours.get_indexer(theirs)).min() >= 0:
            return rows
        only_counts = ours.equals(pd.RangeIndex(len(ours)).astype(str))
        if sheet.find(own_names[0]) or not only_counts:
            raise ValueError(
                f"Column {quote(keys)} of {sheet.name} has {np.sum(rows < 0):,} ids that "
                f"{quote(own_names)} of {new.name} lacks, such as {quote(theirs[rows < 0], 2)}. "
                "Give the members' predictions on the sample's rows with `apply`."
            )
    if len(new.X) != len(sheet.lines):
        raise ValueError(
            f"{sheet.name} has {len(sheet.lines):,} rows and {new.name} has {len(new.X):,}, with "
            "no id to match them by. Give the members' predictions on the sample's rows."
        )
    return np.arange(len(new.X))


def _as_ids(columns: Iterable[Any]) -> pd.Index:
    return pd.Index(pc.binary_join_element_wise(*map(id_texts, columns), ", "))


def _answers(
    free: dict[str, Cells], blend: pd.DataFrame, first: Dataset, needs: Needs | None
) -> tuple[dict[str, Any], str]:
    """The values of the sample's columns that take the blend."""
    classes = first.X.columns.unique(1).tolist() if first.holds == "probabilities" else []
    classes = sorted(first.y.unique().tolist()) if first.holds == "labels" else classes
    renamed = names.other_names(first.options.get("class_names"), classes)
    known = names.spellings(classes, renamed)
    shares = {c: blend[f"probability_{c}"].to_numpy() for c in classes if first.holds != "labels"}
    family = shapes.families(free.values(), known)[0].columns
    labels = {cells.name: known.get(label_key(part)) for part, cells in family.items()}
    sheet = next(iter(free.values())).sheet
    if len(set(labels.values()) - {None}) > 1:
        if not shares or set(classes) - set(labels.values()):
            lacks = f"none for {quote(set(classes) - set(labels.values()))}. Add what it lacks"
            fault = lacks if shares else "the members give labels. Give their probabilities"
            raise ValueError(f"{sheet.name} has columns for the classes, but {fault}.")
        never_seen = {n: 0.0 for n in labels if 0 <= free[n].span[0] <= free[n].span[1] <= 1}
        found = {name: shares[label] for name, label in labels.items() if label is not None}
        return never_seen | found, "a probability for each class"

    name = next(iter(free)) if len(free) == 1 else sheet.find(first.y.name)
    if name is None:
        rename = "say which is which with `class_names`, or " * bool(shares)
        raise ValueError(
            f"It is unclear what the columns {quote(free)} of {sheet.name} are to hold. To settle "
            f"it, {rename}name the one for the predictions {first.y.name!r}."
        )
    cells, predictions = free[name], blend["prediction"]
    if classes and _wants_probability(cells, known, needs, bool(shares)):
        if len(shares) != 2:
            raise ValueError(
                f"{cells.where} asks for one probability, which takes the members' probabilities "
                f"of two classes. For labels, write one in it, such as {classes[0]!r}."
            )
        said = None if name == sheet.find(first.y.name) else _class_named(name, known)
        positive = find_positive(np.array(classes), first.pos_label if said is None else said)
        if positive is None:
            raise ValueError(
                f"{cells.where} does not say which of {quote(classes)} it is the probability of. "
                "Name that class with `pos_label`."
            )
        return {name: shares[classes[positive]]}, f"the probability of {classes[positive]!r}"
    if known.keys() & set(cells.label_keys()) - set(map(label_key, classes)):  # the members' names
        predictions = predictions.map(lambda label: renamed.get(label, label))
    elif cells.is_whole and not cells.is_boolean and predictions.dtype == bool:
        predictions = predictions.astype(int)
    return {name: predictions.to_numpy()}, "labels" if classes else first.holds


def _class_named(name: str, known: dict[str, Any]) -> Any:
    """The class that is all that a name says, as in "prob_spam" but not in "not_spam"."""
    words = names.core(re.sub(r"(?i)^is[\W_]", "", name))
    is_a_word = any(not word.isdigit() for word in words)
    return next((c for key, c in known.items() if is_a_word and names.core(key) == words), None)


def _wants_probability(cells: Cells, known: dict[str, Any], needs: Needs | None, can: bool) -> bool:
    """Whether a lone column takes a probability, as its values, its name or the metric show."""
    keys = set(cells.label_keys()) - NUMBER_GAPS
    is_named = re.search(r"(?i)(^|[\W_])prob(s?|as?|abilit(y|ies))($|[\W_])", cells.name)
    if cells.is_score(known) or is_named:
        if needs == "labels":
            raise ValueError(
                f"{cells.where} asks for a probability, but `metric` scores labels. Name the "
                "metric that the file is judged by, or write a label in that column."
            )
        return True
    if not can or len(set(known.values())) > 2 or keys - {"0", "1"} or cells.is_boolean:
        return False
    if needs == "probabilities" or (keys == {"0", "1"} <= known.keys()):
        return needs == "probabilities"
    if needs == "labels" and keys <= known.keys():
        return False
    raise ValueError(
        f"{cells.where} holds {quote(sorted(keys)) or 'nothing'}, which may stand for a label or "
        'for a probability. Name the metric that it is judged by, such as `metric="roc_auc"` or '
        f'`metric="accuracy"`, or write 0.5 or {next(iter(known.values()))!r} in it.'
    )
