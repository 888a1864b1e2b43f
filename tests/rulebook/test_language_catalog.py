"""What rules compile to, with no world."""

import random
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from manual.pages import snippets

from tickwork.content.rules import operations
from tickwork.content.rules.catalog import WORLD, DefTime, Happening, Kind, Scope, Site, constant
from tickwork.content.rules.loading import RulesError, compile_rules
from tickwork.content.rules.operations import Op
from tickwork.messages.num import raw_of

EVERYTHING = Path(__file__).with_name("every_construct.rules").read_text("utf-8")


def compiled(text):
    return compile_rules({"rules/game.rules": text})


def named(catalog, name):
    return next(each for each in catalog.definitions if each.name == name)


def number(catalog, name):
    return catalog.definitions.index(named(catalog, name))


def meaning(thing):
    """All of it but where it was written."""
    if is_dataclass(thing):
        kept = (
            each.name for each in fields(thing) if each.name not in ("site", "sites", "sources")
        )
        return {name: meaning(getattr(thing, name)) for name in kept}
    return [*map(meaning, thing)] if isinstance(thing, list) else thing


def operand_counts():
    """From the comment beside each instruction, which is what the interpreter is written to."""
    counts = {"SET_EVENT": 2, "REFUSE": 1, "REFLECT": 0, "END_SELF": 1, "ACTIVATE": 10, "ROUND": 2}
    counts |= dict.fromkeys(("BEARER", "TARGET", "OWN_LEFT", "WORLD", "CURRENT"), 0)
    counts |= {"COSINE": 1, "NEW_LIST": 1, "NEAREST": 2, "SORT": 4, "SEATED": 1, "REMOVE": 4}
    source = Path(operations.__file__).read_text("utf-8")
    for name, comment in re.findall(r"^    (\w+) = auto\(\)(?:  # (.*))?$", source, re.M):
        taken = comment.partition("->")[0].strip()
        counts.setdefault(name, taken.count(",") + 1 if taken else 0)
    return {Op[name]: count for name, count in counts.items()}


POPS = operand_counts()
MOVES = {Op.CONSTANT: 1, Op.LOAD: 1, Op.NEXT: 1, Op.JUMP: 0}
MOVES |= dict.fromkeys((Op.STORE, Op.DROP, Op.JUMP_UNLESS, Op.FOR), -1)


def check_code(catalog):
    """Every path through every routine keeps to its stack and its locals."""
    code = catalog.code
    assert len(catalog.sites) == len(code)
    starts = [place for place, (op, _) in enumerate(code) if op == Op.ENTER]
    for start, end in zip(starts, [*starts[1:], len(code)], strict=False):
        depths, waiting = {}, [(start + 1, 0)]
        while waiting:
            place, depth = waiting.pop()
            assert start < place < end
            if place in depths:
                assert depths[place] == depth
                continue
            depths[place], (op, argument) = depth, code[place]
            if op == Op.RETURN:
                assert depth == 1, catalog.sites[place]
                continue
            if op in (Op.LOAD, Op.STORE, Op.FOR, Op.NEXT):
                assert argument + 3 * (op in (Op.FOR, Op.NEXT)) < code[start][1]
            pops = max(0, -MOVES[op]) if op in MOVES else argument if op == Op.LIST else POPS[op]
            assert depth >= pops, (op, catalog.sites[place])
            depth += MOVES.get(op, 1 - pops)
            if op in (Op.JUMP, Op.JUMP_UNLESS):
                waiting.append((argument, depth))
            if op != Op.JUMP:
                waiting.append((place + 1, depth))
    assert catalog.sort_keys.keys() == {at for at, (op, _) in enumerate(code) if op == Op.SORT}


def test_every_construct_makes_sound_code():
    catalog = compiled(EVERYTHING)
    check_code(catalog)
    assert [*catalog.sort_keys.values()] == [["ordered(it, Priority) descending", "it.Speed"]]


def test_the_manuals_examples_compile():
    blocks = snippets("rules-language", "rules")
    assert named(compiled(blocks[0]), "Ignite").costs[0].amount == constant(raw_of(3))
    check_code(compiled("\n".join(blocks)))


def test_the_order_of_files_and_declarations_changes_nothing():
    declarations = re.split(r"\n(?=[a-z])", EVERYTHING)
    chance = random.Random(1)
    for _ in range(3):
        chance.shuffle(declarations)
        files = {f"rules/{n}.rules": "\n".join(declarations[n::3]) for n in range(3)}
        assert meaning(compile_rules(files)) == meaning(compiled(EVERYTHING))


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t").replace(" = ", "\u00a0=\u00a0").rstrip(),
        lambda text: text.replace("\n", "  # and so on {\n\n"),
        lambda text: text.replace(" {\n", "\n{\n").replace("} else", "}\n# or\nelse"),
        lambda text: text.replace(" where ", "\n where ").replace(" and ", " and\n"),
    ],
)
def test_layout_changes_nothing(saved):
    text = EVERYTHING.partition("\n")[2]
    assert meaning(compiled(saved(text))) == meaning(compiled(text))


