"""The keyboard while a game takes text."""

import re

from tickwork.messages.keys import EDITING_KEYS, FUNCTION_KEYS, MOUSE_BUTTONS, WHEEL_KEYS
from tickwork.messages.orders import AnyOrder, TypeText
from tickwork.messages.window import WindowEvent

_NOT_FOR_TYPING = FUNCTION_KEYS | MOUSE_BUTTONS | WHEEL_KEYS
_BREAKS = re.compile(r"[\t\n\r\x85\u2028\u2029]+")
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")


def is_typed(event: WindowEvent) -> bool:
    """Whether text entry takes it. A key that comes up is left to release whatever it held."""
    is_stroke = event.what in ("down", "repeat") and event.key not in _NOT_FOR_TYPING
    return is_stroke or event.what == "text"


def printable(text: str) -> str:
    """Entry is of one line, and a pasted line break must not pass for Enter."""
    return _UNPRINTABLE.sub("", _BREAKS.sub(" ", text.strip("\r\n")))


class TextEntry:
    def __init__(self) -> None:
        # The key that opened the entry may still be down, and its repeats are not typing.
        self._held_over: set[str] = set()
        self._skips_text = False

    def passed(self, event: WindowEvent) -> None:
        """Note an event that was not typing."""
        if event.what == "down":
            self._held_over.add(event.key)
        elif event.what == "up":
            self._held_over.discard(event.key)
        elif event.what == "blur":
            self._held_over.clear()
        self._skips_text = False

    def orders(self, event: WindowEvent, player: int) -> list[AnyOrder]:
        if event.what == "text":
            skipped, self._skips_text = self._skips_text, False
            text = printable(event.key)
            return [TypeText(player, text)] if text and not skipped else []
        if event.what == "down":
            self._held_over.discard(event.key)
        key = "enter" if event.key == "kp_enter" else event.key
        self._skips_text = event.key in self._held_over
        once = event.what == "repeat" and key in ("enter", "escape")
        return [TypeText(player, key=key)] * (
            key in EDITING_KEYS and not (once or self._skips_text)
        )
