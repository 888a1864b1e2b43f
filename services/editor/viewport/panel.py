"""The panel with the game's picture in it."""

import numpy as np
from imgui_bundle import imgui

from tickwork.messages.drawing import AnyShape, GpuShape, Unseen
from tickwork.messages.game import GameInfo
from tickwork.services.editor.bench import Bench, Panel
from tickwork.services.editor.viewport import ink, prefabs, scatters, steering
from tickwork.services.editor.viewport.cameras import FlatCamera
from tickwork.services.editor.viewport.grips import Grip, grip_at, grips_of
from tickwork.services.editor.viewport.picking import OUTLINES_MAX, Chosen, Markers
from tickwork.services.editor.viewport.picture import VIEWS, Picture
from tickwork.services.editor.viewport.pointing import Press, Scene
from tickwork.services.editor.viewport.steering import LEFT, Camera, pointer
from tickwork.services.editor.viewport.toolbar import Toolbar
from tickwork.services.render.camera import Framing
from tickwork.services.render.latest import Latest
from tickwork.services.render.playback import Moment
from tickwork.services.render.window3d import camera_row

_FLAGS = imgui.ButtonFlags_
_ANY_BUTTON = _FLAGS.mouse_button_left | _FLAGS.mouse_button_right | _FLAGS.mouse_button_middle


