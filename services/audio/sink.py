"""What the service asks of the place where its sound goes."""

from collections.abc import Sequence
from typing import NamedTuple

from tickwork.messages.game import TICKS_PER_SECOND
from tickwork.messages.protocol import Frame
from tickwork.services.audio.cues import Cue
from tickwork.services.audio.scape import Change, Scape
from tickwork.services.audio.sources import RATE_HZ, Source

TICK_FRAMES = RATE_HZ // TICKS_PER_SECOND


class Onset(NamedTuple):
    """A sound event that is fit to play."""

    tick: int
    sequence: int
    cue: Cue
    source: Source
    key: int = 0


class News(NamedTuple):
    """What a frame brings: sounds, changes to loops and buses, and how those now stand."""

    onsets: Sequence[Onset]
    changes: Sequence[Change]
    scape: Scape


class Sink:
    """As it stands this is the null sink, which discards everything."""

    def advance(self, frame: Frame, news: News) -> None:
        """Take the sounds of `frame`."""

    def due_ns(self) -> int | None:
        return None

    def poll(self) -> None:
        """Do the work that `due_ns` announced."""

    def finish(self) -> None:
        """The run is over."""

    def leave(self) -> None:
        """The service is ending, rather than joining a new kernel."""

    def close(self) -> None:
        """Give back the device or the file. The run may go on without this process."""
