"""All that some functions can get at outside the world: their helpers, variables and objects.

An attribute is followed only once some of the code names it. So a method or a variable that only
draw functions use is left alone, also on an object that systems share with them.
"""

import builtins
from array import array
from collections import UserDict, UserList, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from functools import cache, cached_property, partial, partialmethod
from operator import setitem
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import numpy as np

from tickwork.hosts.guard import peeking, watches
from tickwork.hosts.guard.compiled import compiled_rule
from tickwork.hosts.guard.owning import Owner
from tickwork.hosts.guard.places import Place, variable
from tickwork.hosts.guard.powers import with_checked_powers
from tickwork.hosts.guard.rules import RULES
from tickwork.hosts.guard.stand_ins import Tripwire, stand_in_for
from tickwork.hosts.guard.uses import IMPLIED, Uses, uses_of
from tickwork.hosts.guard.watches import MISSING, Watch
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, State
from tickwork.kernel.entity import Entities
from tickwork.kernel.systems.grids.grid import Grid, PackedGrid

_ATOMS = frozenset((type(None), bool, int, float, complex, str, bytes, range, type(MISSING)))
# Other people's classes that hold nothing but what a game puts in them.
_OPEN = (SimpleNamespace, UserDict, UserList, Grid, Entities, Component, State)
_WRAPPERS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    BuiltinMethodType: ("__self__",),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    property: ("fget", "fset", "fdel"),
    cached_property: ("func",),
    partial: ("func", "args", "keywords"),
    partialmethod: ("func", "args", "keywords"),
}
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
_PASSED_OVER = (
    "__dataclass_fields__",
    "__annotations__",
    "__dict__",
    "__weakref__",
    *_CONSTRUCTORS,
)
Put = Callable[[Any], None]


class Swap(NamedTuple):
    """`put` writes a variable that holds `real`, and `get` reads it."""

    get: Callable[[], Any]
    put: Put
    real: Any
    stand_in: Any


