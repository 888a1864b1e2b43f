"""From the declarations of all the files to a catalog."""

from dataclasses import replace
from weakref import WeakKeyDictionary

from tickwork.content.rules import actions, flow, formulas, functions, readings, sets, world
from tickwork.content.rules.catalog import Catalog, Definition, Kind, Pile, Pool, Stat
from tickwork.content.rules.circles import check_circles
from tickwork.content.rules.definitions import add_applied_times, compile_definition
from tickwork.content.rules.drafts import Draft
from tickwork.content.rules.layout import laid_out
from tickwork.content.rules.names import Declarations
from tickwork.content.rules.program import Program
from tickwork.content.rules.syntax import GivingUp, Mistake, Node

_WRITERS = {
    **formulas.WRITERS,
    **readings.WRITERS,
    **functions.WRITERS,
    **sets.WRITERS,
    **flow.WRITERS,
    **actions.WRITERS,
}
# What each catalog's names and macros were as it was compiled.
_KNOWN: WeakKeyDictionary[Catalog, Program] = WeakKeyDictionary()


def compiled(nodes: list[Node]) -> tuple[Catalog, list[Mistake]]:
    """The catalog is of no use if there are mistakes."""
    program = Program(_empty(), _WRITERS)
    try:
        _compile(nodes, program)
    except GivingUp as error:
        program.mistakes.append(error.mistake)
    _KNOWN[program.catalog] = _beside(program.catalog, program)
    return program.catalog, program.mistakes


def program_beside(catalog: Catalog) -> Program:
    """One that knows the catalog's names and macros, for code that is no part of it."""
    return _beside(catalog, _KNOWN[catalog])


def _beside(catalog: Catalog, known: Program) -> Program:
    codeless = replace(catalog, code=[], sites=[], sort_keys={}, texts=[""])
    return Program(codeless, _WRITERS, known.names, known.places, known.macros)


def _compile(nodes: list[Node], program: Program) -> None:
    declared = Declarations(nodes, program)
    # After a mistake here, each use of that name would be another.
    if program.mistakes:
        return
    drafts = laid_out(declared, world.own_clauses(declared), program)
    if program.mistakes:
        return
    world.compile_declarations(declared, Draft(program, program.catalog.definitions[0], []))
    world.order_starts(drafts[0])
    for draft in drafts:
        compile_definition(draft)
    for draft in drafts:
        add_applied_times(draft)
    for each in program.catalog.definitions:
        for found in (each.marks, each.grants, each.gives, each.effects, each.blocks, each.immune):
            found[:] = dict.fromkeys(found)
    check_circles(program)


def _empty() -> Catalog:
    return Catalog(
        definitions=[Definition("", Kind.NONE)],
        stats=[Stat("")],
        pools=[Pool("")],
        piles=[Pile("")],
        tags=[""],
        carried=[],
        links=[""],
        globals=[],
        events=[""],
        emitted=[],
        facts=[""],
        commands=[""],
        streams=["main"],
        properties=[""],
        texts=[""],
        code=[],
        sites=[],
        sort_keys={},
    )
