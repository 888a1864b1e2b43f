"""The game's images, fetched from the host into an atlas when first drawn."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

import numpy as np

from tickwork.content.assets import asset_paths, sheet_paths
from tickwork.content.pictures import Color
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.loader import Loader
from tickwork.services.render.viewport import Size

if TYPE_CHECKING:
    from tickwork.services.render.sheets import Sheets

ATLAS_SIDE_MAX = 16_384
# How far a map's tiles may overhang their image.
_PADDING_MAX = 1024


class Lease:
    """One user's hold on images."""

    def __init__(self, images: "Images") -> None:
        self._images = images

    def hold(self, names: Iterable[str]) -> dict[str, Region]:
        """Keep just these, until the next call. One that is still loading has no width or height.

        The regions are good until `Images.revision` changes.
        """
        return {name: self._images.region(name) for name in names}


class Images:
    def __init__(
        self, gpu: Gpu, loader: Loader, beat: Callable[[], None], notices: Notices
    ) -> None:
        files = self._files = loader.files
        self._paths = asset_paths(files, "images")
        self.read, self.beat = loader._read, beat
        # Goes up, only in `tidy` or a poll of the loader, when a held region has come or moved.
        self.revision = 0
        self._notices = notices
        self._regions: dict[tuple[str, Color | None], Region] = {}
        self._padded: dict[tuple[str, Color | None, Size], Region] = {}
        self._sheet_paths = sheet_paths(files)
        self._sheets: Sheets | None = None
        self._frames: dict[str, Region] = {}
        self.atlas = Atlas(gpu, "rgba8unorm", ATLAS_SIDE_MAX)
        placeholder = self.atlas.add(_chequers())
        assert placeholder is not None
        self.placeholder = placeholder

    def lease(self) -> Lease:
        return Lease(self)

    def tidy(self) -> None:
        """Called before each picture."""

    def region(self, name: str) -> Region:
        """Where the image lies in the atlas, or the placeholder if it cannot be had."""
        if name not in self._paths:
            if name.partition("#")[0] in self._sheet_paths:
                return self._frame(name)
            self._report_missing(name)
            return self.placeholder
        path = self._paths[name]
        if (path, None) not in self._regions:
            self._regions[path, None] = self._try_load(path, None, (0, 0))
        return self._regions[path, None]

    def whole(self, path: str, color_key: Color | None, size: Size) -> Region:
        """An image that a map cuts up, with clear pixels added if it is smaller than `size`."""
        if (path, color_key) not in self._regions:
            self._regions[path, color_key] = self._try_load(path, color_key, (0, 0))
        region = self._regions[path, color_key]
        if region == self.placeholder or (size[0] <= region.width and size[1] <= region.height):
            return region
        if (path, color_key, size) not in self._padded:
            self._padded[path, color_key, size] = self._try_load(path, color_key, size)
        return self._padded[path, color_key, size]

    def _frame(self, name: str) -> Region:
        if name not in self._frames:
            from tickwork.services.render.sheets import Sheets  # as slow to import as Pillow

            self._sheets = self._sheets or Sheets(self._files, self.read)
            sheet, _, frame = name.partition("#")
            try:
                pixels = self._sheets.pixels(sheet, frame or "0")
                self._frames[name] = self._add(self._sheet_paths[sheet], pixels)
            except ContentError as error:
                self._notices.say(str(error))
                self._frames[name] = self.placeholder
        return self._frames[name]

    def _try_load(self, path: str, color_key: Color | None, size: Size) -> Region:
        try:
            return self._load(path, color_key, size)
        except ContentError as error:
            self._notices.say(str(error), path)
            return self.placeholder

    def _load(self, path: str, color_key: Color | None, size: Size) -> Region:
        from tickwork.content.images import decode_image  # a game without images skips Pillow

        pixels = _padded(decode_image(path, self.read(path)), size)
        if color_key:
            pixels = pixels * (pixels[..., :3] != color_key[:3]).any(axis=2, keepdims=True)
        return self._add(path, pixels)

    def _add(self, path: str, pixels: np.ndarray) -> Region:
        self.beat()
        if region := self.atlas.add(_premultiplied(pixels)):
            return region
        side = self.atlas.side_max
        raise ContentError(
            f"{path}: there is no room for it, as all images share {side}x{side} pixels. "
            "Use fewer or smaller images."
        )

    def _report_missing(self, name: str) -> None:
        subject = f"images/{name[:200]}"
        if self._notices.is_new(subject):  # `suggest` is too slow to run each frame
            remedy = suggest(name, self._paths)
            self._notices.say(f"images/: there is no image {name[:200]!r}. {remedy}", subject)


def _padded(pixels: np.ndarray, size: Size) -> np.ndarray:
    down, across = np.clip(np.subtract(size[::-1], pixels.shape[:2]), 0, _PADDING_MAX)
    return np.pad(pixels, ((0, down), (0, across), (0, 0))) if down or across else pixels


def _premultiplied(pixels: np.ndarray) -> np.ndarray:
    """Without this, filtering would mix in the hidden colour of transparent pixels."""
    alpha = pixels[..., 3:]
    if alpha.min() == 255:
        return pixels
    result = pixels.copy()
    result[..., :3] = (pixels[..., :3] * alpha.astype(np.uint16) + 127) // 255
    return result


def _chequers() -> np.ndarray:
    magenta, black = (255, 0, 255, 255), (0, 0, 0, 255)
    squares = np.array([[magenta, black], [black, magenta]], np.uint8)
    return squares.repeat(8, axis=0).repeat(8, axis=1)
