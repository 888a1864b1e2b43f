"""The sky, surfaces, lamps and fog, through the real renderer."""

from itertools import pairwise, product

import numpy as np
import pytest
from live import new_lab
from manual.pages import snippets
from PIL import Image
from spatial.gltf_kit import Gltf
from spatial.light_kit import LUMINANCE, Stage, hdr, sunny

import tickwork as tw
from tickwork.content.skies import texel_directions
from tickwork.messages import heavens
from tickwork.services.render.spatial.light.lamps import LAMPS_MAX
from tickwork.services.render.spatial.views import MIRROR

SUN = np.array([0.6, 0.64, 0.48])
DIRECTIONS = texel_directions(64, 32)[0]
IMAGES = {
    "white": np.ones((4, 8, 3)),
    "black": np.zeros((4, 8, 3)),
    "sunny": sunny(SUN, (1, 1, 1)),
    "compass": 1 + 0.8 * DIRECTIONS,
}
FILES = {f"skies/{name}.hdr": hdr(light) for name, light in IMAGES.items()}
FILES["skies/broken.hdr"] = b"#?RADIANCE\n"
MIDDLE = 32, 48


def card(extensions):
    """A grey triangle that faces +z."""
    made, grey = Gltf(), {"baseColorFactor": [0.5, 0.5, 0.5, 1], "metallicFactor": 0}
    material = made.add("materials", pbrMetallicRoughness=grey, extensions=extensions)
    return made.shown([[-1, -1, 0], [1, -1, 0], [0, 1, 0]], material=material).glb()


LEAF = {"KHR_materials_diffuse_transmission": {"diffuseTransmissionFactor": 0.5}}
for name, extensions in ("card", {}), ("leaf", LEAF), ("unlit", {"KHR_materials_unlit": {}}):
    FILES[f"models/{name}.glb"] = card(extensions)


@pytest.fixture(scope="module")
def _stage():
    with Stage(files=FILES) as made:
        yield made


@pytest.fixture
def stage(_stage):
    return _stage.clear()


def ball(stage, x=0, y=0, **material):
    return stage.add(tw.Transform(x=x, y=y), tw.Model("tw:sphere", **material))


def test_white_things_vanish_in_a_white_furnace(stage):
    stage.add(tw.Sky(image="white"))
    places = list(product(range(6), range(3)))
    for x, y in places:
        ball(stage, 1.1 * (x - 2.5), 1.1 * (y - 1), roughness=x / 5, metallic=y / 2)
    stage.look((0, 0, 5), (0, 0, 0))
    light = stage.shot()
    assert (stage.read(stage.scene._views[0].resources["depths"], np.float32, 1) > 0).mean() > 0.2
    assert abs(light - 1).max() < 0.01


@pytest.mark.parametrize(("roughness", "metallic"), [(0.5, 1), (1, 1), (0.7, 0.5), (0.6, 0)])
def test_a_white_surface_returns_all_of_the_light_of_lamps_all_round(stage, roughness, metallic):
    """The furnace again, for direct light, which does not read its lobe from the table."""
    stage.add(tw.Sky(image="black"))
    stage.add(tw.Transform(y=-0.5), tw.Model("tw:box", roughness=roughness, metallic=metallic))
    count, away = 400, 50
    for index in range(count):
        y, angle = (index + 0.5) / count, index * 2.39996
        x, z = np.sqrt(1 - y * y) * np.array([np.cos(angle), np.sin(angle)])
        lamp = tw.PointLight(intensity=2 * away**2 / count, reach=1e4)
        stage.add(tw.Transform(x=away * x, y=away * y, z=away * z), lamp)
    stage.look((2, 2, 0), (0, 0, 0))
    assert stage.shot()[MIDDLE] == pytest.approx([1] * 3, abs=0.04)


