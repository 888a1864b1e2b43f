"""`tickwork check` and `tickwork play`, on the rulebook and on games of a few lines."""

import json
from pathlib import Path

import pytest

from tickwork.content.locate import locate_game
from tickwork.content.plays.reading import read_plays
from tickwork.content.rules.loading import compile_rules
from tickwork.hosts.plays.running import run_play
from tickwork.ops.cli import main

RULEBOOK = locate_game("rulebook").parent
RULES = "pool Health max 9 damage\narchetype Rat {}\n"
PLAY = 'let rat = create Rat\nplay "A rat is whole" { expect rat.Health == 9 }\n'


@pytest.fixture
def tickwork(capsys):
    def call(*words):
        status = main([str(word) for word in words])
        printed = capsys.readouterr()
        return status, printed.out + printed.err

    return call


def game_in(folder, **files):
    usual = {"game.toml": 'name = "rats"', "rules/a.rules": RULES, "plays/a.play": PLAY}
    for path, text in (usual | files).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        if text is not None:
            (folder / path).write_text(text)
    return folder


def test_check_passes_every_play_of_the_rulebook(tickwork):
    status, printed = tickwork("check", "rulebook", "--json")
    files = json.loads(printed.splitlines()[-1])["files"]
    passed = {Path(each["path"]).stem for each in files if each["detail"].endswith("plays passed")}
    assert status == 0
    assert passed == {file.stem for file in (RULEBOOK / "rules").iterdir()}


@pytest.mark.parametrize(
    ("topic", "old", "new"),
    [
        ("basics", "costs X Mana", "costs 2 * X Mana"),
        ("turns", "after Resolved of anyone", "after Commit of anyone"),
        ("rounds", "Priority) descending", "Priority)"),
        ("rounds", "holds Move until turn", "holds Move until RoundBegan"),
        ("effects", "lasts 3 turns", "lasts 3 TurnEnded"),
        ("casts", "channel 6s clock world", "channel 6s clock CastSpeed"),
        ("casts", "0.1 * self.beats", "0.2 * self.beats"),
        ("frames", "Normal(0, 4, 2, 7,", "Normal(0, 4, 3, 7,"),
        ("flights", "pierces 2", "pierces 3"),
        ("flights", "before Contact { reflect }", ""),
        ("flights", "tag Echo carried", "tag Echo"),
        ("items", "gain item.Value Gold", "gain 1 Gold"),
        ("space", "create Cloud at target", "create Cloud at holder"),
        ("space", "after Damage by holder", "after Damage of holder"),
        ("platforms", " when has(holder, OnFloor)", ""),
        ("secrets", "max 6 hidden", "max 6"),
        ("limits", "not has(event, Thorn)", "event.amount > 0"),
    ],
)
def test_a_changed_recipe_fails_its_plays(topic, old, new):
    sources = {f"rules/{file.name}": file.read_text() for file in (RULEBOOK / "rules").iterdir()}
    path = f"rules/{topic}.rules"
    assert old in sources[path]
    catalog = compile_rules(sources | {path: sources[path].replace(old, new)})
    plays = read_plays((RULEBOOK / f"plays/{topic}.play").read_bytes(), topic)
    assert any(run_play(catalog, play).failure for play in plays)


def test_play_prints_the_journal_and_the_receipts(tickwork):
    status, printed = tickwork("play", "rulebook", "a RECEIPT says", "--journal", "--why")
    assert status == 0
    assert printed.endswith("1 passed, 0 failed\n")
    assert "Damage Health of bob by ann amount 1, caused by" in printed
    assert "3. cat (kept): after bob by it.Speed descending, 5 to 9" in printed


def test_a_failing_play_fails_both_commands(tickwork, tmp_path):
    game = game_in(tmp_path, **{"plays/deep/b.play": PLAY.replace("9", "8")})
    for words in (("check", game), ("check", game / "plays/deep/b.play"), ("play", game)):
        status, printed = tickwork(*words)
        assert status == 2
        assert "b.play:2:32: expected rat.Health == 8, but rat.Health is 9." in printed
    assert tickwork("check", game / "plays/a.play")[0] == tickwork("play", game, "a.play")[0] == 0


def test_a_game_in_one_file_has_plays_too(tickwork, tmp_path):
    script = f"import tickwork as tw\ngame = tw.Game('rats')\ngame.rules({RULES!r})"
    game = game_in(tmp_path, **{"game.toml": None, "rules/a.rules": None, "rats.py": script})
    status, printed = tickwork("check", game / "rats.py")
    assert status == 0
    assert "1 play passed" in printed


@pytest.mark.parametrize(
    ("files", "words", "told"),
    [
        ({}, ("play", "A rat is hole"), "Did you mean 'A rat is whole'?"),
        ({"plays/a.play": None}, ("play",), "has no plays"),
        ({"rules/a.rules": None}, ("check",), "has no rules to play"),
        ({"rules/a.rules": "pool"}, ("check",), "not run until the game loads"),
        ({"rules/b.play": PLAY}, ("check",), "Move it into plays/"),
        ({"plays/b.play": "play {"}, ("play",), "1 passed, 1 failed"),
    ],
)
def test_what_cannot_be_played_is_no_success(tickwork, tmp_path, files, words, told):
    status, printed = tickwork(words[0], game_in(tmp_path, **files), *words[1:])
    assert status == 2
    assert told in printed
