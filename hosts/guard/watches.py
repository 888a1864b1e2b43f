"""Shallow copies of mutable things, which say whether those have changed and can put them back.

Python's `==` passes over items that are the same object, so one comparison in C checks a whole
list of containers. Costs are in items of a list, which take about 3 ns each.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tickwork.hosts.guard.places import Place, variable

MISSING: Any = type("Missing", (), {})()
_ENUMS_VALUES = ("_value_", "_member_map_", "_missing_")


def differs(now: object, was: object) -> bool:
    try:
        return bool(now != was)
    except Exception:  # an item was replaced by one that will not be compared, such as an array
        return True


class Watch:
    """If `is_plain`, then `live` can itself be compared with `was`."""

    __slots__ = ("cost", "is_read", "live", "place", "was")
    is_plain = False

    def __init__(self, live: Any, place: Place) -> None:
        self.live, self.place, self.is_read = live, place, True
        self.was = self.copy()
        self.cost = self._cost()

    def _cost(self) -> int:
        return 60 + 6 * len(self.was)

    def copy(self) -> Any:
        raise NotImplementedError

    def restore(self, copy: Any) -> None:
        raise NotImplementedError

    def changed(self) -> bool:
        return differs(self.live if self.is_plain else self.copy(), self.was)

    def changes(self) -> list[Place]:
        """What has changed, less what does not matter."""
        return [self.place] if self.changed() else []


class Items(Watch):
    """A list, dict, set, deque, bytearray or `array.array`."""

    __slots__ = ()
    is_plain = True

    def _cost(self) -> int:
        return 15 + len(self.was) * (6 if isinstance(self.was, dict | set | deque) else 1)

    def copy(self) -> Any:
        for kind in (list, OrderedDict, Counter, set, deque):
            if isinstance(self.live, kind):
                return kind(self.live)
        return dict(self.live) if isinstance(self.live, dict) else self.live[:]

    def restore(self, copy: Any) -> None:
        if isinstance(copy, dict | set):
            self.live.clear()
            self.live.update(copy)
        elif isinstance(copy, deque):
            self.live.clear()
            self.live.extend(copy)
        else:
            self.live[:] = copy

    def changes(self) -> list[Place]:
        if not self.changed():
            return []
        if isinstance(self.live, defaultdict) and _is_constant(make := self.live.default_factory):
            # Merely looking up a key adds it, with the value that it would have had anyway.
            blank = [make()] if make else []
            kept = {k: v for k, v in self.live.items() if k in self.was or differs([v], blank)}
            if not differs(kept, self.was):
                return []
        return [self.place]


def _is_constant(factory: object) -> bool:
    if isinstance(factory, FunctionType):
        return not (factory.__code__.co_names or factory.__closure__)
    return factory in (bool, int, float, str, tuple, list, dict, set)


class Cells(Watch):
    """A numpy array."""

    __slots__ = ()

    def _cost(self) -> int:
        return 100 + len(self.was) // 24

    def copy(self) -> bytes:
        return bytes(self.live.tobytes())

    def restore(self, copy: bytes) -> None:
        if self.live.flags.writeable and len(copy) == self.live.nbytes:
            self.live[...] = np.frombuffer(copy, self.live.dtype).reshape(self.live.shape)


class Packed(Watch):
    """A grid that packs itself, whose caches change when it is only read."""

    __slots__ = ()

    def _cost(self) -> int:
        return 3000

    def copy(self) -> list[Any]:
        return list(self.live.packed())

    def restore(self, copy: list[Any]) -> None:
        self.live.unpack(copy)


class Numbers(Watch):
    """One of pygame's rectangles, vectors or colours."""

    __slots__ = ()

    def copy(self) -> list[Any]:
        return list(self.live)

    def restore(self, copy: list[Any]) -> None:
        for index, number in enumerate(copy):
            self.live[index] = number


class Named(Watch):
    """Things with names, each of which is a place of its own."""

    __slots__ = ()

    def by_name(self, copy: Any) -> Mapping[str, Any]:
        return dict(copy)

    def put(self, name: str, value: Any) -> None:
        if value is MISSING:
            self.live.pop(name, None)
        else:
            self.live[name] = value

    def place_of(self, name: str) -> Place | None:
        return None if name.startswith("__") else self.place.attribute(name)

    def _differing(self, copy: Any) -> dict[str, Any]:
        now, was = self.by_name(self.copy()), self.by_name(copy)
        return {
            name: was.get(name, MISSING)
            for name in {**was, **now}
            if differs([now.get(name, MISSING)], [was.get(name, MISSING)])
        }

    def restore(self, copy: Any) -> None:
        for name, value in self._differing(copy).items():
            self.put(name, value)

    def changes(self) -> list[Place]:
        return list(filter(None, map(self.place_of, self._differing(self.was))))


