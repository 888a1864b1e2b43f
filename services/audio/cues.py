"""What a sound event asks for, checked."""

import math
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from tickwork.messages.orders import Fields


class Cue(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A file by `name`, or else a tone of `hertz` that lasts `seconds`."""

    name: Annotated[str, Meta(max_length=255)] = ""
    hertz: Annotated[float, Meta(gt=0, le=20_000)] = 0.0
    seconds: Annotated[float, Meta(gt=0, le=60)] = 0.0
    gain: Annotated[float, Meta(ge=0, le=16)] = 1.0
    pitch: Annotated[float, Meta(ge=1 / 16, le=16)] = 1.0
    # Not bounded here: games work it out from positions, which stray off the screen.
    pan: float = 0.0

    def __post_init__(self) -> None:
        if self.name and (self.hertz or self.seconds):
            raise ValueError("Expected `name` or a tone, not both")
        if not self.name and not (self.hertz and self.seconds):
            raise ValueError("Expected `name`, or both `hertz` and `seconds`")
        if math.isnan(self.pan):
            raise ValueError("Expected a number from -1 to 1 - at `$.pan`")


def read_cue(data: Fields) -> Cue:
    """Raises `ValueError`, with the cause, where `data` is no sound."""
    try:
        return msgspec.convert(data, Cue)
    except msgspec.ValidationError as error:
        raise ValueError(str(error)[:200].replace("`$.", "`")) from None
