"""Editing a level's document in real runs."""

import json
import random
import signal

import pytest
from editing.bench import RECORDS, YARD, Editor, Refusal, edit, write_yard

import tickwork as tw
from tickwork.hosts.editing.showing import REBUILT_MAX
from tickwork.hosts.supervision.plan import Act
from tickwork.messages import editing as e
from tickwork.messages import protocol
from tickwork.messages.orders import Ref
from tickwork.ops.live import request

CROWD = [{"id": f"post-{n}", "components": {"Pos": {"x": n}}} for n in range(REBUILT_MAX + 50)]


def test_a_guard_of_rooms_is_moved_in_the_worlds_terms_and_played(lab):
    editor = edit(lab, "rooms", "--record", "a.twrec", level="first-room")
    assert (editor.opened.level, editor.opened.path) == ("first-room", "")
    guard = editor(e.Identify(editor.find("Guard")))[0]
    (was,), written, first = editor(e.Locate([guard])), editor.record(guard), editor.hash()
    assert editor.entity(guard)["Pos"] == {"x": was.x, "y": was.y}
    for share in 0.25, 0.5, 1:
        editor.change(e.Move([guard], 64 * share, -32 * share), e.Turn([guard], share), gesture=7)
    at, moved = editor.record(guard)["transform"], editor.hash()
    old = written["transform"]
    assert (at["x"], at["y"], at["rotation"]) == (old["x"] + 2, old["y"] + 1, old["rotation"] - 1)
    assert editor.entity(guard)["Pos"] == {"x": was.x + 64, "y": was.y - 32}
    assert editor.entity(guard)["Sprite"]["angle"] == was.angle + 1
    assert (editor(e.Undo()).undo, editor.hash()) == ("", first)
    assert editor(e.Redo()).unsaved and editor.hash() == moved

    hero = editor(e.Identify(editor.find("Hero")))[0]
    for wrong, said in [
        (e.Delete([hero]), "must have one"),
        (e.Duplicate([hero]), "at most 1"),
        (e.Set(guard, "enemy", {"health": 0}), "out of range"),
        (e.Rename(guard, "No Good"), "matches"),
        (e.Detach(guard, "transform"), "no entity may be made of"),
    ]:
        with pytest.raises(Refusal, match=said):
            editor.change(e.Move([guard], 1), wrong)
    with pytest.raises(Refusal, match="sample"):
        editor(e.Save())
    assert editor(e.Play()).playing
    editor.run.until(lambda: editor.entity(guard)["Pos"]["x"] != was.x + 64)
    assert not editor(e.StopPlaying()).playing and editor.hash() == moved

    file = lab.folder / "first-room.world.json"
    assert editor(e.Save(str(file))).path == str(file)
    editor.run.act("stop")
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == moved
    flags = "--level", file, "--ticks", 1, "--profile", "server", "--json"
    assert lab.call("run", "rooms", *flags).result["hash"] == moved


def any_edit(rng, ids):
    one, other = rng.choice(ids), rng.choice(ids)
    return rng.choice(
        [
            e.Move([one, other], rng.uniform(-9, 9), rng.random()),
            e.Turn([one], rng.random(), about=[3, 4]),
            e.Scale([one], 1.5, 0.7),
            e.Set(one, "Chaser", {"target": other, "friends": [one, other], "tag": "AAE="}),
            e.Attach(one, rng.choice(["Chaser", "Circle", "Box"])),
            e.Attach(one, "Child", {"parent": other}),
            e.Detach(one, rng.choice(["Chaser", "Box"])),
            e.Add({"Pos": {}, "Circle": {"color": "#FF0000"}}, at=[rng.random(), 2]),
            e.AddPrefab("cart", [5, 6]),
            e.Duplicate([one, other]),
            e.Rename(one, f"new-{rng.randrange(9)}", "Néw"),
            e.Delete([one]),
        ]
    )


