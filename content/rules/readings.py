"""Names, and what follows a dot."""

from collections.abc import Callable
from typing import NamedTuple

from tickwork.content.rules.catalog import Aim, Cell, Happening, Kind, Variable
from tickwork.content.rules.macros import expanded
from tickwork.content.rules.operations import FOREVER, Field, Op, Role
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import READINGS, Argument, Scope, Setting
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Code, Type, Value, known, one, run

VARIABLE_TYPES = {"number": Type.NUMBER, "actor": Type.ACTOR, "tag": Type.TAG}
_CONSTANTS = {
    "none": (Type.NONE, 0),
    "true": (Type.TRUTH, 1),
    "false": (Type.TRUTH, 0),
    "forever": (Type.NUMBER, FOREVER),
}


class _Where(NamedTuple):
    words: str
    admits: Callable[[Setting], object]


_ANYWHERE = _Where("", lambda at: True)
_INSTANCE = _Where("a definition", lambda at: at.owner)
_ABILITY = _Where("an ability", lambda at: at.ability)
_AT_ACTORS = _Where(
    "an ability with `target actor`", lambda at: at.ability and at.ability.aim is Aim.ACTOR
)
_TAKING_X = _Where("an ability with `takes X`", lambda at: at.ability and at.ability.takes_x)
_CHARGED = _Where("an ability with `charge up`", lambda at: at.ability and at.ability.charge)
_FLYING = _Where("an ability that `flies`", lambda at: at.ability and at.ability.flight)
_AREA = _Where("what has an `area`", lambda at: at.has_area)
_CHOICE = _Where("a choice", lambda at: at.owner and at.owner.kind is Kind.CHOICE)
# Each name's type, its instruction with any operands, and where it has a meaning.
_BUILT_IN: dict[str, tuple[Type, Op, tuple[int, ...], _Where]] = {
    "holder": (Type.ACTOR, Op.HOLDER, (), _ANYWHERE),
    "world": (Type.ACTOR, Op.WORLD, (), _ANYWHERE),
    "current": (Type.ACTOR, Op.CURRENT, (), _ANYWHERE),
    "now": (Type.NUMBER, Op.NOW, (), _ANYWHERE),
    "actors": (Type.SET, Op.ALL, (0, 0), _ANYWHERE),
    "source": (Type.ACTOR, Op.SOURCE, (), _INSTANCE),
    "self": (Type.SELF, Op.CONSTANT, (), _INSTANCE),
    "event": (Type.EVENT, Op.CONSTANT, (), _Where("a rule or `on stopped`", lambda at: at.event)),
    "item": (Type.ACTOR, Op.CELL, (Cell.ITEM,), _ABILITY),
    "targets": (Type.SET, Op.MEMBERS, (Role.TARGETS,), _AT_ACTORS),
    "X": (Type.NUMBER, Op.CELL, (Cell.X,), _TAKING_X),
    "charge": (Type.NUMBER, Op.CELL, (Cell.CHARGE,), _CHARGED),
    "projectile": (Type.ACTOR, Op.BEARER, (), _FLYING),
    "met": (Type.SET, Op.MEMBERS, (Role.MET,), _FLYING),
    "inside": (Type.SET, Op.MEMBERS, (Role.INSIDE,), _AREA),
    "options": (Type.SET, Op.MEMBERS, (Role.OPTIONS,), _CHOICE),
}
_OWN = {"stacks": Op.OWN_STACKS, "left": Op.OWN_LEFT, "elapsed": Op.OWN_ELAPSED}
_EVENT_FIELDS = {
    "subject": (Field.SUBJECT, Type.ACTOR),
    "source": (Field.SOURCE, Type.ACTOR),
    "amount": (Field.AMOUNT, Type.NUMBER),
    "depth": (Field.DEPTH, Type.NUMBER),
}
_EVENTS_NAMING = {
    Type.ARCHETYPE: "Created Destroyed",
    Type.POOL: "Damage Heal Changed Depleted",
    Type.EFFECT: "Applied Removed",
    Type.ABILITY: "Activate Commit Pulse Contact Stopped Finished Resolved Held Refused Reflected",
    Type.PILE: "Moved",
    Type.DEFINITION: "Entered Left Crossed",
    Type.COMMAND: "Request",
    Type.TABLE: "Drawn",
}
NAME_TYPES: dict[int, Type] = {
    Happening[event]: type for type, events in _EVENTS_NAMING.items() for event in events.split()
}
_REASON_TYPES: dict[int, Type] = {Happening.Stopped: Type.STOP, Happening.Refused: Type.REFUSAL}


