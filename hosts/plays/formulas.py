"""A play's formulas and steps, compiled as the rules' own are and run by their interpreter."""

import re
from collections.abc import Callable
from typing import NamedTuple

from tickwork.content.rules.catalog import Catalog
from tickwork.content.rules.compiling import program_beside
from tickwork.content.rules.operations import Op
from tickwork.content.rules.scope import Local, Routine, Scope, Setting
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import Code, Type, Value, known, one, push, run
from tickwork.kernel.systems.rules.guests import as_instruction
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.world import World

SETS = (Type.SET, Type.ITEMS)
SPOTS = (Type.POINT, Type.PLACE)
_WORD = re.compile(r"\w+")
_DRAWS = (Op.RANDOM, Op.ROLL, Op.PICK)


class Found(NamedTuple):
    """A set's words are its actors, and a place's are its actor or 0, x, y and if it is placed."""

    type: Type
    words: tuple[int, ...]

    @property
    def word(self) -> int:
        return self.words[0]


class Compiled(NamedTuple):
    type: Type
    routine: list[tuple[int, int]]
    is_constant: bool


class Formulas:
    def __init__(self, world: World, catalog: Catalog) -> None:
        self._world, self._catalog = world, catalog
        self.names: dict[str, Found] = {}

    def scope(self, node: Node, has_all_names: bool = False) -> Scope:
        """A play may have thousands of names, so by default it knows those that the node has."""
        names = self.names if has_all_names else self.names.keys() & _WORD.findall(node.written)
        bindings = {name: Local(_value(self.names[name], node)) for name in names}
        bindings["waiting"] = Local(Value(Type.TRUTH, run(Op.WAITS, node)))
        routine = Routine(program_beside(self._catalog), Setting(may_be_random=True))
        return Scope(routine, bindings)

    def compiled(
        self, node: Node, wanted: Type | None = None, may_be_random: bool = False
    ) -> Compiled:
        try:
            value = _typed(node, wanted, scope := self.scope(node))
        except Mistake:  # again, for a suggestion from among them all
            value = _typed(node, wanted, scope := self.scope(node, has_all_names=True))
        _check_holderless(value.code, node)
        if not may_be_random and any(op in _DRAWS for op, _, _ in value.code):
            raise Mistake("only a step or a `let` can be random. Name this with `let`.", node)
        code = _spot(value, node, scope) if value.type in SPOTS else value.code
        if value.type is Type.STEPS:
            code = code + push(0, node)
        scope.program.add_routine(code, scope.routine.local_count, node)
        return Compiled(value.type, scope.program.catalog.code, value.known is not None)

    def read(self, node: Node, wanted: Type | None = None) -> Found:
        return self.result(self.compiled(node, wanted))

    def word(self, node: Node, wanted: Type) -> int:
        return self.read(node, wanted).word

    def result(self, compiled: Compiled, is_write: bool = False) -> Found:
        running, op = running_of(self._world), self.instruction(compiled)
        word: Callable[[Op], int] = running.write if is_write else running.machine.call
        words: Callable[[Op], list[int]]
        words = running.write_list if is_write else running.machine.call_list
        is_list = compiled.type in SETS or compiled.type in SPOTS
        return Found(compiled.type, tuple(words(op)) if is_list else (word(op),))

    def instruction(self, compiled: Compiled) -> Op:
        return as_instruction(running_of(self._world).machine, compiled.routine)


def _typed(node: Node, wanted: Type | None, scope: Scope) -> Value:
    return scope.typed(node, wanted) if wanted else scope.read(node)


def _value(found: Found, node: Node) -> Value:
    if found.type in SETS:
        code = run(Op.NEW_LIST, node, len(found.words))
        return Value(
            found.type, code + [i for word in found.words for i in run(Op.APPEND, node, word)]
        )
    if found.type in SPOTS and not found.word:
        return Value(found.type, run(Op.POINT, node, *found.words[1:3]))
    return known(Type.ACTOR if found.type is Type.NONE else found.type, found.word, node)


def _spot(value: Value, node: Node, scope: Scope) -> Code:
    """A point lasts only as long as its routine."""
    store, place = scope.kept(value.code, node)
    parts = run(Op.MAXIMUM, node, place, 0)
    for op in (Op.X, Op.Y, Op.PLACED):
        parts += run(op, node, place)
    return store + parts + one(Op.LIST, node, 4)


def _check_holderless(code: Code, node: Node) -> None:
    """It would read as 0. A step may leave out who it comes from, which is then nobody."""
    is_step = node.kind in ("action", "set", "use")
    for op, _, site in code:
        if op is Op.HOLDER and site.path == node.site.path and not (is_step and site == node.site):
            at = Node("error", [], [], [], node.file, site, node.start, node.end)
            remedy = "Say whose, as in `ann.Mana` or `within 3 of ann`."
            raise Mistake(f"a play has no holder. {remedy}", at)
        if op is Op.HOLDER and not is_step:
            raise Mistake("a macro here reads `holder`, which a play does not have.", node)
