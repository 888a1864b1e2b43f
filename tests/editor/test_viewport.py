"""The viewport under a pointer and keys, with a real host behind it."""

import shutil
from math import pi
from pathlib import Path

import numpy as np
import pytest
from editor.viewport_kit import LEFT, MIDDLE, RIGHT, Key, desk_for

from tickwork.messages import editing
from tickwork.services.editor.entity_list import EntityList
from tickwork.services.editor.viewport import scatters
from tickwork.services.editor.viewport.dragging import FOLLOWING_MAX

ROOMS = Path(__file__).parents[2] / "content/games/rooms"
METRE = 32
GUARD = 3 * METRE, -2.5 * METRE
FLAT = """
import tickwork as tw

game = tw.Game("flat", scaling="pixel")
game.prefab("coin", tw.Prefab(tw.Circle(6, "gold")))

@game.start
def start(world):
    world.spawn(tw.Pos(100, 100), tw.Box(60, 60, "red", layer=1))
    world.spawn(tw.Pos(100, 100), tw.Circle(50, "blue"))
    world.spawn(tw.Pos(300, 100))
    style = tw.Style(stretch_x=2, pivot_x=0.1, pivot_y=0.9, flip_y=True)
    world.spawn(tw.Pos(400, 200), tw.Box(60, 40, "#00ff00", angle=0.5), style)
"""
DEEP = """
import tickwork as tw

game = tw.Game("deep", size=(160, 90), pixel_art=False)
game.prefab("crate", tw.Prefab(tw.Transform(), tw.Model("tw:box")))

@game.start
def start(world):
    world.spawn(tw.Transform(-5, 5, -7, yaw=0.6, pitch=-0.5), tw.Camera3D())
    world.spawn(tw.Transform(scale=20), tw.Model("tw:plane", "#5a7038"))
    world.spawn(tw.Transform(y=0.5), tw.Model("tw:box", "orange"))
"""


def written(folder, source):
    (folder / "game.py").write_text(source)
    return folder / "game.py"


def tidied(desk):
    """Back to where each test starts."""
    while desk.bench.status.undo:
        desk.do(editing.Undo())
    desk.bench.selection = []
    desk.tap(Key.g)
    desk.tap(Key.w)
    return desk


class TestRooms:
    @pytest.fixture(scope="class")
    @classmethod
    def opened(cls, tmp_path_factory):
        with desk_for(shutil.copytree(ROOMS, tmp_path_factory.mktemp("game") / "rooms")) as desk:
            desk.do(editing.OpenLevel())
            yield desk

    @pytest.fixture
    def desk(self, opened):
        return tidied(opened)

    def test_a_guard_follows_the_pointer_and_the_drag_is_one_step(self, desk):
        desk.click(desk.pixel(*GUARD))
        assert desk.bench.selection == ["guard-1"]
        with desk.holding(LEFT):
            for x in 2, 1:
                desk.point(desk.pixel(x * METRE, 0))
                assert desk.viewport.scene.chosen.looks.x == pytest.approx([x * METRE], abs=2)
        place = desk.fields("guard-1", "transform")
        assert (place["x"], place["y"]) == pytest.approx((1, 0), abs=0.07)
        assert not desk.do(editing.Undo()).undo
        assert desk.fields("guard-1", "transform")["x"] == 3

    def test_the_selection_follows_into_play_and_back(self, desk):
        desk.bench.selection = ["guard-1"]
        entity = desk.bench.edit(editing.ReadTarget("guard-1")).entity
        desk.do(editing.Play())
        assert desk.bench.selection == [entity]
        desk.do(editing.StopPlaying())
        assert desk.bench.selection == ["guard-1"]

    def test_the_hud_can_be_hidden(self, desk):
        shown = desk.picture()
        desk.viewport.toolbar.shows_hud = False
        rows = np.flatnonzero((desk.picture() != shown)[40:].any(axis=(1, 2))) + 40
        desk.viewport.toolbar.shows_hud = True
        assert len(rows) and rows.max() < desk.pixel(*GUARD)[1]

    def test_escape_calls_a_drag_off(self, desk):
        desk.click(desk.pixel(*GUARD))
        with desk.holding(LEFT):
            desk.point(desk.pixel(0, 0))
            desk.tap(Key.escape)
            desk.point(desk.pixel(9, 9))
        assert (desk.fields("guard-1", "transform")["x"], desk.bench.status.undo) == (3, "")

    def test_what_the_game_adds_to_a_level_is_not_picked(self, desk):
        desk.bench.selection = ["hero"]
        desk.click(desk.pixel(GUARD[0] + 40, GUARD[1] - 30))
        assert desk.bench.selection == []

    def test_placements_follow_a_recipe_and_a_keep_out(self, desk):
        def placements():
            (sent,) = desk.bench.moment.scatters.values()
            return sent.data.tobytes(), scatters.counts_of(sent)

        data, counts = placements()
        desk.click(desk.pixel(*GUARD))
        assert not scatters.selected_scatters(desk.bench)
        with desk.holding(LEFT):
            desk.point(desk.pixel(-3 * METRE, -4 * METRE))
            assert placements()[0] != data
        desk.do(editing.Undo())
        desk.bench.selection = ["ground"]
        desk.do(editing.Change([editing.Set("ground", "scatter_layer", {"cell_size": 48})]))
        assert len(scatters.selected_scatters(desk.bench)) == 1
        assert 0 < placements()[1][0] < counts[0] / 2
        assert placements()[1][1] == counts[1] > 0

    def test_the_camera_gives_way_in_play_and_comes_back(self, desk):
        games = desk.painter.framing.shots[0].eye
        desk.drag(desk.pixel(0, 0), desk.pixel(50, 0), button=MIDDLE)
        own = desk.painter.framing.shots[0].eye
        assert own.x == pytest.approx(games.x - 50, abs=2)
        desk.bench.edit(editing.Play())
        desk.follow(lambda: not desk.frame.paused)
        desk.settle()
        assert desk.painter.framing.shots[0].eye.x == pytest.approx(games.x, abs=5)
        desk.bench.edit(editing.StopPlaying())
        desk.follow(lambda: desk.frame.paused)
        desk.settle()
        assert desk.painter.framing.shots[0].eye == own


