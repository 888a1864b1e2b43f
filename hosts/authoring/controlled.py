"""The part of a game that declares its controls."""

from typing import Any, Literal, cast, get_args

from tickwork.content.controls import ControlTables
from tickwork.hosts.authoring.bindings import Inputs, Keys, bindings_for
from tickwork.hosts.authoring.faults import declaring
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.systems.controls import InputMode, PointerLockMode
from tickwork.messages.errors import ContentError
from tickwork.messages.game import HostAction
from tickwork.messages.keys import KEYS, known

_HOST_KEYS: dict[str, HostAction] = {
    "p": "toggle_pause", "n": "step", "r": "restart", "f5": "save", "f9": "load",
    "f3": "toggle_meters", "f11": "toggle_fullscreen", "f12": "photograph",
}  # fmt: skip


class Controlled(Blueprint):
    def __init__(self) -> None:
        super().__init__()
        self._host_keys: dict[str, HostAction | None] = {}
        # Known by name but not declared, so that a world has it only once its game has used it.
        self.name_of(InputMode)
        self.name_of(PointerLockMode)

    def button(
        self, name: str, keys: Keys = (), pad: Inputs = (), player: int | None = None
    ) -> None:
        """Declare a button, or bind it further. A list of `keys` has an entry for each player."""
        self._bind(name, "button", keys, pad, player)

    def axis(self, name: str, keys: Keys = (), pad: Inputs = (), player: int | None = None) -> None:
        """Declare an axis. `keys` is a (negative, positive) pair, or a list with one a player."""
        self._bind(name, "axis", keys, pad, player)

    def pointer(self) -> None:
        """Have the world told where the mouse and fingers are, and how the wheel turns."""
        self.has_pointer = True

    def host_key(self, key: str, action: HostAction | None) -> None:
        """Make a key act on the run. P, N, R, F5 and F9 do so already, unless they are bound."""
        if action is not None:
            action = cast(HostAction, known(action, get_args(HostAction), "action"))
        self._host_keys[known(key, KEYS, "key")] = action

    def declare_controls(self, manifest: ControlTables, path: object) -> None:
        for table, declare in (("buttons", self.button), ("axes", self.axis)):
            for name, ways in getattr(manifest, table).items():
                with declaring(f"{path}: {table}.{name}"):
                    declare(name)
                    for way in ways if isinstance(ways, list) else [ways]:
                        keys = way.keys if isinstance(way.keys, str) else tuple(way.keys)
                        declare(name, keys, way.pad, way.player)
        self.has_pointer = manifest.pointer
        for key, action in manifest.host_keys.items():
            with declaring(f"{path}: host_keys.{key}"):
                self.host_key(key, action or None)  # type: ignore[arg-type]

    def control_info(self) -> dict[str, Any]:
        """The fields of `GameInfo` that are about controls."""
        bound = {binding.key for binding in self.bindings}
        defaults = {key: action for key, action in _HOST_KEYS.items() if key not in bound}
        host_keys = {key: action for key, action in (defaults | self._host_keys).items() if action}
        return {
            "controls": self.controls,
            "bindings": self.bindings,
            "host_keys": host_keys,
            "pointer": self.has_pointer,
        }

    def _bind(
        self,
        name: str,
        kind: Literal["button", "axis"],
        keys: Keys,
        pad: Inputs,
        player: int | None,
    ) -> None:
        if not (isinstance(name, str) and name):
            raise ContentError(f"a control needs a name, not {name!r}")
        if self.controls.get(name, kind) != kind:
            raise ContentError(f"{name!r} cannot be both a button and an axis")
        is_axis = kind == "axis"
        self.bindings += list(bindings_for(name, is_axis, keys, pad, player, self.local_players))
        self.controls[name] = kind
