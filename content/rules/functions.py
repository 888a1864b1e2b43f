"""The functions that formulas can call."""

from collections.abc import Callable
from functools import partial, reduce

from tickwork.content.rules.formulas import computed
from tickwork.content.rules.macros import expanded
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import Scope
from tickwork.content.rules.sets import centre, of_member, walker
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Code, Type, Value, known, one, push, run, walk
from tickwork.messages.num import SCALE
from tickwork.messages.wording import counted

Operand = Callable[[Scope, Node], Code]


def _set(scope: Scope, node: Node) -> Code:
    return scope.typed(node, Type.SET).code


def _tag(scope: Scope, node: Node) -> Code:
    return scope.typed(node, Type.TAG).code


def _mark(scope: Scope, node: Node) -> Code:
    return scope.mark(node).code


def ability_number(scope: Scope, node: Node) -> Code:
    return definition_number(scope.typed(node, Type.ABILITY), node)


def definition_number(mark: Value, node: Node) -> Code:
    return run(Op.SUBTRACT, node, 0, mark.code) if mark.known is None else push(-mark.known, node)


def _listed(what: str, scope: Scope, node: Node) -> Code:
    return push(scope.listed(what, node), node)


_OPERANDS: dict[str, Operand] = {
    "actor": Scope.actor,
    "number": Scope.number,
    "place": Scope.place,
    "set": _set,
    "tag": _tag,
    "mark": _mark,
    "ability": ability_number,
    "fact": partial(_listed, "fact"),
    "property": partial(_listed, "property"),
}
# Those that are one instruction: what each gives and takes. One in brackets is 0 if left out.
_PLAIN: dict[str, tuple[Op, Type, str]] = {
    "exists": (Op.EXISTS, Type.TRUTH, "actor"),
    "stacks": (Op.STACKS, Type.NUMBER, "actor mark"),
    "under": (Op.IS_UNDER, Type.TRUTH, "tag tag"),
    "busy": (Op.BUSY, Type.TRUTH, "actor"),
    "elapsed": (Op.CAST_ELAPSED, Type.NUMBER, "actor"),
    "can": (Op.CAN, Type.TRUTH, "actor ability [place]"),
    "ordered": (Op.ORDERED, Type.NUMBER, "actor [property]"),
    "side": (Op.SIDE, Type.ACTOR, "actor"),
    "foe": (Op.FOE, Type.TRUTH, "actor actor"),
    "ally": (Op.ALLY, Type.TRUTH, "actor actor"),
    "sees": (Op.SEES, Type.TRUTH, "actor actor"),
    "player": (Op.PLAYER, Type.NUMBER, "actor"),
    "seated": (Op.SEATED, Type.ACTOR, "number"),
    "keeper": (Op.KEEPER, Type.ACTOR, "actor"),
    "pile": (Op.PILE_OF, Type.PILE, "actor"),
    "point": (Op.POINT, Type.POINT, "number number"),
    "distance": (Op.DISTANCE, Type.NUMBER, "place place"),
    "placed": (Op.PLACED, Type.TRUTH, "place"),
    "toward": (Op.TOWARD, Type.POINT, "place place number [number]"),
    "fact": (Op.FACT, Type.NUMBER, "fact place [place]"),
    "count": (Op.COUNT, Type.NUMBER, "set"),
    "first": (Op.FIRST, Type.ACTOR, "set"),
    "contains": (Op.CONTAINS, Type.TRUTH, "set actor"),
}


def _arguments(node: Node, takes: str) -> list[Node]:
    """As many as `takes` has words, but for any in brackets that are left out."""
    names = takes.split()
    if not len(names) - takes.count("[") <= len(node.parts) <= len(names):
        count = counted(len(node.parts), "argument")
        raise Mistake(f"this has {count}. Write {node.words[0]}({', '.join(names)}).", node)
    return node.parts


def _plain(op: Op, type: Type, takes: str, node: Node, scope: Scope) -> Value:
    names, arguments = takes.split(), _arguments(node, takes)
    given = [
        _OPERANDS[name.strip("[]")](scope, each)
        for name, each in zip(names, arguments, strict=False)
    ]
    return Value(type, run(op, node, *given, *[0] * (len(names) - len(given))))


def _numbers(node: Node, scope: Scope, takes: str) -> list[Value]:
    return [scope.typed(each, Type.NUMBER) for each in _arguments(node, takes)]


def _maths(op: Op, modes: tuple[int, ...], node: Node, scope: Scope) -> Value:
    extra = (known(Type.NUMBER, mode, node) for mode in modes)
    return computed(op, Type.NUMBER, node, scope, *_numbers(node, scope, "number"), *extra)


def _extreme(op: Op, node: Node, scope: Scope) -> Value:
    numbers = _numbers(node, scope, "number " * max(2, len(node.parts)))
    return reduce(partial(computed, op, Type.NUMBER, node, scope), numbers)


