"""The ballroom in pygfx, with the same triangles, camera and motion."""

from math import degrees
from time import perf_counter
from typing import Any

import numpy as np
import pygfx as gfx
import wgpu

from tickwork.content.models.shapes import shape
from tickwork.messages.heavens import sun_direction
from tickwork.ops.bench import ballroom
from tickwork.ops.bench.ballroom import Ballroom

_KINDS = len(ballroom.COLORS)


class Peer:
    """With a `Mesh` for each ball, or else with an `InstancedMesh` for each colour.

    It draws one sample a pixel, smooths edges afterwards, and has one shadow map.
    """

    def __init__(self, room: Ballroom, is_instanced: bool) -> None:
        self._room, self._is_instanced, self._tick = room, is_instanced, 0
        self._target = gfx.Texture(
            dim=2,
            size=(*room.size, 1),
            format="rgba8unorm-srgb",
            colorspace="tex-srgb",
            usage=wgpu.TextureUsage.COPY_SRC,
        )
        self._renderer = gfx.WgpuRenderer(self._target, pixel_scale=1)
        self._fence = self._renderer.device.create_buffer(size=4, usage="COPY_SRC")
        self._scene, self._camera = _stage(room), _camera(room)
        geometry, materials = _geometry(ballroom.BALL), list(map(_material, ballroom.COLORS))
        if is_instanced:
            self._balls = [
                gfx.InstancedMesh(geometry, material, len(room.x[kind::_KINDS]))
                for kind, material in enumerate(materials)
            ]
        else:
            self._balls = [gfx.Mesh(geometry, materials[n % _KINDS]) for n in range(room.count)]
            for ball in self._balls:
                ball.local.scale = ballroom.STRETCH
        for ball in self._balls:
            ball.cast_shadow = ball.receive_shadow = True
        self._scene.add(*self._balls)
        self.play(2)

    def play(self, frames: int) -> float:
        """Milliseconds a frame. It waits for the GPU only after the last."""
        began_s = perf_counter()
        for _ in range(frames):
            self._tick += 1
            self._draw(self._tick)
        self._renderer.device.queue.read_buffer(self._fence)
        return 1000 * (perf_counter() - began_s) / frames

    def picture(self, tick: float) -> np.ndarray:
        self._draw(tick)
        width, height = self._room.size
        place, layout = {"texture": self._target._wgpu_object}, {"bytes_per_row": 4 * width}
        data = self._renderer.device.queue.read_texture(place, layout, self._target.size)
        return np.frombuffer(data, np.uint8).reshape(height, width, 4)[..., :3]

    def _draw(self, tick: float) -> None:
        room = self._room
        heights, yaws = ballroom.dance(room.phases, tick)
        if self._is_instanced:
            self._move_instances(heights, yaws)
        else:
            places = np.column_stack((room.x, heights, room.z))
            turns = np.zeros((room.count, 4))
            turns[:, 1], turns[:, 3] = np.sin(yaws / 2), np.cos(yaws / 2)
            for ball, place, turn in zip(self._balls, places, turns, strict=True):
                ball.local.position, ball.local.rotation = place, turn
        self._renderer.render(self._scene, self._camera)

    def _move_instances(self, heights: np.ndarray, yaws: np.ndarray) -> None:
        room, (wide, high, long) = self._room, ballroom.STRETCH
        along, across = np.cos(yaws), np.sin(yaws)
        columns = np.zeros((room.count, 4, 4), np.float32)
        columns[:, 0, 0], columns[:, 0, 2], columns[:, 1, 1] = wide * along, -wide * across, high
        columns[:, 2, 0], columns[:, 2, 2], columns[:, 3, 3] = long * across, long * along, 1
        columns[:, 3, :3] = np.column_stack((room.x, heights, room.z))
        for kind, balls in enumerate(self._balls):
            balls.instance_buffer.data["matrix"] = columns[kind::_KINDS]
            balls.instance_buffer.update_full()


def _geometry(name: str) -> Any:
    (own,) = shape(name).primitives
    return gfx.Geometry(positions=own.positions, normals=own.normals, indices=own.triangles)


def _material(color: int) -> Any:
    return gfx.MeshStandardMaterial(color=f"#{color:08x}", roughness=0.6, side="front")


def _camera(room: Ballroom) -> Any:
    camera = gfx.PerspectiveCamera(degrees(ballroom.FOV), depth_range=(ballroom.NEAR, 1000))
    camera.local.position = room.eye
    camera.look_at((0, 0, room.target))
    return camera


def _stage(room: Ballroom) -> Any:
    floor = gfx.Mesh(_geometry("tw:plane"), _material(ballroom.FLOOR_COLOR))
    floor.local.scale, floor.receive_shadow = room.width, True
    light = gfx.DirectionalLight(intensity=3, cast_shadow=True)
    light.local.position = np.multiply(sun_direction(ballroom.HOUR), room.width)
    light.shadow.camera.width = light.shadow.camera.height = 1.3 * room.width
    light.shadow.camera.depth_range = 0, 2 * room.width
    sky = gfx.Background.from_color("#8fb0d8")
    return gfx.Scene().add(floor, light, gfx.AmbientLight(intensity=0.6), sky)
