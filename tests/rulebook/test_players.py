"""What a player's order must pass."""

import math
import random

import pytest
from rulebook.fighting import game_of, recruit, rules_of, run, skirmish

import tickwork as tw
from tickwork.messages.orders import Call, Ref

R = tw.rules


def sent(fight, order, player=0):
    return fight.world.step([fight.world.call_of(order, player)]).outcomes[0].refused


def test_a_player_commands_only_their_own():
    f = skirmish()
    loner = f.rules.create("Fighter", (11, 11)).actor
    for caster, player in ((f.hero, 1), (f.rival, 0), (loner, 0)):
        assert sent(f, R.Use(caster, "Guard"), player) == "That is not yours to command."
    assert sent(f, R.Use(f.rival, "Guard"), 1) == ""
    cast = f.rules.running(f.rival).id
    for order in (R.Cancel(cast), R.Release(cast), R.Release(f.rival)):
        assert f.rules.give(order, 0).refusal == "NotYours"
    assert sent(f, R.Cancel(cast), 1) == ""
    assert f.rules.give(R.Cancel(cast), 0).refusal == "NotYours", "even now that it is over"
    f.rules.seat(f.hero, 1)
    assert not f.rules.give(R.Use(f.hero, "Guard"), 0) and f.rules.give(R.Use(f.hero, "Guard"), 1)


def test_the_only_player_commands_the_unseated():
    rules = rules_of("ability Wave {}\narchetype Mime { grants Wave }")
    assert rules.give(R.Use(rules.create("Mime").actor, "Wave"), 0)


def test_a_reflected_flight_is_its_reflectors():
    f = skirmish()
    f.rules.put(f.rival, (20, 10))
    f.rules.apply(f.rival, "Mirror")
    flight = f.rules.give(R.Use(f.hero, "Shoot", f.rival), 0).activation
    run(f.world, 12)
    assert f.rules.give(R.Cancel(flight), 0).refusal == "NotYours"
    assert f.rules.give(R.Cancel(flight), 1)


@pytest.mark.parametrize("naming", [Ref, int])
def test_an_unseen_actor_is_refused_just_as_a_gone_one_is(naming):
    f = skirmish("ability Point { takes Whom: actor }\neffect Rude { grants Point }")
    f.rules.apply(f.hero, "Rude")
    unseen, gone = recruit(f, f.blue, (90, 90)), recruit(f, f.blue, (90, 90))
    card = f.rules.create("Fighter", into=(f.rival, "Hand")).actor
    f.rules.destroy(gone)

    def refusals(actor):
        named, hero = naming(actor.id), Ref(f.hero.id)
        uses = [
            {"caster": hero, "ability": "Bolt", "target": named},
            {"caster": hero, "ability": "Bolt", "target": named, "id": -1},
            {"caster": hero, "ability": "Volley", "targets": [hero, named]},
            {"caster": hero, "ability": "Drink", "item": named},
            {"caster": hero, "ability": "Point", "properties": {"Whom": named}},
            {"caster": named, "ability": "Guard"},
        ]
        calls = [Call("tw:rules.use", fields) for fields in uses]
        calls.append(Call("tw:rules.cancel", {"activation": {"origin": named, "count": 1}}))
        calls.append(Call("tw:rules.release", {"what": named}))
        return [outcome.refused for outcome in f.world.step(calls).outcomes]

    assert refusals(unseen) == refusals(gone) == refusals(card) and all(refusals(gone))
    assert f.rules.activate(f.hero, "Bolt", unseen), "the host's orders need no sight"


def test_a_choice_lists_no_option_that_is_gone():
    rules = rules_of(
        """archetype Ware; choice Shop { grants Buy }; ability Buy { target actor }
        start { create Ware; create Ware; offer Shop to first(Ware) among Ware }"""
    )
    kept, sold = rules.having("Ware")
    rules.destroy(sold)
    assert rules.choices(kept)[0].options == (kept,)


def test_numbers_are_bounded():
    f = skirmish()
    for fields in ({"x": 10**6 + 1}, {"properties": {"Priority": -(10**7)}}, {"id": 2000}):
        assert f.rules.give(R.Use(f.hero, "Bolt", f.rival, **fields), 0).refusal == "BadOrder"
    assert f.rules.give(R.Use(f.hero, "Throw", direction=(1e8, 0)), 0).refusal == "BadOrder"


def test_a_number_that_would_fault_a_later_tick_is_refused_now(capsys):
    f = skirmish()
    outcome = f.rules.give(R.Use(f.hero, "Pour", properties={"Parts": 0}), 0)
    assert outcome.refusal == "Fault" and "division by zero" in outcome.fault
    assert "in Pour" not in outcome.words
    assert sent(f, R.Use(f.hero, "Pour", properties={"Parts": 0})) == outcome.words
    assert outcome.fault in capsys.readouterr().err, "the cause is for the author alone"
    assert sent(f, R.Use(f.hero, "Pour", properties={"Parts": 4})) == ""
    run(f.world, 3)
    assert f.rules.get(f.hero, "Gold") == 3


