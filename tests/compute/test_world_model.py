"""Random use of buffers, tickets and columns, against a model that runs each kernel at once."""

import copy as copying
import random
from dataclasses import dataclass, field

import pytest
from compute.worlds import (
    ROWS,
    Marked,
    add,
    bump,
    bump_over,
    bump_wide,
    copy,
    new_game,
    stored_bytes,
)

import tickwork as tw
from tickwork.kernel.entity import handle
from tickwork.kernel.systems.compute.landing import pending_jobs
from tickwork.messages.orders import Computed

LENGTH = 12


@dataclass
class Promise:
    due: int
    after: set = field(default_factory=set)
    buffers: dict = field(default_factory=dict)
    # The entities whose x it may write, what it changes, and whether they must be marked.
    rows: set = field(default_factory=set)
    changes: dict = field(default_factory=dict)
    marked: bool | None = None


@dataclass
class Model:
    tick: int = 0
    buffers: dict = field(default_factory=dict)
    xs: dict = field(default_factory=dict)
    marked: set = field(default_factory=set)
    pending: dict = field(default_factory=dict)

    def follow(self, promise, ticket):
        promise.after.add(ticket)
        promise.due = max(promise.due, self.pending[ticket].due)

    def writers(self, buffer):
        return [ticket for ticket, each in self.pending.items() if buffer in each.buffers]

    def read(self, promise, buffer):
        for ticket in self.writers(buffer)[-1:]:
            self.follow(promise, ticket)
            return self.pending[ticket].buffers[buffer]
        return self.buffers[buffer]

    def read_xs(self, promise, rows):
        xs = self.xs.copy()
        for ticket, each in self.pending.items():
            if each.rows & set(rows):
                self.follow(promise, ticket)
                xs |= each.changes
        return [xs[row] for row in rows]

    def supersede(self, buffer):
        for each in self.pending.values():
            each.buffers.pop(buffer, None)

    def cancel(self, ticket):
        ended = {ticket}
        for later, each in list(self.pending.items()):
            if later == ticket or each.after & ended:
                ended.add(later)
                del self.pending[later]

    def step(self):
        self.tick += 1
        for ticket in [t for t, each in self.pending.items() if each.due == self.tick]:
            promise = self.pending.pop(ticket)
            self.buffers |= promise.buffers
            for row, x in promise.changes.items():
                if row in self.xs and promise.marked in (None, row in self.marked):
                    self.xs[row] = x


