"""Every field type, by every way of writing it."""

from enum import Enum

import numpy as np
import pytest

import tickwork as tw
from tickwork.kernel.component import ComponentType


class Mood(Enum):
    CALM = 1
    CROSS = 2


# A type, a first value, another value, what that reads back as, and values that do not fit.
CASES = [
    (int, 0, -(2**63), -(2**63), [2**63, 1.5, "1", None]),
    (tw.i8, 0, np.int64(-128), -128, [128, -129]),
    (tw.i16, 0, 32767, 32767, [32768]),
    (tw.i32, 0, -(2**31), -(2**31), [2**31]),
    (tw.u8, 0, 255, 255, [256, -1]),
    (tw.u16, 0, 65535, 65535, [65536]),
    (tw.u32, 0, 2**32 - 1, 2**32 - 1, [2**32, -1]),
    (float, 0.0, 3, 3.0, ["1.5", None, 10**400]),
    (tw.f32, 0.0, 0.1, float(np.float32(0.1)), ["1.5"]),
    (bool, False, np.True_, True, []),
    (str, "", "héllo\0", "héllo\0", [1, b"x", "\ud800"]),
    (bytes, b"", bytearray(b"\0\xff"), b"\0\xff", ["x", 3]),
    (tw.Name, "", "guard", "guard", [1, None]),
    (tw.Color, "white", (255, 128, 0), 0xFF8000FF, ["gren", (1, 2), (0, 0, 256), -1, 0.5]),
    (Mood, Mood.CALM, "CROSS", Mood.CROSS, [2, "cross", None]),
    (tuple[float, float], (0, 0), (1, 2), (1.0, 2.0), [(1,), (1, 2, 3), 1, ("a", "b")]),
    (tuple[tw.u8, ...], (), (1, 2, 3), (1, 2, 3), [(256,), 1, "ab"]),
    (tuple[tw.Name, ...], (), ("a", "b"), ("a", "b"), [("a", 1), "ab"]),
]


def by_row(world, entity, kind, value):
    entity[kind].value = value


def by_column(world, entity, kind, value):
    world.query(kind, write=[kind])[0].value = value


def by_add(world, entity, kind, value):
    entity.add(kind(value))


def by_order(world, entity, kind, value):
    order = tw.orders.SetFields(entity.id, "Holder", {"value": value})
    if refused := world.step([order]).outcomes[0].refused:
        raise tw.WorldError(refused)


def holder(hint):
    return ComponentType("Holder", (tw.Component,), {"__annotations__": {"value": hint}})


@pytest.mark.parametrize("write", [by_row, by_column, by_add, by_order])
@pytest.mark.parametrize(("hint", "first", "value", "read", "misfits"), CASES)
def test_a_field_keeps_what_fits_and_names_what_does_not(write, hint, first, value, read, misfits):
    kind, world = holder(hint), tw.World()
    entity = world.spawn(kind(first))
    world.hash()
    write(world, entity, kind, value)
    for misfit in misfits:
        world.hash()
        with pytest.raises(tw.WorldError, match=r"Holder\.value cannot be set"):
            write(world, entity, kind, misfit)
            world.hash()
    copy = tw.World(world.blueprint)
    copy.restore(world.snapshot())
    for found in (entity[kind].value, copy.entity(entity.id)[kind].value):
        assert (found, type(found)) == (read, type(read))
    assert copy.hash() == world.hash()


def test_a_bool_is_spawned_only_as_true_or_false():
    with pytest.raises(tw.WorldError, match="True or False"):
        tw.World().spawn(holder(bool)("no"))


def test_references_follow_a_restore_and_go_stale():
    kind, world = holder(tw.Entity | None), tw.World()
    target = world.spawn(kind(None))
    chaser = world.spawn(kind(target))
    copy = tw.World(world.blueprint)
    copy.restore(world.snapshot())
    assert copy.entity(chaser.id)[kind].value == copy.entity(target.id)
    assert target[kind].value is None
    with pytest.raises(tw.ForeignEntity):
        copy.spawn(kind(target))
    with pytest.raises(tw.WorldError, match="an entity or None"):
        world.spawn(kind(target.id))
    target.destroy()
    assert not chaser[kind].value.alive


@pytest.mark.parametrize(
    "values", [np.array([0.5, 1.0]), np.array([1, 256]), np.array([-1, 0]), np.arange(3)]
)
def test_an_array_is_never_cut_down_to_fit(values):
    with pytest.raises(tw.WorldError, match=r"Holder\.value"):
        tw.World().spawn_many(2, holder(tw.u8)(values))


@pytest.mark.parametrize("hint", [list[int], dict, tuple[int, str], tuple[str, str], int | None])
def test_other_types_are_refused_with_the_choices(hint):
    with pytest.raises(tw.WorldError, match=r"Holder\.value: .*tw\.State"):
        tw.World().spawn(holder(hint)(None))


@pytest.mark.parametrize("base", [tw.Component, tw.State])
def test_a_field_without_a_type_is_refused(base):
    with pytest.raises(tw.WorldError, match=r"Bag\.items has no type"):

        class Bag(base):
            LIMIT = 3
            items = []
