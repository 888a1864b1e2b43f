"""The kernel's side of a game's sources and followers: who they are, and what each is owed."""

from collections import Counter, deque
from collections.abc import Iterable
from hashlib import sha256
from itertools import islice
from math import inf
from time import monotonic
from typing import TYPE_CHECKING

from msgspec import Struct

from tickwork.content.assets import SUFFIXES
from tickwork.hosts.outside.declaring import Bridge
from tickwork.hosts.supervision.plan import Bridges
from tickwork.hosts.supervision.starting import BRIDGES
from tickwork.hosts.switchboard.peers import Peer, Seat
from tickwork.kernel.plain import pack
from tickwork.launch.profile import ServiceSpec, amended
from tickwork.messages import protocol
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.local import folder_of
from tickwork.messages.notices import Notices
from tickwork.messages.orders import Event

if TYPE_CHECKING:
    from tickwork.hosts.ticking.session import Session

OWED_MAX = 16_384
_UNHEARD_MAX = 1024


class Owed(Struct):
    """What a checkpoint keeps. Events are numbered through the run, whatever the world does."""

    count: int = 0
    events: dict[str, list[Event]] = {}
    told: dict[bytes, int] = {}


class _Box:
    def __init__(self) -> None:
        self.names: Iterable[str] = ()
        self.events: deque[Event] = deque(maxlen=OWED_MAX)
        # The numbers of the events that `peer` was sent, and has yet to deal with.
        self.peer: Peer | None = None
        self.unheard: deque[int] = deque()


