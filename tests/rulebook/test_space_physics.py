"""Bodies that the physics moves, with the rules as the record of what it did."""

import pytest
from rulebook.yard import begun, game_of, make, place, pos, steps

import tickwork as tw

JUMPING = """
event Landed, LeftFloor
emit Commit
stat JumpSpeed = 200
global hero
effect OnFloor {}
effect Coyote { lasts 6 }
effect Springs { modify JumpSpeed * 150% }
effect Feet {
  after Landed { apply OnFloor; remove Coyote }
  after LeftFloor when has(holder, OnFloor) { remove OnFloor; apply Coyote }
}
ability Jump {
  requires has(holder, OnFloor) or has(holder, Coyote) else "You are in the air."
  do { remove OnFloor; remove Coyote }
}
archetype Hero from Walker {
  has Feet
  grants Jump
  every 1 { if holder.y > 280 { put holder at point(40, 60); lose 1 Health } }
}
archetype Spring { area Hero within 12; on enter { apply Springs to it; destroy holder } }
start {
  let made = create Hero at point(40, 60)
  set link hero = made
  create Spring at point(300, 90)
}
"""
THROWING = """
archetype Rock {}
archetype Thrower from Walker { grants Throw }
ability Throw {
  target direction
  flies Rock { takes Speed }
  do { deal Speed / 100 to target }
}
"""
JUMP = tw.orders.SetControl(0, "jump", 1), tw.orders.SetControl(0, "jump", 0)


def run(world: tw.World, rules: tw.Rules):
    hero = rules.global_link("hero")
    hero[tw.Character].vx = 120 * world.input[0].axis("move")
    if world.input[0].pressed("jump") and rules.activate(hero, "Jump"):
        hero[tw.Character].vy = -float(rules.get(hero, "JumpSpeed"))


def tell_edges(world: tw.World, rules: tw.Rules):
    hero = rules.global_link("hero")
    assert place(hero) == pytest.approx(pos(hero), abs=1e-5)
    if hero[tw.Character].on_floor != rules.has(hero, "OnFloor"):
        rules.raise_event("Landed" if hero[tw.Character].on_floor else "LeftFloor", hero)


def lay_floors(world: tw.World):
    for x in (50, 250):
        world.spawn(tw.Pos(x, 110), tw.Collider.box(120, 20))


def platformer():
    game = game_of(JUMPING)
    game.physics(gravity=(0, 500))
    game.button("jump", keys="space")
    game.axis("move", keys=("left", "right"))
    game.prefab("Hero", tw.Prefab(tw.Collider.capsule(10, 20), tw.Character()))
    game.start(lay_floors)
    game.system(run, phase="intent")
    game.system(tell_edges)
    return game


def off_the_edge():
    world, rules = begun(platformer())
    hero = rules.global_link("hero")
    steps(world, 40)
    assert rules.has(hero, "OnFloor") and place(hero) == pytest.approx((40, 90), abs=0.5)
    world.step([tw.orders.SetControl(0, "move", 1)])
    while rules.has(hero, "OnFloor"):
        world.step()
    return world, rules, hero


@pytest.mark.parametrize(("late", "jumps"), [(0, True), (4, True), (5, False)])
def test_a_jump_is_taken_for_a_moment_after_the_floor_has_gone(late, jumps):
    world, rules, hero = off_the_edge()
    steps(world, late)
    world.step(JUMP)
    assert (hero[tw.Character].vy < 0) == jumps == bool(world.events("Commit"))
    steps(world, 70)
    assert rules.get(hero, "Health") == (10 if jumps else 9)
    assert (place(hero)[0] > 190) == jumps


def test_an_area_hears_a_character_and_a_stat_sets_its_jump():
    world, rules, hero = off_the_edge()
    world.step(JUMP)
    while not rules.has(hero, "Springs"):
        world.step()
        assert world.tick < 300
    world.step(JUMP)
    assert hero[tw.Character].vy == pytest.approx(-300, abs=10)


def future(world, end=330):
    hashes = {}
    while world.tick < end:
        moves = [tw.orders.SetControl(0, "move", 1)] * (world.tick == 30)
        world.step([*moves, *JUMP * (world.tick in (70, 100, 165))])
        hashes[world.tick] = world.hash()
    return hashes


