"""What a world refuses. A refusal is raised before anything has changed."""

from tickwork.messages.errors import TickworkError
from tickwork.messages.errors import WorldError as WorldError


class Refusal(WorldError):
    """Raised by an order's handler, before it changes anything, to turn the order down."""


class StaleEntity(WorldError):
    """The entity was destroyed, or never existed."""


class OnlyLooking(WorldError):
    """Code that may only read the world tried to change it."""

    @classmethod
    def cannot(cls, action: str) -> "OnlyLooking":
        return cls(
            f"cannot {action} here: draw functions and autopilots only read the world. "
            "Do it in a system."
        )


class ForeignEntity(WorldError):
    """The entity belongs to another world."""


class ExpiredView(WorldError):
    """A row or column was kept after the world took it back."""

    def __init__(self, component: str) -> None:
        super().__init__(
            f"this view of {component} has expired: rows and columns last until their system "
            "returns, or until the world next steps, commits, hashes or snapshots. Keep the "
            "entity instead, and ask for its components again."
        )


class DesyncError(TickworkError):
    """A game's code did something that a replay, a save or another machine would not repeat."""
