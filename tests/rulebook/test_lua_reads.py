"""What a script reads of the rules, and draws from them."""

import dataclasses

import pytest
from rulebook.scripting import fighters, game, said

import tickwork as tw
from tickwork.hosts.ticking import simulation
from tickwork.kernel.systems.rules.handle import READS
from tickwork.kernel.systems.rules.orders import ORDERS
from tickwork.messages.errors import GameFault
from tickwork.ops.annotations.comments import read_api


@pytest.fixture
def questions(monkeypatch):
    asked, inquire = [], simulation.inquire
    monkeypatch.setattr(
        simulation, "inquire", lambda w, name, f: asked.append(name) or inquire(w, name, f)
    )
    return asked


def test_lua_has_every_read_and_order_and_field():
    api = read_api()
    names = {member.name for member in api.by_owner()["rules"]}
    orders = {name.removeprefix("tw:rules.") for name in ORDERS}
    assert {*READS, *orders} - names == {"values", "use", "host_cancel", "host_release"}
    for kind in api.types:
        record = getattr(tw.rules, kind.name, None)
        # Lua has no types for orders, so its `Seat` is netplay's.
        if kind.fields and dataclasses.is_dataclass(record) and not issubclass(record, tw.Order):
            described = {slot.name.rstrip("?") for slot in kind.fields} - {"ok"}
            assert described == {each.name for each in dataclasses.fields(record)}, kind.name


def test_reads_are_pythons(tmp_path):
    play = game(
        tmp_path,
        """local hero, villain = pair()
        rules.deal(hero, 0.1)
        rules.activate(hero, "Strike", villain)""",
        """local hero, villain = pair()
        local health, might = rules.get_many({hero, world:spawn{}}, {"Health", "Might"})
        say(health, might, rules.get_many({hero}, "Mana", {most = true}), rules.exact(hero,
          "Health"))
        say(rules.within({x = 100, y = 100}, math.huge, "Body"), rules.nearest(hero),
          rules.tags(hero))
        say(rules.nearest(hero, 99, {where = function(it) return it ~= villain end}) == nil)
        say(rules.remaining(hero, "Strike.cooldown"), rules.abilities(hero)[2].price,
          rules.distance(hero, {0, 100}))
        say(rules.about("Strike").reach, rules.times("Strike")[1].ticks,
          rules.takes("Guard")[1].name)
        say(rules.player(hero), #rules.actors{items = true}, rules.waits(), rules.ordered(hero))""",
    )
    _, hero, villain = fighters(play)
    assert said(play) == [
        [[19.9, False], [3, False], [10], "19.9"],
        [[hero, villain], villain, ["Body"]],
        [True],
        [11, {"Mana": 3}, 100],
        [50, 12, "Power"],
        [0, 4, False, 0],
    ]


def test_previews_and_views_change_nothing(tmp_path):
    look = """local hero, villain = pair()
        local bolt = rules.order("activate", hero, "Bolt", villain)
        local change = rules.forecast(bolt, {after = 40}).changes[2]
        local left = rules.preview(function()
          rules.deal(villain, 5)
          rules.preview(function() rules.destroy(villain) end)
          fails("boom", rules.preview, function() rules.deal(villain, 1); error("boom") end)
          rules.apply(rules.create("Fighter"), "Burning")
          return rules.get(villain, "Health")
        end)
        local view = rules.seen_by(rules.side(hero))
        fails("hidden", view.get, villain, "Mana")
        assert(not rules.seen_by(hero, function(it) return it ~= villain end).exists(villain))
        assert(view.preview(function() return rules.knows(villain, "Mana") end) == false)
        rules.preview(function()
          rules.apply(villain, "Cloaked")
          assert(view.check(bolt).refusal == "Gone" and rules.check(bolt).ok)
          assert(rules.give(rules.order("use", hero, "Bolt", villain)).refusal == "Gone")
        end)
        local seen = table.concat({change.amount, left, rules.get(villain, "Health"),
          rules.price(bolt).Mana}, " ")
        """
    first = "rules.deal(select(2, pair()), 1)"
    play = game(
        tmp_path / "a",
        first + look + "assert(seen == '-0.75 14 19 3', seen)",
        render=look + "ui:text(seen, 0, 0)",
    )
    assert play.texts() == ["-0.75 14 19 3"]
    assert play.world.hash() == game(tmp_path / "b", first).world.hash()


def test_a_hud_is_one_question(tmp_path, questions):
    hud = """for _, it in ipairs(rules.having("Body")) do
        ui:text(rules.get(it, "Health") .. "/" .. rules.max_of(it, "Health"), 0, 0) end"""
    play = game(tmp_path, "", render=hud)
    assert play.texts() == ["20/20", "20/20"]
    play.give(tw.rules.Deal(fighters(play)[1], 3))
    questions.clear()
    assert play.texts() == ["17/20", "20/20"]
    assert questions == ["rules.ask"]


def test_a_script_draws_the_receipts_of_sorts(tmp_path):
    play = game(
        tmp_path,
        """fails("read them in render", rules.sorts)""",
        init="rules.keep_sorts() rules.begin()",
        render="local sort = rules.sorts()[1] if sort then ui:text(sort.lines[1], 0, 0) end",
        files={"rules/more.rules": "every 1 { for each Body sorted by it.x descending {} }"},
    )
    assert any(text.endswith("by it.x descending, 130 to 100") for text in play.texts())


def test_exact_arithmetic_is_the_rules(tmp_path):
    play = game(
        tmp_path,
        """say(num.add(0.1, 0.2) == 0.3, num.div(1, 3), num.mul_div(100, 2, 3), num.mod(-7, 3),
          num.round(2.5))
        say(num.add("9000000000000", 0.000001), num.text(1e-6), num.compare("2.5", 3), num.sqrt(2))
        say(steer.DIAGONAL, steer.distance(0, 0, 3, 4), steer.toward(0, 0, 3, 4, 10, 1))
        say(trig.direction(30))""",
    )
    assert said(play) == [
        [True, 0.333333, 66.666667, -1, 2],
        ["9000000000000.000001", "0.000001", -1, 1.414213],
        [float(tw.steer.DIAGONAL), 5, 2.4, 3.2],
        [0.866025, 0.5],
    ]


def test_the_kit_shows_and_works_a_scripts_bars(tmp_path):
    hud = """local hero = pair()
        kit.pool_bars("Body", "Health")
        kit.pool_bar(hero, "Mana", {at = {x = 8, y = 8}, colors = {}})
        kit.cast_bar(nil)
        kit.cues{{kind = "Damage", numbers = "gold"}}
        kit.ability_bar(hero, {aim = select(2, pair())})"""
    play = game(tmp_path, "", render=hud)
    rules, _, villain = fighters(play)
    assert "Strike" in play.texts()
    play.kit.press("1")
    play.step()
    assert rules.get(villain, "Health") < 18 and len(play.kit.cues) == 1
    with pytest.raises(GameFault, match=r"scenes/main.lua:\d+: .*Did you mean 'color'"):
        game(tmp_path, "", render='kit.cast_bar(pair(), {colour = "red"})').texts()
