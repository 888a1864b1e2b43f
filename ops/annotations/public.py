"""Python's public names, each with its signature and summary as its source has them."""

import ast
import inspect
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cache
from pathlib import Path
from types import ModuleType

# Methods that other parts of the engine call, and games do not, by the class that defines them.
_ENGINES_OWN = {
    "Bar": "find give_up is_choice likely_target picked pointed_at release step_target strike",
    "Blueprint": "local_players name_of named systems type_named",
    "Controlled": "control_info declare_controls",
    "Game": "autopilot_orders clips deciding info lua_files lua_scene no_autopilot "
    "rules_take_turns run_jobs uses_kernels",
    "Identities": "key_of",
    "Networked": "check_net_scene",
    "Outward": "add_bridge default_settings outward_info settings_by_type",
    "Playtest": "photographer",
    "PlayerInput": "check state",
    "Plugin": "shown take_common",
    "Pop": "change",
    "Problem": "under",
    "Push": "change",
    "Readings": "bound_keys bound_pads damage_pool is_foe owns",
    "SceneTransition": "check half_ticks",
    "Scheduled": "handle systems",
    "Screen": "around",
    "Sighted": "asking definition",
    "Snapshot": "arrays",
    "SnapshotRing": "visiting",
    "Switch": "change",
    "Tile": "collider_options is_shown",
    "TileGrid": "holds_text meaning packed set_codes unpack unpacked",
    "World": "call_of check_writable columns is_stepping recall_views run_only settle_if_idle",
}


@dataclass(frozen=True)
class Entry:
    name: str
    # What follows the name: parameters and result, or a type and a default.
    signature: str = ""
    summary: str = ""
    bases: tuple[type, ...] = ()
    fields: list["Entry"] = field(default_factory=list)
    members: list["Entry"] = field(default_factory=list)


def entry_of(module: ModuleType, name: str, listed: set[type]) -> Entry:
    """A class leaves what it inherits from one of `listed` to that one's entry."""
    value = getattr(module, name)
    node, home = _definition(module.__name__, name)
    if isinstance(node, ast.FunctionDef):
        return replace(_function(node), name=name)
    if isinstance(node, ast.ClassDef):
        return _class(name, value, listed)
    choices = _choices(value) if isinstance(value, type) else []
    return Entry(name, summary=_remark(node, _tree(home).body, home), fields=choices)


@cache
def _lines(module: str) -> list[str]:
    return Path(sys.modules[module].__file__ or "").read_text("utf-8").splitlines()


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse("\n".join(_lines(module)))


def _definition(module: str, name: str) -> tuple[ast.stmt, str]:
    """The statement that makes a name, and its module. The last of several overloads counts."""
    body = _tree(module).body
    guarded = [line for node in body if isinstance(node, ast.If) for line in node.body]
    for node in reversed([*guarded, *body]):
        match node:
            case ast.FunctionDef(own) | ast.ClassDef(own) if own == name:
                return node, module
            case ast.Assign([ast.Name(own)], ast.Name(other)) if own == name:
                return _definition(module, other)
            case ast.Assign([ast.Name(own)]) | ast.AnnAssign(ast.Name(own)) if own == name:
                return node, module
            case ast.ImportFrom(str(home), names):
                for alias in names:
                    if (alias.asname or alias.name) == name:
                        return _definition(home, alias.name)
    raise LookupError(f"{module} does not define {name}")


def summary_of(text: str | None) -> str:
    """A docstring's first paragraph."""
    return " ".join((text or "").strip().partition("\n\n")[0].split())


def _string_after(node: ast.stmt, body: list[ast.stmt]) -> str:
    match body[body.index(node) + 1 :]:
        case [ast.Expr(ast.Constant(str(text))), *_]:
            return summary_of(text)
    return ""


def _remark(node: ast.stmt, body: list[ast.stmt], module: str) -> str:
    """What is said of a variable: the string after it, or else the comment over it."""
    said: list[str] = []
    for line in reversed(_lines(module)[: node.lineno - 1]):
        if not line.lstrip().startswith("# "):
            break
        said.insert(0, line.lstrip()[2:])
    return _string_after(node, body) or " ".join(said)


def _function(node: ast.FunctionDef) -> Entry:
    summary = summary_of(ast.get_docstring(node))
    result = ast.unparse(node.returns).replace("'", "") if node.returns else "None"
    decorators = " ".join(map(ast.unparse, node.decorator_list))
    if "property" in decorators:
        return Entry(node.name, f": {result}", summary)
    if "contextmanager" in decorators:
        result = result.replace("Iterator", "ContextManager", 1)
    return Entry(node.name, _parameters(node.args) + f" -> {result}" * (result != "None"), summary)


