"""The host's orders, what they answer, and why they are refused."""

import re

import pytest
from rulebook.fighting import game_of, kinds, recruit, run, skirmish

import tickwork as tw
from tickwork.content.rules.catalog import Refused
from tickwork.kernel.plain import pack, unpack
from tickwork.kernel.systems.rules.orders import ORDERS

R = tw.rules


def test_an_activation_winds_up_pays_and_strikes():
    f = skirmish()
    outcome = f.rules.activate(f.hero, "Strike", f.rival)
    assert outcome and outcome.activation == R.ActivationId(f.hero, 1) and not outcome.held
    run(f.world, 4)
    assert (f.rules.get(f.rival, "Health"), f.rules.get(f.hero, "Mana")) == (30, 10)
    f.world.step()
    assert (f.rules.get(f.rival, "Health"), f.rules.get(f.hero, "Mana")) == (27, 8)
    assert f.rules.remaining(f.hero, "Strike.cooldown") == 60


def test_targets_points_x_and_ids():
    f = skirmish()
    rules = f.rules
    assert rules.activate(f.hero, "Volley", targets=[f.rival, f.hero], id=40).activation.count == 40
    assert rules.activate(f.hero, "Bolt", f.rival, x="2.5").activation.count == 41
    assert rules.activate(f.hero, "Lob", point=(12.5, 10))
    rules.advance(2)
    assert rules.values([f.hero, f.rival], "Health").tolist() == [29, 24.5]
    assert rules.get(f.hero, "Mana") == 7.5


def test_an_order_names_the_grant_that_it_goes_through():
    f = skirmish()
    first, second, third = (f.rules.create("Potion", into=(f.hero, "Hand")).actor for _ in "abc")
    assert f.rules.activate(f.hero, "Drink", grant=f.rules.abilities(f.hero)[-1].grant)
    assert f.rules.pile(f.hero, "Hand") == [first, second] and not third.alive
    assert f.rules.activate(f.hero, "Drink", item=second)
    assert f.rules.pile(f.hero, "Hand") == [first]


def test_a_choice_is_answered_from_its_options():
    f = skirmish()
    f.rules.activate(f.hero, "Ponder")
    [choice] = f.rules.choices()
    assert (choice.holder, choice.title) == (f.hero, "Which way?")
    assert (choice.answers, choice.options) == (("Pick",), (f.rival,))
    assert f.rules.abilities(f.hero)[-1].is_answer
    assert f.rules.activate(f.hero, "Pick", f.hero).refusal == "NoChoice"
    assert f.rules.activate(f.hero, "Pick", f.rival, answers=choice.number)
    assert f.rules.choices(f.hero) == [] and f.rules.get(f.rival, "Health") == 29


def test_a_held_order_waits_for_the_turn():
    f = skirmish()
    rules = f.rules
    for each in (f.rival, f.hero):
        rules.apply(each, "Patient")
    order = R.Activate(f.hero, "Bolt", f.rival, x=2, properties={"Kind": "Element.Ice"})
    assert rules.check(order) == (outcome := rules.give(order)) and outcome.held
    other = rules.activate(f.rival, "Bolt", f.hero, properties={"Priority": 7}).activation
    assert rules.held_orders() == [
        R.HeldOrder(f.rival, "Bolt", f.hero, other, "Patient", "turn"),
        R.HeldOrder(f.hero, "Bolt", f.rival, outcome.activation, "Patient", "turn"),
    ]
    told = [rules.ordered(f.hero, name) for name in ("", "Priority", "Kind", "X")]
    assert told == [1, 1, "Element.Ice", 2] and rules.ordered(f.rival, "Priority") == 7
    assert rules.cancel(other) and rules.ordered(f.rival) == 0
    assert rules.turn_to(f.hero) and rules.current == f.hero
    assert rules.get(f.rival, "Health") == 27 and rules.held_orders() == []


def test_a_held_order_is_dropped_when_replaced_or_its_hold_ends():
    f = skirmish()
    f.rules.apply(f.hero, "Patient")
    for x in (1, 2):
        f.rules.activate(f.hero, "Bolt", f.rival, x=x)
    f.rules.remove(f.hero, "Patient")
    refusals = [entry for entry in f.rules.journal() if entry.kind == "Refused"]
    assert [(entry.amount, entry.reason) for entry in refusals] == [(1, "Dropped"), (2, "Dropped")]


