"""The snapshot ring, previews and saves, held to a model that is a list of each tick's orders."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

import tickwork as tw
from tickwork.kernel.journal import JOURNAL_TICKS

game = tw.Game("motes")
CAPACITY = 4


class Mote(tw.Component):
    life: int
    kind: tw.Name = ""


class Lit(tw.Component):
    pass


class Tally(tw.State):
    lives: list[int] = []


@game.start
def start(world: tw.World) -> None:
    world.spawn_many(400, tw.Pos(0, 0))  # enough for the ring to recycle their columns


@game.system
def age(world: tw.World, tally: Tally, pos: tw.Columns[tw.Pos]) -> None:
    pos.x += world.random.random()
    for event in world.events("make"):
        tally.lives.append(event["life"])
        world.spawn(Mote(event["life"], f"kind {event['life']}"), Lit())
    for entity, mote in world.each(tw.Entity, Mote):
        mote.life -= 1
        if mote.life <= 0:
            entity.destroy()
            world.after(0.03, "gone")


def orders(lives):
    return [tw.orders.Emit("make", {"life": life}) for life in lives]


def made_by(history):
    world = game.world()
    return world, [world.step(orders(lives)) for lives in history]


LIVES = st.lists(st.integers(1, 4), max_size=2)


class TimeTravel(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.history, self.snapshots, self.saves = [], [], []
        self.follow(game.world())

    def teardown(self):
        self.folder.cleanup()

    def follow(self, world):
        self.world, self.ring, self.taken = world, tw.SnapshotRing(world, CAPACITY), []
        self.listen()

    def listen(self):
        journal = self.world.journal
        self.cursors = journal.ticks.cursor(), journal.events.cursor()
        # The tick that the cursors have read up to.
        self.read_to = len(self.history)

    @rule(ticks=st.lists(LIVES, min_size=1, max_size=3))
    def step(self, ticks):
        for lives in ticks:
            self.world.step(orders(lives))
        self.history = self.history + ticks

    @rule()
    def take(self):
        self.ring.take()
        self.taken = sorted({*self.taken, len(self.history)})[-CAPACITY:]

    @rule(back=st.integers(-1, 6))
    def roll_back(self, back):
        tick = len(self.history) - back
        if back < 0 or not self.taken or tick < self.taken[0]:
            with pytest.raises(tw.WorldError, match="cannot roll back"):
                self.ring.rollback(tick)
            return
        self.ring.rollback(tick)
        self.history, self.read_to = self.history[:tick], min(self.read_to, tick)
        self.taken = [taken for taken in self.taken if taken <= tick]

    @rule()
    def read(self):
        entries = made_by(self.history)[1][self.read_to :]
        assert self.cursors[0].read() == entries
        assert self.cursors[1].read() == [event for entry in entries for event in entry.events]
        self.read_to = len(self.history)

    @rule(ticks=st.lists(LIVES, max_size=3))
    def preview(self, ticks):
        with self.world.preview():
            for lives in ticks:
                self.world.step(orders(lives))
            assert self.world.hash() == made_by(self.history + ticks)[0].hash()
            self.world.spawn(Mote(1, "only previewed"))

    @rule()
    def snapshot(self):
        self.snapshots.append((self.world.snapshot(), self.history))

    @precondition(lambda self: self.snapshots)
    @rule(data=st.data())
    def restore(self, data):
        snapshot, self.history = data.draw(st.sampled_from(self.snapshots))
        self.world.restore(snapshot)
        self.follow(self.world)

    @rule()
    def save(self):
        path = Path(self.folder.name, str(len(self.saves)))
        game.save(self.world, path)
        self.saves.append((path, self.history))

    @precondition(lambda self: self.saves)
    @rule(data=st.data())
    def load(self, data):
        path, self.history = data.draw(st.sampled_from(self.saves))
        self.follow(game.load(path))

    @invariant()
    def is_as_a_straight_run(self):
        assert self.world.hash() == made_by(self.history)[0].hash()
        assert self.world[Tally].lives == [life for lives in self.history for life in lives]
        assert self.world.tick == self.world.journal.ticks.end == len(self.history)


TestTimeTravel = TimeTravel.TestCase
TestTimeTravel.settings = settings(
    max_examples=15, stateful_step_count=30, derandomize=True, deadline=None, database=None
)


def test_a_ring_never_goes_back_to_a_course_that_a_restore_has_left():
    world, _ = made_by([[1]] * 3)
    ring = tw.SnapshotRing(world, 4)
    ring.take()
    world.restore(made_by([[2]] * 3)[0].snapshot())
    world.step()
    assert ring.oldest() is None
    with pytest.raises(tw.WorldError, match="the ring holds nothing"):
        ring.rollback(3)


def test_snapshots_older_than_the_journal_are_reached_exactly_but_not_between():
    world, hashes = game.world(), []
    ring = tw.SnapshotRing(world, 4)
    for tick in range(JOURNAL_TICKS + 10):
        if tick in (2, 4):
            ring.take()
            hashes.append(world.hash())
        world.step()
    with pytest.raises(tw.WorldError, match="cannot roll back to tick 5"):
        ring.rollback(5)
    for tick in (4, 2):
        ring.rollback(tick)
        assert world.hash() == hashes.pop()


def test_a_full_ring_allocates_no_column_memory():
    world = game.world()
    world.spawn_many(300_000, tw.Pos(0, 0))
    ring = tw.SnapshotRing(world, 4)

    def peak_bytes(ticks):
        tracemalloc.start()
        for tick in range(ticks):
            world.step()
            ring.take()
            if tick % 7 == 6:
                ring.rollback(world.tick - 2)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(6) > 4 * 1_200_000
    assert peak_bytes(40) < 400_000  # the narrowest column takes 600,000


@pytest.mark.parametrize("hold", [lambda x: x, lambda x: x[3:], memoryview])
def test_a_ring_never_recycles_memory_that_someone_holds(hold):
    world = game.world()
    ring = tw.SnapshotRing(world, 2)
    world.step()
    ring.take()
    held = hold(ring.oldest().tables["Pos",]["Pos.x"])
    before = np.array(held)
    for _ in range(10):
        world.step()
        ring.take()
    assert np.array_equal(held, before)


def test_a_ring_keeps_to_its_bytes():
    world = game.world()
    ring = tw.SnapshotRing(world, 100, bytes_max=20_000)
    for _ in range(50):
        world.step()
        ring.take()
    assert 1 < len(ring) <= 20_000 // (400 * 4)


def test_a_preview_that_fails_leaves_the_world_and_its_journal_as_they_were():
    world, entries = made_by([[3], [2]])
    before, cursor = world.hash(), world.journal.ticks.cursor(1)
    with pytest.raises(KeyError), world.preview():
        world.step(orders([1]))
        world.step([tw.orders.Emit("make")])
    assert (world.hash(), cursor.read()) == (before, entries[1:])
    assert world.step() == made_by([[3], [2], []])[1][-1]
