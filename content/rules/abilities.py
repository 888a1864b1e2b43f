"""The clauses of an ability, and of its flight."""

from tickwork.content.rules.catalog import ABSENT, Aim, Cost, Requirement, constant
from tickwork.content.rules.drafts import Compiler, Draft
from tickwork.content.rules.layout import PARTS
from tickwork.content.rules.operands import lifetime, pool_amount
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.templates import Clause
from tickwork.content.rules.values import Type

TARGETS_MAX = 1024
_TARGETING = {
    Aim.ACTOR: ("within", "where", "up", "else"),
    Aim.POINT: ("within", "where", "else"),
    Aim.DIRECTION: (),
}
_STAGE_OPTIONS = {
    "cooldown": ("clock", "of", "by"),
    "charge": ("clock", "held"),
    "windup": ("clock",),
    "channel": ("clock", "held"),
    "flies": ("clock", "at"),
}


def _reason(words: Node | None, usual: str, draft: Draft, clause: Clause) -> int:
    return draft.scope(clause).fixed(words, Type.TEXT) if words else draft.program.text(usual)


def _target(draft: Draft, clause: Clause) -> None:
    node, own = clause.node, draft.definition
    options, mark = node.operands(*_TARGETING[own.aim]), next(iter(node.parts[1:]), None)
    if mark and own.aim is not Aim.ACTOR:
        raise Mistake("only `target actor` takes a tag or an archetype. Take it out.", mark)
    it = Type.ACTOR if own.aim is Aim.ACTOR else Type.POINT
    own.target = draft.search(mark, options, clause, it)
    scope = draft.scope(clause)
    tests = [f"has(it, {scope.word(mark)})"] if mark and own.target.mark else []
    tests += [scope.resolved(options["where"]).written] if "where" in options else []
    own.target_text = _reason(options.get("else"), " and ".join(tests), draft, clause)
    if "up" in options:
        own.targets_max = scope.whole(options["up"], 1, TARGETS_MAX)


def _costs(draft: Draft, clause: Clause) -> None:
    for amount in clause.node.parts:
        pool, formula = pool_amount(amount, draft.scope(clause))
        draft.definition.costs.append(Cost(pool, draft.formula(formula, clause)))


def _requires(draft: Draft, clause: Clause) -> None:
    test, words = clause.node.parts[0], clause.node.operands("else").get("else")
    formula = draft.formula(test, clause, Type.TRUTH)
    text = _reason(words, draft.scope(clause).resolved(test).written, draft, clause)
    draft.definition.requirements.append(Requirement(formula, text))


def open_part(draft: Draft, clause: Clause) -> Draft:
    """What the first line of a stage or a cooldown says. Returns its draft."""
    node, word = clause.node, clause.word
    part, options = draft.parts[PARTS[word][0]], node.operands(*_STAGE_OPTIONS[word])
    own = part.definition
    if draft.definition.instant and word in ("charge", "windup", "channel"):
        raise Mistake("an `instant` ability has no stage but a flight. Take one out.", node)
    own.clock, own.is_held = draft.clock(options.get("clock"), clause), "held" in options
    if word == "flies":
        if "channel" in draft.parts:
            remedy = "Have its beats `cast` an ability that flies."
            raise Mistake(f"an ability cannot both channel and fly. {remedy}", node)
        own.projectile = -draft.scope(clause).fixed(node.parts[0], Type.ARCHETYPE)
        own.speed = part.formula(options.get("at"), clause)
        if own.speed != ABSENT and own.speed <= constant(0):
            raise Mistake("a speed must be over 0.", options["at"])
        if own.speed != ABSENT and draft.definition.aim is Aim.NONE:
            raise Mistake("to fly at a speed, it needs a `target`. Give it one.", node)
    elif word == "cooldown":
        scope = draft.scope(clause)
        length, own.counts, own.counts_scope = lifetime(node.parts[0], options, scope)
        own.lasts = scope.routine.finish(length, node)
    elif node.parts and node.parts[0].kind != "clauses":
        own.lasts = part.time(node.parts[0], clause)
    return part


def _amount(draft: Draft, clause: Clause) -> None:
    clause.node.options()
    setattr(draft.definition, clause.word, draft.formula(clause.node.parts[0], clause))


def _hits(draft: Draft, clause: Clause) -> None:
    options = clause.node.operands("within", "where", needs="within")
    draft.definition.hits = draft.search(clause.node.parts[0], options, clause)


def contact_type(draft: Draft) -> Type | None:
    """What `target` is in its `do`, if it flies."""
    if not (flight := draft.parts.get("flight")):
        return None
    may_land = draft.definition.aim is Aim.POINT and not flight.having("range")
    return Type.PLACE if may_land else Type.ACTOR


COMPILERS: dict[str, Compiler] = {
    "target": _target,
    "costs": _costs,
    "requires": _requires,
    "range": _amount,
    "pierces": _amount,
    "hits": _hits,
}
