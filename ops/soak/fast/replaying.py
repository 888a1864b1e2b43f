"""Verifying a recording in this process, as `tickwork replay` does."""

from pathlib import Path

from tickwork.hosts.supervision.plan import Settings
from tickwork.hosts.ticking.replay import Replay
from tickwork.messages.errors import TickworkError
from tickwork.ops.soak.fast.clock import Clock
from tickwork.ops.soak.fast.kernel import plan_for
from tickwork.ops.soak.fast.supervision import Supervision
from tickwork.ops.soak.watching.failures import Broken


def verify(recording: Path, clock: Clock) -> int:
    """Returns the ticks that it took. It loads the game, in place of any that is loaded."""
    link = Supervision(plan_for(Settings(replay=str(recording)), recording.parent), clock)
    try:
        replay = Replay(link)
        link.hub = replay.session.hub
        try:
            replay.begin()
            while not replay.finished:
                link.progressed()
                replay.tick()
        finally:
            link.hub.close()
    except TickworkError as error:
        cause = str(error).removeprefix(f"{recording}: ")
        raise Broken("data", f"the recording does not replay: {cause}", "recording") from None
    return replay.position