def _name(node: Node, scope: Scope) -> Value:
    name = node.words[0]
    if bound := scope.bindings.get(name):
        if isinstance(bound, Argument):
            return scope.seeing(bound.bindings).value(bound.node)
        return bound.value
    _check_single(name, node, scope)
    if variable := scope.setting.variables.get(name):
        return _variable(variable, node)
    if declared := scope.program.names.get(name):
        return known(*declared, node)
    if name in _BUILT_IN:
        type, op, operands, where = _BUILT_IN[name]
        if not where.admits(scope.setting):
            raise Mistake(f"`{name}` has a meaning only in {where.words}.", node)
        return Value(type, run(op, node, *operands))
    if name in _CONSTANTS:
        return known(*_CONSTANTS[name], node)
    if name in _SPECIAL:
        return _SPECIAL[name](node, scope)
    if name in scope.program.macros:
        return expanded(node, scope, "define")
    names = [*scope.visible(), *_BUILT_IN, *_CONSTANTS, *_SPECIAL]
    raise unknown("", name, names, node, "Declare it.")


def _meanings(name: str, scope: Scope) -> list[str]:
    """The values that the bare name could stand for here, other than a local's."""
    found = ["a variable"] if name in scope.setting.variables else []
    if name in _BUILT_IN and _BUILT_IN[name][3].admits(scope.setting):
        found.append("the language's own name")
    if (declared := scope.program.names.get(name)) and declared[0] in READINGS:
        found.append(declared[0])
    if (macro := scope.program.macros.get(name)) and macro.words[0] == "define":
        found += ["a `define`"] * (not macro.part("parameters"))
    return found


def _check_single(name: str, node: Node, scope: Scope) -> None:
    if len(found := _meanings(name, scope)) > 1:
        remedy = f", or say whose, as in `self.{name}`" if name in scope.setting.variables else ""
        raise Mistake(f"`{name}` is both {found[0]} and {found[1]} here. Rename one{remedy}.", node)


def check_unused(name: str, node: Node, scope: Scope) -> None:
    """A local or a set's member must hide nothing, or a read or a `set` would miss its mark."""
    # With no ability there is no `target` to hide.
    if name in RESERVED and (name != "target" or scope.setting.ability):
        raise Mistake(f"`{name}` is the language's own name. Choose another.", node)
    if name in scope.bindings:
        remedy = "Choose another name" + ", or change that one with `set`" * (node.kind == "let")
        raise Mistake(f"`{name}` is already named further out. {remedy}.", node)
    if found := _meanings(name, scope):
        raise Mistake(f"`{name}` is {found[0]}, which this would hide. Choose another name.", node)


def _variable(variable: Variable, node: Node) -> Value:
    return Value(VARIABLE_TYPES[variable.type], run(Op.CELL, node, variable.cell))


def _it(node: Node, scope: Scope) -> Value:
    if scope.it is None and scope.beside:
        raise Mistake(
            f"this macro's `it` could be `{scope.beside}` or the `it` outside that set. Give the "
            "macro a parameter, and pass the one that you mean.",
            node,
        )
    if scope.it is None:
        raise Mistake(
            "`it` has a meaning only in a set, a `where`, an area's hook or `sight`.", node
        )
    return scope.it


def _target(node: Node, scope: Scope) -> Value:
    ability = scope.setting.ability
    if not ability:
        remedy = "A rule can read `event.subject` and `event.source`."
        raise Mistake(f"`target` has a meaning only in an ability. {remedy}", node)
    if scope.setting.contact or ability.aim is Aim.ACTOR:
        return Value(scope.setting.contact or Type.ACTOR, one(Op.TARGET, node))
    if ability.aim is Aim.NONE:
        raise Mistake(f"{ability.name} has no target. Give it one, as with `target actor`.", node)
    return Value(Type.POINT, one(Op.TARGET, node))


def _aim(node: Node, scope: Scope) -> Value:
    ability = scope.setting.ability
    if not ability or ability.aim not in (Aim.POINT, Aim.DIRECTION):
        raise Mistake("`aim` has a meaning only with `target point` or `target direction`.", node)
    x, y = run(Op.CELL, node, Cell.AIM_X), run(Op.CELL, node, Cell.AIM_Y)
    return Value(Type.POINT, run(Op.POINT, node, x, y))


