"""The steps that act on the world. Each is one instruction, or little more."""

from functools import partial

from tickwork.content.rules import casting, drawing
from tickwork.content.rules.catalog import Happening, Kind
from tickwork.content.rules.functions import definition_number
from tickwork.content.rules.operands import (
    Guard,
    actor_or_holder,
    arguments,
    did,
    given,
    lifetime,
    number_or,
    pairs,
    pool_amount,
    tags,
)
from tickwork.content.rules.operations import USUAL, Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.scope import Applying, Scope, mismatch
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Type, Value, one, run
from tickwork.messages.num import SCALE


def _deal_or_heal(op: Op, node: Node, scope: Scope) -> Value:
    options = node.operands("to", "from", "tagged", needs="to" if op is Op.DEAL else "")
    usual, owner = scope.program.catalog.damage_pool, scope.setting.owner
    if not usual and len(node.parts[0].parts) == 1:
        raise Mistake("no pool is marked `damage`. Mark one, or name the pool here.", node)
    pool, amount = pool_amount(node.parts[0], scope, usual)
    target = actor_or_holder(options.get("to"), node, scope)
    source = actor_or_holder(options.get("from"), node, scope)
    is_to_holder = len(target) == 1 and target[0][0] is Op.HOLDER
    if is_to_holder and "from" not in options and owner and owner.kind is Kind.EFFECT:
        source = one(Op.SOURCE, node)
    marks = tags(options.get("tagged"), node, scope)
    return did(op, node, source, target, pool, scope.number(amount), marks)


def _gain_or_lose(node: Node, scope: Scope) -> Value:
    actor = actor_or_holder(node.operands("on").get("on"), node, scope)
    pool, amount = pool_amount(node.parts[0], scope)
    change = scope.number(amount)
    if node.words[0] == "lose":
        change = run(Op.SUBTRACT, node, 0, change)
    return did(Op.CHANGE_POOL, node, one(Op.HOLDER, node), actor, pool, change)


def _apply(node: Node, scope: Scope) -> Value:
    options = node.operands("to", "for", "stacks", "from", "with", "of", "by")
    effect = scope.value(node.parts[0])
    if len(node.parts) == 2 and "for" in options:
        raise Mistake("the time is written twice. Take one out.", options["for"])
    time = node.parts[1] if len(node.parts) == 2 else options.get("for")
    if effect.type is not Type.COOLDOWN:
        effect = scope.converted(effect, Type.EFFECT, node.parts[0])
    elif not time:  # its own may read an activation, and here there is none
        raise Mistake("a cooldown needs a time here. Add one after `for`.", node)
    if not time:
        node.options("to", "for", "stacks", "from", "with")
    life = lifetime(time, options, scope) if time else None
    if effect.known:
        ticks = life and (Value(Type.NUMBER, []) if life.counts else life.length)
        scope.setting.applyings.append(Applying(scope.program.definition(effect.known), ticks))
    return did(
        Op.APPLY,
        node,
        actor_or_holder(options.get("from"), node, scope),
        actor_or_holder(options.get("to"), node, scope),
        definition_number(effect, node),
        number_or(options.get("stacks"), SCALE, scope),
        *((life.length.code, life.counts, life.hears) if life else (USUAL, 0, 0)),
        given(arguments(options.get("with")), effect.known, node, scope),
    )


def _remove(node: Node, scope: Scope) -> Value:
    options = node.operands("from", "stacks", "by")
    mark = scope.mark(node.parts[0])
    if mark.type not in (Type.TAG, Type.EFFECT, Type.CHOICE, Type.COOLDOWN):
        raise mismatch(node.parts[0], mark.type, "an effect, a choice or a tag")
    actor, guard = actor_or_holder(options.get("from"), node, scope), Guard(node, scope)
    source = guard.unless_zero(scope.actor(options["by"])) if "by" in options else 0
    stacks = guard.stacks(options.get("stacks"))
    return guard.around(run(Op.REMOVE, node, actor, mark.code, stacks, source))


def _end(node: Node, scope: Scope) -> Value:
    owner = scope.setting.owner
    if not owner or owner.kind in (Kind.ARCHETYPE, Kind.TABLE):
        raise Mistake("only an effect, a choice or an ability can `end`. Use `destroy`.", node)
    guard = Guard(node, scope)
    return guard.around(run(Op.END_SELF, node, guard.stacks(node.operands("stacks").get("stacks"))))


