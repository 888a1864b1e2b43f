"""The types that a component's field may have, and how their values go in and out of columns."""

import operator
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum
from numbers import Real
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Union, cast, get_args, get_origin

import numpy as np

from tickwork.kernel.entity import Entities, Entity, handle, is_handle, own
from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import ColorLike, pack_color
from tickwork.messages.errors import suggest
from tickwork.messages.game import FieldKind
from tickwork.messages.num import Num
from tickwork.messages.orders import Ref

if TYPE_CHECKING:
    from tickwork.kernel.world import World

VARIABLE = -1
# What a codec raises for a value that does not fit.
MISFITS = (TypeError, ValueError, OverflowError)


class Codec:
    """How one value is stored. This base is for whole numbers."""

    kind: ClassVar[FieldKind] = "int"
    # Whether a row's value is the stored number itself, so that rows need no conversion.
    bare: ClassVar[bool] = True
    # Whether columns show the stored numbers, rather than read-only Python values.
    numeric: ClassVar[bool] = True

    def __init__(self, dtype: str) -> None:
        self.dtype = np.dtype(dtype)
        limits = np.iinfo(self.dtype if self.dtype.kind in "iu" else np.int64)
        self.range = range(limits.min, limits.max + 1)

    def encode(self, value: Any, world: "World") -> Any:
        number = operator.index(value) if hasattr(value, "__index__") else None
        if number is None or number not in self.range:
            raise ValueError(f"it takes a whole number from {self.range[0]} to {self.range[-1]}")
        return number

    def decode(self, stored: Any, world: "World") -> Any:
        return stored


class FloatCodec(Codec):
    kind = "float"

    def encode(self, value: Any, world: "World") -> float:
        if type(value) not in (float, int) and not isinstance(value, Real):
            raise TypeError("it takes a number")
        return float(value)


class BoolCodec(Codec):
    kind = "bool"

    def encode(self, value: Any, world: "World") -> bool:
        if value not in (False, True):
            raise TypeError("it takes True or False")
        return bool(value)


class ColorCodec(Codec):
    kind, bare = "color", False

    def encode(self, value: Any, world: "World") -> int:
        return pack_color(value)


class EntityCodec(Codec):
    kind, bare = "entity", False

    def encode(self, value: Any, world: "World") -> int:
        if value is None:
            return 0
        if isinstance(value, Entity):
            own(world, value)
        elif not isinstance(value, Ref):
            raise TypeError("it takes an entity or None")
        return int(super().encode(value.id, world))

    def decode(self, stored: int, world: "World") -> Entity | None:
        return Entity(world, stored) if stored else None


class HandleCodec(EntityCodec):
    """An entity that reads back as a handle of its field's class."""

    def __init__(self, kind: type[Entity]) -> None:
        super().__init__("<i8")
        self._handle = kind

    def decode(self, stored: int, world: "World") -> Entity | None:
        return handle(self._handle, world, stored) if stored else None


class TextCodec(Codec):
    kind: ClassVar[FieldKind] = "str"
    bare = numeric = False

    def encode(self, value: Any, world: "World") -> Any:
        if not isinstance(value, str):
            raise TypeError("it takes a string")
        return value.encode().decode()  # an exact `str`, and one that can be saved


class BytesCodec(TextCodec):
    kind = "bytes"

    def encode(self, value: Any, world: "World") -> bytes:
        if not isinstance(value, bytes | bytearray):
            raise TypeError("it takes bytes")
        return bytes(value)


class NameCodec(TextCodec):
    kind = "name"

    def encode(self, value: Any, world: "World") -> int:
        return world.names.intern(super().encode(value, world))

    def decode(self, stored: int, world: "World") -> str:
        return world.names.texts[stored]


class NumCodec(TextCodec):
    """Kept as its decimal text, which Lua and world files can hold without losing a digit."""

    @staticmethod
    def text_of(value: Any) -> str:
        return str(Num(value))

    def encode(self, value: Any, world: "World") -> str:
        return self.text_of(value)

    def decode(self, stored: str, world: "World") -> Num:
        return Num(stored)


class EnumCodec(Codec):
    kind, bare, numeric = "enum", False, False

    def __init__(self, members: type[Enum]) -> None:
        super().__init__("<u2")
        self.members = list(members)
        self.indices: dict[object, int] = {member: n for n, member in enumerate(members)}
        self.indices |= {member.name: n for n, member in enumerate(members)}

    def encode(self, value: Any, world: "World") -> int:
        if value not in self.indices:
            raise ValueError(suggest(value, (member.name for member in self.members)))
        return self.indices[value]

    def decode(self, stored: int, world: "World") -> Enum:
        return self.members[stored]


f32 = Annotated[float, FloatCodec("<f4")]
"""A field of 32-bit floats, half the size of `float`."""
i8 = Annotated[int, Codec("i1")]
"""A field of whole numbers from -128 to 127."""
i16 = Annotated[int, Codec("<i2")]
"""A field of whole numbers from -32,768 to 32,767."""
i32 = Annotated[int, Codec("<i4")]
"""A field of signed 32-bit whole numbers."""
u8 = Annotated[int, Codec("u1")]
"""A field of whole numbers from 0 to 255."""
u16 = Annotated[int, Codec("<u2")]
"""A field of whole numbers from 0 to 65,535."""
u32 = Annotated[int, Codec("<u4")]
"""A field of unsigned 32-bit whole numbers."""
Name = Annotated[str, NameCodec("<u4")]
"""One of a few strings that many entities share, stored as an index into the world's names."""
Color = Annotated[ColorLike, ColorCodec("<u4")]
"""A field that takes a colour in any form, and stores it in 32 bits."""

