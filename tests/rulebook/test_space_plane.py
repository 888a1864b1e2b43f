"""The plane's answers against brute force, and autos that sleep."""

import math
import random
from fractions import Fraction

import pytest
from rulebook.yard import begun, game_of, make, place, steps

import tickwork as tw
from tickwork.kernel.systems.rules.running import running_of

GUARDS = """
tag Hidden
effect Cloak { tags Hidden; lasts 7 }
ability Jab { target actor Body; cooldown 5; do { deal 1 to target; request Push target by 1 } }
archetype Guard from Walker {
  auto Jab at Body within 6 where foe(holder, it) and not has(it, Hidden)
  after Depleted { destroy holder }
}
"""
WARDS = "emit Entered, Left, Crossed\narchetype Ward { area Body within 20 }"


def searches(world, ticks=1):
    tables = running_of(world).machine.tables
    before = tables.searched
    steps(world, ticks)
    return tables.searched - before


def test_an_idle_crowd_sleeps_and_wakes_only_near_a_mover():
    world, rules = begun(game_of(GUARDS))
    links = {"team": make(rules, "Team", None)}
    spots = [(x, y) for x in range(5, 400, 20) for y in range(5, 300, 20)]
    guards = [make(rules, "Guard", at, links=links) for at in spots]
    friend, stranger = make(rules, at=(15, 15), links=links), make(rules, at=(215, 115))
    assert searches(world) == len(guards) == 300
    assert searches(world, 20) == 0
    # A column that is written with what it held moves nobody.
    world.query(tw.Pos, write=[tw.Pos])[0].x += 0
    assert searches(world) == 0
    friend[tw.Pos].x, friend[tw.Pos].y = 26, 26
    assert 1 <= searches(world) <= 9
    assert searches(world, 5) == 0
    stranger[tw.Pos].x, stranger[tw.Pos].y = 207, 105
    assert 1 <= searches(world) <= 9 and rules.get(stranger, "Health") == 9


def stir(world: tw.World, rules: tw.Rules):
    chance = random.Random(world.random.uniform(0, 1))
    teams, bodies = rules.having("Team"), rules.having("Body")
    at = chance.uniform(0, 60), chance.uniform(0, 60)
    if len(bodies) < 30:
        make(rules, "Guard", at, links={"team": teams[chance.random() < 0.1]})
        return
    body, deed = chance.choice(bodies), chance.randrange(12)
    if deed == 0:
        body[tw.Pos].x += chance.uniform(-9, 9)
    elif deed == 1:
        rules.put(body, at)
    elif deed == 2:
        rules.set_link(body, "team", chance.choice([*teams, None]))
    elif deed == 3:
        rules.apply(body, "Cloak")
    elif deed == 4:
        world.destroy(body)
    elif deed == 5 and chance.random() < 0.1:
        rules.destroy(teams[1])
        make(rules, "Team", None)


def test_sleeping_never_changes_an_outcome():
    game = game_of(GUARDS + "emit Damage\nstart { create Team; create Team }")
    game.system(stir)
    world, wakeful = game.world(0), game.world(0)
    counts, hits, blank = [0, 0], 0, game.world(0, start=False).snapshot()
    for _ in range(400):
        wakeful.restore(blank)  # or it would find nothing to change, and keep who sleeps
        running_of(wakeful)
        wakeful.restore(world.snapshot())
        counts = [
            count + searches(each) for count, each in zip(counts, (world, wakeful), strict=True)
        ]
        assert world.hash() == wakeful.hash()
        hits += len(world.events("Damage"))
    assert hits > 30 and counts[0] < counts[1] / 2


@pytest.mark.parametrize("cell", ["", " cell 3", " cell 500"])
def test_reach_and_nearest_agree_with_brute_force(cell):
    game, chance = tw.Game("plane"), random.Random(cell)
    game.rules(f"plane 400 by 300{cell}\narchetype Walker {{}}")
    world, rules = begun(game)
    walkers = [make(rules) for _ in range(300)]
    for _ in range(40):
        # On a lattice there are ties, and the game may move a body past the plane's edges.
        for walker in chance.sample(walkers, 100):
            walker[tw.Pos].x, walker[tw.Pos].y = (chance.randint(-30, 30) for _ in "xy")
        world.step()
        centre, reach = chance.choice(walkers), chance.choice([0, 1, 5, 5, 13, 1000])
        apart = {each: math.dist(place(each), place(centre)) for each in walkers}
        within = [each for each in walkers if apart[each] <= reach]
        others = [each for each in within if each != centre]
        assert rules.within(centre, reach) == within
        assert rules.nearest(centre, reach) == min(others, key=apart.get, default=None)


def test_a_push_goes_straight_away_and_stays_inside_the_plane():
    _, rules = begun(game_of())
    pusher, pushed, chance = make(rules), make(rules), random.Random(1)
    for _ in range(200):
        for each in (pusher, pushed):
            rules.put(each, (chance.uniform(0, 400), chance.uniform(0, 300)))
        (x, y), (to_x, to_y), far = place(pusher), place(pushed), chance.randint(-50, 150)
        share = far / math.hypot(to_x - x, to_y - y)
        wanted = to_x + (to_x - x) * share, to_y + (to_y - y) * share
        rules.raise_event("Shove", pusher, source=pushed, amount=far)
        held = min(max(wanted[0], 0), 400), min(max(wanted[1], 0), 300)
        assert place(pushed) == pytest.approx(held, abs=3e-5) and place(pusher) == (x, y)


def comes_within(start, end, reach):
    """Whether the way between two offsets comes so near the origin."""
    (x, y), (dx, dy) = start, (end[0] - start[0], end[1] - start[1])
    share = min(max(Fraction(-x * dx - y * dy, dx * dx + dy * dy or 1), 0), 1)
    return (x + share * dx) ** 2 + (y + share * dy) ** 2 <= reach**2


def test_areas_hear_what_enters_leaves_and_crosses_as_brute_force_does():
    world, rules = begun(game_of(WARDS))
    chance, heard_kinds = random.Random(3), set()
    wards = [make(rules, "Ward", (60 + 70 * n, 100)) for n in range(4)]
    walkers = [make(rules, at=(0, 0)) for _ in range(25)]
    world.step()

    def offsets():
        return {
            (walker, ward): [int(a - b) for a, b in zip(place(walker), place(ward), strict=True)]
            for walker in walkers
            for ward in wards
        }

    for _ in range(40):
        before = offsets()
        for mover in (*chance.sample(walkers, 10), chance.choice(wards)):
            mover[tw.Pos].x, mover[tw.Pos].y = chance.randrange(300), chance.randrange(60, 140)
        world.step()
        expected = set()
        for pair, end in offsets().items():
            was, now = (comes_within(each, each, 20) for each in (before[pair], end))
            if was != now:
                expected.add(("Entered" if now else "Left", *pair))
            elif not now and comes_within(before[pair], end, 20):
                expected.add(("Crossed", *pair))
        heard = {
            (kind, event["subject"], event["source"])
            for kind in ("Entered", "Left", "Crossed")
            for event in world.events(kind)
        }
        assert heard == expected
        heard_kinds |= {kind for kind, _, _ in heard}
    assert len(heard_kinds) == 3
