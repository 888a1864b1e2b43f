"""A game's world as a host runs it: stepped, questioned, rolled back and replaced."""

from collections.abc import Callable, Sequence
from math import inf
from sys import maxsize
from typing import Any

from msgspec.structs import asdict

from tickwork.hosts.authoring.faults import Stopped, game_fault, games_code
from tickwork.hosts.authoring.game import Game
from tickwork.hosts.debugging.repeats import repeating
from tickwork.hosts.saves.save import Save
from tickwork.hosts.scripted.answers import conform, read_profile
from tickwork.hosts.ticking.heavy import HeavyOrders
from tickwork.kernel.component import State
from tickwork.kernel.journal import JOURNAL_TICKS, Entry
from tickwork.kernel.snapshot import Snapshot
from tickwork.kernel.systems.extraction import find_entities, read_entity, read_state
from tickwork.kernel.systems.grids.orders import read_grid
from tickwork.kernel.systems.inquiries import inquire
from tickwork.kernel.systems.ring import SnapshotRing
from tickwork.kernel.systems.turns.clock import clock_of
from tickwork.kernel.systems.undo.orders import read_steps
from tickwork.kernel.world import World
from tickwork.messages import protocol
from tickwork.messages.errors import ProtocolError
from tickwork.messages.game import GameInfo
from tickwork.messages.orders import Borrow, Fields, Order, WriteTables

# The ticks between two snapshots. With a rewind key each step back is a plain restore; without,
# the rare rollback makes up to this many ticks again from the journal.
REWIND_TICKS, _SPARSE_TICKS = 2, JOURNAL_TICKS // 4
RING_BYTES_MAX = 128 * 2**20