def _raise(node: Node, scope: Scope) -> Value:
    options = node.operands("on", "from", "by", "tagged")
    event = scope.listed("event", node.parts[0])
    if event <= len(Happening):
        raise Mistake("only the world raises its built-in events. Declare your own.", node.parts[0])
    source = actor_or_holder(options.get("from"), node, scope)
    subject = actor_or_holder(options.get("on"), node, scope)
    amount, marks = number_or(options.get("by"), 0, scope), tags(options.get("tagged"), node, scope)
    return did(Op.RAISE, node, source, subject, event, amount, marks)


def _create(node: Node, scope: Scope) -> Value:
    options, names = node.operands("at", "into", "from", "with"), scope.program.names
    archetype = scope.typed(node.parts[0], Type.ARCHETYPE)
    named = arguments(options.get("with"))
    own = scope.program.definition(archetype.known or 0).cells
    links = [
        (names[name][1], scope.actor(named.pop(name).parts[0]))
        for name in list(named)
        if name in names and names[name][0] is Type.LINK and name not in own
    ]
    for name, argument in named.items():
        if name not in own:
            givable = [*own, *(each for each, (type, _) in names.items() if type is Type.LINK)]
            raise unknown("link or variable", name, givable, argument)
    guard = Guard(node, scope)
    code = run(
        Op.CREATE,
        node,
        actor_or_holder(options.get("from"), node, scope),
        definition_number(archetype, node),
        scope.place(options["at"]) if "at" in options else 0,
        pairs(links, node),
        given(named, archetype.known, node, scope),
        *([guard.pile(options["into"])] if "into" in options else [0, 0]),
        0,
    )
    return guard.around(code, Type.ACTOR)


def _destroy(node: Node, scope: Scope) -> Value:
    source = actor_or_holder(node.operands("from").get("from"), node, scope)
    return did(Op.DESTROY, node, source, scope.actor(node.parts[0]))


def _put(node: Node, scope: Scope) -> Value:
    place = scope.place(node.operands("at", needs="at")["at"])
    return did(Op.PUT, node, scope.actor(node.parts[0]), place, 0)


def _step(node: Node, scope: Scope) -> Value:
    options = node.operands("toward", "by", "keep", needs="toward by")
    store, actor = scope.kept(actor_or_holder(next(iter(node.parts), None), node, scope), node)
    goal, length = scope.place(options["toward"]), scope.number(options["by"])
    place = run(Op.TOWARD, node, actor, goal, length, number_or(options.get("keep"), 0, scope))
    return Value(Type.NUMBER, store + run(Op.PUT, node, actor, place, 1))


def _request(node: Node, scope: Scope) -> Value:
    options = node.operands("by", "from")
    source = actor_or_holder(options.get("from"), node, scope)
    command, target = scope.listed("command", node.parts[0]), scope.actor(node.parts[1])
    return did(Op.REQUEST, node, source, target, command, number_or(options.get("by"), 0, scope))


def _turn(node: Node, scope: Scope) -> Value:
    return did(Op.TURN, node, scope.actor(node.operands("to", needs="to")["to"]))


def _seat(node: Node, scope: Scope) -> Value:
    player = scope.number(node.operands("as", needs="as")["as"])
    return did(Op.SEAT, node, scope.actor(node.parts[0]), player)


def _reseed(node: Node, scope: Scope) -> Value:
    number = scope.number(node.operands("to", needs="to")["to"])
    return did(Op.RESEED, node, scope.stream(node.parts[0], node), number)


ACTIONS: dict[str, Writer] = {
    **casting.ACTIONS,
    **drawing.ACTIONS,
    "deal": partial(_deal_or_heal, Op.DEAL),
    "heal": partial(_deal_or_heal, Op.HEAL),
    "gain": _gain_or_lose,
    "lose": _gain_or_lose,
    "apply": _apply,
    "remove": _remove,
    "end": _end,
    "raise": _raise,
    "create": _create,
    "destroy": _destroy,
    "put": _put,
    "step": _step,
    "request": _request,
    "turn": _turn,
    "seat": _seat,
    "reseed": _reseed,
}
WRITERS: dict[str, Writer] = {"action": lambda node, scope: ACTIONS[node.words[0]](node, scope)}
