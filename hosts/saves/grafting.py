"""Putting Python values into the graph of saved states."""

from typing import Any

from tickwork.hosts.saves import trees
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.typed.exact import Unsaveable, Writer
from tickwork.kernel.world import World


class Grafter(Writer):
    """A value that came out of the graph goes back as its own node, so that objects keep their
    classes, and what was shared stays shared."""

    def __init__(self, world: World, lent: trees.Values | None = None) -> None:
        super().__init__(world)
        # By the id of a value, its node, and the value itself so that the id stays its own.
        self._nodes = {id(pair[1]): pair for pair in lent.made.values()} if lent else {}
        self._lent = [(node, value, _contents(value)) for node, value in self._nodes.values()]

    def node_for(self, value: Any) -> Any:
        try:
            return self.write(value, 0)
        except Unsaveable as failure:
            raise WorldError(failure.cause) from None

    def keep_edits(self) -> None:
        """Take over what was changed in place since this was made."""
        for node, value, before in self._lent:
            if node[0] == "array":
                node[2:] = [value.shape, node[3], value.tobytes()]
            elif node[0] == "packed":
                node[2] = value.packed()
            elif list(map(id, before)) == list(map(id, _contents(value))):
                continue
            elif node[0] in trees.INSTANCES:
                node[2] = {name: self.node_for(item) for name, item in value.items()}
            elif isinstance(value, dict):
                node[1:3] = [list(map(self.node_for, part)) for part in (value, value.values())]
            else:
                node[:2] = ["deque" if node[0] == "deque" else "list", [*map(self.node_for, value)]]

    def write(self, value: Any, depth: int) -> Any:
        if isinstance(value, trees.Member):
            return ["enum", value.enum, str(value)]
        if id(value) in self._nodes:
            return self._nodes[id(value)][0]
        return super().write(value, depth)

    def mutable(self, value: Any, depth: int) -> list[Any]:
        node: list[Any] = []
        self._nodes[id(value)] = (node, value)
        node += super().mutable(value, depth)
        return node


def _contents(value: Any) -> list[Any]:
    if isinstance(value, dict):
        return [*value, *value.values()]
    return value.copy() if isinstance(value, list) else []
