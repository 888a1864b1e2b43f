"""The two classes whose values outlast a run, as a game declares them."""

import dataclasses
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import State, make_dataclass
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.typed import forms

Kind = TypeVar("Kind")
READ, WRITTEN = forms.Way(stored=True), forms.Way(plain=True, stored=True)
VOLUMES = ("volume", "music_volume", "effects_volume")
VOLUME_MAX = 1.0


def checked(kind: type, name: str, value: Any, way: forms.Way, passed_over: list[str]) -> Any:
    """One field's value, typed or as its file has it. Raises `WorldError`."""
    what = f"{kind.__name__}.{name}"
    made = forms.convert(value, forms.hints_of(kind)[name], way, passed_over, what)
    if issubclass(kind, Settings) and name in VOLUMES and not 0 <= made <= VOLUME_MAX:
        raise WorldError(f"{what}: it cannot be {value!r}: a volume is from 0 to {VOLUME_MAX:g}")
    return made


def _set_checked(self: Any, name: str, value: object) -> None:
    if name in forms.hints_of(type(self)):
        checked(type(self), name, value, WRITTEN, [])
    State._set_field(self, name, value)


class Profile(State):
    """Unlocks and high scores. To systems it is a state, but no load or rewind undoes it."""

    _WAY: ClassVar[forms.Way] = READ

    if not TYPE_CHECKING:  # or a type checker would accept any name
        __setattr__ = _set_checked


@dataclass_transform(kw_only_default=True)
@dataclasses.dataclass
class Settings:
    """A user's choices. Draw functions read them and assign to them; the world never sees them."""

    NOT_FOR_SYSTEMS: ClassVar[str] = (
        "settings are one user's, so the world must not depend on them. Take the game's own "
        "tw.Settings class in a draw function, and have that send an order with what is needed."
    )
    _: dataclasses.KW_ONLY
    volume: float = 1.0
    music_volume: float = 1.0
    effects_volume: float = 1.0
    fullscreen: bool = False

    def __init_subclass__(cls) -> None:
        make_dataclass(cls)

    if not TYPE_CHECKING:
        __setattr__ = _set_checked


def kind_of(game: Blueprint, base: type[Kind]) -> type[Kind] | None:
    """The game's own subclass of `Profile` or `Settings`, if it has one."""
    kinds = [kind for kind in game.named(base).values() if kind is not base]
    leaves = [kind for kind in kinds if not any(kind in other.__mro__[1:] for other in kinds)]
    if len(leaves) > 1:
        raise WorldError(
            f"{leaves[0].__name__} and {leaves[1].__name__} are both a tw.{base.__name__}, and a "
            "game has one. Put their fields in one class."
        )
    return leaves[0] if leaves else None


def check_kept(game: Blueprint) -> None:
    for kind in filter(None, (kind_of(game, Profile), kind_of(game, Settings))):
        forms.check_annotations(kind, WRITTEN)
        defaults = forms.defaults_of(kind)
        for name in forms.hints_of(kind):
            if name not in defaults:
                raise WorldError(f"{kind.__name__}.{name} needs a default, for a new user")
            checked(kind, name, defaults[name], WRITTEN, [])