def test_a_rollback_or_a_load_at_any_moment_has_the_same_future(tmp_path):
    game = platformer()
    straight = game.world()
    expected = future(straight)
    rules = tw.Rules(straight)
    hero = rules.global_link("hero")
    assert rules.has(hero, "Springs") and rules.get(hero, "Health") == 9
    world = game.world()
    for tick in (50, 69, 166, 280):
        future(world, tick)
        saved = world.snapshot()
        game.save(world, tmp_path / "quick.save")
        assert future(game.load(tmp_path / "quick.save")).items() <= expected.items()
        world.step([tw.orders.SetControl(0, "move", -1), *JUMP])
        steps(world, 9)
        world.restore(saved)
    assert future(world).items() <= expected.items()


def test_a_push_or_a_put_moves_a_sleeping_body_and_a_pile_takes_it_out_of_the_way():
    game = game_of()
    game.physics()
    game.prefab("Walker", tw.Prefab(tw.Collider.box(10, 10), tw.Body()))
    game.start(lay_floors)
    world, rules = begun(game)
    pusher, crate, top = (
        make(rules, at=(20, 95)),
        make(rules, at=(50, 95)),
        make(rules, at=(20, 85)),
    )
    steps(world, 60)
    assert crate[tw.Body].asleep
    rules.raise_event("Shove", pusher, source=crate, amount=100)
    rules.move(pusher, top, "Bag")
    steps(world, 60)
    assert place(crate)[0] == pytest.approx(150, abs=0.5) and place(crate)[1] > 150
    assert place(top)[1] == pytest.approx(95, abs=0.5)
    crate[tw.Body].vy = 0
    rules.put(crate, (250, 80))
    steps(world, 60)
    assert place(crate) == pytest.approx((250, 95), abs=0.5)


def test_a_projectile_can_be_a_body_whose_contacts_are_reported():
    game = game_of(THROWING)
    game.physics(gravity=(0, 0))
    game.prefab("Walker", tw.Prefab(tw.Collider.circle(6)))
    game.prefab("Thrower", tw.Prefab())
    game.prefab("Rock", tw.Prefab(tw.Collider.circle(2, category=2, mask=1), tw.Body(bullet=True)))
    game.start(lay_floors)

    @game.dress("Rock")
    def hurl(world, rock):
        rules = tw.Rules(world)
        aim = rules.running(rules.flight_of(rock)).aim
        rock[tw.Body].vx, rock[tw.Body].vy = (300 * float(each) for each in aim)

    @game.system
    def report(world: tw.World, rules: tw.Rules):
        for hit in tw.physics.contacts(world, tw.Body, phase="begin"):
            if rules.exists(hit.a):
                met = hit.b if rules.exists(hit.b) else None
                rules.report(rules.flight_of(hit.a), met, properties={"Speed": 300})

    world, rules = begun(game)
    thrower, victim = make(rules, "Thrower", (10, 20)), make(rules, at=(110, 20))
    for direction in ((1, 0), (0, 1)):
        assert rules.activate(thrower, "Throw", direction=direction)
    steps(world, 10)
    assert sum(map(place, rules.having("Rock")), ()) == pytest.approx((60, 20, 10, 70), abs=0.01)
    steps(world, 20)
    assert rules.get(victim, "Health") == 7 and world.count(tw.Body) == 0
    assert [each.reason for each in rules.journal() if each.kind == "Stopped"] == ["Missed"]


def test_a_character_and_a_jointed_family_wait_while_they_stand_nowhere():
    game = game_of("archetype Cart {}")
    game.physics()
    game.start(lay_floors)
    wheel = tw.Prefab(tw.Pos(0, 8), tw.Body(), tw.Collider.circle(3))
    axle = tw.Prefab(tw.prefabs.joint("revolute", "..", "../wheel"))
    parts = {"wheel": wheel, "axle": axle, "lid": tw.Prefab(tw.Collider.box(4, 4))}
    game.prefab("Cart", tw.Prefab(tw.Body(), tw.Collider.box(10, 4), children=parts))
    game.prefab("Walker", tw.Prefab(tw.Collider.capsule(10, 20), tw.Character()))
    (world, rules), twin = begun(game), game.world()
    walker, cart = make(rules, at=None), make(rules, "Cart", (50, 80))
    for walker_at, cart_at in ((None, None), ((20, 80), (50, 80)), (None, None), ((250, 0), None)):
        rules.put(walker, walker_at)
        rules.put(cart, cart_at)
        twin.restore(world.snapshot())
        for each in (world, twin):
            steps(each, 60)
        assert world.hash() == twin.hash()
    assert place(walker) == pytest.approx((250, 90), abs=0.5)
