"""What water looks like."""

import numpy as np
import pytest
from manual.pages import snippets
from spatial.kit3d import Shoot

import tickwork as tw


def stage(size=(96, 64), hour=12.0, **quality):
    shoot = Shoot(size, **{"reflection": 1.0} | quality)
    shoot.world.spawn(tw.Sky(hour=hour, clouds=0), tw.Exposure(automatic=False, bloom=0))
    return shoot


def block(shoot, x, y, z, sides, color, **options):
    model = tw.Model(name="tw:box", stretch=sides, color=color, **options)
    return shoot.world.spawn(tw.Transform(x=x, y=y, z=z), model)


def shown_at(shoot, picture, point):
    main = shoot.scene._views[0]
    x, y, _, w = main.to_clip @ (*point, 1)
    return picture[int((1 - y / w) * main.size[1] / 2), int((1 + x / w) * main.size[0] / 2), :3]


def redness(picture):
    return picture[..., 0] - picture[..., 1:3].max(axis=-1)


def test_bodies_fill_their_own_outlines_at_their_own_levels():
    with stage() as shoot:
        block(shoot, 0, -3, 0, (90, 1, 90), "red")
        shoot.look((0, 30, -0.1), (0, 0, 0))
        dry = shoot.picture()
        lake = tw.Water(radius_x=2, radius_z=9, clarity=0.5)
        shoot.world.spawn(tw.Transform(x=8, yaw=0.8), lake)
        shoot.world.spawn(tw.Transform(x=-8, y=6), tw.Water(radius_x=3, radius_z=3, clarity=0.5))
        shoot.world.spawn(tw.Transform(y=-9), tw.Water())
        wet = shoot.picture()
        for point in ((8, 0, 0), (13, 0, 5), (3, 0, -5), (-8, 6, 0), (-10.3, 6, 0)):
            assert redness(shown_at(shoot, wet, point)) < 0, point
        for point in ((13, 0, -5), (3, 0, 5), (-10.8, 6, 2.8), (-4, 6, 0)):
            assert (shown_at(shoot, wet, point) == shown_at(shoot, dry, point)).all(), point


def test_the_bed_fades_with_depth_and_shows_further_in_clearer_water():
    with stage() as shoot:
        places = [(x, -depth, 0) for x, depth in ((-3, 0.1), (0, 1), (3, 3))]
        for x, y, z in places:
            block(shoot, x, y - 0.5, z, (2.5, 1, 4), "white", casts_shadow=False)
        water = shoot.world.spawn(tw.Transform(), tw.Water(ripples=0))
        shoot.look((0, 10, 0.1), (0, 0, 0))
        picture = shoot.picture()
        shallow, middling, deep = (shown_at(shoot, picture, place) for place in places)
        assert shallow[0] > middling[0] + 30 > deep[0] + 60
        assert deep[2] > deep[0] + 20
        water[tw.Water].clarity = 100
        assert shown_at(shoot, shoot.picture(), places[2])[0] > middling[0]


@pytest.mark.parametrize("level", [0.0, 250.0])
def test_the_mirror_shows_the_near_side_of_what_is_above_and_nothing_below(level):
    with stage() as shoot:
        shoot.world.spawn(tw.Transform(y=level), tw.Water(ripples=0, clarity=0.1))
        block(shoot, 4, level + 2, 20, (3, 2, 1), "red", glow=2)
        block(shoot, 4, level + 2, 20.2, (2.8, 1.8, 1), "#00ff00", glow=2)
        block(shoot, -4, level - 1.5, 5, (30, 2, 3), "#00ff00", glow=2)
        shoot.look((0, level + 1.5, 0), (0, level, 20))
        picture = shoot.picture()
        assert redness(shown_at(shoot, picture, (4, level - 2, 19.5))) > 60
        assert redness(shown_at(shoot, picture, (-4, level - 2, 19.5))) < 0
        assert (picture[..., 1] - picture[..., :3:2].max(axis=2)).max() < 30
        shoot.set_quality(reflection=0.0)
        assert redness(shown_at(shoot, shoot.picture(), (4, level - 2, 19.5))) < 0


def test_a_body_without_the_mirror_reflects_what_is_in_the_picture():
    with stage() as shoot:
        shoot.world.spawn(tw.Transform(y=-1), tw.Water())
        pond = tw.Water(radius_x=4, radius_z=5, ripples=0, clarity=0.1)
        shoot.world.spawn(tw.Transform(z=14), pond)
        block(shoot, 0, 2, 20, (3, 4, 1), "red", glow=2)
        shoot.look((0, 2, 0), (0, 0, 20))
        picture = shoot.picture()
        assert shoot.scene._views[1].eye[1] == -4
        assert redness(shown_at(shoot, picture, (0, -1.2, 19.5))) > 60
        assert redness(shown_at(shoot, picture, (3, -1.2, 19.5))) < 0


def test_water_reflects_more_at_a_glance():
    with stage(hour=9.0) as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water(color="black", ripples=0))
        shoot.look((0, 2, 0), (0, 0, -4))
        column = shoot.picture()[6:, 48, :3].sum(axis=1)
        assert column[0] > 2 * column[20] > 3 * column[-1]


