"""Literals and operators, with constants folded."""

import operator
import re
from collections.abc import Callable

from tickwork.content.rules.catalog import Refused, Stop
from tickwork.content.rules.expecting import WORD_LENGTH_MAX
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import Argument, Scope, mismatch
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import (
    DEFINITIONS,
    PLACES,
    Type,
    Value,
    branch,
    known,
    push,
    run,
)
from tickwork.messages import num, trig
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.num import Num

_ESCAPES = {"n": "\n", '"': '"', "\\": "\\"}
_ARITHMETIC = {
    "+": Op.ADD,
    "-": Op.SUBTRACT,
    "*": Op.MULTIPLY,
    "/": Op.DIVIDE,
    "mod": Op.REMAINDER,
}
# Each comparison, and whether its answer is turned round.
_ORDERINGS = {
    "<": (Op.LESS, False),
    ">": (Op.GREATER, False),
    ">=": (Op.LESS, True),
    "<=": (Op.GREATER, True),
}
_FOLDS: dict[Op, Callable[..., Num | bool]] = {
    Op.ADD: operator.add,
    Op.SUBTRACT: operator.sub,
    Op.MULTIPLY: operator.mul,
    Op.DIVIDE: operator.truediv,
    Op.REMAINDER: operator.mod,
    Op.LESS: operator.lt,
    Op.GREATER: operator.gt,
    Op.EQUAL: operator.eq,
    Op.NOT: operator.not_,
    Op.MINIMUM: min,
    Op.MAXIMUM: max,
    Op.ABSOLUTE: abs,
    Op.SQUARE_ROOT: Num.sqrt,
    Op.COSINE: trig.cos,
    Op.SINE: trig.sin,
    Op.ROUND: lambda a, mode: Num((Num.__floor__, Num.__ceil__, round, int)[mode.raw](a)),
}
_REASONS = {Type.STOP: Stop.__members__, Type.REFUSAL: Refused.__members__}


def computed(op: Op, type: Type, node: Node, scope: Scope, *operands: Value) -> Value:
    words = [operand.known for operand in operands if operand.known is not None]
    if len(words) == len(operands):
        try:
            result = _FOLDS[op](*map(Num.from_raw, words))
            return known(type, int(result) if isinstance(result, bool) else result.raw, node)
        except (ArithmeticError, ValueError) as error:
            # In a template, it may be in a branch that this use never takes.
            if not scope.bindings:
                raise Mistake(f"this cannot be worked out: {error}.", node) from None
    return Value(type, run(op, node, *(operand.code for operand in operands)))


def _number(node: Node, scope: Scope) -> Value:
    written = node.words[0]
    whole, _, decimals = written.rstrip("s%").partition(".")
    whole, decimals = whole.lstrip("0"), decimals.rstrip("0")
    places = num.PLACES - 2 * (written[-1] == "%")
    if len(decimals) > places:
        raise Mistake(f"this is finer than a millionth. Write {places} decimals at most.", node)
    raw = int(whole[:20] + decimals.ljust(places, "0"))
    if written[-1] == "s":
        raw *= TICKS_PER_SECOND
    if raw > num.RAW_MAX:
        raise Mistake(f"this is over the largest number, {Num.from_raw(num.RAW_MAX)}.", node)
    return known(Type.NUMBER, raw, node)


def unquoted(written: str, node: Node) -> str:
    def unescaped(found: re.Match[str]) -> str:
        if found[1] not in _ESCAPES:
            raise Mistake(f"text has no escape {found[0]!r}. Write a backslash twice.", node)
        return _ESCAPES[found[1]]

    return re.sub(r"\\(.)", unescaped, written[1:-1])


def _text(node: Node, scope: Scope) -> Value:
    """In a template, `{name}` stands for what was given for that parameter."""

    def filled(found: re.Match[str]) -> str:
        bound = scope.bindings.get(found[1])
        return _worded(bound, found[0], scope) if isinstance(bound, Argument) else found[0]

    text = re.sub(r"\{(\w+)\}", filled, unquoted(node.words[0], node))
    if len(text) > WORD_LENGTH_MAX:
        raise Mistake(f"filled in, this is over {WORD_LENGTH_MAX:,} characters. Shorten it.", node)
    return known(Type.TEXT, scope.program.text(text), node)


def _worded(given: Argument, written: str, scope: Scope) -> str:
    scope = scope.seeing(given.bindings)
    value = scope.value(given.node)
    if value.known is not None and value.type is Type.NUMBER:
        return str(Num.from_raw(value.known))
    if value.known is not None and value.type is Type.TEXT:
        return scope.program.catalog.texts[value.known]
    if (name := scope.resolved(given.node)).kind == "name":
        return name.words[0]
    remedy = "Give a constant, a name or text, or give the definition a text of its own."
    raise Mistake(f"a text shows this as {written}, but it can change. {remedy}", given.node)


