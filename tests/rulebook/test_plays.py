"""The language of plays: each line can pass, and can fail with words that say why."""

import re

import pytest

from tickwork.content.plays.reading import read_plays
from tickwork.content.rules.loading import compile_rules
from tickwork.hosts.plays import stage
from tickwork.hosts.plays.running import run_play
from tickwork.kernel.systems.rules.machine import Machine
from tickwork.messages.errors import ContentError

RULES = """
pool Health max 20 damage
pool Mana max 10
stat Speed = 1
tag Body, Attack
fact Seen
event Rang
pile Hand
define hurt(who) = who.Health < who.Health.max
define mine = holder.Mana
steps wound(who) { deal 5 to who }
archetype Fighter { tags Body; grants Strike, Brace, Aim }
archetype Banner {}
ability Strike { target actor Body; costs 2 Mana; do { deal 3 to target tagged Attack } }
ability Brace { windup 10 }
ability Aim { target point; requires fact(Seen, holder, target) > 1 }
effect Rage { stacks 5; var Heat = 1 }
effect Deaf { before Rang { refuse "Not a sound." } }
effect Fuse { every 5 { deal 1 / (holder.Mana - 10) to holder } }
start { create Banner }
"""
SETUP = "let ann = create Fighter at point(1, 1)\nlet bob = create Fighter at point(2, 1)\n"
HIT = "act ann Strike at bob; "


def failure(lines, setup=SETUP, rules=RULES):
    try:
        [play] = read_plays(f'{setup}play "p" {{\n{lines}\n}}'.encode(), "a.play")
    except ContentError as error:
        return str(error)
    return run_play(compile_rules({"a.rules": rules}), play).failure


