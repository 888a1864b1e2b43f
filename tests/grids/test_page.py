"""The programs of docs/grids.md, one of them through real processes."""

import signal

import numpy as np
from live import lab  # noqa: F401
from manual.pages import snippets
from PIL import Image

import tickwork as tw

QUARRY, COUNTER = [each for each in snippets("grids", "python") if "import" in each]


def test_the_counter_is_undone(tmp_path):
    (tmp_path / "main.py").write_text(COUNTER)
    play = tw.Playtest(tmp_path)
    for key in ("space", "space", "z"):
        play.press(key)
        play.step()
    (tally,) = play.world.states.objects.values()
    assert (tally.count, tally.ticks) == (1, 6)


def test_a_new_renderer_shows_the_quarry_s_shaft_and_a_new_kernel_digs_on(lab):  # noqa: F811
    game = lab.write("main.py", QUARRY)
    play = tw.Playtest(game)
    play.step(400)
    run = lab.run_paused(game, "offscreen", "--screenshot", "end.png", at=240)
    for name in ("render", "kernel"):
        run.signal(name, signal.SIGKILL)
        run.until_restarted(name)
    run.step_to(400)
    run.act("stop")
    assert run.result["hash"] == play.world.hash()
    earth = (np.array(Image.open(lab.folder / "end.png"))[8::16, 8::16, :3] == (122, 82, 48)).all(2)
    cells = tw.grids.get(play.world, "Level.cells")
    assert cells[20, 15] == "." and (earth == (cells.view()[:22] == "#")).all()
