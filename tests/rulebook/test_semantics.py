"""How the interpreter runs effects, stages and flights, and that it is a function of its state."""

import random

import pytest
from rulebook.fighting import kinds, recruit, skirmish

import tickwork as tw

R = tw.rules


def having(text, *effects):
    f = skirmish(text)
    for effect in effects:
        assert f.rules.apply(f.hero, effect)
    return f


def using(ability, more=""):
    return having(f"ability Test {{ {ability} }}\neffect Able {{ grants Test }}\n{more}", "Able")


def health(f, actor=None):
    return f.rules.get(actor or f.rival, "Health")


def stops(f):
    return [entry.reason for entry in f.rules.journal() if entry.kind == "Stopped"]


@pytest.mark.parametrize(
    ("mode", "held"),
    [
        ("2 refresh", [(2, 10)]),
        ("2 extend", [(2, 24)]),
        ("2 keep", [(2, 4)]),
        ("2 separate", [(1, 7), (1, 10)]),
        ("5 per source", [(2, 10), (1, 7)]),
    ],
)
def test_stacking(mode, held):
    f = having(f"effect Pile {{ lasts 10; stacks {mode} }}")
    for wait, source in ((0, f.hero), (3, f.rival), (3, f.hero)):
        f.rules.advance(wait)
        f.rules.apply(f.hero, "Pile", source=source)
    assert [(hold.stacks, hold.ticks_left) for hold in f.rules.holds(f.hero)] == held


def test_modifiers_apply_in_their_order():
    f = having(
        """
        effect Twice { modify Might * 2 }
        effect Rage { stacks 9; modify Might + 1 per stack }
        effect Fixed { modify Might = 50 when holder.Health < 30 }
        effect Capped { modify Might at most 40 }
        """,
        *("Twice", "Rage", "Rage", "Capped", "Fixed"),
    )
    assert f.rules.get(f.hero, "Might") == 10
    f.rules.deal(f.hero, 1)
    assert f.rules.get(f.hero, "Might") == 40


def test_a_lower_maximum_takes_for_good():
    f = having("effect Frail { modify MaxHealth - 10 }", "Frail")
    f.rules.remove(f.hero, "Frail")
    assert (health(f, f.hero), f.rules.max_of(f.hero, "Health")) == (20, 30)


def test_an_effect_beats_to_its_last_tick_and_then_runs_its_hooks():
    hooks = "on expired { gain 10 Gold }; on end { set holder.Gold *= 2 }"
    f = having(f"effect Wage {{ lasts 6; every 2 {{ gain self.beats Gold }}; {hooks} }}", "Wage")
    f.rules.advance(5)
    assert f.rules.get(f.hero, "Gold") == 3
    f.rules.advance()
    assert f.rules.get(f.hero, "Gold") == 32 and f.rules.holds(f.hero) == []


def test_lifetimes_in_turns_and_events():
    f = having(
        "effect Mine { lasts 2 turns }\neffect Feet { lasts 2 Landed of holder }\n"
        "effect Any { lasts 2 Landed }\neffect Push { lasts 1 Landed by holder }",
        *("Mine", "Feet", "Any", "Push"),
    )

    def left():
        return {hold.effect: hold.count_left for hold in f.rules.holds(f.hero)}

    for actor in (f.hero, f.rival, f.hero):
        f.rules.turn_to(actor)
    f.rules.raise_event("Landed", f.rival)
    f.rules.advance(99)
    assert left() == {"Mine": 1, "Feet": 2, "Any": 1, "Push": 1}
    f.rules.raise_event("Landed", f.hero, source=f.hero)
    f.rules.turn_to(None)
    assert left() == {"Feet": 1}


def test_a_clock_can_hurry_and_stand_still():
    f = having(
        "effect Timed { lasts 20; clock Haste }\neffect Fast { modify Haste * 2 }\n"
        "effect Frozen { lasts 7; modify Haste = 0 }",
        *("Timed", "Fast"),
    )
    f.rules.activate(f.hero, "Strike", f.rival)
    f.rules.advance(2)
    assert (f.rules.remaining(f.hero, "Timed"), f.rules.running(f.hero).ticks_left) == (8, 1)
    f.rules.apply(f.hero, "Frozen")
    assert f.rules.remaining(f.hero, "Timed") == R.FOREVER
    f.rules.advance(7)
    assert (f.rules.remaining(f.hero, "Timed"), health(f)) == (8, 30)
    f.rules.advance()
    assert health(f) == 27


