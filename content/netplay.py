"""How a game is played online, which is the manifest's `[netplay]` table."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class NetOptions(Struct, frozen=True, forbid_unknown_fields=True):
    mode: Literal["rollback", "authority"] = "rollback"
    # The least that a match begins with and the most that it seats, or one number for both.
    # They have no `Meta`, since msgspec crashes on a bounded number in a union with a pair.
    players: int | tuple[int, int] | None = None
    # From a press to its tick. Each one is a tick less to predict.
    delay_ticks: Annotated[int, Meta(ge=0, le=30)] = 2
    # How far a client predicts past what the server has told, before it waits.
    window_ticks: Annotated[int, Meta(ge=1, le=120)] = 30
    # Under server authority.
    views_per_second: Annotated[int, Meta(ge=1, le=60)] = 20
    spectators: Annotated[int, Meta(ge=0, le=64)] = 8
    # Whether a newcomer may take a free seat during a match. One who left may always return.
    late_join: bool = True
    # The scene that a match begins in, if it is not the game's first.
    scene: str = ""
    # Whether any player may push, pop or switch the scene for all, as a menu does.
    scene_orders: bool = True
    # False for a game that draws its own lobby, results and errors.
    screens: bool = True
