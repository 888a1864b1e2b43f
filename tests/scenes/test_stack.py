"""Changing scenes, and what each owns."""

import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.kernel.errors import WorldError

scenes = tw.scenes


def staged(*names, first=True, **options):
    """A game, its scenes, and a log of their hooks."""
    game, log = tw.Game("staged", scene=names[0] if first else "", guard=False), []
    made = [tw.Scene(name, **options.get(name, {})) for name in names]
    for scene in made:
        game.use(scene)
        for moment in ("enter", "exit", "cover", "uncover"):
            getattr(scene, moment)(noting(log, f"{moment} {scene.name}"))
    return game, log, *made


def noting(log, line):
    return lambda: log.append(line)


def refusal(world, order):
    return world.step([order]).outcomes[0].refused


def test_the_manuals_programs_play(tmp_path):
    first, second, _ = snippets("scenes", "python")
    (tmp_path / "bounce.py").write_text(first)
    play = tw.Playtest(tmp_path / "bounce.py")
    assert play.texts() == ["Press Enter"]
    play.press("enter")
    play.until(lambda: not scenes.in_transition(play.world))
    play.press("escape")
    places = [pos.x for pos in play.world.each(tw.Pos)]
    play.step(9)
    assert (play.texts(), [pos.x for pos in play.world.each(tw.Pos)]) == (["Paused"], places)
    play.press("escape")
    play.step()
    assert [pos.x - 2 for pos in play.world.each(tw.Pos)] == places == [32] * 3

    (tmp_path / "doors.py").write_text(second)
    play = tw.Playtest(tmp_path / "doors.py")
    play.until(lambda: scenes.arguments(play.world) == {"number": 2})
    assert [shape.height for shape in play.shapes()] == [20] * 18


def test_hooks_run_in_order_as_the_tick_ends():
    game, log, a, b, c = staged("a", "b", "c")
    world = game.world()
    assert scenes.push(world, b) and scenes.stack(world) == ["a"]
    world.step([scenes.Push(c)])
    assert scenes.stack(world) == ["a", "b", "c"]
    world.step([scenes.Pop(to=a)])
    world.step([scenes.Switch("a")])
    assert log == [
        *("enter a", "cover a", "enter b", "cover b", "enter c"),
        *("exit c", "exit b", "uncover a", "exit a", "enter a"),
    ]


@pytest.mark.parametrize(
    ("orders", "stack"),
    [
        ([scenes.Switch("d")], "abd"),
        ([scenes.Switch("b")], "ab"),
        ([scenes.Switch("d", clear=True)], "d"),
        ([scenes.Pop(), scenes.Pop()], "ab"),
        ([scenes.Pop(), scenes.Switch("d")], "ad"),
        ([scenes.Pop(), scenes.Push("c")], "abc"),
        ([scenes.Push("d"), scenes.Push("d", freeze=False)], "abcd"),
    ],
)
def test_changes_of_one_tick(orders, stack):
    world = staged(*"abcd")[0].world()
    world.step([scenes.Push("b"), scenes.Push("c")])
    world.step(orders)
    assert scenes.stack(world) == list(stack)


def test_a_scene_under_an_overlay_switches_itself():
    game, _, a, hud, b = staged("a", "hud", "b", hud={"freeze": False})
    a.enter(lambda world: scenes.push(world, hud))
    a.system(lambda world: scenes.switch(world, b))
    world = game.world()
    assert scenes.stack(world) == ["a", "hud"] and scenes.is_running(world, a)
    world.step()
    assert scenes.stack(world) == ["b"]


