"""A real world in front of the audio service, with frames made as the host makes them."""

import numpy as np
from audio.rig import FILES, encode, finish, read, started

import tickwork as tw
from tickwork.kernel.systems.extraction import Feed
from tickwork.messages.protocol import Frame, Subscription
from tickwork.services.audio.scape import VIEWS

# Noise, so that every place in it is unlike every other. Its sides are alike and not panned.
TUNE = np.random.default_rng(1).integers(-8000, 8000, 30_000) / 32768
FILES["sounds/tune.wav"] = encode(np.c_[TUNE, TUNE], 48_000)
FILES["sounds/flat.wav"] = encode(np.full((24_000, 2), 0.5), 48_000)


def game_of(script):
    """`script` maps a tick to a function of the world and the first loop."""
    game = tw.Game("test")

    @game.system
    def act(world):
        script.get(world.tick, lambda *_: None)(world, world.first(tw.SoundLoop))

    game.system(tw.audio.follow, phase="commit")
    return game


class Show:
    def __init__(self, script, **options):
        self.world, self.options = game_of(script).world(), options
        self.events, self.timeline, self.began = [], 0, 0
        self.audio = started(**options)
        self.feed = Feed(self.world, "audio", Subscription(views=VIEWS))
        self.sent = 0

    def run(self, tick, **fields):
        """Step to `tick`, and only then send a frame."""
        while self.world.tick < tick:
            self.events += self.world.step().events
        end = self.events[-1].sequence + 1 if self.events else self.sent
        events = [event for event in self.events if event.sequence >= self.sent]
        fields |= {"tick": tick, "timeline": self.timeline, "began": self.began, "due_ns": 1}
        self.audio.handle(Frame(self.feed.changes(), events, self.sent, end, **fields))
        self.sent = end

    def jump(self, snapshot):
        self.world.restore(snapshot)
        self.events, self.timeline, self.began = [], self.timeline + 1, snapshot.tick
        self.sent = self.world.journal.events.end

    def replace_service(self, unconfirmed=0):
        self.audio.close()
        self.audio = started(late=True, **self.options)
        self.feed = Feed(self.world, "audio", Subscription(views=VIEWS))
        self.sent -= unconfirmed

    def samples(self):
        finish(self.audio)
        return read(self.options["wav"])