@pytest.mark.parametrize(
    "lines",
    [
        "wound(bob); expect hurt(bob) and not hurt(ann)",
        "let was = bob.Health; deal 1 to bob; expect was == 20",
        "let all = Body where it.x > 0; destroy bob; expect all is ann, bob",
        "let spot = point(4, -5); put ann at spot; expect ann is spot; expect ann.y == -5",
        "repeat 300 { create Banner }; let many = Banner; expect count(many) == 301",
        "for each one in Body { deal 1 to one }; expect sum(Body, it.Health) == 38",
        "fact Seen ann -5 -0.5 = 2; act ann Aim at point(-5, -0.5); expect done",
        "fact Seen ann = 3; expect fact(Seen, ann) == 3 and fact(Seen, ann, bob) == 0",
        "preview { fact Seen ann bob; let x = 1 }; expect fact(Seen, ann, bob) == 0",
        HIT + "forget; expect no event Damage",
        HIT + "wait until event Resolved; expect now == 0",
        "expect no event Created",
        "without start; expect Banner is none",
        "expect Banner is Banner; expect Body sorted by it.x descending is bob, ann",
        "apply Deaf to ann; raise Rang on ann; expect refused Countered; expect no event Rang;"
        'expect event Rang prevented reason "a sound"',
        'apply Fuse to ann; wait 9; expect fault "division"',
        "preview { apply Fuse to ann; wait 9; expect fault }; wait 9; expect ann.Health == 20",
        "forecast ann Brace { expect now == 10; expect event Finished }; expect now == 0",
        "forecast ann Strike { expect refused NoTarget }",
        "apply Rage to ann; reschedule Rage on ann for 2 turns;"
        "expect effect Rage on ann with count_left = 2, Heat = 1",
        "cancel ann; expect refused NotRunning; report ann; expect refused NotRunning",
    ],
)
def test_a_play_passes(lines):
    assert failure(lines) == ""


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (HIT + "expect ann.Mana == 8 and bob.Health > ann.Mana + 10", "bob.Health is 17 and ann"),
        ("expect has(ann, Rage) or ann == bob", "has(ann, Rage) is false"),
        ("expect ann.Mana == 10 and (ann.x == 0 or bob.x == 0)", "ann.x is 1 and bob.x is 2"),
        ("expect Body is bob, ann", "to be bob, ann, but it is ann, bob"),
        ("expect Body is ann", "but it is ann, bob"),
        ("expect Body is none", "but it is ann, bob"),
        ("expect Body is Fighter, Banner", "but it is ann, bob"),
        ("expect ann.Hand is ann", "but it is none"),
        ("expect ann is point(1, 2)", "but it is point(1, 1)"),
        ("expect first(Banner) is point(0, 0)", "but it is nowhere"),
        ("expect price ann Strike at bob is 3 Mana", "of 3 Mana, but it is 2 Mana"),
        ("expect price ann Strike at bob is none", "of none, but it is 2 Mana"),
        ('expect times Brace is "windup 9"', 'they are "windup 10"'),
        ('expect receipt ann "first"', "no sort has had ann"),
        ("act ann Strike; expect true", 'refused NoTarget "That needs a target."'),
        ("expect true; act ann Strike", "refused NoTarget"),
        ("repeat 6 { act ann Strike at bob }; expect true", "refused Unaffordable"),
        ("apply Rage; expect true", "refused Gone"),
        (HIT + "expect refused", "but it was done"),
        (HIT + "expect held", "but it was done"),
        ("act ann Strike; expect done", "but it was refused"),
        ("act ann Strike; expect refused Busy", "but it was refused NoTarget"),
        ('act ann Strike; expect refused "mana"', "but it was refused NoTarget"),
        ("act ann Strike; wait 1; expect refused", "refused NoTarget"),
        ("wait 1; expect fault", "there was none"),
        ("apply Fuse to ann; wait 9; expect true", "the rules stopped here: a.rules:"),
        ('apply Fuse to ann; wait 9; expect fault "root"', "it was a fault"),
        ("expect 1 / (ann.Mana - 10) > 0; expect fault", "cannot be worked out"),
        (HIT + "expect event Damage amount 4", "Damage Health of bob by ann amount 3"),
        (HIT + "expect event Damage of ann", "none came"),
        (HIT + "expect event Damage by bob", "none came"),
        (HIT + "expect event Damage Mana", "none came"),
        (HIT + "expect event Damage tagged Body", "none came"),
        (HIT + "expect event Damage at 1", "none came"),
        (HIT + "expect event Damage prevented", "none came"),
        (HIT + "expect event Damage then Commit", "expected Commit after event"),
        (HIT + "expect event Damage then Damage", "none came"),
        (HIT + "expect event Commit caused by Damage", "none came"),
        (HIT + "expect event Damage times 2", "2 times, but it came once"),
        (HIT + "expect no event Damage", "but it came once"),
        ("act ann Brace; cancel ann; expect event Stopped reason Missed", "reason Cancelled"),
        ("expect effect Rage on ann", "ann has none"),
        ("apply Rage to ann; expect effect Rage on ann with Heat = 2", "Heat = 1"),
        ("apply Rage to ann; expect effect Rage on ann tagged Body", "has one with"),
        ("apply Rage to ann; expect no effect Rage on ann", "has one with"),
        ("act ann Brace; expect cast Brace on ann with left = 9", "left = 10"),
        ("expect grant Strike on ann times 2", "has one with source = ann"),
        ("wait until ann.Mana < 3 or fail after 20; expect true", "20 ticks for ann.Mana < 3"),
        (HIT + "wait 1; wait until event Damage or fail after 5; expect true", "none came"),
        ("preview { destroy bob; expect exists(bob) }", "Destroyed Fighter of bob"),
        ("forecast ann Strike { expect true }", "refused NoTarget"),
    ],
)
def test_a_play_fails_with_what_was_found(lines, words):
    assert words in failure(lines)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (HIT, "expects nothing"),
        ("repeat 0 { expect true }", "none of this play's `expect` lines ran"),
        ("expct true", "Did you mean 'expect'?"),
        ("expect an.Health == 1", "Did you mean 'ann'?"),
        ("act ann Strik; expect done", "Did you mean 'Strike'?"),
        ("act ann; expect done", "Write: act ACTOR ABILITY"),
        ("expect no event Damge", "Did you mean 'Damage'?"),
        ("expect no event Applied Strike", "no effect named 'Strike'"),
        ("expect no event Stopped reason Canceled", "Did you mean 'Cancelled'?"),
        ("expect no effect Rage on ann with stack = 1", "Did you mean 'stacks'?"),
        ("act ann Strike; expect refused NoTargt", "Did you mean 'NoTarget'?"),
        ("fact Sean ann bob; expect true", "Did you mean 'Seen'?"),
        ("fact Seen ann bob 1; expect true", "after `=`"),
        ("expect Mana == 0", "a play has no holder"),
        ("deal Mana to bob; expect true", "a play has no holder"),
        ("expect mine == 0", "reads `holder`"),
        ("expect random() < 2", "Name this with `let`"),
        ("let Rage = 1; expect true", "a name of the rules"),
        ("let x = first(Body where it.x > 9); expect true", "no actor to name"),
        ("raise Commit on ann; expect refused", "only the world raises"),
        ("wait 0.5; expect true", "must be a whole number"),
        ("wait 1; seed 2; expect true", "comes before all other lines"),
        ("seed -1; expect true", "a seed is a whole number"),
        ("expect fault; expect false", "nothing runs after a fault"),
        ("repeat 1 { expect fault }; expect false", "nothing runs after a fault"),
        ("repeat 1 {" * 200 + "expect true" + "}" * 200, "nests deeper"),
        ("expect " + "(" * 3000 + "true" + ")" * 3000, "nests deeper"),
        ("preview {" * 9 + "expect true" + "}" * 9, "within 8 others"),
        ("expect event Rang" + " caused by Rang" * 3000, "over 64 causes"),
    ],
    ids=lambda text: text[:40],
)
def test_a_mistake_is_named(lines, words):
    assert words in failure(lines)


