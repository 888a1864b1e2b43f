"""Scenes together with families, physics, tweens, menus and the profile."""

import random

import pytest

import tickwork as tw

scenes = tw.scenes
HAND = tw.Prefab(tw.Pos(5, 2), tw.Box(1, 1), children={"ring": tw.Prefab(tw.Pos(1, 1))})
DOLL = tw.Prefab(tw.Box(4, 4), children={"hand": HAND})
NOSE = tw.Prefab(tw.Pos(5, 2), tw.Collider.circle(2))
BALL = tw.Prefab(tw.Body(), tw.Collider.circle(4), children={"nose": NOSE})
DEEDS = ["doll", "ball", "under", "attach", "attach", "detach", "destroy", "give", "give", "tween"]


class Do(tw.Order):
    deed: str
    a: int
    b: int


class Sign(tw.Order):
    name: str
    loud: bool


class Heard(tw.State):
    count: int = 0


def two_rooms():
    game, rooms = tw.Game("rooms", scene="a"), (tw.Scene("a"), tw.Scene("b"))
    for room in rooms:
        game.use(room)
    return game, rooms[0]


def test_what_is_attached_on_the_tick_of_a_keep_is_kept_too():
    game, room = two_rooms()

    @room.system
    def leave(world: tw.World):
        hero = tw.find(world, "hero")
        tw.family.attach(tw.find(world, "sword"), hero)
        scenes.keep(hero)
        scenes.switch(world, "b")

    world = game.world()
    hero, sword = (world.spawn(tw.Pos(), tw.Named(name)) for name in ("hero", "sword"))
    world.step()
    assert scenes.current(world) == "b" and [*tw.family.children(hero)] == [sword]


def test_a_child_cannot_be_kept_beyond_its_parent():
    game, room = two_rooms()

    @room.system
    def leave(world: tw.World):
        doll = DOLL.spawn(world, name="kept")
        scenes.keep(doll)
        scenes.keep(tw.family.child(doll, "hand"))
        scenes.switch(world, "b")

    world = game.world()
    hand = tw.family.child(DOLL.spawn(world), "hand")
    with pytest.raises(tw.WorldError, match=r"is a child of .*detach first"):
        scenes.keep(hand)
    assert scenes.owner(hand) == "a"
    tw.family.detach(hand)
    scenes.keep(hand)
    world.step()
    assert tw.family.child(hand, "ring").alive and tw.find(world, "kept/hand/ring")


def test_a_scene_may_not_wipe_the_profile():
    class Progress(tw.Profile):
        best: int = 0

    with pytest.raises(tw.ContentError, match="Progress is the user's profile"):
        tw.Scene("play").state(Progress)


def test_a_playtest_holds_what_is_entered_for_as_long_as_its_menu_is_open():
    game, room = two_rooms()

    @room.draw
    def form(screen: tw.Screen):
        menu = screen.menu("High score")
        menu.button("Sign", Sign(menu.field("Name"), menu.toggle("Loud", False)))

    @room.order
    def sign(world: tw.World, order: Sign):
        world.emit("signed", name=order.name, loud=order.loud)

    play = tw.Playtest(game)
    play.choose("Name", "Ann")
    for _ in range(2):
        play.choose("Loud")
        play.choose("Sign")
    assert "Ann" in play.texts()
    play.give(scenes.Switch("b"))
    play.give(scenes.Switch("a"))
    play.choose("Sign")
    signed = [(each["name"], each["loud"]) for each in play.events("signed")]
    assert signed == [("Ann", True), ("Ann", False), ("", False)]


def furnish(world: tw.World):
    world.spawn(tw.Pos(0, 40), tw.Collider.box(400, 10))
    BALL.spawn(world, 0, 20)
    world.every(0.05, "tick")


def listen(world: tw.World, heard: Heard):
    heard.count += len(world.events("tick"))


def do(world: tw.World, order: Do):
    found = sorted((each for each, _ in world.each(tw.Entity, tw.Pos)), key=lambda each: each.id)
    if not found:
        return
    a, b = found[order.a % len(found)], found[order.b % len(found)]
    owners = [None, *scenes.stack(world)]
    owner = owners[order.b % len(owners)]
    deeds = {
        "doll": lambda: DOLL.spawn(world, order.a % 30, 0, angle=order.b % 3),
        "ball": lambda: BALL.spawn(world, order.a % 30, 10),
        "under": lambda: DOLL.spawn(world, 3, 0, parent=a),
        "attach": lambda: tw.family.attach(a, b, loose=a.has(tw.Body)),
        "detach": lambda: tw.family.detach(a),
        "destroy": a.destroy,
        "give": lambda: scenes.give(a, owner),
        "tween": lambda: tw.animation.tween(a, "Pos.x", order.b % 50, 0.3),
    }
    try:
        with scenes.acting_as(world, owner):
            deeds[order.deed]()
    except tw.WorldError as error:
        if "own ancestor" not in str(error) and "is a child of" not in str(error):
            raise
        raise tw.Refusal(str(error)) from None


def some_order(chance):
    scene, transition = chance.choice("abcd"), chance.choice([None, None, scenes.fade(0.1)])
    changes = [
        scenes.Push(scene, transition=transition),
        scenes.Pop(transition=transition),
        scenes.Switch(scene, transition=transition, clear=chance.random() < 0.2),
    ]
    deed = Do(chance.choice(DEEDS), chance.randrange(999), chance.randrange(999))
    return chance.choices([*changes, deed], [4, 3, 2, 40])[0]


def test_a_restore_or_a_save_at_any_moment_goes_on_alike():
    game, chance = tw.Game("jumble", scene="a"), random.Random(0)
    game.physics(gravity=(0, 300))
    game.order(do)
    for name in "abcd":
        scene = tw.Scene(name, freeze=name != "c", opaque=name == "d")
        scene.enter(furnish)
        scene.system(listen)
        game.use(scene)
    play = tw.Playtest(game)
    world, ticks = play.world, []
    for _ in range(80):
        orders = [some_order(chance) for _ in range(chance.choice([0, 0, 1, 1, 2, 4]))]
        before = world.snapshot()
        world.step(orders)
        ticks.append((before, orders, world.hash()))
    for at in chance.sample(range(80), 6):
        world.restore(ticks[at][0])
        fresh, loaded = game.world(), tw.Playtest(game)
        fresh.restore(ticks[at][0])
        loaded.load(play.save())
        for _, orders, expected in ticks[at : at + 8]:
            for each in (world, fresh, loaded.world):
                each.step(orders)
                assert each.hash() == expected, f"from tick {at}"


def test_an_order_cannot_spawn_into_a_place_beyond_the_stack():
    game = tw.Game("tags", scene=tw.Scene("play"))
    spawns = [tw.orders.Spawn({f"InScene{level}": {}}) for level in (1, 2)]
    assert [bool(outcome.refused) for outcome in game.world().step(spawns).outcomes] == [0, 1]
