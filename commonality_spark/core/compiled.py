"""The decorator of every compiled kernel."""

from collections.abc import Callable
from typing import TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk.

    Numba notices edits only to a kernel's own file, so a kernel calls no kernel of another file.
    """
    return numba.njit(cache=True, nogil=True, error_model="numpy")(function)
