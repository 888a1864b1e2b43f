"""Blocks of steps: locals, `set`, branches and loops."""

from tickwork.content.rules.actions import ACTIONS
from tickwork.content.rules.catalog import Cell
from tickwork.content.rules.macros import expanded
from tickwork.content.rules.operations import Field, Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.readings import check_unused, operands_of
from tickwork.content.rules.scope import Local, Scope
from tickwork.content.rules.sets import walker
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Code, Type, Value, branch, loop, one, run, walk
from tickwork.messages.num import SCALE

_CHANGES = {"+=": Op.ADD, "-=": Op.SUBTRACT, "*=": Op.MULTIPLY}
# These are handles, which last only until the loop that made them goes round.
_PASSING = (Type.POINT, Type.PLACE, Type.SET, Type.ITEMS)
_KEYWORDS = ("let", "set", "if", "repeat", "for")


def _steps(node: Node, scope: Scope) -> Value:
    code: Code = []
    routine, outer = scope.routine, scope.routine.locals_used
    own: set[str] = set()
    for step in node.parts:
        if step.kind == "let":
            if step.words[1] not in own:  # a block's own local is over once it is named again
                check_unused(step.words[1], step, scope)
            own.add(step.words[1])
            scope = _let(step, scope, code)
            continue
        used = routine.locals_used
        value = scope.value(step)
        routine.locals_used = used
        code += value.code
        if value.type is not Type.STEPS:
            code += one(Op.DROP, step)
    routine.locals_used = outer
    return Value(Type.STEPS, code)


def _let(node: Node, scope: Scope, code: Code) -> Scope:
    name = node.words[1]
    used = scope.routine.locals_used
    value = scope.read(node.parts[0])
    scope.routine.locals_used = used
    type = Type.ACTOR if value.type is Type.NONE else value.type
    slot = scope.reserve(node)
    code += value.code + one(Op.STORE, node, slot)
    local = Local(Value(type, one(Op.LOAD, node, slot)), slot)
    return scope.seeing({**scope.bindings, name: local})


def _set(node: Node, scope: Scope) -> Value:
    left, sign = node.parts[0], node.words[-1]
    bound = scope.bindings.get(left.words[0]) if left.kind == "name" else None
    if isinstance(bound, Local):
        return _set_local(bound, node, scope)
    old = scope.read(left)
    if where := operands_of(old, Op.POOL):
        return _set_pool(where, node, scope)
    if where := operands_of(old, Op.LINK):
        return Value(Type.ACTOR, run(Op.SET_LINK, node, where, _new(old, node, scope)))
    if (where := operands_of(old, Op.CELL)) and _is_variable(where[0][1], scope):
        return Value(old.type, run(Op.SET_CELL, node, where, _new(old, node, scope)))
    if where := operands_of(old, Op.EVENT):
        if not scope.setting.is_before or where[0][1] not in (Field.SUBJECT, Field.AMOUNT):
            raise Mistake("only a rule `before` an event can set its subject or amount.", left)
        return Value(old.type, run(Op.SET_EVENT, node, where, _new(old, node, scope)))
    if operands_of(old, Op.STAT):
        raise Mistake(f"a stat is worked out, so it takes no `{sign}`. Use `modify`.", left)
    raise Mistake("only a local, a variable, a pool, a link or the event can be set.", left)


def _is_variable(cell: int, scope: Scope) -> bool:
    return not scope.setting.ability or cell >= len(Cell)


def _new(old: Value, node: Node, scope: Scope) -> Code:
    sign, (left, right) = node.words[-1], node.parts
    if sign not in _CHANGES:
        return scope.typed(right, old.type).code
    before = scope.converted(old, Type.NUMBER, left).code
    return run(_CHANGES[sign], node, before, scope.number(right))


def _set_local(local: Local, node: Node, scope: Scope) -> Value:
    if local.slot is None:
        raise Mistake("an argument or a set's member cannot be set. Copy it with `let`.", node)
    if local.value.type in _PASSING:
        raise Mistake(f"a local that is {local.value.type} cannot be set. Use another `let`.", node)
    return Value(Type.STEPS, _new(local.value, node, scope) + one(Op.STORE, node, local.slot))


def _set_pool(where: Code, node: Node, scope: Scope) -> Value:
    store, actor = scope.kept(where[:-1], node)
    pool = actor + where[-1:]
    new = _new(Value(Type.NUMBER, pool + one(Op.POOL, node)), node, scope)
    return Value(Type.NUMBER, store + run(Op.SET_POOL, node, one(Op.HOLDER, node), pool, new))


def _if(node: Node, scope: Scope) -> Value:
    parts = node.parts
    arms = [
        (scope.typed(test, Type.TRUTH), scope.value(steps).code, test)
        for test, steps in zip(parts[::2], parts[1::2], strict=False)
    ]
    code = scope.value(parts[-1]).code if len(parts) % 2 else []
    for test, then, written in reversed(arms):
        if test.known is None:
            code = branch(test.code, then, code, written)
        elif test.known:
            code = then
    return Value(Type.STEPS, code)


def _repeat(node: Node, scope: Scope) -> Value:
    start, left = scope.kept(scope.number(node.parts[0]), node)
    count_down = run(Op.SUBTRACT, node, left, SCALE) + start[-1:]
    body = scope.value(node.parts[1]).code + count_down
    return Value(Type.STEPS, start + loop(run(Op.GREATER, node, left, SCALE - 1), body, node))


def _each(node: Node, scope: Scope) -> Value:
    members, steps = node.parts
    everyone = scope.typed(members, Type.SET).code
    cursor, inner = walker(members, scope)
    return Value(Type.STEPS, walk(everyone, cursor, inner.value(steps).code, node))


def _use(node: Node, scope: Scope) -> Value:
    name, macros = node.words[0], scope.program.macros
    if name not in macros and name in ("break", "continue", "return"):
        raise Mistake(f"there is no `{name}`. Put the rest in an `if`, or `limit` the set.", node)
    if name not in macros:
        own = (each for each, macro in macros.items() if macro.words[0] == "steps")
        raise unknown("step", name, [*ACTIONS, *_KEYWORDS, *own], node, "Make it with `steps`.")
    return expanded(node, scope, "steps")


WRITERS: dict[str, Writer] = {
    "steps": _steps,
    "set": _set,
    "if": _if,
    "repeat": _repeat,
    "each": _each,
    "use": _use,
}