@pytest.mark.parametrize("crowd", [[], CROWD], ids=["rebuilt", "direct"])
def test_undoing_everything_restores_the_bytes(lab, crowd):
    game, file = write_yard(lab, RECORDS + crowd)
    assert lab.call("world", "migrate", file).status == 0
    editor, rng, first, loaded = edit(lab, game), random.Random(4), file.read_bytes(), tw.load(game)

    def saved():
        editor(e.Save())
        return file.read_bytes()

    def own_ids():
        return [id for id in editor.ids() if not id.startswith("post")] or ["post-1"]

    states = [first]
    for _ in range(50):
        try:
            editor.change(any_edit(rng, own_ids()))
        except Refusal:
            assert not editor(e.ReadStatus()).unsaved
        if (data := saved()) != states[-1]:
            states.append(data)
    assert len(states) > 20
    assert tw.worlds.encode(loaded, tw.worlds.read(loaded, file)) == states[-1]

    # However it got there, the world is the one that the file gives.
    built = tw.worlds.capture(tw.Playtest(tw.load(game)).world)
    request(editor.run.folder, Act("save", target=str(lab.folder / "seen.save")))
    seen = tw.worlds.capture(loaded.load(lab.folder / "seen.save"))
    assert [each.id for each in seen.entities] == [each.id for each in built.entities]
    for ours, theirs in zip(seen.entities, built.entities, strict=True):
        assert ours == theirs or "Child" in theirs.components

    editor(e.CloseLevel())
    editor(e.OpenLevel())
    for data in reversed(states[:-1]):
        editor(e.Undo())
        assert saved() == data
    assert not editor(e.ReadStatus()).undo
    for _ in states[1:]:
        editor(e.Redo())
    assert saved() == states[-1]


def test_no_edit_is_lost_to_a_kill(lab):
    game, file = write_yard(lab)
    editor, first = edit(lab, game), file.read_bytes()
    editor.change(e.Rename("hero", "ada"))
    editor.change(e.Move(["dog"], 5))
    edited = editor.hash()
    editor.run.signal("kernel", signal.SIGKILL)
    editor.run.until_restarted("kernel")
    assert editor.hash() == edited
    editor = Editor(editor.run, "again")
    status = editor(e.ReadStatus())
    assert (status.level, status.unsaved, status.undo) == ("yard", True, "Move")
    editor.change(e.Move(["dog"], 5))
    other = edit(lab, game, level=None)
    with pytest.raises(Refusal, match="another run"):
        other(e.OpenLevel())
    editor.run.process.kill()
    (draft,) = lab.folder.glob("data/**/*.edits")
    with draft.open("ab") as torn:
        torn.write(b"\xff\0\0\0half")

    def reopened():
        try:
            return other(e.OpenLevel())
        except Refusal:
            return None

    assert "come back" in other.run.until(reopened).notice and file.read_bytes() == first
    assert other.record("dog")["Pos"]["x"] == 50
    assert other.record("dog")["Chaser"]["target"] == "ada"
    assert [other(e.Undo()).unsaved for _ in range(3)] == [True, True, False]


def test_a_file_that_changed_is_not_overwritten_unasked(lab):
    game, file = write_yard(lab)
    editor = edit(lab, game)
    editor.change(e.Delete(["hero"]))
    assert editor.record("dog")["Chaser"]["target"] is None
    file.write_text(theirs := json.dumps({"version": 1, "entities": RECORDS + CROWD[:1]}))
    other = lab.write("other.world.json", "mine")
    for path, said in ("", "changed on disk"), (other, "already"), (game / "main.py", "ends with"):
        with pytest.raises(Refusal, match=said):
            editor(e.Save(str(path)))
    assert (file.read_text(), other.read_text()) == (theirs, "mine")
    assert not editor(e.Revert()).unsaved and editor.ids() == ["dog", "hero", "post-0"]
    assert editor(e.Undo()).unsaved
    file.write_text("{")
    assert not editor(e.Save(overwrite=True)).unsaved
    assert [each["id"] for each in json.loads(file.read_text())["entities"]] == ["dog"]

    for junk in Ref(3), {"a": 1}, [[7]], float("nan"), "nobody":
        for then in [], [e.Duplicate(["dog"])]:
            with pytest.raises(Refusal):
                editor.change(e.Set("dog", "Chaser", {"target": junk}), *then)
        with pytest.raises(Refusal):
            editor.change(e.Set("dog", "Pos", {"x": junk}), e.Move(["dog"], 1))
    editor.change(e.Move(["dog"], 5), gesture=1)
    assert editor.change(gesture=1).undo == "Delete" and editor.entity("dog")["Pos"]["x"] == 40


def test_a_game_that_spawns_the_file_itself_and_fails_on_an_edit(lab):
    start = """
@game.start
def start(world: tw.World) -> None:
    made = tw.worlds.spawn(world, "yard")
    made["hero"].add(tw.Circle(8))
"""
    game, _ = write_yard(lab, code=YARD.replace('game.levels(first="yard")', "") + start)
    editor = edit(lab, game)
    editor.change(e.Scale(["hero"], 2, 3))
    assert len(editor.find("Box")) == 1 and editor.entity("hero")["Box"]["height"] == 24
    before = editor.hash()
    with pytest.raises(Refusal, match="KeyError"):
        editor.change(e.Rename("hero", "ada"))
    assert (editor.hash(), editor.ids()) == (before, ["dog", "hero"])


