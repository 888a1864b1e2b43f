"""A hosted game whose results are heavy: it stays bounded, and can still go back."""

import tracemalloc

import pytest

import tickwork as tw
from tickwork.hosts.computing import kept
from tickwork.hosts.playtest.unsupervised import open_session
from tickwork.hosts.ticking import heavy, simulation

LENGTH = 2**15
MIB = 2**20

game = tw.Game("heavy")
churn = tw.Kernel("""
__global__ void churn(unsigned* values, unsigned tick) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    values[i] = values[i] * 31u + tick + i;
}
""")


class Vat(tw.State):
    values: tw.Buffer | None = None


@game.start
def start(world: tw.World, vat: Vat):
    vat.values = tw.Buffer(world, LENGTH, "uint32")


@game.system
def work(world: tw.World, vat: Vat):
    churn.dispatch(world, vat.values, world.tick, threads=LENGTH)


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    monkeypatch.setattr(heavy, "JOURNAL_HEAVY_BYTES", MIB)
    monkeypatch.setattr(kept, "KEPT_BYTES_MAX", 2 * MIB)
    monkeypatch.setattr(simulation, "RING_BYTES_MAX", 4 * MIB)


def hashes(session, ticks):
    return [(session.advance([]), session.simulation.hash())[1] for _ in range(ticks)]


@pytest.mark.parametrize("stride", [simulation.REWIND_TICKS, 256])
def test_memory_is_bounded_and_a_rollback_reaches_past_the_results_that_are_kept(stride):
    session = open_session(game, game.world())
    session.simulation.snapshot_every(stride)
    seen = hashes(session, 2)
    tracemalloc.start()
    try:
        seen += hashes(session, 298)
        assert tracemalloc.get_traced_memory()[1] < 10 * MIB  # of the 37 that were computed
    finally:
        tracemalloc.stop()
    tick = session.simulation.oldest_tick + 1
    assert tick < 300 - 16
    session.rollback(tick)
    assert [session.simulation.hash(), *hashes(session, 300 - tick)] == seen[tick - 1 :]


def test_a_playtest_agrees_with_a_bare_world_and_raises_a_kernels_fault():
    play, world = tw.Playtest(game), game.world()
    play.step(10)
    for _ in range(10):
        world.step()
    assert play.world.hash() == world.hash()
    churn.dispatch(play.world, tw.Buffer(play.world, 3, "uint32"), 0, threads=4)
    with pytest.raises(tw.KernelFault, match="churn"):
        play.step()