class Viewport(Panel):
    title, dock = "Viewport", "centre"

    def __init__(self) -> None:
        # None until the user moves it, and so the game's.
        self.camera: Camera | None = None
        # As last drawn, unless the game was playing.
        self.scene: Scene | None = None
        self.toolbar = Toolbar()
        self._press: Press | None = None
        self._aimed = Latest(_aimed)
        self._unseen = Latest(lambda _: self._picture.unseen())
        self._picture: Picture
        self._markers: Markers
        self._chosen: Chosen
        self._framing: Framing | None = None
        self._corner = 0.0, 0.0
        self._asked: object = None

    def views(self, game: GameInfo) -> dict[str, list[str]]:
        return {
            name: fields
            for name, fields in VIEWS.items()
            if fields[0].partition(".")[0] in game.built_in
        }

    def draw(self, bench: Bench) -> None:
        is_flat = camera_row(bench.moment) is None
        if isinstance(self.camera, FlatCamera) != is_flat:
            self.camera = None
        imgui.begin_disabled(bench.is_playing)
        self.toolbar.draw(is_flat, _has_keys(bench))
        imgui.end_disabled()
        room, corner = imgui.get_content_region_avail(), imgui.get_cursor_screen_pos()
        size = max(int(room.x), 1), max(int(room.y), 1)
        bench.stage.painter.fills_target = bool(self.camera) and not bench.is_playing
        if bench.is_playing:
            self.scene, self._press = None, None
            bench.stage.show(size, bench.stage.moment)
            return
        moment = self._aimed(bench.moment, self.camera, self.toolbar.shows_hud)
        bench.stage.show(size, moment)
        imgui.set_cursor_screen_pos(corner)
        imgui.invisible_button("picture", size, _ANY_BUTTON)
        self.scene = self._scene_of(bench, moment)
        area = self.scene.picture.area
        imgui.get_window_draw_list().push_clip_rect(area[:2], area[2:], True)
        try:
            self._draw_over(bench, self.scene)
            self._take_input(bench, self.scene)
        finally:
            imgui.get_window_draw_list().pop_clip_rect()

    def _scene_of(self, bench: Bench, moment: Moment) -> Scene:
        """Each part is kept for as long as what it comes from."""
        stage = bench.stage
        if stage.painter.framing is not self._framing or stage.corner != self._corner:
            self._picture = Picture(bench.game, stage.painter, moment, stage.corner)
            self._markers = Markers.of(self._picture, *self._unseen(bench.moment.views))
            self._framing, self._corner, self._asked = stage.painter.framing, stage.corner, None
        if (bench.revision, bench.selection) != self._asked:
            self._chosen = Chosen.of(bench, self._picture)
            self._asked = bench.revision, list(bench.selection)
        return Scene(self._picture, self._markers, self._chosen, self._grips(bench))

    def _grips(self, bench: Bench) -> list[Grip]:
        tool, placed = self.toolbar.tool, self._chosen.placed
        is_able = {
            "move": bool(placed),
            "rotate": len(placed) > 1 or any(each.turns for each in placed),
            "scale": len(placed) > 1 or any(each.scales for each in placed),
        }
        if not (is_able[tool] and bench.can_edit) or bench.placing:
            return []
        return grips_of(tool, self._picture.lens, self._chosen.rig)

    def _draw_over(self, bench: Bench, scene: Scene) -> None:
        picture, markers, chosen, grips = scene
        scatters.draw_regions(picture, scatters.selected_scatters(bench))
        ink.markers(markers.drawn(bench), ink.PLAIN)
        ink.markers(picture.lens.pixels(chosen.unseen_places), ink.SELECTED)
        ink.lines(chosen.looks.lines(picture.lens), ink.SELECTED)  # type: ignore[arg-type]
        if len(bench.selection) > OUTLINES_MAX:
            words = f"{len(bench.selection):,} selected, of which {len(chosen.placed)} are outlined"
            ink.label(np.add((picture.area[0], picture.area[3]), (10, -28)), words)
        lit: Grip | None = grip_at(grips, pointer()) if imgui.is_item_hovered() else None
        held = self._press.drag if self._press else None
        for grip in reversed(grips):
            ink.grip(grip, grip.axes == held.axes if held else grip is lit)

    def _take_input(self, bench: Bench, scene: Scene) -> None:
        picture, grid = scene.picture, self.toolbar.grid(scene.picture.is_flat)
        is_hovered, is_held = imgui.is_item_hovered(), imgui.is_item_active()
        prefabs.take_drop(bench, picture, grid)
        if imgui.is_key_pressed(imgui.Key.escape):
            bench.placing = ""
        if press := self._press:
            self._press = press if press.goes_on(bench, scene, grid) else None
            if press.drag and press.has_moved:  # the game's camera might follow what is dragged
                self.camera = self.camera or picture.camera
            return
        self._steer(bench, scene, is_hovered, is_held)
        if is_hovered and bench.placing:
            prefabs.offer(bench, picture, grid)
        elif is_hovered and imgui.is_mouse_clicked(LEFT) and not steering.is_steering():
            self._press = Press(bench, scene)

    def _steer(self, bench: Bench, scene: Scene, is_hovered: bool, is_held: bool) -> None:
        picture = scene.picture
        before = self.camera or picture.camera
        after = steering.steered(before, picture.lens, is_hovered, is_held)
        if self.toolbar.frames and len(points := _to_frame(bench, scene)):
            after = after.framing(picture.lens, points, picture.size)  # type: ignore[arg-type]
        if after is not before or self.toolbar.goes_home:
            self.camera = None if self.toolbar.goes_home else after
            bench.is_animated = True


def _aimed(moment: Moment, camera: Camera | None, shows_hud: bool) -> Moment:
    if not shows_hud:
        moment = moment._replace(drawing=[each for each in moment.drawing if not _is_hud(each)])
    return camera.put_in(moment) if camera else moment


def _is_hud(shape: AnyShape) -> bool:
    return not (isinstance(shape, Unseen | GpuShape) or (shape.setting and shape.setting.world))


def _has_keys(bench: Bench) -> bool:
    is_asking = imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
    return not (bench.is_playing or is_asking or imgui.is_any_item_active())


def _to_frame(bench: Bench, scene: Scene) -> np.ndarray:
    picture, recipes = scene.picture, scatters.selected_scatters(bench)
    regions = [scatters.corners_of(sent.head, picture.is_flat) for sent in recipes]
    points = np.concatenate([scene.chosen.extremes, *regions])
    return points if len(points) else picture.looks.extremes()
