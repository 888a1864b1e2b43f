"""A cover's images, made ready for the GPU. This runs on a loader's thread."""

from collections.abc import Collection
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from tickwork.content.assets import asset_paths
from tickwork.content.images import decode_image
from tickwork.messages.errors import ContentError, suggest
from tickwork.services.render.loader import Read
from tickwork.services.render.spatial.land.covers import Source
from tickwork.services.render.spatial.land.patterns import PATTERNS, SIDE, clouds, fractured
from tickwork.services.render.spatial.sight import from_srgb

# The pixels of height that an image's alpha spans, where it has no normal map.
_RELIEF = 10.0


class Swatch(NamedTuple):
    """Mip levels of bytes, which are not in sRGB but squared to give light."""

    # The colour, and the height.
    albedos: list[np.ndarray]
    # The normal's lean to the right of the image and down it, and two to spare.
    bumps: list[np.ndarray]
    mean: np.ndarray
    # Whether the colours are a pattern's, and so give way to a cover's own.
    is_pattern: bool


def swatch_of(source: Source, files: Collection[str], read: Read) -> tuple[Swatch, list[str]]:
    """And what was wrong. A pattern stands in for an image that cannot be read."""
    faults = []

    def image(name: str) -> np.ndarray | None:
        try:
            return _fitted(name, files, read) if name else None
        except ContentError as error:
            faults.append(str(error))
            return None

    albedo, normal = image(source.albedo), image(source.normal)
    if albedo is None:
        swatch = _pattern(source.pattern if source.pattern in PATTERNS else "earth")
    else:
        color = from_srgb(albedo[..., :3])
        swatch = _swatch(color, _heights(albedo), _RELIEF)._replace(is_pattern=False)
    if normal is not None:
        swatch = swatch._replace(bumps=_levels(normal[..., 0], 1 - normal[..., 1]))
    return swatch, faults


@cache
def crags() -> list[np.ndarray]:
    """Laid over all covers at a large scale: a lean as in `Swatch.bumps`, and two noises."""
    right, down, shade = fractured()
    return _levels(0.5 + right, 0.5 + down, 0.5 + shade, 0.5 + 0.17 * clouds(24, 3, 9))


def _fitted(name: str, files: Collection[str], read: Read) -> np.ndarray:
    paths = asset_paths(files, "images")
    if name not in paths:
        remedy = suggest(name, paths) if paths else "Put it in images/."
        raise ContentError(f"Cover: there is no image {name[:200]!r}. {remedy}")
    # Band by band, or Pillow would take the heights for opacity and weigh the colours by them.
    bands = Image.fromarray(decode_image(paths[name], read(paths[name]))).split()
    sized = [np.asarray(band.resize((SIDE, SIDE), Image.Resampling.BICUBIC)) for band in bands]
    return np.dstack(sized).astype(np.float32) / 255


def _heights(albedo: np.ndarray) -> np.ndarray:
    """With no alpha, what is bright is taken to be high."""
    if albedo[..., 3].min() < 1:
        return albedo[..., 3]
    heights: np.ndarray = albedo[..., 1] + (0.5 - albedo[..., 1].mean())
    return heights


@cache
def _pattern(name: str) -> Swatch:
    return _swatch(*PATTERNS[name]())


def _swatch(color: np.ndarray, heights: np.ndarray, relief: float) -> Swatch:
    roots = np.sqrt(color.clip(0, 1)).transpose(2, 0, 1)
    mean = roots.mean(axis=(1, 2)) ** 2
    return Swatch(_levels(*roots, heights), _levels(*_leans(heights * relief)), mean, True)


def _leans(heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    right, down = ((np.roll(heights, 1, n) - np.roll(heights, -1, n)) / 2 for n in (1, 0))
    scale = 0.5 / np.sqrt(right * right + down * down + 1)
    return 0.5 + right * scale, 0.5 + down * scale


def _levels(*bands: np.ndarray) -> list[np.ndarray]:
    level = np.zeros((4, SIDE, SIDE), np.float32)
    level[: len(bands)] = bands
    levels = [level.clip(0, 1)]
    while levels[-1].shape[1] > 1:
        rows = levels[-1][:, ::2] + levels[-1][:, 1::2]
        levels.append((rows[..., ::2] + rows[..., 1::2]) / 4)
    return [np.dstack([*(each * 255 + 0.5).astype(np.uint8)]) for each in levels]
