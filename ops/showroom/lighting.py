"""A sky with no colour of its own, whose soft boxes show how a surface shines."""

import numpy as np

_ROWS = 128
# Each box's yaw and pitch, half its width and height, and its light. The first is the key.
_BOXES = (
    (-0.6, 0.75, 0.42, 0.24, 9.0),
    (1.4, 0.35, 0.22, 0.3, 2.0),
    (2.9, 0.85, 0.7, 0.12, 3.0),
)
# The light of the walls at several pitches.
_PITCHES, _WALLS = (-1.57, -0.5, 0.0, 0.5, 1.57), (0.08, 0.1, 0.17, 0.25, 0.32)
_SOFT_RADIANS = 0.06


def studio_sky() -> bytes:
    """A Radiance file."""
    pitches = (0.5 - (np.arange(_ROWS)[:, None] + 0.5) / _ROWS) * np.pi
    yaws = (0.5 - (np.arange(2 * _ROWS) + 0.5) / (2 * _ROWS)) * 2 * np.pi
    light = np.interp(pitches, _PITCHES, _WALLS) + 0 * yaws
    for yaw, pitch, width, height, strength in _BOXES:
        across = np.abs((yaws - yaw + np.pi) % (2 * np.pi) - np.pi)
        inside = np.minimum(width - across, height - np.abs(pitches - pitch))
        light += strength * np.clip(0.5 + inside / _SOFT_RADIANS, 0, 1)
    fractions, exponents = np.frexp(light)
    texels = np.dstack([fractions * 256] * 3 + [exponents + 128]).astype(np.uint8)
    head = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {_ROWS} +X {2 * _ROWS}\n"
    return head.encode() + texels.tobytes()
