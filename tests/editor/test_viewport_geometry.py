"""The viewport's geometry, against the renderer's own arithmetic and brute force."""

from math import pi

import numpy as np
import pytest

from tickwork.kernel.systems.spatial import angles
from tickwork.services.editor.viewport import grips, solids
from tickwork.services.editor.viewport.cameras import DeepCamera, FlatCamera
from tickwork.services.editor.viewport.grips import Rig
from tickwork.services.editor.viewport.lenses import AXES, DeepLens, FlatLens, are_inside
from tickwork.services.editor.viewport.picking import after_click
from tickwork.services.editor.viewport.shapes import shapes_of
from tickwork.services.render.spatial.sight import TRANSFORM
from tickwork.services.render.spatial.views import perspective

AREA = 100, 50, 900, 650
SIZE, MIDDLE = np.array([800, 600]), np.array([500.0, 350.0])
UNIT = FlatLens(np.zeros(2), 1.0)


@pytest.fixture(params=range(6))
def random(request):
    return np.random.default_rng(request.param)


def any_camera(random):
    """It looks at the origin, from neither level nor along an axis."""
    yaw = random.uniform(0.4, 1.1) + random.integers(4) * pi / 2
    camera = DeepCamera(np.zeros(3), yaw, -random.uniform(0.4, 0.9), 20.0, 1.0, 0.1)
    return camera._replace(eye=-camera.target)


def lens_of(camera):
    if isinstance(camera, FlatCamera):
        return FlatLens(MIDDLE - np.array(camera[:2]) * camera.zoom, camera.zoom)
    return DeepLens.filling(AREA, camera.eye, camera.turn, camera.fov)


def columns(kind, count, **fields):
    named = {
        key if key == "id" else f"Pos.{key}" if key in "xy" else f"{kind}.{key}": value
        for key, value in ({"id": np.arange(count)} | fields).items()
    }
    return {key: np.broadcast_to(value, count).copy() for key, value in named.items()}


def boxes(random, count):
    x, y, width, height, angle = random.uniform(10, 90, (5, count)).astype("f4")
    layer = random.integers(-2, 2, count)
    return columns(
        "Box", count, x=x * 3, y=y * 3, width=width, height=height, angle=angle, layer=layer
    )


def models(random, count):
    view = dict(zip(TRANSFORM, random.uniform(-5, 5, (7, count)), strict=True))
    view["Transform.scale"] /= 4
    own = columns("Model", count, name=0, hidden=False)
    return view | own | {"Model.stretch": random.uniform(0.5, 2, (count, 3))}


def standing_box(indices):
    return np.tile([(-0.5, 0, -0.5), (0.5, 2, 0.5)], (len(indices), 1, 1))


def test_the_deep_lens_agrees_with_the_renderer(random):
    camera, points = any_camera(random), random.uniform(-5, 5, (50, 3))
    to_clip = perspective(camera.eye, camera.turn, camera.fov, 800 / 600, camera.near)
    clip = np.c_[points, np.ones(50)] @ to_clip.T
    pixels = clip[:, :2] / clip[:, 3:] * SIZE * (0.5, -0.5) + MIDDLE
    assert lens_of(camera).pixels(points) == pytest.approx(pixels)
    start, way = lens_of(camera).ray(pixels[0])
    assert np.cross(points[0] - start, way) == pytest.approx(np.zeros(3), abs=1e-9)


def test_a_model_is_turned_as_the_kernel_turns_it(random):
    turn = random.uniform(-3, 3, (3, 1))
    expected = np.array(angles.axes_of(*turn[:, 0].tolist()))
    assert solids.axes_of(*turn)[0] == pytest.approx(expected, abs=1e-6)


