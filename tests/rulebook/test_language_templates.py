"""What a template makes of its arguments in its texts and its casts."""

import pytest

import tickwork as tw
from tickwork.content.rules.loading import RulesError, compile_rules


def rules_of(text):
    game = tw.Game("templates")
    game.rules(text)
    return tw.Rules(game.world())


def test_a_text_shows_what_its_template_was_given():
    rules = rules_of("""
    effect Burn { text "{power} stays" }
    template Bolt(power, burn, more = "") { text "Deals {power} and {burn}.{more} {other} {}" }
    template Twice(power) from Bolt(power * 2, Burn, " Was {power}.")
    ability Fire from Twice(1.25)
    """)
    assert rules.about("Fire").text == "Deals 2.5 and Burn. Was 1.25. {other} {}"
    assert rules.about("Burn").text == "{power} stays"


def test_a_text_cannot_show_what_changes_or_grow_without_end():
    head = 'stat Might\ntemplate T0(n) { text "{n}" }\n'
    with pytest.raises(RulesError, match=r"a:3:\d+: a text shows this as \{n\}, but it can change"):
        compile_rules({"a": head + "ability A from T0(1 + Might)"})
    compile_rules({"a": head + 'ability A from T0(1 + Might) { text "Its own." }'})
    doubling = "".join(f'template T{n + 1}(n) from T{n}("{{n}}{{n}}")\n' for n in range(40))
    with pytest.raises(RulesError, match="over 4,096 characters"):
        compile_rules({"a": head + doubling + 'ability A from T40("ha")'})


def test_one_template_casts_abilities_with_a_target_and_without():
    head = """
    pool Health max 20 start 10 damage
    ability Hit { target actor; do { deal 3 to target } }
    ability Rest { do { heal 1 } }
    template Opener(spell) { on start { cast spell at holder } }
    """
    rules = rules_of(head + "archetype Rash from Opener(Hit); archetype Calm from Opener(Rest)")
    assert [rules.get(rules.create(name).actor, "Health") for name in ("Rash", "Calm")] == [7, 11]
    with pytest.raises(RulesError, match="Rest has no target"):
        compile_rules({"a": head + "archetype Odd { on start { cast Rest at holder } }"})


def test_a_cooldown_can_count_turns_that_a_template_was_given():
    rules = rules_of("""
    template Power(rest) { cooldown rest turns }
    ability Shout from Power(2)
    archetype Hero { grants Shout }
    """)
    hero, other = rules.create("Hero").actor, rules.create("Hero").actor
    taken = []
    for _ in range(5):
        rules.turn_to(hero)
        taken.append(bool(rules.activate(hero, "Shout")))
        rules.advance(600)
        rules.turn_to(other)
    assert taken == [True, False, True, False, True]


def test_what_is_created_can_be_set_at_once():
    rules = rules_of("""
    global hero; link pet
    archetype Cat
    template Keeping(kind) { on start { set holder.pet = create kind } }
    archetype Hero from Keeping(Cat)
    start { set link hero = create Hero }
    """)
    assert rules.archetype(rules.link(rules.global_link("hero"), "pet")) == "Cat"
