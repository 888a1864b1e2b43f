from math import inf

import numpy as np
from render.kit import BACKGROUND, BLUE, GREEN, RED, png, rgb, where
from render.stage import Stage

import tickwork as tw

scatter = tw.scatter


def recipe(*variants, region=(0, 0, 64, 48), cell_size=16, **fields):
    fields = {"harvestable": True, "regrow_seconds": 3 / 60, "shade": 0, **fields}
    return scatter.Recipe(region, [scatter.Layer(0, cell_size, variants, **fields)])


def standing(world):
    return scatter.in_box(world, -inf, -inf, inf, inf)


def assert_shows_what_is_found(stage, picture, corner=(0, 0), step=4):
    """At pixels that are clear of an edge."""
    for y, x in np.ndindex(48 // step, 64 // step):
        center = corner[0] + x * step + 0.5, corner[1] + y * step + 0.5
        is_lit = list(picture[y * step, x * step]) != rgb(BACKGROUND)
        assert bool(scatter.in_circle(stage.world, center, 0.1 if is_lit else 0)) == is_lit


def test_the_picture_is_what_searches_find_through_harvest_rollback_and_restart():
    stage, variants = Stage(), (scatter.Variant(3, 1, RED), scatter.Variant(1, 2, GREEN))
    wood = recipe(*variants, region=(0, 0, 32, 24), cell_size=8, max_scale=1500)
    entity = scatter.spawn(stage.world, wood, "wood", at=(0, 48), scale=2, flip_y=True)
    whole, start = stage.play(), stage.world.snapshot()
    assert where(whole, RED) and where(whole, GREEN)
    assert_shows_what_is_found(stage, whole)
    stage.step()
    assert stage.feed.changes() is None
    scatter.harvest(stage.world, standing(stage.world)[::2])
    thinned = stage.play()
    assert_shows_what_is_found(stage, thinned)
    grown = stage.play(3)
    assert_shows_what_is_found(stage, grown)
    assert (thinned != whole).any() and (grown != whole).any() and (grown != thinned).any()
    with stage.world.preview():
        scatter.forget(stage.world)
    assert (stage.play() == grown).all()
    stage.restart()
    assert (stage.play() == grown).all()
    stage.jump(start)
    assert (stage.play() == whole).all()
    scatter.harvest(stage.world, standing(stage.world))
    assert (stage.play() == rgb(BACKGROUND)).all()
    scatter.forget(stage.world)
    assert (stage.play() == whole).all()
    entity.destroy()
    assert (stage.play() == rgb(BACKGROUND)).all()


def test_a_camera_finds_placements_wherever_it_goes():
    stage = Stage()
    wood = recipe(scatter.Variant(20, 1, RED), region=(-2000, -2000, 2000, 2000))
    scatter.spawn(stage.world, wood, "wood")
    camera = stage.world.spawn(tw.Pos(), tw.Camera())
    for x, y in (0, 0), (15, 11), (30, -20), (-1500, 900), (2000, 2000):
        camera[tw.Pos].x, camera[tw.Pos].y = x, y
        assert_shows_what_is_found(stage, stage.play(2), (x - 32, y - 24), step=5)


def test_an_image_is_stretched_and_sorted_by_y_among_entities():
    files = {"images/tree.png": png([[[255, 0, 0, 255]], [[0, 255, 0, 255]]])}
    stage = Stage(files=files, y_sort=[2], pixel_art=True)
    tree = scatter.Variant(4, 8, image="tree")
    one = recipe(tree, region=(30, 20, 31, 21), cell_size=1, max_angle=0, draw_layer=3)
    scatter.spawn(stage.world, one, "wood")
    picture = stage.play()
    assert (where(picture, RED), where(picture, GREEN)) == ((26, 12, 34, 20), (26, 20, 34, 28))
    hero = stage.world.spawn(tw.Pos(30, 22), tw.Box(20, 10, BLUE, layer=2))
    assert list(stage.play()[24, 30]) == rgb(GREEN)
    hero[tw.Pos].y = 24
    assert list(stage.play(2)[24, 30]) == rgb(BLUE)


def test_tints_vary_and_no_picture_reaches_the_hash():
    wood, drawn, unseen = recipe(scatter.Variant(3, 3, RED), shade=0.5), Stage(), Stage()
    for stage in drawn, unseen:
        scatter.spawn(stage.world, wood, "wood")
        scatter.harvest(stage.world, standing(stage.world)[0])
    drawn.world.spawn(tw.Pos(32, 24), tw.Box(100, 2, BLUE, layer=-1))
    unseen.world.spawn(tw.Pos(32, 24), tw.Box(100, 2, BLUE, layer=-1))
    picture = drawn.play(4)
    for share in 0.2, 0.7, 1:
        assert (drawn.see(share) == picture).all()
    unseen.step(4)
    assert drawn.world.hash() == unseen.world.hash()
    reds = set(picture[(picture[..., 1:] == 0).all(axis=2)][:, 0].tolist())
    assert len(reds) > 6 and min(reds) >= 127
    assert (picture[23:25] == rgb(BLUE)).all()
