"""The viewport and the prefabs, with no window, on a real run. Input goes in as ImGui's events."""

import time
from contextlib import contextmanager

import numpy as np
from imgui_bundle import imgui
from live import Guest, new_lab
from msgspec.structs import asdict
from wgpu.utils.imgui import ImguiWgpuBackend

from tickwork.messages import editing, protocol
from tickwork.messages.drawing import Graphics
from tickwork.messages.errors import ProtocolError
from tickwork.messages.notices import Notices
from tickwork.services.editor.bench import Bench
from tickwork.services.editor.stage import Stage
from tickwork.services.editor.viewport.panel import Viewport
from tickwork.services.editor.viewport.prefabs import Prefabs
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen

SIZE, SIDE = (840, 440), 160
LEFT, RIGHT, MIDDLE = 0, 1, 2
Key = imgui.Key


class Desk(Guest):
    def __init__(self, run):
        super().__init__(run.folder.kernel_address)
        self.viewport, self.prefabs, self._playback = Viewport(), Prefabs(), Playback(paced=False)
        self._context, self._gpu = imgui.create_context(), open_gpu()
        self.io = imgui.get_io()
        self.io.set_ini_filename("")
        self._backend = ImguiWgpuBackend(self._gpu.device, "rgba8unorm")
        self._target = Offscreen(self._gpu, SIZE)
        self.send(protocol.Hello("editor", "source"))
        game = self.expect(protocol.Welcome).game
        self.painter = Painter(self._gpu, game, self, Notices())
        self.painter.window3d.usual = Graphics(0, 0, "low")
        stage = Stage(self._gpu, self.painter, self._backend)
        self.bench, wanted = Bench(game, self, stage, self._playback.newest), subscription(game)
        views = wanted.views | self.viewport.views(game)
        self.send(
            protocol.Ready(
                protocol.Subscription(**asdict(wanted) | {"views": views, "hides_pause": True})
            )
        )
        self.send(protocol.Command("pause"))
        self.follow(lambda: self.frame.paused)

    def ask(self, query):
        answer = super().ask(query)
        if answer.error:
            raise ProtocolError(answer.error)
        return answer.value

    def beat(self):
        self.send(protocol.Heartbeat())

    def _next(self):
        if isinstance(message := super()._next(), protocol.Frame):
            self._playback.push(message, time.monotonic_ns())
            self.bench.paused = message.paused
            self.bench.revise()
        return message

    def draw(self):
        """One picture. Two round trips come first, behind which no edit's frame is left."""
        for _ in range(2):
            self.bench.edit(editing.ReadStatus())
        self.bench.moment = self.bench.stage.moment = self._playback.newest
        self.io.display_size, self.io.delta_time = SIZE, 1 / 60
        imgui.new_frame()
        for panel, left, width in (self.prefabs, 0, SIDE), (self.viewport, SIDE, SIZE[0] - SIDE):
            imgui.set_next_window_pos((left, 0))
            imgui.set_next_window_size((width, SIZE[1]))
            imgui.begin(panel.title, None, imgui.WindowFlags_.no_decoration)
            panel.draw(self.bench)
            imgui.end()
        imgui.render()

    def _record(self):
        encoder = self._gpu.device.create_command_encoder()
        view = {"view": self._target.texture.create_view(), "load_op": "clear", "store_op": "store"}
        drawing = encoder.begin_render_pass(color_attachments=[view])
        self._backend.render(imgui.get_draw_data(), drawing)
        drawing.end()
        self._gpu.queue.submit([encoder.finish()])

    def settle(self):
        self.draw()
        while self.painter.loader.is_busy or self._context.input_events_queue:
            self.beat()
            if self.painter.loader.poll():
                self.bench.stage.damage()
            self.draw()
        self.draw()

    def picture(self):
        self.settle()
        self._record()
        return self._target.read()

    def pixel(self, x, y, z=0):
        return self.viewport.scene.picture.lens.pixels(np.array([x, y, z], float))

    def grip(self, *axes):
        """A pixel on that handle."""
        (line,) = [each.line for each in self.viewport.scene.grips if each.axes == axes]
        return line[len(line) // 8 or -1] if len(axes) == 1 else line[:4].mean(axis=0)

    def point(self, pixel):
        self.io.add_mouse_pos_event(*np.round(pixel).tolist())
        self.settle()

    @contextmanager
    def holding(self, what):
        """A button or a key."""
        add = self.io.add_key_event if isinstance(what, Key) else self.io.add_mouse_button_event
        add(what, True)
        self.settle()
        yield
        add(what, False)
        self.settle()

    def tap(self, what):
        with self.holding(what):
            pass

    def click(self, pixel):
        self.point(pixel)
        self.tap(LEFT)

    def drag(self, start, *stops, button=LEFT):
        self.point(start)
        with self.holding(button):
            for stop in stops:
                self.point(stop)

    def do(self, request):
        answer = self.bench.edit(request)
        self.settle()
        return answer

    def fields(self, target, component):
        return self.bench.edit(editing.ReadTarget(target)).components[component]

    def close(self):
        self.painter.close()
        imgui.destroy_context(self._context)
        super().close()


@contextmanager
def desk_for(game):
    with new_lab() as lab:
        desk = Desk(lab.run(game, "server"))
        try:
            desk.settle()
            yield desk
        finally:
            desk.close()
