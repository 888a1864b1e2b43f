"""Broken, huge and prying glTF files."""

import copy
import random
import struct
import tracemalloc

import numpy as np
import pytest
from render.kit import png
from spatial.gltf_kit import TRIANGLE, Gltf, read

from tickwork.content.files import Content
from tickwork.content.models.library import read_model
from tickwork.messages.errors import ContentError
from tickwork.services.render.spatial.rigs.packing import pack_rig


def rich():
    """It has one of everything."""
    made = Gltf()
    where = {"bufferView": made.view(bytes([1])), "componentType": 5121}
    sparse = {"count": 1, "indices": where, "values": {"bufferView": made.view(bytes(12))}}
    at, use = made.accessor(np.eye(3), sparse=sparse), made.texture(png([[[9, 9, 9]]]), sampler=0)
    made.add("samplers", wrapS=10497)
    made.add("materials", pbrMetallicRoughness={"baseColorTexture": use}, normalTexture=use)
    skin = {"JOINTS_0": [[0, 1, 0, 0]] * 3, "WEIGHTS_0": [[0.5, 0.5, 0, 0]] * 3}
    targets = [made.attributes({"POSITION": TRIANGLE, "NORMAL": TRIANGLE})]
    more = {"NORMAL": np.eye(3), "TEXCOORD_0": np.eye(3)[:, :2], "COLOR_0": np.eye(3), "mode": 4}
    mesh = made.mesh(at, [0, 1, 2], material=0, targets=targets, **skin, **more)
    made.add("nodes", mesh=mesh, skin=0, children=[1], weights=[0.5])
    made.add("nodes", children=[2], rotation=[0, 1, 0, 0], scale=[1, 2, 3], camera=0)
    copies = {"EXT_mesh_gpu_instancing": {"attributes": made.attributes({"SCALE": np.eye(3)})}}
    made.add("nodes", mesh=mesh, matrix=np.eye(4).ravel().tolist(), extensions=copies)
    made.add("cameras", perspective={"yfov": 1})
    made.add("skins", joints=[1, 2], inverseBindMatrices=made.accessor([np.eye(4)] * 2))
    made.add("scenes", nodes=[0])
    turns = 1, "rotation", "CUBICSPLINE", [0, 1], [[0, 0, 0, 1]] * 6
    made.clip("go", [turns, (0, "weights", "LINEAR", [0, 1], [0, 1])])
    return made


def changed(made, path, value):
    *way, last = (int(key) if key.isdigit() else key for key in path.split("."))
    part = made.json
    for key in way:
        part = part[key]
    part[last] = value
    return made


