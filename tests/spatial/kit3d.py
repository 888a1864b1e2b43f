"""A world and the real renderer in this process. Any validation error raises."""

from types import SimpleNamespace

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
        events = list(self.world.step().events)
        shapes, changes = self.game.screen(self.world).shapes, self._feed.changes()
        self._playback.push(Frame(changes, events, tick=self.world.tick, drawing=shapes), 0)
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

    def surfaces(self):
        """What each pixel was left for the light to work on. It needs one sample a pixel."""
        resources = self.scene._views[0].resources
        halves = self.read(resources["surfaces"], np.uint16).astype(int).transpose(2, 0, 1)
        depths = self.read(resources["depths"], np.uint32, 1)[..., 0]
        words = halves[:2] | halves[2:] << 16
        if land := resources.get("land_surfaces"):
            land = self.read(land, np.uint32).transpose(2, 0, 1)
            words = np.where(land[2] == depths, land[:2], words)
        color, shape = words * (depths > 0)
        x, z = ((shape >> shift & 2047) / 1023 - 1 for shift in (0, 11))
        y = 1 - abs(x) - abs(z)
        x, z = (each + np.where(each >= 0, 1, -1) * y.clip(max=0) for each in (x, z))
        normal = np.dstack((x, y, z))
        emission = self.read(resources["glows"], np.float16)[..., :3].astype(float)
        return SimpleNamespace(
            # In sRGB bytes.
            albedo=np.dstack([color >> shift & 255 for shift in (0, 8, 16)]),
            occlusion=(color >> 24 & 63) / 63,
            emission=emission * (color >> 30 & 1)[..., None],
            normal=normal / np.linalg.norm(normal, axis=2, keepdims=True),
            roughness=(shape >> 22 & 63) / 63,
            # Metallic less translucency.
            matter=(shape >> 28) / 15 * np.where(color >> 31, -1, 1),
        )

    def read(self, view, dtype, channels=4):
        width, height, _ = size = view.texture.size
        layout = {"bytes_per_row": width * channels * np.dtype(dtype).itemsize}
        data = self.gpu.queue.read_texture({"texture": view.texture}, layout, (*size[:2], 1))
        return np.frombuffer(data, dtype).reshape(height, width, channels)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.painter.close()
