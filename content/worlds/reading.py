"""From the bytes of a world file to a checked document, or to an error that says where."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from tickwork.content.worlds import values
from tickwork.content.worlds.checking import check_count, checked
from tickwork.content.worlds.document import VERSION_MAX, Document, Path, Problem, Record
from tickwork.content.worlds.rules import Rules
from tickwork.content.worlds.text import as_text, blamed, decode, table_of
from tickwork.messages.errors import ContentError

Check = Callable[[Document], None]
# From a schema's name to its rules, if they are at hand, and its checks. It may raise `Problem`.
Schemas = Callable[[str], tuple[Rules | None, list[Check]]]

_ROOT_KEYS = {1: ("version", "entities"), 2: ("version", "document", "entities")}
_ENTITY_KEYS = {1: ("id", "components"), 2: ("uuid", "label", "components")}


def no_schemas(_name: str) -> tuple[None, list[Check]]:
    return None, []


@contextmanager
def uncollected() -> Iterator[None]:
    """A large file makes millions of objects and no cycles, so searching them is time lost."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@uncollected()
def read_document(data: bytes, place: object, schemas: Schemas = no_schemas) -> Document:
    text, given = as_text(data, place), Document()
    tree, repeat = decode(text, place)
    try:
        if repeat:
            raise repeat
        version = _version(tree)
        with _under("schema"):
            given.schema = values.text(tree.get("schema", ""))
            rules, checks = schemas(given.schema)
        _fill(given, tree, version, bool(rules and rules.requires_names))
        return _judged(given, rules, checks, by_uuid=version == 2)
    except Problem as problem:
        path = _path_of(problem, given)
        raise blamed(problem, place, text, path, _id_at(tree, path)) from None


@uncollected()
def check_document(given: Document, place: object, schemas: Schemas) -> Document:
    """For one that was built in code."""
    is_listed = isinstance(given, Document) and isinstance(given.entities, list | tuple)
    if not (is_listed and all(type(each) is Record for each in given.entities)):
        raise ContentError(f"{place}: it must be a worlds.Document, of a list of worlds.Record")
    try:
        with _under("schema"):
            rules, checks = schemas(values.text(given.schema))
        return _judged(given, rules, checks, by_uuid=False)
    except Problem as problem:
        id = problem.entity.id if problem.entity else ""
        raise blamed(problem, place, "", _path_of(problem, given), id) from None


def _judged(given: Document, rules: Rules | None, checks: list[Check], by_uuid: bool) -> Document:
    document = checked(given, rules, by_uuid)
    for check in checks:
        check(document)
    return document


def _version(tree: Any) -> int:
    if not (isinstance(tree, dict) and "version" in tree):
        raise Problem('this is not a world file, which is an object with "version" and "entities".')
    with _under("version"):
        version = values.whole(tree["version"], 1, 2**31)
        if version > VERSION_MAX:
            raise Problem(
                f"it is of version {version}, and this Tickwork reads up to {VERSION_MAX}. "
                "Use a later Tickwork."
            )
    return version


def _fill(given: Document, tree: dict[str, Any], version: int, requires_names: bool) -> None:
    _check_keys(tree, version, _ROOT_KEYS, (), ("schema",))
    if version == 2:
        with _under("document"):
            given.uuid = values.uuid(tree["document"])
    if not isinstance(entities := tree["entities"], list):
        raise Problem("write a list of entities here.").under("entities")
    check_count(len(entities))
    named = ("name",) * requires_names
    required, known = {*_ENTITY_KEYS[version], *named}, {*_ENTITY_KEYS[version], "name"}
    id_key = "id" if version == 1 else "label"
    for index, each in enumerate(entities):
        if not (isinstance(each, dict) and required <= each.keys() <= known):
            with _under("entities", index):
                _check_keys(each, version, _ENTITY_KEYS, named, ("name",))
        record = Record(
            each[id_key], each["components"], each.get("name", ""), each.get("uuid", "")
        )
        given.entities.append(record)


def _check_keys(
    table: Any,
    version: int,
    keys: dict[int, tuple[str, ...]],
    required: tuple[str, ...],
    optional: tuple[str, ...],
) -> None:
    for key in table if isinstance(table, dict) else ():
        if key in keys[3 - version] and key not in keys[version]:
            raise Problem(
                f"{key!r} belongs to version {3 - version}, and this is version {version}. "
                f"Write {', '.join(keys[version])}, or correct the version."
            ).under(key)
    table_of(table, keys[version] + required, optional)


def _path_of(problem: Problem, given: Document) -> Path:
    """Its entity is one of the given ones, or the checked copy of one."""
    if (entity := problem.entity) is None:
        return problem.path
    found = [n for n, each in enumerate(given.entities) if each is entity]
    found += [n for n, each in enumerate(given.entities) if each.id == entity.id]
    return ("entities", found[0], *problem.path) if found else ()


def _id_at(tree: Any, path: Path) -> str:
    is_inside = len(path) > 1 and path[0] == "entities"
    entity = tree["entities"][path[1]] if is_inside else None
    id = entity.get("id", entity.get("label")) if isinstance(entity, dict) else ""
    return id if isinstance(id, str) else ""


@contextmanager
def _under(*path: str | int) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise problem.under(*path) from None
