"""The whole editor with no window, worked by a script that goes on after each picture."""

from collections.abc import Callable, Iterator, Sequence
from time import perf_counter
from typing import Any

from imgui_bundle import imgui

from tickwork.messages.protocol import Message, Subscription, Welcome
from tickwork.messages.service import Host
from tickwork.ops.bench.viewer import Unrasterised
from tickwork.services.editor.gui import SIZE, Gui
from tickwork.services.editor.service import Editor
from tickwork.services.render.gpu import Gpu
from tickwork.services.render.pacing import Pacer
from tickwork.services.render.painter import Painter
from tickwork.services.render.service import Options, Render
from tickwork.services.render.target import Offscreen, Target


class Screen(Offscreen, Gui):
    def __init__(self, gpu: Gpu) -> None:
        Gui.__init__(self)
        super().__init__(gpu, SIZE)
        self.draw_with(gpu, self.texture.format, 1.0)

    def set_title(self, title: str) -> None:
        pass

    def present(self) -> None:
        self._gpu.wait()

    def close(self) -> None:
        super().close()
        imgui.destroy_context(self._imgui)

    def _record(self, drawing: Any) -> None:
        """On a software adapter, each draw is recorded with no triangles."""
        if self._gpu.is_software:
            whole = drawing.draw_indexed
            drawing.draw_indexed = lambda _, *rest: whole(0, *rest)
        super()._record(drawing)


class _Unrasterising(Render):
    def start(self, welcome: Welcome, host: Host) -> Subscription:
        wanted = super().start(welcome, host)
        if self._gpu.is_software:
            self._painter.close()
            self._painter = Painter(self._gpu, welcome.game, host, self._notices, Unrasterised)
            self._pacer = Pacer(rests=False)
        return wanted


class Puppet(Editor, _Unrasterising):
    def __init__(self, script: Callable[["Puppet"], Iterator[None]]) -> None:
        super().__init__()
        self._script = script(self)
        # Wall time so far, less that spent idle between messages and pictures.
        self.busy_s = 0.0

    def handle(self, message: Message) -> Sequence[Message]:
        began_s, replies = perf_counter(), super().handle(message)
        self.busy_s += perf_counter() - began_s
        return replies

    def poll(self, now_ns: int) -> Sequence[Message]:
        made, began_s, replies = self.frames_made, perf_counter(), super().poll(now_ns)
        self.busy_s += perf_counter() - began_s
        if self.frames_made > made:
            next(self._script)
        return replies

    def _is_stale(self, target: Target) -> bool:
        return self._has_frame

    def _open_target(self, options: Options, welcome: Welcome) -> Target:
        self.screen = self._window = Screen(self._gpu)  # type: ignore[assignment]
        return self.screen

    @property
    def _game_has_keys(self) -> bool:
        return self.bench.is_playing

    def _share_input(self) -> None:
        pass
