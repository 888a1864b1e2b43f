"""How much work goes into a 3D picture. It is the viewer's choice, and no part of the world."""

from collections.abc import Mapping
from typing import Annotated, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from tickwork.messages.errors import suggest

Preset = Literal["low", "medium", "high", "ultra"]


class Quality(Struct, frozen=True, forbid_unknown_fields=True):
    # The 3D picture's size, as a share of the window's along each side.
    scale: Annotated[float, Meta(ge=0.25, le=2)] = 1.0
    samples: Literal[1, 4] = 4
    # Along a cascade's side. With no cascades there are no shadows.
    shadow_size: Annotated[int, Meta(ge=128, le=8192)] = 1536
    cascades: Annotated[int, Meta(ge=0, le=4)] = 4
    # The mirrored picture's size, as a share of the 3D one's. With 0, water mirrors only the sky.
    reflection: Annotated[float, Meta(ge=0, le=1)] = 0.5
    # Multiplies the distances at which things get coarser.
    detail: Annotated[float, Meta(ge=0.1, le=4)] = 1.0
    # Multiplies the number of blades.
    grass: Annotated[float, Meta(ge=0, le=4)] = 1.0
    # Along a side of the sky's light for shiny things.
    sky_size: Literal[32, 64, 128, 256] = 128
    anisotropy: Literal[1, 2, 4, 8, 16] = 4
    ssao: bool = True
    bloom: bool = True


PRESETS: dict[Preset, Quality] = {
    "low": Quality(1.0, 1, 512, 2, 0.0, 0.4, 0.1, 32, 1, False, False),
    "medium": Quality(1.0, 1, 1024, 3, 0.35, 0.7, 0.5, 64, 2),
    "high": Quality(),
    "ultra": Quality(1.0, 4, 4096, 4, 1.0, 1.6, 2.0, 256, 16),
}
Level = Literal["auto", Preset]
LEVELS: tuple[Level, ...] = get_args(Level)


def changed(quality: Quality, changes: Mapping[str, float | bool]) -> Quality:
    """Raises `ValueError` for a setting or a value that there is not."""
    for name in changes.keys() - set(Quality.__struct_fields__):
        remedy = suggest(name, Quality.__struct_fields__)
        raise ValueError(f"there is no quality setting {name[:80]!r}. {remedy}")
    whole = {name: int(value) for name, value in changes.items() if _is_whole(value)}
    try:
        return msgspec.convert({**msgspec.structs.asdict(quality), **changes, **whole}, Quality)
    except msgspec.ValidationError as error:
        name = str(error).rpartition("$.")[2].rstrip("`")
        raise ValueError(f"{name} is {_allowed(name)}, not {changes[name]!r:.80}") from None


def _is_whole(value: object) -> bool:
    """A slider gives 2.0 for 2."""
    return isinstance(value, float) and value.is_integer()


def _allowed(name: str) -> str:
    options = get_args(Quality.__annotations__[name])
    if not options:
        return "true or false"
    if isinstance(limits := options[-1], Meta):
        return f"a {'whole ' * (options[0] is int)}number from {limits.ge} to {limits.le}"
    return f"one of {', '.join(map(str, options))}"
