"""docs/lua-api.md."""

import re
from collections.abc import Iterator
from itertools import groupby

from tickwork.hosts.authoring.game import Game
from tickwork.ops.annotations.comments import CALLBACKS, Api, Member, Slot, Type
from tickwork.ops.annotations.markdown import page, see, table
from tickwork.ops.annotations.vocabulary import MEANINGS, Record, vocabulary_of

_OPENING = """\
Every call, callback and type that a script has, besides [Lua's own](lua-sandbox.md).
[The guide](lua.md) explains how they fit together, and
[`tickwork annotate`](lua.md#in-an-editor) puts this page in your editor.
`?` marks what may be left out or be nil.
"""
# The order of the sections, and the page that says more. Any others follow.
_SECTIONS = {
    CALLBACKS: "lua.md#scenes", "": "", "scene": "scenes.md#in-lua", "timer": "",
    "cutscene": "cutscenes.md", "world": "lua.md#the-world", "Entity": "", "input": "input.md",
    "physics": "physics.md#in-lua", "map": "terrain.md#in-lua", "camera": "cameras.md#in-lua",
    "animation": "animation.md#in-lua", "particles": "particles.md", "audio": "audio.md#in-lua",
    "ui": "drawing.md", "Menu": "menus.md#in-lua", "orders": "orders.md#in-lua",
    "grids": "grids.md#in-lua", "Grid": "", "undo": "", "History": "", "paths": "paths.md#in-lua",
    "Paths": "", "Flow": "", "near": "", "rules": "lua-rules.md", "kit": "rules-kit.md#in-lua",
    "num": "numbers.md", "trig": "", "steer": "", "net": "netplay.md#in-lua",
    "spatial": "walking.md#in-lua",
}  # fmt: skip
_TITLES = {CALLBACKS: "Callbacks", "": "Globals"}
# A parameter of one of these types is clear from its name.
_PLAIN = {"number", "integer", "string", "boolean", "any", "Entity", *MEANINGS} - {"Components"}


def lua_page(api: Api) -> str:
    by_owner = api.by_owner()
    owners = [owner for owner in _SECTIONS if owner in by_owner]
    owners += sorted(by_owner.keys() - _SECTIONS.keys(), key=lambda name: (name.lower(), name))
    types = {kind.name: kind for kind in api.types}
    sections = {
        _title(owner): _section(owner, types.get(owner), by_owner[owner]) for owner in owners
    }
    sections["Types"] = _types([kind for kind in api.types if kind.name not in by_owner])
    sections["Names"] = table("type", "is", [(f"`{n}`", text) for n, text in MEANINGS.items()])
    sections["Components"] = _components()
    return page("Lua reference", "services/script", _OPENING, sections)


def _title(owner: str) -> str:
    """A class and an object may differ only in case, which a link does not heed."""
    return _TITLES.get(owner) or (f"{owner} methods" if owner[0].isupper() else owner)


def _section(owner: str, declared: Type | None, members: list[Member]) -> str:
    opening = [declared.text if declared else "", see(_SECTIONS.get(owner, ""))]
    rows = (
        [(f"`{owner.lower()}.{slot.name}`: `{slot.type}`", slot.text) for slot in declared.fields]
        if declared
        else []
    )
    rows += [(_signature(member), "<br>".join(_details(member))) for member in members]
    calls = table(*(("callback", "when") if owner == CALLBACKS else ("call", "does")), rows)
    return f"{' '.join(opening).strip()}\n\n{calls}".strip()


def _signature(member: Member) -> str:
    owner = member.owner.lower() if member.joint == ":" else member.owner
    name = member.name if member.owner == CALLBACKS else owner + member.joint + member.name
    if member.value:
        return f"`{name}`: `{member.value}`"
    results = ", ".join(slot.type for slot in member.results)
    call = f"`{name}({', '.join(slot.name for slot in member.parameters)})`"
    return call + (results and f" → `{results}`")


def _details(member: Member) -> Iterator[str]:
    yield member.text
    for slot in member.parameters:
        if slot.text or slot.type.rstrip("?") not in _PLAIN:
            kind = "" if slot.type in _PLAIN else f"`{slot.type}` "
            yield f"*{slot.name.rstrip('?')}*: {kind}{slot.text}".strip()
    if said := [slot.text for slot in member.results if slot.text]:
        yield f"*returns*: {', '.join(said)}"
    for form in member.overloads:
        yield f"*also*: `{member.name}{form.removeprefix('fun')}`"


def _types(types: list[Type]) -> str:
    rows = []
    for kind in sorted(types, key=lambda kind: kind.name):
        parts = [kind.text, kind.meaning and f"`{kind.meaning}`"]
        parts += [kind.base and f"All that `{kind.base}` has", *_fields(kind.fields)]
        rows.append((f"`{kind.name}`", "<br>".join(filter(None, parts))))
    return table("type", "is", rows)


def _fields(fields: list[Slot]) -> Iterator[str]:
    """Neighbours of one type share a line, unless the later has words of its own."""
    lines: list[list[Slot]] = []
    for _, alike in groupby(fields, lambda slot: slot.type):
        for place, slot in enumerate(alike):
            if slot.text or not place:
                lines.append([])
            lines[-1].append(slot)
    for line in lines:
        yield f"*{', '.join(slot.name for slot in line)}*: `{line[0].type}` {line[0].text}".strip()


def _components() -> str:
    game = Game("reference")
    game.physics()
    records = vocabulary_of(game).records["ComponentName"]
    rows = [(f"`{record.name}`", ", ".join(_defaults(record))) for record in records]
    opening = (
        "The engine's own, with their defaults. Fields in bold are required. Each feature's page "
        "says what they mean, and the engine keeps its own records in those that it passes over."
    )
    return f"{opening}\n\n{table('component', 'fields', rows)}"


def _defaults(record: Record) -> Iterator[str]:
    for slot in record.given.fields:
        name, default = slot.name.rstrip("?"), re.search("`(.*)`", slot.text)
        shown = f"`{name} = {default[1]}`" if default else f"`{name}`"
        yield f"**{shown}**" if slot.text == "Required" else shown
