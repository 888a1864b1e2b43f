"""Recording to a WAV file on the tick clock.

New voices are noted in a file beside it before any of their samples are written. So wherever this
process dies, the note and the WAV's length are all that its replacement needs to write the same
file.
"""

import time
from pathlib import Path

import msgspec

from tickwork.messages.errors import ContentError
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame, Welcome
from tickwork.messages.service import Host
from tickwork.services.audio.bank import Bank
from tickwork.services.audio.mixer import Mixer
from tickwork.services.audio.scape import Scape, history
from tickwork.services.audio.sink import TICK_FRAMES, News, Onset, Sink
from tickwork.services.audio.stage import Stage, Staged
from tickwork.services.audio.voices import Booking
from tickwork.services.audio.wavfile import FRAMES_MAX, WavFile

BLOCK_FRAMES = 16_384
HANDOVER_S_MAX = 5.0
# A replacement mixes again from the last note, to find the limiter's state. So notes stay recent.
NOTE_AGE_FRAMES_MAX = 96_000


class Progress(msgspec.Struct):
    # To tell a note that some other run left behind.
    run: str
    timeline: int | None = None
    # The frame at which tick 1 of this timeline would start.
    origin: int = 0
    # Events numbered below this are in the recording already.
    next_sequence: int = 0
    # The mixer, as it was when the note was written.
    position: int = 0
    excess: int = 0
    bookings: list[Booking] = []
    staged: Staged = msgspec.field(default_factory=Staged)
    # Whether the loops that this timeline began with have been started.
    begun: bool = False


class Recorder(Sink):
    def __init__(
        self, path: Path, welcome: Welcome, host: Host, bank: Bank, notices: Notices
    ) -> None:
        try:
            self._wav = WavFile(path)
        except (OSError, ValueError) as error:
            raise ContentError(
                f"{path}: cannot record here ({error}). Name a file that can be written."
            ) from None
        self._path = path
        self._note = path.with_name(f"{path.name}.resume")
        self._host, self._bank, self._notices = host, bank, notices
        self._late = welcome.late
        self._progress = Progress(welcome.run)
        self._mixer = Mixer()
        self._stage = Stage(self._mixer, bank, self._progress.staged)
        self._owned = self._finished = False
        # In a swap the old service is still writing, so a late one waits for its first frame.
        if not self._late and self._wav.try_lock():
            self._take_over()

    def advance(self, frame: Frame, news: News) -> None:
        self._take_over()
        progress = self._progress
        jumped = frame.timeline != progress.timeline
        if jumped:
            self._jump(frame)
        onsets: dict[int, list[Onset]] = {}
        for onset in news.onsets:
            if onset.sequence >= progress.next_sequence:
                onsets.setdefault(self._frame_of(onset.tick), []).append(onset)
        scapes = self._scapes(frame, news)
        changed = jumped or bool(onsets)
        for at in sorted(scapes.keys() | onsets.keys()):
            if at in scapes:
                changed |= self._stage.show(scapes[at], at, progress.origin)
            for onset in onsets.get(at, ()) if at < FRAMES_MAX else ():
                # One that a rollback found starts at its age, as if it had been heard in time.
                start = progress.origin + (onset.tick - 1) * TICK_FRAMES
                self._stage.play(onset, start if frame.rolled_back else at)
        progress.next_sequence = max(progress.next_sequence, frame.events_to)
        if changed or news.changes:
            self._write_note()
        self._record_until(progress.origin + frame.tick * TICK_FRAMES)

    def _frame_of(self, tick: int) -> int:
        """Where a tick starts, or the first frame that can still be changed."""
        return max(self._progress.origin + (tick - 1) * TICK_FRAMES, self._mixer.position)

    def _scapes(self, frame: Frame, news: News) -> dict[int, Scape]:
        """The loops and buses from each frame of the file at which they may change."""
        progress = self._progress
        if not progress.begun and frame.tick <= frame.began:
            return {}
        fresh = [change for change in news.changes if change.sequence >= progress.next_sequence]
        first, by_tick = history(news.scape, fresh)
        scapes = {} if progress.begun else {self._mixer.position: first}
        progress.begun = True
        by_tick[frame.tick] = news.scape
        return scapes | {self._frame_of(tick): scape for tick, scape in by_tick.items()}

    def _jump(self, frame: Frame) -> None:
        """The file only grows, so where ticks go back, their origin moves on."""
        progress, position = self._progress, self._mixer.position
        if frame.rolled_back:
            self._mixer.take_back(set(frame.undone))
            origin = max(progress.origin, position - frame.tick * TICK_FRAMES)
        else:
            self._mixer.stop_all()
            origin = position - frame.began * TICK_FRAMES
        if origin != progress.origin or not frame.rolled_back:
            self._stage.drop_loops()
            progress.begun = False
        progress.timeline, progress.origin, progress.next_sequence = frame.timeline, origin, 0

    def finish(self) -> None:
        self._take_over()
        # Loops have no tail. The scape stays, so a last frame that comes again starts none.
        for voice in self._mixer.sounding(self._mixer.position):
            if voice.booking.loop:
                self._mixer.cut(voice, self._mixer.position)
        self._write_note()
        self._record_until(self._mixer.end())
        self._finished = True

    def leave(self) -> None:
        # Kept until now: after its own death or the kernel's, it is asked to finish once more.
        if self._finished:
            self._note.unlink(missing_ok=True)

    def close(self) -> None:
        self._wav.close()

    def _take_over(self) -> None:
        if self._owned:
            return
        self._wait_for_lock()
        if not (self._late and self._resume()):
            self._note.unlink(missing_ok=True)
            self._wav.truncate(0)
        self._owned = True

    def _wait_for_lock(self) -> None:
        """A predecessor that was told to stop may still be writing its last frame."""
        deadline = time.monotonic() + HANDOVER_S_MAX
        while not self._wav.try_lock():
            if time.monotonic() > deadline:
                raise ContentError(
                    f"{self._path}: another process is recording to this file. "
                    "Stop it, or name another file."
                )
            self._host.beat()
            time.sleep(0.002)

    def _resume(self) -> bool:
        try:
            progress = msgspec.msgpack.decode(self._note.read_bytes(), type=Progress)
        except (FileNotFoundError, msgspec.DecodeError):
            return False
        frames = self._wav.stored_frames()
        if frames is None or progress.run != self._progress.run:
            return False
        self._wav.truncate(frames)
        mixer = Mixer(progress.position, progress.excess)
        stage = Stage(mixer, self._bank, progress.staged)
        for booking in progress.bookings:
            stage.book(booking)
        while mixer.position < frames:
            mixer.mix(min(frames - mixer.position, BLOCK_FRAMES))
            self._host.beat()
        self._progress, self._mixer, self._stage = progress, mixer, stage
        return True

    def _write_note(self) -> None:
        self._progress.position, self._progress.excess = self._mixer.position, self._mixer.excess
        self._progress.bookings = [voice.booking for voice in self._mixer.voices]
        draft = self._note.with_suffix(".draft")
        draft.write_bytes(msgspec.msgpack.encode(self._progress))
        draft.replace(self._note)

    def _record_until(self, frame: int) -> None:
        if frame > FRAMES_MAX:
            self._notices.say(f"{self._path}: a WAV file holds 4 GiB, so the recording ends there.")
        while (frames := min(frame, FRAMES_MAX) - self._mixer.position) > 0:
            if self._mixer.position - self._progress.position > NOTE_AGE_FRAMES_MAX:
                self._write_note()
            self._wav.append(self._mixer.mix(min(frames, BLOCK_FRAMES)))
            self._host.beat()
