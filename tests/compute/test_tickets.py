import pytest
from compute.worlds import (
    Kept,
    add,
    bump,
    copy,
    held,
    new_game,
    new_world,
    stored_bytes,
    swap,
)

import tickwork as tw
from tickwork.kernel.systems.compute import stored
from tickwork.kernel.systems.compute.landing import pending_jobs
from tickwork.kernel.systems.compute.ledger import Ledger
from tickwork.messages.compute import Result
from tickwork.messages.errors import TickworkError
from tickwork.messages.orders import Computed


class Finished(tw.Event):
    buffer: tw.Buffer


def steps(world, count):
    for _ in range(count):
        world.step()


def test_a_start_functions_dispatch_lands_before_the_first_system():
    game, seen = new_game(), []

    @game.start
    def start(world: tw.World, kept: Kept):
        kept.buffer = tw.Buffer(world, 2)
        add.dispatch(world, [1, 2], [10, 20], n=2, c=kept.buffer, grid=1, block=32)

    @game.system(phase="begin")
    def look(world: tw.World, kept: Kept):
        seen.append(held(kept.buffer))
        bump.dispatch(world, kept.buffer, 1, 2, threads=2)

    steps(game.world(), 2)
    assert seen == [[11, 22], [12, 23]]


def test_reading_early_names_the_tick():
    world = new_world()
    source, target = tw.Buffer(world, [1, 2]), tw.Buffer(world, 2)
    ticket = copy.dispatch(world, source, target, 2, threads=2, delay=3)
    source.upload([8], at=0)
    steps(world, 2)
    assert (held(source), source.pending, target.pending) == ([8, 2], False, True)
    for early in (target.download, lambda: target.upload([1], at=1)):
        with pytest.raises(tw.WorldError, match="'copy' is to write it, and lands on tick 3"):
            early()
    world.step()
    assert (held(target), ticket.done, ticket.alive) == ([1, 2], True, False)
    assert stored_bytes(world) == 16


def test_a_dependent_lands_no_sooner_and_outlives_its_producer():
    world = new_world()
    a, b, c = (tw.Buffer(world, [1]) for _ in range(3))
    bump.dispatch(world, a, 1, 1, threads=1, delay=3)
    soon = copy.dispatch(world, a, b, 1, threads=1)
    late = add.dispatch(world, a, b, c, 1, threads=1, delay=5)
    a.fill(50)
    key = pending_jobs(world)[-1].key
    assert (soon.lands_on, late.lands_on) == (3, 5)
    steps(world, 3)
    assert [job.key for job in pending_jobs(world)] == [key]
    steps(world, 2)
    assert [held(each) for each in (a, b, c)] == [[50], [2], [4]]


@pytest.mark.parametrize("cancel", [tw.Ticket.cancel, lambda ticket: ticket.world.destroy(ticket)])
def test_cancelling_takes_the_dependents_and_the_fault(cancel):
    world = new_world()
    a, b = tw.Buffer(world, [1]), tw.Buffer(world, [7])
    earlier = bump.dispatch(world, a, 1, 1, threads=1)
    faulty = bump.dispatch(world, a, 1, 9, threads=9)
    dependent = copy.dispatch(world, a, b, 1, threads=1, delay=9)
    cancel(faulty)
    faulty.cancel()
    assert (earlier.done, faulty.done, dependent.done, held(b)) == (False, True, True, [7])
    world.step()
    assert (held(a), dependent.alive, stored_bytes(world)) == ([2], False, 8)


def test_a_fault_comes_on_its_tick_and_changes_nothing():
    world = new_world()
    a, b = tw.Buffer(world, [1]), tw.Buffer(world, [1])
    bump.dispatch(world, a, 1, 1, threads=1, delay=2)
    faulty = bump.dispatch(world, b, 1, 2, threads=2, delay=2)
    world.step()
    before = world.hash()
    with pytest.raises(tw.KernelFault, match=r"(?s)bump.*on tick 0, at .*test_tickets.py:\d+"):
        world.step()
    assert world.hash() == before
    faulty.cancel()
    world.step()
    assert (held(a), held(b)) == ([2], [1])


def test_only_the_services_fitting_result_is_taken():
    world = new_world()
    buffer = tw.Buffer(world, [1], "float32")
    bump.dispatch(world, buffer, 1, 1, threads=1)
    (job,) = pending_jobs(world)
    start, zero = world.snapshot(), (bytes(4),)

    def outcome(order):
        other = world.blueprint.world()
        other.restore(start)
        (said,) = other.step([order]).outcomes
        return Ledger(other).download(buffer.id).tolist(), bool(said.refused)

    assert outcome(Computed([Result(job.key, zero)], by="compute")) == ([0], False)
    assert outcome(Computed([Result(job.key, zero)], by="script")) == ([2], True)
    assert outcome(Computed([Result(bytes(16), zero)], by="compute")) == ([2], True)
    assert outcome(Computed([Result(job.key, (bytes(8),))], by="compute")) == ([2], True)


