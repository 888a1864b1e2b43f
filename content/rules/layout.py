"""What must be known of every definition before any code: its number, cells, aim and stages."""

from dataclasses import replace
from typing import Literal

from tickwork.content.rules.catalog import ABSENT, WORLD, Aim, Cell, Definition, Kind, Variable
from tickwork.content.rules.catalog import Type as VariableType
from tickwork.content.rules.drafts import Draft
from tickwork.content.rules.names import WORLD_NAME, Declarations, places
from tickwork.content.rules.program import Program
from tickwork.content.rules.readings import RESERVED
from tickwork.content.rules.scope import Setting
from tickwork.content.rules.syntax import GivingUp, Mistake, noting, unknown
from tickwork.content.rules.templates import Clause, flattened, own_clauses
from tickwork.content.rules.values import TYPE_OF_KIND, Type

KEPT_MAX = 256
# By the word of its clause: what follows the ability's name, and its kind.
PARTS = {
    "cooldown": ("cooldown", Kind.COOLDOWN),
    "charge": ("charge", Kind.CHARGE),
    "windup": ("windup", Kind.WINDUP),
    "channel": ("channel", Kind.CHANNEL),
    "flies": ("flight", Kind.FLIGHT),
}
_AIMS = {"actor": Aim.ACTOR, "point": Aim.POINT, "direction": Aim.DIRECTION}


def laid_out(declared: Declarations, world: list[Clause], program: Program) -> list[Draft]:
    """The world's draft, and then one for each definition that is written."""
    drafts = [Draft(program, Definition(WORLD_NAME, Kind.ARCHETYPE), world)]
    has_granting_pile = any("grants" in each.traits for each in declared.found["pile"].values())
    for name, node in sorted(declared.definitions.items()):
        clauses, ancestors = flattened(node, declared.definitions, program)
        definition = Definition(name, Kind[node.words[0].upper()], node.site)
        drafts.append(Draft(program, definition, clauses, ancestors=ancestors))
        _add_parts(drafts[-1], has_granting_pile)
    _number(drafts, program)
    for draft in drafts:
        _find_variables(draft)
        _check_size(draft)
    names = program.catalog.properties
    names += sorted({name for draft in drafts for name in draft.variables})
    program.places["property"] = places(names)
    for draft in drafts:
        _lay_out(draft)
    return drafts


def _add_parts(draft: Draft, has_granting_pile: bool) -> None:
    own, program = draft.definition, draft.program
    if own.kind is Kind.ABILITY:
        for clause in draft.having(*PARTS):
            suffix, kind = PARTS[clause.word]
            part = Definition(f"{own.name}.{suffix}", kind, clause.node.site)
            draft.parts[suffix] = Draft(program, part, own_clauses(clause, program))
    if own.kind is Kind.ARCHETYPE and has_granting_pile and draft.having("grants", "gives"):
        # Or what a side keeps in its hand would show among its effects.
        given = Definition(f"{own.name}.given", Kind.EFFECT, own.site, hidden=True)
        draft.parts["given"] = Draft(program, given, [])


def _number(drafts: list[Draft], program: Program) -> None:
    world, *rest = (each.definition for draft in drafts for each in (draft, *draft.parts.values()))
    program.catalog.definitions += [world, *sorted(rest, key=lambda each: each.name)]
    for number, definition in enumerate(program.catalog.definitions[WORLD:], WORLD):
        definition.marks.append(-number)
        if number != WORLD:
            program.names[definition.name] = TYPE_OF_KIND[definition.kind], -number


def _find_variables(draft: Draft) -> None:
    flight = draft.parts.get("flight")
    for clause in draft.having("var", "takes") + (flight.having("takes") if flight else []):
        for node in clause.node.parts:
            draft.program.spend(node)
            with noting(draft.program.mistakes, clause.uses):
                name = node.words[0]
                if name == "X" and draft.definition.kind is Kind.ABILITY:
                    if clause.word == "var" or node.extras:
                        raise Mistake(
                            "X is a number that is 0 unless given. Write `takes X`.", node
                        )
                    draft.definition.takes_x = True
                elif name in RESERVED or name in Cell.__members__.keys() - {"X"}:
                    raise Mistake(f"`{name}` is the language's own name. Choose another.", node)
                elif name in draft.variables and _are_neighbours(draft.variables[name], clause):
                    raise Mistake(f"{name} is declared twice here. Take one out.", node)
                else:
                    draft.variables[name] = clause._replace(node=replace(clause.node, parts=[node]))


