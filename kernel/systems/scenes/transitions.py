"""What a transition is, as data. The scenes change halfway, when it covers the picture."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, get_args

from tickwork.kernel.errors import WorldError
from tickwork.messages.drawing import ColorLike, pack_color
from tickwork.messages.errors import suggest
from tickwork.messages.game import TICKS_PER_SECOND

Direction = Literal["right", "left", "down", "up"]
SECONDS_MAX = 600


@dataclass(frozen=True)
class SceneTransition:
    """How a change of scene is shown, and for how long."""

    name: str = "fade"
    seconds: float = 0.5
    color: int | str = "black"
    direction: str = "right"

    @property
    def half_ticks(self) -> int:
        return max(round(self.seconds * TICKS_PER_SECOND / 2), 1)

    def cover(self, ticks: int) -> float:
        """From 0 up to 1 and back."""
        return 1 - abs(ticks - self.half_ticks) / self.half_ticks

    def check(self) -> None:
        if not (isinstance(self.seconds, int | float) and 0 <= self.seconds <= SECONDS_MAX):
            raise WorldError(f"a transition takes 0 to {SECONDS_MAX} seconds, not {self.seconds!r}")
        if self.direction not in (known := get_args(Direction)):
            remedy = suggest(str(self.direction), known)
            raise WorldError(f"a transition has no direction {self.direction!r}. {remedy}")
        _packed(self.color)


def fade(seconds: float = 0.5, color: ColorLike = "black") -> SceneTransition:
    """Out to a colour and in again, in `seconds` for both."""
    return transition("fade", seconds, color)


def wipe(
    seconds: float = 0.5, color: ColorLike = "black", direction: Direction = "right"
) -> SceneTransition:
    """A sheet of colour that slides across the picture."""
    return transition("wipe", seconds, color, direction)


def transition(
    draw: str | Callable[..., Any],
    seconds: float = 0.5,
    color: ColorLike = "black",
    direction: Direction = "right",
) -> SceneTransition:
    """One that a `@game.transition` function draws, given that function or its name."""
    name = draw if isinstance(draw, str) else getattr(draw, "__name__", repr(draw))
    made = SceneTransition(name, seconds, _packed(color), direction)
    made.check()
    return made


def _packed(color: ColorLike) -> int:
    try:
        return pack_color(color)
    except (TypeError, ValueError) as error:
        raise WorldError(f"a transition's color: {error}") from None
