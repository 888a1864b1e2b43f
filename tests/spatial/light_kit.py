"""Radiance files, and a studio for the light's pixel tests."""

from itertools import groupby

import numpy as np
from spatial.kit3d import Shoot

import tickwork as tw
from tickwork.content.skies import texel_directions

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])


def rgbe(light):
    _, exponents = np.frexp(light.max(axis=-1, keepdims=True))
    texels = np.concatenate((np.ldexp(light, 8 - exponents), exponents + 128), axis=-1)
    return (texels * light.any(axis=-1, keepdims=True)).astype(np.uint8)


def hdr(light, runs=False, size=None, header=""):
    texels = rgbe(np.asarray(light, float))
    size = size or f"-Y {len(texels)} +X {texels.shape[1]}"
    head = f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n{header}\n{size}\n".encode()
    return head + b"".join(map(_with_runs if runs else np.ndarray.tobytes, texels))


def _with_runs(line):
    data = bytearray(b"\2\2" + len(line).to_bytes(2, "big"))
    for plane in line.T.tolist():
        for start in range(0, len(plane), 100):
            runs = [list(run) for _, run in groupby(plane[start : start + 100])]
            for is_run, alike in groupby(runs, lambda run: len(run) > 2):
                if is_run:
                    data.extend(byte for run in alike for byte in (128 + len(run), run[0]))
                else:
                    plain = [byte for run in alike for byte in run]
                    data.extend((len(plain), *plain))
    return bytes(data)


def sunny(toward, light=(1.0, 0.9, 0.7), sky=0.125, width=256):
    """An even sky with a spot that shows a white surface as `light`."""
    directions, angles = texel_directions(width, width // 2)
    spot = directions @ (toward / np.linalg.norm(toward)) > np.cos(0.04)
    return sky + spot[..., None] * np.multiply(light, np.pi / angles[spot].sum())


class Fields:
    """An entity's component, which unlike its row outlasts a step."""

    def __init__(self, entity, kind):
        vars(self)["_row"] = lambda: entity[kind]

    def __getattr__(self, name):
        return getattr(self._row(), name)

    def __setattr__(self, name, value):
        setattr(self._row(), name, value)


class Stage(Shoot):
    """One renderer for many tests, since its shaders are slow to compile."""

    def __init__(self, **options):
        super().__init__(**options)
        self._things = []

    def clear(self):
        while self._things:
            self._things.pop().destroy()
        self.painter.window3d.usual.changes = {}
        return self

    def add(self, *components):
        """Returns the fields of the last one."""
        self._things.append(self.world.spawn(*components))
        self.world.step()
        return Fields(self._things[-1], type(components[-1]))

    def floor(self):
        model = tw.Model("tw:box", stretch=(400, 1, 400), roughness=1, metallic=0)
        return self.add(tw.Transform(y=-0.5), model)

    def shot(self):
        self.picture()
        return self.light()

    def toward(self, direction):
        self.look((0, 1, 0), np.add((0, 1, 0), direction))
        return self.shot()

    def pixel_of(self, place):
        main = self.scene._views[0]
        x, y, _, w = main.to_clip @ (*place, 1)
        return int((0.5 - 0.5 * y / w) * main.size[1]), int((0.5 + 0.5 * x / w) * main.size[0])

    def at(self, place):
        """The last picture's brightness there."""
        return self.light()[self.pixel_of(place)] @ LUMINANCE
