"""The names that a function's bytecode uses."""

import dis
from dataclasses import dataclass, field, fields
from functools import lru_cache
from types import CodeType

from tickwork.hosts.guard.places import Place

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST", "STORE_FAST_LOAD_FAST")
_ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR", "IMPORT_FROM")
# What reaches attributes or globals by a name that is worked out as it runs.
_REFLECTION = {"getattr", "setattr", "delattr", "vars", "globals", "__dict__", "__setattr__"}
# What the methods of a grid, a `UserDict` or a pygame group use, so that no game need name it.
IMPLIED = ("array", "ids", "data", "spritedict")


@dataclass
class Uses:
    globals: set[str] = field(default_factory=set)
    # Globals and closure variables that it assigns to.
    rebound: set[str] = field(default_factory=set)
    # Those that it reads, and those that it assigns to.
    attributes: set[str] = field(default_factory=set)
    stored: set[str] = field(default_factory=set)
    # Each `a.b`, each `a.b = ...`, and each `a` that is used otherwise than for an attribute.
    pairs: set[tuple[str, str]] = field(default_factory=set)
    stored_pairs: set[tuple[str, str]] = field(default_factory=set)
    bare: set[str] = field(default_factory=set)
    imports: set[str] = field(default_factory=set)
    strings: set[str] = field(default_factory=set)

    def add(self, other: "Uses") -> None:
        for each in fields(self):
            getattr(self, each.name).update(getattr(other, each.name))

    def may_read(self, place: Place) -> bool:
        """Whether it reads each attribute on the way there, of an object that could be that one."""
        for step in place.way():
            if step.is_attribute and (holder := step.parent):
                is_item = not (holder.is_attribute or holder.sort)
                passed = (is_item or holder.key in self.bare) and step.key in self.attributes
                named = any((each, step.key) in self.pairs for each in (holder.key, "self", "cls"))
                if not (passed or named or step.key in IMPLIED):
                    return False
        return True

    @property
    def reflects(self) -> bool:
        return not (
            _REFLECTION.isdisjoint(self.globals) and _REFLECTION.isdisjoint(self.attributes)
        )


@lru_cache(maxsize=4096)
def uses_of(code: CodeType) -> Uses:
    """With those of the functions and comprehensions inside it."""
    uses, last = Uses(), ""
    for step in dis.get_instructions(code):
        if step.opname != "EXTENDED_ARG":
            last = _note(uses, step.opname, step.argval, last)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            uses.add(uses_of(constant))
        elif isinstance(constant, str) and constant.isidentifier():
            uses.strings.add(constant)
    return uses


def _note(uses: Uses, operation: str, value: object, last: str) -> str:
    """`last` is the name that the step before loaded, if any. Returns this step's."""
    name = str(value[-1] if type(value) is tuple and value else value)
    if operation in _ATTRIBUTE_LOADS:
        uses.attributes.add(name)
        uses.pairs.add((last, name))
        return name
    if operation in ("STORE_ATTR", "DELETE_ATTR"):
        uses.stored.add(name)
        uses.stored_pairs.add((last, name))
        return ""
    uses.bare.add(last)
    if operation in ("LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL"):
        uses.globals.add(name)
    if operation in ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_DEREF", "DELETE_DEREF"):
        uses.rebound.add(name)
    if operation == "IMPORT_NAME":
        uses.imports.add(name)
    return name if operation.startswith(_LOADS) else ""
