"""The parts of a glTF file's JSON that are read."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, field

from tickwork.content.reading import Count, Real

Offset = Annotated[int, Meta(ge=0, le=2**32)]
Two = tuple[Real, Real]
Three = tuple[Real, Real, Real]
Four = tuple[Real, Real, Real, Real]
Sixteen = Annotated[list[Real], Meta(min_length=16, max_length=16)]


class Part(msgspec.Struct, rename="camel", frozen=True):
    pass


class Buffer(Part, frozen=True):
    byte_length: Offset
    uri: str | None = None


class BufferView(Part, frozen=True):
    buffer: Count
    byte_length: Offset
    byte_offset: Offset = 0
    byte_stride: Annotated[int, Meta(ge=0, le=255)] = 0


class SparseValues(Part, frozen=True):
    buffer_view: Count
    byte_offset: Offset = 0


class SparseIndices(Part, frozen=True):
    buffer_view: Count
    component_type: Literal[5121, 5123, 5125]
    byte_offset: Offset = 0


class Sparse(Part, frozen=True):
    count: Offset
    indices: SparseIndices
    values: SparseValues


class Accessor(Part, frozen=True):
    component_type: Literal[5120, 5121, 5122, 5123, 5125, 5126]
    count: Offset
    type: str
    buffer_view: Count | None = None
    byte_offset: Offset = 0
    normalized: bool = False
    sparse: Sparse | None = None


class Image(Part, frozen=True):
    uri: str | None = None
    buffer_view: Count | None = None


class Sampler(Part, frozen=True):
    mag_filter: int = 9729
    wrap_s: Literal[33071, 33648, 10497] = 10497
    wrap_t: Literal[33071, 33648, 10497] = 10497


class Texture(Part, frozen=True):
    sampler: Count | None = None
    source: Count | None = None


class TextureTransform(Part, frozen=True):
    offset: Two = (0.0, 0.0)
    rotation: Real = 0.0
    scale: Two = (1.0, 1.0)
    tex_coord: Count | None = None


class UseExtensions(Part, frozen=True):
    transform: TextureTransform = field(default=TextureTransform(), name="KHR_texture_transform")


class TextureUse(Part, frozen=True):
    index: Count
    tex_coord: Count = 0
    scale: Real = 1.0
    strength: Real = 1.0
    extensions: UseExtensions = UseExtensions()


class MetalRough(Part, frozen=True):
    base_color_factor: Four = (1.0, 1.0, 1.0, 1.0)
    base_color_texture: TextureUse | None = None
    metallic_factor: Real = 1.0
    roughness_factor: Real = 1.0
    metallic_roughness_texture: TextureUse | None = None


class Glossy(Part, frozen=True):
    diffuse_factor: Four = (1.0, 1.0, 1.0, 1.0)
    diffuse_texture: TextureUse | None = None
    glossiness_factor: Real = 1.0
    specular_glossiness_texture: TextureUse | None = None


class Emission(Part, frozen=True):
    emissive_strength: Real = 1.0


class Translucency(Part, frozen=True):
    diffuse_transmission_factor: Real = 0.0


class MaterialExtensions(Part, frozen=True):
    unlit: Part | None = field(default=None, name="KHR_materials_unlit")
    emission: Emission = field(default=Emission(), name="KHR_materials_emissive_strength")
    glossy: Glossy | None = field(default=None, name="KHR_materials_pbrSpecularGlossiness")
    translucency: Translucency = field(
        default=Translucency(), name="KHR_materials_diffuse_transmission"
    )


class Material(Part, frozen=True):
    name: str = ""
    pbr_metallic_roughness: MetalRough = MetalRough()
    normal_texture: TextureUse | None = None
    occlusion_texture: TextureUse | None = None
    emissive_texture: TextureUse | None = None
    emissive_factor: Three = (0.0, 0.0, 0.0)
    alpha_mode: Literal["OPAQUE", "MASK", "BLEND"] = "OPAQUE"
    alpha_cutoff: Real = 0.5
    double_sided: bool = False
    extensions: MaterialExtensions = MaterialExtensions()
    extras: object = None


class Primitive(Part, frozen=True):
    attributes: dict[str, Count]
    indices: Count | None = None
    material: Count | None = None
    mode: Annotated[int, Meta(ge=0, le=6)] = 4
    targets: tuple[dict[str, Count], ...] = ()


class Mesh(Part, frozen=True):
    primitives: tuple[Primitive, ...]
    weights: tuple[Real, ...] = ()
    extras: object = None


class Instancing(Part, frozen=True):
    attributes: dict[str, Count]


class NodeExtensions(Part, frozen=True):
    instancing: Instancing | None = field(default=None, name="EXT_mesh_gpu_instancing")


class Node(Part, frozen=True):
    name: str = ""
    children: tuple[Count, ...] = ()
    matrix: Sixteen | None = None
    translation: Three = (0.0, 0.0, 0.0)
    rotation: Four = (0.0, 0.0, 0.0, 1.0)
    scale: Three = (1.0, 1.0, 1.0)
    mesh: Count | None = None
    skin: Count | None = None
    camera: Count | None = None
    weights: tuple[Real, ...] = ()
    extensions: NodeExtensions = NodeExtensions()


class Scene(Part, frozen=True):
    nodes: tuple[Count, ...] = ()


class Skin(Part, frozen=True):
    joints: Annotated[tuple[Count, ...], Meta(min_length=1)]
    inverse_bind_matrices: Count | None = None


class Lens(Part, frozen=True):
    yfov: Real = 0.0
    ymag: Real = 0.0


class Camera(Part, frozen=True):
    name: str = ""
    perspective: Lens = Lens()
    orthographic: Lens = Lens()


class Keys(Part, frozen=True):
    input: Count
    output: Count
    interpolation: Literal["STEP", "LINEAR", "CUBICSPLINE"] = "LINEAR"


class Target(Part, frozen=True):
    path: str
    node: Count | None = None


class Channel(Part, frozen=True):
    sampler: Count
    target: Target


class Animation(Part, frozen=True):
    name: str = ""
    channels: tuple[Channel, ...] = ()
    samplers: tuple[Keys, ...] = ()


class Asset(Part, frozen=True):
    version: str | float


class Head(Part, frozen=True):
    """What says whether the rest can be read."""

    asset: Asset
    extensions_used: tuple[str, ...] = ()
    extensions_required: tuple[str, ...] = ()


class Gltf(Part, frozen=True):
    accessors: tuple[Accessor, ...] = ()
    animations: tuple[Animation, ...] = ()
    buffers: tuple[Buffer, ...] = ()
    buffer_views: tuple[BufferView, ...] = ()
    cameras: tuple[Camera, ...] = ()
    images: tuple[Image, ...] = ()
    materials: tuple[Material, ...] = ()
    meshes: tuple[Mesh, ...] = ()
    nodes: tuple[Node, ...] = ()
    samplers: tuple[Sampler, ...] = ()
    scene: Count = 0
    scenes: tuple[Scene, ...] = ()
    skins: tuple[Skin, ...] = ()
    textures: tuple[Texture, ...] = ()
