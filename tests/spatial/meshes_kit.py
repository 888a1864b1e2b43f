"""A camera that the square from -1 to 1 at z = 0 just fills, and what the surfaces hold."""

from math import tan

import numpy as np
from render.kit import png
from spatial.gltf_kit import Gltf
from spatial.kit3d import Shoot

import tickwork as tw

SIDE, AWAY = 64, 1 / tan(0.5)
CORNERS = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]], float)
FACES, UVS = [0, 1, 2, 0, 2, 3], np.array([[0, 1], [1, 1], [1, 0], [0, 0]], float)
RED, GREEN, BLUE, WHITE = [255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 255]
UNLIT = {"KHR_materials_unlit": {}}
_BASE = "baseColorFactor", "baseColorTexture", "metallicRoughnessTexture"
_FACTORS = "metallicFactor", "roughnessFactor"


def card(sampler=None, use=None, attributes=None, **material):
    """That square. A texture is given as its pixels, and `use` adds to each use of one."""
    made = Gltf()
    sampled = {"sampler": made.add("samplers", **sampler)} if sampler else {}
    for name in material:
        if name.endswith("Texture"):
            material[name] = made.texture(png(material[name]), **sampled) | (use or {})
    base = {name: material.pop(name) for name in _BASE + _FACTORS if name in material}
    made.add("materials", pbrMetallicRoughness={"metallicFactor": 0} | base, **material)
    attributes = {"TEXCOORD_0": UVS} | (attributes or {})
    return made.shown(CORNERS, FACES, material=0, **attributes).glb()


class Stand(Shoot):
    def __init__(self, models=None, **quality):
        files = {f"models/{name}.glb": data for name, data in (models or {}).items()}
        super().__init__((SIDE, SIDE), files, **quality)
        self.world.spawn(tw.Exposure(automatic=False))
        self._shown = []
        self.clear()

    @property
    def meshes(self):
        return self.scene.meshes

    def clear(self):
        while self._shown:
            self.world.destroy(self._shown.pop())
        self.look((0, 0, AWAY), (0, 0, 0))
        return self

    def add(self, *components):
        self._shown.append(self.world.spawn(*components))
        return self._shown[-1]

    def show(self, name, *more, **place):
        """`name` may be a whole `Model`."""
        return self.add(tw.Transform(**place), tw.Model(name) if type(name) is str else name, *more)

    def only(self, name, *more, **place):
        self.clear().show(name, *more, **place)
        return self.picture()

    def albedo(self):
        return self.surfaces().albedo

    def covered(self):
        return self.albedo().any(axis=2)

    def roughness(self):
        return self.surfaces().roughness[SIDE // 2, SIDE // 2]

    def normal(self, row=SIDE // 2, column=SIDE // 2):
        return self.surfaces().normal[row, column]

    def listed(self):
        """How many instances each view drew."""
        batches = len(self.meshes.roster.batches)
        data = self.gpu.queue.read_buffer(self.scene.studio.resources["mesh_draws"])
        return np.frombuffer(data, np.uint32, 6 * batches * 5).reshape(6, -1, 5)[..., 1].sum(axis=1)