def test_rules_run_by_priority_and_can_change_an_event():
    f = having(
        "effect Halve { before Damage { set event.amount *= 50% } }\n"
        "effect Armour { before Damage priority 1 { set event.amount -= 2 } }\n"
        "effect Decoy { before Damage priority -1 { set event.subject = rival } }",
        *("Halve", "Armour", "Decoy"),
    )
    assert f.rules.deal(f.hero, 10).amount == 4
    assert (health(f, f.hero), health(f)) == (30, 26)


def test_the_stages_come_in_order():
    f = using("target actor; charge up 2; windup 3; channel 4 { every 2 {} }; costs 1 Mana")
    mark, stages = f.rules.next_entry, []
    f.rules.activate(f.hero, "Test", f.rival)
    while cast := f.rules.running(f.hero):
        stages.append(cast.stage)
        f.rules.advance()
    assert stages == ["charge"] * 2 + ["windup"] * 3 + ["channel"] * 4
    assert [(entry.tick, entry.kind) for entry in f.rules.journal(mark)] == [
        *((0, "Activate"), (5, "Commit"), (5, "Changed")),
        *((7, "Pulse"), (9, "Pulse"), (9, "Finished"), (9, "Resolved")),
    ]


@pytest.mark.parametrize(
    ("reason", "upset"),
    [
        ("Interrupted", lambda f: f.rules.apply(f.hero, "Stun")),
        ("TargetGone", lambda f: f.rules.destroy(f.rival)),
        ("CasterGone", lambda f: f.rules.destroy(f.hero)),
        ("Unaffordable", lambda f: f.rules.set(f.hero, "Mana", 1)),
        ("Countered", lambda f: f.rules.apply(f.hero, "Fizzle")),
    ],
)
def test_a_windup_is_stopped(reason, upset):
    f = having("effect Fizzle { before Commit { refuse } }")
    f.rules.activate(f.hero, "Strike", f.rival)
    upset(f)
    f.rules.advance(9)
    assert stops(f) == [reason] and "Damage" not in kinds(f.rules.journal())
    assert kinds(f.rules.journal()).count("Resolved") == 1


def test_an_instant_ability_runs_beside_another():
    f = using("instant; do { gain 1 Gold }")
    f.rules.activate(f.hero, "Guard")
    assert f.rules.activate(f.hero, "Test") and f.rules.running(f.hero).ability == "Guard"


def test_a_flight_follows_its_target_and_can_be_reflected():
    f = having("")
    f.rules.put(f.rival, (20, 10))
    f.rules.apply(f.rival, "Mirror")
    flight = f.rules.activate(f.hero, "Shoot", f.rival).activation
    f.rules.advance(4)
    assert f.rules.place(f.rules.running(flight).projectile) == (14, 10)
    f.rules.advance(6)
    back = f.rules.running(flight)
    assert (back.caster, back.side, back.target, back.progress) == (f.rival, f.blue, f.hero, 0)
    f.rules.advance(10)
    assert (health(f, f.hero), health(f), f.rules.having("Arrow")) == (28, 30, [])


def test_a_flight_pierces_what_lies_in_its_way():
    flight = "flies Arrow at 600 { range 50; pierces 1; hits Body within 0.5 }"
    f = using(f"target direction; {flight}; do {{ deal 1 to target }}")
    line = [f.rival, *(recruit(f, f.blue, at) for at in ((15, 11), (18, 10.4), (19, 10)))]
    f.rules.activate(f.hero, "Test", direction=(3, 0))
    f.rules.advance()
    assert f.rules.values(line, "Health").tolist() == [29, 30, 29, 30]
    f.rules.activate(f.hero, "Test", direction=(0, 1))
    f.rules.advance(5)
    assert stops(f) == ["Missed"]


def test_an_area_keeps_its_effect_on_those_inside():
    f = having("effect Banner { area Body within 3 where foe(holder, it) applies Lucky }", "Banner")
    for at, might in (((12, 10), 4), ((14, 10), 3), ((13, 10), 4)):
        f.rules.put(f.rival, at)
        f.rules.advance()
        assert (f.rules.get(f.rival, "Might"), f.rules.get(f.hero, "Might")) == (might, 3)
    f.rules.remove(f.hero, "Banner")
    assert f.rules.holds(f.rival) == []


