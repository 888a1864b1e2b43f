"""Joints between a prefab's own bodies, which are measured as it is spawned."""

from typing import Any, Literal, NamedTuple, Unpack

from tickwork.kernel.component import fields_of
from tickwork.kernel.errors import WorldError
from tickwork.kernel.systems.components import Pos
from tickwork.kernel.systems.family.frames import Frame
from tickwork.kernel.systems.physics import joining
from tickwork.kernel.systems.physics.components import Body, Joint, JointKind, Point
from tickwork.kernel.systems.physics.polygons import as_point
from tickwork.kernel.systems.prefabs.prefab import Link
from tickwork.kernel.world import World
from tickwork.messages import maths
from tickwork.messages.errors import suggest

_AXES = {"prismatic": None, "wheel": (0.0, 1.0)}


class Anchors(NamedTuple):
    """Stands in for a joint's `ax`. Its points lie in the frame of the joint's own entity."""

    at_a: Point | None
    at_b: Point | None
    axis: Point | None
    is_rod: bool
    measures_rest: bool


def joint(
    kind: Literal["distance", "revolute", "prismatic", "weld", "wheel", "drag"],
    a: str | None,
    b: str,
    *,
    at: Point | None = None,
    at_a: Point | None = None,
    at_b: Point | None = None,
    axis: Point | None = None,
    **options: Unpack[joining.Options],
) -> Joint:
    """For a prefab, as `tw.physics.revolute` and its like. `a` and `b` are paths, as for `ref`."""
    return Joint(**joint_fields(kind, a, b, at, at_a, at_b, axis, **options))


def joint_fields(
    kind: Any = None,
    a: Any = None,
    b: Any = None,
    at: Any = None,
    at_a: Any = None,
    at_b: Any = None,
    axis: Any = None,
    **options: Any,
) -> dict[str, Any]:
    if not isinstance(kind, str) or kind not in JointKind.__members__:
        raise WorldError(f"there is no joint {kind!r}. {suggest(kind, JointKind.__members__)}")
    if not (b and isinstance(b, str) and isinstance(a, str | None)):
        raise WorldError('a joint needs `b` and may have `a`, each a path such as "../wheel"')
    if axis is not None and kind not in _AXES:
        raise WorldError(f"a {kind} joint has no axis")
    if (axis := axis or _AXES.get(kind)) is None and kind in _AXES:
        raise WorldError("a prismatic joint needs an `axis`, as in [1, 0]")
    at_a, at_b = (at if each is None else each for each in (at_a, at_b))
    if kind == "distance" and not a and at_a is None:
        raise WorldError("a distance joint to the world needs `at_a`, the point that it hangs from")
    points = [None if each is None else as_point(each) for each in (at_a, at_b, axis)]
    is_rod = kind == "distance"
    anchors = Anchors(points[0], points[1], points[2], is_rod, is_rod and "rest" not in options)
    settings = _settings(kind, {"axis": axis} if axis else {}, options)
    return settings | {"a": Link(a) if a else None, "b": Link(b), "ax": anchors}


def _settings(kind: str, axis: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Those that `tw.physics` gives such a joint between two stand-ins."""
    for name, value in options.items():
        if name not in joining.Options.__annotations__:
            known = ["a", "b", "at", "at_a", "at_b", "axis", *joining.Options.__annotations__]
            raise WorldError(f"a joint has no option {name!r}. {suggest(name, known)}")
        numbers = value if name == "limits" and isinstance(value, list | tuple) else [value]
        if len(numbers) != 1 + (name == "limits") or not all(
            isinstance(each, int | float) for each in numbers
        ):
            wanted = "[lower, upper]" if name == "limits" else "a number, or true or false"
            raise WorldError(f"a joint's {name} is {wanted}, not {value!r}")
    world = World()
    ends = [world.spawn(Pos(), Body()) for _ in range(1 if kind == "drag" else 2)]
    made = getattr(joining, kind)(*ends, **axis, **options)
    return {field.name: getattr(made, field.name) for field in fields_of(Joint)}


def measured(anchors: Anchors, own: Frame, a: Frame, b: Frame) -> dict[str, Any]:
    """The fields that depend on where the two bodies are."""
    at_b = own.outward(Frame(*anchors.at_b)) if anchors.at_b else b
    at_a = own.outward(Frame(*anchors.at_a)) if anchors.at_a else a if anchors.is_rod else at_b
    on_a, on_b = Frame(*a[:3]).inward(at_a), Frame(*b[:3]).inward(at_b)
    fields = {"ax": on_a.x, "ay": on_a.y, "bx": on_b.x, "by": on_b.y, "angle": b.angle - a.angle}
    if anchors.axis:
        along = Frame(0.0, 0.0, own.angle, 1.0, own.flip_x).outward(Frame(*anchors.axis))
        fields["axis"] = maths.atan2(along.y, along.x) - a.angle
    if anchors.measures_rest:
        fields["rest"] = maths.hypot(at_b.x - at_a.x, at_b.y - at_a.y)
    return fields
