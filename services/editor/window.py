"""The editor's window, with ImGui drawn on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

import glfw
from imgui_bundle import imgui
from msgspec.structs import replace
from wgpu.utils.imgui import ImguiWgpuBackend

from tickwork.messages.game import GameInfo
from tickwork.messages.protocol import WindowPlace
from tickwork.services.editor.listener import SharedListener
from tickwork.services.editor.theme import apply_theme
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.window import Window

_SIZE = 1280, 800
# After a rest, so that two clicks with no picture between them still make a double click.
_STEP_S_MAX = 0.1


class EditorWindow(Window):
    def __init__(self, gpu: Gpu, game: GameInfo, place: WindowPlace | None) -> None:
        self._imgui = imgui.create_context()
        super().__init__(gpu, replace(game, size=_SIZE), True, False, place)
        self._gpu = gpu
        self.listener = self._listener = SharedListener(self._handle)
        preferred = self._context.get_preferred_format(gpu.adapter)
        self.backend = ImguiWgpuBackend(gpu.device, preferred.removesuffix("-srgb"))
        self._title, self._drawn_s = "", monotonic()
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable
        io.config_drag_click_to_input_text = io.config_windows_move_from_title_bar_only = True
        # A refused question cuts a panel short, and its window is then closed for it.
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
        self._imgui.debug_log_flags = 0
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: _pasted()
        platform.platform_set_clipboard_text_fn = lambda _, text: self.copy(text)
        apply_theme(glfw.get_window_content_scale(self._handle)[0] or 1.0)

    @property
    def has_input(self) -> bool:
        """ImGui takes one change of a key or button in each picture, and queues the rest."""
        return len(self._imgui.input_events_queue) > 0

    def set_title(self, title: str) -> None:
        if title != self._title:
            self._title = title
            glfw.set_window_title(self._handle, title)

    @contextmanager
    def widgets(self, texture: Texture) -> Iterator[None]:
        """One pass of ImGui, for a picture of that size."""
        io, now_s = imgui.get_io(), monotonic()
        io.display_size = imgui.ImVec2(texture.width, texture.height)
        io.delta_time = min(max(now_s - self._drawn_s, 1e-4), _STEP_S_MAX)
        self._drawn_s = now_s
        imgui.new_frame()
        try:
            yield
        finally:  # also when the connection is lost, as this window then serves the next
            imgui.render()

    def paint(self, texture: Texture) -> None:
        """The widgets of the last pass."""
        encoder = self._gpu.device.create_command_encoder()
        cleared = {"load_op": "clear", "store_op": "store", "clear_value": (0, 0, 0, 1)}
        drawing = encoder.begin_render_pass(
            color_attachments=[{"view": texture.create_view(), **cleared}]
        )
        self.backend.render(imgui.get_draw_data(), drawing)
        drawing.end()
        self._gpu.queue.submit([encoder.finish()])


def _pasted() -> str:
    library: Any = glfw  # its annotations have a window and a string here
    text: str = (library.get_clipboard_string(None) or b"").decode(errors="replace")
    return text
