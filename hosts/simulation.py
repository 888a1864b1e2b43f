"""A game's world as a host runs it: stepped, questioned, and brought back after a fault."""

from collections.abc import Sequence
from typing import Any

from tickwork.hosts.faults import game_fault, games_code
from tickwork.hosts.game import Game
from tickwork.kernel.component import State
from tickwork.kernel.journal import JOURNAL_TICKS, Entry
from tickwork.kernel.plain import to_plain
from tickwork.kernel.systems.extraction import find_entities, read_entity
from tickwork.messages import protocol
from tickwork.messages.errors import ProtocolError
from tickwork.messages.orders import Order

# Within the journal's reach, so that any tick can be reached from the last checkpoint.
CHECKPOINT_TICKS = JOURNAL_TICKS // 2


class Simulation:
    def __init__(self, game: Game, seed: int) -> None:
        self.game, self.info = game, game.info()
        with games_code():
            self.world = game.world(seed)
            self._beginning = self._checkpoint = self.world.snapshot()
        # Goes up whenever the world jumps.
        self.timeline = 0

    def step(self, orders: Sequence[Order]) -> Entry:
        """If the game's code fails, the world is left at its last good tick."""
        world = self.world
        good_tick = world.tick
        try:
            entry = world.step(orders)
            if entry.tick - self._checkpoint.tick >= CHECKPOINT_TICKS:
                self._checkpoint = world.snapshot()
            return entry
        except Exception as error:
            self._return_to(good_tick)
            raise game_fault(error) from error

    def _return_to(self, tick: int) -> None:
        """No tick pays for a safety copy: the checkpoint and the journal make it again."""
        entries = self.world.journal.ticks.since(self._checkpoint.tick)
        self.world.restore(self._checkpoint)
        with games_code():
            for entry in entries[: tick - self._checkpoint.tick]:
                self.world.step(entry.orders)

    def restart(self) -> None:
        self.world.restore(self._beginning)
        self._checkpoint = self._beginning
        self.timeline += 1

    def lend_ids(self, skipped: int, count: int) -> list[int]:
        ids: list[int] = self.world.storage.registry.peek(skipped + count)[skipped:].tolist()
        return ids

    def answer(self, query: protocol.AnyQuery, ids_skipped: int) -> Any:
        """Raises `TickworkError` where the query names something unknown."""
        world = self.world
        match query:
            case protocol.ReadEntity():
                return read_entity(world, query.entity)
            case protocol.FindEntities():
                return find_entities(world, query.components)
            case protocol.ReadState():
                return to_plain(world[self.game.type_named(query.state, State)], world)
            case protocol.LendIds():
                return self.lend_ids(ids_skipped, query.count)
            case protocol.ReadFile() if query.hash in self.game.content.blobs:
                return self.game.content.blobs[query.hash]
        raise ProtocolError(f"there is no answer to {repr(query)[:120]}")
