"""The game's picture as an ImGui image, made by the painter that a plain run uses."""

from imgui_bundle import imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from tickwork.services.render.camera import Framing
from tickwork.services.render.gpu import Gpu, Texture
from tickwork.services.render.painter import Painter
from tickwork.services.render.playback import Moment
from tickwork.services.render.viewport import Size

_THROUGH_HANDLES = (
    imgui.HoveredFlags_.allow_when_blocked_by_active_item
    | imgui.HoveredFlags_.allow_when_overlapped_by_item
)


class Stage:
    def __init__(self, gpu: Gpu, painter: Painter, backend: ImguiWgpuBackend) -> None:
        self.painter = painter
        self._gpu, self._backend = gpu, backend
        self._texture: Texture | None = None
        self._image: imgui.ImTextureRef | None = None
        self._painted: Moment | None = None
        # What to show of the game: the newest frame or, in play, a moment between two.
        self.moment: Moment
        # The picture's top left corner in the window, in pixels, as of the last `show`.
        self.corner = 0.0, 0.0
        self.is_hovered = False

    def show(self, size: Size, moment: Moment) -> Framing:
        """An ImGui item at the cursor. A `Look` at the end of `moment.drawing` moves the camera.

        It is painted again only if the moment has other objects in it, so keep what is unchanged.
        """
        size = max(size[0], 1), max(size[1], 1)
        if self._texture is None or self._texture.size[:2] != size:
            self._resize(size)
        assert self._texture and self._image
        if self._is_stale(moment):
            self.painter.paint(moment, self._texture)
            self._painted = moment
        corner = imgui.get_cursor_screen_pos()
        self.corner = corner.x, corner.y
        imgui.image(self._image, size)
        self.is_hovered = imgui.is_item_hovered(_THROUGH_HANDLES)
        assert self.painter.framing
        return self.painter.framing

    def damage(self) -> None:
        """Paint again, as when a file has been loaded."""
        self._painted = None

    def _is_stale(self, moment: Moment) -> bool:
        last = self._painted
        if last is None or not moment.looks_like(last):
            return True
        return self.painter.is_animated and moment.exact_tick != last.exact_tick

    def _resize(self, size: Size) -> None:
        self.close()
        self._texture = self._gpu.device.create_texture(
            size=(*size, 1), format="rgba8unorm", usage="RENDER_ATTACHMENT|TEXTURE_BINDING"
        )
        self._image = self._backend.register_texture(self._texture.create_view())
        self.damage()

    def close(self) -> None:
        if self._image is not None:
            self._backend.unregister_texture(self._image)
        self._texture = self._image = None
