"""Shapes and menus, from Lua. Each is a tick and its drawing."""

from collections.abc import Iterator

from tickwork.ops.bench.scaling.scripted import CROWD, drawings
from tickwork.ops.bench.scaling.sweep import Work, case


@case(100)
def rectangles(size: int) -> Iterator[Work]:
    yield from drawings(
        size, "for i = 1, N do ui:rect(i % 640, i % 360, 8, 8, {color = 'red'}) end"
    )


@case(50)
def circles_and_lines(size: int) -> Iterator[Work]:
    yield from drawings(
        size,
        """
        for i = 1, N do
          ui:circle(i % 640, 9, 4, {color = {255, i % 256, 0}})
          ui:line(0, 0, i % 640, 9)
        end
        """,
    )


@case(30)
def texts(size: int) -> Iterator[Work]:
    yield from drawings(
        size,
        """
        for i = 1, N do ui:text('hp ' .. i, i % 640, 9, {size = 8, anchor = 'center'}) end
        """,
    )


@case(10)
def measures(size: int) -> Iterator[Work]:
    yield from drawings(size, "for i = 1, N do ui:rect(0, 0, ui:measure('hp ' .. i)) end")


@case(20)
def bars_over_entities(size: int) -> Iterator[Work]:
    yield from drawings(
        size,
        """
        for _, e in ipairs(state.units) do
          ui:in_world(e, function() ui:rect(-5, -9, e:get('Unit').health, 2) end)
        end
        """,
        init=CROWD,
    )


@case(200)
def a_polyline(size: int) -> Iterator[Work]:
    yield from drawings(
        size,
        """
        local points = {} for i = 1, 2 * N do points[i] = i % 359 end ui:polyline(points)
        """,
    )


@case(200)
def points(size: int) -> Iterator[Work]:
    yield from drawings(
        size, "local pos = world:columns('Pos') ui:points{pos.x, pos.y}", init=CROWD
    )


@case(2)
def buttons(size: int) -> Iterator[Work]:
    yield from drawings(
        size, "local menu = ui:menu('Shop') for i = 1, N do menu:button('item ' .. i) end"
    )


@case(100)
def a_list(size: int) -> Iterator[Work]:
    yield from drawings(
        size,
        "ui:menu('Shop'):list('Items', state.items)",
        init="state.items = {} for i = 1, N do state.items[i] = 'item ' .. i end",
    )
