"""What a script tells the rules to do."""

import pytest
from rulebook.scripting import fighters, game, said

import tickwork as tw


def test_what_content_creates_is_usable_at_once(tmp_path):
    play = game(
        tmp_path,
        """local hero, villain = pair()
        assert(hero:get("Pos").x == 100 and hero:get("Actor").archetype == "Fighter")
        assert(not rules.side(hero):has("Pos"))
        hero:set("Circle", {radius = 11})
        villain:set("Pos", {x = 140})
        local cast = rules.activate(hero, "Bolt", villain)
        say(hero, villain, rules.running(cast).projectile, rules.get(hero, "Mana"))""",
    )
    rules, hero, villain = fighters(play)
    assert said(play) == [[hero, villain, *rules.having("Spark"), 7]]
    assert (hero[tw.Circle].radius, rules.place(villain)) == (11, (140, 100))
    assert play.world.count(tw.rules.Actor) == len(rules.actors()) + 1 == 6
    assert play.world.count(tw.Child) == 2


def test_a_script_moves_a_body_and_acts_from_there(tmp_path):
    play = game(
        tmp_path,
        """local hero, villain = pair()
        villain:set("Pos", {x = 300.1})
        assert(rules.distance(hero, villain) == 30)
        rules.take_places()
        assert(not rules.activate(hero, "Strike", villain))
        hero:set("Pos", {x = 290})
        rules.take_places({hero})
        assert(rules.activate(hero, "Strike", villain))""",
        steps=2,
    )
    rules, hero, villain = fighters(play)
    assert rules.place(hero) == (290, 100) and villain[tw.Pos].x == pytest.approx(300.1)
    assert rules.get(villain, "Health") < 20


def test_more_actors_than_were_first_lent_ids(tmp_path):
    play = game(
        tmp_path,
        """local orders = {}
        for n = 1, 40 do orders[n] = rules.order("create", "Fighter", {at = {x = n, y = 1}}) end
        for n, outcome in ipairs(rules.give_many(orders)) do
          assert(outcome.actor:get("Pos").x == n)
          say(outcome.actor)
        end""",
    )
    rules = tw.Rules(play.world)
    assert [each for [each] in said(play)] == rules.having("Fighter")[2:]
    assert play.world.count(tw.Child) == 42


def test_a_script_makes_an_actor_of_its_own_entity(tmp_path):
    play = game(
        tmp_path,
        """state.old = world:spawn{Pos = {x = 5, y = 6}}
        local new = world:spawn{Pos = {x = 1, y = 2}}
        assert(rules.create("Fighter", {entity = new}) == new and rules.place(new).y == 2)
        assert(select(3, rules.create("Fighter", {entity = new})).refusal == "IdTaken")
        say(new)""",
        'say(rules.create("Card", {entity = state.old}))',
        init="",
    )
    rules = tw.Rules(play.world)
    found = [(each[tw.rules.Actor].archetype, rules.place(each)) for [each] in said(play)]
    assert found == [("Fighter", (1, 2)), ("Card", (5, 6))]


