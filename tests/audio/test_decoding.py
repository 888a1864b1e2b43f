import numpy as np
import pytest
from audio.rig import cosine, encode, hertz_of

from tickwork.content import sounds
from tickwork.content.sounds import decode_sound
from tickwork.messages.errors import ContentError


@pytest.mark.parametrize(
    "options",
    [
        *({"subtype": subtype} for subtype in ("PCM_U8", "PCM_16", "PCM_24", "FLOAT", "DOUBLE")),
        *({"format": kind} for kind in ("WAVEX", "OGG", "FLAC", "MP3")),
    ],
)
def test_every_format_decodes(options):
    stereo = np.c_[cosine(440, 0.2, 48_000), cosine(880, 0.2, 48_000)]
    sound = decode_sound(encode(stereo, 48_000, **options), "a")
    assert (sound.rate_hz, sound.samples.shape) == (48_000, (2, 9600))
    assert [hertz_of(channel) for channel in sound.samples] == [440, 880]
    assert sound.samples.std() == pytest.approx(0.354, abs=0.02)


def test_further_channels_go_to_the_middle():
    sound = decode_sound(encode(np.array([[0.25, 0, 0.5]])), "a")
    assert sound.samples[:, 0] == pytest.approx((0.604, 0.354), abs=0.001)


def test_an_empty_sound_is_no_error():
    assert decode_sound(encode(np.zeros(0)), "a").samples.shape == (1, 0)


def test_samples_are_always_finite():
    data = encode(np.array([np.nan, np.inf, -np.inf, 0.5]), subtype="FLOAT")
    assert decode_sound(data, "a").samples.tolist() == [[0, 16, -16, 0.5]]


def flac_claiming(frames):
    data = bytearray(encode(np.zeros(100), format="FLAC"))
    data[22:26] = frames.to_bytes(4, "big")
    return bytes(data)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "not a readable sound"),
        (b"just some text, renamed", "not a readable sound"),
        (encode(np.zeros(100))[:30], "not a readable sound"),
        (encode(np.zeros((10, 9))), "9 channels"),
        (encode(np.zeros(10), 384_000), "384,000 Hz"),
        (flac_claiming(4_000_000_000), "4,000,000,000 samples"),
    ],
    ids=["empty", "text", "cut", "channels", "rate", "length"],
)
def test_bad_files_are_refused_by_name(data, words):
    with pytest.raises(ContentError, match=f"^sounds/a.wav: .*{words}"):
        decode_sound(data, "sounds/a.wav")


def test_a_large_file_is_refused_unread(monkeypatch):
    monkeypatch.setattr(sounds, "FILE_BYTES_MAX", 100)
    with pytest.raises(ContentError, match="244 bytes, and the limit is 100"):
        decode_sound(encode(np.zeros(100)), "a")