class Attributes(Named):
    """The `__dict__` of an instance, a function or a class."""

    __slots__ = ("owner",)
    is_plain = True

    def __init__(self, owner: Any, names: Mapping[str, Any], place: Place) -> None:
        self.owner = owner
        super().__init__(names, place)

    def _cost(self) -> int:
        return 15 + 6 * len(self.was)

    def copy(self) -> dict[str, Any]:
        return dict(self.live)

    def put(self, name: str, value: Any) -> None:
        if not isinstance(self.owner, type):
            super().put(name, value)
        elif value is MISSING:
            type.__delattr__(self.owner, name)
        else:
            type.__setattr__(self.owner, name, value)

    def place_of(self, name: str) -> Place | None:
        cached = isinstance(getattr(type(self.owner), name, None), cached_property)
        return None if cached or is_enums_own(name) else super().place_of(name)


def is_enums_own(name: str) -> bool:
    """Such as `_value2member_map_`, where a `Flag` keeps each combination that is asked for."""
    return name[:1] == name[-1:] == "_" and name[1:2] != "_" and name not in _ENUMS_VALUES


class Chosen(Named):
    """Some of the names in a dict: a module's variables or, given its place, an object's."""

    __slots__ = ("names",)

    def __init__(self, live: dict[str, Any], names: Sequence[str], place: Place) -> None:
        self.names = (list(names), [MISSING] * len(names))
        super().__init__(live, place)

    def copy(self) -> list[Any]:
        return list(map(self.live.get, *self.names))

    def by_name(self, copy: list[Any]) -> Mapping[str, Any]:
        return dict(zip(self.names[0], copy, strict=True))

    def place_of(self, name: str) -> Place | None:
        was = self.by_name(self.was)[name]
        if isinstance(self.live.get(name), ModuleType) and (was is None or was is MISSING):
            return None  # a lazy import
        return super().place_of(name) if self.place.key else variable(name)


class Slots(Named):
    """`fields` has the descriptor of each of an instance's slots."""

    __slots__ = ("fields",)

    def __init__(self, live: object, fields: Mapping[str, Any], place: Place) -> None:
        self.fields = fields
        super().__init__(live, place)

    def _cost(self) -> int:
        return 100 + 50 * len(self.fields)

    def copy(self) -> dict[str, Any]:
        return {name: _or_missing(slot.__get__, self.live) for name, slot in self.fields.items()}

    def put(self, name: str, value: Any) -> None:
        slot = self.fields[name]
        slot.__delete__(self.live) if value is MISSING else slot.__set__(self.live, value)


class Closure(Watch):
    __slots__ = ()

    def copy(self) -> list[Any]:
        return [contents(self.live)]

    def restore(self, copy: list[Any]) -> None:
        if copy[0] is not MISSING:
            self.live.cell_contents = copy[0]


def contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def _or_missing(read: Callable[[Any], Any], value: object) -> Any:
    try:
        return read(value)
    except AttributeError:
        return MISSING


class Batch:
    """Watches that are checked together."""

    def __init__(self, watches: Sequence[Watch]) -> None:
        self.watches, self.cost = watches, sum(watch.cost for watch in watches)
        self._plain = [watch for watch in watches if watch.is_plain]
        self._others = [watch for watch in watches if not watch.is_plain]
        self._live = [watch.live for watch in self._plain]
        self._was = [watch.was for watch in self._plain]

    def changed(self) -> list[Watch]:
        try:
            if self._live == self._was:
                for watch in self._others:
                    if watch.copy() != watch.was:
                        break
                else:
                    return []
        except Exception:  # as in `differs`
            pass
        return [watch for watch in self.watches if watch.changed()]

    def accept(self, watches: Sequence[Watch]) -> None:
        """Take them as they are now."""
        for watch in watches:
            watch.was = watch.copy()
        self._was = [watch.was for watch in self._plain]
