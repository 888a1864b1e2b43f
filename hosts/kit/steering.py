"""What keys, clicks and pads do to the ability bars."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tickwork.messages.menus import Stroke

if TYPE_CHECKING:
    from tickwork.hosts.kit.bar import Bar
    from tickwork.hosts.kit.console import Console
    from tickwork.hosts.kit.rows import Row

_STEPS = {"left_shoulder": -1, "right_shoulder": 1}
_GIVING_UP = ("escape", "mouse_right")
_KEYBOARD = -1


class Steering:
    def __init__(self, console: "Console") -> None:
        self._console = console
        # By device and name, each input that began a charge or a held channel and is still down.
        self._held: dict[tuple[int, str], tuple[Bar, Row]] = {}

    def wanted(self) -> tuple[tuple[str, ...], tuple[tuple[int, str], ...]]:
        """The keys, and the players' pad inputs, that there is a use for now."""
        keys: set[str] = set()
        pads: set[tuple[int, str]] = set()
        for bar in self._bars():
            keys.update(row.key for row in bar.rows if row.key)
            focus = self._console.selection(bar.player).focus
            names = {*_STEPS, *(("a", "b") if bar.find(focus) else ())} - bar.read.bound_pads
            if bar.aiming:
                keys.update(("mouse_left", *_GIVING_UP))
                names |= {*_STEPS, "a", "b"}
            names.update(row.pad for row in bar.rows if row.pad)
            pads.update((bar.player, name) for name in names if bar.rows)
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
            with screen._world.reading():
                used = self._pad(stroke) if device != _KEYBOARD else self._key(stroke)
            if used and used[1].is_released:
                self._held[switch] = used

    def _let_go(self, switch: tuple[int, str]) -> None:
        if held := self._held.pop(switch, None):
            old, row = held
            # The bar as it is now has the game's newest hook, and the world after any reload.
            bars = [each for each in self._bars() if each.actor_id == old.actor_id]
            bar = next((each for each in bars if each.player == old.player), old)
            with bar.read.world.reading():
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
            return button.bar.strike(button.row, by_key=False) if button else None
        if aimed and stroke.name == "mouse_left":
            return aimed[0].click(aimed[1])
        if aimed and stroke.name in _GIVING_UP:
            aimed[0].give_up()
            return None
        found = next((each for each in self._rows() if each[1].key == stroke.name), None)
        return found[0].strike(found[1]) if found else None

    def _pad(self, stroke: Stroke) -> "tuple[Bar, Row] | None":
        selection, name = self._console.selection(stroke.player), stroke.name
        rows = list(self._rows(stroke.player))
        aimed = next(((bar, row) for bar, row in rows if row is bar.aiming), None)
        if aimed and name in _STEPS:
            aimed[0].step_target(aimed[1], _STEPS[name])
        elif aimed and name == "b" != aimed[1].pad:
            aimed[0].give_up()
        elif aimed and name in ("a", aimed[1].pad):
            return aimed[0].strike(aimed[1], by_key=False)
        elif own := next((each for each in rows if each[1].pad == name), None):
            return own[0].strike(own[1], by_key=False)
        elif rows:
            identities = [row.identity for _, row in rows]
            at = identities.index(selection.focus) if selection.focus in identities else None
            if name in _STEPS:
                at = min(_STEPS[name], 0) if at is None else at + _STEPS[name]
                selection.focus = identities[at % len(rows)]
                self._console.play(rows[0][0].brush.theme, "move")
            elif name == "b":
                selection.focus = None
            elif name == "a" and at is not None:
                return rows[at][0].strike(rows[at][1], by_key=False)
        return None
