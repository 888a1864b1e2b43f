"""`tw.levels`: changing levels, and asking about them."""

from typing import TYPE_CHECKING, Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import from_plain, unpack
from tickwork.kernel.systems.levels.active import Cancelled, Entered, Failed, in_play
from tickwork.kernel.systems.levels.asking import (
    Cancel,
    Keep,
    Load,
    Reload,
    Unload,
    cancel,
    load,
    reload,
    unload,
)
from tickwork.kernel.systems.levels.belonging import entity, keep
from tickwork.kernel.systems.levels.code import Level, Request, has_levels
from tickwork.kernel.systems.levels.sources import own_paths
from tickwork.kernel.world import World

if TYPE_CHECKING:
    from tickwork.content.worlds.document import Document

__all__ = [
    "Cancel", "Cancelled", "Entered", "Failed", "Keep", "Level", "Load", "Reload", "Request",
    "Unload", "arguments", "cancel", "check", "current", "document", "entity", "keep", "load",
    "names", "pending", "reload", "unload",
]  # fmt: skip


def current(world: World) -> str | None:
    """The active level's name."""
    active = in_play(world).active
    return active.name if active else None


def pending(world: World) -> str | None:
    """The name of the level that is on its way."""
    asked = in_play(world).pending
    return (asked.name or None) if asked else None


def arguments(world: World) -> dict[str, Any]:
    """A copy of those that the active level was given, as plain data."""
    active = in_play(world).active
    return dict(from_plain(unpack(active.args), world)) if active else {}


def names(world: World) -> list[str]:
    """The game's own levels, sorted."""
    if not has_levels(world):
        return []
    game: Any = world.blueprint
    return sorted({*own_paths(game.content), *game.level_code.builders})


def document(world: World) -> "Document":
    """A copy of what the active level was made from, or a `tw.ContentError` if that has gone."""
    from tickwork.kernel.systems.levels.preparing import plan_for

    if not (active := in_play(world).active):
        raise WorldError("no level is active, so there is no document")
    request = Request(active.name, world.seed, unpack(active.args))
    plan, _ = plan_for(world.blueprint, request)
    return Level(request.name, request.seed, request.args, plan.document).document


def check(world: World, name: str, /, **args: Any) -> Level:
    """Prepare a level and leave the world alone. It raises `tw.ContentError` with any cause."""
    from tickwork.kernel.systems.levels.preparing import prepare

    return prepare(world.blueprint, Request(name, world.seed, args)).level
