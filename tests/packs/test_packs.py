import os
import random
import re
import shutil
import zipfile

import pytest
from packs.kit import LUA, command, frame, members, pack, played, runner, write

import tickwork as tw
from tickwork.content import packs
from tickwork.content.locate import locate_game, sample_names
from tickwork.hosts.authoring.packing import files_of
from tickwork.messages.errors import ContentError

LATE = """
import importlib
import tickwork as tw

game = tw.Game("late", guard=False)

class Got(tw.State):
    text: str = ""

@game.system
def fetch(world: tw.World, got: Got):
    if world.tick == 2:
        from parts import first
        boss = importlib.import_module(f"bosses.number{world.tick}")
        got.text = first.WORD + boss.WORD + tw.data("deep/word.txt").decode()
    if world.tick == 9:
        raise ValueError("the ninth")
"""
NEEDED = {
    "late.py": LATE,
    "parts/first.py": "from .second import WORD",
    "parts/second.py": "WORD = 'a'",
    "bosses/number2.py": "WORD = 'b'",
    "data/deep/word.txt": "c",
    "Kernels/Empty.CU": "",
}
STRAY = (
    ".env", ".git/config", "notes.txt", "taxes.py", "test_late.py", "tests/test_it.py",
    "venv/pyvenv.cfg", "venv/site.py", "__pycache__/late.pyc", "data/.secret", "data/a.twsave",
    "data/__pycache__/a.pyc", "quick.twsave", "mods/a.wgf.json", "bosses/test_number.py",
)  # fmt: skip


@pytest.mark.parametrize("name", sample_names())
def test_a_sample_is_the_same_packed(name, tmp_path):
    loose, packed = tw.load(name), tmp_path / "a.twpack"
    wanted = played(loose)
    packed.write_bytes(
        packs.encode(loose.file.name, files_of(loose.content, loose.file.name, packed))
    )
    assert played(opened := tw.load(packed)) == wanted
    assert loose.content.hashes.items() <= opened.content.hashes.items()


def test_a_pack_has_what_is_needed_later_and_nothing_stray(tmp_path):
    game = write(tmp_path / "home", NEEDED | dict.fromkeys(STRAY, "")) / "late.py"
    packed = pack(game, tmp_path / "home/data/late.bin")
    first = packed.read_bytes()
    os.utime(game, (0, 0))
    game.chmod(0o700)
    assert pack(game, packed).read_bytes() == first
    assert {*members(packed)} == {*NEEDED, packs.MANIFEST}
    packed, loose = packed.rename(tmp_path / "late.twpack"), played(game)
    shutil.rmtree(game.parent)
    assert played(packed) == loose


def test_a_one_file_game_leaves_a_data_folder_that_it_never_reads(tmp_path):
    files = {"a.py": "import tickwork as tw\ngame = tw.Game('a')", "data/patients.csv": ""}
    packed = pack(write(tmp_path, files) / "a.py", tmp_path / "a.twpack")
    assert {*members(packed)} == {"a.py", packs.MANIFEST}


def test_a_game_that_fails_loose_or_packed_is_not_packed(tmp_path, capsys):
    opens = "import tickwork as tw\ngame = tw.Game('a')\nopen(__file__ + '.txt').close()"
    game, out = write(tmp_path, {"a.py": opens}) / "a.py", tmp_path / "a.twpack"
    assert command("pack", game, "--out", out) != 0
    write(tmp_path, {"a.py.txt": ""})
    assert command("pack", game, "--out", out) == 2
    assert "tw.data" in capsys.readouterr().err
    assert not out.exists()
    assert command("pack", "pong", "--out", game) == 2
    assert game.read_text() == opens


