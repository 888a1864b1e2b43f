"""Values that a module makes from the clock, unseeded random numbers or libm as it is imported.

They never change, but each process or machine has its own. They were made before anything could
watch, so they are found in the source.
"""

import ast
import sys
from collections.abc import Iterator
from os.path import basename, dirname
from types import FunctionType, ModuleType
from typing import Any

from tickwork.hosts.guard.reach import Reach
from tickwork.hosts.guard.rules import LIBM, RULES, Rule
from tickwork.hosts.guard.sites import Site, functions_of, tree_of
from tickwork.hosts.guard.stand_ins import risky_names
from tickwork.kernel.component import Component, State
from tickwork.kernel.errors import DesyncError

Cause = tuple[Rule, Site]


def check_constants(reach: Reach) -> None:
    """Raises if deciding code uses one."""
    for namespace, names in _suspects(reach):
        causes = _Module(namespace).causes
        for name in sorted(causes.keys() & names):
            if reader := _reader(reach, name):
                raise _error(name, causes[name], f"{reader} reads it")
        for kind in reach.classes:
            for name in causes if namespace.get(kind.__name__) is kind else ():
                owner, _, field = name.partition(".")
                if owner == kind.__name__ and issubclass(kind, Component | State):
                    raise _error(name, causes[name], "the world holds it")
                if owner == kind.__name__ and (reader := _reader(reach, field)):
                    raise _error(name, causes[name], f"{reader} reads it")


def _error(name: str, cause: Cause, use: str) -> DesyncError:
    rule, site = cause
    if rule.cause == LIBM:
        return DesyncError(
            f"{site}: `{name}` is made with {rule.name}, which {LIBM}, and {use}. {rule.remedy}"
        )
    return DesyncError(
        f"{site}: `{name}` is made with {rule.name} as the file is imported, so each process has "
        f"another, and {use}. Make it in a start function, and keep it in a tw.State. {rule.remedy}"
    )


def _suspects(reach: Reach) -> Iterator[tuple[dict[str, Any], set[str]]]:
    """The modules that could make one, each with its variables that deciding code names."""
    read = [(reach.modules[number][0], names) for number, names in reach.read.items()]
    homes = {id(namespace): namespace for namespace, _ in read}
    # For `from settings import SEED`.
    homes |= {id(namespace): namespace for namespace in _beside([*homes.values()])}
    for home in homes.values():
        names = {
            name
            for namespace, used in read
            for name in used
            if name in home and home[name] is namespace.get(name) and not callable(home[name])
            if not isinstance(home[name], ModuleType)
        }
        has_class = any(home.get(kind.__name__) is kind for kind in reach.classes)
        if (
            (names or has_class)
            and "__file__" in home
            and any(map(_is_outside, list(home.values())))
        ):
            yield home, names


