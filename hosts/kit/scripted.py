"""The widgets that a script's drawing asks for, as plain data."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from tickwork.hosts.authoring.screen import Screen
from tickwork.hosts.kit.bar import Bar
from tickwork.hosts.kit.cues import Cue
from tickwork.hosts.kit.kit import Kit
from tickwork.hosts.kit.rows import Row
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import from_plain
from tickwork.kernel.systems.looking import reading
from tickwork.messages.drawing import AnyShape, Look, Widget
from tickwork.messages.errors import GameFault, TickworkError, suggest
from tickwork.messages.menus import Theme

NAMES = (
    "pool_bar", "pool_bars", "cast_bar", "cast_bars", "stat", "effects", "ability_bar", "choices",
    "cues", "target", "button", "overlay",
)  # fmt: skip
_OF_THE_KIT = ("player", "side", "sees", "theme", "colors", "icons", "zoom")
_ACTORS = ("actor", "side", "source", "aim")
_BUTTONS = ("at", "size", "anchor", "ability", "source")
CUES_MAX = 1024
# Options come from outside, so they are the likely cause of any of these.
_MISTAKES = TickworkError, TypeError, ValueError, LookupError, AttributeError, ArithmeticError


def with_widgets(screen: Screen, shapes: list[AnyShape]) -> list[AnyShape]:
    """The shapes, with what each `Widget` draws in its place."""
    assert screen._world is not None
    own, worker = screen.shapes, _Worker(screen, [each for each in shapes if type(each) is Look])
    screen.shapes = []
    try:
        with reading(screen._world):
            for shape in shapes:
                if type(shape) is Widget:
                    worker.draw(shape)
                else:
                    screen.shapes.append(shape)
        return screen.shapes
    finally:
        screen.shapes, screen._setting = own, None


@cache
def _parameters(name: str) -> tuple[str, ...]:
    if name in ("button", "overlay"):
        return _BUTTONS if name == "button" else ("brief",)
    own = tuple(inspect.signature(getattr(Kit, name)).parameters)[1:]
    return tuple(each for each in own if each not in ("only", "hand"))


class _Worker:
    def __init__(self, screen: Screen, looks: list[Look]) -> None:
        assert screen._world is not None
        self._screen, self._world, self._looks = screen, screen._world, looks
        self._kit: tuple[dict[str, Any], Kit] | None = None
        # The last, and whether that was asked for a choice when none is open.
        self._bar: Bar | None = None
        self._is_closed = False
        # So that widgets over one actor stack, whatever their options.
        self._stacked: dict[int, float] = {}

    def draw(self, widget: Widget) -> None:
        try:
            if widget.name not in NAMES:
                raise WorldError(f"there is no such widget. {suggest(widget.name, NAMES)}")
            known = (*_parameters(widget.name), *_OF_THE_KIT, "frozen")
            if unknown := next((name for name in widget.options if name not in known), None):
                raise WorldError(f"it has no option {unknown!r:.80}. {suggest(unknown, known)}")
            self._screen._setting = widget.setting
            self._call(
                widget.name, {name: self._typed(name, v) for name, v in widget.options.items()}
            )
        except _MISTAKES as error:
            place = f"{widget.place}: " if widget.place else ""
            raise GameFault(f"{place}kit:{widget.name:.80}: {error}") from None

    def _call(self, name: str, options: dict[str, Any]) -> None:
        is_frozen = bool(options.pop("frozen", False))
        common = {key: options.pop(key) for key in _OF_THE_KIT if key in options}
        if name in ("button", "overlay") and self._is_closed:
            return
        if name == "overlay":
            self._last_bar().overlay(**options)
        elif name == "button":
            if row := self._row(options.pop("ability", None), options.pop("source", None)):
                look = self._last_bar().button(row, **options)
                self._last_bar().outline(row, look)
        else:
            if self._kit is None or self._kit[0] != common:
                self._kit = common, Kit(self._screen, **common)
                self._kit[1]._stacked, self._kit[1]._stage.shapes = self._stacked, self._looks
            if "actor" in _parameters(name):  # a table cannot hold a nil
                options.setdefault("actor", None)
            self._kit[1]._stage.is_frozen = is_frozen
            made = getattr(self._kit[1], name)(**options)
            if name in ("ability_bar", "choices"):
                self._bar, self._is_closed = made, made is None

    def _last_bar(self) -> Bar:
        if self._bar is None:
            raise WorldError("it comes after an ability_bar, and there was none")
        return self._bar

    def _row(self, ability: str | None, source: Entity | None) -> Row | None:
        rows = (row for row in self._last_bar().rows if ability in (None, row.ability))
        return next((row for row in rows if source in (None, row.source, row.option)), None)

    def _typed(self, name: str, value: Any) -> Any:
        value = from_plain(value, self._world)
        if name in _ACTORS and type(value) is int:
            return self._world.entity(value)
        if name == "theme":
            return msgspec.convert(value or {}, Theme)
        if name == "cues":
            if len(value) > CUES_MAX:
                raise WorldError(f"it takes {CUES_MAX} cues at most")
            return [_cue(each) for each in value]
        if value == [] and name in ("fill", "colors", "icons"):  # an empty table
            return {}
        if name == "sees":
            return [self._typed("actor", each) for each in value]
        return tuple(value) if name in ("at", "size", "aim") and isinstance(value, list) else value


def _cue(fields: Any) -> Cue:
    known = [name for name in Cue.__dataclass_fields__ if name != "draw"]
    if not isinstance(fields, Mapping):
        raise WorldError(f"a cue is a table of its fields, not {fields!r:.80}")
    if unknown := next((name for name in fields if name not in known), None):
        raise WorldError(f"a cue has no field {unknown!r:.80}. {suggest(str(unknown), known)}")
    return Cue(**fields)
