"""From files to a game, and what is said when they are wrong."""

import pytest

import tickwork as tw
from tickwork.content.files import Content
from tickwork.hosts.authoring.loading import load_content

HEAD = "import tickwork as tw\ngame = tw.Game('one')\n"
PARTS = """
import dataclasses
import tickwork as tw

@dataclasses.dataclass
class Item:
    weight: int = 1

class Bag(tw.State):
    items: list = []
"""
USER = f"""{HEAD}
from parts import Bag, Item

@game.start
def start(bag: Bag):
    bag.items.append(Item())
"""
MANIFEST = """name = "café"
players = 2
[axes]
move = [{ keys = ["A", "d"], pad = "left_x" }, { keys = ["left", "right"], player = 1 }]
[buttons]
fire = { keys = ["space", "Left Shift"], player = 0 }
[host_keys]
escape = "Stop"
r = ""
[components.Health]
points = 3
owner = { type = "entity" }
speed = { type = "f32", default = 1.5 }
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def as_notepad_saves(text):
    return text.replace("\n", "\r\n").encode("utf-8-sig")


@pytest.mark.parametrize("save", [str, as_notepad_saves])
@pytest.mark.parametrize("name", ["main.py", "random.py", "my game.py"])
def test_a_file_is_a_game_with_the_modules_beside_it(tmp_path, name, save):
    write(tmp_path, {name: save(USER), "parts.py": save(PARTS)})
    first, second = tw.load(tmp_path / name), tw.load(tmp_path / name)
    assert first.world().hash() == second.world().hash()
    assert {"Bag", "Item"} <= first.types.keys()


def test_a_folder_is_found_by_its_entry_file(tmp_path):
    for entry in ("main.py", "shooter.py"):
        assert tw.load(write(tmp_path / entry[0] / "shooter", {entry: HEAD})).name == "one"


def test_an_unguarded_run_does_not_start_a_run(tmp_path):
    assert tw.load(write(tmp_path, {"main.py": HEAD + "game.run()\n1 / 0"})).name == "one"


@pytest.mark.parametrize("save", [str, as_notepad_saves])
def test_a_manifest_declares_controls_and_components(tmp_path, save):
    info = tw.load(write(tmp_path, {"game.toml": save(MANIFEST)})).info()
    assert (info.name, info.controls) == ("café", {"fire": "button", "move": "axis"})
    assert {(b.control, b.player, b.key or b.pad, b.scale) for b in info.bindings} == {
        ("move", 0, "a", -1), ("move", 0, "d", 1), ("move", 1, "left", -1), ("move", 1, "right", 1),
        ("move", 0, "left_x", 1), ("move", 1, "left_x", 1),
        ("fire", 0, "space", 1), ("fire", 0, "left_shift", 1),
    }  # fmt: skip
    assert info.host_keys == {
        "f3": "toggle_meters",
        "f11": "toggle_fullscreen",
        "f12": "photograph",
        "p": "toggle_pause", "n": "step", "escape": "stop", "f5": "save", "f9": "load",
    }  # fmt: skip
    assert {name: (f.dtype, f.default) for name, f in info.components["Health"].items()} == {
        "points": ("<i8", 3), "owner": ("<i8", None), "speed": ("<f4", 1.5),
    }  # fmt: skip


def test_a_list_of_keys_is_one_a_player_unless_a_player_is_named():
    game = tw.Game("two", players=2)
    game.button("fire", keys=["f", "p"])
    game.button("jump", keys=["j", "k"], player=1)
    assert [(b.key, b.player) for b in game.bindings] == [("f", 0), ("p", 1), ("j", 1), ("k", 1)]
    assert "p" not in game.info().host_keys


def test_each_plug_in_of_a_folder_runs_once_in_order(tmp_path):
    plugin = (
        "import tickwork as tw\n{0} = tw.Plugin()\n{0}.system(lambda world: world.emit('{0}'))\n"
    )
    files = {
        "game.toml": 'name = "x"\nsystems = ["code/first.py", "second"]',
        "code/first.py": plugin.format("a"),
        "second.py": plugin.format("b") + plugin.format("c") + "c.use(b)",
    }
    events = tw.load(write(tmp_path, files)).world().step().events
    assert [event.name for event in events] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sise = [1, 1]", "no setting 'sise'. Did you mean 'size'"),
        ("size = [0, 1]", "size must be two whole numbers"),
        ("players = '2'", "players: Expected `int`"),
        ("background = 'blak'", "background: .* Did you mean 'black'"),
        ("size = big", r"not valid TOML.*line 2"),
        ("systems = ['../up.py']", r"systems: there is no \.\./up\.py"),
        ("[buttons]\nfire = { keys = 'spase' }", r"buttons\.fire: .* Did you mean 'space'"),
        ("[buttons]\nfire = { key = 'x' }", r"buttons\.fire: .* Did you mean 'keys'"),
        ("[axes]\nmove = { keys = 'a' }", r"axes\.move: .*\(negative, positive\)"),
        ("[axes]\nmove = { pad = 'left_x', player = 1 }", r"axes\.move: .*from 0 to 0"),
        ("[host_keys]\nq = 'quit'", r"host_keys\.q: there is no action 'quit'"),
        ("[components.A]\nx = { type = 'flot' }", r"components\.A\.x\.type: .* mean 'float'"),
        ("[components.A]\nx = { type = 'u8', default = 256 }", r"A\.x cannot be set to 256"),
        ("[components.A]\nfrom = 1", r"components\.A\.from: 'from' .* Rename"),
        ("[components.Pos]\nz = 1", r"components\.Pos: two classes are named 'Pos'"),
    ],
)
def test_a_manifest_error_has_file_place_and_cause(tmp_path, line, message):
    with pytest.raises(tw.ContentError, match=message) as caught:
        tw.load(write(tmp_path, {"game.toml": f"name = 'x'\n{line}"}))
    assert str(caught.value).startswith(f"{tmp_path / 'game.toml'}: ")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "def f(:", r"main\.py:3: "),
        (HEAD + "game.button('a', keys='ctrl')", r"main\.py:3: there is no key 'ctrl'"),
        (HEAD + "import broken", r"broken\.py:2: ZeroDivisionError"),
        (HEAD + "class A(tw.Component):\n  x: list", r"main\.py: A\.x: a component cannot hold"),
        (HEAD + "@game.system\ndef wait():\n  yield", r"main\.py:3: wait cannot yield"),
        ("x = 1", r"main\.py: it makes 0 games"),
        (b"x = '\xe9'", r"main\.py:1: .*utf-8"),
    ],
)
def test_a_python_error_has_file_and_line(tmp_path, text, message):
    with pytest.raises(tw.ContentError, match=message):
        tw.load(write(tmp_path, {"main.py": text, "broken.py": "\n1 / 0"}))


def test_a_name_that_is_no_game_gets_a_remedy(tmp_path):
    with pytest.raises(tw.ContentError, match="Did you mean 'pong'"):
        tw.load("pongg")
    with pytest.raises(tw.ContentError, match=r"has no game\.toml"):
        tw.load(tmp_path)


def test_content_is_pinned_against_later_edits(tmp_path):
    files = {"main.py": USER, "parts.py": PARTS, "Images/foes/Bat.PNG": b"old", "notes.txt": ""}
    game = tw.load(write(tmp_path, files | {"Images/.hidden.png": ""}))
    before = game.info().files
    assert before.keys() == {"main.py", "parts.py", "images/foes/Bat.png"}
    write(tmp_path, dict.fromkeys([*files, "Images/new.png"], "1 / 0"))
    assert game.info().files == before
    pinned = Content(None, {path: game.content.read(path) for path in before})
    assert pinned.read("images/foes/Bat.png") == b"old"
    assert load_content(pinned, "main.py").world().hash() == game.world().hash()


def test_an_asset_cannot_link_outside_the_folder(tmp_path):
    write(tmp_path, {"private.png": "", "game/main.py": HEAD, "game/images/a.png": ""})
    (tmp_path / "game/images/b.png").symlink_to(tmp_path / "private.png")
    with pytest.raises(tw.ContentError, match=r"b\.png: it links outside"):
        tw.load(tmp_path / "game")


def test_a_data_file_is_pinned_by_its_first_read_and_must_lie_in_its_folder(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/a.txt").write_text("first")
    script = "import tickwork as tw\ngame = tw.Game('x')\nread = lambda name: tw.data(name)"
    (tmp_path / "main.py").write_text(script)
    read = tw.load(tmp_path).namespaces[0]["read"]
    assert read("a.txt") == b"first"
    (tmp_path / "data/a.txt").write_text("second")
    assert read("a.txt") == b"first"
    for name in ("../main.py", str(tmp_path / "main.py")):
        with pytest.raises(tw.ContentError, match="leads out"):
            read(name)


def test_a_manifest_that_would_hide_main_py_is_refused(tmp_path):
    with pytest.raises(tw.ContentError, match=r"game\.toml.*does not run its main\.py"):
        tw.load(write(tmp_path, {"main.py": HEAD, "game.toml": 'name = "one"'}))


def test_several_plug_ins_are_used_in_one_call_and_in_order():
    game, first, second = tw.Game("both"), tw.Plugin(), tw.Plugin()
    first.start(lambda: None)
    second.start(lambda: None)
    game.use(second, first)
    assert game.starts == second.starts + first.starts
