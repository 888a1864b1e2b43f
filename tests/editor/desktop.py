"""A real editor on a private display, worked with real clicks and keys."""

import subprocess
from contextlib import contextmanager

from editing.bench import Editor
from live import new_lab
from PIL import ImageGrab
from xvfb import xvfb

from tickwork.messages import editing

# In the window's first layout, at 1280 by 800.
SAVE, UNDO, REDO, PLAY, STOP = (230, 39), (306, 39), (372, 39), (575, 39), (706, 39)
SERVICES, KERNELS_STATE, RESTART_KERNEL = (352, 562), (385, 613), (616, 613)


class Desktop:
    def __init__(self, lab):
        self.lab = lab

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(command, env=self.lab.environment, capture_output=True, text=True)
        return done.stdout.strip()

    def edit(self, *words, title):
        self.command = self.lab.start("edit", *words)
        self.find_window(title)
        return self.command

    def find_window(self, title):
        """It has its title once it has drawn."""
        self.window = self.command.until(lambda: self.xdotool("search", "--name", title), title)
        self.xdotool("windowfocus", "--sync", self.window)

    def watch(self, run):
        """From now on `host` is a guest of that run, which reads what the editor has done."""
        self.host = Editor(run, "witness")

    @property
    def status(self):
        return self.host(editing.ReadStatus())

    @property
    def title(self):
        return self.xdotool("getwindowname", self.window)

    def picture(self):
        lines = self.xdotool("getwindowgeometry", "--shell", self.window).split()
        x, y, width, height = (int(line.partition("=")[2]) for line in lines[1:5])
        box = x, y, x + width, y + height
        return ImageGrab.grab(box, xdisplay=self.lab.environment["DISPLAY"])

    def colors_at(self, place):
        near = self.picture().crop((place[0] - 8, place[1] - 8, place[0] + 8, place[1] + 8))
        return [color[:3] for _, color in near.getcolors()]

    def until_red(self, place, what):
        self.until(lambda: any(r > 2 * g + 30 for r, g, _ in self.colors_at(place)), what)

    def until(self, condition, what):
        self.host.guest.follow(condition, what)

    def quit(self):
        """Again and again, as the keys are the game's until the editor has heard of a pause."""

        def has_quit():
            self.xdotool("key", "ctrl+q")
            return self.command.status is not None

        self.until(has_quit, "the editor to quit")

    def point(self, place):
        self.xdotool("mousemove", "--window", self.window, *place)

    def click(self, place):
        self.point(place)
        self.xdotool("click", 1)

    @contextmanager
    def pressing(self, place):
        self.point(place)
        self.xdotool("mousedown", 1)
        yield
        self.xdotool("mouseup", 1)


@contextmanager
def new_desktop():
    with xvfb() as display, new_lab() as lab:
        homes = {name: str(lab.folder / "home") for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME")}
        lab.environment |= {"DISPLAY": display, **homes}
        yield Desktop(lab)
