"""What the service says about bad options, events and files."""

import math

import pytest
from audio.rig import FakeHost, feed, finish, frame, heard, read, record, started

from tickwork.messages.errors import ContentError
from tickwork.messages.notices import NOTICES_MAX
from tickwork.messages.orders import Ref
from tickwork.services.audio import bank

HIT = {"name": "hit"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sinc": "null"}, "Did you mean 'sink'"),
        ({"sink": "speaker"}, "options.sink: .* device, null"),
        ({"wav": 3}, "Expected `str`"),
        ({"wav": "."}, "cannot record here"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(ContentError, match=words):
        started(**options)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ({"name": "hti"}, "no sound named 'hti'. Did you mean 'hit'?"),
        ({"name": "torn"}, "sounds/torn.wav: this is not a readable sound"),
        ({}, "Expected `name`, or both"),
        ({"hertz": 440}, "Expected `name`, or both"),
        ({**HIT, "hertz": 440, "seconds": 1}, "not both"),
        ({"name": Ref(3)}, "`name`"),
        ({**HIT, "gain": "loud"}, "`gain`"),
        ({**HIT, "gain": math.nan}, "`gain`"),
        ({**HIT, "gian": 1}, "`gian`"),
        ({**HIT, "pitch": 0}, "`pitch`"),
        ({**HIT, "pan": math.nan}, "`pan`"),
        ({"hertz": 440, "seconds": math.inf}, "`seconds`"),
    ],
)
def test_a_bad_sound_is_said_once_and_skipped(tmp_path, capsys, data, words):
    samples = record(tmp_path / "out.wav", [(1, data), (2, data), (3, HIT)], [1, 2, 3])
    assert heard(samples)[0] == 1600
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


def test_endless_different_mistakes_do_not_flood_the_log(capsys):
    feed(started(sink="null"), [(1, {"name": f"step{index}"}) for index in range(300)], [1])
    assert len(capsys.readouterr().err.splitlines()) == NOTICES_MAX + 1


@pytest.mark.parametrize(("room", "fetches"), [(2**20, 3), (40_000, 4)])
def test_files_are_fetched_once_while_there_is_room(monkeypatch, room, fetches):
    monkeypatch.setattr(bank, "CACHE_BYTES_MAX", room)
    host = FakeHost()
    names = ["hit", "torn", "hit", "duet", "torn", "hit"]
    feed(started(sink="null", host=host), [(1, {"name": name}) for name in names], [1])
    assert len(host.reads) == fetches


def test_a_gap_is_noticed_only_within_a_timeline(capsys):
    script = [(tick, HIT) for tick in range(1, 10)]
    audio = started(sink="null", late=True)
    audio.handle(frame(script, 2, 3))
    audio.handle(frame(script, 0, 1, timeline=1))
    audio.handle(frame(script, 1, 2, timeline=1))
    assert capsys.readouterr().err == ""
    audio.handle(frame(script, 5, 6, timeline=1))
    assert "Events 2 to 4 never came" in capsys.readouterr().err


def test_events_that_come_again_are_played_once(tmp_path, capsys):
    audio = started(wav=str(tmp_path / "out.wav"))
    audio.handle(frame([(1, HIT)], 0, 1))
    audio.handle(frame([(1, HIT)], 0, 2))
    finish(audio)
    assert "came again" in capsys.readouterr().err
    assert (read(tmp_path / "out.wav") == record(tmp_path / "once.wav", [(1, HIT)], [2])).all()