_CODECS: dict[object, Codec] = {
    float: FloatCodec("<f8"),
    int: Codec("<i8"),
    bool: BoolCodec("?"),
    str: TextCodec("O"),
    bytes: BytesCodec("O"),
    Num: NumCodec("O"),
    Entity: EntityCodec("<i8"),
}


def codec_for(hint: Any) -> Codec | None:
    if get_origin(hint) is Annotated:
        marked = [mark for mark in hint.__metadata__ if isinstance(mark, Codec)]
        return marked[0] if marked else codec_for(get_args(hint)[0])
    if get_origin(hint) in (Union, UnionType):
        kind, *others = set(get_args(hint)) - {type(None)}
        return codec_for(kind) if is_handle(kind) and not others else None
    if is_handle(hint) and hint is not Entity:
        return HandleCodec(hint)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return EnumCodec(hint)
    return _CODECS.get(hint)


class Field:
    """One column of a component: a value, a fixed tuple of them, or a tuple of any length."""

    def __init__(self, component: str, name: str, hint: Any, default: Any) -> None:
        self.name, self.key, self.default = name, f"{component}.{name}", default
        self.length = 0
        element = hint
        if get_origin(hint) is tuple and (parts := get_args(hint)):
            self.length = VARIABLE if parts[-1] is ... else len(parts)
            element = parts[0] if self.length == VARIABLE or len(set(parts)) == 1 else None
        codec = codec_for(element)
        if codec is None or (self.length > 0 and not codec.numeric):
            raise WorldError(
                f"{self.key}: a component cannot hold {hint!r}. Use int, float, bool, str, bytes, "
                "an Enum, tw.Entity, tw.Name, tw.Color, tw.Num, a sized number such as tw.f32, or "
                "a tuple of one type such as tuple[int, ...]. Lists and dicts belong in a tw.State."
            )
        self.codec = codec
        self.dtype = np.dtype(object) if self.length == VARIABLE else codec.dtype
        self.shape = (self.length,) if self.length > 0 else ()
        self.bare = codec.bare and not self.length
        self.numeric = codec.numeric and self.length != VARIABLE
        # The default and its stored form, if that is the same in every world.
        self.usual: object = object()
        self.usual_stored: Any = None
        if isinstance(default, int | float | str | Enum | None) and codec.kind != "name":
            with suppress(WorldError):  # a bad default is refused where it is used
                self.usual_stored, self.usual = self.encode(default, cast("World", None)), default

    def __eq__(self, other: object) -> bool:
        """Not by identity, since loading a game has every other's fields made again."""
        return isinstance(other, Field) and other.key == self.key

    def __hash__(self) -> int:
        return hash(self.key)

    def encode(self, value: Any, world: "World") -> Any:
        try:
            if not self.length:
                return self.codec.encode(value, world)
            if not isinstance(value, tuple | list | np.ndarray):
                raise TypeError("it takes a tuple")
            if self.length not in (VARIABLE, len(value)):
                raise ValueError(f"it takes {self.length} values")
            stored = [self.codec.encode(item, world) for item in value]
            return tuple(np.array(stored, "f4").tolist() if self.codec.dtype == "f4" else stored)
        except MISFITS as error:
            raise self._misfit(value, str(error)) from None

    def encode_many(self, values: Any, count: int, world: "World") -> np.ndarray:
        """`values` is one value for all `count` rows, or an array or list with one for each."""
        if isinstance(values, Entities) and self.codec.kind == "entity":
            own(world, values)
            values = values.ids
        if self.numeric and isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
            return self._checked(values, count)
        many = isinstance(values, list | range | np.ndarray)
        if many and self.length:
            many = len(values) > 0 and isinstance(values[0], tuple | list | np.ndarray)
        if many and len(values) != count:
            raise self._misfit(values, f"it has {len(values)} values for {count} entities")
        return self.array([self.encode(value, world) for value in (values if many else [values])])

    def _checked(self, values: np.ndarray, count: int) -> np.ndarray:
        if values.shape not in ((count, *self.shape), self.shape, ()):
            raise self._misfit(values, f"its shape is {values.shape}, not {(count, *self.shape)}")
        if self.dtype.kind != "f" and not np.can_cast(values.dtype, self.dtype) and values.size:
            if values.dtype.kind == "f" or self.dtype.kind == "b":
                raise self._misfit(values, f"it takes {self.dtype}; convert with `astype` first")
            if values.min() < self.codec.range[0] or values.max() > self.codec.range[-1]:
                raise self._misfit(values, f"some values are out of range for {self.dtype}")
        return values

    def array(self, stored: Sequence[Any]) -> np.ndarray:
        if self.dtype.hasobject:
            return np.fromiter(stored, object, len(stored))
        return np.array(stored, self.dtype).reshape(len(stored), *self.shape)

    def decode(self, stored: Any, world: "World") -> Any:
        if not self.length:
            return self.codec.decode(stored, world)
        items = stored if self.length == VARIABLE else stored.tolist()
        return tuple([self.codec.decode(item, world) for item in items])

    def decode_all(self, stored: np.ndarray, world: "World") -> list[Any]:
        values: list[Any] = stored.tolist()
        if self.bare:
            return values
        decode = self.codec.decode
        if self.length:
            return [tuple([decode(item, world) for item in value]) for value in values]
        return [decode(value, world) for value in values]

    def _misfit(self, value: object, cause: str) -> WorldError:
        return WorldError(f"{self.key} cannot be set to {repr(value)[:80]}: {cause}")
