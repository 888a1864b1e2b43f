"""What each part of a glTF material leaves in the picture."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from render.kit import png
from spatial.meshes_kit import BLUE, GREEN, RED, UNLIT, UVS, WHITE, Stand, card

import tickwork as tw
from tickwork.content.models.model import Image
from tickwork.services.render.spatial.meshes.store.texels import Recipe, texels_of

QUARTERS, NEAREST = [[RED, GREEN], [BLUE, WHITE]], {"magFilter": 9728}
WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
HALF_CLEAR = [[[*GREEN, 255], [*RED, 0]]]
LEANING_RIGHT, LEANING_UP = [[[218, 128, 218]]], [[[128, 218, 218]]]


def stripes(side):
    return np.broadcast_to(np.array([RED, BLUE]).repeat(side // 2, axis=0), (4, side, 3))


def leaves():
    """A quarter of it, in specks that plain averaging would wipe out."""
    specks = np.random.default_rng(1).random((256, 256)) < 0.25
    return specks[..., None] * np.array([*GREEN, 255])


def wrapped(mode):
    sampler, wide = {"wrapS": mode, "wrapT": mode} | NEAREST, {"TEXCOORD_0": UVS * 2}
    return card(sampler, None, wide, baseColorTexture=QUARTERS)


MODELS = {
    "blocks": card(NEAREST, baseColorTexture=QUARTERS),
    "thirds": card(NEAREST, baseColorTexture=[[RED, GREEN, BLUE]]),
    "smooth": card({"wrapS": WRAPS["clamp"]}, baseColorTexture=[[RED, BLUE]]),
    "moved": card(
        NEAREST,
        {"extensions": {"KHR_texture_transform": {"offset": [0.5, 0.5], "scale": [0.5, 0.5]}}},
        baseColorTexture=QUARTERS,
    ),
    "second": card(NEAREST, {"texCoord": 1}, {"TEXCOORD_1": 1 - UVS}, baseColorTexture=QUARTERS),
    "painted": card(None, None, {"COLOR_0": [[1, 0.5, 0]] * 4}, baseColorFactor=[0.5, 1, 1, 1]),
    "fine": card(baseColorTexture=np.indices((512, 512)).sum(axis=0)[..., None] % 2 * WHITE),
    "strip": card(baseColorTexture=np.tile(np.repeat([RED, BLUE], 32, axis=0), (8, 16, 1))),
    "full": card(
        use={"strength": 0.5},
        metallicFactor=0.5,
        roughnessFactor=0.5,
        metallicRoughnessTexture=[[[0, 128, 64]]],
        occlusionTexture=[[[51, 0, 0]]],
        emissiveTexture=[[[255, 188, 0]]],
        emissiveFactor=[1, 1, 1],
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    ),
    "right": card(normalTexture=LEANING_RIGHT),
    "up": card(normalTexture=LEANING_UP),
    "given": card(
        None,
        None,
        {"NORMAL": [[0, 0, 1]] * 4, "TANGENT": [[0, 1, 0, -1]] * 4},
        normalTexture=LEANING_UP,
    ),
    "unlit": card(baseColorFactor=[0.2, 0.5, 1, 1], extensions=UNLIT),
    "sheet": card(doubleSided=True),
    "leaf": card(
        doubleSided=True,
        extras={"bentNormals": True},
        extensions={"KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5}},
    ),
    "cut": card(NEAREST, baseColorTexture=HALF_CLEAR, alphaMode="MASK"),
    "uncut": card(NEAREST, baseColorTexture=HALF_CLEAR),
    "ramp": card(
        None,
        None,
        {"COLOR_0": [[1, 1, 1, u] for u, _ in UVS]},
        alphaMode="MASK",
        alphaCutoff=0.75 + 0.5 / 64,
        extensions=UNLIT,
    ),
    "leaves": card(baseColorTexture=leaves(), alphaMode="MASK"),
    **{name: wrapped(mode) for name, mode in WRAPS.items()},
    **{f"stripes{side}": card(baseColorTexture=stripes(side)) for side in (300, 1024, 4100)},
}


@pytest.fixture(scope="module")
def stand():
    with Stand(MODELS) as made:
        yield made


def colors(stand, name, rows, columns, **place):
    stand.only(name, **place)
    return stand.albedo()[np.ix_(rows, columns)][..., :3].tolist()


def test_a_texture_is_the_right_way_up_with_hard_edges_if_asked(stand):
    assert colors(stand, "blocks", range(64), range(64)) == (
        np.repeat(QUARTERS, 32, axis=0).repeat(32, axis=1).tolist()
    )
    assert colors(stand, "thirds", [9], [20, 21, 42, 43]) == [[RED, GREEN, GREEN, BLUE]]


def test_a_smooth_texture_blends_in_linear_light_and_not_round_a_clamped_edge(stand):
    ((left, middle, right),) = colors(stand, "smooth", [9], [0, 32, 63])
    assert (left, right) == (RED, BLUE)
    assert_allclose(middle, [188, 0, 188], atol=4)


@pytest.mark.parametrize(
    ("name", "order"), [("repeat", [0, 1, 0, 1]), ("clamp", [0, 1, 1, 1]), ("mirror", [0, 1, 1, 0])]
)
def test_wrap_modes(stand, name, order):
    places = [8, 24, 40, 56]
    assert colors(stand, name, places, places) == np.array(QUARTERS)[np.ix_(order, order)].tolist()


def test_transforms_second_coordinates_and_vertex_colours(stand):
    assert colors(stand, "moved", [4, 60], [4, 60]) == [[WHITE] * 2] * 2
    assert colors(stand, "second", [60, 4], [60, 4]) == QUARTERS
    assert_allclose(colors(stand, "painted", [9], [9])[0][0], [188, 188, 0], atol=1)


def test_textures_of_every_size_show_together(stand):
    stand.clear()
    for name, y in (("stripes300", 0.6), ("stripes1024", 0), ("stripes4100", -0.6)):
        stand.show(tw.Model(name, stretch=(1, 0.2, 1)), y=y)
    stand.picture()
    assert stand.albedo()[np.ix_([12, 32, 52], [16, 48])][..., :3].tolist() == [[RED, BLUE]] * 3


def test_a_fine_pattern_is_an_even_half_light_from_afar(stand):
    assert_allclose(colors(stand, "fine", range(20, 44), range(20, 44), scale=0.77), 188, atol=2)


def test_a_long_thin_texture_is_as_sharp_as_a_square_one(stand):
    strip = tw.Model("strip", stretch=(4, 1 / 32, 1))
    assert colors(stand, strip, [32], [4, 12, 20, 28]) == [[RED, BLUE] * 2]


def test_each_map_multiplies_its_factor(stand):
    stand.only("full")
    assert stand.roughness() == pytest.approx(0.25, abs=0.01)
    found = stand.surfaces()
    assert_allclose([*found.emission[9, 9], found.matter[9, 9]], [4, 2, 0, 0.125], atol=0.03)
    assert found.occlusion[9, 9] == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("name", ["sheet", "tw:box"])
def test_a_models_fields_take_the_place_of_its_materials(stand, name):
    stand.only(tw.Model(name, "#ff8000", metallic=0.75, roughness=0.2, glow=3))
    assert_allclose(stand.albedo()[32, 32, :3], [255, 128, 0], atol=1)
    assert_allclose(stand.surfaces().emission[32, 32], [3, 0.648, 0], atol=0.01)
    assert stand.surfaces().matter[32, 32] == pytest.approx(0.75, abs=1 / 30)
    assert stand.roughness() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize(
    ("name", "stretch", "leaning"),
    [
        ("right", (1, 1, 1), (1, 0)),
        ("up", (1, 1, 1), (0, 1)),
        ("given", (1, 1, 1), (1, 0)),
        ("right", (-1, 1, 1), (-1, 0)),
        ("up", (-1, 1, 1), (0, 1)),
    ],
)
def test_normal_maps(stand, name, stretch, leaning):
    stand.only(tw.Model(name, stretch=stretch))
    assert_allclose(stand.normal(), np.array([*leaning, 1]) / np.sqrt(2), atol=0.02)


def test_an_unlit_colour_is_shown_as_it_is(stand):
    assert_allclose(stand.only("unlit")[32, 32], [124, 188, 255], atol=1)


def test_back_faces(stand):
    for name in ("blocks", "painted", "cut"):
        stand.only(name, yaw=np.pi)
        assert not stand.covered().any(), name
    stand.only("sheet", yaw=np.pi)
    assert_allclose(stand.normal(), [0, 0, 1], atol=0.01)
    stand.only("leaf", yaw=np.pi)
    assert_allclose(stand.normal(), [0, 0, -1], atol=0.01)
    assert stand.surfaces().matter[9, 9] == pytest.approx(-0.5, abs=0.034)


def test_a_cut_out_shows_what_is_behind_and_an_opaque_material_ignores_alpha(stand):
    assert colors(stand, "uncut", [9], [16, 48]) == [[GREEN, RED]]
    stand.clear().show("cut")
    stand.show(tw.Model("sheet", "#0000ff"), z=-1, scale=2)
    stand.picture()
    assert stand.albedo()[9, [16, 48], :3].tolist() == [GREEN, BLUE]
    assert stand.scene.draws["prepass"] == 1


def test_a_cut_edge_covers_some_of_a_pixels_samples():
    with Stand(MODELS, samples=4) as stand:
        stand.show("ramp")
        stand.show(tw.Model("unlit", "black"), z=-1, scale=2)
        assert_allclose(stand.picture()[9, 47:50, 0], [0, 188, 255], atol=2)


def test_far_leaves_keep_their_cover_and_their_colour(stand):
    stand.only("leaves", scale=0.5)
    covered = stand.covered()
    assert covered[16:48, 16:48].mean() == pytest.approx(0.25, abs=0.1)
    assert (stand.albedo()[covered][:, :3] == GREEN).all()


@pytest.mark.parametrize("seed", range(4))
def test_mips_keep_the_share_that_passes_any_cutoff(seed):
    random = np.random.default_rng(seed)
    cutoff, pixels = random.uniform(0.2, 0.8), random.integers(0, 256, (256, 256, 4))
    made = texels_of(Image("noise", png(pixels)), Recipe(True, has_alpha=True, cutoff=cutoff))
    assert [len(level) for level in made.mips] == [256 >> n for n in range(9)]
    for level in made.mips[:4]:
        assert (level[..., 3] >= 255 * cutoff).mean() == pytest.approx(1 - cutoff, abs=0.05)
