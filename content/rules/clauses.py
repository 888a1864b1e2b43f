"""The clauses of archetypes, effects and tables, most of which an ability's stages can have too."""

from functools import partial

from tickwork.content.rules import catalog
from tickwork.content.rules.catalog import (
    ABSENT,
    Aim,
    Auto,
    Beat,
    Change,
    Happening,
    Modifier,
    Row,
    Rule,
    Stacking,
    constant,
)
from tickwork.content.rules.drafts import Compiler, Draft
from tickwork.content.rules.formulas import computed, unquoted
from tickwork.content.rules.operands import check_given, hearing, lifetime
from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Working
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.templates import Clause
from tickwork.content.rules.values import Type, Value, known, one
from tickwork.messages.num import SCALE

PRIORITY_MAX = STACKS_MAX = 10**6
_CHANGES = {
    "+": Change.ADD,
    "-": Change.ADD,
    "*": Change.MULTIPLY,
    "=": Change.SET,
    "least": Change.AT_LEAST,
    "most": Change.AT_MOST,
}


def _words(draft: Draft, clause: Clause) -> None:
    clause.node.options()
    text = draft.scope(clause).fixed(clause.node.parts[0], Type.TEXT)
    setattr(draft.definition, clause.word, draft.program.catalog.texts[text])


def _flag(draft: Draft, clause: Clause) -> None:
    setattr(draft.definition, clause.word, True)


def _listing(field: str, types: tuple[Type, ...], sign: int, draft: Draft, clause: Clause) -> None:
    """`sign` is -1 where the field has definitions' numbers, and not marks."""
    clause.node.options()
    scope, found = draft.scope(clause), getattr(draft.definition, field)
    found += [sign * scope.fixed(name, *types) for name in clause.node.parts]


def _grants(draft: Draft, clause: Clause) -> None:
    _listing("grants", (Type.ABILITY,), -1, draft, clause)
    if "given" in draft.parts:
        _gives(draft, clause)


def _gives(draft: Draft, clause: Clause) -> None:
    clause.node.options()
    if "given" not in draft.parts:
        remedy = "Declare one, as in `pile Hand grants`."
        raise Mistake(f"an item `gives` only from a pile that grants. {remedy}", clause.node)
    scope, given = draft.scope(clause), draft.parts["given"].definition
    for name in clause.node.parts:
        mark = scope.fixed(name, Type.EFFECT, Type.ABILITY)
        if draft.program.definition(mark).kind is catalog.Kind.ABILITY:
            given.grants.append(-mark)
            mark = given.marks[0]
        draft.definition.gives.append(-mark)


def _holds(draft: Draft, clause: Clause) -> None:
    until, scope = clause.node.operands("until", needs="until")["until"], draft.scope(clause)
    own = draft.definition
    own.holds = [scope.fixed(name, Type.TAG, Type.ABILITY) for name in clause.node.parts]
    own.until = Happening.TurnBegan if scope.word(until) == "turn" else scope.listed("event", until)


def _given(draft: Draft, clause: Clause) -> None:
    name, formula = clause.node.parts
    scope, own = draft.scope(clause), draft.definition
    if scope.word(name) in draft.setting.variables and name.words[0] not in draft.program.names:
        raise Mistake("this is a variable. Declare it again with `var` to change it.", name)
    place = scope.fixed(name, Type.STAT, Type.POOL)
    is_stat = draft.program.names[scope.word(name)][0] is Type.STAT
    (own.bases if is_stat else own.starts)[place] = draft.formula(formula, clause)
    if is_stat:
        draft.program.workings.append(Working((Op.STAT, place), own.bases[place], formula))


def _modify(draft: Draft, clause: Clause) -> None:
    node, scope = clause.node, draft.scope(clause)
    options, sign = node.operands("when", "per stack"), node.words[-1]
    stat, amount = scope.fixed(node.parts[0], Type.STAT), scope.typed(node.parts[1], Type.NUMBER)

    def worked(op: Op, left: Value, right: Value) -> Value:
        return computed(op, Type.NUMBER, node, scope, left, right)

    if sign == "-":
        amount = worked(Op.SUBTRACT, known(Type.NUMBER, 0, node), amount)
    if "per stack" in options:
        stacks, unit = Value(Type.NUMBER, one(Op.OWN_STACKS, node)), known(Type.NUMBER, SCALE, node)
        if sign == "*":
            gain = worked(Op.MULTIPLY, worked(Op.SUBTRACT, amount, unit), stacks)
            amount = worked(Op.MAXIMUM, worked(Op.ADD, unit, gain), known(Type.NUMBER, 0, node))
        else:
            amount = worked(Op.MULTIPLY, amount, stacks)
    formula = scope.routine.finish(amount, node)
    when = draft.formula(options.get("when"), clause, Type.TRUTH)
    draft.program.workings += (Working((Op.STAT, stat), each, node) for each in (formula, when))
    draft.definition.modifiers.append(Modifier(stat, _CHANGES[sign], formula, when))


def priority(options: dict[str, Node], draft: Draft, clause: Clause) -> int:
    written = options.get("priority")
    return draft.scope(clause).whole(written, -PRIORITY_MAX, PRIORITY_MAX) if written else 0


