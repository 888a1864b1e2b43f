"""Prefab files under the command line."""

from travel.kit import edit

MAIN = """
import sys
import tickwork as tw

game = tw.Game("drip")

@game.system
def drip(world: tw.World):
    drop = tw.Prefab("drop").spawn(world)
    if tw.family.child(drop, "shine")[tw.Circle].radius == 7:
        sys.exit()
    world.first(tw.Circle) and tw.family.destroy(drop)
"""
DROP = "Circle = 4\nchildren.shine.Circle = 1\n"


def write(lab, drop):
    (lab.folder / "drip/prefabs").mkdir(parents=True)
    (lab.folder / "drip/main.py").write_text(MAIN)
    (lab.folder / "drip/prefabs/drop.toml").write_text(drop)
    return lab.folder / "drip"


def test_check_names_the_file_and_the_place(lab):
    result = lab.call("check", write(lab, DROP.replace("shine.Circle", "shine.Circel")))
    assert result.status == 2
    assert "drop.toml: children.shine: Circel: the game has no component" in result.log


def test_an_edit_reaches_later_spawns_and_the_recording_keeps_both(lab):
    game = write(lab, DROP)
    run = lab.run(game, "server", "--watch", "--record", "a.twrec")
    edit(game / "prefabs/drop.toml", "= 1", "= 7")
    assert run.wait().status == 0
    assert "Reloaded" in run.log
    assert lab.call("replay", "a.twrec", "--trust").status == 0
