"""Placing, culling, levels, poses, shadows, blending and outlines."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from spatial.gltf_kit import Gltf
from spatial.meshes_kit import AWAY, BLUE, CORNERS, FACES, GREEN, RED, UNLIT, Stand, card

import tickwork as tw
from tickwork.services.render.spatial.views import FIRST_CASCADE, MAIN, MIRROR

YELLOW = [255, 255, 0]


def levels():
    made = Gltf()
    for level, color in enumerate(np.eye(3).tolist()):
        made.add("materials", pbrMetallicRoughness={"baseColorFactor": [*color, 1]})
        made.add("nodes", name=f"card_LOD{level}", mesh=made.mesh(CORNERS, FACES, material=level))
    return made.glb()


def animated():
    """The clip slides it 10 m to the right, and the morph lifts it by half a metre."""
    made = Gltf()
    made.shown(CORNERS / 4, FACES, targets=[made.attributes({"POSITION": [[0, 0.5, 0]] * 4})])
    made.clip("slide", [(0, "translation", "STEP", [0, 100], [[10, 0, 0]] * 2)])
    return made.glb()


def mirrored_node():
    made = Gltf()
    made.add("nodes", mesh=made.mesh(CORNERS, FACES), scale=[-1, 1, 1])
    return made.glb()


def box_of_glass():
    """A red face that looks at the camera, listed before a blue one that looks away."""
    made, faces = Gltf(), FACES + [4 + corner for corner in reversed(FACES)]
    made.add("materials", alphaMode="BLEND", doubleSided=True, extensions=UNLIT)
    colors = [[1, 0, 0, 0.9]] * 4 + [[0, 0, 1, 0.9]] * 4
    corners = np.vstack((CORNERS, CORNERS - [0, 0, 0.5]))
    return made.shown(corners, faces, material=0, COLOR_0=colors).glb()


HALF_CLEAR = {"baseColorTexture": [[[*GREEN, 255], [*GREEN, 0]]], "alphaMode": "MASK"}
MODELS = {
    "card": card(),
    "flat": card(extensions=UNLIT),
    "glass": card(baseColorFactor=[1, 1, 1, 0.5], alphaMode="BLEND", extensions=UNLIT),
    "pane": card(alphaMode="BLEND"),
    "cut": card({"magFilter": 9728}, **HALF_CLEAR),
    "levels": levels(),
    "animated": animated(),
    "mirrored": mirrored_node(),
    "box of glass": box_of_glass(),
}


@pytest.fixture(scope="module")
def shared():
    with Stand(MODELS) as made:
        yield made


@pytest.fixture
def stand(shared):
    return shared.clear()


def box(mask):
    """Left, top, right and bottom."""
    rows, columns = mask.nonzero()
    return [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_a_model_is_stretched_then_turned_then_moved(stand):
    stand.only(tw.Model("card", stretch=(1, 0.5, 1)), x=0.5, y=0.25, roll=np.pi / 2, scale=0.5)
    assert box(stand.covered()) == [40, 8, 56, 40]
    stand.only("card", yaw=0.5, pitch=0.3)
    facing = np.sin(0.5) * np.cos(0.3), np.sin(0.3), np.cos(0.5) * np.cos(0.3)
    assert_allclose(stand.normal(), facing, atol=0.01)


def test_a_flattened_ball_has_flat_normals(stand):
    stand.only(tw.Model("tw:sphere", stretch=(2, 2, 0.02)))
    assert stand.normal(32, 50)[2] > 0.999


@pytest.mark.parametrize(
    ("stretch", "scale"), [((-1, 1, 1), 1), ((1, 1, -1), 1), ((-1, -1, 1), 1), ((1, 1, 1), -1)]
)
def test_a_mirrored_box_still_shows_its_outside(stand, stretch, scale):
    stand.only("tw:box")
    wanted = stand.covered()
    stand.only(tw.Model("tw:box", stretch=stretch), scale=scale)
    assert (stand.covered() == wanted).all()
    assert_allclose(stand.normal(), [0, 0, 1], atol=0.01)


def test_a_mirrored_node_shows_its_front(stand):
    stand.only("mirrored")
    assert stand.covered().all()


def test_changes_to_a_model_show_at_once(stand):
    shown = stand.show("card")
    stand.picture()
    shown[tw.Model].color = "#0000ff"
    stand.picture()
    assert stand.albedo()[9, 9, :3].tolist() == BLUE
    shown[tw.Model].hidden = True
    stand.picture()
    assert not stand.covered().any()
    model = shown[tw.Model]
    model.hidden, model.name, model.color = False, "levels", "white"
    stand.picture()
    assert stand.albedo()[9, 9, :3].tolist() == RED


def between(stand, change, lag):
    stand.picture()
    before = stand._playback.newest.views
    change()
    stand.picture()
    moment = stand._playback.newest._replace(before=before, lag=lag)
    stand.painter.paint_whole(moment, stand._target.texture)
    return box(stand.covered())


def test_a_picture_between_ticks_is_part_of_the_way(stand):
    gone = stand.world.spawn(tw.Transform(x=-50), tw.Model("card"))
    shown = stand.show("card", x=-0.5, scale=0.25)

    def move(x):
        shown[tw.Transform].x = x

    assert between(stand, lambda: move(0.5), 0.25) == [32, 24, 48, 40]
    # Rows change places as another entity goes.
    assert between(stand, lambda: (move(-0.5), stand.world.destroy(gone)), 0.5) == [24, 24, 40, 40]
    move(40)
    assert between(stand, lambda: move(0), 0.5) == [24, 24, 40, 40], "a jump is not smeared"


def test_a_turn_goes_the_short_way_round(stand):
    shown = stand.show("card", yaw=2 * np.pi - 0.2, scale=0.5)
    assert between(stand, lambda: setattr(shown[tw.Transform], "yaw", 0.2), 0.5) == [16, 16, 48, 48]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -1e30])
def test_absurd_numbers_spoil_nothing_else(stand, bad):
    stand.show("flat", scale=0.5)
    wanted = stand.picture()
    for field in ("x", "y", "z", "yaw", "pitch", "roll", "scale"):
        stand.show("tw:box", tw.Outline(), **{field: bad})
        stand.show("glass", **{field: bad})
    stand.show(tw.Model("tw:box", stretch=(bad,) * 3))
    odd = tw.Model("tw:box", metallic=bad, roughness=bad, glow=bad)
    stand.show(odd, tw.Outline(width=bad), z=-1, scale=0.2)
    assert (stand.picture()[16:48, 16:48] == wanted[16:48, 16:48]).all()
    assert box(stand.covered()) == [16, 16, 48, 48]
    assert np.isfinite(stand.light()).all()


@pytest.mark.parametrize("seed", range(3))
def test_each_view_lists_just_what_touches_it(stand, seed):
    random, count = np.random.default_rng(seed), 150
    places, casts = random.uniform(-25, 25, (count, 3)), random.random(count) < 0.7
    stand.add(tw.Sky())
    stand.add(tw.Transform(y=-1), tw.Water())
    for (x, y, z), casts_shadow in zip(places, casts.tolist(), strict=True):
        stand.show(tw.Model("tw:box", casts_shadow=casts_shadow), x=x, y=y, z=z)
    stand.set_quality(reflection=0.5)
    stand.picture()
    stand.set_quality(reflection=0.0)
    views, points = stand.scene._views, np.column_stack((places, np.ones(count)))
    wanted = [
        view.is_on
        * (
            (points @ view.planes.T >= -np.sqrt(0.75)).all(axis=1)
            & (casts | (view.index < FIRST_CASCADE))
        ).sum()
        for view in views
    ]
    assert stand.listed().tolist() == wanted
    assert all(0 < wanted[index] < count for index in (MAIN, MIRROR, FIRST_CASCADE + 1))


def test_levels_go_by_size_in_the_picture_and_by_the_quality(stand):
    def shown(z, detail, scale=1.0):
        stand.set_quality(detail=detail)
        stand.only("levels", z=AWAY - z, scale=scale)
        return stand.albedo()[32, 32, :3].tolist()

    assert [shown(z, 1.0) for z in (17, 20, 40)] == [RED, GREEN, BLUE]
    assert shown(40, 1.0, scale=3) == RED
    assert shown(10, 0.4) == GREEN


def test_clips_and_morphs_move_vertices_and_what_they_are_culled_by(stand):
    stand.show("card", x=99)
    stand.picture()  # so that the animated one's vertices are not the store's first
    stand.show("animated", tw.Pose("slide"), x=-9.5)
    stand.picture()
    assert box(stand.covered()) == [40, 24, 56, 40]
    stand.only("animated", tw.Morph((1.0,) + (0.0,) * 7))
    assert box(stand.covered()) == [24, 8, 40, 24]


def test_solids_and_cut_outs_cast_shadows_unless_told_not_to(stand):
    def darkened(model):
        """The share of the floor that a caster behind the camera shades."""
        stand.clear().add(tw.Sky(12, clouds=0))
        stand.look((0, 3, 0.01), (0, 0, 0))
        stand.show("tw:plane", scale=20)
        stand.picture()
        bright = stand.light()[..., 1]
        stand.show(model, y=4, z=2.7, pitch=np.pi / 2)
        stand.picture()
        return (stand.light()[..., 1] < 0.6 * bright).mean()

    whole = darkened(tw.Model("card"))
    assert whole == pytest.approx((2 / (6 / AWAY)) ** 2, abs=0.06)
    assert darkened(tw.Model("cut")) == pytest.approx(whole / 2, abs=0.04)
    assert darkened(tw.Model("card", casts_shadow=False)) == 0


@pytest.mark.parametrize("order", [1, -1])
def test_the_nearer_glass_is_drawn_over_the_farther(stand, order):
    for color, z in [("#ff0000", 0.2), ("#0000ff", 0.1)][::order]:
        stand.show(tw.Model("glass", color), z=z)
    stand.show(tw.Model("flat", "#00ff00"))
    stand.show(tw.Model("flat", "black"), x=0.5, z=0.3, scale=0.2)
    stand.picture()
    assert_allclose(stand.light()[32, 16], [0.5, 0.25, 0.25], atol=0.01)
    assert not stand.light()[32, 51].any(), "an opaque thing in front hides both"
    assert stand.scene.draws["blended"] == 1


def test_two_sided_glass_draws_its_back_first_and_one_sided_glass_has_none(stand):
    stand.show(tw.Model("flat", "black"), z=-1, scale=3)
    stand.show("box of glass")
    stand.show("glass", z=0.5, yaw=np.pi)
    stand.picture()
    assert_allclose(stand.light()[32, 32], [0.9, 0, 0.09], atol=0.01)


def test_blended_surfaces_are_lit_and_fogged_as_opaque_ones_are(stand):
    def light(model):
        stand.clear().add(tw.Sky())
        stand.add(tw.Fog(0.1))
        stand.show(tw.Model("flat", "black"), z=-0.01)
        stand.show(model)
        stand.picture()
        return stand.light()[32, 32]

    opaque, behind = light("card"), light(tw.Model("card", hidden=True))
    assert_allclose(light("pane"), opaque, rtol=0.03)
    assert_allclose(light(tw.Model("card", "#ffffff80")), (opaque + behind) / 2, rtol=0.03)


def rim(pixels):
    return (pixels == YELLOW).all(axis=2)


def test_an_outline_is_as_wide_as_asked_and_leaves_the_model_alone(stand):
    pixels = stand.only("flat", tw.Outline("#ffff00", 0.125), scale=0.5)
    assert box(rim(pixels)) == [12, 12, 52, 52]
    assert (pixels[16:48, 16:48] == 255).all()
    assert rim(pixels)[12:16, 16:48].all()
    assert not rim(stand.only("flat", scale=0.5)).any()
    assert "outlines" not in stand.scene.draws


def test_an_outline_follows_a_cut_out_and_hides_behind_what_is_in_front(stand):
    stand.show("cut", tw.Outline("#ffff00", 0.0625), scale=0.5)
    assert box(rim(stand.picture())) == [14, 14, 34, 50]
    stand.show("flat", y=1, z=1)
    assert box(rim(stand.picture())) == [14, 32, 34, 50]
