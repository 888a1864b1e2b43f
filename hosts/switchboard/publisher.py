"""Frames for followers and sources. The world never waits for them: a slow one skips frames."""

from collections import deque
from collections.abc import Callable
from time import monotonic_ns
from typing import TYPE_CHECKING, Literal, cast, get_args

from tickwork.hosts.authoring.faults import games_code
from tickwork.hosts.authoring.screen import Viewer
from tickwork.hosts.switchboard.cues import Cues
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.switchboard.missed import Missed
from tickwork.hosts.switchboard.peers import Peer
from tickwork.hosts.switchboard.viewers import Size, picture_size
from tickwork.hosts.ticking.coalescing import Move
from tickwork.hosts.ticking.seating import heard_by, local_grab, own_menus, prompting
from tickwork.hosts.turns.motion import hovering
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages import protocol
from tickwork.messages.blobs import abridged
from tickwork.messages.drawing import AnyShape
from tickwork.messages.errors import ContentError, GameFault
from tickwork.messages.lobby import NetStatus
from tickwork.messages.menus import Grab, Menu
from tickwork.messages.orders import SOUND_EVENT, Event, Fields

if TYPE_CHECKING:
    from tickwork.hosts.kit.console import Console
    from tickwork.hosts.menus.desk import Desk

# One being worked on and one waiting. Nothing is extracted for a service that has both.
FRAMES_UNSEEN_MAX = 2
_HIDDEN_FRAME_NS = 100 * 10**6
_ARRIVAL_TICKS_MAX = 30

# The host's own shapes, for a picture of any size.
Overlay = Callable[[Size], list[AnyShape]]
Layer = Literal["match", "message", "meters"]


