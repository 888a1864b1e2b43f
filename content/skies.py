"""Radiance pictures of the whole sky, and the sun in them."""

import re
from math import pi, prod
from typing import NamedTuple

import numpy as np

from tickwork.messages.errors import ContentError

WIDTH_MAX = 8192
# A wider one is shown at a half of its size.
SHOWN_WIDTH_MAX = 4096
# The greatest float16 is 65,504.
BRIGHTEST = 60_000.0
_HEADER_BYTES_MAX = 2**16
_HEADER = re.compile(rb"(.*?)\r?\n\r?\n([-+][XY]) +(\d{1,9}) +([-+][XY]) +(\d{1,9}) *\r?\n", re.S)
_EXPOSURE = re.compile(rb"^EXPOSURE=(.*)$", re.M)
_SAVE_AGAIN = "Save it again as a Radiance .hdr."
_SCALES = np.ldexp(np.arange(256) > 0, np.arange(256) - 136, dtype=float).astype(np.float32)
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_LIGHTING_WIDTH = 512
# In radians. A photographed sun flares well past its disc.
_SUN_RADIUS = 0.1
# A sun is this many times as bright as the sky around it, and gives this share of all the light.
_SUN_CONTRAST, _SUN_SHARE = 8.0, 0.03


class Sun(NamedTuple):
    direction: np.ndarray
    # What a white matte surface shows when turned to it.
    light: np.ndarray


class Panorama(NamedTuple):
    shown: np.ndarray
    # Smaller, and without the light that `sun` stands for.
    lighting: np.ndarray
    sun: Sun | None


class _FaultError(Exception):
    pass


def read_panorama(place: str, data: bytes) -> Panorama:
    shown = _narrowed(read_hdr(place, data), SHOWN_WIDTH_MAX)
    lighting = _narrowed(shown, _LIGHTING_WIDTH).copy()
    return Panorama(shown, lighting, _take_sun(lighting))


def sun_of(light: np.ndarray) -> Sun | None:
    return _take_sun(_narrowed(light, _LIGHTING_WIDTH).copy())


def read_hdr(place: str, data: bytes) -> np.ndarray:
    """Rows of linear RGB from the top. The middle faces +z, and the right of that is -x."""
    try:
        return _decoded(data)
    except _FaultError as fault:
        raise ContentError(f"{place}: {fault}") from None


def _decoded(data: bytes) -> np.ndarray:
    if not data.startswith(b"#?"):
        raise _FaultError(f"this is not a Radiance picture. {_SAVE_AGAIN}")
    header = _HEADER.match(data, 0, _HEADER_BYTES_MAX)
    if not header or header[2][1] == header[4][1]:
        raise _FaultError(f"its header gives no size, such as '-Y 512 +X 1024'. {_SAVE_AGAIN}")
    if b"FORMAT=32-bit_rle_xyze" in header[1]:
        raise _FaultError("its colours are XYZ. Save it again with RGB colours.")
    lines, length, is_upright = int(header[3]), int(header[5]), header[2].endswith(b"Y")
    _check_size(*((length, lines) if is_upright else (lines, length)))
    exposure = _exposure(header[1])
    texels = _scanlines(data, header.end(), lines, length)
    texels = texels if is_upright else texels.swapaxes(0, 1)
    axes = header[2], header[4]
    texels = texels[:: 1 if b"-Y" in axes else -1, :: 1 if b"+X" in axes else -1]
    with np.errstate(over="ignore"):
        scales = np.minimum(_SCALES / np.float32(exposure), 1e12)
    light: np.ndarray = texels[..., :3] * scales[texels[..., 3:]]
    return light


def _check_size(width: int, height: int) -> None:
    if width > WIDTH_MAX:
        raise _FaultError(f"it is {width} wide, and the limit is {WIDTH_MAX}. Scale it down.")
    if not height or not 1.8 <= width / height <= 2.2:
        raise _FaultError(
            f"it is {width}x{height}, but a sky is twice as wide as high. "
            "Export it as an equirectangular panorama."
        )