def _beside(namespaces: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """The modules in the same folders. There are thousands, and their names rule out most."""
    folders = {dirname(str(each.get("__file__"))) for each in namespaces}
    packages = {*map(basename, folders), *(each.get("__package__") for each in namespaces)}
    starts, ends = tuple(folders), tuple(filter(None, packages))
    for name in list(sys.modules):
        package = name.rpartition(".")[0]
        is_likely = not package or package.endswith(ends) or name.endswith(ends)
        if is_likely and type(module := sys.modules.get(name)) is ModuleType:
            file = str(vars(module).get("__file__"))
            if file.startswith(starts) and dirname(file) in folders:
                yield vars(module)


def _is_outside(value: object) -> bool:
    return bool(RULES.of(value) or risky_names(value))


def _guarded_parts(node: ast.AST) -> Iterator[ast.AST]:
    marks = [*getattr(node, "items", ()), *getattr(node, "decorator_list", ())]
    if not any("unguarded" in ast.dump(mark) for mark in marks):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _guarded_parts(child)


def _reader(reach: Reach, name: str) -> Site | None:
    for file, function in functions_of(reach.codes):
        for node in _guarded_parts(function):
            if (
                isinstance(node, ast.Name | ast.Attribute)
                and name == ast.unparse(node).split(".")[-1]
            ):
                return Site(file, node.lineno)
    return None


class _Module:
    """`causes` has each variable, or `Class.attribute`, that differs between imports."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace, self._file = namespace, str(namespace["__file__"])
        self.causes: dict[str, Cause] = {}
        self._seeded: set[str] = set()
        self._running: list[str] = []
        tree = tree_of(self._file)
        self._functions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef)}
        self._run(tree.body, "", None)

    def _run(self, body: list[ast.stmt], prefix: str, chosen_by: Cause | None) -> None:
        for statement in body:
            match statement:
                case ast.ClassDef(name):
                    self._run(statement.body, f"{name}.", None)
                case ast.If(test) if self._running and not self._cause(test):
                    pass  # a function may be told not to
                case ast.Expr(ast.Call(ast.Name(name))) if name in self._functions:
                    self._run_function(name, chosen_by)
                case ast.If(test, inner, other) | ast.While(test, inner, other):
                    self._run(inner + other, prefix, chosen_by or self._cause(test))
                case ast.For(_, items, inner):
                    self._run(inner, prefix, chosen_by or self._cause(items))
                case ast.Assign() | ast.AnnAssign() | ast.AugAssign() | ast.Expr():
                    cause = self._cause(statement.value) or chosen_by
                    for name, is_whole in self._changed(statement):
                        if cause:
                            self.causes[prefix + name] = cause
                        elif is_whole and statement.value:
                            self.causes.pop(prefix + name, None)

    def _run_function(self, name: str, chosen_by: Cause | None) -> None:
        """One that is called for what it stores in the module's variables."""
        function = self._namespace.get(name)
        if isinstance(function, FunctionType) and name not in self._running:
            own = {*function.__code__.co_varnames, *function.__code__.co_cellvars}
            hidden = {each: self.causes.pop(each) for each in own & self.causes.keys()}
            self._running.append(name)
            self._run(self._functions[name].body, "", chosen_by)
            self._running.pop()
            self.causes = {k: v for k, v in self.causes.items() if k not in own} | hidden

    def _changed(self, statement: ast.stmt) -> Iterator[tuple[str, bool]]:
        """Each variable, and whether it is replaced whole."""
        targets: list[Any] = [
            *getattr(statement, "targets", ()),
            getattr(statement, "target", None),
        ]
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(_, "shuffle") | ast.Name("shuffle"), [first])):
                targets = [ast.Subscript(first)]  # type: ignore[call-arg]
            case ast.Expr(ast.Call(ast.Attribute(value, "append" | "add" | "extend" | "insert"))):
                targets = [ast.Subscript(value)]  # type: ignore[call-arg]
        while targets:
            target = whole = targets.pop()
            targets += getattr(target, "elts", ())
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id, target is whole and not isinstance(statement, ast.AugAssign)

    def _cause(self, node: ast.AST | None, within: tuple[str, ...] = ()) -> Cause | None:
        """Within a function, only what it is sure to do counts."""
        if node is None or isinstance(node, ast.Lambda | ast.FunctionDef | ast.Try):
            return None
        if isinstance(node, ast.Name) and not within:
            return self.causes.get(node.id)
        parts = list(ast.iter_child_nodes(node))
        if within and isinstance(node, ast.If | ast.IfExp | ast.BoolOp):
            parts = [node.values[0] if isinstance(node, ast.BoolOp) else node.test]
        inner = next(filter(None, (self._cause(part, within) for part in parts)), None)
        return inner or (self._call(node, within) if isinstance(node, ast.Call) else None)

    def _call(self, call: ast.Call, within: tuple[str, ...]) -> Cause | None:
        called = self._value(call.func)
        if isinstance(called, FunctionType) and called.__globals__ is self._namespace:
            name = called.__name__
            body = self._functions[name].body if name in self._functions.keys() - within else ()
            return next(filter(None, (self._cause(each, (*within, name)) for each in body)), None)
        rule = RULES.of(called)
        if not rule:
            return None
        if rule.cause == LIBM:  # with no arguments, a power's rule does not apply
            return (rule, Site(self._file, call.lineno)) if rule.applies() else None
        module, _, name = rule.name.rpartition(".")
        given = [*call.args, *(each.value for each in call.keywords)]
        if name == "seed" and given:
            self._seeded.add(module)
        if (module in self._seeded and name[0].islower()) or not rule.applies(*given):
            return None
        return rule, Site(self._file, call.lineno)

    def _value(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Attribute):
            holder = self._value(node.value)
            return (
                getattr(holder, node.attr, None) if isinstance(holder, ModuleType | type) else None
            )
        return self._namespace.get(node.id) if isinstance(node, ast.Name) else None
