"""A duck for the lake, and a bird for the sky."""

import numpy as np

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.beasts import BLACK, SIDES, add_pair, eyes, paired
from tickwork.ops.assets.valley.glb import Model
from tickwork.ops.assets.valley.mesh import join
from tickwork.ops.assets.valley.rig import Clip, Move, Moves, Rig, Station, pulse, wave

GREY, GREEN, BROWN, WHITE = "aaa59a", "1e6244", "54382a", "ece8de"
DUCK: list[Station] = [
    (0, 0.13, -0.28, 0, 0, WHITE, "body"),
    (0, 0.08, -0.2, 0.055, 0.035, BLACK, "body"),
    (0, 0.04, -0.1, 0.1, 0.075, GREY, "body"),
    (0, 0.03, 0.04, 0.11, 0.09, GREY, "body"),
    (0, 0.04, 0.15, 0.08, 0.075, BROWN, "body"),
    (0, 0.045, 0.2, 0, 0, BROWN, "body"),
]
DUCK_NECK: list[Station] = [
    (0, 0.06, 0.12, 0.05, 0.05, BROWN, "body"),
    (0, 0.135, 0.14, 0.03, 0.032, WHITE, "body"),
    (0, 0.155, 0.14, 0.028, 0.03, GREEN, "head"),
    (0, 0.21, 0.16, 0.036, 0.045, GREEN, "head"),
    (0, 0.215, 0.205, 0.024, 0.026, GREEN, "head"),
    (0, 0.2, 0.23, 0.018, 0.011, "d8b030", "head"),
    (0, 0.19, 0.275, 0.018, 0.005, "d8b030", "head"),
    (0, 0.19, 0.28, 0, 0, "d8b030", "head"),
]
DUCK_WING: list[Station] = [
    (0.07, 0.07, 0.1, 0, 0, GREY, "body"),
    (0.075, 0.085, 0, 0.04, 0.04, "7d7060", "body"),
    (0.06, 0.1, -0.11, 0.03, 0.028, "665848", "body"),
    (0.025, 0.125, -0.21, 0, 0, BROWN, "body"),
]
BIRD: list[Station] = [
    (0, 0, -0.4, 0.09, 0.003, BROWN, "body"),
    (0, 0, -0.18, 0.04, 0.025, BROWN, "body"),
    (0, 0, 0.03, 0.07, 0.065, "7d6650", "body"),
    (0, 0.015, 0.2, 0.036, 0.036, WHITE, "body"),
    (0, 0, 0.3, 0, 0, "d8b030", "body"),
]
# A wing runs along x, so its first radius is its thickness.
BIRD_WING: list[Station] = [
    (0.02, 0.02, 0, 0.02, 0.11, BROWN, "body"),
    (0.16, 0.02, 0.02, 0.014, 0.125, BROWN, "{} wing"),
    (0.36, 0.02, 0.05, 0.01, 0.12, "7d6650", "{} wing"),
    (0.58, 0.02, 0, 0.006, 0.085, BROWN, "{} tip"),
    (0.78, 0.02, -0.1, 0, 0, BLACK, "{} tip"),
]


def paddling(share: float) -> Moves:
    return {
        "body": Move(wave(share * 2) * 0.04, roll=wave(share) * 0.04),
        "head": Move(wave(share * 2, 0.2) * 0.08, wave(share) * 0.5),
    }


def dabbling(share: float) -> Moves:
    down = pulse(share, 0.05, 0.8, 0.15)
    return {"body": Move(down * 1.3, roll=wave(share * 5) * 0.1 * down), "head": Move(down * 0.5)}


def duck() -> Model:
    swim = Clip(3, paddling)
    rig = Rig(
        clips={"idle": swim, "graze": Clip(3, dabbling, 31), "walk": swim, "run": Clip(1, paddling)}
    )
    rig.add("body", "", (0, 0.02, 0))
    rig.add("head", "body", (0, 0.14, 0.14))
    parts = [rig.limb(DUCK, 10, 2), rig.limb(DUCK_NECK, 8, 2), paired(rig, DUCK_WING, 6)]
    return Model([[(join([*parts, eyes(rig, 0.03, 0.225, 0.18, 0.006)]), surfaces.PLAIN)]], rig)


def flying(share: float) -> Moves:
    """A few beats, and then a glide."""
    effort, moves = pulse(share, 0, 0.55, 0.08), {}
    for side, sign in SIDES.items():
        moves[f"{side} wing"] = Move(roll=sign * (0.2 + wave(share * 8) * 0.6 * effort))
        moves[f"{side} tip"] = Move(roll=sign * (wave(share * 8, 0.2) * 0.5 * effort - 0.25))
    return moves


def bird() -> Model:
    rig = Rig(clips={"fly": Clip(4, flying, 65)})
    rig.add("body", "", np.zeros(3))
    add_pair(rig, "body", {"wing": (0.05, 0.02, 0), "tip": (0.4, 0.02, 0.04)})
    whole = join([rig.limb(BIRD, 6, 2), paired(rig, BIRD_WING, 4)])
    return Model([[(whole, surfaces.PLAIN)]], rig)


def models() -> dict[str, Model]:
    return {"duck": duck(), "bird": bird()}
