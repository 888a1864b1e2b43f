"""The editor's window, with ImGui drawn on it."""

from typing import Any

import glfw
from imgui_bundle import imgui
from msgspec.structs import replace

from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import WindowPlace
from tickwork.services.editor.gui import SIZE, Gui
from tickwork.services.editor.listener import SharedListener
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.window import Window


class EditorWindow(Window, Gui):
    def __init__(self, gpu: Gpu, game: GameInfo, place: WindowPlace | None) -> None:
        Gui.__init__(self)
        super().__init__(gpu, replace(game, size=SIZE), True, False, place)
        self.listener = self._listener = SharedListener(self._handle)
        self._title = ""
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: _pasted()
        platform.platform_set_clipboard_text_fn = lambda _, text: self.copy(text)
        preferred = self._context.get_preferred_format(gpu.adapter).removesuffix("-srgb")
        self.draw_with(gpu, preferred, glfw.get_window_content_scale(self._handle)[0] or 1.0)

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._handle, title)


def _pasted() -> str:
    library: Any = glfw  # its annotations have a window and a string here
    text: str = (library.get_clipboard_string(None) or b"").decode(errors="replace")
    return text