def _exposure(header: bytes) -> float:
    """What the light was multiplied by before it was saved."""
    try:
        exposure = prod(map(float, _EXPOSURE.findall(header)))
    except ValueError:
        exposure = 0.0
    if not 1e-30 < exposure < 1e30:
        raise _FaultError(f"its EXPOSURE is not a number above 0. {_SAVE_AGAIN}")
    return exposure


def _scanlines(data: bytes, at: int, lines: int, length: int) -> np.ndarray:
    texels, mark = np.empty((lines, length, 4), np.uint8), b"\2\2" + length.to_bytes(2, "big")
    for line in range(lines):
        try:
            if length >= 8 and data.startswith(mark, at):
                planes, at = _runs(data, at + 4, 4 * length)
                texels[line] = np.frombuffer(planes, np.uint8).reshape(4, length).T
            else:
                texels[line] = np.frombuffer(data, np.uint8, 4 * length, at).reshape(length, 4)
                at += 4 * length
                if (texels[line, :, :3] == 1).all(axis=1).any():
                    raise _FaultError(f"it has the run lengths of before 1991. {_SAVE_AGAIN}")
        except (IndexError, ValueError):
            raise _FaultError(
                f"it is damaged or cut short in row {line + 1} of {lines}. {_SAVE_AGAIN}"
            ) from None
    return texels


def _runs(data: bytes, at: int, size: int) -> tuple[bytearray, int]:
    planes = bytearray()
    while len(planes) < size:
        if (count := data[at]) > 128:
            planes += data[at + 1 : at + 2] * (count - 128)
            at += 2
        elif count:
            planes += data[at + 1 : at + 1 + count]
            at += 1 + count
        else:
            raise ValueError
    return planes, at


def _narrowed(light: np.ndarray, width_max: int) -> np.ndarray:
    """The means of blocks, which differ by a texel where the size does not divide."""
    if (step := light.shape[1] / width_max) <= 1:
        return light
    for axis in 0, 1:
        side = light.shape[axis]
        edges = np.linspace(0, side, round(side / max(step, 2)) + 1).astype(int)
        light = np.add.reduceat(light, edges[:-1], axis)
        light /= np.expand_dims(np.diff(edges), (1 - axis, 2))
    return light


def texel_directions(width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
    """Of each texel, where it faces and its solid angle."""
    down = ((np.arange(height) + 0.5) * (pi / height))[:, None]
    around = pi - (np.arange(width) + 0.5) * (2 * pi / width)
    parts = np.sin(down) * np.sin(around), np.cos(down), np.sin(down) * np.cos(around)
    angles = np.sin(down) * np.full(width, 2 * pi * pi / (width * height))
    return np.stack(np.broadcast_arrays(*parts), axis=-1), angles


def _take_sun(light: np.ndarray) -> Sun | None:
    """Dims the brightest spot above the horizon to the sky around it, if it is like a sun."""
    height, width, _ = light.shape
    (directions, angles), bright = texel_directions(width, height), light @ _LUMINANCE
    peak = np.unravel_index(bright[: (height + 1) // 2].argmax(), bright.shape)
    apart = np.arccos(np.clip(directions @ directions[peak], -1, 1))
    radius = max(_SUN_RADIUS, 1.5 * pi / height)
    inside, ring = apart < radius, (apart >= radius) & (apart < 2 * radius)
    if not ring.any() or bright[peak] <= _SUN_CONTRAST * (around := np.median(bright[ring])):
        return None
    spot = inside & (bright > 2 * around)
    kept = light[spot] * (2 * around / bright[spot])[:, None]
    flux = (light[spot] - kept) * angles[spot][:, None]
    if (weights := flux @ _LUMINANCE).sum() <= _SUN_SHARE * (bright * angles).sum():
        return None
    light[spot], middle = kept, weights @ directions[spot]
    return Sun(middle / np.linalg.norm(middle), flux.sum(axis=0) / pi)
