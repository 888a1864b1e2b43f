"""Sets of actors: finding, filtering and sorting them."""

from collections.abc import Iterator

from tickwork.content.rules.operations import Op
from tickwork.content.rules.program import Writer
from tickwork.content.rules.readings import check_unused
from tickwork.content.rules.scope import READINGS, Local, Scope
from tickwork.content.rules.syntax import Mistake, Node
from tickwork.content.rules.values import MARKS, Code, Type, Value, branch, one, run, walk

KEYS_MAX = 8


def walker(members: Node, scope: Scope, test: Node | None = None) -> tuple[int, Scope]:
    """Locals for a walk over a set, and the scope in which its member can be read.

    A named set leaves an outer `it` alone, unless its `test` has no other word for the member.
    """
    cursor = scope.reserve(members, 4)
    member = Value(Type.ACTOR, one(Op.LOAD, members, cursor + 3))
    naming = next(filter(_is_naming, members.extras if members.kind == "query" else ()), None)
    if not naming:
        return cursor, Scope(scope.routine, scope.bindings, member)
    name = naming.words[0]
    check_unused(name, naming, scope)
    bindings = {**scope.bindings, name: Local(member)}
    if scope.it is None or (test and all(each.words[0] != name for each in _names_in(test))):
        return cursor, Scope(scope.routine, bindings, member)
    return cursor, Scope(scope.routine, bindings, scope.it, name)


def _names_in(node: Node) -> Iterator[Node]:
    unread = [node]
    while unread:
        node = unread.pop()
        if node.kind == "name":
            yield node
        unread += (*node.parts, *node.extras)


def of_member(node: Node, wanted: Type, scope: Scope, slot: int) -> Value:
    """A test, a key or a term. One that reads the holder and never the member is a slip."""
    value = scope.typed(node, wanted)
    if any(each[:2] == (Op.LOAD, slot) for each in value.code):
        return value
    for name in _names_in(node):
        word = name.words[0]
        type, _ = scope.program.names.get(word, (None, 0))
        if type in READINGS and type is not Type.GLOBAL and word not in scope.bindings:
            raise Mistake(
                f"`{word}` alone is the holder's, so this is the same for every member. Write "
                f"`it.{word}`, or `holder.{word}` if that is meant.",
                name,
            )
    return value


def _is_naming(extra: Node) -> bool:
    return extra.words[-1] == "in" and not extra.parts


def options_of(node: Node) -> dict[str, Node]:
    filters = Node("set", ["a set"], [], [], node.file, node.site, node.start, node.end)
    filters.extras = [extra for extra in node.extras if not _is_naming(extra)]
    return filters.operands("within", "of", "where", "sorted", "limit")


def _query(node: Node, scope: Scope) -> Value:
    options = options_of(node)
    if "of" in options and "within" not in options:
        raise Mistake("`of` says where `within` is measured from. Add `within`.", options["of"])
    code = _source(node, options, scope)
    if "where" in options:
        cursor, inner = walker(node, scope, options["where"])
        test = of_member(options["where"], Type.TRUTH, inner, cursor + 3)
        code = _filtered(code, test.code, cursor, node, scope)
    if "sorted" in options:
        code = _sorted(code, options["sorted"], node, scope)
    if "limit" in options:
        code = run(Op.TAKE, node, code, scope.number(options["limit"]))
    return Value(Type.SET, code)


def centre(node: Node | None, use: Node, scope: Scope) -> Code:
    if node:
        return scope.place(node)
    return one(Op.BEARER if scope.setting.ability else Op.HOLDER, use)


