"""The settings of a game's physics, which are the manifest's `[physics]` table."""

from typing import Annotated

from msgspec import Meta, Struct

_Pull = Annotated[float, Meta(ge=-1e9, le=1e9)]


class PhysicsSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # In units a second squared. None is the Earth's, downward.
    gravity: tuple[_Pull, _Pull] | None = None
    # How many units make a metre. The solver's tolerances and bodies' masses go by it.
    meter: Annotated[float, Meta(ge=1e-3, le=1e4)] = 32.0
    substeps: Annotated[int, Meta(ge=1, le=64)] = 4
    sleep: bool = True