def _clamp(node: Node, scope: Scope) -> Value:
    number, low, high = _numbers(node, scope, "number low high")
    raised = computed(Op.MAXIMUM, Type.NUMBER, node, scope, number, low)
    return computed(Op.MINIMUM, Type.NUMBER, node, scope, raised, high)


def _has(node: Node, scope: Scope) -> Value:
    subject, mark = _arguments(node, "actor mark")
    value = scope.value(subject)
    if value.type is Type.EVENT:
        return Value(Type.TRUTH, run(Op.EVENT_TAGGED, node, _mark(scope, mark)))
    actor = scope.converted(value, Type.ACTOR, subject).code
    return Value(Type.TRUTH, run(Op.HAS, node, actor, _mark(scope, mark)))


def _remaining(node: Node, scope: Scope) -> Value:
    if len(node.parts) == 1:
        return _plain(Op.CAST_LEFT, Type.NUMBER, "actor", node, scope)
    return _plain(Op.REMAINING, Type.NUMBER, "actor [mark]", node, scope)


def _drawing(op: Op, type: Type, takes: str, node: Node, scope: Scope) -> Value:
    names, arguments = takes.split(), _arguments(node, f"{takes} [stream]")
    stream = scope.stream(arguments[-1] if len(arguments) > len(names) else None, node)
    given = (_OPERANDS[name](scope, each) for name, each in zip(names, arguments, strict=False))
    return Value(type, run(op, node, stream, *given))


def _chance(node: Node, scope: Scope) -> Value:
    odds, *stream = _arguments(node, "number [stream]")
    drawn = run(Op.RANDOM, node, scope.stream(stream[0] if stream else None, node))
    share = scope.typed(odds, Type.NUMBER)
    if (share.known or 0) > SCALE:
        raise Mistake("a chance is from 0 to 1. Write it as in `30%`.", odds)
    return Value(Type.TRUTH, run(Op.LESS, node, drawn, share.code))


def _any(node: Node, scope: Scope) -> Value:
    count = _plain(Op.LENGTH, Type.NUMBER, "set", node, scope)
    return Value(Type.TRUTH, run(Op.GREATER, node, count.code, 0))


def _anywhere(node: Node, scope: Scope) -> Value:
    (mark,) = _arguments(node, "mark")
    return Value(Type.SET, run(Op.ALL, node, _mark(scope, mark), 1))


def _nearest(node: Node, scope: Scope) -> Value:
    members, *place = _arguments(node, "set [place]")
    if not place and members.kind == "query":
        # Or `nearest(Body within 3 of target)` would be the one nearest to the holder.
        place = [extra.parts[0] for extra in members.extras if extra.words == ["of"]]
    middle = centre(place[0] if place else None, node, scope)
    return Value(Type.ACTOR, run(Op.NEAREST, node, _set(scope, members), middle))


def _sum(node: Node, scope: Scope) -> Value:
    members, term = _arguments(node, "set number")
    total = scope.reserve(node)
    everyone = _set(scope, members)
    cursor, inner = walker(members, scope, term)
    load, store = one(Op.LOAD, node, total), one(Op.STORE, node, total)
    add = run(Op.ADD, node, load, of_member(term, Type.NUMBER, inner, cursor + 3).code) + store
    return Value(Type.NUMBER, push(0, node) + store + walk(everyone, cursor, add, node) + load)


FUNCTIONS: dict[str, Writer] = {
    **{name: partial(_plain, *signature) for name, signature in _PLAIN.items()},
    **{
        name: partial(_maths, Op.ROUND, (mode,))
        for mode, name in enumerate(("floor", "ceil", "round", "trunc"))
    },
    "abs": partial(_maths, Op.ABSOLUTE, ()),
    "sqrt": partial(_maths, Op.SQUARE_ROOT, ()),
    "cos": partial(_maths, Op.COSINE, ()),
    "sin": partial(_maths, Op.SINE, ()),
    "min": partial(_extreme, Op.MINIMUM),
    "max": partial(_extreme, Op.MAXIMUM),
    "random": partial(_drawing, Op.RANDOM, Type.NUMBER, ""),
    "roll": partial(_drawing, Op.ROLL, Type.NUMBER, "number number"),
    "pick": partial(_drawing, Op.PICK, Type.ACTOR, "set"),
    "chance": _chance,
    "clamp": _clamp,
    "has": _has,
    "remaining": _remaining,
    "any": _any,
    "anywhere": _anywhere,
    "nearest": _nearest,
    "sum": _sum,
}


def _call(node: Node, scope: Scope) -> Value:
    name, macros = node.words[0], scope.program.macros
    if name in FUNCTIONS:
        return FUNCTIONS[name](node, scope)
    if name not in macros:
        defined = (each for each, macro in macros.items() if macro.words[0] == "define")
        raise unknown("function", name, [*FUNCTIONS, *defined], node, "Make it with `define`.")
    return expanded(node, scope, "define")


WRITERS: dict[str, Writer] = {"call": _call}
