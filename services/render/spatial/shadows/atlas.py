"""The one depth texture that holds all cascades, two by two."""

from typing import Any, NamedTuple

from wgpu import GPUError

from tickwork.services.render.spatial.programs import SHADOW_FORMAT
from tickwork.services.render.spatial.studio import Studio

_SIZE_MIN = 128


class Layout(NamedTuple):
    cascades: int
    # Of one cascade's side, in texels.
    size: int
    columns: int

    def corner(self, cascade: int) -> tuple[int, int]:
        row, column = divmod(cascade, self.columns)
        return column * self.size, row * self.size


_EMPTY = Layout(0, 1, 1)


class Atlas:
    def __init__(self, studio: Studio) -> None:
        self._studio = studio
        self._wanted = 0, 0
        self._make(_EMPTY)

    @property
    def depths(self) -> Any:
        return self._studio.resources["shadow_atlas"]

    def fit(self, count: int, size: int) -> None:
        """If the adapter refuses, it keeps the size that it had, or else halves until one fits."""
        if self._wanted == (count, size):
            return
        self._wanted = count, size
        if not count:
            self._make(_EMPTY)
        elif reason := self._attempt(count, size):
            smaller = self.layout.size if _SIZE_MIN <= self.layout.size < size else size // 2
            while smaller >= _SIZE_MIN and self._attempt(count, smaller):
                smaller //= 2
            kept = self.layout
            outcome = (
                f"Using {kept.cascades} of {kept.size}." if kept.cascades else "There are none."
            )
            self._studio.notices.say(
                f"render: the adapter refused {count} shadow cascades of {size} texels "
                f"({reason}). {outcome}"
            )

    def _attempt(self, count: int, size: int) -> str:
        """Why not, if it failed."""
        limit = self._studio.device.limits["max-texture-dimension-2d"]
        layout = Layout(count, size, min(count, 2))
        if layout.columns * size > limit:
            return f"its textures end at {limit} a side"
        try:
            if layout != self.layout:
                self._make(layout)
        except GPUError as error:
            return str(error).strip().rpartition("\n")[2].strip()
        return ""

    def _make(self, layout: Layout) -> None:
        rows = max(-(-layout.cascades // layout.columns), 1)
        extent = layout.columns * layout.size, rows * layout.size
        depths = self._studio.texture(extent, SHADOW_FORMAT, "RENDER_ATTACHMENT")
        self._studio.resources["shadow_atlas"], self.layout = depths, layout
