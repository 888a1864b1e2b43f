"""What `tw.Rules` tells of actors, and of what they bear."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
from manual.pages import snippets, text_of
from rulebook.fighting import SKIRMISH, game_of, recruit, rules_of, run, skirmish

import tickwork as tw
from tickwork import Num
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.rules.handle import READS
from tickwork.kernel.systems.rules.orders import ORDERS

FOREVER, Lasting, Takes = tw.rules.FOREVER, tw.rules.Lasting, tw.rules.Takes

DOCS = text_of("rules")


def test_the_documented_game_plays():
    namespace = {"__name__": "spar"}
    exec("".join(snippets("rules", "python")), namespace)
    game = namespace["game"]
    rules = tw.Rules(world := game.world())
    hero, rival = rules.global_link("hero"), rules.global_link("rival")
    world.step([tw.orders.SetControl(0, "strike", 1)])
    assert rules.get(rival, "Health") == 7
    game.screen(world)
    rules.turn_to(hero)
    assert rules.give(tw.rules.Use(rival, "Strike", hero), 0).words == "It is not your turn."


def test_the_docs_name_every_read_order_and_reason():
    names = [*READS, *(kind.__name__ for kind in ORDERS.values())]
    assert [n for n in (*names, *tw.rules.Reason) if not re.search(rf"`{n}[`(]", DOCS)] == []


def test_a_game_without_rules_loads_none_of_this():
    code = (
        "import sys, tickwork as tw; game = tw.Game('x'); game.world().step(); "
        "print([name for name in [*sys.modules, *game.handlers] if 'rules.' in name])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
    with pytest.raises(tw.WorldError, match="this game has no rules"):
        tw.Rules(tw.Game("plain").world()).actors()


def test_stats_pools_and_piles():
    f = skirmish()
    rules, hero = f.rules, f.hero
    cards = [rules.create(name, into=(hero, "Hand")).actor for name in ("Charm", "Potion")]
    assert [rules.get(hero, name) for name in ("Might", "Health", "Hand")] == [4, 30, 2]
    assert type(rules.get(hero, "Hand")) is Num
    assert (rules.max_of(hero, "Mana"), rules.max_of(hero, "Gold")) == (10, None)
    assert rules.pile(hero, "Hand") == cards
    assert (rules.pile_of(cards[0]), rules.pile_of(hero)) == ((hero, "Hand"), None)
    assert rules.having("Potion") == [] and rules.having("Potion", items=True) == cards[1:]
    assert rules.actors() == [f.red, f.blue, hero, f.rival]
    assert rules.actors(items=True)[4:] == cards


def test_many_values_at_once():
    f = skirmish()
    gone = recruit(f, f.red, (1, 1))
    f.rules.destroy(gone)
    f.rules.deal(f.rival, "2.5")
    actors = [f.hero, gone, f.rival]
    np.testing.assert_equal(f.rules.values(actors, "Health"), [30, np.nan, 27.5])
    np.testing.assert_equal(f.rules.values(actors, "Gold"), [0, np.nan, 0])
    np.testing.assert_equal(f.rules.values(actors, "Gold", most=True), [np.inf, np.nan, np.inf])
    np.testing.assert_equal(f.rules.values(actors, "Hand"), [0, np.nan, 0])
    many = tw.Entities(f.world, [each.id for each in actors])
    assert f.rules.values(many, "Might", raw=True).tolist() == [3_000_000, 0, 3_000_000]
    assert len(f.rules.values([], "Might")) == 0


def test_a_fact_can_read_many_values_while_many_are_read():
    game = game_of(SKIRMISH + "fact Wealth\nstat Fame = fact(Wealth, holder)")

    @game.fact("Wealth")
    def wealth(world, a, b):
        return sum(tw.Rules(world).values([a.actor], name)[0] for name in ("Health", "Hand"))

    f = skirmish(game=game)
    f.rules.create("Rock", into=(f.rival, "Hand"))
    assert f.rules.values([f.hero, f.rival], "Fame").tolist() == [30, 31]
    assert f.rules.values([f.hero, f.rival], "Hand").tolist() == [0, 1]


def test_links_sides_and_seats():
    f = skirmish()
    rules, rock = f.rules, f.rules.create("Rock").actor
    assert (rules.link(f.hero, "team"), rules.link(f.hero, "owner")) == (f.red, None)
    assert (rules.side(f.rival), rules.side(rock)) == (f.blue, rock)
    assert rules.foe(f.hero, f.rival) and rules.ally(f.hero, f.red) and not rules.foe(rock, rock)
    assert [rules.player(each) for each in (f.hero, f.blue, rock)] == [0, 1, None]
    assert (rules.seated(1), rules.seated(5)) == (f.blue, None)
    assert (rules.archetype(f.hero), f.hero[tw.rules.Actor].archetype) == ("Fighter", "Fighter")
    assert rules.has_begun and rules.exists(rules.world_actor) and not rules.waits


def test_places():
    f = skirmish()
    rules, twin, far = f.rules, recruit(f, f.red, (8, 10)), recruit(f, f.blue, (10, 50))
    assert (rules.place(f.hero), rules.place(f.red)) == ((10, 10), None)
    assert (rules.distance(f.hero, (13, 14)), rules.distance(f.hero, f.red)) == (5, None)
    assert rules.within(f.hero, 2) == [f.hero, f.rival, twin]
    assert rules.within((10, 10), "1.999999", "Body") == [f.hero]
    assert rules.within(f.hero, 99, where=lambda each: rules.foe(f.hero, each)) == [f.rival, far]
    assert rules.nearest(f.hero) == f.rival, "the older wins a tie"
    assert rules.nearest(f.hero, where=lambda each: each != f.rival) == twin
    assert rules.nearest(far, 39) is None and rules.nearest(far, having="Rock") is None
    assert rules.sees(f.red, f.rival) and not rules.sees(f.red, far)


def test_holds():
    f = skirmish()
    rules, hero = f.rules, f.hero
    burn = rules.apply(hero, "Burn", 2, f.rival, vars={"Heat": "0.5"}).instance
    rules.apply(hero, "Stun", lasts=Lasting.turns(3))
    rules.apply(hero, "Lucky", lasts=Lasting.of(5, "RoundEnded"))
    rules.create("Potion", into=(hero, "Hand"))
    rules.raise_event("RoundEnded")
    run(f.world, 30)
    first, stun, lucky = rules.holds(hero)
    assert (first.instance, first.source, first.stacks) == (burn, f.rival, 2)
    assert (first.ticks_left, first.elapsed, first.length) == (150, 30, 180)
    assert (first.vars, first.tags, first.count_left) == ({"Heat": 0.5}, ("Element.Fire",), None)
    assert (stun.title, stun.counts, stun.count_left) == ("a stun", "turns", 3)
    assert (lucky.counts, lucky.count_left, lucky.ticks_left) == ("RoundEnded", 4, math.inf)
    left = [rules.remaining(hero, name) for name in ("Burn", "Element", "Stun", "Thorns")]
    assert left == [150, 150, FOREVER, 0]
    assert rules.has(hero, "Element") and not rules.has(hero, "Element.Ice")
    assert (rules.stacks(hero, "Burn"), rules.tags(hero)) == (2, ["Body", "Element.Fire"])


def test_abilities_have_a_row_for_each_grant():
    f = skirmish()
    potions = [f.rules.create("Potion", into=(f.hero, "Hand")).actor for _ in range(2)]
    f.rules.activate(f.hero, "Strike", f.rival)
    run(f.world, 15)
    strike, *_, first, second = f.rules.abilities(f.hero)
    assert (strike.title, strike.text, strike.aim) == ("Heavy strike", "Hits hard.", "actor")
    assert (strike.source, strike.price, strike.tags) == (f.hero, {"Mana": 2}, ("Attack",))
    assert (strike.cooldown, strike.cooldown_length) == (50, 60)
    assert [(row.ability, row.source) for row in (first, second)] == [("Drink", p) for p in potions]
    assert first.grant != second.grant


def test_a_price_that_needs_a_property_is_empty_in_its_row():
    f = skirmish("ability Odd { takes N; costs 6 / N Mana }\neffect Oddity { grants Odd }")
    f.rules.apply(f.hero, "Oddity")
    before = f.world.hash()
    assert f.rules.abilities(f.hero)[-1].price == {}
    assert f.rules.price(tw.rules.Use(f.hero, "Odd", properties={"N": 4})) == {"Mana": 1.5}
    f.rules.advance(0)
    f.rules.seat(f.red, 0)
    assert f.world.hash() == before, "the draft that faulted is not left in the state"


def test_running_casts():
    f = skirmish()
    rules = f.rules
    drain = rules.activate(f.hero, "Drain", f.rival).activation
    shot = rules.activate(f.rival, "Throw", direction=(0, 5)).activation
    run(f.world, 12)
    cast, flight = rules.running(f.hero), rules.running(shot)
    assert (cast.id, cast.stage, cast.target, cast.side) == (drain, "channel", f.rival, f.red)
    assert (cast.elapsed, cast.length, cast.ticks_left, cast.ticks_to_beat) == (12, 30, 18, 8)
    assert (cast.progress, cast.projectile, cast.aim) == (0.4, None, None)
    assert (flight.caster, flight.aim, flight.vars) == (f.rival, (0, 1), {"Force": 1})
    assert rules.flight_of(flight.projectile) == shot and rules.flight_of(f.hero) is None
    assert rules.running(flight.projectile) is None and rules.running(f.rival) is None
    assert rules.casts() == [cast, flight] and rules.casts(f.hero) == [cast]


def test_an_activation_has_its_abilitys_tags_and_those_it_carries():
    f = skirmish("after Landed { cast Strike at rival by hero tagged Echo }")
    f.rules.raise_event("Landed")
    cast = f.rules.running(f.hero).id
    assert f.rules.tags(cast) == ["Attack", "Echo"]
    assert f.rules.has(cast, "Echo") and f.rules.has(cast, "Strike")
    assert not f.rules.has(cast, "Move")
    run(f.world, 5)
    assert f.rules.tags(cast) == [] and not f.rules.has(cast, "Strike")


def test_definitions():
    rules = skirmish().rules
    times = [(time.clause, time.effect, time.ticks, time.clock) for time in rules.times("Strike")]
    assert ("windup", "", 5, "Haste") in times and ("apply", "Burn", 180, "world") in times
    assert rules.takes("Bolt")[0] == Takes("X", "number", False, "order")
    assert rules.takes("Pour") == [Takes("Parts", "number", True, "order")]
    assert rules.takes("Throw") == [Takes("Force", "number", False, "report")]
    volley, guard, lob = map(rules.about, ("Volley", "Guard", "Lob"))
    assert (volley.targets_max, guard.is_held, lob.reach, lob.aim) == (2, True, 10, "point")


def test_every_answer_is_plain_data():
    f = skirmish()
    f.rules.activate(f.hero, "Ponder")
    order = tw.rules.Use(f.hero, "Shoot", f.rival)
    answers = [f.rules.forecast(order), f.rules.give(order), f.rules.casts(), f.rules.choices()]
    plain = to_plain([*answers, f.rules.holds(f.hero), f.rules.times("Strike")], f.world)
    assert plain[0]["changes"][0]["amount"] == -2 and plain[2][0]["stage"] == "flight"


@pytest.mark.parametrize(
    ("read", "words"),
    [
        (lambda r, a: r.get(a, "helth"), "no stat, pool or pile 'helth'. Did you mean 'Health'"),
        (lambda r, a: r.max_of(a, "Might"), "no pool 'Might'"),
        (lambda r, a: r.has(a, "Burning"), "Did you mean 'Burn'"),
        (lambda r, a: r.link(a, "hero"), "no link 'hero'"),
        (lambda r, a: r.global_link("team"), "no global 'team'"),
        (lambda r, a: r.pile(a, ["Hand"]), "no pile"),
        (lambda r, a: r.takes("Burn"), "no ability 'Burn'"),
        (lambda r, a: r.get(None, "Health"), "None is not an actor. A link is None"),
        (lambda r, a: r.activate(a, "Strike", (1, 2)), "give it as point="),
        (lambda r, a: r.get(3, "Health"), "3 is not an actor"),
        (lambda r, a: r.within(a, math.nan), "a radius cannot be nan"),
        (lambda r, a: r.distance(a, (1, 2, 3)), "is not a place"),
        (lambda r, a: r.distance(a, (1e12, 0)), "from the origin"),
        (lambda r, a: r.met(7), "is not an ActivationId"),
    ],
)
def test_a_mistake_is_told_in_words(read, words):
    f = skirmish()
    with pytest.raises(tw.WorldError, match=re.escape(words)):
        read(f.rules, f.hero)


def test_the_gone_and_the_foreign_cannot_be_read():
    f, other = skirmish(), skirmish()
    f.rules.destroy(f.rival)
    assert not f.rules.exists(f.rival) and not f.rules.exists(None)
    assert (f.rules.archetype(f.rival), f.rules.global_link("rival")) == ("", None)
    for read in (f.rules.holds, f.rules.abilities, f.rules.place, f.rules.running, f.rules.side):
        with pytest.raises(tw.StaleEntity, match="is gone, or no actor"):
            read(f.rival)
    with pytest.raises(tw.ForeignEntity):
        f.rules.get(other.hero, "Health")


def test_any_routine_can_take_the_rules():
    game, seen = game_of(), []
    game.guard = False

    def look(rules: tw.Rules) -> None:
        seen.append(len(rules.having("Body")))

    for decorator in (game.start, game.system, game.draw, game.autopilot):
        decorator(look)
    world = game.world()
    world.step()
    game.screen(world)
    game.autopilot_orders(world)
    assert seen == [2] * 5


def test_an_actor_that_has_just_gone_has_its_title_but_not_for_a_side():
    rules = rules_of('pool Health max 3 damage\narchetype Rat { title "rat" }\narchetype Cat')
    cat, rat = rules.create("Cat").actor, rules.create("Rat").actor
    rules.deal(rat, 1, source=cat)
    bite = rules.journal()[-1]
    rules.destroy(rat)
    assert [rules.title(each) for each in (cat, rat, None)] == ["Cat", "rat", ""]
    assert "on Rat" in rules.describe(bite)
    assert rules.seen_by(cat).title(rat) == ""


def test_a_batch_reads_the_worlds_own_actor():
    game = tw.Game("delve")
    game.rules("pool Depth\nstart { gain 3 Depth on world }")
    assert tw.batch(game, 1, ticks=1, columns="rules.world.Depth")["rules.world.Depth"][0] == 3
