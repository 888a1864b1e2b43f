"""How much work goes into a 3D picture. It is the viewer's choice, and no part of the world."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Preset = Literal["low", "medium", "high", "ultra"]


class Quality(Struct, frozen=True, forbid_unknown_fields=True):
    # The 3D picture's size, as a share of the window's along each side.
    scale: Annotated[float, Meta(ge=0.25, le=2)] = 1.0
    samples: Literal[1, 4] = 4
    # Along a cascade's side. With no cascades there are no shadows.
    shadow_size: Annotated[int, Meta(ge=128, le=8192)] = 2048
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
