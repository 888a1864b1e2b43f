import numpy as np
from physics.kit import body, floor, make_world, run

import tickwork as tw
from tickwork.messages.drawing import Lines, pack_color
from tickwork.messages.orders import MovePointer, SetControl


def at(world, x, y):
    return tw.physics.overlap_point(world, (x, y)).entity[0]


def test_a_box_is_dragged_stacked_and_rewound():
    world = tw.load("sandbox").world()
    run(world, 60)
    top, before = at(world, 578, 289), world.snapshot()

    def move_it():
        world.step([MovePointer(0, 578, 289), SetControl(0, "grab", 1)])
        for x, y in ((578, 200), (150, 200), (150, 440)):
            world.step([MovePointer(0, x, y)])
            run(world, 60)
        world.step([SetControl(0, "grab", 0)])
        run(world, 120)
        return world.hash()

    ended = move_it()
    assert abs(top[tw.Pos].x - 150) < 20 and 440 < top[tw.Pos].y < 460  # on the car
    world.restore(before)
    assert top[tw.Pos].x > 570
    assert move_it() == ended


def test_debug_drawing_outlines_each_kind_in_its_colour():
    world = make_world()
    floor(world, 20)
    body(world, 0, -0.5)
    world.spawn(tw.Pos(5, -3), tw.Collider.circle(1, sensor=True))
    world.spawn(tw.Pos(9000, 0), tw.Collider.box(1, 1))
    world.spawn(tw.physics.revolute(None, body(world, -5, -4, tw.Collider.capsule(1, 3))))
    run(world, 2)
    tw.physics.draw(screen := tw.Screen((640, 360)), world)
    extents = {}
    for shape in screen.shapes:
        assert isinstance(shape, Lines) and shape.setting.world
        points = np.frombuffer(shape.points, "<f4").reshape(-1, 2) + np.array((shape.x, shape.y))
        extents[shape.color] = np.round([*points.min(axis=0), *points.max(axis=0)], 1).tolist()
    assert extents[pack_color("#7fd97f")] == [-10, 0, 10, 2]
    assert extents[pack_color("#ffe066")] == [4, -4, 6, -2]
    assert extents[pack_color("#ffb3b3")] == [-5.5, -5.5, 0.5, 0]
    assert len(extents) == 5  # with the joint and the contact
