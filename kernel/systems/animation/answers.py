"""What a service may ask about animation."""

from typing import Any

from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.animation.catalog import catalog_of
from tickwork.kernel.world import World


def is_color(world: World, field: str) -> bool:
    """Whether the path is a whole colour. One that cannot be animated is refused."""
    return len(catalog_of(world).lanes(field)) > 1


def define(world: World, name: str, **_: Any) -> None:
    """Clips are gathered as the game loads, so a script asks this only of one that was missed."""
    raise WorldError(
        f"the game loaded without the clip {name!r}. Write `animation.define` in full."
    )


ANSWERS = {"define": define, "is_color": is_color}
