"""Prefabs for actors, and how actors live among scenes, levels and families."""

import pytest
from rulebook.yard import HEAD, begun, game_of, make, once, place, pos, steps

import tickwork as tw

KIN = """
archetype FireWalker from Walker {}
archetype Ember from FireWalker {}
archetype Ash from Walker {}
archetype Clock { every 1 { gain 1 Ticks } }
pool Ticks
pool Deaths
after Destroyed { gain 1 Deaths on world }
"""
ARMED = tw.Prefab(tw.Circle(4), children={"gun": tw.Prefab(tw.Pos(3, 0), tw.Box(2, 2))})


class Tally(tw.State):
    count: int = 0


def test_an_actor_is_an_instance_of_the_nearest_prefab_with_no_python(tmp_path):
    files = {
        "game.toml": 'name = "yard"',
        "rules/all.rules": HEAD + KIN + "start { create Ember at point(5, 6); create Ash }",
        "prefabs/walker.toml": "Box = [8, 8]",
        "prefabs/foes/fire_walker.toml": "Circle = 3\nPos = [50, 50]",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    world, rules = begun(tw.load(tmp_path))
    steps(world, 2)
    ember, ash = rules.having("Walker")
    assert ember[tw.Circle].radius == 3 and not ember.has(tw.Box)
    assert ember[tw.rules.Actor].archetype == "Ember" and pos(ember) == place(ember) == (5, 6)
    assert ash.has(tw.Box) and not ash.has(tw.Pos) and place(ash) is None


def test_a_crowd_gets_its_own_children_which_follow_it_and_go_with_it():
    crowd = "repeat 3 { create Walker at point(roll(0, 99), 5); create Team; create Ash }"
    game = game_of(KIN + f"start {{ {crowd} }}")
    game.prefab("Walker", ARMED)
    world, rules = begun(game)
    walkers = rules.having("Walker")
    assert [each[tw.rules.Actor].archetype for each in walkers] == ["Walker", "Ash"] * 3
    guns = [tw.family.child(each, "gun") for each in walkers]
    assert [pos(gun) for gun in guns[::2]] == [(place(each)[0] + 3, 5) for each in walkers[::2]]
    rules.put(walkers[1], (20, 20))
    rules.destroy(walkers[0])
    world.step()
    assert pos(guns[1]) == (23, 20) and not guns[0].alive and not walkers[0].alive


def test_two_prefabs_for_one_archetype_are_refused():
    game = game_of()
    game.prefab("foes/walker", ARMED)
    game.prefab("pets/walker", ARMED)
    with pytest.raises(tw.ContentError, match="Walker could be foes/walker or pets/walker"):
        game.world()


def test_dressing_goes_from_the_farthest_archetype_and_may_give_orders():
    game, plugin = game_of(KIN + "emit Created, Damage"), tw.Plugin()
    game.prefab("Walker", ARMED)

    @plugin.dress("FireWalker")
    def burn(world, actor):
        actor[tw.Circle].radius *= 10
        tw.Rules(world).deal(actor, 1)

    @game.dress("Walker")
    def grow(world, actor):
        actor[tw.Circle].radius += 1

    game.use(plugin)
    world, rules = begun(game)
    with rules.preview():
        make(rules, "Ember")
    ember, ash = make(rules, "Ember"), make(rules, "Ash")
    world.step()
    assert (ember[tw.Circle].radius, ash[tw.Circle].radius) == (50, 5)
    assert rules.get(ember, "Health") == 9 and len(world.events("Damage")) == 1
    game.dress("Walkr")(grow)
    with pytest.raises(tw.ContentError, match=r"grow: .* no archetype 'Walkr'. Did you mean"):
        game.world()


def test_a_write_that_faults_leaves_no_entity_after_a_restore():
    world, rules = begun(game_of("after Ask { create Walker; gain 1 / event.amount Health }"))
    saved, twin = world.snapshot(), world.blueprint.world()
    with pytest.raises(tw.rules.RuleFault):
        rules.raise_event("Ask", rules.world_actor)
    world.restore(saved)
    make(rules), make(tw.Rules(twin))
    assert world.hash() == twin.hash()


def test_destroying_an_entity_or_its_parent_destroys_the_actor():
    world, rules = begun(game_of(KIN))
    cart, rider, item = world.spawn(tw.Pos(0, 0)), make(rules), make(rules)
    tw.family.attach(rider, cart)
    rules.move(item, rider, "Bag")
    cart[tw.Pos].x = 30
    steps(world, 2)
    assert place(rider) == (40, 20)
    rules.raise_event("Nudge", rider, amount=2)
    steps(world, 2)
    assert pos(rider) == place(rider) == (42, 20) and rider[tw.Child].x == 12
    world.destroy(cart)
    steps(world, 2)
    assert not (rules.exists(rider) or item.alive) and rules.get(rules.world_actor, "Deaths") == 2


def test_an_order_for_an_actor_whose_entity_has_just_gone_does_no_harm():
    world, rules = begun(game_of())
    walker, other = make(rules), make(rules, at=(5, 20))
    world.destroy(walker)
    world.hash()
    heir = world.spawn(tw.Pos(1, 1))
    rules.raise_event("Shove", other, source=walker, amount=5)
    world.step()
    assert pos(heir) == (1, 1) and rules.having("Walker") == [other]


def staged():
    game = game_of(KIN + "start { create Clock at point(1, 1) }", scene="fight")
    fight, pause, title = tw.Scene("fight"), tw.Scene("pause"), tw.Scene("title")
    fight.enter(lambda world: tw.Rules(world).begin())
    for scene in (fight, pause, title):
        game.use(scene)
    return begun(game)


def test_a_pushed_scene_freezes_the_rules_and_can_still_give_orders():
    world, rules = staged()
    [clock] = rules.having("Clock")
    world.step([tw.scenes.Push("pause")])
    ticks = rules.get(clock, "Ticks")
    bought = make(rules)
    rules.put(clock, (8, 8))
    steps(world, 5)
    assert rules.get(clock, "Ticks") == ticks == 1 and pos(clock) == (8, 8)
    world.step([tw.scenes.Pop()])
    world.step()
    assert rules.get(clock, "Ticks") == 2 and tw.scenes.owner(bought) == "fight"


@pytest.mark.parametrize("way", [["fight"], ["title", "fight"]])
def test_the_rules_end_with_their_scene_and_a_kept_entity_can_act_again(way):
    world, rules = staged()
    [clock], hero = rules.having("Clock"), make(rules)
    tw.scenes.keep(hero)
    steps(world, 3)
    for scene in way:
        world.step([tw.scenes.Switch(scene)])
        world.step()
        assert rules.has_begun == (scene == "fight") and not clock.alive
        assert hero.alive and not hero.has(tw.rules.Actor)
    assert rules.now == 1 and len(rules.actors()) == len(rules.having("Clock")) == 1
    assert make(rules, at=None, entity=hero) == hero and place(hero) == (10, 20)


def test_keeping_the_worlds_actor_keeps_the_rules():
    world, rules = staged()
    hero = make(rules)
    tw.scenes.keep(rules.world_actor)
    tw.scenes.keep(hero)
    world.step([tw.scenes.Switch("title")])
    steps(world, 2)
    assert rules.now == 3 and rules.actors() == [hero]


def test_a_level_takes_the_actors_made_in_it_and_leaves_the_rules():
    game = game_of(KIN + "start { create Walker at point(1, 1) }")
    game.level("cave")(lambda request: tw.worlds.Document([]))
    game.levels(first="cave")
    game.enter_level(lambda world: make(tw.Rules(world), "Ash"))
    world, rules = begun(game)
    world.step()
    hero, first = rules.having("Walker")
    pet = make(rules, "Ember")
    tw.levels.keep(pet)
    tw.levels.reload(world)
    steps(world, 2)
    *stayed, second = rules.having("Walker")
    assert stayed == [hero, pet] and second != first and not first.alive


def test_undo_leaves_the_rules_alone():
    world, rules = begun(game_of("", Tally))
    history, walker = tw.Undo(Tally), make(rules)
    history.mark(world)
    world[Tally].count = 1
    rules.raise_event("Recall", walker)
    assert history.undo(world)
    world.step()
    assert world[Tally].count == 0 and pos(walker) == place(walker) == (7, 9)


def test_the_rules_can_be_ended_and_begun_again_within_a_tick():
    game = game_of(KIN + "start { create Clock at point(1, 1) }")
    once(game, lambda world, rules: (rules.end(), rules.begin()))
    world, rules = begun(game)
    [old], item = rules.having("Clock"), make(rules)
    rules.move(item, old, "Bag")
    with rules.preview(), pytest.raises(tw.WorldError, match="cannot be ended in a preview"):
        rules.end()
    steps(world, 2)
    [new] = rules.actors()
    assert not (old.alive or item.alive) and world.count(tw.rules.Actor) == 2
    assert rules.get(new, "Ticks") == 2 and rules.get(rules.world_actor, "Deaths") == 0
