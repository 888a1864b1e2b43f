"""The lines that change a play's world: steps, orders and facts."""

from tickwork.content.rules.catalog import Scope
from tickwork.content.rules.operands import arguments, lifetime
from tickwork.content.rules.readings import RESERVED
from tickwork.content.rules.syntax import Mistake, Node, unknown
from tickwork.content.rules.values import Type
from tickwork.hosts.plays.formulas import SETS, SPOTS, Found
from tickwork.hosts.plays.stage import Line, Stage, Where
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.rules.asking import Asking
from tickwork.kernel.systems.rules.giving import carry_out
from tickwork.kernel.systems.rules.orders import Activate, Lasting
from tickwork.kernel.systems.rules.planning import Plan
from tickwork.kernel.systems.rules.results import ActivationId, Outcome, Point, Reason
from tickwork.kernel.systems.rules.running import running_of
from tickwork.kernel.systems.rules.wording import denied, refused
from tickwork.messages.num import SCALE, Num

# A name that is one of these could not follow `expect` or `wait`.
_KEYWORDS = (
    *("done", "held", "refused", "fault", "price", "times", "receipt"),
    *("no", "effect", "cast", "order", "grant", "until", "waiting"),
)


def definition(stage: Stage, node: Node, *kinds: Type) -> str:
    return stage.catalog.definitions[-stage.formulas.scope(node).fixed(node, *kinds)].name


def number(stage: Stage, node: Node) -> Num:
    return Num.from_raw(stage.formulas.word(node, Type.NUMBER))


def plain(stage: Stage, node: Node) -> Num | Entity | str | None:
    """A variable's value, as `tw.Rules` takes and gives it."""
    found = stage.formulas.read(node)
    if found.type is Type.NUMBER:
        return Num.from_raw(found.word)
    if found.type is Type.ITEMS:
        return Num(len(found.words))
    if found.type not in (Type.ACTOR, Type.TAG, Type.NONE):
        raise Mistake(f"this is {found.type}, but a number, an actor or a tag is needed.", node)
    if not found.word:
        return None
    return stage.words.value(found) if found.type is Type.TAG else Entity(stage.world, found.word)


def activation(stage: Stage, line: Node, *more: str) -> Activate:
    """From the line's first two parts, and its options."""
    options = line.options("at", "toward", "using", "with", "numbered", *more)
    caster, ability = stage.actor(line.parts[0]), definition(stage, line.parts[1], Type.ABILITY)
    targets, point = _aims(stage, options["at"].parts if "at" in options else [])
    if "toward" in options and len(options["toward"].parts) != 2:
        raise Mistake("a direction is two numbers, as in `toward 1, 0`.", options["toward"])
    along = [number(stage, part) for part in options["toward"].parts] if "toward" in options else []
    given = arguments(options.get("with"))
    return Activate(
        caster,
        ability,
        targets=tuple(targets),
        point=point,
        direction=(along[0], along[1]) if along else None,
        x=number(stage, given.pop("X").parts[0]) if "X" in given else 0,
        item=stage.actor(options["using"].parts[0]) if "using" in options else None,
        id=stage.count(options["numbered"].parts[0]) if "numbered" in options else 0,
        properties={name: plain(stage, each.parts[0]) for name, each in given.items()},
    )


def _aims(stage: Stage, nodes: list[Node]) -> tuple[list[Entity], Point | None]:
    targets: list[int] = []
    for node in nodes:
        found = stage.formulas.read(node)
        if found.type in SPOTS and not found.word and len(nodes) == 1:
            return [], (Num.from_raw(found.words[1]), Num.from_raw(found.words[2]))
        if found.type is Type.NUMBER:
            raise Mistake("write a point as in `at point(3, 0)`.", node)
        targets += found.words if found.type in SETS else [stage.actor(node).id]
    return [Entity(stage.world, each) for each in targets], None


def _act(stage: Stage, line: Node) -> None:
    give = stage.rules.check if line.words[0] == "check" else stage.rules.give
    stage.came_to(line, give(activation(stage, line)))


def _step(stage: Stage, line: Node) -> None:
    op = stage.formulas.instruction(stage.formulas.compiled(line, may_be_random=True))
    stage.came_to(line, carry_out(Asking(stage.world), None, Plan(op, ())))


