"""The mouse, its wheel and fingers."""

from tickwork.messages.orders import AnyOrder, MoveMouse, MovePointer, MoveTouch, TurnWheel
from tickwork.messages.window import Place, WindowEvent

# The mouse and the screen are the first player's.
_PLAYER = 0
_WHEEL_KEYS = (("wheel_left", "wheel_right"), ("wheel_down", "wheel_up"))


def move_to(place: Place, exact: bool = False) -> MovePointer:
    screen = place.screen_x, place.screen_y
    return MovePointer(_PLAYER, place.x, place.y, screen, place.inside, place.pane, exact)


def pointer_orders(event: WindowEvent) -> list[AnyOrder]:
    place = event.place
    if event.what == "wheel":
        return [TurnWheel(_PLAYER, *event.wheel)]
    if event.what == "move":
        return [MoveMouse(_PLAYER, *event.wheel)]
    if place is None:
        return []
    if event.what == "point":
        return [move_to(place)]
    screen, ended = (place.screen_x, place.screen_y), event.what == "lift"
    return [MoveTouch(_PLAYER, event.finger, place.x, place.y, screen, place.pane, ended)]


class Notches:
    """The wheel as keys. A touchpad turns it by fractions, which add up to a tap."""

    def __init__(self) -> None:
        self._turned = [0.0, 0.0]

    def taps(self, wheel: tuple[float, float]) -> list[str]:
        keys = []
        for axis, turn in enumerate(wheel):
            total = turn + (self._turned[axis] if self._turned[axis] * turn >= 0 else 0.0)
            if abs(total) >= 1:
                keys.append(_WHEEL_KEYS[axis][total > 0])
            self._turned[axis] = total - int(total)
        return keys
