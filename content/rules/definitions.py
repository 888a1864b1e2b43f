"""Compiling a definition: which clauses it can have, its variables, its hooks and its times."""

from collections import defaultdict

from tickwork.content.rules import abilities, clauses
from tickwork.content.rules.catalog import ABSENT, WORLD, Formula, Happening, Kind, constant
from tickwork.content.rules.drafts import Draft
from tickwork.content.rules.layout import PARTS
from tickwork.content.rules.operands import check_under
from tickwork.content.rules.operations import FOREVER, Op
from tickwork.content.rules.readings import VARIABLE_TYPES
from tickwork.content.rules.scope import Applying
from tickwork.content.rules.syntax import Mistake, either, noting, unknown
from tickwork.content.rules.templates import Clause
from tickwork.content.rules.values import TYPE_OF_KIND, Code, Type, Value, known, one, run
from tickwork.messages.num import SCALE

_COMPILERS = clauses.COMPILERS | abilities.COMPILERS
_ANY = "title text tags hidden var "
_LASTING = "tags modify every before after grants blocks immune holds auto area on "
_WORDS = {
    Kind.ARCHETYPE: _ANY + _LASTING + "= has gives lasts clock",
    Kind.EFFECT: _ANY + _LASTING + "lasts clock stacks",
    Kind.CHOICE: _ANY + _LASTING + "lasts clock stacks",
    Kind.TABLE: _ANY + "row repeats",
    Kind.ABILITY: _ANY + " ".join(PARTS) + " target costs requires takes instant do on",
    Kind.COOLDOWN: "",
    Kind.CHARGE: _LASTING,
    Kind.WINDUP: _LASTING,
    Kind.CHANNEL: _LASTING,
    Kind.FLIGHT: _LASTING + "lasts range pierces hits takes",
}
_CLAUSES = {kind: frozenset(words.split()) for kind, words in _WORDS.items()}
_AREA_HOOKS = ("enter", "exit", "cross")
_USUAL_HOOKS = ("start", "expired", "end", *_AREA_HOOKS)
_HOOKS = {
    Kind.ARCHETYPE: ("start", "end", *_AREA_HOOKS),
    Kind.ABILITY: ("start", "commit", "finished", "stopped"),
}
# Others depend on what these say.
_FIRST = ("clock", "instant", "hidden", "title", "tags")


def compile_definition(draft: Draft) -> None:
    own, mistakes = draft.definition, draft.program.mistakes
    own.marks += [draft.program.names[name][1] for name in draft.ancestors]
    _compile_variables(draft)
    hooks: dict[str, list[Clause]] = defaultdict(list)
    for clause in sorted(draft.clauses, key=_turn):
        with noting(mistakes, clause.uses):
            _check_allowed(draft, clause)
            if clause.word in ("on", "do", "start"):
                hooks[_hook(draft, clause)].append(clause)
            elif clause.word in PARTS:
                _compile_part(draft, clause)
            elif clause.word in _COMPILERS:
                _COMPILERS[clause.word](draft, clause)
    _compile_hooks(draft, hooks)


def _turn(clause: Clause) -> int:
    if clause.word == "lasts" and any(extra.words[0] == "clock" for extra in clause.node.extras):
        return 1
    return 0 if clause.word in _FIRST else 2


def _check_allowed(draft: Draft, clause: Clause) -> None:
    kind, word = draft.definition.kind, clause.word
    if word in _CLAUSES[kind] or draft.definition.marks[0] == -WORLD:
        return
    shown = "a stat's base or a pool's start" if word == "=" else f"`{word}`"
    takers = dict.fromkeys(TYPE_OF_KIND[each] for each in _CLAUSES if word in _CLAUSES[each])
    where = either(takers, quote="")
    if word in ("range", "pierces", "hits"):
        where = "the braces of `flies`"
    raise Mistake(f"{TYPE_OF_KIND[kind]} cannot have {shown}. It belongs in {where}.", clause.node)


