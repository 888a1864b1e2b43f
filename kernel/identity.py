"""Entity ids: a slot in the low 32 bits, and above it the slot's generation, from 1."""

import numpy as np

from tickwork.kernel.column import Column
from tickwork.kernel.errors import StaleEntity, WorldError

SLOT_MASK = 2**32 - 1
GENERATION_MAX = 2**31 - 1
# Set in a slot's generation while it is free, lent or doomed, so that one comparison tests life.
DEAD = 2**31
ENTITIES_MAX = 2**24
NOWHERE = 0
# As arrays, which numpy need not convert at each use, and which widen what they meet.
_GENERATION_BITS, _SLOT_BITS = np.array(GENERATION_MAX, np.int64), np.array(32, np.int64)


def describe(entity_id: int) -> str:
    return f"entity {entity_id & SLOT_MASK}v{entity_id >> 32}"


def stale(entity_id: int) -> StaleEntity:
    return StaleEntity(
        f"{describe(entity_id)} is stale: it was destroyed, or never spawned. "
        "Check `alive` before using an entity that was kept."
    )


class Registry:
    """Which ids are alive, and the table and row of each."""

    def __init__(self, entities_max: int, generation_max: int) -> None:
        if not (0 < entities_max <= SLOT_MASK and 0 < generation_max <= GENERATION_MAX):
            raise WorldError(
                f"entities_max must be from 1 to {SLOT_MASK}, and generation_max from 1 to "
                f"{GENERATION_MAX}"
            )
        self.entities_max, self.generation_max = entities_max, generation_max
        self.slot_count = self.free_count = 0
        self.generation, self.free = Column(np.uint32), Column(np.uint32)
        # Where each entity is. These two follow from the tables, so they are not hashed.
        self.place, self.row = Column(np.uint16), Column(np.uint32)
        # Goes up whenever the next ids may differ.
        self.revision = 0

    def alive(self, entity_id: int) -> bool:
        slot, generation = entity_id & SLOT_MASK, entity_id >> 32
        return (
            slot < self.slot_count
            and generation < DEAD
            and self.generation.cells[slot] == generation
        )

    def locate(self, entity_id: int) -> tuple[int, int]:
        """The table number and row of an entity, which may be doomed."""
        slot = entity_id & SLOT_MASK
        if slot < self.slot_count and self.generation.cells[slot] & ~DEAD == entity_id >> 32:
            place = self.place.cells[slot]
            if place != NOWHERE:
                return place, self.row.cells[slot]
        raise stale(entity_id)

    def ids(self, slots: np.ndarray) -> np.ndarray:
        ids: np.ndarray = (
            self.generation.data.take(slots) & _GENERATION_BITS
        ) << _SLOT_BITS | slots
        return ids

    def room(self) -> int:
        """Slots that a pending commit will free do not count."""
        return self.free_count + self.entities_max - self.slot_count

    def peek(self, count: int) -> np.ndarray:
        """The ids that `take` would give."""
        count = min(count, self.room())
        reused = min(count, self.free_count)
        ids = self.ids(self.free.data[self.free_count - reused : self.free_count][::-1])
        if reused == count:
            return ids
        fresh = np.arange(self.slot_count, self.slot_count + count - reused) + (1 << 32)
        return np.concatenate((ids, fresh))

    def take(self, count: int) -> np.ndarray:
        """Set ids aside. Each is dead until it is given a place, and must be or be released."""
        self.reserve(count)
        ids = self.peek(count)
        reused = min(count, self.free_count)
        self.free_count -= reused
        self._add_slots(count - reused)
        self.touch()
        return ids

    def take_one(self) -> int:
        if self.free_count:
            self.free_count -= 1
            slot: int = self.free.cells[self.free_count]
        else:
            slot = self.slot_count
            self.reserve(1)
            self._add_slots(1)
        self.revision += 1  # the commit that must follow touches the columns
        generation: int = self.generation.cells[slot]
        return (generation & ~DEAD) << 32 | slot

    def give_back(self, ids: np.ndarray) -> None:
        """Make ids that were taken and never given a place the next to be taken, in this order."""
        self._free((ids & SLOT_MASK)[::-1])

    def release(self, slots: np.ndarray) -> None:
        """Free dead slots. One that has had its last generation retires for good."""
        self.place.data[slots] = NOWHERE
        generations = self.generation.data.take(slots)
        if generations.max() >= DEAD + self.generation_max:
            reusable = generations < DEAD + self.generation_max
            slots, generations = slots[reusable], generations[reusable]
        self.generation.data[slots] = generations + 1
        self._free(slots)

    def _free(self, slots: np.ndarray) -> None:
        self.free.reserve(self.free_count + len(slots), self.free_count)
        self.free.data[self.free_count : self.free_count + len(slots)] = slots
        self.free_count += len(slots)
        self.touch()

    def touch(self) -> None:
        self.revision += 1
        for column in (self.generation, self.free, self.place, self.row):
            column.touch()

    def reserve(self, count: int) -> None:
        """Make sure that `count` ids can be taken."""
        if count > self.room():
            raise WorldError(
                f"the world is full: it has room for {self.room()} more entities, not {count}. "
                f"Destroy some, or raise entities_max from {self.entities_max}."
            )
        for column in (self.generation, self.place, self.row):
            column.reserve(self.slot_count + count - self.free_count, self.slot_count)

    def _add_slots(self, count: int) -> None:
        if count:
            start, self.slot_count = self.slot_count, self.slot_count + count
            self.generation.data[start : self.slot_count] = DEAD + 1
            self.place.data[start : self.slot_count] = NOWHERE
