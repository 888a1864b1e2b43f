import json
import os
import shutil
import signal
import sys

import pytest
from packs.kit import command, frame, members, pack, played, runner, write
from PIL import Image

import tickwork as tw
from tickwork.content import mods
from tickwork.content.files import Content
from tickwork.content.worldgen.loading import library_of
from tickwork.messages.errors import ContentError

SERVER = ("--profile", "server", "--unpaced", "--json")


def names(game):
    return sorted(each.name for each in library_of(game.content).frames)


@pytest.fixture
def game(tmp_path):
    return runner(tmp_path / "runner")


def test_mods_come_from_three_places(game, tmp_path, capsys):
    write(game, {"mods/a/b/c/one.WGF.JSON": frame("bundled")})
    assert command("mods", game, "--json") == 0
    folder = tmp_path / "author/tickwork/games/runner/mods"
    assert json.loads(capsys.readouterr().out)["folder"] == str(folder)
    assert folder.is_dir()
    write(folder, {"two.wgf.json": frame("user's"), "bad.wgf.json": "{"})
    extra = write(tmp_path / "extra", {"three.wgf.json": frame("extra")})
    assert names(tw.load(game)) == ["bundled", "own"]
    assert names(tw.load(game, mods=True)) == ["bundled", "own", "user's"]
    assert names(tw.load(game, mods=[extra, game / "mods"])) == ["bundled", "extra", "own"]
    assert names(tw.load(game, mods=False)) == ["own"]
    assert command("mods", game, "--mods", extra) == 0
    told = capsys.readouterr().out
    assert f"loaded {extra}/three.wgf.json: frame 'extra'" in told
    assert f"skipped {folder}/bad.wgf.json: " in told
    with pytest.raises(ContentError, match="no such folder"):
        tw.load(game, mods=[tmp_path / "typo"])


def test_a_game_with_no_worldgen_folder_takes_none(game, tmp_path):
    shutil.rmtree(write(game, {"mods/a.json": "{}"}) / "worldgen")
    content = Content(game)
    content.game_name = "runner"
    content.pin_assets()
    assert not content.hashes


def test_what_cannot_be_taken_is_skipped_with_its_cause(game, tmp_path):
    elsewhere = write(tmp_path / "elsewhere", {"linked.wgf.json": frame("linked")})
    files = {"a/ok.wgf.json": frame("ok"), "a/run.py": "", "a/run.lua": "", "b.zip": ""}
    files |= {
        "d/" * 40 + "x.json": "",
        "huge.wgf.json": "",
        ".git/x.json": "",
        "__MACOSX/x.json": "",
    }
    folder = write(tmp_path / "extra", files | {os.fsdecode(b"\xff.wgf.json"): ""})
    os.truncate(folder / "huge.wgf.json", 2**31)
    os.mkfifo(folder / "pipe.json")
    links = {"loop": folder, "a/up": "..", "self": "self", "gone.json": "nothing"}
    links |= {"out.wgf.json": game / "main.py", "a/away": elsewhere, "mine": elsewhere}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    loaded = tw.load(game, mods=[folder])
    assert names(loaded) == ["linked", "ok", "own"]
    assert len([path for path in loaded.content.hashes if mods.is_mod(path)]) == 2
    causes = {
        "run.py": "only data", "run.lua": "only data", "b.zip": "Unpack", "/d": "folders deep",
        "huge.wgf.json": "over the limit", "pipe.json": "not an ordinary file", "loop": "loops",
        "a/up": "loops", "self": "broken link", "gone.json": "broken link", ".json'": "UTF-8",
        "out.wgf.json": "links outside", "a/away": "link to a folder",
    }  # fmt: skip
    skipped = loaded.content.skipped_mods
    assert len(skipped) == len(causes)
    for name, cause in causes.items():
        assert any(f"{name}: " in line and cause in line for line in skipped), name


def test_too_many_files_leave_the_rest_out(game, monkeypatch):
    monkeypatch.setattr(mods, "FILES_MAX", 2)
    loaded = tw.load(write(game, {f"mods/{n}.wgf.json": frame(n) for n in "abcd"}))
    assert names(loaded) == ["a", "b", "own"]
    assert "c.wgf.json: mods may have 2 files" in loaded.content.skipped_mods[0]