class TestFlat:
    @pytest.fixture(scope="class")
    @classmethod
    def opened(cls, tmp_path_factory):
        with desk_for(written(tmp_path_factory.mktemp("game"), FLAT)) as desk:
            yield desk

    @pytest.fixture
    def desk(self, opened):
        return tidied(opened)

    def kinds(self, desk):
        found = [desk.bench.edit(editing.ReadTarget(each)) for each in desk.bench.selection]
        return [" ".join(sorted(each.components.keys() - {"Pos"})) for each in found]

    def test_clicks_go_down_a_pile_and_shift_adds_a_marker(self, desk):
        desk.click(desk.pixel(90, 90))
        assert self.kinds(desk) == ["Box"]
        desk.tap(LEFT)
        assert self.kinds(desk) == ["Circle"]
        with desk.holding(Key.mod_shift):
            desk.click(desk.pixel(302, 101))
        assert self.kinds(desk) == ["Circle", ""]

    def test_what_is_picked_is_what_is_painted(self, desk):
        painted, picture = desk.picture()[..., :3], desk.viewport.scene.picture
        pixels = np.random.default_rng(1).uniform(
            desk.pixel(340, 150), desk.pixel(540, 330), (400, 2)
        )
        pixels = pixels.astype(int)
        is_green = (painted[pixels[:, 1], pixels[:, 0]] == (0, 255, 0)).all(axis=1)
        is_picked = [len(picture.looks.under(picture.lens, each + 0.5)) > 0 for each in pixels]
        assert is_green.sum() > 30
        assert is_picked == is_green.tolist()

    def test_a_box_selects_several_which_turn_about_their_middle(self, desk):
        desk.drag(desk.pixel(60, 60), desk.pixel(320, 140))
        assert sorted(self.kinds(desk)) == ["", "Box"]
        desk.tap(Key.e)
        with desk.holding(Key.mod_ctrl):
            desk.drag(desk.pixel(272, 100), desk.pixel(250, 150), desk.pixel(203, 172))
        places = sorted(tuple(desk.fields(each, "Pos").values()) for each in desk.bench.selection)
        assert sorted(np.round(places).tolist()) == [[200, 0], [200, 200]]

    def test_an_arm_or_a_key_holds_a_move_to_one_axis_and_ctrl_snaps(self, desk):
        desk.click(desk.pixel(100, 100))
        (box,) = desk.bench.selection
        with desk.holding(Key.mod_ctrl):
            desk.drag(desk.grip(0), np.add(desk.grip(0), (29, 50)))
        assert desk.fields(box, "Pos") == {"x": 128, "y": 100}
        desk.point(start := desk.grip())
        with desk.holding(LEFT):
            desk.point(start + 40)
            desk.tap(Key.y)
        assert desk.fields(box, "Pos") == {"x": 128, "y": 140}

    def test_a_crowd_is_moved_when_the_drag_ends(self, desk):
        crowd = [editing.AddPrefab("coin", [200, 250])] * (FOLLOWING_MAX + 1)
        desk.do(editing.Change(crowd))
        desk.drag(desk.pixel(180, 230), desk.pixel(220, 270))
        assert len(desk.bench.selection) == len(crowd)
        desk.point(desk.grip())
        with desk.holding(LEFT):
            desk.point(desk.pixel(230, 250))
            assert desk.fields(desk.bench.selection[0], "Pos")["x"] == 200
        assert set(desk.bench.moment.views["Circle"]["Pos.x"].tolist()) == {100, 230}

    def test_an_arm_scales_one_side(self, desk):
        desk.click(desk.pixel(100, 100))
        desk.tap(Key.r)
        desk.drag(desk.grip(0), np.add(desk.grip(0), (36, 0)))
        looks = desk.viewport.scene.chosen.looks
        assert (*looks.half_x, *looks.half_y) == pytest.approx((45, 30))

    def test_the_wheel_zooms_about_the_pointer_and_f_frames(self, desk):
        desk.click(at := desk.pixel(100, 100))
        revision = desk.bench.status.revision
        desk.io.add_mouse_wheel_event(0, 3)
        desk.settle()
        assert desk.pixel(100, 100) == pytest.approx(at, abs=1.5)
        assert desk.pixel(200, 100)[0] - at[0] == pytest.approx(100 * 1.2**3, abs=1.5)
        desk.tap(Key.f)
        middle = np.reshape(desk.viewport.scene.picture.area, (2, 2)).mean(axis=0)
        assert desk.pixel(100, 100) == pytest.approx(middle, abs=1)
        assert desk.bench.status.revision == revision

    def test_a_prefab_is_placed_by_a_click_or_a_drop(self, desk):
        row = np.array([30, 38])
        desk.click(row)
        desk.click(desk.pixel(200, 300))
        assert desk.fields(*desk.bench.selection, "Pos") == {"x": 200, "y": 300}
        desk.drag(row, row + 20, desk.pixel(250, 280))
        assert desk.fields(*desk.bench.selection, "Pos") == {"x": 250, "y": 280}
        assert "Circle" in self.kinds(desk)[0] and not desk.bench.placing


