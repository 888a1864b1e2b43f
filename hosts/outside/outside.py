"""The one gate between a live world and the outside. Only confirmed ticks pass it."""

import sys
from collections import deque
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec
from msgspec import Struct

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.outside.bridges import Bridging, Owed
from tickwork.hosts.outside.kept import Profile
from tickwork.hosts.outside.preferences import Preferences
from tickwork.hosts.outside.progress import Kept, Progress
from tickwork.hosts.outside.store import Document, Store
from tickwork.kernel.journal import Entry
from tickwork.kernel.plain import pack
from tickwork.messages.orders import Event, decode_ref

if TYPE_CHECKING:
    from tickwork.hosts.recordings.chronicle import Note
    from tickwork.hosts.ticking.session import Session


class _Effects(NamedTuple):
    tick: int
    events: list[Event]
    profile: Document


class _Carried(Struct):
    owed: Owed
    profile: Kept | None
    user: str


class Outside:
    """It does nothing until `open`, which a replay never calls."""

    def __init__(self, session: "Session") -> None:
        self._session, self._simulation = session, session.simulation
        self._settings = session.link.plan.settings
        self.progress = Progress(self._settings)
        self._bridging, self._preferences = Bridging(session), Preferences(session)
        self._unconfirmed: deque[_Effects] = deque()
        self._is_open = self._is_same_user = False
        # Whether the game has anything that a tick could be news to.
        self.listens = False
        if self._settings.settings_of and not self._settings.outside:
            self._preferences.follow_game()

    @property
    def confirmed_tick(self) -> int:
        """The last tick that counts outside. With no peer to wait for, the last one journaled."""
        final = self._simulation.final_tick
        return self._simulation.world.tick if final is None else final

    def open(self, progress: Progress | None, note: "Note | None") -> None:
        """`progress` made the first world. `note` is the checkpoint's that it came from."""
        if not self._settings.outside:
            return
        self._is_open, self.progress = True, progress or self.progress
        self._session.chronicle.owed_outside = self._carried
        self._bridging.check_amendments()
        self._follow_game()
        if note:
            self._resume(note.outside)
        else:
            self.progress.follow(self._simulation.game, self._simulation.world)
        self.listens = bool(self._bridging.followed or self.progress.kind)

    def _resume(self, data: bytes) -> None:
        carried = _Carried(Owed(), None, "")
        if data:
            carried = msgspec.msgpack.decode(data, type=_Carried, ext_hook=decode_ref)
        self._bridging.resume(carried.owed)
        self._is_same_user = carried.user == self._settings.progress_of
        self.progress.resume(self._simulation.game, self._simulation.world, carried.profile)

    def begin_new_run(self) -> None:
        """After the ticks of a state folder were made again. They were another run's news."""
        self._confirm()
        self._bridging.forget()
        self.progress.meet_file(self._simulation.world, self._is_same_user)

    def _follow_game(self) -> None:
        self._bridging.follow_game()
        self._preferences.follow_game()

    def ticked(self, entry: Entry) -> None:
        followed = self._bridging.followed
        events = [event for event in entry.events if event.name in followed] if followed else []
        if (profile := self.progress.changed(self._simulation.world)) or events:
            self._unconfirmed.append(_Effects(entry.tick, events, profile))

    def _confirm(self) -> None:
        while self._unconfirmed and self._unconfirmed[0].tick <= self.confirmed_tick:
            effects = self._unconfirmed.popleft()
            self._bridging.confirm(effects.events)
            self.progress.confirm(effects.profile)

    def states(self, game: Game) -> list[Profile]:
        """For a world to jump to: the profile as it stands, if the run keeps one."""
        self._confirm()
        return self.progress.states(game)

    def before_jump(self) -> None:
        self._confirm()

    def jumped(self) -> None:
        """To a world that was made with `states`, or that others share."""
        self._unconfirmed.clear()
        if self._is_open:
            self._bridging.start_afresh()
            self._follow_game()
            is_shared = self._simulation.final_tick is not None
            follow = self.progress.share if is_shared else self.progress.follow
            follow(self._simulation.game, self._simulation.world)
            self.listens = bool(self._bridging.followed or self.progress.kind)
        elif self._settings.settings_of:
            self._preferences.follow_game()

    def went_back(self, undone: Sequence[Entry]) -> None:
        """Late orders will make these ticks again, unless `rewound` follows."""
        self._bridging.will_repeat(event for entry in undone for event in entry.events)

    def took_back(self) -> None:
        """Guesses were undone, of which nothing has been told."""
        while self._unconfirmed and self._unconfirmed[-1].tick > self._simulation.world.tick:
            self._unconfirmed.pop()
        self.progress.overlook(self._simulation.world)

    def rewound(self) -> None:
        self._bridging.start_afresh()
        self.progress.owe(self._simulation.world)

    def poll(self) -> Sequence[str]:
        """Between live ticks, and never while ticks are made again. Returns what to tell."""
        if self.listens:
            self._confirm()
            self._bridging.deliver()
            self.progress.write()
        if self._preferences.settings is not None:
            self._preferences.poll()
        return list(self._notices()) if self.progress.file or self._preferences.file else ()

    def close_files(self) -> None:
        if self._is_open:
            notices = list(self.poll())
            for file in self._files():
                file.close()
            for notice in (*notices, *self._notices()):
                print(notice, file=sys.stderr)

    def await_followers(self) -> None:
        self._bridging.finish()

    def _files(self) -> list[Store]:
        return [file for file in (self.progress.file, self._preferences.file) if file]

    def _notices(self) -> Iterator[str]:
        for file in self._files():
            while not file.notices.empty():
                yield file.notices.get()

    def _carried(self) -> bytes:
        self._confirm()
        user = self._settings.progress_of
        return pack(_Carried(self._bridging.owed(), self.progress.kept(), user))
