"""What a trace shows of the renderer: each picture, its parts, and the frame that it came from."""

from collections import deque
from typing import TYPE_CHECKING, Any

from tickwork.messages import spans
from tickwork.messages.protocol import Frame
from tickwork.messages.spans import GPU_THREAD, Span
from tickwork.services.render import painter
from tickwork.services.render.pacing import picture_rate
from tickwork.services.render.playback import Playback

if TYPE_CHECKING:
    from tickwork.services.render.service import Render

# Reading the GPU's clocks waits for it, so only one picture in so many is timed.
_PICTURES_A_READING = 15
_FRAMES_MAX = 64


def probe_renderer(render: "Render") -> None:
    pictures = _Pictures(render)
    spans.probe(render, "_draw", "picture", "picture", pictures.drew)
    spans.probe(render._playback, "push", "take frame", "render", pictures.took)
    spans.probe(Playback, "at", "interpolate", "render")
    spans.probe(painter.Painter, "update", "update", "render")
    spans.probe(painter.Painter, "paint", "paint", "render")
    spans.probe(painter, "submit", "submit", "render")
    spans.probe(type(render.target), "acquire", "acquire", "render")
    spans.probe(type(render.target), "present", "present", "render")


class _Pictures:
    def __init__(self, render: "Render") -> None:
        self._render, self._made = render, render.frames_made
        # The frames that no picture has shown yet.
        self._unshown: deque[tuple[int, Span]] = deque(maxlen=_FRAMES_MAX)
        # When the picture that the GPU is timing was handed to it.
        self._timed_ns = 0

    def took(self, span: Span, _: None, frame: Frame, *rest: Any) -> None:
        render = self._render
        is_hidden = render.target is not None and render.target.hidden
        if frame.paused or is_hidden or render._is_shown(render._playback.newest):
            spans.mark("nothing to draw", "rest", {"tick": frame.tick})
            self._unshown.clear()
        else:
            self._unshown.append((frame.tick, span))

    def drew(self, span: Span, _: None, target: Any, *rest: Any) -> bool:
        render = self._render
        if render.frames_made == self._made:
            return False
        self._made, tick, options = render.frames_made, render._shown.tick, render._options
        rate_hz = picture_rate(target.refresh_hz, options.frame_rate, options.vsync)
        span.notes = {"tick": tick, "rate_hz": rate_hz}
        while self._unshown and self._unshown[0][0] <= tick:
            taken = self._unshown.popleft()[1]
            spans.arrow_end("from", taken, taken.thread, taken.began_ns)
            spans.arrow_end("to", span, taken.thread, taken.began_ns)
        spans.count("draws", {"draws": render._painter.draw_count})
        self._time_gpu(span)
        return True

    def _time_gpu(self, picture: Span) -> None:
        scene, place = self._render._painter.window3d.scene, self._made % _PICTURES_A_READING
        if place == 1:
            self._timed_ns = picture.ended_ns
        if scene is None or place:
            return
        # The GPU's clock is its own, so the passes are laid end to end from the hand-over.
        at_ns = self._timed_ns
        for name, spent_ms in scene.times_ms().items():
            began_ns, at_ns = at_ns, at_ns + round(spent_ms * 1e6)
            spans.emit(Span(name, "gpu", began_ns, max(at_ns - 20, began_ns), GPU_THREAD))