class Reach:
    """`unwatched` are the ids of objects that belong to a world. `named` is other code's uses."""

    def __init__(
        self,
        owner: Owner,
        roots: Iterable[Any],
        unwatched: Iterable[int] = (),
        named: Uses | None = None,
    ) -> None:
        self.uses = Uses()
        self.uses.add(named or Uses())
        self.codes: list[CodeType] = []
        self.watches: list[Watch] = []
        self.swaps: list[Swap] = []
        # By the id of a module's globals: those, and the ones that are named.
        self.modules: dict[int, tuple[dict[str, Any], set[str]]] = {}
        self.classes: list[type] = []
        self._owner = owner
        self._owns_class: Callable[[type], bool] = cache(owner.owns_class)
        self._seen: dict[int, object] = dict.fromkeys(unwatched)
        self._kinds: set[int] = set()
        self._waiting: deque[tuple[Any, Place]] = deque()
        self._unnamed: dict[str, list[Callable[[], None]]] = defaultdict(list)
        # What can be settled only once all the code is known.
        self._last: list[Callable[[], None]] = []
        self._is_read = True
        RULES.catch_up()
        for root in roots:
            self._waiting.append((root, variable(getattr(root, "__name__", "a system"), "object")))
        self._drain()
        self.read = {number: set(names) for number, (_, names) in self.modules.items()}
        self._is_read = False
        while self.uses.reflects and self._unnamed:
            self._follow(list(self._unnamed))
            self._drain()
        self._finish()

    def _drain(self) -> None:
        while self._waiting:
            value, place = self._waiting.popleft()
            if id(value) not in self._seen:
                self._seen[id(value)] = value
                self._visit(value, place)

    def _finish(self) -> None:
        self._is_read = True
        for settle in self._last:
            settle()
        for number, (namespace, names) in self.modules.items():
            read = self.read.get(number, set())
            for chosen, self._is_read in ((read, True), (names - read, False)):
                if chosen:
                    self._watch(watches.Chosen(namespace, sorted(chosen), variable("")))

    def _watch(self, watch: Watch) -> None:
        watch.is_read = self._is_read
        self.watches.append(watch)

    def _reach(self, value: Any, place: Place, get: Any = None, put: Put | None = None) -> None:
        if type(value) not in _ATOMS:
            self._waiting.append((value, place))
            if put and type(value) not in (list, dict, tuple):
                self._last.append(partial(self._swap, value, place, get, put))

    def _item(self, holder: Any, key: Any, value: Any, place: Place) -> None:
        if type(value) not in _ATOMS:
            self._reach(
                value, place, partial(peeking.item_of, holder, key), partial(setitem, holder, key)
            )

    def _swap(self, value: Any, place: Place, get: Any, put: Put) -> None:
        if (stand_in := self.stand_in(value, place)) is not None:
            self.swaps.append(Swap(get, put, value, stand_in))

    def stand_in(self, value: Any, place: Place) -> Any:
        def wanted(names: set[str]) -> bool:
            name, uses = place.key, self.uses
            if name in uses.bare or not (place.is_attribute or place.sort):
                return not names.isdisjoint(uses.attributes | uses.strings) or uses.reflects
            return any((name, each) in uses.pairs for each in names)

        rule = compiled_rule(value, self._owner)
        return Tripwire(value, rule) if rule else stand_in_for(value, place, wanted)

    def _when_named(self, name: str, follow: Callable[[], None]) -> None:
        uses = self.uses
        is_named = name in uses.attributes or name in uses.stored or name in IMPLIED
        if is_named or name.startswith("__") or not self._is_read:
            follow()
        else:
            self._unnamed[name].append(follow)

    def _follow(self, names: Iterable[str]) -> None:
        for name in names:
            for follow in self._unnamed.pop(name, ()):
                follow()

    def _visit(self, value: Any, place: Place) -> None:
        kind = type(value)
        if kind is FunctionType:
            self._function(value)
        elif issubclass(kind, ModuleType):
            self._module(value, place)
        elif issubclass(kind, type):
            self._class(value)
            self._constructors(value)
        elif kind in _WRAPPERS:
            for name in _WRAPPERS[kind]:
                self._reach(getattr(value, name), place)
        else:
            self._container(value, kind, place)
            if kind not in (list, dict, tuple, set):
                self._instance(value, kind, place)

    def _function(self, function: FunctionType) -> None:
        code, name = function.__code__, function.__name__
        is_own = self._owner.owns(function.__globals__)
        for free, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            value, place = watches.contents(cell), variable(free, "closure variable")
            if is_own and peeking.is_tests_log(code, free):
                continue
            if is_own and id(cell) not in self._seen:
                self._seen[id(cell)] = cell
                self._watch(watches.Closure(cell, place))
                put = partial(setattr, cell, "cell_contents")
                self._reach(value, place, partial(watches.contents, cell), put)
            elif type(value) is FunctionType:  # a library's decorator
                self._reach(value, place)
        if not is_own:
            self._reach(vars(function).get("__wrapped__"), variable(name))
            return
        self._code(code, function.__globals__)
        if (checked := with_checked_powers(code)) is not code:
            self._swap_attribute(function, "__code__", checked)
        self._defaults(function)
        self._attributes(function, vars(function), variable(name, "function"), sparing=True)

    def _code(self, code: CodeType, namespace: dict[str, Any]) -> None:
        uses = uses_of(code)
        self.codes.append(code)
        self.uses.add(uses)
        self._follow(uses.attributes | uses.stored)
        for name in sorted(uses.globals | (uses.strings if "globals" in uses.globals else set())):
            self._global(namespace, name)

    def _global(self, namespace: dict[str, Any], name: str) -> None:
        names = self.modules.setdefault(id(namespace), (namespace, set()))[1]
        if name in names or name.startswith("__"):
            return
        if name in namespace or name in self.uses.rebound or not hasattr(builtins, name):
            names.add(name)
            self._item(namespace, name, namespace.get(name), variable(name))
        elif name == "pow":
            put = partial(watches.Chosen(namespace, (), variable("")).put, name)
            stand_in = self.stand_in(pow, variable(name))
            names.add(name)
            self.swaps.append(Swap(partial(namespace.get, name), put, MISSING, stand_in))

    def _defaults(self, function: FunctionType) -> None:
        code, defaults = function.__code__, function.__defaults__ or ()
        sort = f"default value of {function.__name__}'s parameter"
        places = [variable(name, sort) for name in code.co_varnames[: code.co_argcount]]
        pairs = list(zip(defaults, places[len(places) - len(defaults) :], strict=False))
        for value, place in pairs:
            self._reach(value, place)
        for name, value in (function.__kwdefaults__ or {}).items():
            self._item(function.__kwdefaults__, name, value, variable(name, sort))

        def swap() -> None:
            made = [self.stand_in(value, place) for value, place in pairs]
            if any(each is not None for each in made):
                mixed = (a if a is not None else b for a, b in zip(made, defaults, strict=True))
                self._swap_attribute(function, "__defaults__", tuple(mixed))

        self._last.append(swap)

    def _swap_attribute(self, holder: object, name: str, stand_in: object) -> None:
        get, put = partial(getattr, holder, name), partial(setattr, holder, name)
        self.swaps.append(Swap(get, put, get(), stand_in))

    def _module(self, module: ModuleType, place: Place) -> None:
        namespace = vars(module)
        if self._owner.owns(namespace):
            for name in list(namespace):
                self._when_named(name, partial(self._global, namespace, name))
        self._last.append(partial(self._added, namespace, place))

    def _added(self, namespace: dict[str, Any], place: Place) -> None:
        """Attributes that the code sets by name on something, as in `game.score = 0`."""
        if names := sorted(b for a, b in self.uses.stored_pairs if a == place.key):
            self._watch(watches.Chosen(namespace, names, place))

    def _class(self, kind: type) -> None:
        for base in kind.__mro__:
            if self._owns_class(base) and base not in self.classes:
                self.classes.append(base)
                self._attributes(base, vars(base), variable(base.__name__, "class"), sparing=True)

    def _constructors(self, kind: type) -> None:
        """Only for a class that is itself named. One that is met through an instance made it."""
        for base in filter(self._owns_class, kind.__mro__):
            place = variable(base.__name__, "class")
            for name in _CONSTRUCTORS:
                self._reach(vars(base).get(name), place.attribute(name))
            self._factories(base, place)

    def _factories(self, kind: type, place: Place) -> None:
        """A dataclass's `__init__` has its default factories in its closure."""
        init = vars(kind).get("__init__")
        for name, field in vars(kind).get("__dataclass_fields__", {}).items():
            make = field.default_factory
            self._reach(make, place.attribute(name)) if callable(make) else None
            for cell in getattr(init, "__closure__", None) or ():
                if watches.contents(cell) is make and id(cell) not in self._seen:
                    get, put = (
                        partial(watches.contents, cell),
                        partial(setattr, cell, "cell_contents"),
                    )
                    self._reach(make, place.attribute(name), get, put)

    def _attributes(
        self, holder: Any, names: Mapping[str, Any], place: Place, sparing: bool = False
    ) -> None:
        """If `sparing`, it is watched only where some code looks like assigning to it."""
        for name, value in list(names.items()):
            is_passed_over = name in _PASSED_OVER or watches.is_enums_own(name)
            if type(value) not in _ATOMS and not is_passed_over:
                is_class = isinstance(holder, type)
                put = partial(type.__setattr__ if is_class else peeking.put_attribute, holder, name)
                where = (value, place.attribute(name), partial(names.get, name), put)
                self._when_named(name, partial(self._reach, *where))
        if sparing:
            self._last.append(partial(self._watch_if_assigned, holder, names, place))
        else:
            self._watch(watches.Attributes(holder, names, place))

    def _watch_if_assigned(self, holder: Any, names: Mapping[str, Any], place: Place) -> None:
        uses = self.uses
        data = {name for name, value in names.items() if not hasattr(type(value), "__get__")}
        receivers = {name for name, _ in uses.stored_pairs}
        named = {place.key, "cls", "__class__"} if isinstance(holder, type) else {place.key}
        is_read = any(name[0] != "_" for name in data & uses.attributes)
        if uses.reflects or is_read or data & uses.stored or receivers & named:
            self._watch(watches.Attributes(holder, names, place))

    def _container(self, value: Any, kind: type, place: Place) -> None:
        if issubclass(kind, np.ndarray):
            if value.dtype.hasobject:
                self._reach(value.tolist(), place)
            elif value.flags.writeable:
                self._watch(watches.Cells(value, place))
            return
        if issubclass(kind, list | dict | set | deque | bytearray | array):
            self._watch(watches.Items(value, place))
        if issubclass(kind, dict | MappingProxyType):
            self._items(value, value.keys(), value.values(), place, issubclass(kind, dict))
            self._items(value, range(len(value)), value.keys(), place, False)
        elif issubclass(kind, list | deque | tuple | set | frozenset):
            self._items(value, range(len(value)), value, place, issubclass(kind, list))

    def _items(self, holder: Any, keys: Any, values: Any, place: Place, swappable: bool) -> None:
        if _ATOMS.issuperset(map(type, values)):
            return
        for key, value in list(zip(keys, values, strict=False)):
            kind = type(value)
            if kind in _ATOMS or (kind is tuple and _ATOMS.issuperset(map(type, value))):
                continue
            if swappable and kind not in (list, dict, tuple):
                self._item(holder, key, value, Place(place, key))
            else:
                self._waiting.append((value, Place(place, key)))

    def _instance(self, value: Any, kind: type, place: Place) -> None:
        library, names = str(kind.__module__), peeking.dict_of(value)
        if id(kind) not in self._kinds:
            self._kinds.add(id(kind))
            self._class(kind)
        if issubclass(kind, Blueprint):
            self._game(value, place)
        elif issubclass(kind, PackedGrid):
            self._watch(watches.Packed(value, place))
        elif library.startswith("pygame") and kind.__name__.endswith(peeking.PYGAMES_VALUES):
            self._watch(watches.Numbers(value, place))
        elif self._owns_class(kind) or issubclass(kind, _OPEN) or library == "pygame.sprite":
            if names is not None:
                self._attributes(value, names, place, sparing=issubclass(kind, Enum))
            if slots := peeking.slots_of(kind):
                self._slots(value, slots, place)
        elif names and not library.startswith("numba"):  # such as `functools.cache`
            self._reach(names.get("__wrapped__"), place)

    def _slots(self, value: Any, slots: Mapping[str, Any], place: Place) -> None:
        self._watch(watch := watches.Slots(value, slots, place))
        for name, held in watch.was.items():
            get, put = partial(slots[name].__get__, value), partial(watch.put, name)
            self._when_named(name, partial(self._reach, held, place.attribute(name), get, put))

    def _game(self, game: Blueprint, place: Place) -> None:
        """Only the attributes that its author has added."""
        names = vars(game)
        added = [name for name in names if name not in self._owner.engines_attributes]
        for name in added:
            self._when_named(
                name, partial(self._item, names, name, names[name], place.attribute(name))
            )

        def watch() -> None:
            stored = {b for a, b in self.uses.stored_pairs if a == place.key}
            chosen = stored - self._owner.engines_attributes | {*added} & self.uses.attributes
            if chosen:
                self._watch(watches.Chosen(names, sorted(chosen), place))

        self._last.append(watch)
