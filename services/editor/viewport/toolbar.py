"""The row above the picture, and its keys."""

from imgui_bundle import imgui

from tickwork.services.editor import widgets
from tickwork.services.editor.viewport.grips import Tool

_TOOL_KEYS: dict[Tool, imgui.Key] = {
    "move": imgui.Key.w,
    "rotate": imgui.Key.e,
    "scale": imgui.Key.r,
}
_GRID_LIMITS = 0.001, 10_000.0


class Toolbar:
    def __init__(self) -> None:
        self.tool: Tool = "move"
        self._snaps, self.shows_hud = False, True
        # By whether the picture is flat: in the units of `Pos`, or in metres.
        self._grids = {True: 8.0, False: 0.5}
        # What was asked for in this picture.
        self.frames = self.goes_home = False

    def grid(self, is_flat: bool) -> float:
        """0 if nothing snaps. Ctrl does the opposite of the tick box."""
        return self._grids[is_flat] * (self._snaps != imgui.get_io().key_ctrl)

    def draw(self, is_flat: bool, has_keys: bool) -> None:
        def is_pressed(key: imgui.Key) -> bool:
            return has_keys and imgui.is_key_chord_pressed(key)

        for tool, key in _TOOL_KEYS.items():
            if imgui.radio_button(tool.title(), tool == self.tool) or is_pressed(key):
                self.tool = tool
            imgui.set_item_tooltip(imgui.get_key_name(key))
            imgui.same_line()
        _, self._snaps = imgui.checkbox("Snap", self._snaps)
        imgui.set_item_tooltip("Or hold Ctrl")
        imgui.same_line()
        imgui.set_next_item_width(widgets.em(3))
        clamps = imgui.SliderFlags_.always_clamp
        _, self._grids[is_flat] = imgui.drag_float(
            "##grid", self._grids[is_flat], 0.05, *_GRID_LIMITS, "%.4g", clamps
        )
        imgui.set_item_tooltip("The side of the grid")
        imgui.same_line()
        _, self.shows_hud = imgui.checkbox("HUD", self.shows_hud)
        imgui.set_item_tooltip("The menus and shapes that the game draws over its world")
        imgui.same_line()
        self.frames = imgui.button("Frame") or is_pressed(imgui.Key.f)
        imgui.set_item_tooltip("F: show the selection, or everything")
        imgui.same_line()
        self.goes_home = imgui.button("Game view") or is_pressed(imgui.Key.g)
        imgui.set_item_tooltip("G: go back to the game's camera")
