"""Noise that tiles, a canvas for leaves, and the files that textures are kept in."""

from collections.abc import Sequence
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from tickwork.ops.assets.valley.mesh import Array, Random, srgb, unit


def noise(rng: Random, size: int, cycles: float, *, stretch: float = 1, rough: float = 1) -> Array:
    """Of deviation 1, with about `cycles` blotches across, each `stretch` times as tall as wide."""
    across, down = np.meshgrid(*[np.fft.fftfreq(size, 1 / size)] * 2)
    pitch = np.hypot(across, down * stretch) / cycles
    weights = pitch**2 / (1 + pitch**2) ** (1.7 + 0.25 / rough**2 - 0.2 * rough)
    field = np.fft.ifft2(np.fft.fft2(rng.normal(size=(size, size))) * weights).real
    return np.asarray(field / field.std())


def cells(rng: Random, size: int, across: int, down: int, warp: float = 0) -> tuple[Array, Array]:
    """How far each texel is from the edge of its cell, in cells, and its cell's random share."""
    sites = rng.random((down, across, 3))
    y, x = np.mgrid[:size, :size] / size
    x, y = (each * count + warp * noise(rng, size, 8) for each, count in ((x, across), (y, down)))
    distances, shares = [], []
    for step_x, step_y in np.ndindex(3, 3):
        column, row = np.floor(x).astype(int) + step_x - 1, np.floor(y).astype(int) + step_y - 1
        site = sites[row % down, column % across]
        distances.append(np.hypot(column + site[..., 0] - x, row + site[..., 1] - y))
        shares.append(site[..., 2])
    nearest, second = np.sort(distances, axis=0)[:2]
    winner = np.argmin(distances, axis=0)[None]
    return second - nearest, np.take_along_axis(np.array(shares), winner, 0)[0]


def ramp(colors: str, share: ArrayLike) -> Array:
    """Along colours that are spread evenly from 0 to 1."""
    stops = np.array([srgb(color) for color in colors.split()])
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(np.asarray(share), places, channel) for channel in stops.T], -1)


def bumps(heights: Array) -> Array:
    """The normal map of heights in texels, with green up the picture."""
    right = np.roll(heights, -1, 1) - np.roll(heights, 1, 1)
    up = np.roll(heights, 1, 0) - np.roll(heights, -1, 0)
    return unit(np.stack([-right, -up, np.full_like(up, 2)], -1)) / 2 + 0.5


def picture(values: Array) -> Image.Image:
    return Image.fromarray(np.rint(values.clip(0, 1) * 255).astype(np.uint8))


def saved(image: Image.Image, kind: str, **options: object) -> bytes:
    file = BytesIO()
    image.save(file, kind, optimize=True, **options)
    return file.getvalue()


def jpeg(values: Array, quality: int = 80) -> bytes:
    return saved(picture(values), "JPEG", quality=quality, subsampling=0)


def bled(colors: Array, cover: Array) -> Array:
    """From colours times their cover. Clear texels take those nearby, or mipmaps would darken."""
    if len(colors) > 1:
        half = len(colors) // 2
        halved = (each.reshape(half, 2, half, 2, -1).sum((1, 3)) for each in (colors, cover))
        around = bled(*halved).repeat(2, 0).repeat(2, 1)
        return np.where(cover > 0, colors / np.maximum(cover, 1e-6), around)
    return np.asarray(colors / cover)


class Canvas:
    """Drawn on at twice its size. A point is a complex number: 0 is bottom left, 1+1j top right."""

    def __init__(self, size: int, tiles: bool = False) -> None:
        self.size = size
        self.image = Image.new("RGBA", (size * 2, size * 2))
        self.pen = ImageDraw.Draw(self.image)
        self.tiles = tiles

    def copies(self, points: Sequence[complex]) -> list[list[tuple[float, float]]]:
        shifts = [0j]
        if self.tiles:
            x, y = (1 if each < 0.5 else -1 for each in (points[0].real, points[0].imag))
            shifts += [x, y * 1j, x + y * 1j]
        side = self.size * 2
        return [[((p + s).real * side, (1 - (p + s).imag) * side) for p in points] for s in shifts]

    def line(self, points: Sequence[complex], color: Array, width: float) -> None:
        for copy in self.copies(points):
            self.pen.line(copy, ink(color), max(1, round(width * self.size * 2)))

    def shape(self, points: Sequence[complex], color: Array) -> None:
        for copy in self.copies(points):
            self.pen.polygon(copy, ink(color))

    def oval(self, centre: complex, radius: complex, color: Array, squash: float = 1) -> None:
        angles = np.linspace(0, 2 * np.pi, 14)
        self.shape(list(centre + radius * (np.cos(angles) + 1j * squash * np.sin(angles))), color)

    def leaf(self, root: complex, reach: complex, color: Array, width: float = 0.33) -> None:
        """Pointed, and a little darker on one side of its rib."""
        along = np.array([0, 0.12, 0.33, 0.55, 0.8, 1])
        out = np.array([0, 0.68, 1, 0.86, 0.4, 0]) * width
        for side, light in ((1j, 1.05), (-1j, 0.92)):
            self.shape(list(root + reach * (along + side * out)), color * light)

    def layers(self) -> tuple[Array, Array]:
        """Its colours, and how much of each texel they cover."""
        texels = np.asarray(self.image).reshape(self.size, 2, self.size, 2, 4).mean((1, 3)) / 255
        return bled(texels[..., :3], texels[..., 3:]), texels[..., 3]

    def png(self) -> bytes:
        """64 colours at 4 levels of cover, which is a quarter of the size of true colour."""
        colors, cover = self.layers()
        reduced = picture(colors).quantize(64, Image.Quantize.MAXCOVERAGE, kmeans=2)
        palette = np.resize(reduced.getpalette() or [], (64, 3)).repeat(4, 0)
        indices = np.asarray(reduced) * 4 + np.ceil(cover * 3 - 0.25).astype(np.uint8)
        image = Image.fromarray(indices)
        image.putpalette(palette.astype(np.uint8).tobytes())
        return saved(image, "PNG", transparency=bytes([0, 85, 170, 255] * 64))


def ink(color: Array) -> tuple[int, ...]:
    return (*(min(255, int(channel * 255)) for channel in color.tolist()), 255)


def turn(angle: float) -> complex:
    return complex(np.cos(angle), np.sin(angle))
