"""Real processes and a real window."""

import signal
import subprocess

from menus.seat import TAVERN
from xvfb import xvfb

PROFILE = 'extends = "desktop"\nservices.audio = false\nservices.input.options.gamepads = false'


def test_keys_and_clicks_outlast_the_kernel_and_replay(lab):
    with xvfb((800, 450)) as display:
        lab.environment |= {"DISPLAY": display, "TAVERN_SHOWS": "options"}
        lab.environment |= {
            f"XDG_{name}_HOME": str(lab.folder / name) for name in ("CONFIG", "DATA")
        }
        flags = "--frame-rate", 10, "--record", "inn.twr"
        run = lab.run(TAVERN, lab.write("quiet.toml", PROFILE), *flags)
        guest = run.guest(states=["Inn"], drawing=True)

        def x(*words):
            command = ["xdotool", *map(str, words)]
            return subprocess.check_output(command, env=lab.environment, text=True, timeout=20)

        def inn():
            return guest.mirror.states["Inn"]

        def places():
            return {shape.text: (shape.x, shape.y) for shape in shapes if hasattr(shape, "text")}

        guest.follow(lambda: guest.frame.drawing)
        shapes = guest.frame.drawing
        x("search", "--sync", "--onlyvisible", "--name", "^tavern$", "windowfocus", "--sync")
        guest.follow_ticks(30)
        x("key", "Down", "Right", "Right", "Down", "Down", "Down", "type", "rp Q")
        x("key", "Return")
        guest.follow(lambda: inn()["name"] == "rp Q", "the name")
        assert inn()["speed"] == 5

        run.signal("kernel", signal.SIGKILL)
        guest.follow(lambda: guest.frame.incarnation == 2 and guest.frame.grab, "the new kernel")
        guest.follow_ticks(30)
        size = x("search", "--name", "^tavern$", "getwindowgeometry").split()[-1]
        left, top = (round(each * int(size.split("x")[0]) / 640) for each in places()["Hints"])
        x("search", "--name", "^tavern$", "mousemove", "--window", "%1", left, top, "click", 1)
        guest.follow(lambda: not inn()["hints"], "the click")
        assert (inn()["name"], inn()["speed"]) == ("rp Q", 5)
        guest.close()
        run.act("stop")
        played = run.result
    assert lab.call("replay", "inn.twr", "--trust", "--json").result["hash"] == played["hash"]
