"""Editing the live world of real runs."""

import math

import pytest
from editing.bench import Editor, Refusal, edit, write_yard

import tickwork as tw
from tickwork.messages import editing as e
from tickwork.messages import protocol
from tickwork.messages.orders import Ref


def test_a_paused_world_is_edited_undone_saved_and_recorded(lab):
    game, _ = write_yard(lab)
    editor = edit(lab, game, "--record", "a.twrec", level=None)
    before = editor.run.act("pause")
    (dog,), (hero,) = editor.find("Chaser"), editor.find("Box")
    editor.change(e.Move([hero], 5, 6), e.Set(hero, "Box", {"color": "red"}))
    assert editor.entity(hero)["Pos"] == {"x": 325, "y": 6}
    with pytest.raises(Refusal, match="no field 'z'"):
        editor.change(e.Move([dog], 1), e.Set(hero, "Pos", {"z": 1}))
    editor(e.Undo())
    assert (editor.run.act("pause").tick, editor.hash()) == (before.tick, before.hash)

    editor(e.Redo())
    editor.change(e.Delete([hero]))
    assert editor.find("Box") == [] and editor.record(dog)["Chaser"]["target"] is None
    editor(e.Undo())
    (hero,) = editor.find("Box")
    assert editor.entity(dog)["Chaser"]["target"] == Ref(hero)
    editor(e.Undo())
    assert editor.entity(hero)["Pos"] == {"x": 320, "y": 0}

    (cart,) = editor.change(e.AddPrefab("cart", [10, 20])).made
    (wheel,) = editor.find("Child")
    editor.change(e.Turn([cart], math.pi / 2), e.Move([hero], 1))
    editor.change(e.Move([wheel], 0, 2))
    assert editor.entity(wheel)["Pos"] == pytest.approx({"x": 10, "y": 25}, abs=1e-4)
    (ship,) = editor.change(e.Add({"Transform": {}}, at=[1, 2, 3])).made
    editor.change(e.Turn([ship], 0.5, "x", about=[1, 2, 3]), e.Scale([ship], z=2))
    turned = {"x": 1, "y": 2, "z": 3, "yaw": 0, "pitch": -0.5, "roll": 0, "scale": 2}
    assert editor.entity(ship)["Transform"] == pytest.approx(turned, abs=1e-6)

    file = lab.folder / "live.world.json"
    assert not editor(e.Save(str(file))).unsaved
    assert len(tw.worlds.read(tw.load(game), file).entities) == 5
    edited = editor.hash()
    editor(e.Play())
    x = editor.entity(dog)["Pos"]["x"]
    status = editor(e.ReadStatus())
    # One request, and no jump.
    assert editor.change(e.Set(dog, "Chaser", {"speed": -500})).revision == status.revision + 1
    assert editor.entity(dog)["Chaser"]["speed"] == -500
    with pytest.raises(Refusal, match="nobody"):
        editor.change(e.Attach(dog, "Sprite", {"image": "nobody"}))
    editor.run.until(lambda: editor.entity(dog)["Pos"]["x"] < x - 1000)
    editor(e.Undo())
    assert editor.entity(dog)["Chaser"]["speed"] == 1 and editor.entity(dog)["Pos"]["x"] < 0
    assert editor(e.StopPlaying()).undo == "Turn" and editor.hash() == edited

    assert "malformed" in editor.guest.ask(protocol.Edit({"type": "Change"})).error
    follower = editor.run.guest("onlooker", "follower")
    assert "only a source" in follower.ask(protocol.Edit(e.Undo())).error
    follower.close()
    editor.run.act("step", 3)
    last = editor.hash()
    editor.run.act("stop")
    assert lab.call("replay", "a.twrec", "--json").result["hash"] == last


def test_a_replay_is_read_and_not_edited(lab):
    game, _ = write_yard(lab)
    flags = "--profile", "server", "--unpaced", "--ticks", 3000, "--record", "a.twrec"
    assert lab.call("run", game, *flags).status == 0
    run = lab.start("replay", "a.twrec", "--profile", "server")
    run.act("pause")
    editor = Editor(run)
    (hero,) = editor.find("Box")
    assert editor(e.Locate([hero]))[0].x == 320 and "replay" in editor(e.ReadStatus()).locked
    with pytest.raises(Refusal, match="replay"):
        editor.change(e.Move([hero], 1))
