"""A model, in metres with y up. Matrices multiply column vectors, and colours are linear."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwork.content.images import decode_image
from tickwork.messages.errors import ContentError, suggest

Floats = NDArray[np.float32]
Indices = NDArray[np.uint32]
Wrap = Literal["repeat", "clamp-to-edge", "mirror-repeat"]
Alpha = Literal["opaque", "mask", "blend"]
Target = Literal["translation", "rotation", "scale", "weights"]
Interpolation = Literal["step", "linear", "cubic"]


@dataclass(frozen=True, eq=False)
class Image:
    """Still encoded. Textures that share one have the same object. `name` is for messages."""

    name: str
    data: bytes = field(repr=False)

    def pixels(self) -> NDArray[np.uint8]:
        """Rows of RGBA, decoded at each call. The first row is at v = 0."""
        return decode_image(self.name, self.data)


@dataclass(frozen=True)
class Texture:
    image: Image
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    # False where the file asks for the nearest texel as it is magnified.
    smooth: bool = True
    # Which of a primitive's `uvs`, and two rows that take (u, v, 1) to the place that is sampled.
    uv_set: int = 0
    transform: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)


@dataclass(frozen=True)
class Material:
    """Each texture multiplies its factor. Only colour and emissive textures are sRGB."""

    name: str = ""
    color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    color_texture: Texture | None = None
    metallic: float = 0.0
    roughness: float = 0.6
    # Roughness in green, and metal in blue.
    metal_rough_texture: Texture | None = None
    normal_texture: Texture | None = None
    normal_scale: float = 1.0
    # In red.
    occlusion_texture: Texture | None = None
    occlusion_strength: float = 1.0
    # With its strength multiplied in, so it may be over 1.
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emissive_texture: Texture | None = None
    alpha: Alpha = "opaque"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    unlit: bool = False
    # The share of diffuse light that comes through from behind, as in a leaf.
    translucency: float = 0.0
    # Its normals follow a whole crown of leaves, so a back face must not turn them around.
    bent_normals: bool = False

    @property
    def textures(self) -> tuple[Texture | None, ...]:
        return (
            self.color_texture,
            self.metal_rough_texture,
            self.normal_texture,
            self.occlusion_texture,
            self.emissive_texture,
        )


@dataclass(frozen=True, eq=False)
class Primitive:
    """Triangles of one material, in the model's space and at rest: no node's matrix is owed."""

    positions: Floats  # (vertices, 3)
    normals: Floats  # (vertices, 3), of unit length
    # (vertices, 4). A normal map's green points along `cross(normal, xyz) * w`.
    tangents: Floats
    uvs: Floats  # (vertices, 2 sets, 2)
    colors: Floats  # (vertices, 4)
    triangles: Indices  # (triangles, 3), anticlockwise from the front
    material: Material
    # The level of detail that it belongs to. None is all of them.
    level: int | None = None


class Bounds(NamedTuple):
    """A box, and a sphere about its centre."""

    low: Floats
    high: Floats
    radius: float

    @property
    def center(self) -> Floats:
        return (self.low / 2 + self.high / 2).astype(np.float32)

    @classmethod
    def around(cls, points: Floats) -> "Bounds":
        if not len(points):
            points = np.zeros((1, 3), np.float32)
        axes = np.ascontiguousarray(points.T)  # numpy reduces rows of three slowly
        low, high = axes.min(axis=1), axes.max(axis=1)
        reach = np.square(axes - (low / 2 + high / 2)[:, None]).sum(axis=0).max()
        return cls(low, high, float(np.sqrt(reach)))


@dataclass(frozen=True, eq=False)
class Node:
    """Parents come before their children."""

    name: str
    parent: int  # or -1
    translation: Floats
    rotation: Floats  # a quaternion: x, y, z, w
    scale: Floats
    # (4, 4), from its own space to its parent's, and to the model's.
    local: Floats
    rest: Floats


class Camera(NamedTuple):
    """It looks along its node's -z. An orthographic one has a `height` in place of a `fov`."""

    name: str
    node: int
    fov: float
    height: float


@dataclass(frozen=True, eq=False)
class Channel:
    """Keys for one part of a node, or for one of `Morphs.rest` if `target` is "weights"."""

    index: int
    target: Target
    interpolation: Interpolation
    times: Floats  # (keys,), in seconds and in order
    # (keys, 1, width), or (keys, 3, width) if cubic: slope in, value, slope out.
    values: Floats


@dataclass(frozen=True, eq=False)
class Clip:
    name: str
    seconds: float
    channels: tuple[Channel, ...]


@dataclass(frozen=True, eq=False)
class Skin:
    """What moves each vertex. One that moves rigidly with its node has that as its only joint."""

    nodes: Indices  # (joints,)
    inverse_binds: Floats  # (joints, 4, 4)
    joints: Indices  # (vertices, 4)
    weights: Floats  # (vertices, 4), adding up to 1


@dataclass(frozen=True, eq=False)
class Morphs:
    """Vertex v has the offsets from `starts[v]` up to `starts[v + 1]`. None is all zeros."""

    names: tuple[str, ...]
    rest: Floats  # (weights,)
    named: Indices  # (weights,): which of `names` each weight goes by
    starts: Indices  # (vertices + 1,)
    weight_of: Indices  # (offsets,)
    offsets: Floats  # (offsets, 3, 3): of the position, the normal and the tangent


@dataclass(frozen=True, eq=False)
class Rig:
    """Its vertices are those of the model's primitives, end to end, before any pose."""

    positions: Floats
    normals: Floats
    tangents: Floats
    skin: Skin
    morphs: Morphs


@dataclass(frozen=True, eq=False)
class Model:
    """`name` is the path to show. Only a model with clips or morph targets has a `rig`."""

    name: str
    primitives: tuple[Primitive, ...]
    nodes: tuple[Node, ...] = ()
    clips: tuple[Clip, ...] = ()
    rig: Rig | None = None
    cameras: tuple[Camera, ...] = ()
    # What the file has that is not drawn.
    notes: tuple[str, ...] = ()

    @cached_property
    def bounds(self) -> Bounds:
        """At rest."""
        nothing = np.zeros((0, 3), np.float32)
        return Bounds.around(np.concatenate([nothing, *(p.positions for p in self.primitives)]))

    @cached_property
    def moving_bounds(self) -> Bounds:
        """In every clip. These are the ones to cull by."""
        if not self.rig:
            return self.bounds
        from tickwork.content.models.reach import moving_bounds

        return moving_bounds(self)

    @cached_property
    def levels(self) -> tuple[tuple[Primitive, ...], ...]:
        """What to draw at each level of detail, finest first. There is at least one."""
        count = 1 + max((primitive.level or 0 for primitive in self.primitives), default=0)
        return tuple(
            tuple(primitive for primitive in self.primitives if primitive.level in (None, level))
            for level in range(count)
        )

    def clip(self, name: str) -> Clip:
        for clip in self.clips:
            if clip.name == name:
                return clip
        names = [clip.name for clip in self.clips]
        remedy = suggest(name, names) if names else "It has none: export it with its animations."
        raise ContentError(f"{self.name}: there is no clip named {name[:200]!r}. {remedy}")