def test_python_runs_only_where_it_is_known_or_trusted(tmp_path, new_user):
    mark = tmp_path / "ran"
    source = f"import tickwork as tw\ngame = tw.Game('a')\nopen({str(mark)!r}, 'w').close()"
    packed = pack(write(tmp_path, {"a.py": source}) / "a.py", tmp_path / "a.twpack")
    assert tw.load(packed).name == "a"
    new_user("player")
    mark.unlink()
    for words in (["check"], ["controls"], ["mods"], ["pack"], ["synctest"]):
        assert command(*words, packed) == 2
    assert command("run", packed, "--profile", "server", "--ticks", 1) == 2
    assert not mark.exists()
    assert command("check", packed, "--trust") == command("controls", packed, "--trust") == 0
    assert mark.exists()
    with pytest.raises(ContentError, match="--trust"):
        tw.load(packed)


def test_a_module_added_to_a_samples_pack_needs_trust(tmp_path):
    files = {"pong.py": locate_game("pong").read_bytes(), "later/more.py": b""}
    (tmp_path / "a.twpack").write_bytes(packs.encode("pong.py", files))
    with pytest.raises(ContentError, match=r"later/more\.py"):
        tw.load(tmp_path / "a.twpack")


def test_every_command_takes_a_pack(lab):
    packed = pack(write(lab.folder / "home", NEEDED) / "late.py", lab.folder / "late.twpack")
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "player")
    flags = ("--profile", "server", "--unpaced", "--json", "--ticks")
    assert lab.call("run", "home/late.py", *flags, 1, "--save", "a.twsave").status == 0
    failed = lab.call("run", packed, "--trust", "--load", "a.twsave", *flags, 20, "--record", "rec")
    assert 'late.twpack/late.py", line 17' in failed.log
    assert 'raise ValueError("the ninth")' in failed.log
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "third")
    assert "ticks verified" in lab.call("replay", "rec", "--game", packed, "--ticks", 5).output


@pytest.mark.parametrize("recording", [(), ("--record", "rec")])
def test_trust_lasts_for_one_run_though_it_faults_or_records(lab, recording):
    packed = pack(write(lab.folder / "home", NEEDED) / "late.py", lab.folder / "late.twpack")
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "player")
    failed = lab.call("run", packed, "--trust", "--profile", "server", "--unpaced", *recording)
    assert re.search(r"to see it again: tickwork replay \S+ --trust", failed.log)
    assert "holds Python" in lab.call("controls", packed).log


def test_a_lua_pack_needs_no_trust_and_gives_its_files_by_name(tmp_path, new_user):
    game = write(tmp_path / "counter", LUA | {"data/a.txt": "a", "LICENSE": "free"})
    packed = pack(game, tmp_path / "a.twpack")
    new_user("player")
    assert command("check", packed) == 0
    assert played(packed) == played(game)
    for mark in ":/":
        assert packs.member_named(f"{packed}{mark}LICENSE") == (packed / "LICENSE", b"free")
    assert packs.member_named(str(game / "game.toml")) is None
    with pytest.raises(ContentError, match="has no 'b'"):
        packs.member_named(f"{packed}:b")


def test_a_pack_holds_the_games_own_mods_and_takes_the_players(tmp_path):
    game = write(runner(tmp_path / "runner"), {"mods/more/a.wgf.json": frame("bundled")})
    users = write(tmp_path / "author/tickwork/games/runner/mods", {"b.wgf.json": frame("private")})
    packed = pack(game, tmp_path / "a.twpack")
    assert not any("b.wgf" in name for name in members(packed))
    assert played(packed) == played(game) != played(tw.load(packed, mods=True))
    assert played(tw.load(packed, mods=True)) == played(tw.load(game, mods=[users]))


def test_only_a_large_file_that_is_already_compressed_is_stored_as_it_is(tmp_path):
    noise = random.Random(1).randbytes(100_000)
    files = {"game.toml": b"", "dense.ogg": noise, "loose.png": noise[:9000] + bytes(100_000)}
    (tmp_path / "a.twpack").write_bytes(packs.encode("game.toml", files))
    with zipfile.ZipFile(tmp_path / "a.twpack") as archive:
        stored = [m.filename for m in archive.infolist() if m.compress_type == zipfile.ZIP_STORED]
    assert stored == ["dense.ogg"]
    packs.open_pack(tmp_path / "a.twpack")
