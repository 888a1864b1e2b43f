"""Watching and playing a live turn-based run."""

from tickwork.hosts.supervision import plan
from tickwork.messages import protocol
from tickwork.messages.drawing import Text
from tickwork.ops.live import request


def waits_at(run, tick=None):
    """Returns the tick."""

    def waited():
        reply = request(run.folder, plan.ListProcesses())
        return reply.waiting and tick in (None, reply.tick) and reply.tick

    return run.until(waited, f"a wait at tick {tick}")


class Player:
    """A guest that gives orders and sees the picture."""

    def __init__(self, run):
        self.guest, self._texts = run.guest("player", "source", drawing=True), set()

    def give(self, *given):
        self.guest.send(protocol.Submit(list(given)))

    def sees(self, *texts, but=None):
        def is_so():
            if (drawing := self.guest.frame.drawing) is not None:
                self._texts = {shape.text for shape in drawing if isinstance(shape, Text)}
            return self._texts >= set(texts) and but not in self._texts

        self.guest.follow(is_so, f"{texts} but not {but}")
