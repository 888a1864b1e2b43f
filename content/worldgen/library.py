"""The frames and levels that loaded, the ways to find them, and what did not load."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tickwork.content.worldgen.definitions import Config, Frame, Level
from tickwork.content.worldgen.documents import folded
from tickwork.content.worldgen.pictures import Picture, Pictures


class Problem(NamedTuple):
    """`file` is within the content, and `place` is empty where the whole file is at fault."""

    file: str
    place: str
    cause: str
    # False where the file loaded all the same, as a level does without its missing frames.
    skipped: bool = True

    @property
    def detail(self) -> str:
        """Its place and its cause, as one line."""
        return f"{self.place}: {self.cause}" if self.place else self.cause

    def __str__(self) -> str:
        return f"{self.file}: {self.detail}"


class Library:
    """It never changes. `frames` and `levels` are in the order of their UUIDs."""

    def __init__(
        self,
        frames: Mapping[str, Frame],
        levels: Mapping[str, Level],
        config: Config,
        problems: Iterable[Problem],
        pictures: Pictures,
    ) -> None:
        self.frames = tuple(frames[uuid] for uuid in sorted(frames))
        self.levels = tuple(levels[uuid] for uuid in sorted(levels))
        self.config, self.problems = config, tuple(problems)
        self._frames, self._levels, self._pictures = frames, levels, pictures
        # In loading order, so that a mod cannot take the name of one of the game's.
        self._named = {level.name: level for level in reversed(list(levels.values()))}

    def frame(self, uuid: str) -> Frame | None:
        """The frame with that UUID, or None."""
        return self._frames.get(folded(uuid))

    def level(self, key: str) -> Level | None:
        """By its UUID, or else its name."""
        return self._levels.get(folded(key)) or self._named.get(key)

    def find(
        self,
        difficulty: tuple[float, float] = (0, 10),
        tags: str | Iterable[str] = (),
        any_tags: str | Iterable[str] = (),
    ) -> list[Frame]:
        """Those in the range, ends included, with all of `tags` and at least one of `any_tags`."""
        (low, high), every, some = difficulty, _set_of(tags), _set_of(any_tags)
        return [
            frame
            for frame in self.frames
            if low <= frame.difficulty <= high
            and every.issubset(frame.tags)
            and not (some and some.isdisjoint(frame.tags))
        ]

    def image(self, frame: Frame, sprite: str) -> Picture:
        """The picture that a `sprite` of that frame means: its mod's, the game's, or none."""
        return self._pictures.find(frame.path, sprite)


def _set_of(tags: str | Iterable[str]) -> set[str]:
    return {tags} if isinstance(tags, str) else set(tags)
