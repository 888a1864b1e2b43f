"""The frames of the game's Aseprite sheets, as pictures of their own."""

import numpy as np

from tickwork.content.assets import sheet_paths
from tickwork.content.images import IMAGE_SIDE_MAX, decode_image
from tickwork.content.reading import Read
from tickwork.content.sheets import Frame, read_sheet
from tickwork.messages.errors import ContentError, suggest


class Sheets:
    def __init__(self, files: dict[str, str], read: Read) -> None:
        self._paths, self._read = sheet_paths(files), read
        # Each sheet's pixels, and its frames by name and by number.
        self._opened: dict[str, tuple[np.ndarray, dict[str, Frame]]] = {}

    def pixels(self, sheet: str, name: str) -> np.ndarray:
        """With its trimmed margins back, so that every frame has the same centre."""
        path = self._paths[sheet]
        if path not in self._opened:
            self._opened[path] = self._open(path)
        image, frames = self._opened[path]
        if name not in frames:
            raise ContentError(f"{path}: there is no frame {name[:200]!r}. {suggest(name, frames)}")
        frame = frames[name]
        x, y, width, height = map(int, frame.picture.rect)
        (left, top), (across, down) = frame.offset, frame.size
        margins = (top, down - top - height), (left, across - left - width), (0, 0)
        if np.min(margins) < 0 or not 0 < min(frame.size) <= max(frame.size) <= IMAGE_SIDE_MAX:
            raise ContentError(f"{path}: frame {name!r}: its sizes are wrong. Export it again.")
        return np.pad(image[y : y + height, x : x + width], margins)

    def _open(self, path: str) -> tuple[np.ndarray, dict[str, Frame]]:
        sheet = read_sheet(path, self._read)
        frames = {str(number): frame for number, frame in enumerate(sheet.frames)}
        frames |= {frame.name: frame for frame in sheet.frames}
        return decode_image(sheet.image, self._read(sheet.image)), frames
