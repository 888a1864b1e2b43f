"""Putting a live run into a level that a user names, or has just edited."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from msgspec.structs import replace

from tickwork.hosts.levels import given
from tickwork.hosts.ticking.inbox import HOST
from tickwork.hosts.ticking.session import Session
from tickwork.kernel.plain import unpack
from tickwork.kernel.systems.levels import sources
from tickwork.kernel.systems.levels.active import in_play
from tickwork.kernel.systems.levels.asking import Load
from tickwork.kernel.systems.levels.code import Request
from tickwork.messages.errors import ContentError
from tickwork.messages.system.files import stamp

_POLL_S = 0.1
Stamp = tuple[int, ...] | None


class Switcher:
    def __init__(self, session: Session, tell: Callable[[str], None]) -> None:
        self._session, self._simulation, self._tell = session, session.simulation, tell
        # The files that were named, each as it was when last taken and when last looked at.
        self._watched: dict[str, tuple[Stamp, Stamp]] = {}
        self._looked_at = 0.0

    def switch(self, text: str) -> None:
        """Raises `ContentError`, with nothing changed, if the level would fail."""
        self.watch(text)
        self._enter(self._take(text))

    def start_in(self, text: str) -> None:
        """For the restarts of a world that was resumed."""
        given.start_in(self._simulation.game, text, self._simulation.world.seed)
        self._session.restore(self._simulation.world.snapshot(), "resume")

    def watch(self, text: str) -> None:
        if os.path.isabs(text):
            self._watched[text] = (now := _stamp(text)), now

    def poll(self) -> None:
        """Under --watch. The game's own files are the reloader's affair."""
        if not self._watched or monotonic() - self._looked_at < _POLL_S:
            return
        self._looked_at = monotonic()
        for text, (taken, last) in self._watched.items():
            # Only once it is still, since an editor's save may take several steps.
            is_new = (now := _stamp(text)) == last != taken and now is not None
            self._watched[text] = now if is_new else taken, now
            if is_new and not self._is_reloaded(text):
                before = self.active_file()
                try:
                    self._take(text)
                except ContentError as error:
                    self._tell(str(error))
                self.follow_edit(before)

    def active_file(self) -> tuple[str, str]:
        """The active level's name, and the hash of its file."""
        active = in_play(self._simulation.world).active
        name = active.name if active else ""
        return name, sources.level_hash(self._simulation.game.content, name)

    def follow_edit(self, before: tuple[str, str]) -> None:
        if self.active_file() != before:
            self._enter(before[0])

    def warn_if_unused(self) -> None:
        first = sources.first_given(self._simulation.game.content)
        if first and not in_play(self._simulation.world).begun:
            print(f"The game never asked for a level, so {first!r} was not played", file=sys.stderr)

    def _is_reloaded(self, text: str) -> bool:
        game = self._simulation.game
        name = given.own_name(game, text)
        return bool(name) and sources.given_path(name) not in game.content.hashes

    def _take(self, text: str) -> str:
        game, world = self._simulation.game, self._simulation.world
        found = given.find(game, text)
        given.vet(game, found, Request(found.name, world.seed, self._arguments()))
        if given.pin(game.content, found):
            # Other content is a jump, so that no earlier tick is made again with it.
            self._session.restore(world.snapshot(), "reload")
        self._session.lockstep.held = True
        return found.name

    def _enter(self, name: str) -> None:
        order = self._simulation.world.call_of(Load(name, args=self._arguments()))
        self._session.inbox.give([replace(order, by=HOST)], lambda outcomes: None)

    def _arguments(self) -> dict[str, object]:
        active = in_play(self._simulation.world).active
        return dict(unpack(active.args)) if active else {}


def _stamp(path: str) -> Stamp:
    with suppress(OSError):
        return stamp(os.stat(path))
    return None
