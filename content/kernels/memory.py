"""Pointers, and reading and writing through them.

Whatever has an address has a number. A pointer is one such number and an offset, and it knows all
the numbers that it might hold, so an access is a choice among plain accesses to those.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from tickwork.content.kernels import folding, ir
from tickwork.content.kernels.building import Builder
from tickwork.content.kernels.folding import ZERO, binary
from tickwork.content.kernels.types import C_NAMES, CType
from tickwork.content.kernels.walking import can_fail, expressions

Target = ir.Var | ir.Array


@dataclass(frozen=True, slots=True)
class Pointer:
    # Of what it points at.
    to: CType
    aims: frozenset[int]
    number: ir.Expression
    # In scalars, whatever it points at.
    offset: ir.Expression


@dataclass(frozen=True, slots=True)
class Cell:
    """A scalar or an array, wherever it is."""

    address: Pointer


@dataclass(frozen=True, slots=True)
class PointerVariable:
    type: CType
    number: ir.Var
    offset: ir.Var


# None is what a `void` function gives.
Value = ir.Expression | Pointer | None
Location = Cell | PointerVariable
NULL = Pointer(CType(None), frozenset([0]), ZERO, ZERO)
_NOWHERE = ir.Array("int32", "null", "constant", 1, (0,))


def describe(value: Value) -> str:
    if isinstance(value, Pointer):
        return f"`{replace(value.to, pointer=True)}`"
    return f"`{C_NAMES[value.type] if value else 'void'}`"


class Memory(Builder):
    def __init__(self) -> None:
        super().__init__()
        self._targets: list[Target] = [_NOWHERE]
        self._numbers: dict[str, int] = {}
        # Of each pointer variable. They outlast one attempt at lowering a kernel.
        self.aims: dict[str, frozenset[int]] = {}
        self.aims_used: dict[str, frozenset[int]] = {}
        # The shared array last written through `volatile`, since a barrier.
        self.unsynced: Target | None = None

    def cell(self, target: Target, type: CType) -> Cell:
        # By its text, since 0.0 equals -0.0.
        number = self._numbers.setdefault(repr(target), len(self._targets))
        if number == len(self._targets):
            self._targets.append(target)
        return Cell(Pointer(type, frozenset([number]), ir.Const("int32", number), ZERO))

    def kept(self, value: Value) -> Value:
        if isinstance(value, Pointer):
            return self.kept_pointer(value)
        return value and self.held(value)

    def kept_pointer(self, pointer: Pointer) -> Pointer:
        return replace(pointer, number=self.held(pointer.number), offset=self.held(pointer.offset))

    def discard(self, value: Value) -> None:
        part = value.offset if isinstance(value, Pointer) else value
        if part and can_fail(part):
            self.held(part)

    def moved(self, pointer: Pointer, op: str, count: ir.Expression) -> Pointer:
        step = binary("*", folding.convert("int32", count), ir.Const("int32", pointer.to.length))
        return Pointer(pointer.to, pointer.aims, pointer.number, binary(op, pointer.offset, step))

    def read(self, location: Location) -> ir.Expression | Pointer:
        if isinstance(location, PointerVariable):
            name = location.number.name
            aims = self.aims.get(name, NULL.aims)
            self.aims_used.setdefault(name, aims)
            to = replace(location.type, pointer=False, fixed=False, reference=False)
            return Pointer(to, aims, location.number, location.offset)
        pointer = location.address
        if dimensions := pointer.to.dimensions:
            return replace(pointer, to=replace(pointer.to, dimensions=dimensions[1:]))
        if len(pointer.aims) == 1 and 0 not in pointer.aims:
            return self._load(self._targets[min(pointer.aims)], pointer.offset)
        result = self.temporary(self.scalar_type(pointer))
        self.emit(ir.Assign(result, folding.constant(result.type, 0)))
        self.through(pointer, lambda target, at: ir.Assign(result, self._load(target, at)))
        return result

    def write(self, location: Location, value: ir.Expression | Pointer) -> None:
        """`value` has the location's type already."""
        if isinstance(location, PointerVariable):
            assert isinstance(value, Pointer)
            name = location.number.name
            self.aims[name] = self.aims.get(name, frozenset()) | value.aims
            self.spend(len(self.aims[name]))
            self.emit(ir.Assign(location.offset, value.offset))
            self.emit(ir.Assign(location.number, value.number))
            return
        assert not isinstance(value, Pointer)
        pointer = location.address
        stored = self.held(value) if len(pointer.aims) > 1 else value
        self.through(pointer, lambda target, at: self._store(target, at, stored, pointer.to))

    def scalar_type(self, pointer: Pointer) -> ir.Type:
        return pointer.to.scalar or self.fail("this pointer is null. Aim it at an array.")

    def through(
        self, pointer: Pointer, access: Callable[[Target, ir.Expression], ir.Statement]
    ) -> None:
        """Emits `access` for whichever target the pointer has when it runs."""
        if len(pointer.aims) > 1:
            self.spend(4 * len(pointer.aims))
            pointer = self.kept_pointer(pointer)

        def among(aims: list[int]) -> ir.Block:
            with self.aside() as block:
                if half := len(aims) // 2:
                    lower = binary("<", pointer.number, ir.Const("int32", aims[half]))
                    self.emit(ir.If(lower, among(aims[:half]), among(aims[half:])))
                elif aims[0]:
                    self.emit(access(self._targets[aims[0]], pointer.offset))
                else:
                    self._guard(None, ir.Const("int32", -1))
            return tuple(block)

        self.emit(*among(sorted(pointer.aims)))

    def _load(self, target: Target, index: ir.Expression) -> ir.Expression:
        if isinstance(target, ir.Array):
            return folding.load(target, index, self.spot.line)
        self._guard(target.name, index)
        return target

    def _store(
        self, target: Target, index: ir.Expression, value: ir.Expression, type: CType
    ) -> ir.Statement:
        if isinstance(target, ir.Var):
            self._guard(target.name, index)
            return ir.Assign(target, value)
        if type.volatile and target.space == "shared":
            self._check_synced(target, index, value)
        return ir.Store(target, index, value, self.spot.line)

    def _guard(self, name: str | None, index: ir.Expression) -> None:
        """Fails unless `index` is 0, as an array of one would."""
        if index is not ZERO:
            guard = replace(_NOWHERE, name=self.guard_name(name))
            self.held(folding.load(guard, index, self.spot.line))

    def _check_synced(self, array: ir.Array, index: ir.Expression, value: ir.Expression) -> None:
        """The unrolled end of a classic reduction would give a wrong sum without a word."""
        loads = [part for part in expressions(value) if isinstance(part, ir.Load)]
        if not any(load.array is array and load.index != index for load in loads):
            return
        if self.unsynced is array:
            self.fail(
                "this counts on the threads of a warp keeping in step, and kernels have no warps. "
                "Put `__syncthreads()` between the steps, where every thread reaches it."
            )
        self.unsynced = array
