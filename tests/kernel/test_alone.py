"""The kernel is small, and works with a stranger's plug-ins in place of ours."""

import ast
from pathlib import Path
from types import SimpleNamespace

from tickwork import kernel
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.errors import WorldError
from tickwork.kernel.ordering import refusable
from tickwork.kernel.world import World
from tickwork.messages.orders import Destroy, Emit, Outcome

CODE_LINES_MAX = 2600


class Seed(Component):
    size: int


class Clock:
    def __init__(self, world):
        self.ticks = b""
        world.records["clock"] = self
        world.on_tick.append(lambda tick: self.load(self.ticks + bytes([tick])))

    def save(self):
        return self.ticks

    def load(self, data):
        self.ticks = data


def sow(world, order, _):
    if not order.name:
        raise WorldError("it has no name")
    return world.spawn(Seed(len(order.name))).id


def test_orders_and_records_are_plug_ins():
    blueprint = Blueprint()
    blueprint.forms = SimpleNamespace(saved_states=lambda *_: b"", loaded_states=lambda *_: {})
    blueprint.plug_ins.append(Clock)
    blueprint.appliers[Emit] = refusable(sow)
    world = World(blueprint)
    sown, nameless, unknown = world.step([Emit("oak", by="a"), Emit(""), Destroy(1)]).outcomes
    assert sown == Outcome("a", entity=world.first(Seed).id)
    assert nameless.refused == "it has no name" and "is not an order" in unknown.refused
    saved, before = world.snapshot(), world.hash()
    world.records["clock"].ticks = b"another"
    assert world.hash() != before
    world.restore(saved)
    assert world.hash() == before
    world.step()
    assert world.records["clock"].ticks == b"\1\2"


def code_lines(source):
    """Not blank, a comment or a docstring."""
    strings = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Expr)]
    strings = [node for node in strings if isinstance(node.value, ast.Constant)]
    said = {line for node in strings for line in range(node.lineno, node.end_lineno + 1)}
    lines = enumerate(source.splitlines(), 1)
    return sum(n not in said and line.strip()[:1] not in ("", "#") for n, line in lines)


def test_it_stays_small():
    files = Path(kernel.__file__).parent.glob("*.py")
    count = sum(code_lines(file.read_text("utf-8")) for file in files)
    assert 0 < count <= CODE_LINES_MAX, "Make the new feature a plug-in, in kernel/systems."
