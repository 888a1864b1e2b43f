"""A world and the real renderer in this process. Any validation error raises."""

import numpy as np
from PIL import Image

import tickwork as tw
from tickwork.content.files import Content
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.drawing import Graphics
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame
from tickwork.ops.view import Files
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter, subscription
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen


class Shoot:
    """`files` maps paths to bytes. Further options replace those of the preset."""

    def __init__(self, size=(96, 64), files=None, preset="low", game=None, **quality):
        self.game = game or tw.Game("shoot", size)
        if game is None:
            self.game.content = Content(None, files or {})
        info, self.gpu = self.game.info(), open_gpu()
        self.world = self.game.world()
        self.painter = Painter(self.gpu, info, Files(self.game.content), Notices())
        self.painter.window3d.usual = Graphics(0, 0, preset, quality)
        self._feed = Feed(self.world, "render", subscription(info))
        self._playback, self._target = Playback(paced=False), Offscreen(self.gpu, size)
        self.camera = None

    @property
    def scene(self):
        return self.painter.window3d.scene

    def set_quality(self, **quality):
        self.painter.window3d.usual.changes |= quality

    def look(self, eye, at, **lens):
        if self.camera is None:
            self.camera = self.world.spawn(tw.Transform(), tw.Camera3D(**lens))
            self.world.step()
        x, y, z = np.subtract(at, eye, dtype=float)
        place = self.camera[tw.Transform]
        place.x, place.y, place.z = eye
        place.yaw, place.pitch = np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))

    def picture(self, path=None):
        """Steps once, and gives rows of RGB once all has loaded."""
        self.world.step()
        shapes = self.game.screen(self.world).shapes
        self._playback.push(Frame(self._feed.changes(), tick=self.world.tick, drawing=shapes), 0)
        self.painter.paint_whole(self._playback.newest, self._target.texture)
        pixels = self._target.read()
        if path:
            Image.fromarray(pixels).save(path)
        return pixels.astype(int)

    def light(self):
        """The last picture's light, before water, blending and exposure."""
        return self.read(self.scene._views[0].resources["lit"], np.float16)[..., :3].astype(float)

    def positions(self):
        """Where each pixel of the last picture is in the world. It needs one sample a pixel."""
        main = self.scene._views[0]
        depths = self.read(main.resources["depths"], np.float32, 1)[..., 0].clip(1e-12)
        down, across = (np.indices(depths.shape) + 0.5) / np.reshape(depths.shape, (2, 1, 1))
        clips = np.stack((2 * across - 1, 1 - 2 * down, depths, np.ones_like(down)), axis=2)
        points = clips @ np.linalg.inv(main.to_clip).T
        return points[..., :3] / points[..., 3:]

    def read(self, view, dtype, channels=4):
        width, height, _ = size = view.texture.size
        layout = {"bytes_per_row": width * channels * np.dtype(dtype).itemsize}
        data = self.gpu.queue.read_texture({"texture": view.texture}, layout, (*size[:2], 1))
        return np.frombuffer(data, dtype).reshape(height, width, channels)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.painter.close()
