"""What a service is told about the game that it serves."""

from typing import Any, Literal

from msgspec import Struct

TICKS_PER_SECOND = 60

NetAction = Literal["host", "join", "spectate", "ready", "unready", "rematch", "leave", "copy_code"]
HostAction = Literal[
    "pause", "resume", "toggle_pause", "step", "restart", "stop", "save", "load",
    # A key bound to "rewind" gives "end_rewind" when it comes up.
    "rewind", "end_rewind",
    "toggle_meters", "toggle_fullscreen", "photograph",
    # For a replay.
    "faster", "slower", "skip_back", "skip_forward",
    NetAction,
]  # fmt: skip
Scaling = Literal["letterbox", "pixel", "expand"]
# "data" is any plain data, which only an order or an event has.
FieldKind = Literal[
    "float", "int", "bool", "entity", "name", "color", "enum", "str", "bytes", "data",
]  # fmt: skip


class FieldInfo(Struct, omit_defaults=True):
    """`length` is 0 for one value, n for a tuple of n, and -1 for a tuple of any length."""

    kind: FieldKind
    dtype: str
    length: int = 0
    required: bool = False
    default: Any = None
    choices: list[str] = []


class Binding(Struct, frozen=True):
    """While `key` is down, or as a `pad` input moves, it adds `scale` to a player's control.

    Exactly one of `key` and `pad` is set. Player n has the nth gamepad.
    """

    control: str
    player: int
    key: str = ""
    pad: str = ""
    scale: float = 1.0


class GameInfo(Struct, kw_only=True):
    name: str
    size: tuple[int, int] = (640, 360)
    background: int = 0x000000FF
    # Whether images are magnified without smoothing.
    pixel_art: bool = True
    scaling: Scaling = "letterbox"
    # The layers whose entities are drawn from the top of the world down.
    y_sort: list[int] = []
    players: int = 1
    controls: dict[str, Literal["button", "axis"]] = {}
    bindings: list[Binding] = []
    # Keys that act on the run itself, and never reach the world.
    host_keys: dict[str, HostAction] = {}
    # Whether the world is told where the mouse and fingers are.
    pointer: bool = False
    # Whether no tick runs while the world waits for an order.
    takes_turns: bool = False
    # The Lua scene to start in, `scenes/<scene>.lua`, or "" for a game without Lua.
    scene: str = ""
    components: dict[str, dict[str, FieldInfo]] = {}
    # Those of `components` that are the engine's. A game may take some of its names.
    built_in: list[str] = []
    states: list[str] = []
    # The orders that have a handler, the engine's "tw:" ones among them, and the typed events.
    orders: dict[str, dict[str, FieldInfo]] = {}
    events: dict[str, dict[str, FieldInfo]] = {}
    # Those of `orders` that the script carries out.
    scripted_orders: list[str] = []
    settings: dict[str, FieldInfo] = {}
    profile: dict[str, FieldInfo] = {}
    # Which of `states` is the profile.
    profile_state: str = ""
    # Path in the game's folder, with forward slashes, to the hash that `ReadFile` takes.
    files: dict[str, str] = {}
