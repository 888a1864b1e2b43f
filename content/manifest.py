"""`game.toml`, which makes a folder a game."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from tickwork.content.controls import ControlTables
from tickwork.content.files import Content
from tickwork.content.physics import PhysicsSettings
from tickwork.messages.documents import convert, parse_toml
from tickwork.messages.game import Scaling

MANIFEST = "game.toml"

Identifier = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]


class TypedField(Struct, forbid_unknown_fields=True):
    type: Literal[
        "float", "f32", "int", "i8", "i16", "i32", "u8", "u16", "u32", "bool", "str", "name",
        "color", "entity",
    ]  # fmt: skip
    default: Any = None


class Manifest(ControlTables):
    name: str
    version: int = 1
    scene: str = ""
    size: tuple[int, int] = (640, 360)
    background: str = "black"
    pixel_art: bool = True
    scaling: Scaling = "letterbox"
    y_sort: list[int] = []
    players: int = 1
    guard: bool = True
    physics: PhysicsSettings | None = None
    # Python files in the folder. Every `tw.Plugin` that they define is used, in this order.
    systems: list[str] = []
    # A field is its default, which gives its type, or a `TypedField`.
    components: dict[Identifier, dict[Identifier, bool | int | float | str | TypedField]] = {}


def read_manifest(content: Content) -> Manifest:
    path = content.place(MANIFEST)
    return convert(parse_toml(content.read(MANIFEST), path), Manifest, path)


def folder_around(file: Path) -> Path:
    """The folder that a single file's paths must stay in. Outside any game, there is none."""
    return next((each for each in file.parents if (each / MANIFEST).is_file()), Path(file.anchor))
