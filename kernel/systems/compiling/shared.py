"""An object whose numbers and arrays are attributes both in Python and in compiled code.

Compiled code gets it as one pointer. Passing the arrays themselves costs seven words each.
"""

import operator
from typing import Any, ClassVar, get_args, get_type_hints

import numpy as np
from llvmlite import ir
from numba.core import config, imputils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox
from numba.np.arrayobj import make_array, populate_array

from tickwork.kernel.systems.compiling.decorators import type_of

_LINE_BYTES = 64


class SharedType(types.Type):
    def __init__(self, name: str) -> None:
        super().__init__(name)


class _Unsigned(types.Array):
    """An array whose indices never count from its end."""

    def __init__(self, array: Any) -> None:
        super().__init__(array.dtype, 1, "C", name=f"unsigned {array.name}")

    @property
    def key(self) -> Any:
        return self.name


# By class and attribute: the first of its two words in the header, and its type.
_PLACES: dict[str, dict[str, tuple[int, Any]]] = {}


def _number(word: int, kind: type) -> property:
    def write(shared: Any, value: Any) -> None:
        (shared.reals if kind is float else shared.words)[word] = value

    if kind is float:
        return property(lambda shared: shared.reals[word], write)
    return property(lambda shared: shared.words[word], write)


class Shared:
    """Annotate each attribute as int, float or an array. All begin as zero or empty."""

    # A promise that no index is negative, and that no array is replaced during a call. It spares
    # most accesses a test and a load.
    IS_STEADY: ClassVar[bool] = False
    _numba_type_: ClassVar[Any]
    dtypes: ClassVar[dict[str, np.dtype]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        hints = {name: hints[name] for name in cls.__annotations__}
        kinds = [type_of(hint) for hint in hints.values()]
        if cls.IS_STEADY:
            kinds = [_Unsigned(kind) if isinstance(kind, types.Array) else kind for kind in kinds]
        _PLACES[cls.__name__] = {name: (2 * n, kinds[n]) for n, name in enumerate(hints)}
        cls._numba_type_ = SharedType(cls.__name__)
        cls.dtypes = {name: get_args(hint)[1] for name, hint in hints.items() if get_args(hint)}
        for name in hints.keys() - cls.dtypes.keys():
            setattr(cls, name, _number(_PLACES[cls.__name__][name][0], hints[name]))

    def __init__(self) -> None:
        header = np.zeros(2 * len(_PLACES[type(self).__name__]), np.int64)
        self.words, self.reals = header.data, header.view(np.float64).data
        self.address = header.ctypes.data
        self.allocate(0, *self.dtypes)

    def allocate(self, rows: int, *names: str) -> None:
        """Replace these arrays with zeros. Rows that are never used take no memory."""
        for name in names:
            size = rows * self.dtypes[name].itemsize
            raw = np.zeros(size + _LINE_BYTES, np.uint8)
            start = -raw.ctypes.data % _LINE_BYTES
            self.attach(name, raw[start : start + size].view(self.dtypes[name]))

    def attach(self, name: str, array: np.ndarray) -> None:
        """It must be contiguous, and of the annotated type."""
        setattr(self, name, array)
        word = _PLACES[type(self).__name__][name][0]
        self.words[word], self.words[word + 1] = array.ctypes.data, len(array)

    def reserve(self, rows: int, *names: str) -> None:
        """As `allocate`, with room to grow, but only if the first is too short."""
        if len(getattr(self, names[0])) < rows:
            self.allocate(rows + rows // 2, *names)


register_model(SharedType)(models.OpaqueModel)
register_model(_Unsigned)(models.ArrayModel)


@unbox(SharedType)
def _unbox(_: Any, shared: Any, context: Any) -> Any:
    address = context.pyapi.object_getattr_string(shared, "address")
    pointer = context.pyapi.long_as_voidptr(address)
    context.pyapi.decref(address)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = SharedType

    def generic_resolve(self, kind: Any, name: str) -> Any:
        return _PLACES[kind.name].get(name, (0, None))[1]


def _word(builder: Any, header: Any, word: int, held: Any) -> Any:
    place = builder.gep(header, [ir.IntType(64)(8 * word)])
    return builder.bitcast(place, held.as_pointer())


@imputils.lower_getattr_generic(SharedType)
def _read(context: Any, builder: Any, kind: Any, header: Any, name: str) -> Any:
    word, held = _PLACES[kind.name][name]
    if not isinstance(held, types.Array):
        return builder.load(_word(builder, header, word, context.get_value_type(held)))
    array, row = make_array(held)(context, builder), context.get_data_type(held.dtype)
    size = ir.IntType(64)(context.get_abi_sizeof(row))
    data = builder.load(_word(builder, header, word, row.as_pointer()))
    rows = builder.load(_word(builder, header, word + 1, ir.IntType(64)))
    for load in (data, rows) if isinstance(held, _Unsigned) else ():
        load.set_metadata("invariant.load", builder.module.add_metadata([]))
    populate_array(array, data=data, shape=[rows], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


def _element(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind, index = signature.args[:2]
    array = make_array(kind)(context, builder, arguments[0])
    place = context.cast(builder, arguments[1], index, types.int64)
    if config.BOUNDSCHECK:
        with builder.if_then(builder.icmp_unsigned(">=", place, array.nitems), likely=False):
            context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
    return builder.gep(array.data, [place], inbounds=True)


@imputils.lower_builtin(operator.getitem, _Unsigned, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    element = _element(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.args[0].dtype, element)


@imputils.lower_builtin(operator.setitem, _Unsigned, types.Integer, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    kind = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], kind)
    context.pack_value(builder, kind, value, _element(context, builder, signature, arguments))


@imputils.lower_setattr_generic(SharedType)
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    word, held = _PLACES[signature.args[0].name][name]
    value = context.cast(builder, arguments[1], signature.args[1], held)
    builder.store(value, _word(builder, arguments[0], word, value.type))