def _let(stage: Stage, line: Node) -> None:
    name, node = line.words[1], line.parts[0]
    check_name(stage, name, line)
    found = stage.formulas.result(stage.formulas.compiled(node, may_be_random=True), is_write=True)
    stage.formulas.names[name] = found
    if node.kind == "action":
        denial = None if found.word else running_of(stage.world).denial
        stage.came_to(line, denied(stage.catalog, denial) if denial else Outcome())
    elif found == (Type.ACTOR, (0,)):
        raise Mistake(f"`{node.written}` is none, so there is no actor to name.", node)


def check_name(stage: Stage, name: str, line: Node) -> None:
    if name in RESERVED or name in _KEYWORDS or name in stage.formulas.scope(line).program.names:
        whose = "the language" if name in RESERVED or name in _KEYWORDS else "the rules"
        raise Mistake(f"`{name}` is a name of {whose}. Choose another.", line)


def _cancel(stage: Stage, line: Node) -> None:
    rules, actor = stage.rules, stage.actor(line.parts[0])
    ability = definition(stage, line.parts[1], Type.ABILITY) if line.parts[1:] else None
    under_way = [(each.ability, each.id) for each in rules.held_orders() if each.holder == actor]
    under_way += [(each.ability, each.id) for each in rules.casts(actor) if rules.exists(actor)]
    found = next((id for name, id in under_way if ability in (None, name)), None)
    stage.came_to(line, rules.cancel(found) if found else refused(Reason.NotRunning))


def _report(stage: Stage, line: Node) -> None:
    options, projectile = line.operands("met", "with"), stage.actor(line.parts[0])
    met = stage.actor(options["met"]) if "met" in options else None
    given = arguments(options.get("with"))
    values = {name: plain(stage, each.parts[0]) for name, each in given.items()}
    flight: ActivationId | None = None
    if stage.rules.exists(projectile):
        flight = stage.rules.flight_of(projectile)
    outcome = stage.rules.report(flight, met, values) if flight else refused(Reason.NotRunning)
    stage.came_to(line, outcome)


def _reschedule(stage: Stage, line: Node) -> None:
    options = line.operands("on", "for", "of", "by", needs="on for")
    effect = definition(stage, line.parts[0], Type.EFFECT, Type.CHOICE)
    life = lifetime(options["for"], options, stage.formulas.scope(line))
    event = stage.catalog.events[life.counts]
    hearing = {Scope.OF_HOLDER: "of holder", Scope.BY_HOLDER: "by holder"}.get(life.hears, "anyone")
    left = Lasting(number(stage, options["for"].parts[0]), event, hearing)  # type: ignore[arg-type]
    held = [each for each in stage.rules.holds(stage.actor(options["on"])) if each.effect == effect]
    outcome = stage.rules.reschedule(held[0].instance, left) if held else refused(Reason.Gone)
    stage.came_to(line, outcome)


def _answer(stage: Stage, line: Node) -> None:
    name, *nodes = line.parts
    if name.written not in stage.catalog.facts[1:]:
        raise unknown("fact", name.written, stage.catalog.facts[1:], name)
    found = [stage.formulas.read(node) for node in nodes]
    places: list[Where] = []
    while found:
        places.append(_place(found, line))
    if len(places) > 2:
        raise Mistake("a fact is of one place or two. Put its answer after `=`.", line)
    answer = line.operands("=").get("=")
    key = name.written, places[0], places[1] if places[1:] else 0
    stage.facts[key] = stage.formulas.word(answer, Type.NUMBER) if answer else SCALE


def _place(found: list[Found], line: Node) -> Where:
    first = found.pop(0)
    if first.type is Type.NUMBER and found and found[0].type is Type.NUMBER:
        return first.word, found.pop(0).word
    if first.type in SPOTS or (first.type is Type.ACTOR and first.word):
        return first.word or (first.words[1], first.words[2])
    raise Mistake("a fact's place is an actor, or two numbers. Put its answer after `=`.", line)


LINES: dict[str, Line] = {
    **dict.fromkeys(("action", "set", "use"), _step),
    "let": _let,
    "act": _act,
    "cancel": _cancel,
    "report": _report,
    "reschedule": _reschedule,
    "answer": _answer,
}
