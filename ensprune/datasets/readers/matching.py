"""Reading a table whose columns and labels are already fixed, by a first table or by a model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ensprune.datasets import leaks
from ensprune.datasets.dataset import Dataset, Kind
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import PathOrFile, Sources, read_sheet, read_sheets
from ensprune.datasets.readers.members.columns import outputs_like
from ensprune.datasets.readers.reading import Reading
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.tables import TABLE_KINDS
from ensprune.datasets.readers.values import CATEGORY_GAPS, NUMBER_GAPS, is_among, quote


def read_like(
    source: Sources,
    first: Dataset,
    *,
    labelled: bool = True,
    members: Sequence[str] | None = None,
    **options: Any,
) -> Dataset:
    """Read more rows, such as test rows, with the columns, kinds and labels of `first`.

    Args:
        source: The file, or for predictions several. Columns are matched by name, or by position
            in a file without a header.
        first: A table, a table of predictions or a named dataset.
        labelled: False for predictions on new rows, which have no truth. Their ``y`` is None.
        members: The members to read, in this order, if not all.
        **options: The keywords of `read_table`. Kinds and weights follow `first`.

    Returns:
        The new rows.
    """
    target = str(first.y.name)
    layout = [column.name for column in first.columns] or [*first.X.columns, target]
    given = Options(target if labelled else None, labelled=labelled, **options)
    is_table = first.holds == "attributes"
    most = limits.MAX_CELLS if is_table else limits.MAX_PREDICTION_CELLS
    sheets = [_named(sheet, layout) for sheet in read_sheets(source, given, most)]
    given = replace(given, kinds=None, regression=first.regression, pos_label=first.pos_label)
    # Weights are needed, to score alike. Groups and ids are read where the file has them.
    given = replace(given, sample_weight=first.options.get("sample_weight") if labelled else None)
    for role, column in (("groups", first.groups), ("id_column", first.ids)):
        if column is not None and all(sheet.find(column.name) for sheet in sheets):
            given = replace(given, **{role: column.name})
    if not is_table:
        return outputs_like(sheets, given, first, members or first.member_names)
    if len(sheets) > 1:
        raise ValueError("Only predictions may come in several files. Give the rows in one.")

    reading = Reading(sheets[0], given)
    places = _places(reading.sheet, [*first.X.columns, target], first.name)
    reading.read_target(places.pop(target), sorted(first.y.unique().tolist()))
    reading.keep_labelled()
    reading.y.name = target
    expected, values = {column.name: column.decimal for column in first.columns}, {}
    for name, place in places.items():
        cells = Cells(reading.sheet, place, given.decimal, expected.get(name))
        if is_category := (dtype := first.X[name].dtype) == "category":
            values[name], note = _known_categories(cells, list(dtype.categories), first.name)
        else:
            values[name], note = cells.as_numbers()
            if cells.first_word() and pd.isna(values[name]).mean() > 0.5:
                raise _not_numbers(cells, first.name)
        reading.record(cells, "category" if is_category else "number", note)
    return reading.dataset(values)


def read_for_model(
    source: PathOrFile,
    model: Any,
    target: str | None = None,
    *,
    labelled: bool = True,
    **options: Any,
) -> Dataset:
    """Read rows for a fitted model.

    Args:
        source, target, options: As in `read_table`. The model settles the columns' kinds.
        model: Any fitted predictor, or a list of them.
        labelled: False for new rows, which need no truth. Their ``y`` is None.

    Returns:
        All the columns that it knows, in its order and spelling. Its classes are never merged.
    """
    from ensprune.ensembles.inputs import ModelInputs  # loads scikit-learn

    inputs = ModelInputs(model)
    given = replace(
        Options(target, labelled=labelled, **options), regression=inputs.classes is None
    )
    sheet = read_sheet(source, given, limits.MAX_CELLS)
    features = inputs.names or []
    if features and not sheet.has_header and len(sheet.names) - len(features) in (labelled, 1):
        places = dict(zip(features, sheet.names, strict=False))
    else:
        if sheet.sparse:
            start = int("feature_0" not in sheet.columns)
            numbered = [f"feature_{start + j}" for j in range(inputs.width or 0)]
            sheet = _named(sheet, features or numbered)
        places = _places(sheet, features, "the model")
    reading = Reading(sheet, given, TABLE_KINDS)
    for name in [*(n for n, kind in reading.chosen.items() if kind == "ignore"), *places.values()]:
        reading.record(reading[name], "ignore")
    is_input = target is not None and sheet.require(target) in places.values()
    if labelled and (is_input or not reading.unread):
        raise ValueError(
            f"{sheet.name} needs a column of true labels that is not one of the model's inputs. "
            "Name that as the target."
        )
    if labelled:
        reading.read_target(target, () if given.regression else inputs.classes.tolist())
        reading.keep_labelled()

    places = places or _by_position(reading, inputs.width, inputs.reads_text)
    values = {}
    for name, expected in inputs.expected(list(places)).items():
        cells = reading[places[name]]
        if inputs.reads_text:
            values[name] = reading.sheet.texts(cells.name).to_pylist()
            reading.record(cells, "category")
        else:
            values[name], kind, note = _for_model(cells, *expected)
            reading.record(cells, kind, note)
    for name in reading.unread:
        reading.record(reading[name], "ignore", "the model does not use it")
    if labelled and not inputs.reads_text:
        telling = leaks.telling_attributes(values, reading.y, given.regression, reading.chosen)
        reading.warnings += telling
    ids = (n for n in reading.sheet.names if n not in places.values() and leaks.ID.fullmatch(n))
    if not (labelled or given.id_column) and (key := next(ids, None)):
        reading.aside["id_column"] = key  # for the answers to be filed under
    data = reading.dataset(values)
    if not labelled and data.ids is None and (np.diff(sheet.lines) > 1).any():
        return replace(data, ids=pd.Series(sheet.lines, name="line"))  # some lines hold no row
    return data


def _named(sheet: Sheet, layout: Sequence[str]) -> Sheet:
    """The sheet with the names that it has no header for, and the zeros that it does not store."""
    if sheet.sparse:
        zeros = pa.chunked_array([np.zeros(len(sheet.lines))])
        lacking = {name: zeros for name in layout if name.startswith("feature_")}
        return replace(sheet, columns=lacking | sheet.columns)
    if sheet.has_header or len(sheet.names) != len(layout):
        return sheet
    return replace(sheet, columns=dict(zip(layout, sheet.columns.values(), strict=True)))


def _places(sheet: Sheet, wanted: Sequence[str], owner: str) -> dict[str, str]:
    """The sheet's column for each wanted name."""
    joined = {name.replace(" ", "_"): name for name in sheet.names}  # as LightGBM renames them
    places = {name: sheet.find(name) or joined.get(name) for name in wanted}
    if "Unnamed: 0" in places and sheet.names[0] in sheet.indexes:  # pandas' name for it
        places["Unnamed: 0"] = sheet.names[0]
    if missing := [name for name, place in places.items() if place is None]:
        raise ValueError(
            f"{sheet.name} lacks {quote(missing, 8)}, which {owner} has. "
            f"Its columns are {quote(sheet.names, 8)}. Add or rename columns to match."
        )
    return {name: str(place) for name, place in places.items()}


