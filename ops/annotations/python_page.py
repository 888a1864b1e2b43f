"""docs/python-api.md."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from types import ModuleType

import tickwork
from tickwork.messages import controls, player_input
from tickwork.ops.annotations.markdown import page, see, table
from tickwork.ops.annotations.public import Entry, entry_of, summary_of

_OPENING = """\
Every public name, after `import tickwork as tw`. A name that is neither here nor in a guide may
change. Each entry has the first paragraph of its docstring, and `help()` shows the rest.
[The guide](games.md) explains how they fit together.
"""
# Each topic's guides, and its names. A namespace stands for all that it exports.
TOPICS = {
    "Games": ("games.md folders.md", "Game Plugin data load unguarded"),
    "The world": (
        "games.md",
        "World Entity Entities Component State Columns Read many Random Snapshot SnapshotRing",
    ),
    "Field types": ("games.md", "f32 i8 i16 i32 u8 u16 u32 Name Color"),
    "Errors": (
        "testing.md",
        "ContentError GameFault WorldError StaleEntity ForeignEntity ExpiredView DesyncError",
    ),
    "Orders and events": ("orders.md", "Order Event Refusal Link Receipt"),
    "Maths": ("determinism.md numbers.md", "Num math trig steer"),
    "Scenes and levels": ("scenes.md levels.md", "Scene LuaScene scenes levels"),
    "Prefabs and families": ("prefabs.md", "Prefab Named Child find find_all prefabs family"),
    "Saves and settings": ("saves.md settings.md", "Settings Profile SavedWorld saves"),
    "Input and menus": ("input.md menus.md", "Menu Theme controls"),
    "The picture": (
        "rendering.md drawing.md styles.md particles.md",
        "Pos Box Circle Sprite TileMap Style Blend PostShader Emitter Screen",
    ),
    "Cameras": ("cameras.md", "Camera Follow Shake Pane teleport"),
    "Animation": ("animation.md", "Animator Tween TweenPlan Easing animation"),
    "Audio": ("audio.md", "SoundLoop SoundBus SoundListener audio"),
    "3D": (
        "3d.md models.md light.md land.md water.md walking.md",
        "Transform Camera3D Model Pose Morph Outline Sky Fog Wind Exposure PointLight Terrain "
        "Landform Cover Grass Water OnGround Walker Cylinder Mount Orbit spatial",
    ),
    "Physics": (
        "physics.md queries.md terrain.md",
        "Body BodyKind Collider Joint Gravity Character MapPart physics",
    ),
    "Grids": ("grids.md", "Grid TileGrid Tile GridPart Undo grids undo_orders"),
    "Paths and neighbours": ("paths.md", "Paths Flow near"),
    "Making worlds": ("world-files.md scatter.md worldgen.md", "WorldGen worlds scatter worldgen"),
    "Compute": ("compute.md gpu-kernels.md", "Kernel Buffer Ticket KernelFault GpuBuffer"),
    "Rules": ("rules.md rules-space.md rules-kit.md", "Rules Spot rules kit"),
    "Netplay": ("netplay.md", "net"),
    "Testing": (
        "testing.md batch.md gym.md tracing.md",
        "Playtest NetPlaytest photograph batch Env span",
    ),
    "Services": ("protocol.md", "Service Mirror orders protocol"),
}
# By topic, classes that a game is handed and never names, under the way that it reaches one.
_HANDED = {
    "Input and menus": [
        (player_input, "PlayerInput", "world.input[player]"),
        (controls, "Pointer", "world.input[player].pointer"),
    ],
}


def python_page() -> str:
    homes = _homes()
    sections = {}
    for topic, (guides, names) in TOPICS.items():
        own = [name for name in names.split() if not _namespace(name)]
        parts = [see(*guides.split()), *_listing(tickwork, "tw", own, homes, "###")]
        for home, name, path in _HANDED.get(topic, ()):
            entry = replace(entry_of(home, name, set(homes)), signature="")
            parts += [f"### `{path}`", *_class(path, entry, homes)]
        for name in names.split():
            if module := _namespace(name):
                parts += [f"### `tw.{name}`", _introduction(name, module)]
                parts += _listing(module, f"tw.{name}", module.__all__, homes, "####")
        sections[topic] = "\n\n".join(parts)
    return page("Python reference", "the docstrings", _OPENING, sections)


def public_entries() -> Iterator[tuple[str, Entry]]:
    listed = set(_homes())
    found = chain(_exports(), *_HANDED.values())
    return ((path, entry_of(module, name, listed)) for module, name, path in found)


def _namespace(name: str) -> ModuleType | None:
    value = getattr(tickwork, name)
    return value if isinstance(value, ModuleType) else None


def _introduction(name: str, module: ModuleType) -> str:
    said = summary_of(module.__doc__).removeprefix(f"`tw.{name}`: ")
    return said[:1].upper() + said[1:]


def _exports() -> Iterator[tuple[ModuleType, str, str]]:
    """The front door's come first."""
    names = [name for _, names in TOPICS.values() for name in names.split()]
    yield from ((tickwork, name, f"tw.{name}") for name in names if not _namespace(name))
    for name in names:
        if module := _namespace(name):
            yield from ((module, each, f"tw.{name}.{each}") for each in module.__all__)


def _homes() -> dict[type, str]:
    """The name under which each class is described. Some are exported twice."""
    values = [(getattr(module, name), path) for module, name, path in _exports()]
    return {value: path for value, path in reversed(values) if isinstance(value, type)}


def _listing(
    module: ModuleType, prefix: str, names: list[str], homes: dict[type, str], level: str
) -> list[str]:
    """One table, and then a section for each class that has methods."""
    rows, classes = [], []
    for name in names:
        path, value = f"{prefix}.{name}", getattr(module, name)
        entry = entry_of(module, name, set(homes))
        if isinstance(value, type) and homes[value] != path:
            rows.append((f"`{path}`", f"The same as `{homes[value]}`."))
        elif entry.members:
            classes += [f"{level} `{path}`", *_class(path, entry, homes)]
        else:
            rows.append((f"`{path}{entry.signature}`", "<br>".join(_about(entry, homes))))
    return [table("name", "is", rows)] * bool(rows) + classes


def _about(entry: Entry, homes: dict[type, str]) -> Iterator[str]:
    """Fields share a line until one has words of its own."""
    yield entry.summary + "".join(f" Extends `{homes[base]}`." for base in entry.bases)
    plain: list[str] = []
    for each in entry.fields:
        shown = f"`{each.name}{each.signature}`"
        if each.summary:
            yield from [", ".join(plain)] * bool(plain)
            yield f"{shown} {each.summary}"
            plain = []
        else:
            plain.append(shown)
    yield from [", ".join(plain)] * bool(plain)


def _class(path: str, entry: Entry, homes: dict[type, str]) -> Iterator[str]:
    if entry.signature:
        yield f"`{path}{entry.signature}`"
    yield "<br>".join(_about(entry, homes))
    if rows := [(f"`{each.name}{each.signature}`", each.summary) for each in entry.members]:
        yield table("member", "is", rows)