def _check_size(draft: Draft) -> None:
    beats = [each for part in (draft, *draft.parts.values()) for each in part.having("every")]
    if len(kept := [*draft.variables.values(), *beats]) > KEPT_MAX:
        cause = f"{draft.definition.name} has over {KEPT_MAX} variables and beats"
        raise GivingUp(Mistake(f"{cause}. Use fewer.", kept[KEPT_MAX].node))


def _are_neighbours(first: Clause, second: Clause) -> bool:
    """Whether they are in the same braces, as opposed to one being inherited."""
    return first.bindings is second.bindings


def _lay_out(draft: Draft) -> None:
    own = draft.definition
    is_ability = own.kind is Kind.ABILITY
    variables: dict[str, Variable] = {}
    draft.setting = Setting(own, own if is_ability else None, variables)
    if is_ability:
        own.cells += Cell.__members__
        _aim(draft)
    for name, clause in draft.variables.items():
        variables[name] = _variable(name, clause, draft)
        own.cells.append(name)
    own.variables += variables.values()
    if is_ability:
        own.ability = -own.marks[0]
        for suffix, part in draft.parts.items():
            _lay_out_part(part, draft)
            setattr(own, suffix, -part.definition.marks[0])
    _add_beats(draft)


def _lay_out_part(part: Draft, ability: Draft) -> None:
    own, whole = part.definition, ability.definition
    own.ability = whole.ability
    if own.kind is not Kind.COOLDOWN:
        own.cells += whole.cells
        own.variables = whole.variables
        part.setting = replace(ability.setting, owner=own)
        _add_beats(part)


def _add_beats(draft: Draft) -> None:
    own, count = draft.definition, len(draft.having("every"))
    draft.setting.beats = len(own.cells) + 1 if count == 1 else 0
    draft.setting.has_area = bool(draft.having("area"))
    for place in range(count):
        own.cells += f"every {place}", f"every {place} beats"


def _aim(draft: Draft) -> None:
    for clause in draft.having("target"):
        with noting(draft.program.mistakes, clause.uses):
            node = clause.node.parts[0]
            if (word := draft.scope(clause).word(node)) not in _AIMS:
                advice = "Write `target actor`, `target point` or `target direction`."
                draft.definition.aim = Aim.ACTOR
                raise unknown("kind of target", word, _AIMS, node, advice)
            draft.definition.aim = _AIMS[word]


def _variable(name: str, clause: Clause, draft: Draft) -> Variable:
    place, cell = draft.program.places["property"][name], len(draft.definition.cells)
    variable = Variable(place, cell, taken_by=_giver(clause, draft))
    options = clause.node.parts[0].operands(":", "=")
    if clause.word == "takes" and "=" not in options and variable.taken_by != "report":
        variable.default = ABSENT
    if written := options.get(":"):
        with noting(draft.program.mistakes, clause.uses):
            scope = draft.scope(clause)
            plain: dict[str, VariableType] = {"number": "number", "actor": "actor", "tag": "tag"}
            variable.type = plain.get(word := scope.word(written), "tag")
            if word not in plain:
                if word.partition(".")[0] not in draft.program.names:
                    advice = "Write `number`, `actor`, `tag` or a tag's name."
                    raise unknown(
                        "type", word, [*plain, *draft.program.catalog.tags], written, advice
                    )
                variable.under = scope.fixed(written, Type.TAG)
    return variable


def _giver(clause: Clause, draft: Draft) -> Literal["", "order", "report"]:
    if draft.definition.kind is not Kind.ABILITY:
        return "order"
    if clause.word == "var":
        return ""
    is_own = any(each.node.site is clause.node.site for each in draft.clauses)
    return "order" if is_own else "report"
