"""A pixel font in BMFont's format, and the logo."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from tickwork.ops.assets.files import write_image
from tickwork.ops.assets.pixels import (
    Pixels,
    blank,
    drawn,
    fill,
    grid,
    outlined,
    rgba,
    shaded,
    shifted,
    stamp,
)

# Each block has its characters, and then their shapes in the same order.
GLYPHS = {
    "ABCDEFGHIJKLMN": """
        .ww. www. .ww. www. wwww wwww .ww. w..w www ...w w..w w... w...w w...w
        w..w w..w w..w w..w w... w... w..w w..w .w. ...w w..w w... ww.ww ww..w
        w..w w..w w... w..w w... w... w... w..w .w. ...w w.w. w... w.w.w ww..w
        wwww www. w... w..w www. www. w.ww wwww .w. ...w ww.. w... w.w.w w.w.w
        w..w w..w w... w..w w... w... w..w w..w .w. ...w w.w. w... w...w w..ww
        w..w w..w w..w w..w w... w... w..w w..w .w. w..w w..w w... w...w w..ww
        w..w www. .ww. www. wwww w... .www w..w www .ww. w..w wwww w...w w...w
    """,
    "OPQRSTUVWXYZ": """
        .ww. www. .ww. www. .www wwwww w..w w...w w...w w...w w...w wwww
        w..w w..w w..w w..w w... ..w.. w..w w...w w...w w...w w...w ...w
        w..w w..w w..w w..w w... ..w.. w..w w...w w...w .w.w. .w.w. ..w.
        w..w www. w..w www. .ww. ..w.. w..w w...w w.w.w ..w.. ..w.. .w..
        w..w w... w..w w.w. ...w ..w.. w..w .w.w. w.w.w .w.w. ..w.. w...
        w..w w... w.w. w..w ...w ..w.. w..w .w.w. ww.ww w...w ..w.. w...
        .ww. w... .w.w w..w www. ..w.. .ww. ..w.. w...w w...w ..w.. wwww
    """,
    "abcdefghijklmn": """
        .... w... ... ...w .... .ww .... w... w .w w... w. ..... ....
        .... w... ... ...w .... w.. .... w... . .. w... w. ..... ....
        .ww. www. .ww .www .ww. www .www www. w .w w..w w. wwww. www.
        ...w w..w w.. w..w w..w w.. w..w w..w w .w w.w. w. w.w.w w..w
        .www w..w w.. w..w wwww w.. w..w w..w w .w ww.. w. w.w.w w..w
        w..w w..w w.. w..w w... w.. w..w w..w w .w w.w. w. w.w.w w..w
        .www www. .ww .www .www w.. .www w..w w .w w..w .w w.w.w w..w
        .... .... ... .... .... ... ...w .... . .w .... .. ..... ....
        .... .... ... .... .... ... .ww. .... . w. .... .. ..... ....
    """,
    "opqrstuvwxyz": """
        .... .... .... ... .... ... .... ..... ..... .... .... ....
        .... .... .... ... .... .w. .... ..... ..... .... .... ....
        .ww. www. .www w.w .www www w..w w...w w...w w..w w..w wwww
        w..w w..w w..w ww. w... .w. w..w w...w w.w.w w..w w..w ...w
        w..w w..w w..w w.. .ww. .w. w..w .w.w. w.w.w .ww. w..w .ww.
        w..w w..w w..w w.. ...w .w. w..w .w.w. w.w.w w..w w..w w...
        .ww. www. .www w.. www. ..w .www ..w.. .w.w. w..w .www wwww
        .... w... ...w ... .... ... .... ..... ..... .... ...w ....
        .... w... ...w ... .... ... .... ..... ..... .... .ww. ....
    """,
    "0123456789": """
        .ww. ..w. .ww. www. w..w wwww .ww. wwww .ww. .ww.
        w..w .ww. w..w ...w w..w w... w... ...w w..w w..w
        w..w ..w. ...w ...w w..w www. w... ...w w..w w..w
        w..w ..w. ..w. .ww. wwww ...w www. ..w. .ww. .www
        w..w ..w. .w.. ...w ...w ...w w..w ..w. w..w ...w
        w..w ..w. w... ...w ...w w..w w..w .w.. w..w ...w
        .ww. .www wwww www. ...w .ww. .ww. .w.. .ww. .ww.
    """,
    " .,:!?'-+/%()<>": """
        .. . .. . w www. w ... ... ..w ww..w .w w. ... ...
        .. . .. . w ...w w ... ... ..w ww..w w. .w ..w w..
        .. . .. w w ...w . ... .w. .w. ...w. w. .w .w. .w.
        .. . .. . w .ww. . www www .w. ..w.. w. .w w.. ..w
        .. . .. . w .w.. . ... .w. .w. .w... w. .w .w. .w.
        .. . .. w . .... . ... ... w.. w..ww w. .w ..w w..
        .. w .w . w .w.. . ... ... w.. w..ww .w w. ... ...
        .. . w. . . .... . ... ... ... ..... .. .. ... ...
    """,
}
# The strokes of W, i, c and k. The game sets a flame on the i.
LOGO = [
    [(10, 14), (19, 52), (31, 28), (43, 52), (52, 14)],
    [(69, 32), (69, 52)],
    [(105, 33), (98, 30), (91, 32), (86, 38), (86, 45), (91, 51), (98, 53), (105, 50)],
    [(122, 12), (122, 52)],
    [(140, 29), (124, 41), (142, 52)],
]


def write_font(path: Path) -> None:
    page, lines, left = blank(512, 11), [], 0
    for characters, art in GLYPHS.items():
        rows = [row.split() for row in art.strip().splitlines()]
        for character, shape in zip(characters, zip(*rows, strict=True), strict=True):
            glyph = outlined(drawn(" ".join(shape), w="ffffff"))
            stamp(page, glyph, left, 0)
            height, width = glyph.shape[:2]
            lines.append(
                f"char id={ord(character)} x={left} y=0 width={width} height={height} "
                f"xoffset=-1 yoffset=1 xadvance={width - 1} page=0 chnl=15"
            )
            left += width
    write_image(path.with_suffix(".png"), page)
    head = [
        f'info face="{path.stem}" size=10 unicode=1',
        "common lineHeight=12 base=9 scaleW=512 scaleH=11 pages=1 packed=0",
        f'page id=0 file="{path.stem}.png"',
        f"chars count={len(lines)}",
    ]
    path.write_text("\n".join([*head, *lines, ""]))


def logo() -> Pixels:
    """Letters of wax, which has run down over gold."""
    plate = Image.new("1", (152, 66))
    pen = ImageDraw.Draw(plate)
    for stroke in LOGO:
        pen.line(stroke, 1, 11)
        for point in stroke:
            pen.circle(point, 5, 1)
    letters, image = np.array(plate), blank(*plate.size)
    x, y = grid(image)
    for down in range(1, 5):
        image[shifted(letters, 0, down)] = rgba("R")
    fill(image, letters, shaded((y - 24) / 36, "y Y o", 0.6))
    drips = 31 + 7 * np.maximum(np.sin(x * 0.75) * np.sin(x * 0.21 + 1), -0.1)
    image[letters & (y < drips + 1)] = rgba("o")
    image[letters & (y < drips)] = rgba("w")
    image[letters & (y < drips) & ~shifted(letters, -2, -1)] = rgba("c")
    image[23:27, 69] = rgba("#")
    return outlined(outlined(image))