@pytest.mark.parametrize(
    ("path", "value", "said"),
    [
        ("asset.version", "1.0", "this is glTF version 1.0. Export it as glTF 2.0"),
        ("extensionsRequired", ["KHR_draco_mesh_compression"], "without Draco compression"),
        ("nodes.2.children", [0], r"nodes\[0\]: its parents form a circle"),
        ("nodes.0.children", [0], "form a circle"),
        ("nodes.0.children", [1, 2], r"nodes\[2\] already has a parent"),
        ("nodes.0.mesh", 7, r"nodes\[0\]: it names meshes\[7\], and there are 1"),
        ("nodes.0.mesh", -1, r"nodes\[0\].mesh: expected `int` >= 0"),
        ("nodes.1.scale", [1, float("nan"), 1], "a number must be finite"),
        ("accessors.0.count", 4, r"POSITION: accessors\[0\]: it ends at byte 48 of bufferViews"),
        ("accessors.0.type", "VEC2", "its type is 'VEC2', not VEC3"),
        ("accessors.0.count", 1, "sparse: it replaces element 1 of 1"),
        ("bufferViews.2.byteStride", 4, "its elements of 12 bytes lie 4 apart"),
        ("bufferViews.2.byteLength", 2**31, "of a buffer of"),
        ("buffers", [{"byteLength": 2**30}], "of its 1,073,741,824 bytes"),
        ("buffers", [{"byteLength": 4, "uri": "data:a;base64,é"}], "not base64"),
        ("buffers", [{"byteLength": 4, "uri": "gone.bin"}], "gone.bin.*mend the path"),
        ("images.0.bufferView", 1, r"images\[0\]"),
        ("skins.0.joints", [1], "its mesh names joint 1, and its skin has 1"),
        ("animations.0.samplers.0.interpolation", "STEP", "it has 6 values, and needs 2"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_place(path, value, said):
    with pytest.raises(ContentError, match=f"^models/m.glb: .*{said}"):
        changed(rich(), path, value).read()


def test_bad_numbers_are_refused_where_they_cannot_be_mended():
    with pytest.raises(ContentError, match="element 1 is NaN or infinite"):
        Gltf().shown([[0, 0, 0], [np.inf, 0, 0], [0, 1, 0]]).read()
    with pytest.raises(ContentError, match="they name vertex 3 of 3"):
        Gltf().shown(TRIANGLE, [0, 1, 3]).read()
    (made := Gltf().shown()).clip("", [(0, "scale", "LINEAR", [1, 0], TRIANGLE[:2])])
    with pytest.raises(ContentError, match="the times of keys must rise"):
        made.read()
    (part,) = Gltf().shown(NORMAL=[[np.nan] * 3] * 3).read().primitives
    assert np.linalg.norm(part.normals, axis=1).tolist() == [1, 1, 1]


def test_what_is_no_model_says_what_it_is():
    for data, said in (
        (b"", "the file is empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"[" * 100_000, "nests deeper"),
        (struct.pack("<4sII", b"glTF", 1, 12), "glTF version 1"),
        (struct.pack("<4sII", b"glTF", 2, 12), "no JSON chunk"),
    ):
        with pytest.raises(ContentError, match=said):
            read(data)


def test_a_file_that_is_cut_short_anywhere_is_refused():
    for whole in (rich().glb(), rich().text()):
        for length in (*range(24), *range(24, len(whole), 37)):
            with pytest.raises(ContentError):
                read(whole[:length])


def zeros(made, count, kind="VEC3"):
    return made.add("accessors", componentType=5126, type=kind, count=count)


def many_zeros(made):
    made.shown(zeros(made, 2**32))


def many_instances(made):
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros(made, 10_000)}}}
    made.add("nodes", mesh=made.mesh(zeros(made, 30_000)), extensions=copies)


def many_targets(made):
    made.shown(at := zeros(made, 30_000), targets=[{"POSITION": at}] * 4000)


def many_nodes(made):
    made.json["nodes"] = [{}] * 40_000


def deep_nodes(made):
    made.json["nodes"] = [{"children": [index + 1]} for index in range(5000)] + [{}]


def many_clips(made):
    made.json["animations"] = [{}] * 2000


@pytest.mark.parametrize(
    "swell", [many_zeros, many_instances, many_targets, many_nodes, deep_nodes, many_clips]
)
def test_a_small_file_that_stands_for_a_huge_model_is_refused_before_it_is_built(swell):
    swell(made := Gltf())
    data = made.glb()
    tracemalloc.start()
    try:
        with pytest.raises(ContentError, match="the limit"):
            read(data)
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "uri",
    [
        "../../secret.bin",
        "%2e%2e/%2E%2E%2fsecret.bin",
        "..\\..\\secret.bin",
        "/secret.bin",
        "C:/secret.bin",
        "a%00.bin",
        "//models.invalid/a.bin",
        "\\\\models.invalid\\share\\a.bin",
        "https://models.invalid/a.bin",
        "file:///secret.bin",
        "../main.py",
    ],
)
def test_a_uri_that_leaves_the_folder_or_names_code_is_never_asked_for(uri):
    asked, data = [], Gltf().shown().text(uri)
    with pytest.raises(ContentError, match=r"game's folder|not a \.bin"):
        read_model("models/m.gltf", lambda path: asked.append(path) or data)
    assert asked == ["models/m.gltf"]


def test_a_link_out_of_the_folder_is_not_followed(tmp_path):
    (models := tmp_path / "game/models").mkdir(parents=True)
    (tmp_path / "secret.bin").write_bytes((made := Gltf().shown()).binary)
    (models / "a.bin").symlink_to(tmp_path / "secret.bin")
    (models / "m.gltf").write_bytes(made.text("a.bin"))
    with pytest.raises(ContentError, match=r"a\.bin"):
        read_model("models/m.gltf", Content(tmp_path / "game").read)


def places(part):
    for key in list(part) if isinstance(part, dict) else range(len(part)):
        yield part, key
        if isinstance(part[key], dict | list):
            yield from places(part[key])


ODD = [
    0,
    0,
    1,
    1,
    2,
    3,
    5,
    6,
    -1,
    255,
    2**24,
    2**40,
    1e-30,
    0.5,
    5121,
    5125,
    "",
    None,
    [],
    {},
    True,
]


def mangled(sound, chance):
    made = copy.deepcopy(sound)
    for _ in range(chance.randint(0, 2)):
        part, key = chance.choice(list(places(made.json)))
        if chance.random() < 0.3:
            del part[key]
        else:
            part[key] = chance.choice(ODD)
    binary = bytearray(made.binary)
    for _ in range(chance.randint(0, 2)):
        at = chance.randrange(len(binary) // 4) * 4
        binary[at : at + 4] = struct.pack(
            "f", chance.choice([np.nan, np.inf, 3e38, -1e19, 1e-40, 0])
        )
    made.binary = bytes(binary)
    return made.glb()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(3))
def test_a_mangled_file_is_refused_or_is_fit_to_draw(seed):
    chance, sound, accepted = random.Random(seed), rich(), 0
    for _ in range(120):
        try:
            model = read(mangled(sound, chance))
        except ContentError:
            continue
        accepted += 1
        for part in model.primitives:
            arrays = part.positions, part.normals, part.tangents, part.uvs, part.colors
            assert all(np.isfinite(each).all() for each in arrays)
            assert part.triangles.max() < len(part.positions)
        assert np.isfinite(model.moving_bounds.radius)
        if model.rig:
            assert model.rig.skin.joints.max() < len(model.rig.skin.nodes)
            pack_rig(model)
    assert 12 < accepted < 108
