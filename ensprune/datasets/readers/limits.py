"""How large a user's table may be. Each limit is checked before the memory is spent."""

from ensprune._checks import MAX_CLASSES as MAX_CLASSES

MAX_ROWS = 2_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
MAX_PREDICTION_CELLS = 200_000_000
MAX_MEMBERS = 5_000
MAX_LINE_LENGTH = 1_000_000
MAX_FILE_MB = 2_000  # once unpacked
MAX_WORKBOOK_MB = 300  # once unpacked
MAX_UPLOAD_MB = 200

MB = 1_000_000


def check_limit(name: str, count: float, limit: int, unit: str, fix: str) -> None:
    if count > limit:
        raise ValueError(f"{name} has more than the limit of {limit:,} {unit}. {fix}")


def check_size(name: str, n_bytes: int) -> None:
    check_limit(name, n_bytes / MB, MAX_FILE_MB, "MB when unpacked", "Use a sample of its rows.")


def check_line(name: str, length: int) -> None:
    check_limit(name, length, MAX_LINE_LENGTH, "characters in a line", "Put each row on its own.")


def check_members(name: str, count: int) -> None:
    check_limit(name, count, MAX_MEMBERS, "members", "Keep fewer.")


def check_shape(name: str, n_rows: int, n_columns: int = 0, max_cells: int = 0) -> None:
    check_limit(name, n_columns, MAX_COLUMNS, "columns", "Keep the most useful ones.")
    check_limit(name, n_rows, MAX_ROWS, "rows", "Use a sample of them.")
    check_limit(name, n_rows * n_columns, max_cells, "cells", "Use fewer rows or columns.")
