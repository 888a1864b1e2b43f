"""The names of keys and gamepad inputs. Keys are named by their place on a US keyboard."""

from collections.abc import Collection
from string import ascii_lowercase, digits

from tickwork.messages.errors import ContentError, suggest

FUNCTION_KEYS = frozenset(f"f{number}" for number in range(1, 13))
MOUSE_BUTTONS = frozenset(("mouse_left", "mouse_right", "mouse_middle"))
# Each notch of the wheel is a tap of one of these.
WHEEL_KEYS = frozenset(("wheel_up", "wheel_down", "wheel_left", "wheel_right"))
# Those that reach a game while it takes text.
EDITING_KEYS = frozenset(
    ("backspace", "delete", "enter", "escape", "tab", "up", "down", "left", "right", "home", "end")
)

KEYS = frozenset(
    (
        *ascii_lowercase,
        *digits,
        *FUNCTION_KEYS,
        *(f"kp_{digit}" for digit in digits),
        *("kp_add", "kp_subtract", "kp_multiply", "kp_divide", "kp_decimal", "kp_enter"),
        *("up", "down", "left", "right", "home", "end", "page_up", "page_down"),
        *("space", "enter", "escape", "tab", "backspace", "insert", "delete", "caps_lock"),
        *("left_shift", "left_control", "left_alt", "left_super"),
        *("right_shift", "right_control", "right_alt", "right_super"),
        *("apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal"),
        *("left_bracket", "right_bracket", "backslash", "grave_accent"),
        *MOUSE_BUTTONS,
        *WHEEL_KEYS,
    )
)

# Sticks run from -1 (left, up) to 1, and triggers from 0 to 1.
PAD_STICKS = frozenset(("left_x", "left_y", "right_x", "right_y"))
PAD_AXES = PAD_STICKS | {"left_trigger", "right_trigger"}

PAD_BUTTONS = frozenset(
    (
        *("a", "b", "x", "y", "back", "start"),
        *("left_stick", "right_stick", "left_shoulder", "right_shoulder"),
        *("dpad_up", "dpad_down", "dpad_left", "dpad_right"),
    )
)


def known(name: str, names: Collection[str], what: str) -> str:
    """`name` as `names` spells it, whatever its case and with spaces for underscores."""
    folded = "_".join(str(name).lower().split())
    if folded not in names:
        raise ContentError(f"there is no {what} {name!r}. {suggest(name, names)}")
    return folded