def _rule(draft: Draft, clause: Clause) -> None:
    node, scope, own = clause.node, draft.scope(clause), draft.definition
    options = node.operands("of", "by", "when", "priority")
    event, is_before = scope.listed("event", node.parts[0]), clause.word == "before"
    is_world = own.marks[0] == -catalog.WORLD
    hears = hearing(options, catalog.Scope.ANYONE if is_world else catalog.Scope.OF_HOLDER, scope)
    steps = draft.steps([clause], options.get("when"), event=event, is_before=is_before)
    own.rules.append(Rule(event, is_before, hears, steps, priority(options, draft, clause)))


def _every(draft: Draft, clause: Clause) -> None:
    node, own = clause.node, draft.definition
    clock = draft.clock(node.operands("clock").get("clock"), clause, own.clock)
    cell = own.cells.index(f"every {len(own.beats)}")
    period = draft.time(node.parts[0], clause, beats=cell + 1)
    if period == constant(0):
        raise Mistake("a beat needs a time over 0. `every 1` is each tick.", node.parts[0])
    (draft.setting.ability or own).times.append(draft.timed("every", period, clock))
    own.beats.append(Beat(period, draft.steps([clause], beats=cell + 1), cell, clock))


def _lasts(draft: Draft, clause: Clause) -> None:
    node, scope, own = clause.node, draft.scope(clause), draft.definition
    options = node.operands("of", "by", "clock")
    length, own.counts, own.counts_scope = lifetime(node.parts[0], options, scope)
    own.lasts = scope.routine.finish(length, node)
    own.clock = draft.clock(options.get("clock"), clause, own.clock)
    if not draft.setting.ability:
        own.times.append(draft.timed("lasts", ABSENT if own.counts else own.lasts, own.clock))


def _clock(draft: Draft, clause: Clause) -> None:
    clause.node.options()
    draft.definition.clock = draft.clock(clause.node.parts[0], clause)


def _stacks(draft: Draft, clause: Clause) -> None:
    node, own = clause.node, draft.definition
    options = node.options(*map(str.lower, Stacking.__members__), "per source")
    own.per_source |= bool(options.pop("per source", None))
    if len(options) > 1:
        raise Mistake("choose one of `refresh`, `extend`, `keep` and `separate`.", node)
    own.stacking = Stacking[next(iter(options), "refresh").upper()]
    if node.parts:
        own.stacks_max = draft.scope(clause).whole(node.parts[0], 1, STACKS_MAX)
        if own.stacks_max == 1 and own.stacking is Stacking.SEPARATE:
            raise Mistake("one instance has nothing to be separate from. Write `stacks 1`.", node)


def _auto(draft: Draft, clause: Clause) -> None:
    node, scope = clause.node, draft.scope(clause)
    ability = draft.program.definition(scope.fixed(node.parts[0], Type.ABILITY))
    check_given(ability, {}, node, scope)
    if ability.aim is Aim.NONE and not any(extra.words[0] == "at" for extra in node.extras):
        options = node.operands("when")
    else:
        options = node.operands("at", "within", "where", "when", needs="at")
    auto = Auto(ability.ability, when=draft.formula(options.get("when"), clause, Type.TRUTH))
    if "within" in options:
        auto.search = draft.search(options["at"], options, clause)
    elif "at" in options:
        if "where" in options:
            raise Mistake("`where` needs a reach to search. Add `within`.", options["where"])
        wanted = Type.ACTOR if ability.aim is Aim.ACTOR else Type.PLACE
        auto.aim = draft.formula(options["at"], clause, wanted)
    draft.definition.autos.append(auto)


def _area(draft: Draft, clause: Clause) -> None:
    options = clause.node.operands("within", "where", "applies", needs="within")
    draft.definition.area = draft.search(clause.node.parts[0], options, clause)


def _row(draft: Draft, clause: Clause) -> None:
    node = clause.node
    options, name = node.operands("weight", "when"), node.words[1]
    weight = draft.formula(options["weight"], clause) if "weight" in options else constant(SCALE)
    if weight < 0:
        raise Mistake("a weight cannot be negative.", options["weight"])
    when = draft.formula(options.get("when"), clause, Type.TRUTH)
    steps = draft.steps([clause] if node.parts else [])
    draft.definition.rows.append(
        Row(unquoted(name, node) if name[0] == '"' else name, weight, when, steps)
    )


COMPILERS: dict[str, Compiler] = {
    "title": _words,
    "text": _words,
    "hidden": _flag,
    "instant": _flag,
    "repeats": _flag,
    "tags": partial(_listing, "marks", (Type.TAG,), 1),
    "blocks": partial(_listing, "blocks", (Type.TAG, Type.ABILITY), 1),
    "immune": partial(_listing, "immune", (Type.TAG, Type.EFFECT, Type.CHOICE), 1),
    "has": partial(_listing, "effects", (Type.EFFECT,), -1),
    "grants": _grants,
    "gives": _gives,
    "holds": _holds,
    "=": _given,
    "modify": _modify,
    "before": _rule,
    "after": _rule,
    "every": _every,
    "lasts": _lasts,
    "clock": _clock,
    "stacks": _stacks,
    "auto": _auto,
    "area": _area,
    "row": _row,
}
