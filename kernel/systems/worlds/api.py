"""`tw.worlds`: reading, checking, spawning and writing world files.

Where a function takes a game, `world.blueprint` is one.
"""

from collections.abc import Iterable
from typing import Any
from weakref import WeakKeyDictionary

import msgspec

from tickwork.content.user_files import write_file
from tickwork.content.worlds.document import Document, Problem, Record
from tickwork.content.worlds.identities import Identities
from tickwork.content.worlds.reading import check_document, read_document, uncollected
from tickwork.content.worlds.rules import Rule
from tickwork.content.worlds.writing import File, canonical, read_file
from tickwork.kernel.blueprint import Blueprint
from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.systems.worlds import capturing
from tickwork.kernel.systems.worlds.components import Authored
from tickwork.kernel.systems.worlds.library import Library, library_of
from tickwork.kernel.systems.worlds.plan import Plan
from tickwork.kernel.systems.worlds.schema import Part, Place, Schema
from tickwork.kernel.world import World

__all__ = [
    "Authored", "Document", "Identities", "Part", "Place", "Plan", "Problem", "Record", "Rule",
    "Schema", "capture", "check", "describe", "encode", "load", "names", "parse", "prepare", "read",
    "spawn", "write",
]  # fmt: skip

_IN_CODE = "document"
_PLANS_KEPT = 16
# By a file's hash. Their documents are shown to nobody, so nobody can change them.
_PLANS: WeakKeyDictionary[Library, dict[str, Plan]] = WeakKeyDictionary()


def names(game: Blueprint) -> list[str]:
    """Those of the files in its `levels` folder, less their endings."""
    return list(library_of(game).paths())


def load(game: Blueprint, name: str) -> Document:
    """The game's `levels/<name>.world.json`, which is pinned and recorded as content."""
    library = library_of(game)
    path = library.path_of(name)
    return parse(game, library.content.read(path), library.content.place(path))


def read(game: Blueprint, path: File) -> Document:
    """Any file on the disk. It is for tools: a system would depend on what is not content."""
    return parse(game, read_file(path), path)


def parse(game: Blueprint, data: bytes | str, place: object = "world file") -> Document:
    """Errors begin with `place`."""
    data = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    return read_document(data, place, library_of(game).schemas)


def check(game: Blueprint, document: Document) -> Document:
    """A copy as reading its file would give it, or a `tw.ContentError`."""
    return check_document(document, _IN_CODE, library_of(game).schemas)


@uncollected()
def prepare(game: Blueprint, source: Document | str | bytes, place: object = _IN_CODE) -> Plan:
    """All the work of spawning that needs no world: of a document, a name or a file's bytes."""
    library = library_of(game)
    if isinstance(source, str):
        document = load(game, source)
    elif isinstance(source, bytes):
        document = parse(game, source, place)
    else:
        document = check_document(source, place, library.schemas)
    return Plan(document, library.schema(document.schema), library.marks)


def spawn(world: World, source: Document | str, *extra: Component) -> dict[str, Entity]:
    """Spawn a document, or the file of that name, with `extra` on each. Gives them by id."""
    game = world.blueprint
    plan = _plan_named(game, source) if isinstance(source, str) else prepare(game, source)
    ids = (record.id for record in plan.document.entities)
    return dict(zip(ids, plan.spawn(world, *extra), strict=True))


def _plan_named(game: Blueprint, name: str) -> Plan:
    library = library_of(game)
    if name not in library.spawned:
        library.spawned[name] = library.path_of(name)
    plans, key = _PLANS.setdefault(library, {}), library.content.hashes[library.spawned[name]]
    plans[key] = plans.pop(key) if key in plans else prepare(game, name)
    if len(plans) > _PLANS_KEPT:
        del plans[next(iter(plans))]
    return plans[key]


@uncollected()
def capture(
    world: World,
    entities: Iterable[Entity] | None = None,
    schema: str = "",
    base: Document | None = None,
) -> Document:
    """Those entities, or all, with the components that the schema has.

    `base` is the document that they came from. It gives its schema, its UUIDs and the components
    that are not spawned.
    """
    library = library_of(world.blueprint)
    chosen = library.schema(base.schema if base else schema)
    document = capturing.captured(world, entities, chosen, library.marks)
    if base:
        capturing.merge(document, base, chosen)
    document = check(world.blueprint, document)
    capturing.drop_defaults(document, chosen)
    return document


@uncollected()
def encode(game: Blueprint, document: Document) -> bytes:
    """Its canonical file, once it is checked."""
    return canonical(check(game, document), library_of(game).schema(document.schema).rules)


def write(game: Blueprint, document: Document, path: File) -> None:
    """If anything fails, the file that was there stays as it was."""
    write_file(path, encode(game, document))


def describe(game: Blueprint, schema: str = "") -> dict[str, Any]:
    """A schema as JSON's types: its components, their fields, and every rule but its checks."""
    described: dict[str, Any] = msgspec.json.decode(
        msgspec.json.encode(library_of(game).schema(schema).rules)
    )
    del described["absent"]
    return described