def _compile_variables(draft: Draft) -> None:
    for name, clause in draft.variables.items():
        variable = draft.setting.variables[name]
        if default := clause.node.parts[0].operands(":", "=").get("="):
            with noting(draft.program.mistakes, clause.uses):
                # An ability's are worked out for every check and price too.
                scope = draft.scope(clause, may_be_random=not draft.setting.ability)
                value = scope.read(default)
                if variable.type == "number" and value.type in (Type.ACTOR, Type.TAG):
                    type = value.type.name.lower()
                    raise Mistake(f"this is {value.type}. Write `{name}: {type} = ...`.", default)
                value = scope.converted(value, VARIABLE_TYPES[variable.type], default)
                check_under(value, variable.under, default, scope)
                variable.default = scope.routine.finish(value, default)


def _compile_part(draft: Draft, clause: Clause) -> None:
    whole, part = draft.definition, abilities.open_part(draft, clause)
    own, place = part.definition, len(whole.times)
    own.title, own.hidden = whole.title, whole.hidden
    if own.kind is not Kind.COOLDOWN:
        own.marks += whole.marks
        compile_definition(part)
    name = "charge up" if own.kind is Kind.CHARGE else clause.word
    time = draft.timed(name, ABSENT if own.counts else own.lasts, own.clock)
    whole.times.insert(place, time)
    own.times.append(time)


def _hook(draft: Draft, clause: Clause) -> str:
    if clause.word != "on":
        return clause.word
    name, hooks = clause.node.words[1], _HOOKS.get(draft.definition.kind, _USUAL_HOOKS)
    if name not in hooks:
        what = f"hook of {TYPE_OF_KIND[draft.definition.kind]}"
        advice = f"It has {either(hooks)}. For an event, write `after {name}`."
        raise unknown(what, name, hooks, clause.node, advice)
    if name in _AREA_HOOKS and not draft.setting.has_area:
        raise Mistake(f"`on {name}` needs an `area` beside it. Add one.", clause.node)
    return name


def _compile_hooks(draft: Draft, hooks: dict[str, list[Clause]]) -> None:
    own = draft.definition
    for name, first in _aura(draft).items():
        setattr(own, f"on_{name}", draft.steps(hooks.pop(name, []), first=first))
    for name, written in hooks.items():
        if name == "do":
            own.steps = draft.steps(written, contact=abilities.contact_type(draft))
        else:
            event = Happening.Stopped if name == "stopped" else 0
            setattr(own, f"on_{name}", draft.steps(written, event=event))


def _aura(draft: Draft) -> dict[str, Code]:
    """What each of its area's hooks does before its own steps."""
    hooks: dict[str, Code] = {name: [] for name in _AREA_HOOKS}
    for clause in draft.having("area"):
        with noting(draft.program.mistakes, clause.uses):
            applies = next(
                (each for each in clause.node.extras if each.words[0] == "applies"), None
            )
            for node in applies.parts if applies else ():
                mark = draft.scope(clause).fixed(node, Type.EFFECT)
                effect = draft.program.definition(mark)
                # Or to leave one of two overlapping areas would take off what the other gives.
                effect.per_source = True
                draft.definition.applies.append(-mark)
                draft.setting.applyings.append(Applying(effect, Value(Type.NUMBER, [])))
                holder, body, drop = one(Op.HOLDER, node), one(Op.LOAD, node), one(Op.DROP, node)
                stays = known(Type.NUMBER, FOREVER, node).code
                hooks["enter"] += (
                    run(Op.APPLY, node, holder, body, -mark, SCALE, stays, 0, 0, 0) + drop
                )
                hooks["exit"] += run(Op.REMOVE, node, body, mark, 0, holder) + drop
    return hooks


def add_applied_times(draft: Draft) -> None:
    """Once every effect's own time is known."""
    for effect, lasts in draft.setting.applyings:
        length: Formula = ABSENT if effect.counts else effect.lasts
        if lasts:
            length = ABSENT if lasts.known in (None, FOREVER) else constant(lasts.known or 0)
        draft.definition.times.append(draft.timed("apply", length, effect.clock, effect.name))
