"""Each mistake is told with its place, its cause and a remedy."""

import pickle
import re

import pytest

from tickwork.content.rules import loading, program
from tickwork.content.rules.loading import RulesError, compile_rules

HEAD = """
tag Body, Element.Fire; stat Might; pool Health max 9 damage; link team; pile Hand; global hero
effect Burn { var Kind: Element }
archetype Hero
ability Bolt { target actor }
ability Throw { takes Power }
template Lasting(time) { lasts time }
"""
# `@` marks where each is blamed.
DECLARATIONS = {
    "@efect A {}": "expected a declaration, but found `efect`. Did you mean 'effect'?",
    "effect A { @lsts 3 }": "Did you mean 'lasts'?",
    "global current; waits exists(@current)": "both the language's own name and a global",
    "effect A { var Might; lasts @Might }": "as in `self.Might`",
    "define hurt = @it.Health < 9; sight any(x in Body where hurt and x == hero)": "could be `x`",
    "ability A { target actor where @Health < 9 }": "Write `it.Health`",
    "effect A { every @0.5 {} }": "Write `0.5s`",
    "effect A { lasts @}": "expected a formula",
    "effect A { lasts 3@ ": "Add the `}`",
    "effect A {\n@effect B {}": "See that each `{` above it is closed",
    'effect A { text @"a }': "Close the text",
    "effect A { text @\u201ca\u201d }": "straight double quotes",
    "@// note": "A comment starts with `#`",
    "effect A { every 1 @turn {} }": "write `before TurnEnded { }`",
    "effect A { after @Death {} }": "raises `Depleted`",
    "stat A = 1@,5": "Write decimals with a point",
    "stat A = @1.1234567": "6 decimals at most",
    "stat A = @0.00001%": "4 decimals at most",
    "stat A = @9223372036855": "over the largest number",
    "stat A = 2 + @1 / 0": "divided by zero",
    "stat A = @random()": "only steps",
    "stat A = @source.Might": "only in a definition",
    "stat @A = B\nstat B max A": "A is worked out from itself",
    "stat @A min 2 max 1": "`min` is over its `max`",
    "effect A { @modify Might + Might / 10 }": "Might is worked out from itself",
    "pool @Shield damage": "only 1 of the pools can be `damage`",
    "tag @Burn": "Burn is already the effect at rules/a.rules:3",
    "link @source": "the language's own name",
    "event @Damage": "built-in event",
    "emit @Damge": "Did you mean 'Damage'?",
    "waits true\n@waits false": "already at rules/b.rules:1",
    "effect A { lasts 500@ms }": "as in `1.5s`",
    "effect A { lasts @-1 }": "cannot be negative",
    "effect A { every @0 {} }": "over 0",
    "effect A { @cooldown 3 }": "It belongs in an ability",
    "effect A { modify @Health + 1 }": "`Health` is a pool, but a stat is needed",
    "effect A { @on Damage {} }": "write `after Damage`",
    "effect A { @on enter {} }": "needs an `area`",
    "effect A { after Damage of @source {} }": "`of holder`",
    "effect A { after Damage { set @event.amount = 1 } }": "only a rule `before`",
    "effect A { after Stopped when event.reason == @Mised {} }": "Did you mean 'Missed'?",
    "effect A { after Damage when event.name == @Bolt {} }": "an ability, but a pool",
    "effect A { stacks @1.5 }": "whole number",
    "effect A { var B = @holder }": "Write `B: actor = ...`",
    "effect A { var B; var @B }": "declared twice",
    "effect A { auto Bolt at hero where @true }": "Add `within`",
    "effect A { @auto Throw }": "Throw takes Power",
    "effect A from @Lasting": "needs an argument for time",
    "effect A from Lasting(1, @2)": "an argument too many",
    "effect A from @Burn": "Put what they share in a template",
    "archetype A from @A": "A is from itself",
    "archetype A { @gives Bolt }": "a pile that grants",
    "ability A { requires @Might }": "Compare it with something",
    "ability A { requires Might @= 1 }": "Compare with `==`",
    "ability A { requires 1 < @2 < 3 }": "do not chain",
    "ability A { costs @roll(1, 2) Health }": "only steps",
    "ability A { target actor where @chance(50%) }": "only steps",
    "ability A { @deal 3 to target }": "A step goes in the braces of `do`",
    "ability A { do { deal 3 to @target } }": "A has no target",
    "ability A { target point; do { deal 3 to @target } }": "a point, but an actor",
    "ability A { cooldown 1; @cooldown 2 }": "written twice",
    "ability A { instant; @windup 2 }": "no stage but a flight",
    "ability A { channel 2; @flies Hero }": "cannot both channel and fly",
    "ability A { do { deal @X to holder } }": "`takes X`",
    "ability A { var Luck = @random() }": "`set` a variable in `on start`",
    "ability A { cooldown 1; do { @apply A.cooldown } }": "needs a time",
    "start { create @World }": "nothing named 'World'",
    "start { @end }": "Use `destroy`",
}
STEPS = {
    "put holder at (1@,2)": "A point is `point(x, y)`",
    "move holder to @point(1, 2)": "write `put A at P`",
    "destroy @self": "Write `holder`.",
    "@deal 3": "`deal` needs `to`",
    "@dael 3 to holder": "Did you mean 'deal'?",
    "@Health -= 3": "begin with `set`",
    "deal @holder.Helth to holder": "Did you mean 'Health'?",
    "deal @holder.hero to holder": "is a global",
    "deal @min(1) to holder": "Write min(number, number)",
    "deal @it.Might to holder": "only in a set",
    "apply @burn": "Did you mean 'Burn'?",
    "apply @Hero": "an archetype, but an effect",
    "apply Burn @on holder": "It takes `to`",
    "apply Burn with @Kind = Body": "Body is not under Element",
    "remove @Element.Fyre": "Did you mean 'Element.Fire'?",
    "set @Might = 3": "Use `modify`",
    "if @Burn {}": "Write `has(holder, ...)`",
    "@cast Bolt": "Give it with `at`",
    "@cast Throw": "Throw takes Power",
    "let p = point(1, 2); @set p = point(2, 3)": "cannot be set",
    "for each x in Body { @set x = holder }": "cannot be set",
    "if true { let n = 1 }; deal @n to holder": "nothing named 'n'",
    "let n = 0; if true { @let n = 1 }": "change that one with `set`",
    "@let hero = create Hero": "a global, which this would hide",
    "for each @holder in Body {}": "the language's own name",
    "for each x in Body { for each @x in Body {} }": "already named",
    "for each Body where @Health < 3 {}": "Write `it.Health`",
    "for each Body sorted by -@Might {}": "Write `it.Might`",
    "gain sum(Body, @Might) Health": "Write `it.Might`",
    "if chance(@30) {}": "as in `30%`",
    "apply Burn for @1.5": "Write `1.5s`",
    "repeat 2 { @break }": "Put the rest in an `if`",
    "@refuse": "only a rule `before`",
    "@reflect": "`before Contact`",
    "raise @Damage": "Declare your own",
    "create Hero with @tem = holder": "Did you mean 'team'?",
    "shuffle @Body": "a pile such as",
    "deal 1 to holder @tagged Body, Body, Body, Body, Body": "4 tags at most",
}
CASES = DECLARATIONS | {f"effect A {{ on start {{ {k} }} }}": said for k, said in STEPS.items()}


