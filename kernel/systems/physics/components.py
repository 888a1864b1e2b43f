"""Bodies, their shapes and their joints. Lengths are the game's units, and angles radians."""

from collections.abc import Iterable
from enum import Enum, StrEnum
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack

import numpy as np

from tickwork.kernel.component import Component
from tickwork.kernel.entity import Entity
from tickwork.kernel.errors import WorldError
from tickwork.kernel.fields import f32, u8, u32
from tickwork.kernel.systems.physics import polygons
from tickwork.messages.errors import suggest

Point = tuple[float, float]
EVERYTHING = 2**32 - 1


class BodyKind(StrEnum):
    """A static body never moves, a kinematic one moves as it is told, and forces move the rest."""

    static = "static"
    kinematic = "kinematic"
    dynamic = "dynamic"


class ShapeKind(Enum):
    box = 0
    circle = 1
    capsule = 2
    polygon = 3
    chain = 4
    loop = 5
    tiles = 6
    terrain = 7
    # A chunk of a grid, which the engine makes.
    patch = 8


class JointKind(Enum):
    distance = 0
    revolute = 1
    prismatic = 2
    weld = 3
    wheel = 4
    drag = 5


if TYPE_CHECKING:
    BodyKindLike = BodyKind | Literal["static", "kinematic", "dynamic"]
else:
    BodyKindLike = BodyKind


class Body(Component):
    """Moves the entity's `Pos`, and turns its `Box` and `Sprite`."""

    NEEDS = "physics"

    kind: BodyKindLike = BodyKind.dynamic
    vx: f32 = 0.0
    vy: f32 = 0.0
    angle: f32 = 0.0
    spin: f32 = 0.0
    # 0 takes it from the colliders' areas and densities.
    mass: f32 = 0.0
    gravity_scale: f32 = 1.0
    damping: f32 = 0.0
    spin_damping: f32 = 0.0
    fixed_rotation: bool = False
    bullet: bool = False
    can_sleep: bool = True
    # These six act at the centre of mass in the next step, which clears them.
    force_x: f32 = 0.0
    force_y: f32 = 0.0
    torque: f32 = 0.0
    impulse_x: f32 = 0.0
    impulse_y: f32 = 0.0
    spin_impulse: f32 = 0.0
    # The step keeps these two. Clearing `asleep` wakes it.
    asleep: bool = False
    still_ticks: u8 = 0


class Options(TypedDict, total=False):
    """What any collider may be given. For `spawn_many`, each may be an array."""

    x: Any
    y: Any
    angle: Any
    density: Any
    friction: Any
    restitution: Any
    category: Any
    mask: Any
    sensor: Any
    one_way: Any
    reports: Any
    body: Any


class Collider(Component):
    """A shape of the entity's `Body`, or of `body`'s. With neither, it stands still at `Pos`."""

    NEEDS = "physics"

    shape: ShapeKind = ShapeKind.box
    # Of a box or a capsule, or of a cell of tiles.
    width: f32 = 0.0
    height: f32 = 0.0
    # A circle's, or the rounding that is added around a box or a polygon.
    radius: f32 = 0.0
    # x and y in turn, of a polygon, a chain or a loop.
    points: tuple[f32, ...] = ()
    # The packed form of tiles or terrain.
    data: bytes = b""
    # Where it lies on its body.
    x: f32 = 0.0
    y: f32 = 0.0
    angle: f32 = 0.0
    # Mass to a square metre.
    density: f32 = 1.0
    friction: f32 = 0.6
    restitution: f32 = 0.0
    # Two meet if each one's mask has a bit of the other's category.
    category: u32 = 1
    mask: u32 = EVERYTHING
    sensor: bool = False
    one_way: bool = False
    # Whether its contacts are also the events "contact_begin" and "contact_end".
    reports: bool = False
    body: Entity | None = None

    @classmethod
    def box(
        cls, width: Any, height: Any, radius: Any = 0.0, **options: Unpack[Options]
    ) -> "Collider":
        """A rectangle centred on `Pos`. `radius` adds a rounded rim."""
        _check_sizes("box", width=width, height=height)
        return cls(ShapeKind.box, width, height, radius, **_checked(options))

    @classmethod
    def circle(cls, radius: Any, **options: Unpack[Options]) -> "Collider":
        """A disc centred on `Pos`."""
        _check_sizes("circle", radius=radius)
        return cls(ShapeKind.circle, radius=radius, **_checked(options))

    @classmethod
    def capsule(cls, width: Any, height: Any, **options: Unpack[Options]) -> "Collider":
        """It fills that box, and is round at the ends of the longer side."""
        _check_sizes("capsule", width=width, height=height)
        return cls(ShapeKind.capsule, width, height, **_checked(options))

    @classmethod
    def polygon(
        cls, points: Iterable[Point], radius: float = 0.0, **options: Unpack[Options]
    ) -> "Collider":
        """Convex, with up to eight corners, listed either way round."""
        flat = _flattened(points)
        polygons.convex_corners(flat)
        return cls(ShapeKind.polygon, radius=radius, points=flat, **_checked(options))

    @classmethod
    def chain(
        cls, points: Iterable[Point], loop: bool = False, **options: Unpack[Options]
    ) -> "Collider":
        """A line that is solid from both sides, and has no seams to catch on."""
        flat = _flattened(points)
        polygons.line_corners(flat, loop)
        return cls(ShapeKind.loop if loop else ShapeKind.chain, points=flat, **_checked(options))

    @classmethod
    def tiles(cls, cells: Any, size: float | Point, **options: Unpack[Options]) -> "Collider":
        """A grid that is solid where `cells` is true, with its top left corner at `Pos`."""
        from tickwork.kernel.systems.physics.outlines import pack_tiles

        width, height = size if isinstance(size, tuple | list) else (size, size)
        _check_sizes("tile", width=width, height=height)
        return cls(ShapeKind.tiles, width, height, data=pack_tiles(cells), **_checked(options))

    @classmethod
    def terrain(cls, shapes: Iterable[Iterable[Point]], **options: Unpack[Options]) -> "Collider":
        """Solid polygons, concave too, with no seams where they share an edge."""
        from tickwork.kernel.systems.physics.outlines import pack_terrain

        return cls(ShapeKind.terrain, data=pack_terrain(shapes), **_checked(options))


