"""Scattered models, in pictures."""

import numpy as np
import pytest
from spatial.forest_kit import (
    BLUE,
    GREEN,
    RED,
    box_of,
    listed,
    pixel_of,
    plant,
    shoot_of,
    showing,
    tree,
)

import tickwork as tw

WHITE = 1, 1, 1


@pytest.mark.parametrize("samples", [1, 4])
def test_a_cut_out_shows_what_is_behind_it_as_a_mesh_and_as_a_card(samples):
    with shoot_of((64, 96), tree=tree(has_gap=True), samples=samples) as shoot:
        plant(shoot)
        shoot.look((0, 2, -12), (0, 2, 0), fov=0.5)
        near = showing(shoot.picture(), GREEN)
        assert listed(shoot) == ([1, 0, 0, 0, 0, 0], [0] * 6)
        shoot.set_quality(detail=0.2)
        far = showing(shoot.picture(), GREEN)
        assert listed(shoot) == ([0] * 6, [1, 0, 0, 0, 0, 0])
        for mask in near, far:
            spots = [pixel_of(shoot, (0.6, y, 0)).astype(int) for y in (0.5, 2.5, 3.5, 4.6)]
            assert [mask[y, x] for x, y in spots] == [True, False, True, False]
        assert (near & far).sum() > 0.8 * (near | far).sum()


def test_leaves_with_a_second_map_take_a_prepass_and_look_the_same():
    pictures = []
    for more in {}, {"occlusionTexture": {"index": 0}}:
        model = tree(has_gap=True, is_lit=True, **more)
        with shoot_of((64, 96), tree=model, samples=4) as shoot:
            plant(shoot)
            shoot.look((3, 2, -12), (0, 2, 0), fov=0.5)
            pictures.append(shoot.picture())
            assert listed(shoot)[0][0] == 1 and ("prepass" in shoot.scene.draws) == bool(more)
    assert np.ptp(pictures[0][:, 32], axis=0).max() > 30
    assert abs(pictures[0] - pictures[1]).max() <= 2


def test_leaves_look_the_same_whatever_loaded_before_them():
    pictures = []
    for other in "", "tw:ball":
        with shoot_of((64, 96), tree=tree(has_gap=True, is_lit=True), samples=4) as shoot:
            shoot.look((3, 2.2, -12), (0, 2, 0), fov=0.5)
            shoot.world.spawn(tw.Transform(z=-99), tw.Model(other))
            shoot.picture()
            plant(shoot)
            pictures.append(shoot.picture())
    assert (pictures[0] == pictures[1]).all()


def test_levels_give_way_to_each_other_with_no_holes():
    with shoot_of(tree=tree((RED, BLUE, GREEN), width=4, height=8, panels=1)) as shoot:
        plant(shoot)
        seen = []
        for away in np.geomspace(7, 24, 24):
            shoot.look((0, 4, -away), (0, 4, 0))
            middle = shoot.picture()[28:36, 46:50]
            seen.append([showing(middle, color).mean() for color in (RED, BLUE, GREEN)])
    shares = np.array(seen)
    assert (shares.sum(axis=1) == 1).all() and (shares.max(axis=0) == 1).all()
    assert (np.diff(shares @ (0, 1, 2)) >= 0).all()
    assert ((shares > 0.1) & (shares < 0.9)).any(axis=0).all()


@pytest.mark.parametrize("detail", [1.0, 0.1])
def test_it_is_turned_as_the_kernel_says(detail):
    with shoot_of((96, 96), detail, tree=tree(width=6, height=3, panels=1)) as shoot:
        plant(shoot, layer={"max_angle": 3}, half_x=3, half_y=0.1, room="a")
        shoot.look((0, 20, -0.01), (0, 0, 0))
        shoot.picture()
        (found,) = tw.scatter.in_circle(shoot.world, (0, 0), 1)
        assert abs(np.sin(2 * found.angle)) > 0.5
        along = np.array([np.cos(found.angle), 0, np.sin(found.angle)])
        widths = []
        for toward in along, np.cross(along, (0, 1, 0)):
            shoot.look(toward * 12 + (0, 1.5, 0), (0, 1.5, 0))
            widths.append(showing(shoot.picture(), GREEN).any(axis=0).sum())
        assert widths[0] < 0.4 * widths[1]


