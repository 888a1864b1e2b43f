"""The rules from Lua, through the real script service."""

import dataclasses
import random
import re
import shutil
import signal
from pathlib import Path

import pytest
from live import lab  # noqa: F401
from manual.files import lay_out
from manual.pages import blocks

import tickwork as tw
from tickwork.hosts.ticking import simulation
from tickwork.kernel.systems.rules import answers
from tickwork.kernel.systems.rules.handle import READS
from tickwork.kernel.systems.rules.orders import ORDERS
from tickwork.messages.errors import GameFault
from tickwork.ops.annotations.comments import read_api

BRAWL = Path(__file__).parent / "brawl"
PRELUDE = """
local function say(...) world:emit("said", {values = {...}}) end
local function pair() return rules.global_link("hero"), rules.global_link("villain") end
local function fails(words, body, ...)
  local ok, problem = pcall(body, ...)
  assert(not ok and problem:find(words, 1, true), ok and "it did not fail" or problem)
end
""".replace("\n", " ")


def game(folder, *ticks, render="", callbacks="", files=(), init="rules.begin()", steps=0):
    """The brawl's rules. Each of `ticks` is the Lua of one tick, and the first is on line 2."""
    bodies = "".join(f"function() {body}\nend," for body in ticks)
    source = f"""{PRELUDE}
        local TICKS = {{{bodies}}}
        return {{
          init = function() {init} end,
          update = function() if TICKS[world:tick()] then TICKS[world:tick()]() end end,
          render = function() {render} end, {callbacks}
        }}"""
    shutil.copytree(BRAWL, folder, dirs_exist_ok=True)
    for name, text in {"scenes/main.lua": source, **dict(files)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    play = tw.Playtest(folder)
    play.step(steps or len(ticks))
    return play


def said(play):
    return [event["values"] for event in play.events("said")]


def fighters(play):
    rules = tw.Rules(play.world)
    return rules, rules.global_link("hero"), rules.global_link("villain")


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


def test_a_script_draws_the_receipts_of_sorts(tmp_path):
    play = game(
        tmp_path,
        """fails("read them in render", rules.sorts)""",
        init="rules.keep_sorts() rules.begin()",
        render="local sort = rules.sorts()[1] if sort then ui:text(sort.lines[1], 0, 0) end",
        files={"rules/more.rules": "every 1 { for each Body sorted by it.x descending {} }"},
    )
    assert any(text.endswith("by it.x descending, 130 to 100") for text in play.texts())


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


MISTAKES = {
    'rules.get(hero, "Helth")': "Did you mean 'Health'?",
    'rules.get(nil, "Health")': "argument 1 of rules.get must be an actor, not nil",
    'rules.get(world:spawn{}, "Health")': "Ask `exists` first",
    'rules:get(hero, "Health")': "with a dot",
    "rules:deal(hero, 1)": "with a dot",
    'rules.activate(hero, "Strik")': "Did you mean 'Strike'?",
    'rules.apply(hero, "Burning", {stack = 2})': "Did you mean 'stacks'?",
    'rules.order("dael", hero, 1)': "Did you mean 'deal'?",
    'rules.listen{"Damge"}': "Did you mean 'Damage'?",
    "rules.deal(hero, 0/0)": "amount",
    "rules.deal(hero)": "amount",
    "rules.seen_by(hero).deal(hero, 1)": "no read of a view named 'deal'",
    "coroutine.wrap(rules.preview)(coroutine.yield) rules.deal(hero, 1)": "yielded within",
    'rules.apply(hero, "Cursed") rules.deal(hero, 1)': "the rules faulted: rules/brawl.rules:25",
    "kit.cast_bar(hero)": "only for render()",
    "num.div(1, 0)": "divided by zero",
}


@pytest.mark.parametrize("line", MISTAKES)
def test_a_mistake_names_the_scripts_line(tmp_path, line):
    with pytest.raises(
        GameFault, match=rf"^script: scenes/main.lua:2: .*{re.escape(MISTAKES[line])}"
    ):
        game(tmp_path, f"local hero = pair() {line}")


def test_orders_need_a_tick_and_a_game_with_rules(tmp_path):
    with pytest.raises(GameFault, match="cannot give an order to the rules"):
        game(tmp_path, "", render="rules.deal(pair(), 1)").texts()
    shutil.rmtree(tmp_path / "rules")
    with pytest.raises(GameFault, match=r"main.lua:\d+: this game has no rules"):
        tw.Playtest(tmp_path).step()


def test_no_values_can_harm_the_kernel_or_part_the_draft_from_the_world(tmp_path):
    flail = """local hero, villain = pair()
        local values = {hero, villain, rules.side(hero), world:spawn{}, 0, 1, -1, 2.5, 0/0,
          math.huge, 1e18, math.mininteger,
          "Health", "Strike", "Bolt", "Burning", "Fighter", "Hand", "", "\\xff", true, false,
          {}, {1, 2}, {hero}, {x = {}}, math.abs,
          {at = hero}, {entity = hero}, {source = 1}, {origin = hero, count = 1},
          {order = "tw:rules.deal"}, {number = 1, kind = 2, amount = 3}}
        local function any() return values[math.random(#values + 3)] end
        for name, call in pairs(rules) do
          for _ = 1, 30 do
            local first = math.random(2) == 1 and hero or any()
            local ok, problem = pcall(call, first, any(), any(), any())
            if not ok and (problem:find("Error") or problem:find("attempt to")) then say(name,
          problem) end
          end
        end
        say(rules.next_entry(), rules.actors{items = true})"""
    play = game(tmp_path, flail, callbacks="on_rules_refused = say")
    rules = tw.Rules(play.world)
    assert said(play) == [[rules.next_entry, rules.actors(items=True)]]
    play.step()
    assert len(said(play)) == 1


def test_a_hud_is_one_question(tmp_path, questions):
    hud = """for _, it in ipairs(rules.having("Body")) do
        ui:text(rules.get(it, "Health") .. "/" .. rules.max_of(it, "Health"), 0, 0) end"""
    play = game(tmp_path, "", render=hud)
    assert play.texts() == ["20/20", "20/20"]
    play.give(tw.rules.Deal(fighters(play)[1], 3))
    questions.clear()
    assert play.texts() == ["17/20", "20/20"]
    assert questions == ["rules.ask"]


def test_a_scene_hears_each_row_once(tmp_path, monkeypatch):
    monkeypatch.setattr(answers, "ROWS_PER_PAGE", 3)
    listen = """on_rules = function(entry) say(entry.number, entry.kind, rules.tagged(entry,
          'Element')) end"""
    burn = "rules.apply(pair(), 'Burning', {lasts = 100})"
    play = game(
        tmp_path, burn, "rules.advance(45)", "rules.advance(12) rules.advance(12)", callbacks=listen
    )
    play.step(40)
    rows = tw.Rules(play.world).journal()
    assert said(play) == [[row.number, row.kind, row.has("Element")] for row in rows]
    assert sum(row.kind == "Damage" for row in rows) == 10


def test_an_overlay_hears_only_its_own_time_and_its_actors_outlast_it(tmp_path):
    overlay = """return {
      init = function() rules.listen{"Created"} rules.create("Fighter")
          rules.deal(rules.global_link("hero"), 1) end,
      on_rules = function(entry) world:emit("said", {values = {"over", entry.name}})
          scene.pop() end,
    }"""
    play = game(
        tmp_path,
        'scene.push("over")',
        callbacks="""on_rules = function(entry) if entry.kind ~= "Created" then say("main",
          entry.name) end end""",
        files={"scenes/over.lua": overlay},
    )
    play.step(6)
    assert said(play) == [["over", "Fighter"], ["main", "Health"]]
    assert [each.alive for each in tw.Rules(play.world).having("Body")] == [True] * 3


def test_the_rules_end_with_their_scene_and_begin_afresh(tmp_path):
    play = game(
        tmp_path,
        "rules.deal(pair(), 1)",
        'scene.transition("main")',
        callbacks="""on_rules = function(entry) if entry.number == 1 then say(rules.get(pair(),
          'Health')) end end""",
    )
    play.step(4)
    assert said(play) == [[19], [20]]
    assert play.world.count(tw.rules.Actor) == 5


def test_a_script_ends_the_rules_and_begins_another_match_at_once(tmp_path):
    play = game(
        tmp_path,
        "rules.deal(pair(), 1)",
        """local old = pair()
        rules.create("Fighter")
        rules.stop()
        assert(not rules.has_begun() and not rules.exists(old))
        rules.begin()
        local hero, villain = pair()
        local seen = rules.forecast(rules.order("activate", hero, "Strike", villain)).entries
        say(hero, rules.get(hero, "Health"), #rules.why(seen[#seen], seen) > 1)""",
        "",
    )
    assert said(play) == [[fighters(play)[1], 20, True]]
    assert (play.world.count(tw.rules.Actor), play.world.count(tw.Child)) == (5, 2)


def test_a_turn_game_waits_only_once_the_script_has_answered(tmp_path):
    answer = """on_rules = function(entry)
      local hero, villain = pair()
      if entry.kind == "Damage" and entry.subject == villain and entry.amount > 1
          then rules.deal(villain, entry.amount - 1) end
    end"""
    play = game(tmp_path, "", callbacks=answer, files={"rules/turns.rules": "waits true"})
    play.settle()
    rules, _, villain = fighters(play)
    play.give(tw.rules.Deal(villain, 4))
    play.settle()
    assert (play.waits, rules.get(villain, "Health")) == (True, 20 - 4 - 3 - 2 - 1)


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


def test_a_load_on_random_ticks_changes_nothing(capsys):
    straight, broken, chance = tw.Playtest(BRAWL), tw.Playtest(BRAWL), random.Random(5)
    for tick in range(1, 121):
        straight.step()
        broken.step()
        if chance.random() < 0.08 or tick == 50:
            broken.load(broken.save())  # which replaces the service
        assert straight.world.hash() == broken.world.hash()
    assert tw.Rules(straight.world).next_entry > 200 and not capsys.readouterr().err


def test_the_brawl_has_one_hash_with_its_script_killed(lab):  # noqa: F811
    play = tw.Playtest(BRAWL)
    play.step(200)
    run = lab.run_paused(BRAWL, "offscreen", at=10)
    for count, tick in enumerate((50, 117), 1):
        run.step_to(tick)
        run.signal("script", signal.SIGKILL)
        run.until_restarted("script", count)
    run.step_to(200)
    run.act("stop")
    assert run.result["hash"] == play.world.hash()


def test_synctest(lab):  # noqa: F811
    run = lab.call("synctest", BRAWL, "--ticks", 30)
    assert run.status == 0, run.log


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


def test_a_slip_in_a_python_fact_is_an_error_at_the_scripts_line(tmp_path):
    python = """import tickwork as tw
plugin = tw.Plugin()
@plugin.fact("Odd")
def odd(world, a):
    return 1 // 0
"""
    files = {"facts.py": python, "rules/odd.rules": "fact Odd\nstat Oddness = fact(Odd, holder)"}
    files["game.toml"] = 'name = "facts"\nscene = "main"\nsystems = ["facts.py"]'
    with pytest.raises(GameFault, match=r"main.lua:2: ZeroDivisionError: .* \(in odd, line 5\)"):
        game(tmp_path, 'rules.get(pair(), "Oddness")', files=files)


def test_the_manuals_game_plays(tmp_path):
    lay_out(tmp_path, blocks("lua-rules"))
    play = tw.Playtest(tmp_path)
    play.press("strike")
    play.step()
    play.press("strike")
    assert {"Dealt 3", "Strike is not ready for 1 s."} <= set(play.texts())
