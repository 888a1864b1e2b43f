"""What a glTF file's parts are read as."""

import re
from codecs import BOM_UTF8

import numpy as np
import pytest
from numpy.testing import assert_allclose
from render.kit import png
from spatial.gltf_kit import TRIANGLE, Gltf, corners, read

from tickwork.content.models.gltf.reader import clip_seconds
from tickwork.content.models.library import find_model
from tickwork.content.models.shapes import SHAPES, shape
from tickwork.messages.errors import ContentError

QUARTER_ABOUT_Z = [0, 0, 0.5**0.5, 0.5**0.5]
FACING_Z = [[0, 0, 1]] * 3
RED = png([[[255, 0, 0]]])


def fronts(model):
    a, b, c = corners(model).transpose(1, 0, 2)
    return np.cross(b - a, c - a)


@pytest.mark.parametrize(
    "saved",
    [
        lambda made: (made.glb(), {}),
        lambda made: (made.glb() + bytes(7), {}),
        lambda made: (made.text(), {}),
        lambda made: (BOM_UTF8 + made.text().replace(b"\n", b"\r\n"), {}),
        lambda made: (re.sub(b"=+", b"", made.text()), {}),
        lambda made: (made.text("data:," + "".join(f"%{b:02x}" for b in made.binary)), {}),
        lambda made: (made.text("my%20m%C3%B6del.bin"), {"models/my mödel.bin": made.binary}),
        lambda made: (made.text("my mödel.bin"), {"models/my mödel.bin": made.binary}),
        lambda made: (made.text("50%25.bin"), {"models/50%25.bin": made.binary}),
        lambda made: (made.text(".\\parts\\a.BIN"), {"models/parts/a.bin": made.binary}),
        lambda made: (made.text("../common/a.bin"), {"common/a.bin": made.binary}),
    ],
)
def test_every_way_of_saving_reads_the_same(saved):
    assert corners(read(*saved(Gltf().shown(TRIANGLE, [0, 1, 2])))).tolist() == [TRIANGLE]


def test_interleaved_attributes_are_told_apart():
    made, uvs = Gltf(), [[0, 1], [2, 3], [4, 5]]
    view = made.view(np.hstack((uvs, TRIANGLE, [[9]] * 3)).astype("f4").tobytes(), byteStride=24)
    both = {"bufferView": view, "componentType": 5126, "count": 3}
    at = made.add("accessors", type="VEC3", byteOffset=8, **both)
    (part,) = (
        made.shown(at, TEXCOORD_0=made.add("accessors", type="VEC2", **both)).read().primitives
    )
    assert (part.positions.tolist(), part.uvs[:, 0].tolist()) == (TRIANGLE, uvs)


@pytest.mark.parametrize("has_view", [True, False])
def test_a_sparse_accessor_replaces_elements(has_view):
    made = Gltf()
    where = {"bufferView": made.view(bytes([0, 2])), "componentType": 5121}
    what = {"bufferView": made.view(np.arange(6, dtype="f4").tobytes())}
    at = made.accessor(TRIANGLE, sparse={"count": 2, "indices": where, "values": what})
    if not has_view:
        del made.json["accessors"][at]["bufferView"]
    assert corners(made.shown(at).read()).tolist() == [[[0, 1, 2], [has_view, 0, 0], [3, 4, 5]]]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2"])
def test_normalised_integers_reach_one_and_others_are_whole(dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    for normalized, wanted in ((True, [max(low, -1), 0, 1]), (False, [low, 0, high])):
        made = Gltf()
        at = made.accessor([[low, 0, high]] * 3, dtype, normalized=normalized)
        assert corners(made.shown(at).read())[0, 0].tolist() == wanted


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2, 4]), (6, [0, 1, 2, 4, 3])])
def test_strips_and_fans_cover_their_outline_and_face_one_way(mode, order):
    house = [[0, 0, 0], [2, 0, 0], [2, 2, 0], [0, 2, 0], [1, 3, 0]]
    areas = fronts(Gltf().shown(house, order, mode=mode).read())[:, 2] / 2
    assert (len(areas), areas.sum(), areas.min() > 0) == (3, 5, True)


def test_lines_are_passed_over_with_a_note():
    model = Gltf().shown(mode=1).shown().read()
    assert (len(corners(model)), model.notes) == (1, ("points and lines are not drawn",))


def test_a_node_scales_turns_and_moves_within_its_parent():
    made = Gltf()
    made.add("nodes", mesh=made.mesh(), scale=[2, 3, 1], rotation=QUARTER_ABOUT_Z)
    made.add("nodes", children=[0], matrix=[1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 10, 20, 30, 1])
    assert_allclose(corners(made.read()), [[[10, 20, 30], [10, 22, 30], [7, 20, 30]]], atol=1e-5)