def test_in_3d_a_new_entity_gets_a_transform(tmp_path, monkeypatch):
    monkeypatch.setattr("editor.viewport_kit.Prefabs", EntityList)
    with desk_for(written(tmp_path, DEEP)) as desk:
        desk.click(np.array([24, 16]))
        desk.io.add_input_characters_utf8("model")
        desk.settle()
        desk.tap(Key.enter)
        made = desk.bench.edit(editing.ReadTarget(desk.bench.selection[0]))
        assert set(made.components) == {"Model", "Transform"}


def test_in_3d_a_box_is_moved_turned_and_built_on_while_the_camera_roams(tmp_path):
    with desk_for(written(tmp_path, DEEP)) as desk:
        desk.drag(at := desk.pixel(0, 0, 0), np.add(at, (30, 10)), button=MIDDLE)
        assert desk.viewport.camera.yaw == pytest.approx(0.6 - 0.15)
        eye = desk.viewport.camera.eye
        with desk.holding(RIGHT):
            desk.tap(Key.w)
        assert (desk.viewport.camera.eye - eye) @ desk.viewport.camera.turn[2] > 0
        desk.click(desk.pixel(0, 0.5, 0))
        (box,) = desk.bench.selection
        with desk.holding(Key.mod_ctrl):
            desk.drag(desk.pixel(0, 1.5, 0), desk.pixel(0, 2.5, 0))
            assert [desk.fields(box, "Transform")[axis] for axis in "xyz"] == [0, 1.5, 0]
            desk.io.add_key_event(Key.mod_ctrl, False)
            desk.tap(Key.e)
            desk.io.add_key_event(Key.mod_ctrl, True)
            (ring,) = [each.line for each in desk.viewport.scene.grips if each.axes == (1,)]
            desk.drag(ring[18], ring[24])
        assert desk.fields(box, "Transform")["yaw"] == pytest.approx(pi / 4)
        desk.click((30, 38))
        desk.click(desk.pixel(0, 2, 0))
        placed = desk.fields(*desk.bench.selection, "Transform")
        assert [placed[axis] for axis in "xyz"] == pytest.approx([0, 2, 0], abs=0.1)
        # A prefab has a `Pos` too, which must not take the handles.
        assert desk.viewport.scene.chosen.rig.pivot == pytest.approx([0, 2, 0], abs=0.1)