def test_releasing_and_cancelling():
    f = skirmish()
    rules = f.rules
    aim = rules.activate(f.hero, "Aim", f.rival).activation
    rules.advance(5)
    assert rules.running(aim).charge == 0.25 and rules.release(aim)
    assert rules.get(f.rival, "Health") == 27.5
    for arguments in ((f.hero,), (f.hero, "Guard")):
        rules.activate(f.hero, "Guard")
        assert rules.get(f.hero, "Might") == 0 and rules.running(f.hero).is_held
        assert rules.release(*arguments) and rules.get(f.hero, "Might") == 3
    assert rules.cancel(rules.activate(f.hero, "Strike", f.rival).activation)
    assert [entry.reason for entry in rules.journal()[-2:]] == ["Cancelled", ""]
    assert rules.get(f.hero, "Mana") == 10


def test_a_flight_is_told_what_it_meets():
    f = skirmish()
    rules, third = f.rules, recruit(f, f.blue, (30, 10))
    flight = rules.activate(f.hero, "Throw", direction=(1, 0)).activation
    assert rules.report(flight, f.rival, {"Force": 4}) and rules.met(flight) == [f.rival]
    assert rules.report(flight, f.rival).refusal == "AlreadyMet"
    assert rules.report(flight, third) and rules.running(flight) is None
    assert rules.values([f.rival, third], "Health").tolist() == [26, 29]
    assert rules.report(rules.activate(f.hero, "Throw", direction=(1, 0)).activation)
    assert "Missed" in [entry.reason for entry in rules.journal()] and not rules.having("Arrow")


def test_effects_are_applied_rescheduled_and_removed():
    f = skirmish()
    rules, hero = f.rules, f.hero
    burn = rules.apply(hero, "Burn", stacks=5, lasts=10).instance
    assert (rules.stacks(hero, "Burn"), rules.remaining(hero, "Burn")) == (3, 10)
    assert rules.reschedule(burn, R.Lasting.forever()) and rules.holds(hero)[0].length is None
    assert rules.reschedule(burn, R.Lasting.ticks(7)) and rules.remaining(hero, "Burn") == 7
    assert rules.remove_instance(burn, 1) and rules.remove(hero, "Element", 1).amount == 1
    assert [rules.remove(hero, "Burn").amount for _ in "ab"] == [1, 0]
    assert rules.apply(hero, "Strike.cooldown", lasts=9)
    assert rules.activate(hero, "Strike", f.rival).needed == 9
    assert rules.remove(hero, "Strike.cooldown") and rules.activate(hero, "Strike", f.rival)


def test_pools_tell_what_really_moved():
    f = skirmish()
    rules = f.rules
    rules.apply(f.rival, "Thorns")
    assert rules.deal(f.rival, 4, f.hero, tags=["Attack"]).amount == 4
    assert rules.get(f.hero, "Health") == 29
    assert rules.heal(f.rival, 100).amount == 4 and rules.deal(f.rival, 0)
    assert rules.deal(f.rival, 0.1, pool="Mana").amount == tw.Num("0.1")
    assert rules.set(f.hero, "Health", 9).amount == -20
    assert rules.deal(f.hero, 99).amount == 9 and not f.hero.alive
    assert rules.deal(f.rival, 1, source=f.hero), "what is gone can still be a source"


def test_actors_links_and_places():
    f = skirmish("archetype Pit { var Hits; area Body within 1; on cross { deal 1 to it } }")
    rules = f.rules
    rock = rules.create("Rock", f.hero, {"owner": f.hero}, {"Weight": 9}).actor
    assert (rules.place(rock), rules.link(rock, "owner")) == ((10, 10), f.hero)
    assert rules.set_link(rock, "owner", None) and rules.link(rock, "owner") is None
    assert rules.set_global("hero", rock) and rules.global_link("hero") == rock
    assert rules.put(rock, (200, 3)) and rules.place(rock) == (100, 3)
    assert rules.put(rock, None) and rules.place(rock) is None
    assert rules.seat(rock, 1) and rules.seat(f.red, None)
    assert (rules.player(rock), rules.player(f.hero)) == (1, None)
    rules.create("Pit", (12, 20))
    for to, travels, health in (((12, 30), False, 30), ((12, 10), True, 29)):
        rules.put(f.rival, to, travels)
        rules.advance()
        assert rules.get(f.rival, "Health") == health


