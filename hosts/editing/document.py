"""A level's document, kept so that an edit costs by what it touches and not by the level's size."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import compress, count

from tickwork.content.worlds.checking import check_count
from tickwork.content.worlds.document import ID_LENGTH_MAX, Document, Record
from tickwork.content.worlds.identities import mint
from tickwork.content.worlds.reading import check_document, uncollected
from tickwork.content.worlds.writing import Writer
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.editing.subject import Changes, Refused, references
from tickwork.kernel.systems.worlds.library import library_of
from tickwork.messages.errors import ContentError


class Edited:
    @uncollected()
    def __init__(self, game: Game, checked: Document) -> None:
        self._library = library_of(game)
        self.schema, self.uuid = self._library.schema(checked.schema), checked.uuid
        rules = self._rules = self.schema.rules
        self.records = {record.id: record for record in checked.entities}
        # In order, and beside each, its part of the file and what a search looks through.
        self.ids = list(self.records)
        self._writer = Writer(rules, lambda id: self.records[id].uuid or id)
        self._texts = [self._writer.entity(record) for record in checked.entities]
        self._words = list(map(_words_of, checked.entities))
        self._found = "", self.ids
        self.referrers: defaultdict[str, set[str]] = defaultdict(set)
        self._uuids = {self.uuid}
        # Components, and the records with one, that cannot be judged without all their like.
        self._counted = {
            name
            for name, each in rules.components.items()
            if each.least or each.most is not None or any(f.unique for f in each.fields.values())
        }
        self._weighty: set[str] = set()
        self._linking = {
            name
            for name, each in rules.components.items()
            if any(field.kind == "entity" for field in each.fields.values())
        }
        for record in checked.entities:
            self._index(record)

    def whole(self) -> Document:
        return Document([self.records[id] for id in self.ids], self.schema.name, self.uuid)

    def encode(self) -> bytes:
        """The canonical file."""
        return self._writer.file(Document([], self.schema.name, self.uuid), self._texts)

    def search(self, text: str) -> list[str]:
        """The ids of those with that in their id, their name or a component's. Do not alter it."""
        if not (part := text.strip().casefold()):
            return self.ids
        if part != self._found[0]:
            self._found = part, list(compress(self.ids, [part in each for each in self._words]))
        return self._found[1]

    def blank(self, wish: str, taken: Mapping[str, object]) -> Record:
        fits = re.compile(self._rules.id_pattern or ".+").fullmatch
        stem = re.sub(r"-[0-9]+$", "", wish)[: ID_LENGTH_MAX - 10]
        tries = (f"{stem}-{n}" if n > 1 else stem for n in count(1))
        id = next(each for each in tries if each not in self.records and each not in taken)
        if not fits(id):
            shorter = (f"{stem[:n]}{m}" for n in (8, 1, 0) for m in range(1, 10_000))
            free = (each for each in shorter if each not in self.records and each not in taken)
            id = next(filter(fits, free), id)
        # The level's size is in the name, or a record that was renamed could hold this UUID.
        seed = f"{id} {len(self.ids) + len(taken)}"
        return Record(id, {}, uuid=self.uuid and mint(self.uuid, seed, self._uuids))

    def checked(self, changes: Changes, place: str) -> Changes:
        """They are judged in a document of all that bears on them."""
        near = self._bearing_on(changes)
        records = [
            r for id in sorted(near, key=str) if (r := changes.get(id, self.records.get(id)))
        ]
        given = Document(records, self.schema.name, self.uuid)
        try:
            check_count(len(self.ids) + sum(id not in self.records for id in changes))
            made = check_document(given, place, self._library.schemas)
        except ContentError as error:
            # An index into that document would mean nothing to the user.
            raise Refused(
                re.sub(r"entities\[\d+\](\.components)?\.?", "", str(error), count=1)
            ) from None
        return dict.fromkeys(changes) | {r.id: r for r in made.entities if r.id in changes}

    def _bearing_on(self, changes: Changes) -> set[str]:
        if self.schema.checks:  # which are the game's own, and may look at anything
            return {*self.records, *changes}
        near = {*changes, *self._weighty}
        reshaped = [id for id in changes if self._shape(changes[id]) != self._shape(self.get(id))]
        seen = set(reshaped)
        for id in reshaped:  # which grows
            reshaped += (new := self.referrers.get(id, set()) - seen)
            seen |= new
        waiting = list(near := near | seen)
        for id in waiting:
            waiting += (new := references(changes.get(id, self.get(id)), self._rules) - near)
            near |= new
        return near

    def get(self, id: str) -> Record | None:
        return self.records.get(id)

    def _shape(self, record: Record | None) -> object:
        return record and (set(record.components), references(record, self._rules))

    def take(self, checked: Changes) -> None:
        self._found = "", self.ids
        for id in checked.keys() & self.records.keys():
            self._unindex(self.records.pop(id))
            at = bisect_left(self.ids, id)
            del self.ids[at], self._texts[at], self._words[at]
        arrived = [record for record in checked.values() if record]
        self.records |= {record.id: record for record in arrived}
        for record in arrived:
            self._index(record)
            at = bisect_left(self.ids, record.id)
            self.ids.insert(at, record.id)
            self._texts.insert(at, self._writer.entity(record))
            self._words.insert(at, _words_of(record))

    def _links(self, record: Record) -> Iterable[str]:
        is_linked = not self._linking.isdisjoint(record.components)
        return references(record, self._rules) if is_linked else ()

    def _index(self, record: Record) -> None:
        self._uuids.add(record.uuid)
        if not self._counted.isdisjoint(record.components):
            self._weighty.add(record.id)
        for id in self._links(record):
            self.referrers[id].add(record.id)

    def _unindex(self, record: Record) -> None:
        """Its UUID stays taken, since an undo may bring it back."""
        self._weighty.discard(record.id)
        for id in self._links(record):
            self.referrers[id].discard(record.id)


def _words_of(record: Record) -> str:
    return "\n".join((record.id, record.name, *record.components)).casefold()
