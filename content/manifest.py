"""`game.toml`, which makes a folder a game."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from tickwork.content.controls import ControlTables
from tickwork.content.files import Content
from tickwork.content.netplay import NetOptions
from tickwork.content.physics import PhysicsSettings
from tickwork.messages.documents import convert, parse_toml
from tickwork.messages.game import Scaling

MANIFEST = "game.toml"
CHOICES_MAX, LENGTH_MAX = 4096, 256

Identifier = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]*\Z")]
FieldType = Literal[
    "float", "f32", "int", "i8", "i16", "i32", "u8", "u16", "u32", "bool", "str", "name", "color",
    "entity",
]  # fmt: skip
_Choice = Annotated[str, Meta(pattern=r"\A[^_]")]


class TypedField(Struct, forbid_unknown_fields=True):
    """It holds a `type`, one of `choices`, or a record of `fields`. Otherwise its default tells."""

    type: FieldType | None = None
    choices: Annotated[list[_Choice], Meta(min_length=1, max_length=CHOICES_MAX)] | None = None
    fields: "FieldTable | None" = None
    # Any number of them, exactly so many, or any number by string keys.
    is_list: bool = field(default=False, name="list")
    length: Annotated[int, Meta(ge=1, le=LENGTH_MAX)] | None = None
    map: bool = False
    default: Any = None


# A field is its default, which gives its type, or a `TypedField`.
FieldTable = dict[Identifier, bool | int | float | str | list[Any] | TypedField]


class SceneOptions(Struct, forbid_unknown_fields=True):
    freeze: bool = True
    opaque: bool = False
    images: str | list[str] = []
    sounds: str | list[str] = []
    maps: str | list[str] = []
    fonts: str | list[str] = []


class FactSource(Struct, forbid_unknown_fields=True):
    """As `Game.fact` takes them."""

    column: str = ""
    grid: str = ""
    values: dict[str, bool | int | float] | None = None
    along: bool = False


class ShareTable(Struct, forbid_unknown_fields=True):
    """As `Game.share`, `share_stream`, `owner` and `spectators_see` take them."""

    all: list[str] = []
    owner: list[str] = []
    none: list[str] = []
    streams: list[str] = []
    owner_fields: list[str] = []
    spectators_see: Literal["common", "all"] | None = None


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
    may_grow: list[str] = []
    physics: PhysicsSettings | None = None
    netplay: NetOptions | None = None
    # Python files in the folder. Every `tw.Plugin` that they define is used, in this order.
    systems: list[str] = []
    scenes: dict[str, SceneOptions] = {}
    components: dict[Identifier, FieldTable] = {}
    orders: dict[Identifier, FieldTable] = {}
    events: dict[Identifier, FieldTable] = {}
    world_schemas: dict[str, dict[str, Any]] = {}
    facts: dict[Identifier, FactSource] = {}
    fog: bool = True
    share: ShareTable | None = None
    settings: FieldTable | None = None
    profile: FieldTable | None = None


def read_manifest(content: Content) -> Manifest:
    path = content.place(MANIFEST)
    return convert(parse_toml(content.read(MANIFEST), path), Manifest, path)


def folder_around(file: Path) -> Path:
    """The folder that a single file's paths must stay in. Outside any game, there is none."""
    return next((each for each in file.parents if (each / MANIFEST).is_file()), Path(file.anchor))
