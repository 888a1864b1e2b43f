"""The champions and the minions. Each is drawn as its left half."""

import numpy as np

from tickwork.ops.assets.pixels import Pixels, drawn, outlined, stamp, standing

KNIGHT = """
    ..........ri
    .........rri
    .........Rrr
    ..........Rr
    ........ssww
    .......sswws
    ......Sssssy
    ......Sssssy
    ......SYYYYy
    ......S#####
    ......S#aa##
    ......SSsss#
    ......kSs#s#
    ..sww..kSsss
    .sswwsYkkSSS
    SsssssYnnkkk
    SSsssSYAAAAy
    kYYYYYnAAAAy
    RkSSknnAAyyy
    RkSsknnAAAAy
    RkSsknnnAAAy
    RkSSkRnnnAAA
    RssssRBBBBYy
    RSssSRnnAAAA
    RRSSRRnnAAAA
    RRRRRkSSnnAA
    RRRRRkSsSnnn
    RRRRRkSsSkRR
    .RRRRkSsSkRR
    ....kSssSk..
    ...kSSSSSk..
"""
WITCH = """
    ...........p
    ..........Pp
    ..........Pp
    .........PPp
    .........PPP
    ........vPPP
    ........vPPP
    .......vYYYy
    .....vvvPPPP
    .vvPPPPPPppp
    ..vvvvvvvvvv
    .....oottttt
    ....ooYt##cc
    ....oYotgwcc
    ....oYoccccc
    ...ooYotcccR
    ...oYoootccc
    ..ooYovvvvtt
    ..oovvPPPvGg
    ..ovPPPpPPvG
    ..vPPvPPpPPv
    .vPPPvPPPPPv
    .vPPPvBBBBYy
    .vvvvvPPPPve
    ..cc.vPPpPve
    ..tc.vPPpPve
    ....vPPpPPvG
    ....vPPpPveG
    ...vPPpPPveG
    ..vPPPPPPveG
    ..vYYYYYYvee
"""
SWORD = "..w ..w " + ".sw " * 13 + "YYy BYY ..B ..b ..B .Yy"
STAFF = "..g .gw gGg .GG b.e bb. .bb " + "..b " * 22
SQUIRE = """
    ......ss
    .....sww
    ....Ssss
    ...SSSSS
    ....Bccc
    ....c#cc
    ....tccc
    ..YYYYYY
    .sYnAAAy
    sSYnAAAy
    SkYnAyyy
    cc.YnAAy
    ...YnnAy
    ....YnnA
    ....kYYn
    ...BB..Y
"""
IMP = """
    ...c.....
    ...cc....
    ....ctrrr
    ..r.rrrii
    ..rrrrrrr
    v..Ry#rrr
    vv.Ryyrrr
    vPv.Rr#w#
    vPPv.RR##
    vPPvRrrrr
    vPvRrRrii
    v.vRrRrri
    ...cRRrrr
    .....RrRR
    .....Rr..
    ....cRR..
"""
DRAKE = """
    ........c...
    Y.......cc..
    eY.......cGG
    eGY.....GGgg
    eGoY....Gy#G
    eoGoY...eGGg
    eooGoY...eGg
    eoooGoY..e#G
    eooooGGe.ewr
    eoYooeGGeeeG
    eY.YoeGGGGyy
    Y...YeGgGGYY
    .....eeGGGyy
    .....ceeGGYY
    .......eGGyy
    ......eGGeYY
    .....eGGGe.e
    ....cecec...
"""
# For a minion that has no picture of its own.
WISP = """
    .......a
    ......aa
    ....a.aw
    ....aaww
    ...aawww
    ..Aawwww
    ..Aaw#ww
    ..Aaw#ww
    ..Aawwww
    ..AAaww#
    ..nAAaaa
    ..nAAAAa
    ..n.nA.A
    ....n..n
"""


def mirrored(half: str, **recolored: str) -> Pixels:
    """Outlined, and a little darker on the right, away from the light."""
    left = drawn(half, **recolored)
    right = left[:, ::-1].copy()
    right[..., :3] = right[..., :3] * 0.88
    return outlined(np.hstack([left, right]))


def champion(half: str, weapon: str, top: int) -> Pixels:
    return stamp(standing(mirrored(half), 36, 34), mirrored(weapon), 3, top)


def images() -> dict[str, Pixels]:
    minions = {"squire": SQUIRE, "imp": IMP, "drake": DRAKE, "minion": WISP}
    return {
        "knight": champion(KNIGHT, SWORD, 4),
        "witch": champion(WITCH, STAFF, 3),
        **{name: mirrored(half) for name, half in minions.items()},
    }
