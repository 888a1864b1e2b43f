"""Frames, levels and the config, as their files have them. The bounds also keep out NaN."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

FILE_BYTES_MAX = 4 * 2**20
WIDTH_MIN, REACH_PX = 16, 1_000_000
THINGS_MAX = 4096
DELAY_SECONDS_MAX = 600
DISTANCE_MAX = 1000
# From here, a frame of difficulty 0 still has a weight that a float can hold.
RAMP_MAX = 50

ObstacleType = Literal["static", "destructible", "hazard", "decoration"]
_Word = Annotated[str, Meta(max_length=256)]
_Line = Annotated[str, Meta(max_length=1024)]
_Tags = Annotated[tuple[_Word, ...], Meta(max_length=256)]
_Number = Annotated[float, Meta(ge=-REACH_PX, le=REACH_PX)]
_Side = Annotated[float, Meta(ge=0, le=REACH_PX)]
_Width = Annotated[int, Meta(ge=WIDTH_MIN, le=REACH_PX)]
_Points = Annotated[int, Meta(ge=-(10**9), le=10**9)]
_Ramp = Annotated[float, Meta(ge=0, le=RAMP_MAX)]


class Point(Struct, frozen=True, gc=False):
    x: _Number = 0.0
    y: _Number = 0.0


class Size(Struct, frozen=True, gc=False):
    width: _Side = 32.0
    height: _Side = 32.0


class Collision(Struct, frozen=True, gc=False):
    enabled: bool = True
    damage: _Points = 0


class FrameObstacle(Struct, frozen=True, gc=False):
    position: Point
    type: ObstacleType = "static"
    sprite: _Line = ""
    size: Size = Size()
    collision: Collision = Collision()
    # With 0 it is indestructible.
    health: Annotated[int, Meta(ge=0, le=10**9)] = 0


class FrameEnemy(Struct, frozen=True, gc=False):
    tag: Annotated[str, Meta(min_length=1, max_length=256)]
    position: Point = Point()
    spawn_delay: Annotated[float, Meta(ge=0, le=DELAY_SECONDS_MAX)] = 0.0


class FrameLayer(Struct, frozen=True, gc=False):
    sprite: _Line = ""
    parallax_factor: _Number = 1.0
    scroll_speed: _Number = 1.0


class Background(Struct, frozen=True, gc=False):
    layers: Annotated[tuple[FrameLayer, ...], Meta(max_length=64)] = ()


class SpawnRules(Struct, frozen=True, gc=False):
    min_distance_from_last: Annotated[int, Meta(ge=0, le=DISTANCE_MAX)] = 0
    max_frequency: Annotated[float, Meta(ge=0, le=1000)] = 1.0
    requires_tags: _Tags = ()


class Frame(Struct, frozen=True, gc=False):
    """A stretch of world. In a library, `uuid` is in lower case and `width` is filled in."""

    uuid: _Word
    name: _Line
    difficulty: Annotated[float, Meta(ge=0, le=10)]
    obstacles: Annotated[tuple[FrameObstacle, ...], Meta(max_length=THINGS_MAX)]
    description: str = ""
    tags: _Tags = ()
    width: _Width = 0
    spawn_rules: SpawnRules = SpawnRules()
    enemies: Annotated[tuple[FrameEnemy, ...], Meta(max_length=THINGS_MAX)] = ()
    background: Background = Background()
    # Its file, within the content. The key is one that no author would use.
    path: str = field(default="", name="tw:path")


class Level(Struct, frozen=True, gc=False):
    """In a library its UUIDs are in lower case, and `frames` has only those that exist."""

    uuid: Annotated[str, Meta(min_length=1, max_length=256)]
    name: _Line
    frames: Annotated[tuple[_Word, ...], Meta(max_length=65_536)]
    author: str = ""
    description: str = ""
    target_difficulty: _Ramp = 5.0
    is_endless: bool = False
    path: str = field(default="", name="tw:path")
    # With the missing ones too, so that a save keeps its place when a frame comes or goes.
    listed: tuple[str, ...] = field(default=(), name="tw:listed")


class EndlessMode(Struct, frozen=True, gc=False):
    difficulty_increase_rate: _Ramp = 0.1
    max_difficulty: _Ramp = 10.0


class Config(Struct, frozen=True, gc=False):
    frame_width_default: _Width = 800
    endless_mode: EndlessMode = EndlessMode()