def test_arguments_and_fresh_states():
    game, _, a, b = staged("a", "b")

    @b.state
    class Bag(tw.State):
        items: list[object] = []

    @b.enter
    def fill(bag: Bag, cell: tuple[int, int], who: tw.Entity | None = None):
        bag.items += [cell, who]

    @a.uncover
    def answered(bag: Bag, answer: str = "none"):
        bag.items.append(answer)

    world = game.world()
    hero = world.spawn(tw.Pos())
    scenes.push(world, b, cell=(1, 2), who=hero)
    world.step()
    world.step([scenes.Pop(args={"answer": "yes"})])
    assert world[Bag].items == [(1, 2), hero, "yes"]
    world.step([scenes.Push("b", {"cell": [3, 4]})])
    assert world[Bag].items == [(3, 4), None]


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (scenes.Push("puase"), "no scene 'puase'. Did you mean 'pause'"),
        (scenes.Push("play"), "already on the stack"),
        (scenes.Push("pause"), "needs the argument 'page'"),
        (scenes.Push("pause", {"page": "one"}), "its argument 'page'"),
        (scenes.Push("pause", {"pgae": 1}), "no argument 'pgae'"),
        (scenes.Pop(to="pause"), "not under another"),
        (scenes.Pop(transition=scenes.Transition("swirl")), "no transition 'swirl'"),
        (scenes.Pop(transition=scenes.Transition(seconds=-1)), "0 to 600 seconds"),
        (scenes.Pop(transition=scenes.Transition(color="blurple")), "color"),
        (scenes.ActAs("pause"), "not on the stack"),
        (tw.orders.SetState("SceneStack", {"entries": []}), "cannot be set"),
    ],
)
def test_a_bad_order_is_refused_and_changes_nothing(order, reason):
    game, _, _, pause = staged("play", "pause")

    @pause.enter
    def opened(page: int): ...

    world, twin = game.world(), game.world()
    twin.step()
    assert reason in refusal(world, order)
    assert world.hash() == twin.hash()


def test_limits():
    game, _, *made = staged(*map(str, range(17)))
    world = game.world()
    outcomes = world.step([scenes.Push(each) for each in made[1:]]).outcomes
    assert [each.refused for each in outcomes] == [""] * 15 + ["the stack holds 16 scenes at most"]
    game, _, again = staged("again")
    again.enter(lambda world: scenes.switch(world, again))
    with pytest.raises(WorldError, match="without end"):
        game.world()


def test_mistakes_in_declaring():
    game = staged("play", first=False)[0]
    assert refusal(game.world(), scenes.Pop()) == "there is no scene to pop"
    with pytest.raises(tw.ContentError, match="two scenes are named 'play'"):
        game.use(tw.Scene("play"))
    game.scene = "paly"
    with pytest.raises(tw.ContentError, match=r"to start in\. Did you mean 'play'"):
        game.world()
    with pytest.raises(tw.ContentError, match="images/ has nothing named 'hero'"):
        staged("play", play={"images": "hero"})[0].world()
    with pytest.raises(WorldError, match="has no scenes"):
        scenes.pop(tw.Game("plain").world())


def test_what_a_scene_made_goes_with_it_unless_kept():
    game, _, a, b = staged("a", "b")
    made = {}
    game.start(lambda world: made.update(games=world.spawn(tw.Pos())))

    @a.enter
    def fill(world):
        made.update(own=world.spawn(tw.Pos()), kept=world.spawn(tw.Pos()))
        made.update(child=world.spawn(tw.Child(made["kept"])))
        scenes.keep(made["kept"])
        world.spawn_many(50, tw.Pos())
        world.every(1, "own")
        tw.audio.set_bus_volume(world, "music", 0.5)
        made.update(cut=tw.audio.stream(world, "hum"), faded=tw.audio.stream(world, "theme"))
        with scenes.acting_as(world, None):
            made.update(lent=world.spawn(tw.Pos()))
            world.every(1, "games")

    a.exit(lambda: tw.audio.stop(made["faded"], fade=0.05))
    world = game.world()
    spawn = tw.orders.Spawn({"Pos": {}})
    outcomes = world.step([spawn, scenes.ActAs(None), spawn]).outcomes
    assert [scenes.owner(world.entity(each.entity)) for each in outcomes[::2]] == ["a", None]
    world.step([scenes.Switch(b)])
    assert {name for name, each in made.items() if each.alive} == {
        *("games", "kept", "child", "lent", "faded")
    }
    assert [timer.name for timer in world.timers.running.values()] == ["games"]
    assert world.count(tw.SoundBus) == 1 and world.count() == 7
    for order in [scenes.Give(made["kept"], b), *[scenes.ActAs(b)] * 3, scenes.Switch(b)]:
        world.step([order])
    assert {name for name, each in made.items() if each.alive} == {"games", "lent"}


