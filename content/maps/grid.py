"""Where the cells of each kind of grid lie, in pixels, with y down."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Orientation = Literal["orthogonal", "isometric", "staggered", "hexagonal", "oblique"]
RenderOrder = Literal["right-down", "right-up", "left-down", "left-up"]
Cells = NDArray[np.int32]


@dataclass(frozen=True, slots=True)
class Grid:
    columns: int
    rows: int
    cell_width: int
    cell_height: int
    orientation: Orientation = "orthogonal"
    render_order: RenderOrder = "right-down"
    stagger_axis: Literal["x", "y"] = "y"
    stagger_index: Literal["odd", "even"] = "odd"
    hex_side: int = 0
    # How far an oblique grid's rows step across, and its columns down.
    skew: tuple[int, int] = (0, 0)

    def origins(self, column: Cells, row: Cells) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The top left corner of the box around each cell."""
        across, down = column.astype(np.float64), row.astype(np.float64)
        width, height = self.cell_width, self.cell_height
        if self.orientation == "orthogonal":
            return across * width, down * height
        if self.orientation == "oblique":
            return across * width + (down + 1) * self.skew[0], down * height + across * self.skew[1]
        if self.orientation == "isometric":
            return (across - down + self.rows - 1) * (width / 2), (across + down) * (height / 2)
        # Tiled halves in whole pixels, so an odd size loses one.
        side = self.hex_side if self.orientation == "hexagonal" else 0
        if self.stagger_axis == "x":
            return across * ((width + side) // 2), (2 * down + self._shift(column)) * (height // 2)
        return (2 * across + self._shift(row)) * (width // 2), down * ((height + side) // 2)

    def cell_corners(self) -> list[tuple[float, float]]:
        """Of any cell, measured from its origin."""
        width, height = self.cell_width, self.cell_height
        if self.orientation in ("orthogonal", "oblique"):
            across, down = self.skew if self.orientation == "oblique" else (0, 0)
            return [(-across, 0), (width - across, down), (width, height + down), (0, height)]
        if self.orientation == "isometric":
            return [(width / 2, 0), (width, height / 2), (width / 2, height), (0, height / 2)]
        side = self.hex_side if self.orientation == "hexagonal" else 0
        wide, tall = (width, height) if self.stagger_axis == "y" else (height, width)
        half, step = wide // 2, (tall + side) // 2
        tip = step - side
        corners = (half, 0), (2 * half, tip), (2 * half, step), (half, step + tip), (0, step)
        return [(x, y) if self.stagger_axis == "y" else (y, x) for x, y in (*corners, (0, tip))]

    def project(self, x: Any, y: Any) -> tuple[Any, Any]:
        """An object's position in pixels. Slanted grids measure it along their own axes."""
        if self.orientation == "oblique":
            return x + y * self.skew[0] / self.cell_height, y + x * self.skew[1] / self.cell_width
        if self.orientation != "isometric":
            return x, y
        return ((x - y) / self.cell_height + self.rows) * self.cell_width / 2, (x + y) / 2

    def drawing_order(self, column: Cells, row: Cells) -> NDArray[np.intp]:
        """The indices of these cells from back to front."""
        if self.orientation in ("orthogonal", "oblique"):
            major = -row if self.render_order.endswith("up") else row
            minor = -column if self.render_order.startswith("left") else column
        elif self.orientation == "isometric":
            major, minor = column + row, column
        else:
            major, minor = 2 * row + (self.stagger_axis == "x") * self._shift(column), column
        return np.argsort((major.astype(np.int64) << 32) + minor, kind="stable")

    def _shift(self, index: Cells) -> Cells:
        return (index & 1) ^ int(self.stagger_index == "even")