def test_an_image_is_seen_and_lights_things_from_the_right_sides(stage):
    sky = stage.add(tw.Sky(image="compass"))
    for direction in np.array([(1, 0, 0), (0, 0, 1), (0, 0.6, -0.8)]):
        assert stage.toward(direction)[MIDDLE] == pytest.approx(1 + 0.8 * direction, abs=0.04)
    sky.yaw, sky.brightness = np.pi / 2, 2
    assert stage.toward((1, 0, 0))[MIDDLE] == pytest.approx((2, 2, 3.6), abs=0.08)
    sky.yaw, sky.brightness = 0, 1
    model = ball(stage, roughness=0, metallic=1)
    stage.look((1.5, 0, 0), (0, 0, 0))
    assert stage.shot()[MIDDLE] == pytest.approx((1.8, 1, 1), abs=0.08)
    model.roughness, model.metallic = 1, 0
    # A cosine lobe keeps two thirds of a linear slope.
    assert stage.shot()[MIDDLE] == pytest.approx((1 + 0.8 * 2 / 3, 1, 1), abs=0.04)


@pytest.mark.parametrize("image", ["sunny", ""])
def test_the_sun_casts_shadows(stage, image):
    stage.add(tw.Sky(hour=9, clouds=0, image=image, yaw=1))
    sun = np.array(heavens.turned(SUN, 1) if image else heavens.sun_direction(9, 1))
    stage.floor()
    stage.add(tw.Transform(y=2), tw.Model("tw:box"))
    stage.look((0, 7, 0.1), (0, 0, 0))
    stage.picture()
    shadow = (0, 2, 0) - 2 * sun / sun[1]
    dark, bright = stage.at(shadow), stage.at(-shadow)
    assert dark < 0.45 * bright
    if image:
        assert (dark, bright) == pytest.approx((0.125, 0.125 + sun[1]), rel=0.06)


@pytest.mark.parametrize(("name", "told"), [("suny", "mean 'sunny'"), ("broken", "gives no size")])
def test_a_bad_image_is_reported_once_and_leaves_the_usual_sky(stage, capsys, name, told):
    sky = stage.add(tw.Sky(clouds=0))
    usual = stage.toward((1, 1, 0))
    sky.image = name
    assert (stage.shot() == usual).all()
    stage.picture()
    assert capsys.readouterr().err.count(told) == 1


def test_noon_is_blue_sunset_is_red_and_the_land_darkens_steadily(stage):
    sky = stage.add(tw.Sky(hour=12, clouds=0, moon_phase=0))
    red, green, blue = stage.toward((1, 1, -1))[MIDDLE]
    assert blue > 1.3 * green > 1.3 * 1.3 * red
    assert stage.toward(heavens.sun_direction(12))[MIDDLE].min() > 10
    sky.hour = 17.95
    red, green, blue = stage.toward((-1, 0.05, 0.2))[MIDDLE]
    assert red > green > 1.5 * blue
    stage.floor()
    levels = []
    for sky.hour in 12, 16, 17, 17.5, 18, 18.25, 18.5, 18.75, 19, 20:
        levels.append(stage.toward((0, -1, 1))[MIDDLE] @ LUMINANCE)
    assert all(later < earlier < 5 * later for earlier, later in pairwise(levels))


def test_the_moon_shows_its_phase_and_lights_the_night(stage):
    sky = stage.add(tw.Sky(clouds=0))
    stage.floor()
    discs, floors = [], []
    for sky.hour, sky.moon_phase in (0, 0.5), (20, 0.25), (0, 0):
        stage.look((0, 1, 0), (0, 0, 1))
        stage.camera[tw.Camera3D].fov = 0.1
        floors.append(stage.shot()[MIDDLE] @ LUMINANCE)
        moon = heavens.moon_direction(sky.hour, sky.moon_phase)
        discs.append((stage.toward(moon) @ LUMINANCE > 0.07).sum())
    stage.camera[tw.Camera3D].fov = tw.Camera3D().fov
    assert discs[1] / discs[0] == pytest.approx(0.45, abs=0.08)
    assert floors[0] > 1.3 * floors[1] > 1.3 * 1.3 * floors[2] > 0


def test_night_is_starry_and_dark_yet_can_be_played(stage):
    sky = stage.add(tw.Sky(hour=0, clouds=0, moon_phase=0))
    night = stage.toward((0, 1, 1)) @ LUMINANCE
    assert 5 < (night > 2 * np.median(night)).sum() < 600
    stage.floor().color = "#707070"
    stage.look((0, 1, 0), (0, 0.7, 1))
    grounds = []
    for sky.hour, sky.moon_phase in (12, 0.5), (0, 0.5), (0, 0):
        stage.scene.post._seen = None
        grounds.append(stage.picture()[40:].mean())
    assert 0.75 * grounds[0] > grounds[1] > grounds[2] > 15


