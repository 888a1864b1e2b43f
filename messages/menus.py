"""Menus as plain data: what a viewer's pass declares, and what the devices do to it.

Whoever draws declares `Menu`s afresh on each pass. The host alone lays them out and works them, and
tells the next pass of the viewer's own values through `Edits`.
"""

import math
from collections import Counter
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from tickwork.messages.drawing import FONTS_MAX, Anchor, Edges, pack_color
from tickwork.messages.game import HostAction, NetAction
from tickwork.messages.orders import Call
from tickwork.messages.window import COORDINATE_MAX, TEXT_LENGTH_MAX, Count

MENUS_MAX = 256
WIDGETS_MAX = 1024
OPTIONS_MAX = 4096
LIST_ROWS_MAX = 64
STROKES_MAX = 4096
EFFECT_ORDERS_MAX = 64
THEME_SIZE_MAX = 256
# What a field holds unless the game says otherwise: enough for any invitation code.
FIELD_LENGTH = 512
SLOT_PATTERN = r"\A[A-Za-z0-9_-]{0,64}\Z"

RunAction = Literal[
    "quit", "save", "load", "restart", "pause", "resume", "fullscreen", "photograph", NetAction,
]  # fmt: skip
HOST_ACTIONS: dict[RunAction, HostAction] = {
    "quit": "stop", "save": "save", "load": "load", "restart": "restart", "pause": "pause",
    "resume": "resume", "fullscreen": "toggle_fullscreen", "photograph": "photograph",
    **{action: action for action in get_args(NetAction)},
}  # fmt: skip

# What each key and pad input means to a menu. Sticks have a sign.
KEY_MEANINGS = {
    "up": "up", "down": "down", "left": "left", "right": "right",
    "w": "up", "s": "down", "a": "left", "d": "right",
    "enter": "accept", "kp_enter": "accept", "space": "accept", "escape": "cancel", "tab": "next",
    "home": "first", "end": "last", "page_up": "page_up", "page_down": "page_down",
}  # fmt: skip
PAD_MEANINGS = {
    "dpad_up": "up", "dpad_down": "down", "dpad_left": "left", "dpad_right": "right",
    "-left_y": "up", "left_y": "down", "-left_x": "left", "left_x": "right",
    "a": "accept", "b": "cancel", "left_shoulder": "page_up", "right_shoulder": "page_down",
}  # fmt: skip

Value = bool | int | float | str
Words = Annotated[str, Meta(max_length=TEXT_LENGTH_MAX)]
_Number = Annotated[float, Meta(ge=-COORDINATE_MAX, le=COORDINATE_MAX)]
_Color = str | int | tuple[int, ...]
_COLORS = ("text", "faint", "accent", "on_accent", "background", "item", "shade", "warning")


