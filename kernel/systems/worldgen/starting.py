"""Checking a new generator's settings, and filling in the rest."""

from collections.abc import Sequence
from math import isfinite
from numbers import Integral, Real

from tickwork.content.files import Content
from tickwork.content.worldgen.definitions import RAMP_MAX, Level
from tickwork.content.worldgen.documents import folded
from tickwork.content.worldgen.library import Library
from tickwork.content.worldgen.loading import library_of
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.worldgen.components import WorldGen
from tickwork.kernel.world import SEED_MAX, World
from tickwork.messages.errors import suggest

START_DIFFICULTY = 1.0
_NO_FILES = Content(None)


def library(source: World | Blueprint) -> Library:
    """The frames and levels of a game, or of a world's game, with those of its mods."""
    game = source.blueprint if isinstance(source, World) else source
    return library_of(getattr(game, "content", _NO_FILES))


def prepared(
    world: World,
    level: str | None = None,
    frames: Sequence[str] | None = None,
    endless: bool = False,
    difficulty: float | None = None,
    speed: float = 200.0,
    seed: int | None = None,
    view_width: float | None = None,
) -> WorldGen:
    """A generator that is ready to be spawned."""
    if not isinstance(level, str | None):
        raise WorldError(f"a level is given by its UUID or its name, not by {level!r}")
    if frames is not None and not (frames and all(isinstance(uuid, str) for uuid in frames)):
        raise WorldError(f"frames must be a list of one or more UUIDs, not {repr(frames)[:80]}")
    if seed is not None and not (isinstance(seed, Integral) and 0 <= seed <= SEED_MAX):
        raise WorldError(f"the seed must be a whole number from 0 to {SEED_MAX}, not {seed!r}")
    if not isinstance(speed, Real):
        raise WorldError(f"speed must be a number, not {speed!r}")
    generator = WorldGen(
        level=level or "",
        playlist=tuple(frames or ()),
        is_endless=endless,
        speed=speed,
        start_difficulty=_or_unset("difficulty", difficulty),
        seed=-1 if seed is None else seed,
        view_width=_or_unset("view_width", view_width),
    )
    settle(world, generator)
    return generator


def _or_unset(name: str, given: object) -> float:
    if given is None:
        return -1.0
    if not isinstance(given, Real) or given < 0:
        raise WorldError(f"{name} must be a number from 0 up, not {given!r}")
    return float(given)


def settle(world: World, generator: WorldGen) -> None:
    """All but the seed, which is drawn when it first runs."""
    level = _settle_source(library(world), generator)
    if generator.start_difficulty < 0:
        generator.start_difficulty = level.target_difficulty if level else START_DIFFICULTY
    if generator.view_width < 0:
        generator.view_width = float(getattr(world.blueprint, "size", (0, 0))[0])
    if not generator.start_difficulty <= RAMP_MAX:
        raise WorldError(f"difficulty is from 0 to {RAMP_MAX}, not {generator.start_difficulty}")
    if not (isfinite(generator.speed) and isfinite(generator.view_width)):
        raise WorldError("a generator's speed and view_width must be finite")
    generator.difficulty = generator.start_difficulty


def _settle_source(known: Library, generator: WorldGen) -> Level | None:
    if generator.level and generator.playlist:
        raise WorldError("a generator takes a level or a list of frames, and not both")
    if generator.level:
        if (level := known.level(generator.level)) is None:
            remedy = suggest(generator.level, [each.name for each in known.levels])
            raise WorldError(f"there is no level {generator.level[:200]!r}. {remedy}")
        generator.level = level.uuid
        generator.is_endless |= level.is_endless
        return level
    if not known.frames:
        raise WorldError("the game has no frames. Put some .wgf.json files in worldgen/core/.")
    for uuid in generator.playlist:
        if not known.frame(uuid):
            raise WorldError(f"no frame has the UUID {uuid[:200]!r}")
    generator.playlist = tuple(map(folded, generator.playlist))
    generator.is_endless |= not generator.playlist
    return None
