"""Keeping a user's profile: what the confirmed ticks have made of it, wherever the world jumps."""

import json
from typing import Any

from msgspec import Struct

from tickwork.content.user_files import user_folder
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.outside.changes import Changes, places_changed
from tickwork.hosts.outside.kept import Profile, kind_of
from tickwork.hosts.outside.store import Document, Place, Store, patch
from tickwork.hosts.outside.users import users_file
from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.inbox import HOST
from tickwork.kernel.world import World
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Order, SetState


class ProfileFile(Store):
    BYTES_MAX = 16 * 2**20

    def parse(self, data: bytes) -> Document:
        try:
            document = json.loads(data)
            json.dumps(document, ensure_ascii=False).encode()  # half of a surrogate pair
        except (ValueError, RecursionError) as error:
            raise ContentError(f"{self.path}: this is not valid JSON: {error}") from None
        if not isinstance(document, dict):
            raise ContentError(f"{self.path}: it should be a JSON object")
        return document

    def edited(self, data: bytes, values: Document, places: set[Place]) -> bytes:
        document = self.parse(data) if data else {}
        patch(document, values, places)
        return json.dumps(document, ensure_ascii=False, indent=1).encode() + b"\n"


class Kept(Struct):
    """What a checkpoint keeps."""

    held: str = "{}"
    unwritten: list[Place] = []
    owed_after: int | None = None
    private: list[str] = []


class Progress:
    def __init__(self, settings: Settings) -> None:
        self._user = settings.progress_of
        # Otherwise a profile is a state like any other.
        self._is_on = settings.outside and bool(self._user or not settings.autopilot)
        self.kind: type[Profile] | None = None
        self.file: ProfileFile | None = None
        # As of the last confirmed tick, with the file's fields that the game does not have.
        self._held: Document = {}
        self._dirty: set[Place] = set()
        # Set while the world is behind `_held`: the next tick after this one is given an order.
        self.owed_after: int | None = None
        # In a world that others share, the fields where it does not have this user's values.
        self._private: list[str] = []

    def states(self, game: Game, loading: bool = False) -> list[Profile]:
        """For a world that is about to be made. A run that begins with nobody's keeps a save's."""
        kind = self._open(game)
        if kind is None or (loading and not self._user):
            return []
        assert self.file
        return [self.file.fit(self._held, kind)]

    def _open(self, game: Game) -> type[Profile] | None:
        kind = kind_of(game, Profile) if self._is_on else None
        if kind and not self.file:
            path = users_file(user_folder(), game.name, self._user, "profile.json")
            self.file = ProfileFile(path if self._user else None)
            self._held = self.file.read()
        return kind

    def follow(self, game: Game, world: World) -> None:
        """Carry on from a world that was given `states`. Start functions may have changed it."""
        self.kind, self.owed_after, self._private = self._open(game), None, []
        if self.kind:
            self._changes = Changes(self.states(game)[0])
            self._held |= {n: v for n, v in self._changes.values.items() if n not in self._held}
            self.confirm(self.changed(world))

    def share(self, game: Game, world: World) -> None:
        """Carry on from a world whose profile is nobody's, which must not replace the user's."""
        self.kind, self.owed_after = self._open(game), None
        if self.kind:
            own = Changes(self.states(game)[0]).values
            self.overlook(world)
            self._private = [name for name in own if self._changes.values.get(name) != own[name]]

    def overlook(self, world: World) -> None:
        """Whatever its profile holds now is no news."""
        if self.kind:
            self._changes = Changes(world.states.objects[self.kind])

    def changed(self, world: World) -> Document:
        if self.kind is None or (self.owed_after is not None and world.tick <= self.owed_after):
            return {}
        self.owed_after = None
        return self._changes.look_at(world.states.objects[self.kind])

    def confirm(self, changed: Document) -> None:
        if changed and self._private:
            changed = {name: value for name, value in changed.items() if name not in self._private}
        if changed:
            self._dirty |= places_changed(self._held, changed)
            self._held |= changed

    def owe(self, world: World) -> None:
        self.owed_after = world.tick if self.kind else None

    def orders(self, world: World) -> list[Order]:
        """What brings a world that was rewound up to date."""
        assert self.kind and self.file
        wanted = Changes(self.file.fit(self._held, self.kind)).values
        had = Changes(world.states.objects[self.kind]).values
        fields = {name: value for name, value in wanted.items() if had.get(name, ...) != value}
        return [SetState(self.kind.__name__, fields, by=HOST)] if fields else []

    def write(self) -> None:
        if self._dirty and self.file:
            self.file.change(self._held, self._dirty)
            self._dirty = set()

    def kept(self) -> Kept | None:
        if self.file is None:
            return None
        unwritten = [*self._dirty, *self.file.unwritten()]
        return Kept(json.dumps(self._held), unwritten, self.owed_after, self._private)

    def resume(self, game: Game, world: World, kept: Kept | None) -> None:
        """From a checkpoint, before its ticks are made again."""
        self.kind = self._open(game)
        if self.kind:
            self._changes = Changes(world.states.objects[self.kind])
            if kept:
                self._held, self.owed_after = json.loads(kept.held), kept.owed_after
                self._dirty, self._private = set(kept.unwritten), kept.private

    def meet_file(self, world: World, is_same_user: bool) -> None:
        """In a new run on an old state folder. The file may have moved on since, or lag behind."""
        if self.file and self.file.path:
            self._dirty = self._dirty if is_same_user else set()
            document: Any = self.file.read()
            patch(document, self._held, self._dirty)
            self._held = document
            self.owe(world)
