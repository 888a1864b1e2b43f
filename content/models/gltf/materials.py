"""Materials, with their textures and images."""

from math import cos, sin

from tickwork.content.images import image_size
from tickwork.content.models.gltf import schema
from tickwork.content.models.gltf.document import EXPORT_AGAIN, Document, pick
from tickwork.content.models.model import Alpha, Image, Material, Texture, Wrap
from tickwork.content.reading import Flaw, at
from tickwork.messages.errors import ContentError

_WRAPS: dict[int, Wrap] = {33071: "clamp-to-edge", 33648: "mirror-repeat", 10497: "repeat"}
_ALPHAS: dict[str, Alpha] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_NEAREST = 9728


def _share(value: float) -> float:
    return min(max(value, 0.0), 1.0)


class Materials:
    """Each is read when a primitive first asks for it."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._materials: dict[int | None, Material] = {None: self._material(schema.Material())}
        self._images: dict[int, Image] = {}

    def get(self, index: int | None) -> Material:
        if index is not None and index not in self._materials:
            found = pick(self._document.gltf.materials, index, "materials")
            with at(f"materials[{index}]"):
                self._materials[index] = self._material(found)
        return self._materials[index]

    def _material(self, found: schema.Material) -> Material:
        extensions, base = found.extensions, found.pbr_metallic_roughness
        if extensions.glossy and base == schema.MetalRough():
            self._document.note("specular and glossiness are approximated")
            base = _from_glossy(extensions.glossy)
        red, green, blue, alpha = map(_share, base.base_color_factor)
        glow = [
            max(each * extensions.emission.emissive_strength, 0) for each in found.emissive_factor
        ]
        normal, occlusion = found.normal_texture, found.occlusion_texture
        return Material(
            found.name,
            color=(red, green, blue, alpha),
            color_texture=self._texture(base.base_color_texture),
            metallic=_share(base.metallic_factor),
            roughness=_share(base.roughness_factor),
            metal_rough_texture=self._texture(base.metallic_roughness_texture),
            normal_texture=self._texture(normal),
            normal_scale=normal.scale if normal else 1.0,
            occlusion_texture=self._texture(occlusion),
            occlusion_strength=_share(occlusion.strength) if occlusion else 1.0,
            emissive=(glow[0], glow[1], glow[2]),
            emissive_texture=self._texture(found.emissive_texture),
            alpha=_ALPHAS[found.alpha_mode],
            alpha_cutoff=found.alpha_cutoff,
            double_sided=found.double_sided,
            unlit=extensions.unlit is not None,
            translucency=_share(extensions.translucency.diffuse_transmission_factor),
            bent_normals=isinstance(found.extras, dict) and bool(found.extras.get("bentNormals")),
        )

    def _texture(self, use: schema.TextureUse | None) -> Texture | None:
        if use is None:
            return None
        gltf, moved = self._document.gltf, use.extensions.transform
        texture = pick(gltf.textures, use.index, "textures")
        uv_set = use.tex_coord if moved.tex_coord is None else moved.tex_coord
        if uv_set > 1:
            self._document.note("textures that use a third set of coordinates are left out")
            return None
        if texture.source is None:
            self._document.note("textures with no PNG or JPEG image are left out")
            return None
        with at(f"textures[{use.index}]"):
            sampler = schema.Sampler()
            if texture.sampler is not None:
                sampler = pick(gltf.samplers, texture.sampler, "samplers")
            wrap = _WRAPS[sampler.wrap_s], _WRAPS[sampler.wrap_t]
            smooth = sampler.mag_filter != _NEAREST
            return Texture(self._image(texture.source), wrap, smooth, uv_set, _rows(moved))

    def _image(self, index: int) -> Image:
        document, place = self._document, f"images[{index}]"
        if index not in self._images:
            found = pick(document.gltf.images, index, "images")
            with at(place):
                data = self._bytes(found)
            try:
                width, height = image_size(place, data)
            except ContentError as error:
                raise Flaw(str(error)) from None
            document.spend("texels", width * height)
            source = document.source
            self._images[index] = Image(f"{source.place(source.path)}: {place}", data)
        return self._images[index]

    def _bytes(self, image: schema.Image) -> bytes:
        if image.uri is not None:
            return self._document.fetch(image.uri)
        if image.buffer_view is None:
            raise Flaw(f"it has neither a uri nor a bufferView. {EXPORT_AGAIN}")
        view = self._document.view(image.buffer_view)
        self._document.spend("bytes", len(view))
        return bytes(view)


def _rows(moved: schema.TextureTransform) -> tuple[float, ...]:
    """The rotation is anticlockwise on the image, where v runs down."""
    along, across, (wide, high) = cos(moved.rotation), sin(moved.rotation), moved.scale
    u, v = moved.offset
    return along * wide, across * high, u, -across * wide, along * high, v


def _from_glossy(old: schema.Glossy) -> schema.MetalRough:
    # With a texture, the factor is only the most that it can be.
    gloss = old.glossiness_factor * (0.4 if old.specular_glossiness_texture else 1)
    return schema.MetalRough(old.diffuse_factor, old.diffuse_texture, 0.0, 1 - gloss)
