"""The steps on piles, tables and choices."""

from tickwork.content.rules.functions import definition_number
from tickwork.content.rules.operands import (
    Guard,
    actor_or_holder,
    arguments,
    did,
    given,
    pile,
)
from tickwork.content.rules.operations import USUAL, Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import Scope
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import Code, Type, Value, one, push, run, walk
from tickwork.messages.num import SCALE


def _move(node: Node, scope: Scope) -> Value:
    options, item = node.operands("to", "into", "top"), scope.actor(node.parts[0])
    if ("to" in options) == ("into" in options):
        raise Mistake("write `move ITEM to A.Pile` or `move ITEM into play`.", node)
    where = options.get("to") or options["into"]
    if scope.word(where) == "play" and "play" not in scope.program.names:
        return did(Op.MOVE, node, item, 0, 0, 0)
    guard = Guard(node, scope)
    return guard.around(run(Op.MOVE, node, item, guard.pile(where), "top" in options))


def _shuffle(node: Node, scope: Scope) -> Value:
    stream = scope.stream(node.operands("using").get("using"), node)
    return did(Op.SHUFFLE, node, stream, pile(node.parts[0], scope))


def _draw(node: Node, scope: Scope) -> Value:
    options = node.operands("from", "to", "for", "with", "using", "top")
    source = options.get("from") or node.parts[0]
    count = scope.number(node.parts[0]) if "from" in options else push(SCALE, node)
    table = scope.value(source)
    if table.type in (Type.PILE, Type.ITEMS):
        return _draw_items(
            run(Op.TAKE, node, scope.typed(source, Type.SET).code, count), node, scope
        )
    node.options("from", "for", "with", "using")
    if "for" in options and len(options["for"].parts) > 1:
        raise Mistake("`for` takes only an actor here.", options["for"])
    return did(
        Op.DRAW,
        node,
        scope.stream(options.get("using"), node),
        definition_number(scope.converted(table, Type.TABLE, source), node),
        count,
        actor_or_holder(options["for"].parts[0] if "for" in options else None, node, scope),
        given(arguments(options.get("with")), table.known, node, scope),
    )


def _draw_items(items: Code, node: Node, scope: Scope) -> Value:
    options = node.operands("from", "to", "top", needs="to")
    guard, cursor = Guard(node, scope), scope.reserve(node, 4)
    item, to = one(Op.LOAD, node, cursor + 3), guard.pile(options["to"])
    move = run(Op.MOVE, node, item, to, "top" in options) + one(Op.DROP, node)
    return guard.around(walk(items, cursor, move, node) + push(0, node))


def _offer(node: Node, scope: Scope) -> Value:
    options = node.operands("to", "among", "from", "with")
    choice = scope.typed(node.parts[0], Type.CHOICE)
    return did(
        Op.OFFER,
        node,
        actor_or_holder(options.get("from"), node, scope),
        actor_or_holder(options.get("to"), node, scope),
        definition_number(choice, node),
        scope.typed(options["among"], Type.SET).code if "among" in options else USUAL,
        given(arguments(options.get("with")), choice.known, node, scope),
    )


ACTIONS: dict[str, Writer] = {
    "move": _move,
    "shuffle": _shuffle,
    "draw": _draw,
    "offer": _offer,
}