def test_clouds_cover_more_of_the_sky_as_asked_and_dim_the_sun(stage):
    sky = stage.add(tw.Sky(hour=12))
    stage.floor()
    covers, floors = [], []
    for sky.clouds in 0, 0.3, 0.6, 1:
        light = stage.toward((0, 1, -1))
        covers.append((light[..., 0] > 0.7 * light[..., 2]).mean())
        floors.append(stage.toward((0, -1, 1))[MIDDLE] @ LUMINANCE)
    assert 0 == covers[0] < covers[1] < covers[2] < covers[3] == 1
    assert floors[3] < 0.7 * floors[0]


def test_clouds_drift_with_the_wind(stage):
    sky = stage.add(tw.Sky(clouds=0.5))
    stage.add(tw.Wind(strength=1, yaw=np.pi / 2))
    before, start = stage.toward((0, 1, 1)), (sky.drift_x, sky.drift_z)
    for _ in range(120):
        stage.world.step()
    assert sky.drift_x > start[0] + 10
    assert sky.drift_z == pytest.approx(start[1], abs=0.01)
    assert abs(stage.shot() - before).max() > 0.05


def test_the_sky_is_baked_only_when_stale_and_owes_nothing_to_the_past(stage):
    sky = stage.add(tw.Sky(image="sunny"))
    ball(stage, roughness=0.3, metallic=1)
    stage.look((0, 0, 2), (0, 0, 0))
    stage.set_quality(sky_size=64)
    stage.picture()
    stage.set_quality(sky_size=32)
    sky.image, sky.hour = "", 17
    stage.picture()
    baker = stage.scene.light.sky
    count, sky.hour = baker.bake_count, 17.001
    stage.picture()
    assert baker.bake_count == count
    sky.drift_x = sky.drift_z = 0
    seen = stage.shot()
    stage.painter.window3d.scene = None
    sky.drift_x = sky.drift_z = 0
    assert (stage.shot() == seen).all()


def test_a_lamp_falls_off_with_the_square_and_ends_at_its_reach(stage):
    stage.add(tw.Sky(image="black"))
    stage.floor()
    lamp = stage.add(tw.Transform(), tw.PointLight("red", reach=100))
    stage.look((0, 6, 0.01), (0, 0, 0))
    for lamp.height in 1, 2, 4:
        assert stage.shot()[MIDDLE][0] == pytest.approx(lamp.height**-2, rel=0.06)
    lamp.height, lamp.reach = 1, 2
    assert not stage.shot()[..., 1:].any()
    assert stage.at((1.3, 0, 0)) > 0 == stage.at((1.9, 0, 0))


def test_every_one_of_the_most_lamps_lights_what_it_should(stage, capsys):
    random = np.random.default_rng(3)
    stage.add(tw.Sky(image="black"))
    stage.floor()
    places = random.uniform((-40, 0.5, -30), (40, 2, 30), (LAMPS_MAX + 1, 3))
    reaches = random.uniform(1, 4, len(places))
    lamps = [
        stage.world.spawn(tw.Transform(*place), tw.PointLight(reach=reach))
        for place, reach in zip(places, reaches, strict=True)
    ]
    stage.look((3, 45, 0.01), (3, 0, 0))
    light = stage.shot()[::3, ::3, 0]
    kept = np.argsort([lamp.id for lamp in lamps])[:LAMPS_MAX]
    for lamp in lamps:
        lamp.destroy()
    down, across = (np.indices((64, 96))[:, ::3, ::3] + 0.5) / np.reshape((64, 96), (2, 1, 1))
    main = stage.scene._views[0]
    rays = np.stack((2 * across - 1, 1 - 2 * down, 0 * down, 0 * down + 1), -1)
    rays = (rays @ np.linalg.inv(main.to_clip).T)[..., :3]
    offsets = places[kept] - (main.eye - rays * 45 / rays[..., 1:2])[..., None, :]
    squares = (offsets**2).sum(axis=-1)
    fades = np.clip(1 - (squares / reaches[kept] ** 2) ** 2, 0, 1) ** 2
    expected = (fades * offsets[..., 1] / np.sqrt(squares) / (squares + 0.01)).sum(axis=-1)
    assert expected.mean() > 1
    assert light == pytest.approx(expected, rel=0.04, abs=0.002)
    assert f"Only the {LAMPS_MAX} point lights" in capsys.readouterr().err


