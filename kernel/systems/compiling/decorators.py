"""How a system's functions are compiled. Nothing in them allocates or counts references."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast, get_args, get_type_hints

import numba
import numpy as np
from numba.core import callconv, compiler, config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from tickwork.content.compiled import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

_VARIANT = f"numba{numba.__version__}" + "-checked" * bool(config.BOUNDSCHECK)
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean, complex: types.complex128}

# An index that is known not to be negative needs no check for counting from the end.
index: Callable[[int], int] = cast(Any, np.uint64)


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only linked into others. numba would optimise it and make machine code of it,
    and do so again for each caller of each caller, which took a quarter of the time."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _callee(function: Function, forceinline: bool) -> Function:
    """Numbers are converted as annotated, or each mix of their types would be compiled apart."""
    hints = [hint for name, hint in function.__annotations__.items() if name != "return"]
    fixed = [_SCALARS.get(hint) if type(hint) is type else None for hint in hints]
    results: dict[tuple[Any, ...], Any] = {}

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            kinds = tuple(a or types.unliteral(b) for a, b in zip(fixed, given, strict=True))
            if kinds not in results:
                results[kinds] = compile_callee(function, kinds, forceinline)
            return results[kinds].signature

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result = results[signature.args]
        context.add_linking_libs([result.library])
        if isinstance(signature.return_type, types.Optional):
            return context.call_internal(builder, result.fndesc, signature, arguments)
        callee = context.declare_function(builder.module, result.fndesc)
        return call_directly(context, builder, callee, signature, arguments)

    Template.key = function
    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def call_directly(context: Any, builder: Any, callee: Any, signature: Any, arguments: Any) -> Any:
    """numba gives each call two slots, and clears them all whenever the caller is entered.

    Here the callee describes an error straight to the caller's caller, and nothing is cleared.
    """
    with builder.goto_entry_block():
        result = builder.alloca(callee.function_type.args[0].pointee)
    given = context.get_arg_packer(signature.args).as_arguments(builder, arguments)
    code = builder.call(callee, [result, builder.function.args[1], *given])
    has_failed = builder.icmp_signed("!=", code, callconv.RETCODE_OK)
    if signature.return_type == types.none:
        has_failed = builder.and_(
            has_failed, builder.icmp_signed("!=", code, callconv.RETCODE_NONE)
        )
    with builder.if_then(has_failed, likely=False):
        builder.ret(code)
    return context.get_returned_value(builder, signature.return_type, builder.load(result))


def compile_callee(function: Callable[..., Any], kinds: tuple[Any, ...], forceinline: bool) -> Any:
    flags, target = compiler.Flags(), cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, _OPTIONS | {"forceinline": forceinline})
    flags.no_compile = flags.no_cpython_wrapper = True
    library = _Unfinished(target.codegen(), function.__qualname__)
    return compiler.compile_extra(
        cpu_target.typing_context, target, function, kinds, None, flags, {}, library
    )


def inner(function: Function) -> Function:
    """Only for other compiled functions to call."""
    return _callee(function, forceinline=False)


def inline(function: Function) -> Function:
    """As `inner`, and always merged into its callers."""
    return _callee(function, forceinline=True)


class Library:
    """A package's compiled functions, which are cached together.

    `file` is its module `compiled`. `constants` are those beside it whose values are compiled in,
    and `others` the files of any such elsewhere.
    """

    def __init__(
        self, file: str, constants: Collection[str] = (), others: Collection[str] = ()
    ) -> None:
        shared = [__file__, __file__.removesuffix("decorators.py") + "shared.py", *others]
        self.folder = cache_folder(file, ("compiled", *constants), _VARIANT, shared)
        # Each dispatcher that Python calls, with the types of its arguments.
        self.entries: list[tuple[Any, tuple[Any, ...]]] = []

    def entry(self, function: Function) -> Function:
        """For Python to call, with just the annotated types, once `loading.load` has run."""
        hints = get_type_hints(function, include_extras=True)
        signature = tuple(type_of(hint) for name, hint in hints.items() if name != "return")
        usual, config.CACHE_DIR = config.CACHE_DIR, str(self.folder)
        try:
            dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
        finally:
            config.CACHE_DIR = usual
        self.entries.append((dispatcher, signature))
        return cast(Function, dispatcher)


def type_of(hint: Any) -> Any:
    """An array is `Annotated[np.ndarray, dtype]`, and after that "read" if it is not written."""
    if parts := get_args(hint):
        return types.Array(numba.from_dtype(parts[1]), 1, "C", readonly="read" in parts[2:])
    return _SCALARS.get(hint) or hint._numba_type_
