"""When a draw function's kernels run, what they may touch, and how long their buffers last."""

from dataclasses import replace

import numpy as np
import pytest
from compute.viewer import SOURCE, Viewer, copy, live_buffer_bytes, push, put, small_game, viewer_of
from render.kit import GREEN, RED, ink, where

import tickwork as tw
from tickwork.messages.drawing import GPU_VALUES_MAX
from tickwork.messages.errors import TickworkError
from tickwork.services.render.compute import runner
from tickwork.services.render.computed import buffers, showing, stepping
from tickwork.services.render.gpu import open_gpu


def walk(screen, y=10, color=RED):
    """A dot that starts at x = 5, and goes a unit right at each step."""
    pos = screen.buffer("pos", 2)
    screen.dispatch(put, pos, 5, y, grid=1, block=1, once=True)
    screen.dispatch(push, pos, by=1, grid=1, block=1)
    screen.points(pos, 2, color, shape="square")
    return pos


def steps(pixels, color=RED):
    return where(pixels, color)[0] - 4


def test_it_steps_once_a_tick_whatever_the_rate_of_pictures():
    viewer = viewer_of(lambda screen, _: walk(screen))
    assert steps(viewer.see()) == 1
    viewer.step()
    assert [steps(viewer.see(share)) for share in (0.2, 0.6, 1, 1)] == [2] * 4
    viewer.step(3)
    assert steps(viewer.see()) == 5
    viewer.step(2, sends=False)
    viewer.step()
    assert steps(viewer.see()) == 8
    assert viewer.painter.is_animated


@pytest.mark.parametrize("sends", [True, False])
def test_catching_up_is_bounded(sends):
    viewer = viewer_of(lambda screen, _: walk(screen))
    viewer.see()
    viewer.step(30, sends)
    viewer.step()
    assert steps(viewer.see()) == 5


def test_a_tick_with_no_picture_keeps_its_own_arguments_and_its_burst():
    def draw(screen, world):
        pos = screen.buffer("pos", 2)
        screen.dispatch(put, pos, 4, 10, grid=1, block=1, once=True)
        if world.tick in (1, 2):
            screen.dispatch(push, pos, 10**world.tick / 5, grid=1, block=1)
        screen.points(pos, 2, RED, shape="square")

    viewer = viewer_of(draw)
    viewer.see()
    viewer.step(4)
    assert where(viewer.see(), RED)[0] == 3 + 2 + 20
    assert not viewer.painter.is_animated


def test_a_pause_stops_it_and_a_renderer_that_starts_in_one_still_shows_it():
    viewer = viewer_of(lambda screen, _: walk(screen))
    viewer.play(3)
    for _ in range(3):
        viewer.send(paused=True)
        assert steps(viewer.see()) == 4
    viewer.restart()
    assert steps(viewer.see()) == 1


def test_split_screen_shows_it_twice_and_steps_it_once():
    def cameras(world):
        world.spawn(tw.Pos(16, 24), tw.Camera(), tw.Pane(right=0.5))
        world.spawn(tw.Pos(16, 24), tw.Camera(), tw.Pane(left=0.5))

    def draw(screen, _):
        with screen.in_world():
            walk(screen)

    pixels = viewer_of(draw, cameras).play(4)
    assert steps(pixels[:, :32]) == steps(pixels[:, 32:]) == 5


def test_a_jump_begins_it_afresh_and_a_rollback_does_not():
    viewer = viewer_of(lambda screen, _: walk(screen))
    viewer.play(2)
    earlier = viewer.test.world.snapshot()
    viewer.play(3)
    for rolled_back, expected in (True, 6), (False, 1):
        viewer.test.world.restore(earlier)
        viewer.timeline += 1
        viewer.send(rolled_back=rolled_back, began=2)
        assert steps(viewer.see()) == expected
        assert steps(viewer.play(2)) == expected + 2


def test_each_scene_has_its_own_which_freezes_and_ends_with_it():
    game = small_game(scene="play")
    play, pause = tw.Scene("play"), tw.Scene("pause")

    @play.draw
    def below(screen: tw.Screen):
        walk(screen)

    @pause.draw
    def above(screen: tw.Screen):
        walk(screen, 20, GREEN)

    @game.system
    def direct(world: tw.World):
        if world.tick == 4:
            tw.scenes.push(world, pause)
        elif world.tick == 15:
            tw.scenes.switch(world, play)

    @pause.system
    def resume(world: tw.World):
        if world.tick == 10:
            tw.scenes.pop(world)

    game.use(play)
    game.use(pause)
    viewer = Viewer(game)
    pixels = viewer.play(5)
    frozen, own = steps(pixels), steps(pixels, GREEN)
    pixels = viewer.play(3)
    assert own < frozen == steps(pixels) and steps(pixels, GREEN) == own + 3
    pixels = viewer.play(5)
    assert where(pixels, GREEN) is None and frozen < steps(pixels) <= frozen + 4
    assert steps(viewer.play(3)) <= 2