class Publisher:
    def __init__(self, hub: Hub, lockstep: Lockstep, restart_scripts: Callable[[], None]) -> None:
        self._hub, self._lockstep, self._simulation = hub, lockstep, hub.simulation
        self.due_ns = 0
        self.paused = False
        # While set, the game is not asked to draw, since its drawing may be what failed.
        self.frozen = False
        # From the back to the front.
        self._overlays: dict[Layer, Overlay | None] = dict.fromkeys(get_args(Layer))
        self._overlaid: tuple[object, list[AnyShape]] = (None, [])
        self._overlays_shown = 0
        self._drawn: tuple[object, list[AnyShape]] = (None, [])
        self._is_arriving = False
        # Whether the last drawing failed on a guessed world, and that drawing's key.
        self.has_undrawn_guess = False
        self._undrawn: object = None
        # Starts the scripts again after a draw pass that failed.
        self._restart_scripts = restart_scripts
        # Made when the game first shows a menu.
        self._desk: Desk | None = None
        self._viewer = Viewer()
        # While the world waits, the motion that it has yet to be told of.
        self.motion: list[Move] | None = None
        self._redraws = 0
        self.looks_paused = False
        self._own_menus: list[Menu] = []

    def show(self, overlay: Overlay | None, layer: Layer = "message") -> None:
        """Put the host's own shapes over the game's, in place of what that layer had."""
        if overlay is not self._overlays[layer]:
            self._overlays[layer] = overlay
            self._overlays_shown += 1

    def show_net(self, net: NetStatus, menus: list[Menu]) -> None:
        """How this viewer stands with its room, and the host's own menus about that."""
        if (net, menus) != (self._viewer.net, self._own_menus):
            self._viewer.net, self._own_menus = net, menus
            self._redraws += 1

    def look_paused(self, paused: bool) -> None:
        """For a match, which runs on behind the game's pause menu."""
        self._redraws += paused != self.looks_paused
        self.looks_paused = paused

    def redraw(self, motion: list[Move]) -> None:
        """Have the game draw this tick again, as the viewer's time or pointer has moved on."""
        self.motion, self._redraws = motion, self._redraws + 1

    def publish(self) -> None:
        grab = self._grab
        if self._viewer.console:
            self._work_kit(self._viewer.console)
        else:
            self._hub.inbox.bar_strokes.clear()
        if self._hub.inbox.strokes:
            self._work_menus()
        self._send_frames()
        console = self._viewer.console
        # For those whose frame went before the drawing was made.
        if self._grab != grab or (console and console.sounds):
            self._send_frames()
        if self._desk:
            self._desk.sounds = []
        if console:
            console.sounds, console.undone = [], []

    def _send_frames(self) -> None:
        for peer in self._hub.watchers:
            self._keep_cues_for(peer)
        for peer in self._hub.watchers:
            if len(peer.unseen) < FRAMES_UNSEEN_MAX and not (peer.viewing.hidden and _rests(peer)):
                self.send_frame(peer)
            elif not peer.viewing.hidden and self._hub.link.plan.settings.paced:
                self._skip_frame(peer)

    def _skip_frame(self, peer: Peer) -> None:
        if peer.missed.wants(tick := self._simulation.world.tick):
            peer.missed.skip(self.drawing(self.size_for(peer)), tick)

    @property
    def _grab(self) -> Grab | None:
        grab = self._desk.grab if self._desk else None
        if self._viewer.console and self._hub.inbox.is_live:
            grab = self._viewer.console.added_to(grab)
        if grab and self._hub.inbox.seat is not None:
            grab = local_grab(grab, self._hub.inbox.seat)
        return grab if grab and not self.frozen and self._viewers() else None

    def _viewers(self) -> list[Peer]:
        return [peer for peer in self._hub.watchers if peer.subscription.drawing]

    def _work_menus(self) -> None:
        if not (self._desk and self._grab):
            self._hub.inbox.strokes.clear()
            return
        self._desk.work(self._redraw)

    def _work_kit(self, console: "Console") -> None:
        inbox = self._hub.inbox
        if not self._grab:
            inbox.bar_strokes.clear()
        with games_code():
            while inbox.bar_strokes:
                stroke = inbox.bar_strokes.popleft()
                if not console.only_notes(stroke):
                    self._redraw()
                    console.work(stroke, self._desk.grab if self._desk else None)
                    console.send(inbox)
        # So that the first frame after a rollback has the cues' sounds that it took back or found.
        if console.has_rolled_back and self._viewers():
            self._redraw()

    def _redraw(self) -> None:
        viewer = max(
            self._viewers(), key=lambda peer: peer.viewing.window is not None, default=None
        )
        self.drawing(self.size_for(viewer) if viewer else None)

    def size_for(self, peer: Peer) -> Size | None:
        return peer.viewing.size and picture_size(self._simulation.info, peer.viewing.size)

    def _keep_cues_for(self, peer: Peer) -> None:
        """Cues are found by drawing, so this draws ticks that a slow window would pass over."""
        world = self._simulation.world
        if peer.subscription.all_cues and getattr(world.blueprint, "catalog", None):
            self._redraw()
            if console := self._viewer.console:
                cues = [each for each in console.sounds if "age" in each]
                peer.sounds_owed += [(world.tick - each["age"], each) for each in cues]
                console.sounds = [each for each in console.sounds if "age" not in each]

    def _sounds_for(self, peer: Peer) -> list[Fields]:
        now = self._simulation.world.tick
        sounds = [each | {"age": now - tick} for tick, each in peer.sounds_owed if tick <= now]
        peer.sounds_owed.clear()
        for maker in (self._desk, self._viewer.console):
            if maker and maker.sounds and SOUND_EVENT in peer.subscription.events:
                sounds, maker.sounds = sounds + maker.sounds, []
        return sounds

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
        if peer.past:
            return peer.past.send_frame()
        simulation, wanted = self._simulation, peer.subscription
        size, sounds = self.size_for(peer), self._sounds_for(peer)
        hears_of_menus = wanted.drawing or wanted.window_events
        # What else it is shown: the host's overlays and the viewer's menus.
        others = (self._overlays_shown, self._revision) if wanted.drawing else None
        moment = (simulation.timeline, simulation.world.tick, self.paused, others, size)
        grab = self._grab if hears_of_menus else None
        if (*moment, grab) == peer.shown and not (always or sounds):
            return
        drawing = self.drawing(size) + self._overlay(size) if wanted.drawing else None
        grab = self._grab if hears_of_menus else None
        if peer.lost or (wanted.drawing and not always and self._awaits_scene(peer)):
            return
        if drawing is not None:
            drawing = peer.missed.added_to(drawing, simulation.world.tick)
        missed = peer.cursor.missed
        with games_code():
            changes = peer.feed.changes(self.frozen)
        rolled_back = peer.cues.rolled_back
        events = heard_by(peer.subscribed(peer.cursor.read()), self._hub.inbox.player)
        events, undone = peer.cues.sift(events)
        if self._viewer.console and SOUND_EVENT in wanted.events:
            undone = undone + self._viewer.console.undone
        frame = protocol.Frame(
            changes,
            events,
            peer.events_sent + peer.cursor.missed - missed,
            peer.cursor.position,
            self.due_ns,
            self.paused,
            None if drawing == peer.drawing else abridged(drawing or [], peer.drawing),
            simulation.began,
            rolled_back,
            undone,
        )
        frame.grab, frame.sounds, frame.seat = grab, sounds, self._hub.inbox.seat
        only_later = peer.shown is not None and peer.shown[::2] == moment[::2]
        regrabbed = peer.shown is not None and peer.shown[-1] != grab
        peer.shown, peer.drawing = (*moment, grab), drawing
        gap = frame.events_from != peer.events_sent
        news = changes or frame.events or gap or sounds or regrabbed
        if news or always or wanted.drawing or not only_later or self._sees_entities(peer):
            peer.events_sent = frame.events_to
            peer.unseen.append(frame.events_to)
            peer.send(frame)
        elif not peer.unseen:
            self._hub.seats[peer.name].events_seen = frame.events_to

    def start_afresh(self, peer: Peer) -> None:
        """Its next frame is a keyframe, with none of the events so far."""
        world = self._simulation.world
        peer.feed = Feed(world, peer.name, peer.subscription, self._hub.inbox.player)
        peer.shown, peer.cues, peer.missed = None, Cues(), Missed()
        peer.events_sent = peer.cursor.position = world.journal.events.end

    def _awaits_scene(self, peer: Peer) -> bool:
        """A Lua scene fills the world a tick after it begins, so the last picture stays."""
        if not self._is_arriving or self.paused or self.frozen or peer.shown is None:
            return False
        timeline, tick = cast(tuple[int, int], peer.shown[:2])
        age_ticks = self._simulation.world.tick - tick
        return timeline == self._simulation.timeline and age_ticks < _ARRIVAL_TICKS_MAX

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
        end, self.motion = self._simulation.world.journal.events.end, None
        if not rollback:
            self.has_undrawn_guess = False
        if self._desk and not rollback:
            self._desk.forget_orders()
        if self._viewer.console:
            self._viewer.console.jumped(self._simulation.world, rollback, self._hub.inbox)
        for seat in self._hub.seats.values():
            seen = seat.events_seen
            seat.events_seen = min(seen, end) if rollback and seen is not None else end
        for peer in self._hub.watchers:
            if rollback:
                peer.cues.roll_back(end)
            else:
                peer.cues, peer.missed, peer.cursor.position = Cues(), Missed(), end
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

    @property
    def _revision(self) -> int:
        makers = self._desk, self._viewer.console
        return self._redraws + sum(maker.revision for maker in makers if maker)

    def draw_confirmed(self) -> None:
        """The world that could not be drawn is no guess now, so a failure is the game's."""
        self.has_undrawn_guess = False
        self._redraw()

    def drawing(self, size: Size | None) -> list[AnyShape]:
        """If a guess cannot be drawn, the last picture stays."""
        simulation, paused = self._simulation, self.paused or self.looks_paused
        paused = paused and not any(peer.subscription.hides_pause for peer in self._viewers())
        key = (simulation.timeline, simulation.world.tick, paused, size, self._revision)
        if self._drawn[0] == key or self.frozen or (self._undrawn == key and simulation.is_guess):
            return self._drawn[1]
        try:
            self._draw(key, paused, size)
            self.has_undrawn_guess = False
        except (GameFault, ContentError):
            if not simulation.is_guess or self._hub.fault_is_final:
                raise
            self.has_undrawn_guess, self._undrawn = True, key
            if self._hub.fault:
                self._restart_scripts()
        return self._drawn[1]

    def _draw(self, key: object, paused: bool, size: Size | None) -> None:
        game, world, inbox = self._simulation.game, self._simulation.world, self._hub.inbox
        edits, player = self._desk.edits if self._desk else None, inbox.player
        with hovering(world, self.motion), prompting(world, inbox.seat, inbox.chosen_bindings):
            with games_code():
                screen = game.screen(world, player, paused, size, edits, self._viewer)
            scripted = self._lockstep.drawing(paused, size, edits, player, self._viewer.net)
        over = self._menus(screen.menus + scripted.menus, size or game.size)
        shapes = screen.around(scripted.shapes + over + scripted.front, scripted.scenes)
        self._drawn, self._is_arriving = (key, shapes), scripted.arriving
        if self._viewer.console:
            self._viewer.console.settle(screen)
            self._viewer.console.send(inbox)

    def _menus(self, declared: list[Menu], size: Size) -> list[AnyShape]:
        if (seat := self._hub.inbox.seat) is not None:
            declared = own_menus(declared, seat)
        if self._own_menus:  # and the game's would show through them
            declared = [menu for menu in declared if menu.hud] + self._own_menus
        if self._desk is None:
            if not declared:
                return []
            from tickwork.hosts.menus.desk import Desk

            self._desk = Desk(self._simulation, self._hub.inbox, self._hub.acts)
        with games_code():
            return self._desk.show(declared, size, self.paused)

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