def test_a_spent_burst_in_a_scene_leaves_no_husk():
    world = staged("a")[0].world()
    world.spawn(tw.Pos(), tw.Emitter(burst=1, life=0.05))
    for _ in range(9):
        world.step()
    assert world.count() == 0


def test_an_order_goes_to_the_highest_running_scene():
    game, _, a, b, c = staged("a", "b", "c")

    class Back(tw.Order): ...

    for scene in (a, b):

        @scene.order
        def back(world: tw.World, order: Back):
            return world.spawn(tw.Pos())

    world = game.world()
    owners = []
    for change in (scenes.Push(b, freeze=False), scenes.Push(c)):
        owners.append(scenes.owner(world.entity(world.step([Back(), change]).outcomes[0].entity)))
    assert owners == ["a", "b"]
    assert refusal(world, Back()) == "Back is for the scene 'a' or 'b', which is not running"


def test_scenes_share_a_plugin_and_have_their_own_autopilots():
    game, _, a, b = staged("a", "b")
    game.button("go", keys="g")
    rules = tw.Plugin()
    rules.start(lambda world: world.spawn(tw.Box(1, 1)))
    rules.system(lambda world: world.spawn(tw.Pos()))
    a.use(rules), b.use(rules)
    b.autopilot(lambda: {"go": 1})
    world = game.world()
    assert game.autopilot_orders(world) == []
    world.step([scenes.Switch(b)])
    world.step()
    assert (world.count(tw.Box), world.count(tw.Pos), len(game.autopilot_orders(world))) == (
        1,
        1,
        1,
    )


def test_a_transition_changes_scenes_halfway_and_ignores_later_requests():
    game, _, _, b, c = staged("a", "b", "c")
    world, seen = game.world(), []
    scenes.switch(world, b, transition=scenes.fade(0.1, "red"))
    for _ in range(6):
        world.step()
        colors = [shape.color for shape in game.screen(world).shapes]
        seen.append((scenes.current(world), *(color - 0xFF000000 for color in colors)))
        assert world.tick > 2 or not scenes.switch(world, c)
    assert seen == [("a", 85), ("a", 170), ("b", 255), ("b", 170), ("b", 85), ("b",)]


def test_drawing_follows_the_stack():
    game, _, *made = staged("z", "veil", "map", map={"opaque": True})

    def label(text):
        return lambda screen, world: screen.text(f"{text} {world.count(tw.Pos)}", (0, 0))

    game.draw(always=True)(label("clock"))
    game.draw(label("game"))
    for scene in made:
        scene.draw(label(scene.name))
    world, seen = game.world(), []
    world.spawn(tw.Pos())
    for scene in made[1:]:
        world.step([scenes.Push(scene)])
        seen.append([shape.text for shape in game.screen(world).shapes])
    assert seen == [["game 1", "z 1", "veil 1", "clock 1"], ["map 0", "clock 1"]]


def test_menus_send_the_orders_and_a_frozen_scenes_are_out_of_reach():
    game, _, title, options = staged("title", "options")
    title.draw(lambda screen: screen.menu("Title").button("Options", scenes.Push("options")))
    back = scenes.Pop(transition=scenes.fade(0.1))
    options.draw(lambda screen: screen.menu("Sound").button("Back", back))
    play = tw.Playtest(game)
    play.choose("Options")
    assert play.texts() == ["Sound", "Back"]
    play.choose("Back")
    play.step(6)
    assert play.texts() == ["Title", "Options"]
