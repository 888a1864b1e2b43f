"""Reading one frame, level or config. A bad one raises `Flaw`."""

import re
from typing import TypeVar, get_args

from msgspec.structs import replace

from tickwork.content.reading import SAVE_AGAIN, Flaw, parse_json
from tickwork.content.worldgen.definitions import (
    FILE_BYTES_MAX,
    Config,
    Frame,
    Level,
    ObstacleType,
)

T = TypeVar("T")
_UUID_V4 = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}")


def read_config(data: bytes) -> Config:
    return _parsed(data, Config)


def read_level(data: bytes, path: str) -> Level:
    level = _parsed(data, Level)
    listed = tuple(map(folded, level.frames))
    if not folded(level.uuid):
        raise Flaw("it is blank. Give the level an id of its own.", "uuid")
    return replace(level, uuid=folded(level.uuid), frames=listed, listed=listed, path=path)


def read_frame(data: bytes, path: str, width_default: int) -> Frame:
    frame = _parsed(data, Frame)
    uuid, width = folded(frame.uuid), frame.width or width_default
    if not _UUID_V4.fullmatch(uuid):
        raise Flaw(
            f"{frame.uuid!r} is not a version 4 UUID, xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx in hex "
            "with 8, 9, a or b for y. Make one with `uuidgen`.",
            "uuid",
        )
    if (count := len(frame.obstacles) + len(frame.enemies)) > width:
        raise Flaw(
            f"{count:,} obstacles and enemies in {width:,} pixels would flood the game; the limit "
            "is one a pixel. Widen the frame.",
            "width",
        )
    return replace(frame, uuid=uuid, width=width, path=path)


def folded(uuid: str) -> str:
    return uuid.strip().lower()


def _parsed(data: bytes, shape: type[T]) -> T:
    if len(data) > FILE_BYTES_MAX:
        raise Flaw(f"it has {len(data):,} bytes; the limit is {FILE_BYTES_MAX:,}. Split it.")
    try:
        return parse_json(data, shape)
    except Flaw as flaw:
        is_type = bool(flaw.places) and flaw.places[0].endswith(".type")
        remedy = f"Use one of: {', '.join(get_args(ObstacleType))}." if is_type else "Correct it."
        raise Flaw(str(flaw).replace(SAVE_AGAIN, remedy), *flaw.places) from None
