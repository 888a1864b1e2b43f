"""Reading the sprite sheets that Aseprite exports, in JSON of either form."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Literal

from msgspec import Struct, field

from tickwork.content.images import image_size
from tickwork.content.pictures import Picture, Rect
from tickwork.content.reading import Count, Flaw, Place, Read, Source, Whole, at, parse_json

FRAMES_MAX = 2**16
Direction = Literal["forward", "reverse", "pingpong", "pingpong_reverse"]


@dataclass(frozen=True, slots=True)
class Frame:
    name: str
    picture: Picture
    # Where the picture lies in the untrimmed frame, and that frame's size.
    offset: tuple[int, int]
    size: tuple[int, int]
    duration_ms: int


@dataclass(frozen=True, slots=True)
class Tag:
    name: str
    first: int
    last: int
    direction: Direction
    # How many passes it plays, or 0 for no end. Each way of a ping-pong is a pass.
    repeats: int
    data: str

    def frames(self) -> Iterator[int]:
        """The frames as they play. A ping-pong shows the frame that it turns on once."""
        span = range(self.first, self.last + 1)
        span = span[::-1] if self.direction.endswith("reverse") else span
        turns = self.direction.startswith("pingpong") and len(span) > 1
        yield from span
        passes = 1
        while passes != self.repeats:
            span, passes = span[::-1] if turns else span, passes + 1
            yield from span[turns:]


@dataclass(frozen=True, slots=True)
class SliceKey:
    """Holds from `frame` to the next key. `center` and `pivot` are measured within `bounds`."""

    frame: int
    bounds: Rect
    center: Rect | None
    pivot: tuple[int, int] | None


@dataclass(frozen=True, slots=True)
class Slice:
    name: str
    keys: tuple[SliceKey, ...]
    data: str


@dataclass(frozen=True, slots=True)
class Sheet:
    """Aseprite lets tags share a name, and slices too, so they are listed and not keyed."""

    image: str
    frames: tuple[Frame, ...]
    tags: tuple[Tag, ...]
    slices: tuple[Slice, ...]


class _Box(Struct):
    w: Count
    h: Count
    x: Whole = 0
    y: Whole = 0

    def rect(self) -> Rect:
        return Rect(self.x, self.y, self.w, self.h)


class _Point(Struct):
    x: Whole
    y: Whole


class _Frame(Struct, rename="camel"):
    frame: _Box
    filename: str = ""
    rotated: bool = False
    sprite_source_size: _Box | None = None
    source_size: _Box | None = None
    duration: Count = 100


class _Tag(Struct):
    name: str
    to: Count
    first: Count = field(name="from")
    direction: Direction = "forward"
    repeat: Count = 0
    data: str = ""


class _Key(Struct):
    frame: Count
    bounds: _Box
    center: _Box | None = None
    pivot: _Point | None = None


class _Slice(Struct):
    name: str
    keys: list[_Key]
    data: str = ""


class _Meta(Struct, rename="camel"):
    image: str = ""
    frame_tags: list[_Tag] = []
    slices: list[_Slice] = []


class _Sheet(Struct):
    frames: list[_Frame] | dict[str, _Frame]
    meta: _Meta


def read_sheet(path: str, read: Read, place: Place = str) -> Sheet:
    source = Source(path, read, place)
    with source.blamed():
        given = parse_json(data := source.read(), _Sheet)
        if not 0 < len(given.frames) <= FRAMES_MAX:
            raise Flaw(f"it has {len(given.frames):,} frames. Export 1 to {FRAMES_MAX:,}.")
        json.loads(data.decode("utf-8-sig", "replace"), object_pairs_hook=_distinct, parse_int=str)
        image, size = _find_image(given.meta.image, source)
        listed = given.frames
        named = listed.items() if isinstance(listed, dict) else [(f.filename, f) for f in listed]
        frames = tuple(_frame(name, frame, image, size) for name, frame in named)
        tags = tuple(_tag(tag, len(frames)) for tag in given.meta.frame_tags)
        return Sheet(image, frames, tags, tuple(map(_slice, given.meta.slices)))


def _distinct(pairs: list[tuple[str, object]]) -> None:
    """Frames of the hash form that share a name would otherwise drop out unnoticed."""
    for name, count in Counter(name for name, _ in pairs).most_common(1):
        if count > 1:
            raise Flaw(f"{count} entries are named {name!r}. Export it in the array form.")


def _find_image(named: str, source: Source) -> tuple[str, tuple[int, int]]:
    """Aseprite may store the path that it exported to, on the artist's machine, or none."""
    own = PureWindowsPath(source.path).stem + ".png"
    names = list(dict.fromkeys(filter(None, (named, PureWindowsPath(named).name, own))))
    for name in names:
        with suppress(Flaw):
            image = source.beside(name)
            return image.path, image_size(str(image.place(image.path)), image.read())
    raise Flaw(
        f"the game has no {' or '.join(map(repr, names))}. Put the image beside the sheet.",
        "meta.image",
    )


def _frame(name: str, given: _Frame, image: str, size: tuple[int, int]) -> Frame:
    box = given.frame
    with at(f"frame {name!r}"):
        if given.rotated:
            raise Flaw("it is rotated in the image. Pack the sheet without rotation.")
        if min(box.x, box.y) < 0 or box.x + box.w > size[0] or box.y + box.h > size[1]:
            raise Flaw(
                f"it reaches outside {image}, which is {size[0]}x{size[1]}. Export both again."
            )
    trim, whole = given.sprite_source_size or _Box(0, 0), given.source_size or box
    picture = Picture(image, box.rect())
    return Frame(name, picture, (trim.x, trim.y), (whole.w, whole.h), given.duration)


def _tag(given: _Tag, frame_count: int) -> Tag:
    if not given.first <= given.to < frame_count:
        raise Flaw(
            f"it runs from frame {given.first} to {given.to}, and the sheet has 0 to "
            f"{frame_count - 1}. Export every frame.",
            f"tag {given.name!r}",
        )
    return Tag(given.name, given.first, given.to, given.direction, given.repeat, given.data)


def _slice(given: _Slice) -> Slice:
    keys = (
        SliceKey(
            key.frame,
            key.bounds.rect(),
            key.center.rect() if key.center else None,
            (key.pivot.x, key.pivot.y) if key.pivot else None,
        )
        for key in sorted(given.keys, key=lambda key: key.frame)
    )
    return Slice(given.name, tuple(keys), given.data)
