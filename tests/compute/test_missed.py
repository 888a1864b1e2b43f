"""GPU dispatches that a draw function asks for in frames that a slow viewer skips."""

import pytest
from compute.viewer import push, put, viewer_of
from live import new_lab, until
from render.kit import RED, where

from tickwork.hosts.switchboard.missed import MISSED_MAX, Missed
from tickwork.messages.drawing import Compute
from tickwork.messages.protocol import Frame

GAME = """
import tickwork as tw

game = tw.Game("g")
mark = tw.Kernel("__global__ void mark(int* last, int tick) { last[0] = tick; }")


@game.system
def tell(world: tw.World):
    print("ticked")


@game.draw
def draw(screen: tw.Screen, world: tw.World):
    last = screen.buffer("last", 1, int)
    if world.tick % 7 == 0:
        screen.dispatch(mark, last, world.tick, threads=1, once=True)
"""


def pushes(ticks, once, shown_each):
    """How often the GPU runs a dispatch that those ticks ask for."""

    def draw(screen, world):
        pos = screen.buffer("pos", 2)
        screen.dispatch(put, pos, 1, 1, grid=1, block=1, once=True)
        if world.tick in ticks:
            screen.dispatch(push, pos, 1, grid=1, block=1, once=once)
        screen.points(pos, 2, "red", shape="square")

    viewer, missed = viewer_of(draw), Missed()
    drawn = viewer.test.shapes
    viewer.test.shapes = lambda: missed.added_to(drawn(), viewer.test.tick)
    viewer.send()
    for tick in range(1, 13):
        viewer.step(sends=tick % shown_each == 0)
        if missed.wants(tick):
            missed.skip(drawn(), tick)
        pixels = viewer.see()
    return where(pixels, RED)[0]


@pytest.mark.parametrize("once", [False, True])
@pytest.mark.parametrize("ticks", [{2}, {1, 3}, {2, 3}, {2, 4}, {1, 3, 4}, {4, 6}, range(3, 13)])
def test_skipping_frames_changes_nothing(ticks, once):
    runs = sum(not (once and tick - 1 in ticks) for tick in ticks)
    assert pushes(ticks, once, shown_each=4) == runs


def test_a_real_run_keeps_them_for_a_viewer_that_is_behind():
    with new_lab() as lab:
        lab.write("g.py", GAME)
        run = lab.run("g.py", "server")
        guest = run.guest(drawing=True)
        first, ticks = guest.expect(Frame).tick, []
        until(lambda: f"[tick {first + 20}]" in run.log + run.output, "frames to be skipped")
        while guest.frame.tick < first + 20:
            shapes = guest.expect(Frame).drawing or ()
            ticks += [shape.arguments[1] for shape in shapes if type(shape) is Compute]
        wanted = [tick for tick in range(first + 1, first + 15) if tick % 7 == 0]
        assert sorted(ticks)[:2] == wanted and len(ticks) <= MISSED_MAX + 1
