"""The mix, measured in the WAV file."""

import numpy as np
import pytest
from audio.rig import cosine, heard, hertz_of, record

from tickwork.services.audio.mixer import VOICES_MAX


@pytest.fixture
def play(tmp_path):
    return lambda *script, ticks=30: record(tmp_path / "out.wav", script, [ticks])


@pytest.mark.parametrize(("tick", "onset"), [(0, 0), (1, 0), (2, 800), (13, 9600)])
def test_a_sound_starts_with_its_tick(play, tick, onset):
    samples = play((tick, {"name": "hit"}))
    assert heard(samples) == (onset, pytest.approx(onset + 9600, abs=1))
    assert len(samples) == 30 * 800


def test_a_file_is_resampled_faithfully(play):
    samples = play((1, {"name": "hit", "pan": -1}))
    assert np.abs(samples[:9590, 0] - cosine(1000, 0.2, 48_000)[:9590]).max() < 0.006


@pytest.mark.parametrize("pitch", [0.0711, 0.7777, 1.0007])
def test_any_pitch_is_within_a_cent_and_smooth(play, pitch):
    left = play((1, {"name": "hit", "pitch": pitch, "pan": -1}))[:, 0]
    frames = heard(left[:, None])[1]
    assert frames == pytest.approx(9600 / pitch, rel=0.0007)
    wave = 0.5 * np.cos(400 * np.pi * np.arange(frames) / frames)
    assert np.abs(left[:frames] - wave)[:-40].max() < 0.07


@pytest.mark.parametrize("pitch", [0.5, 1.5, 2])
def test_pitch_scales_frequency_and_speed(play, pitch):
    samples = play((1, {"name": "hit", "pitch": pitch}))
    assert hertz_of(samples[:, 0]) == 1000 * pitch
    assert heard(samples)[1] == pytest.approx(9600 / pitch, abs=1)


@pytest.mark.parametrize(
    ("gain", "pan", "peaks"),
    [
        (1, 0, (0.354, 0.354)),
        (0.5, 0, (0.177, 0.177)),
        (1, -1, (0.5, 0)),
        (1, 0.5, (0.191, 0.462)),
        (1, 1.3, (0, 0.5)),
    ],
)
def test_gain_and_pan(play, gain, pan, peaks):
    samples = play((1, {"name": "hit", "gain": gain, "pan": pan}))
    assert samples.max(axis=0) == pytest.approx(peaks, abs=0.001)


def test_stereo_keeps_its_sides_and_pans_by_balance(play):
    samples = play((1, {"name": "duet", "pan": 0.5}))
    assert [hertz_of(channel) for channel in samples.T] == [500, 1500]
    assert samples.max(axis=0) == pytest.approx((0.25, 0.5), abs=0.001)


def test_a_tone_has_its_pitch_and_length_and_no_click(play):
    samples = play((1, {"hertz": 220, "seconds": 0.1012, "pitch": 2, "pan": -1}))
    assert hertz_of(samples[:, 0]) == 440
    assert heard(samples)[1] == pytest.approx(0.1012 * 48_000, abs=2)
    steepest = 0.5 * 2 * np.pi * 440 / 48_000
    assert np.abs(np.diff(samples[:, 0])).max() == pytest.approx(steepest, rel=0.02)


def test_a_tone_too_high_to_hear_does_not_fold_down(play):
    assert not play((1, {"hertz": 20_000, "seconds": 0.1, "pitch": 2})).any()


def test_the_tail_of_the_last_sound_is_kept(play):
    assert len(play((30, {"hertz": 440, "seconds": 1}))) == 29 * 800 + 48_000


def test_a_loud_mix_is_turned_down_and_keeps_its_shape(play):
    wave = play((1, {"hertz": 400, "seconds": 0.2, "gain": 8, "pan": -1}))[:, 0]
    assert np.abs(wave).max() == pytest.approx(0.98, abs=1e-4)
    assert np.abs(wave - 0.98 * np.sin(np.arange(len(wave)) * np.pi / 60))[480:9000].max() < 0.01


def test_the_limiter_ducks_both_sides_and_then_recovers(play):
    quiet = (1, {"hertz": 400, "seconds": 0.5, "pan": 1})
    bang = (2, {"hertz": 400, "seconds": 0.05, "gain": 3.92, "pan": -1})
    both, alone = play(quiet, bang)[:, 1], play(quiet)[:, 1]
    assert both[1600:2800].max() == pytest.approx(0.25, abs=0.002)
    assert 0.3 < both[6000:6120].max() < 0.4
    assert np.array_equal(both[10_400:], alone[10_400:])


def test_one_voice_too_many_fades_out_the_oldest(play):
    oldest = (1, {"hertz": 100, "seconds": 0.4, "pan": -1})
    other = {"hertz": 900, "seconds": 0.3, "gain": 0.001, "pan": 1}
    full = [oldest, *[(2, other)] * (VOICES_MAX - 1)]
    assert heard(play(*full)[:, :1])[1] > 19_000
    left = play(*full, (5, other))[:, :1]
    assert 3200 < heard(left)[1] <= 3200 + 240
    assert np.abs(np.diff(left[:, 0])).max() < 0.01


def test_voices_that_have_ended_do_not_count(play):
    blips = [(2, {"hertz": 900, "seconds": 0.01, "gain": 0.001, "pan": 1})] * 200
    later = [(4, data) for _, data in blips]
    samples = play((1, {"hertz": 100, "seconds": 0.4, "pan": -1}), *blips, *later)
    assert heard(samples[:, :1])[1] > 19_000