def _parameters(given: ast.arguments) -> str:
    def shown(each: ast.arg, default: ast.expr | None = None) -> str:
        kind = ast.unparse(each.annotation).strip("'") if each.annotation else ""
        typed = kind and f"{each.arg}: {kind}"
        return (typed or each.arg) + (f" = {ast.unparse(default)}" if default else "")

    placed = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(placed) - len(given.defaults)), *given.defaults]
    parts = [part for part in map(shown, placed, defaults) if part not in ("self", "cls")]
    if given.vararg or given.kwonlyargs:
        parts.append(f"*{shown(given.vararg) if given.vararg else ''}")
    parts += map(shown, given.kwonlyargs, given.kw_defaults)
    parts += [f"**{shown(given.kwarg)}"] if given.kwarg else []
    return f"({', '.join(parts)})"


def _choices(kind: type) -> list[Entry]:
    return [Entry(name) for name in kind.__members__] if issubclass(kind, Enum) else []


def _class(name: str, kind: type, listed: set[type]) -> Entry:
    others = [base for base in kind.__mro__[1:] if base in listed]
    inherited = {each for base in others for each in base.__mro__}
    ours = [c for c in kind.__mro__ if c not in inherited and c.__module__.startswith("tickwork.")]
    fields: dict[str, Entry] = {}
    members: dict[str, Entry] = {}
    for each in reversed(ours):
        node = _class_node(each)
        fields |= {entry.name: entry for entry in _fields(node, each.__module__)}
        for entry in (*_made_methods(each), *_members(node)):
            # An override with no words of its own keeps the contract that it overrides.
            kept = members.get(entry.name, entry).summary or _inherited(others, entry.name)
            members[entry.name] = replace(entry, summary=entry.summary or kept)
    for each in kind.__mro__:
        for hidden in _ENGINES_OWN.get(each.__name__, "").split():
            members.pop(hidden, None)
    made = members.pop("__init__", Entry(name))
    shown = _choices(kind) or list(fields.values())
    # From the source, since a dataclass with no docstring is given its signature for one.
    summary = summary_of(ast.get_docstring(_class_node(kind)))
    return Entry(name, made.signature, summary, tuple(others[:1]), shown, list(members.values()))


def _class_node(kind: type) -> ast.ClassDef:
    node, _ = _definition(kind.__module__, kind.__qualname__)
    assert isinstance(node, ast.ClassDef)
    return node


def _inherited(bases: list[type], name: str) -> str:
    found = next((getattr(base, name) for base in bases if hasattr(base, name)), None)
    return summary_of(inspect.getdoc(found)) if found else ""


def _fields(kind: ast.ClassDef, module: str) -> Iterator[Entry]:
    for node in kind.body:
        match node:
            case ast.AnnAssign(ast.Name(name), annotation, default) if name[0] != "_":
                typed = ast.unparse(annotation).strip("'")
                if not typed.startswith("ClassVar"):
                    signature = f": {typed}" + (f" = {ast.unparse(default)}" if default else "")
                    yield Entry(name, signature, _remark(node, kind.body, module))


def _members(kind: ast.ClassDef) -> Iterator[Entry]:
    yield from _attributes(kind.body)
    for node in kind.body:
        if not isinstance(node, ast.FunctionDef):
            continue
        if node.name == "__init__":
            yield _function(node)
            yield from _attributes(node.body)
        elif node.name[0] != "_" and not any(
            ast.unparse(each).endswith(("setter", "overload")) for each in node.decorator_list
        ):
            yield _function(node)


def _made_methods(kind: type) -> Iterator[Entry]:
    """Those that a function made, which no `def` in the class shows."""
    for name, value in vars(kind).items():
        if name[0] != "_" and inspect.isfunction(value) and value.__name__ != name:
            yield Entry(name, "(...)", summary_of(value.__doc__))


def _attributes(body: list[ast.stmt]) -> Iterator[Entry]:
    """One that is not a field is public if a string follows it."""
    for node in body:
        match node:
            case ast.Assign([target, *_]) | ast.AnnAssign(ast.Attribute() as target):
                if said := _string_after(node, body):
                    yield Entry(ast.unparse(target).replace("self.", "").strip("()"), "", said)
