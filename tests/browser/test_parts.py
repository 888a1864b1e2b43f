import io
import struct

import numpy as np
import pytest
from PIL import Image

from tickwork.messages.keys import KEYS, MOUSE_BUTTONS, WHEEL_KEYS
from tickwork.services.render.web.door import Door
from tickwork.services.render.web.hands import key_named
from tickwork.services.render.web.tiles import EXACT_MAX, SIDE, Tiles

CODES = """
ArrowUp ArrowDown ArrowLeft ArrowRight Home End PageUp PageDown Space Enter Escape Tab Backspace
Insert Delete CapsLock ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight MetaLeft
MetaRight Quote Comma Minus Period Slash Semicolon Equal BracketLeft BracketRight Backslash
Backquote NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter
"""


def test_every_key_has_a_code():
    codes = CODES.split() + [f"Key{chr(65 + n)}" for n in range(26)]
    codes += [f"{kind}{n}" for kind in ("Digit", "Numpad") for n in range(10)]
    codes += [f"F{n}" for n in range(1, 13)]
    assert sorted(map(key_named, codes)) == sorted(KEYS - MOUSE_BUTTONS - WHEEL_KEYS)
    assert [key_named(code) for code in ("BracketLeft", "F13", "LeftMouse", "")] == [
        "left_bracket", "", "", ""
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("host", "origins", "admitted"),
    [
        ("localhost:9", [], True),
        ("[::1]:9", ["http://[::1]:9"], True),
        ("localhost:9", ["http://localhost:10"], False),
        ("localhost:9", ["null"], False),
        ("other.example:9", ["http://other.example:9"], False),
        ("[", [], False),
    ],
)
def test_hosts_and_origins(host, origins, admitted):
    door = Door("127.0.0.1", 9, "token")
    assert door.resource("/token/play", [host], origins) == ("play" if admitted else None)
    assert door.resource("/tökén\udc80/play", [host], origins) is None


def draw(canvas, message):
    """As the page does. Returns how many tiles were rough and how many exact."""
    width, _, rough, exact, jpeg_bytes = struct.unpack_from("<HHHHI", message)
    numbers = np.frombuffer(message, "<u2", rough + exact, 12).tolist()
    images = message[12 + 2 * len(numbers) :]
    for data, part in (
        (images[:jpeg_bytes], numbers[:rough]),
        (images[jpeg_bytes:], numbers[rough:]),
    ):
        sheet = part and Image.open(io.BytesIO(data))
        for at, number in enumerate(part):
            y, x = (SIDE * n for n in divmod(at, sheet.width // SIDE))
            top, left = (SIDE * n for n in divmod(number, -(-width // SIDE)))
            canvas.paste(sheet.crop((x, y, x + SIDE, y + SIDE)), (left, top))
    return rough, exact


@pytest.mark.parametrize("is_slow", [False, True])
def test_whatever_moved_ends_exact_and_then_nothing_is_sent(is_slow):
    chance, tiles, now_s = np.random.default_rng(1), Tiles(), 0.0
    for width, height in (1, 1), (650, 333), (64, 128):
        canvas, picture = Image.new("RGB", (width, height)), np.zeros((height, width, 4), np.uint8)
        for _ in range(6):
            picture, now_s = picture.copy(), now_s + chance.uniform(0, 0.2)
            picture[chance.integers(height) :, chance.integers(width) :] += np.uint8(37)
            assert draw(canvas, tiles.message(picture, now_s, is_slow))[1] <= EXACT_MAX
        while message := tiles.message(None, now_s + 1, is_slow):
            assert draw(canvas, message)[0] == 0
        assert np.array_equal(canvas, picture[..., :3])
        assert tiles.message(picture.copy(), now_s + 2, is_slow) is None