def test_a_card_is_lit_as_its_mesh_is():
    with shoot_of(cascades=2) as shoot:
        shoot.world.spawn(tw.Sky(hour=9, clouds=0))
        plant(shoot, model="tw:sphere", color="#c04020", layer={"max_angle": 3}, seen_within=900)
        for eye in (-10, 0, 10), (0, 12, -7):
            shoot.look(eye, (0, 0, 0), fov=0.1)
            means = []
            for detail in 1.0, 0.1:
                shoot.set_quality(detail=detail, cascades=0)
                shoot.picture()
                assert listed(shoot)[1][0] == (detail < 1)
                means.append(shoot.light()[20:44, 36:60].reshape(2, 12, 2, 12, 3).mean((1, 3)))
            assert means[1] == pytest.approx(means[0], abs=0.12 * means[0].max())


@pytest.mark.parametrize("detail", [1.0, 0.1])
def test_it_casts_a_shadow_from_outside_the_picture(detail):
    with shoot_of(tree=tree(width=3, height=6), detail=detail, cascades=2) as shoot:
        shoot.world.spawn(tw.Sky(hour=8, clouds=0))
        shoot.world.spawn(tw.Terrain(size=64, height=0, cells=16))
        shoot.look((0, 9, 0.01), (0, 0, 0), fov=0.2)
        shoot.picture()
        sun, lit = shoot.scene._sight.light_direction, shoot.light()[32, 48].sum()
        at = tuple(sun[::2] / sun[1] * 4)
        shy = plant(shoot, at, casts_shadow=False)
        shoot.picture()
        assert shoot.light()[32, 48].sum() == pytest.approx(lit, rel=0.02)
        shy.destroy()
        plant(shoot, at)
        assert not showing(shoot.picture(), GREEN).any()
        assert shoot.light()[32, 48].sum() < 0.7 * lit
        meshes, cards = listed(shoot)
        assert sum(meshes[2:]) + sum(cards[2:]) and (detail == 1 or not sum(meshes[2:]))


def test_water_mirrors_it():
    with shoot_of(tree=tree((RED,)), reflection=1.0) as shoot:
        shoot.world.spawn(tw.Terrain(size=64, height=0, base=-3, cells=16))
        shoot.world.spawn(tw.Transform(y=1), tw.Water(ripples=0))
        shoot.look((0, 1.5, -10), (0, 1, 0))
        before = shoot.picture()
        plant(shoot, floats=True)
        after = shoot.picture()
        x, y = pixel_of(shoot, (0, 0, 0)).astype(int)
        assert after[y, x, 0] - after[y, x, 2] > before[y, x, 0] - before[y, x, 2] + 30
        assert box_of(showing(after[:32], RED))[1] == pytest.approx(
            pixel_of(shoot, (0, 5, -1))[1], abs=1.5
        )


def test_wind_bends_the_top_and_leaves_the_foot_and_no_holes():
    with shoot_of((96, 96), tree=tree(panels=1)) as shoot:
        wind = shoot.world.spawn(tw.Wind(strength=0, yaw=np.pi / 2))
        plant(shoot, sway=3)
        shoot.look((0, 2, 5), (0, 2, 0))
        calm = showing(shoot.picture(), GREEN)
        wind[tw.Wind].strength = 2
        blown = showing(shoot.picture(), GREEN)
        _, top, _, bottom = box_of(calm)
        shift = [
            blown[y].nonzero()[0].mean() - calm[y].nonzero()[0].mean()
            for y in (top + 4, bottom - 2)
        ]
        assert shift[0] > 2 and abs(shift[1]) <= 1
        assert blown.sum() == pytest.approx(calm.sum(), rel=0.08)
        for _ in range(30):
            shoot.world.step()
        assert (showing(shoot.picture(), GREEN) != blown).any()


