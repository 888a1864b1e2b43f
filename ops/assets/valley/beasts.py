"""The deer and the rabbit."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tickwork.ops.assets.valley import surfaces
from tickwork.ops.assets.valley.glb import Model
from tickwork.ops.assets.valley.mesh import Mesh, ball, curve, join, linear, mix, smooth, tube
from tickwork.ops.assets.valley.rig import Clip, Move, Moves, Rig, Station, pulse, wave

COAT, DARK, CREAM, BLACK = "b08658", "806448", "e2d4b8", "1c1714"
FUR = "8c7558"
SIDES = {"left": 1, "right": -1}


def furred(body: Mesh, belly: float = 0.7) -> Mesh:
    """Darker along the back, pale underneath, and a little uneven."""
    up = body.normals[:, 1]
    mottle = 1 + 0.07 * np.sin(body.positions @ (31, 47, 23)) * np.sin(
        body.positions @ (53, 19, 37)
    )
    colors = mix(body.colors, linear(CREAM), smooth(-0.45, -0.95, up) * belly)
    return replace(body, colors=colors).shaded((1 - 0.35 * smooth(0.6, 1, up)) * mottle)


def paired(rig: Rig, stations: Sequence[Station], sides: int = 8, rings: int = 2) -> Mesh:
    """The limb on the left and its like on the right. A bone's name may have {} for its side."""
    return join(
        rig.limb([(s[0] * sign, *s[1:6], s[6].format(side)) for s in stations], sides, rings)
        for side, sign in SIDES.items()
    )


def add_pair(rig: Rig, parent: str, chain: dict[str, tuple[float, float, float]]) -> None:
    for side, sign in SIDES.items():
        above = parent
        for name, (x, y, z) in chain.items():
            rig.add(f"{side} {name}", above, (x * sign, y, z))
            above = f"{side} {name}"


def eyes(rig: Rig, x: float, y: float, z: float, radius: float) -> Mesh:
    pair = join(ball(radius, 6).moved((x * sign, y, z)) for sign in SIDES.values())
    return pair.tinted(linear(BLACK)).bound(rig.index("head"))


def strides(share: float, lags: Sequence[float], swing: float, fold: float) -> Moves:
    """`lags` are of the left fore and hind legs, then the right. A leg folds to come forward."""
    moves = {}
    for side, fore, hind in zip(SIDES, lags[::2], lags[1::2], strict=True):
        lift, hind_lift = (max(0.0, wave(share, lag + 0.25)) * fold for lag in (fore, hind))
        moves[f"{side} shoulder"] = Move(wave(share, fore) * swing - lift * 0.35)
        moves[f"{side} knee"] = Move(lift * 1.2)
        moves[f"{side} hip"] = Move(wave(share, hind) * swing + hind_lift * 0.15)
        moves[f"{side} hock"] = Move(-hind_lift * 0.9)
    return moves


def twitches(share: float) -> Moves:
    return {
        "left ear": Move(roll=-0.5 * pulse(share, 0.2, 0.3, 0.04)),
        "right ear": Move(roll=0.5 * pulse(share, 0.62, 0.72, 0.04)),
        "tail": Move(yaw=wave(share * 8) * 0.5 * pulse(share, 0.4, 0.65, 0.05)),
    }


def looking(share: float) -> Moves:
    turn = pulse(share, 0.05, 0.5, 0.12) - pulse(share, 0.55, 0.95, 0.12) * 0.7
    return twitches(share) | {"neck": Move(yaw=turn * 0.3), "head": Move(yaw=turn * 0.45)}


def grazing(stoop: float, share: float) -> Moves:
    return twitches(share) | {
        "body": Move(0.07 * stoop, shift=(0, -0.02 * stoop, 0)),
        "left shoulder": Move(-0.25 * stoop),
        "neck": Move(1.55 * stoop, wave(share) * 0.12),
        "head": Move(-0.65 * stoop + wave(share * 6) * 0.06),
    }


def walking(share: float) -> Moves:
    return strides(share, (0.25, 0, 0.75, 0.5), 0.33, 0.7) | {
        "body": Move(roll=wave(share) * 0.02, shift=(0, wave(share * 2) * 0.01 - 0.015, 0)),
        "neck": Move(0.3 + wave(share * 2) * 0.05),
        "head": Move(-0.2),
    }


def bounding(leap: float, share: float) -> Moves:
    return strides(share, (0.42, 0, 0.52, 0.06), 0.8, 1.2) | {
        "body": Move(-wave(share, -0.1) * 0.15, shift=(0, (wave(share, 0.05) + 0.7) * leap, 0)),
        "neck": Move(0.35 + wave(share, -0.1) * 0.12),
        "head": Move(-0.3),
        "tail": Move(1.2),
    }