def test_a_buffer_lasts_while_it_is_named_and_no_longer():
    def draw(screen, world):
        if world.tick in (3, 4):
            screen.buffer("pos", 2)
        elif world.tick != 7:
            pos = screen.buffer("pos", 2)
            screen.dispatch(push, pos, 3, grid=1, block=1)
            screen.points(pos, 2, RED, shape="square")

    viewer = viewer_of(draw)
    assert where(viewer.play(6), RED)[0] == 5 * 3 - 1
    assert where(viewer.play(2), RED)[0] == 3 - 1


def test_buffers_and_inputs_that_come_and_go_leak_nothing():
    def draw(screen, world):
        big = screen.buffer(f"big {world.tick}", 2**18)
        screen.dispatch(copy, big, np.full(2**18, world.tick, "f4"), grid=1, block=2)
        screen.points(big, count=1)

    viewer = viewer_of(draw)
    viewer.play(4)
    before = live_buffer_bytes()
    viewer.play(20)
    assert live_buffer_bytes() == before


class Kept(tw.State):
    buffer: tw.Entity | None = None


def test_a_world_buffer_is_sent_only_when_it_changes():
    game = small_game()
    game.declare(Kept)

    @game.system
    def change(world: tw.World, kept: Kept):
        if world.tick == 1:
            kept.buffer = tw.Buffer(world, np.full(10_000, 10.0))
        if world.tick == 5:
            tw.Buffer.upload(kept.buffer, [30], at=0)

    @game.draw
    def draw(screen: tw.Screen, world: tw.World, kept: Kept):
        if kept.buffer is not None:
            pos = screen.buffer("pos", 2)
            screen.dispatch(copy, pos, kept.buffer, grid=1, block=2)
            screen.points(pos, 2, RED, shape="square")
            screen.points(kept.buffer, 2 + world.tick % 2, count=0)

    viewer, sizes, places = Viewer(game), [], []
    for _ in range(7):
        places.append(where(viewer.play(1), RED)[0] + 1)
        sizes.append(viewer.sent_bytes // 10_000)
    assert (sizes, places) == ([4, 0, 0, 0, 4, 0, 0], [10] * 4 + [30] * 3)
    viewer.restart()
    assert where(viewer.see(), RED)[0] == 29


def test_it_reads_columns():
    dots = tw.Kernel("""__global__ void dots(unsigned* map, const float* x, const float* y, int n) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < n) map[(int)y[i] / 100 * 8 + (int)x[i] / 100] = 0xff0000ffu;
    }""")

    def draw(screen, _):
        image = screen.buffer("map", 64, "uint32")
        screen.dispatch(dots, image, tw.Pos.x, "Pos.y", tw.Kernel.ROWS, over=tw.Circle)
        screen.pixels(image, (8, 8))

    def spawn(world):
        world.spawn(tw.Pos(350, 550), tw.Circle(1))
        world.spawn(tw.Pos(750, 750))

    assert ink(viewer_of(draw, spawn).see()) == (3, 5, 4, 6)
    assert ink(viewer_of(draw).see()) is None


def test_it_reads_a_grid():
    def draw(screen, _):
        cells = tw.Grid(2, 1, fill=20)
        screen.dispatch(copy, pos := screen.buffer("pos", 2), cells, grid=1, block=2)
        screen.points(pos, 2, RED, shape="square")

    assert where(viewer_of(draw).see(), RED) == (19, 19, 21, 21)


MISTAKES = {
    "writes 'pos', and was given a buffer of the world": lambda s, b, w: s.dispatch(
        push, w, 1, threads=1
    ),
    "writes 'pos', and was given a column": lambda s, b, w: s.dispatch(push, tw.Pos.x, 1),
    "writes 'to', and was given numbers": lambda s, b, w: s.dispatch(copy, [1], b, threads=1),
    "'pos' cannot be read": lambda s, b, w: b[0],
    "never leave a viewer's GPU": lambda s, b, w: np.asarray(b),
    "needs an argument for 'by'": lambda s, b, w: s.dispatch(push, b, threads=1),
    "say how many threads": lambda s, b, w: s.dispatch(push, b, 1),
    "was given int32": lambda s, b, w: s.dispatch(push, s.buffer("n", 1, int), 1, threads=1),
    "Give it a number": lambda s, b, w: s.dispatch(push, b, b, threads=1),
    "cannot take the column": lambda s, b, w: s.dispatch(push, b, tw.Pos.x),
    "has no rows": lambda s, b, w: s.dispatch(push, b, tw.Kernel.ROWS, threads=1),
    "67,108,864 threads": lambda s, b, w: s.dispatch(push, b, 1, threads=2**27),
    "takes a tw.Kernel": lambda s, b, w: s.dispatch(SOURCE, b, threads=1),
    "from 1 to 33,554,432, not 0": lambda s, b, w: s.buffer("b", 0),
    "not 33554433": lambda s, b, w: s.buffer("b", GPU_VALUES_MAX + 1),
    "cannot hold float64": lambda s, b, w: s.buffer("b", 1, "float64"),
    "name has 1 to 200": lambda s, b, w: s.buffer(4, 4),
    "These are 3 numbers": lambda s, b, w: s.points(s.buffer("odd", 3)),
    "in rows of 3": lambda s, b, w: s.points([(1, 2, 3), (4, 5, 6)]),
    "4 of x, and 2 of y": lambda s, b, w: s.points((b, w)),
    "one for each of the 2 points": lambda s, b, w: s.points(b, b),
    "give `colors`": lambda s, b, w: s.points(b, color=b),
    "2 positions, and 1 velocities": lambda s, b, w: s.points(b, velocities=w),
    "Did you mean 'square'": lambda s, b, w: s.points(b, shape="sqare"),
    "count is a whole number from 0 to 2": lambda s, b, w: s.points(b, count=3),
    "an array of numbers, not 'pos'": lambda s, b, w: s.points("pos"),
    "the colours of 6 pixels": lambda s, b, w: s.pixels(b, (2, 3)),
    "resolution is": lambda s, b, w: s.pixels(b, 4),
    "one input to the GPU": lambda s, b, w: s.points(np.zeros(2**24 + 2, "f4")),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_raises_at_the_call(message):
    world = small_game().world()
    shared, screen = tw.Buffer(world, 2), tw.Screen((64, 48), world=world)
    with pytest.raises(TickworkError, match=message) as raised:
        MISTAKES[message](screen, screen.buffer("pos", 4), shared)
    assert isinstance(raised.value, tw.WorldError)  # which is told with the game's traceback


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("while (pos[0] >= 0) pos[1] += 1;", "line 2: kernel 'bad'"),
        ("double d = pos[1]; pos[0] = d * d;", "line 2: kernel 'bad'"),
    ],
)
def test_a_kernel_that_the_gpu_cannot_run_is_told_once_and_the_rest_go_on(
    body, told, capsys, monkeypatch
):
    monkeypatch.setattr(runner, "TURNS_MAX", 100)
    abilities = replace(runner.abilities_of(open_gpu()), doubles=False)
    monkeypatch.setattr(runner, "abilities_of", lambda _: abilities)
    bad = tw.Kernel(f"__global__ void bad(float* pos) {{\n{body}\n}}")

    def draw(screen, _):
        screen.dispatch(bad, screen.buffer("other", 2), grid=1, block=2)
        walk(screen)

    assert steps(viewer_of(draw).play(3)) == 4
    assert capsys.readouterr().err.count(told) == 1


@pytest.mark.parametrize(
    ("module", "limit", "value", "told"),
    [
        (buffers, "BUFFERS_MAX", 1, "no room for the buffer 'late'"),
        (buffers, "BUFFER_BYTES_MAX", 12, "no room for the buffer 'late'"),
        (stepping, "DISPATCHES_MAX", 2, "'put' and those after it are not run"),
        (stepping, "GPU_THREADS_MAX", 2, "'put' and those after it are not run"),
        (showing, "DRAWS_MAX", 1, "Some points or pixels are left out"),
        (showing, "GPU_POINTS_MAX", 1, "Some points or pixels are left out"),
    ],
)
def test_what_is_over_a_limit_is_left_out(module, limit, value, told, monkeypatch, capsys):
    def draw(screen, _):
        walk(screen)
        screen.dispatch(put, late := screen.buffer("late", 2), 30, 30, grid=1, block=1)
        screen.points(late, 2, GREEN, shape="square")

    monkeypatch.setattr(module, limit, value)
    pixels = viewer_of(draw).play(2)
    assert steps(pixels) == 3 and where(pixels[8:], GREEN) is None
    assert capsys.readouterr().err.count(told) == 1
