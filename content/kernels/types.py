"""C's types, as far as kernels have them."""

from dataclasses import dataclass
from math import prod

from tickwork.content.kernels.ir import Type

C_NAMES: dict[Type, str] = {
    "bool": "bool",
    "int32": "int",
    "uint32": "unsigned",
    "float32": "float",
    "float64": "double",
}
BYTES: dict[Type, int] = {"bool": 1, "int32": 4, "uint32": 4, "float32": 4, "float64": 8}
RANGES: dict[Type, tuple[int, int]] = {"int32": (-(2**31), 2**31 - 1), "uint32": (0, 2**32 - 1)}
FLOATS = ("float32", "float64")
_RANKS: list[Type] = list(C_NAMES)


def promoted(*types: Type) -> Type:
    """The type in which C does arithmetic on these."""
    return max("int32", *types, key=_RANKS.index)


@dataclass(frozen=True, slots=True)
class CType:
    """A scalar, an array of them, or a pointer to either. `scalar` is None for `void`."""

    scalar: Type | None
    const: bool = False
    # An array's, or those of what a pointer points at. The first is 0 if it was left out.
    dimensions: tuple[int, ...] = ()
    pointer: bool = False
    # As in `float* const p`.
    fixed: bool = False
    reference: bool = False
    volatile: bool = False

    @property
    def length(self) -> int:
        return prod(self.dimensions)

    def __str__(self) -> str:
        name = "const " * self.const + (C_NAMES[self.scalar] if self.scalar else "void")
        star = ("(*)" if self.dimensions else "*") * self.pointer
        return name + star + "".join(f"[{size or ''}]" for size in self.dimensions)
