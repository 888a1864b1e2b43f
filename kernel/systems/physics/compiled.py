"""This package's library. What imports it loads numba."""

from tickwork.kernel.systems.compiling.decorators import Library, inline, inner, type_of

__all__ = ["inline", "inner", "type_of"]

LIBRARY = Library(__file__, ("character", "components", "lanes", "layout", "polygons", "stored"))
entry = LIBRARY.entry