def test_damaged_text_is_refused_in_words_or_makes_sound_code():
    words, chance = re.findall(r"\w+|\s+|\S", EVERYTHING), random.Random(2)
    names = [word for word in words if word.isidentifier()]
    accepted = 0
    for _ in range(40):
        changed = list(words)
        place = chance.choice([at for at, word in enumerate(words) if not word.isspace()])
        changed[place] = chance.choice([chance.choice(names), chance.choice(words), ""])
        try:
            check_code(compiled("".join(changed)))
            accepted += 1
        except RulesError as error:
            assert re.match(r"rules/game.rules:\d+:\d+: ", str(error))
    assert 0 < accepted < 40


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1 + 2 * 3 - -4", 11),
        ("10 - 3 - 2", 5),
        ("2 / 3", "0.666667"),
        ("0.000001 / 2 + 0.000003 / 2", "0.000002"),
        ("-7 mod 3", -1),
        ("12.5% + .5 + 0.25s + 1.5000000", "17.125"),
        ("round(2.5) + floor(-0.5) + ceil(0.1) + trunc(-1.9)", 1),
        ("clamp(sqrt(16) * cos(60) * sin(90), 0, min(9, 7, abs(-8)))", 2),
        ("if not 1 > 2 and (false or 3 >= 3) then 4 else 5", 4),
        ("if true or false and false then 1 else 0", 1),
        ("twice(twice(3))", 12),
    ],
)
def test_constants_are_folded_exactly(formula, value):
    catalog = compiled(f"define twice(x) = x + x\nstat S = {formula}")
    assert (catalog.stats[1].base, catalog.code) == (constant(raw_of(value)), [])


def test_names_are_numbered_in_order():
    catalog = compiled("tag A.z, Ab, A.b.c carried\nevent Z, Y\nemit Z, Heal\nglobal g\nlink h, a")
    assert catalog.tags == ["", "A", "A.b", "A.b.c", "A.z", "Ab"]
    assert catalog.carried == [3, 4, 5]
    assert (catalog.links, catalog.globals) == (["", "a", "g", "h"], [2])
    assert [catalog.events[each] for each in catalog.emitted] == ["Heal", "Z"]
    assert catalog.events[len(Happening) :] == ["Reflected", "Y", "Z"]
    assert catalog.definitions[WORLD].name == "World"


def test_times_are_as_written():
    catalog = compiled(EVERYTHING)
    assert named(catalog, "Strike").times == [
        DefTime("windup", "", 4, "world"),
        DefTime("cooldown", "", 60, "CastSpeed"),
        DefTime("apply", "Hitstun", 2, "world"),
        DefTime("apply", "Coyote", 7, "world"),
        DefTime("apply", "Hitstun", 14, "world"),
        DefTime("apply", "Rage", None, "CastSpeed"),
    ]
    assert named(catalog, "Blizzard").times == [
        DefTime("channel", "", 360, "world"),
        DefTime("every", "", 60, "CastSpeed"),
    ]
    assert named(catalog, "Rage").times == [
        DefTime("lasts", "", 240, "CastSpeed"),
        DefTime("every", "", None, "CastSpeed"),
    ]
    assert [each.ticks for each in named(catalog, "Feet").times] == [None, 6]


def test_stages_have_their_abilitys_cells_and_marks():
    catalog = compiled(EVERYTHING)
    strike, walk, shoot = (named(catalog, name) for name in ("Strike", "Walk", "Shoot"))
    windup, cooldown = (catalog.definitions[each] for each in (strike.windup, strike.cooldown))
    assert {*windup.marks} == {-strike.windup, -strike.ability, catalog.tags.index("Move")}
    assert (cooldown.kind, cooldown.marks) == (Kind.COOLDOWN, [-strike.cooldown])
    channel = catalog.definitions[walk.channel]
    assert channel.cells[:-2] == walk.cells
    assert channel.beats[0].cell == len(walk.cells)
    assert [each.taken_by for each in shoot.variables] == ["order", "report"]


def test_archetypes_inherit_and_items_give():
    catalog = compiled(EVERYTHING)
    knight, scroll = named(catalog, "Knight"), named(catalog, "Scroll")
    might = [each.name for each in catalog.stats].index("Might")
    assert knight.bases == {might: constant(raw_of(4))}
    assert -number(catalog, "Fighter") in knight.marks
    assert (knight.text, len(knight.autos)) == ('Says "hello".', 3)
    assert scroll.gives == [number(catalog, "Scroll.given"), number(catalog, "Rage")]
    assert named(catalog, "Scroll.given").grants == [number(catalog, "Blizzard")]
    assert not scroll.grants


def test_lifetimes_count_turns_and_events():
    catalog = compiled(EVERYTHING)
    planning, reversal = named(catalog, "Planning"), named(catalog, "Reversal")
    assert (planning.counts, planning.counts_scope) == (Happening.TurnEnded, Scope.OF_HOLDER)
    assert (catalog.events[reversal.counts], reversal.counts_scope) == ("RoundEnded", Scope.ANYONE)
    assert planning.site == Site("rules/game.rules", planning.site.line, 1)
    assert EVERYTHING.split("\n")[planning.site.line - 1].startswith("effect Planning")


@pytest.mark.parametrize(
    ("where", "is_steady"),
    [
        ("foe(holder, it) and not has(it, Body)", True),
        ("it.team != team or side(it) == holder", True),
        ("against(it)", True),
        ("it.Health > 0", False),
        ("has(it.team, Body)", False),
        ("it.team.team == holder", False),
        ("it == hero", False),
        ("foe(source, it)", False),
        ("has(if has(it, Body) then it.team else it, Body)", False),
        ("distance(holder, it) > 1", False),
    ],
)
def test_a_search_is_steady_only_if_it_reads_just_the_two_actors(where, is_steady):
    head = "tag Body; pool Health; link team; global hero; define against(a) = foe(holder, a)\n"
    catalog = compiled(head + f"effect E {{ area Body within 2 where {where} }}")
    assert named(catalog, "E").area.is_steady == is_steady


def test_keywords_can_be_names():
    steps = "let limit = range; set holder.to = start"
    catalog = compiled(f"link to, start; stat range; effect E {{ on start {{ {steps} }} }}")
    assert catalog.links == ["", "start", "to"]
