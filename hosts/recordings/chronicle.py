"""What a run writes down as it goes: its recording, and the journal that a new kernel needs."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from time import perf_counter

import msgspec
from msgspec import Struct

from tickwork.hosts.debugging.repeats import is_repeating
from tickwork.hosts.monitoring.work import Work
from tickwork.hosts.recordings import records, trust
from tickwork.hosts.recordings.reader import Recording
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.recordings.writer import Writer
from tickwork.hosts.saves.save import Save
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.kernel.journal import Entry
from tickwork.kernel.snapshot import SIMULATION_VERSION
from tickwork.messages.errors import ContentError, TickworkError
from tickwork.messages.orders import Event, Order, decode_ref

# A keyframe or checkpoint waits until the ticks since the last have cost this many times as much.
_KEYFRAME_THRIFT, _CHECKPOINT_THRIFT = 120, 10
# A keyframe this cheap never waits.
_CHEAP_S = 0.002
KEYFRAME_TICKS = 1800
# What a new kernel may have to make again: in time, in ticks and in bytes of orders.
_REPLAY_S, _REPLAY_TICKS_MAX, _JOURNAL_BYTES_MAX = 0.5, 36_000, 4 * 2**20
# A larger checkpoint is too slow to write at each step of a rewind.
_EVERY_STEP_BYTES_MAX = 2**20


class Note(Struct):
    """What a checkpoint holds beside the world."""

    # Tells a new kernel of the same run from a new run on the same folder.
    run: bytes
    played: int
    timeline: int
    began: int
    # The recording's path, and its size and last bytes at that moment.
    recording: str = ""
    recording_bytes: int = 0
    recording_tail: bytes = b""
    # The last events, from the first that some follower had yet to confirm.
    events: list[Event] = []
    # What is still owed to the user's files and the game's followers.
    outside: bytes = b""
    # The saves and loads that the game is waiting for, and the news of them, as they stood after
    # so many of the journal's ticks.
    saves: bytes = b""
    saves_after: int = 0
    # Why the recording has a gap, if it has.
    recording_failure: str = ""

    @classmethod
    def of(cls, journal: Recording) -> "Note":
        return msgspec.msgpack.decode(journal.stretches[0].note, type=cls, ext_hook=decode_ref)


class _Budget:
    """The time spent in ticks since a keyframe or checkpoint, and what that one cost."""

    def __init__(self) -> None:
        self.since_s = self.cost_s = 0.0
        self.ticks = 0

    @contextmanager
    def paying(self) -> Iterator[None]:
        started = perf_counter()
        yield
        self.since_s, self.ticks, self.cost_s = 0.0, 0, perf_counter() - started


class Chronicle:
    def __init__(
        self, simulation: Simulation, services: list[str], run: bytes, state: StateFolder | None
    ) -> None:
        self._simulation, self._services, self._run, self._state = simulation, services, run, state
        # Ticks since the run began, less those that were rolled back.
        self.played = 0
        self.recorder: Writer | None = None
        # For an operator's metrics.
        self.work: Work | None = None
        self.owed_events: Callable[[], list[Event]] = list
        self.owed_outside: Callable[[], bytes] = bytes
        self.owed_saves: Callable[[], bytes] = bytes
        # Why the recording stopped early, if it did.
        self.failure = ""
        self._stopped: Writer | None = None
        # Off until the first checkpoint, and from a jump to the checkpoint after it.
        self._journal: Writer | None = None
        self._note = Note(run, 0, 0, 0)
        self._keyframes, self._checkpoints = _Budget(), _Budget()
        self._checkpoint_bytes = 0
        self._recording_lags = self._is_aside = self._is_put_off = False

    @property
    def keeps_state(self) -> bool:
        return self._state is not None

    @property
    def state_path(self) -> Path | None:
        return self._state.path if self._state else None

    def record(self, path: Path, full: bool, note: Note | None = None) -> None:
        """Begin a recording, or carry on with the one that a checkpoint's `note` speaks of."""
        exact, continued = False, None
        if note and note.recording == str(path):
            with suppress(ContentError):
                continued = Recording(path, until_damage=True, size=note.recording_bytes)
                ending = (continued.whole_bytes, continued.tail())
                exact = ending == (note.recording_bytes, note.recording_tail)
        if continued and continued.simulation != SIMULATION_VERSION:
            raise ContentError(f"{path}: another release began this recording. Name a new file.")
        try:
            self.recorder = Writer(path, full, continued=continued)
            if not exact:
                self._open_segment("resume" if continued else "start")
        except OSError as error:
            raise ContentError(f"{path}: cannot record: {error.strerror}") from None

    def ticked(
        self, entry: Entry, from_sources: Sequence[Order], spent_s: float, state_hash: str = ""
    ) -> None:
        """Call before the tick is published, or for a guess, with its hash once it is final."""
        self.played += 1
        if self.work is not None and not is_repeating():
            self.work.ticked(spent_s)
        if journal := self._journal:
            budget = self._checkpoints
            budget.since_s, budget.ticks = budget.since_s + spent_s, budget.ticks + 1
            try:
                journal.tick(from_sources, "", self._simulation.game.content)
            except OSError as error:
                if self._state and self._state.durable:  # the run ends where the folder does
                    self._simulation.rollback(entry.tick - 1)
                self._lose_state(error)
        if self.recorder:
            self._record_tick(self.recorder, entry, from_sources, spent_s, state_hash)
        if self._is_put_off or (self._journal and self._checkpoint_is_due(self._journal)):
            self.checkpoint()

    def _record_tick(
        self, recorder: Writer, entry: Entry, given: Sequence[Order], spent_s: float, known: str
    ) -> None:
        simulation, budget = self._simulation, self._keyframes
        budget.since_s += spent_s
        try:
            orders = entry.orders if recorder.full else given
            recorder.tick(orders, known or simulation.hash(), simulation.game.content)
        except OSError as error:
            self._lose_recording(error)
        # On round ticks, so that two recordings tend to have them in common.
        if not entry.tick % KEYFRAME_TICKS and (
            budget.cost_s < _CHEAP_S or budget.since_s >= _KEYFRAME_THRIFT * budget.cost_s
        ):
            self.keyframe()

    def keyframe(self) -> None:
        if self.recorder and not self._recording_lags:
            with self._recording(), self._keyframes.paying():
                self.recorder.record(records.KEYFRAME, self._final().encode())

    def _final(self) -> Save:
        return self._simulation.save_of(self._simulation.final_tick)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """A new kernel finds the world as it is now. Leave the block with a jump back to that."""
        self.checkpoint()
        self._journal, self._is_aside, played = None, True, self.played
        try:
            yield
        finally:
            self._is_aside, self.played = False, played

    def before_jump(self) -> None:
        """Until `checkpoint`, a new kernel would go back to before the jump."""
        self._journal, self._recording_lags, self._is_put_off = None, True, False

    def jumped(self, reason: str) -> None:
        with self._recording():
            self._open_segment(reason)
        self.checkpoint()

    def rolled_back(self, ticks: int) -> None:
        self.played -= ticks
        self._recording_lags = False
        if self.recorder:
            with self._recording():
                self.recorder.cut(ticks)

    def _open_segment(self, reason: str) -> None:
        self._recording_lags = False
        if self.recorder:
            game = self._simulation.game
            with self._keyframes.paying():
                keyframe = self._final().encode()
            self.recorder.segment(reason, game, self._services, keyframe)
            trust.remember(game)

    def _checkpoint_is_due(self, journal: Writer) -> bool:
        budget = self._checkpoints
        if self._state and self._state.failure:
            self._lose_state(self._state.failure)
        return (
            budget.since_s >= max(_REPLAY_S, budget.cost_s * _CHECKPOINT_THRIFT)
            or budget.ticks >= _REPLAY_TICKS_MAX
            or journal.size - self._checkpoint_bytes
            >= max(_JOURNAL_BYTES_MAX, self._checkpoint_bytes)
        )

    def checkpoint_or_put_off(self) -> None:
        """After a jump that more will follow. The next tick, or `catch_up`, writes a large one."""
        if self._checkpoint_bytes > _EVERY_STEP_BYTES_MAX:
            self._is_put_off = True
        else:
            self.checkpoint()

    def catch_up(self) -> None:
        if self._is_put_off:
            self.checkpoint()

    def checkpoint(self) -> None:
        self._is_put_off = False
        if self._state is None or self._is_aside:
            return
        simulation = self._simulation
        note = self._note = Note(self._run, self.played, simulation.timeline, simulation.began)
        note.events, note.outside = self.owed_events(), self.owed_outside()
        note.saves, note.recording_failure = self.owed_saves(), self.failure
        if (final := simulation.final_tick) is not None:
            note.events = [event for event in note.events if event.tick <= final]
        if recorder := self.recorder:
            note.recording, note.recording_bytes = str(recorder.path), recorder.size
            note.recording_tail = recorder.tail()
        elif stopped := self._stopped:  # or a new kernel would write over what it holds
            note.recording, note.recording_bytes = str(stopped.path), stopped.size

        def fill(journal: Writer) -> None:
            keyframe = self._final().encode(compressed=False)
            journal.segment("resume", simulation.game, self._services, keyframe)
            journal.record(records.NOTE, records.pack(note))
            self._checkpoint_bytes = journal.size

        try:
            with self._checkpoints.paying():
                self._state.checkpoint(fill, simulation.game.content.hashes.values())
            self._journal = self._state.journal
            if self.work is not None:
                self.work.checkpoints += 1
        except OSError as error:
            self._lose_state(error)

    def note_saves(self) -> None:
        """What the disk has answered since the last tick, which no tick made again would tell."""
        if self._journal:
            self._note.saves, self._note.saves_after = self.owed_saves(), self._checkpoints.ticks
            try:
                self._journal.record(records.NOTE, records.pack(self._note))
            except OSError as error:
                self._lose_state(error)

    def _lose_state(self, error: OSError) -> None:
        state, self._state, self._journal = self._state, None, None
        assert state
        if state.durable:
            raise TickworkError(
                f"{state.path}: cannot write the state: {error.strerror}. Make room, and start "
                "again to resume from what was written."
            )
        with suppress(OSError):
            state.discard()
        print(f"{state.path}: {error.strerror}, so the kernel cannot be restarted", file=sys.stderr)

    @contextmanager
    def _recording(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._lose_recording(error)

    def _lose_recording(self, error: OSError) -> None:
        """The game goes on, and what was written still replays."""
        recorder, self.recorder = self.recorder, None
        assert recorder
        recorder.abandon()
        self._stopped = recorder
        tick = self._simulation.world.tick
        self.failure = f"{recorder.path}: the recording stopped at tick {tick}: {error.strerror}"
        print(self.failure, file=sys.stderr)

    def close(self, fault: records.Fault | None = None) -> None:
        """With a last keyframe and checkpoint, so that neither needs a tick made again."""
        # A state that cannot be saved is itself the fault.
        with suppress(TickworkError) if fault else nullcontext():
            self.keyframe()
            if (self._journal or self._is_put_off) and self._state and self._state.durable:
                self.checkpoint()
        if self.recorder:
            trust.remember(self._simulation.game)  # with what it has imported since it began
            with self._recording():
                if fault and not self._recording_lags:
                    self.recorder.fault(fault, self._simulation.game.content)
                self.recorder.close()
        self.recorder = None
