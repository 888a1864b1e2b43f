import json
import os
import stat
import struct
import tracemalloc
import warnings
import zipfile
from pathlib import Path

import pytest
from packs.kit import LUA, command, members

import tickwork as tw
from tickwork.content import packs
from tickwork.messages.errors import ContentError

FILES = {path: text.encode() for path, text in LUA.items()} | {"data/caf\xe9.txt": b"soup"}
GOOD = packs.encode("game.toml", FILES)


@pytest.fixture
def good(tmp_path):
    (tmp_path / "good.twpack").write_bytes(GOOD)
    return members(tmp_path / "good.twpack")


def zipped(path, pairs, method=zipfile.ZIP_DEFLATED):
    with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(path, "w", method) as archive:
        for name, data in pairs:
            archive.writestr(name, data)
    return path


def opened(path):
    packs._opened.cache_clear()
    return packs.open_pack(path)


def test_a_flip_at_any_offset_is_refused_or_changes_nothing(tmp_path):
    path, refused = tmp_path / "a.twpack", 0
    with open(path, "wb", buffering=0) as file:
        for at in range(len(GOOD)):
            os.pwrite(
                file.fileno(), GOOD[:at] + bytes([GOOD[at] ^ 1 << at % 8]) + GOOD[at + 1 :], 0
            )
            try:
                pack = opened(path)
            except ContentError as error:
                assert str(error).startswith(f"{path}: ")
                refused += 1
            else:
                assert (pack.entry, pack.files) == ("game.toml", FILES)
    assert refused > len(GOOD) / 2


def test_a_cut_at_any_offset_is_refused(tmp_path):
    (tmp_path / "a.twpack").write_bytes(GOOD)
    for at in reversed(range(len(GOOD))):
        os.truncate(tmp_path / "a.twpack", at)
        with pytest.raises(ContentError, match="cut short" if at > 1 else "not a pack"):
            opened(tmp_path / "a.twpack")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../up.lua", "lead out"),
        ("scenes/../../up.lua", "lead out"),
        ("../", "lead out"),
        ("/etc/up.lua", "lead out"),
        ("C:/up.lua", "lead out"),
        ("c:up.lua", "lead out"),
        ("scenes//main.lua", "lead out"),
        ("scenes\\up.lua", "backslash"),
        ("line\nbreak", "not plain text"),
        ("x" * 2000, "bytes long"),
        ("Scenes/Main.lua", "only by case"),
        ("scenes/main.lua", "twice"),
        ("tickwork-pack.json", "twice"),
        ("scripts/more.lua", "does not list"),
    ],
)
def test_an_added_member_is_refused(tmp_path, good, name, cause):
    with pytest.raises(ContentError, match=cause):
        tw.load(zipped(tmp_path / "a.twpack", [*good.items(), (name, b"")]))


def test_a_path_that_escapes_is_refused_even_if_the_manifest_lists_it(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(packs, "check_paths", lambda paths: None)
        (tmp_path / "a.twpack").write_bytes(packs.encode("game.toml", FILES | {"../x": b""}))
    with pytest.raises(ContentError, match="lead out"):
        tw.load(tmp_path / "a.twpack")


def test_a_nul_and_a_link_are_refused(tmp_path, good):
    path = zipped(tmp_path / "a.twpack", [(n + "~~~" * (n == "game.toml"), good[n]) for n in good])
    path.write_bytes(path.read_bytes().replace(b"toml~~~", b"toml\0py"))
    with pytest.raises(ContentError, match="not plain text"):
        tw.load(path)
    link = zipfile.ZipInfo("game.toml")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    pairs = [(link if name == "game.toml" else name, data) for name, data in good.items()]
    with pytest.raises(ContentError, match="is a link"):
        tw.load(zipped(tmp_path / "b.twpack", pairs))


def changed(good, **keys):
    return good | {packs.MANIFEST: json.dumps(json.loads(good[packs.MANIFEST]) | keys)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda good: {n: good[n] for n in good if n != "scenes/main.lua"}, "main.lua' is missing"),
        (lambda good: good | {"data/caf\xe9.txt": b"stew"}, "txt' fails its checksum"),
        (lambda good: good | {"game.toml": b""}, "not the size"),
        (lambda good: changed(good, entry="scenes/main.lua"), "manifest fails its checksum"),
        (lambda good: changed(good, format=2, files=0), "format 2.*Upgrade"),
        (lambda good: changed(good, files={"a": {"size": 2**40, "sha256": ""}}), "over the limit"),
        (lambda good: good | {packs.MANIFEST: "[" * 100_000}, "damaged"),
        (lambda good: FILES, "not a pack"),
    ],
)
def test_a_changed_pack_is_refused_by_the_command(tmp_path, good, capsys, change, cause):
    path = zipped(tmp_path / "a.zip", change(good).items())
    with pytest.raises(ContentError, match=cause):
        tw.load(path)
    assert command("run", path, "--profile", "server", "--ticks", 1) == 2
    assert str(path) in capsys.readouterr().err


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_bomb_that_lies_about_its_size_is_not_inflated(tmp_path, good, method):
    size = 24 * 2**20
    path = zipped(tmp_path / "a.twpack", (good | {"data/caf\xe9.txt": bytes(size)}).items(), method)
    path.write_bytes(path.read_bytes().replace(struct.pack("<I", size), struct.pack("<I", 4)))
    tracemalloc.start()
    try:
        with pytest.raises(ContentError, match="damaged"):
            opened(path)
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]
)
@pytest.mark.parametrize("top", ["", "./", "My Game/"])
def test_a_pack_zipped_again_still_opens(tmp_path, good, method, top):
    pairs = [(top + name.replace("\xe9", "e\u0301"), good[name]) for name in reversed(good)]
    litter = [f"{top}scenes/", f"{top}.DS_Store", "__MACOSX/", "__MACOSX/._game.toml"]
    path = zipped(tmp_path / "a.zip", pairs + [(name, b"") for name in litter], method)
    assert opened(path).files == FILES
    assert tw.load(path).name == "counter"


def test_a_pack_of_the_first_format_opens():
    path = Path(__file__).parents[1] / "fixtures" / "v2" / "packs" / "counter.twpack"
    assert (opened(path).files, tw.load(path).name) == (FILES, "counter")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('name = "a"\rscene = "main"\r', "bare CR"),
        ('```toml\nname = "a"\n```', "Remove the lines of ```"),
        ('# a\r\nname =\xa0"a"', "no-break space"),
        ("name = \u201ca\u201d", "left double quotation mark"),
    ],
)
def test_a_pasted_manifest_is_refused_with_what_cannot_be_seen(tmp_path, text, cause):
    (tmp_path / "game.toml").write_bytes(text.encode())
    with pytest.raises(ContentError, match=cause):
        tw.load(tmp_path)
