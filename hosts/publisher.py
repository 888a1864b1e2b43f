"""Frames for followers and sources. The world never waits for them: a slow one skips frames."""

from collections import deque
from collections.abc import Callable
from time import monotonic_ns
from typing import Literal

from tickwork.hosts.cues import Cues
from tickwork.hosts.faults import games_code
from tickwork.hosts.hub import Hub
from tickwork.hosts.lockstep import Lockstep
from tickwork.hosts.peers import Peer
from tickwork.hosts.viewers import Size, picture_size
from tickwork.messages import protocol
from tickwork.messages.drawing import AnyShape
from tickwork.messages.orders import Event

# One being worked on and one waiting. Nothing is extracted for a service that has both.
FRAMES_UNSEEN_MAX = 2
_HIDDEN_FRAME_NS = 100 * 10**6

# The host's own shapes, for a picture of any size.
Overlay = Callable[[Size], list[AnyShape]]
Layer = Literal["message", "meters"]


class Publisher:
    def __init__(self, hub: Hub, lockstep: Lockstep) -> None:
        self._hub, self._lockstep, self._simulation = hub, lockstep, hub.simulation
        self.due_ns = 0
        self.paused = False
        # While set, the game is not asked to draw, since its drawing may be what failed.
        self.frozen = False
        # From the back to the front.
        self._overlays: dict[Layer, Overlay | None] = {"message": None, "meters": None}
        self._overlaid: tuple[object, list[AnyShape]] = (None, [])
        self._overlays_shown = 0
        self._drawn: tuple[object, list[AnyShape]] = (None, [])

    def show(self, overlay: Overlay | None, layer: Layer = "message") -> None:
        """Put the host's own shapes over the game's, in place of what that layer had."""
        if overlay is not self._overlays[layer]:
            self._overlays[layer] = overlay
            self._overlays_shown += 1

    def publish(self) -> None:
        for peer in self._hub.watchers:
            if len(peer.unseen) < FRAMES_UNSEEN_MAX and not (peer.viewing.hidden and _rests(peer)):
                self.send_frame(peer)

    def send_last_frame(self, peer: Peer) -> None:
        """It is drawn at the game's own size, as a screenshot has that."""
        peer.viewing = protocol.Viewing()
        self.send_frame(peer, always=True)

    def flush(self) -> None:
        """Before the world jumps, give everyone the events of the timeline that is ending."""
        for peer in self._hub.watchers:
            if peer.subscription.events:
                self.send_frame(peer, always=True)

    def send_frame(self, peer: Peer, always: bool = False) -> None:
        simulation, wanted = self._simulation, peer.subscription
        size = peer.viewing.size and picture_size(simulation.info, peer.viewing.size)
        overlays = self._overlays_shown if wanted.drawing else 0
        moment = (simulation.timeline, simulation.world.tick, self.paused, overlays, size)
        if moment == peer.shown and not always:
            return
        drawing = self._drawing(moment[:3], size) + self._overlay(size) if wanted.drawing else None
        if peer.lost:
            return
        missed = peer.cursor.missed
        with games_code():
            changes = peer.feed.changes()
        rolled_back = peer.cues.rolled_back
        events, undone = peer.cues.sift(peer.subscribed(peer.cursor.read()))
        frame = protocol.Frame(
            changes,
            events,
            peer.events_sent + peer.cursor.missed - missed,
            peer.cursor.position,
            self.due_ns,
            self.paused,
            None if drawing == peer.drawing else drawing,
            simulation.began,
            rolled_back,
            undone,
        )
        only_later = peer.shown is not None and peer.shown[::2] == moment[::2]
        peer.shown, peer.drawing = moment, drawing
        news = changes or frame.events or frame.events_from != peer.events_sent
        if news or always or wanted.drawing or not only_later or self._sees_entities(peer):
            peer.events_sent = frame.events_to
            peer.unseen.append(frame.events_to)
            peer.send(frame)
        elif not peer.unseen:
            self._hub.seats[peer.name].events_seen = frame.events_to

    def _sees_entities(self, peer: Peer) -> bool:
        """While its views are empty, a tick's passing is no news to a service."""
        world = self._simulation.world
        for wanted in peer.subscription.views.values():
            names = dict.fromkeys(name.partition(".")[0] for name in wanted)
            if world.count(*map(world.blueprint.type_named, names)):
                return True
        return False

    def after_jump(self, rollback: bool) -> None:
        """After a rollback, events from before it that were not yet sent are still owed."""
        end = self._simulation.world.journal.events.end
        for seat in self._hub.seats.values():
            seen = seat.events_seen
            seat.events_seen = min(seen, end) if rollback and seen is not None else end
        for peer in self._hub.watchers:
            if rollback:
                peer.cues.roll_back(end)
            else:
                peer.cues, peer.cursor.position = Cues(), end
            peer.events_sent = min(peer.events_sent, end) if rollback else end
            peer.unseen = deque(min(to, end) if rollback else end for to in peer.unseen)

    def owed_events(self) -> list[Event]:
        """What a new kernel may have to send, and could not make again from a checkpoint now."""
        log = self._simulation.world.journal.events
        seen = [
            seat.events_seen
            for seat in self._hub.seats.values()
            if seat.spec.kind != "lockstep" and (not seat.peer or seat.peer.subscription.events)
        ]
        return log.since(min((each for each in seen if each is not None), default=log.end))

    def after_recovery(self, owed_from: int | None) -> None:
        """The ticks that were made again are news only to those who may have missed them.

        Within one run, its own services had all that they wanted of the events before `owed_from`.
        """
        end = self._simulation.world.journal.events.end
        for peer in self._hub.watchers:
            floor = owed_from if peer.instance else None
            # What one that died with the kernel had confirmed is not known.
            had = next(min(each, end) for each in (peer.events_had, floor, end) if each is not None)
            peer.events_sent = had
            peer.cursor.position = self._hub.seats[peer.name].events_seen = max(had, floor or 0)

    def _drawing(self, moment: object, size: Size | None) -> list[AnyShape]:
        if self._drawn[0] != (moment, size) and not self.frozen:
            game, world = self._simulation.game, self._simulation.world
            with games_code():
                shapes = game.screen(world, paused=self.paused, size=size).shapes
            self._drawn = ((moment, size), shapes + self._lockstep.drawing(self.paused, size))
        return self._drawn[1]

    def _overlay(self, size: Size | None) -> list[AnyShape]:
        size = size or self._simulation.info.size
        if self._overlaid[0] != (key := (self._overlays_shown, size)):
            layers = filter(None, self._overlays.values())
            self._overlaid = (key, [shape for layer in layers for shape in layer(size)])
        return self._overlaid[1]


def _rests(hidden: Peer) -> bool:
    """Whether it is too soon for another frame. If not, the next wait begins."""
    now_ns = monotonic_ns()
    if now_ns < hidden.rests_until_ns:
        return True
    hidden.rests_until_ns = now_ns + _HIDDEN_FRAME_NS
    return False
