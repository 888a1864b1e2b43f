"""`tw.Kernel` as a game declares it, and the programs of docs/compute.md."""

import subprocess
import sys

import numpy as np
import pytest
from compute.worlds import add, bump, swap
from live import TICKWORK, lab  # noqa: F401
from manual.pages import snippets

import tickwork as tw
from tickwork.messages.errors import ContentError

SNOW = snippets("compute", "python")[0]
COUNT = "__global__ void count(int* total) {\n    atomicAdd(total, 1);\n}\n"
COUNTING = """
import tickwork as tw
game = tw.Game("counting")
count = tw.Kernel.load("count")

class Tally(tw.State):
    total: tw.Buffer | None = None

@game.start
def start(world: tw.World, tally: Tally):
    tally.total = tw.Buffer(world, 1, int)

@game.system
def tick(world: tw.World, tally: Tally):
    count.dispatch(world, tally.total, grid=2, block=3)
"""


def counting(folder, source=COUNT, code=COUNTING):
    (folder / "kernels").mkdir(parents=True, exist_ok=True)
    (folder / "kernels/count.cu").write_bytes(source.encode())
    (folder / "main.py").write_text(code)
    return folder / "main.py"


def total(world):
    (tally,) = world.states.objects.values()
    return tally.total.download(stale=True)[0]


def tickwork(*arguments):
    command = [*TICKWORK, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_snow_falls_and_is_deterministic(tmp_path):
    (tmp_path / "snow.py").write_text(SNOW)
    world = tw.load(tmp_path / "snow.py").world()
    pos, flake = world.query(tw.Pos, world.blueprint.types["Flake"])
    expected = np.fmod(pos.y + flake.speed * np.float32(world.dt), np.float32(360))
    world.step()
    world.step()
    assert (world.query(tw.Pos)[0].y == expected).all()
    done = tickwork("synctest", tmp_path / "snow.py", "--ticks", 4)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_file_is_pinned_and_its_line_ends_do_not_matter(tmp_path):
    worlds = []
    for name, source in (("a", COUNT), ("b", "\ufeff" + COUNT.replace("\n", "\r\n"))):
        game = tw.load(counting(tmp_path / name, source))
        (tmp_path / name / "kernels/count.cu").write_text("broken")
        assert game.uses_kernels() and "kernels/count.cu" in game.info().files
        worlds.append(world := game.world())
        for _ in range(3):
            world.step()
    assert total(worlds[0]) == 12
    assert worlds[0].hash() == worlds[1].hash()


def test_a_saved_ticket_runs_the_source_that_it_had(tmp_path):
    world = (game := tw.load(counting(tmp_path))).world()
    world.step()
    game.save(world, tmp_path / "a.save")
    world = tw.load(counting(tmp_path, COUNT.replace("1", "100"))).load(tmp_path / "a.save")
    world.step()
    world.step()
    assert total(world) == 606


def test_a_mistake_in_a_file_fails_the_check(tmp_path):
    done = tickwork("check", counting(tmp_path, COUNT.replace("total, 1", "totl, 1")))
    assert done.returncode == 2
    assert "kernels/count.cu:2:15" in done.stdout + done.stderr


def test_a_watched_game_goes_on_once_its_faulting_kernel_is_mended(lab):  # noqa: F811
    code = COUNTING.replace("block=3", "block=3, delay=3")
    code += "    print('total', tally.total.download(stale=True)[0])\n"
    game = counting(lab.folder / "game", COUNT.replace("(total,", "(total + 1,"), code)
    run = lab.run(game, "offscreen", "--watch")
    run.until_logged("index 1 is outside 'total'")
    (game.parent / "kernels/count.cu").write_text(COUNT.replace("1", "100"))
    run.until(lambda: "total 1200" in run.output + run.log, "the mended kernel's results")
    run.act("stop")


def test_a_kernel_can_be_made_in_a_system(tmp_path):
    code = COUNTING.replace("count = tw", "# ").replace("count.", 'tw.Kernel.load("count").')
    world = tw.load(counting(tmp_path, code=code)).world()
    world.step()
    world.step()
    assert total(world) == 6


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: tw.Kernel("__global__ void f() { x; }"), r"(?s)test_declaring.py:\d+.*1:23"),
        (lambda: tw.Kernel("kernels/flock.cu"), r"tw.Kernel.load\('flock'\)"),
        (lambda: tw.Kernel.load("absent"), "there is no such file"),
        (lambda: tw.Kernel(COUNT, "cont"), "Did you mean 'count'"),
        (lambda: tw.Kernel(COUNT.replace("total", "grid")).run(grid=1), "by position"),
        (lambda: bump.run([1.0], 1, 1, threads=1), "must be a numpy array"),
        (lambda: bump.run(np.zeros(1), 1, 1, threads=1), "was given float64"),
        (lambda: swap.run(*[np.zeros(1, "f4")] * 2, 1, threads=1), "in the same memory"),
    ],
)
def test_a_mistake_names_its_cause(mistake, message):
    with pytest.raises(ContentError, match=message):
        mistake()


def test_a_run_writes_through_a_view_and_a_fault_writes_nothing():
    table = np.zeros((3, 2), np.float32)
    add.run([1, 2, 3], np.ones(3), table[:, 1], 3, threads=3)
    with pytest.raises(tw.KernelFault, match="bump"):
        bump.run(table, 1, 7, threads=7)
    assert table.tolist() == [[0, 2], [0, 3], [0, 4]]


def test_threads_in_two_dimensions_cover_the_picture():
    mark = tw.Kernel("""
        __global__ void mark(int* cells, int w, int h) {
            int x = blockIdx.x * blockDim.x + threadIdx.x;
            int y = blockIdx.y * blockDim.y + threadIdx.y;
            if (x < w && y < h) cells[y * w + x] += 1;
        }""")
    cells = np.zeros((17, 33), np.int32)
    mark.run(cells, 33, 17, threads=(33, 17))
    assert (cells == 1).all()


def test_a_game_with_no_kernels_loads_none_of_it():
    code = """
import sys, tickwork as tw
game = tw.load("pong")
game.world().step()
assert not game.uses_kernels()
heavy = {"pycparser", "wasmtime", "tickwork.kernel.systems.compute.ledger"}
assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
