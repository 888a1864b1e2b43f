import random
import subprocess
import sys
from codecs import BOM_UTF8

import numpy as np
import pytest
from render.font_kit import CHARS, DEJAVU, FORMS, bitmap_font
from render.kit import png

import tickwork as tw
from tickwork.content.files import Content
from tickwork.content.fonts import bitmap, describe_font, family, labels, open_font, outline, words
from tickwork.content.fonts.breaks import break_points
from tickwork.content.fonts.library import Fonts
from tickwork.messages.drawing import Text
from tickwork.messages.errors import ContentError

FILES = {"fonts/dejavu.ttf": DEJAVU, **bitmap_font()}
FNT = "fonts/blocks.fnt"
HEBREW, ARABIC = "\u05d0\u05d1\u05d2", "\u0628\u0628\u0628"


def fonts(*names):
    read = Content(None, FILES).read
    return Fonts(FILES, lambda work, done: done(work(read)), print).family(names)


def glyphs(text, *names, **options):
    return fonts(*names).block(Text(0, 0, text, **options)).glyphs


def spelled(text, **options):
    """Each line's characters from left to right, in a font that has a glyph for each."""
    face, rows = fonts("dejavu").faces[0], glyphs(text, "dejavu", **options)
    names = {face.glyph(each): each for each in text + "-()"}
    lines = [rows[rows[:, 3] == y, 1] for y in np.unique(rows[:, 3])]
    return ["".join(names[glyph] for glyph in line) for line in lines]


def measure(*arguments, **options):
    return tw.Screen((9, 9), content=Content(None, FILES)).measure(*arguments, **options)


def test_ligatures_and_joining():
    assert len(glyphs("ff")) == 1
    assert len({*glyphs(ARABIC, "dejavu")[:, 1], *glyphs(ARABIC[0], "dejavu")[:, 1]}) == 4


def test_a_mark_sits_on_its_letter_and_takes_no_room():
    low, high = (glyphs(f"{letter}\u0301")[1, 3] for letter in "xX")
    assert high < low or glyphs("x\u0301")[1, 1] != glyphs("X\u0301")[1, 1]
    assert measure("x\u0301") == measure("x")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (f"a {HEBREW} b", f"a {HEBREW[::-1]} b"),
        (f"{HEBREW} 12 (ab) \u05d3!", f"!\u05d3 (ab) 12 {HEBREW[::-1]}"),
        (f"a {HEBREW} (\u05d3) b", f"a (\u05d3) {HEBREW[::-1]} b"),
    ],
)
def test_mixed_directions(text, shown):
    assert spelled(text) == [shown]


def test_a_right_to_left_paragraph_wraps_in_reading_order_and_starts_at_the_right():
    assert spelled(f"{HEBREW} \u05d3\u05d4", width=40) == [HEBREW[::-1], "\u05d4\u05d3"]
    assert glyphs(HEBREW, "dejavu", width=160)[0, 2] > 8


@pytest.mark.parametrize(
    "pieces",
    [
        "one |two, |well-|known |-5 |3.14 |(a |b) |c ! |$4 |and/|or",
        "no\u00a0break |zero\u200b|width |soft\u00ad|ly",
        "猫|で|あ|る。|「ど|こ」|きっ|と|ABC|ノー|ト",
        "👩\u200d🚀|👍🏽|한|글",
    ],
)
def test_break_points(pieces):
    assert break_points(pieces.replace("|", "")) == [
        *np.cumsum([len(piece) for piece in pieces.split("|")[:-1]])
    ]


def test_wrapping():
    assert spelled("aa bb   cc\n dd", width=50) == ["aa bb", "cc", " dd"]
    assert spelled("a 0123456789", width=45) == ["a", "0123", "4567", "89"]
    assert spelled("abc\u00addeg", width=40) == ["abc-", "deg"]
    assert spelled("abc", width=0.1) == ["a", "b", "c"]


