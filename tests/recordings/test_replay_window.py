"""A replay in a real window, driven by real keys."""

import subprocess

from live import until
from PIL import Image
from saves.kit import play, replay
from xvfb import xvfb

GOLD = (255, 215, 0)


def test_keys_pause_step_seek_and_set_the_speed(lab):
    play(lab, "pong", 1000, "--record=a.twrec")
    with xvfb((800, 450)) as display:
        lab.environment["DISPLAY"] = display
        run = lab.start("replay", "a.twrec", "--window", "--frame-rate=10", "--json")

        def x(*command):
            done = subprocess.run(command, env=lab.environment, capture_output=True, timeout=20)
            return done.stdout.decode().strip()

        window = run.until(lambda: x("xdotool", "search", "--onlyvisible", "--name", "^pong$"))
        x("xdotool", "windowfocus", "--sync", window)
        guest = run.guest(drawing=True)

        def press(key, shown):
            x("xdotool", "key", key)
            guest.follow(shown, f"{key} to act")

        def says(text):
            return lambda: any(text in getattr(s, "text", "") for s in guest.frame.drawing or ())

        guest.follow_ticks(5)
        press("space", lambda: guest.frame.paused)
        press("r", lambda: guest.frame.tick == 0)
        for key, tick in [("n", 1), ("Right", 301), ("Right", 601), ("Left", 301)]:
            press(key, lambda tick=tick: guest.frame.tick == tick)
        assert run.act("pause").hash == replay(lab, "a.twrec", "--ticks=301")["hash"]
        assert lab.call("seek", 500, "--json").result["tick"] == 500

        def bar_is_half_way():
            x("import", "-window", window, f"PNG24:{lab.folder / 'window.png'}")
            picture = Image.open(lab.folder / "window.png").convert("RGB")
            row = [picture.getpixel((at, picture.height - 2)) for at in range(picture.width)]
            return abs(row.count(GOLD) / len(row) - 0.5) < 0.01

        until(bar_is_half_way, "the progress bar")
        press("Down", says(" 0.5x"))
        for speed in (1, 2, 4, 8, 16):
            press("Up", says(f" {speed}x"))
        press("space", says("1000 of 1000"))
        x("xdotool", "key", "Escape")
        assert (run.result["tick"], run.status) == (1000, 0)