def test_a_lamp_flickers_about_its_intensity_and_lights_glass(stage):
    stage.add(tw.Sky(image="black"))
    floor = stage.floor()
    lamp = stage.add(tw.Transform(y=2), tw.PointLight())
    stage.look((0, 6, 0.01), (0, 0, 0))
    steady = stage.shot()[MIDDLE][0]
    lamp.flicker, shares = 0.5, []
    for _ in range(12):
        for _ in range(4):
            stage.world.step()
        shares.append(stage.shot()[MIDDLE][0] / steady)
    assert 0.5 <= min(shares) < 0.9 < 1.1 < max(shares) <= 1.5
    lamp.flicker, floor.color = 0, "#ffffff80"
    assert 0.3 < stage.shot()[MIDDLE][0] / steady < 1.05


def test_fog_dims_by_its_density_and_thins_with_height(stage):
    stage.add(tw.Sky(image="black"))
    wall = tw.Model("tw:box", glow=1, stretch=(200, 200, 1))
    stage.add(tw.Transform(z=20.5), wall)
    stage.look((0, 0, 0), (0, 0, 1))
    clear = stage.shot()[MIDDLE][0]
    stage.add(tw.Fog(density=0.05, base=0, height=10))
    for eye, top in (0, 0), (10, 10), (-5, -5), (0, 20):
        stage.look((0, eye, 0), (0, top, 20))
        depth = 0.05 * np.exp(-np.linspace(eye, top, 999) / 10).mean() * np.hypot(20, top - eye)
        assert stage.shot()[MIDDLE][0] / clear == pytest.approx(np.exp(-depth), rel=0.04)


def test_far_things_turn_blue_in_clear_air(stage):
    stage.add(tw.Sky(clouds=0))
    wall = stage.add(tw.Model("tw:box", "black", (900, 900, 1), 1), tw.Transform(z=200))
    near = stage.toward((0, 0, 1))[MIDDLE]
    wall.z = 3000
    far = stage.shot()[MIDDLE]
    assert (far > 3 * near).all()
    assert far[2] > 1.5 * far[0]


def test_fog_is_darker_in_a_shadow_and_glows_round_a_lamp(stage):
    sky = stage.add(tw.Sky(image="sunny"))
    stage.add(tw.Fog(density=0.2, height=1000))
    roof = stage.add(tw.Transform(*5 * SUN + (0, 1, 5)), tw.Model("tw:box", stretch=(5, 0.1, 30)))
    shaded = stage.toward((0, 0, 1))[MIDDLE][0]
    roof.casts_shadow = False
    assert stage.shot()[MIDDLE][0] > 1.5 * shaded
    sky.image = "black"
    stage.add(tw.Transform(y=1, z=4), tw.PointLight())
    row = stage.shot()[MIDDLE[0], :, 0]
    assert row[48] > 1.5 * row[64] > 1.5 * row[90] > 0


def test_a_bright_edge_is_smooth_with_four_samples(stage):
    stage.add(tw.Sky(image="black"), tw.Exposure(automatic=False))
    stage.add(tw.Transform(roll=0.2), tw.Model("tw:box", glow=50))
    stage.look((0, 0, 2), (0, 0, 0))
    between = []
    for samples in 1, 4:
        stage.set_quality(samples=samples)
        picture = stage.picture()[..., 0]
        between.append(((picture > 20) & (picture < 235)).sum())
    assert between[0] == 0
    assert between[1] > 60


def test_light_comes_through_a_leaf_and_an_unlit_thing_ignores_light_and_fog(stage):
    stage.add(tw.Sky(image="black"))
    stage.add(tw.Transform(z=-1), tw.PointLight())
    model = stage.add(tw.Transform(), tw.Model("card"))
    stage.look((0, 0, 2), (0, 0, 0))
    assert not stage.shot()[MIDDLE].any()
    model.name = "leaf"
    assert 0.2 < stage.shot()[MIDDLE][0] < 0.5
    model.name = "unlit"
    stage.add(tw.Fog(1))
    assert stage.picture()[MIDDLE] == pytest.approx([188] * 3, abs=1)


