"""A frozen scene goes on as if the pause had not happened."""

import random

import tickwork as tw
from tickwork.kernel.systems.extraction import read_entity
from tickwork.kernel.systems.physics import stepping

scenes = tw.scenes
EVENTS = ("ring", "early", "late", "tween_end", "contact_begin", "contact_end")


class Diary(tw.State):
    lines: list[object] = []


def arena():
    """The game's own bodies lie among the scene's, and the pauses have bodies and timers too."""
    game = tw.Game("arena", scene="play")
    game.physics()
    game.clip("throb", seconds=0.5, tracks={"Circle.radius": [[0, 2], [0.5, 9]]})
    play, pause, options = tw.Scene("play"), tw.Scene("pause"), tw.Scene("options", opaque=True)
    for scene in (play, pause, options):
        game.use(scene)
    game.start(lambda world: world.spawn(tw.Pos(90, 0), tw.Collider.circle(9), tw.Body()))

    def pile(world):
        world.spawn(tw.Pos(100, 100), tw.Collider.box(400, 20, reports=True))
        for row in range(5):
            world.spawn(tw.Pos(100 + row, 70 - 25 * row), tw.Collider.box(20, 20), tw.Body())
        world.spawn(tw.Pos(200, 60), tw.Collider.circle(5, restitution=0.8), tw.Body())
        world.spawn(tw.Pos(0, 80), tw.Collider.box(20, 20), tw.Body())
        world.every(0.15, "ring")

    for scene in (play, pause, options):
        scene.enter(pile)

    @play.enter
    def decorate(world):
        hero = world.spawn(tw.Pos(), tw.Circle(2), tw.Animator("throb"))
        tw.animation.tween(hero, "Pos.x", 300, 1.0)
        world.spawn(tw.Pos(), tw.Camera(), tw.Follow(hero), tw.Shake(seconds=9))
        world.spawn(tw.Pos(), tw.Child(hero, 3, 4), tw.Emitter(rate=30, seconds=9))

    def read(world: tw.World, diary: Diary):
        heard = [repr(world.events(name)) for name in EVENTS]
        diary.lines.append((round(scenes.time(world) * 60), world.count(tw.Body), heard))

    def tell(name):
        return lambda world: world.emit(name, at=scenes.time(world))

    game.system(phase="begin")(read)
    for system in (tell("early"), read, tell("late")):
        play.system(system)
    pause.system(tell("late"))
    pause.system(lambda world: world.cancel("ring"))
    return game


def lived(game, pauses, ticks=150):
    """The diary and the entities, with the ticks of play in `pauses` followed by those orders."""
    world = game.world()
    (everything,) = world.query(tw.Pos)
    ids = everything.entities().ids.tolist()
    for tick in range(ticks):
        script = pauses.get(tick, [[]])
        for orders in script:
            world.step(orders)
            if len(script) > 1 and tick % 2:
                saved, world = world.snapshot(), game.world(start=False)
                world.restore(saved)
    return world[Diary].lines, [read_entity(world, each) for each in ids]


def test_pauses_leave_no_trace():
    game, dice = arena(), random.Random(0)
    push, pop = [scenes.Push("pause")], [scenes.Pop()]
    detours = [
        [],
        [[scenes.Push("options")], [], pop],
        [[scenes.Switch("options")], [], []],
        [pop + push, []],
    ]
    pauses = {
        tick: [push, *[[]] * dice.randrange(25), *dice.choice(detours), pop]
        for tick in dice.sample(range(1, 149), 14)
    }
    plain = lived(game, {})
    assert all(any(heard[n] != "[]" for *_, heard in plain[0]) for n in range(len(EVENTS)))
    assert any(each.get("Body", {}).get("asleep") for each in plain[1])
    assert lived(game, pauses) == plain


def test_a_pause_has_physics_of_its_own_and_leaves_none():
    game = arena()
    world = game.world()
    world.step([scenes.Push("pause")])
    events = [event.name for _ in range(40) for event in world.step().events]
    assert "contact_begin" in events
    assert tw.physics.raycast(world, (90, -50), (90, 5)) is None
    with scenes.acting_as(world, "play"):
        assert tw.physics.raycast(world, (90, -50), (90, 5)) is not None
    world.step([scenes.Pop()])
    world.step()
    assert list(world.stores) == ["tw:physics"] and len(stepping._ENGINES[world]) == 1


def test_twenty_changes_leave_nothing_in_the_world():
    game, sizes = arena(), []
    world = game.world()
    world.first(tw.Body, without=world.scope.tags).destroy()
    for _ in range(20):
        for order in (scenes.Push("pause"), scenes.Switch("play")):
            events = [e for given in [[order], *[[]] * 12] for e in world.step(given).events]
            assert "contact_end" not in [e.name for e in events if e.tick == world.tick - 11]
        storage, timers = world.storage, world.timers
        counts = world.count(), storage.registry.slot_count, len(storage.tables)
        kept = (
            timers.running,
            timers.held,
            world.names.texts,
            world.stores,
            stepping._ENGINES[world],
        )
        sizes.append((*counts, *map(len, kept)))
    assert set(sizes[1:]) == {sizes[1]}


def test_what_runs_and_what_it_sees_under_a_pause():
    game, pause, seen = tw.Game("plain"), tw.Scene("pause"), []
    game.use(pause)
    game.button("jump", keys="space")
    game.system(lambda world: seen.append(("game", world.input[0].buffered("jump", 9))))
    game.system(always=True)(lambda world: seen.append(("always", world.count(tw.Pos))))

    @pause.system
    def look(world):
        seen.append(("pause", world.count(tw.Pos), world.count(tw.SoundLoop)))
        with scenes.seeing_all(world):
            seen.append(("all", world.count(tw.Pos)))

    world = game.world()
    world.spawn(tw.Pos())
    tw.audio.stream(world, "theme")
    world.step([scenes.Push(pause)])
    seen.clear()
    world.step([tw.orders.SetControl(0, "jump", 1), scenes.Pop()])
    world.step()
    assert seen == [("always", 1), ("pause", 0, 1), ("all", 1), ("game", False), ("always", 1)]


def test_a_scene_reads_no_event_from_before_it_began():
    game, play, heard = tw.Game("again", scene="play"), tw.Scene("play"), []
    game.use(play)
    play.enter(lambda world: world.emit("news", of="enter"))
    play.system(lambda world: heard.extend(data["of"] for data in world.events("news")))
    play.system(lambda world: world.emit("news", of="death") or scenes.switch(world, play))
    world = game.world()
    world.step(), world.step()
    assert heard == ["enter", "enter"]
