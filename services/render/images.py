"""The game's images, fetched from the host into an atlas when first drawn."""

import numpy as np

from tickwork.content.assets import asset_paths
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import ReadFile
from tickwork.messages.service import Host
from tickwork.services.render.atlas import Atlas, Region
from tickwork.services.render.gpu import Gpu

ATLAS_SIDE_MAX = 16_384


class Images:
    def __init__(self, gpu: Gpu, files: dict[str, str], host: Host, notices: Notices) -> None:
        self._files = files
        self._paths = asset_paths(files, "images")
        self._host = host
        self._notices = notices
        self._regions: dict[str, Region] = {}
        self.atlas = Atlas(gpu, "rgba8unorm", ATLAS_SIDE_MAX)
        placeholder = self.atlas.add(_chequers())
        assert placeholder is not None
        self.placeholder = placeholder

    def region(self, name: str) -> Region:
        """Where the image lies in the atlas, or the placeholder if it cannot be had."""
        if name not in self._paths:
            self._report_missing(name)
            return self.placeholder
        if name not in self._regions:
            path = self._paths[name]
            try:
                self._regions[name] = self._load(path)
            except ContentError as error:
                self._notices.say(str(error), path)
                self._regions[name] = self.placeholder
        return self._regions[name]

    def _load(self, path: str) -> Region:
        from tickwork.content.images import decode_image  # a game without images skips Pillow

        self._host.beat()
        pixels = decode_image(path, self._host.ask(ReadFile(self._files[path])))
        self._host.beat()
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
