"""A buffer on a viewer's GPU, as a draw function holds it."""

from numbers import Integral
from typing import Any, NoReturn, cast, get_args

from numpy.typing import DTypeLike

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.compute.values import dtype_named
from tickwork.messages.drawing import GPU_VALUES_MAX, GpuType, Resident

NAME_LENGTH_MAX = 200
_TYPES: tuple[GpuType, ...] = get_args(GpuType)


class GpuBuffer:
    """What `screen.buffer` gives. It is only a name: the numbers stay on each viewer's GPU."""

    __slots__ = ("resident",)

    def __init__(self, name: str, length: int, dtype: DTypeLike = "float32") -> None:
        if not (isinstance(name, str) and 0 < len(name) <= NAME_LENGTH_MAX):
            raise WorldError(
                f"a GPU buffer's name has 1 to {NAME_LENGTH_MAX} characters, not {name!r:.80}"
            )
        name = name.encode(errors="replace").decode()
        length = whole(length, f"the length of {name!r}", 1, GPU_VALUES_MAX)
        held = cast(GpuType, dtype_named(dtype, _TYPES, "a GPU buffer"))
        self.resident = Resident(name, length, held)

    @property
    def name(self) -> str:
        """What the renderer knows it by."""
        return self.resident.name

    @property
    def dtype(self) -> str:
        """The type of its elements."""
        return self.resident.dtype

    def __len__(self) -> int:
        return self.resident.count

    def __repr__(self) -> str:
        return f"<GPU buffer {self.name!r} of {len(self)} {self.dtype}>"

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise WorldError(
            f"the GPU buffer {self.name!r} cannot be read: its numbers never leave a viewer's GPU. "
            "Draw it with screen.points or screen.pixels, or keep such numbers in a tw.Buffer."
        )

    def __getitem__(self, _: object) -> NoReturn:
        self.__array__()


def whole(given: Any, what: str, least: int, most: int) -> int:
    is_whole = isinstance(given, Integral) or (isinstance(given, float) and given.is_integer())
    if isinstance(given, bool) or not (is_whole and least <= given <= most):
        raise WorldError(f"{what} is a whole number from {least:,} to {most:,}, not {given!r:.80}")
    return int(given)
