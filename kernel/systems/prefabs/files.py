"""A prefab's TOML file as a `Design`."""

from typing import Any

from tickwork.content.files import Content
from tickwork.content.prefabs import prefab_name, read_prefab
from tickwork.content.reading import Flaw, Source, at
from tickwork.kernel.component import Component
from tickwork.kernel.systems.prefabs.documents import ComponentReader
from tickwork.kernel.systems.prefabs.expanding import DEPTH_MAX, too_deep
from tickwork.kernel.systems.prefabs.prefab import Design

_KEYS = ("extends", "name", "children")


def read_design(path: str, content: Content, reader: ComponentReader) -> Design:
    source = Source(path, content.read, content.place)
    with source.blamed():
        return design_from(read_prefab(source), reader, str(content.place(path)))


def design_from(
    table: dict[str, Any], reader: ComponentReader, place: str, depth: int = 0
) -> Design:
    """One entity's table, with its children. Raises `Flaw`."""
    if depth > DEPTH_MAX:
        raise Flaw(too_deep())
    design = Design(place=place, amends=True)
    without: list[type[Component] | str] = []
    for key, written in table.items():
        with at(key):
            if key == "extends":
                design.base = prefab_name(_text(written))
            elif key == "name":
                design.fields = {"Named.name": _text(written)}
            elif key != "children" and written is False:
                without.append(reader.kind(key))
            elif key != "children":
                kind = reader.kind(key, _KEYS)
                design.components[kind] = reader.fields(kind, written)
    if not isinstance(children := table.get("children", {}), dict):
        raise Flaw("each needs a name. Write them as [children.wing] and so on.", "children")
    for name, child in children.items():
        with at(inner := f"children.{name}"):
            if child is False:
                without.append(name)
            elif isinstance(child, dict | str):
                whole = child if isinstance(child, dict) else {"extends": child}
                design.children[name] = design_from(whole, reader, f"{place}: {inner}", depth + 1)
            else:
                raise Flaw("a child is a table, the name of a prefab, or false to drop it")
    design.without = tuple(without)
    return design


def _text(written: object) -> str:
    if not (isinstance(written, str) and written.strip()):
        raise Flaw(f"it takes a name in quotes, not {repr(written)[:80]}")
    return written
