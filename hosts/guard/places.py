"""Where a value outside the world is kept, as its author would write it."""

from collections.abc import Iterator
from typing import NamedTuple


class Place(NamedTuple):
    """A variable, or a step from another place: `.name` for an attribute, or else `[key]`."""

    parent: "Place | None"
    key: object
    is_attribute: bool = False
    # For a variable, what sort it is.
    sort: str = ""

    def __str__(self) -> str:
        root, *steps = reversed(list(self.way()))
        return str(root.key) + "".join(
            f".{step.key}" if step.is_attribute else f"[{_short(step.key)}]" for step in steps
        )

    def way(self) -> Iterator["Place"]:
        """From here up to the variable."""
        place: Place | None = self
        while place:
            yield place
            place = place.parent

    @property
    def root(self) -> "Place":
        place = self
        while place.parent:
            place = place.parent
        return place

    def attribute(self, name: str) -> "Place":
        return Place(self, name, True)


def variable(name: str, sort: str = "module variable") -> Place:
    return Place(None, name, sort=sort)


def _short(key: object) -> str:
    return repr(key)[:40] if isinstance(key, int | str | tuple | float) else "..."