def test_a_failure_has_its_place_and_the_last_events():
    told = failure("  act ann Strike at bob\n  expect bob.Health == 16").splitlines()
    assert told[0] == "a.play:5:10: expected bob.Health == 16, but bob.Health is 17."
    assert "Damage Health of bob by ann amount 3 tagged Attack" in "".join(told[3:])


def test_a_play_is_stopped_at_its_limits(monkeypatch):
    monkeypatch.setattr(stage, "TICKS_MAX", 50)
    assert "Wait less" in failure("wait 1000000000; expect true")
    assert "Repeat less" in failure("repeat 1000000000 {}; expect true")


def test_a_start_that_faults_fails_the_play():
    rules = "pool Gold\nstart { set world.Gold = 1 / world.Gold }"
    assert "as they began" in failure("expect true", setup="", rules=rules)


def test_the_seed_decides_the_dice():
    def rolled(seed):
        return failure(f"seed {seed}; let x = roll(1, 1000000); expect x == 0").splitlines()[0]

    assert rolled(1) == rolled(1) != rolled(2)


def test_a_restore_that_loses_something_is_caught(monkeypatch):
    unpack = Machine.unpack

    def lossy(machine, data):
        unpack(machine, data)
        machine.tables.now += bool(data)

    monkeypatch.setattr(Machine, "unpack", lossy)
    assert "restored from a snapshot" in failure("wait 1; expect ann.Health == 20")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "it has no play"),
        (b"# Later.\n", "it has no play"),
        (b'play "a" { expect true }\nplay "a" { expect true }', "on line 1 has this name too"),
        (b'play "a" {\nexpect true', "Add the `}`"),
        ('play "a" { expect true }'.encode("utf-16"), "Save it as UTF-8"),
        (b" " * (2**20 + 1), "Split it up"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_run_is_refused(data, words):
    with pytest.raises(ContentError, match=re.escape(words)):
        read_plays(data, "a.play")


def test_a_file_from_windows_reads_the_same():
    text = f'\ufeff{SETUP}play "é" {{\n\texpect ann.Mana == 1\n}}'.replace("\n", "\r\n")
    [play] = read_plays(text.encode(), "a.play")
    told = run_play(compile_rules({"a.rules": RULES}), play).failure
    assert told.startswith("a.play:4:9: expected ann.Mana == 1, but ann.Mana is 10.")
