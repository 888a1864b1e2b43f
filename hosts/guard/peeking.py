"""Looking into a game's objects without running any of its code."""

from types import CodeType, MemberDescriptorType
from typing import Any

from tickwork.hosts.guard.uses import uses_of

PYGAMES_VALUES = ("Rect", "Vector2", "Vector3", "Color")


def is_tests_log(code: CodeType, name: str) -> bool:
    """A test's own variable that a system only adds to, as in `seen.append(x)`, decides nothing."""
    uses = uses_of(code)
    methods = {method for holder, method in uses.pairs if holder == name}
    is_only_added_to = methods <= {"append", "extend", "add"} and name not in uses.bare
    in_test = any(part.startswith("test") for part in code.co_qualname.split(".")[:-1])
    return in_test and bool(methods) and is_only_added_to and name not in uses.rebound


def item_of(holder: Any, key: Any) -> Any:
    try:
        return holder.get(key) if isinstance(holder, dict) else holder[key]
    except IndexError:
        return None


def put_attribute(holder: object, name: str, value: object) -> None:
    vars(holder)[name] = value


def dict_of(value: object) -> dict[str, Any] | None:
    """Past any `__getattr__`, which in a mock or a lazy proxy would do things."""
    try:
        names = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return None
    return names if isinstance(names, dict) else None


def slots_of(kind: type) -> dict[str, Any]:
    return {
        name: slot
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, slot in vars(base).items()
        if type(slot) is MemberDescriptorType
    }