class Joint(Component):
    """Holds `b` to `a`, or to the world. `tw.physics.revolute` and its like make one."""

    NEEDS = "physics"

    kind: JointKind
    a: Entity | None
    b: Entity | None
    # The anchors, each measured from its body's `Pos` before that is turned.
    ax: f32 = 0.0
    ay: f32 = 0.0
    bx: f32 = 0.0
    by: f32 = 0.0
    # The direction on `a` along which a prismatic or wheel joint slides.
    axis: f32 = 0.0
    # The angle of `b` less that of `a` that counts as none.
    angle: f32 = 0.0
    # The length, angle or slide that it holds, or that its spring goes to.
    rest: f32 = 0.0
    # A spring, if above 0, and its damping ratio.
    hertz: f32 = 0.0
    damping: f32 = 0.7
    limited: bool = False
    lower: f32 = 0.0
    upper: f32 = 0.0
    motor_speed: f32 = 0.0
    # The motor's greatest force or torque, or a drag's. 0 is no motor.
    strength: f32 = 0.0
    # Whether the two bodies still collide.
    collide: bool = False
    # The step keeps these: in one substep, of the two locks, spring, motor and two limits.
    impulses: tuple[f32, f32, f32, f32, f32, f32] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


class Gravity(Component):
    """While an entity has one, it takes the place of the game's gravity."""

    NEEDS = "physics"

    x: f32 = 0.0
    y: f32 = 0.0


def _checked(options: Any) -> Any:
    if unknown := options.keys() - Collider.__annotations__.keys():
        name = min(unknown)
        meant = "restitution" if name.startswith(("bounc", "elastic")) else name
        remedy = suggest(meant, Options.__annotations__)
        raise WorldError(f"a collider has no option {name!r}. {remedy}")
    return unsigned(options)


def unsigned(options: Any) -> Any:
    """With a negative mask or category, which is what `~bits` makes, as its 32 bits."""
    for name in ("category", "mask"):
        if name in options and (bits := np.asarray(options[name])).dtype.kind == "i":
            bits = bits.astype(np.int64)
            if ((bits < 0) & (bits >= ~EVERYTHING)).any():
                bits = np.where(bits < 0, bits + EVERYTHING + 1, bits)
                options = options | {name: bits if bits.ndim else int(bits)}
    return options


def _check_sizes(shape: str, **sizes: Any) -> None:
    for name, size in sizes.items():
        if type(size) in (int, float) and 0 < size < 2**63:  # as numpy takes long over one
            continue
        values = np.asarray(size)
        if values.dtype.kind not in "iuf" or not ((values > 0) & np.isfinite(values)).all():
            raise WorldError(f"a {shape}'s {name} must be a number above 0, not {size!r}")


def _flattened(points: Iterable[Point]) -> tuple[float, ...]:
    return tuple(polygons.as_points(points).ravel().tolist())


COMPONENTS = (Body, Collider, Joint, Gravity)
