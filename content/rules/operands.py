"""The parts that several steps and clauses share: lifetimes, tags, piles and `with`."""

import re
from typing import NamedTuple

from tickwork.content.rules import catalog
from tickwork.content.rules.catalog import ABSENT, STEP_TAGS_MAX, Definition, Happening, packed
from tickwork.content.rules.operations import Op
from tickwork.content.rules.readings import VARIABLE_TYPES, operands_of
from tickwork.content.rules.scope import Scope, mismatch
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Code, Type, Value, branch, one, push, run

# So that a step's operands always fit the interpreter's stack.
GIVEN_MAX = 24
_HEARING = {
    "of holder": catalog.Scope.OF_HOLDER,
    "by holder": catalog.Scope.BY_HOLDER,
    "of anyone": catalog.Scope.ANYONE,
    "by anyone": catalog.Scope.ANYONE,
}


class Lifetime(NamedTuple):
    length: Value
    counts: int = 0
    hears: catalog.Scope = catalog.Scope.ANYONE


class Guard:
    """Skips a step where an operand comes to 0, which its instruction would take as "all" or
    "into play"."""

    def __init__(self, node: Node, scope: Scope) -> None:
        self._node, self._scope = node, scope
        self._tests: list[Code] = []

    def unless_zero(self, operand: Code) -> Code:
        store, load = self._scope.kept(operand, self._node)
        self._tests.append(store + run(Op.GREATER, self._node, load, 0))
        return load

    def stacks(self, written: Node | None) -> Code | int:
        if not written:
            return 0
        return self.unless_zero(run(Op.ROUND, written, self._scope.number(written), 0))

    def pile(self, written: Node) -> Code:
        operands = pile(written, self._scope)
        return self.unless_zero(operands[:-1]) + operands[-1:]

    def around(self, step: Code, type: Type = Type.NUMBER) -> Value:
        for test in self._tests:
            step = branch(test, step, push(0, self._node), self._node)
        return Value(type, step)


def hearing(options: dict[str, Node], usual: catalog.Scope, scope: Scope) -> catalog.Scope:
    written = {
        f"{word} {scope.word(options[word])}": word for word in options.keys() & {"of", "by"}
    }
    for phrase, word in sorted(written.items()):
        if phrase not in _HEARING or len(written) > 1:
            remedy = "Test anything else with `when`."
            raise Mistake(f"write `of holder`, `by holder` or `of anyone`. {remedy}", options[word])
        return _HEARING[phrase]
    return usual


def check_ticks(time: Node, scope: Scope) -> None:
    """`1.5` is far likelier to be seconds without their `s` than a tick and a half."""
    time = scope.resolved(time)
    if time.kind == "number" and re.fullmatch(r"\d?\.\d+", time.written):
        remedy = f"Write `{time.written}s` for seconds, or `{time.written} * 1` for ticks."
        raise Mistake(f"a time is in ticks, and this has decimals. {remedy}", time)


def lifetime(amount: Node, options: dict[str, Node], scope: Scope) -> Lifetime:
    length, *unit = amount.parts
    value = scope.typed(length, Type.NUMBER)
    if value.known is not None and value.known < 0:
        raise Mistake("a time cannot be negative.", length)
    if not unit:
        check_ticks(length, scope)
    if not unit or scope.word(unit[0]) in ("tick", "ticks"):
        for word in sorted(options.keys() & {"of", "by"}):
            raise Mistake(f"`{word}` here goes only with a count of events.", options[word])
        return Lifetime(value)
    if scope.word(unit[0]) in ("turn", "turns"):
        return Lifetime(
            value, Happening.TurnEnded, hearing(options, catalog.Scope.OF_HOLDER, scope)
        )
    if scope.word(unit[0]) in ("s", "ms", "sec", "second", "seconds"):
        raise Mistake("write seconds as in `1.5s`, with no space.", unit[0])
    event = scope.listed("event", unit[0])
    return Lifetime(value, event, hearing(options, catalog.Scope.ANYONE, scope))


