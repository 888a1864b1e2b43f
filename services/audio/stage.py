"""Keeping a mixer's voices in step with the world's loops and buses.

A voice never changes. A new one takes over in phase while the old fades out, and the two sum to a
short, straight ramp. So the mix stays a function of the bookings alone.
"""

from msgspec import Struct, field
from msgspec.structs import replace

from tickwork.services.audio.bank import Bank
from tickwork.services.audio.cues import Cue, Loop
from tickwork.services.audio.mixer import Mixer
from tickwork.services.audio.scape import Scape
from tickwork.services.audio.sink import TICK_FRAMES, Onset
from tickwork.services.audio.voices import Booking, Fade

LOOPS_MAX = 256


class Staged(Struct):
    """What the mixer was last brought into step with."""

    scape: Scape = field(default_factory=Scape)
    # For each loop, the frame of tick 1 by its own clock. A device's clock drifts from the ticks.
    origins: dict[int, int] = {}


class Stage:
    def __init__(self, mixer: Mixer, bank: Bank, staged: Staged) -> None:
        self._mixer, self._bank, self._staged = mixer, bank, staged

    def play(self, onset: Onset, start: int) -> None:
        volume = self._staged.scape.volume(onset.cue.bus)
        self._mixer.play(Booking(onset.cue, start, key=onset.key, volume=volume), onset.source)

    def book(self, booking: Booking) -> None:
        bank, loop = self._bank, booking.loop
        if source := bank.looped(loop) if loop else bank.source(booking.cue):
            self._mixer.play(booking, source)

    def show(self, scape: Scape, frame: int, origin: int) -> bool:
        """Play `scape` from `frame`, with tick 1 at frame `origin`. False if nothing changed."""
        staged, old = self._staged, self._staged.scape
        scape = Scape(dict(sorted(scape.loops.items())[:LOOPS_MAX]), scape.buses)
        if scape == old:
            return False
        staged.scape = scape
        staged.origins = {key: staged.origins.get(key, origin) for key in scape.loops}
        kept = {
            key
            for key, loop in scape.loops.items()
            if old.loops.get(key) == loop and old.volume(loop.bus) == scape.volume(loop.bus)
        }
        for voice in self._mixer.sounding(frame):
            booking, volume = voice.booking, scape.volume(voice.booking.cue.bus)
            if booking.loop and booking.key not in kept:
                self._mixer.cut(voice, frame)
            elif booking.volume != volume:
                successor = replace(booking, volume=volume, entry=frame)
                self._mixer.cut(voice, frame)
                self._mixer.play(successor, voice.source)
        for key, loop in scape.loops.items():
            if key not in kept:
                self.book(self._booking(key, loop, frame, origin))
        return True

    def drop_loops(self) -> None:
        """Fade them out. The next `show` starts them from where the ticks put them."""
        position = self._mixer.position
        self.show(Scape(buses=self._staged.scape.buses), position, position)

    def _booking(self, key: int, loop: Loop, frame: int, origin: int) -> Booking:
        start = self._staged.origins[key] + (loop.began - 1) * TICK_FRAMES
        fade_first = origin + (loop.fade_began - 1) * TICK_FRAMES
        fade_last = fade_first + loop.fade_ticks * TICK_FRAMES
        before = loop.fade_from if loop.fade_ticks else loop.gain
        if start > frame and loop.offset:
            # The device is behind the ticks, and a change of pitch must leave no gap.
            self._staged.origins[key] -= start - frame
            start = frame
        return Booking(
            Cue(loop.name, gain=loop.near, pan=loop.pan + loop.side, bus=loop.bus),
            start,
            key=key,
            volume=self._staged.scape.volume(loop.bus),
            entry=frame if frame > start or loop.offset else None,
            loop=loop,
            fade=Fade(fade_first, fade_last, before, loop.gain),
        )
