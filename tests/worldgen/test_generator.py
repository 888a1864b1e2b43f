"""A generator in a world: its events, their times and places, and its state."""

import shutil
from dataclasses import asdict

import pytest
from worldgen.kit import MAIN, enemy, frame, game_of, level, names, of_kind, run, uuid, write

import tickwork as tw
from tickwork.kernel.systems.worldgen.generating import EVENTS_A_TICK_MAX, WAITING_MAX

Enemy, FrameStart, LevelEnd = tw.worldgen.Enemy, tw.worldgen.FrameStart, tw.worldgen.LevelEnd
MINE = {
    "type": "hazard",
    "sprite": "mine.png",
    "position": {"x": 30.25, "y": 40},
    "size": {"width": 5, "height": 6},
    "collision": {"enabled": False, "damage": 7},
    "health": 8,
}
VARIED = [
    frame(n, width=100 + n, enemies=[enemy("a", 9, n / 4)], obstacles=[MINE], difficulty=n)
    | {"spawn_rules": {"min_distance_from_last": 2}}
    for n in range(5)
]


def started(game, *arguments, **options):
    world = game.world()
    return world, tw.worldgen.start(world, *arguments, **options)


def test_a_fixed_level_s_events_come_in_order_400_px_ahead(tmp_path):
    sky = {"layers": [{"sprite": "sky.png", "parallax_factor": 0.5}]}
    full = frame(2, width=500, obstacles=[MINE], enemies=[enemy("a", 9)], background=sky)
    game = game_of(tmp_path, frame(1), full, level("one", 1, 7, 2))
    world, generator = started(game, "one", speed=600)
    told = run(world, 200)
    assert [(tick, type(event).__name__, event.x) for tick, event in told] == [
        (1, "FrameStart", 0), (1, "FrameEnd", 800),
        (40, "FrameStart", 800), (40, "Obstacle", 830.25), (40, "Enemy", 809),
        (40, "FrameEnd", 1300), (90, "LevelEnd", 1300),
    ]  # fmt: skip
    assert told[2][1].background == [tw.worldgen.Layer("sky.png", "", (0, 0), 0.5, 1)]
    assert vars(told[3][1]) == {
        "generator": generator, "serial": 3, "x": 830.25, "screen_x": 640 + 430.25, "y": 40,
        "frame": uuid(2), "type": "hazard", "sprite": "mine.png", "image": "", "width": 5,
        "height": 6, "collides": False, "damage": 7, "health": 8, "image_size": (0, 0),
    }  # fmt: skip
    assert generator[tw.WorldGen].ended and told[-1][1].level == "level-one"


def test_a_delay_runs_from_when_the_frame_is_seen_and_nobody_comes_in_sight(tmp_path):
    foes = [enemy("late", 10, 3), enemy("far", 700, 0.5)]
    game = game_of(tmp_path, frame(1), frame(2, enemies=foes))
    world, _ = started(game, frames=[uuid(1), uuid(2)], speed=600)
    told = run(world, 300)
    came = [(tick, event.tag, event.x, event.screen_x) for tick, event in of_kind(told, Enemy)]
    assert came == [(80 + 30, "far", 1500, 1040), (80 + 180, "late", 2600 + 64, 640 + 64)]
    assert told[-1][0] == 260 and isinstance(told[-1][1], LevelEnd)


def test_a_halt_holds_the_enemies_of_an_unseen_frame_and_no_others(tmp_path):
    game = game_of(tmp_path, frame(1, width=300, enemies=[enemy("a", 100, 1)]))
    world, generator = started(game, speed=0)
    told = run(world, 200)
    assert len(names(told)) == 2 and [(t, e.x) for t, e in of_kind(told, Enemy)] == [(61, 100)]
    generator[tw.WorldGen].speed = -600
    assert run(world, 10) == []
    generator[tw.WorldGen].speed = 600
    assert [tick for tick, _ in of_kind(run(world, 110), Enemy)] == [210 + 40 + 60]


def test_the_frames_are_the_same_at_any_speed(tmp_path):
    game, made = game_of(tmp_path, *VARIED), []
    for speeds in ([3000], [0, 90_000, -50, 7.7], [10**6]):
        (world, generator), told = started(game, seed=5), []
        while len(names(told)) < 100:
            generator[tw.WorldGen].speed = speeds[world.tick % len(speeds)]
            told += run(world, 1)
        made.append([(event.name, event.x) for _, event in of_kind(told, FrameStart)][:100])
    assert made[0] == made[1] == made[2]


def test_places_are_exact_a_billion_ticks_on(tmp_path):
    world, generator = started(game_of(tmp_path, frame(1, obstacles=[MINE])), speed=240)
    world.step()
    far, row = 4e9, generator[tw.WorldGen]
    row.scroll, row.end, row.wake_scroll = (each + far for each in (row.scroll, row.end, 400))
    found = of_kind(run(world, 400), tw.worldgen.Obstacle)
    assert [(event.x - far, event.screen_x) for _, event in found] == [
        (830.25, 1070.25), (1630.25, 1070.25),
    ]  # fmt: skip