def test_an_entity_is_adopted_where_it_stands():
    f = skirmish("archetype Gauge { on start { gain holder.x Gold } }")
    entity = f.world.spawn(tw.Pos(4.5, 6), tw.Box(1, 1))
    assert f.rules.create("Gauge", entity=entity).actor == entity
    assert (f.rules.place(entity), f.rules.get(entity, "Gold")) == ((4.5, 6), 4.5)
    assert entity[R.Actor].archetype == "Gauge" and entity.has(tw.Box)
    assert f.rules.create("Rock", entity=entity).refusal == "IdTaken"
    assert f.rules.destroy(entity) and not entity.alive
    assert f.rules.create("Rock", entity=entity).refusal == "Gone"


def test_piles():
    f = skirmish()
    rules, hero = f.rules, f.hero
    cards = [rules.create("Charm", into=(hero, "Deck")).actor for _ in range(12)]
    assert rules.move(cards[5], hero, "Deck", top=True) and rules.pile(hero, "Deck")[0] == cards[5]
    assert rules.move(cards[0], hero, "Hand") and rules.get(hero, "Might") == 4
    assert rules.into_play(cards[0]) and rules.get(hero, "Might") == 3
    before = rules.pile(hero, "Deck")
    assert rules.shuffle(hero, "Deck", "Loot")
    assert sorted(rules.pile(hero, "Deck")) == sorted(before) != rules.pile(hero, "Deck") != before
    rules.destroy(hero)
    assert rules.having("Charm", items=True) == cards[:1]


def test_tables_and_streams():
    f = skirmish()

    def drawn(stream="Loot"):
        return [f.rules.draw("Treasure", 1, f.red, stream, {"Level": 3}).rows for _ in range(24)]

    assert f.rules.draw("Treasure", 5, f.hero).rows == ("Coin",)
    assert f.rules.get(f.hero, "Gold") == 1
    assert f.rules.reseed("Loot", 7)
    first = drawn()
    assert set(first) == {("Coin",), ("Gem",)} and drawn() != first
    f.rules.reseed("Loot", 7)
    drawn("main")
    assert drawn() == first


def test_the_clock():
    f = skirmish()
    assert f.rules.advance(3) and f.rules.advance_to(10) and f.rules.advance_to(10)
    f.world.step()
    assert (f.rules.now, f.world.tick) == (11, 1)


def test_with_scenes_the_first_order_begins_the_rules():
    game = tw.Game("staged", scene=tw.Scene("title"))
    game.rules("global hero\narchetype Rock {}\nstart { create Rock }")
    rules = tw.Rules(world := game.world())
    before = world.hash()
    assert not rules.has_begun and rules.actors() == [] and rules.journal() == []
    assert rules.global_link("hero") is None and rules.check(R.Begin())
    assert not rules.destroy(world.entity(2**32 + 9)) and world.hash() == before
    assert rules.set_global("hero", None) and rules.begin() and len(rules.having("Rock")) == 1


def _busy(f):
    return f.rules.activate(f.hero, "Strike", f.rival).activation


def _under(effect):
    return lambda f: f.rules.apply(f.hero, effect)


def _strike(f, *_):
    return R.Activate(f.hero, "Strike", f.rival)


def _bolt(**fields):
    return lambda f, _: R.Activate(f.hero, "Bolt", f.rival, **fields)


def _nothing(f):
    return None


