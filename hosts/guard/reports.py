"""What to tell the author of a change to module state."""

from collections.abc import Sequence
from typing import Any

from tickwork.hosts.guard.owning import Owner
from tickwork.hosts.guard.places import Place
from tickwork.hosts.guard.reach import Reach
from tickwork.hosts.guard.sites import Site
from tickwork.hosts.guard.uses import Uses
from tickwork.hosts.guard.watches import Watch
from tickwork.kernel.component import Component, State
from tickwork.kernel.errors import DesyncError
from tickwork.kernel.world import World

_LINES_MAX = 4
_KEEP = "Keep it in a tw.State, or in a component."
_OUTSIDE = "outside the world, so saves, replays and rollbacks do not bring it back"


def change_error(
    place: Place, sites: Sequence[Site], remedy: str, by_drawing: bool = False
) -> DesyncError:
    """`sites` has the line that made the change, or else the lines that could have."""
    root = place.root
    what = f"`{place}`, in the {root.sort} `{root.key}`"
    if place is root:
        what = f"the {root.sort} `{place}`"
    elif place.parent is root and root.sort in ("class", "function"):
        what = f"the {root.sort} attribute `{place}`"
    lines = " or ".join(map(str, sites[:_LINES_MAX]))
    changes = f"{lines}: this changes {what}" if lines else f"something changed {what}"
    if by_drawing:
        return DesyncError(
            f"{changes} while drawing, and the code that decides the world reads it. Drawing "
            "differs between viewers, and a replay may do none. Keep it in a tw.State, and change "
            "it in a system."
        )
    return DesyncError(f"{changes}. That is {_OUTSIDE}. {remedy}")


def remedy_for(watch: Watch, place: Place, world: World | None, owner: Owner) -> str:
    kind: Any = getattr(watch, "owner", None)
    if isinstance(kind, type) and issubclass(kind, State):
        return (
            f"Change the world's own, with a type on the field: world[{kind.__name__}].{place.key}."
        )
    if isinstance(kind, type) and issubclass(kind, Component):
        return f"Change an entity's own: entity[{kind.__name__}].{place.key}."
    if world and (held := _in_a_state(watch, world, owner)):
        return (
            f"{held} is the very same object: put a copy in the state, with "
            f"copy.deepcopy({place.root.key})."
        )
    if isinstance(watch.live, dict) and not place.is_attribute and place is watch.place:
        return f"{_KEEP} To remember a pure function's results, use functools.cache."
    return _KEEP


def _in_a_state(watch: Watch, world: World, owner: Owner) -> str:
    everything = Uses(globals={"getattr"})
    for kind, state in world.states.objects.items():
        for each in Reach(owner, [state], named=everything).watches:
            if each.live is watch.live:
                return kind.__name__ + str(each.place).removeprefix(str(each.place.root.key))
    return ""


def added_to_world(name: str, sites: Sequence[Site]) -> DesyncError:
    where = "".join(f"{site}: " for site in sites[:1])
    return DesyncError(
        f"{where}`world.{name}` is an attribute of your own, which saves, replays and rollbacks "
        f"know nothing of. {_KEEP}"
    )
