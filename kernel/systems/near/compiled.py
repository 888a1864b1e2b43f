"""This package's library. What imports it loads numba."""

from typing import Annotated

import numpy as np

from tickwork.kernel.systems.compiling.decorators import Library, index, inline, inner

__all__ = ["index", "inline", "inner"]

LIBRARY = Library(__file__, ["limits"])
entry = LIBRARY.entry

Floats = Annotated[np.ndarray, np.float64]
GivenFloats = Annotated[np.ndarray, np.float64, "read"]
Indices = Annotated[np.ndarray, np.uint32]
Wholes = Annotated[np.ndarray, np.int64]
