"""How a card looks. All that is on it comes from the rules."""

from typing import NamedTuple
from zlib import crc32

from design import ENERGY, FAINT, GOLD, INK, NIGHT, PICTURES, SIGNS, TINTS, kind_of

import tickwork as tw

WIDE, HIGH = 112, 152
Point = tuple[float, float]


class Face(NamedTuple):
    title: str
    text: str
    tags: tuple[str, ...]
    price: str


def face_of(view: tw.Rules, grant: tw.rules.Ability | tw.kit.Row) -> Face:
    takes_x = any(each.name == "X" for each in view.takes(grant.ability))
    price = "X" if takes_x else str(sum(grant.price.values()))
    return Face(grant.title, grant.text, tuple(grant.tags), price)


def face_of_item(view: tw.Rules, item: tw.Entity) -> Face:
    """For one that is in no hand, and so on no bar."""
    grants = view.abilities(item)
    return face_of(view, grants[0]) if grants else Face(view.archetype(item), "", (), "")


def draw_face(
    screen: tw.Screen, face: Face, at: Point, scale: float = 1, rim: str = "", dim: bool = False
) -> None:
    """`at` is its middle."""

    def place(x: float, y: float) -> Point:
        return at[0] + x * scale, at[1] + y * scale

    def plate(y: float, wide: float, high: float, color: str, radius: float, edge: int = 0) -> None:
        size = wide * scale, high * scale
        screen.rect(place(0, y), size, color, "center", radius=radius * scale, outline=edge)

    kind = kind_of(face.tags)
    tint = TINTS.get(kind, "#6a6488")
    plate(3, WIDE + 6, HIGH + 6, "#00000070", 11)
    plate(0, WIDE, HIGH, tint, 8)
    plate(-36, WIDE - 10, 70, "#120f20b8", 5)
    plate(46, WIDE - 10, 50, "#f4e9d0", 5)
    screen.circle(place(0, -36), 31 * scale, f"{tint}70")
    if image := PICTURES.get(face.title) or SIGNS.get(kind):
        screen.image(image, place(0, -36), 3 * scale, anchor="center")
    else:
        _sigil(screen, face.title, place(0, -36), 7 * scale)
    size = _fitting(screen, face.title, 15, 20)
    screen.text(face.title, place(0, 10), size * scale, INK, "center", width=(WIDE - 14) * scale)
    size = _fitting(screen, face.text, 13, 50)
    with screen.clip(place(-WIDE / 2, 21), (WIDE * scale, 50 * scale)):
        wide = (WIDE - 14) * scale
        screen.text(
            face.text, place(0, 46), size * scale, "#2a2140", "center", width=wide, spacing=0.85
        )
    plate(0, WIDE, HIGH, rim or "#ffffff30", 8, 3 if rim else 1)
    if face.price:
        draw_price(screen, face.price, place(-WIDE / 2 + 11, -HIGH / 2 + 11), 14 * scale)
    if dim:
        plate(0, WIDE + 6, HIGH + 6, "#0d0a1888", 11)


def draw_price(screen: tw.Screen, price: str, at: Point, radius: float) -> None:
    screen.circle(at, radius, NIGHT)
    screen.circle(at, radius * 0.86, ENERGY)
    screen.text(price, at, radius * 1.35, NIGHT, "center")


def draw_back(screen: tw.Screen, at: Point, scale: float, count: str = "") -> None:
    size = WIDE * scale, HIGH * scale
    screen.rect(at, size, "#35275e", "center", radius=4)
    screen.rect(at, size, f"{GOLD}90", "center", radius=4, outline=1)
    if count:
        screen.text(count, at, 20, INK, "center")
    else:
        screen.image("signs/back", at, 4.5 * scale, anchor="center")


def draw_pile(screen: tw.Screen, name: str, count: object, at: Point) -> None:
    draw_back(screen, at, 0.34, str(count))
    screen.text(name, (at[0], at[1] + 28), 12, FAINT, "top")


def _fitting(screen: tw.Screen, text: str, size: int, high: float) -> int:
    while size > 8 and screen.measure(text, size, width=WIDE - 14, spacing=0.85)[1] > high:
        size -= 1
    return size


def _sigil(screen: tw.Screen, name: str, at: Point, cell: float) -> None:
    """A card of no known kind gets a pattern of its own, from its name."""
    bits = crc32(name.encode())
    for number in range(28):
        for side in (-1, 1) if bits >> number & 1 else ():
            middle = at[0] + side * (number % 4) * cell, at[1] + (number // 4 - 3) * cell
            screen.rect(middle, (cell, cell), GOLD, "center")
