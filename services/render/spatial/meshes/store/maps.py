"""The texture arrays: one for each size, of colours and of other data."""

from collections import Counter
from collections.abc import Sequence
from itertools import count
from typing import Any

from tickwork.services.render.spatial.meshes.store.texels import SIDES, Texels
from tickwork.services.render.spatial.studio import Studio
from tickwork.services.render.submitting import submit

# Every adapter has so many.
LAYERS_MAX = 256
BYTES_MAX = 2**31


class Layers:
    """One array. Textures with the same key share a layer."""

    def __init__(self, studio: Studio, name: str, side: int, format: str) -> None:
        self._studio, self._name, self._side, self._format = studio, name, side, format
        self.layer_of: dict[Any, int] = {}
        self._users: Counter[Any] = Counter()
        self.layer_bytes = side * side * 16 // 3
        self._capacity = 0
        self._resize(0)

    def add(self, texels: Texels) -> int:
        self._users[texels.key] += 1
        if texels.key not in self.layer_of:
            taken = set(self.layer_of.values())
            layer = self.layer_of[texels.key] = next(n for n in count() if n not in taken)
            if layer >= self._capacity:
                self._resize(min(layer + 1 + layer // 2, LAYERS_MAX))
            for level, rows in enumerate(texels.mips):
                self._studio.fill(self._studio.resources[self._name], rows, layer, level)
        return self.layer_of[texels.key]

    def remove(self, key: Any) -> None:
        self._users[key] -= 1
        if not self._users[key]:
            del self._users[key], self.layer_of[key]
            if 2 * (end := max(self.layer_of.values(), default=-1) + 1) <= self._capacity:
                self._resize(end)

    def _resize(self, capacity: int) -> None:
        studio, side = self._studio, self._side if capacity else 1
        size, levels = (side, side, max(capacity, 1)), side.bit_length()
        made = studio.texture(size, self._format, "COPY_DST", mip_level_count=levels).texture
        if kept := min(capacity, self._capacity):
            old, encoder = studio.resources[self._name], studio.device.create_command_encoder()
            for level in range(levels):
                ends = ({"texture": each, "mip_level": level} for each in (old.texture, made))
                encoder.copy_texture_to_texture(*ends, (side >> level, side >> level, kept))
            submit(studio.gpu, encoder, studio.beat)
        studio.resources[self._name] = made.create_view(dimension="2d-array")
        self._capacity = capacity


def make_arrays(studio: Studio) -> list[Layers]:
    """In the order of `Texels.array`."""
    families = {"colors": "rgba8unorm-srgb", "data": "rgba8unorm"}
    return [
        Layers(studio, f"stored_{family}_{side}", side, format)
        for family, format in families.items()
        for side in SIDES
    ]


def have_room(arrays: Sequence[Layers], textures: Sequence[Texels]) -> bool:
    counts = [
        len(array.layer_of.keys() | {each.key for each in textures if each.array == index})
        for index, array in enumerate(arrays)
    ]
    size = sum(layers * array.layer_bytes for layers, array in zip(counts, arrays, strict=True))
    return max(counts) <= LAYERS_MAX and size <= BYTES_MAX
