"""An object whose numbers and arrays are attributes both in Python and in compiled code.

Compiled code gets it as one pointer. Passing the arrays themselves costs seven words each.
"""

from typing import Any, ClassVar, get_args, get_type_hints

import numpy as np
from llvmlite import ir
from numba.core import imputils, types
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, models, register_model, unbox
from numba.np.arrayobj import make_array, populate_array

from tickwork.kernel.systems.compiling.decorators import type_of

_LINE_BYTES = 64


class SharedType(types.Type):
    def __init__(self, name: str) -> None:
        super().__init__(name)


# By class and attribute: the first of its two words in the header, and its type.
_PLACES: dict[str, dict[str, tuple[int, Any]]] = {}


class _Number:
    def __init__(self, word: int, kind: type) -> None:
        self._word, self._view = word, "reals" if kind is float else "words"

    def __get__(self, shared: Any, _: type) -> Any:
        return vars(shared)[self._view][self._word]

    def __set__(self, shared: Any, value: Any) -> None:
        vars(shared)[self._view][self._word] = value


class Shared:
    """Annotate each attribute as int, float or an array. All begin as zero or empty."""

    _numba_type_: ClassVar[Any]
    dtypes: ClassVar[dict[str, np.dtype]]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        hints = {name: hints[name] for name in cls.__annotations__}
        _PLACES[cls.__name__] = {
            name: (2 * number, type_of(hint)) for number, (name, hint) in enumerate(hints.items())
        }
        cls._numba_type_ = SharedType(cls.__name__)
        cls.dtypes = {name: get_args(hint)[1] for name, hint in hints.items() if get_args(hint)}
        for name in hints.keys() - cls.dtypes.keys():
            setattr(cls, name, _Number(_PLACES[cls.__name__][name][0], hints[name]))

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
    populate_array(array, data=data, shape=[rows], strides=[size], itemsize=size, meminfo=None)
    return array._getvalue()


@imputils.lower_setattr_generic(SharedType)
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    word, held = _PLACES[signature.args[0].name][name]
    value = context.cast(builder, arguments[1], signature.args[1], held)
    builder.store(value, _word(builder, arguments[0], word, value.type))