def test_every_order_and_its_outcome(tmp_path, capsys):
    play = game(
        tmp_path,
        """local hero, villain = pair()
        assert(rules.deal(villain, 2.5, {source = hero, tags = "Element.Fire"}) == 2.5)
        assert(rules.heal(villain, "0.5") == 0.5 and rules.set(hero, "Mana", 2) == true)
        assert(math.type(rules.get(villain, "Health")) == "integer")
        local done, why, outcome = rules.activate(hero, "Bolt", villain)
        say(done == nil, why, outcome.refusal, outcome.needed)
        local burn = rules.apply(hero, "Burning", {stacks = 3, lasts = {turns = 2}})
        assert(rules.holds(hero)[1].count_left == 2 and rules.remaining(hero, "Burning")
          == math.huge)
        assert(rules.reschedule(burn, 9) and rules.remaining(hero, "Burning") == 9)
        assert(rules.reschedule(burn, math.huge) and rules.remaining(hero, "Burning") == math.huge)
        assert(rules.remove_instance(burn, 1) and rules.remove(hero, "Burning") == 2)
        local card = rules.create("Card", {into = {hero, "Hand"}, links = {}})
        assert(select(2, rules.pile_of(card)) == "Hand" and rules.shuffle(hero, "Hand"))
        assert(rules.activate(hero, "Guard", nil, {item = card, properties = {Power = 1}}))
        assert(rules.into_play(card) and rules.move(card, villain, "Hand", {top = true}))
        local charge = rules.activate(hero, "Charge", {x = 3, y = 4})
        assert(rules.running(hero).aim.y == 4 and rules.cancel(charge))
        assert(rules.activate(hero, "Charge", {3, 4}) and rules.release(hero))
        assert(rules.report(rules.activate(villain, "Bolt", {hero}), hero))
        assert(rules.draw("Loot")[1] == "Coin" and rules.reseed("main", 3))
        assert(rules.raise_event("Rang", hero, {amount = 2}) and rules.turn_to(villain))
        assert(rules.put(hero, {7, 8}) and rules.seat(villain, 0) and rules.set_link(hero, "team"))
        assert(rules.advance(2) and rules.advance_to(5) and rules.now() == 5)
        assert(rules.destroy(rules.create("Fighter")) and rules.set_global("villain", card))""",
    )
    rules, hero, card = fighters(play)
    villain = rules.current
    assert said(play) == [[True, "That needs 3 Mana, and there is 2.", "Unaffordable", 3]]
    assert (rules.get(villain, "Health"), rules.pile(villain, "Hand")) == (18, [card])
    assert (rules.place(hero), rules.has(hero, "Burning"), rules.now) == ((7, 8), True, 6)
    assert play.world.count(tw.Child) == 2
    play.step()
    assert "refused" not in capsys.readouterr().err


def test_a_players_order_is_checked_as_theirs(tmp_path):
    play = game(
        tmp_path,
        """local hero, villain = pair()
        say(rules.give(rules.order("use", villain, "Bolt", hero)).refusal)
        say(rules.give(rules.order("use", hero, "Bolt", villain), 0).ok,
          rules.having("Spark")[1])""",
        render="""local hero, villain = pair()
        ui:menu("Act"):button("Hit", rules.order("use", hero, "Strike", villain))""",
        files={"game.toml": 'name = "two"\nscene = "main"\nplayers = 2'},
    )
    rules, _, villain = fighters(play)
    assert said(play) == [["NotYours"], [True, *rules.having("Spark")]]
    assert not play.choose("Hit").refused
    assert rules.get(villain, "Health") < 18


def test_what_a_rule_did_before_it_refused_stands(tmp_path, capsys):
    play = game(
        tmp_path,
        """local hero = pair()
        rules.apply(hero, "Warded")
        say(select(2, rules.deal(hero, 1)), rules.pile(hero, "Hand"))""",
        "",
    )
    rules, hero, _ = fighters(play)
    assert said(play) == [["The ward holds.", rules.pile(hero, "Hand")]]
    assert rules.get(hero, "Hand") == 1 and not capsys.readouterr().err


def test_an_order_that_is_overtaken_is_reported_and_leaves_no_actor(tmp_path, capsys):
    bolt = 'local hero, villain = pair() assert(rules.activate(hero, "Bolt", villain))'
    play = game(tmp_path, "", bolt, callbacks="on_rules_refused = say", steps=1)
    play.give(tw.rules.Set(fighters(play)[1], "Mana", 0))
    play.step()
    assert said(play) == [["activate", "That needs 3 Mana, and there is 0.", "Unaffordable"]]
    assert "scenes/main.lua:3: an order from Lua was refused" in capsys.readouterr().err
    assert play.world.count(tw.rules.Actor) == 5
