"""A budget read from text."""

from __future__ import annotations

import re

from ensprune._checks import check_number

_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


def as_bytes(size: float | str) -> int:
    """A number of bytes, given as one or as text such as "50kB" or "1.5 MiB"."""
    if not isinstance(size, str):
        check_number("`max_bytes`", size, 1, whole=False)
        return int(size)
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) *([kmg]i?|)b?", size.strip().lower())
    if not match:
        raise ValueError(f"{size!r} is not a size. Write it as 50000, 50kB, 1.5MB or 64KiB.")
    return as_bytes(round(float(match[1]) * _UNITS[match[2]]))
