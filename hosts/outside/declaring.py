"""`@game.source` and `@game.follower`, and the services that they stand for."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Literal, NamedTuple, get_args, get_type_hints

from tickwork.hosts.outside.kept import Profile, Settings, check_kept, kind_of
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.declared import Event, Order
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.routines import Function
from tickwork.kernel.systems.typed.describing import describe

_TAKEN = ("kernel", "host", "autopilot", "script", "render", "audio", "input")
BRIDGES_MAX = 16


class ScriptedOrder(Order):
    """One that game.toml declares, and a Lua scene carries out."""


class Bridge(NamedTuple):
    """A function of the game's that runs beside the world."""

    kind: Literal["source", "follower"]
    function: Callable[..., Any]

    def events(self) -> dict[str, type[Event]]:
        """Those that a follower takes, by name."""
        if self.kind == "source":
            return {}
        names = list(inspect.signature(self.function).parameters)
        hint = get_type_hints(self.function).get(names[0]) if len(names) == 1 else None
        kinds = get_args(hint) or (hint,)
        if not all(isinstance(kind, type) and Event in kind.__mro__[1:] for kind in kinds):
            raise WorldError(
                f"the follower {self.function.__name__} takes one parameter, annotated as a "
                "tw.Event of yours or as several: `event: Won | Lost`. It cannot see the world, "
                "so put what it needs in the event."
            )
        return {kind.NAME: kind for kind in kinds}

    def check(self) -> None:
        from tickwork.hosts.outside.link import Link

        hints = get_type_hints(self.function)
        taken = [hints.get(name, Link) for name in inspect.signature(self.function).parameters]
        if self.kind == "source" and taken not in ([], [Link]):
            raise WorldError(
                f"the source {self.function.__name__} takes nothing, or `link: tw.Link`. It "
                "cannot see the world: it sends orders, and their handlers do."
            )
        self.events()


class Outward(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        # By the name of the service.
        self.bridges: dict[str, Bridge] = {}

    def source(self, function: Function) -> Function:
        """Decorate a function that yields `tw.Order`s, or sends them by a `tw.Link`.

        It runs in a process of its own in live play only, and may block or be async.
        """
        self.add_bridge(Bridge("source", function))
        return function

    def follower(self, function: Function) -> Function:
        """Decorate a function that is called with each confirmed `tw.Event` of the type it names.

        It runs in a process of its own in live play only, and may block or be async.
        """
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise WorldError(f"the follower {function.__name__} cannot yield. Only a source can.")
        self.add_bridge(Bridge("follower", function))
        return function

    def add_bridge(self, bridge: Bridge) -> None:
        name = getattr(bridge.function, "__name__", "").lower().strip("_")
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name) or name in _TAKEN:
            raise WorldError(
                f"a {bridge.kind} is a service named after its function, and {name!r} will not do. "
                f"Use up to 32 of a-z, 0-9 and _, and none of {', '.join(_TAKEN)}."
            )
        if self.bridges.setdefault(name, bridge) != bridge:
            raise WorldError(f"two sources or followers are named {name}. Rename one.")
        if len(self.bridges) > BRIDGES_MAX:
            raise WorldError(f"a game may have {BRIDGES_MAX} sources and followers at most")

    @cached_property
    def settings(self) -> Any:
        """What draw functions are given: the defaults, until a live run puts in the user's."""
        kind = kind_of(self, Settings)
        return kind and kind()

    def settings_by_type(self) -> dict[type, object]:
        return (
            dict.fromkeys((type(self.settings), Settings), self.settings) if self.settings else {}
        )

    @contextmanager
    def default_settings(self) -> Iterator[None]:
        """For an autopilot, which may work a menu, and must play alike for every user."""
        users = self.settings
        self.settings = users and type(users)()
        try:
            yield
        finally:
            self.settings = users

    def outward_info(self) -> dict[str, Any]:
        """The declared orders and events, for `GameInfo`. It also checks all that faces outward."""
        check_kept(self)
        for bridge in self.bridges.values():
            bridge.check()
            self.declare(*bridge.events().values())
        events = self.named(Event).values()
        settings: Any = kind_of(self, Settings)
        profile: Any = kind_of(self, Profile)
        orders: dict[str, Any] = {name: kind for name, (kind, _) in self.handlers.items()}
        return {
            "scripted_orders": list(self.named(ScriptedOrder)),
            "settings": describe(settings) if settings else {},
            "profile": describe(profile) if profile else {},
            "profile_state": profile.__name__ if profile else "",
            "orders": {name: describe(kind) for name, kind in orders.items()},
            "events": {kind.NAME: describe(kind) for kind in events},
        }
