"""The audio service: follows the world's sound events and loops, and plays or records them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

from tickwork.messages import spans
from tickwork.messages.notices import Notices
from tickwork.messages.orders import SOUND_EVENT, Event, Fields
from tickwork.messages.protocol import Finish, Frame, Message, Prefer, Subscription, Welcome
from tickwork.messages.scenes import states_of
from tickwork.messages.service import Host, Service, read_options
from tickwork.services.audio.bank import Bank
from tickwork.services.audio.cues import Cue, checked
from tickwork.services.audio.device import Device
from tickwork.services.audio.mixer import Mixer
from tickwork.services.audio.recorder import Recorder
from tickwork.services.audio.scape import VIEWS, Watch, read_change
from tickwork.services.audio.sink import News, Onset, Sink
from tickwork.services.audio.streamed import Streamed


class Options(msgspec.Struct):
    sink: Literal["device", "null", "browser"] = "device"
    # Where to record, in place of the sink.
    wav: str = ""


class Audio(Service):
    kind = "follower"
    _bank: Bank

    def __init__(self) -> None:
        self._notices = Notices()
        self._sink = Sink()
        self._timeline: int | None = None
        self._events_to = 0
        self._rejoined = False
        self._watch = Watch(self._notices)
        self._trial: Frame | None = None

    def start(self, welcome: Welcome, host: Host) -> Subscription:
        options = read_options(welcome, Options, "audio")
        self._sink.close()
        self._sink, self._rejoined, self._trial = Sink(), True, None
        if not welcome.late:
            self._timeline = None
        self._watch.prefer(welcome.preferences)
        self._bank = Bank(welcome.game.files, host, self._notices)
        if options.wav:
            self._sink = Recorder(Path(options.wav), welcome, host, self._bank, self._notices)
        elif options.sink == "device":
            self._sink = Device(self._bank, self._notices)
        elif options.sink == "browser":
            self._sink = Streamed(self._bank, self._notices)
        states, records = states_of(welcome.game), bool(options.wav)
        return Subscription(views=VIEWS, states=states, events=[SOUND_EVENT], all_cues=records)

    def handle(self, message: Message) -> Sequence[Message]:
        if isinstance(message, Frame):
            self._watch.apply(message.changes)
            self._bank.follow(message.changes)
            self._trial = message if _may_be_trial(message) else None
            if not self._trial:
                self._advance(message)
        elif isinstance(message, Prefer):  # a frame follows, which brings it to the mix
            self._watch.prefer(message.preferences)
        elif isinstance(message, Finish):
            if self._trial:
                self._advance(self._trial)
            self._sink.finish()
        return ()

    def due_ns(self) -> int | None:
        return self._sink.due_ns()

    def poll(self, now_ns: int) -> Sequence[Message]:
        self._sink.poll()
        return ()

    def trace(self) -> None:
        spans.probe(Mixer, "mix", "mix", "audio", _count_voices)
        spans.probe(Bank, "source", "find sound", "audio")

    def close(self) -> None:
        self._sink.leave()
        self._sink.close()
        self._sink = Sink()

    def _advance(self, frame: Frame) -> None:
        events = self._new_events(frame)
        # A menu's sound has no age, as it belongs to no tick. So a recording has no place for it.
        heard = [data for data in frame.sounds if "age" in data or isinstance(self._sink, Device)]
        events += [_viewers_sound(dict(data), frame) for data in heard]
        self._sink.advance(frame, self._news(events))
        # Only now: if the connection ends while a file is being read, they come again.
        self._rejoined = self._rejoined and frame.events_to < self._events_to
        self._events_to = max(self._events_to, frame.events_to)

    def _new_events(self, frame: Frame) -> list[Event]:
        if frame.timeline != self._timeline:
            self._timeline, self._events_to = frame.timeline, frame.events_from
        expected = self._events_to
        if frame.events_from > expected:
            self._notices.say(
                f"Events {expected} to {frame.events_from - 1} never came, "
                f"so sounds before tick {frame.tick} may be missing."
            )
        # After a lost connection the host rightly repeats what it saw no answer to.
        elif frame.events_from < expected and not self._rejoined:
            self._notices.say(f"Events from {frame.events_from} came again. Each is played once.")
        return [event for event in frame.events if event.sequence >= expected]

    def _news(self, events: list[Event]) -> News:
        onsets, changes = [], []
        for event in events:
            try:
                if change := read_change(event):
                    changes.append(change)
                    continue
                cue = checked(event.data, Cue)
            except ValueError as error:
                self._notices.say(f"Skipping a {SOUND_EVENT!r} event with bad data. {error}.")
                continue
            if source := self._bank.source(cue):
                onsets.append(Onset(event.tick, event.sequence, cue, source, event.key))
        self._bank.hold(self._watch.scape.loops.values())  # the null sink, too, names a bad file
        return News(onsets, changes, self._watch.scape)


def _count_voices(span: spans.Span, _: object, mixer: Mixer, *rest: object) -> None:
    span.notes = {"voices": len(mixer.voices)}


def _viewers_sound(data: Fields, frame: Frame) -> Event:
    """A cue's has a key by which a rollback takes it back, and may begin late."""
    age, key = data.pop("age", 0), data.pop("key", 0)
    return Event(SOUND_EVENT, data, frame.tick - age, frame.events_to, key=key)


def _may_be_trial(frame: Frame) -> bool:
    """A swap tries the newcomer with a bare keyframe, while the old service has the output."""
    bare = frame.paused and not (frame.due_ns or frame.events_to)
    return bare and frame.changes is not None and frame.changes.keyframe
