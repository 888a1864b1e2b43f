"""A game's own names and fields, as the types that the API's comments refer to."""

import dataclasses
import json
from collections.abc import Iterable, Iterator, Mapping

from tickwork.content.assets import asset_paths, map_paths, sheet_paths, sound_paths
from tickwork.content.sheets import read_sheet
from tickwork.hosts.authoring.game import Game
from tickwork.kernel.component import State
from tickwork.kernel.systems.prefabs.library import library_of
from tickwork.messages.drawing import NAMED_COLORS
from tickwork.messages.game import FieldInfo, GameInfo
from tickwork.messages.keys import EDITING_KEYS
from tickwork.messages.packages import is_engines_class
from tickwork.ops.annotations.comments import Slot, Type

# An editor crawls over a longer union, so any string will do then.
NAMES_MAX = 4096

MEANINGS = {
    "ComponentName": "A component: the engine's, or one that the game declares",
    "FieldName": "A field of a component",
    "StateName": "A state that the game's Python declares",
    "OrderName": "An order that the game declares",
    "EventName": "Any event's name. Those that the game declares complete",
    "ControlName": "A button or an axis of game.toml",
    "SceneName": "A file under `scenes/`, or a scene of the game's Python",
    "PrefabName": "A file under `prefabs/`, or a prefab of the game's Python",
    "MapName": "A file under `maps/`",
    "SoundName": "A file under `sounds/`, or under `audio/` or `music/` with that folder's name",
    "ImageName": "A file under `images/`, or a sheet's frame such as `hero#3`",
    "FontName": "A file under `fonts/`",
    "ClipName": "Any animation clip's name. Those in files complete",
    "EditingKey": "One of " + ", ".join(f"`{key}`" for key in sorted(EDITING_KEYS)),
    "Color": "A name, `\"#rrggbb\"`, `\"#rrggbbaa\"`, `{r, g, b}` from 0 to 255, or `0xRRGGBBAA`",
    "Fields": "Field to value, for the component, state or order that the call names",
    "Components": "Component to fields: `{Pos = {x = 8}, Foe = {}}`",
}  # fmt: skip
# A script can make more of these.
_OPEN = ("EventName", "ClipName")
_READ = {
    "float": "number", "int": "integer", "bool": "boolean", "entity": "Entity", "color": "integer",
    "name": "string", "str": "string", "bytes": "string", "data": "any",
}  # fmt: skip
_GIVEN = {"entity": "Entity|false", "color": "Color"}
_NAMING = {"Sprite.image": "ImageName", "TileMap.map": "MapName", "Animator.clip": "ClipName"}


@dataclasses.dataclass(frozen=True)
class Record:
    """A component, a state or an order: its class as it is read, and as it may be given."""

    name: str
    read: Type
    given: Type


@dataclasses.dataclass(frozen=True)
class Vocabulary:
    aliases: list[Type]
    # By the alias that names them.
    records: dict[str, list[Record]]
    # By the global that holds them.
    kept: dict[str, Type]


def vocabulary_of(game: Game) -> Vocabulary:
    info = game.info()
    orders = {name: fields for name, fields in info.orders.items() if not name.startswith("tw:")}
    records = {
        "ComponentName": [
            _record(name, "tw" if is_engines_class(game.types[name]) else "component", fields, game)
            for name, fields in info.components.items()
        ],
        "OrderName": [_record(name, "order", fields, game) for name, fields in orders.items()],
        "StateName": [_state(name, kind) for name, kind in game.named(State).items()],
    }
    names = _names(game, info) | {
        alias: [record.name for record in each] for alias, each in records.items()
    }
    meanings = {alias: _union(each, alias in _OPEN) for alias, each in names.items()}
    meanings["Color"] = _union(NAMED_COLORS, is_open=True) + "|integer|integer[]"
    meanings["Fields"] = "table<string, any>"
    aliases = [Type(alias, MEANINGS[alias], meaning=meaning) for alias, meaning in meanings.items()]
    kept = {
        name: _record(name, "user", fields, game).read
        for name, fields in (("settings", info.settings), ("profile", info.profile))
    }
    return Vocabulary(aliases, records, kept)


def literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _names(game: Game, info: GameInfo) -> dict[str, Iterable[str]]:
    files = info.files
    fonts = (file for file in files if file.lower().endswith((".ttf", ".otf", ".fnt")))
    return {
        "FieldName": [field for fields in info.components.values() for field in fields],
        "EventName": info.events,
        "ControlName": info.controls,
        "SceneName": [*asset_paths(files, "scenes"), *game.scenes],
        "PrefabName": _also_under("prefabs", library_of(game).designs),
        "MapName": _also_under("maps", map_paths(files)),
        "SoundName": [*sound_paths(files), *_also_under("sounds", asset_paths(files, "sounds"))],
        "ImageName": [*asset_paths(files, "images"), *_frames(game, files)],
        "FontName": asset_paths(fonts, "fonts"),
        "ClipName": game.clips() or (),
        "EditingKey": EDITING_KEYS,
    }


def _also_under(folder: str, names: Iterable[str]) -> list[str]:
    return [prefix + name for name in names for prefix in ("", f"{folder}/")]


def _frames(game: Game, files: Iterable[str]) -> Iterator[str]:
    for name, path in sheet_paths(files).items():
        yield name
        for number, frame in enumerate(read_sheet(path, game.content.read_named).frames):
            yield from (f"{name}#{number}", f"{name}#{frame.name}")


def _union(names: Iterable[str], is_open: bool = False) -> str:
    listed = sorted(set(names))
    if not 0 < len(listed) <= NAMES_MAX:
        return "string"
    # The language server reads no escapes in a type.
    plain = [literal(name) for name in listed if name.isprintable() and not set(name) & {'"', "\\"}]
    return "|".join(plain + ["string"] * (is_open or len(plain) < len(listed)))


def _class_name(prefix: str, name: str) -> str:
    return f"{prefix}." + "".join(letter if letter.isalnum() else "_" for letter in name)


def _record(name: str, prefix: str, fields: Mapping[str, FieldInfo], game: Game) -> Record:
    text = _summary(game.types.get(name))
    read = Type(_class_name(prefix, name), text)
    given = Type(f"{read.name}.Given", text)
    for field, info in fields.items():
        naming = _NAMING.get(f"{name}.{field}") if prefix == "tw" else None
        plain = naming or (_union(info.choices) if info.kind == "enum" else _READ[info.kind])
        is_nullable = info.kind == "entity" and not info.length
        read.fields.append(Slot(field + "?" * is_nullable, _listed(plain, info)))
        accepted = _listed(_GIVEN.get(info.kind, plain), info)
        given.fields.append(Slot(f"{field}?", accepted, _default(info)))
    return Record(name, read, given)


def _state(name: str, kind: type) -> Record:
    """Its fields may hold anything, so only their names are checked."""
    fields = [field.name for field in dataclasses.fields(kind)]
    read = Type(_class_name("state", name), _summary(kind), fields=[Slot(f, "any") for f in fields])
    given = Type(f"{read.name}.Given", fields=[Slot(f"{field}?", "any") for field in fields])
    return Record(name, read, given)


def _summary(kind: type | None) -> str:
    """The first paragraph of its docstring, unless that is the signature that a dataclass gets."""
    if not kind or not kind.__doc__ or kind.__doc__.startswith(f"{kind.__name__}("):
        return ""
    return " ".join(kind.__doc__.split("\n\n")[0].split())


def _listed(single: str, info: FieldInfo) -> str:
    if not info.length:
        return single
    return f"({single})[]" if "|" in single else f"{single}[]"


def _default(info: FieldInfo) -> str:
    if info.required:
        return "Required"
    if info.default is None or isinstance(info.default, bytes):
        return ""
    is_color = info.kind == "color" and not info.length
    return f"Default `{f'0x{info.default:08X}' if is_color else _lua(info.default)}`"


def _lua(value: object) -> str:
    if isinstance(value, list | tuple):
        return "{" + ", ".join(map(_lua, value)) + "}"
    if isinstance(value, float):
        return f"{value:.6g}".replace("inf", "math.huge")
    return json.dumps(value, ensure_ascii=False, default=str)