class Bridging:
    def __init__(self, session: "Session") -> None:
        self._session, self._plan = session, session.link.plan
        self._specs: dict[str, ServiceSpec] = {}
        self.boxes: dict[str, _Box] = {}
        self.followed: set[str] = set()
        self._count = 0
        # Events that were confirmed, and whose ticks late orders have since undone.
        self._told: Counter[bytes] = Counter()
        self._notices = Notices()

    def check_amendments(self) -> None:
        bridges = self._session.simulation.game.bridges
        for name, amendment in self._plan.profile.amendments.items():
            if amendment.changes is not None and name not in bridges:
                raise ContentError(
                    f"{amendment.path}: services.{name}: it needs a `kind`, as the game has no "
                    f"source or follower of that name. {suggest(name, bridges)}"
                )

    def follow_game(self) -> None:
        """Have the supervisor run what the game declares now."""
        bridges, seats = self._session.simulation.game.bridges, self._session.hub.seats
        specs = {name: spec for name in bridges if (spec := self._spec(name, bridges[name]))}
        for name in self._specs.keys() - specs.keys():
            seats.pop(name, None)
        for name, spec in specs.items():
            seats.setdefault(name, Seat(name, spec))
        # Also with none, after a kernel's death, which may have undone a reload.
        if specs != self._specs or self._plan.incarnation > 1:
            self._session.link.send(Bridges(specs))
        self._specs = specs
        followers = [name for name, spec in specs.items() if spec.kind == "follower"]
        self.boxes = {name: self.boxes.get(name) or _Box() for name in followers}
        for name, box in self.boxes.items():
            box.names = bridges[name].events()
        self.followed = {name for box in self.boxes.values() for name in box.names}

    def _spec(self, name: str, bridge: Bridge) -> ServiceSpec | None:
        plan = self._plan
        listed = plan.profile.services.get(name)
        if listed and (not listed.computes or name == self._session.computing.name):
            return None
        mark = folder_of(plan.address) / f"{name}.heard"
        spec = ServiceSpec(
            kind=bridge.kind,
            # No other process could load a game that no file makes.
            placement="process" if plan.settings.game else "inline",
            handler=f"{BRIDGES}:{bridge.kind.title()}",
            options={"function": name, "game": plan.settings.game, "mark": str(mark)},
            optional=True,
            background=True,
            restart_limit=2**31,
            backoff_s=0.25,
            backoff_max_s=30,
            silence_s=inf if plan.settings.debug else 30,
            answer_s=inf if plan.settings.debug else 5,
        )
        spec.options["revision"] = self._revision() if plan.settings.watch else ""
        amendment = plan.profile.amendments.get(name)
        found = amended(spec, name, amendment) if amendment else spec
        if found and found.placement == "remote" and not plan.profile.listen:
            raise ContentError(f"services.{name}: a remote service needs a [listen] table")
        return found

    def _revision(self) -> str:
        """It stays the same when only a picture or a sound is edited, and so does the process."""
        hashes = self._session.simulation.game.content.hashes
        code = [pair for pair in hashes.items() if pair[0].partition("/")[0] not in SUFFIXES]
        return sha256(pack(sorted(code))).hexdigest()[:16]

    def confirm(self, events: list[Event]) -> None:
        for event in events:
            if self._told and self._told[key := _key(event)]:
                self._told[key] -= 1
                if not self._told[key]:
                    del self._told[key]
                continue
            numbered = Event(event.name, event.data, event.tick, self._count)
            self._count += 1
            for box in self.boxes.values():
                if event.name in box.names:
                    box.events.append(numbered)

    def will_repeat(self, events: Iterable[Event]) -> None:
        self._told.update(_key(event) for event in events if event.name in self.followed)
        for key in list(islice(self._told, max(len(self._told) - 16 * OWED_MAX, 0))):
            del self._told[key]

    def start_afresh(self) -> None:
        """After a rewind or a load, whatever happens is news."""
        self._told.clear()

    def deliver(self) -> None:
        for name, box in self.boxes.items():
            if box.events and (seat := self._session.hub.seats.get(name)):
                self._deliver(box, seat)

    def _deliver(self, box: _Box, seat: Seat) -> None:
        events, unheard = box.events, box.unheard
        if len(events) == OWED_MAX:
            self._notices.say(f"{seat.name} is {OWED_MAX} events behind, and misses the oldest")
        if box.peer is not seat.peer:
            box.peer = seat.peer
            unheard.clear()
        while events and events[0].sequence < seat.heard:
            events.popleft()
        while unheard and unheard[0] < seat.heard:
            unheard.popleft()
        last = unheard[-1] if unheard else -1
        if box.peer and events and events[-1].sequence > last and len(unheard) < _UNHEARD_MAX:
            unsent = (event for event in events if event.sequence > last)
            batch = list(islice(unsent, _UNHEARD_MAX - len(unheard)))
            unheard.extend(event.sequence for event in batch)
            box.peer.send(protocol.Confirmed(batch))

    def owed(self) -> Owed:
        events = {name: list(box.events) for name, box in self.boxes.items()}
        return Owed(self._count, events, dict(self._told))

    def resume(self, owed: Owed) -> None:
        self._count, self._told = owed.count, Counter(owed.told)
        for name in owed.events.keys() & self.boxes.keys():
            self.boxes[name].events.extend(owed.events[name])

    def forget(self) -> None:
        for box in self.boxes.values():
            box.events.clear()

    def finish(self) -> None:
        """Give each follower its `answer_s` for the last events, from when it is there."""
        hub, began = self._session.hub, monotonic()
        waits = {name: _Wait(hub.seats.get(name), began) for name in self.boxes}
        self.deliver()
        while any(box.events and waits[name].goes_on() for name, box in self.boxes.items()):
            if any(act.action == "stop" for act in hub.acts):
                break
            hub.pump(10)
            self.deliver()
        for name, box in self.boxes.items():
            if box.events:
                self._notices.say(
                    f"the run ended before {name} had its last {len(box.events)} events"
                )


class _Wait:
    def __init__(self, seat: Seat | None, began: float) -> None:
        self._seat, self._began = seat, began
        self._peer: Peer | None = None

    def goes_on(self) -> bool:
        seat = self._seat
        if seat is None or (self._peer and self._peer.lost):
            return False
        if seat.peer and not self._peer:
            self._peer, self._began = seat.peer, monotonic()
        is_new = seat.events_seen is None and seat.spec.placement != "remote"
        return monotonic() - self._began < (seat.spec.ready_s if is_new else seat.spec.answer_s)


def _key(event: Event) -> bytes:
    return pack((event.tick, event.name, event.data))
