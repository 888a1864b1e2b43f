"""The pointer and the keys that move the editor's camera."""

import numpy as np
from imgui_bundle import imgui

from tickwork.services.editor.viewport.cameras import DeepCamera, FlatCamera
from tickwork.services.editor.viewport.lenses import DeepLens, FlatLens, Lens

LEFT, RIGHT, MIDDLE = 0, 1, 2
_ZOOM_A_NOTCH, _RADIANS_A_PIXEL = 1.2, 0.005
# A picture that comes after a rest must not make a leap.
_STEP_SECONDS_MAX = 0.1
# Left and right, down and up, back and ahead.
_FLYING = (imgui.Key.a, imgui.Key.d), (imgui.Key.q, imgui.Key.e), (imgui.Key.s, imgui.Key.w)

Camera = FlatCamera | DeepCamera


def pointer() -> np.ndarray:
    at = imgui.get_mouse_pos()
    return np.array([at.x, at.y])


def is_steering() -> bool:
    """Whether the buttons that are down are the camera's."""
    is_down = imgui.is_mouse_down
    return is_down(RIGHT) or is_down(MIDDLE) or (is_down(LEFT) and imgui.get_io().key_alt)


def steered(camera: Camera, lens: Lens, is_hovered: bool, is_held: bool) -> Camera:
    """The same object if nothing moves it."""
    io = imgui.get_io()
    if is_hovered and io.mouse_wheel:
        return camera.zoomed(lens.ray(pointer()), _ZOOM_A_NOTCH**io.mouse_wheel)
    if not (is_held and is_steering()) or any(io.mouse_clicked):
        return camera
    moved = np.array([io.mouse_delta.x, io.mouse_delta.y])
    if isinstance(camera, DeepCamera):
        assert isinstance(lens, DeepLens)
        return _in_depth(camera, lens, moved)
    assert isinstance(lens, FlatLens)
    return camera.panned(lens, moved) if moved.any() else camera


def _in_depth(camera: DeepCamera, lens: DeepLens, moved: np.ndarray) -> DeepCamera:
    io, (right, down) = imgui.get_io(), (moved * _RADIANS_A_PIXEL).tolist()
    if not imgui.is_mouse_down(RIGHT):
        if not moved.any():
            return camera
        return camera.panned(lens, moved) if io.key_shift else camera.orbited(right, down)
    push = np.array([imgui.is_key_down(to) - imgui.is_key_down(fro) for fro, to in _FLYING])
    if not (moved.any() or push.any()):
        return camera
    speed = max(camera.distance, 2.0) * (4 if io.key_shift else 1)
    return camera.turned(right, down).flown(push * speed * min(io.delta_time, _STEP_SECONDS_MAX))
