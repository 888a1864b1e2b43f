"""A texture's image as a square with all its mips. This runs on a loader's thread."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from tickwork.content.models.model import Floats, Wrap
from tickwork.content.models.model import Image as Encoded
from tickwork.services.render.spatial.sight import linear

# There is an array for each, as in material.wgsl.
SIDES = 256, 512, 1024, 2048
_LIGHT_OF_BYTE = linear(np.arange(256) << 24)[:, 0].astype(np.float32)
_STEPS = 2**16 - 1
_BYTE_OF_LIGHT = np.searchsorted(
    (_LIGHT_OF_BYTE[1:] + _LIGHT_OF_BYTE[:-1]) / 2, np.linspace(0, 1, _STEPS + 1)
).astype(np.uint8)
Bytes = NDArray[np.uint8]


class Recipe(NamedTuple):
    """All that a texture's texels depend on, besides its image."""

    is_color: bool
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    smooth: bool = True
    has_alpha: bool = False
    # Of a cut-out, the alpha below which nothing shows. Otherwise 0.
    cutoff: float = 0.0


class Texels(NamedTuple):
    # The same for the same texels, whichever model they came from.
    key: tuple[bytes, Recipe]
    # The image's own width and height.
    size: tuple[int, int]
    # How many times it is in the square, across and down. Stretched, it would blur from afar.
    copies: tuple[int, int]
    mips: list[Bytes]

    @property
    def array(self) -> int:
        """Those of colours come first."""
        return SIDES.index(len(self.mips[0])) + (0 if self.key[1].is_color else len(SIDES))


def texels_of(image: Encoded, recipe: Recipe) -> Texels:
    pixels = image.pixels()
    height, width, _ = pixels.shape
    side = next((side for side in SIDES if side >= max(width, height)), SIDES[-1])
    across, down = (min(_copies(max(width, height), own), side) for own in (width, height))
    one = _resized(_planes(pixels, recipe), (side // across, side // down), recipe)
    chain = [np.tile(one, (1, down, across))]
    while chain[-1].shape[1] > 1:
        rows = chain[-1][:, 0::2] + chain[-1][:, 1::2]
        chain.append((rows[..., 0::2] + rows[..., 1::2]) * np.float32(0.25))
    if recipe.has_alpha:
        _spread_colors(chain)
    if 0 < recipe.cutoff < 1:
        _keep_coverage(chain, recipe.cutoff)
    key = blake2b(image.data, digest_size=16).digest(), recipe
    mips = [_bytes(level, recipe.is_color) for level in chain]
    return Texels(key, (width, height), (across, down), mips)


def _copies(longest: int, own: int) -> int:
    """The greatest power of two of `own` lengths that fit in `longest`."""
    return 1 << (longest // own).bit_length() - 1


def _planes(pixels: Bytes, recipe: Recipe) -> Floats:
    """Linear and premultiplied, which is how they may be averaged."""
    whole = Image.fromarray(pixels)
    if (factor := max(whole.size) // SIDES[-1]) > 1:  # as floats it could take a gigabyte
        bands = [np.asarray(band.reduce(factor)) for band in whole.split()]
    else:
        bands = [pixels[..., channel] for channel in range(4)]
    shares = np.linspace(0, 1, 256, dtype=np.float32)
    tables = (*[_LIGHT_OF_BYTE if recipe.is_color else shares] * 3, shares)
    planes = np.stack([table[band] for table, band in zip(tables, bands, strict=True)])
    if recipe.has_alpha:
        planes[:3] *= planes[3]
    return planes


def _resized(planes: Floats, size: tuple[int, int], recipe: Recipe) -> Floats:
    _, height, width = planes.shape
    if (width, height) == size:
        return planes
    # A border gives the filter the neighbours that a sampler would find there.
    for axis, wrap in zip((2, 1), recipe.wrap, strict=True):
        places = np.arange(-1, planes.shape[axis] + 1)
        planes = planes.take(places, axis, mode="wrap" if wrap == "repeat" else "clip")
    way = Image.Resampling.BILINEAR if recipe.smooth else Image.Resampling.BOX
    box = 1, 1, width + 1, height + 1
    return np.array([Image.fromarray(plane).resize(size, way, box) for plane in planes])


def _spread_colors(chain: list[Floats]) -> None:
    """Undoes the premultiplying. Clear texels take their neighbours' colour, so no fringe shows."""
    around = np.zeros((3, 1, 1), np.float32)
    for level in reversed(chain):
        if around.shape[1] < level.shape[1]:
            around = around.repeat(2, axis=1).repeat(2, axis=2)
        around = np.where(level[3] > 1e-4, level[:3] / np.maximum(level[3], 1e-4), around)
        level[:3] = around


def _keep_coverage(chain: list[Floats], cutoff: float) -> None:
    """Averaged alpha sinks under the cutoff, which would strip a far tree of its leaves."""
    covered = (chain[0][3] >= cutoff).mean()
    if 0 < covered < 1:
        for level in chain[1:]:
            level[3] *= min(cutoff / max(np.quantile(level[3], 1 - covered), 1e-4), 16)


def _bytes(level: Floats, is_color: bool) -> Bytes:
    level = level.clip(0, 1)
    planes = (level * 255 + 0.5).astype(np.uint8)
    if is_color:
        planes[:3] = _BYTE_OF_LIGHT[(level[:3] * _STEPS + 0.5).astype(np.uint16)]
    return np.ascontiguousarray(planes.transpose(1, 2, 0))
