import math

import numpy as np
import pytest
from render.kit import BLUE, GREEN, RED, WHITE, ink, png, rgb, where
from render.stage import Stage, lit

import tickwork as tw
from tickwork.messages.viewing import PARTICLES_MAX
from tickwork.services.render import births, particles

FILES = {
    "images/dot.png": png(np.full((2, 2, 3), 255)),
    "images/bar.png": png(np.full((2, 8, 3), rgb(GREEN))),
}
FOUNTAIN = {"rate": 200, "life": 0.5, "life_variation": 0.5, "speed_variation": 0.5, "size": 4}


@pytest.fixture
def stage():
    return Stage(files=FILES)


def squares(**fields):
    """Opaque, so that they come out as exactly their colour."""
    plain = {"image": "dot", "size": 2, "color_to": fields.get("color", WHITE), "speed": 0}
    return tw.Emitter(**plain | {"spread": 0} | fields)


def center(pixels):
    left, top, right, bottom = ink(pixels)
    return (left + right) / 2, (top + bottom) / 2


def count(stage):
    return sum(draw.end - draw.start for _, draw in stage.painter._particles.draws)


def mover(entity, step):
    def move():
        entity[tw.Pos].x += step

    return move


@pytest.mark.parametrize("drag", [0, 0.1, 3])
def test_a_particle_flies_as_small_steps_would_take_it(stage, drag):
    fields = {"speed": 90, "direction": -0.5, "gravity_x": -20, "gravity_y": 150, "drag": drag}
    stage.world.spawn(tw.Pos(5, 25), squares(burst=1, **fields))
    place, velocity = np.array([5.0, 25]), 90 * np.array([math.cos(-0.5), math.sin(-0.5)])
    for _ in range(5000):
        velocity += (np.array([-20, 150]) - drag * velocity) / 10_000
        place += velocity / 10_000
    assert center(stage.play(30)) == pytest.approx(place, abs=0.6)


def test_area_spread_and_variation_bound_where_they_go(stage):
    area = stage.world.spawn(tw.Pos(32, 24), squares(burst=3000, width=20, height=10))
    assert ink(stage.play()) == (21, 18, 43, 30)
    area.add(squares(burst=3000, speed=40, speed_variation=0.5, spread=math.pi / 2, life=9))
    stage.restart()
    xs, ys = lit(stage.play(30))
    reach, angle = np.hypot(xs - 31.5, ys - 23.5), np.arctan2(ys - 23.5, xs - 31.5)
    assert (reach.min(), reach.max()) == pytest.approx((9, 31), abs=1)
    assert (angle.min(), angle.max()) == pytest.approx((-0.87, 0.87), abs=0.1)


def test_size_and_colour_run_from_birth_to_death_and_images_spin(stage):
    stage.world.spawn(
        tw.Pos(12, 24), squares(burst=1, size=4, size_to=20, color=RED, color_to=BLUE)
    )
    bar = stage.world.spawn(tw.Pos(44, 24), squares(burst=1, size=16, image="bar"))
    pixels = stage.play(30)
    assert ink(pixels[:, :28]) == (6, 18, 18, 30)
    assert pixels[24, 12] == pytest.approx([127.5, 0, 127.5], abs=1)
    assert where(pixels, GREEN) == (36, 22, 52, 26)
    bar.add(squares(burst=1, size=16, image="bar", spin=math.pi))
    stage.restart()
    angles = []
    for _ in range(2):
        ys, xs = np.nonzero((stage.play(15) == rgb(GREEN)).all(axis=2))
        angles.append(np.angle(((xs - 43.5 + 1j * (ys - 23.5)) ** 2).sum()) / 2)
    assert (angles[1] - angles[0]) % math.pi == pytest.approx(math.pi / 4, abs=0.1)


def test_by_default_it_is_a_soft_dot_that_fades_in_its_own_hue(stage):
    stage.world.spawn(tw.Pos(32.5, 24.5), tw.Emitter(burst=1, speed=0, size=20, color=RED))
    row = stage.play(30)[24].astype(int)
    assert row[32] == pytest.approx([135.5, 16, 24], abs=1)
    assert (np.diff(row[32:42, 0]) < 0).all()


