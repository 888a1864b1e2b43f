"""What the tests of time travel share."""

import shutil
from pathlib import Path

from live import Guest

from tickwork.hosts.supervision import plan
from tickwork.messages import orders, protocol
from tickwork.ops.live import request

MILL = Path(__file__).with_name("mill")
# Every process but the renderer, which is slow to start. No run of deaths is too long.
HEADLESS = """extends = "offscreen"
services.render = false
kernel = { restart_limit = 99, backoff_s = 0 }
"""
INLINE = 'extends = "server"\n'


def profile(lab, *parts):
    return lab.write("profile.toml", "\n".join(parts))


def copy_game(lab, source=MILL):
    return Path(
        shutil.copytree(source, lab.folder / source.name, ignore=lambda *_: ["__pycache__"])
    )


def edit(path, old, new):
    """By a rename, as most editors save."""
    text = path.read_text()
    assert old in text
    draft = path.with_name(f".{path.name}.swap")
    draft.write_text(text.replace(old, new))
    draft.replace(path)


def status(run):
    return request(run.folder, plan.ListProcesses())


def act(run, action, target):
    return request(run.folder, plan.Act(action, target=str(target)))


def kill_kernel(run, number=9):
    """Returns once another is serving."""
    restarts = run.rows()["kernel"].restarts
    run.signal("kernel", number)
    run.until_restarted("kernel", restarts + 1)


def replayed(lab, path, *flags):
    replay = lab.call("replay", path, "--json", *flags)
    assert replay.status == 0, replay.log
    return replay.result


class Witness(Guest):
    """A guest that keeps every frame, and tells a new kernel where it had got to."""

    def __init__(self, lab, run, kind="source", name="witness", **subscription):
        super().__init__(run.folder.kernel_address)
        lab._guests.append(self)
        self.frames, self.drawing = [], []
        self._subscription = protocol.Subscription(**subscription)
        self._hello = protocol.Hello(name, kind)
        self._rejoin = lambda: None  # `_next` sees to it
        self.send(self._hello)
        self.follow(lambda: True, "a frame")

    def _next(self):
        message = super()._next()
        if isinstance(message, protocol.Rejoin):
            self.send(self._hello)
        elif isinstance(message, protocol.Welcome):
            self.welcome = message
            same = self.frame and self.frame.timeline == message.timeline
            self.send(protocol.Ready(self._subscription, self.frame.events_to if same else None))
        elif isinstance(message, protocol.Frame):
            self.frames.append(message)
            self.drawing = self.drawing if message.drawing is None else message.drawing
        return message

    @property
    def text(self):
        """All that the window would say."""
        return " ".join(" ".join(getattr(s, "text", "") for s in self.drawing).split())

    def until_text(self, text):
        self.follow(lambda: text in self.text, f"the text {text!r}")

    def catch_up(self, reply):
        """Take frames up to that of a paused run's `reply`."""
        self.follow(lambda: self.frame.tick == reply.tick and self.frame.paused, "the pause")

    def submit(self, *given, for_tick=0, wait=True):
        self.send(protocol.Submit(list(given), ticket=1, for_tick=for_tick))
        if wait:
            return self.expect(protocol.Outcomes).outcomes
        # Answers come in order, so the kernel has the orders once this is back.
        return self.ask(protocol.LendIds(0))

    def emit(self, name, **options):
        return self.submit(orders.Emit(name), **options)
