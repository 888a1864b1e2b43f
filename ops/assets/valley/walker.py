"""The player: someone in an ochre coat and a felt hat, with a pack and a bedroll, and a friend."""

from functools import partial

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.beasts import SIDES, add_pair, eyes, paired
from tickwork.ops.assets.valley.glb import Model
from tickwork.ops.assets.valley.mesh import TAU, Mesh, ball, curve, join, lathe, linear, tube
from tickwork.ops.assets.valley.rig import Clip, Move, Moves, Rig, Station, pulse, wave

COAT, TROUSERS, LEATHER, SKIN = "b87f34", "3f4a52", "4f3524", "b98a6c"
PACK, WOOL, HAIR = "5c6644", "9a3a2a", "3e2a1e"

TORSO: list[Station] = [
    (0, 0.84, 0, 0, 0, TROUSERS, "hips"),
    (0, 0.83, 0, 0.195, 0.14, COAT, "hips"),
    (0, 0.95, 0, 0.185, 0.135, COAT, "hips"),
    (0, 1.1, 0, 0.165, 0.12, COAT, "chest"),
    (0, 1.3, 0.005, 0.19, 0.135, COAT, "chest"),
    (0, 1.42, -0.005, 0.185, 0.105, COAT, "chest"),
    (0, 1.48, 0, 0.08, 0.075, COAT, "chest"),
    (0, 1.51, 0.005, 0.082, 0.085, WOOL, "chest"),
    (0, 1.55, 0.005, 0.04, 0.04, WOOL, "head"),
]
LEG: list[Station] = [
    (0.085, 0.96, 0, 0.08, 0.09, TROUSERS, "hips"),
    (0.095, 0.78, 0.005, 0.088, 0.098, TROUSERS, "{} thigh"),
    (0.1, 0.56, 0.015, 0.066, 0.072, TROUSERS, "{} thigh"),
    (0.1, 0.45, 0.005, 0.062, 0.068, TROUSERS, "{} shin"),
    (0.1, 0.3, -0.005, 0.06, 0.066, TROUSERS, "{} shin"),
    (0.1, 0.26, -0.005, 0.057, 0.062, "b5a88c", "{} shin"),
    (0.1, 0.21, -0.005, 0.054, 0.06, LEATHER, "{} shin"),
    (0.1, 0.05, -0.005, 0.048, 0.06, LEATHER, "{} foot"),
]
BOOT: list[Station] = [
    (0.1, 0.045, -0.08, 0, 0, LEATHER, "{} foot"),
    (0.1, 0.05, -0.055, 0.048, 0.052, LEATHER, "{} foot"),
    (0.1, 0.055, 0.05, 0.054, 0.057, LEATHER, "{} foot"),
    (0.105, 0.038, 0.155, 0.048, 0.038, LEATHER, "{} foot"),
    (0.105, 0.03, 0.19, 0, 0, LEATHER, "{} foot"),
]
ARM: list[Station] = [
    (0.15, 1.44, 0, 0.03, 0.04, COAT, "chest"),
    (0.205, 1.37, 0, 0.062, 0.068, COAT, "{} arm"),
    (0.24, 1.18, -0.01, 0.052, 0.057, COAT, "{} arm"),
    (0.25, 1.08, -0.005, 0.05, 0.053, COAT, "{} forearm"),
    (0.255, 0.92, 0.015, 0.04, 0.043, COAT, "{} forearm"),
    (0.255, 0.9, 0.015, 0.024, 0.03, SKIN, "{} forearm"),
    (0.25, 0.83, 0.025, 0.026, 0.043, SKIN, "{} forearm"),
    (0.24, 0.77, 0.03, 0, 0, SKIN, "{} forearm"),
]
RUCKSACK: list[Station] = [
    (0, 0.99, -0.21, 0, 0, LEATHER, "chest"),
    (0, 1.01, -0.21, 0.15, 0.095, LEATHER, "chest"),
    (0, 1.1, -0.22, 0.175, 0.12, PACK, "chest"),
    (0, 1.28, -0.22, 0.165, 0.11, PACK, "chest"),
    (0, 1.31, -0.22, 0.175, 0.122, "474f34", "chest"),
    (0, 1.41, -0.21, 0.15, 0.1, "474f34", "chest"),
    (0, 1.44, -0.2, 0, 0, PACK, "chest"),
]


def head(rig: Rig) -> Mesh:
    crown = [(0.112, 0.02), (0.108, 0.05), (0.098, 0.11), (0.06, 0.13), (0, 0.12)]
    hat = lathe([(0, 0), (0.2, -0.012), (0.205, -0.002), *crown], 14).scaled((0.92, 1, 1.05))
    band = lathe([(0.116, 0.018), (0.112, 0.05)], 14).scaled((0.92, 1, 1.05))
    worn = join([hat.tinted(linear("6e5a40")), band.tinted(linear(HAIR))]).turned(0, 0.08)
    parts = [
        ball((0.082, 0.112, 0.095), 12).moved((0, 1.63, 0.015)).tinted(linear(SKIN)),
        ball((0.014, 0.024, 0.02), 6).moved((0, 1.62, 0.108)).tinted(linear(SKIN)),
        ball((0.092, 0.1, 0.09), 10).moved((0, 1.64, -0.012)).tinted(linear(HAIR)),
        worn.moved((0, 1.69, 0.005)),
    ]
    return join([join(parts).bound(rig.index("head")), eyes(rig, 0.032, 1.65, 0.095, 0.009)])


