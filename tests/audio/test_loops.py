"""Music, loops, buses and places, measured in the WAV file."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest
from audio.rig import FILES, cosine, encode, heard
from audio.stagehand import TUNE, Show, game_of

import tickwork as tw
from tickwork.content import sounds
from tickwork.services.audio import streams

audio = tw.audio
STEP = 1.01 / 32767


def stream(name="tune", **options):
    return lambda world, _: audio.stream(world, name, **options)


def same(samples, expected):
    return np.abs(samples - expected).max() <= STEP


@pytest.fixture
def show(tmp_path):
    return lambda script: Show(script, wav=str(tmp_path / "out.wav"))


@pytest.fixture
def play(show):
    def play(script, *ticks):
        running = show(script)
        for tick in ticks or [60]:
            running.run(tick)
        return running.samples()

    return play


@pytest.mark.parametrize(("start", "end"), [(0, 0), (1234, 9001), (5, 8), (20_000, 99_999)])
def test_a_loop_has_no_seam(play, monkeypatch, start, end):
    monkeypatch.setattr(streams, "PIECE_FRAMES", 4096)
    left = play({3: stream(loop_start=start, loop_end=end)})[:, 0]
    tape = np.r_[np.zeros(1600), TUNE[:start], np.resize(TUNE[start : end or None], 48_000)]
    assert same(left[:48_000], tape[:48_000])
    assert len(left) == 48_240


def test_a_resampled_loop_interpolates_across_its_seam(play):
    left = play({1: stream("hit", pitch=1.3, pan=-1)})[:48_000, 0]
    assert np.abs(left - cosine(1300, 1, 48_000)).max() < 0.006


def test_music_that_does_not_repeat_ends(play):
    assert heard(play({1: stream(repeats=False)})) == (0, 30_000)


@pytest.mark.parametrize("kind", ["OGG", "FLAC", "MP3"])
def test_a_long_file_streams_as_it_would_decode_whole(play, monkeypatch, kind):
    sweep = 0.4 * np.sin(np.arange(96_000) ** 2 / 3e6)
    data = encode(np.c_[sweep, -sweep], 48_000, format=kind)
    whole = sounds.decode_sound(data, "long").samples.T
    monkeypatch.setitem(FILES, f"sounds/long.{kind.lower()}", data)
    monkeypatch.setattr(streams, "PIECE_FRAMES", 20_000)
    monkeypatch.setattr(sounds, "SAMPLES_MAX", 100)
    assert same(play({1: stream("long")}, 180)[:144_000], np.r_[whole, whole][:144_000])


def test_fades_run_straight_and_from_the_level_reached(play):
    left = play({1: stream("flat", fade=0.5), 16: lambda _, loop: audio.stop(loop, 0.25)})[:, 0]
    expected = np.interp(np.arange(48_000), (0, 12_000, 24_000), (0, 0.25, 0))
    turn = slice(12_000, 12_240)
    assert same(np.delete(left, turn), np.delete(expected, turn))
    assert np.abs(left - expected).max() < 0.003


def test_a_change_of_pitch_goes_on_from_the_same_place(play):
    left = play({1: stream(), 11: lambda _, loop: audio.adjust(loop, pitch=2)})[:, 0]
    assert same(left[8240:19_000], TUNE[8480::2])


def test_buses_scale_what_is_playing_and_what_comes_later(play):
    def begin(world, _):
        audio.stream(world, "flat", pan=-1)
        world.play("flat", pan=1)

    samples = play(
        {
            1: begin,
            6: lambda world, _: audio.set_bus_volume(world, "music", 0.5),
            11: lambda world, _: audio.set_bus_volume(world, "master", 0.2),
            41: lambda world, _: audio.play(world, "flat", pan=1, bus="music"),
        }
    )
    levels = [(0.5, 0.5), (0.375, 0.5), (0.25, 0.5), (0.05, 0.1), (0.05, 0.05)]
    assert same(samples[[3999, 4120, 4240, 8240, 32_000]], levels)


@pytest.mark.parametrize(
    ("ear", "at", "levels"),
    [
        (None, (320, 180), (0.5, 0.5)),
        (None, (480, 180), (0.1875, 0.375)),
        (None, (320, 900), (0, 0)),
        ((1000, 0), (680, 0), (0.25, 0)),
    ],
)
def test_a_sound_is_heard_from_its_place(play, ear, at, levels):
    script = {2: lambda world, _: audio.play(world, "flat", at=at)}
    if ear:
        script[1] = lambda world, _: world.spawn(tw.SoundListener(), tw.Pos(*ear))
    assert same(play(script)[1000], levels)


def engine(world, _):
    audio.stream(world, "flat", source=world.spawn(tw.Pos(320, 180)), reach=200)


def drive(world, _):
    world.first(tw.Pos)[tw.Pos].x -= 50


def crash(world, _):
    world.first(tw.Pos).destroy()


def test_a_loop_follows_its_source_and_ends_with_it(play):
    samples = play({1: engine, 11: drive, 21: crash})
    assert same(samples[[7999, 8240]], [(0.5, 0.5), (0.375, 0.1875)])
    assert heard(samples)[1] == 16_240


BUSY = {
    1: stream(fade=0.2, pitch=0.9),
    4: engine,
    **dict.fromkeys((7, 8, 9), drive),
    12: lambda world, _: world.play("duet"),
    14: lambda world, _: audio.set_bus_volume(world, "master", 0.7),
    17: lambda _, loop: audio.adjust(loop, pitch=1.5, pan=0.3),
    22: crash,
    30: lambda _, loop: audio.stop(loop, 0.1),
    45: stream("hit"),
}


@pytest.mark.parametrize("ticks", [[60], range(4, 61, 7), [0, 0, 8, 8, 31, 60]])
@pytest.mark.parametrize("dying", [False, True])
def test_skipped_ticks_and_deaths_change_nothing(play, show, ticks, dying):
    whole, running = play(BUSY, *range(61)), show(BUSY)
    for tick in ticks:
        running.run(tick)
        if dying:
            running.replace_service(unconfirmed=min(running.sent, 2))
    assert np.array_equal(running.samples(), whole)


@pytest.mark.parametrize("rolled_back", [False, True])
def test_a_jump_resumes_in_place_even_if_the_next_frame_is_late(show, rolled_back):
    running = show({1: stream(), 31: lambda _, loop: audio.stop(loop)})
    running.run(10)
    saved = running.world.snapshot()
    running.run(20)
    running.jump(saved)
    if rolled_back:
        running.run(10, rolled_back=True)
    running.run(40)
    left = running.samples()[:, 0]
    assert same(left[16_240:32_000], TUNE[8240:24_000])
    assert not left[32_240:].any()


def test_the_device_pauses_loops_and_resumes_them_in_place(monkeypatch):
    callbacks = []

    def output(callback, **_):
        callbacks.append(callback)
        return SimpleNamespace(start=list, close=list, active=True, latency=0)

    def listen():
        out = np.zeros((10, 256, 2), np.float32)
        for block in out:
            callbacks[-1](block, 256, None, None)
            running.audio.poll(0)
        return out.reshape(-1, 2)[:, 0]

    monkeypatch.setitem(sys.modules, "sounddevice", SimpleNamespace(OutputStream=output))
    running = Show({1: stream()})
    running.run(1)
    assert same(listen(), TUNE[:2560])
    running.run(4, paused=True)
    assert not listen()[1024:].any()
    running.run(5)
    assert same(listen()[240:], TUNE[3440:5760])
    running.replace_service()
    running.run(21)
    assert same(listen()[240:], TUNE[16_240:18_560])


def test_loops_that_have_faded_out_do_not_pile_up():
    script = {1: stream(), 2: lambda _, loop: audio.stop(loop, 0.1), 5: stream(), 9: stream()}
    world = game_of(script).world()
    counts = [world.step() and world.count(tw.SoundLoop) for _ in range(9)]
    assert (counts[4], counts[8]) == (2, 2)


@pytest.mark.parametrize(
    "options", [{"gain": -1}, {"pitch": 0}, {"fade": np.nan}, {"loop_start": 9, "loop_end": 9}]
)
def test_bad_arguments_are_refused_at_the_call(options):
    with pytest.raises(tw.WorldError, match="must"):
        audio.stream(game_of({}).world(), "tune", **options)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda world: audio.play(world, "tune", gain="1"), "gain must be from"),
        (lambda world: audio.play(world, "tune", gain=None), "gain must be from"),
        (lambda world: audio.play(world, "tune", at=5), "place must be"),
        (lambda world: audio.stream(world, "tune", source=(1, 2)), "must be an entity"),
        (lambda world: audio.stream(world, "tune", loop_start=1.5), "multiply seconds"),
        (lambda world: audio.stop("tune"), "that `stream` returned"),
        (lambda world: audio.adjust(None, gain=1), "that `stream` returned"),
    ],
)
def test_a_wrong_kind_of_argument_is_explained(call, words):
    with pytest.raises(tw.WorldError, match=words):
        call(game_of({}).world())


def test_a_one_shot_at_an_entity_is_at_its_place():
    game = tw.Game("place")

    @game.system
    def shoot(world: tw.World):
        for at in (world.spawn(tw.Pos(100, 50)), (100, 50)):
            audio.play(world, "tune", at=at)

    first, second = (event.data for event in game.world().step().events)
    assert first == second and first["pan"] < 0


@pytest.mark.parametrize(
    ("loop", "words"),
    [
        (tw.SoundLoop("tnue"), "Did you mean 'tune'"),
        (tw.SoundLoop(""), "`name`"),
        (tw.SoundLoop("torn"), "not a readable sound"),
        (tw.SoundLoop("tune", pitch=0), "`pitch`"),
    ],
)
def test_a_bad_loop_is_said_once(play, capsys, loop, words):
    assert not play({1: lambda world, _: world.spawn(loop)}, 1, 2, 3).any()
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