@pytest.mark.parametrize("scale", [(-1, 1, 1), (1, 1, -1), (-1, -1, 1), (-1, -1, -1), (3, 1, 0.2)])
def test_fronts_and_normals_agree_under_any_scale(scale):
    made, leaning = Gltf(), np.eye(3)
    made.add("nodes", mesh=made.mesh(leaning, NORMAL=np.ones((3, 3))), scale=scale)
    (front,), normals = fronts(model := made.read()), model.primitives[0].normals
    assert_allclose(normals, [front / np.linalg.norm(front)] * 3, atol=1e-6)
    assert front @ corners(model)[0, 0] > 0


def test_missing_normals_are_flat_and_missing_tangents_follow_the_normal_map():
    made = Gltf()
    material = made.add("materials", normalTexture=made.texture(RED))
    # u runs along y, and v along x: so the image's up is -x.
    (part,) = made.shown(TEXCOORD_0=[[0, 0], [0, 1], [1, 0]], material=material).read().primitives
    assert (part.normals.tolist(), part.tangents[0, :3].tolist()) == (FACING_Z, [0, 1, 0])
    up = np.cross(part.normals[0], part.tangents[0, :3]) * part.tangents[0, 3]
    assert up.tolist() == [-1, 0, 0]


def test_only_the_chosen_scene_shows():
    made = Gltf().shown().shown(np.add(TRIANGLE, 5))
    made.json |= {"scenes": [{"nodes": [0]}, {"nodes": [1]}], "scene": 1}
    assert corners(made.read()).min() == 5


def test_instances_are_copies():
    made = Gltf()
    parts = made.attributes({"TRANSLATION": [[0, 0, 1], [0, 0, 2]], "SCALE": [[1] * 3, [2] * 3]})
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": parts}}
    made.add("nodes", mesh=made.mesh(), translation=[5, 0, 0], extensions=extensions)
    assert corners(made.read())[:, 1].tolist() == [[6, 0, 1], [7, 0, 2]]


def test_levels_go_by_names_and_share_what_has_none():
    made = Gltf()
    for name, count in (("oak_LOD2", 1), ("oak_lod0.001", 4), ("nest", 2)):
        made.add("nodes", name=name, mesh=made.mesh(TRIANGLE * count))
    assert [sum(len(p.triangles) for p in level) for level in made.read().levels] == [6, 3]


def test_a_material_has_its_factors_textures_and_extensions():
    made = Gltf()
    use = made.texture(RED, sampler=made.add("samplers", wrapS=33071, wrapT=33648, magFilter=9728))
    moved = {"KHR_texture_transform": {"offset": [0.5, 0], "rotation": np.pi / 2, "scale": [2, 3]}}
    made.add(
        "materials",
        pbrMetallicRoughness={"roughnessFactor": 0.25, "baseColorTexture": use | {"texCoord": 1}},
        emissiveTexture=use | {"extensions": moved},
        emissiveFactor=[1, 0.5, 0],
        alphaMode="MASK",
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    )
    found = made.shown(material=0).read().primitives[0].material
    assert (found.metallic, found.roughness, found.alpha) == (1, 0.25, "mask")
    assert found.emissive == (4, 2, 0)
    color, glow = found.color_texture, found.emissive_texture
    assert (color.wrap, color.smooth, color.uv_set) == (
        ("clamp-to-edge", "mirror-repeat"),
        False,
        1,
    )
    assert color.image is glow.image and color.image.pixels().tolist() == [[[255, 0, 0, 255]]]
    assert_allclose(glow.transform, [0, 3, 0.5, -2, 0, 0], atol=1e-9)


def test_clips_with_no_name_or_the_same_name_can_be_told_apart():
    made = Gltf().shown()
    for name, seconds in (("", 1), ("run", 2), ("run", 3)):
        made.clip(name, [(0, "translation", "LINEAR", [0, seconds], TRIANGLE[:2])])
    wanted = {"0": 1, "run": 2, "run.2": 3}
    assert {clip.name: clip.seconds for clip in made.read().clips} == wanted
    assert clip_seconds("m.glb", lambda _: made.glb()) == wanted


def test_a_model_is_found_by_its_name():
    files = ["models/trees/oak.gltf", "models/trees/oak.glb", "models/trees/elm.bin"]
    assert find_model("trees/oak", files) == "models/trees/oak.glb"
    with pytest.raises(ContentError, match=r"no model named 'trees/oka'.*trees/oak"):
        find_model("trees/oka", files)


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_fills_a_metre_and_faces_out(name):
    (part,) = (model := shape(name)).primitives
    assert np.abs(part.positions).max() == pytest.approx(0.5)
    assert ((fronts(model) * part.normals[part.triangles].sum(axis=1)).sum(axis=1) > 0).all()
    assert ((part.normals * part.positions).sum(axis=1) >= 0).all()
