"""The one way in which a checked document is written."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from json.encoder import encode_basestring as quoted
from pathlib import Path
from typing import Any

import numpy as np

from tickwork.content.reading import DOCUMENT_BYTES_MAX, Flaw, check_json_limits
from tickwork.content.user_files import read_within
from tickwork.content.worlds.document import Document, Record
from tickwork.content.worlds.rules import FieldRules, Rules
from tickwork.messages.errors import ContentError

File = str | Path
Spell = Callable[[Any], str]


def canonical(document: Document, rules: Rules | None) -> bytes:
    """A line for each component, so that a change to one is a small difference."""
    names = {record.id: record.uuid or record.id for record in document.entities}
    writer = Writer(rules, names.__getitem__)
    data = writer.file(document, [writer.entity(each) for each in document.entities])
    try:
        check_json_limits(data)
    except Flaw as flaw:
        raise ContentError(f"the document could not be read again: {flaw}") from None
    return data


class Writer:
    """Spells records one at a time. `name_of` gives what the file has for a reference to an id."""

    def __init__(self, rules: Rules | None, name_of: Spell) -> None:
        self._spellers = {
            name: {field: _speller(each, name_of) for field, each in component.fields.items()}
            for name, component in (rules.components if rules else {}).items()
        }

    def entity(self, record: Record) -> bytes:
        return _entity(record, self._spellers).encode()

    def file(self, document: Document, entities: list[bytes]) -> bytes:
        head = [f'"version": {document.version}']
        head += [f'"schema": {quoted(document.schema)}'] * bool(document.schema)
        head += [f'"document": "{document.uuid}"'] * bool(document.uuid)
        # No text of the head has a null left in it, so that can mark the entities' place.
        body = _block("[]", ["\0"] * bool(entities), 1)
        text = _block("{}", [*head, f'"entities": {body}'], 0) + "\n"
        before, _, after = text.encode().partition(b"\0")
        return b"".join((before, b",\n    ".join(entities), after))


def _entity(record: Record, spellers: Mapping[str, Mapping[str, Spell]]) -> str:
    components = []
    for name, fields in sorted(record.components.items()):
        spell = spellers.get(name, {})
        pairs = (f"{quoted(key)}: {spell.get(key, _plain)(fields[key])}" for key in sorted(fields))
        components.append(f"{quoted(name)}: {{{', '.join(pairs)}}}")
    id = quoted(record.id)
    lines = [f'"uuid": "{record.uuid}"', f'"label": {id}'] if record.uuid else [f'"id": {id}']
    lines += [f'"name": {quoted(record.name)}', f'"components": {_block("{}", components, 3)}']
    return _block("{}", lines, 2)


def _block(brackets: str, lines: list[str], depth: int) -> str:
    if not lines:
        return brackets
    margin = "\n" + "  " * depth
    return f"{brackets[0]}{margin}  {f',{margin}  '.join(lines)}{margin}{brackets[1]}"


def _speller(rules: FieldRules, name_of: Spell) -> Spell:
    spell: Spell = _plain
    if rules.kind == "entity":
        spell = lambda id: "null" if id is None else quoted(name_of(id))  # noqa: E731
    elif rules.kind == "float" and np.dtype(rules.dtype) == "f4":
        spell = lambda value: _plain(value and _shortest(value))  # noqa: E731
    return partial(_list, spell) if rules.length else spell


@lru_cache(maxsize=4096)
def _shortest(value: float) -> float:
    """The number of fewest digits whose nearest float32 is this one."""
    return float(np.format_float_scientific(np.float32(value), unique=True))


def _list(spell: Spell, items: Any) -> str:
    return f"[{', '.join(map(spell, items))}]"


def _plain(value: Any) -> str:
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else f'"{value}"'
    if isinstance(value, str):
        return quoted(value)
    if isinstance(value, list | tuple):
        return _list(_plain, value)
    if isinstance(value, dict):
        return f"{{{', '.join(f'{quoted(key)}: {_plain(value[key])}' for key in sorted(value))}}}"
    return "null" if value is None else str(value).lower()


def read_file(file: File) -> bytes:
    return read_within(Path(file), DOCUMENT_BYTES_MAX)
