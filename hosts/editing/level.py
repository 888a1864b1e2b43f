"""A level as a subject: its document, the world that shows it, its draft and its file."""

import os
from collections.abc import Iterable, Mapping
from time import monotonic
from typing import Any

import msgspec

from tickwork.content.worlds.document import Document, Record
from tickwork.content.worlds.writing import read_file
from tickwork.hosts.editing import files
from tickwork.hosts.editing.document import Edited
from tickwork.hosts.editing.draft import Began, Clean, Draft, Entry
from tickwork.hosts.editing.history import History, Move
from tickwork.hosts.editing.ordering import differs
from tickwork.hosts.editing.showing import Stage
from tickwork.hosts.editing.subject import Changes, Refused
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.systems.worlds import api as worlds
from tickwork.kernel.systems.worlds.schema import Schema
from tickwork.messages.editing import Target
from tickwork.messages.errors import ContentError


class OpenLevel:
    is_level = True

    def __init__(self, session: Session, origin: files.Origin) -> None:
        """The world is left alone until `show`."""
        self._session, self.origin, self.game = session, origin, session.simulation.game
        self._run, self.notice = session.link.plan.run, ""
        self.stage = Stage(session, origin.name, origin.is_games_own)
        self._draft = Draft(self.game.name, origin.place)
        try:
            if not self._recover():
                self._begin(origin.data)
        except BaseException:
            self._draft.close()
            raise

    def _begin(self, data: bytes) -> None:
        self._take(worlds.parse(self.game, data, self.origin.place))
        self.history, self._clean = History(), Clean(self._digest, files.digest(data), self._run)
        self._draft.clear()
        # They are written with the first edit, so that looking at a level leaves nothing behind.
        self._owed: list[Entry] = [Began(data), self._clean]

    def _take(self, checked: Document) -> None:
        self.document = Edited(self.game, checked)
        self._encode()

    def _encode(self) -> None:
        self.data = self.document.encode()
        self._digest = files.digest(self.data)
        # When `data` last fell behind the document, or None if it has caught up.
        self.dragged_s: float | None = None

    def _recover(self) -> bool:
        """Whether the draft has unsaved edits, or the history of this very run."""
        try:
            match list(self._draft.entries()):
                case [Began() as began, Clean(), *_] as entries:
                    self._replay(began, entries[1:])
                case _:
                    return False
        except (ContentError, msgspec.DecodeError) as error:
            self._set_aside(error)
            return False
        has_changed = os.path.isfile(self.origin.place) and self._clean.on_disk != files.digest(
            self.origin.data
        )
        # The second is for a crash between writing the file and noting that.
        if not self.is_unsaved or (has_changed and self.data == self.origin.data):
            return self._clean.run == self._run and not has_changed
        self.notice = "Unsaved edits have come back."
        self.notice += " The file has changed on disk since they began." * has_changed
        return True

    def _replay(self, began: Began, entries: list[Entry]) -> None:
        first = worlds.parse(self.game, began.data, self.origin.place)
        records: Changes = {record.id: record for record in first.entities}
        self.history, self._owed = History(), []
        for entry in entries:
            if isinstance(entry, Clean):
                self._clean = entry
            elif not isinstance(entry, Began):
                records |= self.history.note(entry)
        self.history.gesture = 0
        entities = list(filter(None, records.values()))
        self._take(worlds.check(self.game, Document(entities, first.schema, first.uuid)))

    @property
    def schema(self) -> Schema:
        return self.document.schema

    @property
    def is_unsaved(self) -> bool:
        return self.dragged_s is not None or self._digest != self._clean.canonical

    def get(self, key: Any) -> Record | None:
        return self.document.get(key)

    def key_of(self, target: Target) -> Any:
        return target if isinstance(target, str) else self.stage.id_of(target)

    def entity_of(self, key: Any) -> int:
        return self.stage.entities.get(key, 0)

    def referrers(self, key: Any) -> Iterable[Any]:
        return self.document.referrers.get(key, ())

    def first_having(self, component: str) -> Any:
        records = map(self.document.records.__getitem__, self.document.ids)
        return next((r.id for r in records if not component or component in r.components), None)

    def blank(self, wish: str, taken: Mapping[Any, object]) -> Record:
        return self.document.blank(wish, taken)

    def show_first(self) -> None:
        """Edits that the game can no longer build must not keep the level from being opened."""
        try:
            self.show()
        except Refused as error:
            if not self.is_unsaved:
                raise
            self._set_aside(error)
            self._begin(self.origin.data)
            self.show()

    def _set_aside(self, error: Exception) -> None:
        kept = self._draft.keep_copy()
        self.notice = f"Earlier edits no longer fit the game, and are kept in {kept}: {error}"

    def show(self) -> None:
        if self.dragged_s is not None:
            self._encode()
        self.stage.show(self.document, self.data)

    def settle(self) -> None:
        """Make the file that a drag put off. The game gets it by a jump, which recordings hold."""
        if self.dragged_s is not None:
            self._encode()
            if self.stage.is_direct(self.document):
                self.stage.show(self.document, self.data, {})

    def apply(self, before: Changes, after: Changes, is_dragged: bool = False) -> Changes:
        """A large level's file takes far longer to make and hash than a drag can wait."""
        checked = self.document.checked(after, self.origin.name)
        old = {id: self.get(id) for id in checked}
        self.document.take(checked)
        if is_put_off := is_dragged and self.stage.is_direct(self.document):
            self.dragged_s = monotonic()
        else:
            self._encode()
        try:
            self.stage.show(self.document, None if is_put_off else self.data, old)
        except ContentError:
            self.document.take(old)
            self._encode()
            self.show()
            raise
        return checked

    def keep(self, entry: Move | Clean) -> None:
        self._draft.append(*self._owed, entry)
        self._owed = []

    def changes_on_disk(self) -> tuple[Changes, Clean]:
        """What would make the document that of the file, and what to note if it does."""
        place = self.origin.place
        data = read_file(place) if os.path.isfile(place) else self.origin.data
        theirs = Edited(self.game, worlds.parse(self.game, data, place))
        if (theirs.schema, theirs.uuid) != (self.schema, self.document.uuid):
            raise Refused(
                f"{place}: it now has another schema or version. Save these edits elsewhere, "
                "and open it again."
            )
        ids = theirs.records.keys() | self.document.records.keys()
        changes = {
            id: theirs.get(id) for id in sorted(ids) if differs(theirs.get(id), self.get(id))
        }
        return changes, Clean(files.digest(theirs.encode()), files.digest(data), self._run)

    def note_clean(self, clean: Clean) -> None:
        self.keep(clean)
        self._clean = clean

    def save(self, text: str, overwrite: bool) -> None:
        """Saved elsewhere, it is that file which is edited from then on."""
        path = files.whole_path(text) if text else self.origin.place
        if path == self.origin.place:
            files.save(path, self.data, self._clean.on_disk, overwrite)
            self.note_clean(Clean(self._digest, self._digest, self._run))
        else:
            self._save_as(path, overwrite)

    def _save_as(self, path: str, overwrite: bool) -> None:
        draft, clean = Draft(self.game.name, path), Clean(self._digest, self._digest, self._run)
        try:
            files.save(path, self.data, "", overwrite)
            if draft.path.stat().st_size:
                draft.keep_copy()
            draft.clear()
            draft.append(*self._draft.entries(), *self._owed, clean)
        except BaseException:
            draft.close()
            raise
        self._draft.clear()
        self._draft.close()
        self._draft, self._clean, self._owed = draft, clean, []
        self.origin = self.origin._replace(place=path, data=self.data)

    def close(self) -> None:
        self._draft.close()
