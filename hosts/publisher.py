"""Frames for followers and sources. The world never waits for them: a slow one skips frames."""

from tickwork.hosts.faults import games_code
from tickwork.hosts.hub import Hub
from tickwork.hosts.lockstep import Lockstep
from tickwork.hosts.peers import Peer
from tickwork.messages import protocol
from tickwork.messages.drawing import AnyShape

# One being worked on and one waiting. Nothing is extracted for a service that has both.
FRAMES_UNSEEN_MAX = 2


class Publisher:
    def __init__(self, hub: Hub, lockstep: Lockstep) -> None:
        self._hub, self._lockstep, self._simulation = hub, lockstep, hub.simulation
        self.due_ns = 0
        self.paused = False
        self._drawn: tuple[object, list[AnyShape]] = (None, [])

    def publish(self) -> None:
        for peer in self._hub.watchers:
            if len(peer.unseen) < FRAMES_UNSEEN_MAX:
                self.send_frame(peer)

    def flush(self) -> None:
        """Before the world jumps, give everyone the events of the timeline that is ending."""
        for peer in self._hub.watchers:
            if peer.subscription.events:
                self.send_frame(peer, always=True)

    def send_frame(self, peer: Peer, always: bool = False) -> None:
        simulation, wanted = self._simulation, peer.subscription
        moment = (simulation.timeline, simulation.world.tick, self.paused)
        if moment == peer.shown and not always:
            return
        drawing = self._drawing(moment) if wanted.drawing else None
        if peer.lost:
            return
        missed = peer.cursor.missed
        with games_code():
            changes = peer.feed.changes()
        frame = protocol.Frame(
            changes,
            peer.subscribed(peer.cursor.read()),
            peer.events_sent + peer.cursor.missed - missed,
            peer.cursor.position,
            self.due_ns,
            self.paused,
            None if drawing == peer.drawing else drawing,
        )
        only_later = peer.shown is not None and peer.shown[::2] == moment[::2]
        peer.shown, peer.drawing = moment, drawing
        news = changes or frame.events or frame.events_from != peer.events_sent
        if news or always or wanted.views or wanted.drawing or not only_later:
            peer.events_sent = frame.events_to
            peer.unseen.append(frame.events_to)
            peer.send(frame)
        elif not peer.unseen:
            self._hub.seats[peer.name].events_seen = frame.events_to

    def after_jump(self) -> None:
        end = self._simulation.world.journal.events.end
        for seat in self._hub.seats.values():
            seat.events_seen = end
        for peer in self._hub.watchers:
            peer.cursor.position = peer.events_sent = end
            for index in range(len(peer.unseen)):
                peer.unseen[index] = end

    def _drawing(self, moment: object) -> list[AnyShape]:
        if self._drawn[0] != moment:
            simulation = self._simulation
            with games_code():
                shapes = simulation.game.screen(simulation.world, paused=self.paused).shapes
            self._drawn = (moment, shapes + self._lockstep.drawing(self.paused))
        return self._drawn[1]
