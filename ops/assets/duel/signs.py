"""A sign for each tag that cards have, so that a new card needs no picture, and a few more."""

from tickwork.ops.assets.duel.figures import mirrored
from tickwork.ops.assets.pixels import Pixels, drawn, outlined, stamp, standing

SIDE = 20
SWORD = """
    .............www
    ............wwsS
    ...........wwsSS
    ..........wwsSS.
    .........wwsSS..
    ........wwsSS...
    .......wwsSS....
    ..yY..wwsSS.....
    ..YyYwwsSS......
    ...YywsSS.......
    ....YyYS........
    ...bbYyY........
    ..bbB.YyY.......
    ybbB...YY.......
    YyB.............
    YYY.............
"""
# The left half of each, row by row.
HALVES = {
    "defence": """
        .....sw ssssswA swAAAAa sAAAAAy sAAAAAy sAAAyyy sAAAYYy SnAAAAy SnAAAAy .SnAAAy .SnnAAY
        ..SnnAA ...Snnn ....SSn ......S
    """,
    "healing": """
        ..rrr... .riiir.. riwwirrr riwirrrr riirrrrw rrrrrrrw Rrrrrwww .Rrrrwww ..Rrrrrw ...Rrrrw
        ....Rrrr .....Rrr ......RR .......R
    """,
    "poison": """
        .....ll .....bb ....sww .....sa .....sa ....sag ...sGgg ..sGggg .sGgwww sGGw##w sGGwwww
        seGGw#w seeGGGG .seeeee ..SSSSS
    """,
    "fire": """
        ......r .....rr .....ro ....roo .r..roY .r.rooY rrrroYY roroYYy rooYYyy roYYyyw roYYyww
        RoYYyww RroYyww .RroYyy ..RRroo
    """,
    "hex": """
        ...pppp ..pwwww .pwwwww Ppwwwww Ppwwwww Pp###pw Pp#r#pw Pp###pw .Pppww# ..PPpww ...Ppww
        ...Pw#w ...Pp#p ....PPP
    """,
    "boon": """
        ......w .....wy ....wyy ...wyyY ..wyyYY .wyyYYY wyyYYYY oooooYY ....oYY ....oYY .......
        ....oYy ....ooo ....... ....ooo
    """,
    "trap": """
        w....... sw...... Ss.w.... SSsw.... .SSs.w.. .kSSsw.. ..kSSs.. ...kSS.. ....kSSr ..kkkSrr
        .kSSSSSR kSssssss .kkkkkkk
    """,
    "relic": """
        ..yyyyyy YYYywwyy Y.YywyYY Y.YyyYYr Y.YYyYri .YoYYYYr ...oYYYY ....ooYY ......oY .......Y
        ......oY .....oYy ...ooYYy ...ooooo
    """,
    "insight": """
        ....AAA ..AAaaa .AAawwa .Aawwaa AAawaaa AAaaaaw AAAaaww nAAaaaw .nAAAaa .nnAAAA ..nnnnA
        ...YYYY ..YyYoo .ooYYYY
    """,
    "summon": """
        ...pppp ..p.... .p...aa p...aww p..awww p..aw#w p..aw#w p..awww P..Aaww P..AAaa .P.A.AA
        ..P.... ...PPPP
    """,
    "cleave": """
        ..w....y .ws....b wssS...b wssSS.YY wsssSSYy wsssSSYy wssSS.YY wssS...b .ws....b ..w....b
        .......b .......b .......b .......B .......Y ......Yy
    """,
    "bash": """
        ......w ......s ..w.Sss ...Ssww ..Sssww wsSssss ..kSSss ...kSSS ..s.kkk .....YY ......b
        ......b ......b ......B ......b .....Yy
    """,
    "war_banner": """
        ......y .....Yy Ybbbbbb .rrrrrr .Rriirr .Rrirry .Rrryyy .RrrrYy .Rrrrry .Rrrrrr .RRrrRR
        .RRrR.b .RRR..b .YY...b ......b ......B
    """,
    "cauldron": """
        ...g.... .......g .....g.. ..Ggggww SSSSssss .kkkkkkk .kSSkkkk kSsSkkkk kSSkkkkk kSkkkkkk
        .kkkkkkk ..kkkkkk ..k.o..o .kk.YoYy ...BbBbb
    """,
    "miasma": """
        ......gg ....gggw ..ggGggg .gwgGGgg GggggGGG GGgg##gg eGGG##Gg .eGGGGGG ..eeGG#G ....eeee
        ..g..... ..G..g.. .....G.g .......G
    """,
    "drain": """
        .....r .....r ....rr ....ri ...rir ..riir .riwir .riirr Rrirrr Rrrrrr RRrrrr .RRrrr ..RRRR
    """,
    "back": """
        .......y ......yY .....yY. ....yY.. ...yY..p ..yY..pP .yY..pPv yY..pPvw oY..pPvw .oY..PPv
        ..oY..PP ...oY..P ....oY.. .....oY. ......oY .......o
    """,
}


def _centred(part: Pixels) -> Pixels:
    image = standing(part[:0], SIDE, SIDE)
    return stamp(image, part, (SIDE - part.shape[1]) // 2, (SIDE - len(part)) // 2)


def images() -> dict[str, Pixels]:
    signs = {name: mirrored(half) for name, half in HALVES.items()}
    signs["attack"] = outlined(drawn(SWORD))
    signs["flurry"] = stamp(signs["attack"].copy(), signs["attack"][:, ::-1], 0, 0)
    signs["bulwark"] = mirrored(HALVES["defence"], A="828cb0", a="c3cce0", n="4a4d73")
    signs["aegis"] = mirrored(HALVES["defence"], A="ffb938", n="f5762a", y="fff8e7", Y="fff8e7")
    signs["shield_slam"] = mirrored(HALVES["defence"], A="e8434f", a="ffa3b8", n="9c2a4d")
    signs["fester"] = mirrored(HALVES["hex"], p="a5e35b", P="54b34d")
    signs["elixir"] = mirrored(
        HALVES["poison"].replace("#", "w"), g="ffa3b8", G="e8434f", e="9c2a4d"
    )
    signs["counterspell"] = mirrored(HALVES["trap"], s="d9a3f7", S="9460d1", k="533487")
    return {f"signs/{name}": _centred(sign) for name, sign in signs.items()}
