"""What a formula compiles to: a type, and the code that leaves it on the stack."""

from enum import StrEnum
from typing import NamedTuple

from tickwork.content.rules.catalog import Kind, Site
from tickwork.content.rules.operations import Op
from tickwork.content.rules.syntax import Node

# An instruction, its argument and where it was written. Until its routine is finished, a jump's
# argument is how many instructions it passes over, and a `SORT`'s is its keys as they are written.
Instruction = tuple[Op, int, Site]
Code = list[Instruction]


class Type(StrEnum):
    """Each as a message names it."""

    NUMBER = "a number"
    TRUTH = "a condition"
    ACTOR = "an actor"
    POINT = "a point"
    PLACE = "a place"
    SET = "a set"
    # A pile's items, which stand for their count where a number is wanted.
    ITEMS = "a pile's items"
    NONE = "`none`"
    TEXT = "text in quotes"
    STEPS = "a step"
    EVENT = "the event"
    SELF = "`self`"

    TAG = "a tag"
    STAT = "a stat"
    POOL = "a pool"
    LINK = "a link"
    GLOBAL = "a global"
    PILE = "a pile"
    COMMAND = "a command"
    STOP = "a reason to stop"
    REFUSAL = "a reason to refuse"

    # The value of each of these is a `Mark`.
    ARCHETYPE = "an archetype"
    EFFECT = "an effect"
    COOLDOWN = "a cooldown"
    CHOICE = "a choice"
    ABILITY = "an ability"
    TABLE = "a table"
    STAGE = "an ability's stage"
    DEFINITION = "a definition"


TYPE_OF_KIND = {
    Kind.ARCHETYPE: Type.ARCHETYPE,
    Kind.EFFECT: Type.EFFECT,
    Kind.COOLDOWN: Type.COOLDOWN,
    Kind.CHOICE: Type.CHOICE,
    Kind.TABLE: Type.TABLE,
    Kind.ABILITY: Type.ABILITY,
} | dict.fromkeys((Kind.CHARGE, Kind.WINDUP, Kind.CHANNEL, Kind.FLIGHT), Type.STAGE)
DEFINITIONS = frozenset((*TYPE_OF_KIND.values(), Type.DEFINITION))
MARKS = DEFINITIONS | {Type.TAG}
PLACES = frozenset((Type.ACTOR, Type.POINT, Type.PLACE))


class Value(NamedTuple):
    type: Type
    code: Code
    # Its word, if that is known as it is compiled.
    known: int | None = None


def known(type: Type, word: int, node: Node) -> Value:
    return Value(type, [(Op.CONSTANT, word, node.site)], word)


def push(word: int, node: Node) -> Code:
    return [(Op.CONSTANT, word, node.site)]


def one(op: Op, node: Node, argument: int = 0) -> Code:
    return [(op, argument, node.site)]


def run(op: Op, node: Node, *operands: Code | int) -> Code:
    """The operands in turn, each code or a plain word, and then the instruction."""
    site, code = node.site, []
    for operand in operands:
        if isinstance(operand, int):
            code.append((Op.CONSTANT, int(operand), site))
        else:
            code += operand
    code.append((op, 0, site))
    return code


def branch(test: Code, then: Code, otherwise: Code, node: Node) -> Code:
    if otherwise:
        then = then + one(Op.JUMP, node, len(otherwise))
    return test + one(Op.JUMP_UNLESS, node, len(then)) + then + otherwise


def loop(test: Code, body: Code, node: Node) -> Code:
    back = one(Op.JUMP, node, -len(test) - len(body) - 2)
    return branch(test, body + back, [], node)


def walk(members: Code, cursor: int, body: Code, node: Node) -> Code:
    """`body` for each member, which it finds in the last of the four locals from `cursor`."""
    return members + one(Op.FOR, node, cursor) + loop(one(Op.NEXT, node, cursor), body, node)
