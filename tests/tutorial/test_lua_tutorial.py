"""docs/lua-tutorial.md's game, step by step. tests/manual runs its commands."""

from itertools import groupby

from manual.files import lay_out
from manual.pages import blocks
from PIL import Image

import tickwork as tw

CODE = [block for block in blocks("lua-tutorial") if block.language in ("toml", "lua")]
STEPS = [list(step) for _, step in groupby(CODE, lambda block: block.heading)]


def test_every_step_plays_and_takes_over_the_world_of_the_step_before(tmp_path):
    saved, hashes = None, []
    for step in STEPS:
        lay_out(tmp_path, step)
        play = tw.Playtest(tmp_path)
        play.step()
        for control in sorted(play.game.controls):
            play.press(control, seconds=0.7)
        play.texts()
        hashes.append(play.world.hash())
        saved, before = play.save(), saved
        play.load(before or saved)
        play.step()
        play.texts()
    assert len(set(hashes[:5])) == 5


def test_a_round_is_played_to_its_end_and_a_new_board_begins(tmp_path):
    lay_out(tmp_path, CODE)
    play = tw.Playtest(tmp_path)
    for _ in range(11):
        play.press("space")
        play.press("right", ticks=4)
        play.step(20)
    play.until(lambda: "Out of balls" in play.texts(), seconds=20)
    best = play["Profile"].best
    assert best > 10 and f"score {best}" in play.texts()
    play.press("escape", seconds=0.1)
    play.choose("New board")
    play.step(seconds=1)
    assert play.texts() == ["score 0", f"best {best}", "balls 10"]
    assert play.world.count(tw.Circle) == 57
    picture = Image.open(play.screenshot(tmp_path / "pegs.png")).convert("RGB")
    assert (0x4D, 0xAB, 0xF7) in [color for _, color in picture.getcolors(2**20)]