def test_a_mods_images_are_sprites_and_bad_ones_are_named(game, capsys):
    write(game, {"mods/m/core/a.wgf.json": frame("a"), "mods/m/images/rocks/bad.png": "text"})
    Image.new("RGB", (3, 2)).save(game / "mods/m/images/rocks/Big.PNG", "PNG")
    library = tw.worldgen.library(tw.load(game))
    (mine,) = (each for each in library.frames if each.name == "a")
    for sprite in ("images/rocks/Big.png", "rocks\\Big.PNG", "rocks/Big", "./Rocks/big.png"):
        assert library.image(mine, sprite) == ("mods/1-game/m/images/rocks/Big", (3, 2))
    for sprite in ("rocks/small.png", "rocks/bad.png", ""):
        assert library.image(mine, sprite) == ("", (0, 0))
    assert command("mods", game) == 0
    told = capsys.readouterr().out
    assert "bad.png: this is not a PNG" in told and "2 loaded, 1 with problems" in told


def test_other_json_is_named_and_stays_out_of_the_game_and_its_pack(game, tmp_path):
    write(game, {"mods/keys.json": '"private"', "mods/m/a.wgf.json.txt": frame("a")})
    content = tw.load(game).content
    assert not any(map(mods.is_mod, content.hashes))
    assert ["End it in .wgf.json" in line for line in content.skipped_mods] == [True, True]
    assert not any("mods/" in name for name in members(pack(game, tmp_path / "a.twpack")))


def test_a_recording_keeps_its_mods_and_not_their_place(lab):
    game = runner(lab.folder / "runner")
    extra = write(lab.folder / "secret-place", {"a.wgf.json": frame("a"), "b.wgf.json": "["})
    flags = (*SERVER, "--ticks", 30)
    run = lab.call("run", game, "--mods", extra, *flags, "--record", "a.twrec")
    assert f"skipped {extra}/b.wgf.json" in run.log
    assert b"secret-place" not in (lab.folder / "a.twrec").read_bytes()
    extra.rename(game / "mods")
    assert played(game, 30) == run.result["hash"]
    script = (sys.executable, game / "main.py")
    assert lab.call(*flags, "--no-mods", program=script).result["hash"] != run.result["hash"]
    shutil.rmtree(game)
    replayed = lab.call("replay", "a.twrec", "--json").result
    assert (replayed["hash"], replayed["verified"]) == (run.result["hash"], 30)


def test_a_new_kernel_has_the_mods_of_the_old(lab):
    many = {f"{n}.wgf.json": frame(str(n)) for n in range(40)}  # enough to be bundled
    game, extra = runner(lab.folder / "g"), write(lab.folder / "m", many)
    wanted = tw.load(game, mods=[extra]).world()
    profile = lab.write("p.toml", '[kernel]\nplacement = "process"\n')
    run = lab.run(game, profile, "--mods", extra, "--state", "state")
    run.act("pause")
    shutil.rmtree(extra)
    run.signal("kernel", signal.SIGKILL)
    run.until_restarted("kernel")
    reply = run.act("step", 5)
    while wanted.tick < reply.tick:
        wanted.step()
    assert reply.hash == wanted.hash()
    assert any(lab.folder.glob("state/files/*.bundle"))


def test_watch_sees_new_and_edited_mods(lab):
    game = runner(lab.folder / "runner")
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "player")
    run = lab.run(game, "server", "--watch")
    folder = lab.folder / "player/tickwork/games/runner/mods"
    for count, (top, text) in enumerate([(folder, "a"), (folder, "b"), (game / "mods", "c")], 1):
        write(top, {"new/a.wgf.json": frame(text)})
        run.until(lambda count=count: run.log.count("Reloaded") >= count, "a reload")
    write(folder, {"new/a.wgf.json": "{"})
    run.until_logged(f"skipped {folder}/new/a.wgf.json")
