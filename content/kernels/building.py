"""What lowering a function needs at every step: a block to add to, names, and limits."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from pycparser import c_ast

from tickwork.content.kernels import folding, ir
from tickwork.content.kernels.limits import NESTING_MAX, NODES_MAX
from tickwork.content.kernels.mistakes import Mistake, Spot
from tickwork.content.kernels.parsing import TOO_DEEP
from tickwork.content.kernels.walking import can_fail, operands

# Taller expressions are cut up, since the back ends recurse over them.
_HEIGHT_MAX = 32


class Builder:
    def __init__(self) -> None:
        self.block: list[ir.Statement] = []
        # Each name that is taken, with the last number that was put after it.
        self.names: dict[str, int] = {}
        self.spot = Spot(1, 1)
        self.double_line = 0
        self._depth = self._nodes = 0
        # By id, with the expression, so that the id is not used again.
        self._heights: dict[int, tuple[int, ir.Expression]] = {}

    def at(self, node: c_ast.Node) -> int:
        """Blames `node` for what goes wrong next, and gives its line."""
        if coord := node.coord:
            self.spot = Spot(coord.line, coord.column, coord.file)
        return self.spot.line

    def fail(self, message: str, node: c_ast.Node | None = None) -> NoReturn:
        if node:
            self.at(node)
        raise Mistake(message, self.spot)

    def note(self, type: ir.Type | None) -> None:
        """A type that the source states, as opposed to one that a literal brings."""
        if type == "float64" and not self.double_line:
            self.double_line = self.spot.line

    def enter(self, node: c_ast.Node) -> None:
        self.at(node)
        self.spend(1)
        self._depth += 1
        if self._depth > NESTING_MAX:
            self.fail(TOO_DEEP)

    def leave(self) -> None:
        self._depth -= 1

    def spend(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > NODES_MAX:
            self.fail(
                f"with its functions inlined, the file is over the limit of {NODES_MAX:,} "
                "operations. Use loops in place of repeated calls, or split the file."
            )

    def emit(self, *statements: ir.Statement) -> None:
        self.block += statements

    @contextmanager
    def aside(self) -> Iterator[list[ir.Statement]]:
        """Gathers what is emitted into a block of its own."""
        outer, self.block = self.block, []
        yield self.block
        self.block = outer

    def unique(self, name: str) -> str:
        # Kept apart from hidden names, so that it is the same however many of those there are.
        hidden = name == "tmp" or name.startswith(("tmp_", "address_of", "null_pointer"))
        return self._numbered("my_" + name if hidden else name)

    def guard_name(self, variable: str | None) -> str:
        return self._numbered(f"address_of_{variable}" if variable else "null_pointer")

    def temporary(self, type: ir.Type) -> ir.Var:
        self.names.setdefault("tmp", 0)
        return ir.Var(type, self._numbered("tmp"))

    def _numbered(self, stem: str) -> str:
        name = stem
        while name in self.names:
            self.names[stem] += 1
            name = f"{stem}_{self.names[stem]}"
        self.names[name] = 1
        return name

    def held(self, value: ir.Expression) -> ir.Expression:
        """Its value now, whatever is assigned later, and cheap to repeat."""
        if isinstance(value, ir.Const | ir.Place):
            return value
        self.emit(ir.Assign(copy := self.temporary(value.type), value))
        return copy

    def shallow(self, value: ir.Expression) -> ir.Expression:
        return self.held(value) if self._height(value) > _HEIGHT_MAX else value

    def _height(self, value: ir.Expression) -> int:
        if not (parts := operands(value)):
            return 0
        if id(value) not in self._heights:
            self._heights[id(value)] = 1 + max(map(self._height, parts)), value
        return self._heights[id(value)][0]

    def chosen(
        self,
        condition: ir.Expression,
        blocks: tuple[list[ir.Statement], list[ir.Statement]],
        *pairs: tuple[ir.Expression, ir.Expression],
    ) -> list[ir.Expression]:
        """Runs the first block and gives the first of each pair, or else the second."""
        if isinstance(condition, ir.Const):
            self.emit(*blocks[not condition.value])
            return [pair[not condition.value] for pair in pairs]
        if len(pairs) == 1 and not any(blocks) and not any(map(can_fail, pairs[0])):
            return [folding.select(condition, *pairs[0])]
        results = [self.temporary(pair[0].type) for pair in pairs]
        then, otherwise = (
            (*blocks[side], *(ir.Assign(r, p[side]) for r, p in zip(results, pairs, strict=True)))
            for side in (0, 1)
        )
        self.emit(ir.If(condition, then, otherwise))
        return list(results)
