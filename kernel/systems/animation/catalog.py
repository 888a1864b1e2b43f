"""A world's clips as arrays by clip number. It is a cache, and nothing depends on its history."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from tickwork.content.animations.clips import Clip
from tickwork.content.animations.lanes import Lane, lanes_of
from tickwork.content.animations.library import callable_names, short_name
from tickwork.content.reading import Flaw
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component, fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.animation.tracks import TrackTable
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.game import FieldInfo

# Number 0, which stands for no clip and for one that the game no longer has. It ends at once.
_NOTHING = Clip("", 1, 1, 0, 0, [], [], [], {})


class ComponentFields(Mapping[str, Mapping[str, FieldInfo]]):
    def __init__(self, blueprint: Blueprint) -> None:
        self._classes = blueprint.met

    def __getitem__(self, name: str) -> dict[str, FieldInfo]:
        if not issubclass(kind := self._classes[name], Component):
            raise KeyError(name)
        return {f.name: FieldInfo(f.codec.kind, f.dtype.str, f.length) for f in fields_of(kind)}

    def __iter__(self) -> Iterator[str]:
        return (name for name, kind in self._classes.items() if issubclass(kind, Component))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Catalog:
    def __init__(self, world: World) -> None:
        named: Mapping[str, Clip] = getattr(world.blueprint, "clips", dict)()
        self.clips = clips = [_NOTHING, *named.values()]
        self._numbers = {clip.name: number for number, clip in enumerate(clips)}
        self._callable = {"", *callable_names(named)}
        self.period = np.array([clip.period for clip in clips])
        self.total = np.array([clip.total for clip in clips])
        self.total_once = np.array([clip.total_once for clip in clips])
        self.has_frames = np.array([bool(clip.images) for clip in clips])
        self.has_cues = np.array([bool(clip.cues) for clip in clips])
        self.has_tracks = np.array([bool(clip.tracks) for clip in clips])
        # With the cycles laid end to end, one search finds the frames of all clips.
        self._origins = self.period.cumsum() - self.period
        placed = zip(self._origins.tolist(), clips, strict=True)
        self._starts = np.array([at + start for at, clip in placed for start in clip.starts], int)
        self._images = [image for clip in clips for image in clip.images]
        # Likewise for cues, with room after each cycle for the first of the next.
        placed = zip(self._origins.tolist(), clips, strict=True)
        self._marks = np.array([2 * at + mark for at, clip in placed for mark in _marks(clip)], int)
        self._fields, self._names = ComponentFields(world.blueprint), world.names
        self._lanes: dict[str, list[Lane]] = {}
        self._forget_names()

    @cached_property
    def tracks(self) -> TrackTable:
        return TrackTable(self.clips)

    def _forget_names(self) -> None:
        self._texts = self._names.texts
        self._by_name = np.zeros(0, np.intp)
        # For each frame, its image's index among the world's names, or 0 until that is needed.
        self._interned = np.zeros(len(self._images), np.uint32)

    def numbers(self, names: np.ndarray) -> np.ndarray:
        """The clips that these indices of the world's names mean."""
        if self._texts is not self._names.texts:
            self._forget_names()
        if new := self._texts[len(self._by_name) :]:
            self._by_name = np.append(self._by_name, [self._numbers.get(name, 0) for name in new])
        numbers: np.ndarray = self._by_name.take(names)
        return numbers

    def images(self, numbers: np.ndarray, phases: np.ndarray) -> np.ndarray:
        """Indices of the world's names. Call `numbers` first."""
        frames = self._starts.searchsorted(self._origins.take(numbers) + phases, "right") - 1
        images: np.ndarray = self._interned.take(frames)
        if not images.all():
            for frame in np.unique(frames[images == 0]).tolist():
                self._interned[frame] = self._names.intern(self._images[frame])
            images = self._interned.take(frames)
        return images

    def next_cue(self, numbers: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The flicks from each time to a cue of its clip, which must have some."""
        places = 2 * self._origins.take(numbers) + times % self.period.take(numbers)
        gaps: np.ndarray = self._marks.take(self._marks.searchsorted(places)) - places
        return gaps

    def check(self, name: object) -> None:
        if not isinstance(name, str) or name not in self._callable:
            raise WorldError(f"there is no clip {name!r}. {suggest(name, self._callable - {''})}")

    def resolve(self, name: str, image: str) -> int:
        """A tag of the sheet that a sprite shows comes before a clip of that very name."""
        number = self._numbers.get(f"{image.partition('#')[0]}#{name}") if name else 0
        number = self._numbers.get(name) if number is None else number
        if number is None:
            self.check(name)
            tags = (full for full in self._numbers if short_name(full) == name)
            raise WorldError(
                f"{name!r} is a tag, but not of the sprite's image {image!r}. Name its sheet too, "
                f"as in {next(tags)!r}."
            )
        return number

    def lanes(self, path: str) -> list[Lane]:
        if path not in self._lanes:
            try:
                self._lanes[path] = lanes_of(path, self._fields)
            except Flaw as flaw:
                raise WorldError(f"cannot animate {path!r}: {flaw}") from None
        return self._lanes[path]

    def lanes_left(self, path: str) -> list[Lane]:
        """Of a path that was good once. The game may have changed since."""
        try:
            return self.lanes(path)
        except WorldError:
            return []


def _marks(clip: Clip) -> list[int]:
    places = sorted({at % clip.period for cue in clip.cues for at in (cue.forward, cue.backward)})
    return [*places, places[0] + clip.period] if places else []


_CATALOGS: WeakKeyDictionary[World, Catalog] = WeakKeyDictionary()


def catalog_of(world: World) -> Catalog:
    catalog = _CATALOGS.get(world)
    if catalog is None:
        catalog = _CATALOGS[world] = Catalog(world)
    return catalog
