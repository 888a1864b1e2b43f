"""A world among its services: how it takes a tick, and how it jumps."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from time import monotonic_ns, perf_counter
from typing import TYPE_CHECKING, Any

from tickwork.hosts.authoring.game import AUTOPILOT, Game
from tickwork.hosts.computing.computing import Computing
from tickwork.hosts.computing.need import may_use_kernels
from tickwork.hosts.outside.outside import Outside
from tickwork.hosts.recordings.chronicle import Chronicle
from tickwork.hosts.recordings.state_folder import StateFolder
from tickwork.hosts.supervision.plan import Loaded
from tickwork.hosts.switchboard.hub import Hub
from tickwork.hosts.switchboard.lockstep import Lockstep
from tickwork.hosts.switchboard.publisher import Publisher
from tickwork.hosts.ticking.inbox import Inbox
from tickwork.hosts.ticking.piloting import Scripted, has_autopilot, pilot_orders
from tickwork.hosts.ticking.simulation import Simulation
from tickwork.hosts.ticking.supervisor_link import SupervisorLink
from tickwork.kernel.journal import JOURNAL_TICKS, Entry
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.compute.stored import TICKETS
from tickwork.kernel.systems.net.roster import seat_count
from tickwork.kernel.world import World
from tickwork.launch.profile import ServiceSpec
from tickwork.messages.errors import ContentError
from tickwork.messages.orders import Computed, Order

if TYPE_CHECKING:
    from tickwork.hosts.history.history import History
    from tickwork.hosts.levels.aside import Aside
    from tickwork.hosts.switchboard.peers import Peer
    from tickwork.hosts.ticking.replay import Replay

SCRIPT = "script"


def services_for(
    game: Game, specs: Mapping[str, ServiceSpec], is_first_kernel: bool = True
) -> dict[str, ServiceSpec]:
    """Those of a profile that this game has a use for. Compute stays as the first kernel chose."""
    scripted = SCRIPT in specs and specs[SCRIPT].kind == "lockstep"
    if game.lua_scene and not scripted:
        raise ContentError(f"{game.name} has Lua, so the profile needs a lockstep `script`")
    unneeded = [SCRIPT] if scripted and not game.lua_scene else []
    for name in (name for name, spec in specs.items() if spec.computes):
        if name in game.bridges or (is_first_kernel and not may_use_kernels(game)):
            unneeded.append(name)
    return {name: spec for name, spec in specs.items() if name not in unneeded}


class Session:
    def __init__(
        self,
        link: SupervisorLink,
        simulation: Simulation,
        specs: dict[str, ServiceSpec],
        state: StateFolder | None = None,
    ) -> None:
        self.link, self.simulation = link, simulation
        self._unneeded = [name for name in link.plan.profile.services if name not in specs]
        settings = link.plan.settings
        self.inbox = Inbox(simulation, piloted=settings.autopilot or bool(settings.replay))
        self.hub = Hub(link, simulation, specs, self.inbox)
        self.lockstep = Lockstep(self.hub)
        self.computing = Computing(self.hub, self.lockstep)
        self.publisher = Publisher(self.hub, self.lockstep, self.restart_scripts)
        # Those that decide. Compute is not one, as its results are the same wherever they are made.
        self.services = [seat.name for seat in self.lockstep.seats]
        self.chronicle = Chronicle(simulation, self.services, link.plan.supervisor_route, state)
        self.chronicle.owed_events = self.publisher.owed_events
        self.outside = Outside(self)
        # The sources' orders for a tick that is under way, or that failed.
        self.attempted: list[Order] | None = None
        # For the dump after a fault: each of the last ticks, when it began and what it took.
        self.times: deque[tuple[int, float, float]] = deque(maxlen=JOURNAL_TICKS)
        # Told of each tick before it is written down.
        self.on_tick: Callable[[Entry], None] = lambda entry: None
        # Gives the user one line.
        self.tell: Callable[[str], None] = lambda text: print(text, file=sys.stderr)
        # Kept only while some service asks about the past. In a replay, that is the recording.
        self.history: History | None = None
        self.replay: Replay | None = None
        self.hub.on_recall = self._recall

    def _recall(self, peer: "Peer", request: Any) -> Any:
        from tickwork.hosts.history.history import History  # only its users pay

        self.history = self.history or History(self)
        return self.history.answer(peer, request)

    @cached_property
    def _levels(self) -> "Aside":
        from tickwork.hosts.levels.aside import Aside  # only a game with levels pays

        settings = self.link.plan.settings
        threaded = (settings.outside or settings.paced) and not settings.debug
        return Aside(self.simulation, self.lockstep, threaded)

    def open(self) -> None:
        """Have the supervisor start the lockstep services."""
        self.link.send(Loaded(self._unneeded, self.link.listening))

    def await_services(self) -> None:
        """Wait for the profile's services, so that nobody misses what comes next."""
        while any(seat.awaited and not seat.peer for seat in self.hub.seats.values()):
            self.lockstep.wait()
        self.hub.begun = self.lockstep.held = True
        self.computing.follow()

    def advance(self, from_sources: list[Order]) -> Entry:
        """Take one tick and write it down. Publishing it is the caller's part."""
        started = perf_counter()
        entry = self.guess(from_sources)
        if TICKETS in self.simulation.world.stores:
            self.computing.follow()
        self.on_tick(entry)
        spent_s = perf_counter() - started
        self.times.append((entry.tick, started, spent_s))
        self.chronicle.ticked(entry, from_sources, spent_s)
        return entry

    def guess(self, from_sources: list[Order]) -> Entry:
        """Take one tick, and neither write it down nor start on its jobs."""
        self.attempted = from_sources
        simulation, computing = self.simulation, self.computing
        # Before the scripts are asked, which may read what lands on this tick.
        landing = computing.orders() if TICKETS in simulation.world.stores else None
        levels = self._levels if simulation.game.level_code.is_staged else None
        if levels:
            levels.before_tick()
        orders = from_sources
        if self.services:
            orders = self.lockstep.hearing.around(self.lockstep.orders, from_sources)
        entry = simulation.step(landing + orders if landing else orders)
        if self.services:
            self.lockstep.hearing.amend(entry)
        if self.history:
            self.history.ticked(entry)
        if levels:
            levels.after_tick(entry, self.tell)
        self.attempted = None
        if self.outside.listens:
            self.outside.ticked(entry)
        return entry

    def take_back(self, tick: int) -> None:
        """Undo the guesses after `tick`. None was written down, so nothing is cut or rewritten."""
        with self._jumping(None, is_written=False):
            self.simulation.rollback(tick)
        self.outside.took_back()

    def restart_scripts(self) -> None:
        """After a tick or a draw pass that failed, which they had begun."""
        self.hub.dismiss(self.services)
        self.hub.recall()
        self.await_services()

    def autopilot_orders(self, only: int | None = None) -> list[Order]:
        """A running Lua scene's autopilot comes before Python's."""
        game, world, menus = self.simulation.game, self.simulation.world, self.scripted_menus()
        orders: list[Order] = []
        with game.default_settings():
            players = range(seat_count(world)) if only is None else [only]
            wishes = {player: self.lockstep.wanted(player) for player in players}
            if all(w is None for w in wishes.values()) and (game.pilot or not has_autopilot(game)):
                return game.autopilot_orders(world, menus, only)
            for player, wanted in wishes.items():
                obey = partial(pilot_orders, world, player, wanted or {}, AUTOPILOT, menus)
                orders += game.deciding(obey, world)
        return orders

    def scripted_menus(self, player: int = 0) -> Scripted:
        """For a player that is code. It sees them as it does Python's: unpaused, at their size."""
        return lambda edits: self.lockstep.drawing(False, None, edits, player).menus

    def publish(self, due_ns: int | None = None) -> None:
        if self.hub.watchers:
            self.publisher.due_ns = due_ns or monotonic_ns()
            self.publisher.publish()

    def from_sources(self, orders: Sequence[Order]) -> list[Order]:
        return [o for o in orders if o.by not in self.services and type(o) is not Computed]

    def restore(self, snapshot: Snapshot, reason: str) -> None:
        """Jump to another world of the same game."""
        with self._jumping(reason):
            self.simulation.restore(snapshot)
        self.computing.follow()
        self.chronicle.jumped(reason)

    def guess_from(self, snapshot: Snapshot, stride: int, reach: int) -> None:
        """Jump to a world that others share. See `Simulation.begin_guessing`."""
        with self._jumping("load"):
            self.simulation.restore(snapshot)
            self.simulation.begin_guessing(stride, reach)
        self.computing.follow()
        self.chronicle.jumped("load")

    def switch(self, game: Game, world: World, reason: str) -> None:
        """Jump to another content. Every service starts again from it, as after a restart."""
        if bool(game.lua_scene) != bool(self.simulation.game.lua_scene):
            raise ContentError(f"{game.file}: a running game cannot gain or lose its Lua scene")
        with self._jumping(reason):
            self.hub.dismiss()
            self.simulation.replace(game, world)
        self.hub.recall()
        # Only content that the services have accepted is written down.
        self.await_services()
        self.chronicle.jumped(reason)

    def rollback(self, tick: int, more_follow: bool = False) -> None:
        with self.going_back(tick, more_follow):
            self.outside.rewound()

    @contextmanager
    def going_back(self, tick: int, more_follow: bool = False) -> Iterator[list[Entry]]:
        """Go back to after `tick`, and yield the ticks undone.

        A new kernel finds the world as it was before the block or after it, never in between.
        """
        undone = self.simulation.world.journal.ticks.since(tick)
        with self._jumping(None):
            self.simulation.rollback(tick)
        self.chronicle.rolled_back(len(undone))
        self.outside.went_back(undone)
        yield undone
        self.computing.follow()
        if more_follow:
            self.chronicle.checkpoint_or_put_off()
        else:
            self.chronicle.checkpoint()

    @contextmanager
    def _jumping(self, reason: str | None, is_written: bool = True) -> Iterator[None]:
        """A rollback has no `reason`."""
        rollback = reason is None
        if not rollback:
            self.publisher.flush()
        for seat in self.lockstep.seats:
            if seat.peer:
                seat.peer.feed.before_jump()
        self.outside.before_jump()
        if is_written:
            self.chronicle.before_jump()
        self.attempted = None
        yield
        self.simulation.timeline += 1
        if self.history:
            self.history.jumped(reason)
        self.publisher.after_jump(rollback)
        if not rollback:
            self.outside.jumped()
