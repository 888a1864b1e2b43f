"""Flattening a definition: its parents' and templates' clauses, and then its own."""

from collections.abc import Iterable
from typing import NamedTuple

from tickwork.content.rules.macros import macro_named, matched
from tickwork.content.rules.program import Program
from tickwork.content.rules.scope import Bindings
from tickwork.content.rules.syntax import NESTING_MAX, Mistake, Node, noting, unknown

# A definition has one of each of these, so a later one replaces an inherited one.
_SINGLE = {
    *("title", "text", "lasts", "clock", "stacks", "area", "holds", "target", "cooldown"),
    *("charge", "windup", "channel", "flies", "range", "pierces", "hits"),
}


class Clause(NamedTuple):
    node: Node
    bindings: Bindings
    # The uses of the templates that it came through, from the innermost.
    uses: tuple[Node, ...]

    @property
    def word(self) -> str:
        return self.node.words[0]


class Flattened(NamedTuple):
    clauses: list[Clause]
    # The archetypes that it is from.
    ancestors: list[str]


def flattened(definition: Node, written: dict[str, Node], program: Program) -> Flattened:
    """`written` is every definition, by name."""
    whole = Flattened([], [])

    def add(node: Node, bindings: Bindings, uses: tuple[Node, ...], path: list[Node]) -> None:
        bases = node.part("bases")
        for base in bases.parts if bases else ():
            program.spend(base)
            with noting(program.mistakes, uses):
                found = _base(base, definition, written, program)
                if found in path:
                    raise Mistake(f"{base.words[0]} is from itself. Break the circle.", base)
                if len(path) == NESTING_MAX:
                    raise Mistake(f"`from` nests deeper than the limit of {NESTING_MAX}.", base)
                if found.kind == "macro":
                    add(found, matched(found, base, bindings), (base, *uses), [*path, found])
                elif base.words[0] not in whole.ancestors:
                    whole.ancestors.append(base.words[0])
                    add(found, {}, (), [*path, found])
        whole.clauses.extend(own_clauses(Clause(node, bindings, uses), program))

    add(definition, {}, (), [definition])
    return whole._replace(clauses=_overridden(whole.clauses))


def _base(base: Node, definition: Node, written: dict[str, Node], program: Program) -> Node:
    name, is_archetype = base.words[0], definition.words[0] == "archetype"
    if name in program.macros:
        return macro_named(base, program.macros, "template")
    if name not in written:
        known = [each for each, macro in program.macros.items() if macro.words[0] == "template"]
        if is_archetype:
            known += [each for each, node in written.items() if node.words[0] == "archetype"]
        raise unknown("archetype or template" if is_archetype else "template", name, known, base)
    if not is_archetype or written[name].words[0] != "archetype":
        remedy = "Put what they share in a template."
        raise Mistake(f"only an archetype can be from another of its kind. {remedy}", base)
    if base.parts:
        raise Mistake("an archetype takes no arguments. Make it a template.", base)
    return written[name]


def own_clauses(owner: Clause, program: Program) -> list[Clause]:
    """Those in its braces."""
    body, clauses, seen = owner.node.part("clauses"), [], set()
    for node in body.parts if body else ():
        program.spend(node)
        with noting(program.mistakes, owner.uses):
            if (key := _key(node)) in seen:
                raise Mistake(f"`{key}` is written twice here. Take one out.", node)
            if key:
                seen.add(key)
            clauses.append(owner._replace(node=node))
    return clauses


def _key(node: Node) -> str:
    word = node.words[0]
    if node.kind == "given":
        return f"{node.parts[0].written} ="
    if word == "row":
        return f"row {node.words[1]}"
    return word if word in _SINGLE else ""


def _overridden(clauses: Iterable[Clause]) -> list[Clause]:
    by_key = {_key(clause.node) or place: clause for place, clause in enumerate(clauses)}
    return list(by_key.values())
