"""How each array is declared, read and written."""

from dataclasses import dataclass

from tickwork.content.kernels import ir, walking
from tickwork.content.kernels.types import BYTES, FLOATS
from tickwork.services.render.compute.module import Module, Site, refusal


@dataclass(frozen=True, slots=True)
class Binding:
    """A buffer, under the first parameter that was given it."""

    parameter: int
    written: bool


class Arrays:
    def __init__(self, module: Module) -> None:
        self._module = module
        kernel = module.kernel
        self._homes = dict(module.variant.aliases)
        # The atomic operations on each array that has any. Every access to one must be atomic.
        self._operations: dict[str, set[str]] = {}
        for statement in walking.statements(kernel.body):
            if isinstance(statement, ir.Atomic):
                self._operations.setdefault(self.name(statement.array), set()).add(statement.op)
        self._written = written = {self._homes.get(name, name) for name in kernel.writes}
        self.bindings = [
            Binding(number, parameter.name in written)
            for number, parameter in enumerate(kernel.parameters)
            if isinstance(parameter, ir.Array) and parameter.name not in self._homes
        ]
        # In one buffer, widest first so that nothing is padded.
        self.tables = sorted(self.within("constant"), key=lambda table: -self.item_bytes(table))

    def within(self, space: ir.Space) -> list[ir.Array]:
        return [array for array in self._module.kernel.arrays if array.space == space]

    def name(self, array: ir.Array) -> str:
        """Prefixed, since a C name may be one of WGSL's many reserved words."""
        return f"a_{self._homes.get(array.name, array.name)}"

    def is_written_buffer(self, array: ir.Array) -> bool:
        return self._homes.get(array.name, array.name) in self._written

    def length(self, array: ir.Array) -> int:
        """Of any but a buffer."""
        return array.length or self._module.variant.shared_bytes // BYTES[array.type]

    def item_bytes(self, array: ir.Array) -> int:
        return max(BYTES[self._module.actual(array.type)], 4)

    def bytes_in(self, space: ir.Space) -> int:
        return sum(self.length(array) * self.item_bytes(array) for array in self.within(space))

    def type(self, array: ir.Array) -> str:
        item = self._item(array)
        item = f"atomic<{item}>" if self.name(array) in self._operations else item
        length = "" if array.space == "buffer" else f", {self.length(array)}"
        return f"array<{item}{length}>"

    def load(self, array: ir.Array, index: str) -> str:
        place = self._place(array, index)
        atomic = self.name(array) in self._operations
        return self._unpacked(array, f"atomicLoad(&{place})" if atomic else place)

    def store(self, array: ir.Array, index: str, value: str) -> str:
        place, value = self._place(array, index), self._packed(array, value)
        if self.name(array) in self._operations:
            return f"atomicStore(&{place}, {value});"
        return f"{place} = {value};"

    def atomic(self, atomic: ir.Atomic, index: str, value: str) -> str:
        """An expression for the value that was there before."""
        array, module = atomic.array, self._module
        if array.type == "float64" and not module.abilities.double_atomics:
            cause = "has an atomic on a `double`, which this GPU does not have. Use `float`."
            raise refusal(module.kernel, atomic.line, cause)
        if atomic.op != "exchange" and self._is_bits(array):
            return f"{self._swapping(atomic)}({index}, {value})"
        place, value = self._place(array, index), self._packed(array, value)
        return self._unpacked(array, f"atomic{atomic.op.capitalize()}(&{place}, {value})")

    def index(self, array: ir.Array, index: str, line: int, signed: bool) -> str:
        """From a u32, one that stays in the array. wgpu itself sees to that for a buffer."""
        module = self._module
        if array.space != "buffer":
            length = f"{self.length(array)}u"
        elif array.name in module.variant.empty:
            length = "0u"
        else:
            length = f"arrayLength(&{self.name(array)})"
        if module.variant.checked:
            site = module.site(Site("index", line, array, signed))
            return module.helper("inside", "uint32", index, length, site)
        return index if array.space == "buffer" else f"min({index}, {self.length(array) - 1}u)"

    def _place(self, array: ir.Array, index: str) -> str:
        return f"{'tables.' * (array.space == 'constant')}{self.name(array)}[{index}]"

    def _is_bits(self, array: ir.Array) -> bool:
        """Whether its floats are kept as whole numbers, which alone have compare-and-swap."""
        operations = self._operations.get(self.name(array))
        if not operations or array.type not in FLOATS:
            return False
        return not (
            self._module.abilities.float_atomics
            and (array.type, array.space) == ("float32", "buffer")
            and operations <= {"add", "exchange"}
        )

    def _item(self, array: ir.Array) -> str:
        if self._is_bits(array):
            return f"u{8 * self.item_bytes(array)}"
        return "u32" if array.type == "bool" else self._module.type(array.type)

    def _packed(self, array: ir.Array, value: str) -> str:
        if self._is_bits(array):
            return f"bitcast<{self._item(array)}>({value})"
        return f"u32({value})" if array.type == "bool" else value

    def _unpacked(self, array: ir.Array, item: str) -> str:
        if self._is_bits(array):
            return f"bitcast<{self._module.type(array.type)}>({item})"
        return f"bool({item})" if array.type == "bool" else item

    def _swapping(self, atomic: ir.Atomic) -> str:
        """A function for each array, since a pointer into one cannot be passed."""
        array, module = atomic.array, self._module
        name, type = f"{atomic.op}_in_{self.name(array)}", module.type(array.type)
        place = self._place(array, "index")
        if atomic.op == "add":
            after = "before + value"
        else:
            after = module.helper(f"f{atomic.op}", array.type, "before", "value")
        module.has_loops = True
        module.functions[name] = f"""\
fn {name}(index: u32, value: {type}) -> {type} {{
    var seen = atomicLoad(&{place});
    loop {{
        let before = {self._unpacked(array, "seen")};
        let swap = atomicCompareExchangeWeak(&{place}, seen, {self._packed(array, after)});
        if swap.exchanged {{ break; }}
        seen = swap.old_value;
    }}
    return {self._unpacked(array, "seen")};
}}"""
        return name