def antlers(rig: Rig) -> Mesh:
    tines = []
    for sign in SIDES.values():
        beam = curve(
            [(0.04, 0, 0), (0.15, 0.16, -0.1), (0.27, 0.38, -0.15), (0.22, 0.62, -0.04)], 9
        )
        beam = beam * (sign, 1, 1) + (0, 1.58, 0.78)
        tines.append(tube(beam, np.linspace(0.022, 0.006, 9), 5))
        for root, length in zip(beam[1:8:2], (0.17, 0.15, 0.17, 0.1), strict=True):
            way = np.array([(0, 0, 0), (sign * 0.1, 0.25, 0.65), (sign * 0.15, 0.85, 1)]) * length
            tines.append(tube(root + way, (0.014, 0.011, 0.002), 4))
    return join(tines).tinted(linear("bba582")).bound(rig.index("head"))


def four_legged(clips: dict[str, Clip], *places: tuple[float, float, float]) -> Rig:
    body, neck, head, ear, tail, shoulder, knee, hip, hock = places
    rig = Rig(clips={"idle": Clip(6, looking, 49)} | clips)
    rig.add("body", "", body)
    rig.add("neck", "body", neck)
    rig.add("head", "neck", head)
    rig.add("tail", "body", tail)
    add_pair(rig, "head", {"ear": ear})
    add_pair(rig, "body", {"shoulder": shoulder, "knee": knee})
    add_pair(rig, "body", {"hip": hip, "hock": hock})
    return rig


# fmt: off
DEER_BONES = (
    (0, 0.9, 0), (0, 0.93, 0.42), (0, 1.46, 0.73), (0.06, 1.56, 0.74), (0, 1.03, -0.62),
    (0.11, 0.88, 0.35), (0.1, 0.41, 0.36), (0.11, 0.92, -0.42), (0.11, 0.45, -0.58),
)
DEER_BODY: list[Station] = [
    (0, 0.95, -0.65, 0, 0, CREAM, "body"),
    (0, 0.95, -0.60, 0.11, 0.13, CREAM, "body"),
    (0, 0.94, -0.43, 0.175, 0.19, COAT, "body"),
    (0, 0.91, -0.18, 0.18, 0.185, COAT, "body"),
    (0, 0.88, 0.08, 0.2, 0.225, COAT, "body"),
    (0, 0.91, 0.33, 0.17, 0.235, COAT, "body"),
    (0, 1.02, 0.53, 0.135, 0.2, DARK, "neck"),
    (0, 1.22, 0.66, 0.098, 0.14, DARK, "neck"),
    (0, 1.42, 0.74, 0.072, 0.095, COAT, "neck"),
    (0, 1.53, 0.78, 0.03, 0.04, COAT, "head"),
]
DEER_HEAD: list[Station] = [
    (0, 1.52, 0.68, 0, 0, COAT, "head"),
    (0, 1.52, 0.72, 0.062, 0.068, COAT, "head"),
    (0, 1.505, 0.81, 0.075, 0.087, COAT, "head"),
    (0, 1.465, 0.92, 0.044, 0.056, COAT, "head"),
    (0, 1.44, 1.0, 0.034, 0.04, "a8937a", "head"),
    (0, 1.435, 1.03, 0.026, 0.027, BLACK, "head"),
    (0, 1.435, 1.04, 0, 0, BLACK, "head"),
]
DEER_TAIL: list[Station] = [
    (0, 1.05, -0.58, 0.03, 0.02, DARK, "body"),
    (0, 0.98, -0.68, 0.045, 0.025, COAT, "tail"),
    (0, 0.84, -0.7, 0, 0, CREAM, "tail"),
]
DEER_PAIRS: list[list[Station]] = [
    [
        (0.08, 1.06, 0.33, 0.02, 0.06, COAT, "body"),
        (0.115, 0.86, 0.35, 0.065, 0.15, COAT, "{} shoulder"),
        (0.11, 0.64, 0.34, 0.042, 0.06, COAT, "{} shoulder"),
        (0.1, 0.45, 0.36, 0.025, 0.03, COAT, "{} shoulder"),
        (0.1, 0.38, 0.36, 0.026, 0.03, DARK, "{} knee"),
        (0.1, 0.16, 0.355, 0.017, 0.02, DARK, "{} knee"),
        (0.1, 0.07, 0.36, 0.023, 0.027, DARK, "{} knee"),
        (0.1, -0.01, 0.385, 0.028, 0.037, BLACK, "{} knee"),
    ],
    [
        (0.07, 1.08, -0.43, 0.03, 0.08, COAT, "body"),
        (0.115, 0.9, -0.43, 0.085, 0.175, COAT, "{} hip"),
        (0.12, 0.68, -0.44, 0.055, 0.105, COAT, "{} hip"),
        (0.11, 0.5, -0.56, 0.026, 0.042, COAT, "{} hip"),
        (0.11, 0.42, -0.59, 0.025, 0.035, DARK, "{} hock"),
        (0.11, 0.17, -0.56, 0.018, 0.022, DARK, "{} hock"),
        (0.11, 0.07, -0.545, 0.023, 0.027, DARK, "{} hock"),
        (0.11, -0.01, -0.52, 0.028, 0.037, BLACK, "{} hock"),
    ],
    [
        (0.045, 1.55, 0.74, 0.015, 0.015, COAT, "head"),
        (0.12, 1.63, 0.72, 0.042, 0.014, "b8976e", "{} ear"),
        (0.19, 1.71, 0.71, 0, 0, DARK, "{} ear"),
    ],
]
RABBIT_BONES = (
    (0, 0.14, 0), (0, 0.16, 0.08), (0, 0.22, 0.13), (0.02, 0.27, 0.13), (0, 0.1, -0.18),
    (0.04, 0.13, 0.08), (0.04, 0.06, 0.09), (0.07, 0.13, -0.08), (0.07, 0.03, -0.12),
)
RABBIT_BODY: list[Station] = [
    (0, 0.11, -0.19, 0, 0, FUR, "body"),
    (0, 0.12, -0.15, 0.075, 0.085, FUR, "body"),
    (0, 0.135, -0.05, 0.095, 0.11, FUR, "body"),
    (0, 0.15, 0.06, 0.07, 0.08, FUR, "body"),
    (0, 0.21, 0.12, 0.048, 0.055, FUR, "neck"),
    (0, 0.235, 0.17, 0.046, 0.05, FUR, "head"),
    (0, 0.22, 0.225, 0.028, 0.03, FUR, "head"),
    (0, 0.21, 0.245, 0, 0, DARK, "head"),
]
RABBIT_PAIRS: list[list[Station]] = [
    [
        (0.04, 0.15, 0.07, 0.025, 0.035, FUR, "body"),
        (0.04, 0.07, 0.09, 0.016, 0.018, FUR, "{} shoulder"),
        (0.04, 0.015, 0.1, 0.014, 0.016, FUR, "{} knee"),
        (0.04, 0, 0.13, 0, 0, CREAM, "{} knee"),
    ],
    [
        (0.05, 0.18, -0.07, 0.01, 0.03, FUR, "body"),
        (0.07, 0.1, -0.08, 0.04, 0.075, FUR, "{} hip"),
        (0.075, 0.025, -0.09, 0.022, 0.03, FUR, "{} hock"),
        (0.075, 0.012, 0.01, 0.016, 0.012, FUR, "{} hock"),
        (0.075, 0.01, 0.03, 0, 0, CREAM, "{} hock"),
    ],
    [
        (0.018, 0.26, 0.14, 0.008, 0.008, FUR, "head"),
        (0.035, 0.35, 0.11, 0.014, 0.022, "a8876e", "{} ear"),
        (0.05, 0.43, 0.09, 0, 0, BLACK, "{} ear"),
    ],
]
# fmt: on