def test_each_layer_and_blend_is_one_draw_over_its_entities(stage):
    world = stage.world
    world.spawn(tw.Pos(10, 10), tw.Box(8, 8, BLUE))
    world.spawn(tw.Pos(30, 10), tw.Box(8, 8, BLUE, layer=1))
    for x in (10, 30, 50):
        world.spawn(tw.Pos(x, 8), squares(burst=1, color=RED, blend="add"))
        world.spawn(tw.Pos(x, 12), squares(burst=1, color=GREEN))
    world.spawn(tw.Pos(10, 10), squares(burst=1, size=12, layer=-1))
    pixels = stage.play()
    seen = [pixels[y, x].tolist() for x, y in [(10, 8), (10, 12), (30, 8), (50, 12), (4, 4)]]
    assert seen == [[255, 0, 255], rgb(GREEN), rgb(BLUE), rgb(GREEN), rgb(WHITE)]
    drawn = [(layer, draw.blend) for layer, draw in stage.painter._particles.draws]
    assert drawn == [(-1, "alpha"), (0, "alpha"), (0, "add")]


@pytest.mark.parametrize("skipped", [1, 3])
def test_a_trail_is_smooth_and_outlives_its_emitter(stage, skipped):
    rows = (10, 20, 30)
    comets = [stage.world.spawn(tw.Pos(4, y), squares(rate=600, life=0.5)) for y in rows]
    stage.play()
    for _ in range(6 // skipped):
        for _ in range(skipped):
            comets[0][tw.Pos].x += 8
            comets[2][tw.Pos].x += 4
            stage.step()
        stage.send()
        stage.see()
    comets[0].destroy()
    comets[2][tw.Emitter].on = False
    pixels = stage.play(20, mover(comets[2], 1))
    for y, end in zip(rows, (53, 5, 29), strict=True):
        assert np.flatnonzero(pixels[y, :, 0] == 255).tolist() == list(range(3, end))
    assert ink(stage.play(11)) == (3, 19, 5, 21)


@pytest.mark.parametrize("how", ["teleport", "far"])
def test_a_jump_leaves_no_trail(stage, how):
    comet = stage.world.spawn(tw.Pos(10, 10), squares(rate=600))
    stage.play(2)
    if how == "teleport":
        tw.teleport(comet, 20, 10)
    else:
        comet[tw.Pos].x = 50
    stage.step()
    stage.send()  # a frame that is never drawn
    x = int(comet[tw.Pos].x)
    assert set(lit(stage.play())[0]) == {9, 10, x - 1, x}


def test_a_change_to_an_emitter_leaves_those_already_born(stage):
    hose = stage.world.spawn(tw.Pos(10, 10), squares(rate=120, speed=60, color=RED))
    stage.play(10)
    emitter = hose[tw.Emitter]
    emitter.color = emitter.color_to = GREEN
    pixels = stage.play(10)
    assert (where(pixels, GREEN), where(pixels, RED)) == ((9, 9, 20, 11), (20, 9, 30, 11))
    hose[tw.Emitter].direction = math.pi / 2
    assert where(stage.play(10), GREEN) == (9, 9, 30, 20)


def test_they_move_between_ticks_and_freeze_in_a_pause(stage):
    shot = stage.world.spawn(tw.Pos(2, 10), squares(burst=1, speed=480))
    stage.play(2)
    shot.destroy()
    stage.play()
    stage.step()
    stage.send()
    assert [center(stage.see(share))[0] for share in (0.25, 0.5, 0.75)] == [28, 30, 32]
    assert stage.painter.is_animated
    stage.send(paused=True)
    assert [center(stage.see(share))[0] for share in (1, 20)] == [34, 34]
    stage.play(60)
    assert not stage.painter.is_animated


def test_a_tick_is_the_same_picture_however_it_was_reached():
    pictures = []
    for way in ("every tick", "skipping", "restarted"):
        stage = Stage()
        for x, color in ((28, RED), (36, GREEN)):
            stage.world.spawn(tw.Pos(x, 24), tw.Emitter(**FOUNTAIN, color=color))
        stage.world.spawn(tw.Pos(32, 24), tw.Emitter(burst=50, life=2, speed=20, color=BLUE))
        stage.world.spawn(tw.Pos(32, 24), tw.Emitter(**FOUNTAIN, seconds=0.6))
        for _ in range(7):
            stage.play(6) if way == "every tick" else stage.step(6)
            if way == "restarted":
                stage.restart()
            picture = stage.play()
        pictures.append(picture)
    assert len(lit(pictures[0])[0]) > 1000
    assert all(np.array_equal(each, pictures[0]) for each in pictures)


@pytest.mark.parametrize("rolled_back", [True, False])
def test_going_back_shows_full_flow_and_no_ghosts(stage, rolled_back):
    stage.world.spawn(tw.Pos(16, 24), tw.Emitter(**FOUNTAIN))
    then, saved = stage.play(40), stage.world.snapshot()
    stage.world.spawn(tw.Pos(55, 24), squares(burst=5, color=RED))
    assert where(stage.play(5), RED)
    stage.jump(saved)
    stage.send(rolled_back=rolled_back, began=40)
    assert np.array_equal(stage.see(), then)


def test_a_late_order_keeps_the_trail_that_came_before_it(stage):
    comet = stage.world.spawn(tw.Pos(4, 10), squares(rate=600))
    stage.play()
    stage.play(5, mover(comet, 4))
    saved = stage.world.snapshot()
    stage.world.spawn(tw.Pos(55, 40), squares(burst=5))
    assert ink(stage.play(5, mover(comet, 4))) == (3, 9, 56, 41)
    stage.jump(saved)
    stage.step(5)
    stage.send(rolled_back=True, began=6)
    assert ink(stage.see()) == (3, 9, 25, 11)


def test_an_explosion_is_seen_late_and_cleans_itself_up(stage):
    world = stage.world
    stage.play()
    blast = world.spawn(tw.Pos(10, 10), squares(burst=9, life=0.5, speed=60))
    hero = world.spawn(tw.Pos(-9, -9), tw.Box(1, 1), squares(rate=60, seconds=0.25, life=0.25))
    waiting = world.spawn(tw.Pos(10, 30), squares(burst=1, life=0.5, on=False))
    stage.step(19)
    assert center(stage.play()) == (30, 10)
    assert hero[tw.Emitter].emitted == 15
    assert ink(stage.play(11)) is None
    assert (blast.alive, hero.alive, hero.has(tw.Emitter)) == (False, True, False)
    waiting[tw.Emitter].on = True
    assert center(stage.play()) == (10, 30)


def test_prewarm_begins_in_full_flow(stage):
    stage.world.spawn(tw.Pos(10, 10), squares(rate=600, speed=30, prewarm=True))
    assert ink(stage.play()) == (9, 9, 41, 11)


def test_a_flood_is_cut_to_the_limit_and_spares_the_rest(stage, capsys):
    stage.world.spawn(tw.Pos(), tw.Emitter(burst=2**32 - 1))
    stage.world.spawn(tw.Pos(), tw.Emitter(rate=math.inf))
    stage.world.spawn(tw.Pos(), tw.Emitter(burst=10, layer=1))
    stage.step(3)
    stage.send()
    stage.painter._particles.update(stage.moment(1))
    assert count(stage) == PARTICLES_MAX
    assert stage.painter._particles.draws[1][1].start == PARTICLES_MAX - 10
    assert f"Only {PARTICLES_MAX} particles" in capsys.readouterr().err


def test_a_trail_too_long_to_remember_loses_its_tail(monkeypatch):
    monkeypatch.setattr(particles, "MOVES_MAX", 4)
    stage = Stage(files=FILES)
    comet = stage.world.spawn(tw.Pos(4, 10), squares(rate=600))
    stage.play()
    assert set(lit(stage.play(10, mover(comet, 4)))[0]) == {3, 4, *range(27, 45)}


def test_the_cpu_keeps_one_record_for_an_emitter_however_it_moves(stage):
    comet = stage.world.spawn(tw.Pos(4, 10), squares(rate=777, life=0.5))
    stage.play(40, mover(comet, 1))
    assert len(stage.painter._particles.levels[0]._births) == 1
    assert count(stage) == pytest.approx(777 / 2, abs=15)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf, -1e30])
@pytest.mark.filterwarnings("error")
def test_a_bad_number_spoils_only_its_own_emitter(stage, bad):
    stage.world.spawn(tw.Pos(10, 10), squares(burst=1, color=RED, layer=1))
    for name in (*births.LOOK[:-2], "rate", "seconds", "direction", "emitted"):
        if (name, bad) != ("rate", math.inf):  # the flood has its own test
            stage.world.spawn(tw.Pos(50, 30), squares(**{"rate": 60, "burst": 2, name: bad}))
    stage.world.spawn(tw.Pos(bad, 30), squares(rate=60))
    pixels = stage.play(3)
    assert where(pixels, RED) == ink(pixels[:, :40]) == (9, 9, 11, 11)