class Trial:
    def __init__(self, seed):
        self.random, self.game, self.model = random.Random(seed), new_game(), Model()
        self.world, self.saved = self.game.world(), None

    def pick(self, among, kind=tw.Entity):
        return handle(kind, self.world, self.random.choice(sorted(among)))

    def numbers(self, count=LENGTH):
        return [self.random.randrange(4) for _ in range(count)]

    def promise(self):
        delay = self.random.choice([1, 1, 2, 4])
        return Promise(self.model.tick + delay), delay

    def create(self):
        values = self.numbers()
        self.model.buffers[tw.Buffer(self.world, values).id] = values

    def upload(self):
        buffer, values = self.pick(self.model.buffers, tw.Buffer), self.numbers()
        buffer.upload(values)
        self.model.supersede(buffer.id)
        self.model.buffers[buffer.id] = values

    def free(self):
        if len(self.model.buffers) > 2:
            buffer = self.pick(self.model.buffers, tw.Buffer)
            self.random.choice([tw.Buffer.free, self.world.destroy])(buffer)
            self.model.supersede(buffer.id)
            del self.model.buffers[buffer.id]

    def add_buffers(self):
        a, b, c = (self.pick(self.model.buffers, tw.Buffer) for _ in range(3))
        promise, delay = self.promise()
        left, right, _ = (self.model.read(promise, each.id) for each in (a, b, c))
        promise.buffers[c.id] = [x + y for x, y in zip(left, right, strict=True)]
        ticket = add.dispatch(self.world, a, b, c, LENGTH, threads=LENGTH, delay=delay)
        self.model.pending[ticket.id] = promise

    def query(self):
        marked = self.random.choice([None, None, True, False])
        over, without = [Marked] * (marked is True), [Marked] * (marked is False)
        rows = self.world.query(tw.Pos, *over, without=without)[0].entities().ids.tolist()
        return marked, rows, {"over": over, "without": without}

    def write_column(self):
        (promise, delay), (marked, rows, query) = self.promise(), self.query()
        kernel, number = self.random.choice([bump, bump_wide, bump_over]), self.random.randrange(4)
        for row, x in zip(rows, self.model.read_xs(promise, rows), strict=True):
            if by := 100 * (x > number) if kernel is bump_over else number:
                promise.changes[row] = x + by
        promise.rows, promise.marked = set(rows), marked
        ticket = kernel.dispatch(self.world, tw.Pos.x, number, ROWS, delay=delay, **query)
        self.model.pending[ticket.id] = promise

    def read_column(self):
        (promise, delay), (_, rows, query) = self.promise(), self.query()
        buffer = self.pick(self.model.buffers, tw.Buffer)
        xs, before = self.model.read_xs(promise, rows), self.model.read(promise, buffer.id)
        promise.buffers[buffer.id] = xs + before[len(xs) :]
        ticket = copy.dispatch(self.world, tw.Pos.x, buffer, ROWS, delay=delay, **query)
        self.model.pending[ticket.id] = promise

    def cancel(self):
        if self.model.pending:
            ticket = self.pick(self.model.pending, tw.Ticket)
            self.random.choice([tw.Ticket.cancel, self.world.destroy])(ticket)
            self.model.cancel(ticket.id)

    def spawn(self):
        if len(self.model.xs) < LENGTH:
            self.model.xs[self.world.spawn(tw.Pos(1, 0)).id] = 1

    def destroy(self):
        if len(self.model.xs) > 1:
            (entity := self.pick(self.model.xs)).destroy()
            del self.model.xs[entity.id]

    def mark(self):
        entity = self.pick(self.model.xs)
        entity.remove(Marked) if entity.has(Marked) else entity.add(Marked())
        self.model.marked ^= {entity.id}

    def edit(self):
        entity = self.pick(self.model.xs)
        entity[tw.Pos].x = self.model.xs[entity.id] = self.random.randrange(4)

    def step(self):
        """A new world, with no caches and its results in an order, must come out the same."""
        twin = self.game.world()
        twin.restore(self.world.snapshot())
        due = [job for job in pending_jobs(twin) if job.due == twin.tick + 1]
        twin.step([Computed(self.game.run_jobs(due), by="compute")])
        self.world.step()
        self.model.step()
        assert twin.hash() == self.world.hash()

    def save(self):
        self.saved = self.world.snapshot(), copying.deepcopy(self.model)

    def restore(self):
        if self.saved:
            self.world.restore(self.saved[0])
            self.model = copying.deepcopy(self.saved[1])

    def check(self):
        world, model = self.world, self.model
        assert {each.id: pos.x for each, pos in world.each(tw.Entity, tw.Pos)} == model.xs
        for ticket, promise in model.pending.items():
            assert handle(tw.Ticket, world, ticket).lands_on == promise.due
        for buffer_id, values in model.buffers.items():
            buffer = handle(tw.Buffer, world, buffer_id)
            assert buffer.download(stale=True).tolist() == values
            assert buffer.pending == bool(model.writers(buffer_id))


ACTIONS = {
    **dict.fromkeys(["create", "upload", "free", "cancel", "destroy", "save", "restore"], 1),
    **dict.fromkeys(["spawn", "mark", "edit", "add_buffers", "read_column"], 2),
    **dict.fromkeys(["write_column", "step"], 5),
}


@pytest.mark.parametrize("seed", range(8))
def test_the_world_agrees_with_the_model(seed):
    trial = Trial(seed)
    for name in ["create", "spawn"] * 2:
        getattr(trial, name)()
    for name in trial.random.choices(list(ACTIONS), list(ACTIONS.values()), k=150) + ["step"] * 4:
        getattr(trial, name)()
        trial.check()
    model = trial.model
    assert stored_bytes(trial.world) == 4 * LENGTH * len(model.buffers)
    assert trial.world.count() == len(model.buffers) + len(model.xs)