def test_wrapped_text_keeps_within_its_width_and_loses_nothing():
    chance = random.Random(1)
    for _ in range(60):
        text = "".join(chance.choices(["AV", "To", " ", " ", "-", HEBREW, "12", "w."], k=20))
        width = chance.uniform(20, 200)
        assert measure(text, font="dejavu", width=width)[0] <= width + 0.01
        kept = "".join(spelled(text, width=width))
        assert sorted(kept.replace(" ", "")) == sorted(text.replace(" ", ""))
        assert measure(text, width=measure(text)[0]) == measure(text)


def test_alignment_and_spacing():
    lefts = [
        glyphs("A", "blocks", size=8, width=40, align=side)[0, 2] * 8
        for side in ("left", "center", "right")
    ]
    assert lefts == [0, 16, 32]
    assert measure("AB\r\nA\nA", 16, font="blocks", spacing=1.5) == (22, 80)


def test_each_character_comes_from_the_first_font_that_has_it():
    assert glyphs("A\u05d0C\u6f22", "blocks", "dejavu")[:, 0].tolist() == [0, 1, 1, 2]
    assert measure("Hi", font=["missing", "blocks"])[0] == measure("Hi")[0]


@pytest.mark.parametrize("names", [(), ("dejavu",), ("blocks",)])
def test_labels_in_bulk_are_as_if_shaped_one_by_one(names):
    chance, chosen = random.Random(2), fonts(*names)
    bits = [*"ABTVWafgijloty 017.,-/\t\u0416\u0434\u03a9\u0301\u05d0", "ffl", "AB"]
    texts = [Text(0, 0, "".join(chance.choices(bits, k=n % 6))) for n in range(600)]
    layout = chosen.lay_out(texts, lambda: None)
    assert len(chosen._blocks) < (500 if names == ("blocks",) else 300)
    rows = np.column_stack(layout[1:5])
    for index, text in enumerate(texts):
        block = chosen.block(text)
        assert rows[layout.owners == index] == pytest.approx(block.glyphs)
        assert (layout.widths[index], layout.heights[index]) == pytest.approx(block[2:])


@pytest.mark.parametrize("names", [(), ("dejavu",)])
def test_ligatures_and_wrapped_text_are_laid_out_in_bulk_as_if_one_by_one(names, monkeypatch):
    chance, chosen = random.Random(3), fonts(*names)
    bits = [
        "fluff",
        "final",
        "office",
        "AV",
        "To-",
        "f",
        "12",
        "y.",
        "!",
        "(a)",
        "\n",
        "\u00e9",
        *" " * 8,
    ]
    texts = [
        Text(
            *(0, 0, "".join(chance.choices(bits, k=n % 25))),
            width=chance.choice([0, chance.uniform(60, 200)]),
            anchor=chance.choice(["top_left", "center", "right"]),
            spacing=chance.choice([1, 1.5]),
            **chance.choice([{}, {"align": "left"}, {"align": "right"}]),
        )
        for n in range(500)
    ]
    alone, shape = [], chosen._set
    monkeypatch.setattr(chosen, "_set", lambda text: alone.append(text) or shape(text))
    expected = list(map(shape, texts))
    for _ in "new", "remembered":
        layout = chosen.lay_out(texts, lambda: None)
        assert len(alone) < 100  # those with a word wider than the text
        rows = np.column_stack(layout[1:5])
        for index, block in enumerate(expected):
            np.testing.assert_allclose(rows[layout.owners == index], block.glyphs, atol=1e-9)
            assert (layout.widths[index], layout.heights[index]) == pytest.approx(block[2:])
    widths = [chosen.block(text).width for text in texts]
    assert widths == pytest.approx([block.width for block in expected])