def pool_amount(amount: Node, scope: Scope, usual: int = 0) -> tuple[int, Node]:
    """`3 Mana`."""
    if len(amount.parts) == 2:
        return scope.fixed(amount.parts[1], Type.POOL), amount.parts[0]
    if not usual:
        raise Mistake("this needs a pool after its amount, as in `3 Mana`.", amount)
    return usual, amount.parts[0]


def did(op: Op, node: Node, *operands: Code | int) -> Value:
    return Value(Type.NUMBER, run(op, node, *operands))


def number_or(node: Node | None, usual: int, scope: Scope) -> Code | int:
    return scope.number(node) if node else usual


def actor_or_holder(node: Node | None, use: Node, scope: Scope) -> Code:
    return scope.actor(node) if node else one(Op.HOLDER, use)


def tags(option: Node | None, use: Node, scope: Scope) -> Code:
    """Packed. One of them can be a variable's."""
    if option and len(option.parts) > STEP_TAGS_MAX:
        raise Mistake(f"a step has {STEP_TAGS_MAX} tags at most. Use fewer.", option)
    values = [scope.typed(each, Type.TAG) for each in option.parts] if option else []
    fixed = [value.known for value in values if value.known]
    read = [value.code for value in values if value.known is None]
    if not read:
        return push(packed(fixed), use)
    if len(read) > 1:
        raise Mistake("only one of a step's tags can be a variable.", use)
    return read[0] + push(packed([0, *fixed]), use) + one(Op.ADD, use)


def pile(node: Node, scope: Scope) -> Code:
    """Its keeper and then the pile."""
    value = scope.read(node)
    if not (operands := operands_of(value, Op.PILE)):
        hint = "To stand an actor there, write `put A at P`." * (value.type is Type.POINT)
        raise mismatch(node, value.type, "a pile such as `holder.Hand`", hint)
    return operands


def arguments(option: Node | None) -> dict[str, Node]:
    """What follows `with`, by name."""
    found: dict[str, Node] = {}
    for argument in option.parts if option else ():
        if (name := argument.words[0]) in found:
            raise Mistake(f"{name} is given twice. Take one out.", argument)
        if len(found) == GIVEN_MAX:
            raise Mistake(f"`with` gives {GIVEN_MAX} values at most. Use fewer.", argument)
        found[name] = argument
    return found


def pairs(items: list[tuple[int, Code]], use: Node) -> Code:
    if not items:
        return push(0, use)
    code = [each for place, value in items for each in push(place, use) + value]
    return code + one(Op.LIST, use, 2 * len(items))


def given(named: dict[str, Node], mark: int | None, use: Node, scope: Scope) -> Code:
    """A list of values for the variables of that definition."""
    if mark is None:
        if named:
            raise Mistake("`with` needs a definition that is written by its name.", use)
        return push(0, use)
    definition, names = scope.program.definition(mark), scope.program.catalog.properties
    variables = {names[each.name]: each for each in definition.variables}
    items = []
    for name, argument in named.items():
        if name not in variables:
            raise unknown(f"variable of {definition.name}", name, variables, argument)
        value = scope.typed(argument.parts[0], VARIABLE_TYPES[variables[name].type])
        check_under(value, variables[name].under, argument, scope)
        items.append((variables[name].name, value.code))
    check_given(definition, named, use, scope)
    return pairs(items, use)


def check_given(definition: Definition, named: dict[str, Node], use: Node, scope: Scope) -> None:
    for variable in definition.variables:
        name = scope.program.catalog.properties[variable.name]
        if variable.default == ABSENT and variable.taken_by != "report" and name not in named:
            raise Mistake(f"{definition.name} takes {name}, which has no default. Give it.", use)


def check_under(value: Value, parent: int, node: Node, scope: Scope) -> None:
    names = scope.program.catalog.tags
    if parent and value.known and not f"{names[value.known]}.".startswith(f"{names[parent]}."):
        raise Mistake(f"{names[value.known]} is not under {names[parent]}, as it must be.", node)
