"""All of a game's clips, checked against its images, sheets and components."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache

from tickwork.content.animations.clips import Clip, Reel, lay_out
from tickwork.content.animations.declared import (
    FLICKS_PER_SECOND,
    Declared,
    blamed,
    read_animations,
)
from tickwork.content.animations.lanes import Components
from tickwork.content.assets import asset_paths, sheet_paths
from tickwork.content.files import Content
from tickwork.content.reading import Flaw
from tickwork.content.sheets import Sheet, Tag, read_sheet
from tickwork.messages.errors import ContentError, suggest

CLIPS_MAX = 2**15
FRAMES_MAX = 2**20
_NO_REEL = Reel([], [], "once", 0)


def read_clips(
    content: Content, in_python: Iterable[Declared], components: Components
) -> dict[str, Clip]:
    """By name. The tag `run` of `sheets/hero.json` is `hero#run`."""
    pictures = Pictures(content)
    declared = _by_name(content, in_python)
    reels: dict[str, Reel] = {}
    frames_left = FRAMES_MAX
    for name, reel in pictures.reels():
        # Aseprite lets tags share a name, and finds the first.
        reels.setdefault(name, reel)
        if (frames_left := frames_left - len(reel.images)) < 0:
            raise _too_many(pictures.place(name), f"{FRAMES_MAX:,} frames in their tags")
    clips: dict[str, Clip] = {}
    for name in sorted(reels.keys() | declared.keys()):
        given = declared.get(name)
        place = given.place if given else f"{pictures.place(name)}: clip {name!r}"
        if len(clips) == CLIPS_MAX:
            raise _too_many(place, f"{CLIPS_MAX:,} clips")
        with blamed(place):
            for image in given.frames if given else ():
                pictures.check(image)
            if "#" in name and name not in reels and not (given and given.frames):
                pictures.open(name.partition("#")[0])
                raise Flaw(f"the sheet has no such tag. {suggest(name, reels)}")
            clips[name] = lay_out(name, reels.get(name, _NO_REEL), given, components)
    return clips


def short_name(clip: str) -> str:
    """What a sprite that shows the clip's sheet may call it."""
    return clip.partition("#")[2] or clip


def callable_names(clips: Collection[str]) -> set[str]:
    return {*clips, *map(short_name, clips)}


def _too_many(place: object, limit: str) -> ContentError:
    return ContentError(f"{place}: a game's animations may have {limit} at most. Use fewer.")


def _by_name(content: Content, in_python: Iterable[Declared]) -> dict[str, Declared]:
    paths = sorted(asset_paths(content.hashes, "animations").values())
    in_files = (
        each for path in paths for each in read_animations(path, content.read, content.place)
    )
    declared: dict[str, Declared] = {}
    for clip in (*in_python, *in_files):
        if (earlier := declared.setdefault(clip.name, clip)) is not clip:
            raise ContentError(f"{clip.place}: the name is taken by {earlier.place}. Rename one.")
    return declared


class Pictures:
    def __init__(self, content: Content) -> None:
        self._content = content
        self._images = asset_paths(content.hashes, "images")
        self._sheets = sheet_paths(content.hashes)
        self.open, self._frames = cache(self._open), cache(self._frame_names)

    def place(self, clip: str) -> object:
        return self._content.place(self._sheets.get(clip.partition("#")[0], "sheets"))

    def check(self, image: str, place: str = "frames") -> None:
        sheet, _, frame = image.partition("#")
        if image in self._images:
            return
        if sheet not in self._sheets:
            remedy = suggest(image, [*self._images, *self._sheets])
            raise Flaw(f"there is no image {image!r}. {remedy}", place)
        if (frame or "0") not in (known := self._frames(sheet)):
            raise Flaw(f"{sheet} has no frame {frame!r}. {suggest(frame, known)}", place)

    def reels(self) -> Iterator[tuple[str, Reel]]:
        """A bad sheet is passed over, unless a clip names it: it may be some other JSON."""
        for name in sorted(self._sheets):
            with suppress(ContentError):
                yield from _reels(name, self.open(name))

    def _open(self, name: str) -> Sheet:
        if name not in self._sheets:
            raise Flaw(f"there is no sheet {name!r}. {suggest(name, self._sheets)}")
        return read_sheet(self._sheets[name], self._content.read_named, self._content.place)

    def _frame_names(self, name: str) -> set[str]:
        frames = self.open(name).frames
        return {*map(str, range(len(frames))), *(frame.name for frame in frames)}


def _reels(name: str, sheet: Sheet) -> Iterator[tuple[str, Reel]]:
    # Where frames are named 1, 2, 3, `hero#1` is the first and not the second.
    names = {frame.name for frame in sheet.frames}
    images = [f"{name}#{f.name if str(n) in names else n}" for n, f in enumerate(sheet.frames)]
    durations = [max(f.duration_ms, 1) * FLICKS_PER_SECOND // 1000 for f in sheet.frames]
    for tag in sheet.tags or [Tag("", 0, len(images) - 1, "forward", 0, "")]:
        span, way = slice(tag.first, tag.last + 1), -1 if tag.direction.endswith("reverse") else 1
        yield (
            f"{name}#{tag.name}" if sheet.tags else name,
            Reel(
                images[span][::way],
                durations[span][::way],
                "ping_pong" if tag.direction.startswith("pingpong") else "loop",
                tag.repeats,
            ),
        )
