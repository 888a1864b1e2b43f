"""A script's mistakes with the rules."""

import re
import shutil

import pytest
from rulebook.scripting import game, said

import tickwork as tw
from tickwork.messages.errors import GameFault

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
