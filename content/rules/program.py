"""A catalog while it is being made, with what the compiler knows of its names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tickwork.content.rules.catalog import Catalog, Definition, Formula, code_at
from tickwork.content.rules.operations import Op
from tickwork.content.rules.syntax import GivingUp, Mistake, Node
from tickwork.content.rules.values import Code, Type, Value

if TYPE_CHECKING:
    from tickwork.content.rules.scope import Scope

INSTRUCTIONS_MAX = 500_000
Writer = Callable[[Node, "Scope"], Value]
# `STAT` or `POOL_MAX`, and which.
Quantity = tuple[Op, int]


class Working(NamedTuple):
    """A formula that a stat or a pool's maximum is worked out from."""

    quantity: Quantity
    formula: Formula
    node: Node
    # Whether it is that of every actor, and not a modifier's or an archetype's.
    is_always: bool = False


@dataclass(slots=True)
class Program:
    catalog: Catalog
    # What compiles each kind of node. They call one another through this table.
    writers: Mapping[str, Writer]
    # The names that formulas can read, each with its word.
    names: dict[str, tuple[Type, int]] = field(default_factory=dict)
    # By "event", "fact", "command", "stream" and "property": each name's place.
    places: dict[str, dict[str, int]] = field(default_factory=dict)
    macros: dict[str, Node] = field(default_factory=dict)
    mistakes: list[Mistake] = field(default_factory=list)
    sort_keys: list[list[str]] = field(default_factory=list)
    workings: list[Working] = field(default_factory=list)
    _texts: dict[str, int] = field(default_factory=lambda: {"": 0})
    _work: int = 0

    def definition(self, mark: int) -> Definition:
        return self.catalog.definitions[-mark]

    def text(self, words: str) -> int:
        if words not in self._texts:
            self._texts[words] = len(self.catalog.texts)
            self.catalog.texts.append(words)
        return self._texts[words]

    def spend(self, node: Node) -> None:
        """Folded constants and empty templates make no instructions, but take time too."""
        self._work += 1
        if self._work > INSTRUCTIONS_MAX:
            raise too_much(node)

    def add_routine(self, body: Code, local_count: int, node: Node) -> Formula:
        code, sites = self.catalog.code, self.catalog.sites
        first = len(code)
        if first + len(body) + 2 > INSTRUCTIONS_MAX:
            raise too_much(node)
        whole = [(Op.ENTER, local_count, node.site), *body, (Op.RETURN, 0, node.site)]
        for place, (op, argument, site) in enumerate(whole, first):
            if op in _JUMPS:
                argument += place + 1
            elif op is _SORT:
                self.catalog.sort_keys[place], argument = self.sort_keys[argument], 0
            code.append((op, argument))
            sites.append(site)
        return code_at(first)


def too_much(node: Node) -> GivingUp:
    cause = "with their templates and macros filled in, the rules are over the limit of"
    remedy = "Use fewer macros within macros."
    return GivingUp(Mistake(f"{cause} {INSTRUCTIONS_MAX:,} instructions. {remedy}", node))


_JUMPS, _SORT = (Op.JUMP, Op.JUMP_UNLESS), Op.SORT
