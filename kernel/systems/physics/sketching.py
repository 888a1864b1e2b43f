"""Debug drawing: the physics' own idea of the world, as lines."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.physics.components import Point
from tickwork.kernel.systems.physics.reports import contacts
from tickwork.kernel.systems.physics.system import space_of
from tickwork.kernel.systems.scenery import Camera
from tickwork.kernel.world import World

if TYPE_CHECKING:
    from tickwork.hosts.authoring.screen import Screen
    from tickwork.kernel.systems.physics.layout import Space

_STATIC, _KINEMATIC, _AWAKE, _ASLEEP, _SENSOR = (
    "#7fd97f",
    "#7f9fff",
    "#ffb3b3",
    "#909090",
    "#ffe066",
)
_JOINT, _CONTACT = "#66e0e0", "#ff4040"
_ARC_STEPS = 20
# In metres.
_MARK = 0.15
_Lines = tuple[str, np.ndarray]


def draw(screen: "Screen", world: World, *, joints: bool = True, touches: bool = True) -> None:
    """Call it in a draw function. It outlines the colliders that the cameras could see."""
    with screen.in_world():
        for color, segments in sketch(world, (screen.width, screen.height), joints, touches):
            screen.segments(segments, color, width=0)


def sketch(world: World, size: Point, joints: bool, touches: bool) -> Iterator[_Lines]:
    """For a picture of that size, each colour with its rows of x, y, x, y."""
    space = space_of(world)
    from tickwork.kernel.systems.physics import layout

    parts = _in_view(size, world, space, np.flatnonzero(space.parts["flags"] & layout.PLACED))
    parts = parts[space.parts["form"][parts] != layout.FILL]
    flags, colors = space.parts["flags"][parts], np.full(len(parts), _STATIC)
    for flag, color in (
        (layout.MOVABLE, _KINEMATIC),
        (layout.IS_DYNAMIC, _AWAKE),
        (layout.IS_ASLEEP, _ASLEEP),
        (layout.SENSOR, _SENSOR),
    ):
        colors[flags & flag != 0] = color
    for color in np.unique(colors).tolist():
        yield from _lines(_outlines(space, parts[colors == color]), color)
    if joints:
        yield from _lines(_joints(space), _JOINT)
    if touches:
        found = contacts(world)
        point, normal = found.x + 1j * found.y, found.normal_x + 1j * found.normal_y
        yield from _lines([(point, point + normal * _MARK * space.meter)], _CONTACT)


def _lines(spans: list[tuple[Any, Any]], color: str) -> Iterator[_Lines]:
    starts, ends = (np.concatenate([np.ravel(span[side]) for span in spans]) for side in (0, 1))
    if len(starts):
        yield color, np.column_stack((starts.real, starts.imag, ends.real, ends.imag))


def _in_view(size: Point, world: World, space: "Space", parts: np.ndarray) -> np.ndarray:
    """A whole picture each way of a camera, as bounds may hold the picture to one side of it."""
    cameras = [(pos.x, pos.y, camera.zoom) for pos, camera in world.each(Pos, Camera)]
    boxes, is_seen = space.tight[parts], np.zeros(len(parts), bool)
    for x, y, zoom in cameras or [(size[0] / 2, size[1] / 2, 1.0)]:
        across, down = size[0] / max(zoom, 1e-6), size[1] / max(zoom, 1e-6)
        is_near = (boxes["right"] >= x - across) & (boxes["left"] <= x + across)
        is_seen |= is_near & (boxes["bottom"] >= y - down) & (boxes["top"] <= y + down)
    return parts[is_seen]


def _outlines(space: "Space", parts: np.ndarray) -> list[tuple[Any, Any]]:
    """Each side moved out by the radius, and an arc at each corner. A circle gets a spoke."""
    shapes, poses = space.shapes[parts], space.poses[parts]
    rows, at = np.nonzero(np.arange(shapes["corners"].shape[1]) < shapes["count"][:, None])
    after, radius = (at + 1) % shapes["count"][rows], shapes["radius"][rows]
    place, rot = (poses["x"] + 1j * poses["y"])[rows], (poses["cos"] + 1j * poses["sin"])[rows]
    start, end = (place + rot * shapes["corners"][rows, each] for each in (at, after))
    normal, turned = (rot * shapes["normals"][rows, each] for each in (at, after))
    is_circle, is_round = shapes["count"][rows] == 1, radius > 0
    sweep = np.where(is_circle, 2 * np.pi, np.abs(np.angle(turned / normal)))[is_round, None]
    arms = (radius * normal)[is_round, None] * np.exp(
        1j * sweep * np.linspace(0, 1, _ARC_STEPS + 1)
    )
    arcs = end[is_round, None] + arms
    sides = np.where(is_circle, start, start + radius * normal), end + radius * normal
    return [sides, (arcs[:, :-1], arcs[:, 1:])]


def _joints(space: "Space") -> list[tuple[Any, Any]]:
    """From each body to its anchor, and between the two, with a cross at each."""
    joints, arm, spans = (
        space.joints[space.joint_order[: space.joint_count]],
        _MARK * space.meter / 2,
        [],
    )
    anchors = []
    for end in "ab":
        bodies = space.bodies[joints[end]]
        anchors.append(anchor := bodies["pos"] + bodies["rot"] * joints[f"anchor_{end}"])
        spans.append((np.where(joints[end] > 0, bodies["pos"], anchor), anchor))
        spans += [(anchor - arm * way, anchor + arm * way) for way in (1 + 1j, 1 - 1j)]
    return [*spans, (anchors[0], anchors[1])]