def test_a_level_behind_a_title_screen_is_edited_from_where_play_reached_it(lab):
    title = """
class Seen(tw.State):
    title: bool = False

@game.system
def start_late(world: tw.World) -> None:
    if world.tick == 5:
        world[Seen].title = True
        tw.levels.load(world, "yard")
"""
    game, _ = write_yard(lab, code=YARD.replace('game.levels(first="yard")', "") + title)
    editor = edit(lab, game, level=None)
    editor.run.until(lambda: editor.find("Chaser"))
    played = editor.hash()
    editor(e.OpenLevel())
    editor.change(e.Move(["dog"], 5))
    assert editor.entity("dog")["Pos"]["x"] == 45 and len(editor.find("Chaser")) == 1
    assert editor.guest.ask(protocol.ReadState("Seen")).value == {"title": True}
    with pytest.raises(Refusal, match="the limit"):
        editor.change(e.Move(["dog"] * (e.TARGETS_MAX + 1), 1))
    assert not editor(e.CloseLevel()).level and editor.hash() == played
    assert editor(e.OpenLevel()).unsaved


def test_a_place_is_checked_as_it_is_declared():
    part = tw.worlds.Part(tw.Box, place=tw.worlds.Place(scale_x="widht"))
    with pytest.raises(tw.ContentError, match="Did you mean 'width'"):
        tw.worlds.Schema("a", {"box": part})


def test_a_given_file_is_the_one_edited_and_a_pack_is_not_written(lab):
    game, file = write_yard(lab)
    assert lab.call("pack", game, "--out", "yard.twpack").status == 0
    pack = lab.folder / "yard.twpack"
    packed, given = pack.read_bytes(), lab.write("my own.world.json", file.read_text())
    editor = edit(lab, pack, "--trust", "--level", given)
    assert (editor.opened.level, editor.opened.path) == ("my own", str(given))
    editor.change(e.Move(["dog"], 1))
    assert editor(e.OpenLevel("yard")).path == "" and editor.record("dog")["Pos"]["x"] == 40
    with pytest.raises(Refusal, match="a pack is never written"):
        editor(e.Save(overwrite=True))
    status = editor(e.OpenLevel("my own"))
    assert (status.path, status.unsaved, pack.read_bytes()) == (str(given), True, packed)


def test_edits_outlast_a_reload_of_the_game(lab):
    game, _ = write_yard(lab)
    editor = edit(lab, game, "--watch")
    editor.change(e.Move(["dog"], 1))
    (game / "main.py").write_text(YARD.replace("= 1.0", "= 2.0"))
    editor.run.until_logged("Reloaded")
    editor = Editor(editor.run, "again")
    assert editor.change(e.Move(["dog"], 1)).unsaved
    dog = editor.entity("dog")
    assert (dog["Pos"]["x"], dog["Chaser"]["speed"]) == (42, 2)


def test_a_drag_in_a_large_level_reaches_its_file_its_search_and_the_game(lab):
    code = (
        YARD
        + """
@game.system
def again(world: tw.World) -> None:
    if world.tick == 3:
        tw.levels.load(world, "yard")
"""
    )
    game, file = write_yard(lab, RECORDS + CROWD, code)
    editor = edit(lab, game, "--record", "a.twrec")
    assert editor(e.ListRecords(search="BOX")).total == 1
    assert editor.change(e.Move(["hero"], 1, 0), gesture=1).unsaved
    assert not editor.change(gesture=1).unsaved
    for x in 1, 2, 3:
        editor.change(e.Move(["hero"], x, 0), gesture=2)
    assert not editor(e.Save()).unsaved
    saved = {each["id"]: each["components"] for each in json.loads(file.read_text())["entities"]}
    assert saved["hero"]["Pos"]["x"] == 323

    editor.change(e.Duplicate(["hero"]))
    assert [row.id for row in editor(e.ListRecords(search="BOX")).rows] == ["hero", "hero-2"]
    editor.change(e.Delete(["hero-2"]))
    editor.change(e.Move(["hero"], 7, 0), gesture=3)
    first = editor.find("Box")
    editor.run.act("resume")
    editor.guest.follow(lambda: editor.find("Box") not in (first, []), "the level to begin again")
    assert editor.guest.ask(protocol.ReadEntity(editor.find("Box")[0])).value["Pos"]["x"] == 330
    editor.run.act("stop")
    assert lab.call("replay", "a.twrec").status == 0