def _source(node: Node, options: dict[str, Node], scope: Scope) -> Code:
    written = node.parts[0]
    if "within" not in options:
        return scope.typed(written, Type.SET).code
    source = scope.value(written)
    place, reach = centre(options.get("of"), node, scope), scope.number(options["within"])
    if source.type in MARKS:
        return run(Op.WITHIN, node, scope.as_mark(source, written).code, place, reach)
    if scope.word(written) == "actors" and source.code[-1][0] is Op.ALL:
        return run(Op.WITHIN, node, 0, place, reach)
    members = scope.converted(source, Type.SET, written).code
    (find, middle), (measure, radius) = scope.kept(place, node), scope.kept(reach, node)
    cursor = scope.reserve(node, 4)
    apart = run(Op.DISTANCE, node, one(Op.LOAD, node, cursor + 3), middle)
    test = run(Op.NOT, node, run(Op.GREATER, node, apart, radius))
    return find + measure + _filtered(members, test, cursor, node, scope)


def _filtered(members: Code, test: Code, cursor: int, node: Node, scope: Scope) -> Code:
    find, everyone = scope.kept(members, node)
    make, some = scope.kept(run(Op.NEW_LIST, node, run(Op.LENGTH, node, everyone)), node)
    keep = run(Op.APPEND, node, some, one(Op.LOAD, node, cursor + 3)) + one(Op.DROP, node)
    return find + make + walk(everyone, cursor, branch(test, keep, [], node), node) + some


def _sorted(members: Code, by: Node, node: Node, scope: Scope) -> Code:
    keys = by.parts
    if len(keys) > KEYS_MAX:
        raise Mistake(f"a sort has {KEYS_MAX} keys at most. Use fewer.", keys[KEYS_MAX])
    store, everyone = scope.kept(members, node)
    room = run(Op.LENGTH, node, everyone)
    for _ in keys[1:]:
        room = run(Op.ADD, node, room, run(Op.LENGTH, node, everyone))
    make, readings = scope.kept(run(Op.NEW_LIST, node, room), node)
    cursor, inner = walker(node, scope, by)
    body: Code = []
    for key in keys:
        reading = of_member(key.parts[0], Type.NUMBER, inner, cursor + 3)
        body += run(Op.APPEND, key, readings, reading.code) + one(Op.DROP, key)
    descending = sum(1 << place for place, key in enumerate(keys) if key.words == ["descending"])
    scope.program.sort_keys.append([key.written for key in keys])
    sort = run(Op.SORT, by, everyone, readings, len(keys), descending)
    sort[-1] = Op.SORT, len(scope.program.sort_keys) - 1, by.site
    return store + make + walk(everyone, cursor, body, node) + sort


def steady(code: Code) -> bool:
    """Whether a search's `where` reads only what `Search.is_steady` allows."""
    landings = {place + 1 + skipped for place, (op, skipped, _) in enumerate(code) if op is Op.JUMP}
    for place, (op, _, _) in enumerate(code):
        if op in _OF_THE_TWO:
            actors, count = _OF_THE_TWO[op]
            operands = [each[:2] for each in code[max(place - count, 0) : place]]
            is_plain = not landings.intersection(range(place - count + 1, place + 1))
            if not is_plain or not _THE_TWO.issuperset(operands[:actors]):
                return False
            if any(each is not Op.CONSTANT for each, _ in operands[actors:]):
                return False
        elif op not in _READING_NOTHING:
            return False
    return True


_THE_TWO = frozenset(((Op.HOLDER, 0), (Op.LOAD, 0)))
# How many of each one's operands are actors, and how many it has.
_OF_THE_TWO = {
    **dict.fromkeys((Op.HAS, Op.LINK), (1, 2)),
    **dict.fromkeys((Op.SIDE, Op.EXISTS), (1, 1)),
    **dict.fromkeys((Op.FOE, Op.ALLY), (2, 2)),
}
_READING_NOTHING = frozenset(
    (Op.CONSTANT, Op.LOAD, Op.STORE, Op.JUMP, Op.JUMP_UNLESS, Op.HOLDER, Op.EQUAL, Op.NOT)
)

WRITERS: dict[str, Writer] = {"query": _query}
