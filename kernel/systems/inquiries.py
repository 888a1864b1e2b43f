"""Questions that a service can put to the engine's systems, by name."""

from importlib import import_module
from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.plain import from_plain, to_plain
from tickwork.kernel.world import World
from tickwork.messages.errors import suggest
from tickwork.messages.orders import Fields

# "physics.ray" is answered by ANSWERS["ray"] in physics/answers.py, loaded when first asked.
_SYSTEMS = (
    "animation",
    "compute",
    "family",
    "gpu",
    "grids",
    "levels",
    "near",
    "net",
    "paths",
    "physics",
    "prefabs",
    "rules",
    "saves",
    "scatter",
    "scenes",
    "spatial",
    "worldgen",
)


def inquire(world: World, name: str, fields: Fields) -> Any:
    system, _, question = name.partition(".")
    if system not in _SYSTEMS:
        raise WorldError(f"no system {system!r} takes questions. {suggest(system, _SYSTEMS)}")
    answers = import_module(f"{__package__}.{system}.answers").ANSWERS
    if question not in answers:
        raise WorldError(f"{system} has no question {question!r}. {suggest(question, answers)}")
    was_read_only, world.read_only = world.read_only, True
    try:
        return to_plain(answers[question](world, **from_plain(fields, world)), world)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        # Its fields came from outside, so they are the likely cause, and must not end the kernel.
        raise WorldError(f"{name}: {error}") from error
    finally:
        world.read_only = was_read_only
