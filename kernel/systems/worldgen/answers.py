"""The library as plain data, and new generators' fields, for scripts."""

from dataclasses import asdict
from typing import Any

import msgspec

from tickwork.content.worldgen.pictures import Picture
from tickwork.kernel.systems.worldgen.components import WorldGen
from tickwork.kernel.systems.worldgen.starting import library, prepared
from tickwork.kernel.world import World


def _plain(defined: object) -> Any:
    if defined is None:
        return None
    fields = msgspec.to_builtins(defined)
    return {name.removeprefix("tw:"): value for name, value in fields.items()}


def start(world: World, **options: Any) -> dict[str, Any]:
    """Those that differ from the defaults."""
    fields, usual = asdict(prepared(world, **options)), asdict(WorldGen())
    return {name: value for name, value in fields.items() if value != usual[name]}


def frame(world: World, uuid: str) -> Any:
    return _plain(library(world).frame(uuid))


def level(world: World, key: str) -> Any:
    return _plain(library(world).level(key))


def levels(world: World) -> list[Any]:
    return [_plain(each) for each in library(world).levels]


def find(world: World, **options: Any) -> list[str]:
    return [each.uuid for each in library(world).find(**options)]


def image(world: World, uuid: str, sprite: str) -> Any:
    known = library(world)
    return known.image(found, sprite) if (found := known.frame(uuid)) else Picture()


def config(world: World) -> Any:
    return _plain(library(world).config)


def problems(world: World) -> list[dict[str, Any]]:
    return [problem._asdict() for problem in library(world).problems]


ANSWERS = {
    each.__name__: each for each in (start, frame, level, levels, find, image, config, problems)
}