def test_the_mirror_is_lit_as_the_main_view_is(stage):
    stage.add(tw.Sky(image="sunny"))
    stage.add(tw.Transform(), tw.Water())
    stage.add(tw.Transform(y=2), tw.Model("card"))
    stage.add(tw.Transform(y=2, z=1), tw.PointLight("red"))
    stage.look((0, 1, 8), (0, 0, 0))
    stage.set_quality(reflection=1.0)
    direct = stage.shot().max(axis=(0, 1))
    mirrored = stage.read(stage.scene._views[MIRROR].resources["lit"], np.float16)
    assert direct[0] > direct[1] + 0.3
    assert mirrored[..., :3].max(axis=(0, 1)) == pytest.approx(direct, rel=0.06)


def test_clouds_seen_through_a_gap_are_those_of_the_open_sky(stage):
    """Clouds are not worked out where they are hidden."""
    sky = stage.add(tw.Sky(clouds=0.6))
    random = np.random.default_rng(5)
    stage.look((0, 0, 0), (0, 1, 1))
    sky.drift_x = sky.drift_z = 0
    whole = stage.shot()
    for x, y in random.uniform((-1.2, 0.3), (1.2, 2.5), (40, 2)):
        stage.add(tw.Transform(x, y, 1), tw.Model("tw:box", stretch=(0.6, 0.6, 0.01)))
    sky.clouds = 1
    stage.picture()
    sky.clouds, sky.drift_x, sky.drift_z = 0.6, 0, 0
    light = stage.shot()
    gaps = stage.read(stage.scene._views[0].resources["depths"], np.float32, 1)[..., 0] == 0
    assert 0.02 < gaps.mean() < 0.5
    assert (light[gaps] == whole[gaps]).all()


def test_ambient_occlusion_darkens_a_corner(stage):
    stage.add(tw.Sky(image="white"))
    stage.floor()
    stage.add(tw.Transform(y=0.5), tw.Model("tw:box", stretch=(9, 1, 1)))
    stage.look((0, 2, 3), (0, 0, 0.5))
    stage.set_quality(ssao=True)
    stage.picture()
    assert stage.at((0, 0, 0.6)) < 0.93 < stage.at((0, 0, 1.8))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 3e38, -1, 1e-30])
def test_an_absurd_number_leaves_every_pixel_lit(stage, value):
    """A pixel whose light is not finite comes out black."""
    stage.floor()
    stage.look((0, 1, 0), (0, 1, 1))
    stage.add(tw.Sky(**dict.fromkeys(("hour", "moon_phase", "clouds", "yaw", "drift_x"), value)))
    for name in "intensity", "reach", "height", "flicker":
        stage.add(tw.Transform(y=1, z=1), tw.PointLight(**{name: value}))
    stage.add(tw.Transform(x=value), tw.PointLight())
    fog = stage.add(tw.Fog())
    for fog.density, fog.base, fog.height in (value, 0, 9), (1, value, 9), (1, 0, value):
        light = stage.shot()
        assert np.isfinite(light).all()
        assert light.min() > 0


def test_the_manual_s_game_shows_its_sky_anew_when_the_image_is_saved():
    game = snippets("light", "python")[0]
    game = game.replace("False", "False, size=(96, 54)").replace("hour=17.5", 'image="a"')
    with new_lab() as lab:
        (sky := lab.folder / "g/skies/a.hdr").parent.mkdir(parents=True)
        lab.write("g/game.py", game)
        lab.write("drawn.toml", 'extends = "offscreen"\nservices.audio = false')
        sky.write_bytes(hdr(IMAGES["white"] * (1, 0, 0)))
        run = lab.run("g/game.py", "drawn.toml", "--watch", "--screenshot", "s.png")
        sky.write_bytes(hdr(IMAGES["white"] * (0, 1, 0)))
        run.until_logged("Reloaded")
        run.until_restarted("render", restarts=0)
        run.act("stop")
        assert run.wait().status == 0
        red, green, *_ = np.asarray(Image.open(lab.folder / "s.png"), int)[:10].mean(axis=(0, 1))
    assert green > red + 50