def test_an_auto_wakes_when_a_foe_comes_into_reach():
    f = having("effect Wary { auto Strike at Body within 3 where foe(holder, it) }", "Wary")
    f.rules.put(f.rival, (50, 50))
    f.rules.advance(20)
    assert f.rules.running(f.hero) is None
    f.rules.put(f.rival, (12, 12))
    f.rules.advance()
    assert f.rules.running(f.hero).target == f.rival


def test_a_carried_tag_ends_an_echo():
    echo = (
        "after Damage by holder when not has(event, Echo) { deal 1 to event.subject tagged Echo }"
    )
    f = having(f"effect Echoing {{ {echo} }}", "Echoing")
    f.rules.deal(f.rival, 5, f.hero)
    assert health(f) == 24 and f.rules.journal()[-1].tags == ("Echo",)


def _random_order(f, chance):
    rules, pick = f.rules, chance.choice
    bodies = rules.having("Body") or [f.hero]
    one, other, items = pick(bodies), pick([*bodies, f.rival]), rules.actors(items=True)[2:]
    effect = pick(["Burn", "Stun", "Thorns", "Mirror", "Patient", "Trap", "Fireproof", "Silence"])
    cast = pick([each.id for each in rules.casts()] or [R.ActivationId(one, 1)])
    point, pile = (chance.randrange(8, 16), chance.randrange(8, 40)), pick(["Hand", "Deck"])
    if chance.random() < 0.5 and rules.exists(one):
        row = pick(rules.abilities(one))
        aims = {"actor": {"target": other}, "point": {"point": point}, "none": {}}
        aim = aims.get(row.aim, {"direction": point})
        return R.Activate(one, row.ability, x=chance.randrange(3) * (row.ability == "Bolt"), **aim)
    return pick(
        [
            R.Create("Fighter", point, {"team": pick([f.red, f.blue])}),
            R.Create(pick(["Potion", "Charm"]), into=(one, pile)),
            R.Apply(one, effect, source=other, lasts=pick([3, 20, R.Lasting.turns(1)])),
            R.Remove(one, effect),
            R.Deal(one, chance.randrange(20), other, tags=["Attack"]),
            R.Move(pick(items or bodies), pick(items or bodies), pile),
            R.IntoPlay(pick(items or bodies)),
            R.Shuffle(one, pile),
            R.Put(one, point, True),
            R.TurnTo(one),
            R.HostCancel(cast),
            R.HostRelease(cast),
            R.Report(cast, other),
            R.Draw("Treasure", 2, one, vars={"Level": 2}),
        ]
    )


@pytest.mark.parametrize("seed", range(2))
def test_previews_and_refusals_leave_the_hash_alone(seed):
    f, chance, refusals = skirmish(seed=seed), random.Random(seed), set()
    for _ in range(150):
        order, before = _random_order(f, chance), f.world.hash()
        checked, view = f.rules.check(order), f.rules.seen_by(chance.choice([f.red, f.blue]))
        for rules in (f.rules, view):
            assert not rules.forecast(order, ticks=8).fault
            rules.price(order), rules.casts(), rules.held_orders(), rules.journal(history=False)
        # A write makes the hash be of the state as it is, and not as it was last stored.
        assert f.rules.seat(f.red, 0) and f.world.hash() == before
        outcome = f.rules.give(order)
        assert (checked.refusal, checked.held) == (outcome.refusal, outcome.held)
        if outcome.refusal not in (None, "Countered", "Immune"):
            assert f.world.hash() == before
            refusals.add(outcome.refusal)
        f.world.step()
    assert len(refusals) >= 4


@pytest.mark.parametrize("seed", range(2))
def test_a_restore_at_any_tick_gives_the_same_future(seed):
    f, chance, ticks = skirmish(seed=seed), random.Random(-seed), []
    for _ in range(200):
        calls = [f.world.call_of(_random_order(f, chance)) for _ in range(chance.randrange(3))]
        ticks.append((f.world.snapshot(), calls, f.world.step(calls).outcomes, f.world.hash()))
    copy = f.world.blueprint.world(seed)
    for start in range(0, 200, 7):
        copy.restore(ticks[start][0])
        for _, calls, outcomes, state in ticks[start : start + 15]:
            assert (copy.step(calls).outcomes, copy.hash()) == (outcomes, state)
