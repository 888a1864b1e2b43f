"""How this package's functions are compiled. Nothing in them allocates or counts references."""

from collections.abc import Callable
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numba
from numba.core import config, types

from tickwork.content.compiled import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_VARIANT = f"numba{numba.__version__}" + "-checked" * bool(config.BOUNDSCHECK)
FOLDER = cache_folder(
    __file__, ("character", "components", "lanes", "layout", "polygons", "stored"), _VARIANT
)
# Each dispatcher that Python calls, with the types of its arguments.
ENTRIES: list[tuple[Any, tuple[Any, ...]]] = []
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, complex: types.complex128}


def _callee(function: Function, **options: Any) -> Function:
    """Numbers are converted as annotated, or each mix of their types would be compiled apart."""
    dispatcher = numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)
    hints = [hint for name, hint in function.__annotations__.items() if name != "return"]
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda given, named: template_for(
        tuple(
            _SCALARS.get(hint, kind) if type(hint) is type else kind
            for hint, kind in zip(hints, given, strict=True)
        ),
        named,
    )
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """Only for other compiled functions to call."""
    return _callee(function)


def inline(function: Function) -> Function:
    """As `inner`, and always merged into its callers."""
    return _callee(function, forceinline=True)


def entry(function: Function) -> Function:
    """For Python to call, with just the annotated types, once `loading.load` has run."""
    hints = get_type_hints(function, include_extras=True)
    signature = tuple(type_of(hint) for name, hint in hints.items() if name != "return")
    usual, config.CACHE_DIR = config.CACHE_DIR, str(FOLDER)
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
    finally:
        config.CACHE_DIR = usual
    ENTRIES.append((dispatcher, signature))
    return cast(Function, dispatcher)


def type_of(hint: Any) -> Any:
    """An array is `Annotated[np.ndarray, dtype]`, and after that "read" if it is not written."""
    if parts := get_args(hint):
        return types.Array(numba.from_dtype(parts[1]), 1, "C", readonly="read" in parts[2:])
    return _SCALARS.get(hint) or hint._numba_type_
