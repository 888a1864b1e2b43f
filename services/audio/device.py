"""Playing through the default sound device."""

import math
import time
from collections import deque
from typing import Any

from tickwork.messages import spans
from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame
from tickwork.services.audio.bank import Bank
from tickwork.services.audio.mixer import Mixer
from tickwork.services.audio.scape import Scape
from tickwork.services.audio.sink import TICK_FRAMES, News, Sink
from tickwork.services.audio.sources import RATE_HZ, Stereo
from tickwork.services.audio.stage import Stage, Staged

BLOCK_FRAMES = 256
REFILL_NS = 5_000_000
# Mixed ahead on top of the device's own buffer, to ride out a late refill.
MARGIN_S = 0.015
# Later than this, a sound would seem to belong to something else.
AGE_TICKS_MAX = TICKS_PER_SECOND // 4


class Device(Sink):
    def __init__(self, bank: Bank, notices: Notices) -> None:
        self._bank, self._notices = bank, notices
        self._mixer = Mixer()
        self._stage = Stage(self._mixer, bank, Staged())
        self._tick = 0
        self._timeline: int | None = None
        self._stream: Any = None
        self._blocks: deque[Stereo] = deque()
        self._blocks_ahead = 0
        self._refill_ns = 0
        self._is_mixing = self._is_fed = False
        # The loops whose sound has been decoded at the place where they were joined.
        self._primed: set[tuple[int, str, int]] = set()
        bank.meanwhile = self._refill

    def advance(self, frame: Frame, news: News) -> None:
        # Not before the first frame: it is slow, and in a swap the old service has the device.
        if self._timeline is None:
            self._open()
        if self._stream is not None:
            self._prime(frame, news.scape)
            self._follow(frame, news.scape)
        self._timeline, self._tick = frame.timeline, frame.tick
        for onset in news.onsets if self._stream is not None else ():
            age = frame.tick - onset.tick
            # One that a rollback found starts at its age, as if it had been heard in time.
            start = self._mixer.position - (age * TICK_FRAMES if frame.rolled_back else 0)
            if age <= AGE_TICKS_MAX or frame.rolled_back:
                self._stage.play(onset, start)
        self.poll()

    def due_ns(self) -> int | None:
        is_preloading = self._stream is not None and self._bank.is_preloading
        return self._refill_ns if self._mixer.voices or is_preloading else None

    def poll(self) -> None:
        if self._stream is None:
            return
        if not self._stream.active:
            self._go_silent("the device stopped", "`tickwork restart audio` tries again.")
            return
        self._refill()
        self._bank.preload()
        self._refill_ns = time.monotonic_ns() + REFILL_NS

    def close(self) -> None:
        if self._stream is not None:
            self._stream.close()
        self._stream = None
        self._mixer = Mixer()

    def _refill(self) -> None:
        """Also while the bank waits for a file, so that what is playing plays on."""
        if self._is_mixing:
            return
        self._is_mixing = True
        # Silence is never queued, so a sound that breaks it waits behind nothing.
        for _ in range(self._blocks_ahead - len(self._blocks)):
            if self._mixer.voices:
                self._blocks.append(self._mixer.mix(BLOCK_FRAMES))
        if not self._mixer.voices:
            self._mixer.excess = 0  # it would have recovered, had silence been mixed
        self._is_mixing = False

    def _prime(self, frame: Frame, scape: Scape) -> None:
        """Wait for a new loop's first piece here. In the mix, it would hold up every voice."""
        primed = self._primed if frame.timeline == self._timeline else set()
        loops = {(key, loop.name, loop.began): loop for key, loop in scape.loops.items()}
        for loop in (loops[key] for key in loops.keys() - primed):
            place = max(frame.tick - loop.began, 0) * TICK_FRAMES
            if (source := self._bank.looped(loop)) and place < source.frames:
                source.read(place, place + 1)
        self._primed = set(loops)

    def _follow(self, frame: Frame, scape: Scape) -> None:
        jumped = frame.timeline != self._timeline and not frame.rolled_back
        if jumped:
            self._mixer.stop_all()
        self._mixer.take_back(set(frame.undone))
        if jumped or frame.tick < self._tick:
            self._stage.drop_loops()
        position = self._mixer.position
        origin = position - (frame.tick - 1) * TICK_FRAMES
        running = not frame.paused and frame.tick > 0
        self._stage.show(scape if running else Scape(buses=scape.buses), position, origin)

    def _open(self) -> None:
        try:
            import sounddevice
        except OSError as error:
            self._go_silent(error, "Install PortAudio (on Debian, libportaudio2).")
            return
        except Exception as error:  # PortAudioError, which a failed import leaves no way to name
            self._go_silent(error, "Start the sound server, then run `tickwork restart audio`.")
            return
        try:
            self._stream = sounddevice.OutputStream(
                samplerate=RATE_HZ,
                blocksize=BLOCK_FRAMES,
                channels=2,
                dtype="float32",
                latency="low",
                callback=self._copy_block,
            )
            self._stream.start()
        except sounddevice.PortAudioError as error:
            cause = "there is no output device" if sounddevice.default.device[1] < 0 else error
            self._go_silent(cause, "Connect one, then run `tickwork restart audio`.")
            return
        # A device may ask for its whole buffer in one burst.
        self._blocks_ahead = math.ceil((self._stream.latency + MARGIN_S) * RATE_HZ / BLOCK_FRAMES)

    def _copy_block(self, out: Stereo, frames: int, times: object, status: object) -> None:
        """Runs on PortAudio's thread and needs the GIL, so it only copies."""
        has_run_dry = self._is_fed and not self._blocks and self._mixer.voices
        if spans.listeners and (status or has_run_dry):
            spans.mark("audio underrun", "underrun")
        self._is_fed = bool(self._blocks)
        out[:] = self._blocks.popleft() if self._blocks else 0

    def _go_silent(self, cause: object, remedy: str) -> None:
        self._notices.say(f"Playing without sound: {cause}. {remedy}")
        self.close()