def test_a_key_is_made_from_the_inputs_alone():
    def key(ticks, by):
        steps(world := new_world(), ticks)
        buffers = [tw.Buffer(world, [1]) for _ in range(ticks)]
        bump.dispatch(world, buffers[-1], by, 1, threads=1, delay=ticks)
        return pending_jobs(world)[0].key

    assert key(1, 0.0) == key(3, 0.0) != key(1, -0.0)


def test_a_landing_is_an_event():
    world = new_world()
    buffer = tw.Buffer(world, [1])
    ticket = bump.dispatch(world, buffer, 1, 1, threads=1, event="bumped")
    bump.dispatch(world, buffer, 1, 1, threads=1, event=Finished(buffer))
    world.step()
    assert world.events("bumped") == [{"ticket": ticket}]
    assert [held(event.buffer) for event in world.events(Finished)] == [[3]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w, b: bump.dispatch(w, b, 1, 1), "say how many threads"),
        (lambda w, b: bump.dispatch(w, b, 1, 1, threads=-1), "threads cannot be -1"),
        (lambda w, b: bump.dispatch(w, b, 1, threads=1), "needs an argument for 'n'"),
        (lambda w, b: bump.dispatch(w, b, 1, 1.5, threads=1), "cannot hold 1.5"),
        (lambda w, b: bump.dispatch(w, b, 1, 1, threads=1, delay=0), "delay is 1 to"),
        (lambda w, b: bump.dispatch(w, b, 1, 1, threads=1, event=3), "a name or a tw.Event"),
        (lambda w, b: bump.dispatch(w, [1], 1, 1, threads=1), "Give a buffer"),
        (lambda w, b: bump.dispatch(w, b, b, 1, threads=1), "Give it a number"),
        (lambda w, b: bump.dispatch(w, b, 1, "rows", threads=1), "over no entities"),
        (lambda w, b: bump.dispatch(b, 1, 1, threads=1), "takes a game's world first"),
        (lambda w, b: bump.dispatch(w, w[Kept].buffer, 1, 1, threads=1), "was given int32"),
        (
            lambda w, b: bump.dispatch(w, tw.Buffer(new_world(), 1), 1, 1, threads=1),
            "another world",
        ),
        (lambda w, b: swap.dispatch(w, b, b, 1, threads=1), "through two parameters"),
    ],
)
def test_a_mistake_is_refused_at_the_call(mistake, message):
    world = new_world()
    buffer, world[Kept].buffer = tw.Buffer(world, 1), tw.Buffer(world, 1, "int32")
    before = world.hash()
    with pytest.raises(TickworkError, match=message):
        mistake(world, buffer)
    assert world.hash() == before


@pytest.mark.parametrize("limit", [("JOBS_MAX", 3), ("PENDING_BYTES_MAX", 180_000)])
def test_what_is_pending_is_bounded(monkeypatch, limit):
    monkeypatch.setattr(stored, *limit)
    world = new_world()
    buffer = tw.Buffer(world, 10_000)
    for _ in range(3):
        bump.dispatch(world, buffer, 1, 1, threads=1)
    with pytest.raises(tw.WorldError, match="Let some land first"):
        bump.dispatch(world, buffer, 1, 1, threads=1)
    world.step()
    assert held(buffer)[:2] == [3, 0]


def test_a_draft_sees_the_coming_tick_and_leaves_the_world():
    world = new_world()
    buffer = tw.Buffer(world, [1])
    bump.dispatch(world, buffer, 1, 1, threads=1)
    before, draft = world.hash(), Ledger.draft(world)
    assert draft.download(buffer.id).tolist() == [2]
    draft.free(buffer.id)
    assert world.hash() == before


def scene_game():
    play, pause, title = tw.Scene("play"), tw.Scene("pause"), tw.Scene("title")
    game, heard = new_game(scene=play), []
    game.use(pause)
    game.use(title)

    @play.enter
    def enter(world: tw.World, kept: Kept):
        own, kept.buffer = tw.Buffer(world, 1000), tw.Buffer(world, [1])
        tw.scenes.keep(kept.buffer)
        bump.dispatch(world, own, 1, 1, threads=1, delay=3)
        kept.tickets = [bump.dispatch(world, kept.buffer, 1, 1, threads=1, delay=3, event="done")]

    @play.system
    def listen(world: tw.World):
        heard.extend(world.tick for _ in world.events("done"))

    game.guard = False
    return game.world(), heard


def test_a_scene_takes_its_buffers_and_tickets_with_it():
    world, _ = scene_game()
    tw.scenes.switch(world, "title")
    world.step()
    assert (world[Kept].tickets[0].done, stored_bytes(world)) == (True, 4)
    steps(world, 3)
    assert held(world[Kept].buffer) == [1]


def test_a_frozen_scene_gets_its_result_and_hears_when_it_thaws():
    world, heard = scene_game()
    tw.scenes.push(world, "pause")
    steps(world, 5)
    assert (held(world[Kept].buffer), heard) == ([2], [])
    tw.scenes.pop(world)
    steps(world, 3)
    assert heard == [7]
