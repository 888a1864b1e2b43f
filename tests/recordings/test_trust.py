"""A recording's Python runs only if it is the user's own, or they say so."""

from hashlib import sha256

import pytest
from saves.kit import play, replay, source

import tickwork as tw
from tickwork.content.user_files import user_folder
from tickwork.hosts.recordings import records
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.trust import check_trusted, remember
from tickwork.hosts.saves.container import compress

MARK = "open('ran', 'w').close()\n"
MAIN = source("import helper\ntw.data('tool.py')\n")


def test_foreign_python_needs_trust_or_the_users_own_copy(lab):
    lab.write("helper.py", MARK)
    lab.write("small.py", source("import helper"))
    play(lab, "small.py", 5, "--record=a.twrec")
    play(lab, "pong", 5, "--record=pong.twrec")
    ran = lab.folder / "ran"
    ran.unlink()
    lab.environment["XDG_DATA_HOME"] = str(lab.folder / "stranger")
    assert replay(lab, "pong.twrec")["verified"] == 5
    refused = lab.call("replay", "a.twrec")
    assert refused.status == 2 and "--trust" in refused.log and not ran.exists()
    assert replay(lab, "a.twrec", "--game=small.py")["verified"] == 5
    assert replay(lab, "a.twrec", "--trust")["verified"] == 5
    ran.unlink()
    lab.write("helper.py", "")
    refused = lab.call("replay", "a.twrec", "--game=small.py")
    assert refused.status == 2 and "'helper.py'" in refused.log and not ran.exists()


@pytest.fixture
def check(tmp_path, monkeypatch):
    """For a user who has recorded small.py, which lies beside an unrelated script."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    (tmp_path / "data").mkdir()
    for path, text in {"small.py": MAIN, "helper.py": "#", "chore.py": MARK}.items():
        (tmp_path / path).write_text(text)
    (tmp_path / "data/tool.py").write_text(MARK)
    remember(tw.load(tmp_path / "small.py"))

    def checked(entry, files, later={}):  # noqa: B006
        def listed(texts):
            return {path: sha256(text.encode()).hexdigest() for path, text in texts.items()}

        segment = records.Segment("start", entry, listed(files), [], [])
        parts = [
            (records.BLOB, sha256(text.encode()).digest() + compress(text.encode()))
            for text in (*files.values(), *later.values())
        ]
        parts += [(records.SEGMENT, records.pack(segment)), (records.KEYFRAME, b"")]
        parts += [(records.FILES, records.pack(listed(later)))]
        path = tmp_path / "a.twrec"
        path.write_bytes(records.header(1, False) + b"".join(records.frame(*p) for p in parts))
        check_trusted(Recording(path), str(tmp_path / "small.py"))

    return checked


def manifest(*systems):
    return {"game.toml": f"name = 'small'\nsystems = {list(systems)}"}


def test_the_users_own_code_and_a_game_with_no_python_pass(check, tmp_path):
    check("game.toml", manifest() | {"scenes/main.lua": "return {}"})
    (tmp_path / "helper.py").write_text("# edited since")
    check("small.py", {"small.py": MAIN, "helper.py": "#"})
    assert len(list((user_folder() / "known-code").iterdir())) == 3


@pytest.mark.parametrize(
    ("entry", "files"),
    [
        ("notes.txt", {"notes.txt": MARK}),
        ("./game.toml", {"./game.toml": MARK}),
        ("chore.py", {"chore.py": MARK}),
        ("data/tool.py", {"data/tool.py": MARK}),
        ("game.toml", manifest("./chore") | {"chore.py": MARK}),
        ("game.toml", manifest("data/tool") | {"data/tool.py": MARK}),
        ("small.py", {"small.py": MAIN, "helper.py": MARK}),
        ("small.py", {"small.py": MAIN, "helper/__init__.py": MARK}),
        ("small.py", {"small.py": MAIN, "platformdirs.py": "#"}),
        ("small.py", {"small.py": MAIN, "data/../chore.py": MARK}),
    ],
)
def test_no_path_or_name_gets_other_code_run(check, entry, files):
    with pytest.raises(tw.ContentError, match="holds Python"):
        check(entry, files)


def test_nor_does_a_file_that_is_listed_later(check):
    with pytest.raises(tw.ContentError, match=r"holds Python \('helper\.py'\)"):
        check("small.py", {"small.py": MAIN}, later={"helper.py": MARK})