class Simulation:
    # False leaves a failed tick as it is, and raises the game's own exception.
    recovers = True

    def __init__(
        self,
        game: Game,
        world: World,
        viewed: bool = False,
        describe: Callable[[Game], GameInfo] = Game.info,
    ) -> None:
        """`viewed` says that someone could press a rewind key."""
        self._viewed, self._describe = viewed, describe
        # Goes up whenever the world jumps.
        self.timeline = 0
        # By state, the fields that the host sets as the next tick begins. Scripts read these.
        self.coming: dict[str, Fields] = {}
        # While later ticks are guesses, the last that is known to be right.
        self.final_tick: int | None = None
        # In rollback mode, the last tick that was made with the server's orders.
        self.right_tick: int | None = None
        # Whether the world has only what a server has told this side.
        self.is_view = False
        self.replace(game, world)

    def replace(self, game: Game, world: World) -> None:
        self.game, self.info, self.world = game, self._describe(game), world
        self.end_guessing()

    def begin_guessing(self, stride: int, reach: int) -> None:
        """Ticks after `final_tick` may be taken back, up to `reach` of them, whatever they cost."""
        self.final_tick, self._stride = self.world.tick, stride
        self._capacity, self._bytes_max = reach + stride + 1, maxsize
        self._begin_timeline()

    def end_guessing(self) -> None:
        self.final_tick = self.right_tick = None
        rewinds = self._viewed and "rewind" in self.info.host_keys.values()
        self.snapshot_every(REWIND_TICKS if rewinds else _SPARSE_TICKS)

    @property
    def is_guess(self) -> bool:
        return self.right_tick is not None and self.world.tick > self.right_tick

    def snapshot_every(self, ticks: int, reach: int = JOURNAL_TICKS) -> None:
        self._stride, self._capacity, self._bytes_max = ticks, reach // ticks, RING_BYTES_MAX
        self._begin_timeline()

    def restore(self, snapshot: Snapshot) -> None:
        self.world.restore(snapshot)
        if self.final_tick is None:
            self._begin_timeline()
        else:
            self.end_guessing()

    def _begin_timeline(self) -> None:
        # The tick that this timeline began at.
        self.began = self.world.tick
        self._heavy = HeavyOrders(self.world)
        self.ring = SnapshotRing(self.world, self._capacity, self._bytes_max)
        with games_code():
            self.ring.take()

    def rollback(self, tick: int) -> None:
        with games_code(), repeating():
            self.ring.rollback(tick)
        self.began = tick
        self._heavy.rolled_back(tick)

    @property
    def oldest_tick(self) -> int:
        """How far back a rollback can go."""
        oldest = self.ring.oldest()
        return oldest.tick if oldest else self.world.tick

    def step(self, orders: Sequence[Order]) -> Entry:
        """If the game's code fails, the world is left at its last good tick."""
        good_tick = self.world.tick
        try:
            entry = self.world.step(orders)
            is_due = orders and self._heavy.lighten(orders, self.final_tick)
            if is_due or not entry.tick % self._stride:
                self.ring.take()
            elif self.world.states.touched:
                # A value that cannot be saved must fail its own tick, before that is published.
                self.world.states.save()
            return entry
        except (Exception, SystemExit) as error:
            if not hasattr(error, "__notes__"):
                error.add_note(f"on tick {good_tick + 1}")
            if not self.recovers:
                raise
            # No tick pays for a safety copy: a snapshot and the journal make the last one again.
            with games_code(), repeating():
                self.ring.rollback(good_tick)
            if isinstance(error, SystemExit) and not error.code:
                raise Stopped from None
            raise game_fault(error) from error

    def hash(self) -> str:
        try:
            return self.world.hash()
        except Exception as error:
            raise game_fault(error) from error

    def save(self) -> Save:
        with games_code():
            return Save.of(self.game, self.world.snapshot(), self.world.hash())

    def save_of(self, tick: int | None) -> Save:
        """The world after a tick that a rollback could reach, or with None, as it is."""
        if tick is None or tick == self.world.tick:
            return self.save()
        with games_code(), repeating(), self.ring.visiting(tick):
            return self.save()

    def lend_ids(self, skipped: int, count: int) -> list[int]:
        ids: list[int] = self.world.storage.registry.peek(skipped + count)[skipped:].tolist()
        return ids

    def answer(self, query: protocol.AnyQuery, asker: str = "", ids_skipped: int = 0) -> Any:
        """Raises `TickworkError` where the query names something unknown."""
        world = self.world
        match query:
            case protocol.ReadEntity():
                return read_entity(world, query.entity)
            case protocol.FindEntities():
                return find_entities(world, query.components)
            case protocol.ReadState():
                held = read_state(world, self.game.type_named(query.state, State))
                return held | self.coming.get(query.state, {})
            case protocol.ReadProfile():
                return read_profile(self.game, world, query.field, self.coming)
            case protocol.ReadClock(since=None):
                return clock_of(world).time
            case protocol.ReadClock(since=int(tick), at_most=at_most):
                return clock_of(world).since(tick, inf if at_most is None else at_most)
            case protocol.Conform():
                return conform(self.game, world, query)
            case protocol.ReadPrefab():
                from tickwork.kernel.systems.prefabs.describing import describe_prefab

                return describe_prefab(self.game, query.name)
            case protocol.ReadGrid():
                return read_grid(world, query.name, query.at, query.size)
            case protocol.ReadSteps():
                return read_steps(world, query.name)
            case protocol.Inquire():
                return inquire(world, query.name, query.fields)
            case protocol.LendIds():
                return self.lend_ids(ids_skipped, query.count)
            case protocol.Preview():
                return self._preview(query, asker)
            case protocol.ReadFile() if query.hash in self.game.content.blobs:
                return self.game.content.blobs[query.hash]
        raise ProtocolError(f"there is no answer to {repr(query)[:120]}")

    def _preview(self, query: protocol.Preview, asker: str) -> dict[str, Any]:
        if any(isinstance(order, Borrow | WriteTables) for order in query.orders):
            raise ProtocolError("a preview cannot have Borrow or WriteTables")
        for order in query.orders:
            order.by = asker
        with games_code(), repeating(), self.world.preview():
            entries = [self.world.step(() if n else query.orders) for n in range(query.ticks)]
            # As maps, so that an inline service gets what one in a process does.
            return {
                "outcomes": [asdict(outcome) for outcome in entries[0].outcomes],
                "events": [asdict(event) for entry in entries for event in entry.events],
                "answers": [self.answer(question) for question in query.then],
            }
