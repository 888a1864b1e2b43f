"""Lines and words over the picture. Places are the screen's pixels."""

import numpy as np
from imgui_bundle import ImVec2, imgui

from tickwork.services.editor.viewport.grips import KNOB_PX, Grip

# ImGui's colours are 0xAABBGGRR.
SELECTED, PLAIN, LIT, REGION, _SHADOW = 0xFF30A8FF, 0xFFF0F0F0, 0xFF50F0FF, 0xFFFFE060, 0xB0000000
_AXIS_COLORS = 0xFF5050F0, 0xFF50D060, 0xFFFF9050
_FAINT = 0x50FFFFFF
MARKER_PX = 6.0
# Further out than this, ImGui's floats bend a line.
_FAR_PX = 1e6


def lines(pairs: np.ndarray, color: int) -> None:
    add = imgui.get_window_draw_list().add_line
    for start, end in pairs[(abs(pairs) < _FAR_PX).all(axis=(1, 2))].tolist():
        add(start, end, color, 1.5)


def markers(pixels: np.ndarray, color: int) -> None:
    draws = imgui.get_window_draw_list()
    for pixel in pixels[np.isfinite(pixels).all(axis=1)].tolist():
        draws.add_ngon_filled(pixel, MARKER_PX + 1, _SHADOW, 4)
        draws.add_ngon(pixel, MARKER_PX - 1, color, 4, 1.5)


def box(start: np.ndarray, end: np.ndarray) -> None:
    draws = imgui.get_window_draw_list()
    low, high = np.minimum(start, end).tolist(), np.maximum(start, end).tolist()
    draws.add_rect_filled(low, high, SELECTED & _FAINT)
    draws.add_rect(low, high, SELECTED)


def label(pixel: np.ndarray, text: str, color: int = PLAIN) -> None:
    draws, (x, y), size = imgui.get_window_draw_list(), pixel.tolist(), imgui.calc_text_size(text)
    draws.add_rect_filled((x - 4, y - 2), (x + size.x + 4, y + size.y + 2), _SHADOW, 3.0)
    draws.add_text((x, y), color, text)


def grip(shown: Grip, is_lit: bool) -> None:
    draws, count = imgui.get_window_draw_list(), len(shown.axes)
    # A plane has the colour of the axis that it leaves alone.
    own = _AXIS_COLORS[shown.axes[0] if count == 1 else 3 - sum(shown.axes)] if count else PLAIN
    color, points = LIT if is_lit else own, [ImVec2(*each) for each in shown.line.tolist()]
    draws.add_polyline([*points], _SHADOW, 4.0, 0)
    draws.add_polyline([*points], color, 2.0, 0)
    if count != 1:
        draws.add_convex_poly_filled([*points[:-1]], color & _FAINT)
    elif shown.tool == "scale":
        tip = shown.line[-1]
        draws.add_rect_filled((tip - 5).tolist(), (tip + 5).tolist(), color)
    elif shown.tool == "move":
        way = shown.line[-1] - shown.line[0]
        way *= KNOB_PX / np.linalg.norm(way)
        side = way[::-1] * (0.8, -0.8)
        first, second, third = (shown.line[-1] + [way, side - way, -side - way]).tolist()
        draws.add_triangle_filled(first, second, third, color)