def refusal(text):
    with pytest.raises(RulesError) as raised:
        compile_rules({"rules/a.rules": HEAD, "rules/b.rules": text})
    return str(raised.value)


@pytest.mark.parametrize(("text", "said"), CASES.items())
def test_a_mistake_has_its_place_and_its_remedy(text, said):
    *above, before = text.partition("@")[0].split("\n")
    first = refusal(text.replace("@", "")).partition("\n")[0]
    assert first.startswith(f"rules/b.rules:{len(above) + 1}:{len(before) + 1}: "), first
    assert said in first


def test_a_mistake_in_a_template_or_a_macro_names_its_uses():
    told = refusal(
        "define half(n) = n / 2\ntemplate T(n) { lasts half(n) }\n"
        "effect Good from T(1)\neffect Bad from T(holder)"
    )
    assert told.split("\n") == [
        "rules/b.rules:1:18: `n` is an actor, but a number is needed here.",
        "    define half(n) = n / 2",
        "                     ^",
        "    in half, used at rules/b.rules:2:23",
        "    in T, used at rules/b.rules:4:17",
    ]


def test_several_are_told_at_once_and_each_once():
    told = refusal("archetype A { Mite = 1; tags Bdy }\narchetype B from A\nstat S = nope")
    assert re.findall(r"b.rules:(\d+:\d+)", told) == ["1:15", "1:30", "3:10"]
    with pytest.raises(RulesError) as raised:
        compile_rules({"a": "stat", "b": "tag T", "c": "pool 3"})
    assert [*pickle.loads(pickle.dumps(raised.value)).by_file] == ["a", "c"]
    told = refusal("".join(f"stat S{n} = true\n" for n in range(500)))
    assert told.count("b.rules:") == loading.SHOWN_MAX
    assert told.endswith("There are more.")


def doubling(line, last):
    return "".join(line.format(n, n + 1) + "\n" for n in range(25)) + last


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("stat A = " + "(" * 3000 + "1" + ")" * 3000, "limit of 64"),
        ("stat A = " + "-" * 3000 + "1", "limit of 64"),
        ("stat A = " + "count(Body where 1 < " * 99 + "1" + ")" * 99, "limit of 64"),
        ("start {" + "if true {" * 99 + "}" * 100, "limit of 64"),
        ("define f(n) = f(n)\nstat A = f(1)", "no macro uses itself"),
        ("".join(f"archetype A{n} from A{n + 1}\n" for n in range(70)), "limit of 64"),
        (doubling("define f{0} = f{1} + f{1}", "define f25 = 1; stat A = f0"), "instructions"),
        (doubling("steps s{0} {{ s{1}; s{1} }}", "steps s25 {}; start { s0 }"), "instructions"),
        (doubling("template T{0} from T{1}, T{1}", "template T25; effect A from T0"), "instr"),
        ("start {" + "let n = 1;" * 300 + "}", "256 locals"),
        ("effect A {" + "every 1 {};" * 300 + "}", "256 variables and beats"),
        ("tag " + ", ".join(f"T{n}" for n in range(64)) + " carried", "only 63"),
        ("stat A = " + "1" * 5000, "4,096 characters"),
        ("#" * (loading.FILE_BYTES_MAX + 1), "1,048,576 characters"),
    ],
    ids=range(14),
)
def test_limits(text, said, monkeypatch):
    monkeypatch.setattr(program, "INSTRUCTIONS_MAX", 20_000)
    assert said in refusal(text)