def test_text_that_always_changes_does_not_leak(monkeypatch):
    monkeypatch.setattr(family, "CACHED_CHARACTERS_MAX", 100)
    monkeypatch.setattr(labels, "PAIRS_MAX", 20)
    monkeypatch.setattr(words, "CHARACTERS_MAX", 100)
    chosen = fonts()
    for tick in range(300):
        chosen.lay_out([Text(0, 0, f"{tick}\t"), Text(0, 0, f"off{tick}")], lambda: None)
    assert 0 < len(chosen._pairs["Latn"]._words._known) < 15
    assert len(chosen._blocks) < 15
    assert len(chosen._pairs["Latn"]._keys) < 30


def test_only_measuring_loads_fonts():
    code = """import sys, tickwork as tw, tickwork.services.script.service
tw.Screen((9, 9)).text("a", (0, 0), font="b", width=5)
assert not {"uharfbuzz", "freetype", "bidi"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-P", "-c", code], check=True)


def described(files, path=FNT):
    return describe_font(path, Content(None, files).read)


@pytest.mark.parametrize("form", FORMS)
def test_descriptions(form):
    assert described(bitmap_font(form)) == "bitmap font, size 8, 3 characters"
    assert described(FILES, "fonts/dejavu.ttf").startswith("font, DejaVu Sans Book, ")


@pytest.mark.parametrize("form", ["text", "xml"])
def test_a_font_as_people_save_it(form):
    files = bitmap_font(form)
    files[FNT] = BOM_UTF8 + (
        files[FNT]
        .replace(b"\n", b"  \r\n\r\n ")
        .replace(b" x=", b"\tX = ")
        .replace(b"my blocks_0.png", b"C:\\art\\my blocks_0.PNG")
    )
    assert described(files) == "bitmap font, size 8, 3 characters"


@pytest.mark.parametrize(
    ("page", "channel", "expected"),
    [(np.full((8, 8), 99), 15, [99] * 4), (np.full((8, 8, 4), (1, 2, 3, 0)), 2, [2] * 4)],
)
def test_grey_and_packed_pages_are_coverage(page, channel, expected):
    files = bitmap_font(chars=[(*CHARS[0][:-1], channel)]) | {"fonts/my blocks_0.png": png(page)}
    assert open_font(FNT, files.get).ink(65, 0).pixels[0, 0].tolist() == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"xadvance=8", b"xadvance=nan", "line 5: xadvance: "),
        (b"width=4", b"width=40", "char 65: it reaches outside its page"),
        (b"page=1", b"page=7", "there is no page 7"),
        (b"_1.png", b"_1.tga", "page 1: .*Export the pages as PNG"),
        (b"my blocks_1", b"../../secret", "the game has no"),
        (b"common", b"rare", "not a BMFont file"),
    ],
)
def test_a_bad_bitmap_font_is_explained(old, new, message):
    with pytest.raises(ContentError, match=f"^{FNT}: .*{message}"):
        described(FILES | {FNT: FILES[FNT].replace(old, new)})


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"", "not a single"), (b"wOF2" + DEJAVU[4:], "not a single"), (DEJAVU[:9999], "cut short")],
    ids=["empty", "woff", "short"],
)
def test_a_bad_outline_font_is_explained(data, message):
    with pytest.raises(ContentError, match=message):
        described({"a.ttf": data}, "a.ttf")


def test_limits_come_before_decoding(monkeypatch):
    monkeypatch.setattr(outline, "FILE_BYTES_MAX", 1000)
    monkeypatch.setattr(bitmap, "PAGE_PIXELS_MAX", 79)
    monkeypatch.setattr(bitmap, "decode_image", None)
    for path in FNT, "fonts/dejavu.ttf":
        with pytest.raises(ContentError, match="the limit"):
            described(FILES, path)


@pytest.mark.parametrize("form", FORMS)
def test_any_damage_is_a_content_error_or_harmless(form):
    chance, files, refused = random.Random(3), bitmap_font(form), 0
    for _ in range(150):
        data = bytearray(files[FNT])
        data[chance.randrange(len(data))] = chance.randrange(256)
        try:
            described(files | {FNT: bytes(data[: chance.choice([None, None, 70])])})
        except ContentError:
            refused += 1
    assert refused > 50
