"""docs/lua-tutorial.md, followed as it is written."""

from functools import partial

from PIL import Image
from tutorial.pages import add_to_its_file, blocks_in, follow, page

import tickwork as tw

PAGE = page("lua-tutorial.md")
STEPS = [[text for language, text in blocks_in(step) if language] for step in PAGE.split("\n## ")]
STEPS = [step for step in STEPS if step]


def test_every_step_plays_and_takes_over_the_world_of_the_step_before(tmp_path):
    saved, hashes = None, []
    for step in STEPS:
        for block in step:
            add_to_its_file(tmp_path, block)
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


def test_the_commands_work_in_their_order(lab):
    assert follow(lab, blocks_in(PAGE), partial(add_to_its_file, lab.folder)) == 5


def test_a_round_is_played_to_its_end_and_a_new_board_begins(tmp_path):
    for step in STEPS:
        for block in step:
            add_to_its_file(tmp_path, block)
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


def test_the_guides_first_program_counts_ticks(tmp_path):
    for _, block in blocks_in(page("lua.md"))[:2]:
        add_to_its_file(tmp_path, block)
    play = tw.Playtest(tmp_path)
    play.step(3)
    assert play.texts() == ["ticks: 3"]
