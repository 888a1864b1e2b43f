"""Large forests: what is listed, and what that costs."""

import gc
import sys

import numpy as np
import pytest
from spatial.forest_kit import (
    GREEN,
    Layer,
    Recipe,
    Variant,
    listed,
    pixel_of,
    plant,
    read,
    shoot_of,
    showing,
    tree,
)

import tickwork as tw
from tickwork.kernel.systems.spatial.outdoors import ground_in
from tickwork.services.render.spatial import linking
from tickwork.services.render.spatial.forest import lists, plots
from tickwork.services.render.spatial.forest.records import record


def sow(shoot, half, cell=200, room="woods", layer=None, **options):
    variants = [Variant(model="tree", sink=0.25, seen_within=options.pop("seen_within", 0))]
    layers = [Layer(3, cell, variants, min_scale=500, max_scale=1500, **layer or {})]
    recipe = Recipe((-half, -half, half, half), layers, 100)
    return tw.scatter.spawn(shoot.world, recipe, room, **options)


def stances(shoot):
    return read(shoot, "stances", record("Stance"))[: listed(shoot)[0][0]]


@pytest.mark.parametrize("seed", range(3))
def test_all_in_view_stand_where_the_kernel_says(seed):
    random = np.random.default_rng(seed)
    with shoot_of(tree=tree(panels=1)) as shoot:
        shoot.world.spawn(tw.Terrain(seed=seed, size=128, height=30, cells=32))
        sow(shoot, 30, at=tuple(random.uniform(-5, 5, 2)), scale=1.5, flip_y=bool(seed % 2))
        shoot.look((random.uniform(-9, 9), 60, 0), (*random.uniform(-20, 20, 1), 0, 10), fov=0.6)
        shoot.picture()
        drawn, planes = stances(shoot), shoot.scene._views[0].planes
        found = tw.scatter.in_box(shoot.world, -99, -99, 99, 99).array
        scales = found["scale"] * 1.5
        heights = ground_in(shoot.world).height_at(found["x"], found["y"]) - 0.25 * scales
    places = np.column_stack((found["x"], heights, found["y"]))
    gaps = np.linalg.norm(drawn["place"][:, None] - places, axis=2)
    assert gaps.min(axis=1).max() < 1e-3
    assert drawn["scale"] == pytest.approx(scales[gaps.argmin(axis=1)], rel=1e-4)
    inside = (places @ planes[:, :3].T + planes[:, 3]).min(axis=1)
    is_drawn = gaps.min(axis=0) < 1e-3
    assert is_drawn[inside > 0].all() and (inside > 0).sum() > 50
    assert not is_drawn[inside < -12].any() and (inside < -12).any()


def test_a_hill_hides_only_what_would_not_show():
    with shoot_of(tree=tree(panels=1)) as shoot:
        shoot.world.spawn(tw.Terrain(size=512, height=0, cells=64))
        shoot.world.spawn(tw.Transform(z=40), tw.Landform(radius=15, rise=20, ragged=0))
        plant(shoot, (0, 150), seen_within=900)
        plant(shoot, (0, 30), room="on top", seen_within=900)
        shoot.look((0, 2, -40), (0, 10, 150), fov=0.6)
        assert showing(shoot.picture(), GREEN).any() and listed(shoot)[0][0] == 1
        shoot.look((0, 70, -40), (0, 10, 150))
        shoot.picture()
        assert listed(shoot)[0][0] == 2


def calls_in_a_picture(shoot):
    calls = []
    for _ in range(2):  # until no resource is new
        shoot.picture()
    sys.setprofile(lambda frame, *_: calls.append("spatial" in frame.f_code.co_filename))
    try:
        shoot.picture()
    finally:
        sys.setprofile(None)
    return sum(calls)


def test_a_large_forest_comes_in_pages_and_takes_no_more_calls(monkeypatch):
    with shoot_of(tree=tree(), cascades=2) as shoot:
        shoot.world.spawn(tw.Sky())
        shoot.look((0, 5, 0), (9, 2, 9))
        sow(shoot, 6)
        few, draws = calls_in_a_picture(shoot), shoot.scene.draws
        writes, write = [], shoot.gpu.queue.write_buffer
        monkeypatch.setattr(
            shoot.gpu.queue, "write_buffer", lambda *a: writes.append(a[2].nbytes) or write(*a)
        )
        sow(shoot, 500, room="valley", seen_within=60)
        for n in range(5):
            sow(shoot, 6, room=f"copse {n}")
        shoot.picture()
        monkeypatch.undo()
        assert sum(writes) > 250_000 * 16 and max(writes) <= plots.PAGE * 16
        assert calls_in_a_picture(shoot) == few and shoot.scene.draws == draws
        assert listed(shoot)[1][0] > 300


def test_the_picture_does_not_depend_on_how_the_world_came_about(monkeypatch):
    monkeypatch.setattr(plots, "PAGE", 256)
    pictures = []
    for is_watched in True, False:
        with shoot_of(tree=tree(width=0.5), other=tree(height=2)) as shoot:
            random, world = np.random.default_rng(1), shoot.world
            shoot.look((0, 25, -40), (0, 0, 0))
            gone = plant(shoot, model="other")
            sow(shoot, 30, layer={"harvestable": True, "regrow_seconds": 0.05})
            for step in range(8):
                shoot.picture() if is_watched else world.step()
                tw.scatter.harvest(
                    world, tw.scatter.in_circle(world, random.uniform(-25, 25, 2), 12)
                )
                if step == 3:
                    gone.destroy()
            pictures.append(shoot.picture())
    assert (pictures[0][..., 1] > 150).any() and (pictures[0] == pictures[1]).all()


