"""The lines that look as if they change a variable, read from the source.

It follows aliases by name alone, so it is a guess. It never accuses: it says what to check on every
tick, and names the line of a change that was seen but could not be made to happen again.
"""

import ast
import linecache
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from types import CodeType
from typing import NamedTuple

from tickwork.hosts.guard.places import Place

_MUTATORS = {
    "add", "append", "appendleft", "clear", "difference_update", "discard", "extend", "extendleft",
    "fill", "insert", "intersection_update", "move_ip", "move_to_end", "pop", "popitem", "popleft",
    "put", "remove", "reverse", "rotate", "setdefault", "sort", "subtract", "update", "clamp_ip",
    "inflate_ip", "normalize_ip", "rotate_ip",
}  # fmt: skip
_CHANGE_THEIR_FIRST = {
    "shuffle", "heappush", "heappop", "heapify", "heapreplace", "heappushpop", "insort",
    "insort_left", "insort_right", "copyto", "put", "putmask", "place", "setattr", "setitem",
}  # fmt: skip
_GIVE_ITEMS = {
    "get", "values", "items", "setdefault", "enumerate", "zip", "reversed", "next", "iter", "min",
    "max", "choice",
}  # fmt: skip
Function = ast.FunctionDef | ast.Lambda


class Site(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class _Write(NamedTuple):
    site: Site
    # The symbols that lead to what is changed, and the name that is assigned, if it is one.
    through: set[str]
    name: str = ""


def tree_of(file: str) -> ast.Module:
    return _parsed("".join(linecache.getlines(file)))


@lru_cache(maxsize=64)
def _parsed(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError):  # it was edited since, or is a notebook's cell with magics
        return ast.Module([], [])


def functions_of(codes: Iterable[CodeType]) -> Iterator[tuple[str, Function]]:
    starts = defaultdict(set)
    for code in codes:
        starts[code.co_filename].add(code.co_firstlineno)
    for file, lines in starts.items():
        for node in ast.walk(tree_of(file)):
            if isinstance(node, Function):
                first = [*getattr(node, "decorator_list", ()), node][0]
                if first.lineno in lines:
                    yield file, node


class Sites:
    """A symbol is a global `name`, an attribute `.name`, a result `name()` or a local `line:name`.

    With `[]` after it, it is something inside that.
    """

    def __init__(self, codes: Iterable[CodeType]) -> None:
        self._flows: dict[str, set[str]] = defaultdict(set)
        self._writes: list[_Write] = []
        functions = list(functions_of(codes))
        self._named = {getattr(node, "name", ""): (file, node) for file, node in functions}
        for self._file, self._function in functions:
            nodes = list(ast.walk(self._function))
            outer = {n for x in nodes if isinstance(x, ast.Global | ast.Nonlocal) for n in x.names}
            bound = {x.id for x in nodes if isinstance(x, ast.Name) and type(x.ctx) is ast.Store}
            self._locals = (bound | {x.arg for x in nodes if isinstance(x, ast.arg)}) - outer
            for node in nodes:
                self._note(node)

    def changing(self, place: Place, is_deep: bool) -> bool:
        """If not `is_deep`, the variable holds nothing that can itself be changed."""
        aliases = self._aliases(place, is_deep)
        return any(not aliases.isdisjoint(write.through) for write in self._writes)

    def writing(self, place: Place, is_binding: bool) -> list[Site]:
        """The lines that could assign to `place`, or else change what it holds."""
        aliases = self._aliases((is_binding and place.parent) or place, True)
        name = str(place.key) if is_binding else ""
        alike = [write for write in self._writes if write.name == name]
        likely = [write for write in alike if not aliases.isdisjoint(write.through)]
        return sorted({write.site for write in likely or (alike if is_binding else ())})

    def _aliases(self, place: Place, is_deep: bool) -> set[str]:
        root, found = place.root, set()
        waiting = [
            str(root.key),
            *(f".{s.key}" for s in place.way() if s.is_attribute or s is root),
        ]
        if root.sort.startswith("default"):
            waiting += [_local(*each, str(root.key)) for each in self._named.values()]
        while waiting:
            symbol = waiting.pop()
            for each in (symbol, f"{symbol}[]") if is_deep else (symbol,):
                if each not in found:
                    found.add(each)
                    waiting += self._flows.get(each, ())
        return found

    def _symbols(self, node: ast.AST | None) -> set[str]:
        match node:
            case ast.Name(name):
                return {_local(self._file, self._function, name) if name in self._locals else name}
            case ast.Attribute(value, name):
                return {f".{name}"} | self._inside(value)
            case ast.Subscript(value):
                return self._inside(value)
            case ast.Call(function, given) if _called(node) in _GIVE_ITEMS:
                return set().union(*map(self._inside, [getattr(function, "value", None), *given]))
            case ast.Call():
                return {f"{_called(node)}()"}
            case ast.IfExp() | ast.BoolOp() | ast.NamedExpr() | ast.Starred():
                return set().union(*map(self._symbols, ast.iter_child_nodes(node)))
        return set()

    def _inside(self, node: ast.AST | None) -> set[str]:
        return {f"{symbol.removesuffix('[]')}[]" for symbol in self._symbols(node)}

    def _flow(self, sources: set[str], target: ast.AST) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            for part in target.elts:
                self._flow({f"{each.removesuffix('[]')}[]" for each in sources}, part)
        elif isinstance(target, ast.Name | ast.Attribute):
            is_name = isinstance(target, ast.Name)
            for source in sources:
                self._flows[source] |= self._symbols(target) if is_name else {f".{target.attr}"}  # type: ignore[union-attr]

    def _write(self, node: ast.expr | ast.stmt, target: ast.AST, name: str = "") -> None:
        self._writes.append(_Write(Site(self._file, node.lineno), self._symbols(target), name))

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._flow(self._symbols(value), target)
            case ast.AnnAssign(target=target, value=given) | ast.NamedExpr(target, given):
                self._flow(self._symbols(given), target)
            case ast.For(target, items) | ast.comprehension(target, items):
                self._flow(self._inside(items), target)
            case ast.Return(result):
                for source in self._symbols(result):
                    self._flows[source].add(f"{getattr(self._function, 'name', '')}()")
            case ast.AugAssign(target, _, ast.List() | ast.Set() | ast.Dict() | ast.ListComp()):
                self._write(node, target)
            case ast.Subscript(value, _, ast.Store() | ast.Del()):
                self._write(node, value)
            case ast.Attribute(value, name, ast.Store() | ast.Del()):
                self._write(node, value, name)
            case ast.Name(name, ast.Store() | ast.Del()) if name not in self._locals:
                self._write(node, node, name)
            case ast.Call():
                self._note_call(node)

    def _note_call(self, call: ast.Call) -> None:
        name, receiver = _called(call), getattr(call.func, "value", None)
        if name in _MUTATORS and receiver:
            self._write(call, receiver)
        if name in _CHANGE_THEIR_FIRST and call.args:
            self._write(call, call.args[0])
        for given in call.keywords:
            if given.arg == "out":
                self._write(call, given.value)
        if name and name in self._named:
            file, function = self._named[name]
            names = [each.arg for each in function.args.args]
            is_method = receiver and names[:1] in (["self"], ["cls"])
            pairs = [*zip(names, [receiver, *call.args] if is_method else call.args, strict=False)]
            for parameter, value in pairs + [(str(k.arg), k.value) for k in call.keywords]:
                for source in self._symbols(value):
                    self._flows[source].add(_local(file, function, parameter))


def _local(file: str, function: Function, name: str) -> str:
    return f"{file}:{function.lineno}:{name}"


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))
