"""The records that compiled code works on.

Only `CONTACT` and `MEMBER` are kept in the world. The rest is a cache of the components, or
scratch, and a step gives the same result however it came to be filled.

An entity's *index* is its slot plus one, so that 0 is nobody, or the ground. A *part* is one convex
piece of a collider: its only one has the collider's index, and a chain's lie past all the indices.
"""

from typing import Annotated, Any

import numpy as np

from tickwork.kernel.systems.compiling.shared import Shared
from tickwork.kernel.systems.physics.lanes import WIDTH
from tickwork.kernel.systems.physics.polygons import CORNERS_MAX
from tickwork.kernel.systems.physics.stored import CONTACT, MEMBER

# One row of an array of records.
Record = Any

STATIC, KINEMATIC, DYNAMIC = range(3)
# What a part is. A box has sharp corners, an edge is a one-sided segment, and a fill is the inside
# of tiles or terrain, which only queries and sensors meet.
BOX, CIRCLE, HULL, EDGE, FILL = range(5)
# A part's flags.
PLACED, MOVABLE, IS_DYNAMIC, IS_ASLEEP, SENSOR, ONE_WAY, REPORTS = (1 << bit for bit in range(7))
# The gap of a manifold's point that is not there.
NO_GAP = 1e30
# What is wrong with an entity, as `reading.FAULTS` words it.
(BAD_POSE, BAD_MOTION, BAD_BODY, BAD_SIZE, BAD_MATERIAL, BAD_JOINT, NO_POS, MOVING_OUTLINE) = range(
    1, 9
)


def _record(*rows: tuple[str, str, int], **names_by_type: str) -> np.dtype:
    """A type that ends in `s` has a value for each lane. `rows` are fields of other lengths."""
    fields: list[Any] = [
        (name, kind.rstrip("s"), (WIDTH,) if kind.endswith("s") else ())
        for kind, names in names_by_type.items()
        for name in names.split()
    ]
    return np.dtype(fields + [(name, kind, (count,)) for name, kind, count in rows], align=True)


BODY = _record(
    i8="id stamp joint_stamp",
    # `center` is that of mass, and `move` and `turn` are how far the present step takes it.
    c8="pos rot center local_center velocity move force impulse",
    f4="angle spin turn torque spin_impulse given_mass mass inv_mass inv_inertia gravity_scale "
    # Its thinnest part's half width, and how far its corners and its surface lie from `center`.
    "damping spin_damping extent swing reach",
    u4="island first_collider",
    u1="kind still_ticks",
    b1="fixed_rotation bullet can_sleep asleep listed dirty suspect pressed is_character",
)
COLLIDER = _record(
    # `digest` is that of the points or data from which the staged parts were made.
    i8="id owner_id digest",
    f4="width height density",
    u4="owner next first count staged_first staged_count",
    u1="shape",
)
# A hash of an entity's fields as they were last read, or 0, and the epoch of that reading.
MARK = _record(i8="stamp seen")
PART = _record(
    # `lane` is its place in the still tree, or 0.
    u4="body collider number generation category mask lane",
    f4="friction restitution extent",
    u1="form flags",
    b1="loose",
)
# A part in its body's frame. An edge has the points before and after it as corners 2 and 3.
SHAPE = _record(
    ("corners", "c8", CORNERS_MAX),
    ("normals", "c8", CORNERS_MAX),
    c8="offset rot centroid",
    f4="half_x half_y radius",
    u4="count",
)
# A part in the world. `arm` is from its body's centre. A circle's `half` is its radius and -1.
POSE = _record(f4="x y cos sin half_x half_y arm_x arm_y")
BOUNDS = _record(f4="left top right bottom")
# A convex shape, turned as in the world, for the general geometry.
PLACED_HULL = _record(
    ("corners", "c16", CORNERS_MAX),
    ("normals", "c16", CORNERS_MAX),
    f8="radius",
    i8="count",
    c16="centroid",
)
NODE = _record(f4s="lefts tops rights bottoms", u4s="items", f4="left top right bottom")
PAIR = _record(i8="key", u4="a b")
BATCH = _record(u4s="a b pair")
# Its points are from a's centre of mass, and adding `shift` gives them from b's.
MANIFOLD = _record(
    f4="normal_x normal_y shift_x shift_y x0 y0 gap0 friction x1 y1 gap1 restitution"
)
# What the solver knows of a body, by its place among those that move.
MOTION = _record(f4="vx vy spin spare0 move_x move_y turn spare1")
TRAIT = _record(f4="inv_mass inv_inertia keep spin_keep gain_x gain_y spin_gain spin_max")
LINK = _record(u4="a b pair color")
POINT = _record(
    f4s="normal_a normal_b tangent_a tangent_b normal_mass tangent_mass start gap push rub total "
    "closing"
)
_MASSES = "inv_mass_a inv_inertia_a inv_mass_b inv_inertia_b"
CONTACT_BLOCK = _record(
    u4s="a b pair contact", f4s=f"{_MASSES} normal_x normal_y friction restitution rate mass_scale"
)
JOINT = _record(
    ("impulses", "f4", 6),
    # `share` is what it has added to the joint stamps of `a` and `b`.
    i8="id a_id b_id stamp share seen",
    c8="anchor_a anchor_b axis",
    f4="angle rest hertz damping lower upper motor_speed strength",
    u4="a b color kind limited collide",
)
JOINT_ROW = _record(f4s="x y a b error")
JOINT_BLOCK = _record(
    u4s="a b joint",
    f4s=f"{_MASSES} arm_ax arm_ay arm_bx arm_by apart_x apart_y axis_x axis_y angle rest lower "
    "upper motor_speed strength rate mass_scale rigid limited first second spring motor low high",
    u4="kind count",
    b1="has_spring has_motor has_limit",
)