def gear(rig: Rig) -> Mesh:
    roll = lathe(
        [(0, -0.24), (0.07, -0.25), (0.08, -0.22), (0.08, 0.22), (0.07, 0.25), (0, 0.24)], 10
    )
    parts = [roll.turned(TAU / 4, TAU / 4).moved((0, 1.49, -0.23)).tinted(linear(WOOL))]
    for sign in SIDES.values():
        over = [(1.1, 0.1), (1.32, 0.125), (1.46, 0.03), (1.47, -0.1), (1.57, -0.22)]
        down = [(1.48, -0.315), (1.3, -0.33), (1.12, -0.32)]
        strap = curve([(sign * 0.1, y, z) for y, z in over + down], 22)
        parts.append(tube(strap, [(0.018, 0.007)], 4).tinted(linear(LEATHER)))
        parts.append(
            ball((0.045, 0.09, 0.065)).moved((sign * 0.18, 1.14, -0.22)).tinted(linear(PACK))
        )
    return join(parts).bound(rig.index("chest"))


def standing(share: float) -> Moves:
    breath = wave(share * 2)
    return {
        "chest": Move(0.03 + breath * 0.012),
        "head": Move(-0.04, pulse(share, 0.1, 0.45, 0.1) * 0.5 - pulse(share, 0.6, 0.9, 0.1) * 0.4),
        "left forearm": Move(-0.2 - breath * 0.02),
        "right forearm": Move(-0.25 - breath * 0.02),
    }


def striding(swing: float, haste: float, share: float) -> Moves:
    bob = wave(share * 2, -0.25 + haste * 0.5) * (0.022 + haste * 0.02) - 0.025
    moves = {
        "hips": Move(0.03 + haste * 0.08, wave(share) * 0.08, shift=(0, bob, 0)),
        "chest": Move(0.05 + haste * 0.12, wave(share) * -0.18),
        "head": Move(-0.06 - haste * 0.15, wave(share) * 0.1),
    }
    for side, lag in (("left", 0), ("right", 0.5)):
        back, lift = wave(share, lag), max(0.0, wave(share, lag + 0.18))
        moves[f"{side} thigh"] = Move(back * swing - 0.12 - lift * 0.2 - haste * 0.15)
        moves[f"{side} shin"] = Move(0.12 + lift * (0.95 + haste * 0.7) + haste * 0.2)
        moves[f"{side} foot"] = Move(back * 0.1)
        moves[f"{side} arm"] = Move(-back * swing * 0.9)
        moves[f"{side} forearm"] = Move(-0.35 - haste - max(0.0, back) * 0.3)
    return moves


def gathering(share: float) -> Moves:
    low, reach = pulse(share, 0, 1, 0.35), pulse(share, 0.15, 0.7, 0.25)
    moves = {
        "hips": Move(0.4 * low, shift=(0, -0.37 * low**2, -0.16 * low)),
        "chest": Move(0.5 * low, 0.2 * reach),
        "right arm": Move(-0.7 * low - 0.7 * reach),
        "right forearm": Move(-0.9 * low + 0.8 * reach),
        "left arm": Move(-0.5 * low),
        "left forearm": Move(-0.9 * low),
    }
    for side in SIDES:
        bends = {"thigh": -1.65, "shin": 1.95, "foot": -0.7}
        moves |= {f"{side} {bone}": Move(bend * low) for bone, bend in bends.items()}
    return moves


def sitting(share: float) -> Moves:
    """On a log, with hands held out to the fire."""
    breath = wave(share * 2)
    moves = {
        "hips": Move(0.1, shift=(0, -0.43, -0.2)),
        "chest": Move(0.22 + breath * 0.015),
        "head": Move(-0.15 - pulse(share, 0.5, 0.9, 0.12) * 0.45),
    }
    bends = {"thigh": -1.55, "shin": 1.2, "foot": 0.25, "arm": -0.65, "forearm": -1 - breath * 0.04}
    return moves | {f"{side} {bone}": Move(bend) for side in SIDES for bone, bend in bends.items()}


def recoloured(stations: list[Station], coat: str) -> list[Station]:
    return [(*s[:5], coat if s[5] == COAT else s[5], s[6]) for s in stations]


def person(coat: str, has_pack: bool, clips: dict[str, Clip]) -> Model:
    rig = Rig(clips=clips)
    rig.add("hips", "", (0, 0.92, 0))
    rig.add("chest", "hips", (0, 1.06, 0))
    rig.add("head", "chest", (0, 1.52, 0))
    add_pair(rig, "chest", {"arm": (0.2, 1.39, 0), "forearm": (0.245, 1.13, -0.01)})
    add_pair(
        rig, "hips", {"thigh": (0.09, 0.9, 0), "shin": (0.1, 0.5, 0.01), "foot": (0.1, 0.09, 0)}
    )
    parts = [rig.limb(recoloured(TORSO, coat), 14, 2), head(rig)]
    parts += [paired(rig, limb) for limb in (LEG, BOOT, recoloured(ARM, coat))]
    if has_pack:
        parts += [rig.limb(RUCKSACK, 12, 2), gear(rig)]
    return Model([[(join(parts), surfaces.fur())]], rig)


def models() -> dict[str, Model]:
    clips = {
        "idle": Clip(8, standing, 41),
        "walk": Clip(0.9, partial(striding, 0.48, 0)),
        "run": Clip(0.64, partial(striding, 0.75, 1)),
        "gather": Clip(1, gathering),
        "sit": Clip(8, sitting, 33),
    }
    friend = person("4f7486", False, {"sit": clips["sit"]})
    return {"walker": person(COAT, True, clips), "friend": friend}
