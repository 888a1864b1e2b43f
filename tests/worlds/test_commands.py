"""The commands, the manual's programs, and stored files that every later release must open."""

import json
import shutil
from pathlib import Path

import pytest
from manual.pages import snippets

import tickwork as tw
from tickwork.ops.cli import main

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/fixtures/v2/worlds"
PYTHON = snippets("world-files", "python")
YARD, IDENTITIES = snippets("world-files", "json")
STORED_HASH = "fc0a0d832fa7b7d3"


@pytest.fixture
def run(capsys):
    def run(*arguments, status=0):
        found = main(list(map(str, arguments)))
        said = "".join(capsys.readouterr())
        assert found == status, said
        return said

    return run


@pytest.fixture
def yard(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("levels").mkdir()
    Path("main.py").write_text(PYTHON[0])
    (file := Path("levels/yard.world.json")).write_text(YARD)
    return file


def test_the_manuals_programs(yard, run):
    Path("main.py").write_text("\n".join(PYTHON))
    game = tw.load(".")
    world = game.world()
    assert (world.count(tw.Pos), world.count(tw.Circle, tw.worlds.Authored)) == (2, 1)
    assert len(tw.worlds.read(game, "levels/fence.world.json").entities) == 8
    record = tw.worlds.Record("a", {"at": {}, "chaser": {"target": "a"}})
    with pytest.raises(tw.ContentError, match=r"chaser\.target: it chases itself"):
        tw.worlds.check(game, tw.worlds.Document([record], "yard.v1"))
    with pytest.raises(tw.ContentError, match="Did you mean 'yard'"):
        tw.worlds.spawn(world, "yrad")
    yard.write_text(yard.read_text().replace('"target": "hero"', '"target": "her0"'))
    Path("main.py").write_text(PYTHON[0])
    assert snippets("world-files", "text")[0] in run("check", yard, status=2)


def test_a_game_with_no_python_has_its_own_schema_and_a_named_one(yard, run):
    Path("main.py").unlink()
    Path("game.toml").write_text(f'name = "yard"\n{snippets("world-files", "toml")[0]}')
    tree = {"version": 1, "entities": [{"id": "a", "components": {"Health": {"points": 10}}}]}
    yard.write_text(json.dumps(tree))
    assert "1 entity, checked against the game 'yard'" in run("check", ".")
    tree["entities"][0]["components"] = {"at": {}, "health": {"points": 10}}
    yard.write_text(json.dumps(tree | {"schema": "yard.v1"}))
    assert "health.points: 10 is out of range" in run("check", ".", status=2)
    Path("game.toml").write_text(Path("game.toml").read_text().replace('"Pos"', '"Pso"'))
    assert "at.type: the game has no component 'Pso'. Did you" in run("check", ".", status=2)


def test_a_one_file_game_checks_its_levels(yard, run):
    Path("main.py").rename("other.py")
    assert "checked against the game 'yard'" in run("check", "other.py")
    assert "only its envelope" in run("check", yard)
    assert "--game" in run("world", "migrate", yard, status=2)
    run("world", "migrate", yard, "--game", "other.py")


def test_a_lone_file_is_checked_against_the_sample_with_its_schema(tmp_path, run):
    room = next((ROOT / "content/games/rooms/levels").glob("*.world.json"))
    said = run("check", shutil.copy(room, tmp_path))
    assert "checked against 'ludus.world-demo.v1' of the game" in said


def test_format_without_a_game_keeps_every_digit(tmp_path, run):
    fields = '{"b": 0.10000000000000000001, "a": [1e400, {"z": null, "y": true}]}'
    entities = f'[{{"id": "a", "components": {{"c": {fields}}}}}]'
    (file := tmp_path / "a.world.json").write_text(f'{{"version": 1, "entities": {entities}}}')
    assert "only its envelope" in run("world", "format", file)
    assert (
        '{"a": [1e+400, {"y": true, "z": null}], "b": 0.10000000000000000001}' in file.read_text()
    )
    run("world", "format", "--check", file)


def test_format_goes_on_past_a_bad_file(yard, run):
    before, expected = yard.read_text(), tw.load(".").world().hash()
    assert "needs formatting" in run("world", "format", "--check", "levels", status=1)
    assert yard.read_text() == before
    (bad := Path("levels/bad.world.json")).write_text("{")
    said = run("world", "format", "levels", status=2)
    assert "bad.world.json: line 1" in said and "yard.world.json: formatted" in said
    assert bad.read_text() == "{" and tw.load(".").world().hash() == expected
    assert "unchanged" in run("world", "format", "--check", yard)


def test_migration_keeps_committed_uuids_and_goes_back(yard, run):
    (identities := Path("levels/identity-migration.json")).write_text(IDENTITIES)
    committed, expected = json.loads(IDENTITIES), tw.load(".").world().hash()
    run("world", "format", yard)
    first = yard.read_text()
    assert "1 new UUID " in run("world", "migrate", yard)
    second, noted = yard.read_text(), identities.read_text()
    dog, hero = json.loads(second)["entities"]
    assert dog["components"]["Chaser"]["target"] == hero["uuid"]
    committed["documents"]["yard"]["entities"]["hero"] = hero["uuid"]
    assert json.loads(noted) == committed and dog["uuid"] in IDENTITIES
    assert tw.load(".").world().hash() == expected

    identities.unlink()
    run("world", "migrate", yard, "--to", 1)
    assert (yard.read_text(), identities.read_text()) == (first, noted)
    assert "0 new UUIDs" in run("world", "migrate", yard, "--out", "b.world.json")
    assert (yard.read_text(), Path("b.world.json").read_text()) == (first, second)


def test_migration_is_repeatable_and_never_reuses_a_uuid(yard, run):
    identities, out = Path("levels/identity-migration.json"), Path("b.world.json")
    run("world", "migrate", yard, "--out", out)
    once = out.read_text()
    identities.unlink()
    run("world", "migrate", yard, "--out", out)
    assert out.read_text() == once
    identities.write_text(identities.read_text().replace('"dog"', '"retired"'))
    run("world", "migrate", yard, "--out", out)
    assert json.loads(once)["entities"][0]["uuid"] not in out.read_text()


def test_out_replaces_only_an_earlier_result(yard, run):
    other = Path(shutil.copy(yard, "levels/other.world.json"))
    before = other.read_text()
    assert "something else" in run("world", "migrate", yard, "--out", other, status=2)
    identities = Path("levels/identity-migration.json")
    assert "identity file" in run("world", "migrate", yard, "--out", identities, status=2)
    assert other.read_text() == before and not identities.exists()


def test_levels_of_one_name_in_two_folders_share_no_uuid(yard, run):
    for act in "levels/one", "levels/two":
        Path(act).mkdir()
        shutil.copy(yard, act)
    run("world", "migrate", "levels")
    documents = [json.loads(file.read_text()) for file in Path("levels").rglob(yard.name)]
    assert len({document["document"] for document in documents}) == 3
    assert len({each["uuid"] for document in documents for each in document["entities"]}) == 6


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_format_keeps_a_files_permissions(yard, run, mode):
    yard.chmod(mode)
    assert "formatted" in run("world", "format", yard)
    assert yard.stat().st_mode & 0o777 == mode


def test_a_document_of_a_generator_is_refused(yard):
    document = tw.worlds.Document(tw.worlds.Record(id, {}) for id in "ab")
    with pytest.raises(tw.ContentError, match="a list of"):
        tw.worlds.write(tw.load("."), document, yard)


def test_a_disagreeing_or_damaged_identity_file_changes_nothing(yard, run):
    run("world", "migrate", yard)
    second, identities = yard.read_text(), Path("levels/identity-migration.json")
    for text, expected in [
        (IDENTITIES, "Correct one of them"),
        (IDENTITIES.replace("5f0c", "5f0"), "line 3: documents.yard.entities.dog: "),
    ]:
        identities.write_text(text)
        assert expected in run("world", "migrate", yard, "--to", 1, status=2)
        assert (yard.read_text(), identities.read_text()) == (second, text)


def test_stored_files_open_and_migrate_as_they_did(tmp_path, run):
    """Never make them again."""
    folder = shutil.copytree(STORED, tmp_path / "game")
    game = tw.load(folder)
    for name in ("one", "two"):
        tw.worlds.spawn(world := game.world(), name)
        assert world.hash() == STORED_HASH
    run("world", "format", "--check", folder)
    assert "0 new" in run("world", "migrate", folder / "levels/one.world.json")
    migrated = (folder / "levels/one.world.json").read_text()
    assert migrated == (STORED / "levels/two.world.json").read_text()
