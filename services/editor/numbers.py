"""A box for a number, to drag or to type in. ImGui's own hold only 32 bits."""

import math

import numpy as np
from imgui_bundle import imgui

from tickwork.content.worlds.rules import FieldRules

# A drag of so many pixels crosses a short range, or about doubles a large number.
_SPAN_PX = 200
_SHORT_RANGE = 1000
_FLOAT_STEP_MIN, _WHOLE_STEP_MIN = 0.02, 0.1


def number_text(value: float | str, rules: FieldRules) -> str:
    if rules.kind == "int" or isinstance(value, str):
        return str(value)
    return str(np.dtype(rules.dtype).type(value)).removesuffix(".0")


def parse_number(text: str, rules: FieldRules) -> float:
    """Raises `ValueError` with the remedy. The host judges the range."""
    is_whole = rules.kind == "int"
    try:
        number = int(text) if is_whole else float(text)
    except ValueError:
        example = "a whole number, such as 12" if is_whole else "a number, such as 1.5"
        raise ValueError(f"{text!r} will not do. Write {example}.") from None
    if number != number or (is_whole and not -(2**63) <= number < 2**63):
        raise ValueError(f"{text!r} is out of range.")
    return number


def parse_either(text: str, rules: FieldRules) -> float:
    """Where `rules` come from the value alone, since a `float` field may hold a whole number."""
    try:
        return parse_number(text, rules)
    except ValueError:
        return parse_number(text, FieldRules(kind="float", dtype="<f8"))


def _limits(rules: FieldRules) -> tuple[float, float]:
    if rules.kind == "int":
        low, high = float(np.iinfo(rules.dtype).min), float(np.iinfo(rules.dtype).max)
    else:
        low, high = -math.inf, math.inf
    return (low if rules.min is None else rules.min), (high if rules.max is None else rules.max)


def dragged(start: float, pixels: float, rules: FieldRules) -> float:
    low, high = _limits(rules)
    if high - low <= _SHORT_RANGE:
        step = (high - low) / _SPAN_PX
    else:
        step = max(abs(start) / _SPAN_PX, _FLOAT_STEP_MIN)
    if rules.kind == "int":
        moved = int(start) + round(pixels * max(step, _WHOLE_STEP_MIN))
        return min(max(moved, math.ceil(low)), math.floor(high), 2**63 - 1)
    digits = 1 - math.floor(math.log10(step)) if step else 0
    return min(max(round(start + pixels * step, digits), low), high)


class Scrubber:
    """Lies over a text box that is not being typed in. A click goes through to it."""

    def __init__(self) -> None:
        self._start = self._pixels = 0.0
        self._has_moved = False

    def over_next_box(self, value: float, rules: FieldRules) -> float:
        corner, io = imgui.get_cursor_screen_pos(), imgui.get_io()
        size = max(imgui.calc_item_width(), 1), imgui.get_frame_height()
        clicked = imgui.invisible_button("scrub", size)
        if imgui.is_item_activated():
            self._start, self._pixels, self._has_moved = value, 0.0, False
        elif imgui.is_item_active():
            self._pixels += io.mouse_delta.x * (10 if io.key_shift else 0.1 if io.key_alt else 1)
            self._has_moved |= imgui.is_mouse_dragging(0, 3.0)
            if self._has_moved and io.mouse_delta.x and math.isfinite(self._start):
                value = dragged(self._start, self._pixels, rules)
        if imgui.is_item_hovered() or imgui.is_item_active():
            imgui.set_mouse_cursor(imgui.MouseCursor_.resize_ew)
        imgui.set_cursor_screen_pos(corner)
        if clicked and not self._has_moved:
            imgui.set_keyboard_focus_here()
        return value
