"""What keys, clicks and pads do to the ability bars."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tickwork.kernel.systems.looking import reading
from tickwork.messages.menus import Stroke

if TYPE_CHECKING:
    from tickwork.hosts.kit.bar import Bar
    from tickwork.hosts.kit.console import Console
    from tickwork.hosts.kit.rows import Identity, Row
    from tickwork.hosts.menus.layout import Point

_PAD_STEPS = {"left_shoulder": -1, "right_shoulder": 1, "dpad_left": -1, "dpad_right": 1}
_MEANINGS = {"a": "accept", "b": "cancel", "enter": "accept", "escape": "cancel"}
_KEY_STEPS = {"left": -1, "right": 1}
_KEYBOARD = -1


class Steering:
    def __init__(self, console: "Console") -> None:
        self._console = console
        # By device and name, each input that began a charge or a held channel and is still down.
        self._held: dict[tuple[int, str], tuple[Bar, Row]] = {}
        # By name, the row that each key or button last pressed, and where the pointer was.
        self._last: dict[str, tuple[Identity, Point]] = {}

    def wanted(self) -> tuple[tuple[str, ...], tuple[tuple[int, str], ...]]:
        """The keys, and the players' pad inputs, that there is a use for now."""
        keys: set[str] = set()
        pads: set[tuple[int, str]] = set()
        for bar in filter(lambda bar: bar.rows, self._bars()):
            is_chosen = bool(bar.aiming or bar.find(bar.selection.focus))
            keys |= {*_KEY_STEPS, *("enter", "escape") * is_chosen} - bar.read.bound_keys
            names = {*_PAD_STEPS, *("a", "b") * is_chosen} - bar.read.bound_pads
            if bar.aiming:
                keys |= {"mouse_left", "mouse_right", "escape"}
                names |= {"left_shoulder", "right_shoulder", "a", "b"}
            keys.update(row.key for row in bar.rows if row.key)
            names.update(row.pad for row in bar.rows if row.pad)
            pads.update((bar.player, name) for name in names)
        return tuple(sorted(keys)), tuple(sorted(pads))

    def strike(self, stroke: Stroke) -> None:
        device = stroke.player if stroke.what.startswith("pad") else _KEYBOARD
        switch = device, stroke.name or "mouse_left"
        if stroke.what in ("key_up", "pad_up", "release"):
            self._let_go(switch)
        elif stroke.what == "leave":
            for each in [each for each in self._held if each[0] == _KEYBOARD]:
                self._let_go(each)
        elif (screen := self._console.shown.screen) and not screen.paused:
            assert screen._world is not None
            with reading(screen._world):
                used = self._pad(stroke) if device != _KEYBOARD else self._key(stroke)
            if used and used[1].is_released:
                self._held[switch] = used

    def _let_go(self, switch: tuple[int, str]) -> None:
        if held := self._held.pop(switch, None):
            old, row = held
            # The bar as it is now has the game's newest hook, and the world after any reload.
            bars = [each for each in self._bars() if each.actor_id == old.actor_id]
            bar = next((each for each in bars if each.player == old.player), old)
            with reading(bar.read.world):
                bar.release(row)

    def _bars(self, player: int | None = None) -> "list[Bar]":
        """From the front."""
        bars = [bar for bar in reversed(self._console.shown.bars) if player in (None, bar.player)]
        return sorted(bars, key=lambda bar: not bar.is_choice)

    def _rows(self, player: int | None = None) -> "Iterator[tuple[Bar, Row]]":
        return ((bar, row) for bar in self._bars(player) for row in bar.rows)

    def _key(self, stroke: Stroke) -> "tuple[Bar, Row] | None":
        console = self._console
        aimed = next(((bar, bar.aiming) for bar in self._bars() if bar.aiming), None)
        if stroke.what == "press":
            button = console.button_at(stroke.place)
            # A card may be both a button and a target.
            is_own = aimed and button and button.row is aimed[1]
            if aimed and not is_own and aimed[0].pointed_at(aimed[1], in_picture=True):
                return aimed[0].click(aimed[1], in_picture=True)
            return self._press(stroke, button.bar, button.row) if button else None
        if aimed and stroke.name == "mouse_left":
            return aimed[0].click(aimed[1])
        if aimed and stroke.name in ("escape", "mouse_right"):
            aimed[0].give_up()
            return None
        if found := next((each for each in self._rows() if each[1].key == stroke.name), None):
            return self._press(stroke, *found)
        front = aimed[0] if aimed else next((bar for bar, _ in self._rows()), None)
        return self._steer(front.player, stroke.name, _KEY_STEPS) if front else None

    def _press(self, stroke: Stroke, bar: "Bar", row: "Row") -> "tuple[Bar, Row] | None":
        """Not a card that slid under a double click, nor a choice that opened under a busy key."""
        is_click = stroke.what == "press"
        identity, place = self._last.get(stroke.name, (row.identity, stroke.place))
        is_in_place = math.dist(place, stroke.place) < bar.brush.m.gap * 2
        if (
            stroke.rapid
            and identity != row.identity
            and (is_in_place if is_click else bar.is_choice)
        ):
            return None
        self._last[stroke.name] = row.identity, stroke.place
        return bar.strike(row, by_key=not is_click)

    def _pad(self, stroke: Stroke) -> "tuple[Bar, Row] | None":
        rows = list(self._rows(stroke.player))
        is_aiming = any(bar.aiming for bar, _ in rows)
        steers = is_aiming and (stroke.name in _PAD_STEPS or stroke.name in _MEANINGS)
        for bar, row in rows:
            if row.pad == stroke.name and (not steers or row is bar.aiming):
                return bar.strike(row, by_key=False)
        return self._steer(stroke.player, stroke.name, _PAD_STEPS)

    def _steer(self, player: int, name: str, steps: dict[str, int]) -> "tuple[Bar, Row] | None":
        """Move among the targets of the row that is being aimed, or else among the rows."""
        selection, rows = self._console.selection(player), list(self._rows(player))
        # An open choice is to be answered first.
        rows = [each for each in rows if each[0].is_choice or each[0].aiming] or rows
        # A game that draws its own buttons has given them the order in which they are read.
        buttons = {each.row.identity: at for at, each in enumerate(self._console.shown.buttons)}
        rows.sort(key=lambda each: buttons.get(each[1].identity, len(buttons)))
        identities = [row.identity for _, row in rows]
        chosen, meaning = selection.aiming or selection.focus, _MEANINGS.get(name)
        at = identities.index(chosen) if chosen in identities else None
        if at is not None and meaning == "accept":
            return rows[at][0].strike(rows[at][1], by_key=False)
        if at is not None and selection.aiming:
            if name in steps:
                rows[at][0].step_target(rows[at][1], steps[name])
            elif meaning == "cancel":
                rows[at][0].give_up()
        elif rows and name in steps:
            at = min(steps[name], 0) if at is None else at + steps[name]
            selection.focus = identities[at % len(rows)]
            self._console.play(rows[0][0].brush.theme, "move")
        elif meaning == "cancel":
            selection.focus = None
        return None