def _by_position(reading: Reading, n_features: int | None, reads_text: bool) -> dict[str, str]:
    names = reading.unread
    if reads_text:
        names = [max(names, key=lambda name: reading.sheet.texts(name).nbytes)]
        reading.notes.append(f"The model reads text, and gets the longest column, {names[0]!r}.")
        return {names[0]: names[0]}
    reading.notes.append("The model knows no names, so it gets the columns in the file's order.")
    if n_features not in (None, len(names)):
        names = [name for name in names if not (reading[name].is_index() or reading[name].is_id())]
        if len(names) != n_features:
            raise ValueError(
                f"The model takes {n_features} columns and does not know their names, but "
                f"{reading.sheet.name} has {len(reading.unread)} beside the target. Give just the "
                "model's columns, in its order."
            )
    for name in filter(leaks.ID.fullmatch, names if n_features else ()):
        if reading[name].is_id() and name not in reading.chosen:
            raise ValueError(
                f"{reading.sheet.name} has the model's {n_features} columns only if {name!r} is "
                f'one. Add what it lacks, or confirm it with `kinds={{"{name}": "number"}}`.'
            )
    return {name: name for name in names}


def _for_model(
    cells: Cells, known: list[Any] | None, is_typed: bool, gaps: tuple[str, ...]
) -> tuple[Any, Kind, str]:
    if known and (is_typed or isinstance(known[0], str)):
        categories, note = _known_categories(cells, known, "the model")
        values = categories.set_categories(known) if is_typed else np.asarray(categories, object)
        return values, "category", note
    if cells.is_numeric or is_among(cells.texts, NUMBER_GAPS).all():
        if cells.first_word(but=gaps):
            raise _not_numbers(cells, "the model", gaps)
        numbers, note = cells.as_numbers()
        is_flag = numbers.dtype.kind == "i" and cells.is_boolean
        return numbers.astype(bool) if is_flag else numbers, "number", note
    texts = np.array(cells.texts.to_pylist(), dtype=object)
    texts[is_among(cells.texts, CATEGORY_GAPS)] = np.nan
    return cells.spread(texts), "category", ""


def _known_categories(cells: Cells, known: list[Any], owner: str) -> tuple[pd.Categorical, str]:
    is_text = any(isinstance(value, str) for value in known)
    # Where "NA" or "None" is not a category, it was a gap when the categories were learnt.
    gaps = CATEGORY_GAPS | {"na", "none"} if is_text else NUMBER_GAPS
    codes, categories, note = cells.like_labels(known, gaps)
    if unseen := quote(categories[len(known) :]):
        note = "; ".join(filter(None, [note, f"{owner} has no {unseen}"]))
    return pd.Categorical.from_codes(codes, categories), note


def _not_numbers(cells: Cells, owner: str, gaps: Sequence[str] = ()) -> ValueError:
    fix = "Correct the value or empty the cell."
    word = cells.first_word(but=gaps)
    return ValueError(f"{cells.where} holds {word}, where {owner} has numbers. {fix}")
