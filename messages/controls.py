"""What a lockstep service is told of the players' input on a tick."""

from msgspec import Struct


class ControlState(Struct, frozen=True, array_like=True):
    value: float
    pressed: bool
    released: bool


TickInput = list[dict[str, ControlState]]
