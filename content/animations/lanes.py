"""Lanes: the single numbers that a path such as `Pos.x` or `Sprite.color` names."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tickwork.content.reading import Flaw
from tickwork.messages.errors import suggest
from tickwork.messages.game import FieldInfo

Components = Mapping[str, Mapping[str, FieldInfo]]

# Where each channel lies in 0xRRGGBBAA.
SHIFTS = {"r": 24, "g": 16, "b": 8, "a": 0}
_PATH = re.compile(r"(\w+)\.(\w+)(?:\[(0|[1-9][0-9]{0,5})\])?(?:\.([rgba]))?")


class Lane(NamedTuple):
    component: str
    field: str
    element: int | None
    channel: str | None

    @property
    def path(self) -> str:
        element = "" if self.element is None else f"[{self.element}]"
        return f"{self.component}.{self.field}{element}{'.' + self.channel if self.channel else ''}"


def parse_path(path: str) -> Lane:
    if not (parts := _PATH.fullmatch(path)):
        raise Flaw(
            "this does not name a field. Write it as in 'Pos.x', 'PostShader.params[0]' or "
            "'Sprite.color.a'."
        )
    return Lane(parts[1], parts[2], int(parts[3]) if parts[3] else None, parts[4])


def lanes_of(path: str, components: Components) -> list[Lane]:
    """One, or four for a whole colour."""
    lane = component, name, element, channel = parse_path(path)
    if component not in components:
        raise Flaw(f"the game has no component {component!r}. {suggest(component, components)}")
    if (field := components[component].get(name)) is None:
        raise Flaw(f"{component} has no field {name!r}. {suggest(name, components[component])}")
    key = f"{component}.{name}"
    if field.kind not in ("float", "int", "bool", "color") or field.length < 0:
        raise Flaw(f"{key} cannot be animated. Pick a number, a colour or a fixed tuple of them.")
    if element is not None and not field.length:
        raise Flaw(f"{key} is not a tuple. Leave out the [{element}].")
    if field.length and (element is None or element >= field.length):
        raise Flaw(f"{key} is a tuple. Name one of {key}[0] to {key}[{field.length - 1}].")
    if channel and field.kind != "color":
        raise Flaw(f"{key} is not a colour. Leave out the .{channel}.")
    if field.kind == "color" and not channel:
        return [lane._replace(channel=each) for each in SHIFTS]
    return [lane]