REFUSALS = [
    ("Gone", "not there", lambda f: f.rules.destroy(f.rival), _strike),
    ("Gone", "not there", _nothing, lambda f, _: R.RemoveInstance(1)),
    ("Gone", "not there", _nothing, lambda f, _: R.Destroy(f.rules.world_actor)),
    ("NotGranted", "not available", _nothing, lambda f, _: R.Activate(f.hero, "Drink")),
    ("NotGranted", "not available", _nothing, _bolt(grant=999)),
    ("Busy", "Busy with Heavy strike.", _busy, _bolt()),
    ("Blocked", "Blocked by a stun.", _under("Stun"), _strike),
    ("Cooldown", "Heavy strike is not ready for 1 s.", _under("Strike.cooldown"), _strike),
    ("Unaffordable", "That needs 11 Mana, and there is 10.", _nothing, _bolt(x=11)),
    ("Requirement", "Too weak.", lambda f: f.rules.set(f.hero, "Health", 1), _bolt()),
    ("NoTarget", "needs a target", _nothing, lambda f, _: R.Activate(f.hero, "Strike")),
    ("NoTarget", "a target", _nothing, lambda f, _: R.Activate(f.hero, "Throw", direction=(0, 0))),
    ("BadTarget", "Strike a foe.", _nothing, lambda f, _: R.Activate(f.hero, "Strike", f.hero)),
    ("BadTarget", "Bolt takes no point.", _nothing, _bolt(point=(1, 1))),
    ("BadTarget", "stands nowhere", _nothing, lambda f, _: R.Put(f.hero, f.red)),
    ("OutOfReach", "out of reach", lambda f: f.rules.put(f.rival, (14, 10)), _strike),
    ("TooManyTargets", "too many", _nothing, lambda f, _: _bolt(targets=[f.hero])(f, _)),
    ("BadProperty", "this X", _nothing, _bolt(x=-1)),
    ("BadProperty", "Did you mean 'Priority'", _nothing, _bolt(properties={"Prority": 1})),
    ("BadProperty", "Kind cannot be 'Body'", _nothing, _bolt(properties={"Kind": "Body"})),
    ("BadProperty", "a fitting Parts", _nothing, lambda f, _: R.Activate(f.hero, "Pour")),
    ("BadProperty", "no 'Cold'", _nothing, lambda f, _: R.Apply(f.hero, "Burn", vars={"Cold": 1})),
    ("IdTaken", "taken", lambda f: f.rules.activate(f.hero, "Gamble", id=3), _bolt(id=3)),
    ("Countered", "Not a word.", _under("Silence"), _strike),
    ("Immune", "through Fireproof", _under("Fireproof"), lambda f, _: R.Apply(f.hero, "Burn")),
    (
        "Immune",
        "through Fireproof",
        _under("Fireproof"),
        lambda f, _: R.Deal(f.hero, 1, tags=["Element.Fire"]),
    ),
    ("NotRunning", "under way", _nothing, lambda f, _: R.HostCancel(R.ActivationId(f.hero, 1))),
    ("NotRunning", "under way", _busy, lambda f, cast: R.Report(cast, f.rival)),
    ("NotHeld", "not being held", _busy, lambda f, cast: R.HostRelease(cast)),
    ("NoChoice", "not on offer", _nothing, _bolt(answers=4)),
    ("InsideItself", "inside itself", _nothing, lambda f, _: R.Move(f.hero, f.hero, "Hand")),
]


@pytest.mark.parametrize(("reason", "words", "prepare", "make"), REFUSALS)
def test_a_refusal_has_words_and_changes_nothing(reason, words, prepare, make):
    f = skirmish()
    order = make(f, prepare(f))
    before, mark = f.world.hash(), f.rules.next_entry
    checked, forecast = f.rules.check(order), f.rules.forecast(order)
    assert f.world.hash() == before
    outcome = f.rules.give(order)
    assert not outcome and outcome.refusal == reason and words in outcome.words
    assert checked == outcome == forecast.outcome and not forecast.changes
    if reason in ("Countered", "Immune"):
        assert f.rules.journal(mark)[0].prevented
    else:
        assert f.world.hash() == before
    assert f.world.step([order]).outcomes[0].refused == outcome.words


def test_every_refusal_of_the_interpreters_is_a_reason():
    assert {each.name for each in Refused} - {*R.Reason} == {"Dropped"}