class Theme(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a menu looks and sounds. A sound is a name under sounds/, or a tone's hertz."""

    font: str | Annotated[tuple[str, ...], Meta(max_length=FONTS_MAX)] = ()
    # Of the text, from which all lengths follow. 0 suits it to the picture.
    size: float = 0
    # Of the title, in times `size`. A bitmap font wants a whole number.
    title_scale: float = 1.4
    # Of the corners, in times `size`.
    rounding: float = 0.35
    text: _Color = 0xEEF1F8FF
    faint: _Color = 0x98A2B8FF
    accent: _Color = 0xFFC857FF
    on_accent: _Color = 0x1A1C26FF
    background: _Color = 0x191D2BF8
    item: _Color = 0xFFFFFF14
    # Over the rest of the picture.
    shade: _Color = 0x05060A90
    warning: _Color = 0xC93A4AFF
    # An image cut in nine, in place of `background`, with the options of `screen.panel`.
    panel: str = ""
    panel_borders: float | Edges | None = None
    panel_scale: float = 1
    panel_slice: str = ""
    # On the button that leaves a submenu.
    back: Words = "Back"
    move_sound: str | float = ""
    accept_sound: str | float = ""
    cancel_sound: str | float = ""
    refuse_sound: str | float = ""

    def __post_init__(self) -> None:
        for name in _COLORS:
            force_setattr(self, name, pack_color(getattr(self, name)))
        if not (self.size == 0 or 1 <= self.size <= THEME_SIZE_MAX):
            raise ValueError(f"a theme's size is 0, or 1 to {THEME_SIZE_MAX}, not {self.size}")
        if not (0.25 <= self.title_scale <= 4 and 0 <= self.rounding <= 4):
            raise ValueError("a theme's title_scale is from 0.25 to 4, and its rounding up to 4")


class Effect(Struct, omit_defaults=True, forbid_unknown_fields=True):
    """Orders for the world, and then something done to the run. The host fills in the player."""

    orders: Annotated[list[Call], Meta(max_length=EFFECT_ORDERS_MAX)] = []
    action: RunAction | None = None
    # For "save" and "load". Empty is the quick save.
    slot: Annotated[str, Meta(pattern=SLOT_PATTERN)] = ""
    # For "join" and "spectate", the invitation. For those and "host", the player's name.
    code: Words = ""
    name: Words = ""


class Widget(Struct, tag=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    # Its own within a drawing, and the same from pass to pass. `Keys` makes them.
    key: str
    label: Words
    description: Words = ""
    enabled: bool = True
    # The key of the `Submenu` that it is in.
    page: str = ""
    # Neighbours with the same number other than 0 stand side by side.
    row: int = 0
    # For a widget with a value, that of the viewer's value.
    effect: Effect | None = None


class Label(Widget):
    faint: bool = False


class Button(Widget):
    image: Words = ""
    # Whether it shows its description on itself.
    card: bool = False
    # Whether both clicks of a double click count.
    repeats: bool = False


class Submenu(Widget):
    pass


class Toggle(Widget):
    value: bool


class Choice(Widget):
    options: Annotated[list[Words], Meta(min_length=1, max_length=OPTIONS_MAX)]
    value: Count

    def __post_init__(self) -> None:
        if self.value >= len(self.options):
            raise ValueError("a choice's value is the index of one of its options")


class Slider(Widget):
    value: _Number
    low: _Number
    high: _Number
    step: _Number
    # The viewer's value in words.
    shown: Words = ""

    def __post_init__(self) -> None:
        span = self.high - self.low
        if not (0 < span <= COORDINATE_MAX and span / COORDINATE_MAX <= self.step < math.inf):
            raise ValueError("a slider needs a finite low below its high, and a step above 0")
        if not math.isfinite(self.value):
            raise ValueError(f"a slider's value is a finite number, not {self.value}")


class Field(Widget):
    value: Words
    length_max: Annotated[int, Meta(ge=1, le=TEXT_LENGTH_MAX)] = FIELD_LENGTH
    placeholder: Words = ""


class Listing(Widget):
    """Of `count` items, it carries only those of `Edits.window`, which begin at `first`."""

    count: Count
    items: list[Words]
    first: Count = 0
    rows: Annotated[int, Meta(ge=1, le=LIST_ROWS_MAX)] = 6
    # The index of the one that is marked.
    value: Count = 0


Valued = Toggle | Choice | Slider | Field | Listing
AnyWidget = Label | Button | Submenu | Valued


class Menu(Struct, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    key: str
    title: Words = ""
    widgets: Annotated[list[AnyWidget], Meta(max_length=WIDGETS_MAX)] = []
    # None is every player at this viewer.
    player: Count | None = None
    # Whether it takes only the pointer, and only over itself.
    hud: bool = False
    # Whether its scene is frozen. It then takes nothing, and is drawn only if it is a `hud`.
    frozen: bool = False
    cancel: Effect | None = None
    # The game's controls that go on working.
    keep: list[str] = []
    at: tuple[_Number, _Number] | None = None
    anchor: Anchor = "center"
    width: Annotated[float, Meta(ge=0, le=COORDINATE_MAX)] = 0
    theme: Theme = Theme()


class Keys:
    """Names for one pass. Those that would be the same are numbered in the order asked for."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def take(self, within: str, name: str) -> str:
        key = f"{within}\x1f{name}"
        self._counts[key] += 1
        return f"{key}\x1e{self._counts[key]}"


class Edit(Struct, frozen=True, omit_defaults=True):
    value: Value
    # It holds while the game gives this value or, if this is None, whatever the game gives.
    over: Value | None = None


class Edits(Struct, omit_defaults=True):
    """What the viewer has made of the widgets, by key. A button just pressed has True."""

    values: dict[str, Edit] = {}
    firsts: dict[str, int] = {}
    # For choosing by label.
    whole_lists: bool = False

    def value(self, key: str, given: Value) -> Value:
        edit = self.values.get(key)
        return edit.value if edit and edit.over in (None, given) else given

    def marked(self, key: str, count: int, given: int = 0) -> int:
        """The viewer's index into a list or a choice, which may have shrunk."""
        return max(min(int(self.value(key, given)), count - 1), 0)

    def window(self, key: str, count: int, rows: int) -> range:
        """The items of a list that the host may show."""
        first = 0 if self.whole_lists else max(min(self.firsts.get(key, 0), count - 1), 0)
        return range(first, count if self.whole_lists else min(first + rows, count))


class Hold(Struct, frozen=True, omit_defaults=True):
    """A menu has this player's devices, but for what works the controls in `keep`."""

    player: int
    keep: tuple[str, ...] = ()
    # Whether it has a use for Escape and B, and for every key that types.
    cancels: bool = False
    types: bool = False
    # Whether it shows the keyboard that a pad types on.
    on_board: bool = False


class Grab(Struct, frozen=True, omit_defaults=True):
    """What the menus on show take from the game. `areas` of the picture take the pointer."""

    holds: tuple[Hold, ...] = ()
    areas: tuple[Edges, ...] = ()
    # The keys, mouse buttons and players' pad inputs that ability bars take, where no menu does.
    keys: tuple[str, ...] = ()
    pads: tuple[tuple[int, str], ...] = ()

    def covers(self, x: float, y: float) -> bool:
        return any(
            left <= x < right and top <= y < bottom for left, top, right, bottom in self.areas
        )


# These are only for ability bars. "drift" is the world's moving under the pointer.
BarStroke = Literal["key_down", "key_up", "pad_down", "pad_up", "drift"]


class Stroke(Struct, frozen=True, omit_defaults=True):
    """Something done to the menus. `name` is a key's, a pad input's, or the characters typed."""

    what: Literal["key", "pad", "text", "point", "press", "release", "wheel", "leave", BarStroke]
    player: Count = 0
    at_ns: Count = 0
    name: Words = ""
    # In the picture's units.
    place: tuple[_Number, _Number] = (0.0, 0.0)
    # Notches up.
    turn: _Number = 0.0
    repeat: bool = False
    # Whether it follows hard on the last press of the same input, in a menu or out of one.
    rapid: bool = False
    shift: bool = False
    control: bool = False
    # The point of the world that lies under `place`.
    world: tuple[_Number, _Number] | None = None
