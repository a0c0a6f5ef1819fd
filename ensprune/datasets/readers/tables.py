"""A user's table of attributes with a target column."""

from collections.abc import Mapping

from ensprune.datasets import leaks
from ensprune.datasets.dataset import Dataset, Kind
from ensprune.datasets.names import names_a_kind
from ensprune.datasets.readers import limits
from ensprune.datasets.readers.cells import Cells
from ensprune.datasets.readers.files import PathOrFile, read_sheet
from ensprune.datasets.readers.reading import Reading
from ensprune.datasets.readers.sheet import Options, Sheet
from ensprune.datasets.readers.values import CATEGORY_GAPS, NUMBER_GAPS, is_among
from ensprune.datasets.relations import repeats_as_an_id
from ensprune.datasets.spellings import attach_spellings
from ensprune.datasets.times import is_sorted, time_ranks

TABLE_KINDS: tuple[Kind, ...] = ("number", "category", "ignore")

_MOST_CATEGORIES = 1_000  # or more, if each has ten rows and their indicators fit in memory
_MOST_INDICATOR_CELLS = 100_000_000


def read_table(
    source: PathOrFile,
    target: str | None = None,
    *,
    kinds: Mapping[str, str] | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    keep_case: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    regression: bool = False,
    sample_weight: str | None = None,
    groups: str | None = None,
) -> Dataset:
    """Read a CSV, Excel, Parquet, ARFF or LIBSVM file.

    Args:
        source: A path or an open file. A text file may be compressed.
        target: The name of the column to predict, or its number from 1. By default, a column
            named like ``label`` or ``class``, else the last.
        kinds: ``"number"``, ``"category"`` or ``"ignore"``, by column name.
        header: Whether a row names the columns.
        decimal: The decimal mark, ``"."`` or ``","``.
        keep_case: Keep labels such as ``a`` and ``A`` apart.
        sheet: The name of a workbook's sheet.
        encoding: The encoding of a text file.
        header_row: The line, or the workbook's row, that names the columns, from 1.
        regression: Read the target as numbers, not as classes.
        sample_weight, groups: Columns to set aside, under these names in the result.

    Returns:
        The rows, with ``notes`` on what was left out, merged or guessed.
    """
    options = Options(**{name: given for name, given in locals().items() if name != "source"})
    return understand_table(read_sheet(source, options, limits.MAX_CELLS), options)


def understand_table(sheet: Sheet, options: Options, *, preview: bool = False) -> Dataset:
    """`read_table` for a file that is already read. A preview may have no attribute left."""
    reading = Reading(sheet, options, TABLE_KINDS)
    reading.read_target(options.target, trains=True)
    reading.keep_labelled()
    values, spellings = {}, {}
    for name in reading.unread:
        cells = reading[name]
        kind, note = (
            (reading.chosen[name], "") if name in reading.chosen else _guess(cells, options)
        )
        if kind == "number":
            values[name], note = cells.as_numbers()
        elif kind == "category":
            labels, note = cells.as_labels(NUMBER_GAPS if cells.is_numeric else CATEGORY_GAPS)
            if name in reading.chosen or labels.codes.min() < labels.codes.max():
                values[name] = labels
            else:
                kind, note = "ignore", "it is constant"
        if name in values:
            spellings[name] = cells.spellings(values[name])
        reading.record(cells, kind, note)
    reading.warnings += leaks.telling_attributes(
        values, reading.y, options.regression, reading.chosen
    )
    dataset = reading.dataset(values)
    attach_spellings(dataset.X, spellings)
    if not values and not preview:
        raise ValueError(" ".join([f"{sheet.name} has no column to learn from.", *dataset.notes]))
    return dataset


def _guess(cells: Cells, options: Options) -> tuple[Kind, str]:
    """The column's kind, with the reason if it is to be left out."""
    if cells.is_index():
        return "ignore", leaks.INDEX_NOTE
    if cells.is_id():
        return "ignore", "it looks like a row id"
    if (related := cells.as_id_or_time()) is not None:
        if not options.groups and repeats_as_an_id(related):
            return "ignore", "it is an id that several rows share"
        if cells.is_numeric and (ranks := time_ranks(related)) is not None and is_sorted(ranks):
            return "ignore", "it holds the times that the rows are sorted by"
    is_code = names_a_kind(cells.name) and cells.is_whole and len(cells.texts) <= _most(cells)
    is_numeric = cells.is_numeric and not (cells.is_nominal or is_code)
    if is_numeric and cells.span[0] < cells.span[1]:
        return "number", ""
    if is_among(cells.texts, CATEGORY_GAPS | {"na"}).all():
        return "ignore", "it is empty"
    if cells.is_date:
        fix = "to learn from them, turn them into numbers such as an age"
        return "ignore", f"it holds dates ({fix})"
    if len(cells.texts) > _most(cells):
        return "ignore", f"it is free text, with {len(cells.texts):,} different values"
    return "category", ""


def _most(cells: Cells) -> float:
    """How many different values a column of categories may have."""
    n_filled = cells.counts[~is_among(cells.texts, NUMBER_GAPS)].sum()
    affordable = max(
        _MOST_CATEGORIES, min(n_filled / 10, _MOST_INDICATOR_CELLS / len(cells.column))
    )
    return min(affordable, max(n_filled / 2, 20), len(cells.column) - 1)