def test_the_state_stays_small(tmp_path):
    world, generator = started(game_of(tmp_path, *VARIED), speed=6000)
    sizes = []
    for _ in range(1500):
        world.step()
        sizes.append(len(generator[tw.WorldGen].memory))
    assert generator[tw.WorldGen].frames > 1400 and max(sizes[750:]) < 1.1 * max(sizes[:750]) < 8000


def test_a_flood_is_spread_over_ticks_and_loses_nobody(tmp_path):
    crowd = frame(1, width=1000, enemies=[enemy("a", 0, 600)] * 1000)
    world, generator = started(game_of(tmp_path, crowd), frames=[uuid(1)] * 20, speed=1e12)
    told = run(world, 1)
    assert len(names(told)) == EVENTS_A_TICK_MAX // 1002 + 1
    told += run(world, 2)
    assert len(of_kind(told, Enemy)) == 20_000 - WAITING_MAX
    generator[tw.WorldGen].age += 600 * 60
    assert len(of_kind(run(world, 1), Enemy)) == WAITING_MAX


def test_several_run_apart_and_roll_back(tmp_path):
    game = game_of(tmp_path, *VARIED)
    (world, first), (alone, _) = started(game, speed=900), started(game, speed=900)
    second = world.spawn(tw.WorldGen(speed=900))
    told = run(world, 100)
    mine, other = ([each for each in told if each[1].generator == who] for who in (first, second))
    assert names(mine) == names(run(alone, 100)) != names(other)
    saved, copy = world.snapshot(), tw.load(tmp_path).world()
    ahead = [world.step().events for _ in range(100)], world.hash()
    for each in (world, copy):
        each.restore(saved)
        assert ([each.step().events for _ in range(100)], each.hash()) == ahead


def test_it_stands_still_in_a_frozen_scene(tmp_path):
    scenes = """
play, pause = tw.Scene("play"), tw.Scene("pause")
game = tw.Game("canyon", scene=play)
game.use(pause)

class Heard(tw.State):
    serials: list[int] = []

@play.enter
def enter(world: tw.World):
    tw.worldgen.start(world, speed=6000)

@play.system
def hear(world: tw.World, heard: Heard):
    heard.serials += [event.serial for event in tw.worldgen.events(world)]
"""
    world = game_of(tmp_path, *VARIED, main=MAIN + scenes).world()
    run(world, 9)
    tw.scenes.push(world, "pause")
    world.step()
    before = asdict(world.first(tw.WorldGen)[tw.WorldGen])
    assert run(world, 50) == [] and asdict(world.first(tw.WorldGen)[tw.WorldGen]) == before
    tw.scenes.pop(world)
    assert run(world, 9)
    serials = world[world.blueprint.types["Heard"]].serials
    assert len(serials) > 60 and serials == list(range(len(serials)))


@pytest.mark.parametrize("change", ["none", "add", "edit", "remove"])
@pytest.mark.parametrize("is_endless", [False, True])
def test_a_save_plays_on_when_the_mods_have_changed(tmp_path, change, is_endless):
    modded = frame(2, enemies=[enemy("slow", 0, 2)])
    stage = level("mod", 2, 3, 2, 2, is_endless=is_endless)
    files = {"mods/m/a.wgf.json": modded, "mods/m/a.level.json": stage}
    play = tw.Playtest(game_of(tmp_path, frame(1), files=files))
    tw.worldgen.start(play.world, "mod", speed=600)
    play.step(5)
    saved = play.save()
    if change == "remove":
        shutil.rmtree(tmp_path / "mods")
    edits = {"add": {"b.wgf.json": frame(3)}, "edit": {"a.wgf.json": frame(2, name="new")}}
    write(tmp_path / "mods/m", edits.get(change, {}))
    later = tw.Playtest(tmp_path)
    later.load(saved)
    told = run(later.world, 900)
    assert of_kind(told, Enemy)[0][0] == 121
    assert bool(of_kind(told, LevelEnd)) != is_endless
    expected = {"none": {"f2"}, "add": {"f2", "f3"}, "edit": {"new"}, "remove": {"f1"}}[change]
    assert set(names(told)) == (expected if is_endless else expected - {"f1"})
    if change == "none":
        play.step(900)
        assert play.world.hash() == later.world.hash()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"level": "onr"}, "no level 'onr'. Did you mean 'one'"),
        ({"level": 3}, "UUID or its name"),
        ({"frames": []}, "one or more"),
        ({"frames": [uuid(7)]}, "no frame has"),
        ({"level": "one", "frames": [uuid(1)]}, "not both"),
        ({"difficulty": float("nan")}, "from 0 to 50"),
        ({"difficulty": -1}, "from 0 up"),
        ({"speed": float("inf")}, "finite"),
        ({"seed": -1}, "the seed"),
    ],
)
def test_a_bad_start_changes_nothing(tmp_path, options, cause):
    world = game_of(tmp_path, frame(1), level("one", 1)).world()
    before = world.hash()
    with pytest.raises(tw.WorldError, match=cause):
        tw.worldgen.start(world, **options)
    assert world.hash() == before


def test_no_frames_and_a_speed_of_nan_are_errors(tmp_path):
    with pytest.raises(tw.WorldError, match="has no frames"):
        started(game_of(tmp_path))
    world, generator = started(game_of(tmp_path, frame(1)))
    generator[tw.WorldGen].speed = float("nan")
    with pytest.raises(tw.WorldError, match="not finite"):
        world.step()
