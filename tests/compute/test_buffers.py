import numpy as np
import pytest
from compute.worlds import Holder, Kept, bump, copy, held, new_game, new_world, stored_bytes

import tickwork as tw
from tickwork.hosts.saves.compare import first_difference
from tickwork.hosts.saves.save import Save
from tickwork.kernel.systems.compute import stored
from tickwork.kernel.systems.compute.landing import pending_jobs
from tickwork.messages.compute import key_of


def test_a_buffer_holds_what_was_uploaded():
    world = new_world()
    buffer = tw.Buffer(world, 4)
    before = buffer.download()
    buffer.upload(np.arange(8)[::2])
    buffer.upload([0.5], at=3)
    assert (held(buffer), len(buffer), buffer.dtype) == ([0, 2, 4, 0.5], 4, "float32")
    assert before.tolist() == [0] * 4 and not before.flags.writeable
    assert np.shares_memory(buffer.download(), np.asarray(buffer))
    buffer.fill(7)
    assert held(buffer) == [7] * 4


def test_a_dispatch_reads_a_buffer_as_it_is_after_an_upload_or_a_restore():
    world = new_world()
    source, target = tw.Buffer(world, [1]), tw.Buffer(world, 1)
    before = world.snapshot()

    def copied():
        copy.dispatch(world, source, target, 1, threads=1)
        assert key_of(source.download().tobytes()) == pending_jobs(world)[0].arguments[0].key
        world.step()
        return held(target)

    assert copied() == [1]
    source.upload([2])
    assert copied() == [2]
    world.restore(before)
    assert copied() == [1]


def test_a_buffer_reads_as_a_list():
    buffer = tw.Buffer(new_world(), [1, 2, 3])
    assert (buffer[-1], buffer[:2].tolist(), list(buffer)) == (3, [1, 2], [1, 2, 3])
    assert type(buffer[0]) is float


def test_whole_numbers_stay_whole_where_no_dtype_is_given():
    world = new_world()
    given = np.array([0xFF0000FF], np.uint32), np.arange(2), np.ones(2), [1], tw.Grid(2, 1, True)
    buffers = [tw.Buffer(world, each) for each in given]
    assert [each.dtype for each in buffers] == ["uint32", "int32", "float32", "float32", "bool"]
    assert held(buffers[0]) == [0xFF0000FF]


def test_a_kernel_reads_a_grid_row_by_row():
    world = new_world()
    copy = tw.Kernel("__global__ void f(int* a, int* b) { a[threadIdx.x] = b[threadIdx.x]; }")
    buffer = tw.Buffer(world, 4, int)
    copy.dispatch(world, buffer, tw.Grid.of([[1, 2], [3, 4]]), grid=1, block=4)
    world.step()
    assert held(buffer) == [1, 2, 3, 4]


@pytest.mark.parametrize("dtype", ["int32", np.uint32, "double", bool, int])
def test_each_dtype(dtype):
    world = new_world()
    assert held(tw.Buffer(world, [[1, 0], [0, 1]], dtype)) == [1, 0, 0, 1]
    empty = tw.Buffer(world, [], dtype)
    assert empty and held(empty) == []


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda w, b: tw.Buffer(w, -1), "0 to 16,777,216 elements"),
        (lambda w, b: tw.Buffer(w, 10**15), "0 to 16,777,216 elements"),
        (lambda w, b: tw.Buffer(w, (64, 64)), "looks like a shape. Give its length, 4096"),
        (lambda w, b: tw.Buffer(4, "int32"), "a world first"),
        (lambda w, b: tw.Buffer(w, 2.5), "a list or an array"),
        (lambda w, b: tw.Buffer(w, 2, "int64"), "cannot hold int64"),
        (lambda w, b: tw.Buffer(w, [1, 2.5], "int32"), "cannot hold 2.5, at index 1"),
        (lambda w, b: tw.Buffer(w, [-1], "uint32"), "cannot hold -1"),
        (lambda w, b: b.upload([1e60, 0]), "cannot hold 1e"),
        (lambda w, b: b.upload(["a", "b"]), "a list or an array"),
        (lambda w, b: b.upload([1]), "say where it begins"),
        (lambda w, b: b.upload([1], at=2), "do not fit"),
        (lambda w, b: b.upload([1], at=-1), "do not fit"),
        (lambda w, b: b.fill([1, 2]), "one number"),
    ],
)
def test_a_mistake_changes_nothing(mistake, message):
    world = new_world()
    buffer = tw.Buffer(world, 2)
    before = world.hash()
    with pytest.raises(tw.WorldError, match=message):
        mistake(world, buffer)
    assert world.hash() == before


