"""Rules as a game's files: pinned, checked, packed and modded."""

import json

import pytest
from packs.kit import write

import tickwork as tw
from tickwork.content.files import Content
from tickwork.content.rules.loading import RulesError, load_rules
from tickwork.ops.cli import main

GAME = {
    "main.py": 'import tickwork as tw\ngame = tw.Game("ruled")\n',
    "rules/pools.rules": "pool Health max 9 damage",
    "rules/deep/Burn.RULES": "\ufeffeffect Burn {\r\n\tevery 1s { deal 1 to holder }\r\n}\r\n",
}


def names(game):
    return [each.name for each in load_rules(game.content).definitions[2:]]


def test_equal_files_give_the_very_same_catalog(tmp_path):
    first, second = (Content(write(tmp_path / name, GAME)) for name in "ab")
    catalog = load_rules(first)
    assert catalog.sources == ["rules/deep/Burn.rules", "rules/pools.rules"]
    assert load_rules(second) is catalog
    write(tmp_path / "a", {"rules/pools.rules": "pool Health max 10 damage"})
    assert load_rules(first) is catalog
    assert load_rules(Content(tmp_path / "a")).pools[1].most != catalog.pools[1].most


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    write(tmp_path, {"rules/a.rules": 'effect A { title "Épée" }'.encode(encoding)})
    with pytest.raises(RulesError, match=r"a\.rules: line 1: this is not UTF-8"):
        load_rules(Content(tmp_path))


def test_check_tells_each_files_mistakes(tmp_path, capsys):
    def verdicts(path, status):
        assert main(["check", str(path), "--json"]) == status
        files = json.loads(capsys.readouterr().out.splitlines()[-1])["files"]
        return {each["path"].rpartition("/")[2]: each["detail"] for each in files}

    game = write(tmp_path / "ruled", GAME)
    assert verdicts(game / "rules/deep/Burn.RULES", 0) == {"Burn.RULES": "rules, 1 definition"}
    write(game, {"rules/bad.rules": "stat A = Helth\nstat B = true", "stray.rules": ""})
    told = verdicts(game, 2)
    assert "bad.rules:1:10: " in told["ruled"]
    assert "Did you mean 'Health'?" in told["bad.rules"]
    assert "bad.rules:2:10: " in told["bad.rules"]
    assert "Move it into rules/" in told["stray.rules"]


def test_a_mod_adds_rules_and_a_bad_one_is_left_out_whole(tmp_path, capsys):
    game = write(tmp_path / "ruled", GAME)
    mods = {
        "a/needy.rules": "effect Needy { immune Frost }",
        "bad/fine.rules": "effect Fine",
        "bad/twice.rules": "effect Burn",
        "frost/rules/frost.rules": "effect Frost { immune Burn }",
    }
    write(game / "mods", mods)
    assert names(tw.load(game)) == ["Burn", "Frost", "Needy"]
    assert names(tw.load(game, mods=False)) == ["Burn"]
    assert main(["mods", str(game), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert [each["name"] for each in told["loaded"]] == ["needy.rules", "frost.rules"]
    (problem,) = told["problems"]
    assert "Burn is already the effect" in problem
    assert main(["pack", str(game), "--out", str(tmp_path / "ruled.twpack")]) == 0
    assert names(tw.load(tmp_path / "ruled.twpack")) == ["Burn", "Frost", "Needy"]
