"""What sound events and components ask for, checked."""

import math
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Struct

from tickwork.messages.orders import Fields

Name = Annotated[str, Meta(max_length=255)]
Gain = Annotated[float, Meta(ge=0, le=16)]
Pitch = Annotated[float, Meta(ge=1 / 16, le=16)]
Ticks = Annotated[int, Meta(ge=0, le=2**40)]
Seconds = Annotated[float, Meta(ge=0, le=1e10)]
Side = Annotated[float, Meta(ge=-1, le=1)]
T = TypeVar("T")


class Cue(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A file by `name`, or else a tone of `hertz` that lasts `seconds`."""

    name: Name = ""
    hertz: Annotated[float, Meta(gt=0, le=20_000)] = 0.0
    seconds: Annotated[float, Meta(gt=0, le=60)] = 0.0
    gain: Gain = 1.0
    pitch: Pitch = 1.0
    # Not bounded here: games work it out from positions, which stray off the screen.
    pan: float = 0.0
    bus: Name = "effects"

    def __post_init__(self) -> None:
        if self.name and (self.hertz or self.seconds):
            raise ValueError("Expected `name` or a tone, not both")
        if not self.name and not (self.hertz and self.seconds):
            raise ValueError("Expected `name`, or both `hertz` and `seconds`")
        if math.isnan(self.pan):
            raise ValueError("Expected a number from -1 to 1 - at `$.pan`")


class Loop(Struct, frozen=True):
    """The fields of a `SoundLoop` that decide what is heard."""

    name: Annotated[str, Meta(min_length=1, max_length=255)]
    began: Ticks
    offset: Seconds
    gain: Gain
    pitch: Pitch
    pan: Side
    bus: Name
    repeats: bool
    loop_start: Ticks
    loop_end: Ticks
    fade_from: Gain
    fade_began: Ticks
    fade_ticks: Ticks
    near: Gain
    side: Side


class Bus(Struct, frozen=True):
    name: Name
    volume: Gain


def checked(data: Fields, kind: type[T]) -> T:
    """Raises `ValueError`, with the cause, where `data` is no `kind`."""
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)[:200].replace("`$.", "`")) from None
