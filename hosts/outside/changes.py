"""Noticing what a game has changed in its settings or its profile."""

import copy
from typing import Any

from tickwork.hosts.outside.kept import WRITTEN, checked
from tickwork.hosts.outside.store import Document, Place
from tickwork.kernel.errors import WorldError
from tickwork.messages.notices import Notices


class Changes:
    def __init__(self, start: Any) -> None:
        self._notices = Notices()
        self._seen: dict[str, Any] = {}
        self.values: Document = {}
        self.look_at(start)

    def look_at(self, instance: Any) -> Document:
        """The fields that differ since the last look, as a file would have them."""
        fields, changed = vars(instance), Document()
        if fields != self._seen:
            for name, value in fields.items():
                if name not in self._seen or not (
                    value is self._seen[name] or value == self._seen[name]
                ):
                    self._seen[name] = copy.deepcopy(value)
                    try:
                        changed[name] = checked(type(instance), name, value, WRITTEN, [])
                    except WorldError as error:  # put into a list or a dict, where nothing checks
                        self._notices.say(f"{error}. Until that is mended, it is not kept.", name)
            self.values |= changed
        return changed

    def overlook(self, name: str, value: bool) -> None:
        self._seen[name] = self.values[name] = value


def places_changed(old: Document, changed: Document) -> set[Place]:
    places: set[Place] = set()
    for name, new in changed.items():
        if isinstance(was := old.get(name), dict) and isinstance(new, dict):
            keys = was.keys() | new.keys()
            places |= {(name, key) for key in keys if was.get(key, ...) != new.get(key, ...)}
        elif name not in old or was != new:
            places.add((name, None))
    return places
