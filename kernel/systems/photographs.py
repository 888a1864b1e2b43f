"""A game's request for a photograph, which leaves as an event."""

from tickwork.kernel.errors import WorldError
from tickwork.kernel.world import World

PHOTOGRAPH_ASKED = "tw:photograph"


def photograph(world: World, name: str = "") -> None:
    """Keep this tick's picture among the user's files, in live play. By default it is dated."""
    if not isinstance(name, str):
        raise WorldError(f"a photograph's name is text, not {name!r:.80}")
    world.emit(PHOTOGRAPH_ASKED, name=name)