def test_scatters_that_come_and_go_leave_nothing():
    def held():
        gc.collect()
        kinds = "GPUBuffer", "GPUTexture", "GPUBindGroup"
        found = [each for each in gc.get_objects() if type(each).__name__ in kinds]
        return len(found), sum(getattr(each, "_nbytes", 0) or 0 for each in found)

    with shoot_of(tree=tree()) as shoot:
        shoot.look((0, 5, 0), (9, 2, 9))
        after = []
        for half in 10, 40, 20:
            woods = sow(shoot, half)
            assert showing(shoot.picture(), GREEN).any()
            woods.destroy()
            assert not any(showing(shoot.picture(), GREEN).any() for _ in range(3))
            after.append(held())
        assert after[0] == after[2] and "sheet_colors" not in shoot.scene.studio.resources


def test_past_its_limits_it_keeps_the_nearest_and_says_so(monkeypatch):
    monkeypatch.setattr(lists, "LISTED_MAX", 40)
    monkeypatch.setattr(plots, "CHUNKS_MAX", 10)
    with shoot_of(tree=tree()) as shoot:
        said = []
        shoot.look((0, 5, 0), (9, 2, 9))
        sow(shoot, 30)
        shoot.picture()
        monkeypatch.setattr(type(shoot.scene.studio.notices), "say", lambda _, t: said.append(t))
        sow(shoot, 40, room="more")
        assert showing(shoot.picture(), GREEN).any()
        meshes, cards = listed(shoot)
        assert meshes[0] > 0 and meshes[0] + cards[0] == 40
        assert len(said) == 1 and "'more' is not drawn" in said[0]


def test_its_shaders_hide_no_name_that_they_share():
    others = linking.library("meshes/store").keys()
    assert not linking._folder("forest").keys() & others


def test_leaving_out_what_is_hidden_changes_no_pixel(monkeypatch):
    careless = lists._PLANTS._replace(
        prelude="fn is_behind_land(top: vec3f, girth: f32) -> bool { return false; }"
        "fn shadow_shows(index: u32, middle: vec3f, radius: f32) -> bool { return true; }"
    )
    random, counts = np.random.default_rng(0), np.zeros((2, 6))
    with shoot_of(tree=tree(width=5, height=12, is_lit=True), cascades=4) as shoot:
        sky = shoot.world.spawn(tw.Sky(clouds=0))
        shoot.world.spawn(tw.Terrain(seed=2, size=512, height=90, cells=64))
        sow(shoot, 250, cell=1400)
        for _ in range(4):
            (x, z), sky[tw.Sky].hour = random.uniform(-150, 150, 2), random.uniform(6.7, 17.3)
            y = ground_in(shoot.world).height_at(x, z) + random.uniform(2, 25)
            shoot.look((x, y, z), (0, y - random.uniform(0, 60), 0))
            lights = []
            for count, kernel in zip(counts, (lists._PLANTS, careless), strict=True):
                with monkeypatch.context() as patch:
                    patch.setattr(lists, "_PLANTS", kernel)
                    shoot.picture()
                lights.append(shoot.light())
                count += np.sum(listed(shoot), axis=0)
            assert lights[0] == pytest.approx(lights[1], rel=0.01, abs=1e-3)
    assert counts[0, 0] < 0.9 * counts[1, 0] and counts[0, 2:].sum() < 0.6 * counts[1, 2:].sum()


def test_crowns_shade_the_ground_with_no_cascade_until_they_are_felled():
    with shoot_of(tree=tree(width=8, height=12)) as shoot:
        shoot.world.spawn(tw.Sky(hour=8, clouds=0))
        shoot.world.spawn(tw.Terrain(size=128, height=0, cells=16))
        shoot.look((0, 60, 0.01), (0, 0, 0), fov=0.7)
        shoot.picture()
        bare, sun = shoot.light().sum(axis=2), shoot.scene._sight.light_direction * (1, 0, 1)
        plant(shoot, layer={"harvestable": True})
        shoot.picture()
        share = shoot.light().sum(axis=2) / bare
        spots = [pixel_of(shoot, sun * metres).astype(int) for metres in (-8, 14)]
        behind, before = (share[y, x] for x, y in spots)
        assert behind < 0.7 and before == pytest.approx(1, abs=0.02)
        assert shoot.read(shoot.scene.studio.resources["canopy"], np.float16)[40, 40, 1] > 0.3
        tw.scatter.harvest(shoot.world, tw.scatter.in_circle(shoot.world, (0, 0), 1))
        shoot.picture()
        assert shoot.light().sum(axis=2) == pytest.approx(bare, rel=0.01)


def test_empty_mixed_and_absurd_scatters_do_no_harm():
    with shoot_of(tree=tree(), cascades=2) as shoot:
        shoot.world.spawn(tw.Sky())
        shoot.world.spawn(tw.Terrain(size=64, height=0, cells=16))
        shoot.look((0, 2, -8), (0, 2, 0))
        sow(shoot, 5, room="bare", keep_outs=[(-9, -9, 9, 9)])
        assert not showing(shoot.picture(), GREEN).any()
        sow(shoot, 5, room="vast", scale=1e6, at=(1e6, 1e6))
        sow(shoot, 5, room="tiny", scale=1e-6)
        shoot.picture()
        mixed = [Variant(0.1, 0.1), Variant(model="tree", sway=16, sink=-1e6, seen_within=1e6)]
        for room, variants in ("odd", mixed), ("even", [mixed[0], Variant(model="tree")]):
            tw.scatter.spawn(shoot.world, Recipe((-3, -3, 3, 3), [Layer(0, 1, variants)]), room)
        assert showing(shoot.picture(), GREEN).any() and np.isfinite(shoot.light()).all()