def test_a_number_is_followed_into_an_effect_that_keeps_it():
    f = skirmish(
        "effect Drip { var Parts; every 1s { gain 1 / Parts Gold } }\n"
        "ability Tap { takes X; do { apply Drip with Parts = X } }\neffect Able { grants Tap }"
    )
    f.rules.apply(f.hero, "Able")
    assert [f.rules.give(R.Use(f.hero, "Tap", x=x), 0).refusal for x in (0, 1)] == ["Fault", None]


def test_an_autopilot_plays_by_orders():
    game = game_of()

    @game.autopilot
    def duellist(rules: tw.Rules, player: int):
        view = rules.seen_by(rules.seated(player))
        own, other = sorted(view.having("Body"), key=lambda each: view.player(each) != player)
        order = R.Use(own, "Strike", other)
        return order if view.check(order, player) else []

    f = skirmish(game=game)
    for _ in range(70):
        assert not any(
            each.refused for each in f.world.step(game.autopilot_orders(f.world)).outcomes
        )
    assert f.rules.values([f.hero, f.rival], "Health").tolist() == [23, 23]


def test_the_hosts_orders_are_marked_and_closed_to_players():
    f = skirmish()
    assert f.rules.give(R.Deal(f.rival, 5), 0).refusal == "NotYours"
    assert f.rules.give(R.Activate(f.hero, "Guard"), 0).refusal == "NotYours"
    handled = [name for name in f.world.blueprint.handlers if name.startswith("tw:rules")]
    open_ones = [name for name in handled if not R.is_host_only(name)]
    assert open_ones == ["tw:rules.use", "tw:rules.cancel", "tw:rules.release"]


def test_a_game_vets_its_players_orders():
    game, plugin = game_of(), tw.Plugin()

    class Truce(tw.State):
        holds: bool = False

    @plugin.vet
    def keep_truce(order: R.Use, truce: Truce, player: int) -> None:
        if truce.holds and order.target:
            raise tw.Refusal(f"Player {player} has sworn a truce.")

    @game.vet
    def never_back_down(order: R.Cancel) -> None:
        raise tw.Refusal

    game.use(plugin)
    game.declare(Truce)
    f = skirmish(game=game)
    f.world[Truce].holds = True
    order = R.Use(f.rival, "Bolt", f.hero)
    assert sent(f, order, 1) == "Player 1 has sworn a truce."
    assert f.rules.seen_by(f.blue).check(order, 1).refusal == "Forbidden"
    assert f.rules.forecast(order, player=1).outcome.refusal == "Forbidden"
    assert f.rules.give(order), "the host is not vetted"
    cast = f.rules.give(R.Use(f.hero, "Guard"), 0).activation
    assert sent(f, R.Cancel(cast)) == "That is not allowed now."
    assert sent(f, R.Release(cast)) == ""


def test_a_vet_only_reads():
    game = game_of()

    @game.vet
    def tax(order: R.PlayerOrder, rules: tw.Rules) -> None:
        rules.deal(order.caster, 1)

    f = skirmish(game=game)
    with pytest.raises(tw.WorldError, match="cannot give an order"):
        f.rules.give(R.Use(f.hero, "Guard"), 0)


def test_no_message_of_a_players_faults_the_tick():
    f, chance = skirmish(), random.Random(1)
    actors = [Ref(each.id) for each in (f.hero, f.rival, f.red, f.rules.world_actor)]
    numbers = [0, 1, -1, 0.5, 1e-6, 10**6, 1e9, 2**62, -(2**63), math.nan, math.inf, "1e400", "2"]
    odd = [None, True, "", "Body", b"x", [], {}, [[]], {"a": 1}, Ref(0), Ref(2**64 - 1), 2**40]
    names = [row.ability for row in f.rules.abilities(f.hero)]

    def any_of(usual):
        return chance.choice(usual if chance.random() < 0.9 else odd + numbers + actors)

    def activation():
        return any_of([{"origin": any_of(actors[:1]), "count": any_of(range(40))}])

    def use():
        parts = {
            "target": any_of(actors),
            "targets": any_of([[any_of(actors)]]),
            "properties": any_of([{name: any_of(numbers)} for name in ("Parts", "Kind", "X")]),
            **{name: [any_of(numbers), any_of(numbers)] for name in ("point", "direction")},
            **{name: any_of(numbers) for name in ("x", "id", "grant", "answers")},
        }
        chosen = chance.sample(sorted(parts), chance.randrange(3))
        return {"caster": any_of(actors[:1]), "ability": any_of(names)} | {
            name: parts[name] for name in chosen
        }

    taken = 0
    for _ in range(300):
        calls = [Call("tw:rules.use", use()) for _ in range(4)]
        calls.append(Call("tw:rules.cancel", {"activation": activation()}))
        calls.append(Call("tw:rules.release", {"what": any_of([activation(), actors[0]])}))
        taken += sum(not outcome.refused for outcome in f.world.step(calls).outcomes)
    assert taken > 20
    f.world.restore(f.world.snapshot())
    f.world.step()