def test_zooming_and_panning_keep_a_point_under_the_pointer(random):
    for camera in FlatCamera(*random.uniform(0.5, 9, 3)), any_camera(random):
        lens, pixel, moved = (
            lens_of(camera),
            random.uniform(100, 600, 2),
            random.uniform(-90, 90, 2),
        )
        ray = lens.ray(pixel)
        zoomed = camera.zoomed(ray, 1.7)
        assert lens_of(zoomed).pixels(ray.start + ray.way * 30) == pytest.approx(pixel)
        assert lens_of(zoomed).pixel_length(np.zeros(3)) == pytest.approx(
            lens.pixel_length(np.zeros(3)) / 1.7
        )
        origin = lens_of(camera.panned(lens, moved)).pixels(np.zeros(3))
        assert origin == pytest.approx(lens.pixels(np.zeros(3)) + moved)


def test_an_orbit_keeps_its_target_and_never_tips_over(random):
    camera = any_camera(random).orbited(*random.uniform(-9, 9, 2))
    assert camera.target == pytest.approx(np.zeros(3), abs=1e-9)
    assert camera.turn[1, 1] > 0


def test_what_is_framed_is_all_in_the_picture_and_not_tiny(random):
    points = random.uniform(-300, 300, (20, 3)) + random.uniform(-1e4, 1e4, 3)
    for camera in FlatCamera(3, 4, 2), any_camera(random):
        pixels = lens_of(camera.framing(lens_of(camera), points, SIZE)).pixels(points)
        assert are_inside(pixels, AREA).all()
        assert np.ptp(pixels, axis=0).max() > 150


def test_boxes_are_picked_by_their_turned_sides_topmost_first(random):
    view = boxes(random, 200)
    found = shapes_of({"Box": view}, None, [])
    for point in random.uniform(30, 270, (10, 2)):
        own = (complex(*point) - view["Pos.x"] - 1j * view["Pos.y"]) / np.exp(
            1j * view["Box.angle"]
        )
        hit = (abs(own.real) <= view["Box.width"] / 2) & (abs(own.imag) <= view["Box.height"] / 2)
        expected = sorted(np.flatnonzero(hit), key=lambda n: (view["Box.layer"][n], n))
        assert found.under(UNIT, point).tolist() == expected[::-1]


def test_a_dragged_box_takes_those_whose_whole_outline_is_inside(random):
    camera = any_camera(random)
    flat = shapes_of({"Box": boxes(random, 60)}, None, []), UNIT, (40, 40, 240, 240)
    deep = solids.solids_of({"Model": models(random, 60)}, standing_box)
    for looks, lens, area in flat, (deep, lens_of(camera), (380, 230, 620, 470)):
        expected = [n for n in range(60) if are_inside(looks.only([n]).lines(lens), area).all()]
        assert 0 < len(expected) < 60
        assert looks.within(lens, area).tolist() == expected


def test_circles_styles_and_y_sorting_count():
    circles = columns("Circle", 3, x=0.0, y=[0.0, -1.0, 0.0], radius=10.0, layer=0)
    plain = {"stretch_y": 1.0, "pivot_x": 0.5, "pivot_y": 0.5, "flip_y": False, "depth": 0.0}
    styles = columns("Style", 2, id=[1, 2], stretch_x=3.0, hidden=[False, True], **plain)
    views = {"Circle": circles, "Style": styles}

    def under(x, y, y_sorted=()):
        return shapes_of(views, None, y_sorted).under(UNIT, np.array([x, y])).tolist()

    assert (under(0, 0), under(0, 0, [0])) == ([1, 0], [0, 1])
    assert (under(9, 7), under(28, -1), under(28, 7)) == ([1], [1], [])


def test_what_is_nowhere_is_not_picked():
    view = columns(
        "Box", 3, x=[0, np.nan, 0], y=0.0, width=[4, 4, np.inf], height=4, angle=0.0, layer=0
    )
    assert shapes_of({"Box": view}, None, []).under(UNIT, np.zeros(2)).tolist() == [0]