_SPECIAL: dict[str, Writer] = {"it": _it, "target": _target, "aim": _aim}
# No declaration or variable can have one of these names, since it would hide the language's own.
RESERVED = frozenset(("holder", "source", "self", "event", "world", "target", "it", *_CONSTANTS))


def _attribute(node: Node, scope: Scope) -> Value:
    left, name = node.parts[0], node.words[1]
    owner = scope.value(left)
    if owner.type is Type.SELF:
        return _own(node, scope)
    if owner.type is Type.EVENT:
        return _event(node, scope)
    if owner.type in (Type.TAG, Type.ABILITY) and owner.known:
        return _under(owner.type, owner.known, node, scope)
    if owner.type is Type.TAG and node.written in scope.program.names:
        return known(*scope.program.names[node.written], node)  # a variable has its parent's name
    owner = scope.reading(owner, left)
    if name == "max" and (pool := operands_of(owner, Op.POOL)):
        return Value(Type.NUMBER, pool + one(Op.POOL_MAX, node))
    if name in ("x", "y") and name not in scope.program.names:
        place = scope.converted(owner, Type.PLACE, left).code
        return Value(Type.NUMBER, run(Op.X if name == "x" else Op.Y, node, place))
    actor = scope.converted(owner, Type.ACTOR, left).code
    type, word = _of_an_actor(node, scope)
    if type is Type.GLOBAL and actor[-1][0] is not Op.WORLD:
        raise Mistake(f"{name} is a global, which no actor has. Write it alone.", node)
    op, result = READINGS[type]
    return Value(result, run(op, node, actor, word))


def operands_of(value: Value, op: Op) -> Code:
    """The operands of a value that is just that instruction, such as a pool's actor and pool."""
    code = value.code
    is_branch = any(
        each is Op.JUMP and place + 1 + skipped == len(code)
        for place, (each, skipped, _) in enumerate(code)
    )
    return code[:-1] if code[-1][0] is op and not is_branch else []


def _of_an_actor(node: Node, scope: Scope) -> tuple[Type, int]:
    name, names = node.words[1], scope.program.names
    # A parameter can stand for a stat, unless it has the very name of one.
    if name not in names and isinstance(bound := scope.bindings.get(name), Argument):
        name = scope.seeing(bound.bindings).word(bound.node)
    if name in names and names[name][0] in READINGS:
        return names[name]
    readable = ["x", "y", *(each for each, (type, _) in names.items() if type in READINGS)]
    raise unknown("stat, pool, link or pile", name, readable, node)


def _under(type: Type, word: int, node: Node, scope: Scope) -> Value:
    """`Element.Fire`, or `Dash.cooldown`."""
    program, is_tag = scope.program, type is Type.TAG
    parent = program.catalog.tags[word] if is_tag else program.definition(word).name
    name = f"{parent}.{node.words[1]}"
    if name not in program.names:
        others = [each for each in program.names if each.startswith(f"{parent}.")]
        raise unknown("tag" if is_tag else "cooldown or stage", name, others, node)
    return known(*program.names[name], node)


def _own(node: Node, scope: Scope) -> Value:
    name, setting = node.words[1], scope.setting
    if variable := setting.variables.get(name):
        return _variable(variable, node)
    if name in _OWN:
        return Value(Type.NUMBER, one(_OWN[name], node))
    if name != "beats":
        raise unknown("variable", name, [*setting.variables, *_OWN, "beats"], node)
    if not setting.beats:
        raise Mistake("`self.beats` needs to be in an `every`, or beside just one.", node)
    return Value(Type.NUMBER, run(Op.CELL, node, setting.beats))


def _event(node: Node, scope: Scope) -> Value:
    name, event = node.words[1], scope.setting.event
    fields = dict(_EVENT_FIELDS)
    if event in NAME_TYPES:
        fields["name"] = Field.NAME, NAME_TYPES[event]
    if event in _REASON_TYPES:
        fields["reason"] = Field.REASON, _REASON_TYPES[event]
    if name not in fields:
        raise unknown(f"part of {scope.program.catalog.events[event]}", name, fields, node)
    field, type = fields[name]
    return Value(type, run(Op.EVENT, node, field))


WRITERS: dict[str, Writer] = {"name": _name, "attribute": _attribute}
