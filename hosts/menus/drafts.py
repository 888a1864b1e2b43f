"""Half-typed text, and the keyboard that a pad types on."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass

import regex

from tickwork.messages import menus
from tickwork.messages.menus import AnyWidget

# Begins the key of each button of the pad's keyboard. The rest is what the button does.
BOARD = "\0board "
_LOWER = ("1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.-")
_UPPER = ("!?@#&()/:+", "QWERTYUIOP", 'ASDFGHJKL"', "ZXCVBNM;=_")
_COMMANDS = {"shift": "Shift", "space": "Space", "backspace": "Delete", "enter": "Done"}
PAD_COMMANDS = {"x": "backspace", "y": "space", "start": "enter", "left_stick": "shift"}
PAD_COMMANDS |= {"left_shoulder": "left", "right_shoulder": "right"}


@dataclass
class Draft:
    key: str
    text: str
    caret: int
    length_max: int
    on_board: bool = False
    shifted: bool = False

    def insert(self, typed: str) -> None:
        room, fitting = self.length_max - len(self.text), ""
        for character in regex.findall(r"\X", typed):
            if len(fitting) + len(character) > room:
                break
            fitting += character
        self._replace(self.caret, self.caret, fitting)

    def edit(self, key: str, by_words: bool = False) -> None:
        stops = self._stops(r"\s*\S+|\s+" if by_words else r"\X")
        after = min((stop for stop in stops if stop > self.caret), default=self.caret)
        stops = self._stops(r"\S+\s*|\s+") if by_words else stops
        before = max((stop for stop in stops if stop < self.caret), default=0)
        if key == "backspace":
            self._replace(before, self.caret, "")
        elif key == "delete":
            self._replace(self.caret, after, "")
        else:
            moves = {"left": before, "right": after, "home": 0, "end": len(self.text)}
            self.caret = moves.get(key, self.caret)

    def put_caret(self, x: float, width_of: Callable[[str], float]) -> None:
        """Between the two characters nearest to `x`."""
        stops = self._stops(r"\X")
        after = min(bisect_left(stops, x, key=lambda n: width_of(self.text[:n])), len(stops) - 1)
        near = stops[max(after - 1, 0) : after + 1]
        self.caret = min(near, key=lambda stop: abs(width_of(self.text[:stop]) - x))

    def shift_in(self, room: float, width_of: Callable[[str], float]) -> float:
        """How far the text is moved left, so that the caret is in sight."""
        return max(width_of(self.text[: self.caret]) - room, 0)

    def board(self) -> list[AnyWidget]:
        keys: list[AnyWidget] = [
            menus.Button(key=BOARD + name, label=shown, row=-row, repeats=True)
            for row, both in enumerate(zip(_LOWER, _UPPER, strict=True), start=1)
            for name, shown in zip(both[0], both[self.shifted], strict=True)
        ]
        return keys + [
            menus.Button(key=BOARD + name, label=shown, row=-9, repeats=True)
            for name, shown in _COMMANDS.items()
        ]

    def _stops(self, pattern: str) -> list[int]:
        return [0, *(found.end() for found in regex.finditer(pattern, self.text))]

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text, self.caret = self.text[:start] + text + self.text[end:], start + len(text)
