"""The viewer's images and nine-slice panels as quads."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from tickwork.content.assets import sheet_paths
from tickwork.messages.drawing import Image, Panel
from tickwork.messages.errors import suggest
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Region
from tickwork.services.render.loader import Loader
from tickwork.services.render.quads import IMAGE, Quads, column, placed, quads, table

if TYPE_CHECKING:
    from tickwork.content.sheets import Sheet, SliceKey

# For each of the nine, which of the four cuts across and down are its left, top, right and bottom.
_ACROSS, _DOWN = np.tile(np.arange(3), 3), np.arange(3).repeat(3)
_CUTS = np.column_stack((2 * _ACROSS, 2 * _DOWN + 1, 2 * _ACROSS + 2, 2 * _DOWN + 3))


def images(shapes: Sequence[Image], scale: float, regions: Mapping[str, Region]) -> Quads:
    parts = [regions[shape.name] for shape in shapes]
    parts = [
        part_of(at, each.part) if each.part else at for at, each in zip(parts, shapes, strict=True)
    ]
    found = np.array(parts, float)
    numbers = table(shapes, "scale", "angle", "flip_x", "flip_y")
    sizes = np.array([each.size or at[2:] for at, each in zip(parts, shapes, strict=True)], float)
    sizes *= numbers[:, :1]
    sizes *= found[:, 2:] > 0
    near, far, flips = found[:, :2], found[:, :2] + found[:, 2:], numbers[:, 2:] > 0
    texels = np.hstack((np.where(flips, far, near), np.where(flips, near, far)))
    corners = placed(shapes, sizes, numbers[:, 1]) * scale
    return quads(np.arange(len(shapes)), IMAGE, corners, texels, numbers[:, 1])


def part_of(region: Region, part: tuple[float, float, float, float]) -> Region:
    """Less whatever of it lies outside the image."""
    x, y, width, height = part
    left, right = (round(min(max(0, at), region.width)) for at in (x, x + width))
    top, bottom = (round(min(max(0, at), region.height)) for at in (y, y + height))
    return Region(region.x + left, region.y + top, max(right - left, 0), max(bottom - top, 0))


class Panels:
    def __init__(self, loader: Loader, notices: Notices) -> None:
        self._loader, self._notices = loader, notices
        self._paths = sheet_paths(loader.files)
        self._asked: set[str] = set()
        self._sheets: dict[str, Sheet | None] = {}

    @property
    def revision(self) -> int:
        return len(self._sheets)

    def quads(self, shapes: Sequence[Panel], scale: float, regions: Mapping[str, Region]) -> Quads:
        cut = np.array([self._cut(shape, regions[shape.name]) for shape in shapes], float)
        corner, size = cut[:, :2], cut[:, 2:4]
        borders = _fitted(cut[:, 4:].clip(0), size)
        box = placed(shapes, table(shapes, "width", "height").clip(0) * (size > 0))
        rims = _fitted(borders * column(shapes, "scale")[:, None], box[:, 2:] - box[:, :2])
        corners, texels = _nine(box, rims), _nine(np.hstack((corner, corner + size)), borders)
        return quads(np.arange(len(shapes)).repeat(9), IMAGE, corners * scale, texels)

    def _cut(self, shape: Panel, region: Region) -> tuple[float, ...]:
        """The part of the atlas to use, then its borders."""
        x, y, width, height = map(float, region)
        borders = shape.borders
        if shape.slice and self._is_loading(shape.name.partition("#")[0]):
            width = height = 0
        elif shape.slice and (key := self._find_slice(shape)):
            bounds, centre = key.bounds, key.center
            left, top = max(bounds.x, 0), max(bounds.y, 0)
            width = max(min(bounds.x + bounds.width, width) - left, 0)
            height = max(min(bounds.y + bounds.height, height) - top, 0)
            x, y = x + left, y + top
            if centre and not borders:
                right, bottom = centre.x + centre.width, centre.y + centre.height
                borders = centre.x, centre.y, bounds.width - right, bounds.height - bottom
        return x, y, width, height, *(borders or (width // 3, height // 3) * 2)

    def _is_loading(self, name: str) -> bool:
        if name in self._paths and name not in self._asked:
            from tickwork.content.sheets import read_sheet  # as slow to import as Pillow

            self._asked.add(name)
            done = partial(self._sheets.__setitem__, name)
            self._loader.start(partial(read_sheet, self._paths[name]), done)
        return name in self._paths and name not in self._sheets

    def _find_slice(self, shape: Panel) -> "SliceKey | None":
        name, _, frame = shape.name.partition("#")
        sheet = self._sheets.get(name)
        slices = {each.name: each.keys for each in sheet.slices if each.keys} if sheet else {}
        if sheet and (keys := slices.get(shape.slice)):
            from tickwork.services.render.sheets import frame_numbers  # as `read_sheet`

            number = frame_numbers(sheet).get(frame or "0", 0) if len(keys) > 1 else 0
            return next((key for key in keys[::-1] if key.frame <= number), keys[0])
        subject = f"sheets/{name[:200]}: there is no slice {shape.slice[:200]!r}."
        if self._notices.is_new(subject):
            self._notices.say(f"{subject} {suggest(shape.slice, slices)}", subject)
        return None


def _fitted(borders: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Opposite borders that would overlap shrink until they meet."""
    wanted = borders[:, :2] + borders[:, 2:]
    fitted: np.ndarray = borders * np.tile(np.where(wanted > sizes, sizes / wanted, 1), 2)
    return fitted


def _nine(boxes: np.ndarray, borders: np.ndarray) -> np.ndarray:
    near, far = boxes[:, :2], boxes[:, 2:]
    cuts = np.hstack((near, near + borders[:, :2], far - borders[:, 2:], far))
    return cuts[:, _CUTS].reshape(-1, 4)
