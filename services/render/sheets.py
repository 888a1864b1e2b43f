"""An Aseprite sheet as one picture, in which every frame has its full size."""

import numpy as np

from tickwork.content.images import IMAGE_SIDE_MAX
from tickwork.content.sheets import Frame, Sheet
from tickwork.messages.errors import ContentError
from tickwork.services.render.shelves import Region, Shelves

# By name and by number: where each lies in the picture, or None if its sizes make no sense.
Frames = dict[str, Region | None]


def lay_out(path: str, sheet: Sheet, pixels: np.ndarray) -> tuple[np.ndarray, Frames]:
    """Trimmed margins are put back, so that every frame has the same centre."""
    sound = [frame for frame in sheet.frames if _is_sound(frame)]
    if all(frame.size == frame.picture.rect[2:] for frame in sound):
        places = {frame: _stored(frame) for frame in sound}
    else:
        pixels, places = _untrimmed(path, sound, pixels)
    return pixels, {key: places.get(sheet.frames[at]) for key, at in frame_numbers(sheet).items()}


def frame_numbers(sheet: Sheet) -> dict[str, int]:
    """For all that may follow `#`. A name comes before a number."""
    numbers = {str(number): number for number in range(len(sheet.frames))}
    return numbers | {frame.name: number for number, frame in enumerate(sheet.frames)}


def _stored(frame: Frame) -> Region:
    return Region(*map(int, frame.picture.rect))


def _is_sound(frame: Frame) -> bool:
    axes = zip(frame.offset, frame.picture.rect[2:], frame.size, strict=True)
    return all(0 <= start <= whole - part and whole > 0 for start, part, whole in axes)


def _untrimmed(
    path: str, frames: list[Frame], pixels: np.ndarray
) -> tuple[np.ndarray, dict[Frame, Region]]:
    looks = {frame: (_stored(frame), frame.offset, frame.size) for frame in frames}
    shelves, places = Shelves(1, IMAGE_SIDE_MAX), {}
    for look in dict.fromkeys(looks.values()):  # Aseprite merges frames that are the same
        if (place := shelves.place(*look[2])) is None:
            raise ContentError(
                f"{path}: untrimmed, its frames do not fit in {IMAGE_SIDE_MAX}x{IMAGE_SIDE_MAX} "
                "pixels. Split the sheet."
            )
        places[look] = place
    width, height = np.max([(x + w, y + h) for x, y, w, h in places.values()], axis=0)
    whole = np.zeros((height, width, 4), np.uint8)
    for ((x, y, width, height), (left, top), _), place in places.items():
        room = whole[place.y + top :, place.x + left :]
        room[:height, :width] = pixels[y : y + height, x : x + width]
    return whole, {frame: places[look] for frame, look in looks.items()}
