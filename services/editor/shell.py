"""What surrounds the panels: the menus, the toolbar, the docks and the status line."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from imgui_bundle import imgui

from tickwork.messages import editing
from tickwork.messages.errors import ProtocolError
from tickwork.services.editor import actions, theme, widgets
from tickwork.services.editor.actions import Action
from tickwork.services.editor.bench import Bench, Dock, Panel
from tickwork.services.editor.dialogs import Dialogs

_LIVE = "The live world"
_BAR = imgui.WindowFlags_.no_scrollbar | imgui.WindowFlags_.no_scroll_with_mouse
# Each is cut from what is left of another: the side, and its share.
_SPLITS: list[tuple[Dock, Dock, imgui.Dir, float]] = [
    ("right", "centre", imgui.Dir.right, 0.24),
    ("left", "centre", imgui.Dir.left, 0.25),
    ("below", "centre", imgui.Dir.down, 0.28),
    ("left_below", "left", imgui.Dir.down, 0.28),
]


class Shell:
    def __init__(self, panels: Sequence[Panel]) -> None:
        self.panels, self.dialogs = panels, Dialogs()
        self._closed: set[str] = set()
        self._resets_layout = False
        self._to_front: list[str] = []
        self._save = Action("Save", "Ctrl+S", self.dialogs.save, _is_unlocked)
        self._menus: dict[str, Sequence[Action]] = {
            "File": [
                self._save,
                Action("Save as...", "Ctrl+Shift+S", self.dialogs.save_as, _is_unlocked),
                actions.REVERT,
                Action("Quit", "Ctrl+Q", self.dialogs.leave),
            ],
            "Edit": [actions.UNDO, actions.REDO, actions.DUPLICATE, actions.DELETE],
            "Run": actions.TRANSPORT,
        }

    @property
    def is_settling(self) -> bool:
        """Whether a new layout needs more passes before it is fit to be seen."""
        return bool(self._to_front)

    def draw(self, bench: Bench, game_has_keys: bool) -> None:
        _guarded(bench, lambda bench: bench.read(editing.ReadStatus()))
        self._take_shortcuts(bench, game_has_keys)
        self._draw_menus(bench)
        _bar("##toolbar", imgui.Dir.up, imgui.get_frame_height(), partial(self._draw_tools, bench))
        _bar("##status", imgui.Dir.down, imgui.get_text_line_height(), partial(_draw_status, bench))
        docks = imgui.get_id("docks")
        if self._resets_layout or imgui.internal.dock_builder_get_node(docks) is None:
            self._lay_out(docks)
        imgui.dock_space_over_viewport(
            docks, None, imgui.internal.DockNodeFlagsPrivate_.no_close_button
        )
        for panel in self.panels:
            if panel.title not in self._closed:
                if imgui.begin(panel.title, None, _BAR if panel.dock == "centre" else 0)[0]:
                    _guarded(bench, panel.draw)
                imgui.end()
        if self._to_front:  # one in each pass, once ImGui has made their tabs
            imgui.set_window_focus(self._to_front.pop())
        self.dialogs.draw(bench)

    def _take_shortcuts(self, bench: Bench, game_has_keys: bool) -> None:
        if imgui.is_any_item_active() and not game_has_keys:
            return
        if imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            return
        redo = actions.REDO._replace(keys="Ctrl+Shift+Z")
        every = [redo, *(action for menu in self._menus.values() for action in menu)]
        for action in actions.TRANSPORT if game_has_keys else every:
            if action.keys and imgui.is_key_chord_pressed(action.chord) and action.can(bench):
                action.do(bench)
                return

    def _draw_menus(self, bench: Bench) -> None:
        if not imgui.begin_main_menu_bar():
            return
        for title, menu in self._menus.items():
            if imgui.begin_menu(title):
                for action in menu:
                    if imgui.menu_item(action.label, action.keys, False, bool(action.can(bench)))[
                        0
                    ]:
                        action.do(bench)
                imgui.end_menu()
        if imgui.begin_menu("View"):
            for panel in self.panels:
                if imgui.menu_item(panel.title, "", panel.title not in self._closed)[0]:
                    self._closed ^= {panel.title}
            imgui.separator()
            self._resets_layout = imgui.menu_item("Reset the layout", "", False)[0]
            imgui.end_menu()
        imgui.end_main_menu_bar()

    def _draw_tools(self, bench: Bench) -> None:
        status = bench.status
        imgui.set_next_item_width(widgets.em(11))
        chosen = widgets.choose("level", status.level or _LIVE, [_LIVE, *status.levels])
        if chosen is not None:
            bench.attempt(
                editing.OpenLevel(status.levels[chosen - 1]) if chosen else editing.CloseLevel()
            )
        imgui.same_line()
        _tool(bench, self._save._replace(label="Save *" if status.unsaved else "Save"), status.path)
        imgui.same_line(0, widgets.em(1))
        _tool(bench, actions.UNDO, status.undo)
        imgui.same_line()
        _tool(bench, actions.REDO, status.redo)
        middle = imgui.get_window_width() / 2 - widgets.em(5.5)
        imgui.same_line(max(middle, imgui.get_item_rect_max().x + widgets.em(1)))
        color = imgui.Col_.button_active if bench.paused else imgui.Col_.button
        imgui.push_style_color(imgui.Col_.button, imgui.get_style_color_vec4(color))
        _tool(bench, actions.PLAY if bench.paused else actions.PAUSE, "")
        imgui.pop_style_color()
        imgui.same_line()
        _tool(bench, actions.STEP, "One tick")
        imgui.same_line()
        _tool(bench, actions.STOP, "Back to the world as it was edited")
        imgui.same_line(0, widgets.em(1))
        if bench.is_playing:
            widgets.text("Playing", theme.GOOD)
        elif bench.is_past:
            widgets.text("The past", theme.ACCENT)
        else:
            widgets.faint("Editing" if bench.shows_records else "Paused")
        imgui.same_line()
        widgets.faint(f"tick {bench.moment.tick:,}")

    def _lay_out(self, docks: int) -> None:
        builder = imgui.internal
        builder.dock_builder_remove_node(docks)
        builder.dock_builder_add_node(docks, builder.DockNodeFlagsPrivate_.dock_space)
        builder.dock_builder_set_node_size(docks, imgui.get_main_viewport().work_size)
        nodes: dict[Dock, int] = {"centre": docks}
        for new, old, side, share in _SPLITS:
            split = builder.dock_builder_split_node(nodes[old], side, share)
            nodes[new], nodes[old] = split.id_at_dir, split.id_at_opposite_dir
        for panel in self.panels:
            builder.dock_builder_dock_window(panel.title, nodes[panel.dock])
        builder.dock_builder_finish(docks)
        fronts = {panel.dock: panel.title for panel in reversed(self.panels)}
        self._to_front = [fronts.pop("centre"), *fronts.values(), self.panels[0].title]
        self._closed, self._resets_layout = set(), False


def _is_unlocked(bench: Bench) -> bool:
    return not bench.status.locked


def _tool(bench: Bench, action: Action, tip: str) -> None:
    tip = f"{tip or action.label} ({action.keys})"
    if widgets.button(action.label, bool(action.can(bench)), tip, widgets.em(3.5)):
        action.do(bench)


def _bar(name: str, side: imgui.Dir, height: float, draw: Callable[[], None]) -> None:
    padding = imgui.ImVec2(widgets.em(0.5), widgets.em(0.25))
    imgui.push_style_var(imgui.StyleVar_.window_padding, padding)
    imgui.push_style_color(imgui.Col_.window_bg, imgui.get_style_color_vec4(imgui.Col_.menu_bar_bg))
    viewport, size = imgui.get_main_viewport(), height + 2 * padding.y
    is_shown = imgui.internal.begin_viewport_side_bar(name, viewport, side, size, _BAR)
    imgui.pop_style_color()
    imgui.pop_style_var()
    if is_shown:
        draw()
    imgui.end()


def _draw_status(bench: Bench) -> None:
    if bench.said:
        widgets.text(widgets.one_line(bench.said), theme.REFUSAL if bench.is_refusal else None)
        widgets.hint(bench.said)
    else:
        path = bench.status.path.removeprefix(os.getcwd() + os.sep)
        locked = bench.status.locked and f"Read-only: {bench.status.locked}"
        widgets.faint(locked or path or bench.game.name)


def _guarded(bench: Bench, draw: Callable[[Bench], object]) -> None:
    """A refusal cuts `draw` short, so whatever it had begun is ended for it."""
    state = imgui.internal.ErrorRecoveryState()
    imgui.internal.error_recovery_store_state(state)
    try:
        draw(bench)
    except ProtocolError as error:
        imgui.internal.error_recovery_try_to_recover_state(state)
        bench.say(str(error), is_refusal=True)