def deer(*extras: Callable[[Rig], Mesh]) -> Model:
    clips = {
        "graze": Clip(5, partial(grazing, 1), 49),
        "walk": Clip(1.1, walking),
        "run": Clip(0.6, partial(bounding, 0.12)),
    }
    rig = four_legged(clips, *DEER_BONES)
    trunk = [rig.limb(DEER_BODY, 14), rig.limb(DEER_HEAD, 10, 2), rig.limb(DEER_TAIL, 6, 2)]
    parts = [furred(join(trunk)), *(furred(paired(rig, pair), 0) for pair in DEER_PAIRS)]
    parts += [eyes(rig, 0.062, 1.53, 0.845, 0.014), *(extra(rig) for extra in extras)]
    return Model([[(join(parts), surfaces.fur())]], rig)


def rabbit() -> Model:
    clips = {
        "graze": Clip(3, partial(grazing, 0.6), 49),
        "walk": Clip(0.6, partial(bounding, 0.025)),
        "run": Clip(0.33, partial(bounding, 0.07)),
    }
    rig = four_legged(clips, *RABBIT_BONES)
    scut = ball(0.035).moved((0, 0.12, -0.2)).tinted(linear("f0eae0")).bound(rig.index("tail"))
    parts = [furred(rig.limb(RABBIT_BODY, 10, 2)), scut, eyes(rig, 0.037, 0.25, 0.19, 0.009)]
    parts += [paired(rig, pair, 6) for pair in RABBIT_PAIRS]
    return Model([[(join(parts), surfaces.fur())]], rig)


def models() -> dict[str, Model]:
    return {"doe": deer(), "stag": deer(antlers), "rabbit": rabbit()}