Indices = Annotated[np.ndarray, np.dtype("u4")]
Words = Annotated[np.ndarray, np.dtype("i8")]
Tree = Annotated[np.ndarray, NODE]
Boxes = Annotated[np.ndarray, BOUNDS]
Batches = Annotated[np.ndarray, BATCH]
Contacts = Annotated[np.ndarray, CONTACT]
OldContacts = Annotated[np.ndarray, CONTACT, "read"]
Members = Annotated[np.ndarray, MEMBER, "read"]


class Space(Shared):
    """Each `_count` says how much of an array is in use."""

    meter: float
    # The overlap that is not worth mending, and the gap within which a contact is made.
    slop: float
    margin: float
    gravity_x: float
    gravity_y: float
    substeps: int
    sleeps: int
    fault: int
    fault_index: int
    # Goes up with each reading of the components, and marks the entities that it found.
    epoch: int

    # By index.
    bodies: Annotated[np.ndarray, BODY]
    colliders: Annotated[np.ndarray, COLLIDER]
    joints: Annotated[np.ndarray, JOINT]
    body_marks: Annotated[np.ndarray, MARK]
    collider_marks: Annotated[np.ndarray, MARK]
    motion_of: Indices
    # Indices, in no order that matters: those that move, were changed, or may have been woken.
    awake: Indices
    awake_count: int
    dirty: Indices
    dirty_count: int
    suspects: Indices
    suspect_count: int
    island_count: int
    waking: Indices
    waking_count: int
    sleepers: Indices

    # By part. Its `fat` box is the one in a tree, and holds its `tight` one.
    parts: Annotated[np.ndarray, PART]
    shapes: Annotated[np.ndarray, SHAPE]
    poses: Annotated[np.ndarray, POSE]
    tight: Boxes
    fat: Boxes
    swept: Boxes
    # Where something that sleepers could lie on has come, gone or moved.
    disturbed: Boxes
    disturbed_count: int
    # The parts that are not in the still tree. Theirs is built again whenever one strays.
    loose: Indices
    loose_count: int
    loose_tree: Tree
    still_tree: Tree
    swept_tree: Tree
    still_count: int
    tree_is_stale: int
    pairs_are_stale: int
    # Scratch, with a row for each part.
    found: Indices
    queue: Indices
    keys: Words
    spare_keys: Words
    tallies: Indices
    hulls: Annotated[np.ndarray, PLACED_HULL]

    # By pair, from 1, in the order of their keys.
    pair_keys: Words
    spare_pair_keys: Words
    pairs: Annotated[np.ndarray, PAIR]
    pair_count: int
    manifolds: Annotated[np.ndarray, MANIFOLD]
    box_batches: Batches
    box_batch_count: int
    round_batches: Batches
    round_batch_count: int
    odd_pairs: Indices
    odd_pair_count: int
    sleeper_pairs: Indices
    sleeper_pair_count: int
    # By contact, from 1.
    contacts: Contacts
    links: Annotated[np.ndarray, LINK]
    contact_count: int
    ended: Contacts
    ended_count: int
    report_count: int

    # The joints in the order of their indices, those that are solved, and the pairs they bar.
    joint_order: Indices
    joint_count: int
    active_joints: Indices
    active_joint_count: int
    barred: Words
    barred_stamp: int

    # By place among those that move, from 1.
    motions: Annotated[np.ndarray, MOTION]
    traits: Annotated[np.ndarray, TRAIT]
    palettes: Words
    overflows: Indices
    roots: Indices
    color_starts: Indices
    color_count: int
    joint_color_starts: Indices
    joint_color_count: int
    blocks: Annotated[np.ndarray, CONTACT_BLOCK]
    # Two for each block, and how many of those it uses.
    points: Annotated[np.ndarray, POINT]
    point_counts: Indices
    block_count: int
    joint_blocks: Annotated[np.ndarray, JOINT_BLOCK]
    # Three for each block.
    joint_rows: Annotated[np.ndarray, JOINT_ROW]
    joint_block_count: int
    drowsy_count: int
    was_pushed: int