def test_a_refusal_within_a_rule_is_not_the_orders():
    f = skirmish("effect Ward { before Damage { set event.amount = 0; apply Burn } }")
    f.rules.apply(f.hero, "Ward")
    f.rules.apply(f.hero, "Fireproof")
    assert f.rules.deal(f.hero, 5) == R.Outcome(amount=tw.Num(0))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda f: R.Activate(f.hero, "strike"), "no ability 'strike'. Did you mean 'Strike'"),
        (lambda f: R.Apply(f.hero, "Strike"), "no effect 'Strike'"),
        (lambda f: R.Apply(f.hero, "Burn", 0), "stacks is a whole number from 1"),
        (lambda f: R.Apply(f.hero, "Burn", lasts=-1), "cannot be negative"),
        (lambda f: R.Apply(f.hero, "Burn", lasts=R.Lasting.of(1, "Land")), "mean 'Landed'"),
        (lambda f: R.Remove(f.hero, "Fighter"), "no effect 'Fighter'"),
        (lambda f: R.Deal(f.hero, -1), "cannot be negative"),
        (lambda f: R.Deal(f.hero, 1, tags=["Body"] * 5), "4 tags at most"),
        (lambda f: R.Deal(f.hero, "lots"), "cannot be 'lots'"),
        (lambda f: R.Raise("Commit", f.hero), "only the rules raise Commit"),
        (lambda f: R.Create("World"), "no archetype 'World'"),
        (lambda f: R.Create("Rock", links={"hero": f.hero}), "no link 'hero'"),
        (lambda f: R.Put(f.hero, (1e10, 0)), "from the origin"),
        (lambda f: R.AdvanceTo(-1), "the tick is a whole number from 0"),
        (lambda f: R.Advance(10**9), "to 216,000"),
        (lambda f: R.Draw("Treasure", stream="loot"), "Did you mean 'Loot'"),
        (lambda f: R.Seat(f.hero, 2), "the player is a whole number from 0 to 1"),
    ],
)
def test_a_mistake_is_an_error_in_code_and_a_refusal_in_a_message(make, words):
    f, twin = skirmish(), skirmish()
    with pytest.raises(tw.WorldError, match=re.escape(words)):
        f.rules.give(make(f))
    assert words in f.world.step([make(f)]).outcomes[0].refused
    twin.world.step()
    assert f.world.hash() == twin.world.hash()


def test_a_message_does_what_the_method_does():
    def orders(f):
        yield R.Create("Rock", (1.5, 2), {"owner": f.hero}, {"Weight": tw.Num("0.1")})
        yield R.Create("Charm", into=(f.hero, "Deck"))
        yield R.Apply(f.hero, "Burn", 2, f.rival, R.Lasting.turns(2), {"Heat": "0.3"})
        yield R.Activate(f.hero, "Bolt", f.rival, x=0.1, properties={"Kind": "Element.Ice"})
        yield R.Activate(f.hero, "Throw", direction=(1, 1))
        yield R.Report(R.ActivationId(f.hero, 2), f.rival, {"Force": 2})
        yield R.HostCancel(R.ActivationId(f.hero, 2))
        yield R.Use(f.hero, "Guard")
        yield R.Release(R.ActivationId(f.hero, 3))
        yield R.Put(f.rival, f.hero, True)
        yield R.Raise("Landed", f.hero, f.rival, 2, ["Echo"])

    sent, given = skirmish(), skirmish()
    calls = [sent.world.call_of(order) for order in orders(sent)]
    for call in calls:
        call.fields = unpack(pack(call.fields))
    outcomes = sent.world.step(calls).outcomes
    assert [each.refused for each in outcomes] == [""] * len(calls)
    assert sent.rules.archetype(sent.world.entity(outcomes[0].entity)) == "Rock"
    assert all(map(given.rules.give, orders(given)))
    given.world.step()
    assert sent.world.stores["tw:rules"].tables == given.world.stores["tw:rules"].tables


def test_each_order_of_the_hosts_has_a_method():
    hosts = [name for name in ORDERS if R.is_host_only(name)]
    methods = [name.removeprefix("tw:rules.").removeprefix("host_") for name in hosts]
    assert [name for name in methods if not hasattr(tw.Rules, name)] == []


def test_a_draw_function_gives_no_orders():
    game = game_of()

    @game.draw
    def cheat(rules: tw.Rules) -> None:
        rules.deal(rules.global_link("rival"), 1)

    f = skirmish(game=game)
    with pytest.raises(tw.WorldError, match="draw functions and autopilots only read"):
        game.screen(f.world)
    assert "Damage" not in kinds(f.rules.journal())
