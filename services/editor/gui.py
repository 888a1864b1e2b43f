"""Dear ImGui, set up for the editor and drawn on any texture."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from imgui_bundle import imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from tickwork.services.editor.theme import apply_theme
from tickwork.services.render.gpu import Gpu, Texture

SIZE = 1280, 800
# After a rest, so that two clicks with no picture between them still make a double click.
_STEP_S_MAX = 0.1


class Gui:
    """Mixed into a target."""

    def __init__(self) -> None:
        self._imgui, self._drawn_s = imgui.create_context(), monotonic()
        io = imgui.get_io()
        io.config_flags |= imgui.ConfigFlags_.docking_enable
        io.config_drag_click_to_input_text = io.config_windows_move_from_title_bar_only = True
        # A refused question cuts a panel short, and its window is then closed for it.
        io.config_error_recovery_enable_assert = io.config_error_recovery_enable_tooltip = False
        self._imgui.debug_log_flags = 0

    def draw_with(self, gpu: Gpu, texture_format: str, scale: float) -> None:
        self._gpu, self.backend = gpu, ImguiWgpuBackend(gpu.device, texture_format)
        apply_theme(scale)

    @property
    def has_input(self) -> bool:
        """ImGui takes one change of a key or button in each picture, and queues the rest."""
        return len(self._imgui.input_events_queue) > 0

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
        self._record(drawing)
        drawing.end()
        self._gpu.queue.submit([encoder.finish()])

    def _record(self, drawing: Any) -> None:
        self.backend.render(imgui.get_draw_data(), drawing)
