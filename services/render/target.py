"""Where pictures go: what any such place offers, and the one that needs no display."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from tickwork.messages.errors import ContentError
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import Frame, Message
from tickwork.services.render.camera import Framing
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.viewport import Size


class Target(Protocol):
    # Set when what was last presented is lost, or of the wrong size.
    damaged: bool

    @property
    def refresh_hz(self) -> float: ...

    @property
    def size(self) -> Size: ...

    @property
    def hidden(self) -> bool:
        """Whether nobody can see it. It then has events due only now and then."""

    def toggle_fullscreen(self) -> None: ...

    def copy(self, text: str) -> None:
        """To the clipboard."""

    def follow_pointer(self, frame: Frame) -> None:
        """Menus need the pointer's place, even in a game that does not. A game may lock it."""

    def events_due_ns(self) -> int | None:
        """When `events` should next be called, if ever."""

    def events(self, now_ns: int, framing: Framing | None) -> Sequence[Message]:
        """What the user has done since the last call."""

    def acquire(self) -> Texture | None:
        """The texture to draw into, or None while nobody could see it."""

    def present(self) -> None: ...

    def close(self) -> None: ...


class Offscreen:
    def __init__(self, gpu: Gpu, size: Size) -> None:
        side_max = gpu.device.limits["max-texture-dimension-2d"]
        if not 1 <= min(size) <= max(size) <= side_max:
            raise ContentError(
                f"render: the game's size is {size[0]}x{size[1]}, which this graphics adapter "
                f"cannot draw. Use from 1 to {side_max} a side."
            )
        self._gpu, self.size = gpu, size
        self.texture = gpu.device.create_texture(
            size=(*size, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|COPY_SRC"
        )
        self.refresh_hz = float(TICKS_PER_SECOND)
        self.damaged = self.hidden = False

    def follow_pointer(self, frame: Frame) -> None:
        pass

    def toggle_fullscreen(self) -> None:
        pass

    def copy(self, text: str) -> None:
        """It has no clipboard."""

    def events_due_ns(self) -> int | None:
        return None

    def events(self, now_ns: int, framing: Framing | None) -> Sequence[Message]:
        return ()

    def acquire(self) -> Texture:
        return self.texture

    def present(self) -> None:
        pass

    def close(self) -> None:
        self.texture.destroy()

    def read(self) -> np.ndarray:
        """Rows of RGB pixels, once all that was drawn has finished."""
        return self.read_rgba()[..., :3]

    def read_rgba(self) -> np.ndarray:
        width, height, _ = self.texture.size
        data = self._gpu.queue.read_texture(
            {"texture": self.texture}, {"bytes_per_row": 4 * width}, self.texture.size
        )
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)
