"""The mages, a robe for each seat, and what flies or lies about."""

from tickwork.ops.assets.duel.figures import mirrored
from tickwork.ops.assets.pixels import Pixels, drawn, outlined

MAGE = """
    ....11..........
    ...3221.........
    .....221........
    ....32221.......
    ....322221......
    ...3YyyyyY1.....
    .33222222211.bb.
    3333333332222.b.
    ...B#######..yYy
    ...##w##w##..ywy
    ...##y##y##..YyY
    ...3#######...b.
    ..32111111122cb.
    ..322222222233b.
    ..33YYYyYYY...b.
    ..332221222...b.
    .3332221222...b.
    .33322212221..b.
    ...BB...BB....B.
"""
# The light, the body and the shade of each robe.
ROBES = (
    ("9cf0f5", "45aee6", "2f62b8"),
    ("ffa3b8", "e8434f", "9c2a4d"),
    ("d2f58a", "6cc24a", "2a7550"),
    ("f0c8ff", "b673ee", "6a3cab"),
)
# The left half of each, row by row.
HALVES = {
    "heart": ".rrr.. riwir. riirrr rrrrrr Rrrrrr .Rrrrr ..Rrrr ...Rrr ....RR",
    "star": ".....y .....y ....yw yyyyyw .Yyyww ..Yyyy ..Yyyy .YYYoo .Yo... .o....",
    "owl": "l..... bllbbb bwwwbb bw#wbb bwwwbY Bbbbbo Bbclcl Bblclc .Bbclc ..Y.Y.",
    "ghost": "...sss ..swww .swwww .sw#ww .sw#ww .swwww sswww# sswwww .sswww .ss.ss .s...s",
    "bomb": "..oo .oYY oYyy oYyw oYyw oYyy .oYY ..oo",
    "shard": "....a ...aw .A.aw ..aww aawww aawww ..aww .A.aw ...aw ....a",
}


def images() -> dict[str, Pixels]:
    things = {name: mirrored(half) for name, half in HALVES.items()}
    return things | {
        f"mage_{seat}": outlined(drawn(MAGE, **dict(zip("123", robe, strict=True))))
        for seat, robe in enumerate(ROBES)
    }