def test_a_ray_meets_the_models_that_a_walk_along_it_does(random):
    view, lens = models(random, 300), lens_of(any_camera(random))
    pixel, paces = MIDDLE + random.uniform(-40, 40, 2), np.arange(8, 32, 0.004)
    start, way = lens.ray(pixel)
    walked = {}
    for n in range(300):
        x, y, z, *turn, scale = (view[key][n] for key in TRANSFORM)
        own = (start + way * paces[:, None] - (x, y, z)) @ np.array(angles.axes_of(*turn)).T
        inside = (abs(own / scale / view["Model.stretch"][n] - (0, 1, 0)) <= (0.5, 1, 0.5)).all(1)
        walked |= {n: paces[inside.argmax()]} if inside.any() else {}
    found = solids.solids_of({"Model": view}, standing_box).under(lens, pixel).tolist()
    assert found == sorted(walked, key=walked.get) != []


@pytest.mark.parametrize("axes", [(0,), (1,), (2,), (0, 2), (1, 2), (0, 1)])
def test_a_move_keeps_the_grasped_point_under_the_pointer(random, axes):
    lens, (pivot, arm, shift) = lens_of(any_camera(random)), random.uniform(-2, 2, (3, 3))
    free = AXES[list(axes)].sum(axis=0)
    start, end = lens.pixels(pivot + np.array([arm, arm + shift]) * free)
    found = grips.shift_of(axes, lens, pivot, start, end)
    assert found == pytest.approx(shift * free)
    assert (found[free == 0] == 0).all()
    snapped = grips.on_grid(pivot, found, 0.5)
    assert (snapped[free == 0] == 0).all()
    assert np.sin((pivot + snapped) * free * 2 * pi) == pytest.approx(np.zeros(3), abs=1e-9)


def test_a_move_past_the_horizon_is_no_move(random):
    lens = lens_of(any_camera(random))
    assert grips.shift_of((0, 2), lens, np.zeros(3), MIDDLE, MIDDLE - (0, 5000)) is None


def test_a_ring_follows_the_pointer_through_several_turns(random):
    deep = lens_of(any_camera(random))
    for lens, axis in (UNIT, 2), (deep, 0), (deep, 1), (deep, 2):
        last, start = 0.0, lens.pixels(AXES[axis - 2])
        for angle in np.linspace(0, random.uniform(-15, 15), 20):
            now = lens.pixels(AXES[axis - 2] * np.cos(angle) + AXES[axis - 1] * np.sin(angle))
            last = grips.angle_of(axis, lens, np.zeros(3), start, now, last)
            assert last == pytest.approx(angle)


def test_a_scale_goes_by_the_things_own_axes_and_stays_positive(random):
    rig = Rig(np.zeros(3), shapes_of({"Box": boxes(random, 1)}, None, []).own_axes())
    tip = grips.grips_of("scale", UNIT, rig)[2].line[-1]
    assert grips.factors_of((1,), UNIT, rig, tip, tip * 1.52, False) == pytest.approx([1, 1.52, 1])
    assert grips.factors_of((1,), UNIT, rig, tip, tip * 1.52, True) == pytest.approx([1, 1.5, 1])
    assert grips.factors_of((1,), UNIT, rig, tip, -tip, False).min() > 0


@pytest.mark.parametrize(
    ("tool", "counts"), [("move", (3, 7)), ("rotate", (1, 3)), ("scale", (3, 4))]
)
def test_each_handle_can_be_grasped(random, tool, counts):
    for lens, count in zip((UNIT, lens_of(any_camera(random))), counts, strict=True):
        shown = grips.grips_of(tool, lens, Rig(np.zeros(3)))
        assert len(shown) == count
        for grip in shown:
            assert any(grips.grip_at(shown, pixel) is grip for pixel in grip.line)
        assert grips.grip_at(shown, lens.pixels(np.zeros(3)) + 200) is None


def test_clicks_go_down_through_a_pile_and_shift_toggles():
    pile = ["hat", "head", "floor"]
    assert [after_click([each], pile, False) for each in ("cat", "hat", "floor")] == [
        ["hat"], ["head"], ["hat"],
    ]  # fmt: skip
    assert after_click(["cat"], pile, True) == ["cat", "hat"]
    assert after_click(["hat", "cat"], pile, True) == ["cat"]
    assert (after_click(["cat"], [], True), after_click(["cat"], [], False)) == (["cat"], [])
