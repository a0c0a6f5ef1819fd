"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = numba.njit  # callers keep the plain function's signature


def kernel(function: Function) -> Function:
    """Compile on first use, without the GIL, and keep the machine code on disk if possible.

    Never add `parallel=True`: numba's fallback threading layer aborts the whole process when two
    threads enter such a kernel, as a dashboard's visitors do.
    """
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return _njit(cache=True, **options)(function)
    except RuntimeError:  # no folder is writable
        return _njit(**options)(function)


def inlined(function: Function) -> Function:
    """A piece shared by kernels, pasted into each so that a call costs nothing."""
    return _njit(inline="always")(function)
