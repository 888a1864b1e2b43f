"""A recording as a history. Its own positions give a jump no step, and a history's give it one."""

from bisect import bisect_right
from typing import TYPE_CHECKING

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.history.course import Course
from tickwork.hosts.recordings.reader import Stretch
from tickwork.hosts.saves.fitting import stacks_lua, world_from
from tickwork.hosts.ticking.session import SCRIPT
from tickwork.kernel.snapshot import SIMULATION_VERSION, Snapshot
from tickwork.messages.errors import ProtocolError
from tickwork.messages.history import Era
from tickwork.messages.orders import Order

if TYPE_CHECKING:
    from tickwork.hosts.ticking.replay import Replay


class Recorded(Course):
    def __init__(self, replay: "Replay") -> None:
        super().__init__()
        self._replay, self._recording = replay, (recording := replay.recording)
        self.is_whole = bool(recording.full)
        if recording.simulation != SIMULATION_VERSION:
            raise ProtocolError("this recording is from another simulation, so it has no history")
        strangers = {name for each in recording.stretches for name in each.segment.services}
        if not self.is_whole and (strangers := strangers - {SCRIPT}):
            raise ProtocolError(
                f"the lockstep service {min(strangers)!r} took part in this recording. To look "
                "through its history, record with --full."
            )
        # By each stretch's identity, what makes its game, so that alike ones share theirs.
        self._contents: dict[int, object] = {}
        for jumps, stretch in enumerate(recording.stretches):
            keyframe = recording.keyframe(stretch, stretch.start)
            tick, files = keyframe.head.tick, frozenset(stretch.segment.files.items())
            self._contents[id(stretch)] = files, stacks_lua(keyframe)
            reason = stretch.segment.reason if jumps or not tick else "kept"
            self.eras.append(Era(stretch.start + jumps, tick, reason))
        self.last = recording.length + len(self.eras) - 1
        self._games: dict[object, Game] = {}

    @property
    def now(self) -> int:
        stretches, current = self._recording.stretches, self._replay.stretch
        jumps = next(n for n, stretch in enumerate(stretches) if stretch is current)
        return self._replay.position + jumps

    def place_of(self, position: int) -> tuple[Stretch, int]:
        """In the recording's own terms."""
        jumps = bisect_right(self.eras, position, key=lambda era: era.position) - 1
        return self._recording.stretches[jumps], position - jumps

    def game_at(self, position: int) -> Game:
        stretch, _ = self.place_of(position)
        content = self._contents[id(stretch)]
        if content not in self._games:
            keyframe = self._recording.keyframe(stretch, stretch.start)
            self._games[content] = self._replay.game_for(stretch, keyframe)
        return self._games[content]

    def keyframe_before(self, position: int) -> int:
        """A save has no orders, so only an era's own is used for the position that it is at."""
        stretch, own = self.place_of(position)
        earlier = max((each for each in stretch.keyframes if each < own), default=own)
        return position - (own - earlier)

    def keyframe(self, position: int) -> Snapshot:
        save = self._recording.keyframe(*self.place_of(position))
        return world_from(save, self.game_at(position), self._recording.path).snapshot()

    def orders(self, position: int) -> list[Order]:
        return self._recording.tick(*self.place_of(position - 1)).orders
