"""`sight` turned inside out, for a server that asks it of every actor for every side.

A search for eyes from each actor becomes one search for actors from each of the side's eyes.
"""

from collections.abc import Iterator

from tickwork.content.rules.catalog import ABSENT, Formula
from tickwork.content.rules.operations import Op
from tickwork.content.rules.scope import Scope
from tickwork.content.rules.sets import options_of, walker
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import Code, Type, Value, branch, one, push, run, walk

# The local that holds the actor which `sight` is asked about.
_IT = 1


def sightings(test: Node, scope: Scope) -> Formula:
    """A routine of the side that notices all whom `test` admits, or ABSENT if it is no faster."""
    try:
        terms = [(term, _from_eyes(term, scope)) for term in _joined(test, "or")]
        if not any(code for _, code in terms):
            return ABSENT
        whole: Code = []
        for term, code in terms:
            whole += code or _noticing(run(Op.ALL, term, 0, 0), [scope.truth(term)], term, scope)
        return scope.routine.finish(Value(Type.TRUTH, whole + push(0, test)), test)
    except Mistake:  # it needs more locals than the plain one did
        return ABSENT


def _joined(node: Node, word: str) -> Iterator[Node]:
    if node.kind == "group" or (node.kind == "binary" and node.words == [word]):
        for part in node.parts:
            yield from _joined(part, word)
    else:
        yield node


def _reads_it(code: Code) -> bool:
    return any(each[:2] == (Op.LOAD, _IT) for each in code)


def _local(code: Code) -> int | None:
    return code[0][1] if len(code) == 1 and code[0][0] is Op.LOAD else None


def _from_eyes(term: Node, scope: Scope) -> Code:
    """Empty unless it is `any` of a set that is the same whoever is looked at."""
    is_any = term.kind == "call" and term.words[0] == "any" and len(term.parts) == 1
    if not is_any or (query := term.parts[0]).kind != "query":
        return []
    options = options_of(query)
    if options.keys() - {"where"} not in (set(), {"within", "of"}):
        return []
    eyes = scope.typed(query.parts[0], Type.SET).code
    reach = scope.number(options["within"]) if "within" in options else []
    if _reads_it(eyes + reach) or (reach and _local(scope.place(options["of"])) != _IT):
        return []
    cursor, inner = walker(query, scope, options.get("where"))
    conditions = list(_joined(options["where"], "and")) if "where" in options else []
    for condition in conditions:
        reach = reach or _reach(condition, inner, cursor + 3)
    eye = one(Op.LOAD, term, cursor + 3)
    near = run(Op.WITHIN, term, 0, eye, reach) if reach else run(Op.ALL, term, 0, 0)
    tests = [inner.truth(condition) for condition in conditions]
    body = _noticing(near, [test for test in tests if _reads_it(test)], term, scope)
    return walk(eyes, cursor, _if_all([t for t in tests if not _reads_it(t)], body, term), term)


def _reach(condition: Node, scope: Scope, eye: int) -> Code:
    """The R of `distance(eye, it) <= R`."""
    if condition.kind != "binary" or condition.words not in (["<"], ["<="]):
        return []
    left, right = condition.parts
    if left.kind != "call" or left.words[0] != "distance":
        return []
    reach, ends = scope.number(right), {_local(scope.place(part)) for part in left.parts}
    return reach if ends == {eye, _IT} and not _reads_it(reach) else []


def _noticing(actors: Code, tests: list[Code], node: Node, scope: Scope) -> Code:
    cursor = scope.reserve(node, 4)
    notice = run(Op.NOTICE, node, one(Op.LOAD, node, _IT)) + one(Op.DROP, node)
    take = one(Op.LOAD, node, cursor + 3) + one(Op.STORE, node, _IT)
    return walk(actors, cursor, take + _if_all(tests, notice, node), node)


def _if_all(tests: list[Code], then: Code, node: Node) -> Code:
    for test in reversed(tests):
        then = branch(test, then, [], node)
    return then
