"""What takes the place of a forbidden function in a game's own variables, while it decides.

The real modules are never touched, so libraries, other threads and draw functions see no change.
"""

import random
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from types import BuiltinMethodType, FrameType, GeneratorType, MethodType, MethodWrapperType
from types import ModuleType as Module
from typing import Any

from tickwork.hosts.guard.places import Place
from tickwork.hosts.guard.rules import (
    ANY_RANDOM,
    HOLDERS,
    LIBM,
    LIBM_DRAWS,
    RANDOM,
    RULES,
    Rule,
    clock_rules,
    draw_remedy,
)
from tickwork.kernel.errors import DesyncError

_METHODS = (BuiltinMethodType, MethodType, MethodWrapperType)
_DEBUGGERS = ("bdb", "pydevd", "_pydevd_bundle")
_NOT_SAVED = "is outside the world, so saves, replays and rollbacks do not bring it back"


class Alarm:
    """The one for the process: `thread` is deciding, unless it is None."""

    thread: int | None = None
    # Kept, so that the game's `except` cannot hide it.
    raised: DesyncError | None = None

    def trip(self, what: str, remedy: str, frame: FrameType | None) -> None:
        if self.thread != threading.get_ident():
            return
        callers = list(_callers(frame))
        if any(_package(caller) in _DEBUGGERS for caller in callers):
            return  # typed at a debugger's prompt
        own = next(caller for caller in callers if not _is_plumbing(caller))
        error = DesyncError(f"{own.f_code.co_filename}:{own.f_lineno}: {what}. {remedy}")
        self.raised = self.raised or error
        raise error


ALARM = Alarm()


def _callers(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_plumbing(frame: FrameType) -> bool:
    is_generated = frame.f_code.co_filename == "<string>" and frame.f_code.co_name == "__init__"
    library = _package(frame) in sys.stdlib_module_names or _package(frame) in ("numpy", "numba")
    is_guards = str(frame.f_globals.get("__name__")).startswith(f"{__package__}.")
    return frame.f_back is not None and (is_generated or library or is_guards)


class _StandIn:
    """Behaves as `real` does, but for `members`."""

    def __init__(self, real: Any, **members: Any) -> None:
        vars(self).update(members, _real=real)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self._real(*arguments, **named)

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._real)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        return (self._real,)

    def __or__(self, other: Any) -> Any:
        return self._real | other

    def __ror__(self, other: Any) -> Any:
        return other | self._real

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._real

    def __hash__(self) -> int:
        return hash(self._real)

    def __repr__(self) -> str:
        return repr(self._real)


class Tripwire(_StandIn):
    def __init__(self, real: Any, rule: Rule) -> None:
        super().__init__(real, _rule=rule)

    @property
    def _numba_type_(self) -> Any:
        """Asked for if numba compiles a function during a tick. It must see the real one."""
        target = sys.modules["numba.core.registry"].cpu_target
        return target.typing_context.resolve_value_type(self._real)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        rule = self._rule
        if rule.applies(*arguments, **named):
            ALARM.trip(f"{rule.name} {rule.cause}", rule.remedy, sys._getframe(1))
        return self._real(*arguments, **named)


class _RandomClass(_StandIn):
    """A generator that a system makes and seeds is sound, but for the methods that call libm."""

    def __call__(self, x: Any = None) -> random.Random:
        made = random.Random(x)
        for name in filter(partial(hasattr, made), LIBM_DRAWS):
            rule = Rule(f"random.Random.{name}", LIBM, draw_remedy(name))
            setattr(made, name, Tripwire(getattr(made, name), rule))
        if x is None:
            rule = Rule("a random.Random with no seed", RANDOM, ANY_RANDOM)
            unseeded = {name: Tripwire(getattr(made, name), rule) for name in _BITS}
            vars(made).update(unseeded, seed=partial(_seed, made))
        return made


_BITS = ("random", "getrandbits")


def _seed(made: random.Random, a: Any = None, version: int = 2) -> None:
    random.Random.seed(made, a, version)
    for name in _BITS if a is not None else ():
        vars(made).pop(name, None)


class _Advancing(_StandIn):
    """An iterator or a random generator, which every use changes."""

    def __init__(self, real: Any, place: Place) -> None:
        remedy = ANY_RANDOM if _is_generator(real) else "Keep a count or an index in a tw.State."
        super().__init__(real, _rule=Rule(f"this changes `{place}`, which", _NOT_SAVED, remedy))

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._real, name)
        return Tripwire(value, self._rule) if callable(value) and name[0] != "_" else value

    def __iter__(self) -> "_Advancing":
        return self

    def __next__(self) -> Any:
        ALARM.trip(f"{self._rule.name} {self._rule.cause}", self._rule.remedy, sys._getframe(1))
        return next(self._real)


class _Module(Module):
    """A class of module, so that numba compiles functions that name it."""

    def __init__(self, real: Module, members: dict[str, Any]) -> None:
        super().__init__(real.__name__)
        vars(self).update(members, _real=real)

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._real, name)
        # Made on demand, as numpy imports its `random` only when that is asked for.
        if name in HOLDERS.get(self.__name__, ()):
            RULES.catch_up()
            value = vars(self)[name] = _holder(value)
        elif self.__name__ in ("numpy", "math"):
            vars(self)[name] = value
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._real, name, value)


def _is_generator(value: object) -> bool:
    kind = type(value)
    is_numpys = kind.__name__ in ("Generator", "RandomState") and "numpy" in kind.__module__
    return is_numpys or issubclass(kind, random.Random)


def _advances(value: object) -> bool:
    kind = type(value)
    is_iterator = kind.__module__ in ("builtins", "itertools") and hasattr(kind, "__next__")
    return kind is GeneratorType or is_iterator or _is_generator(value)


def _function(real: Any, rule: Rule) -> Any:
    return _RandomClass(real) if real is random.Random else Tripwire(real, rule)


def _holder(real: Any) -> Any:
    rules = RULES.members.get(id(real), {})
    members = {name: _function(getattr(real, name), rule) for name, rule in rules.items()}
    return _Module(real, members) if isinstance(real, Module) else _StandIn(real, **members)


def risky_names(value: object) -> set[str]:
    """The attributes of a module or class that are forbidden, or lead to what is."""
    held = HOLDERS.get(vars(value).get("__name__", ""), ()) if type(value) is Module else ()
    return {*RULES.members.get(id(value), ()), *held}


def stand_in_for(value: Any, place: Place, wanted: Callable[[set[str]], bool]) -> Any:
    """None if it needs none. `wanted` says whether code might use any of these attributes."""
    if rule := RULES.of(value):
        return _function(value, rule)
    if names := risky_names(value):
        return _holder(value) if wanted(names) else None
    if timers := clock_rules(value):
        members = {name: Tripwire(getattr(value, name), rule) for name, rule in timers.items()}
        return _StandIn(value, **members)
    if _advances(value):
        return _Advancing(value, place)
    if type(value) in _METHODS and _advances(value.__self__):
        return Tripwire(value, _Advancing(value.__self__, place)._rule)
    if type(value) is partial and (inner := stand_in_for(value.func, place, wanted)) is not None:
        return partial(inner, *value.args, **value.keywords)
    return None
