"""The tables of a manifest that declare controls."""

from msgspec import Struct


class Bound(Struct, forbid_unknown_fields=True):
    """One way for `player` to work a control. With no player, gamepads work it for everyone."""

    keys: str | list[str] = []
    pad: str | list[str] = []
    player: int | None = None


class ControlTables(Struct, kw_only=True, forbid_unknown_fields=True):
    buttons: dict[str, Bound | list[Bound]] = {}
    axes: dict[str, Bound | list[Bound]] = {}
    pointer: bool = False
    # Key to action, or to "" to leave the key alone.
    host_keys: dict[str, str] = {}