def test_small_things_go_first_and_shrink_as_they_go():
    with shoot_of(tree=tree(), herb=tree((RED,), 0.4, 0.4, 1)) as shoot:
        plant(shoot, (3, 0))
        plant(shoot, (0, 0), "herb", "two")
        sizes = []
        for away in np.geomspace(20, 80, 20):
            shoot.look((0, 0.2, -away), (0, 0.2, 0), fov=0.15)
            pixels = shoot.picture()
            sizes.append(showing(pixels, RED).sum() * away**2)
        assert showing(pixels, GREEN).any() and sizes[-1] == 0
        assert any(0 < size < 0.5 * sizes[0] for size in sizes)


def test_a_harvest_shows_at_once_and_takes_the_outline_with_it():
    with shoot_of(tree=tree()) as shoot:
        plant(shoot, layer={"harvestable": True, "regrow_seconds": 0.1})
        plant(shoot, (4, 0), room="two")
        shoot.look((0, 2, -8), (0, 2, 0))
        plain = showing(shoot.picture(), GREEN)
        (found,) = tw.scatter.in_circle(shoot.world, (0, 0), 1)
        tw.scatter.outline(shoot.world, found, "red", 0.3)
        rim = box_of(showing(shoot.picture(), RED))
        assert (rim - box_of(plain & (np.arange(96) > 34))) * (-1, -1, 1, 1) == pytest.approx(
            2, abs=1
        )
        lists = shoot.scene.forest.lists
        tw.scatter.harvest(shoot.world, found)
        gone = shoot.picture()
        assert not showing(gone, RED).any() and not showing(gone, GREEN)[:, 34:].any()
        assert showing(gone, GREEN).any() and shoot.scene.forest.lists is lists
        for _ in range(10):
            shoot.world.step()
        back = shoot.picture()
        assert (showing(back, GREEN) == plain).all() and not showing(back, RED).any()


def test_each_has_a_tint_of_its_own():
    with shoot_of(tree=tree((WHITE,), width=1)) as shoot:
        for n in range(5):
            plant(shoot, (2 * n - 4, 0), room=f"r{n}", color="#80c040", layer={"shade": 0.3})
        shoot.look((0, 2, -8), (0, 2, 0))
        pixels = shoot.picture()
        spots = [pixel_of(shoot, (2 * n - 4, 2, 0)).astype(int) for n in range(5)]
        colors = {tuple(pixels[y, x]) for x, y in spots}
        assert len(colors) == 5 and all(green > red > blue for red, green, blue in colors)


def test_a_missing_model_and_absurd_outlines_do_no_harm():
    with shoot_of() as shoot:
        plant(shoot, model="nothing")
        for placement, width in (-1, 1), (2**62, 1), (5, np.nan):
            shoot.world.spawn(tw.scatter.PlacementOutline("one", placement, width=width))
        shoot.look((0, 1, -3), (0, 0, 0))
        assert showing(shoot.picture(), (1, 0, 1)).any()


def test_a_tree_dissolves_between_an_orbiting_camera_and_its_target():
    with shoot_of(tree=tree(width=8, height=8, panels=1)) as shoot:
        plant(shoot, (0, -4))
        red = tw.Model("tw:sphere", "red", glow=4)
        hero = shoot.world.spawn(tw.Transform(y=2, scale=0.5), red)
        shoot.look((0, 2, -8), (0, 2, 0))
        assert showing(shoot.picture(), GREEN)[32, 48]
        shoot.camera.add(tw.Orbit(hero, distance=8, height=0))
        shoot.world.step()
        pixels = shoot.picture()
        assert pixels[32, 48, 0] > 200 and showing(pixels, GREEN)[2, 48]


def test_a_placement_glows_as_a_mesh_and_as_a_card():
    with shoot_of((64, 96), tree=tree(is_lit=True, emissiveFactor=RED)) as shoot:
        plant(shoot)
        shoot.look((0, 2, -12), (0, 2, 0), fov=0.5)
        for detail, cards in (1.0, 0), (0.2, 1):
            shoot.set_quality(detail=detail)
            shoot.picture()
            assert listed(shoot)[1][0] == cards
            assert shoot.surfaces().emission[48, 32] == pytest.approx(RED, abs=0.01)
