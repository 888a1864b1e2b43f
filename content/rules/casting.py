"""The steps that start, stop and answer activations."""

from tickwork.content.rules.catalog import Aim, Happening
from tickwork.content.rules.functions import ability_number, definition_number
from tickwork.content.rules.operands import (
    actor_or_holder,
    arguments,
    did,
    given,
    number_or,
    tags,
)
from tickwork.content.rules.operations import FREE, UNGRANTED, Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import Scope
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import PLACES, Code, Type, Value, one, run


def _cast(node: Node, scope: Scope) -> Value:
    options = node.operands("at", "by", "with", "tagged", "free")
    ability, named = scope.typed(node.parts[0], Type.ABILITY), arguments(options.get("with"))
    definition = scope.program.definition(ability.known) if ability.known else None
    x = named.pop("X").parts[0] if "X" in named and (not definition or definition.takes_x) else None
    ready, caster = scope.kept(actor_or_holder(options.get("by"), node, scope), node)
    is_given = scope.resolved(node.parts[0]) is not node.parts[0]
    if definition and definition.aim is Aim.NONE and is_given:
        options.pop("at", None)  # so that one template serves abilities with a target and without
    if definition and (definition.aim is Aim.NONE) == ("at" in options):
        has = "no target. Take out `at`" if "at" in options else "a target. Give it with `at`"
        raise Mistake(f"{definition.name} has {has}.", node)
    aimed = _aimed(options.get("at"), definition.aim if definition else None, caster, scope)
    code = run(
        Op.ACTIVATE,
        node,
        caster,
        definition_number(ability, node),
        *aimed,
        number_or(x, 0, scope),
        given(named, ability.known, node, scope),
        0,
        0,
        UNGRANTED | FREE * ("free" in options),
        tags(options.get("tagged"), node, scope),
    )
    return Value(Type.NUMBER, ready + code)


def _aimed(at: Node | None, aim: Aim | None, caster: Code, scope: Scope) -> list[Code | int]:
    """`ACTIVATE`'s targets and point. With no `aim`, the ability is not known until it runs."""
    if not at:
        return [0, 0]
    value = scope.read(at)
    if aim is Aim.ACTOR or (aim is None and value.type is not Type.POINT):
        if value.type in PLACES or value.type is Type.NONE:
            return [scope.converted(value, Type.ACTOR, at).code + one(Op.LIST, at, 1), 0]
        return [scope.converted(value, Type.SET, at).code, 0]
    store, place = scope.kept(scope.converted(value, Type.PLACE, at).code, at)
    axes = [run(axis, at, place) for axis in (Op.X, Op.Y)]
    if aim is Aim.DIRECTION:
        starts = (run(axis, at, caster) for axis in (Op.X, Op.Y))
        axes = [run(Op.SUBTRACT, at, *ends) for ends in zip(axes, starts, strict=True)]
    return [0, store + run(Op.POINT, at, *axes)]


def _stop(node: Node, scope: Scope) -> Value:
    return did(Op.INTERRUPT, node, actor_or_holder(next(iter(node.parts), None), node, scope))


def _release(node: Node, scope: Scope) -> Value:
    actor = actor_or_holder(node.operands("of").get("of"), node, scope)
    return did(
        Op.RELEASE_OF, node, actor, ability_number(scope, node.parts[0]) if node.parts else 0
    )


def _refuse(node: Node, scope: Scope) -> Value:
    if not scope.setting.is_before:
        remedy = "An ability refuses with `requires`."
        raise Mistake(f"only a rule `before` an event can `refuse`. {remedy}", node)
    return did(Op.REFUSE, node, scope.fixed(node.parts[0], Type.TEXT) if node.parts else 0)


def _reflect(node: Node, scope: Scope) -> Value:
    node.options()
    if not scope.setting.is_before or scope.setting.event != Happening.Contact:
        raise Mistake("only a rule `before Contact` can `reflect`.", node)
    return did(Op.REFLECT, node)


ACTIONS: dict[str, Writer] = {
    "cast": _cast,
    "stop": _stop,
    "release": _release,
    "refuse": _refuse,
    "reflect": _reflect,
}
