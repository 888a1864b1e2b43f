"""Cutting an image into a grid of tiles."""

from tickwork.content.pictures import Picture, Rect
from tickwork.content.reading import SAVE_AGAIN, Flaw, Source


def cut(
    whole: Picture, size: tuple[int, int], margin: int, spacing: int, source: Source
) -> list[Picture]:
    """The whole tiles that fit, row by row."""
    width, height = size
    if not width or not height:
        raise Flaw(f"its tiles are {width}x{height} pixels. {SAVE_AGAIN}")
    lefts = range(margin, int(whole.rect.width) - width + 1, width + spacing)
    tops = range(margin, int(whole.rect.height) - height + 1, height + spacing)
    source.spend("tiles", len(lefts) * len(tops))
    rects = (Rect(x, y, width, height) for y in (tops if lefts else ()) for x in lefts)
    return [Picture(whole.image, rect, whole.color_key) for rect in rects]
