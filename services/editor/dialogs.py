"""Saving and leaving, which may each need a word from the user."""

from imgui_bundle import imgui

from tickwork.messages import editing
from tickwork.services.editor import theme, widgets
from tickwork.services.editor.bench import Bench

_SAVE, _LEAVE = "Save as", "Unsaved edits"


class Dialogs:
    def __init__(self) -> None:
        self.has_left = False
        self._opening = self._path = self._refusal = ""
        self._overwrites = False

    def save(self, bench: Bench) -> bool:
        """One that is refused, as when the file has changed on disk, can be done another way."""
        if bench.status.path and self._saved(bench, editing.Save()):
            return True
        self.save_as(bench)
        self._refusal = bench.said if bench.status.path else ""
        return False

    def save_as(self, bench: Bench) -> None:
        self._opening, self._path = _SAVE, bench.status.path
        self._refusal, self._overwrites = "", False

    def leave(self, bench: Bench) -> None:
        if bench.status.unsaved:
            self._opening = _LEAVE
        else:
            self.has_left = True

    def draw(self, bench: Bench) -> None:
        if self._opening:
            imgui.open_popup(self._opening)
            self._opening = ""
        for title, body in (_SAVE, self._ask_path), (_LEAVE, self._ask_to_save):
            centre = imgui.get_main_viewport().get_center()
            imgui.set_next_window_pos(centre, imgui.Cond_.always, (0.5, 0.5))
            if imgui.begin_popup_modal(title, None, imgui.WindowFlags_.always_auto_resize)[0]:
                is_done = body(bench)
                imgui.same_line()
                if imgui.button("Cancel") or is_done or imgui.is_key_pressed(imgui.Key.escape):
                    imgui.close_current_popup()
                imgui.end_popup()

    @staticmethod
    def _saved(bench: Bench, request: editing.Save) -> bool:
        if is_saved := bench.attempt(request):
            bench.say(bench.said or f"Saved {request.path or bench.status.path}")
        return is_saved

    def _ask_path(self, bench: Bench) -> bool:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        imgui.set_next_item_width(widgets.em(32))
        _, self._path = imgui.input_text_with_hint("##path", "levels/NAME.world.json", self._path)
        entered = imgui.is_item_deactivated() and imgui.is_key_pressed(imgui.Key.enter)
        _, self._overwrites = imgui.checkbox("Replace the file that is there", self._overwrites)
        if self._refusal:
            imgui.push_text_wrap_pos(widgets.em(32))
            widgets.text(self._refusal, theme.REFUSAL)
            imgui.pop_text_wrap_pos()
        path = self._path.strip()
        if not ((widgets.button("Save", bool(path)) or entered) and path):
            return False
        is_saved = self._saved(bench, editing.Save(path, self._overwrites))
        self._refusal = bench.said
        return is_saved

    def _ask_to_save(self, bench: Bench) -> bool:
        widgets.text(f"{bench.status.level or 'The world'} has edits that are not saved.")
        if saves := imgui.button("Save and quit"):
            self.has_left = self.save(bench)
        imgui.same_line()
        self.has_left |= imgui.button("Quit without saving")
        return saves