@pytest.mark.parametrize("samples", [1, 4])
def test_ripples_never_borrow_from_what_stands_in_front(samples):
    with stage(samples=samples, reflection=0.0) as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water(ripples=5, clarity=50))
        block(shoot, 0, -3, 0, (90, 1, 90), "#2040ff")
        block(shoot, 0, 1.5, 0, (1, 0.1, 1), "red", glow=1, casts_shadow=False)
        shoot.look((0, 4, 1), (0, 0, 0))
        is_red = redness(shoot.picture()) > 0
        assert is_red.sum() > 100
        assert not (is_red & (shoot.light()[..., 0] < 0.1)).any()


def test_a_post_has_smooth_edges_with_no_rim_of_the_bright_bed():
    with stage(samples=4, reflection=0.0) as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water(color="black", clarity=0.3, ripples=0))
        block(shoot, 0, -3, 0, (90, 1, 90), "white", glow=5)
        block(shoot, 0, 1, 0, (0.3, 1.9, 0.3), "#a00000", glow=1)[tw.Transform].roll = 0.4
        shoot.look((0, 4, 2), (0, 0, 0))
        picture = shoot.picture()
        assert shoot.light().max() > 4
        assert picture[..., 1:3].max() < 70
        is_edge = (shoot.light()[..., 1] > 0.3) & (shoot.light()[..., 1] < 4)
        assert is_edge.sum() > 20 and (redness(picture)[is_edge] > 15).mean() > 0.9


def test_ripples_move_nearby_and_do_not_sparkle_far_off():
    with stage(hour=9.0) as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water(), tw.Wind(strength=1))
        shoot.look((0, 3, 0), (0, 0, -8))
        first = shoot.picture()
        for _ in range(20):
            shoot.world.step()
        change = abs(shoot.picture() - first)[..., :3]
        assert change[13:16].max() <= 3 and change[24:].max() > 6


def test_the_sun_glints_unless_it_is_shaded():
    with stage() as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water())
        shoot.look((0, 5.6, -3.8), (0, 0, 0))
        assert shoot.picture()[24:40, 40:56, 0].max() > 230
        block(shoot, 0, 28, 19, (20, 1, 20), "black")
        assert shoot.picture()[24:40, 40:56, 0].max() < 80


def test_a_lamp_glints_at_night():
    with stage(hour=0.0) as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water())
        shoot.world.spawn(tw.Transform(y=2, z=10), tw.PointLight(color="red", reach=30))
        shoot.look((0, 2, 0), (0, 0, 5))
        assert redness(shoot.picture())[24:40, 44:52].max() > 80


def test_fog_hides_water_as_it_does_land():
    with stage() as shoot:
        shoot.world.spawn(tw.Fog(density=0.5))
        block(shoot, 0, -0.6, 0, (900, 1, 900), "red")
        shoot.look((0, 20, 0), (0, 0, -20))
        dry = shoot.picture()
        shoot.world.spawn(tw.Transform(), tw.Water())
        assert abs(shoot.picture() - dry).max() <= 3


def test_from_under_water_things_fade_and_the_sky_is_overhead():
    with stage() as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water())
        block(shoot, 0.5, -1, -1, (0.3, 0.3, 0.3), "red", glow=1)
        block(shoot, -8, -4, -20, (5, 5, 5), "red", glow=1)
        shoot.look((0, -1, 0), (0, -1, -5))
        picture = shoot.picture()
        assert redness(shown_at(shoot, picture, (0.5, -1, -1))) > 60
        assert redness(shown_at(shoot, picture, (-8, -4, -20))) < -20
        shoot.look((0, -1, 0), (0, 5, -0.1))
        assert shoot.picture()[32, 48, 2] > picture[32, 48, 2] + 20


def test_glass_deep_under_water_is_hidden():
    with stage() as shoot:
        shoot.world.spawn(tw.Transform(), tw.Water(clarity=1))
        glass = block(shoot, 0, 1, 0, (2, 1, 2), "#ff000099")
        shoot.look((0, 6, 1), (0, 0, 0))
        assert redness(shoot.picture()).max() > 40
        glass[tw.Transform].y = -4
        assert redness(shoot.picture()).max() < 0


def test_absurd_values_leave_the_light_finite():
    random = np.random.default_rng(3)
    values = [0, -1, 1e-30, 1, 5, 1e30, np.inf, -np.inf, np.nan]
    with stage((32, 24)) as shoot:
        shoot.world.spawn(tw.Terrain(size=100, height=4, base=-4, cells=16))
        shoot.look((0, 3, 0), (0, 0, 9))
        for _ in range(40):
            x, y, yaw, radius_x, radius_z, clarity, ripples = random.choice(values, 7).tolist()
            body = tw.Water(radius_x=radius_x, radius_z=radius_z, clarity=clarity, ripples=ripples)
            water = shoot.world.spawn(tw.Transform(x=x, y=y, yaw=yaw), body)
            shoot.picture()
            covered = shoot.read(shoot.scene.water._covered, np.float16)
            assert np.isfinite(covered).all(), (x, y, yaw, body)
            shoot.world.destroy(water)


def test_too_many_bodies_get_a_notice(capsys):
    with stage((32, 24)) as shoot:
        for n in range(300):
            shoot.world.spawn(tw.Transform(y=n / 300, z=n), tw.Water(radius_x=1, radius_z=1))
        shoot.look((0, 3, 0), (0, 0, 9))
        shoot.picture()
    assert "only the first 256" in capsys.readouterr().err


def test_the_manuals_lake_shows():
    names = {"__name__": "lake"}
    exec(snippets("water", "python")[0], names)
    with Shoot(game=names["game"], reflection=0.5) as shoot:
        shoot.picture()
        assert "mirror" in shoot.scene.draws
