"""Migrating between versions 1 and 2, with the UUIDs that a project has committed to."""

import json
import os
from collections.abc import Container
from itertools import count
from pathlib import Path
from typing import Any
from uuid import UUID, uuid5

from msgspec import structs

from tickwork.content.user_files import write_file
from tickwork.content.worlds import values
from tickwork.content.worlds.document import SUFFIX, Document, Problem
from tickwork.content.worlds.text import as_text, blamed, decode, shown, table_of
from tickwork.content.worlds.writing import read_file
from tickwork.messages.errors import ContentError

IDENTITY_FILE = "identity-migration.json"
_NAMESPACE = UUID("4e1d5c0a-7b39-4f62-9a85-c3d07e6b21f4")


def mint(within: str, name: str, taken: Container[str]) -> str:
    """A new UUID follows from the names alone, so two people who migrate get the same."""
    tries = (str(uuid5(_NAMESPACE, json.dumps([within, name, n]))) for n in count())
    return next(each for each in tries if each not in taken)


class Identities:
    """An identity file, which need not exist yet. It only ever gains UUIDs."""

    def __init__(self, path: str | Path) -> None:
        self.path, self.minted = Path(path), 0
        self._documents: dict[str, dict[str, Any]] = {}
        # Each UUID, to its document's key and its entity's id.
        self._owners: dict[str, tuple[str, str]] = {}
        if self.path.exists():
            self._read()
        self._saved = self._encoded()

    def key_of(self, file: str | Path) -> str:
        """A world file's path from this file's folder, less its ending."""
        key = os.path.relpath(Path(file).resolve(), self.path.resolve().parent)
        key = key.replace(os.sep, "/")
        return key[: -len(SUFFIX)] if key.lower().endswith(SUFFIX) else key

    def migrate(self, document: Document, key: str, version: int = 2) -> Document:
        """A checked document in that version. Whichever way it goes, its UUIDs are noted here."""
        if version not in (1, 2):
            raise ContentError(f"there is no version {version!r} of world files. Use 1 or 2.")
        if document.uuid:
            self._note(key, "", document.uuid)
            for record in document.entities:
                self._note(key, record.id, record.uuid)
        if version == document.version:
            return document
        uuid = self._uuid(key, "", document.schema) if version == 2 else ""
        entities = [
            structs.replace(record, uuid=uuid and self._uuid(key, record.id, uuid))
            for record in document.entities
        ]
        return Document(entities, document.schema, uuid)

    def save(self) -> None:
        """Write its file, if anything has changed."""
        if (data := self._encoded()) != self._saved:
            write_file(self.path, data)
            self._saved = data

    def _known(self, key: str, id: str) -> str | None:
        entry = self._documents.get(key, {"entities": {}})
        found: str | None = entry["entities"].get(id) if id else entry.get("document")
        return found

    def _uuid(self, key: str, id: str, within: str) -> str:
        if known := self._known(key, id):
            return known
        self._note(key, id, uuid := mint(within, id or key, self._owners))
        self.minted += 1
        return uuid

    def _note(self, key: str, id: str, uuid: str) -> None:
        what = f"entity {id!r} of {key!r}" if id else f"the document {key!r}"
        if (known := self._known(key, id)) not in (None, uuid):
            raise ContentError(
                f"{self.path}: {what} is {known} here, and {uuid} in its file. Correct one of "
                "them, or remove this entry."
            )
        owner_key, owner_id = self._owners.get(uuid, (key, id))
        if owner_key != key or bool(owner_id) != bool(id):
            raise ContentError(
                f"{self.path}: {what} has the UUID {uuid}, which belongs to {owner_key!r}. If the "
                "file was renamed, rename that entry. If it is a copy, give it UUIDs of its own."
            )
        entry = self._documents.setdefault(key, {"entities": {}})
        if id:
            entry["entities"].pop(owner_id, None)  # its label may have been changed
            entry["entities"][id] = uuid
        else:
            entry["document"] = uuid
        self._owners[uuid] = key, id

    def _encoded(self) -> bytes:
        tree = {"version": 1, "documents": self._documents}
        return f"{json.dumps(tree, indent=2, sort_keys=True)}\n".encode()

    def _read(self) -> None:
        text = as_text(read_file(self.path), self.path)
        tree, repeat = decode(text, self.path)
        path: tuple[str, ...] = ()
        try:
            if repeat:
                raise repeat
            table_of(tree, ("version", "documents"))
            path = ("version",)
            values.whole(tree["version"], 1, 1)
            path = ("documents",)
            for key, entry in _object(tree["documents"]).items():
                path = ("documents", key)
                table_of(entry, ("document",), ("entities",))
                path = ("documents", key, "document")
                self._take(key, "", entry["document"])
                path = ("documents", key, "entities")
                for id, uuid in _object(entry.get("entities", {})).items():
                    path = ("documents", key, "entities", id)
                    self._take(key, values.matching(".+")(id), uuid)
        except Problem as problem:
            raise blamed(problem, self.path, text, (*path, *problem.path)) from None

    def _take(self, key: str, id: str, written: object) -> None:
        if (uuid := values.uuid(written)) in self._owners:
            owner = "/".join(filter(None, self._owners[uuid]))
            raise Problem(f"{owner!r} has this UUID too. Remove one.")
        self._note(key, id, uuid)


def _object(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Problem(f"it is {shown(value)}. Write an object, by name.")
    return value