def _prefix(node: Node, scope: Scope) -> Value:
    if node.words[0] == "not":
        return _opposite(scope.typed(node.parts[0], Type.TRUTH), node, scope)
    operand = scope.typed(node.parts[0], Type.NUMBER)
    return computed(Op.SUBTRACT, Type.NUMBER, node, scope, known(Type.NUMBER, 0, node), operand)


def _opposite(truth: Value, node: Node, scope: Scope) -> Value:
    return computed(Op.NOT, Type.TRUTH, node, scope, truth)


def _binary(node: Node, scope: Scope) -> Value:
    sign = node.words[0]
    if sign in ("and", "or"):
        return _logical(node, scope)
    if sign in ("==", "!="):
        same = computed(Op.EQUAL, Type.TRUTH, node, scope, *_comparable(node, scope))
        return same if sign == "==" else _opposite(same, node, scope)
    left = scope.typed(node.parts[0], Type.NUMBER)
    right = scope.typed(node.parts[1], Type.NUMBER)
    if sign in _ARITHMETIC:
        return computed(_ARITHMETIC[sign], Type.NUMBER, node, scope, left, right)
    op, is_turned = _ORDERINGS[sign]
    answer = computed(op, Type.TRUTH, node, scope, left, right)
    return _opposite(answer, node, scope) if is_turned else answer


def _logical(node: Node, scope: Scope) -> Value:
    left, right = (scope.typed(part, Type.TRUTH) for part in node.parts)
    is_and = node.words[0] == "and"
    if left.known is not None:
        return right if left.known == is_and else left
    if is_and:
        return Value(Type.TRUTH, branch(left.code, right.code, push(0, node), node))
    return Value(Type.TRUTH, branch(left.code, push(1, node), right.code, node))


def _comparable(node: Node, scope: Scope) -> tuple[Value, Value]:
    first, second = node.parts
    if scope.word(first) in Stop.__members__ | Refused.__members__ and second.kind == "attribute":
        first, second = second, first
    left = scope.read(first)
    if left.type in _REASONS and scope.resolved(second).kind == "name":
        reasons, name = _REASONS[left.type], scope.word(second)
        if name not in reasons:
            raise unknown("reason", name, reasons, second)
        return left, known(left.type, reasons[name], second)
    if left.type is Type.COMMAND and scope.resolved(second).kind == "name":
        return left, known(left.type, scope.listed("command", second), second)
    # `event.name == Health` compares names, and not amounts.
    right = scope.value(second)
    if right.type in (Type.POOL, Type.PILE):
        if left.type is right.type:
            return left, right
        if right.known is None:
            return scope.typed(first, right.type), right
    right = scope.reading(right, second)
    if Type.ITEMS in (left.type, right.type):
        return scope.converted(left, Type.NUMBER, first), scope.converted(
            right, Type.NUMBER, second
        )
    if _common(left, right, second) in (Type.POINT, Type.PLACE, Type.SET):
        raise Mistake("points and sets cannot be compared. Use `distance` or `count`.", node)
    return left, right


def _common(left: Value, right: Value, node: Node) -> Type:
    types = {left.type, right.type}
    if len(types) == 2 and not types & {Type.NUMBER, Type.TRUTH}:
        types.discard(Type.NONE)
    if types <= {Type.SET, Type.ITEMS}:
        return Type.SET
    if len(types) == 1:
        return types.pop()
    if types <= PLACES:
        return Type.PLACE
    if types <= DEFINITIONS and types & {Type.DEFINITION, Type.EFFECT}:
        return Type.DEFINITION
    raise mismatch(node, right.type, left.type)


def _conditional(node: Node, scope: Scope) -> Value:
    test = scope.typed(node.parts[0], Type.TRUTH)
    then, otherwise = scope.read(node.parts[1]), scope.read(node.parts[2])
    if Type.NUMBER in (then.type, otherwise.type):
        then = scope.converted(then, Type.NUMBER, node.parts[1])
        otherwise = scope.converted(otherwise, Type.NUMBER, node.parts[2])
    type = _common(then, otherwise, node.parts[2])
    if type in DEFINITIONS and Type.NONE in (then.type, otherwise.type):
        raise Mistake(f"{type} cannot be `none`. Put the step in an `if`.", node)
    if test.known is not None:
        return (then if test.known else otherwise)._replace(type=type)
    return Value(type, branch(test.code, then.code, otherwise.code, node))


def _group(node: Node, scope: Scope) -> Value:
    return scope.value(node.parts[0])


def _argument(node: Node, scope: Scope) -> Value:
    raise Mistake("only templates and macros take named arguments. Compare with `==`.", node)


WRITERS: dict[str, Writer] = {
    "number": _number,
    "text": _text,
    "prefix": _prefix,
    "binary": _binary,
    "conditional": _conditional,
    "group": _group,
    "argument": _argument,
}