def test_the_bytes_of_all_buffers_are_bounded(monkeypatch):
    monkeypatch.setattr(stored, "BUFFERS_BYTES_MAX", 100)
    world = new_world()
    first = tw.Buffer(world, 20)
    with pytest.raises(tw.WorldError, match="Free some"):
        tw.Buffer(world, 6, "int32")
    first.free()
    assert len(tw.Buffer(world, 25)) == 25


@pytest.mark.parametrize("end", [tw.Buffer.free, lambda buffer: buffer.world.destroy(buffer)])
def test_a_freed_buffer_stays_stale_and_leaves_nothing(end):
    world = new_world()
    buffer = tw.Buffer(world, 100)
    end(buffer)
    world.step()
    assert stored_bytes(world) == 0
    tw.Buffer(world, 100)
    for use in (buffer.download, buffer.free, buffer.__len__, lambda: buffer.fill(0)):
        with pytest.raises(tw.StaleEntity, match="it was freed"):
            use()


def test_handles_survive_a_save_in_a_state_and_a_component(tmp_path):
    game = new_game()
    world = game.world()
    kept = world[Kept]
    kept.buffer = tw.Buffer(world, [1, 2])
    kept.tickets.append(bump.dispatch(world, kept.buffer, 1, 2, threads=2, delay=2))
    world.spawn(Holder(tw.Buffer(world, [3], "int32")))
    game.save(world, tmp_path / "a.save")

    loaded = game.load(tmp_path / "a.save")
    assert loaded.hash() == world.hash()
    assert [held(holder.buffer) for holder in loaded.each(Holder)] == [[3]]
    assert loaded[Kept].tickets[0].lands_on == 2
    loaded.step()
    loaded.step()
    assert held(loaded[Kept].buffer) == [2, 3]


def test_a_migration_keeps_a_handle_a_handle(tmp_path):
    world = (game := new_game()).world()
    buffer = tw.Buffer(world, 1)
    world[Kept].tickets = [bump.dispatch(world, buffer, 1, 1, threads=1) for _ in range(2)]
    game.save(world, tmp_path / "a.save")
    later = new_game(version=2)
    later.migration(1)(lambda saved: saved.set("Kept.tickets", lambda kept: kept["tickets"][:1]))
    assert [each.lands_on for each in later.load(tmp_path / "a.save")[Kept].tickets] == [1]


def test_a_draw_function_only_reads():
    game, seen = new_game(), []

    @game.draw
    def draw(kept: Kept):
        seen.append(kept.buffer.download(stale=True).tolist())
        kept.buffer.fill(0)

    world = game.world()
    world[Kept].buffer = tw.Buffer(world, [5])
    bump.dispatch(world, world[Kept].buffer, 1, 1, threads=1)
    with pytest.raises(tw.WorldError, match="only read the world"):
        game.screen(world)
    assert seen == [[5]]


def test_a_diff_names_the_element_or_the_argument():
    game = new_game()

    def saved(element, by):
        world = game.world()
        buffer = tw.Buffer(world, [0, 0, element])
        bump.dispatch(world, buffer, by, 3, threads=3)
        return Save.of(game, world.snapshot(), world.hash())

    assert first_difference(saved(1, 1), saved(1, 1)) is None
    found = first_difference(saved(1, 1), saved(2, 1))
    assert str(found) == "entity 0v1, Buffer[2]: 1.0 against 2.0"
    found = first_difference(saved(1, 1), saved(1, 3))
    assert str(found) == "tickets[entity 1v1].arguments[1]: 1.0 against 3.0"
