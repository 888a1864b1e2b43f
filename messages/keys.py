"""The names of keys and gamepad inputs. Keys are named by their place on a US keyboard."""

from string import ascii_lowercase, digits

KEYS = frozenset(
    (
        *ascii_lowercase,
        *digits,
        *(f"f{number}" for number in range(1, 13)),
        *(f"kp_{digit}" for digit in digits),
        *("kp_add", "kp_subtract", "kp_multiply", "kp_divide", "kp_decimal", "kp_enter"),
        *("up", "down", "left", "right", "home", "end", "page_up", "page_down"),
        *("space", "enter", "escape", "tab", "backspace", "insert", "delete", "caps_lock"),
        *("left_shift", "left_control", "left_alt", "left_super"),
        *("right_shift", "right_control", "right_alt", "right_super"),
        *("apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal"),
        *("left_bracket", "right_bracket", "backslash", "grave_accent"),
        *("mouse_left", "mouse_right", "mouse_middle"),
    )
)

# Sticks run from -1 (left, up) to 1, and triggers from 0 to 1.
PAD_AXES = frozenset(("left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger"))

PAD_BUTTONS = frozenset(
    (
        *("a", "b", "x", "y", "back", "start"),
        *("left_stick", "right_stick", "left_shoulder", "right_shoulder"),
        *("dpad_up", "dpad_down", "dpad_left", "dpad_right"),
    )
)
