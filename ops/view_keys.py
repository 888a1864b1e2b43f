"""What the keys ask of `tickwork view`."""

from tickwork.messages.protocol import WindowEvents

_KEYS = {
    "left": "left", "a": "left", "right": "right", "d": "right",
    "up": "up", "w": "up", "down": "down", "s": "down",
    "equal": "in", "kp_add": "in", "minus": "out", "kp_subtract": "out",
    "0": "fit", "home": "fit", "tab": "next", "c": "camera", "space": "pause", "escape": "quit",
}  # fmt: skip


class Keys:
    def __init__(self) -> None:
        self._held: set[str] = set()
        self._pressed: set[str] = set()

    def hear(self, events: WindowEvents) -> None:
        for event in events.events:
            if event.what == "blur":
                self._held.clear()
            elif event.what == "down" and event.key in _KEYS:
                self._held.add(_KEYS[event.key])
                self._pressed.add(_KEYS[event.key])
            elif event.what == "up":
                self._held.discard(_KEYS.get(event.key, ""))

    def take(self) -> tuple[set[str], set[str]]:
        """All that is asked for in this tick, and what is newly so."""
        pressed, self._pressed = self._pressed, set()
        return self._held | pressed, pressed
