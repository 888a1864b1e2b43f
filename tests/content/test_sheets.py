import json
from io import BytesIO
from itertools import islice

import pytest
from PIL import Image

from tickwork.content.files import Content
from tickwork.content.sheets import read_sheet
from tickwork.messages.errors import ContentError


def frame(index, **more):
    return {
        "frame": {"x": 4 * index, "y": 0, "w": 4, "h": 4},
        "spriteSourceSize": {"x": 1, "y": 2, "w": 4, "h": 4},
        "sourceSize": {"w": 8, "h": 9},
        "duration": 50 + index,
    } | more


FRAMES = {name: frame(index) for index, name in enumerate(["9", "10", "1"])}


def load(frames=FRAMES, stored="art/a.png", **meta):
    Image.new("RGBA", (12, 4)).save(image := BytesIO(), "PNG")
    sheet = json.dumps({"frames": frames, "meta": meta}).encode()
    files = {"art/a.json": sheet, stored: image.getvalue()}
    return read_sheet("art/a.json", Content(None, files).read)


def test_both_forms_keep_the_order_and_the_trim():
    sheet = load()
    assert sheet == load([each | {"filename": name} for name, each in FRAMES.items()])
    last = sheet.frames[2]
    assert (last.name, last.picture.rect, last.duration_ms) == ("1", (8, 0, 4, 4), 52)
    assert (last.offset, last.size) == ((1, 2), (8, 9))


@pytest.mark.parametrize(
    ("named", "stored"),
    [("../b.png", "b.png"), ("C:\\work\\b.png", "art/b.png"), ("old.png", "art/a.png")],
)
def test_the_image_is_found(named, stored):
    assert load(stored=stored, image=named).image == stored


@pytest.mark.parametrize(
    ("direction", "repeat", "played"),
    [
        ("forward", "2", "012012"),
        ("reverse", "1", "210"),
        ("pingpong", "3", "0121012"),
        ("pingpong_reverse", 0, "210121012"),
    ],
)
def test_tags_play(direction, repeat, played):
    tag = {"name": "t", "from": 0, "to": 2, "direction": direction, "repeat": repeat}
    assert "".join(map(str, islice(load(frameTags=[tag]).tags[0].frames(), 9))) == played


def test_slices():
    box = {"x": 1, "y": 2, "w": 3, "h": 4}
    key = {"frame": 1, "bounds": box, "center": box | {"w": 1}, "pivot": {"x": 0, "y": -1}}
    (found,) = load(slices=[{"name": "s", "keys": [key]}]).slices[0].keys
    assert (found.bounds, found.center, found.pivot) == ((1, 2, 3, 4), (1, 2, 1, 4), (0, -1))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"frames": [frame(3)]}, "reaches outside art/a.png, which is 12x4"),
        ({"frames": [frame(0, rotated=True)]}, "is rotated"),
        ({"frames": []}, "0 frames"),
        ({"frameTags": [{"name": "t", "from": 1, "to": 3}]}, "tag 't': it runs from frame 1 to 3"),
        ({"stored": "z.png"}, "meta.image: the game has no 'a.png'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ContentError, match=f"^art/a.json: .*{message}"):
        load(**options)


def test_frames_that_share_a_name_are_refused():
    each = json.dumps(frame(0))
    text = f'{{"frames": {{"a": {each}, "a": {each}}}, "meta": {{}}}}'
    with pytest.raises(ContentError, match="2 entries are named 'a'"):
        read_sheet("a.json", lambda _: text.encode())
